"""What a grade rests on, and so when a kept one no longer holds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from suavez.grading._classroom.matching import Roster
from suavez.grading._classroom.matching.works import Entry, Work
from suavez.grading._classroom.store.records import LATER_SETTINGS, Conditions, GradeRecord
from suavez.grading._memo import digest, own_code
from suavez.grading._settings import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Settings

_CONDITIONS_KEPT_AS_DIGESTS = ("extra_cases", "languages")


@dataclass(frozen=True)
class Basis:
    """What every grade of one run rests on: the settings and the grader itself."""

    conditions: Conditions
    digest: str

    def fingerprint(self, work: Work) -> str:
        """A digest of everything that the grade of `work` rests on, and then its toolchain's."""
        if not work.source:
            return digest(self.digest, work.digest, bool(work.doubts))
        own = self._without_toolchain(work.exercise.fingerprint, work.digest)
        return own + (work.source.language.toolchain or "")

    def is_stale(self, record: GradeRecord, works: Mapping[Entry, Work]) -> bool:
        """Whether something has changed under a score. Only one of today's `works` can be."""
        work = works.get(record.entry)
        if work is None or not record.has_score:
            return False
        # Where the toolchain is gone, today's fingerprint ends before it, and the score holds.
        return not (record.fingerprint or "").startswith(self.fingerprint(work))

    def is_outdated(self, record: GradeRecord, roster: Roster) -> bool:
        """Whether the reports must withhold a score. One with no fingerprint is too old to tell."""
        if not record.has_score or not record.fingerprint:
            return False
        if record.entry in roster.works:
            return self.is_stale(record, roster.works)
        todays = {exercise.name: exercise.fingerprint for exercise in roster.exercises}
        exercise = todays.get(record.grade.problem)
        if exercise is None or record.exercise is None:
            return record.was_outdated
        if record.was_outdated:
            own = self._without_toolchain(exercise, record.submission)
            return not record.fingerprint.startswith(own)
        # A student who has left cannot be graded again, so only a change of the exercise counts.
        return record.exercise != exercise

    def _without_toolchain(self, exercise: str, submission: str | None) -> str:
        return digest(self.digest, exercise, submission)

    def changes_since(self, record: GradeRecord) -> Iterator[str]:
        """Names each option that was different when `record` was made."""
        for name, value in self.conditions.items():
            old = (LATER_SETTINGS | dict(record.conditions)).get(name)
            if old == value:
                continue
            option = name if name == "sandboxed" else f"--{name.replace('_', '-')}"
            if name in _CONDITIONS_KEPT_AS_DIGESTS:
                yield f"{option} changed"
            else:
                yield f"{option} was {old} and is now {value}"


def basis_of(settings: Settings, extra_inputs: Sequence[Path], *, sandboxed: bool) -> Basis:
    conditions = {
        "seed": settings.seed,
        "sandboxed": sandboxed,
        "time_limit": settings.time_limit or DEFAULT_SECONDS,
        "memory_limit": settings.memory_limit or DEFAULT_MEGABYTES,
        "pe_credit": settings.pe_credit,
        "lang": settings.lang,
        "extra_cases": _digest_of_cases(extra_inputs),
        "lenient": settings.lenient,
        "languages": digest(settings.languages.read_bytes()) if settings.languages else None,
        "hide_tests": settings.hide_tests is True,
        "no_hide_tests": settings.hide_tests is False,
    }
    # Extra cases are in the fingerprint of their own exercise, and leave the others alone.
    shared_conditions = conditions | {"extra_cases": None}
    # A limit that was given overrides an exercise's own, even where it equals the default.
    given_limits = (settings.time_limit, settings.memory_limit)
    return Basis(conditions, digest(own_code(), shared_conditions, given_limits))


def _digest_of_cases(inputs: Sequence[Path]) -> str | None:
    if not inputs:
        return None
    digests = sorted(sha256(file.read_bytes()).digest() for file in inputs)
    return sha256(b"".join(digests)).hexdigest()
