"""Who is in a class."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from suavez._core import folded
from suavez.grading._archives import File

_LEAST_LIKENESS = 0.85
_MOST_NAMES_SUGGESTED = 5


class Identity(NamedTuple):
    """What stays the same when a student's name changes."""

    system: str
    """The course system: "moodle", "canvas", "vpl", "anonymous" for Canvas's anonymous grading,
    or "folder" where there is no id."""
    id: str


@dataclass(frozen=True)
class Student:
    key: str
    """The name of their folder, which the grades give as `student`."""
    name: str
    identity: Identity
    files: Sequence[File] = ()
    """Their paths start inside the student's folder."""
    is_late: bool | None = None
    """None where neither the download nor the gradebook tells."""


def similar_names(typed: str, names: Iterable[str]) -> list[str]:
    """A few to suggest, where nobody is called so."""

    def is_similar(name: str) -> bool:
        likeness = SequenceMatcher(None, folded(typed), folded(name)).ratio()
        return folded(typed) in folded(name) or likeness >= _LEAST_LIKENESS

    return [name for name in names if is_similar(name)][:_MOST_NAMES_SUGGESTED]


def alphabetical(key: str) -> tuple[str, str]:
    """A sort key that puts Érica between Davi and Fábio."""
    return folded(key), key
