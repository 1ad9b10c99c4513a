"""Bounded, escaped displays. Text takes the page's colour, so any theme works."""

from datetime import date
from html import escape
from typing import Any

from suavez.notebook._colours import COLOURS

ROWS = 10
_LONGEST = 60
# These classes stop MathJax from reading the dollar signs in a name as a formula.
_OPEN = '<div class="tex2jax_ignore mathjax_ignore">'


def shortened(text: str, longest: int = _LONGEST) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def paragraph(text: str) -> str:
    return f"{_OPEN}<p>{escape(text)}</p></div>"


def records_html(caption: str, container: Any, record: Any, first: int = 1) -> str:
    """A container's first records, beside their positions counted from `first`."""
    records = container[:ROWS]
    columns = {name: [getattr(r, name) for r in records] for name in record.__match_args__}
    positions = list(range(first, first + len(records)))
    return table_html(caption, {"position": positions} | columns, len(container))


def table_html(caption: str, columns: dict[str, list[Any]], total: int = 0) -> str:
    """`total` is how many rows there are, where `columns` holds only the first."""
    rows = list(zip(*columns.values(), strict=True))
    sides = [
        "left" if any(isinstance(value, str) for value in column) else "right"
        for column in columns.values()
    ]
    head = "".join(_cell("th", side, name) for side, name in zip(sides, columns, strict=True))
    body = "".join(
        "<tr>"
        + "".join(
            _cell("td", side, _swatch(name, value) + _text(value))
            for side, name, value in zip(sides, columns, row, strict=True)
        )
        + "</tr>"
        for row in rows
    )
    more = f"<p>… and {total - len(rows):,} more</p>" if total > len(rows) else ""
    return (
        f"{_OPEN}<p><strong>{escape(shortened(caption, 3 * _LONGEST))}</strong></p>"
        f'<table style="margin-left:0"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
        f"{more}</div>"
    )


def _cell(tag: str, side: str, content: str) -> str:
    return f'<{tag} style="text-align:{side}">{content}</{tag}>'


def _swatch(column: str, value: Any) -> str:
    return f'<span style="color:{COLOURS[value]}">●</span>&nbsp;' if column == "group" else ""


def _text(value: object) -> str:
    match value:
        case None:
            return "&ndash;"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.2f}" if value == 0 or 0.01 <= abs(value) < 1e12 else f"{value:.3g}"
        case date():
            return f"{value:%d/%m/%Y}"
    return escape(shortened(str(value)))
