//! The ages of a log of visits, from a column of years or of birth dates.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use super::cell::Cell;
use super::column::{Column, check_lengths};
use super::format::PyLogFormat;
use super::long_call::long_call;
use crate::calendar::{Day, completed_years};
use crate::clinic_queue::Ages;
use crate::clock::Time;
use crate::error::Result;
use crate::memory::collected;
use crate::simulation::UNKNOWN_AGE;

const DAYS_IN_A_YEAR: f64 = 365.25;

/// An age in completed years, and in days.
type Age = (u8, u16);
type AgeColumns<'py> = (Bound<'py, PyArray1<u8>>, Bound<'py, PyArray1<u16>>);

const UNKNOWN: Age = (UNKNOWN_AGE, 0);

/// Return ages, which may have a fraction of a year, in completed years and in days.
#[pyfunction]
pub fn read_ages<'py>(
    py: Python<'py>,
    column: Column,
    log_format: &PyLogFormat,
) -> PyResult<AgeColumns<'py>> {
    let ages = column.read(|cell| age(cell, log_format))?;
    Ok(into_columns(py, &ages)?)
}

/// Return each person's age on the day of their arrival, in completed years and in days. `born` is
/// what `read_dates` returned.
#[pyfunction]
pub fn ages_on_arrival<'py>(
    py: Python<'py>,
    born: PyReadonlyArray1<i64>,
    arrived: PyReadonlyArray1<f64>,
) -> PyResult<AgeColumns<'py>> {
    let births = born.as_slice()?;
    let arrived = arrived.as_slice()?;
    check_lengths(&[("arrived", arrived.len()), ("born", births.len())])?;
    let ages = long_call(py, |pace| {
        pace.map_rows(0..births.len(), |row| age_on_arrival(Day(births[row]), arrived[row]))
    })?;
    Ok(into_columns(py, &ages)?)
}

fn age(cell: Cell, log_format: &PyLogFormat) -> Result<Age> {
    if log_format.is_blank_cell(cell) {
        return Ok(UNKNOWN);
    }
    let years = cell.number("age")?;
    Ok((completed_years(years)?, (years * DAYS_IN_A_YEAR) as u16))
}

fn age_on_arrival(born: Day, arrived: f64) -> Result<Age> {
    if born == Day::MISSING || arrived.is_nan() {
        return Ok(UNKNOWN);
    }
    Ages::of_one(born, Time::from_micros(arrived)?.day())
}

fn into_columns<'py>(py: Python<'py>, ages: &[Age]) -> Result<AgeColumns<'py>> {
    let years = collected(ages.iter().map(|&(years, _)| years))?;
    let days = collected(ages.iter().map(|&(_, days)| days))?;
    Ok((years.into_pyarray(py), days.into_pyarray(py)))
}
