//! A `str` that is written in place, without the GIL. A copy would double the fresh memory.

use std::mem::MaybeUninit;
use std::slice;

use pyo3::ffi;
use pyo3::prelude::*;

use crate::error::{Error, Result};
use crate::memory::map_ahead;
use crate::text::output::AsciiSink;

#[derive(Default)]
pub struct AsciiString {
    /// An ASCII `str` that nothing else refers to, and where its characters start.
    string: Option<(Py<PyAny>, Characters)>,
    capacity: usize,
    /// The characters from here on have no value yet.
    length: usize,
}

struct Characters(*mut MaybeUninit<u8>);

// SAFETY: it points into the `str` that it travels with, which no other thread can reach.
unsafe impl Send for Characters {}

impl AsciiString {
    pub fn finish(mut self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        self.resize(py, self.length)?;
        Ok(self.string.expect("resizing leaves a string").0.into_bound(py))
    }

    /// After an error, nothing is left of what was written.
    fn resize(&mut self, py: Python<'_>, capacity: usize) -> PyResult<()> {
        let Self { string, length, .. } = std::mem::take(self);
        let string = match string {
            None => new_ascii(py, capacity)?,
            Some((string, _)) => resized(string.into_bound(py), capacity)?,
        };
        // SAFETY: it is a `str`.
        let characters = Characters(unsafe { ffi::PyUnicode_DATA(string.as_ptr()) }.cast());
        *self = Self { string: Some((string.unbind(), characters)), capacity, length };
        Ok(())
    }
}

/// Makes an ASCII `str` whose characters have no value yet.
fn new_ascii(py: Python<'_>, size: usize) -> PyResult<Bound<'_, PyAny>> {
    const LARGEST_ASCII: u32 = 127;
    // SAFETY: the call returns a new reference, or null with an exception set.
    unsafe { Bound::from_owned_ptr_or_err(py, ffi::PyUnicode_New(size as isize, LARGEST_ASCII)) }
}

/// Gives a `str` from [`new_ascii`] another size, and keeps the characters that fit.
fn resized(string: Bound<'_, PyAny>, size: usize) -> PyResult<Bound<'_, PyAny>> {
    let py = string.py();
    let mut pointer = string.into_ptr();
    // SAFETY: `pointer` owns a `str`. Afterwards it owns the new one, or on failure the old one.
    unsafe {
        let failed = ffi::PyUnicode_Resize(&mut pointer, size as isize) != 0;
        let string = Bound::from_owned_ptr_or_err(py, pointer)?;
        if failed { Err(PyErr::fetch(py)) } else { Ok(string) }
    }
}

impl AsciiSink for AsciiString {
    fn reserve(&mut self, more: usize) -> Result<()> {
        if more <= self.capacity - self.length {
            return Ok(());
        }
        let capacity = (self.length + more).max(self.capacity + self.capacity / 2);
        Python::attach(|py| self.resize(py, capacity).map_err(|_| Error::OutOfMemory))
    }

    fn push(&mut self, piece: &[u8]) -> Result<()> {
        assert!(piece.is_ascii());
        self.reserve(piece.len())?;
        let Some((_, Characters(start))) = self.string else { return Ok(()) };
        // SAFETY: the `str` has `capacity` characters, and only this value can reach them.
        let characters = unsafe { slice::from_raw_parts_mut(start, self.capacity) };
        let unwritten = &mut characters[self.length..];
        map_ahead(unwritten, piece.len());
        for (place, &byte) in unwritten.iter_mut().zip(piece) {
            place.write(byte);
        }
        self.length += piece.len();
        Ok(())
    }
}
