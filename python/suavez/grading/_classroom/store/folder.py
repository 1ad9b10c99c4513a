"""The folder that keeps a class's records, so that neither a kill nor a second run loses one.

Each record is saved as a file of `.unmerged/` as soon as it is made. The end of a run folds those
files into `grades.json`.
"""

import itertools
import os
import secrets
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from suavez._files import PARTIAL, replace_files
from suavez._optional import needs
from suavez.grading._classroom.intake.students import Student
from suavez.grading._classroom.matching.works import Entry
from suavez.grading._classroom.store import formats
from suavez.grading._classroom.store.records import GradeRecord, Kept, Ledger
from suavez.grading._classroom.store.snapshot import Snapshot, read_snapshot
from suavez.grading._errors import SetupError
from suavez.grading._feedback.judgement import input_path

with needs("grading"):
    from filelock import FileLock

_SAVED = itertools.count()
_SEED_BITS = 53  # any reader of JSON holds that many exactly


class GradesFolder:
    """It finds the records of today's `students` by their ids, whatever they were called then."""

    def __init__(self, path: Path, students: Sequence[Student]) -> None:
        self.path = path
        self.grades_file = path / "grades.json"
        self.snapshot_file = path / ".class.json"
        self.adjustments_file = path / "adjustments.csv"
        self._unmerged = path / ".unmerged"
        self._keys = {student.identity: student.key for student in students}

    def create(self) -> None:
        """Raises OSError if the folder cannot be written to."""
        self.path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=self.path).close()

    @contextmanager
    def own_seed(self) -> Iterator[int]:
        """The seed that its grades were made with, or else a new one.

        Until `grades.json` has it, `.seed` tells a new one to any other run that starts meanwhile.
        """
        is_new = not self.path.exists()
        file = self.path / ".seed"
        self.path.mkdir(parents=True, exist_ok=True)
        with self._lock():
            seed = self._read(self._unmerged_files()).seed
            if seed is None:
                if not file.exists():
                    replace_files({file: str(secrets.randbits(_SEED_BITS)).encode()})
                with _refusing_damage(file):
                    seed = int(file.read_bytes())
        try:
            yield seed
        finally:
            if is_new and not self._unmerged.exists():  # a refused run leaves no folder
                with suppress(OSError):
                    file.unlink()
                    (self.path / ".lock").unlink(missing_ok=True)
                    self.path.rmdir()

    def input_file(self, entry: Entry) -> str:
        """Where a long failing input is to be saved, as the feedback should give it."""
        return input_path(entry.student, entry.problem).as_posix()

    def save(self, record: GradeRecord) -> None:
        if record.long_input and record.grade.input_file:
            replace_files({self.path / record.grade.input_file: record.long_input})
        # The names sort by time. They are numbered too, since Windows' clock is coarse.
        name = f"{time.time_ns():020}-{os.getpid()}-{next(_SAVED):09}.json"
        replace_files({self._unmerged / name: formats.write_unmerged(record)})

    def read(self) -> Kept:
        if not self.path.exists():
            return Kept()
        with self._lock():
            return self._read(self._unmerged_files())

    def is_all_reported(self) -> bool:
        return self.snapshot_file.exists() and not self._unmerged_files()

    def snapshot(self) -> Snapshot:
        """It is empty until a run has ended."""
        if not self.snapshot_file.exists():
            return Snapshot()
        with _refusing_damage(self.snapshot_file):
            return read_snapshot(self.snapshot_file.read_bytes())

    @contextmanager
    def merging(self, *, with_unmerged: bool = True) -> Iterator[Kept]:
        """Gives all that any run has saved, or only what has been reported, and holds off others.

        The block must write `grades_file`: if it ends well, the files that were read are deleted.
        """
        with self._lock():
            unmerged_files = self._unmerged_files() if with_unmerged else []
            self._remove_what_killed_runs_left()
            yield self._read(unmerged_files)
            for file in unmerged_files:
                file.unlink()
            (self.path / ".seed").unlink(missing_ok=True)

    def _lock(self) -> FileLock:
        return FileLock(self.path / ".lock")

    def _unmerged_files(self) -> list[Path]:
        return sorted(self._unmerged.glob("*.json"))

    def _remove_what_killed_runs_left(self) -> None:
        for folder in ".", "feedback", "upload", "edited":
            for file in (self.path / folder).glob(f"{PARTIAL}*"):
                file.unlink()

    def _read(self, unmerged_files: Sequence[Path]) -> Kept:
        oldest_first: list[GradeRecord] = []
        fits: dict[str, float] = {}
        seed, ledger = None, Ledger()
        if self.grades_file.exists():
            with _refusing_damage(self.grades_file):
                data = self.grades_file.read_bytes()
                oldest_first, fits, seed, ledger = formats.read_grades(data)
        for file in unmerged_files:
            with _refusing_damage(file):
                oldest_first.append(formats.read_unmerged(file.read_bytes()))
                seed = oldest_first[-1].conditions["seed"]
        records: dict[Entry, GradeRecord] = {}
        for stored in oldest_first:
            record = self._under_todays_key(stored)
            if record.replaces(records.get(record.entry)):
                records[record.entry] = record
        return Kept(records, fits, seed, ledger)

    def _under_todays_key(self, record: GradeRecord) -> GradeRecord:
        if record.identity not in self._keys:
            return record
        return replace(record, grade=replace(record.grade, student=self._keys[record.identity]))


class NoFolder:
    """Stands in under pytest without `--grades`. It keeps only the long inputs, for the teacher."""

    def create(self) -> None:
        pass

    @contextmanager
    def own_seed(self) -> Iterator[int]:
        yield secrets.randbits(_SEED_BITS)

    def input_file(self, entry: Entry) -> str:
        folder = Path(tempfile.mkdtemp(prefix="suavez-"))
        return (folder / input_path(entry.student, entry.problem)).as_posix()

    def save(self, record: GradeRecord) -> None:
        if record.long_input and record.grade.input_file:
            replace_files({Path(record.grade.input_file): record.long_input})

    def read(self) -> Kept:
        return Kept()


@contextmanager
def _refusing_damage(file: Path) -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise SetupError(
            f"{file} cannot be updated ({error}); move it away, or choose another folder"
        ) from error
