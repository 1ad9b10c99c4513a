//! The work behind `Visits`, which keeps its own columns and hands them over for each call.
//!
//! No caller holds those arrays, so nothing writes to them while they are read without the GIL.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyMapping;

use super::cell::argument;
use super::long_call::long_call;
use super::moment::time_of_day;
use super::policy::PyPolicy;
use crate::clinic_queue::{Flags, Policy};
use crate::error::Result;
use crate::pace::Pace;
use crate::simulation::{self, Goal, Log, Roster, Scenario};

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

/// A [`Demand`] as plain slices, which can be used without the GIL.
pub struct DemandSlices<'a> {
    log: Log<'a>,
    policy: &'a Policy,
    services: &'a [f64],
    patience: &'a [f64],
}

impl Demand<'_> {
    pub fn slices(&self) -> PyResult<DemandSlices<'_>> {
        Ok(DemandSlices {
            log: self.people.log()?,
            policy: &self.policy.get().0,
            services: self.services.as_slice()?,
            patience: self.patience.as_slice()?,
        })
    }
}

impl<'a> DemandSlices<'a> {
    pub fn scenario(&self, pace: &Pace) -> Result<Scenario<'a>> {
        Scenario::new(self.log, self.policy, self.services, self.patience, pace)
    }
}

/// Reads `desks`: a number, or a dict of the number open from each time of day on.
pub fn roster(desks: &Bound<'_, PyAny>) -> PyResult<Roster> {
    let Ok(plan) = desks.cast::<PyMapping>() else {
        return Ok(Roster::constant(argument(desks, |cell| cell.desks(1))?)?);
    };
    let mut shifts = Vec::new();
    for item in plan.items()? {
        let (start, desks): (Bound<PyAny>, Bound<PyAny>) = item.extract()?;
        let start = time_of_day(&start, "start of a shift")?;
        shifts.push((start, argument(&desks, |cell| cell.desks(0))?));
    }
    Ok(Roster::new(shifts)?)
}

/// Return the hours that the desks are open in a day, summed.
#[pyfunction]
fn desk_hours(desks: &Bound<'_, PyAny>) -> PyResult<f64> {
    Ok(roster(desks)?.desk_hours())
}

/// Return each person's group.
#[pyfunction]
fn classify<'py>(py: Python<'py>, people: People, policy: &PyPolicy) -> PyResult<Out<'py, u8>> {
    let log = people.log()?;
    let (groups, _) = long_call(py, |pace| log.classify(&policy.0, pace))?;
    Ok(groups.into_pyarray(py))
}

type Replayed<'py> = (Out<'py, u8>, Out<'py, f64>, Out<'py, u8>);

/// Return, for each demand and its desks, the groups, when each wait ended, and the outcomes.
#[pyfunction]
fn replay<'py>(
    py: Python<'py>,
    jobs: Vec<(Demand<'py>, Bound<'py, PyAny>)>,
) -> PyResult<Vec<Replayed<'py>>> {
    let jobs = jobs.iter().map(|(demand, desks)| Ok((demand.slices()?, roster(desks)?)));
    let jobs = jobs.collect::<PyResult<Vec<_>>>()?;
    let people = jobs.first().map_or(0, |(demand, _)| demand.log.rows.len());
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

/// Return `ahead` and `overtaken` for each job: when the waits ended, and the outcomes.
#[pyfunction]
fn overtaking<'py>(
    py: Python<'py>,
    arrived: In<f64>,
    jobs: Vec<(In<f64>, In<u8>)>,
) -> PyResult<Vec<[Out<'py, u32>; 2]>> {
    let arrived = arrived.as_slice()?;
    let jobs = jobs.iter().map(|(until, outcomes)| Ok((until.as_slice()?, outcomes.as_slice()?)));
    let jobs = jobs.collect::<PyResult<Vec<_>>>()?;
    let counts = long_call(py, |pace| {
        pace.share(&jobs, arrived.len(), |(until, outcomes), pace| {
            simulation::overtaking(arrived, until, outcomes, pace)
        })
    })?;
    Ok(counts
        .into_iter()
        .map(|each| [each.ahead.into_pyarray(py), each.overtaken.into_pyarray(py)])
        .collect())
}

/// Return a plan, as each time of day and the desks that are open from then on.
#[pyfunction]
fn staffing(
    py: Python<'_>,
    demand: Demand,
    within: Option<f64>,
    share: f64,
    opens: &Bound<'_, PyAny>,
    closes: Option<&Bound<'_, PyAny>>,
) -> PyResult<Vec<(String, usize)>> {
    let demand = demand.slices()?;
    let closes = closes.map(|closes| time_of_day(closes, "closing time")).transpose()?;
    let opens = time_of_day(opens, "opening time")?;
    let goal = Goal { within, share, opens, closes };
    let plan = long_call(py, |pace| simulation::staffing(&demand.scenario(pace)?, &goal, pace))?;
    Ok(plan.into_iter().map(|(from, desks)| (from.to_string(), desks)).collect())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(classify, module)?)?;
    module.add_function(wrap_pyfunction!(desk_hours, module)?)?;
    module.add_function(wrap_pyfunction!(overtaking, module)?)?;
    module.add_function(wrap_pyfunction!(replay, module)?)?;
    module.add_function(wrap_pyfunction!(staffing, module)?)
}
