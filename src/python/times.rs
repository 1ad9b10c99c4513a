//! A column of times. Every caller reads it with [`TimeColumn::read`]; the rules are in `clock`.

use chrono::NaiveDate;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyDict;

use super::array::Elements;
use super::cell::{Cell, argument};
use super::column::{Column, check_lengths};
use super::format::PyLogFormat;
use super::long_call::long_call;
use super::moment::{self, NOT_A_TIME};
use crate::clock::{Dates, Form, Kind, LogFormat, Times, VisitTimes};
use crate::text::dates::DateOrder;

type Floats<'py> = Bound<'py, PyArray1<f64>>;

/// A `suavez._columns.times.TimeColumn`.
#[derive(FromPyObject)]
pub enum TimeColumn<'py> {
    Cells(Column<'py>),
    Array(TimeArray<'py>),
}

/// A `suavez._columns.times.TimeArray`.
#[derive(FromPyObject)]
pub struct TimeArray<'py> {
    kind: PyBackedStr,
    micros: PyReadonlyArray1<'py, i64>,
    utc: Option<PyReadonlyArray1<'py, i64>>,
}

impl TimeColumn<'_> {
    /// `what` names one value in a message, as "arrival time" does.
    pub fn read<'a>(&self, what: &'a str, log_format: Option<&PyLogFormat>) -> PyResult<Times<'a>> {
        let mut times = match self {
            Self::Array(array) => array.read(what)?,
            Self::Cells(column) if column.is_array_of_numbers() => {
                Times::new(Kind::Number, numbers(column, what)?, what)
            }
            Self::Cells(column) => {
                let moments = match log_format {
                    Some(log_format) => column.read_either(
                        |cell| log_format.moment(cell, what),
                        |value| log_format.moment_of_object(value, what),
                    ),
                    None => column.read_either(
                        |cell| moment::from_cell(cell, what),
                        |value| moment::from_object(value, what),
                    ),
                }?;
                long_call(column.py(), |pace| Times::from_moments(&moments, what, pace))?
            }
        };
        if let Some(log_format) = log_format {
            times.blank_markers(&log_format.0);
        }
        Ok(times)
    }
}

impl TimeArray<'_> {
    fn read<'a>(&self, what: &'a str) -> PyResult<Times<'a>> {
        let kind = match &*self.kind {
            "timestamps" => Kind::Timestamp,
            "dates" => Kind::Date,
            "durations" => Kind::Duration,
            kind => return Err(PyValueError::new_err(format!("no times are of kind {kind}"))),
        };
        let mut times = Times::new(kind, floats(&self.micros)?, what);
        if let Some(utc) = &self.utc {
            times.set_zone(floats(utc)?);
        }
        Ok(times)
    }
}

/// Copies an array of numbers, with NaN for those that are missing.
fn numbers(column: &Column, what: &str) -> PyResult<Vec<f64>> {
    if let Some(array) = column.unmasked("floats")? {
        let elements = Elements::of(&array)?;
        return long_call(column.py(), |pace| pace.map(elements.iter(), Ok));
    }
    column.read(|cell| match cell {
        Cell::Missing => Ok(f64::NAN),
        _ => cell.number(what),
    })
}

/// Copies numpy's counts of time, with NaN for NaT.
fn floats(counts: &PyReadonlyArray1<i64>) -> PyResult<Vec<f64>> {
    let elements = Elements::of(counts)?;
    let float = |count| Ok(if count == NOT_A_TIME { f64::NAN } else { count as f64 });
    long_call(counts.py(), |pace| pace.map(elements.iter(), float))
}

/// The `date` of `Visits.from_frame`.
#[derive(FromPyObject)]
pub enum DateColumn<'py> {
    Each(Column<'py>),
    One(NaiveDate),
}

