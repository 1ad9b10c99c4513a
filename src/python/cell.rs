//! One value, from an argument or a column, and the field that it may stand for.

use std::sync::Arc;

use pyo3::exceptions::PyMemoryError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDate, PyDateAccess, PyDateTime, PyFloat, PyInt, PyString};

use crate::calendar::{Day, completed_years};
use crate::error::{Error, Result, refusal, shown};
use crate::lifeboat::fields;
use crate::memory::shared_str;
use crate::sbc::{checked_deaths, checked_shock};
use crate::text::{check_length, dates, label, numbers, trim};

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

/// Reads an argument as `field` does.
#[inline]
pub fn argument<T>(value: &Bound<'_, PyAny>, field: impl FnOnce(Cell) -> Result<T>) -> PyResult<T> {
    Ok(with_cell(value, field)??)
}

/// Hands `value` to `field`. The outer error is Python's own, the inner one a refusal.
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
    if type_name.to_str()?.ends_with("Scalar") && value.hasattr("as_py")? {
        return with_cell(&value.call_method0("as_py")?, field);
    }
    Ok(field(library_value(value, type_name.to_str()?)?))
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
    let too_large = || value.is_instance_of::<PyInt>().then_some(f64::INFINITY);
    let float = || value.extract().ok().or_else(too_large).map(Cell::float);
    value.extract().ok().map(Cell::Integer).or_else(float)
}

/// Values of numpy, pandas and the like, recognised without importing them.
fn library_value<'a>(value: &Bound<'_, PyAny>, type_name: &'a str) -> PyResult<Cell<'a>> {
    let py = value.py();
    Ok(match type_name {
        "NaTType" | "NAType" | "MaskedConstant" => Cell::Missing,
        "bool" | "bool_" => Cell::Flag(value.is_truthy()?),
        "datetime64" => match value.getattr("dtype")?.str()?.to_str()? {
            "datetime64[Y]" | "datetime64[M]" => Cell::Other("a datetime64 of years or months"),
            _ => {
                let days = value.call_method1(intern!(py, "astype"), ("datetime64[D]",))?;
                Cell::day(days.call_method1(intern!(py, "astype"), ("int64",))?.extract()?)
            }
        },
        "timedelta64" | "complex64" | "complex128" | "ndarray" | "bytes_" => Cell::Other(type_name),
        // Not through a float, which would round a large whole one.
        "Decimal" => match py.get_type::<PyInt>().call1((value,)) {
            Ok(whole) if whole.eq(value)? => number(&whole),
            _ => number(value),
        }
        .unwrap_or(Cell::Missing),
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

/// Trimmed, and within the limit that it would have in a text.
fn short(text: &str) -> Result<&str> {
    let text = trim(text);
    check_length(text).map(|()| text)
}

impl Cell<'_> {
    pub fn float(value: f64) -> Self {
        if value.is_nan() { Self::Missing } else { Self::Float(value) }
    }

    pub fn day(days: i64) -> Self {
        if Day(days) == Day::MISSING { Self::Missing } else { Self::Date(Day(days)) }
    }

    #[inline]
    pub fn date(self, what: &str) -> Result<Day> {
        match self {
            Self::Date(day) => Ok(day),
            Self::Text(text) => dates::parse(text, what),
            Self::Integer(_) | Self::Float(_) => Err(self.wrong_type(
                what,
                "a date, or a string such as \"21/10/2011\" or \"20111021\" (read a column of \
                 digits with dtype=str)",
            )),
            _ => Err(self.unfit(what, "a date, or a string such as \"21/10/2011\"")),
        }
    }

    pub fn label(self, what: &str) -> Result<Arc<str>> {
        match self {
            Self::Text(text) => shared_str(label(text, what)?),
            _ => Err(self.unfit(what, "a string")),
        }
    }

    pub fn is_woman(self) -> Result<bool> {
        match self {
            Self::Text(text) => fields::is_woman(short(text)?),
            _ => Err(self.unfit("sex", "\"F\" or \"M\"")),
        }
    }

    pub fn is_yes(self, what: &str) -> Result<bool> {
        match self {
            Self::Flag(flag) => Ok(flag),
            Self::Text(text) => fields::is_yes(short(text)?, what),
            Self::Integer(number) => fields::is_yes(&number.to_string(), what),
            Self::Float(number) => fields::is_yes(&number.to_string(), what),
            _ => Err(self.unfit(&format!("{what} field"), "True or False")),
        }
    }

    pub fn age(self) -> Result<u8> {
        completed_years(self.number("age")?)
    }

    pub fn shock(self) -> Result<f64> {
        checked_shock(self.number("shock")?)
    }

    pub fn deaths(self) -> Result<u64> {
        let what = "number of deaths";
        match self {
            Self::Integer(deaths) => checked_deaths(deaths.into()),
            Self::Float(deaths) if deaths.trunc() == deaths => checked_deaths(deaths as i128),
            Self::Float(deaths) => Err(refusal!("the {what} {deaths} is not a whole number")),
            Self::Text(text) => numbers::whole(short(text)?, what),
            _ => Err(self.unfit(what, "a whole number")),
        }
    }

    /// An integer argument; one beyond 64 bits comes out as the nearest that fits.
    pub fn integer(self, what: &str) -> Result<i64> {
        match self {
            Self::Integer(number) => Ok(number),
            Self::Float(huge) if huge.abs() >= i64::MAX as f64 => Ok(huge as i64),
            _ => Err(self.wrong_type(what, "an integer")),
        }
    }

    /// Refuses text. A column of numbers may have been read as text; an argument was typed so.
    pub fn numeric(self, what: &str) -> Result<Self> {
        if let Self::Text(_) = self { Err(self.wrong_type(what, "a number")) } else { Ok(self) }
    }

    #[inline(always)]
    pub fn number(self, what: &str) -> Result<f64> {
        match self {
            Self::Integer(number) => Ok(number as f64),
            Self::Float(number) => Ok(number),
            Self::Text(text) => numbers::decimal(short(text)?, what),
            _ => Err(self.unfit(what, "a number")),
        }
    }

    #[cold]
    fn unfit(self, what: &str, expected: &str) -> Error {
        match self {
            Self::Missing => refusal!("the {what} is missing"),
            _ => self.wrong_type(what, expected),
        }
    }

    #[cold]
    fn wrong_type(self, what: &str, expected: &str) -> Error {
        let found = match self {
            Self::Missing => "a missing value",
            Self::Text(_) => "str",
            Self::Integer(_) => "int",
            Self::Float(_) => "float",
            Self::Flag(_) => "bool",
            Self::Date(_) => "date",
            Self::Other(name) => name,
        };
        Error::wrong_type(format_args!("the {what} must be {expected}, not {found}"))
    }
}
