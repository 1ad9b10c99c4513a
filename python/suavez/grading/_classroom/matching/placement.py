"""Which exercise each of one student's programs is for.

Names decide first, then there being only one choice, then what a program does on the samples.
Programs are run only where the first two leave a choice.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from suavez.grading._classroom.matching.names import How, by_name
from suavez.grading._exercise import Exercise
from suavez.grading._running.sources import FoundProgram, Source

Fit = Callable[[Source, Exercise], float]
"""Tells, from 0 to 1, how well a program does on an exercise's samples."""

_LEAST_FIT = 0.5
_LEAST_LEAD = 0.2
_MOST_PROGRAMS_TO_TRY = 40


class Match(NamedTuple):
    programs: Sequence[FoundProgram]
    """There are several if they differ and nothing tells which one is meant."""
    how: How


@dataclass(frozen=True)
class Placement:
    matches: Mapping[Exercise, Match]
    unplaced: Sequence[FoundProgram]
    """The programs that may be for an exercise with no match."""
    partial: Mapping[Exercise, Sequence[str]] = field(default_factory=dict)
    """The exercises that lack one of their several files, each with the paths that may be it."""

    def with_candidate(self, program: FoundProgram, exercise: Exercise, how: How) -> "Placement":
        """A surer claim replaces the exercise's match, and an equally sure one joins it."""
        match = self.matches.get(exercise)
        if match is None or how < match.how:
            return self.with_match(exercise, Match([program], how))
        if how == match.how and program.source.digest not in _digests(match.programs):
            return self.with_match(exercise, Match([*match.programs, program], how))
        return self

    def with_match(self, exercise: Exercise, match: Match) -> "Placement":
        return replace(self, matches={**self.matches, exercise: match})

    def without_unplaced(self, programs: Collection[FoundProgram]) -> "Placement":
        return replace(self, unplaced=[other for other in self.unplaced if other not in programs])

    def matched_programs(self) -> list[FoundProgram]:
        return [program for match in self.matches.values() for program in match.programs]


def place(
    programs: Sequence[FoundProgram],
    known: Sequence[Exercise],
    wanted: Sequence[Exercise],
    fit: Fit,
) -> Placement:
    """A name may point to any `known` exercise. Only the `wanted` ones are looked for further."""
    placement = _by_names(programs, known)
    placement = _with_ties_broken(placement, programs, wanted, fit)
    without_program = [exercise for exercise in wanted if exercise not in placement.matches]
    if not without_program:
        return placement
    if only := by_the_only_choice(placement, wanted):
        return only

    # Some exercise is still without a program, so every program left over is tried on the samples.
    # Even one that lost its name to another, or that another imports, may be the one.
    matched = placement.matched_programs()
    leftovers = [program for program in programs if program.starts and program not in matched]
    placement = _with_folders_doubted(placement, leftovers, known, wanted)
    if len(leftovers) <= _MOST_PROGRAMS_TO_TRY:
        placement = _by_samples(placement, leftovers, wanted, fit)
    return _with_ties_broken(placement, programs, without_program, fit)


def by_the_only_choice(placement: Placement, exercises: Sequence[Exercise]) -> Placement | None:
    """Matches the only unplaced program to the only exercise. None if there is no such pair."""
    if len(exercises) != 1 or len(_digests(placement.unplaced)) != 1:
        return None
    if exercises[0] in placement.matches:
        return None
    placement = placement.with_candidate(placement.unplaced[0], exercises[0], How.ONLY)
    return replace(placement, unplaced=[])


def _by_names(programs: Sequence[FoundProgram], known: Sequence[Exercise]) -> Placement:
    placement = Placement(matches={}, unplaced=[])
    unplaced = []
    for program in programs:
        naming = by_name(program.paths[0], known)
        # A folder names every file in it, so a piece of another program needs the exact name.
        if naming and (not program.is_part or naming.how < How.PART_OF_NAME):
            placement = placement.with_candidate(program, naming.exercise, naming.how)
        elif not program.is_part:
            unplaced.append(program)
    return replace(placement, unplaced=unplaced)


def _with_folders_doubted(
    placement: Placement,
    leftovers: Sequence[FoundProgram],
    known: Sequence[Exercise],
    wanted: Sequence[Exercise],
) -> Placement:
    """Counts as unplaced the leftovers that only a folder named.

    A zip is often named after one exercise of the several that it holds.
    """
    matched_digests = _digests(placement.matched_programs())
    unplaced = list(placement.unplaced)
    for program in leftovers:
        if program.is_part or program.source.digest in matched_digests:
            continue
        naming = by_name(program.paths[0], known)
        if naming and naming.how == How.FOLDER and naming.exercise in wanted:
            unplaced.append(program)
    return replace(placement, unplaced=unplaced)


def _by_samples(
    placement: Placement, programs: Sequence[FoundProgram], exercises: Sequence[Exercise], fit: Fit
) -> Placement:
    for program in programs:
        if exercise := _clearly_best_exercise(program, exercises, fit):
            placement = placement.with_candidate(program, exercise, How.SAMPLES)
            placement = placement.without_unplaced([program])
    return placement


def _clearly_best_exercise(
    program: FoundProgram, exercises: Sequence[Exercise], fit: Fit
) -> Exercise | None:
    fits = {exercise: fit(program.source, exercise) for exercise in exercises}
    best, *others = sorted(exercises, key=lambda exercise: fits[exercise], reverse=True)
    second_fit = fits[others[0]] if others else 0
    leads_widely = fits[best] - second_fit >= _LEAST_LEAD
    passes_only_one = fits[best] == 1 and second_fit < 1
    if fits[best] >= _LEAST_FIT and (leads_widely or passes_only_one):
        return best
    return None


def _with_ties_broken(
    placement: Placement, programs: Sequence[FoundProgram], exercises: Sequence[Exercise], fit: Fit
) -> Placement:
    """Lets the samples choose, for each of `exercises` whose match leaves a choice."""
    for exercise, match in placement.matches.items():
        if exercise not in exercises:
            continue
        fits = {rival: fit(rival.source, exercise) for rival in _rivals(match, programs)}
        best_fit = max(fits.values(), default=0)
        if best_fit < _LEAST_FIT:
            continue
        best = [rival for rival in fits if fits[rival] == best_fit]
        best_matched = [rival for rival in best if rival in match.programs]
        chosen = best_matched or best
        placement = placement.with_match(exercise, Match(chosen, match.how))
        placement = placement.without_unplaced(chosen)
    return placement


def _rivals(match: Match, programs: Sequence[FoundProgram]) -> list[FoundProgram]:
    """The programs to choose among, or none if there is nothing to choose."""
    # The file with the exercise's name may be only a module, which another program imports.
    modules = {program.paths[0] for program in match.programs if program.is_part}
    importers = [
        program
        for program in programs
        if not program.is_part and modules.intersection(program.paths)
    ]
    # A folder may hold drafts. But of two files with the exercise's name, we may not pick.
    may_hold_drafts = len(match.programs) > 1 and not match.how.is_by_file_name
    if importers or may_hold_drafts:
        return [*match.programs, *importers]
    return []


def _digests(programs: Sequence[FoundProgram]) -> set[str]:
    return {program.source.digest for program in programs}
