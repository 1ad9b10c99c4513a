"""The public `sbc`. Whatever needs numpy is imported on first use."""

from __future__ import annotations

from suavez import _core
from suavez._columns.tabular import Tabular

TYPE_CHECKING = False  # importing typing would slow the command's start
if TYPE_CHECKING:
    from typing import Any, Self

    from matplotlib.axes import Axes

    from suavez._columns.frames import Table


class sbc(_core.sbc, Tabular):
    """Events, most shocking first; the first makes the headline.

    >>> news = sbc()
    >>> news.add("ataque de tubarao", deaths=6, shock=10)
    Event(cause='ataque de tubarao', deaths=6, shock=10.0)
    >>> news.headline()
    '6 pessoas morreram por ataque de tubarao!!'

    It has len, iteration, indexing, slices, `in`, `==`, copies and pickles.
    """

    __module__ = "suavez"
    __slots__ = ()

    @classmethod
    def from_frame(
        cls, df: Any, cause: str = "cause", deaths: str = "deaths", shock: str = "shock"
    ) -> Self:
        """Make one from a pandas, polars or pyarrow table, or a dict, given its columns' names."""
        from suavez._columns.columns import frame_column

        return cls._from_columns(
            cause=frame_column(df, cause),
            deaths=frame_column(df, deaths),
            shock=frame_column(df, shock),
        )

    def plot(self, ax: Axes | None = None, *, lang: str = "en") -> Axes:
        """Plot shock against deaths, with the headline marked."""
        from suavez.notebook._plots import plot_news
        from suavez.notebook._words import Words

        headline = self.headline() if self else None
        return plot_news(self._table(), headline, ax, Words(lang))

    def _table(self) -> Table:
        from suavez.notebook._tabulate import news_table

        return news_table(self)

    def _repr_html_(self) -> str:
        from suavez.notebook._html import records_html

        caption = self.headline() if self else "No events"
        return records_html(caption, self, _core.Event)
