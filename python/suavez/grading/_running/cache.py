"""What is costly to make and the same from run to run, kept in the user's cache folder."""

import os
import pickle
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from suavez.grading._memo import digest
from suavez.grading._running import sandbox
from suavez.grading._running.machine import home

_Value = TypeVar("_Value")


class Cache:
    """Holds a folder for each key, but only if programs are isolated and cannot write to it."""

    def __init__(self) -> None:
        caches = os.environ.get("XDG_CACHE_HOME") or home() / ".cache"
        self.folder = Path(caches, "suavez").absolute()
        self._misses: Counter[str] = Counter()

    def get(self, key: str) -> Path | None:
        if sandbox.why_no_sandbox():
            return None
        found = self.folder / key
        return found if os.access(found, os.R_OK) else None

    def put(self, key: str, fill: Callable[[Path], object]) -> None:
        """`fill` writes the files of a new folder, which then appears whole or not at all."""
        if sandbox.why_no_sandbox():
            return
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                made = Path(scratch, key)
                made.mkdir()
                fill(made)
                made.rename(self.folder / key)

    def get_if_popular(self, key: str, fill: Callable[[Path], object]) -> Path | None:
        """Like `get`, but the second miss makes the folder. Other threads do not wait for it."""
        if not self.get(key):
            self._misses[key] += 1
            if self._misses[key] == 2:
                self.put(key, fill)
        return self.get(key)

    def recall(self, key: str, basis: object, make: Callable[[], _Value]) -> _Value:
        """What `make` gave for this `basis`. Only a key's latest is kept, and no empty value."""
        if folder := self.get(key):
            with suppress(OSError):  # another run may be replacing the folder
                for file in folder.iterdir():
                    content = file.read_bytes()
                    if file.name == digest(content, basis):  # so it is not damaged either
                        kept: _Value = pickle.loads(content)
                        return kept
        value = make()
        if value:
            content = pickle.dumps(value)
            self.drop(key)
            self.put(key, lambda folder: (folder / digest(content, basis)).write_bytes(content))
        return value

    def drop(self, key: str) -> None:
        if found := self.get(key):
            shutil.rmtree(found, ignore_errors=True)
