//! A container's state, shared between threads.
//!
//! The lock is held only briefly, with the GIL, and never around Python code. So it cannot
//! deadlock and a fork never inherits it taken. Long work runs on a copy-on-write snapshot.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use super::long_call::{let_python_run, long_call};
use crate::error::Result;
use crate::memory::TryClone;
use crate::pace::Pace;
use crate::ranked::InOrder;

pub struct Shared<T>(Mutex<Versioned<T>>);

pub struct Versioned<T> {
    pub value: Arc<T>,
    /// Counts changes, so that iterators and snapshots can tell that they are stale.
    pub version: u64,
}

impl<T: TryClone> Versioned<T> {
    /// Lends the value for a change, which makes iterators stale.
    #[inline]
    pub fn change(&mut self) -> Result<&mut T> {
        let value = unshared(&mut self.value)?;
        self.version += 1;
        Ok(value)
    }

    pub fn replace(&mut self, value: Arc<T>) {
        self.value = value;
        self.version += 1;
    }
}

/// `Arc::make_mut`, with an error where there is no memory for the copy.
#[inline]
fn unshared<T: TryClone>(value: &mut Arc<T>) -> Result<&mut T> {
    if Arc::strong_count(value) > 1 {
        *value = Arc::new(value.try_clone()?);
    }
    Ok(Arc::get_mut(value).expect("snapshots are taken only under the lock, which is held"))
}

impl<T: InOrder + TryClone + Send + Sync> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(Versioned { value: Arc::new(value), version: 0 }))
    }

    #[inline]
    pub fn lock(&self, py: Python<'_>) -> MutexGuard<'_, Versioned<T>> {
        self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the lock once the value can be read by rank. Putting it in order may be long work, so
    /// that is done in steps, and other threads run in between.
    #[inline]
    pub fn lock_in_order(&self, py: Python<'_>) -> PyResult<MutexGuard<'_, Versioned<T>>> {
        loop {
            let mut state = self.lock(py);
            if !state.value.is_caught_up() {
                unshared(&mut state.value)?.catch_up()?;
            }
            if state.value.is_caught_up() {
                return Ok(state);
            }
            drop(state);
            let_python_run(py)?;
        }
    }

    pub fn snapshot(&self, py: Python<'_>) -> Arc<T> {
        self.lock(py).value.clone()
    }

    pub fn snapshot_in_order(&self, py: Python<'_>) -> PyResult<Arc<T>> {
        Ok(self.lock_in_order(py)?.value.clone())
    }

    /// Makes a long change to a copy and swaps that in, so an interruption changes nothing.
    /// If another thread got in first, the change is made again, under the lock.
    pub fn change_copy(
        &self,
        py: Python<'_>,
        mut change: impl FnMut(&mut T, &Pace) -> Result<()> + Send,
    ) -> PyResult<()> {
        let state = self.lock(py);
        let original = state.value.clone();
        let version = state.version;
        drop(state);
        let changed = long_call(py, |pace| {
            let mut copy = original.try_clone()?;
            drop(original);
            change(&mut copy, pace)?;
            Ok(copy)
        })?;
        let mut state = self.lock(py);
        if state.version == version {
            state.replace(Arc::new(changed));
            return Ok(());
        }
        Ok(change(state.change()?, &Pace::uninterrupted())?)
    }
}
