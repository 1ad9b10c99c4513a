//! The work behind `Visits`, which keeps its own columns and hands them over for each call.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyMapping;

use super::cell::{Cell, argument};
use super::column::{Column, check_lengths};
use super::long_call::long_call;
use super::moment::moment;
use super::policy::PyPolicy;
use crate::calendar::{Day, completed_years};
use crate::clinic_queue::{Ages, Flags, Policy};
use crate::clock::{Span, Time, is_blank};
use crate::error::{Place, Result};
use crate::pace::Pace;
use crate::simulation::{self, Goal, Log, Roster, Scenario, UNKNOWN_AGE};

type In<'py, T> = PyReadonlyArray1<'py, T>;
type Out<'py, T> = Bound<'py, PyArray1<T>>;

/// A `suavez._visits.record.People`.
#[derive(FromPyObject)]
struct People<'py> {
    rows: In<'py, u32>,
    arrived: In<'py, f64>,
    years: In<'py, u8>,
    days: In<'py, u16>,
    flags: In<'py, Flags>,
    flag_names: Vec<String>,
}

impl People<'_> {
    fn log(&self) -> PyResult<Log<'_>> {
        Ok(Log {
            rows: self.rows.as_slice()?,
            arrivals: self.arrived.as_slice()?,
            years: self.years.as_slice()?,
            days: self.days.as_slice()?,
            flags: self.flags.as_slice()?,
            flag_names: &self.flag_names,
        })
    }
}

/// A `suavez._visits.record.Demand`.
#[derive(FromPyObject)]
pub struct Demand<'py> {
    people: People<'py>,
    policy: Bound<'py, PyPolicy>,
    services: In<'py, f64>,
    patience: In<'py, f64>,
}

/// What a [`Demand`] holds, fit to be used without the GIL.
pub struct Borrowed<'a>(Log<'a>, &'a Arc<Policy>, [&'a [f64]; 2]);

impl Demand<'_> {
    pub fn borrowed(&self) -> PyResult<Borrowed<'_>> {
        let minutes = [self.services.as_slice()?, self.patience.as_slice()?];
        Ok(Borrowed(self.people.log()?, &self.policy.get().0, minutes))
    }
}

impl<'a> Borrowed<'a> {
    pub fn scenario(&self, pace: &Pace) -> Result<Scenario<'a>> {
        let Self(log, policy, [services, patience]) = *self;
        Scenario::new(log, policy, services, patience, pace)
    }
}

fn time_of_day(value: &Bound<'_, PyAny>, what: &str) -> PyResult<Span> {
    Ok(moment(value, what)?.time_of_day(what)?)
}

/// A number, or a dict of the number open from each time of day on.
pub fn roster(desks: &Bound<'_, PyAny>) -> PyResult<Roster> {
    let Ok(plan) = desks.cast::<PyMapping>() else {
        return Ok(Roster::constant(argument(desks, |cell| cell.desks(1))?)?);
    };
    let shifts = plan.items()?.into_iter().map(|item| {
        let (from, desks): (Bound<PyAny>, Bound<PyAny>) = item.extract()?;
        Ok((time_of_day(&from, "start of a shift")?, argument(&desks, |cell| cell.desks(0))?))
    });
    Ok(Roster::new(shifts.collect::<PyResult<_>>()?)?)
}

/// The hours that the desks are open in a day, summed.
#[pyfunction]
fn desk_hours(desks: &Bound<'_, PyAny>) -> PyResult<f64> {
    Ok(roster(desks)?.desk_hours())
}

/// Each person's group.
#[pyfunction]
fn classify<'py>(py: Python<'py>, people: People, policy: &PyPolicy) -> PyResult<Out<'py, u8>> {
    let log = people.log()?;
    Ok(long_call(py, |pace| log.classify(&policy.0, pace))?.0.into_pyarray(py))
}

type Replayed<'py> = (Out<'py, u8>, Out<'py, f64>, Out<'py, u8>);

/// For each demand and its desks: the groups, when each wait ended, and the outcomes.
#[pyfunction]
fn replay<'py>(
    py: Python<'py>,
    jobs: Vec<(Demand<'py>, Bound<'py, PyAny>)>,
) -> PyResult<Vec<Replayed<'py>>> {
    let jobs = jobs.iter().map(|(demand, desks)| Ok((demand.borrowed()?, roster(desks)?)));
    let jobs = jobs.collect::<PyResult<Vec<_>>>()?;
    let people = jobs.first().map_or(0, |(demand, _)| demand.0.rows.len());
    let replays = long_call(py, |pace| {
        pace.share(&jobs, people, |(demand, roster), pace| {
            demand.scenario(pace)?.replay(roster, pace)
        })
    })?;
    let arrays = replays.into_iter().map(|replay| {
        (
            replay.groups.into_pyarray(py),
            replay.until.into_pyarray(py),
            replay.outcomes.into_pyarray(py),
        )
    });
    Ok(arrays.collect())
}

