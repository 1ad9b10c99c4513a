"""Grade students' programs: `judge` for one, `suavez grade` or pytest for a class."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from suavez.grading._grade import Grade

if TYPE_CHECKING:
    from suavez.grading._settings import Problem, Solution

__all__ = ["Grade", "judge"]


def judge(problem: Problem, solution: Solution, **settings: Any) -> Grade:
    """Grade a source file (a path), a command (a list) or a function from text to text.

    `problem` is a built-in exercise's name, or the path of an exercise's folder, zip or test file.
    `settings` are options of `suavez grade`: time_limit, memory_limit, seed, extra_cases,
    pe_credit, lenient, hide_tests, lang, languages and require_sandbox. Only a source file is
    isolated. Where it cannot be, it is refused unless `require_sandbox` is False.
    """
    # Every pytest run imports this package for its plugin, so the engine waits until here.
    from suavez.grading._judge import grade_one
    from suavez.grading._settings import Settings

    return grade_one(problem, solution, Settings(**settings))
