"""Any library's column, reduced in bulk to one of the few shapes that the core reads.

A library that the caller has not imported cannot have made the column, so none is imported here.
"""

import re
import sys
from collections.abc import Iterable, Mapping, Sized
from operator import length_hint
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._core import InputError, check_rows


class Column(NamedTuple):
    """What the core reads."""

    kind: str
    """days, integers, floats or flags in an array; texts; or objects in any iterable."""
    values: Any
    missing: NDArray[np.uint8] | None = None


class Texts(NamedTuple):
    """Strings end to end, and the length of each in characters."""

    joined: str
    lengths: NDArray[np.int64]


Unwrapped = tuple[Any, NDArray[np.bool_] | None]
"""A numpy array, `Texts` or any other iterable; and which rows are missing, if known apart."""


def frame_column(frame: Any, name: str) -> Column:
    """The column of that name in a pandas, polars or pyarrow table, or in a dict."""
    names = _column_names(frame)
    if not isinstance(name, str | int):
        raise TypeError(f"a column is given by its name, not as {type(name).__name__}")
    if names.count(name) != 1:
        fault = "is more than one column" if name in names else "is no column"
        raise InputError(f"there {fault} {name!r}; the columns are {', '.join(map(repr, names))}")
    return column(frame[name], f"column {name!r}")


def boolean_column(frame: Any, name: str) -> Column | None:
    """The column of that name, if there is one and it holds booleans."""
    if _column_names(frame).count(name) != 1:
        return None
    if not isinstance(frame[name], Sized) or not _is_column(frame[name]):
        return None
    found = frame_column(frame, name)
    if found.kind == "objects" and not {bool, np.bool_}.isdisjoint(map(type, found.values)):
        return found
    return found if found.kind == "flags" else None


def _column_names(frame: Any) -> list[Any]:
    if isinstance(frame, Mapping):
        return list(frame)
    if hasattr(frame, "__getitem__") and hasattr(frame, "shape") and hasattr(frame, "columns"):
        return list(frame.column_names if hasattr(type(frame), "column_names") else frame.columns)
    raise TypeError(
        f"expected a DataFrame, a Table or a dict of columns, not {type(frame).__name__}"
        + ("; call .collect() on it first" if hasattr(frame, "collect") else "")
    )


def column(values: Iterable[Any], what: str) -> Column:
    """`values` for the core. `what` names them in a message."""
    return for_core(*unwrap(values, what))


def for_core(values: Any, missing: NDArray[np.bool_] | None) -> Column:
    mask = _native(missing, np.uint8) if missing is not None and missing.any() else None
    if isinstance(values, Texts):
        return Column("texts", values, mask)
    kind = dtype_kind(values)
    if kind == "M" and np.datetime_data(values.dtype)[0] not in ("Y", "M"):
        return Column("days", _native(values, "datetime64[D]").view(np.int64), mask)
    if kind == "i" or (kind == "u" and values.max(initial=0) < 2**63):
        return Column("integers", _native(values, np.int64), mask)
    if kind == "f":
        return Column("floats", _native(values, np.float64), mask)
    if kind == "b":
        return Column("flags", _native(values, np.uint8), mask)
    return Column("objects", values if mask is None else np.ma.array(values, mask=mask != 0))


def dtype_kind(values: Any) -> str:
    """numpy's letter; whatever is no array holds objects."""
    return values.dtype.kind if isinstance(values, np.ndarray) else "O"


def _native(array: Any, dtype: Any) -> NDArray[Any]:
    """Contiguous, aligned and in this machine's byte order; copied only if it was not."""
    return np.require(array, dtype, ["C", "A", "E"])


def unwrap(values: Any, what: str, *, utc: bool = False) -> Unwrapped:
    """Take a column out of its library. Zoned times come out as local ones, or in UTC."""
    if not _is_column(values):
        shape = f" of shape {values.shape}" if hasattr(values, "shape") else ""
        raise TypeError(
            f"{what} must be one column, such as a list, not {type(values).__name__}{shape}"
        )
    check_rows(length_hint(values))
    if isinstance(values, np.ndarray):
        return _from_numpy(values)
    if (pd := sys.modules.get("pandas")) and isinstance(
        values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray
    ):
        return _from_pandas(pd, getattr(values, "array", values), utc)
    if (pl := sys.modules.get("polars")) and isinstance(values, pl.Series):
        return _from_polars(pl, values, utc)
    if (pa := sys.modules.get("pyarrow")) and isinstance(values, pa.Array | pa.ChunkedArray):
        return _from_arrow(values, utc)
    return values, None


