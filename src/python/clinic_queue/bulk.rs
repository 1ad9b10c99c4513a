//! `clinic_queue`: whole columns in and out. The public class wraps each of these.

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::PyQueue;
use crate::clinic_queue::flags::bits;
use crate::clinic_queue::{Ages, Batch, Flags, Policy, Queue, Rule, ranks};
use crate::clock::Time;
use crate::error::{Place, Result};
use crate::memory::{collected, copied};
use crate::pace::Pace;
use crate::python::cell::argument;
use crate::python::column::{Column, check_lengths, text_list};
use crate::python::long_call::long_call;
use crate::python::policy::threshold;
use crate::simulation::simulate;

type Counts<'py> = Bound<'py, PyArray1<i64>>;

/// An array that numpy allocates, which is quicker than handing it one of ours.
fn counts<'py>(
    py: Python<'py>,
    size: usize,
    fill: impl FnOnce(&mut [i64]) -> PyResult<()>,
) -> PyResult<Counts<'py>> {
    // Through Python, so that a missing numpy or a lack of memory is an exception, not a panic.
    let array = py.import("numpy")?.call_method1("empty", (size, "int64"))?.cast_into()?;
    fill(PyArrayMethods::readwrite(&array).as_slice_mut()?)?;
    Ok(array)
}

/// Birth dates, ages and groups, each as narrow as it can be. `flags` may end early.
fn describe<'py>(
    py: Python<'py>,
    ages: &Ages,
    policy: &Policy,
    days: &[u16],
    flags: &[Flags],
) -> PyResult<Bound<'py, PyDict>> {
    let (born, age, group) = long_call(py, |pace| {
        let age = pace.map(days, |&days| Ok(ages.years(days)))?;
        let group = pace.map(age.iter().enumerate(), |(row, &years)| {
            policy.group(Some(years), flags.get(row).copied().unwrap_or(0))
        })?;
        Ok((pace.map(days, |&days| Ok(ages.born(days).0 as i32))?, age, group))
    })?;
    let columns = PyDict::new(py);
    columns.set_item("born", born.into_pyarray(py))?;
    columns.set_item("age", age.into_pyarray(py))?;
    columns.set_item("group", group.into_pyarray(py))?;
    Ok(columns)
}

/// Bits of `names` as bits of the policy's flags.
fn known_flags(
    policy: &Policy,
    names: &[String],
    flags: &[Flags],
    pace: &Pace,
) -> Result<Vec<Flags>> {
    let known = Vec::from_iter(names.iter().map(|name| policy.find_flag(name)));
    let flags = pace.map(flags.iter().enumerate(), |(row, &flags)| {
        let flag = |bit: usize| known[bit].map_or_else(|| policy.flag(&names[bit]), Ok);
        bits(flags)
            .try_fold(0, |all, bit| Ok(all | flag(bit).map_err(|error| error.at(Place::Row(row)))?))
    })?;
    names.iter().try_for_each(|name| policy.flag(name).map(drop)).map(|()| flags)
}

impl PyQueue {
    /// Not a snapshot, which would make the next change copy the queue.
    fn setting(&self, py: Python<'_>) -> (Ages, std::sync::Arc<Policy>) {
        let queue = &self.0.lock(py).value;
        (queue.ages().clone(), queue.policy().clone())
    }
}

