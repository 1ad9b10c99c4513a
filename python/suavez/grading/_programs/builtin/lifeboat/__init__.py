"""`lifeboat`, as the grader sees it."""

from suavez.grading._programs.builtin.lifeboat import cases, mistakes, statement
from suavez.grading._programs.builtin.rules import Rules

RULES = Rules(
    name="lifeboat",
    portuguese_name="Naufrágio",
    parse=statement.parse,
    render=statement.render,
    is_fair=statement.is_fair,
    simpler=statement.simpler,
    cases=cases.cases,
    model=mistakes.model,
    mistakes=mistakes.MISTAKES,
    closest_answer=statement.closest_answer,
)
