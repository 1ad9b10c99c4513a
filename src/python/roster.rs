//! The arguments `desks` and `extra`, as a [`DeskRoster`].

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyString};

use super::cell::argument;
use super::long_call::long_call;
use super::moment::{from_object, time_of_day};
use crate::calendar::{Day, Weekday};
use crate::clock::{Moment, Span, Time};
use crate::error::{refusal, shown};
use crate::simulation::{DeskRoster, Plan, Shift};
use crate::text::weekdays;

/// The desks that are open on each day, with any extra ones.
#[pyclass(frozen, name = "DeskRoster", module = "suavez._core")]
pub struct PyDeskRoster(pub DeskRoster);

#[pymethods]
impl PyDeskRoster {
    #[new]
    #[pyo3(signature = (desks, extra = None))]
    fn new(desks: &Bound<'_, PyAny>, extra: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let fewest = if desks.cast::<PyMapping>().is_ok() { 0 } else { 1 };
        let mut roster = read_roster(desks, fewest)?;
        roster.fewest_and_most()?;
        if let Some(extra) = extra {
            roster = roster.plus(&read_roster(extra, i64::MIN)?);
            roster.fewest_and_most().map_err(|_| refusal!("`extra` takes away every desk"))?;
        }
        Ok(Self(roster))
    }

    /// Refuse a night shift that stops at midnight, given the arrivals as the wall clock shows them.
    fn check_nights(&self, arrivals: PyReadonlyArray1<f64>) -> PyResult<()> {
        for &micros in arrivals.as_slice()? {
            self.0.check_night_of(Time::from_micros(micros)?)?;
        }
        Ok(())
    }

    /// Return the fewest and the most desks that are ever open together, leaving out none.
    fn fewest_and_most(&self) -> PyResult<(i64, i64)> {
        Ok(self.0.fewest_and_most()?)
    }

    /// Return how many desks are open just before each instant on the wall clock.
    fn open_before<'py>(
        &self,
        instants: PyReadonlyArray1<'py, f64>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (py, instants) = (instants.py(), instants.as_slice()?);
        let open = |&micros: &f64| Ok(self.0.open_just_before(Time::from_micros(micros)?) as f64);
        Ok(long_call(py, |pace| pace.map(instants, open))?.into_pyarray(py))
    }

    /// Return the hours that the desks are open, summed, on each of these days since 1970.
    fn desk_hours(&self, days: Vec<i64>) -> PyResult<Vec<f64>> {
        let hours = |day| {
            Ok(self.0.required_plan(Day(day))?.desk_hours(Span::ZERO..Span::DAY, f64::INFINITY))
        };
        days.into_iter().map(hours).collect()
    }

    /// Return the mean number of desks open in each hour, given its start on the wall clock.
    /// No more than `most` count at a time.
    fn open_in_hours<'py>(
        &self,
        starts: PyReadonlyArray1<'py, f64>,
        most: f64,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (py, starts) = (starts.py(), starts.as_slice()?);
        let open = |&micros: &f64| {
            let time = Time::from_micros(micros)?;
            let hour = time.since_midnight()..time.since_midnight() + Span::HOUR;
            Ok(self.0.plan(time.day()).map_or(0.0, |plan| plan.desk_hours(hour, most)))
        };
        Ok(long_call(py, |pace| pace.map(starts, open))?.into_pyarray(py))
    }

    /// Return each weekday's and each date's plan, all as text and numbers that it reads back.
    fn plans<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let usual = Weekday::ALL.map(|day| Some((day.to_string(), self.0.usual(day)?)));
        let dated = self.0.dated().map(|(day, plan)| (day.to_string(), plan));
        let plans = PyDict::new(py);
        for (day, plan) in usual.into_iter().flatten().chain(dated) {
            let entries = PyDict::new(py);
            for shift in plan.shifts() {
                match shift.count() {
                    f64::INFINITY => entries.set_item(shift.start.to_string(), f64::INFINITY)?,
                    _ => entries.set_item(shift.start.to_string(), shift.desks)?,
                }
            }
            plans.set_item(day, entries)?;
        }
        Ok(plans)
    }
}

/// What a key of a roster by day stands for.
enum Days {
    Weekdays(Vec<Weekday>),
    Date(Day),
}

/// Reads a number, a day's plan, or a dict from weekdays or dates to either of those.
fn read_roster(desks: &Bound<'_, PyAny>, fewest: i64) -> PyResult<DeskRoster> {
    let mut roster = DeskRoster::default();
    let mut has_days = false;
    let mut other_key = None;
    for (key, value) in entries(desks)?.unwrap_or_default() {
        match read_days(&key)? {
            Some(Days::Date(day)) => roster.set_date(day, read_plan(&value, fewest)?)?,
            Some(Days::Weekdays(weekdays)) => {
                for weekday in weekdays {
                    roster.set_weekday(weekday, read_plan(&value, fewest)?)?;
                }
            }
            None => {
                other_key = Some(key);
                continue;
            }
        }
        has_days = true;
    }
    if !has_days {
        return Ok(DeskRoster::every_day(&read_plan(desks, fewest)?));
    }
    if let Some(key) = other_key {
        let key = shown(&key.str()?.to_string_lossy());
        let fault = refusal!(
            "{key} is not a day, as the other keys are; expected one like mon, seg-sex or \
             21/10/2024, with that day's number of desks or plan"
        );
        return Err(fault.into());
    }
    Ok(roster)
}

fn read_days(key: &Bound<'_, PyAny>) -> PyResult<Option<Days>> {
    if let Ok(text) = key.cast::<PyString>()
        && let Some(weekdays) = weekdays::parse(&text.to_string_lossy())
    {
        return Ok(Some(Days::Weekdays(weekdays)));
    }
    Ok(match from_object(key, "day")? {
        Ok(Moment::Date(day)) => Some(Days::Date(day)),
        // pandas and numpy hand over a date as its midnight.
        Ok(Moment::Stamp(time, _)) if time.since_midnight() == Span::ZERO => {
            Some(Days::Date(time.day()))
        }
        _ => None,
    })
}

/// Reads a number, or a dict of the number from each time of day on.
fn read_plan(desks: &Bound<'_, PyAny>, fewest: i64) -> PyResult<Plan> {
    let count = |value: &Bound<'_, PyAny>| argument(value, |cell| cell.desks(fewest));
    let Some(entries) = entries(desks)? else { return Ok(Plan::constant(count(desks)?)) };
    let mut shifts = Vec::new();
    for (start, desks) in entries {
        let start = time_of_day(&start, "start of a shift")?;
        shifts.push(Shift { start, desks: count(&desks)? });
    }
    Ok(Plan::new(shifts)?)
}

type Entry<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);

/// The keys and values, if it is a dict.
fn entries<'py>(value: &Bound<'py, PyAny>) -> PyResult<Option<Vec<Entry<'py>>>> {
    let Ok(mapping) = value.cast::<PyMapping>() else { return Ok(None) };
    mapping.items()?.extract().map(Some)
}
