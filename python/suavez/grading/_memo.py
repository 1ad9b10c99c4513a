"""Work done once, however many threads ask for it."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Generic, TypeVar

from suavez._core import VERSION

_Value = TypeVar("_Value")


class Memo(Generic[_Value]):
    """A failure is remembered too, so that a program that hangs is waited for once."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Future[_Value]] = {}

    def get(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        mine: Future[_Value] = Future()
        if (result := self._results.setdefault(key, mine)) is mine:
            try:
                mine.set_result(make())
            except BaseException as error:
                if not isinstance(error, Exception):
                    del self._results[key]  # an interruption says nothing of the work
                mine.set_exception(error)
        return result.result()

    def pop(self, key: Hashable) -> _Value | None:
        """Hands over a finished result, to one caller only."""
        result = self._results.pop(key, None)
        return result.result() if result and not result.exception() else None


def once(make: Callable[[], _Value]) -> Callable[[], _Value]:
    memo: Memo[_Value] = Memo()
    return lambda: memo.get(None, make)


def digest(*parts: object) -> str:
    """Of bytes, and of the `repr` of anything else."""
    whole = sha256()
    for part in parts:
        whole.update(sha256(part if isinstance(part, bytes) else ascii(part).encode()).digest())
    return whole.hexdigest()[:32]


@cache
def own_code() -> str:
    """A digest of the grader, which may grade differently once it has changed."""
    files = sorted(Path(__file__).parent.rglob("*"))
    return digest(VERSION, *(f.read_bytes() for f in files if f.suffix in (".py", ".toml", ".h")))
