//! `clinic_queue`: one person at a time. Whole columns are in `bulk`.

mod births;
mod bulk;
mod claim;
mod opening;

use chrono::NaiveDate;
use pyo3::exceptions::{PyIndexError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};
use smol_str::SmolStr;

use self::claim::Claim;
use super::cell::argument;
use super::container::{self, Container, container_methods};
use super::flags::flags_of;
use super::long_call::long_call;
use super::moment::optional_moment;
use super::policy::PyPolicy;
use super::roster::PyDeskRoster;
use super::shared::{Shared, Versioned};
use super::ticket::{Issued, issue};
use super::visits::PyWorkload;
use crate::calendar::Day;
use crate::clinic_queue::{Change, Desk, Flags, Queue, Row, State, Ticket};
use crate::clock::{Moment, Time};
use crate::error::{Result, refusal};
use crate::ranked::InOrder;
use crate::simulation::{Correction, Forecaster, Quote, estimate};

/// The compiled part of `suavez.clinic_queue`.
#[pyclass(frozen, subclass, sequence, weakref, module = "suavez._core", name = "clinic_queue")]
pub struct PyQueue(Shared<Queue>);

impl Container for PyQueue {
    type Core = Queue;
    const PLACEHOLDER_ARGUMENTS: &[&str] = &["01/01/2000"];

    fn shared(&self) -> &Shared<Queue> {
        &self.0
    }
}

container_methods!(PyQueue);

fn nobody_waits() -> PyErr {
    PyIndexError::new_err("nobody is waiting")
}

/// The time of a call's `at`. Refuses one on another day, or before the queue's latest.
#[inline(always)]
fn checked_time(queue: &Queue, at: Option<Moment>) -> Result<Option<Time>> {
    at.map(|at| queue.time(at)).transpose()
}

#[inline(always)]
fn apply(
    py: Python<'_>,
    state: &mut Versioned<Queue>,
    row: Row,
    change: Change,
    at: Option<Moment>,
    desk: Option<Desk>,
) -> PyResult<Issued> {
    let time = checked_time(&state.value, at)?;
    let queue = state.change()?;
    queue.call_to(desk, row, change, time)?;
    queue.note_zone(at.and_then(Moment::offset));
    issue(py, queue, row, queue.patient_at(row))
}

impl PyQueue {
    #[inline]
    fn flags(&self, flags: Option<&Bound<'_, PyAny>>) -> PyResult<Flags> {
        let Some(flags) = flags else { return Ok(0) };
        let policy = self.0.lock(flags.py()).value.opened()?.policy().clone();
        Ok(flags_of(flags, &|name| policy.flag(name))??)
    }

    #[inline(always)]
    fn admit(
        &self,
        py: Python<'_>,
        born: Day,
        name: Option<SmolStr>,
        flags: Flags,
        at: Option<Moment>,
    ) -> PyResult<Issued> {
        let mut state = self.0.lock(py);
        let patient = state.value.newcomer(born, flags)?;
        let time = checked_time(&state.value, at)?;
        let queue = state.change()?;
        let row = queue.join(patient, name, time)?;
        queue.note_zone(at.and_then(Moment::offset));
        issue(py, queue, row, patient)
    }

    /// Makes the first of `changes` that starts from the ticket's state.
    fn change(
        &self,
        ticket: &Bound<'_, PyAny>,
        changes: &[Change],
        at: Option<&Bound<'_, PyAny>>,
        desk: Option<Desk>,
    ) -> PyResult<Issued> {
        let claim = Claim::new(ticket)?;
        let at = optional_moment(at)?;
        let mut state = self.0.lock(ticket.py());
        for &change in changes {
            if let Some(row) = claim.find(&state.value, change.before()) {
                return apply(ticket.py(), &mut state, row, change, at, desk);
            }
        }
        Err(claim.not_found(changes[0].before()))
    }
}

