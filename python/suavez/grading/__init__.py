"""Grade students' programs: `judge` for one, `suavez grade` or pytest for a class."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from suavez.grading._grade import Grade

if TYPE_CHECKING:
    from suavez.grading._settings import Solution

__all__ = ["Grade", "judge"]


def judge(problem: str, solution: Solution, **settings: Any) -> Grade:
    """Grade a source file (a path), a command (a list) or a function from text to text.

    `settings` are the options of `suavez grade`: time_limit, memory_limit, seed, extra_cases,
    pe_credit, lang, languages and require_sandbox. Only a source file is isolated.
    """
    # Every pytest run imports this package for its plugin, so the engine waits until here.
    from suavez.grading._judge import Judge
    from suavez.grading._settings import Settings

    return Judge(Settings(**settings)).grade(problem, solution)
