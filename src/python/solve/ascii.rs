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
        // SAFETY: each call gives an error, or an owned ASCII `str` of that size which starts with
        // what was written. If resizing fails, the old one is still ours to release.
        let string = unsafe {
            let string = match string {
                None => {
                    Bound::from_owned_ptr_or_err(py, ffi::PyUnicode_New(capacity as isize, 127))?
                }
                Some((string, _)) => {
                    let mut string = string.into_ptr();
                    let failed = ffi::PyUnicode_Resize(&mut string, capacity as isize) != 0;
                    let string = Bound::from_owned_ptr_or_err(py, string)?;
                    if failed {
                        return Err(PyErr::fetch(py));
                    }
                    string
                }
            };
            let characters = Characters(ffi::PyUnicode_DATA(string.as_ptr()).cast());
            (string.unbind(), characters)
        };
        *self = Self { string: Some(string), capacity, length };
        Ok(())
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
        let room = &mut unsafe { slice::from_raw_parts_mut(start, self.capacity) }[self.length..];
        map_ahead(room, piece.len());
        room.iter_mut().zip(piece).for_each(|(place, &byte)| _ = place.write(byte));
        self.length += piece.len();
        Ok(())
    }
}