#[pymethods]
impl PyQueue {
    /// Return the exercise's output for its input: how many are ahead of each who asks.
    ///
    /// Raises InputError, with the line, for text that is wrong or ambiguous.
    #[staticmethod]
    fn solve<'py>(text: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyString>> {
        super::solve::solve(text, crate::clinic_queue::solve)
    }

    /// The service day, on which ages are counted.
    #[getter]
    fn day(&self, py: Python<'_>) -> PyResult<NaiveDate> {
        Ok(self.0.lock(py).value.opened()?.ages().day().date()?)
    }

    /// The oldest age, in years, that counts as a child; None under another policy.
    #[getter]
    fn child_max_age(&self, py: Python<'_>) -> Option<u8> {
        let (child_max_age, _) = self.0.lock(py).value.policy().thresholds()?;
        Some(child_max_age)
    }

    /// The youngest age, in years, that counts as an elder; None under another policy.
    #[getter]
    fn elder_min_age(&self, py: Python<'_>) -> Option<u8> {
        let (_, elder_min_age) = self.0.lock(py).value.policy().thresholds()?;
        Some(elder_min_age)
    }

    /// Return how many would be ahead of someone born on that date. Changes nothing.
    #[pyo3(signature = (born, *, flags = None, at = None))]
    fn ahead(
        &self,
        py: Python<'_>,
        born: &Bound<'_, PyAny>,
        flags: Option<&Bound<'_, PyAny>>,
        at: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<u32> {
        let born = argument(born, |cell| cell.birth())?;
        let flags = self.flags(flags)?;
        let at = optional_moment(at)?;
        let queue = &self.0.lock(py).value;
        checked_time(queue, at)?;
        Ok(queue.ahead(queue.newcomer(born, flags)?))
    }

    /// Put someone born on that date in the queue, and return their ticket.
    ///
    /// `flags` are those of the policy that apply to them. `at` is a time of day or a timestamp;
    /// here and in the other methods it is optional, and never runs backwards.
    #[pyo3(signature = (born, name = None, *, flags = None, at = None))]
    fn join(
        &self,
        py: Python<'_>,
        born: &Bound<'_, PyAny>,
        name: Option<&Bound<'_, PyAny>>,
        flags: Option<&Bound<'_, PyAny>>,
        at: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Issued> {
        let born = argument(born, |cell| cell.birth())?;
        // A bare birth date gets its own inlined copy of `admit`, which is then much shorter.
        if name.is_none() && flags.is_none() && at.is_none() {
            return self.admit(py, born, None, 0, None);
        }
        let name = match name {
            Some(name) => argument(name, |cell| cell.optional_name())?,
            None => None,
        };
        self.admit(py, born, name, self.flags(flags)?, optional_moment(at)?)
    }

    /// Return how many are now ahead of a ticket, given as a Ticket or its number.
    ///
    /// Raises KeyError if that ticket is not waiting here.
    fn position(&self, ticket: &Bound<'_, PyAny>) -> PyResult<u32> {
        let claim = Claim::new(ticket)?;
        let queue = &self.0.lock_in_order(ticket.py())?.value;
        Ok(queue.position(claim.waiting(queue)?))
    }

    /// Return the ticket that is next, leaving it there. Raises IndexError if nobody waits.
    fn peek(&self, py: Python<'_>) -> PyResult<Issued> {
        let queue = &self.0.lock_in_order(py)?.value;
        let row = queue.row_at(0).ok_or_else(nobody_waits)?;
        issue(py, queue, row, queue.patient_at(row))
    }

    /// Remove and return the ticket that is next. Raises IndexError if nobody waits.
    ///
    /// Given a ticket, serve that one instead; the cycle of alternating calls then stays put.
    /// `desk` is the number or name of the desk that calls.
    #[pyo3(signature = (ticket = None, *, at = None, desk = None))]
    fn serve(
        &self,
        py: Python<'_>,
        ticket: Option<&Bound<'_, PyAny>>,
        at: Option<&Bound<'_, PyAny>>,
        desk: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Issued> {
        let desk = match desk {
            Some(desk) => argument(desk, |cell| cell.desk())?,
            None => None,
        };
        if let Some(ticket) = ticket {
            return self.change(ticket, &[Change::Served], at, desk);
        }
        let at = optional_moment(at)?;
        let mut state = self.0.lock_in_order(py)?;
        let (row, change) = state.value.next_call().ok_or_else(nobody_waits)?;
        apply(py, &mut state, row, change, at, desk)
    }

    /// Record that the service of a ticket has ended, and return the Ticket.
    ///
    /// Raises KeyError unless that ticket was served here and has not yet finished.
    #[pyo3(signature = (ticket, *, at = None))]
    fn finish(&self, ticket: &Bound<'_, PyAny>, at: Option<&Bound<'_, PyAny>>) -> PyResult<Issued> {
        self.change(ticket, &[Change::Finished], at, None)
    }

    /// Replace all the flags of someone who waits, and return their Ticket with its new group.
    ///
    /// They keep their number and their arrival, so they go ahead of later arrivals in that group.
    /// Raises KeyError if that ticket is not waiting here.
    #[pyo3(signature = (ticket, *, flags, at = None))]
    fn update(
        &self,
        ticket: &Bound<'_, PyAny>,
        flags: Option<&Bound<'_, PyAny>>,
        at: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Issued> {
        let claim = Claim::new(ticket)?;
        let flags = self.flags(flags)?;
        let at = optional_moment(at)?;
        let mut state = self.0.lock(ticket.py());
        let row = claim.waiting(&state.value)?;
        let patient = state.value.with_flags(row, flags)?;
        let time = checked_time(&state.value, at)?;
        let queue = state.change()?;
        queue.update(row, patient, time)?;
        queue.note_zone(at.and_then(Moment::offset));
        issue(ticket.py(), queue, row, patient)
    }

    /// Give up the place of a ticket, given as a Ticket or its number, and return the Ticket.
    ///
    /// Raises KeyError if that ticket is not waiting here.
    #[pyo3(signature = (ticket, *, at = None))]
    fn leave(&self, ticket: &Bound<'_, PyAny>, at: Option<&Bound<'_, PyAny>>) -> PyResult<Issued> {
        self.change(ticket, &[Change::Left], at, None)
    }

    /// Record that a ticket was called and its holder was absent, and return the Ticket.
    ///
    /// It may be waiting, or be one that `serve` returned. Raises KeyError for any other.
    #[pyo3(signature = (ticket, *, at = None))]
    fn no_show(
        &self,
        ticket: &Bound<'_, PyAny>,
        at: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Issued> {
        self.change(ticket, &[Change::Skipped, Change::Vanished], at, None)
    }

    /// Put a no-show back in their old place, with the same number, and return the Ticket.
    ///
    /// Raises KeyError if that ticket is not a no-show here.
    #[pyo3(signature = (ticket, *, at = None))]
    fn recall(&self, ticket: &Bound<'_, PyAny>, at: Option<&Bound<'_, PyAny>>) -> PyResult<Issued> {
        self.change(ticket, &[Change::Recalled], at, None)
    }

    fn __contains__(&self, ticket: &Bound<'_, PyAny>) -> PyResult<bool> {
        match Claim::new(ticket) {
            Ok(claim) => Ok(claim.find(&self.0.lock(ticket.py()).value, State::Waiting).is_some()),
            Err(error) if error.is_instance_of::<PyTypeError>(ticket.py()) => Ok(false),
            Err(error) => Err(error),
        }
    }

    fn __repr__(slf: &Bound<'_, Self>) -> PyResult<String> {
        let name = slf.get_type().name()?;
        let queue = slf.get().0.snapshot(slf.py());
        if queue.opened().is_err() {
            return Ok(format!("<{name} with no service day>"));
        }
        let day = queue.ages().day();
        let [waiting, served, left, absent] = queue.tally();
        let absent = if absent > 0 { format!(", {absent} no-show") } else { String::new() };
        Ok(format!("<{name} on {day}: {waiting} waiting, {served} served, {left} left{absent}>"))
    }

    fn _policy(&self, py: Python<'_>) -> PyResult<PyPolicy> {
        Ok(PyPolicy(self.0.lock(py).value.opened()?.policy().clone()))
    }

    /// Make a new queue's cycle of alternating calls start after so many of them.
    fn _start_at_turn(&self, py: Python<'_>, turn: u32) -> PyResult<()> {
        Ok(self.0.lock(py).change()?.start_at_turn(turn)?)
    }

    /// Return how many are waiting, were served, left and are no-shows.
    fn _tally(&self, py: Python<'_>) -> [usize; 4] {
        self.0.lock(py).value.tally()
    }

    /// Return the ticket, and how many of each group are ahead of it.
    fn _explain(&self, ticket: &Bound<'_, PyAny>) -> PyResult<(Ticket, Vec<u32>)> {
        let claim = Claim::new(ticket)?;
        let queue = &self.0.lock_in_order(ticket.py())?.value;
        let row = claim.waiting(queue)?;
        Ok((queue.ticket(row), queue.ahead_by_group(row)))
    }

    /// Return the ticket, how many are ahead, the median and p90 of its wait, and the chance that
    /// it is never called.
    fn _estimate(
        &self,
        ticket: &Bound<'_, PyAny>,
        history: PyWorkload,
        roster: &PyDeskRoster,
        correction: (f64, f64),
        at: Option<&Bound<'_, PyAny>>,
        seed: u64,
    ) -> PyResult<(Ticket, u32, f64, f64, f64)> {
        let py = ticket.py();
        let claim = Claim::new(ticket)?;
        let at = optional_moment(at)?;
        let history = history.slices()?;
        let correction = Correction { median: correction.0, p90: correction.1 };
        let queue = self.0.snapshot_in_order(py)?;
        let row = claim.waiting(&queue)?;
        let now = checked_time(&queue, at)?.or(queue.clock());
        let now =
            now.ok_or_else(|| refusal!("the queue has no times; give the time now as `at`"))?;
        let Quote { median, p90, unserved } = long_call(py, |pace| {
            let forecaster = Forecaster::new(&history, pace)?;
            estimate((&queue, row), &forecaster, &roster.0, correction, now, seed, pace)
        })?;
        Ok((queue.ticket(row), queue.position(row), median, p90, unserved))
    }
}
