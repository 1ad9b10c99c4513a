"""How well a program does on an exercise's samples."""

from dataclasses import replace
from difflib import SequenceMatcher

from suavez.grading._errors import ExerciseFault
from suavez.grading._exercises.exercise import Exercise
from suavez.grading._exercises.trials import Trial
from suavez.grading._judging.attempt import Attempt
from suavez.grading._running.building.programs import Program

_MOST_SAMPLES = 5
_SHORTEST_ANSWER_TO_RESEMBLE = 20
_COMPARED_BYTES = 1000
_BEST_FIT_OF_A_WRONG_ANSWER = 0.9


def fit_on_samples(exercise: Exercise, program: Program) -> float:
    """It is 1 if every sample passes. A wrong answer counts as far as it is like the right one."""
    cases = exercise.cases()
    samples = [case for case in cases if case.is_sample] or cases
    samples = samples[:_MOST_SAMPLES]
    attempt = Attempt(exercise, program, lenient=True)
    # On another exercise's input, many programs never end.
    attempt.limits = replace(attempt.limits, cpu=attempt.limits.cpu / 3, output=1 << 20)
    total = 0.0
    for case in samples:
        try:
            trial = attempt.run(case)
        except ExerciseFault:  # a checker need not survive another exercise's output
            break
        if trial.passed:
            total += 1
        elif len(case.answer) >= _SHORTEST_ANSWER_TO_RESEMBLE:
            total += _BEST_FIT_OF_A_WRONG_ANSWER * _resemblance(attempt, trial)
        if trial.outcome.limit:
            break
    return round(total / len(samples), 3)


def _resemblance(attempt: Attempt, trial: Trial) -> float:
    """How alike the words of the output and of the answer are, from 0 to 1."""
    answer = trial.case.answer[:_COMPARED_BYTES]
    output, _ = attempt.prompts.removed(trial.outcome.stdout[: 4 * _COMPARED_BYTES], answer)
    # A program that runs on after its answers is known by how its output starts.
    length = len(answer) if trial.outcome.limit else _COMPARED_BYTES
    return SequenceMatcher(None, answer.split(), output[:length].split()).ratio()