def _is_column(values: Any) -> bool:
    is_iterable = isinstance(values, Iterable) or hasattr(values, "__getitem__")
    is_flat = len(getattr(values, "shape", "1")) == 1
    return is_iterable and is_flat and not isinstance(values, str | bytes | bytearray | Mapping)


def _from_numpy(array: Any) -> Unwrapped:
    missing = None
    if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
        array, missing = array.data, np.ma.getmaskarray(array)
    if array.dtype.kind == "T" and not hasattr(array.dtype, "na_object"):
        array = array.astype(f"U{np.char.str_len(array).max(initial=1)}")
    if array.dtype.kind != "U" or not array.size:
        return array, missing
    array = _native(array, array.dtype.newbyteorder("="))
    letters = array.view(np.uint32).reshape(len(array), -1)
    lengths = _native(np.char.str_len(array), np.int64)
    used = letters[np.arange(letters.shape[1]) < lengths[:, None]].astype("<u4", copy=False)
    try:
        return Texts(str(used.data, "utf-32-le"), lengths), missing
    except UnicodeDecodeError:
        return array, missing  # read one by one, so that the error names its row


def _from_pandas(pd: Any, array: Any, utc: bool) -> Unwrapped:
    if isinstance(array, pd.Categorical):
        return _from_pandas(pd, array.categories.array.take(array.codes, allow_fill=True), utc)
    if isinstance(array, pd.arrays.ArrowExtensionArray):
        return _from_arrow(array.__arrow_array__(), utc)
    if isinstance(array.dtype, pd.DatetimeTZDtype):
        array = array.tz_convert(None) if utc else array.tz_localize(None)
    if isinstance(array, pd.arrays.IntegerArray | pd.arrays.FloatingArray | pd.arrays.BooleanArray):
        return array.to_numpy(array.dtype.numpy_dtype, na_value=False), array.isna()
    return np.asarray(array), None


def _from_polars(pl: Any, series: Any, utc: bool) -> Unwrapped:
    dtype, missing = series.dtype, series.is_null().to_numpy()
    if dtype in (pl.String, pl.Categorical, pl.Enum):
        texts = series.cast(pl.String).fill_null("")
        lengths = _native(texts.str.len_chars().to_numpy(), np.int64)
        return Texts(texts.str.join("").item() or "", lengths), missing
    if dtype == pl.Datetime and dtype.time_zone and not utc:
        series = series.dt.replace_time_zone(None)
    if dtype in (pl.Date, pl.Datetime, pl.Duration):
        return series.to_numpy(), missing
    if dtype == pl.Boolean or dtype.is_float() or (dtype.is_integer() and "128" not in str(dtype)):
        return series.fill_null(strategy="zero").to_numpy(), missing
    return series.to_list(), None


def _from_arrow(array: Any, utc: bool) -> Unwrapped:
    import pyarrow as pa

    try:
        return _from_arrow_in_bulk(array, utc)
    except (NotImplementedError, pa.ArrowInvalid):
        # Not every pyarrow has a kernel for every type, or a database of time zones.
        return array.to_pylist(), None


def _from_arrow_in_bulk(array: Any, utc: bool) -> Unwrapped:
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_dictionary(array.type):
        plain = array.type.value_type
        plain = pa.large_string() if str(plain) == "string_view" else plain
        chunks = array.chunks if isinstance(array, pa.ChunkedArray) else [array]
        array = pa.chunked_array([c.dictionary.cast(plain).take(c.indices) for c in chunks], plain)
    kind, missing = array.type, array.is_null().to_numpy(zero_copy_only=False)
    if str(kind) in ("string", "large_string", "string_view"):
        texts = array.cast(pa.large_string()).fill_null("")
        texts = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
        as_one_list = pa.LargeListArray.from_arrays([0, len(texts)], texts)
        joined = pc.binary_join(as_one_list, pa.scalar("", texts.type))[0].as_py()
        return Texts(joined, _native(pc.utf8_length(texts).to_numpy(), np.int64)), missing
    if pa.types.is_timestamp(kind) and kind.tz and not utc:
        # Older versions of pyarrow know zones only by name.
        if offset := re.fullmatch(r"([+-])(\d\d):?(\d\d)", kind.tz):
            shift = np.timedelta64(60 * int(offset[2]) + int(offset[3]), "m")
            in_utc = array.to_numpy(zero_copy_only=False)
            return in_utc + shift if offset[1] == "+" else in_utc - shift, missing
        array = pc.local_timestamp(array)
    if pa.types.is_date(kind) or pa.types.is_timestamp(kind) or pa.types.is_duration(kind):
        return array.to_numpy(zero_copy_only=False), missing
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        return array.fill_null(pa.scalar(0).cast(kind)).to_numpy(zero_copy_only=False), missing
    return array.to_pylist(), None
