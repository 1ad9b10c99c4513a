"""How well a program does on an exercise's samples, for a program whose name tells nothing."""

from collections.abc import Mapping
from dataclasses import replace
from difflib import SequenceMatcher

from suavez.grading._errors import ExerciseFault, MachineFault, described
from suavez.grading._exercises.exercise import Exercise
from suavez.grading._exercises.trials import Trial
from suavez.grading._judging.attempt import Attempt
from suavez.grading._judging.judge import Judge
from suavez.grading._memo import Memo, digest
from suavez.grading._running.building import CompileError
from suavez.grading._running.programs import Program
from suavez.grading._running.sources import Source

_MOST_SAMPLES = 5
_SHORTEST_ANSWER_TO_RESEMBLE = 20
_COMPARED_BYTES = 1000
_BEST_FIT_OF_A_WRONG_ANSWER = 0.9


class Fitter:
    """Measures fits, and builds each program once to do so. Safe for many threads.

    `earlier` has the fits that an earlier run `used`, and these are not measured again.
    `basis` is a digest of whatever could change a fit, besides the program and the exercise.
    """

    def __init__(self, judge: Judge, earlier: Mapping[str, float], basis: str) -> None:
        self._judge = judge
        self._known = dict(earlier)
        self._basis = basis
        self._built: Memo[Program | None] = Memo()
        self._faults: dict[str, str] = {}
        self.used: dict[str, float] = {}

    def fit(self, source: Source, exercise: Exercise) -> float:
        key = digest(source.digest, exercise.fingerprint, self._basis)
        if key not in self._known:
            try:
                self._known[key] = self._measure(source, exercise)
            except (MachineFault, OSError) as error:
                self._faults[source.digest] = described(error)
                return 0
        self.used[key] = self._known[key]
        return self._known[key]

    def fault(self, source: Source) -> str | None:
        """Why the machine could not try that program, if it could not."""
        return self._faults.get(source.digest)

    def take_built(self, source: Source) -> Program | None:
        """Hands over the program, if it was built here, so that grading need not build it again."""
        return self._built.pop(source.digest)

    def _measure(self, source: Source, exercise: Exercise) -> float:
        program = self._built.get(source.digest, lambda: self._build(source))
        prepared = self._judge.prepare(exercise)
        if program is None:
            return 0
        return _fit(prepared, program)

    def _build(self, source: Source) -> Program | None:
        try:
            return self._judge.build(source, lenient=True)
        except CompileError:
            return None


def _fit(exercise: Exercise, program: Program) -> float:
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
