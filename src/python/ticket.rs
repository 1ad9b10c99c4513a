//! `Ticket`.

use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::{mem, ptr};

use chrono::NaiveDate;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyInt;

use super::cell::argument;
use super::record::record_methods;
use crate::clinic_queue::{MAX_TICKETS, Patient, Queue, Row, Ticket};
use crate::error::refusal;

/// A patient's place in a queue, as it was when given out. Immutable, and equal by value.
#[pyclass(frozen, immutable_type, module = "suavez", name = "Ticket")]
pub struct PyTicket(
    pub Ticket,
    // Nearly every caller of `join` reads this, and Python reads a field without calling Rust.
    /// How many were ahead on joining. The queue's `position` tells how many are now.
    #[pyo3(get, name = "ahead")]
    Py<PyInt>,
);

/// Makes an int. `PyInt::new` would panic when memory runs out, and this gives an error.
#[inline]
pub fn integer(py: Python<'_>, value: i64) -> PyResult<Py<PyInt>> {
    // SAFETY: the call returns a new reference to an int, or null with an exception set.
    unsafe {
        let made = Bound::from_owned_ptr_or_err(py, ffi::PyLong_FromLongLong(value))?;
        Ok(made.cast_into_unchecked().unbind())
    }
}

impl PyTicket {
    #[inline]
    fn wrap(py: Python<'_>, ticket: Ticket) -> PyResult<Self> {
        let ahead = integer(py, ticket.ahead.into())?;
        Ok(Self(ticket, ahead))
    }
}

/// A ticket on its way out of a queue.
pub type Issued = Py<PyTicket>;

/// Null, or an owned reference to the last `PyTicket` that was issued. Used only with the GIL.
static LAST_ISSUED: AtomicPtr<ffi::PyObject> = AtomicPtr::new(ptr::null_mut());

/// Returns the ticket of the patient in a row.
///
/// Making and freeing its object is a quarter of a call. So the last object is used again if the
/// caller has let go of it, as `zip` does with its tuple. PyO3's `freelist` saves too little of
/// that time: with it, a mix of `join`, `leave` and `serve` misses its target in `make bench`.
#[inline(always)]
pub fn issue(py: Python<'_>, queue: &Queue, row: Row, patient: Patient) -> PyResult<Issued> {
    let mut last = LAST_ISSUED.load(Relaxed);
    // SAFETY: `last` is null or a live `PyTicket`. Once ours is the only reference, nothing can see
    // its value change: the class has no weak references, and no Python code runs here.
    unsafe {
        if last.is_null() || ffi::Py_REFCNT(last) > 1 {
            last = Bound::new(py, PyTicket(Ticket::BLANK, integer(py, 0)?))?.into_ptr();
            ffi::Py_XDECREF(LAST_ISSUED.load(Relaxed));
            LAST_ISSUED.store(last, Relaxed);
        }
        let object = Bound::from_borrowed_ptr(py, last).cast_into_unchecked::<PyTicket>();
        // The pointer is made from `last`, since one from `get` may not be written through.
        let address = ptr::from_ref(object.get()).addr();
        let PyTicket(ticket, ahead) = &mut *last.with_addr(address).cast::<PyTicket>();
        queue.write_ticket(row, patient, ticket);
        mem::replace(ahead, integer(py, ticket.ahead.into())?).drop_ref(py);
        Ok(object.unbind())
    }
}

#[pymethods]
impl PyTicket {
    #[new]
    fn new(
        number: &Bound<'_, PyAny>,
        name: &Bound<'_, PyAny>,
        born: &Bound<'_, PyAny>,
        age: &Bound<'_, PyAny>,
        group: &Bound<'_, PyAny>,
        ahead: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let count = |value, what, least| {
            argument(value, |cell| {
                let count = u32::try_from(cell.integer(what)?).ok().filter(|&count| count >= least);
                count.ok_or_else(|| refusal!("the {what} must be from {least} to {MAX_TICKETS}"))
            })
        };
        let ticket = Ticket {
            number: count(number, "ticket number", 1)?,
            name: argument(name, |cell| cell.optional_name())?,
            born: argument(born, |cell| cell.birth()?.date())?.into(),
            age: argument(age, |cell| cell.not_text("age")?.age())?,
            group: argument(group, |cell| cell.label("group"))?,
            ahead: count(ahead, "number ahead", 0)?,
        };
        Self::wrap(number.py(), ticket)
    }

    /// 1, 2, 3... by arrival.
    #[getter]
    fn number(&self) -> u32 {
        self.0.number
    }

    /// The name given on joining, or None.
    #[getter]
    fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// The birth date.
    #[getter]
    fn born(&self) -> PyResult<NaiveDate> {
        Ok(self.0.born.date()?)
    }

    /// In completed years on the service day.
    #[getter]
    fn age(&self) -> u8 {
        self.0.age
    }

    /// The name of its group: "child", "elder" or "general" under the statement's rule.
    #[getter]
    fn group(&self) -> &str {
        &self.0.group
    }
}

record_methods!(
    PyTicket(Ticket),
    ["number", "name", "born", "age", "group", "ahead"],
    PyTicket::wrap
);
