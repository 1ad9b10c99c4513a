"""A result that is a finished table."""

from suavez._columns.any_column import gaps
from suavez._columns.frames import Table, take
from suavez._columns.tabular import Tabular
from suavez._stored import Stored


class ResultTable(Stored, Tabular):
    def __init__(self, table: Table) -> None:
        self._columns = table

    def __len__(self) -> int:
        return len(gaps(next(iter(self._columns.values()))))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ResultTable):
            return NotImplemented
        return self.to_dict() == other.to_dict()

    def _table(self, count: int | None = None) -> Table:
        """Return the first `count` rows, or all. Editing these copies changes nothing here."""
        return {name: take(column, slice(count)) for name, column in self._columns.items()}
