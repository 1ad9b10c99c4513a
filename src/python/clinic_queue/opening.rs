//! Making a queue. A subclass may pass the day on from its own `__new__`, or from its `__init__`.

use std::sync::Arc;

use pyo3::exceptions::{PyException, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PySuper, PyTuple, PyType};

use super::PyQueue;
use crate::calendar::Day;
use crate::clinic_queue::{Policy, Queue, Rule};
use crate::python::cell::argument;
use crate::python::policy::{PyPolicy, threshold};
use crate::python::shared::Shared;

/// The constructor proper, under the name that its messages should give.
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

fn opened(
    arguments: &Bound<'_, PyTuple>,
    keywords: Option<&Bound<'_, PyDict>>,
) -> PyResult<Arc<Queue>> {
    let py = arguments.py();
    let queue = wrap_pyfunction!(open, py)?.call(arguments, keywords)?.cast_into::<PyQueue>()?;
    Ok(queue.get().0.snapshot(py))
}

fn has_own_init(cls: &Bound<'_, PyType>) -> PyResult<bool> {
    Ok(!cls.getattr("__init__")?.is(cls.py().get_type::<PyQueue>().getattr("__init__")?))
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
        let queue = match opened(args, kwargs) {
            // The arguments are the subclass's. Until its `__init__` gives a day, everyone is refused.
            Err(error) if error.is_instance_of::<PyException>(cls.py()) && has_own_init(cls)? => {
                Queue::new(Day::FIRST, Arc::new(Policy::fifo()?))?
            }
            opened => Arc::into_inner(opened?).expect("nothing else holds a new queue"),
        };
        Ok(Self(Shared::new(queue)))
    }

    #[pyo3(signature = (*args, **kwargs))]
    fn __init__(
        slf: &Bound<'_, Self>,
        args: &Bound<'_, PyTuple>,
        kwargs: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<()> {
        let (py, cls) = (slf.py(), slf.get_type());
        let has_arguments = !args.is_empty() || kwargs.is_some_and(|kwargs| !kwargs.is_empty());
        if has_arguments && has_own_init(&cls)? {
            let (queue, mut state) = (opened(args, kwargs)?, slf.get().0.lock(py));
            (state.value, state.version) = (queue, state.version + 1);
            return Ok(());
        }
        // A mixin after this class still gets its turn.
        let (base, object) = (py.get_type::<Self>(), py.get_type::<PyAny>());
        if !PySuper::new(&base, &cls)?.getattr("__init__")?.is(object.getattr("__init__")?) {
            PySuper::new(&base, slf)?.call_method("__init__", args, kwargs)?;
        }
        Ok(())
    }
}
