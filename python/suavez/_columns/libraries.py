"""Takes a column out of numpy, pandas, polars or pyarrow, in bulk where that can be done.

A library that the caller has not imported cannot have made the column, so none is loaded here.
"""

import re
import sys
from collections.abc import Callable, Iterable, Mapping
from operator import length_hint
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suavez._core import check_rows, number_keys

NOT_A_TIME = np.iinfo(np.int64).min

_FIXED_OFFSET = re.compile(r"(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d)")
"""A zone such as -03:00 or +0530."""
_TEXTS_IN_A_PIECE = 1 << 17


class Texts(NamedTuple):
    """Strings in UTF-8 end to end, and the length of each in bytes."""

    join: Callable[[], NDArray[np.uint8]]
    """It is called for each reading, so that only one column's bytes are held at a time."""
    lengths: NDArray[np.uint32]

    def at(self, rows: NDArray[np.intp]) -> list[str]:
        joined, ends = self.join(), np.cumsum(self.lengths.astype(np.int64))[rows]
        edges = zip(
            (ends - self.lengths[rows].astype(np.int64)).tolist(), ends.tolist(), strict=True
        )
        return [joined[start:end].tobytes().decode() for start, end in edges]


class Numbered(NamedTuple):
    """A column of text, as a library numbers it."""

    codes: NDArray[np.integer[Any]]
    """Each row's place in `names`, or -1 if it is missing."""
    names: list[str | None]
    """Some may be in no row."""


Unwrapped = tuple[Any, NDArray[np.bool_] | None]
"""A numpy array, `Texts` or any other iterable; and its missing rows, if a mask marks them."""


def unwrap(values: Any, what: str, *, utc: bool = False) -> Unwrapped:
    """Take a column out of its library. Zoned times come out as local ones, or in UTC."""
    if not is_column(values):
        shape = f" of shape {values.shape}" if hasattr(values, "shape") else ""
        raise TypeError(
            f"{what} must be one column, such as a list, not {type(values).__name__}{shape}"
        )
    check_rows(length_hint(values))
    if isinstance(values, np.ndarray):
        return _from_numpy(values)
    pd = sys.modules.get("pandas")
    if pd and isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return _from_pandas(pd, getattr(values, "array", values), utc)
    pl = sys.modules.get("polars")
    if pl and isinstance(values, pl.Series):
        return _from_polars(pl, values, utc)
    pa = sys.modules.get("pyarrow")
    if pa and isinstance(values, pa.Array | pa.ChunkedArray):
        return _from_arrow(values, utc)
    return values, None


def numbered_texts(values: Any) -> Numbered | None:
    """Have a column of text numbered by its own library. Any other column gives None."""
    pd, pl, pa = map(sys.modules.get, ("pandas", "polars", "pyarrow"))
    if pd and isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        values = getattr(values, "array", values)
        if isinstance(values, pd.Categorical) and values.categories.inferred_type == "string":
            return Numbered(values.codes, list(map(str, values.categories.tolist())))
        if isinstance(values, pd.arrays.ArrowExtensionArray):
            values = values.__arrow_array__()
    if pl and isinstance(values, pl.Series) and _is_polars_text(pl, values):
        return _numbered_by_polars(values)
    if pa and isinstance(values, pa.Array | pa.ChunkedArray):
        return _numbered_by_arrow(pa, values)
    return None


def is_column(values: Any) -> bool:
    if isinstance(values, str | bytes | bytearray | Mapping):
        return False
    if hasattr(values, "shape") and len(values.shape) != 1:
        return False
    return isinstance(values, Iterable) or hasattr(values, "__getitem__")


def has_zone(values: Any) -> bool:
    """Whether it is a library's column of timestamps with a time zone."""
    dtype = getattr(values, "dtype", None)
    categories = getattr(dtype, "categories", None)
    if hasattr(categories, "dtype"):
        return has_zone(categories)
    arrow_type = getattr(dtype, "pyarrow_dtype", getattr(values, "type", None))
    arrow_type = getattr(arrow_type, "value_type", arrow_type)
    zones = (
        getattr(dtype, "tz", None),
        getattr(dtype, "time_zone", None),
        getattr(arrow_type, "tz", None),
    )
    return any(zone is not None for zone in zones)


def native(array: Any, dtype: Any) -> NDArray[Any]:
    """Return a plain, contiguous and aligned array of that dtype. It is copied only if need be."""
    return np.require(array, dtype, ["C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY"])


def _from_numpy(array: Any) -> Unwrapped:
    missing = None
    # The first test spares a plain array the import of `np.ma`.
    if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
        missing = np.ma.getmaskarray(array)
        array = array.data
    # Strings of varying width get a fixed one, unless some of them may be missing.
    if array.dtype.kind == "T" and not hasattr(array.dtype, "na_object"):
        array = array.astype(f"U{np.char.str_len(array).max(initial=1)}")
    if array.dtype.kind != "U" or not array.size:
        return array, missing
    try:
        return _numpy_texts(array), missing
    except UnicodeDecodeError:
        return array, missing  # read one by one, so that the error names its row


def _numpy_texts(array: Any) -> Texts:
    """Join strings of a fixed width, which numpy keeps as UTF-32 padded with zeros."""
    array = native(array, array.dtype.newbyteorder("="))
    letters = array.view(np.uint32).reshape(len(array), -1)
    lengths = native(np.char.str_len(array), np.int64)
    is_used = np.arange(letters.shape[1]) < lengths[:, None]
    used = letters[is_used].astype("<u4", copy=False)
    joined = str(used.data, "utf-32-le").encode()
    if len(joined) > len(used):
        for first_longer in (0x80, 0x800, 0x10000):
            lengths = lengths + np.count_nonzero(letters >= first_longer, axis=1)
    return Texts(lambda: np.frombuffer(joined, np.uint8), lengths.astype(np.uint32))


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


