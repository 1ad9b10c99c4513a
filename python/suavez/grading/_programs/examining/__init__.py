"""Running one program on an exercise's cases, and forgiving what `--lenient` does."""

from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from suavez.grading._errors import ExerciseFault
from suavez.grading._feedback.findings import Finding
from suavez.grading._programs.examining.prompts import ExpectedPrompts, Prompts, out_of_sentences
from suavez.grading._programs.examining.steadiness import SteadyRuns, unoptimised_limits
from suavez.grading._programs.examining.unset import unset_on
from suavez.grading._programs.spec import Case, Spec
from suavez.grading._programs.trials import Trial, judged
from suavez.grading._running.building.programs import Program
from suavez.grading._running.process import MOST_OVERRUNS, Limits, Outcome

_BYTES_SEARCHED_FOR_PROMPTS = 1 << 12
_SHORT_SHARE_OF_THE_TIME = 0.1
_SECONDS_TO_START_ANY_PROGRAM = 0.5


class Forgiven(NamedTuple):
    """A run as it would have gone without its prompts and its failing exit."""

    trial: Trial
    first_prompt: bytes | None


class Examiner:
    def __init__(self, spec: Spec, program: Program, *, lenient: bool = False) -> None:
        self.spec = spec
        self.program = program
        self.limits = spec.limits(program.language)
        self.trials: list[Trial] = []
        """The trials that make the score. Those of a search for a smaller input are not here."""
        self.forgiven_prompt: bytes | None = None
        self.forgiven_exit = False
        self.forgiven_wording = False
        """Whether its prompts differ from those that the answers have."""
        self.hurried = 0
        """How many cases fail for not ending in the short time."""
        self._lenient = lenient
        self._runs = SteadyRuns(program, lenient=lenient)

    @property
    def forgiven_unset(self) -> bool:
        return self._runs.has_forgiven

    @cached_property
    def unset(self) -> Finding | None:
        """A variable that is never set, if a run so far has turned on one."""
        input = self._runs.unsteady_input
        if input is None:
            return None
        return unset_on(input, self.program, unoptimised_limits(self.limits))

    def count(self, verdict: str) -> int:
        return sum(trial.verdict == verdict for trial in self.trials)

    def run_all(self) -> None:
        seconds = max(self.limits.cpu * _SHORT_SHARE_OF_THE_TIME, _SECONDS_TO_START_ANY_PROGRAM)
        short = replace(self.limits, cpu=min(seconds, self.limits.cpu))
        overruns = 0
        for case in self.spec.cases():
            limits = self.limits if overruns < MOST_OVERRUNS else short
            trial = self.run(case, limits)
            self.trials.append(trial)
            if trial.outcome.limit:
                overruns += 1
            if trial.verdict == "TLE" and limits != self.limits:
                self.hurried += 1

    def run(self, case: Case, limits: Limits | None = None) -> Trial:
        return self._runs.trial(case.input, limits or self.limits, partial(self._trial, case))

    def _trial(self, case: Case, outcome: Outcome) -> Trial:
        is_exactly_right = outcome.succeeded and outcome.stdout == case.answer
        if not self._lenient or is_exactly_right:
            return self.judged(case, outcome)
        # The forgiven output is judged first, since a checker may not survive a prompt.
        forgiven = self.forgiven(case, outcome)
        if forgiven and forgiven.trial.passed:
            if not self.forgiven_prompt:
                self.forgiven_prompt = forgiven.first_prompt
            if outcome.status:
                self.forgiven_exit = True
            return forgiven.trial
        trial = self.judged(case, outcome)
        if not trial.passed and (reworded := self._without_any_prompts(case, outcome)):
            self.forgiven_wording = True
            return reworded
        if forgiven and trial.verdict == "WA":
            # It stays wrong, but its mistake can be seen behind its prompts.
            return replace(trial, symptom=forgiven.trial.symptom)
        return trial

    def judged(self, case: Case, outcome: Outcome) -> Trial:
        return judged(self.spec, case, outcome, self.program.language)

    def forgiven(self, case: Case, outcome: Outcome) -> Forgiven | None:
        """None if there is nothing that lenient grading could forgive."""
        if outcome.limit:
            return None
        if outcome.status and not case.answer.strip():
            return None  # a crash that printed nothing does not give an empty answer
        output, prompt = self.prompts.removed(outcome.stdout, case.answer)
        bare = out_of_sentences(output, case.answer) or out_of_sentences(
            outcome.stdout, case.answer
        )
        if bare:
            output, prompt = bare.numbers, prompt or bare.first_words
        if not prompt and not outcome.status:
            return None
        try:
            return Forgiven(self.judged(case, Outcome(output)), prompt)
        except ExerciseFault:  # the program did not print this, so it costs the program nothing
            return None

    def _without_any_prompts(self, case: Case, outcome: Outcome) -> Trial | None:
        """The trial, if it passes once the prompts are gone from the answer too."""
        expected = self._expected_prompts
        if not expected or outcome.limit:
            return None
        answer = expected.removed(case.answer)
        if not answer.strip():
            return None
        output, _ = self.prompts.removed(expected.without_misspelt(outcome.stdout), answer)
        try:
            trial = self.judged(replace(case, answer=answer), Outcome(output))
        except ExerciseFault:
            return None
        return replace(trial, case=case) if trial.passed else None

    @cached_property
    def _expected_prompts(self) -> ExpectedPrompts:
        cases = self.spec.cases()
        return ExpectedPrompts([case.answer[:_BYTES_SEARCHED_FOR_PROMPTS] for case in cases])

    @cached_property
    def prompts(self) -> Prompts:
        return Prompts(b"\n".join(self.program.files.values()))
