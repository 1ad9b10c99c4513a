"""Whom and what each row of `adjustments.csv` means."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from suavez._core import folded
from suavez.grading._classroom.intake.students import similar_names
from suavez.grading._classroom.reports.mistakes import mistakes_of
from suavez.grading._classroom.store.adjustments import Adjustment
from suavez.grading._classroom.store.records import GradeRecord
from suavez.grading._classroom.store.snapshot import ExerciseFacts, HandIn, Member
from suavez.grading._messages import Writer

LATE = "late"


class Target(NamedTuple):
    """A student's result in one exercise, as the grader has it."""

    member: Member
    record: GradeRecord

    @property
    def problem(self) -> str:
        return self.record.grade.problem

    @property
    def hand_in(self) -> HandIn:
        return self.member.hand_in(self.problem)


class Rule(NamedTuple):
    """A row, with the student's key and the exercise's name. Either is empty for all of them."""

    row: Adjustment
    student: str
    problem: str

    @property
    def when(self) -> str:
        """The cases of a test may differ only in their capitals or accents, so those count."""
        return LATE if self.row.when.lower() == LATE else self.row.when

    def covers(self, target: Target) -> bool:
        return self.student in ("", target.member.key) and self.problem in ("", target.problem)


def rules_of(
    rows: Sequence[Adjustment], members: Sequence[Member], exercises: Mapping[str, ExerciseFacts]
) -> list[Rule]:
    """Raises SetupError for a row whose student or exercise is nobody, or is two."""
    if not rows:
        return []
    students = [_index((one.key, _names_of(one)) for one in members)]
    problems = [
        _index((name, [name]) for name in exercises),
        _index((name, [facts.title, *facts.aliases]) for name, facts in exercises.items()),
    ]
    rules = []
    for row in rows:
        keys, names = _meant(row.student, students), _meant(row.problem, problems)
        if len(keys) > 1:
            raise row.fault(
                f"{row.student!r} may be {' or '.join(keys)}; give the id or the folder"
            )
        if not keys:
            similar = similar_names(row.student, (one.name for one in members))
            advice = f"; there is {'; '.join(similar)}" if similar else ""
            raise row.fault(f"no student is called {row.student!r}{advice}")
        if len(names) != 1:
            raise row.fault(f"the exercise must be one of {', '.join(exercises)}")
        rules.append(Rule(row, keys[0], names[0]))
    return rules


def names_for(target: Target, writer: Writer) -> set[str]:
    """Each `when` that selects it."""
    record = target.record
    names = {mistake.name for mistake in mistakes_of(record, target.hand_in, writer)}
    if record.has_score:  # a row for ERROR would score every later doubt, unseen
        names |= {record.grade.verdict, *fleeting_names(target)}
    if target.member.is_late and record.grade.verdict != "MISSING":
        names.add(LATE)
    return names | names_of_tests(record.failed_tests)


def fleeting_names(target: Target) -> set[str]:
    """Its behaviour and its known mistake, both of which rest on the exercise's cases."""
    mistake = target.record.grade.mistake or ""
    return {target.record.behaviour or "", mistake, *mistake.split("+")}


def names_of_tests(tests: Iterable[str]) -> set[str]:
    """`tests/test_a.py::TestB::test_c[1]` is called by any ending, with or without its case."""
    names = set()
    for test in tests:
        function, bracket, case = test.partition("[")
        for start in re.finditer("^|::|/", function):
            ending = function[start.end() :]
            names |= {ending, ending + bracket + case}
    return names


def _names_of(member: Member) -> list[str]:
    return [member.key, member.name, member.bare_name, member.identity.id, *member.earlier_names]


def _index(names_by_key: Iterable[tuple[str, Sequence[str]]]) -> dict[tuple[bool, str], set[str]]:
    """The keys by each name as it is, and by each as a spreadsheet or a hurry may have left it."""
    index = defaultdict(set)
    for key, names in names_by_key:
        for name in names:
            index[True, name].add(key)
            index[False, _loose(name)].add(key)
    return index


def _meant(name: str, indexes: Sequence[Mapping[tuple[bool, str], set[str]]]) -> list[str]:
    if not name:
        return [""]
    for index in indexes:
        if keys := index.get((True, name)) or index.get((False, _loose(name))):
            return sorted(keys)
    return []


def _loose(name: str) -> str:
    """Excel saves 007 as 7, Canvas puts the surname first, and Moodle drops an apostrophe."""
    if name.isdigit():
        return name.lstrip("0")
    return re.sub("['\u2019]", "", " ".join(reversed(folded(name).split(", "))))
