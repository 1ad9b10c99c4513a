//! The core's reading of text, for the Python side, so that both read alike.

use pyo3::prelude::*;
use pyo3::types::PyString;

use super::long_call::long_call;
use crate::text::Text;

/// Return the text in `data`, without its byte-order mark. Malformed text is an InputError.
#[pyfunction]
pub fn decode<'py>(py: Python<'py>, data: &[u8]) -> PyResult<Bound<'py, PyString>> {
    let text = long_call(py, |pace| Text::decode(data, pace))?;
    PyString::from_bytes(py, text.as_str().as_bytes())
}

/// Return the text in `data`, with U+FFFD for whatever is malformed.
#[pyfunction]
pub fn decode_lossy<'py>(py: Python<'py>, data: &[u8]) -> PyResult<Bound<'py, PyString>> {
    let decoded = long_call(py, |pace| crate::text::decode(data, pace))?;
    PyString::from_bytes(py, decoded.text.as_bytes())
}

/// Return the word in lower case and without accents, to compare the words that people type.
#[pyfunction]
pub fn folded(word: &str) -> String {
    crate::text::folded(word)
}
