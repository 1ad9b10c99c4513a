"""Bounded, escaped displays. Text takes the page's colour, so any theme works."""

from collections.abc import Sequence
from datetime import date, datetime
from html import escape
from typing import Any

from suavez._core import GROUPS, Group, Policy
from suavez.notebook._colours import colours

ROWS = 10
"""How many rows of a long table are shown."""
_LONGEST_TEXT = 60
_LONGEST_CAPTION = 180
_LONGEST_TEXT_OF_A_POLICY = 300


class Number(str):
    """A figure that is already text, and still lines up on the right."""


def shortened(text: str, longest: int = _LONGEST_TEXT) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def readable_key(column: str, value: Any) -> str | None:
    """Return a value of a column that `by` names, as people read it."""
    if value is None:
        return None
    if column == "month" and type(value) is date and value.day == 1:
        return f"{value:%m/%Y}"
    return f"{value:02}:00" if column == "hour" else _in_words(value)


def _in_words(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case datetime():
            return f"{value:%d/%m/%Y %H:%M:%S}"
        case date():
            return f"{value:%d/%m/%Y}"
    return str(value)


def readable_figure(value: Any) -> Any:
    """Return a figure of `Visits.stats` as people read it."""
    if isinstance(value, float):
        return Number(f"{value:,.1f}")
    if isinstance(value, int):
        return Number(f"{value:,}")
    return value


def paragraph(text: str) -> str:
    return _without_formulas(f"<p>{escape(text)}</p>")


def tally_text(waiting: int, served: int, left: int, no_show: int) -> str:
    text = f"{waiting:,} waiting, {served:,} served, {left:,} left"
    if no_show > 0:
        text += f", {no_show:,} no-show"
    return text


def policy_html(policy: Policy, title: str) -> str:
    groups = policy.groups
    names = [group.name for group in groups]
    columns: dict[str, list[Any]] = {
        "group": names,
        "who": [_members(group) for group in groups],
        "order": [group.order for group in groups],
    }
    targets = [group.target for group in groups]
    if any(target is not None for target in targets):
        columns["target"] = [None if target is None else f"{target:g} min" for target in targets]
    return table_html(f"Policy: {title}", columns, groups=names, longest=_LONGEST_TEXT_OF_A_POLICY)


def _members(group: Group) -> str:
    conditions = []
    if group.max_age is not None:
        conditions.append(f"age {group.min_age or 0} to {group.max_age}")
    elif group.min_age is not None:
        conditions.append(f"age {group.min_age} or over")
    conditions += group.flags
    return ", ".join(conditions) if conditions else "everyone else"


def records_html(
    caption: str, container: Any, record: Any, first: int = 1, groups: Sequence[str] = ()
) -> str:
    """Show a container's first records, which are of the class `record`.

    Their positions are counted from `first`.
    """
    shown = container[:ROWS]
    columns: dict[str, list[Any]] = {"position": list(range(first, first + len(shown)))}
    for field in record.__match_args__:
        columns[field] = [getattr(each, field) for each in shown]
    return table_html(caption, columns, total=len(container), groups=groups)


def table_html(
    caption: str,
    columns: dict[str, list[Any]],
    total: int = 0,
    groups: Sequence[str] = GROUPS,
    longest: int = _LONGEST_TEXT,
) -> str:
    """Show the columns under a caption, with each text cut to `longest` characters.

    If `columns` holds only the first rows, `total` is how many there are in all. `groups` are all
    the names that a column "group" might hold, which decide its colours.
    """
    palette = colours(groups)
    headings = []
    cells_by_column = []
    for name, values in columns.items():
        contents = [_text(value, longest) for value in values]
        if name == "group":
            contents = [
                _swatch(palette[group]) + text for group, text in zip(values, contents, strict=True)
            ]
        side = _alignment(values)
        headings.append(_cell("th", side, _text(name, longest)))
        cells_by_column.append([_cell("td", side, content) for content in contents])
    rows = [_row(cells) for cells in zip(*cells_by_column, strict=True)]

    html = (
        f"<p><strong>{escape(shortened(caption, _LONGEST_CAPTION))}</strong></p>"
        '<table style="margin-left:0">'
        f"<thead>{_row(headings)}</thead><tbody>{''.join(rows)}</tbody>"
        "</table>"
    )
    if total > len(rows):
        html += f"<p>… and {total - len(rows):,} more</p>"
    return _without_formulas(html)


def _without_formulas(html: str) -> str:
    """Stop MathJax from reading the dollar signs in a name as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def _alignment(values: list[Any]) -> str:
    has_words = any(isinstance(value, str) and not isinstance(value, Number) for value in values)
    return "left" if has_words else "right"


def _row(cells: Sequence[str]) -> str:
    return f"<tr>{''.join(cells)}</tr>"


def _cell(tag: str, side: str, content: str) -> str:
    return f'<{tag} style="text-align:{side}">{content}</{tag}>'


def _swatch(colour: str) -> str:
    return f'<span style="color:{colour}">●</span>&nbsp;'


def _text(value: object, longest: int) -> str:
    match value:
        case None:
            return "&ndash;"
        case int() if not isinstance(value, bool):
            return f"{value:,}"
        case float():
            suits_two_decimals = value == 0 or 0.01 <= abs(value) < 1e12
            return f"{value:,.2f}" if suits_two_decimals else f"{value:.3g}"
    return escape(shortened(_in_words(value), longest))
