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
        name: str = "name",
        sex: str = "sex",
        age: str = "age",
        doctor: str | EllipsisType | None = ...,
        programmer: str | EllipsisType | None = ...,
    ) -> Self:
        """Make one from a pandas, polars or pyarrow table, or a dict, given its columns' names.

        Yes-or-no columns called "doctor" and "programmer" are used unless others are named here.
        With None, or with no such column, nobody is a doctor, or a programmer.
        """
        from suavez._columns.columns import frame_column

        def yes_or_no(given: str | EllipsisType | None, usual_name: str) -> Column | None:
            if given is None:
                return None
            if given is ...:
                return _unnamed_answers(df, usual_name)
            return frame_column(df, given)

        return cls._from_columns(
            name=frame_column(df, name),
            sex=frame_column(df, sex),
            age=frame_column(df, age),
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


def _unnamed_answers(frame: Any, name: str) -> Column | None:
    """The column may hold something else, such as each person's doctor. That is no error."""
    from suavez._columns.any_column import any_column, blanks
    from suavez._columns.columns import column, column_if_any, holds_booleans
    from suavez._warning import warn

    values = column_if_any(frame, name, any_case=True)
    if values is None:
        return None
    found = column(values, name)
    if holds_booleans(found):
        return found
    try:
        answers = _core.read_answers(found, name)
    except (_core.InputError, TypeError) as error:
        warn(
            f"the column {name!r} is not yes or no, so nobody counts as a {name}; correct it, or "
            f"pass {name}=None to leave it out",
            getattr(error, "rows", None) or (),
        )
        return None
    is_blank = blanks(any_column(values, name))
    # Where only the yeses are marked, a blank is plainly a no.
    has_a_written_no = (~answers & ~is_blank).any()
    if has_a_written_no and is_blank.any():
        message = f"the column {name!r} is blank, which counts as no; fill it in"
        warn(message, is_blank.nonzero()[0].tolist())
    return column(answers, name)
