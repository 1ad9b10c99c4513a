//! The work behind `Visits`, which keeps its own columns and hands them over for each call.
//!
//! No caller holds those arrays, so nothing writes to them while they are read without the GIL.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use super::long_call::long_call;
use super::moment::time_of_day;
use super::policy::PyPolicy;
use super::roster::PyDeskRoster;
use crate::calendar::Weekday;
use crate::clinic_queue::Flags;
use crate::clock::{Span, Time, rows_by_time};
use crate::simulation::{
    self, Counting, Forecaster, Goal, Log, Opening, Recorded, Scenario, Shift, Workload,
};

pub type In<'py, T> = PyReadonlyArray1<'py, T>;
pub type Out<'py, T> = Bound<'py, PyArray1<T>>;

/// A `suavez._visits.record.People`.
#[derive(FromPyObject)]
pub struct People<'py> {
    rows: In<'py, u32>,
    arrived: In<'py, f64>,
    years: In<'py, u8>,
    days: In<'py, u16>,
    flags: In<'py, Flags>,
    flag_names: Vec<String>,
    clock_shifts: Option<In<'py, f64>>,
}

impl People<'_> {
    fn log(&self) -> PyResult<Log<'_>> {
        Ok(Log {
            rows: self.rows.as_slice()?,
            arrivals: self.arrived.as_slice()?,
            clock_shifts: match &self.clock_shifts {
                Some(shifts) => shifts.as_slice()?,
                None => &[],
            },
            years: self.years.as_slice()?,
            days: self.days.as_slice()?,
            flags: self.flags.as_slice()?,
            flag_names: &self.flag_names,
        })
    }
}

/// A `suavez._visits.scenarios.replaying.Workload`.
#[derive(FromPyObject)]
pub struct PyWorkload<'py> {
    people: People<'py>,
    policy: Bound<'py, PyPolicy>,
    services: In<'py, f64>,
    patience: In<'py, f64>,
    pauses: In<'py, f64>,
    delays: In<'py, f64>,
}

impl PyWorkload<'_> {
    /// Its arrays as plain slices, which can be used without the GIL.
    pub fn slices(&self) -> PyResult<Workload<'_>> {
        Ok(Workload {
            log: self.people.log()?,
            policy: &self.policy.get().0,
            services: self.services.as_slice()?,
            patience: self.patience.as_slice()?,
            pauses: self.pauses.as_slice()?,
            delays: self.delays.as_slice()?,
        })
    }
}

/// Return each person's group.
#[pyfunction]
pub fn classify<'py>(py: Python<'py>, people: People, policy: &PyPolicy) -> PyResult<Out<'py, u8>> {
    let log = people.log()?;
    Ok(long_call(py, |pace| log.groups(&policy.0, pace))?.into_pyarray(py))
}

/// Return the rows by arrival, and then by row. None if they are in that order already.
#[pyfunction]
pub fn rows_by_arrival<'py>(
    py: Python<'py>,
    arrived: In<f64>,
) -> PyResult<Option<Out<'py, usize>>> {
    let arrived = arrived.as_slice()?;
    let rows = long_call(py, |pace| {
        Time::check_all(arrived)?;
        let sort = || rows_by_time(arrived.len(), |row| arrived[row], pace);
        (!arrived.is_sorted()).then(sort).transpose()
    })?;
    Ok(rows.map(|rows| rows.into_pyarray(py)))
}

type Replayed<'py> = (Out<'py, u8>, Out<'py, f64>, Out<'py, u8>);

/// Return, for each workload and its desks, the groups, when waits ended, and the outcomes.
#[pyfunction]
pub fn replay<'py>(
    py: Python<'py>,
    jobs: Vec<(PyWorkload<'py>, Bound<'py, PyDeskRoster>)>,
) -> PyResult<Vec<Replayed<'py>>> {
    let jobs = jobs.iter().map(|(workload, roster)| Ok((workload.slices()?, &roster.get().0)));
    let jobs = jobs.collect::<PyResult<Vec<_>>>()?;
    let people = jobs.first().map_or(0, |(workload, _)| workload.log.rows.len());
    let replays = long_call(py, |pace| {
        pace.share(&jobs, people, |(workload, roster), pace| {
            Scenario::new(workload, pace)?.replay(roster, pace)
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

/// Return each person's `ahead` and `overtaken`.
#[pyfunction]
pub fn overtaking<'py>(
    py: Python<'py>,
    arrived: In<f64>,
    until: In<f64>,
    outcomes: In<u8>,
) -> PyResult<[Out<'py, u32>; 2]> {
    let (arrived, until, outcomes) = (arrived.as_slice()?, until.as_slice()?, outcomes.as_slice()?);
    let counts = long_call(py, |pace| simulation::overtaking(arrived, until, outcomes, pace))?;
    Ok([counts.ahead.into_pyarray(py), counts.overtaken.into_pyarray(py)])
}

/// Return `overtaken` alone, which is much quicker.
#[pyfunction]
pub fn overtaken<'py>(
    py: Python<'py>,
    arrived: In<f64>,
    until: In<f64>,
    outcomes: In<u8>,
) -> PyResult<Out<'py, u32>> {
    let (arrived, until, outcomes) = (arrived.as_slice()?, until.as_slice()?, outcomes.as_slice()?);
    let counts = long_call(py, |pace| simulation::overtaken(arrived, until, outcomes, pace))?;
    Ok(counts.into_pyarray(py))
}

/// A `suavez._visits.what_ifs.staffing.Goal`.
#[derive(FromPyObject)]
pub struct PyGoal {
    within: Option<f64>,
    share: f64,
    in_each_group: bool,
    in_each_hour: bool,
    shift_hours: usize,
}

/// A `suavez._visits.what_ifs.hours.Opening`.
#[derive(FromPyObject)]
pub struct PyOpening<'py> {
    weekday: Option<usize>,
    opens: Bound<'py, PyAny>,
    closes: Option<Bound<'py, PyAny>>,
    /// Minutes since midnight.
    closures: Vec<(u16, u16)>,
}

