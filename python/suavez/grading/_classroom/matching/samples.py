"""How well a program fits an exercise, measured once, for a program whose name tells nothing."""

from collections.abc import Mapping

from suavez.grading._errors import MachineFault, described
from suavez.grading._exercises.exercise import Exercise
from suavez.grading._judging.judge import Judge
from suavez.grading._memo import Memo, digest
from suavez.grading._running.building import BuiltProgram, CompileError
from suavez.grading._running.sources import Source


class Fitter:
    """Measures fits, and builds each program once to do so. Safe for many threads.

    `earlier` has the fits that an earlier run `used`, and these are not measured again.
    `basis` is a digest of whatever could change a fit, besides the program and the exercise.
    """

    def __init__(self, judge: Judge, earlier: Mapping[str, float], basis: str) -> None:
        self._judge = judge
        self._known = dict(earlier)
        self._basis = basis
        self._built: Memo[BuiltProgram | None] = Memo()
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

    def take_built(self, source: Source) -> BuiltProgram | None:
        """Hands over the program, if it was built here, so that grading need not build it again."""
        return self._built.pop(source.digest)

    def _measure(self, source: Source, exercise: Exercise) -> float:
        def built() -> BuiltProgram | None:
            return self._built.get(source.digest, lambda: self._build(source))

        return self._judge.fit(exercise, source, built)

    def _build(self, source: Source) -> BuiltProgram | None:
        try:
            return self._judge.build(source, lenient=True)
        except CompileError:
            return None
