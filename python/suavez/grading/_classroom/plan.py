"""What the teacher asks for a class, beyond the settings that a grade depends on."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from suavez._core import folded
from suavez.grading._catalog import Catalog
from suavez.grading._classroom.intake.students import Student, similar_names
from suavez.grading._errors import SetupError
from suavez.grading._exercise import named
from suavez.grading._settings import DEFAULT_SCALE

# One item of "soma=1, media=2,5".
_WEIGHT = re.compile(r"\s*(?P<name>[^=,]+?)\s*=\s*(?P<weight>\d+(?:[.,]\d+)?)\s*(?:[,;]|$)")


@dataclass(frozen=True)
class Plan:
    """Each field is the option of the same name."""

    problem: Sequence[str] = ()
    student: Sequence[str] = ()
    fresh: bool = False
    weights: str = ""
    scale: float = DEFAULT_SCALE
    gradebook: Path | None = None
    column: str | None = None
    jobs: int | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise SetupError("the number of jobs must be at least 1")
        if not 0 < self.scale < math.inf:
            raise SetupError("the scale must be above 0")
        if self.column and not self.gradebook:
            raise SetupError("a column is chosen in a gradebook, and none was given")

    @property
    def problems(self) -> list[str]:
        """One `--problem` may list several, between commas, unless it is a path."""
        problems = []
        for text in self.problem:
            if Path(text).exists():
                problems.append(text)
            else:
                problems += text.split(",")
        return problems


def read_weights(text: str, catalog: Catalog, kept: Collection[str]) -> dict[str, Fraction]:
    """Gives each weight under its exercise's own name. `kept` has the exercises of earlier runs."""
    if _WEIGHT.sub("", text):
        raise SetupError(f"the weights must read as NAME=1,NAME=2.5, not as {text!r}")
    weights = {}
    for name, weight in _WEIGHT.findall(text):
        problem = _exercise_meant(name, catalog, kept)
        if not problem:
            raise SetupError(f"the weights name {name}, which is no exercise of this class")
        if problem in weights:
            raise SetupError(f"the weights name {name} twice")
        weights[problem] = Fraction(weight.replace(",", "."))
    return weights


def _exercise_meant(name: str, catalog: Catalog, kept: Collection[str]) -> str | None:
    if name in kept:  # even if it is now an alias of the exercise that took its place
        return name
    if exercise := named(name, catalog.wanted):
        return exercise.name
    # It may be an alias of an exercise that only an earlier run graded.
    if exercise := named(name, catalog.known):
        name = exercise.name
    by_folded_name = {folded(problem): problem for problem in kept}
    return by_folded_name.get(folded(name))


def chosen_students(names: Sequence[str], students: Sequence[Student]) -> set[str]:
    """The keys of the students that `--student` names, or of everyone if it was not given."""
    if not names:
        return {student.key for student in students}
    keys = set()
    for name in names:
        found = {
            student.key
            for student in students
            if name in (student.key, student.name, student.identity.id)
        }
        if not found:
            raise SetupError(_nobody_is_called(name, students))
        keys |= found
    return keys


def _nobody_is_called(name: str, students: Sequence[Student]) -> str:
    message = f"no student is called exactly {name!r}"
    similar = similar_names(name, (student.name for student in students))
    if similar:
        message += f"; there is {', '.join(similar)}"
    return message
