//! A container's state, shared between threads.
//!
//! The lock is held only briefly, with the GIL, and never around Python code. So it cannot
//! deadlock and a fork never inherits it taken. Long work runs on a copy-on-write snapshot.

use std::cell::{RefCell, RefMut};
use std::thread;

use pyo3::prelude::*;
// With no weak references, it sees that a value is not shared by a plain load, not a locked one.
use triomphe::Arc;

use super::long_call::{let_python_run, long_call};
use crate::error::Result;
use crate::memory::TryClone;
use crate::pace::Pace;
use crate::ranked::InOrder;

/// The lock is a plain flag that the GIL guards. A mutex would add a twentieth to each small call.
pub struct Shared<T>(RefCell<Versioned<T>>);

// SAFETY: the cell is reached only through `lock`, which needs the GIL, and the module declares
// that it runs only with one. A `RefMut` is not `Send`, so it cannot be dropped without the GIL.
unsafe impl<T: Send + Sync> Sync for Shared<T> {}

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
#[inline(always)]
fn unshared<T: TryClone>(value: &mut Arc<T>) -> Result<&mut T> {
    if !Arc::is_unique(value) {
        *value = copy_of(value)?;
    }
    Ok(Arc::get_mut(value).expect("snapshots are taken only under the lock, which is held"))
}

#[cold]
fn copy_of<T: TryClone>(value: &Arc<T>) -> Result<Arc<T>> {
    Ok(Arc::new(T::try_clone(value)?))
}

impl<T: InOrder + TryClone + Send + Sync> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(RefCell::new(Versioned { value: Arc::new(value), version: 0 }))
    }

    #[inline(always)]
    pub fn lock(&self, py: Python<'_>) -> RefMut<'_, Versioned<T>> {
        loop {
            match self.0.try_borrow_mut() {
                Ok(state) => return state,
                // Its holder can lose the GIL to a finaliser, while an error is being made.
                Err(_) => py.detach(thread::yield_now),
            }
        }
    }

    /// Takes the lock once the value can be read by rank. Putting it in order may be long work, so
    /// that is done in steps, and other threads run in between.
    #[inline]
    pub fn lock_in_order(&self, py: Python<'_>) -> PyResult<RefMut<'_, Versioned<T>>> {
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
