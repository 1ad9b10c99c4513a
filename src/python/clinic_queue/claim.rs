//! A caller's way of naming a place in the queue: a `Ticket`, or only its number.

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
        // A plain int is the usual case, so it is tried before the general reader below.
        if let Ok(plain) = value.cast_exact::<PyInt>()
            && let Ok(number) = plain.extract()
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

    /// The ticket's row, if it is from this queue and is in that state.
    #[inline]
    pub fn find(&self, queue: &Queue, wanted: State) -> Option<Row> {
        let (row, state) = queue.look_up(self.number.try_into().ok()?)?;
        if state != wanted {
            return None;
        }
        let is_from_this_queue = self.ticket.is_none_or(|held| queue.has_issued(row, held));
        is_from_this_queue.then_some(row)
    }

    pub fn waiting(&self, queue: &Queue) -> PyResult<Row> {
        self.find(queue, State::Waiting).ok_or_else(|| self.not_found(State::Waiting))
    }

    #[cold]
    pub fn not_found(&self, wanted: State) -> PyErr {
        let state = match wanted {
            State::NoShow => "a no-show",
            State::Served => "being served",
            _ => "waiting",
        };
        PyKeyError::new_err(match u32::try_from(self.number) {
            Ok(number) => format!("ticket {number} is not {state} here"),
            Err(_) => {
                format!("that ticket is not {state} here; numbers run from 1 to {MAX_TICKETS}")
            }
        })
    }
}
