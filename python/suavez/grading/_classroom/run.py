"""From works to records. Nothing here writes a file or words a notice."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from suavez.grading._classroom.intake.pasted import is_pasted
from suavez.grading._classroom.matching.works import Entry, Work
from suavez.grading._classroom.store.records import GradeRecord
from suavez.grading._classroom.store.staleness import Basis
from suavez.grading._errors import described
from suavez.grading._feedback.judgement import Judgement
from suavez.grading._grade import Grade
from suavez.grading._judge import Judge
from suavez.grading._memo import Memo

_MOST_DOUBTS_TOLD = 3
_LONGEST_TEXT = 1 << 16


class Grader:
    """Safe for many threads. Identical programs for one exercise are judged once.

    `input_file` tells where a long failing input will be saved.
    """

    def __init__(self, judge: Judge, basis: Basis, input_file: Callable[[Entry], str]) -> None:
        self._judge = judge
        self._writer = judge.writer
        self._basis = basis
        self._input_file = input_file
        self._judgements: Memo[Judgement] = Memo()

    def grade(self, work: Work) -> GradeRecord:
        try:
            judgement = self._judgement(work)
        except Exception as error:  # one broken submission must not stop the others
            return self.give_no_score(work, f"{type(error).__name__}: {described(error)}")
        return self._record(work, judgement)

    def give_no_score(self, work: Work, reason: str) -> GradeRecord:
        return self._record(work, self._error(reason))

    def _judgement(self, work: Work) -> Judgement:
        if source := work.source:
            judgement = self._judgements.get(
                _task(work), lambda: self._judge.judge_source(work.exercise, source)
            )
            first_file = next(iter(source.files))
            if judgement.verdict == "CE" and is_pasted(first_file):
                page = first_file.rpartition(".")[0]
                return self._error(self._writer.say("doubt.pasted", file=page))
            return judgement.with_own_name(source, self._writer)
        if work.match:
            files = ", ".join(program.paths[0] for program in work.match.programs)
            return self._error(self._writer.say("doubt.several", files=files))
        if work.doubts:
            reasons = [
                self._writer.say(f"doubt.{doubt.kind}", file=doubt.path, cause=doubt.cause)
                for doubt in work.doubts[:_MOST_DOUBTS_TOLD]
            ]
            return self._error("; ".join(reasons))
        return Judgement.unrun(self._writer, "MISSING")

    def _error(self, reason: str) -> Judgement:
        return Judgement.unrun(self._writer, "ERROR", reason)

    def _record(self, work: Work, judgement: Judgement) -> GradeRecord:
        long_input = judgement.long_input()
        if long_input:
            judgement = judgement.pointing_to(self._input_file(work.entry), self._writer)
        grade = judgement.grade(work.student.key, work.exercise.name)
        return GradeRecord(
            grade=_without_long_texts(grade),
            conditions=self._basis.conditions,
            feedback=judgement.feedback,
            fingerprint=self._basis.fingerprint(work),
            submission=work.digest,
            exercise=work.exercise.fingerprint if work.source else None,
            behaviour=judgement.behaviour,
            failed_tests=judgement.failed_tests,
            name=work.student.name,
            title=work.exercise.title(self._writer.lang),
            identity=work.student.identity,
            protected_submissions=_protected_submissions(work) if grade.score is None else None,
            long_input=long_input,
        )


def copies_last(works: Sequence[Work]) -> list[Work]:
    """The order to grade in. A copy would only hold up a thread, waiting for its original."""
    originals: dict[tuple[str, str], Work] = {}
    for work in works:
        originals.setdefault(_task(work), work)
    return sorted(works, key=lambda work: work is not originals[_task(work)])


def _task(work: Work) -> tuple[str, str]:
    """It is equal for works that need judging only once between them."""
    return work.exercise.name, work.digest


def _protected_submissions(work: Work) -> list[str] | None:
    """The programs that the student may still have, whose earlier score must not be lost."""
    if any(doubt.kind == "unreadable" for doubt in work.doubts):
        return None  # a file that cannot be read may be any of them
    if work.match:
        return [work.digest]
    return list(work.all_digests)


def _without_long_texts(grade: Grade) -> Grade:
    """Keeps `grades.json` small. A large case is only in the grade's `input_file`."""
    if grade.input and len(grade.input) > _LONGEST_TEXT:
        return replace(grade, input=None, expected=None, got=None)
    if grade.got:
        return replace(grade, got=grade.got[:_LONGEST_TEXT])
    return grade
