"""The teacher's last word: from the grader's records and the teacher's rows to the final ones."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from suavez._printable import printable
from suavez.grading._classroom.matching.works import Entry
from suavez.grading._classroom.reports.selecting import (
    LATE,
    Rule,
    Target,
    fleeting_names,
    names_for,
    names_of_tests,
)
from suavez.grading._classroom.store.adjustments import Adjustment
from suavez.grading._classroom.store.records import GradeRecord, Ledger
from suavez.grading._classroom.store.snapshot import Snapshot
from suavez.grading._feedback.notes import Block, Feedback
from suavez.grading._messages import Writer

_NO_PROGRAM_SEEN = "unseen"
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Adjuster:
    """`earlier` is the class as the teacher last saw it. A row that is typed in speaks of that."""

    def __init__(
        self,
        rules: Sequence[Rule],
        targets: Sequence[Target],
        sent_nothing: Container[str],
        ledger: Ledger,
        snapshot: Snapshot,
        earlier: Snapshot,
    ) -> None:
        self._targets = targets
        self._sent_nothing = sent_nothing
        self._ledger = ledger
        self._new_exercises = snapshot.exercises.keys() - (earlier.exercises or snapshot.exercises)
        self._tests_gone = _tests_in(earlier) - _tests_in(snapshot) if rules else set()
        self._writer = Writer(snapshot.conditions["lang"])
        self._last_seen = {member.identity: member.hand_ins for member in earlier.members}
        self.scores: dict[str, tuple[int, str]] = {}
        self.groups: dict[str, list[str]] = {}
        """These two are the ledger's, from now on."""
        self.unknown: list[Adjustment] = []
        """The rows that select nobody, and must be mended."""
        self.idle: list[Adjustment] = []
        """Those that once did, as before a test was mended."""
        self.newly_selected: set[Entry] = set()
        self.general_comments: dict[str, list[str]] = defaultdict(list)
        """The comments on several exercises at once, by the student's key."""
        self._rules: dict[Entry, list[Rule]] = defaultdict(list)
        # Lateness is taken from whatever the other rows for groups have given.
        for rule in sorted(rules, key=lambda rule: (bool(rule.student), _is_for_the_late(rule))):
            self._assign(rule, self._selected(rule))

    def adjusted(self, target: Target) -> GradeRecord:
        record = target.record
        rules = self._rules.get(record.entry)
        if not rules:
            return record
        graded = record.grade
        score = None if graded.score is None else Fraction(str(graded.score))
        for rule in rules:
            if rule.row.score is not None:
                score = rule.row.score
            elif rule.row.add is not None and score is not None:
                score = max(Fraction(0), min(score + rule.row.add, Fraction(100)))
        comments = list(dict.fromkeys(rule.row.comment for rule in rules if rule.row.comment))
        withheld = self._set_for_another_program(target, rules)
        if withheld is not None:
            grade = replace(graded, verdict="NOT_GRADED", score=None)
        else:
            grade = replace(graded, score=_plainly(score))  # type: ignore[arg-type]
        record = replace(record, grade=grade, graded=graded, comments=comments, withheld=withheld)
        return replace(record, grade=replace(grade, feedback=self._letter(record)))

    def _selected(self, rule: Rule) -> list[Target]:
        covered = [target for target in self._targets if rule.covers(target)]
        if rule.row.has_points and not rule.student:
            covered = [one for one in covered if one.member.key not in self._sent_nothing]
        if not rule.when:
            return covered
        student = covered[0].member.identity if rule.student else ""
        key = json.dumps([student, rule.problem, rule.when])
        known = self._ledger.groups.get(key)
        # A change to the exercise renames each behaviour, and may keep a mistake from being known.
        programs = set(known or ())
        behaviours = {one.record.behaviour for one in covered if one.hand_in.digest in programs}
        selected = [
            target
            for target in covered
            if rule.when in self._names[target.record.entry]
            or (target.record.behaviour and target.record.behaviour in behaviours)
        ]
        programs |= {one.hand_in.digest for one in selected if rule.when in fleeting_names(one)}
        if selected or known is not None:
            self.groups[key] = sorted(programs)
        is_unfinished = any(one.record.grade.verdict == "NOT_GRADED" for one in covered)
        if not selected and (rule.row.is_new or not is_unfinished):
            # Whether a test was renamed or taken out decides whether the row should still count.
            is_in_doubt = known is None or rule.row.is_new or rule.when in self._tests_gone
            (self.unknown if is_in_doubt else self.idle).append(rule.row)
        return selected

    @cached_property
    def _names(self) -> dict[Entry, set[str]]:
        return {target.record.entry: names_for(target, self._writer) for target in self._targets}

    def _assign(self, rule: Rule, selected: Sequence[Target]) -> None:
        counts = Counter(target.member.key for target in selected)
        without_comment = rule._replace(row=rule.row._replace(comment=""))
        if rule.row.is_new:
            _refuse_a_score_meant_for_one(rule, selected)
            self.newly_selected = {target.record.entry for target in selected}
        for member, record in selected:
            is_general = counts[member.key] > 1 and rule.when in ("", LATE)
            self._rules[record.entry].append(without_comment if is_general else rule)
            if is_general and rule.row.comment not in ("", *self.general_comments[member.key]):
                self.general_comments[member.key].append(rule.row.comment)

    def _set_for_another_program(self, target: Target, rules: Sequence[Rule]) -> float | None:
        """The student's own score, if their program has changed since it was set."""
        rows = [rule.row for rule in rules if rule.student and rule.row.score is not None]
        if not rows:
            return None
        identity, today = target.member.identity, target.hand_in
        seen = self._last_seen.get(identity, {}).get(target.problem, today)
        counts = Counter(row.score for row in rows)
        for row in rows:
            key = json.dumps([identity, target.problem, str(row.score)])
            count, program = self._ledger.scores.get(key, (0, ""))
            if row.is_new or counts[row.score] > count:
                is_unseen = not row.problem and target.problem in self._new_exercises
                program = _NO_PROGRAM_SEEN if is_unseen else seen.digest
            self.scores[key] = counts[row.score], program
        return None if program == today.digest else _plainly(rows[-1].score)

    def _letter(self, record: GradeRecord) -> str:
        say, graded, score = self._writer.say, record.graded, record.grade.score
        assert graded is not None
        comments = comment_texts(record.comments, self._writer)
        if record.withheld is not None:
            parts = [say("adjusted.withheld"), *comments]
        elif score == graded.score:
            parts = [*comments, graded.feedback]
        elif graded.score is None:
            parts = [say("adjusted.by_hand"), *comments]
        else:
            change = say("adjusted.changed", graded=graded.score, score=score)
            parts = [change, *comments, graded.feedback]
        return "\n\n".join(parts)


