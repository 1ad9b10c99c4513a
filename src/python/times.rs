//! A column of times. Every caller reads it with [`TimeColumn::read`]; the rules are in `clock`.

use std::borrow::Cow;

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
use crate::clock::{Dates, Kind, LogFormat, Moments, Times, VisitTimes};
use crate::error::{refusal, refuse_any};
use crate::memory::owned;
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
    counts: PyReadonlyArray1<'py, i64>,
    utc: Option<PyReadonlyArray1<'py, i64>>,
    unit: PyBackedStr,
}

/// What a column is read for, which decides what its cells may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    OneKind,
    Lengths,
    Log,
}

impl TimeColumn<'_> {
    /// `what` names one value in a message, as "arrival time" does.
    pub fn read<'a>(
        &self,
        purpose: Purpose,
        what: &'a str,
        log_format: Option<&PyLogFormat>,
    ) -> PyResult<Times<'a>> {
        let (py, mut times) = match self {
            Self::Array(array) => (array.counts.py(), array.read(what)?),
            Self::Cells(column) if column.is_array_of_numbers() => {
                (column.py(), Times::new(Kind::Number, numbers(column, what)?, what))
            }
            Self::Cells(column) => (column.py(), read_cells(column, purpose, what, log_format)?),
        };
        let Some(PyLogFormat(log_format)) = log_format else { return Ok(times) };
        times.blank_markers(log_format)?;
        if purpose == Purpose::Log {
            times = long_call(py, |pace| times.of_a_log(pace))?;
            // Off its stand-in date, a time of day may turn out to be a marker.
            times.blank_markers(log_format)?;
        }
        Ok(times)
    }
}

fn read_cells<'a>(
    column: &Column,
    purpose: Purpose,
    what: &'a str,
    log_format: Option<&PyLogFormat>,
) -> PyResult<Times<'a>> {
    let parts = match log_format {
        Some(log_format) => column.read_in_parts(
            |part, cell| log_format.read_into(part, cell, what),
            |part, value| log_format.read_object_into(part, value, what),
        ),
        None => column.read_in_parts(
            |part: &mut Moments, cell| part.push(moment::from_cell(cell, what)?),
            |part, value| Ok(moment::from_object(value, what)?.and_then(|each| part.push(each))),
        ),
    }?;
    long_call(column.py(), |pace| {
        let moments = Moments::joined(parts, pace)?;
        match purpose {
            Purpose::OneKind => Times::from_moments(moments, what, pace),
            Purpose::Lengths => Times::from_lengths(moments, what, pace),
            Purpose::Log => Times::from_log_moments(moments, what, pace),
        }
    })
}

impl TimeArray<'_> {
    fn read<'a>(&self, what: &'a str) -> PyResult<Times<'a>> {
        let kind = match &*self.kind {
            "timestamps" => Kind::Timestamp,
            "dates" => Kind::Date,
            "durations" => Kind::Duration,
            kind => return Err(PyValueError::new_err(format!("no times are of kind {kind}"))),
        };
        let mut times = Times::new(kind, micros(&self.counts, &self.unit)?, what);
        if let Some(utc) = &self.utc {
            times.set_zone(micros(utc, &self.unit)?);
        }
        Ok(times)
    }
}

/// Copies an array of numbers, with NaN for those that are missing.
fn numbers(column: &Column, what: &str) -> PyResult<Vec<f64>> {
    if let Some(array) = column.unmasked("floats")? {
        let elements = Elements::of(&array)?;
        return long_call(column.py(), |pace| elements.map(pace, |number| number));
    }
    column.read(|cell| match cell {
        Cell::Missing => Ok(f64::NAN),
        _ => cell.number(what),
    })
}

/// Converts numpy's counts of time to whole microseconds, with NaN for NaT.
fn micros(counts: &PyReadonlyArray1<i64>, unit: &str) -> PyResult<Vec<f64>> {
    let elements = Elements::of(counts)?;
    let known = |count, micros: f64| if count == NOT_A_TIME { f64::NAN } else { micros };
    let in_one = match unit {
        "s" => 1e6,
        "ms" => 1e3,
        _ => 1.0,
    };
    long_call(counts.py(), |pace| match unit {
        "ns" => elements.map(pace, |count| known(count, count.div_euclid(1000) as f64)),
        _ => elements.map(pace, |count| known(count, count as f64 * in_one)),
    })
}

/// A `suavez._columns.times.WrittenTimes`.
#[derive(FromPyObject)]
pub struct WrittenTimes<'py> {
    are_timestamps: bool,
    micros: PyReadonlyArray1<'py, f64>,
    offsets: Option<PyReadonlyArray1<'py, f64>>,
}

impl<'py> WrittenTimes<'py> {
    fn times(&self, rows: usize) -> PyResult<Times<'_>> {
        let values = self.micros.as_slice()?;
        check_lengths(&[("arrived", rows), ("another column of times", values.len())])?;
        let kind = if self.are_timestamps { Kind::Timestamp } else { Kind::TimeOfDay };
        let mut times = Times::new(kind, values, "time");
        if let Some(offsets) = &self.offsets {
            times.offsets = Some(offsets.as_slice()?.into());
        }
        Ok(times)
    }
}

