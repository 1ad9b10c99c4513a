"""Pickles of results, with a format version and a checksum like those of the classes."""

import dataclasses
import zlib
from collections.abc import Mapping
from typing import Any

from suavez._core import InputError

_VERSION = 2
"""Version 1 has no checksum."""


class Stored:
    """A result whose pickle holds a format version and what `_store` returns.

    By default that is the fields of a dataclass, so renaming one needs a new version.
    """

    def _store(self) -> dict[str, Any]:
        return vars(self)

    def _load(self, state: dict[str, Any]) -> None:
        """Raise any ordinary error for a state that no result could have had."""
        vars(self).update(state)
        _check_fields(self)

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        state = self._store()
        return _VERSION, state | {"checksum": _checksum(state)}

    def __setstate__(self, stored: Any) -> None:
        match stored:
            case (1, dict(content)) | (2, {"checksum": _} as content):
                state = {name: value for name, value in content.items() if name != "checksum"}
            case _:
                raise InputError(
                    f"this pickle is not of a format version up to {_VERSION}: it is damaged, or "
                    "it is from a newer release and suavez needs an upgrade"
                )
        if "checksum" in content and content["checksum"] != _checksum(state):
            raise InputError("this pickle is damaged: its checksum does not match")
        try:
            self._load(state)
            if "checksum" not in content and hasattr(self, "_repr_html_"):
                # Showing a result uses its values, so one of the wrong type fails here.
                self._repr_html_()
        except MemoryError:
            raise
        except Exception as error:
            raise InputError(f"this pickle is damaged: {error}") from error


def _checksum(value: Any, so_far: int = 0) -> int:
    """Cover the plain values. Any other object is of this package, and has its own checksum."""
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, list | tuple):
        for item in value:
            so_far = _checksum(item, so_far)
        return zlib.crc32(b"]", so_far)
    if isinstance(value, str):
        value = value.encode(errors="surrogatepass")
    elif isinstance(value, float):
        value = value.hex().encode()
    elif isinstance(value, int):
        value = hex(value).encode()
    elif value is None:
        value = b"none"
    elif not isinstance(value, bytes):
        value = b"object"
    return zlib.crc32(b",", zlib.crc32(value, so_far))


def _check_fields(result: Any) -> None:
    """Every number in a result is a count, a length of time or a share."""
    for field in dataclasses.fields(result):
        if field.default_factory is not dataclasses.MISSING:
            value = getattr(result, field.name, {})
        else:
            value = getattr(result, field.name)
        for number in value.values() if isinstance(value, Mapping) else [value]:
            if isinstance(number, int | float) and not number >= 0:
                raise ValueError(f"its {field.name} is impossible")
