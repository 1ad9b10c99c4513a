"""The shape that the three exercises share, an input as a list of rows, made an `Exercise`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import combinations, product
from random import Random
from typing import Any, Generic, NamedTuple, TypeVar

from suavez._core import InputError
from suavez._problems import SOLVERS
from suavez.grading._exercises.builtin import remembered
from suavez.grading._exercises.builtin.exact import ExactReader
from suavez.grading._exercises.comparison import compare
from suavez.grading._exercises.exercise import (
    Case,
    Evidence,
    Exercise,
    Mistake,
    Rows,
    Ruling,
    allowed,
    by_size,
)
from suavez.grading._memo import once
from suavez.grading._messages import Message
from suavez.grading._running.process import Outcome
from suavez.grading._settings import Settings

Row = TypeVar("Row")


class ModelledMistake(NamedTuple):
    """A common mistake: what a student is told, and how the model makes it."""

    name: str
    ways: Sequence[Mapping[str, Any]]
    """The model's switches for each way of making it."""
    message_key: str = ""
    """Its key of [mistake] in messages.toml, where that is not its name."""

    @property
    def message(self) -> Message:
        return Message(f"mistake.{self.message_key or self.name}")


@dataclass(frozen=True, eq=False, kw_only=True)
class Rules(Generic[Row]):
    name: str
    portuguese: str
    """Its title, which is also a name that it answers to."""
    parse: Callable[[ExactReader], list[Row]]
    render: Callable[[Sequence[Row]], str]
    is_fair: Callable[[Sequence[Row]], bool]
    simpler: Callable[[Row], Iterable[Row]]
    cases: Callable[[Random], Iterator[tuple[str, list[Row]]]]
    model: Callable[..., str]
    """The output for the rows, with mistakes switched on by keyword."""
    mistakes: Sequence[ModelledMistake]
    hint: Callable[[Evidence], Message | None] = lambda evidence: None
    closest_answer: Callable[[bytes, bytes, bytes], bytes] = lambda input, answer, got: answer
    """Of the answers that the statement allows, the one to compare an output with."""
    _last_cases: dict[int, Callable[[], list[Case]]] = field(default_factory=dict)

    def exercise(self, settings: Settings) -> Exercise:
        # One seed's cases are kept for the next call; the largest take much memory.
        if settings.seed not in self._last_cases:
            self._last_cases.clear()
        cases = once(partial(self._generated, settings.seed))
        return Exercise(
            name=self.name,
            titles={"en": self.name, "pt": self.portuguese},
            aliases=[self.portuguese],
            fingerprint=self.name,
            cases=self._last_cases.setdefault(settings.seed, cases),
            check=self._check,
            limits=partial(allowed, settings),
            solve=self.solve,
            refusal=self._refusal,
            mistakes=self._singles,
            pairs=lambda: self._pairs,
            rows=Rows(self._case_of, self.validate, self.is_fair, self.simpler),
            hint=self.hint,
            reference_name=lambda: f"`suavez solve {self.name}`",
        )

    def solve(self, text: bytes) -> bytes:
        return SOLVERS[self.name](text).encode()

    def validate(self, text: bytes) -> list[Row]:
        """The rows of a text in the statement's exact format; raises InputError for any other."""
        self.solve(text)
        return self.parse(ExactReader(text))

    def _refusal(self, text: bytes, options: object) -> str | None:
        try:
            self.validate(text)
        except InputError as error:
            return str(error)
        return None

    def _case(self, name: str, text: bytes, rows: Sequence[Row]) -> Case:
        return Case(name, text, self.solve(text), rows, is_sample=name == "sample")

    def _case_of(self, rows: Sequence[Row]) -> Case:
        return self._case("shrunk", self.render(rows).encode(), rows)

    def _generated(self, seed: int) -> list[Case]:
        def make() -> list[tuple[str, list[Row]]]:
            return [*self.cases(Random(f"{self.name} {seed}"))]

        made = remembered.inputs(self.name, seed, make, self.render)
        return by_size(self._case(*case) for case in made)

    def _check(self, case: Case, output: bytes, language: object) -> Ruling:
        if output == case.answer:
            return Ruling("AC", case.answer)
        answer = self.closest_answer(case.input, case.answer, output)
        return Ruling(compare(answer, output), answer)

    def _run_model(self, switches: Mapping[str, Any], case: Case) -> Outcome | None:
        if not case.rows:
            return None
        return Outcome(self.model(case.rows, **switches).encode())

    def _mistake(
        self, parts: Sequence[ModelledMistake], ways: Sequence[Mapping[str, Any]]
    ) -> Mistake:
        return Mistake(
            name="+".join(part.name for part in parts),
            explanations=[part.message for part in parts],
            ways=[partial(self._run_model, switches) for switches in ways],
        )

    @cached_property
    def _singles(self) -> list[Mistake]:
        return [self._mistake([modelled], modelled.ways) for modelled in self.mistakes]

    @cached_property
    def _pairs(self) -> list[Mistake]:
        pairs = []
        for first, second in combinations(self.mistakes, 2):
            ways = _ways_of_both(first, second)
            if ways and first.name != second.name:
                pairs.append(self._mistake([first, second], ways))
        return pairs


def _ways_of_both(first: ModelledMistake, second: ModelledMistake) -> list[dict[str, Any]]:
    """Two ways that set one switch differently are alternatives, and cannot both be taken."""
    ways = []
    for one, other in product(first.ways, second.ways):
        if all(one[switch] == other[switch] for switch in one.keys() & other.keys()):
            ways.append({**one, **other})
    return ways
