//! One Python value as a [`Moment`].

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDateTime, PyDelta, PyDeltaAccess, PyTime, PyTimeAccess};

use super::cell::{Cell, arrow_scalar_value, numpy_count, with_cell};
use crate::clock::{Moment, Span, Time};
use crate::error::{Error, Result};

/// How numpy writes a missing timestamp or duration.
pub const NOT_A_TIME: i64 = i64::MIN;

/// Reads an `at` argument, which may be left out or blank.
#[inline]
pub fn optional_moment(value: Option<&Bound<'_, PyAny>>) -> PyResult<Option<Moment>> {
    let Some(value) = value else { return Ok(None) };
    let moment = from_object(value, "time")??;
    Ok(if moment == Moment::Missing { None } else { Some(moment) })
}

/// Reads an argument that must be a time of day.
pub fn time_of_day(value: &Bound<'_, PyAny>, what: &str) -> PyResult<Span> {
    Ok(from_object(value, what)??.time_of_day(what)?)
}

pub fn from_cell(cell: Cell, what: &str) -> Result<Moment> {
    match cell {
        Cell::Missing => Ok(Moment::Missing),
        Cell::Text(text) => Moment::parse(text, what),
        Cell::Date(day) => Ok(Moment::Date(day)),
        _ => cell.number(what).map(Moment::Minutes),
    }
}

/// The outer error is Python's own, and the inner one is a refusal.
pub fn from_object(value: &Bound<'_, PyAny>, what: &str) -> PyResult<Result<Moment>> {
    // A cell keeps only the date of a timestamp, and knows no time of day or duration.
    let as_cell = with_cell(value, |cell| from_cell(cell, what))?;
    if !matches!(as_cell, Ok(Moment::Date(_)) | Err(Error::Type(_))) {
        return Ok(as_cell);
    }
    if let Ok(Moment::Date(day)) = as_cell
        && let Ok(stamp) = value.cast::<PyDateTime>()
    {
        return Ok(Ok(Moment::Stamp(Time::midnight(day) + since_midnight(stamp), offset(value)?)));
    }
    if let Ok(time) = value.cast::<PyTime>() {
        let since_midnight = since_midnight(time);
        return Ok(Ok(Moment::Clock { since_midnight, has_seconds: true, offset: offset(value)? }));
    }
    if let Ok(delta) = value.cast::<PyDelta>() {
        return Ok(Ok(Moment::Duration(duration(delta))));
    }
    let type_name = value.get_type().name()?;
    let type_name = type_name.to_str()?;
    if let Some(inner) = arrow_scalar_value(value, type_name)? {
        return from_object(&inner, what);
    }
    Ok(match type_name {
        "datetime64" => {
            let since_1970 = Span::of(0, numpy_count(value, "M8[us]")?);
            Ok(Moment::Stamp(Time::ZERO + since_1970, None))
        }
        "timedelta64" => match numpy_count(value, "m8[us]")? {
            NOT_A_TIME => Ok(Moment::Missing),
            micros => Ok(Moment::Duration(Span::of(0, micros))),
        },
        _ => as_cell,
    })
}

fn offset(time: &Bound<'_, PyAny>) -> PyResult<Option<Span>> {
    let offset = time.call_method0(intern!(time.py(), "utcoffset"))?;
    Ok(offset.cast::<PyDelta>().ok().map(duration))
}

fn duration(delta: &Bound<'_, PyDelta>) -> Span {
    let seconds = 86_400 * i64::from(delta.get_days()) + i64::from(delta.get_seconds());
    Span::of(seconds, delta.get_microseconds().into())
}

fn since_midnight(time: &impl PyTimeAccess) -> Span {
    let minutes = 60 * i64::from(time.get_hour()) + i64::from(time.get_minute());
    Span::of(60 * minutes + i64::from(time.get_second()), time.get_microsecond().into())
}
