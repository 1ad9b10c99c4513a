"""One program and the cases tried on it."""

from dataclasses import replace
from functools import cached_property

from suavez.grading._errors import ExerciseFault
from suavez.grading._exercises.exercise import Case, Exercise
from suavez.grading._exercises.trials import Trial, judged
from suavez.grading._judging.prompts import Prompts
from suavez.grading._running.process import Outcome
from suavez.grading._running.programs import Program

_MOST_TIMEOUTS = 2


class Attempt:
    def __init__(self, exercise: Exercise, program: Program, *, lenient: bool = False) -> None:
        self.exercise, self.program, self._lenient = exercise, program, lenient
        self.limits = exercise.limits(program.language)
        self.trials: list[Trial] = []
        """Those that count for the score."""
        self.forgiven_prompt: bytes | None = None
        self.forgiven_exit = False

    def count(self, verdict: str) -> int:
        return sum(trial.verdict == verdict for trial in self.trials)

    def run_all(self) -> None:
        for case in self.exercise.cases():
            if self.count("TLE") < _MOST_TIMEOUTS:
                self.trials.append(self.run(case))

    def run(self, case: Case) -> Trial:
        outcome = self.program.run(case.input, self.limits)
        if not self._lenient or (outcome.succeeded and outcome.stdout == case.answer):
            return self.judged(case, outcome)
        # First, since a checker may not survive a prompt.
        pardoned, prompt = self.pardoned(case, outcome)
        if not pardoned or not pardoned.passed:
            trial = self.judged(case, outcome)
            # It stays wrong, but its mistake can be seen behind its prompts.
            hides = trial.verdict == "WA"
            return replace(trial, content=pardoned.content) if pardoned and hides else trial
        self.forgiven_prompt = self.forgiven_prompt or prompt
        self.forgiven_exit |= bool(outcome.status)
        return pardoned

    def judged(self, case: Case, outcome: Outcome) -> Trial:
        return judged(self.exercise, case, outcome, self.program.language)

    def pardoned(self, case: Case, outcome: Outcome) -> tuple[Trial | None, bytes | None]:
        """The trial without prompts and a failing exit, if it has either; and the first prompt."""
        # A crash that printed nothing does not give an empty answer.
        if outcome.limit or (outcome.status and not case.answer.strip()):
            return None, None
        output, prompt = self.prompts.removed(outcome.stdout, case.answer)
        try:
            return self.judged(case, Outcome(output)) if prompt or outcome.status else None, prompt
        except ExerciseFault:  # the program did not print this, so it costs the program nothing
            return None, None

    @cached_property
    def prompts(self) -> Prompts:
        return Prompts(b"\n".join(self.program.files.values()))
