"""A seed's cases, kept in the user's cache, since making the largest takes longer than a run."""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from suavez.grading._memo import digest, own_code
from suavez.grading._programs.spec import Case
from suavez.grading._running.cache import Cache


def cached_cases(exercise: str, seed: int, make: Callable[[int], list[Case]]) -> list[Case]:
    """The cases that `make` gives for the seed. Only an exercise's latest seed is kept."""
    cache = Cache()
    key = f"cases-{exercise}"
    folder = cache.get(key)
    if folder and (kept := _read(folder, seed)):
        return kept
    cases = make(seed)
    cache.drop(key)
    cache.put(key, lambda folder: _write(folder, seed, cases))
    return cases


def _read(folder: Path, seed: int) -> list[Case] | None:
    with suppress(OSError):  # another run may be replacing the folder
        for file in folder.iterdir():
            content = file.read_bytes()
            if file.name == _file_name(content, seed):
                cases: list[Case] = pickle.loads(content)
                return cases
    return None


def _write(folder: Path, seed: int, cases: list[Case]) -> None:
    content = pickle.dumps(cases)
    (folder / _file_name(content, seed)).write_bytes(content)


def _file_name(content: bytes, seed: int) -> str:
    """A file that is damaged, or is of another seed or version, does not have this name."""
    return digest(content, seed, own_code(), sys.version)
