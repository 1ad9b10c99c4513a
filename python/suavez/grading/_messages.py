"""Sentences for students and teachers, in English and Portuguese. All are in messages.toml."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from suavez._printable import printable

_MOST_QUOTED_BYTES = 60


@dataclass(frozen=True)
class Message:
    """A sentence whose reader is not yet known: its key in messages.toml, with its values."""

    key: str
    values: Mapping[str, object] = field(default_factory=dict, hash=False)


@cache
def _messages() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("messages.toml").read_text(encoding="utf-8"))


def _forms(key: str) -> dict[str, str]:
    section, name = key.split(".")
    forms: dict[str, str] = _messages()[section][name]
    return forms


@cache
def _keys_by_topic() -> dict[str, str]:
    keys: dict[str, str] = {}
    for section, sentences in _messages().items():
        for name, forms in sentences.items():
            for form, phrase in forms.items():
                if form.endswith("_topic") or section == "uncompiled":
                    keys.setdefault(phrase, f"{section}.{name}")
    return keys


class Writer:
    """Writes in one human language."""

    def __init__(self, lang: str) -> None:
        self.lang = lang
        self.decimal_sign = "," if lang == "pt" else "."

    def say(self, key: str, **values: object) -> str:
        """The sentence for a key such as "verdict.AC", in its singular form if `count` is 1."""
        forms = _forms(key)
        form = forms[self.lang]
        if values.get("count") == 1:
            form = forms.get(f"{self.lang}_one", form)
        return form.format(**{blank: self._shown(value) for blank, value in values.items()})

    def text(self, words: Message | str) -> str:
        """A message in this language. A string is someone else's words, and stays as it is."""
        if isinstance(words, Message):
            return self.say(words.key, **words.values)
        return words

    def topic(self, key: str) -> str:
        """The phrase under which the report counts a hint, or nothing if it is not counted."""
        return _forms(key).get(f"{self.lang}_topic", "")

    def name_of_topic(self, topic: str) -> str:
        """The key of the first sentence with that topic, which is the same in every language."""
        return _keys_by_topic().get(topic, topic)

    def number(self, value: float) -> str:
        return f"{value:g}".replace(".", self.decimal_sign)

    def _shown(self, value: object) -> object:
        if isinstance(value, Message):
            return self.text(value)
        if isinstance(value, bytes):
            return printable(value[:_MOST_QUOTED_BYTES])
        if isinstance(value, float):
            return self.number(value)
        return value
