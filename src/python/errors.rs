//! The core's errors as Python exceptions.

use std::marker::PhantomData;

use pyo3::PyTypeInfo;
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::error::{Error, Location, Refusal};

pyo3::create_exception!(
    suavez,
    InputError,
    PyValueError,
    "Input that is wrong or ambiguous. The call that raised it changed nothing.\n\n\
     `line` is the place in a text, from 1, and `row` the place in a column, from 0.\n\
     `rows` lists every row that is at fault. Each is None where it does not apply."
);

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let class = module.py().get_type::<InputError>();
    class.setattr("line", module.py().None())?;
    class.setattr("row", module.py().None())?;
    class.setattr("rows", module.py().None())?;
    module.add("InputError", class)
}

impl From<Error> for PyErr {
    #[cold]
    fn from(error: Error) -> Self {
        match error {
            Error::Input(refusal) => Located::<InputError>::error(*refusal),
            Error::Type(refusal) => Located::<PyTypeError>::error(*refusal),
            Error::Interrupted => PyKeyboardInterrupt::new_err(()),
            // With no message, so that raising it needs no memory.
            Error::OutOfMemory => PyMemoryError::new_err(()),
        }
    }
}

/// Builds an exception with its `line` or rows only when it is raised, so that no Python code
/// runs under a lock.
struct Located<Class>(Refusal, PhantomData<fn() -> Class>);

impl<Class: PyTypeInfo + 'static> Located<Class> {
    fn error(refusal: Refusal) -> PyErr {
        PyErr::new::<Class, _>(Self(refusal, PhantomData))
    }
}

impl<Class: PyTypeInfo> pyo3::PyErrArguments for Located<Class> {
    fn arguments(self, py: Python<'_>) -> Py<PyAny> {
        let error = PyErr::new::<Class, _>(self.0.to_string());
        let located = match self.0.location {
            Some(Location::Line(line)) => error.value(py).setattr("line", line),
            Some(Location::Row(row)) => set_rows(error.value(py), row, &self.0.other_rows),
            None => Ok(()),
        };
        let raised = match located {
            Ok(()) => error,
            Err(failure) => failure,
        };
        raised.into_value(py).into_any()
    }
}

fn set_rows(error: &Bound<'_, PyAny>, row: usize, other_rows: &[usize]) -> PyResult<()> {
    // The usual conversion to a list panics when memory runs out.
    let rows = PyList::empty(error.py());
    for row in other_rows.iter().chain([&row]) {
        rows.append(row)?;
    }
    rows.sort()?;
    error.setattr("row", row)?;
    error.setattr("rows", rows)
}