/// For each pair of when the waits ended and the outcomes: `ahead` and `overtaken`.
#[pyfunction]
fn passing<'py>(
    py: Python<'py>,
    arrived: In<f64>,
    jobs: Vec<(In<f64>, In<u8>)>,
) -> PyResult<Vec<[Out<'py, u32>; 2]>> {
    let jobs = jobs.iter().map(|(until, outcomes)| Ok((until.as_slice()?, outcomes.as_slice()?)));
    let (arrived, jobs) = (arrived.as_slice()?, jobs.collect::<PyResult<Vec<_>>>()?);
    let counts = long_call(py, |pace| {
        pace.share(&jobs, arrived.len(), |(until, outcomes), pace| {
            simulation::passing(arrived, until, outcomes, pace)
        })
    })?;
    Ok(counts
        .into_iter()
        .map(|each| [each.ahead.into_pyarray(py), each.overtaken.into_pyarray(py)])
        .collect())
}

/// The entries of a plan.
#[pyfunction]
fn staffing(
    demand: Demand,
    within: Option<f64>,
    share: f64,
    opens: &Bound<'_, PyAny>,
    closes: Option<&Bound<'_, PyAny>>,
) -> PyResult<Vec<(String, usize)>> {
    let (py, demand) = (opens.py(), demand.borrowed()?);
    let closes = closes.map(|closes| time_of_day(closes, "closing time")).transpose()?;
    let goal = Goal { within, share, opens: time_of_day(opens, "opening time")?, closes };
    let plan = long_call(py, |pace| simulation::staffing(&demand.scenario(pace)?, &goal, pace))?;
    Ok(plan.into_iter().map(|(from, desks)| (from.to_string(), desks)).collect())
}

fn unless_blank<T>(cell: Cell, read: impl FnOnce(Cell) -> Result<T>) -> Result<Option<T>> {
    match cell {
        Cell::Missing => Ok(None),
        Cell::Text(text) if is_blank(text) => Ok(None),
        _ => read(cell).map(Some),
    }
}

fn age_columns<'py>(
    py: Python<'py>,
    ages: &[Option<(u8, u16)>],
) -> PyResult<(Out<'py, u8>, Out<'py, u16>)> {
    let pace = Pace::uninterrupted();
    let years = pace.map(ages, |age| Ok(age.map_or(UNKNOWN_AGE, |(years, _)| years)))?;
    let days = pace.map(ages, |age| Ok(age.map_or(0, |(_, days)| days)))?;
    Ok((years.into_pyarray(py), days.into_pyarray(py)))
}

/// Ages in years, perhaps with a fraction, as completed years and as days.
#[pyfunction]
fn read_ages<'py>(py: Python<'py>, column: Column) -> PyResult<(Out<'py, u8>, Out<'py, u16>)> {
    let age = |cell: Cell| {
        let years = cell.number("age")?;
        Ok((completed_years(years)?, (years * 365.25) as u16))
    };
    age_columns(py, &column.read(|cell| unless_blank(cell, age))?)
}

/// The same from birth dates, on the day of each arrival.
#[pyfunction]
fn read_births<'py>(
    py: Python<'py>,
    column: Column,
    arrived: In<f64>,
) -> PyResult<(Out<'py, u8>, Out<'py, u16>)> {
    let births: Vec<Option<Day>> = column.read(|cell| unless_blank(cell, |cell| cell.birth()))?;
    let arrived = arrived.as_slice()?;
    check_lengths(&[("arrived", arrived.len()), ("born", births.len())])?;
    let ages = long_call(py, |pace| {
        pace.map(births.iter().zip(arrived).enumerate(), |(row, (born, &at))| {
            let age = born.map(|born| Ages::of_one(born, Time::from_micros(at)?.day()));
            age.transpose().map_err(|error| error.at(Place::Row(row)))
        })
    })?;
    age_columns(py, &ages)
}

/// Dates, as days since 1970.
#[pyfunction]
fn read_days<'py>(py: Python<'py>, column: Column) -> PyResult<Out<'py, f64>> {
    Ok(column.read(|cell| Ok(cell.date("date")?.0 as f64))?.into_pyarray(py))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(classify, module)?)?;
    module.add_function(wrap_pyfunction!(desk_hours, module)?)?;
    module.add_function(wrap_pyfunction!(passing, module)?)?;
    module.add_function(wrap_pyfunction!(read_ages, module)?)?;
    module.add_function(wrap_pyfunction!(read_births, module)?)?;
    module.add_function(wrap_pyfunction!(read_days, module)?)?;
    module.add_function(wrap_pyfunction!(replay, module)?)?;
    module.add_function(wrap_pyfunction!(staffing, module)?)
}