impl PyOpening<'_> {
    fn read(&self) -> PyResult<Opening> {
        let closes = self.closes.as_ref().map(|closes| time_of_day(closes, "closing time"));
        let span = |minutes: u16| Span::MINUTE.times(minutes.into());
        Ok(Opening {
            closures: self.closures.iter().map(|&(start, end)| span(start)..span(end)).collect(),
            weekday: self.weekday.and_then(|index| Weekday::ALL.get(index).copied()),
            closes: closes.transpose()?,
            opens: time_of_day(&self.opens, "opening time")?,
        })
    }
}

/// Return a plan for each opening, as each time of day and the desks open from then on.
#[pyfunction]
pub fn staffing(
    py: Python<'_>,
    workload: PyWorkload,
    openings: Vec<PyOpening>,
    goal: PyGoal,
) -> PyResult<Vec<Vec<(String, i64)>>> {
    let workload = workload.slices()?;
    let openings = openings.iter().map(PyOpening::read).collect::<PyResult<Vec<_>>>()?;
    let PyGoal { within, share, in_each_group, in_each_hour, shift_hours } = goal;
    let goal = Goal { within, share, in_each_group, in_each_hour, shift_hours };
    let plans = long_call(py, |pace| {
        simulation::staffing(&Scenario::new(&workload, pace)?, &openings, goal, pace)
    })?;
    let entry = |shift: &Shift| (shift.start.to_string(), shift.desks);
    Ok(plans.iter().map(|shifts| shifts.iter().map(entry).collect()).collect())
}

/// A `suavez._visits.calibration.fitting.Counting`.
#[derive(FromPyObject)]
pub struct PyCounting<'py> {
    cells: In<'py, u32>,
    cell_count: usize,
    limits: In<'py, f64>,
    recorded_total: f64,
}

/// Return, for each workload, the factor of its pauses at which it is like the log, and its counts.
#[pyfunction]
pub fn fit_pauses<'py>(
    py: Python<'py>,
    workloads: Vec<PyWorkload>,
    roster: &PyDeskRoster,
    counting: PyCounting,
) -> PyResult<Vec<(f64, Out<'py, u32>)>> {
    let workloads = workloads.iter().map(PyWorkload::slices).collect::<PyResult<Vec<_>>>()?;
    let counting = Counting {
        cells: counting.cells.as_slice()?,
        cell_count: counting.cell_count,
        limits: counting.limits.as_slice()?,
        recorded_total: counting.recorded_total,
    };
    // A fit takes about five replays.
    let steps = 5 * counting.cells.len();
    let fits = long_call(py, |pace| {
        pace.share(&workloads, steps, |workload, pace| {
            simulation::fit_pause(workload, &roster.0, counting, pace)
        })
    })?;
    Ok(fits.into_iter().map(|fit| (fit.factor, fit.counts.into_pyarray(py))).collect())
}

/// Return how many times as long the recorded waits are as their quoted median and p90.
#[pyfunction]
pub fn fit_correction(
    py: Python<'_>,
    workload: PyWorkload,
    roster: &PyDeskRoster,
    until: In<f64>,
    outcomes: In<u8>,
    seed: u64,
) -> PyResult<(f64, f64)> {
    let recorded = Recorded { until: until.as_slice()?, outcomes: outcomes.as_slice()? };
    let workload = workload.slices()?;
    let correction = long_call(py, |pace| {
        simulation::fit_correction(
            &Forecaster::new(&workload, pace)?,
            &roster.0,
            recorded,
            seed,
            pace,
        )
    })?;
    Ok((correction.median, correction.p90))
}
