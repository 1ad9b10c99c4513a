"""Grades a class. The command and the pytest plugin are two doors to this."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import as_completed
from pathlib import Path
from typing import Self

from suavez._core import folded
from suavez._printable import printable
from suavez.grading._classroom import marks, reports
from suavez.grading._classroom.book import Book, rows_of
from suavez.grading._classroom.downloads import (
    Student,
    read_class,
    tell_namesakes_apart,
)
from suavez.grading._classroom.gradebooks import read_gradebook
from suavez.grading._classroom.kept import Kept, Record, Store, bounded, conditions_of, differences
from suavez.grading._classroom.plan import Plan
from suavez.grading._classroom.roster import Entry, Fitter, Work, make_roster
from suavez.grading._errors import SetupError, described
from suavez.grading._exercises.catalog import Catalog, named
from suavez.grading._files import replace_files
from suavez.grading._grade import Grade
from suavez.grading._judging.judge import Judge
from suavez.grading._judging.judgement import Judgement
from suavez.grading._memo import Memo, digest, own_code
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings


class ClassRun:
    """A context manager. Making one raises SetupError for whatever would spoil the run.

    `is_partial` says that the caller will grade only some students, whether or not they changed.
    `fits` are another process's, for the same class.
    """

    def __init__(
        self,
        submissions: Path,
        out: Path | None,
        settings: Settings,
        plan: Plan,
        *,
        is_partial: bool = False,
        fits: dict[str, float] | None = None,
    ) -> None:
        self.out, self._plan = out and out.resolve(), plan
        self._is_partial = is_partial or bool(plan.student)
        self._runner = Runner(settings, submissions.resolve(), self.out, plan.gradebook)
        self._judge, self._judgements = Judge(self._runner), Memo[Judgement]()
        self.notices: list[str] = []
        try:
            self._open(submissions.resolve(), fits or {})
        except BaseException:
            self._runner.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._runner.close()

    def _open(self, submissions: Path, fits: dict[str, float]) -> None:
        runner, plan, out = self._runner, self._plan, self.out
        if no_sandbox := runner.check_sandbox():
            self.notices.append(
                f"no sandbox: {no_sandbox}. Programs run with limits only, not isolated."
            )
        self._conditions = conditions_of(runner.settings, not no_sandbox)
        self._catalog = catalog = Catalog(runner, plan.problems)
        students, strays = read_class(submissions, self._not_a_student(submissions))
        self._gradebook = read_gradebook(plan.gradebook, plan.column) if plan.gradebook else None
        if self._gradebook:
            self._gradebook.introduce(students)
        tell_namesakes_apart(students)
        self._store = out and Store(out, {student.identity: student.key for student in students})
        self._kept = self._store.read() if self._store else Kept()

        stored = {folded(entry.problem): entry.problem for entry in self._kept.records}

        def meant(name: str) -> str | None:
            if exercise := named(name, catalog.asked or catalog.known):
                return exercise.name
            return stored.get(folded(other.name if (other := named(name, catalog.known)) else name))

        self._weights = marks.read_weights(plan.weights, meant)
        weighted = [e for e in catalog.known if self._weights.get(e.name)]
        limits = runner.settings.time_limit, runner.settings.memory_limit
        # Extra cases are in the fingerprint of the exercise that they belong to.
        self._grader = digest(own_code(), {**self._conditions, "extra_cases": None}, limits)
        self.fitter = Fitter(self._judge, self._kept.fits | fits, self._grader)
        with runner.pool(plan.jobs) as pool:
            self.roster = make_roster(
                runner, students, catalog.known, catalog.asked, weighted, self.fitter, pool.map
            )
        self.roster.unmatched[:0] = strays
        if not self.roster.works:
            names = ", ".join(self.roster.unmatched[:5])
            raise SetupError(
                f"{submissions}: expected a download, or a folder for each student with programs "
                "for a built-in exercise or for those of --problem"
                + f"; these match nothing: {names}"
                * bool(names)
            )
        graded = {*stored.values(), *(exercise.name for exercise in self.roster.exercises)}
        if not any(self._weights.get(problem, 1) for problem in graded):
            raise SetupError("the weights cannot all be 0")
        self.entries = self._chosen(students)
        self._check_settings()
        self.notices += self._notices()

    def _not_a_student(self, submissions: Path) -> Callable[[Path], bool]:
        out, homes = self.out, {Path(problem).resolve() for problem in self._plan.problems}
        if out == submissions:
            raise SetupError("the reports need a folder other than the class's")
        ours = (
            {path for path in (out, *out.parents) if path.parent == submissions} if out else set()
        )
        for file in (file for home in ours for file in home.glob("*.*")):
            if file.suffix in self._runner.languages:
                raise SetupError(f"{out}: the reports cannot go in a student's folder")
        return lambda folder: folder in ours or folder in homes

    def _chosen(self, students: list[Student]) -> list[Entry]:
        keys = set()
        for name in self._plan.student:
            found = {s.key for s in students if name in (s.key, s.name, s.identity.id)}
            alike = [s.name for s in students if folded(name) in folded(s.name)][:5]
            if not found:
                hint = f"; there is {', '.join(alike)}" * bool(alike)
                raise SetupError(f"no student is called exactly {name!r}{hint}")
            keys |= found
        return [entry for entry in self.roster.works if entry.student in keys or not keys]

    def _check_settings(self) -> None:
        """Grading some students under other settings would mix grades that do not compare."""
        changes = {
            change: None
            for record in self._kept.records.values()
            if record.grade.score is not None and not self._is_current(record)
            for change in differences(record.conditions, self._conditions)
        }
        said = f"the kept grades were made with other settings ({'; '.join(changes)})"
        if changes and self._is_partial:
            raise SetupError(f"{self.out}: {said}; grade everyone, or choose another folder")
        self.notices += [f"{said}, so they are made again"] if changes else []

    def _notices(self) -> Iterator[str]:
        yield from (f"not graded, matches no exercise: {path}" for path in self.roster.unmatched)
        keys = {student.key for student in self.roster.students}
        sent = Counter(work.exercise for work in self.roster.works.values() if work.match)
        for exercise in [] if self._catalog.asked else self.roster.exercises:
            if 4 * sent[exercise] < len(keys):
                few = f"only {sent[exercise]} of {len(keys)} handed in {exercise.name}"
                yield f"{few}, and it counts in every mark; choose the exercises with --problem"
        ours = {exercise.name for exercise in self.roster.exercises}
        for problem in sorted({entry.problem for entry in self._kept.records} - ours):
            if self._weights.get(problem, 1):
                yield f"{problem}, from an earlier run, counts in the marks unless its weight is 0"
        for file in self.out.glob("upload/*.csv") if self.out else []:
            if not self._gradebook or file.name != self._gradebook.file.name:
                yield f"{file} is not filled in again; give --gradebook to bring it up to date"
        absent = {
            e.student for e, r in self._kept.records.items() if r.grade.score is not None
        } - keys
        yield from (
            f"not in this class, but their grades are kept: {key}" for key in sorted(absent)
        )
        for file in reports.stale_letters(self.out, keys | absent) if self.out else []:
            yield f"not updated, matches no student: {printable(str(file))}"

    def start(self) -> None:
        """Raises now what would otherwise fail after some grading. Call it in one process only."""
        needed = [self.roster.works[entry] for entry in self.entries if not self._is_done(entry)]
        for exercise in self.roster.exercises:
            if any(work.exercise is exercise and work.found for work in needed):
                exercise, _ = self._judge.prepare(exercise)
            self.notices += [f"warning: {warning}" for warning in exercise.warnings]
        if self.out:
            self.out.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.out).close()

    def grade_all(self, advance: Callable[[], object]) -> None:
        works = self.roster.works
        # A copy only waits for its original, so copies go last.
        firsts = {_task(works[entry]): entry for entry in reversed(self.entries)}
        entries = sorted(self.entries, key=lambda entry: firsts[_task(works[entry])] != entry)
        with self._runner.pool(self._plan.jobs) as pool:
            for done in as_completed([pool.submit(self.grade, entry) for entry in entries]):
                done.result()
                advance()

    def grade(self, entry: Entry) -> Grade:
        """Saves it at once. A kept grade that still holds is not made again."""
        if not self._is_done(entry):
            work = self.roster.works[entry]
            try:
                judgement = self._judgement(work)
            except Exception as error:  # one broken submission must not stop the others
                judgement = self._unscored(f"{type(error).__name__}: {described(error)}")
            self._runner.check_open()
            self.keep(entry, judgement)
        return self._kept.records[entry].grade

    def keep(self, entry: Entry, judgement: Judgement) -> None:
        record = self._record(self.roster.works[entry], judgement)
        if self._store:
            self._store.save(record)
        self._kept.add(record)
        if self._kept.records[entry] is not record:
            self.notices.append(
                f"{entry.student}, {entry.problem} keeps its score: {record.grade.feedback}"
            )

    def fail(self, entry: Entry, reason: str) -> None:
        """For a program whose grading ended with no word."""
        self.keep(entry, self._unscored(reason))

    def finish(self) -> Book:
        """Writes every report, with whatever any run has saved so far."""
        if not self._store or not self.out:
            return self._book(self._kept)
        with self._store.merging() as kept:
            book = self._book(kept)
            replace_files(reports.files(book, self.out, kept.fits | self.fitter.used))
        return book

    def _judgement(self, work: Work) -> Judgement:
        say = self._judge.writer.say
        if found := work.found:
            built = self.fitter.take_built(found.source)
            return self._judgements.get(
                _task(work), lambda: self._judge.judge_source(work.exercise, found.source, built)
            )
        if work.match:
            files = ", ".join(found.paths[0] for found in work.match.programs)
            return self._unscored(say("doubt.several", files=files))
        if work.doubts:
            reasons = [say(f"doubt.{d.kind}", file=d.path, cause=d.cause) for d in work.doubts[:3]]
            return self._unscored("; ".join(reasons))
        return Judgement.unrun(self._judge.writer, "MISSING")

    def _unscored(self, reason: str) -> Judgement:
        return Judgement.unrun(self._judge.writer, "ERROR", reason)

    def _record(self, work: Work, judgement: Judgement) -> Record:
        writer, exercise, submission = self._judge.writer, work.exercise, _task(work)[1]
        grade, feedback = judgement.grade(work.student.key, exercise.name, writer, self.out)
        spares: list[str] | None = [submission] if work.match else [*work.holds]
        if grade.score is not None or any(doubt.kind == "unreadable" for doubt in work.doubts):
            spares = None
        names = work.student.name, exercise.title(writer.lang)
        kept = feedback, self._fingerprint(work), submission, judgement.behaviour
        return Record(
            bounded(grade), self._conditions, *kept, *names, work.student.identity, spares
        )

    def _fingerprint(self, work: Work) -> str:
        return digest(self._grader, work.exercise.fingerprint, _task(work)[1], bool(work.doubts))

    def _is_current(self, record: Record) -> bool:
        work = self.roster.works.get(record.entry)
        return not work or record.fingerprint == self._fingerprint(work)

    def _is_done(self, entry: Entry) -> bool:
        record = None if self._plan.fresh or self._is_partial else self._kept.records.get(entry)
        return record is not None and record.grade.score is not None and self._is_current(record)

    def _book(self, kept: Kept) -> Book:
        writer, roster = self._judge.writer, self.roster
        records = [r for r in kept.records.values() if r.grade.verdict != "NOT_GRADED"]
        scored = [record for record in records if record.grade.score is not None]
        titles = {record.grade.problem: record.title or record.grade.problem for record in scored}
        titles |= {exercise.name: exercise.title(writer.lang) for exercise in roster.exercises}
        order = [*self._catalog.built_in_names, *sorted(titles)]
        titles = {problem: titles[problem] for problem in order if problem in titles}
        return Book(
            conditions=self._conditions,
            titles=titles,
            rows=rows_of(roster.students, titles, records, self._weights, self._conditions),
            works=roster.works,
            unmatched=roster.unmatched,
            stale=[r for r in scored if r.fingerprint and not self._is_current(r)],
            weights=self._weights,
            scale=self._plan.scale,
            gradebook=self._gradebook,
        )


def _task(work: Work) -> tuple[str, str]:
    """Equal for works that need grading only once between them."""
    sources = [found.source.digest for found in work.match.programs] if work.match else []
    return work.exercise.name, "+".join(sources)
