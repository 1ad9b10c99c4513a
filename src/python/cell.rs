//! One value, from an argument or a column, whichever library made it.

use pyo3::exceptions::PyMemoryError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDate, PyDateAccess, PyDateTime, PyFloat, PyInt, PyString};

use crate::calendar::Day;
use crate::clock::is_blank;
use crate::error::{Result, refusal, shown};

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Missing,
    Text(&'a str),
    Integer(i64),
    /// Never NaN, which is [`Cell::Missing`].
    Float(f64),
    Flag(bool),
    Date(Day),
    /// The name of any other type.
    Other(&'a str),
}

impl Cell<'_> {
    pub fn float(value: f64) -> Self {
        if value.is_nan() { Self::Missing } else { Self::Float(value) }
    }

    pub fn day(days: i64) -> Self {
        if Day(days) == Day::MISSING { Self::Missing } else { Self::Date(Day(days)) }
    }

    /// Whether it is missing, or is text that stands for a blank.
    pub fn is_blank(self) -> bool {
        match self {
            Self::Missing => true,
            Self::Text(text) => is_blank(text),
            _ => false,
        }
    }
}

/// Reads an argument as `field` does.
#[inline]
pub fn argument<T>(value: &Bound<'_, PyAny>, field: impl FnOnce(Cell) -> Result<T>) -> PyResult<T> {
    Ok(with_cell(value, field)??)
}

/// Hands `value` to `field`. The outer error is Python's own, and the inner one is a refusal.
///
/// Only a plain date is read inline, since a loop over `join` spends much of its time here.
#[inline(always)]
pub fn with_cell<T>(
    value: &Bound<'_, PyAny>,
    field: impl FnOnce(Cell) -> Result<T>,
) -> PyResult<Result<T>> {
    let date = |year, month: u8, day: u8| Day::from_ymd(year, month.into(), day.into());
    let day = if let Ok(plain) = value.cast_exact::<PyDate>() {
        date(plain.get_year(), plain.get_month(), plain.get_day())
    } else if let Ok(plain) = value.cast_exact::<PyDateTime>() {
        date(plain.get_year(), plain.get_month(), plain.get_day())
    } else {
        None
    };
    match day {
        Some(day) => Ok(field(Cell::Date(day))),
        None => with_other_cell(value, field),
    }
}

#[inline(never)]
fn with_other_cell<T>(
    value: &Bound<'_, PyAny>,
    field: impl FnOnce(Cell) -> Result<T>,
) -> PyResult<Result<T>> {
    if let Ok(text) = value.cast::<PyString>() {
        return Ok(match text.to_str() {
            Ok(text) => field(Cell::Text(text)),
            Err(error) if error.is_instance_of::<PyMemoryError>(value.py()) => return Err(error),
            Err(_) => Err(refusal!("{} is not valid Unicode", shown(&text.to_string_lossy()))),
        });
    }
    if let Some(cell) = builtin_number(value) {
        return Ok(field(cell));
    }
    let type_name = value.get_type().name()?;
    let type_name = type_name.to_str()?;
    if let Some(inner) = arrow_scalar_value(value, type_name)? {
        return with_cell(&inner, field);
    }
    Ok(field(library_value(value, type_name)?))
}

/// The plain Python value of a pyarrow scalar, or `None` for anything else.
pub fn arrow_scalar_value<'py>(
    value: &Bound<'py, PyAny>,
    type_name: &str,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    if type_name.ends_with("Scalar") && value.hasattr("as_py")? {
        Ok(Some(value.call_method0("as_py")?))
    } else {
        Ok(None)
    }
}

/// A `datetime64` or `timedelta64` as a count of the units of `dtype`.
pub fn numpy_count(value: &Bound<'_, PyAny>, dtype: &str) -> PyResult<i64> {
    let astype = intern!(value.py(), "astype");
    value.call_method1(astype, (dtype,))?.call_method1(astype, ("int64",))?.extract()
}

fn builtin_number(value: &Bound<'_, PyAny>) -> Option<Cell<'static>> {
    if value.is_none() {
        Some(Cell::Missing)
    } else if let Ok(flag) = value.cast::<PyBool>() {
        Some(Cell::Flag(flag.is_true()))
    } else if value.is_instance_of::<PyInt>() || value.is_instance_of::<PyFloat>() {
        number(value)
    } else {
        None
    }
}

fn number(value: &Bound<'_, PyAny>) -> Option<Cell<'static>> {
    if let Ok(float) = value.cast::<PyFloat>() {
        return Some(Cell::float(float.value()));
    }
    if let Ok(integer) = value.extract() {
        return Some(Cell::Integer(integer));
    }
    if let Ok(float) = value.extract() {
        return Some(Cell::float(float));
    }
    // An int that is too large even for a float counts as infinite.
    value.is_instance_of::<PyInt>().then_some(Cell::Float(f64::INFINITY))
}

/// A whole `Decimal` is read as an int, since a float would round a large one.
fn decimal(value: &Bound<'_, PyAny>) -> PyResult<Cell<'static>> {
    let cell = match value.py().get_type::<PyInt>().call1((value,)) {
        Ok(whole) if whole.eq(value)? => number(&whole),
        _ => number(value),
    };
    Ok(cell.unwrap_or(Cell::Missing))
}

/// Recognises the values of numpy, pandas and the like, without importing those.
fn library_value<'a>(value: &Bound<'_, PyAny>, type_name: &'a str) -> PyResult<Cell<'a>> {
    let py = value.py();
    Ok(match type_name {
        "NaTType" | "NAType" | "MaskedConstant" => Cell::Missing,
        "bool" | "bool_" => Cell::Flag(value.is_truthy()?),
        "datetime64" => match value.getattr("dtype")?.str()?.to_str()? {
            "datetime64[Y]" | "datetime64[M]" => Cell::Other("a datetime64 of years or months"),
            _ => Cell::day(numpy_count(value, "datetime64[D]")?),
        },
        "timedelta64" | "complex64" | "complex128" | "ndarray" | "bytes_" => Cell::Other(type_name),
        "Decimal" => decimal(value)?,
        // A subclass, such as Timestamp, may keep its true year apart from the base's.
        _ if value.is_instance_of::<PyDate>() => {
            let year = value.getattr(intern!(py, "year"))?.extract()?;
            let month = value.getattr(intern!(py, "month"))?.extract()?;
            let day = value.getattr(intern!(py, "day"))?.extract()?;
            Cell::Date(Day::from_ymd(year, month, day).unwrap_or(Day(i64::MAX)))
        }
        _ => number(value).unwrap_or(Cell::Other(type_name)),
    })
}
