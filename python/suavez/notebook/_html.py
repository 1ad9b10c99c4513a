"""Bounded, escaped displays. Text takes the page's colour, so any theme works."""

from collections.abc import Sequence
from datetime import date, datetime
from html import escape
from typing import Any

from suavez._core import GROUPS, Policy
from suavez.notebook._colours import colours

ROWS = 10
_LONGEST = 60
# These classes stop MathJax from reading the dollar signs in a name as a formula.
_OPEN = '<div class="tex2jax_ignore mathjax_ignore">'


class Number(str):
    """A figure that is already text, and still lines up on the right."""


def shortened(text: str, longest: int = _LONGEST) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def readable(name: str, value: Any) -> Any:
    """A value in that column of a table of waits."""
    if name == "day":
        return f"{value:%d/%m/%Y}"
    if name == "hour":
        return f"{value:02}:00"
    if isinstance(value, int | float):
        return Number(f"{value:,.1f}" if isinstance(value, float) else f"{value:,}")
    return value


def paragraph(text: str) -> str:
    return f"{_OPEN}<p>{escape(text)}</p></div>"


def tally_text(waiting: int, served: int, left: int, no_show: int) -> str:
    absent = f", {no_show:,} no-show" if no_show else ""
    return f"{waiting:,} waiting, {served:,} served, {left:,} left{absent}"


def policy_html(policy: Policy, title: str) -> str:
    def members(flags: Sequence[str], low: int | None, high: int | None) -> str:
        ages = f"{low or 0} to {high}" if high is not None else f"{low} or over"
        return (
            ", ".join([*([] if low is high is None else [f"age {ages}"]), *flags])
            or "everyone else"
        )

    columns: dict[str, list[Any]] = {
        "group": [group.name for group in policy.groups],
        "who": [members(group.flags, group.min_age, group.max_age) for group in policy.groups],
        "order": [group.order for group in policy.groups],
    }
    if any(group.target is not None for group in policy.groups):
        columns["target"] = [
            None if g.target is None else f"{g.target:g} min" for g in policy.groups
        ]
    return table_html(f"Policy: {title}", columns, groups=columns["group"], longest=300)


def records_html(
    caption: str, container: Any, record: Any, first: int = 1, groups: Sequence[str] = ()
) -> str:
    """A container's first records, beside their positions counted from `first`."""
    records = container[:ROWS]
    columns = {name: [getattr(r, name) for r in records] for name in record.__match_args__}
    positions = list(range(first, first + len(records)))
    return table_html(caption, {"position": positions} | columns, len(container), groups)


def table_html(
    caption: str,
    columns: dict[str, list[Any]],
    total: int = 0,
    groups: Sequence[str] = GROUPS,
    longest: int = _LONGEST,
) -> str:
    """`total` is how many rows there are, where `columns` holds only the first. `groups` are all
    those that a column "group" might hold."""
    palette = colours(groups)
    rows = list(zip(*columns.values(), strict=True))
    sides = [
        "left" if any(type(value) is str for value in column) else "right"
        for column in columns.values()
    ]
    head = "".join(_cell("th", side, name) for side, name in zip(sides, columns, strict=True))
    body = "".join(
        "<tr>"
        + "".join(
            _cell(
                "td",
                side,
                _swatch(palette[value] if name == "group" else "") + _text(value, longest),
            )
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


def _swatch(colour: str) -> str:
    return f'<span style="color:{colour}">●</span>&nbsp;' if colour else ""


def _text(value: object, longest: int = _LONGEST) -> str:
    match value:
        case None:
            return "&ndash;"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.2f}" if value == 0 or 0.01 <= abs(value) < 1e12 else f"{value:.3g}"
        case datetime():
            return f"{value:%d/%m/%Y %H:%M:%S}"
        case date():
            return f"{value:%d/%m/%Y}"
    return escape(shortened(str(value), longest))
