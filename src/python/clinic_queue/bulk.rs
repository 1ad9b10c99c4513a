//! `clinic_queue`: whole columns in and out. The public class wraps each of these.

use numpy::{IntoPyArray, PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::PyQueue;
use crate::clinic_queue::{Key, Order, Queue, Rule, check_room, ranks, simulate};
use crate::error::refusal;
use crate::pace::Pace;
use crate::python::cell::argument;
use crate::python::column::{Column, check_lengths, text_list};
use crate::python::long_call::long_call;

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

/// The columns that follow from birth dates alone, each as narrow as it can be.
fn describe<'py>(py: Python<'py>, rule: &Rule, keys: &[Key]) -> PyResult<Bound<'py, PyDict>> {
    let (born, age, group) = long_call(py, |pace| {
        Ok((
            pace.map(keys, |&key| Ok(rule.born(key).0 as i32))?,
            pace.map(keys, |&key| Ok(rule.age(key)))?,
            pace.map(keys, |&key| Ok(rule.group(key) as u8))?,
        ))
    })?;
    let columns = PyDict::new(py);
    columns.set_item("born", born.into_pyarray(py))?;
    columns.set_item("age", age.into_pyarray(py))?;
    columns.set_item("group", group.into_pyarray(py))?;
    Ok(columns)
}

impl PyQueue {
    fn rule(&self, py: Python<'_>) -> Rule {
        self.0.lock(py).value.rule().clone()
    }
}

#[pymethods]
impl PyQueue {
    /// Refuses a column too long for any queue, before anything is allocated for it.
    #[staticmethod]
    fn _check_room(people: usize) -> PyResult<()> {
        Ok(check_room(people)?)
    }

    fn _join_many<'py>(
        &self,
        py: Python<'py>,
        births: Column,
        names: Option<Column>,
    ) -> PyResult<Counts<'py>> {
        let keys = births.keys(&self.rule(py))?;
        let names = names.map(|names| names.read(|cell| cell.optional_name())).transpose()?;
        check_lengths(&[
            ("births", keys.len()),
            ("names", names.as_ref().map_or(keys.len(), Vec::len)),
        ])?;
        let names = names.unwrap_or_default();
        counts(py, keys.len(), |ahead| {
            let mut join =
                |queue: &mut Queue, pace: &Pace| queue.join_many(&keys, &names, ahead, pace);
            let mut state = self.0.lock(py);
            // Copying the queue first is worth it only for a batch that is long beside it.
            if keys.len() > (state.value.joined() / 16).max(4 * Pace::STRIDE) {
                drop(state);
                self.0.change_copy(py, join)?;
            } else if !keys.is_empty() {
                join(state.change(), &Pace::uninterrupted())?;
            }
            Ok(())
        })
    }

    /// Uses only this queue's day and thresholds.
    fn _ranks<'py>(&self, py: Python<'py>, births: Column) -> PyResult<Counts<'py>> {
        let keys = births.keys(&self.rule(py))?;
        counts(py, keys.len(), |ahead| long_call(py, |pace| ranks(&keys, ahead, pace)))
    }

    /// The table's columns, by name.
    fn _to_columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let queue = self.0.snapshot(py);
        let table = long_call(py, |pace| queue.table(pace))?;
        let columns = describe(py, queue.rule(), table.keys)?;
        columns.set_item("name", text_list(py, table.names())?)?;
        columns.set_item("ahead", PyArray1::from_slice(py, table.ahead))?;
        columns.set_item("overtaken", table.overtaken.into_pyarray(py))?;
        columns.set_item(
            "state",
            PyArray1::from_iter(py, table.states.iter().map(|&state| state as u8)),
        )?;
        columns.set_item("position", table.positions.into_pyarray(py))?;
        Ok(columns)
    }

    /// The tally, and for each group its count, the sums of age, ahead and overtaken, and the
    /// maxima of ahead and overtaken.
    fn _totals(&self, py: Python<'_>) -> PyResult<([usize; 3], [[u64; 6]; 3])> {
        let queue = self.0.snapshot(py);
        let groups = long_call(py, |pace| queue.totals(pace))?.map(|group| {
            let (max_ahead, max_overtaken) = (group.max_ahead.into(), group.max_overtaken.into());
            [group.count, group.age, group.ahead, group.overtaken, max_ahead, max_overtaken]
        });
        Ok((queue.tally(), groups))
    }

    /// The waits' columns, by name. Uses only this queue's day and thresholds.
    fn _simulate<'py>(
        &self,
        births: Column,
        arrivals: Column,
        service: &Bound<'py, PyAny>,
        desks: &Bound<'py, PyAny>,
        by_priority: bool,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, rule) = (desks.py(), self.rule(desks.py()));
        let desks = argument(desks, |cell| match cell.integer("number of desks")? {
            desks @ 1.. => Ok(desks as usize),
            _ => Err(refusal!("the number of desks must be at least 1")),
        })?;
        let keys = births.keys(&rule)?;
        let arrivals = arrivals.read(|cell| cell.minutes("arrival time"))?;
        let services = match service.extract::<Column>() {
            Ok(column) => column.read(|cell| cell.minutes("service time"))?,
            Err(_) => {
                let what = "service time";
                vec![argument(service, |cell| cell.numeric(what)?.minutes(what))?; keys.len()]
            }
        };
        check_lengths(&[
            ("births", keys.len()),
            ("arrivals", arrivals.len()),
            ("service", services.len()),
        ])?;
        let order = if by_priority { Order::Priority } else { Order::Arrival };
        let schedule =
            long_call(py, |pace| simulate(&keys, &arrivals, &services, desks, order, pace))?;
        let columns = describe(py, &rule, &keys)?;
        columns.set_item("arrival", arrivals.into_pyarray(py))?;
        columns.set_item("service", services.into_pyarray(py))?;
        columns.set_item("wait", schedule.waits.into_pyarray(py))?;
        columns.set_item("desk", schedule.desks.into_pyarray(py))?;
        Ok(columns)
    }
}
