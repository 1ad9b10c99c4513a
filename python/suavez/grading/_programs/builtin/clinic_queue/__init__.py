"""`clinic_queue`, as the grader sees it."""

from suavez.grading._programs.builtin.clinic_queue import cases, mistakes, statement
from suavez.grading._programs.builtin.rules import Rules

RULES = Rules(
    name="clinic_queue",
    portuguese_name="Fila",
    parse=statement.parse,
    render=statement.render,
    is_fair=statement.is_fair,
    simpler=statement.simpler,
    cases=cases.cases,
    model=mistakes.model,
    mistakes=mistakes.MISTAKES,
    hint=mistakes.hint,
)
