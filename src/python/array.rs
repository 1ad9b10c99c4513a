//! Reading a caller's numpy array, which another thread may be writing to.
//!
//! A `&[T]` would promise the compiler that the memory does not change. Holding the GIL would not
//! keep that promise, since numpy writes without it. So each element is loaded once, atomically,
//! and everything else works on that copy.

use std::slice;
use std::sync::atomic::{AtomicI64, AtomicU8, AtomicU32, AtomicU64, Ordering::Relaxed};

use numpy::{Element, PyArrayMethods, PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::Result;
use crate::memory::{map_ahead, with_capacity};
use crate::pace::Pace;

/// Elements in a chunk: few enough to stay in the fastest cache.
const CHUNK: usize = 2048;

/// A number that can be loaded atomically.
pub trait Number: Element + Copy + Default {
    /// An atomic integer of the same size.
    type Atomic: Sync;

    fn load(atomic: &Self::Atomic) -> Self;
}

impl Number for u8 {
    type Atomic = AtomicU8;

    fn load(atomic: &AtomicU8) -> Self {
        atomic.load(Relaxed)
    }
}

impl Number for u32 {
    type Atomic = AtomicU32;

    fn load(atomic: &AtomicU32) -> Self {
        atomic.load(Relaxed)
    }
}

impl Number for i64 {
    type Atomic = AtomicI64;

    fn load(atomic: &AtomicI64) -> Self {
        atomic.load(Relaxed)
    }
}

impl Number for f64 {
    type Atomic = AtomicU64;

    fn load(atomic: &AtomicU64) -> Self {
        Self::from_bits(atomic.load(Relaxed))
    }
}

/// An array's elements. Reading them needs no GIL.
pub struct Elements<'a, T: Number>(&'a [T::Atomic]);

impl<'a, T: Number> Elements<'a, T> {
    pub fn of(array: &'a PyReadonlyArray1<'_, T>) -> PyResult<Self> {
        const { assert!(size_of::<T>() == size_of::<T::Atomic>()) };
        if array.is_empty() {
            return Ok(Self(&[]));
        }
        let start = array.data().cast::<T::Atomic>();
        if !array.is_contiguous() || !start.is_aligned() {
            return Err(PyValueError::new_err("the array is not contiguous and aligned"));
        }
        // SAFETY: the borrowed array keeps that many aligned elements alive from `start`, and any
        // bits are a valid atomic integer. Relaxed loads, the only use, may read read-only memory.
        Ok(Self(unsafe { slice::from_raw_parts(start, array.len()) }))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> {
        self.0.iter().map(T::load)
    }

    /// Like [`Pace::map`], and several times as quick, for a conversion that cannot fail.
    pub fn map<R>(&self, pace: &Pace, mut convert: impl FnMut(T) -> R) -> Result<Vec<R>> {
        let mut converted = with_capacity(self.0.len())?;
        for chunk in self.0.chunks(CHUNK) {
            map_ahead(converted.spare_capacity_mut(), CHUNK);
            converted.extend(chunk.iter().map(|element| convert(T::load(element))));
            pace.advance(CHUNK)?;
        }
        Ok(converted)
    }

    /// Converts a copy of one chunk after another, for code that wants slices.
    pub fn map_chunks<R>(&self, convert: impl Fn(&[T]) -> Result<Vec<R>>) -> Result<Vec<R>> {
        let mut converted = Vec::new();
        converted.try_reserve_exact(self.0.len())?;
        let mut buffer = [T::default(); CHUNK];
        for chunk in self.0.chunks(CHUNK) {
            for (copy, element) in buffer.iter_mut().zip(chunk) {
                *copy = T::load(element);
            }
            converted.extend(convert(&buffer[..chunk.len()])?);
        }
        Ok(converted)
    }
}
