"""The class as the last run saw it: all that the reports need besides the records.

With it, `suavez adjust` needs neither the download nor the exercises. It is stored data, and each
tuple is saved as a list, so a change to any of them needs a new format.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from suavez._core import decode_lossy
from suavez.grading._archives import BadArchive
from suavez.grading._classroom.intake.gradebooks import GradebookFile
from suavez.grading._classroom.intake.students import Identity, Student
from suavez.grading._classroom.intake.submissions import is_a_document
from suavez.grading._classroom.matching import Roster
from suavez.grading._classroom.matching.likeness import Likeness, likeness_of
from suavez.grading._classroom.matching.works import Entry, Work
from suavez.grading._classroom.store.formats import check_format
from suavez.grading._memo import digest

_FORMAT = 1
_BYTES_THAT_TELL_A_FILE = 1 << 20


class SourceFile(NamedTuple):
    path: str
    """As it was handed in."""
    name: str
    """What a note calls it. It is empty for a lone file, which is compiled under another name."""
    text: str


class HandIn(NamedTuple):
    """What a student sent for an exercise."""

    digest: str = ""
    """It is empty if they sent nothing that could be marked."""
    files: Sequence[SourceFile] = ()
    matched: str = ""
    """How it was matched to its exercise: a key of [matched] in messages.toml."""
    doubtful: Sequence[str] = ()
    """The paths of the files that may hold the solution, and cannot be graded."""
    likeness: Likeness = Likeness()


class Member(NamedTuple):
    key: str
    name: str
    identity: Identity
    is_present: bool = False
    """Whether they are in the latest download."""
    has_files: bool = False
    is_late: bool = False
    earlier_names: Sequence[str] = ()
    hand_ins: Mapping[str, HandIn] = {}
    """By each exercise's name. One that the latest run lacked is as an earlier run saw it."""

    @property
    def bare_name(self) -> str:
        """Without the id that the reports add to a name which two students share."""
        return self.name.removesuffix(f" ({self.identity.id})")

    def hand_in(self, problem: str) -> HandIn:
        return self.hand_ins.get(problem, HandIn())

    def known_as(self, student: Student) -> "Member":
        names = {*self.earlier_names, self.key, self.name} - {student.key, student.name}
        is_late = self.is_late if student.is_late is None else student.is_late
        return self._replace(
            key=student.key,
            name=student.name,
            is_late=is_late and self.has_files,
            earlier_names=sorted(names),
        )


class ExerciseFacts(NamedTuple):
    title: str
    aliases: Sequence[str] = ()
    is_current: bool = False
    """Whether the latest run had it."""
    is_proven: bool = True
    is_hidden_by_test: Mapping[str, bool] = {}


class Snapshot(NamedTuple):
    members: Sequence[Member] = ()
    exercises: Mapping[str, ExerciseFacts] = {}
    unmatched: Sequence[str] = ()
    conditions: Mapping[str, Any] = {}
    weights: Mapping[str, str] = {}
    """Each is a fraction, such as "5/2"."""
    scale: float = 0
    gradebook: GradebookFile | None = None
    written: Mapping[str, str] = {}
    """A digest of each generated file, by its path in the folder, to tell an edit by hand."""

    def with_class(self, roster: Roster, sent: Mapping[Entry, HandIn], lang: str) -> "Snapshot":
        """Today's students and exercises, with what only earlier runs knew of them and others."""
        members = {one.identity: one._replace(is_present=False) for one in self.members}
        for student in roster.students:
            own = {one.name: sent[Entry(student.key, one.name)] for one in roster.exercises}
            members[student.identity] = _member(student, own, members.get(student.identity))
        exercises = {name: one._replace(is_current=False) for name, one in self.exercises.items()}
        for exercise in roster.exercises:
            # Its tests are listed only by a run that grades someone, as any change leads to.
            earlier = exercises.get(exercise.name, ExerciseFacts(""))
            exercises[exercise.name] = ExerciseFacts(
                title=exercise.title(lang),
                aliases=exercise.aliases,
                is_current=True,
                is_proven=exercise.is_proven,
                is_hidden_by_test=exercise.is_hidden_by_test or earlier.is_hidden_by_test,
            )
        return self._replace(
            members=list(members.values()), exercises=exercises, unmatched=roster.unmatched
        )


def write_snapshot(snapshot: Snapshot) -> bytes:
    return json.dumps({"format": _FORMAT, **snapshot._asdict()}).encode()


def read_snapshot(data: bytes) -> Snapshot:
    content = json.loads(data)
    check_format(content, _FORMAT)
    del content["format"]
    stored = Snapshot(**content)
    return stored._replace(
        members=[_stored_member(*fields) for fields in stored.members],
        exercises={name: ExerciseFacts(*fields) for name, fields in stored.exercises.items()},
        gradebook=GradebookFile(*stored.gradebook) if stored.gradebook else None,
    )


def _stored_member(*fields: Any) -> Member:
    member = Member(*fields)
    hand_ins = {}
    for problem, stored in member.hand_ins.items():
        hand_in = HandIn(*stored)
        files = [SourceFile(*file) for file in hand_in.files]
        hand_ins[problem] = hand_in._replace(files=files, likeness=Likeness(*hand_in.likeness))
    return member._replace(identity=Identity(*member.identity), hand_ins=hand_ins)


def _member(student: Student, sent: Mapping[str, HandIn], earlier: Member | None) -> Member:
    member = earlier or Member(student.key, student.name, student.identity)
    hand_ins = {**member.hand_ins, **sent}
    member = member._replace(is_present=True, has_files=bool(student.files), hand_ins=hand_ins)
    return member.known_as(student)


def hand_in_of(work: Work) -> HandIn:
    if not work.match:
        paths = [doubt.path for doubt in work.doubts]
        # The teacher may mark a document that nothing ties to the exercise.
        marked = paths or [file.path for file in work.student.files if is_a_document(file.path)]
        return HandIn(_digest_of_files(work.student, marked) if marked else "", doubtful=paths)
    files = []
    for program in work.match.programs:
        sources = program.source.files
        for path, name in zip(program.paths, sources, strict=True):
            text = decode_lossy(sources[name]).rstrip()
            files.append(SourceFile(path, name if len(sources) > 1 else "", text))
    likeness = likeness_of(work.source, work.exercise.starters) if work.source else Likeness()
    return HandIn(work.digest, files, work.match.how.key, likeness=likeness)


def _digest_of_files(student: Student, paths: Sequence[str]) -> str:
    """A path may lead into an archive, which then counts as a whole."""
    digests = []
    for file in student.files:
        if file.read and any(path.startswith(file.path) for path in paths):
            with suppress(OSError, BadArchive):
                digests.append(digest(file.size, file.read(_BYTES_THAT_TELL_A_FILE)))
    return digest(sorted(digests))
