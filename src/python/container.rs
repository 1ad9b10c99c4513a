//! What `sbc`, `lifeboat` and `clinic_queue` have in common: they are sequences in order.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pyo3::exceptions::{PyIndexError, PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use pyo3::pyclass::boolean_struct::True;
use pyo3::types::{PyDict, PyList, PySlice, PyTuple, PyType};
use pyo3::{IntoPyObjectExt, PyClass, PyTraverseError, PyTypeInfo, PyVisit};
use triomphe::Arc;

use super::cell::argument;
use super::long_call::{let_python_run_at, long_call};
use super::shared::Shared;
use crate::memory::TryClone;
use crate::ranked::InOrder;
use crate::stored::Storable;

pub trait Container: PyClass<Frozen = True> + Sync {
    type Core: InOrder<Item: for<'py> IntoPyObject<'py>>
        + Storable
        + TryClone
        + PartialEq
        + Send
        + Sync;
    /// Arguments that the constructor accepts, for an instance whose content is then replaced.
    const PLACEHOLDER_ARGUMENTS: &[&str] = &[];

    fn shared(&self) -> &Shared<Self::Core>;
}

pub fn has_arguments(arguments: &Bound<'_, PyTuple>, keywords: Option<&Bound<'_, PyDict>>) -> bool {
    !arguments.is_empty() || keywords.is_some_and(|keywords| !keywords.is_empty())
}

/// Whether `cls` has an `__init__` other than that of `Base`.
pub fn overrides_init<Base: PyTypeInfo>(cls: &Bound<'_, PyType>) -> PyResult<bool> {
    let inherited = cls.py().get_type::<Base>().getattr("__init__")?;
    Ok(!cls.getattr("__init__")?.is(inherited))
}

/// Makes an instance of `cls` that holds `core`, without running a subclass's own constructor.
pub fn instance<'py, C: Container>(
    cls: &Bound<'py, PyType>,
    core: Arc<C::Core>,
) -> PyResult<Bound<'py, C>> {
    let py = cls.py();
    let mut arguments = vec![cls.clone().into_any()];
    for argument in C::PLACEHOLDER_ARGUMENTS {
        arguments.push(argument.into_bound_py_any(py)?);
    }
    let object = C::type_object(py).call_method1("__new__", PyTuple::new(py, arguments)?)?;
    let object = object.cast_into::<C>()?;
    object.get().shared().lock(py).value = core;
    Ok(object)
}

pub fn copy<'py, C: Container>(original: &Bound<'py, C>) -> PyResult<Bound<'py, C>> {
    let core = original.get().shared().snapshot(original.py());
    let copy = instance::<C>(&original.as_any().get_type(), core)?;
    copy_attributes(original.as_any(), copy.as_any())?;
    Ok(copy)
}

/// Copies the `__dict__` and `__slots__` of a user's subclass.
fn copy_attributes<'py>(original: &Bound<'py, PyAny>, copy: &Bound<'py, PyAny>) -> PyResult<()> {
    let object = original.py().get_type::<PyAny>();
    let state = object.call_method1("__getstate__", (original,))?;
    // The state is a pair if there are slots, and otherwise only the `__dict__` or None.
    let (attributes, slots): (_, Option<Bound<PyDict>>) = state.extract().unwrap_or((state, None));
    if !attributes.is_none() {
        copy.getattr("__dict__")?.call_method1("update", (attributes,))?;
    }
    for (name, value) in slots.into_iter().flatten() {
        object.call_method1("__setattr__", (copy, name, value))?;
    }
    Ok(())
}

pub fn equal<C: Container>(py: Python<'_>, one: &C, other: &C) -> PyResult<bool> {
    let one = one.shared().snapshot_in_order(py)?;
    let other = other.shared().snapshot_in_order(py)?;
    long_call(py, |_| Ok(one == other))
}

/// `container[index]`, for an integer or a slice.
pub fn item<'py, C: Container>(
    container: &C,
    index: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = index.py();
    let name = <C as PyClass>::NAME;
    if let Ok(slice) = index.cast::<PySlice>() {
        return Ok(sliced(container, slice)?.into_any());
    }
    if !index.hasattr(pyo3::intern!(py, "__index__"))? {
        let found = index.get_type().name()?;
        return Err(PyTypeError::new_err(format!(
            "{name} indices must be integers or slices, not {found}"
        )));
    }
    let index = index.extract().or_else(|_| argument(index, |cell| cell.integer("index")))?;
    let record = {
        let core = &container.shared().lock_in_order(py)?.value;
        let rank = if index < 0 { index + core.size() as i64 } else { index };
        usize::try_from(rank).ok().and_then(|rank| core.get(rank))
    };
    match record {
        Some(record) => record.into_bound_py_any(py),
        None => Err(PyIndexError::new_err(format!("{name} index out of range"))),
    }
}

fn sliced<'py, C: Container>(
    container: &C,
    slice: &Bound<'py, PySlice>,
) -> PyResult<Bound<'py, PyList>> {
    let py = slice.py();
    let core = container.shared().snapshot_in_order(py)?;
    let ranks = slice.indices(core.size() as isize)?;
    let records = PyList::empty(py);
    for count in 0..ranks.slicelength {
        let rank = ranks.start + count as isize * ranks.step;
        records.append(core.get(rank as usize))?;
        let_python_run_at(py, count)?;
    }
    Ok(records)
}

