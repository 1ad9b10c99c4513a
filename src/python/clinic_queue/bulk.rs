//! `clinic_queue`: whole columns in and out. The public class wraps each of these.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use super::PyQueue;
use crate::clinic_queue::flags::bits;
use crate::clinic_queue::{
    Ages, Batch, Desk, Fate, Flags, Policy, Queue, Rule, State, TimeColumns, ranks,
};
use crate::clock::{Span, Time};
use crate::error::Result;
use crate::memory::{collected, copied};
use crate::pace::Pace;
use crate::python::cell::argument;
use crate::python::column::{Column, check_lengths, text_list};
use crate::python::long_call::{let_python_run_at, long_call};
use crate::python::numbering::numbered;
use crate::python::policy::threshold;
use crate::python::ticket::integer;
use crate::python::times::{Purpose, TimeColumn};
use crate::simulation::Scenario;

type Counts<'py> = Bound<'py, PyArray1<i64>>;

/// A batch is long if it has more rows than this, and than this share of the queue.
const LONG_BATCH_ROWS: usize = 4 * Pace::STRIDE;
const LONG_BATCH_ONE_IN: usize = 16;

/// A `suavez._columns.flags.FlagColumn`: names, and each row's flags as bits of that list.
#[derive(FromPyObject)]
struct FlagColumn<'py>(Vec<String>, PyReadonlyArray1<'py, Flags>);

