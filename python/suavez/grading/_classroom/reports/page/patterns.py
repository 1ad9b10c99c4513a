"""What programs have in common: a mistake, a failing test, the same outputs, or the same code."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from suavez.grading._classroom.reports.mistakes import Mistake, is_not_started, mistakes_of
from suavez.grading._classroom.reports.results import Results
from suavez.grading._classroom.store.records import GradeRecord
from suavez.grading._feedback.notes import Block

# Below these lengths, students of different years have written the same program.
_FEWEST_TOKENS_OF_A_COPY = 60
_FEWEST_TOKENS_OF_A_LOOK_ALIKE = 110
_MOST_IN_ANY_CLASS = 5
_SHARE_THAT_IS_COMMON = 1 / 3

_Item = TypeVar("_Item")


class Tally(NamedTuple):
    """The programs that make one mistake, or fail one test."""

    problem: str
    when: str
    """What selects them in an adjustment."""
    phrase: str
    records: Sequence[GradeRecord]
    is_hidden: bool = False


class BehaviourGroup(NamedTuple):
    """Wrong programs that print the same on every case. Its evidence holds for each of them."""

    number: int
    problem: str
    records: Sequence[GradeRecord]
    topics: Sequence[str]
    blocks: Sequence[Block]


class LookAlikes(NamedTuple):
    records: Sequence[GradeRecord]
    are_identical: bool


def mistakes_in(results: Results) -> list[Tally]:
    """A program counts once for each mistake that it makes. The commonest comes first."""
    makers = defaultdict(list)
    mistakes: dict[tuple[str, str], Mistake] = {}
    for record in results.records:
        for mistake in mistakes_of(record, results.hand_in(record), results.writer):
            makers[record.grade.problem, mistake.name].append(record)
            mistakes[record.grade.problem, mistake.name] = mistake
    phrases = Counter((problem, mistake.phrase) for (problem, _), mistake in mistakes.items())
    tallies = []
    for (problem, name), mistake in mistakes.items():
        is_plain = phrases[problem, mistake.phrase] == 1
        phrase = mistake.phrase if is_plain else f"{mistake.explanation} ({name})"
        tallies.append(Tally(problem, name, phrase, makers[problem, name]))
    return _commonest_first(tallies)


def failing_tests(results: Results) -> list[Tally]:
    failers = defaultdict(list)
    for record in results.records:
        for test in dict.fromkeys(record.failed_tests):
            failers[record.grade.problem, test].append(record)
    tests = {name: facts.is_hidden_by_test for name, facts in results.snapshot.exercises.items()}
    files = {name: {test.partition("::")[0] for test in own} for name, own in tests.items()}
    tallies = []
    for (problem, test), records in failers.items():
        phrase = test.partition("::")[2] if len(files.get(problem, ())) == 1 else test
        is_hidden = tests.get(problem, {}).get(test, False)
        tallies.append(Tally(problem, phrase, phrase, records, is_hidden))
    return _commonest_first(tallies)


def behaviour_groups(records: Sequence[GradeRecord]) -> list[BehaviourGroup]:
    groups = []
    for number, members in enumerate(_sharing(records, lambda one: one.grade.behaviour), 1):
        blocks = [record.feedback.blocks if record.feedback else () for record in members]
        shared_blocks = _common(blocks)
        # The first block is the input. Without it, the outputs would explain nothing.
        if shared_blocks and shared_blocks[0] != blocks[0][0]:
            shared_blocks = []
        topics = _common([_topics(record) for record in members])
        problem = members[0].grade.problem
        groups.append(BehaviourGroup(number, problem, members, topics, shared_blocks))
    return groups


def look_alikes(results: Results) -> list[LookAlikes]:
    """Leaves out what is too short, or too common, to show that anyone has copied."""

    def text_of(record: GradeRecord) -> str:
        likeness = results.hand_in(record).likeness
        return likeness.text if likeness.own_tokens >= _FEWEST_TOKENS_OF_A_COPY else ""

    def shape_of(record: GradeRecord) -> str:
        likeness = results.hand_in(record).likeness
        return likeness.shape if likeness.own_tokens >= _FEWEST_TOKENS_OF_A_LOOK_ALIKE else ""

    def is_rare(group: Sequence[GradeRecord]) -> bool:
        common = _SHARE_THAT_IS_COMMON * senders[group[0].grade.problem]
        return len(group) <= max(_MOST_IN_ANY_CLASS, common)

    sent = [record for record in results.records if results.hand_in(record).files]
    senders = Counter(record.grade.problem for record in sent)
    begun = [record for record in sent if not is_not_started(record, results.hand_in(record))]
    groups = list(filter(is_rare, _sharing(begun, shape_of)))
    listed = {record.entry for group in groups for record in group}
    groups += filter(is_rare, _sharing([one for one in begun if one.entry not in listed], text_of))
    return [LookAlikes(group, len(set(map(text_of, group))) == 1) for group in groups]


def _commonest_first(tallies: Iterable[Tally]) -> list[Tally]:
    return sorted(tallies, key=lambda tally: len(tally.records), reverse=True)


def _topics(record: GradeRecord) -> list[str]:
    notes = record.feedback.notes if record.feedback else ()
    return list(dict.fromkeys(note.topic for note in notes if note.topic))  # each once


def _common(lists: Sequence[Sequence[_Item]]) -> list[_Item]:
    return [item for item in lists[0] if all(item in other for other in lists)]


def _sharing(
    records: Iterable[GradeRecord], key: Callable[[GradeRecord], Hashable]
) -> list[list[GradeRecord]]:
    """The records that share a key within one exercise. The largest group comes first."""
    groups = defaultdict(list)
    for record in records:
        groups[record.grade.problem, key(record)].append(record)
    shared = [group for (_, value), group in groups.items() if value and len(group) > 1]
    return sorted(shared, key=len, reverse=True)
