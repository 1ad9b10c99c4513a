"""Which exercises count in the marks. Where that is in doubt, the teacher has to say."""

from collections import Counter, defaultdict
from pathlib import Path, PurePosixPath

from suavez._core import folded
from suavez.grading._classroom.matching import Roster
from suavez.grading._classroom.matching.works import Entry
from suavez.grading._classroom.reports.marks import Weights, weight_of
from suavez.grading._classroom.store.records import GradeRecord, Kept
from suavez.grading._errors import SetupError

_USUAL_SHARE_OF_SENDERS = 0.25
_MOST_FILES_NAMED = 5


def required_by(weights: Weights, kept: Kept) -> list[str]:
    """The exercises to grade even if nobody has sent them.

    A weight for one that an earlier run graded says what those scores are worth, and must not
    turn them into zeros.
    """
    graded = {record.grade.problem for record in kept.records.values() if record.scores_a_program}
    return [problem for problem, weight in weights.items() if weight > 0 and problem not in graded]


def programs_gone(kept: Kept, roster: Roster) -> list[Entry]:
    """A download of late work may lack a program that has a score, which must not become 0."""
    return [
        entry
        for entry, work in roster.works.items()
        if not work.match and not work.doubts
        if entry in kept.records and kept.records[entry].scores_a_program
    ]


def check_there_is_a_mark(submissions: Path, kept: Kept, roster: Roster, weights: Weights) -> None:
    """Refuses a class with nothing to grade, or with no exercise that counts."""
    if not roster.works:
        message = (
            f"{submissions}: expected a download, or a folder for each student with programs "
            "for a built-in exercise or for those of --problem"
        )
        if roster.unmatched:
            message += f"; these match nothing: {', '.join(roster.unmatched[:_MOST_FILES_NAMED])}"
        raise SetupError(message)
    problems = [*kept.problems, *(exercise.name for exercise in roster.exercises)]
    if all(weight_of(problem, weights) == 0 for problem in problems):
        raise SetupError("the weights cannot all be 0")


def check_earlier_exercises(out: Path, kept: Kept, roster: Roster, weights: Weights) -> None:
    """One with no weight counts only while the download holds its programs, for it alone."""
    settled = {*weights, *(exercise.name for exercise in roster.exercises)}
    by_problem = defaultdict(list)
    for record in kept.records.values():
        if record.has_score and record.grade.problem not in settled:
            by_problem[record.grade.problem].append(record)
    for problem, records in sorted(by_problem.items()):
        if doubt := _why_not_held(records, roster):
            raise SetupError(
                f"{out} has scores for {problem} from an earlier run, but {doubt}. Choose another "
                f"--out, or say what they are worth: --weights {problem}=0 leaves them out of the "
                f"marks, and --weights {problem}=1 counts them"
            )


def check_rarely_sent(roster: Roster, weights: Weights) -> None:
    """Beside one that many sent, an exercise that few sent may never have been set."""
    senders = Counter(work.exercise.name for work in roster.works.values() if work.match)
    class_size = len(roster.students)
    usual = _USUAL_SHARE_OF_SENDERS * class_size
    if max(senders.values(), default=0) < usual:
        return
    for problem, count in senders.items():
        if count < usual and problem not in weights:
            raise SetupError(
                f"only {count} of {class_size} handed in {problem}, and the others would get 0 in "
                f"it. Choose the exercises with --problem, or give --weights {problem}=0 or =1"
            )


def _why_not_held(records: list[GradeRecord], roster: Roster) -> str | None:
    works_of = defaultdict(list)
    for work in roster.works.values():
        works_of[work.student.key].append(work)
    present = [record for record in records if record.grade.student in works_of]
    for record in present:
        student, problem = record.entry
        works = works_of[student]
        if not record.scores_a_program:
            if _has_a_file_for(problem, student, roster):
                return f"{student} seems to have sent it since"
        elif taker := next((work for work in works if work.digest == record.submission), None):
            return f"{student}'s program for it is now taken for {taker.exercise.name}"
        elif record.submission not in works[0].all_digests:
            return f"this download lacks the program that {student} sent for it"
    if not any(record.scores_a_program for record in present):
        return "this download holds no program for it"
    return None


def _has_a_file_for(problem: str, student: str, roster: Roster) -> bool:
    paths = [PurePosixPath(path) for path in roster.unmatched if path.startswith(f"{student}/")]
    return any(folded(problem) in folded(path.stem) for path in paths)
