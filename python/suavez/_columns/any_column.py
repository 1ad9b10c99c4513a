"""A user's column of any type, as a column of a `Table`: numbers, times, yes or no, or text."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suavez._columns.columns import dtype_kind
from suavez._columns.frames import NO_LABEL, Labels, with_gaps
from suavez._columns.libraries import Texts, native, numbered_texts, unwrap
from suavez._core import LogFormat, folded, number_keys, number_objects

_PART = 1 << 15


def any_column(values: Any, what: str) -> Any:
    """Return a copy, with text as `Labels`. Whatever is of no other known type becomes text."""
    # The categories of pandas, and the enums of polars, have an order of their own.
    categories: Any = getattr(getattr(values, "dtype", None), "categories", None)
    order = list(map(str, categories.to_list())) if hasattr(categories, "to_list") else []
    if numbered := numbered_texts(values):
        codes, names = numbered
        return _sorted_labels(codes, _those_in_use(names, codes), order)
    return _from_unwrapped(*unwrap(values, what), order)


def any_cells(values: Any, what: str, rows: NDArray[np.intp]) -> Any:
    """Like `any_column`, for only those rows."""
    values, missing = unwrap(values, what)
    if isinstance(values, Texts):
        values = values.at(rows)
    elif isinstance(values, np.ndarray):
        values = values[rows]
    else:
        values = list(map(list(values).__getitem__, rows.tolist()))
    return _from_unwrapped(values, None if missing is None else missing[rows], order=[])


def _from_unwrapped(values: Any, missing: NDArray[np.bool_] | None, order: list[str]) -> Any:
    if dtype_kind(values) in "biufMm":
        return _from_array(values, missing)
    if isinstance(values, Texts):
        values = values.at(np.arange(len(values.lengths)))
    if missing is not None:
        values = [None if is_gap else value for value, is_gap in zip(values, missing, strict=True)]
    return _from_objects(values, order)


def _from_array(array: NDArray[Any], missing: NDArray[np.bool_] | None) -> Any:
    if missing is None:
        missing = np.zeros(len(array), bool)
    kind = array.dtype.kind
    if kind == "f":
        return with_gaps(np.where(missing, np.nan, array.astype(np.float64)))
    if kind in "Mm":
        missing = missing | np.isnat(array)
        is_dates = array.dtype == "datetime64[D]"
        array = array.astype(array.dtype if is_dates else f"{kind}8[us]")
    else:
        array = array.astype(array.dtype.newbyteorder("="))
    return np.ma.array(array, mask=missing.copy()) if missing.any() else array


def _from_objects(values: Any, order: list[str]) -> Any:
    # The work is done on the distinct values, which are usually few.
    is_array = isinstance(values, np.ndarray) and values.dtype == object
    values = values.tolist() if is_array else list(values)
    places: dict[Any, int] = {}
    codes = np.empty(len(values), np.intp)
    for part in _parts(len(values)):
        cells = tuple(values[part])
        numbers, first_rows = number_objects(cells)
        firsts = [_place(cells[row], places) for row in first_rows.tolist()]
        codes[part] = np.array(firsts, np.intp)[numbers.astype(np.intp)]
    distinct = list(places)
    dtype = _common_dtype(distinct)
    if dtype is None:
        return _sorted_labels(codes, [str(value) for value in distinct], order)
    return _from_array(np.array(distinct, dtype)[codes], codes == NO_LABEL)


def _place(value: Any, places: dict[Any, int]) -> int:
    is_nan = isinstance(value, float | np.floating) and value != value
    if value is None or is_nan or type(value).__name__ in ("NAType", "NaTType"):
        return NO_LABEL
    if type(value).__hash__ is None:
        value = str(value)
    return places.setdefault(value, len(places))


def _common_dtype(values: list[Any]) -> str | None:
    def all_are(kind: Any) -> bool:
        return bool(values) and all(isinstance(value, kind) for value in values)

    if all_are(bool | np.bool_):
        return "bool"
    if all_are(timedelta | np.timedelta64):  # numpy counts its own among the integers
        return "timedelta64[us]"
    if all_are(Integral):
        return "int64" if all(abs(int(value)) < 2**63 for value in values) else None
    if all_are(Real):
        return "float64"
    if all_are(datetime):
        return "datetime64[us]" if all(value.tzinfo is None for value in values) else None
    return "datetime64[D]" if all_are(date) else None


def _sorted_labels(
    codes: NDArray[Any], names: Sequence[str | None], order: Sequence[str]
) -> Labels:
    """Sort the names, first as in `order`, and merge those that are the same. None is no label."""
    known = {name for name in names if name is not None}
    in_order = list(dict.fromkeys(name for name in [*order, *sorted(known)] if name in known))
    places = {name: place for place, name in enumerate(in_order)}
    new_codes = [NO_LABEL if name is None else places[name] for name in [*names, None]]
    return Labels(_looked_up(np.array(new_codes, np.int32), codes), in_order)


def _parts(size: int) -> list[slice]:
    """Cut that many rows into parts that fit in the cache."""
    return [slice(start, start + _PART) for start in range(0, size, _PART)]


def _looked_up(table: NDArray[Any], codes: NDArray[Any]) -> NDArray[Any]:
    """Return `table[codes]`. Converted in parts, the index takes no fresh memory."""
    found = np.empty(len(codes), table.dtype)
    for part in _parts(len(codes)):
        table.take(codes[part].astype(np.intp), out=found[part], mode="wrap")
    return found


def _those_in_use(names: Sequence[str | None], codes: NDArray[Any]) -> list[str | None]:
    """Put None for each name that no row has."""
    is_used = np.array([name is None for name in [*names, None]])
    for part in _parts(len(codes)):
        is_used[codes[part].astype(np.intp)] = True
        if is_used.all():
            break
    return [name if is_so else None for name, is_so in zip(names, is_used, strict=False)]


def numbered_values(array: NDArray[Any]) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """Return a code for each row, and the distinct values. They are in no order."""
    # Adding zero turns -0.0 into 0.0.
    keys = (array + 0.0).view(np.int64) if array.dtype.kind == "f" else native(array, np.int64)
    codes, first_rows = number_keys(keys)
    return codes, array[first_rows.view(np.intp)]


def says(column: Any, word: str) -> NDArray[np.bool_]:
    """Return which rows hold that word, whatever its case and padding."""
    if not isinstance(column, Labels):
        return np.zeros(len(column), bool)
    codes = [code for code, name in enumerate(column.names) if folded(name) == word]
    return np.isin(column.codes, codes)


def holds_any(column: Any, wanted: list[Any]) -> NDArray[np.bool_]:
    """Return which rows hold one of the values, as it is or written out. None is a gap."""
    words = {folded(str(value)) for value in wanted if value is not None}
    if isinstance(column, Labels):
        distinct, places = list(column.names), column.codes
    else:
        places, array = numbered_values(np.ma.getdata(column))
        distinct = array.tolist()
    is_wanted = [value in wanted or folded(str(value)) in words for value in distinct]
    return np.where(gaps(column), None in wanted, np.isin(places, np.flatnonzero(is_wanted)))


def blanks(column: Any, log_format: LogFormat | None = None) -> NDArray[np.bool_]:
    """Return the gaps, and the rows whose value stands for one."""
    if log_format is None:
        log_format = LogFormat()
    if isinstance(column, Labels):
        codes = [code for code, name in enumerate(column.names) if log_format.is_blank(name)]
        return gaps(column) | np.isin(column.codes, codes)
    values = np.ma.getdata(column)
    markers = [value for value in numbered_values(values)[1] if log_format.is_blank(value)]
    return gaps(column) | np.isin(values, np.array(markers, values.dtype))


def identifiers(column: Any, log_format: LogFormat | None = None) -> Any:
    """Tidy a column of names or numbers, so that one thing is not two and a blank is a gap."""
    if isinstance(column, Labels):
        return _tidy_labels(column, log_format or LogFormat())
    is_blank = blanks(column, log_format)
    if column.dtype.kind == "f":
        # pandas makes floats of whole numbers that have a gap among them.
        numbers = column.filled(0)
        if (np.abs(numbers) < 2**53).all() and (numbers == np.floor(numbers)).all():
            return np.ma.array(numbers.astype(np.int64), mask=is_blank)
    return _from_array(np.ma.getdata(column), is_blank)


def _tidy_labels(column: Labels, log_format: LogFormat) -> Labels:
    spellings: dict[str, str] = {}
    names = [
        None if name is None or log_format.is_blank(name) else _first_spelling(name, spellings)
        for name in _those_in_use(column.names, column.codes)
    ]
    if names == column.names:
        return column
    return _sorted_labels(column.codes, names, order=column.names)


def _first_spelling(name: str, spellings: dict[str, str]) -> str:
    """Names are the same whatever their case, accents and spaces."""
    tidy = " ".join(name.split())
    return spellings.setdefault(folded(tidy), tidy)


def ranks(column: Any) -> NDArray[np.int64]:
    """Number the distinct values in order, from 0 up. A gap is a value too, and comes last."""
    if isinstance(column, Labels):
        codes = column.codes.astype(np.int64)
        return np.where(codes == NO_LABEL, len(column.names), codes)
    distinct, places = np.unique(np.ma.getdata(column), return_inverse=True)
    return np.where(gaps(column), len(distinct), places)


def gaps(column: Any) -> NDArray[np.bool_]:
    if isinstance(column, Labels):
        return np.asarray(column.codes == NO_LABEL)
    return np.ma.getmaskarray(column)