def comment_texts(comments: Sequence[str], writer: Writer) -> list[str]:
    """As paragraphs of a letter."""
    texts = []
    for comment in comments:
        text = _CONTROL.sub(lambda found: printable(found[0]), comment)
        block = Block(writer.say("adjusted.comment"), text)
        texts.append(Feedback(blocks=[block]).as_text())
    return texts


def _tests_in(snapshot: Snapshot) -> set[str]:
    exercises = snapshot.exercises.values()
    return names_of_tests(test for facts in exercises for test in facts.is_hidden_by_test)


def _refuse_a_score_meant_for_one(rule: Rule, selected: Sequence[Target]) -> None:
    """An appeal about one exercise must not lower the others."""
    score = rule.row.score
    if score is None or not rule.student or rule.problem or rule.when:
        return
    graded = {target.problem: target.record.grade.score for target in selected}
    lowered = [name for name, each in graded.items() if each is not None and each > score]
    if lowered and any(each is None or each < score for each in graded.values()):
        raise rule.row.fault(
            f"that score would also lower {', '.join(lowered)}; say which exercise it is for, "
            f"with --problem and one of {', '.join(graded)}"
        )


def _is_for_the_late(rule: Rule) -> bool:
    return rule.when == LATE and not rule.student


def _plainly(score: Fraction | None) -> float | None:
    if score is None:
        return None
    return int(score) if score.denominator == 1 else float(score)
