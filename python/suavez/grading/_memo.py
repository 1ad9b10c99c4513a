"""Work done once, however many threads ask for it."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class Memo(Generic[_Value]):
    """A failure is remembered too, so that a program that hangs is waited for once."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Future[_Value]] = {}

    def get(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        """The first caller for a key calls `make`, and the others wait for its result."""
        mine: Future[_Value] = Future()
        result = self._results.setdefault(key, mine)
        if result is mine:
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
        if result is None or result.exception():
            return None
        return result.result()


def once(make: Callable[[], _Value]) -> Callable[[], _Value]:
    """A function that calls `make` the first time, and gives the same result ever after."""
    memo: Memo[_Value] = Memo()
    return lambda: memo.get(None, make)


def digest(*parts: object) -> str:
    """A short hash of the parts. One that is not bytes counts by its `repr`."""
    whole = sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        whole.update(sha256(data).digest())
    return whole.hexdigest()[:32]


@cache
def own_code() -> str:
    """A digest of this package, its Rust too, which may grade differently once it has changed."""
    files = sorted(Path(__file__).parents[1].rglob("*"))
    sources = [file for file in files if file.is_file() and "__pycache__" not in file.parts[-2:]]
    return digest(*(file.read_bytes() for file in sources))