#[pymethods]
impl PyQueue {
    #[pyo3(signature = (births, *, names, flags, at))]
    fn _join_many<'py>(
        &self,
        py: Python<'py>,
        births: Column,
        names: Option<Column>,
        flags: Option<FlagColumn>,
        at: Option<TimeColumn>,
    ) -> PyResult<Counts<'py>> {
        let (ages, policy) = self.ages_and_policy(py)?;
        let (times, zone) = at.map(|at| self.times_to_come(py, &at)).transpose()?.unzip();
        let days = births.days_old(&ages, |days| days)?;
        let names = names.map(|names| names.read(|cell| cell.name_in_column())).transpose()?;
        let flags = flags.map(|flags| flags.under(&policy)).transpose()?;
        let rows = days.len();
        check_lengths(&[
            ("births", rows),
            ("names", names.as_ref().map_or(rows, Vec::len)),
            ("flags", flags.as_ref().map_or(rows, Vec::len)),
            ("at", times.as_ref().map_or(rows, Vec::len)),
        ])?;
        let batch = Batch {
            days: &days,
            names: names.as_deref().unwrap_or_default(),
            flags: flags.as_deref().unwrap_or_default(),
            times: times.as_deref().unwrap_or_default(),
            zone: zone.flatten(),
        };
        counts(py, rows, |ahead| self.join_batch(py, batch, ahead))
    }

    /// Make it all happen again to the people of `everyone`. A time is microseconds, or NaN.
    fn _resume(
        &self,
        everyone: &Self,
        states: PyReadonlyArray1<u8>,
        times: [PyReadonlyArray1<f64>; 3],
        desks: Column,
    ) -> PyResult<()> {
        let py = desks.py();
        let everyone = everyone.0.snapshot(py);
        let states = states.as_slice()?;
        let [joined, called, ended] = &times;
        let times = [joined.as_slice()?, called.as_slice()?, ended.as_slice()?];
        let desks = desks.read(|cell| cell.desk())?;
        let fates = long_call(py, |pace| {
            pace.map(desks.into_iter().enumerate(), |(row, desk)| {
                let [joined, called, ended] = times.map(|times| time_if_any(times[row]));
                let state = State::SHOWN[usize::from(states[row])];
                Ok(Fate { state, joined: joined?, called: called?, ended: ended?, desk })
            })
        })?;
        self.0.change_copy(py, |queue, pace| queue.resume(&everyone, &fates, pace))
    }

    #[staticmethod]
    fn _ranks<'py>(
        py: Python<'py>,
        day: &Bound<'py, PyAny>,
        births: Column,
        #[pyo3(from_py_with = threshold)] child_max_age: i64,
        #[pyo3(from_py_with = threshold)] elder_min_age: i64,
    ) -> PyResult<Counts<'py>> {
        let day = argument(day, |cell| cell.date("service day"))?;
        let rule = Rule::new(day, child_max_age, elder_min_age)?;
        let scale = rule.scale;
        let keys = births.days_old(&rule.ages, move |days| scale.key(days))?;
        counts(py, keys.len(), |ahead| long_call(py, |pace| ranks(&keys, ahead, pace)))
    }

    /// Return the table's columns by name. The times and the desks are there only if it has any.
    #[pyo3(signature = (*, with_names))]
    fn _to_columns<'py>(&self, py: Python<'py>, with_names: bool) -> PyResult<Bound<'py, PyDict>> {
        let queue = self.0.snapshot(py);
        let table = long_call(py, |pace| queue.table(pace))?;
        let columns = patient_columns(py, queue.ages(), queue.policy(), table.days, &table.flags)?;
        if with_names {
            columns.set_item("name", text_list(py, table.names())?)?;
        }
        columns.set_item("ahead", copied(table.ahead)?.into_pyarray(py))?;
        columns.set_item("flags", table.flags.into_pyarray(py))?;
        columns.set_item("overtaken", table.pushed_back.into_pyarray(py))?;
        let states = collected(table.states.iter().map(|&state| state.shown() as u8))?;
        columns.set_item("state", states.into_pyarray(py))?;
        columns.set_item("position", table.positions.into_pyarray(py))?;
        if let Some(TimeColumns { arrived, called, ended }) = table.times {
            columns.set_item("latest_time", queue.clock().map(Time::micros))?;
            columns.set_item("arrived", micros(&arrived)?.into_pyarray(py))?;
            columns.set_item("called", micros(&called)?.into_pyarray(py))?;
            columns.set_item("ended", micros(&ended)?.into_pyarray(py))?;
        }
        if let Some(desks) = table.desks {
            columns.set_item("desk", numbered_desks(py, &desks)?)?;
        }
        Ok(columns)
    }

    /// Return the tally, and for each group its count, the sums of age, ahead and pushed_back, and
    /// the maxima of ahead and pushed_back.
    fn _totals(&self, py: Python<'_>) -> PyResult<([usize; 4], Vec<[u64; 6]>)> {
        let queue = self.0.snapshot(py);
        let groups = long_call(py, |pace| queue.totals(pace))?.into_iter().map(|group| {
            let (max_ahead, max_pushed_back) =
                (group.max_ahead.into(), group.max_pushed_back.into());
            [group.count, group.age, group.ahead, group.pushed_back, max_ahead, max_pushed_back]
        });
        Ok((queue.tally(), groups.collect()))
    }

    /// Return the columns of `Waits` that are not given, using only this queue's date and policy.
    fn _simulate<'py>(
        &self,
        births: Column<'py>,
        arrivals: PyReadonlyArray1<f64>,
        services: PyReadonlyArray1<f64>,
        desks: &Bound<'py, PyAny>,
        by_priority: bool,
    ) -> PyResult<Bound<'py, PyDict>> {
        let py = births.py();
        let (ages, policy) = self.ages_and_policy(py)?;
        let desks = argument(desks, |cell| cell.desks(1))? as usize;
        let days = births.days_old(&ages, |days| days)?;
        let [arrivals, services] = [arrivals.as_slice()?, services.as_slice()?];
        let people = days.len();
        check_lengths(&[
            ("births", people),
            ("arrivals", arrivals.len()),
            ("service", services.len()),
        ])?;
        let schedule = long_call(py, |pace| {
            let order = if by_priority { &policy } else { &Policy::fifo()? };
            let precedences = order.precedences_by_age(&ages, &days, pace)?;
            Scenario::of_one_day(order, precedences, [arrivals, services], pace)?
                .schedule(desks, pace)
        })?;
        let columns = patient_columns(py, &ages, &policy, &days, &[])?;
        columns.set_item("wait", schedule.waits.into_pyarray(py))?;
        columns.set_item("desk", schedule.desks.into_pyarray(py))?;
        Ok(columns)
    }
}

impl PyQueue {
    /// Copies the two, since holding a snapshot would make the next change copy the whole queue.
    fn ages_and_policy(&self, py: Python<'_>) -> Result<(Ages, Arc<Policy>)> {
        let queue = &self.0.lock(py).value;
        Ok((queue.opened()?.ages().clone(), queue.policy().clone()))
    }

    /// Reads a column of times that follow the queue's latest, and the zone that they are put in.
    fn times_to_come(
        &self,
        py: Python<'_>,
        column: &TimeColumn,
    ) -> PyResult<(Vec<Option<Time>>, Option<Span>)> {
        let times = column.read(Purpose::OneKind, "time", None)?;
        let state = self.0.lock(py);
        let day = state.value.ages().day();
        let latest = state.value.clock();
        let mut zone = state.value.zone();
        drop(state);
        Ok((long_call(py, |pace| times.on(day, latest, &mut zone, pace))?, zone))
    }

