"""One program and every case tried on it."""

from dataclasses import replace

from suavez.grading import _diagnosis
from suavez.grading._cases import Case
from suavez.grading._diagnosis import Trial
from suavez.grading._exercises import EXERCISES
from suavez.grading._running.programs import Program
from suavez.grading._shrink import Budget, shrink
from suavez.grading._verdicts import compare, verdict


class Attempt:
    def __init__(self, problem: str, program: Program) -> None:
        self.exercise, self.program = EXERCISES[problem], program
        self.trials: list[Trial] = []

    def count(self, verdict: str) -> int:
        return sum(trial.verdict == verdict for trial in self.trials)

    def run(self, case: Case) -> Trial:
        outcome, answer = self.program.run(case.input), case.answer
        if not outcome.limit and outcome.stdout != answer:
            answer = self.exercise.closest_answer(case.input, answer, outcome.stdout)
        judged = verdict(answer, outcome)
        # Runaway output is evidence of nothing, and would fill the memory over many runs.
        kept = 1 << 16 if outcome.limit else len(answer) * 2 + (1 << 16)
        outcome = replace(outcome, stdout=outcome.stdout[:kept], stderr=outcome.stderr[: 1 << 16])
        self.trials.append(Trial(case, outcome, answer, judged))
        return self.trials[-1]

    def investigate(self, first: Trial) -> tuple[Trial, str | None]:
        """The smallest failure found, and the mistake that explains every trial, if one does."""
        exercise = self.exercise
        if first.verdict == "TLE":
            return first, None
        if first.verdict == "WA" and (suspect := _diagnosis.suspect(exercise.name, self.trials)):
            # The model costs no runs; the program then confirms what it found.
            def model_fails(case: Case) -> bool:
                return compare(case.answer, suspect.output(case)) == "WA"

            trial = self.run(shrink(exercise, first.case, model_fails, Budget(runs=2000)))
            if trial.verdict == "WA" and suspect.explains(trial):
                return trial, suspect.mistake
        smallest = first

        def fails(case: Case) -> bool:
            nonlocal smallest
            trial = self.run(case)
            smallest = trial if trial.verdict == first.verdict else smallest
            return smallest is trial

        shrink(exercise, first.case, fails, Budget())
        return smallest, None
