"""Which exercise each of a student's programs is for."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from pathlib import PurePosixPath
from typing import NamedTuple

from suavez._core import folded
from suavez.grading._classroom.submissions import Submission
from suavez.grading._exercises.catalog import names_of
from suavez.grading._exercises.exercise import Exercise
from suavez.grading._running.sources import FoundProgram, Source

Fit = Callable[[Source, Exercise], float]
"""From 0 to 1: how like the exercise's samples the program behaves."""

_LEAST_FIT, _LEAST_LEAD = 0.5, 0.2
_MOST_TO_TRY = 40


class How(IntEnum):
    """How a program was matched, the surest first."""

    EXACT_NAME = 0
    DEEP_NAME = 1
    PART_OF_NAME = 2
    FOLDER = 3
    ONLY = 4
    SAMPLES = 5

    @property
    def key(self) -> str:
        """In [matched] of messages.toml."""
        return "name" if self < How.FOLDER else self.name.lower()


class Match(NamedTuple):
    programs: list[FoundProgram]
    """More than one if they differ and nothing tells which is meant."""
    how: How


class Placement:
    """By name or folder, else to the only exercise there is, else by the samples."""

    def __init__(self, submission: Submission, known: Sequence[Exercise]) -> None:
        self.matches: dict[Exercise, Match] = {}
        self.unplaced: list[FoundProgram] = []
        self._programs = submission.programs
        self._names = {found: by_name(found.paths[0], known) for found in submission.programs}
        for found, match in self._names.items():
            # Every file in an exercise's folder is named by it, the pieces too.
            if match and not (found.is_part and match[1] > How.DEEP_NAME):
                self._offer(match[0], found, match[1])
            elif not found.is_part:
                self.unplaced.append(found)

    def settle(self, exercises: Sequence[Exercise], fit: Fit) -> None:
        """Runs programs only where names and counting leave a choice."""
        for exercise, match in self.matches.items():
            if exercise in exercises:
                self.matches[exercise] = self._narrowed(exercise, match, fit)
        open_ones = [exercise for exercise in exercises if exercise not in self.matches]
        if not open_ones or self.take_the_only(exercises):
            return
        # One that lost its name to another, or that another imports, may be for an open exercise.
        taken = {found for match in self.matches.values() for found in match.programs}
        left = [found for found in self._programs if found.starts and found not in taken]
        # A zip is often named after one exercise of several, so a folder alone settles nothing.
        folders = [(exercise, How.FOLDER) for exercise in exercises]
        copies = {found.source.digest for found in taken}
        others = [
            found for found in left if not found.is_part and found.source.digest not in copies
        ]
        self.unplaced += [found for found in others if self._names[found] in folders]
        for found in left if len(left) <= _MOST_TO_TRY else []:
            fits = {exercise: fit(found.source, exercise) for exercise in exercises}
            best, second = [*sorted(fits.values(), reverse=True), 0][:2]
            if best >= _LEAST_FIT and (best - second >= _LEAST_LEAD or best == 1 > second):
                self.unplaced = [other for other in self.unplaced if other is not found]
                self._offer(max(fits, key=fits.__getitem__), found, How.SAMPLES)
        for exercise in filter(self.matches.__contains__, open_ones):
            self.matches[exercise] = self._narrowed(exercise, self.matches[exercise], fit)

    def take_the_only(self, exercises: Sequence[Exercise]) -> bool:
        distinct = {found.source.digest for found in self.unplaced}
        if is_only := len(exercises) == len(distinct) == 1 and exercises[0] not in self.matches:
            self._offer(exercises[0], self.unplaced[0], How.ONLY)
            self.unplaced.clear()
        return is_only

    def _offer(self, exercise: Exercise, found: FoundProgram, how: How) -> None:
        match = self.matches.get(exercise)
        if not match or how < match.how:
            self.matches[exercise] = Match([found], how)
        elif how == match.how and found.source.digest not in [
            p.source.digest for p in match.programs
        ]:
            match.programs.append(found)

    def _narrowed(self, exercise: Exercise, match: Match, fit: Fit) -> Match:
        """A named file may be only a module, and a folder may hold scraps beside the program."""
        paths = {found.paths[0] for found in match.programs if found.is_part}
        users = [f for f in self._programs if not f.is_part and paths.intersection(f.paths)]
        # Of two files with the exercise's name, the better one is not ours to choose.
        if not users and (len(match.programs) == 1 or match.how < How.FOLDER):
            return match
        fits = {found: fit(found.source, exercise) for found in [*match.programs, *users]}
        best = max(fits.values())
        if best < _LEAST_FIT:
            return match
        chosen = [found for found, value in fits.items() if value == best]
        chosen = [found for found in chosen if found in match.programs] or chosen
        self.unplaced = [found for found in self.unplaced if found not in chosen]
        return Match(chosen, match.how)


def by_name(path: str, exercises: Sequence[Exercise]) -> tuple[Exercise, How] | None:
    *folders, name = PurePosixPath(path).parts
    stem = re.sub(r"(?i)(\.ipynb)?\.\w+(\.txt)?$", "", name)
    exact = How.DEEP_NAME if folders else How.EXACT_NAME
    for exercise in exercises:
        if folded(stem) in names_of(exercise):
            return exercise, exact
    for text, how in (stem, How.PART_OF_NAME), *((f, How.FOLDER) for f in reversed(folders)):
        mentions = dict(_mentions(_words(text), exercises))
        # "soma dupla" mentions "soma" too.
        longest = [e for e, said in mentions.items() if all(s in said for s in mentions.values())]
        if len(longest) == 1:
            return longest[0], how
    return None


def _mentions(words: str, exercises: Sequence[Exercise]) -> Iterator[tuple[Exercise, str]]:
    for exercise in exercises:
        for name in sorted(map(_words, names_of(exercise)), key=len):
            # A lone letter or number, as contests name problems, turns up anywhere by chance.
            if name == words or (name in words and len(name) > 4):
                yield exercise, name


def _words(text: str) -> str:
    """`MidiaFinal_v02` is ` midia final v 2 `."""
    plain = folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))
    words = re.findall(r"[^\W\d_]+|\d+", plain)
    return f" {' '.join(word.lstrip('0') or '0' for word in words)} "
