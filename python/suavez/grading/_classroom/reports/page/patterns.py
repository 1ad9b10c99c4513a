"""What programs have in common: a mistake, the same outputs, or the very same text."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from suavez._core import decode_lossy
from suavez.grading._classroom.reports.results import Results
from suavez.grading._classroom.store.records import GradeRecord
from suavez.grading._feedback.notes import Block, unexplained
from suavez.grading._memo import digest
from suavez.grading._messages import Writer

_Item = TypeVar("_Item")


class SharedMistake(NamedTuple):
    problem: str
    phrase: str
    records: Sequence[GradeRecord]


class AlikeGroup(NamedTuple):
    """Wrong programs that print the same on every case. Its evidence holds for each of them."""

    number: int
    problem: str
    records: Sequence[GradeRecord]
    topics: Sequence[str]
    blocks: Sequence[Block]


def mistakes_in(records: Sequence[GradeRecord], writer: Writer) -> list[SharedMistake]:
    """A program counts once for each mistake that it makes. The commonest comes first."""
    makers = defaultdict(list)
    for record in records:
        phrases = _topics(record)
        if not phrases and record.grade.mistake:  # an older folder kept only their names
            phrases = [unexplained(writer, name) for name in record.grade.mistake.split("+")]
        for phrase in phrases:
            makers[record.grade.problem, phrase].append(record)
    mistakes = [SharedMistake(problem, phrase, made) for (problem, phrase), made in makers.items()]
    return sorted(mistakes, key=lambda mistake: len(mistake.records), reverse=True)


def alike_groups(records: Sequence[GradeRecord]) -> list[AlikeGroup]:
    groups = []
    for number, members in enumerate(_sharing(records, lambda one: one.grade.behaviour), 1):
        blocks = [record.feedback.blocks if record.feedback else () for record in members]
        shared_blocks = _common(blocks)
        # The first block is the input. Without it, the outputs would explain nothing.
        if shared_blocks and shared_blocks[0] != blocks[0][0]:
            shared_blocks = []
        topics = _common([_topics(record) for record in members])
        groups.append(AlikeGroup(number, members[0].grade.problem, members, topics, shared_blocks))
    return groups


def identical_programs(results: Results) -> list[list[GradeRecord]]:
    """Groups with the same text, whatever their files' names, encodings and line ends."""

    def text_digest(record: GradeRecord) -> str | None:
        work = results.roster.works.get(record.entry)
        if not work or not work.source:
            return record.submission
        texts = [decode_lossy(data).rstrip().splitlines() for data in work.source.files.values()]
        return digest(sorted(texts))

    return _sharing(results.records, text_digest)


def _topics(record: GradeRecord) -> list[str]:
    notes = record.feedback.notes if record.feedback else ()
    return list(dict.fromkeys(note.topic for note in notes if note.topic))  # each once


def _common(lists: Sequence[Sequence[_Item]]) -> list[_Item]:
    return [item for item in lists[0] if all(item in other for other in lists)]


def grouped(
    records: Iterable[GradeRecord], key: Callable[[GradeRecord], _Item]
) -> dict[tuple[str, _Item], list[GradeRecord]]:
    """The records by their exercise and their key."""
    groups = defaultdict(list)
    for record in records:
        groups[record.grade.problem, key(record)].append(record)
    return groups


def _sharing(
    records: Iterable[GradeRecord], key: Callable[[GradeRecord], Hashable]
) -> list[list[GradeRecord]]:
    """The records that share a key within one exercise. The largest group comes first."""
    groups = grouped(records, key)
    shared = [group for (_, value), group in groups.items() if value and len(group) > 1]
    return sorted(shared, key=len, reverse=True)
