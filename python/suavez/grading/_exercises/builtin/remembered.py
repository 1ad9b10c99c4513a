"""A seed's inputs, kept in the cache, since making the largest takes longer than running them."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from suavez.grading._memo import digest, once, own_code
from suavez.grading._running.cache import Cache

_NamedRows = Callable[[], list[tuple[str, list[Any]]]]


class _Deferred(Sequence[Any]):
    """A case's rows, made on first use; a right program needs none."""

    def __init__(self, cases: _NamedRows, place: int) -> None:
        self._rows: Callable[[], list[Any]] = lambda: cases()[place][1]

    def __len__(self) -> int:
        return len(self._rows())

    def __getitem__(self, index: Any) -> Any:
        return self._rows()[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._rows())


def inputs(
    exercise: str, seed: int, make: _NamedRows, render: Callable[[Sequence[Any]], str]
) -> list[tuple[str, bytes, Sequence[Any]]]:
    """Each case's name, text and rows. Only an exercise's latest seed is kept."""
    cache, key, cases = Cache(), f"cases-{exercise}", once(make)

    def file_name(content: bytes) -> str:
        """So that a damaged file is passed over, as is one of another seed or version."""
        return digest(content, seed, own_code(), sys.version)

    def kept() -> list[tuple[str, str]] | None:
        with suppress(OSError):
            for file in folder.iterdir() if (folder := cache.get(key)) else ():
                if file.name == file_name(content := file.read_bytes()):
                    return list(json.loads(content))
        return None

    def keep(folder: Path) -> None:
        content = json.dumps(texts).encode()
        (folder / file_name(content)).write_bytes(content)

    if not (texts := kept()):
        texts = [(name, render(rows)) for name, rows in cases()]
        cache.drop(key)
        cache.put(key, keep)
    return [(name, text.encode(), _Deferred(cases, at)) for at, (name, text) in enumerate(texts)]
