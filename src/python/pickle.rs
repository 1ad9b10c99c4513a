//! Pickling: every class reduces to `suavez.restore(cls, data)`.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple, PyType};

/// Rebuild an object of class `cls` from the bytes in its pickle.
///
/// Pickles call this, so it stays here; use `pickle.loads` rather than calling it.
#[pyfunction]
fn restore<'py>(
    cls: &Bound<'py, PyType>,
    data: &Bound<'py, PyBytes>,
) -> PyResult<Bound<'py, PyAny>> {
    match cls.getattr_opt("_restore")? {
        Some(restore) => restore.call1((data,)),
        None => Err(PyTypeError::new_err(format!("{cls} is not a class of suavez"))),
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let restore = wrap_pyfunction!(restore, module)?;
    // Pickles name this path, and it must be a public one.
    restore.setattr("__module__", "suavez")?;
    module.add_function(restore)
}

/// The value of `__reduce__`. The state is that of a user's subclass, and otherwise `None`.
pub fn reduce<'py>(object: &Bound<'py, PyAny>, data: &[u8]) -> PyResult<Bound<'py, PyTuple>> {
    let py = object.py();
    let restore = py.import("suavez._core")?.getattr("restore")?;
    // Not `PyBytes::new`, which panics when memory runs out.
    let data = PyBytes::new_with(py, data.len(), |bytes| {
        bytes.copy_from_slice(data);
        Ok(())
    })?;
    let arguments = (object.get_type(), data);
    let state = object.call_method0("__getstate__")?;
    (restore, arguments, state).into_pyobject(py)
}
