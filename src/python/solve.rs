//! `solve`: Python's text in and out.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyMemoryView, PyString};

use super::long_call::long_call;
use crate::error::Result;
use crate::pace::Pace;
use crate::text::{check_size, not_unicode};

pub fn solve<'py>(
    text: &Bound<'py, PyAny>,
    solver: fn(&[u8], &Pace) -> Result<Vec<u8>>,
) -> PyResult<Bound<'py, PyString>> {
    let py = text.py();
    let input = if let Ok(bytes) = text.cast::<PyBytes>() {
        bytes.as_bytes()
    } else if let Ok(string) = text.cast::<PyString>() {
        check_size(string.code_point_len()?)?;
        match string.to_str() {
            Ok(string) => string.as_bytes(),
            Err(_) => {
                let bytes = string.call_method1("encode", ("utf-8", "surrogatepass"))?;
                return Err(not_unicode(bytes.extract()?).into());
            }
        }
    } else if text.is_instance_of::<PyByteArray>() || text.is_instance_of::<PyMemoryView>() {
        // Copied, since another thread could change it while it is read.
        check_size(text.len()?)?;
        return solve(&py.get_type::<PyBytes>().call1((text,))?, solver);
    } else {
        return Err(PyTypeError::new_err(format!(
            "solve takes the input itself, as str or bytes, not {}; for a file, pass \
             Path(name).read_bytes()",
            text.get_type().name()?
        )));
    };
    PyString::from_bytes(py, &long_call(py, |pace| solver(input, pace))?)
}
