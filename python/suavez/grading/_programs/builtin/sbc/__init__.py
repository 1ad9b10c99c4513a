"""`sbc`, as the grader sees it."""

from suavez.grading._programs.builtin.rules import Rules
from suavez.grading._programs.builtin.sbc import cases, mistakes, statement

RULES = Rules(
    name="sbc",
    portuguese_name="Mídia",
    parse=statement.parse,
    render=statement.render,
    is_fair=statement.is_fair,
    simpler=statement.simpler,
    cases=cases.cases,
    model=mistakes.model,
    mistakes=mistakes.MISTAKES,
    hint=mistakes.hint,
)
