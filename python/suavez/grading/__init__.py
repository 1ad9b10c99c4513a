"""Grade students' programs: `judge` for one, `suavez grade` or pytest for a class."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from suavez.grading._grade import Grade

if TYPE_CHECKING:
    from suavez.grading._settings import Problem, Solution

__all__ = ["Grade", "judge"]


def judge(problem: Problem, solution: Solution, **settings: Any) -> Grade:
    """Grade a source file or repository (a path), a command (a list) or a text-to-text function.

    `problem` is a built-in exercise's name, or the path of an exercise's folder, zip or test file.
    `settings` are options of `suavez grade`: time_limit, memory_limit, seed (0 here), extra_cases,
    pe_credit, lenient, hide_tests, lang, languages and require_sandbox. A source file brings what
    it imports from beside it. Only a path is isolated; where it cannot be, it is refused unless
    `require_sandbox` is False. A function has no limit on its memory.
    """
    # Every pytest run imports this package for its plugin, so the engine waits until here.
    from suavez.grading._judge import grade_one
    from suavez.grading._settings import Settings

    return grade_one(problem, solution, Settings(**settings))
