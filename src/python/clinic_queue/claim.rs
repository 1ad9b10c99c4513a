//! What a caller holds to name a place in the queue.

use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::PyInt;

use crate::clinic_queue::{MAX_TICKETS, Queue, Row, State, Ticket};
use crate::python::cell::argument;
use crate::python::ticket::PyTicket;

pub struct Claim<'a> {
    number: i64,
    ticket: Option<&'a Ticket>,
}

impl<'a> Claim<'a> {
    #[inline]
    pub fn new(value: &'a Bound<'_, PyAny>) -> PyResult<Self> {
        if let Some(number) =
            value.cast_exact::<PyInt>().ok().and_then(|plain| plain.extract().ok())
        {
            return Ok(Self { number, ticket: None });
        }
        if let Ok(ticket) = value.cast::<PyTicket>() {
            let ticket = &ticket.get().0;
            return Ok(Self { number: ticket.number.into(), ticket: Some(ticket) });
        }
        let number = argument(value, |cell| cell.integer("ticket, if not a Ticket,"))?;
        Ok(Self { number, ticket: None })
    }

    /// Its row, if it is this queue's and in that state.
    #[inline]
    pub fn find(&self, queue: &Queue, wanted: State) -> Option<Row> {
        let (row, state) = queue.look_up(self.number.try_into().ok()?)?;
        (state == wanted && self.ticket.is_none_or(|held| *held == queue.ticket(row)))
            .then_some(row)
    }

    pub fn waiting(&self, queue: &Queue) -> PyResult<Row> {
        self.find(queue, State::Waiting).ok_or_else(|| self.not_found(State::Waiting))
    }

    #[cold]
    pub fn not_found(&self, wanted: State) -> PyErr {
        let state = if wanted == State::NoShow { "a no-show" } else { "waiting" };
        PyKeyError::new_err(match u32::try_from(self.number) {
            Ok(number) => format!("ticket {number} is not {state} here"),
            Err(_) => {
                format!("that ticket is not {state} here; numbers run from 1 to {MAX_TICKETS}")
            }
        })
    }
}
