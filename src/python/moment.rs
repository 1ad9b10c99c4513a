//! Times, from an argument or a column.

use numpy::IntoPyArray;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDateTime, PyDelta, PyDeltaAccess, PyTime, PyTimeAccess};

use super::cell::{Cell, with_cell};
use super::column::Column;
use super::long_call::let_python_run_at;
use crate::clock::{Moment, Span, Time};
use crate::error::{Error, Place, Result};
use crate::pace::Pace;

/// Reads an argument.
pub fn moment(value: &Bound<'_, PyAny>, what: &str) -> PyResult<Moment> {
    Ok(read(value, what)??)
}

/// An argument that may be left out.
#[inline]
pub fn optional_moment(value: Option<&Bound<'_, PyAny>>) -> PyResult<Option<Moment>> {
    let moment = value.map(|value| moment(value, "time")).transpose()?;
    Ok(moment.filter(|moment| *moment != Moment::Missing))
}

fn duration(delta: &Bound<'_, PyDelta>) -> Span {
    let seconds = 86_400 * i64::from(delta.get_days()) + i64::from(delta.get_seconds());
    Span::of(seconds, delta.get_microseconds().into())
}

fn since_midnight(time: &impl PyTimeAccess) -> Span {
    let [hour, minute, second] =
        [time.get_hour(), time.get_minute(), time.get_second()].map(i64::from);
    Span::of(3600 * hour + 60 * minute + second, time.get_microsecond().into())
}

/// The outer error is Python's own, the inner one a refusal.
fn read(value: &Bound<'_, PyAny>, what: &str) -> PyResult<Result<Moment>> {
    let py = value.py();
    let plain = with_cell(value, |cell| from_cell(cell, what))?;
    if !matches!(plain, Ok(Moment::Date(_)) | Err(Error::Type(_))) {
        return Ok(plain);
    }
    if let (Ok(stamp), Ok(Moment::Date(day))) = (value.cast::<PyDateTime>(), &plain) {
        let offset = stamp.call_method0(intern!(py, "utcoffset"))?;
        let offset = offset.cast::<PyDelta>().ok().map(duration);
        return Ok(Ok(Moment::Stamp(Time::midnight(*day) + since_midnight(stamp), offset)));
    }
    if let Ok(time) = value.cast::<PyTime>() {
        return Ok(Ok(Moment::Clock { since_midnight: since_midnight(time), has_seconds: true }));
    }
    if let Ok(delta) = value.cast::<PyDelta>() {
        return Ok(Ok(Moment::Duration(duration(delta))));
    }
    let micros = |unit: &str| -> PyResult<i64> {
        value.call_method1("astype", (unit,))?.call_method1("astype", ("int64",))?.extract()
    };
    Ok(match value.get_type().name()?.to_str()? {
        "datetime64" => Ok(Moment::Stamp(Time::ZERO + Span::of(0, micros("M8[us]")?), None)),
        "timedelta64" => match micros("m8[us]")? {
            i64::MIN => Ok(Moment::Missing),
            micros => Ok(Moment::Duration(Span::of(0, micros))),
        },
        name if name.ends_with("Scalar") && value.hasattr("as_py")? => {
            return read(&value.call_method0("as_py")?, what);
        }
        _ => plain,
    })
}

fn from_cell(cell: Cell, what: &str) -> Result<Moment> {
    match cell {
        Cell::Missing => Ok(Moment::Missing),
        Cell::Text(text) => Moment::parse(text, what),
        Cell::Date(day) => Ok(Moment::Date(day)),
        _ => cell.number(what).map(Moment::Minutes),
    }
}

/// [`Column::read`], except that an object comes whole to `from_object`, not as a [`Cell`].
pub fn read_whole<'py, T: Send>(
    column: &Bound<'py, PyAny>,
    from_cell: impl Fn(Cell) -> Result<T> + Sync,
    from_object: impl Fn(&Bound<'py, PyAny>) -> PyResult<Result<T>>,
) -> PyResult<Vec<T>> {
    if column.getattr("kind")?.ne("objects")? {
        return column.extract::<Column>()?.read(from_cell);
    }
    let mut all = Vec::new();
    for (row, value) in column.getattr("values")?.try_iter()?.enumerate() {
        all.try_reserve(1).map_err(Error::from)?;
        all.push(from_object(&value?)?.map_err(|error| error.at(Place::Row(row)))?);
        let_python_run_at(column.py(), row)?;
    }
    Ok(all)
}

/// Each row's kind, numbered as `suavez._tables.times.Kind` is; its value, in minutes if it is a
/// plain number and otherwise in microseconds; and its offset from UTC. NaN is none.
#[pyfunction]
fn read_times<'py>(column: &Bound<'py, PyAny>, what: &str) -> PyResult<[Bound<'py, PyAny>; 3]> {
    let (py, pace) = (column.py(), Pace::uninterrupted());
    let moments = read_whole(column, |cell| from_cell(cell, what), |value| read(value, what))?;
    let split = |moment: &Moment| match *moment {
        Moment::Missing => (0_u8, f64::NAN, None),
        Moment::Minutes(minutes) => (1, minutes, None),
        Moment::Duration(span) => (2, span.micros(), None),
        Moment::Clock { since_midnight, has_seconds } => {
            (3 + u8::from(!has_seconds), since_midnight.micros(), None)
        }
        Moment::Date(day) => (5, Time::midnight(day).micros(), None),
        Moment::Stamp(time, offset) => (6, time.micros(), offset),
    };
    let kinds = pace.map(&moments, |moment| Ok(split(moment).0))?;
    let values = pace.map(&moments, |moment| Ok(split(moment).1))?;
    let offsets =
        pace.map(&moments, |moment| Ok(split(moment).2.map_or(f64::NAN, Span::micros)))?;
    Ok([
        kinds.into_pyarray(py).into_any(),
        values.into_pyarray(py).into_any(),
        offsets.into_pyarray(py).into_any(),
    ])
}

/// A time of day, in minutes since midnight.
#[pyfunction]
fn time_of_day(value: &Bound<'_, PyAny>, what: &str) -> PyResult<f64> {
    Ok(moment(value, what)?.time_of_day(what)?.minutes())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(read_times, module)?)?;
    module.add_function(wrap_pyfunction!(time_of_day, module)?)
}