#[pymethods]
impl PyQueue {
    /// `flags` are names and each row's bits of them; `times` are microseconds since 1970, or NaN.
    fn _join_many<'py>(
        &self,
        py: Python<'py>,
        births: Column,
        names: Option<Column>,
        flags: Option<(Vec<String>, PyReadonlyArray1<Flags>)>,
        times: Option<PyReadonlyArray1<f64>>,
    ) -> PyResult<Counts<'py>> {
        let (ages, policy) = self.setting(py);
        let days = births.days_old(&ages)?;
        let names = names.map(|names| names.read(|cell| cell.name_in_column())).transpose()?;
        let flags = flags.map(|(names, flags)| {
            let flags = flags.as_slice()?;
            long_call(py, |pace| known_flags(&policy, &names, flags, pace))
        });
        let times = times.map(|times| -> PyResult<_> {
            let time =
                |&micros: &f64| (!micros.is_nan()).then(|| Time::from_micros(micros)).transpose();
            Ok(Pace::uninterrupted().map(times.as_slice()?, time)?)
        });
        let (flags, times) = (flags.transpose()?, times.transpose()?);
        check_lengths(&[
            ("births", days.len()),
            ("names", names.as_ref().map_or(days.len(), Vec::len)),
            ("flags", flags.as_ref().map_or(days.len(), Vec::len)),
            ("at", times.as_ref().map_or(days.len(), Vec::len)),
        ])?;
        let (names, flags, times) =
            (names.unwrap_or_default(), flags.unwrap_or_default(), times.unwrap_or_default());
        let batch = Batch { days: &days, names: &names, flags: &flags, times: &times };
        counts(py, days.len(), |ahead| {
            let mut join = |queue: &mut Queue, pace: &Pace| queue.join_many(batch, ahead, pace);
            let mut state = self.0.lock(py);
            // Copying the queue first is worth it only for a batch that is long beside it.
            if days.len() > (state.value.joined() / 16).max(4 * Pace::STRIDE) {
                drop(state);
                self.0.change_copy(py, join)?;
            } else if !days.is_empty() {
                state.value.check(batch, &Pace::uninterrupted())?;
                join(state.change()?, &Pace::uninterrupted())?;
            }
            Ok(())
        })
    }

    #[staticmethod]
    fn _ranks<'py>(
        day: &Bound<'py, PyAny>,
        births: Column,
        #[pyo3(from_py_with = threshold)] child_max_age: i64,
        #[pyo3(from_py_with = threshold)] elder_min_age: i64,
    ) -> PyResult<Counts<'py>> {
        let (py, day) = (day.py(), argument(day, |cell| cell.date("service day"))?);
        let keys = births.keys(&Rule::new(day, child_max_age, elder_min_age)?)?;
        counts(py, keys.len(), |ahead| long_call(py, |pace| ranks(&keys, ahead, pace)))
    }

    /// The table's columns, by name. `flags` may end early, and times are there if any was given.
    fn _to_columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let queue = self.0.snapshot(py);
        let table = long_call(py, |pace| queue.table(pace))?;
        let columns = describe(py, queue.ages(), queue.policy(), table.days, table.flags)?;
        columns.set_item("name", text_list(py, table.names())?)?;
        columns.set_item("ahead", copied(table.ahead)?.into_pyarray(py))?;
        columns.set_item("flags", copied(table.flags)?.into_pyarray(py))?;
        columns.set_item("overtaken", table.overtaken.into_pyarray(py))?;
        let states = collected(table.states.iter().map(|&state| state as u8))?;
        columns.set_item("state", states.into_pyarray(py))?;
        columns.set_item("position", table.positions.into_pyarray(py))?;
        columns.set_item("has_had_no_shows", table.has_had_no_shows)?;
        for (name, times) in ["arrived", "went"].into_iter().zip(table.times.into_iter().flatten())
        {
            let micros = collected(times.iter().map(|time| time.map_or(f64::NAN, Time::micros)))?;
            columns.set_item(name, micros.into_pyarray(py))?;
        }
        Ok(columns)
    }

    /// The tally, and for each group its count, the sums of age, ahead and overtaken, and the
    /// maxima of ahead and overtaken.
    fn _totals(&self, py: Python<'_>) -> PyResult<([usize; 4], Vec<[u64; 6]>)> {
        let queue = self.0.snapshot(py);
        let groups = long_call(py, |pace| queue.totals(pace))?.into_iter().map(|group| {
            let (max_ahead, max_overtaken) = (group.max_ahead.into(), group.max_overtaken.into());
            [group.count, group.age, group.ahead, group.overtaken, max_ahead, max_overtaken]
        });
        Ok((queue.tally(), groups.collect()))
    }

    /// The waits' columns, by name. Uses only this queue's day and policy.
    fn _simulate<'py>(
        &self,
        births: Column,
        arrivals: Column,
        service: &Bound<'py, PyAny>,
        desks: &Bound<'py, PyAny>,
        by_priority: bool,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, (ages, policy)) = (desks.py(), self.setting(desks.py()));
        let desks = argument(desks, |cell| cell.desks(1))?;
        let days = births.days_old(&ages)?;
        let arrivals = arrivals.read(|cell| cell.minutes("arrival time"))?;
        let what = "service time";
        let services = match service.extract::<Column>() {
            Ok(column) => column.read(|cell| cell.minutes(what))?,
            Err(_) => {
                let minutes = argument(service, |cell| cell.numeric(what)?.minutes(what))?;
                collected(std::iter::repeat_n(minutes, days.len()))?
            }
        };
        check_lengths(&[
            ("births", days.len()),
            ("arrivals", arrivals.len()),
            ("service", services.len()),
        ])?;
        let schedule = long_call(py, |pace| {
            let order = if by_priority { &policy } else { &Policy::fifo()? };
            let precedences = order.precedences_by_age(&ages, &days, pace)?;
            simulate(order, &precedences, [&arrivals, &services], desks, pace)
        })?;
        let columns = describe(py, &ages, &policy, &days, &[])?;
        columns.set_item("arrival", arrivals.into_pyarray(py))?;
        columns.set_item("service", services.into_pyarray(py))?;
        columns.set_item("wait", schedule.waits.into_pyarray(py))?;
        columns.set_item("desk", schedule.desks.into_pyarray(py))?;
        Ok(columns)
    }
}
