"""Feedback as text: the messages, and failing cases cut to a readable size."""

import re
import signal
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from suavez._printable import printable
from suavez.grading._running.process import OUTPUT_BYTES, Limits, Outcome
from suavez.grading._verdicts import lines

_MOST_LINES, _MOST_COLUMNS = 12, 160


@cache
def _messages() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("messages.toml").read_text(encoding="utf-8"))


def is_cut_short(text: bytes) -> bool:
    rows = text.splitlines()
    return len(rows) > _MOST_LINES or any(len(row) > _MOST_COLUMNS for row in rows)


class Writer:
    """Writes in one human language."""

    def __init__(self, lang: str) -> None:
        self.lang = lang

    def say(self, key: str, **values: object) -> str:
        section, name = key.split(".")
        shown = {k: printable(v[:60]) if isinstance(v, bytes) else v for k, v in values.items()}
        return str(_messages()[section][name][self.lang]).format(**shown)

    def failure(self, verdict: str, outcome: Outcome, limits: Limits) -> str:
        if outcome.limit == "processes":
            ending = self.say("feedback.processes")
        elif (number := outcome.status - 128) in set(signal.Signals):
            ending = self.say("feedback.signal", signal=signal.Signals(number).name)
        else:
            ending = self.say("feedback.status", status=outcome.status)
        sizes = {"megabytes": limits.memory >> 20, "output": OUTPUT_BYTES >> 20}
        return self.say(f"verdict.{verdict}", seconds=limits.cpu, ending=ending, **sizes)

    def case(self, input: bytes, expected: bytes, got: bytes) -> list[tuple[str, str]]:
        """The three texts under their headings; long outputs are shown where they first differ."""
        ours, theirs = lines(expected), lines(got)
        differs = (i for i, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
        focus = next(differs, min(len(ours), len(theirs)))
        return [
            (self.say("feedback.input"), self.excerpt(input.splitlines())),
            (self.say("feedback.expected"), self.excerpt(ours, focus)),
            (self.say("feedback.got"), self.excerpt(theirs, focus)),
        ]

    def excerpt(self, rows: Sequence[bytes], focus: int = 0) -> str:
        start = 0 if focus < _MOST_LINES or len(rows) <= _MOST_LINES else focus - 2
        shown = [
            printable(row[:_MOST_COLUMNS].expandtabs())
            + ("..." if len(row) > _MOST_COLUMNS else "")
            for row in rows[start : start + _MOST_LINES]
        ]
        before, after = (
            [self.say("feedback.skipped", count=count)] if count else []
            for count in (start, len(rows) - start - len(shown))
        )
        return "\n".join(before + shown + after) or self.say("feedback.nothing")


def block(heading: str, text: str) -> str:
    return f"{heading}:\n" + "\n".join(f"    {line}".rstrip() for line in text.split("\n"))


def sections(feedback: str) -> tuple[str, list[tuple[str, str]]]:
    """Feedback back in its parts: the summary, and each `block`'s heading and text."""
    summary, *parts = re.split(r"\n\n(\S.*):\n", feedback)
    texts = [re.sub(r"(?m)^    ", "", text) for text in parts[1::2]]
    return summary, list(zip(parts[::2], texts, strict=True))