    /// A long batch joins a copy of the queue, so that Ctrl-C can stop it. For a short one, making
    /// the copy would take longer than joining.
    fn join_batch(&self, py: Python<'_>, batch: Batch, ahead: &mut [i64]) -> PyResult<()> {
        let rows = batch.days.len();
        let mut join = |queue: &mut Queue, pace: &Pace| queue.join_many(batch, ahead, pace);
        let mut state = self.0.lock(py);
        if rows > LONG_BATCH_ROWS && rows > state.value.joined() / LONG_BATCH_ONE_IN {
            drop(state);
            self.0.change_copy(py, join)?;
        } else if rows > 0 {
            // Checked before `change`, so that a refused batch leaves iterators valid.
            state.value.check(batch, &Pace::uninterrupted())?;
            join(state.change()?, &Pace::uninterrupted())?;
        }
        Ok(())
    }
}

impl FlagColumn<'_> {
    /// Each row's flags as the policy's own bits. Refuses a name that it does not know.
    fn under(&self, policy: &Policy) -> PyResult<Vec<Flags>> {
        let Self(names, array) = self;
        let rows = array.as_slice()?;
        let known = Vec::from_iter(names.iter().map(|name| policy.flag(name).ok()));
        let translate = |row_flags: Flags| -> Result<Flags> {
            let mut flags = 0;
            for bit in bits(row_flags) {
                flags |= match known[bit] {
                    Some(flag) => flag,
                    None => policy.flag(&names[bit])?,
                };
            }
            Ok(flags)
        };
        let flags =
            long_call(array.py(), |pace| pace.map_rows(rows.iter(), |&flags| translate(flags)))?;
        // An unknown name is refused even if no row has it.
        for name in names {
            policy.flag(name)?;
        }
        Ok(flags)
    }
}

/// Lists the distinct desks, as numbers, strings and `None`, and gives each row's place among them.
fn numbered_desks<'py>(
    py: Python<'py>,
    desks: &[Option<&Desk>],
) -> PyResult<(Bound<'py, PyList>, Bound<'py, PyArray1<i32>>)> {
    let (places, first_rows) = long_call(py, |pace| numbered(desks.iter(), pace))?;
    let distinct = PyList::empty(py);
    for (place, row) in first_rows.into_iter().enumerate() {
        distinct.append(match desks[row] {
            Some(Desk::Number(number)) => integer(py, *number)?.into_any(),
            Some(Desk::Name(name)) => PyString::from_bytes(py, name.as_bytes())?.into(),
            None => py.None(),
        })?;
        let_python_run_at(py, place)?;
    }
    Ok((distinct, places.into_pyarray(py)))
}

/// Fills an array that numpy allocates, which is quicker than handing it one of ours.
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

/// Makes the columns `born`, `age` and `group`, each as narrow as it can be. `flags` may be empty.
fn patient_columns<'py>(
    py: Python<'py>,
    ages: &Ages,
    policy: &Policy,
    days: &[u16],
    flags: &[Flags],
) -> PyResult<Bound<'py, PyDict>> {
    let (born, age, group) = long_call(py, |pace| {
        let born = pace.map(days, |&days| Ok(ages.born(days).0 as i32))?;
        let age = pace.map(days, |&days| Ok(ages.years(days)))?;
        let group = pace.map(age.iter().enumerate(), |(row, &years)| {
            policy.group(Some(years), flags.get(row).copied().unwrap_or(0))
        })?;
        Ok((born, age, group))
    })?;
    let columns = PyDict::new(py);
    columns.set_item("born", born.into_pyarray(py))?;
    columns.set_item("age", age.into_pyarray(py))?;
    columns.set_item("group", group.into_pyarray(py))?;
    Ok(columns)
}

fn time_if_any(micros: f64) -> Result<Option<Time>> {
    if micros.is_nan() { Ok(None) } else { Time::from_micros(micros).map(Some) }
}

/// Microseconds since 1970, with NaN where there is no time.
fn micros(times: &[Option<Time>]) -> Result<Vec<f64>> {
    collected(times.iter().map(|time| time.map_or(f64::NAN, Time::micros)))
}
