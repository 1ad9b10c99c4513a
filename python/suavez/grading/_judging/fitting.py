"""How like an exercise's samples a program behaves, for a program whose name tells nothing."""

from dataclasses import replace
from difflib import SequenceMatcher

from suavez.grading._errors import ExerciseFault
from suavez.grading._exercises.exercise import Exercise
from suavez.grading._judging.attempt import Attempt
from suavez.grading._running.programs import Program

_MOST_SAMPLES, _SHORTEST_TO_RESEMBLE, _COMPARED_BYTES = 5, 20, 1000


def fit(exercise: Exercise, program: Program) -> float:
    """1 if it passes them all. A wrong answer counts as far as it resembles the right one."""
    cases = exercise.cases()
    samples = ([case for case in cases if case.is_sample] or cases)[:_MOST_SAMPLES]
    attempt, total = Attempt(exercise, program, lenient=True), 0.0
    # On another exercise's input, many programs never end.
    attempt.limits = replace(attempt.limits, cpu=attempt.limits.cpu / 3, output=1 << 20)
    for case in samples:
        try:
            trial = attempt.run(case)
        except ExerciseFault:  # a checker need not survive another exercise's output
            break
        if trial.passed:
            total += 1
        elif len(case.answer) >= _SHORTEST_TO_RESEMBLE:
            answer = case.answer[:_COMPARED_BYTES]
            # One that runs on after its answers is known by how it starts.
            end = len(answer) if trial.outcome.limit else _COMPARED_BYTES
            output, _ = attempt.prompts.removed(trial.outcome.stdout[: 4 * _COMPARED_BYTES], answer)
            total += 0.9 * SequenceMatcher(None, answer.split(), output[:end].split()).ratio()
        if trial.outcome.limit:
            break
    return round(total / len(samples), 3)
