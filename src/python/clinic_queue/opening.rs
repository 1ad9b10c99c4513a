//! Making a queue. A subclass may pass the day on from its own `__new__`, or from its `__init__`.

use std::sync::Arc;

use pyo3::exceptions::{PyException, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PySuper, PyTuple, PyType};

use super::PyQueue;
use crate::clinic_queue::{Policy, Queue, Rule};
use crate::python::cell::argument;
use crate::python::container::{has_arguments, overrides_init};
use crate::python::policy::{PyPolicy, threshold};
use crate::python::shared::Shared;

/// The real constructor. It has the name of the class, since errors in its arguments give that.
#[pyfunction]
#[pyo3(name = "clinic_queue")]
#[pyo3(signature = (day, *, child_max_age = Rule::CHILD_MAX_AGE, elder_min_age = Rule::ELDER_MIN_AGE, policy = None))]
fn open(
    day: &Bound<'_, PyAny>,
    #[pyo3(from_py_with = threshold)] child_max_age: i64,
    #[pyo3(from_py_with = threshold)] elder_min_age: i64,
    policy: Option<&PyPolicy>,
) -> PyResult<PyQueue> {
    let day = argument(day, |cell| cell.date("service day"))?;
    let policy = match (policy, child_max_age, elder_min_age) {
        (None, ..) => Arc::new(Policy::exercise(child_max_age, elder_min_age)?),
        (Some(policy), Rule::CHILD_MAX_AGE, Rule::ELDER_MIN_AGE) => policy.0.clone(),
        _ => {
            return Err(PyTypeError::new_err(
                "give either a policy or the age thresholds, not both",
            ));
        }
    };
    Ok(PyQueue(Shared::new(Queue::new(day, policy)?)))
}

/// Calls [`open`] through Python, which matches the arguments to its signature.
fn open_with(
    arguments: &Bound<'_, PyTuple>,
    keywords: Option<&Bound<'_, PyDict>>,
) -> PyResult<triomphe::Arc<Queue>> {
    let py = arguments.py();
    let queue = wrap_pyfunction!(open, py)?.call(arguments, keywords)?.cast_into::<PyQueue>()?;
    Ok(queue.get().0.snapshot(py))
}

#[pymethods]
impl PyQueue {
    #[new]
    #[classmethod]
    #[pyo3(signature = (*args, **kwargs))]
    #[pyo3(text_signature = "(day, *, child_max_age=6, elder_min_age=65, policy=None)")]
    fn new(
        cls: &Bound<'_, PyType>,
        args: &Bound<'_, PyTuple>,
        kwargs: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let queue = match open_with(args, kwargs) {
            Ok(queue) => {
                triomphe::Arc::try_unwrap(queue).ok().expect("nothing else holds a new queue")
            }
            Err(error) => {
                let is_ordinary = error.is_instance_of::<PyException>(cls.py());
                if !is_ordinary || !overrides_init::<Self>(cls)? {
                    return Err(error);
                }
                // The arguments are meant for the subclass, whose `__init__` will give a day.
                Queue::without_a_day()?
            }
        };
        Ok(Self(Shared::new(queue)))
    }

    #[pyo3(signature = (*args, **kwargs))]
    fn __init__(
        slf: &Bound<'_, Self>,
        args: &Bound<'_, PyTuple>,
        kwargs: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<()> {
        let py = slf.py();
        let cls = slf.get_type();
        if has_arguments(args, kwargs) && overrides_init::<Self>(&cls)? {
            let queue = open_with(args, kwargs)?;
            slf.get().0.lock(py).replace(queue);
            return Ok(());
        }
        // A mixin after this class still gets its turn.
        let this_class = py.get_type::<Self>();
        let next_init = PySuper::new(&this_class, &cls)?.getattr("__init__")?;
        if !next_init.is(py.get_type::<PyAny>().getattr("__init__")?) {
            PySuper::new(&this_class, slf)?.call_method("__init__", args, kwargs)?;
        }
        Ok(())
    }
}
