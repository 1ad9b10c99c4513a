"""The public `lifeboat`. Whatever needs numpy is imported on first use."""

from __future__ import annotations

from suavez import _core
from suavez._columns.tabular import Tabular

TYPE_CHECKING = False  # importing typing would slow the command's start
if TYPE_CHECKING:
    from types import EllipsisType
    from typing import Any, Self

    from matplotlib.axes import Axes

    from suavez._columns.columns import Column
    from suavez._columns.frames import Table


class lifeboat(_core.lifeboat, Tabular):
    """People in boarding order: women, children, doctors, programmers, then the youngest.

    >>> boat = lifeboat()
    >>> _ = boat.add("Bill", "M", 65, programmer=True), boat.add("Ada", "F", 50)
    >>> [person.name for person in boat[:20]]
    ['Ada', 'Bill']

    It has len, iteration, indexing, slices, `in`, `==`, copies and pickles.
    """

    __module__ = "suavez"
    __slots__ = ()

    @classmethod
    def from_frame(
        cls,
        df: Any,
        name: str | EllipsisType = ...,
        sex: str | EllipsisType = ...,
        age: str | EllipsisType = ...,
        doctor: str | EllipsisType | None = ...,
        programmer: str | EllipsisType | None = ...,
    ) -> Self:
        """Make one from a pandas, polars or pyarrow table, or a dict.

        A column that is not named here is known by its heading, as in a text: "age", "Idade".
        With None, or with no such column, nobody is a doctor, or a programmer.
        """
        from suavez._columns.columns import frame_column

        def required(given: str | EllipsisType, field: str) -> Column:
            return frame_column(df, (_heading(df, field) or field) if given is ... else given)

        def yes_or_no(given: str | EllipsisType | None, field: str) -> Column | None:
            if given is None:
                return None
            if given is ...:
                return _unnamed_answers(df, field)
            return frame_column(df, given)

        return cls._from_columns(
            name=required(name, "name"),
            sex=required(sex, "sex"),
            age=required(age, "age"),
            doctor=yes_or_no(doctor, "doctor"),
            programmer=yes_or_no(programmer, "programmer"),
        )

    def plot(self, seats: int | None = None, ax: Axes | None = None, *, lang: str = "en") -> Axes:
        """Plot age against boarding order, with a line after the last of `seats`."""
        from suavez.notebook._plots import plot_boarding
        from suavez.notebook._tabulate import boarding_table
        from suavez.notebook._words import Words

        return plot_boarding(boarding_table(self, with_category=True), seats, ax, Words(lang))

    def _table(self) -> Table:
        from suavez.notebook._tabulate import boarding_table

        return boarding_table(self)

    def _repr_html_(self) -> str:
        from suavez.notebook._html import records_html

        return records_html(f"Boarding order: {len(self):,} on board", self, _core.Person)


def _heading(frame: Any, field: str) -> str | None:
    from suavez._columns.columns import column_names

    headings = [each for each in column_names(frame) if isinstance(each, str)]
    found = [each for each in headings if lifeboat._field_of(each) == field]
    if len(found) > 1:
        raise _core.InputError(
            f"both {found[0]!r} and {found[1]!r} could be the {field}; choose one with "
            f"{field}={found[0]!r}, or rename one"
        )
    return found[0] if found else None


def _refuse_similar_headings(frame: Any, field: str) -> None:
    """A yes-or-no column such as "medico_de_bordo" may be the field, or be something else."""
    import re

    from suavez._columns.columns import column_names, frame_column

    for heading in column_names(frame):
        words = re.findall("[a-z]+", _core.folded(str(heading)))
        if not any(lifeboat._field_of(word.removesuffix("s")) == field for word in words):
            continue
        try:
            has_a_yes = _core.read_answers(frame_column(frame, heading), field).any()
        except (_core.InputError, TypeError):
            continue
        if has_a_yes:
            raise _core.InputError(
                f"the column {heading!r} may say who is a {field}; pass {field}={heading!r} if it "
                f"does, or else {field}=None"
            )


def _unnamed_answers(frame: Any, field: str) -> Column | None:
    from suavez._columns.any_column import any_column, blanks
    from suavez._columns.columns import column, column_if_any, holds_booleans

    heading = _heading(frame, field)
    if heading is None:
        _refuse_similar_headings(frame, field)
        return None
    values = column_if_any(frame, heading)
    if values is None:
        return None
    found = column(values, heading)
    if holds_booleans(found):
        return found
    remedy = f"correct the column {heading!r}, or pass {field}=None to leave it out"
    try:
        answers = _core.read_answers(found, field)
    except (_core.InputError, TypeError) as error:
        error.args = (f"{error}; {remedy}",)
        raise
    is_blank = blanks(any_column(values, heading))
    # Where only the yeses are marked, a blank is plainly a no.
    if (~answers & ~is_blank).any():
        _core.refuse_any(is_blank, f"the {field} field is blank, while others say no; {remedy}")
    return column(answers, heading)
