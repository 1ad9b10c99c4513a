"""The pieces of the page. Any text that is not `Html` is escaped on its way in."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple


class Html(str):
    """Text that is markup already."""


class Section(NamedTuple):
    heading: str
    parts: list[Html]
    findings: Sequence[tuple[str, str]] = ()
    """What it adds to the top of the page: each is a label and a sentence."""


def tag(name: str, *children: str, **attributes: str) -> Html:
    """`class_` stands for `class`."""
    written = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    content = "".join(child if isinstance(child, Html) else escape(child) for child in children)
    return Html(f"<img{written}>" if name == "img" else f"<{name}{written}>{content}</{name}>")


def paragraph(*sentences: str) -> Html:
    return tag("p", " ".join(sentences))


def footnote(*sentences: str) -> Html:
    return tag("p", " ".join(sentences), class_="note")


def row(heading: str, *cells: str, kind: str = "") -> Html:
    return tag(
        "tr", tag("th", heading, scope="row"), *(tag("td", each) for each in cells), class_=kind
    )


def table(headings: Iterable[str], rows: Iterable[Html], kind: str = "") -> Html:
    head = tag("thead", tag("tr", *(tag("th", heading, scope="col") for heading in headings)))
    return tag("div", tag("table", head, tag("tbody", *rows), class_=kind), class_="table")
