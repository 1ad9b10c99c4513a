"""An exercise: everything that judging needs to know, wherever it came from."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from suavez.grading._messages import Message
from suavez.grading._running.languages import Language
from suavez.grading._running.process import Limits, Outcome
from suavez.grading._running.programs import Program
from suavez.grading._settings import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Settings

Verdict = Literal["AC", "PE", "WA", "TLE", "MLE", "OLE", "RTE"]
FAILURES: tuple[Verdict, ...] = "PE", "WA", "TLE", "MLE", "OLE", "RTE"


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    input: bytes
    answer: bytes
    rows: Sequence[Any] | None = None
    """The input as `Exercise.rows` knows it, if it is in that form."""
    is_sample: bool = False
    is_generated: bool = False
    hint: str = ""
    """The author's word to whoever fails it."""
    options: Any = None
    """What the exercise's own `check` and `refusal` need; a case made from this one keeps it."""


class Ruling(NamedTuple):
    verdict: Verdict
    answer: bytes
    """Of the right answers, the one to show beside the output."""
    message: str = ""


class Mistake(NamedTuple):
    name: str
    explanations: Sequence[Message | str]
    ways: Sequence[Callable[[Case], Outcome | None]]
    """What each way of making it does on a case; None where it cannot tell."""


class Labelled(NamedTuple):
    """A solution whose author says how it must fare."""

    name: str
    label: str
    expects: Collection[Verdict]
    """Some case must get one of these; if there are none, every case must pass."""
    program: Callable[[], Program]
    """Raises CannotRun if its language is not here."""


@dataclass(frozen=True)
class Rows:
    """Inputs as lists of rows. With these, mistakes are quick models and shrinking is exact."""

    case_of: Callable[[Sequence[Any]], Case]
    parse: Callable[[bytes], Sequence[Any]]
    """Raises InputError for a text outside the statement's exact format and bounds."""
    is_fair: Callable[[Sequence[Any]], bool]
    """Whether rows within the bounds make a valid input with no point left open."""
    simpler: Callable[[Any], Iterable[Any]]
    """Plainer rows to try in a row's place, each closer to one that has none."""


class Evidence(NamedTuple):
    """What an exercise's own hints may rest on."""

    shown: Case
    failed: Sequence[Case]
    passed: Sequence[Case]
    source: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Exercise:
    """Whatever is costly is a function, so that an exercise that nobody needs costs nothing.

    A function that runs one of the exercise's programs may raise ExerciseFault.
    """

    name: str
    titles: Mapping[str, str]
    """By human language. There is always one for "en"."""
    fingerprint: str
    """Changes with anything of the exercise's that could change a grade."""
    cases: Callable[[], Sequence[Case]]
    """From small to large."""
    check: Callable[[Case, bytes, Language | None], Ruling]
    limits: Callable[[Language | None], Limits]
    aliases: Sequence[str] = ()
    solve: Callable[[bytes], bytes] | None = None
    refusal: Callable[[bytes, Any], str | None] | None = None
    """Why an input, under a case's options, is not valid; None if it is."""
    generate: Callable[[int, int], bytes] | None = None
    """From a seed and a size."""
    max_size: int = 100
    mistakes: Sequence[Mistake] = ()
    pairs: Callable[[], Sequence[Mistake]] = tuple
    """Two mistakes made at once."""
    labelled: Sequence[Labelled] = ()
    rows: Rows | None = None
    hint: Callable[[Evidence], Message | None] = lambda evidence: None
    reference_name: Callable[[], str] = lambda: "its first answer"
    warnings: Sequence[str] = ()

    def title(self, lang: str) -> str:
        return self.titles.get(lang, self.titles["en"])


def generator_seed(seed: int, turn: int) -> int:
    """A thousand for each seed of the settings, all within a C `int`."""
    return seed % 10**6 * 1000 + turn


def by_size(cases: Iterable[Case]) -> list[Case]:
    return sorted(cases, key=lambda case: len(case.input))


def allowed(
    settings: Settings,
    language: Language | None,
    seconds: float = DEFAULT_SECONDS,
    megabytes: int = DEFAULT_MEGABYTES,
) -> Limits:
    """The settings' limits, or else those given, with the language's allowances."""
    factor, extra = (language.time_factor, language.extra_memory) if language else (1, 0)
    memory = ((settings.memory_limit or megabytes) + extra) << 20
    return Limits((settings.time_limit or seconds) * factor, memory)


def as_stated(settings: Settings, language: Language | None, stated: Limits) -> Limits:
    """A package's limits, which have no allowances; the settings' own still come first."""
    ours = allowed(settings, language)
    cpu = ours.cpu if settings.time_limit else stated.cpu
    return Limits(cpu, ours.memory if settings.memory_limit else stated.memory, stated.output)