#[pyclass(frozen, module = "suavez._core", name = "iterator")]
pub struct RecordIterator {
    container: Py<PyAny>,
    /// The container's version when the iteration began.
    version: u64,
    backwards: bool,
    /// How many records were yielded, or [`Self::FINISHED`].
    taken: AtomicUsize,
    /// [`Self::fetch`] for the container's type, since a Python class cannot be generic.
    fetch: fn(&Self, Python<'_>) -> PyResult<Option<Py<PyAny>>>,
}

impl RecordIterator {
    const FINISHED: usize = usize::MAX;

    pub fn new<C: Container>(container: Bound<'_, C>, backwards: bool) -> Self {
        let version = container.get().shared().lock(container.py()).version;
        let container = container.into_any().unbind();
        Self { container, version, backwards, taken: AtomicUsize::new(0), fetch: Self::fetch::<C> }
    }

    fn fetch<C: Container>(&self, py: Python<'_>) -> PyResult<Option<Py<PyAny>>> {
        let state = self.container.bind(py).cast::<C>()?.get().shared().lock_in_order(py)?;
        let taken = self.taken.load(Relaxed);
        let size = state.value.size();
        if taken != Self::FINISHED && state.version != self.version {
            let name = <C as PyClass>::NAME;
            return Err(PyRuntimeError::new_err(format!("{name} changed during iteration")));
        }
        if taken >= size {
            self.taken.store(Self::FINISHED, Relaxed);
            return Ok(None);
        }
        self.taken.store(taken + 1, Relaxed);
        let rank = if self.backwards { size - 1 - taken } else { taken };
        let record = state.value.get(rank);
        drop(state);
        let_python_run_at(py, taken)?;
        record.map(|record| record.into_py_any(py)).transpose()
    }
}

#[pymethods]
impl RecordIterator {
    fn __iter__(slf: Py<Self>) -> Py<Self> {
        slf
    }

    fn __next__(&self, py: Python<'_>) -> PyResult<Option<Py<PyAny>>> {
        (self.fetch)(self, py)
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.container)
    }
}

/// Gives a [`Container`] the methods that are the same for all. PyO3 cannot take them from a trait.
macro_rules! container_methods {
    ($class:ident) => {
        #[pymethods]
        impl $class {
            fn __len__(&self, py: Python<'_>) -> usize {
                self.0.lock(py).value.size()
            }

            fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
                container::item(self, index)
            }

            fn __iter__(slf: Bound<'_, Self>) -> container::RecordIterator {
                container::RecordIterator::new(slf, false)
            }

            fn __reversed__(slf: Bound<'_, Self>) -> container::RecordIterator {
                container::RecordIterator::new(slf, true)
            }

            fn __eq__(&self, other: &Bound<'_, Self>) -> PyResult<bool> {
                container::equal(other.py(), self, other.get())
            }

            /// Return an independent copy.
            fn copy<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, Self>> {
                container::copy(slf)
            }

            fn __copy__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, Self>> {
                container::copy(slf)
            }

            fn __reduce__<'py>(
                slf: &Bound<'py, Self>,
            ) -> PyResult<Bound<'py, pyo3::types::PyTuple>> {
                let core = slf.get().0.snapshot(slf.py());
                let data = long_call(slf.py(), |_| crate::stored::Storable::store(&*core))?;
                super::pickle::reduce(slf, &data)
            }

            #[classmethod]
            fn _restore<'py>(cls: &Bound<'py, PyType>, data: &[u8]) -> PyResult<Bound<'py, Self>> {
                let core =
                    long_call(cls.py(), |pace| crate::stored::Storable::restore(data, pace))?;
                container::instance(cls, triomphe::Arc::new(core))
            }
        }
    };
}
pub(super) use container_methods;

/// Makes a [`Container`] of a class whose core is a `Ranked` of records, and which starts empty.
macro_rules! ranked_container {
    ($class:ident($core:ident) of $record:ident) => {
        impl container::Container for $class {
            type Core = $core;

            fn shared(&self) -> &Shared<$core> {
                &self.0
            }
        }

        container::container_methods!($class);

        #[pymethods]
        impl $class {
            /// It takes no arguments, unless a subclass's `__init__` may take them, as `list` does.
            #[new]
            #[classmethod]
            #[pyo3(signature = (*arguments, **keywords), text_signature = "()")]
            fn new(
                cls: &Bound<'_, PyType>,
                arguments: &Bound<'_, PyTuple>,
                keywords: Option<&Bound<'_, pyo3::types::PyDict>>,
            ) -> PyResult<Self> {
                if container::has_arguments(arguments, keywords)
                    && !container::overrides_init::<PyAny>(cls)?
                {
                    let message = format!("{}() takes no arguments", cls.name()?);
                    return Err(pyo3::exceptions::PyTypeError::new_err(message));
                }
                Ok(Self(Shared::new($core::new(Vec::new()))))
            }

            fn __contains__(&self, record: &Bound<'_, PyAny>) -> PyResult<bool> {
                let Ok(record) = record.cast::<$record>() else { return Ok(false) };
                Ok(self.0.lock_in_order(record.py())?.value.contains(&record.get().0))
            }
        }
    };
}
pub(super) use ranked_container;
