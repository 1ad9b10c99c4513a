"""All that judging needs to know of an exercise with inputs, whichever format it came in."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from suavez.grading._messages import Message
from suavez.grading._programs.budget import Budget
from suavez.grading._running.building.programs import Program
from suavez.grading._running.languages import Language
from suavez.grading._running.process import OUTPUT_BYTES, Limits, Outcome

Verdict = Literal["AC", "PE", "WA", "TLE", "MLE", "OLE", "RTE"]
FAILURES: tuple[Verdict, ...] = "PE", "WA", "TLE", "MLE", "OLE", "RTE"
FIRST_ANSWER = "its first answer"
"""What a message calls the reference of an exercise that has none."""
MOST_ANSWER_BYTES = OUTPUT_BYTES // 2
"""A right output with more white space must still be within the output limit."""

_TURNS_FOR_EACH_SEED = 1000
_DISTINCT_SEEDS = 10**6


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    input: bytes
    answer: bytes
    rows: Sequence[Any] = ()
    """The entries of the input, where the exercise knows its format."""
    is_sample: bool = False
    is_generated: bool = False
    hint: str = ""
    """The author's word to whoever fails it."""
    options: Any = None
    """What the exercise's own `check` and `refusal` need; a case made from this one keeps it."""
    is_example: bool = False
    """Whether the teacher named it as a sample. Matching does not rest on those alone."""
    is_secret: bool = False
    """Whether its author keeps it from the students."""

    @property
    def is_public(self) -> bool:
        return self.is_sample or self.is_example


class CheckResult(NamedTuple):
    """What an exercise says of one output."""

    verdict: Verdict
    answer: bytes
    """The answer to show beside the output, where several are right."""
    message: str = ""
    """The checker's word to the student."""


class Mistake(NamedTuple):
    """A known mistake, which is recognised by what it prints."""

    name: str
    explanations: Sequence[Message | str]
    """What a student who makes it is told: our sentences, or a teacher's own words."""
    ways: Sequence[Callable[[Case], Outcome | None]]
    """Each runs one way of making it on a case, and returns None where it cannot tell."""
    is_model: bool = False
    """A model is a function of ours, not a program. It costs no run, and it never crashes."""


class LabelledSolution(NamedTuple):
    """A solution whose author says how it must fare."""

    name: str
    label: str
    expects: Collection[Verdict]
    """Some case must get one of these; if there are none, every case must pass."""
    program: Callable[[], Program]
    """Raises CannotRun if its language is not here."""


class Evidence(NamedTuple):
    """What an exercise's own hints may rest on."""

    shown: Case
    """The failing case that the student sees."""
    failed: Sequence[Case]
    passed: Sequence[Case]
    source: str


class Shrinker(Protocol):
    """An exercise's way to find a small input on which a program fails."""

    @property
    def runs(self) -> int:
        """How many inputs it may try on a student's program."""

    def shrink(
        self,
        spec: "Spec",
        failed: Sequence[Case],
        fails: Callable[[Case], bool],
        budget: Budget,
    ) -> Case:
        """The smallest case found for which `fails` is true, or else the first of `failed`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Spec:
    """Whatever is costly is a function, so that an exercise that nobody needs costs nothing.

    A function that runs one of the exercise's programs may raise ExerciseFault.
    """

    name: str
    titles: Mapping[str, str]
    """Its title in each human language. There is always one for "en"."""
    aliases: Sequence[str] = ()
    fingerprint: str
    """Changes with anything of the exercise's that could change a grade."""

    # What a score rests on.
    cases: Callable[[], Sequence[Case]]
    """Gives them from small to large."""
    check: Callable[[Case, bytes, Language | None], CheckResult]
    limits: Callable[[Language | None], Limits]
    forget_limits: Callable[[], None] = lambda: None
    """Drops whatever the cache remembers of them, so that they are measured again."""
    forgives_status: Callable[[Language | None], bool] = lambda language: False
    """Whether a program may exit with any status, as long as no signal ended it."""

    # What it takes to make new cases.
    solve: Callable[[bytes], bytes] | None = None
    reference_name: Callable[[], str] = lambda: FIRST_ANSWER
    """What a message calls `solve`."""
    refusal: Callable[[bytes, Any], str | None] | None = None
    """Says why an input, under a case's options, is not valid; None if it is."""
    parse: Callable[[bytes], Sequence[Any]] | None = None
    """Gives an input's rows. Raises InputError outside the statement's exact format and bounds."""
    generate: Callable[[int, int], bytes] | None = None
    """Makes an input from a seed and a size."""
    max_size: int = 100

    # What explains a failure.
    shrinker: Shrinker
    mistakes: Sequence[Mistake] = ()
    pairs: Callable[[], Sequence[Mistake]] = lambda: ()
    """Gives the mistakes that are two made at once."""
    hint: Callable[[Evidence], Message | None] = lambda evidence: None

    starters: Mapping[str, bytes] = field(default_factory=dict)
    handout: Callable[[], Mapping[str, bytes]] | None = None
    """Gives the files that students may have, where those are more than its samples."""

    # What shows that the exercise itself is sound.
    labelled: Sequence[LabelledSolution] = ()
    needs_audit: bool = True
    """Whether its cases, validator, reference and checker are yet to be held against each other."""
    warnings: Sequence[str] = ()
    invalid: Mapping[Case, str] = field(default_factory=dict)
    """The tests that its own validator refuses, each with why. No score may rest on one."""


def generator_seed(seed: int, turn: int) -> int:
    """The seed for one of a generator's turns under the settings' `seed`. It fits a C `int`."""
    return seed % _DISTINCT_SEEDS * _TURNS_FOR_EACH_SEED + turn


def by_size(cases: Iterable[Case]) -> list[Case]:
    """Their names and their places play no part, so no grade can rest on those."""
    return sorted(cases, key=lambda case: (len(case.input), case.input))
