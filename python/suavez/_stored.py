"""Pickles of results, with a format version like those of the classes."""

from typing import Any

from suavez._core import InputError

_VERSION = 1


class Stored:
    """A result whose pickle holds a format version and what `_store` returns.

    By default that is the attributes, so renaming one needs a new version.
    """

    def _store(self) -> dict[str, Any]:
        return vars(self)

    def _load(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        return _VERSION, self._store()

    def __setstate__(self, state: Any) -> None:
        match state:
            case (version, dict(attributes)) if version == _VERSION:
                self._load(attributes)
            case _:
                raise InputError(
                    f"this pickle is not of format version {_VERSION}: it is damaged, or it is "
                    "from a newer release and suavez needs an upgrade"
                )