def _joined_by_polars(pl: Any, texts: Any, lengths: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """polars copies what it joins. In pieces, those copies reuse their memory."""
    joined = np.empty(lengths.sum(dtype=np.int64), np.uint8)
    filled = 0
    for start in range(0, len(texts), _TEXTS_IN_A_PIECE):
        piece = texts.slice(start, _TEXTS_IN_A_PIECE).str.join("").cast(pl.Binary).item() or b""
        joined[filled : filled + len(piece)] = np.frombuffer(piece, np.uint8)
        filled += len(piece)
    return joined


def _from_polars(pl: Any, series: Any, utc: bool) -> Unwrapped:
    dtype = series.dtype
    if dtype == pl.Datetime and dtype.time_zone and not utc:
        series = series.dt.replace_time_zone(None)
    if dtype in (pl.Date, pl.Datetime, pl.Duration):
        return _polars_times(pl, series), None
    missing = series.is_null().to_numpy() if series.null_count() else None
    if _is_polars_text(pl, series):
        texts = series.cast(pl.String)
        lengths = native(texts.str.len_bytes().fill_null(0).to_numpy(), np.uint32)
        return Texts(lambda: _joined_by_polars(pl, texts, lengths), lengths), missing
    is_numpy_integer = dtype.is_integer() and "128" not in str(dtype)
    if dtype == pl.Boolean or dtype.is_float() or is_numpy_integer:
        return series.fill_null(strategy="zero").to_numpy(), missing
    return series.to_list(), None


def _polars_times(pl: Any, series: Any) -> Any:
    """With gaps, this is several times as quick as polars' own conversion."""
    unit = "D" if series.dtype == pl.Date else series.dtype.time_unit
    counts = series.cast(pl.Int64)
    if counts.null_count():
        counts = counts.fill_null(NOT_A_TIME)
    return counts.to_numpy().view(f"m8[{unit}]" if series.dtype == pl.Duration else f"M8[{unit}]")


def _is_polars_text(pl: Any, series: Any) -> bool:
    return series.dtype in (pl.String, pl.Categorical, pl.Enum)


def _numbered_by_polars(series: Any) -> Numbered:
    """A hash of 64 bits stands for each text. polars' own categories take four times as long."""
    codes, first_rows = number_keys(native(series.hash().to_numpy().view(np.int64), np.int64))
    return Numbered(codes, series.gather(first_rows).to_list())


def _numbered_by_arrow(pa: Any, array: Any) -> Numbered | None:
    if str(getattr(array.type, "value_type", array.type)) not in ("string", "large_string"):
        return None
    if pa.types.is_nested(array.type) or getattr(array, "num_chunks", 1) == 0:
        return None
    array = array.dictionary_encode()
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    codes = array.indices.cast(pa.int32()).fill_null(-1).to_numpy()
    return Numbered(codes, array.dictionary.to_pylist())


def _from_arrow(array: Any, utc: bool) -> Unwrapped:
    import pyarrow as pa

    try:
        return _from_arrow_in_bulk(pa, array, utc)
    except (NotImplementedError, pa.ArrowInvalid):
        # Not every pyarrow has a kernel for every type, or a database of time zones.
        return array.to_pylist(), None


def _from_arrow_in_bulk(pa: Any, array: Any, utc: bool) -> Unwrapped:
    if pa.types.is_dictionary(array.type):
        array = _arrow_without_dictionary(pa, array)
    kind = array.type
    missing = array.is_null().to_numpy(zero_copy_only=False) if array.null_count else None
    if str(kind) in ("string", "large_string", "string_view"):
        return _arrow_texts(pa, array), missing
    if pa.types.is_timestamp(kind) and kind.tz and not utc:
        return _arrow_local_times(array), missing
    if pa.types.is_date(kind) or pa.types.is_timestamp(kind) or pa.types.is_duration(kind):
        return array.to_numpy(zero_copy_only=False), missing
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        return array.fill_null(pa.scalar(0).cast(kind)).to_numpy(zero_copy_only=False), missing
    return array.to_pylist(), None


def _arrow_without_dictionary(pa: Any, array: Any) -> Any:
    kind = array.type.value_type
    if str(kind) == "string_view":
        kind = pa.large_string()
    chunks = array.chunks if isinstance(array, pa.ChunkedArray) else [array]
    decoded = [chunk.dictionary.cast(kind).take(chunk.indices) for chunk in chunks]
    return pa.chunked_array(decoded, kind)


def _arrow_texts(pa: Any, array: Any) -> Texts:
    import pyarrow.compute as pc

    texts = array.cast(pa.large_string()).fill_null("")
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    as_one_list = pa.LargeListArray.from_arrays([0, len(texts)], texts)
    joined = pc.binary_join(as_one_list, pa.scalar("", texts.type))[0].as_buffer()
    lengths = pc.binary_length(texts).cast(pa.uint32()).to_numpy()
    return Texts(lambda: np.frombuffer(joined, np.uint8), native(lengths, np.uint32))


def _arrow_local_times(array: Any) -> Any:
    import pyarrow.compute as pc

    offset = _FIXED_OFFSET.fullmatch(array.type.tz)
    if offset is None:
        return pc.local_timestamp(array).to_numpy(zero_copy_only=False)
    # Older versions of pyarrow know zones only by name.
    shift = np.timedelta64(60 * int(offset["hours"]) + int(offset["minutes"]), "m")
    in_utc = array.to_numpy(zero_copy_only=False)
    return in_utc + shift if offset["sign"] == "+" else in_utc - shift
