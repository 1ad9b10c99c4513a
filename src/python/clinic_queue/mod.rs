//! `clinic_queue`: one person at a time. Whole columns are in `bulk`.

mod bulk;

use chrono::NaiveDate;
use pyo3::exceptions::{PyIndexError, PyKeyError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};

use super::cell::argument;
use super::container::{self, Container, container_methods};
use super::long_call::long_call;
use super::shared::Shared;
use super::ticket::PyTicket;
use crate::clinic_queue::{MAX_TICKETS, Queue, Rule, Ticket};
use crate::ranked::InOrder;

/// The compiled part of `suavez.clinic_queue`.
#[pyclass(frozen, subclass, sequence, weakref, module = "suavez._core", name = "clinic_queue")]
pub struct PyQueue(Shared<Queue>);

impl Container for PyQueue {
    type Core = Queue;
    const BLANK_ARGUMENTS: &[&str] = &["01/01/2000"];

    fn shared(&self) -> &Shared<Queue> {
        &self.0
    }
}

container_methods!(PyQueue);

fn threshold(value: &Bound<'_, PyAny>) -> PyResult<i64> {
    argument(value, |cell| cell.integer("age threshold"))
}

fn nobody_waits() -> PyErr {
    PyIndexError::new_err("nobody is waiting")
}

/// What a caller holds to name a place in the queue.
enum Claim {
    Number(i64),
    Ticket(Ticket),
}

impl Claim {
    fn new(value: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(ticket) = value.cast::<PyTicket>() {
            return Ok(Self::Ticket(ticket.get().0.clone()));
        }
        argument(value, |cell| cell.integer("ticket, if not a Ticket,").map(Self::Number))
    }

    fn number(&self) -> i64 {
        match self {
            Self::Number(number) => *number,
            Self::Ticket(ticket) => ticket.number.into(),
        }
    }

    fn find(&self, queue: &Queue) -> PyResult<Ticket> {
        let Ok(number) = u32::try_from(self.number()) else {
            return Err(PyKeyError::new_err(format!(
                "that ticket is not waiting here; numbers run from 1 to {MAX_TICKETS}"
            )));
        };
        let found = queue.waiting_ticket(number);
        let found = found.filter(|found| !matches!(self, Self::Ticket(held) if held != found));
        found.ok_or_else(|| PyKeyError::new_err(format!("ticket {number} is not waiting here")))
    }
}

#[pymethods]
impl PyQueue {
    #[new]
    #[pyo3(signature = (day, *, child_max_age = Rule::CHILD_MAX_AGE, elder_min_age = Rule::ELDER_MIN_AGE))]
    #[pyo3(text_signature = "(day, *, child_max_age=6, elder_min_age=65)")]
    fn new(
        day: &Bound<'_, PyAny>,
        #[pyo3(from_py_with = threshold)] child_max_age: i64,
        #[pyo3(from_py_with = threshold)] elder_min_age: i64,
    ) -> PyResult<Self> {
        let day = argument(day, |cell| cell.date("service day"))?;
        Ok(Self(Shared::new(Queue::new(Rule::new(day, child_max_age, elder_min_age)?))))
    }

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
        Ok(self.0.lock(py).value.rule().day().date()?)
    }

    /// The oldest age, in years, that counts as a child.
    #[getter]
    fn child_max_age(&self, py: Python<'_>) -> u8 {
        self.0.lock(py).value.rule().thresholds().0
    }

    /// The youngest age, in years, that counts as an elder.
    #[getter]
    fn elder_min_age(&self, py: Python<'_>) -> u8 {
        self.0.lock(py).value.rule().thresholds().1
    }

    /// Return how many would be ahead of someone born on that date. Changes nothing.
    fn ahead(&self, born: &Bound<'_, PyAny>) -> PyResult<u32> {
        let (py, born) = (born.py(), argument(born, |cell| cell.birth())?);
        let queue = &self.0.lock(py).value;
        Ok(queue.ahead(queue.rule().key(born)?))
    }

    /// Put someone born on that date in the queue, and return their ticket.
    #[pyo3(signature = (born, name = None))]
    fn join(&self, born: &Bound<'_, PyAny>, name: Option<&Bound<'_, PyAny>>) -> PyResult<Ticket> {
        let (py, born) = (born.py(), argument(born, |cell| cell.birth())?);
        let name = name.map_or(Ok(None), |name| argument(name, |cell| cell.optional_name()))?;
        let mut state = self.0.lock(py);
        let key = state.value.rule().key(born)?;
        Ok(state.change().join(key, name)?)
    }

    /// Return how many are now ahead of a ticket, given as a Ticket or its number.
    ///
    /// Raises KeyError if that ticket is not waiting here.
    fn position(&self, ticket: &Bound<'_, PyAny>) -> PyResult<u32> {
        let claim = Claim::new(ticket)?;
        let queue = &self.0.lock_in_order(ticket.py())?.value;
        Ok(queue.position(claim.find(queue)?.number))
    }

    /// Return the ticket that is next, leaving it there. Raises IndexError if nobody waits.
    fn peek(&self, py: Python<'_>) -> PyResult<Ticket> {
        self.0.lock_in_order(py)?.value.get(0).ok_or_else(nobody_waits)
    }

    /// Remove and return the ticket that is next. Raises IndexError if nobody waits.
    fn serve(&self, py: Python<'_>) -> PyResult<Ticket> {
        let mut state = self.0.lock_in_order(py)?;
        let served = if state.value.size() > 0 { state.change().serve() } else { None };
        served.ok_or_else(nobody_waits)
    }

    /// Give up the place of a ticket, given as a Ticket or its number, and return the Ticket.
    ///
    /// Raises KeyError if that ticket is not waiting here.
    fn leave(&self, ticket: &Bound<'_, PyAny>) -> PyResult<Ticket> {
        let claim = Claim::new(ticket)?;
        let mut state = self.0.lock(ticket.py());
        let ticket = claim.find(&state.value)?;
        state.change().leave(ticket.number);
        Ok(ticket)
    }

    fn __contains__(&self, ticket: &Bound<'_, PyAny>) -> PyResult<bool> {
        match Claim::new(ticket) {
            Ok(claim) => Ok(claim.find(&self.0.lock(ticket.py()).value).is_ok()),
            Err(error) if error.is_instance_of::<PyTypeError>(ticket.py()) => Ok(false),
            Err(error) => Err(error),
        }
    }

    fn __repr__(slf: &Bound<'_, Self>) -> PyResult<String> {
        let (name, queue) = (slf.get_type().name()?, slf.get().0.snapshot(slf.py()));
        let (day, [waiting, served, left]) = (queue.rule().day(), queue.tally());
        Ok(format!("<{name} on {day}: {waiting} waiting, {served} served, {left} left>"))
    }

    /// How many are waiting, were served and left.
    fn _tally(&self, py: Python<'_>) -> [usize; 3] {
        self.0.lock(py).value.tally()
    }

    /// The ticket, and how many of each group are ahead of it.
    fn _explain(&self, ticket: &Bound<'_, PyAny>) -> PyResult<(Ticket, [u32; 3])> {
        let claim = Claim::new(ticket)?;
        let queue = &self.0.lock_in_order(ticket.py())?.value;
        let ticket = claim.find(queue)?;
        let ahead = queue.ahead_by_group(ticket.number);
        Ok((ticket, ahead))
    }
}
