"""Which exercise a file's name, or its folder's, says that it is for."""

import re
from collections.abc import Sequence
from enum import IntEnum
from pathlib import PurePosixPath
from typing import NamedTuple

from suavez._core import folded
from suavez.grading._exercise import Exercise, named, names_of

# ".py", or ".py.txt" as Notepad saves it.
_EXTENSION = re.compile(r"\.\w+(\.txt)?$", re.IGNORECASE)
# A lone letter or number, as contests name their problems, turns up anywhere by chance.
_FEWEST_LETTERS_TO_MENTION = 3


class How(IntEnum):
    """How a program was matched to its exercise. A lower value is surer."""

    EXACT_NAME = 0
    EXACT_NAME_IN_SUBFOLDER = 1
    PART_OF_NAME = 2
    FOLDER = 3
    ONLY = 4
    SAMPLES = 5

    @property
    def is_by_file_name(self) -> bool:
        return self < How.FOLDER

    @property
    def key(self) -> str:
        """Its key in [matched] of messages.toml."""
        return "name" if self.is_by_file_name else self.name.lower()


class Naming(NamedTuple):
    exercise: Exercise
    how: How


def by_name(path: str, exercises: Sequence[Exercise]) -> Naming | None:
    *folders, name = PurePosixPath(path).parts
    stem = _EXTENSION.sub("", name)
    if exercise := named(stem, exercises):
        return Naming(exercise, How.EXACT_NAME_IN_SUBFOLDER if folders else How.EXACT_NAME)
    if exercise := _mentioned(stem, exercises):
        return Naming(exercise, How.PART_OF_NAME)
    for folder in reversed(folders):
        if exercise := _mentioned(folder, exercises):
            return Naming(exercise, How.FOLDER)
    return None


def in_folder_of(path: str, exercises: Sequence[Exercise]) -> bool:
    return any(_mentioned(folder, exercises) for folder in PurePosixPath(path).parts[:-1])


def _mentioned(text: str, exercises: Sequence[Exercise]) -> Exercise | None:
    """The one exercise whose name stands among the words of `text`."""
    words = _words(text)
    mentions = {}
    for exercise in exercises:
        names = [_words(name) for name in names_of(exercise)]
        for name in sorted(names, key=len):  # so that its longest name is the one kept
            is_long_enough = len(name.strip()) >= _FEWEST_LETTERS_TO_MENTION
            if name == words or (is_long_enough and name in words):
                mentions[exercise] = name
    # "soma dupla" mentions "soma" too, so the name that holds all the others wins.
    winners = [
        exercise
        for exercise, name in mentions.items()
        if all(other in name for other in mentions.values())
    ]
    return winners[0] if len(winners) == 1 else None


def _words(text: str) -> str:
    """`MidiaFinal_v02` gives ` midia final v 2 `. The spaces let `in` find whole words only."""
    split_at_capitals = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    letters_or_digits = re.findall(r"[^\W\d_]+|\d+", folded(split_at_capitals))
    words = [word.lstrip("0") or "0" for word in letters_or_digits]
    return f" {' '.join(words)} "
