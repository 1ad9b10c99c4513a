"""Sentences for students and teachers, in English and Portuguese."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from suavez._printable import printable


class Phrase(NamedTuple):
    en: str
    pt: str


@cache
def _messages() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("messages.toml").read_text(encoding="utf-8"))


class Writer:
    """Writes in one human language."""

    def __init__(self, lang: str) -> None:
        self.lang, self.decimal_sign = lang, "," if lang == "pt" else "."

    def say(self, key: str, **values: object) -> str:
        """A message of messages.toml, in its singular if it has one and `count` is 1."""
        section, name = key.split(".")
        forms = _messages()[section][name]
        text = values.get("count") == 1 and forms.get(f"{self.lang}_one")
        return str(text or forms[self.lang]).format(
            **{name: self._shown(value) for name, value in values.items()}
        )

    def choose(self, phrase: Phrase) -> str:
        return str(getattr(phrase, self.lang))

    def number(self, value: float) -> str:
        return f"{value:g}".replace(".", self.decimal_sign)

    def _shown(self, value: object) -> object:
        if isinstance(value, Phrase):
            return self.choose(value)
        if isinstance(value, bytes):
            return printable(value[:60])
        return self.number(value) if isinstance(value, float) else value


def phrase(key: str, **values: object) -> Phrase:
    """A message whose reader is not yet known."""
    return Phrase(*(Writer(lang).say(key, **values) for lang in Phrase._fields))