/// Makes an array of the instants that came of that column. If they are its own, they share one.
fn instants<'py>(
    py: Python<'py>,
    values: Cow<[f64]>,
    written: Option<&WrittenTimes<'py>>,
) -> PyResult<Floats<'py>> {
    match (values, written) {
        (Cow::Borrowed(_), Some(written)) => Ok(Bound::clone(&written.micros)),
        (values, _) => Ok(owned(values)?.into_pyarray(py)),
    }
}

/// Return the fields of a `WrittenTimes`. `what` names one value in a message.
#[pyfunction]
pub fn read_times<'py>(
    py: Python<'py>,
    column: TimeColumn,
    what: &str,
    log_format: &PyLogFormat,
) -> PyResult<(bool, Floats<'py>, Option<Floats<'py>>)> {
    let times = column.read(Purpose::Log, what, Some(log_format))?;
    let are_timestamps = times.kind() == Kind::Timestamp;
    let offsets = times.offsets.map(owned).transpose()?.map(|offsets| offsets.into_pyarray(py));
    Ok((are_timestamps, owned(times.values)?.into_pyarray(py), offsets))
}

/// Return days since 1970, with numpy's missing time for a blank.
#[pyfunction]
pub fn read_dates<'py>(
    py: Python<'py>,
    column: Column,
    what: &str,
    log_format: &PyLogFormat,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let days = column.read(|cell| {
        if log_format.is_blank_cell(cell) {
            return Ok(NOT_A_TIME);
        }
        let day = log_format.date(cell, what)?;
        day.date().map(|_| day.0)
    })?;
    Ok(days.into_pyarray(py))
}

/// The dates of the arrivals: one for all, or what [`read_dates`] returned.
#[derive(FromPyObject)]
pub enum DateColumn<'py> {
    One(NaiveDate),
    Each(PyReadonlyArray1<'py, i64>),
}

/// Return the fields of a `suavez._visits.reading.times.LogTimes`, by name.
#[pyfunction]
pub fn place_times<'py>(
    py: Python<'py>,
    arrived: WrittenTimes<'py>,
    date: Option<DateColumn>,
    called: Option<WrittenTimes<'py>>,
    ended: Option<WrittenTimes<'py>>,
    log_format: &PyLogFormat,
) -> PyResult<Bound<'py, PyDict>> {
    let rows = arrived.micros.as_slice()?.len();
    let dates = match &date {
        None => Dates::Unknown,
        Some(DateColumn::One(date)) => Dates::One((*date).into()),
        Some(DateColumn::Each(days)) => {
            let days = days.as_slice()?;
            check_lengths(&[("arrived", rows), ("date", days.len())])?;
            Dates::Each(days)
        }
    };
    let arrivals = arrived.times(rows)?;
    let calls = called.as_ref().map(|called| called.times(rows)).transpose()?;
    let ends = ended.as_ref().map(|ended| ended.times(rows)).transpose()?;
    let times = long_call(py, |pace| {
        VisitTimes::new(arrivals, &dates, [calls, ends], &log_format.0, pace)
    })?;
    let fields = PyDict::new(py);
    fields.set_item("arrived", instants(py, times.arrived, Some(&arrived))?)?;
    fields.set_item("called", instants(py, times.called, called.as_ref())?)?;
    fields.set_item("ended", instants(py, times.ended, ended.as_ref())?)?;
    fields.set_item("clock_shifts", times.clock_shifts.map(|shifts| shifts.into_pyarray(py)))?;
    let names = ["arrived", "called", "ended"].into_iter().zip(times.are_times_of_day);
    let times_of_day = names.filter_map(|(name, is_so)| is_so.then_some(name));
    fields.set_item("times_of_day", Vec::from_iter(times_of_day))?;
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
    let arrivals = column.read(Purpose::OneKind, "arrival time", None)?;
    let dates = match arrivals.kind() {
        Kind::Missing | Kind::Number | Kind::Duration => {
            return Ok((arrivals.minutes()?.into_pyarray(py), false));
        }
        Kind::TimeOfDay | Kind::TimeWithoutSeconds => Dates::One(day.into()),
        Kind::Date | Kind::Timestamp => Dates::Unknown,
    };
    let log_format = LogFormat::new(DateOrder::DayFirst);
    let times = long_call(py, |pace| {
        let arrivals = arrivals.of_a_log(pace)?;
        let is_missing = |_, time: f64| time.is_nan();
        refuse_any(&arrivals.values, is_missing, |_| refusal!("the arrival time is missing"))?;
        VisitTimes::new(arrivals, &dates, [None, None], &log_format, pace)
    })?;
    Ok((owned(times.arrived)?.into_pyarray(py), true))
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
    Ok(column.read(Purpose::Lengths, what, log_format)?.minutes()?.into_pyarray(py))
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
