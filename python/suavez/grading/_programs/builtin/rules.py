"""What the three built-in exercises share: each is a `Rules`, whose input is a list of rows."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations, product
from random import Random
from typing import Any, Generic, NamedTuple, TypeVar

from suavez._core import InputError
from suavez._problems import SOLVERS
from suavez.grading._memo import once, own_code
from suavez.grading._messages import Message
from suavez.grading._programs.builtin.exact import ExactReader
from suavez.grading._programs.comparison import compare
from suavez.grading._programs.shrinking.rows import RowShrinker
from suavez.grading._programs.spec import Case, CheckResult, Evidence, Mistake, Spec
from suavez.grading._running.cache import Cache
from suavez.grading._running.process import Outcome, with_allowance
from suavez.grading._settings import Settings

Row = TypeVar("Row")


class ModelledMistake(NamedTuple):
    """A common mistake, and how the exercise's model makes it."""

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
    portuguese_name: str
    parse: Callable[[ExactReader], list[Row]]
    render: Callable[[Sequence[Row]], str]
    is_fair: Callable[[Sequence[Row]], bool]
    simpler: Callable[[Row], Iterable[Row]]
    cases: Callable[[Random], Iterator[tuple[str, list[Row]]]]
    """Gives the name and the rows of each case."""
    model: Callable[..., str]
    """Gives the output for the rows, with mistakes switched on by keyword."""
    mistakes: Sequence[ModelledMistake]
    hint: Callable[[Evidence], Message | None] = lambda evidence: None
    closest_answer: Callable[[bytes, bytes, bytes], bytes] = lambda input, answer, got: answer
    """Chooses, of the answers that the statement allows, the one to compare an output with."""

    def spec(self, settings: Settings) -> Spec:
        return Spec(
            name=self.name,
            titles={"en": self.name, "pt": self.portuguese_name},
            aliases=[self.portuguese_name],
            fingerprint=self.name,
            cases=once(lambda: self._cases(settings.seed)),
            check=self._check,
            limits=partial(with_allowance, settings),
            solve=self.solve,
            reference_name=lambda: f"`suavez solve {self.name}`",
            refusal=self._refusal,
            parse=self.validate,
            shrinker=RowShrinker(render=self.render, is_fair=self.is_fair, simpler=self.simpler),
            mistakes=self._singles,
            pairs=lambda: self._pairs,
            hint=self.hint,
            needs_audit=False,
        )

    def solve(self, text: bytes) -> bytes:
        return SOLVERS[self.name](text).encode()

    def validate(self, text: bytes) -> list[Row]:
        """The rows of a text in the statement's exact format; raises InputError for any other."""
        self.solve(text)  # the core's own errors come first
        return self.parse(ExactReader(text))

    def _refusal(self, text: bytes, options: object) -> str | None:
        try:
            self.validate(text)
        except InputError as error:
            return str(error)
        return None

    def _cases(self, seed: int) -> list[Case]:
        """They are cached, since making the largest takes longer than a run."""
        basis = seed, own_code(), sys.version
        return Cache().recall(f"cases-{self.name}", basis, lambda: self._make_cases(seed))

    def _make_cases(self, seed: int) -> list[Case]:
        cases = []
        for name, rows in self.cases(Random(f"{self.name} {seed}")):
            input = self.render(rows).encode()
            cases.append(Case(name, input, self.solve(input), rows, is_sample=name == "sample"))
        return sorted(cases, key=lambda case: len(case.input))

    def _check(self, case: Case, output: bytes, language: object) -> CheckResult:
        if output == case.answer:
            return CheckResult("AC", case.answer)
        answer = self.closest_answer(case.input, case.answer, output)
        return CheckResult(compare(answer, output), answer)

    def _run_model(self, switches: Mapping[str, Any], case: Case) -> Outcome | None:
        if not case.rows:  # an extra case that is outside the statement
            return None
        return Outcome(self.model(case.rows, **switches).encode())

    def _mistake(
        self, parts: Sequence[ModelledMistake], ways: Sequence[Mapping[str, Any]]
    ) -> Mistake:
        return Mistake(
            name="+".join(part.name for part in parts),
            explanations=[part.message for part in parts],
            ways=[partial(self._run_model, switches) for switches in ways],
            is_model=True,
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