/// Return the fields of a `suavez._visits.reading.times.LogTimes`, by name.
#[pyfunction]
#[pyo3(signature = (arrived, date, log_format, *, called = None, ended = None))]
pub fn read_visit_times<'py>(
    py: Python<'py>,
    arrived: TimeColumn,
    date: Option<DateColumn>,
    log_format: &PyLogFormat,
    called: Option<TimeColumn>,
    ended: Option<TimeColumn>,
) -> PyResult<Bound<'py, PyDict>> {
    let arrivals = arrived.read("arrival time", Some(log_format))?;
    let rows = arrivals.rows();
    let check_length = |name: &str, length| check_lengths(&[("arrived", rows), (name, length)]);
    let dates = match date {
        None => Dates::Unknown,
        Some(DateColumn::One(date)) => Dates::One(date.into()),
        Some(DateColumn::Each(column)) => {
            let days = column.read(|cell| log_format.date(cell, "date"))?;
            check_length("date", days.len())?;
            Dates::Each(days)
        }
    };
    let mut times = long_call(py, |pace| VisitTimes::new(arrivals, &dates, &log_format.0, pace))?;
    if let Some(called) = called {
        let calls = called.read("call time", Some(log_format))?;
        check_length("the calls", calls.rows())?;
        long_call(py, |pace| times.set_calls(calls, pace))?;
    }
    if let Some(ended) = ended {
        let ends = ended.read("end time", Some(log_format))?;
        check_length("the ends", ends.rows())?;
        long_call(py, |pace| times.set_ends(ends, pace))?;
    }
    let shifts = long_call(py, |_| times.put_in_standard_time())?;
    let forms = times.forms.map(|form| match form {
        Form::Empty => "empty",
        Form::TimesOfDay => "times of day",
        Form::Timestamps => "timestamps",
        Form::ZonedTimestamps => "zoned timestamps",
    });
    let fields = PyDict::new(py);
    fields.set_item("arrived", times.arrived.into_pyarray(py))?;
    fields.set_item("called", times.called.into_pyarray(py))?;
    fields.set_item("ended", times.ended.into_pyarray(py))?;
    fields.set_item("clock_shifts", shifts.map(|shifts| shifts.into_pyarray(py)))?;
    fields.set_item("forms", forms)?;
    fields.set_item("lacks_dates", times.lacks_dates)?;
    fields.set_item("rows_off_their_date", times.rows_off_their_date.into_pyarray(py))?;
    Ok(fields)
}

/// Return arrivals as minutes if they are lengths of time, or else as instants, and whether they
/// are instants. Times of day are on `day`.
#[pyfunction]
pub fn read_arrivals<'py>(
    py: Python<'py>,
    column: TimeColumn,
    day: NaiveDate,
) -> PyResult<(Floats<'py>, bool)> {
    let arrivals = column.read("arrival time", None)?;
    let dates = match arrivals.kind() {
        Kind::Missing | Kind::Number | Kind::Duration => {
            return Ok((arrivals.minutes()?.into_pyarray(py), false));
        }
        Kind::TimeOfDay | Kind::TimeWithoutSeconds => Dates::One(day.into()),
        Kind::Date | Kind::Timestamp => Dates::Unknown,
    };
    let log_format = LogFormat::new(DateOrder::DayFirst);
    let mut times = long_call(py, |pace| VisitTimes::new(arrivals, &dates, &log_format, pace))?;
    times.put_in_standard_time()?;
    Ok((times.arrived.into_pyarray(py), true))
}

/// Return lengths of time in minutes. NaN is missing. `what` names one value in a message.
#[pyfunction]
#[pyo3(signature = (column, what, log_format = None))]
pub fn read_minutes<'py>(
    py: Python<'py>,
    column: TimeColumn,
    what: &str,
    log_format: Option<&PyLogFormat>,
) -> PyResult<Floats<'py>> {
    Ok(column.read(what, log_format)?.minutes()?.into_pyarray(py))
}

/// Return a time of day in minutes since midnight.
#[pyfunction]
pub fn time_of_day(value: &Bound<'_, PyAny>, what: &str) -> PyResult<f64> {
    Ok(moment::time_of_day(value, what)?.minutes())
}

/// Return one date, from anything that a column of dates may hold.
#[pyfunction]
pub fn read_date(value: &Bound<'_, PyAny>, what: &str) -> PyResult<NaiveDate> {
    argument(value, |cell| cell.date(what)?.date())
}
