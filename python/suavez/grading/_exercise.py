"""What the rest of the grader asks of an exercise. Each kind of exercise is a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from suavez._core import folded
from suavez.grading._errors import SetupError
from suavez.grading._feedback.judgement import Judgement
from suavez.grading._folders.files import ExerciseFolder
from suavez.grading._running.building import Builder
from suavez.grading._running.building.programs import Program
from suavez.grading._running.pool import Pool
from suavez.grading._running.sources import FoundProgram, Source


class Remark(NamedTuple):
    """One line of the output of `suavez verify`."""

    kind: Literal["ok", "FAILED", "not run", "note"]
    text: str


class Gathered(NamedTuple):
    """A student's work on an exercise of several files."""

    programs: Sequence[FoundProgram]
    """There are several if files that differ have an equal claim to one place."""
    is_whole: bool
    doubtful: Sequence[str] = ()
    """The paths of the files that may be meant for a place that is empty."""


class Exercise(ABC):
    """Safe for many threads. It does nothing costly until it is asked, as nobody may need it.

    A method raises ExerciseFault where the exercise itself cannot be trusted with a score.
    """

    graded_by: ClassVar[str]
    """What a message calls the tests of this kind, such as "pytest files"."""

    def __init__(
        self, name: str, *, titles: Mapping[str, str], aliases: Sequence[str], fingerprint: str
    ) -> None:
        self.name = name
        self.aliases = aliases
        self.fingerprint = fingerprint
        """Changes with anything of the exercise's that could change a grade."""
        self.warnings: list[str] = []
        """For the teacher. `prepare` may add more."""
        self.is_proven = True
        """Whether some solution is known to pass its tests."""
        self.starters: Mapping[str, bytes] = {}
        """The source files that students are given to start from, by name."""
        self.is_hidden_by_test: Mapping[str, bool] = {}
        """Where tests have ids, `prepare` lists those that count."""
        self._titles = titles

    def title(self, lang: str) -> str:
        return self._titles.get(lang, self._titles["en"])

    @abstractmethod
    def prepare(self) -> None:
        """Checks, once, all that would otherwise fail in the middle of grading a class."""

    @abstractmethod
    def fit(self, source: Source, builder: Builder) -> float:
        """How likely it is, from 0 to 1, that the program is meant for this exercise."""

    @abstractmethod
    def judge(self, source: Source, builder: Builder, *, thorough: bool) -> Judgement:
        """Raises CompileError too. If `thorough`, it may look for faults in what passes."""

    @abstractmethod
    def verify(self, pool: Pool) -> Iterator[Remark]:
        """Holds the exercise against its own tests, and against its author's solutions."""

    def handout(self) -> Mapping[str, bytes]:
        """The files that students may have. `suavez check` takes them as an exercise."""
        raise SetupError(f"{self.name} has {self.graded_by}, and nothing to hand out")

    # These are for a kind that comes as a repository, of which students have copies.

    def work_among(self, sources: Mapping[str, bytes]) -> Gathered | None:
        """None leaves it to the rules for a single program."""
        return None

    def with_its_siblings(self, file: Path, source: Source) -> Source:
        """The whole work that a file on this machine belongs to. `source` starts in that file."""
        return source

    def shares(self, path: str, content: str | None) -> bool:
        """Whether a student's file only came with the exercise. `content` is from `content_of`."""
        return False

    # The rest need inputs and answers. A kind that has none leaves them as they are.

    def judge_program(self, program: Program) -> Judgement:
        """Judges a command or a function, which has no source."""
        raise SetupError(f"{self.name} has {self.graded_by}, so give the path of a source file")

    def add_case(self, folder: ExerciseFolder, file: Path) -> None:
        """Takes a file of `--extra-cases`, before any judging. InputError says that it cannot."""
        raise SetupError(f"{file}: {self.name} has {self.graded_by}, and takes no inputs")

    def write_cases(self, out: Path) -> int:
        """Gives how many it has written."""
        raise SetupError(f"{self.name} has {self.graded_by}, and no inputs to write")

    def validator(self) -> Callable[[bytes], str | None] | None:
        """A function that says why an input is not valid, if the exercise has one."""
        return None


def names_of(exercise: Exercise) -> list[str]:
    return [folded(name) for name in (exercise.name, *exercise.aliases)]


def named(name: str, exercises: Iterable[Exercise]) -> Exercise | None:
    """The one that `name` means, in any letter case and with or without accents."""
    meant = [exercise for exercise in exercises if folded(name) in names_of(exercise)]
    if len(meant) > 1:  # an alias that several share means none of them
        meant = [exercise for exercise in meant if folded(exercise.name) == folded(name)]
    return meant[0] if meant else None


def counted_tests(count: int) -> str:
    return "1 test" if count == 1 else f"{count} tests"
