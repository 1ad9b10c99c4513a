//! Lets a long computation be interrupted without knowing by whom.

use std::cell::Cell;

use crate::error::{Error, Result};

/// Counts steps of work (about one per person) and now and then asks whether to stop.
pub struct Pace<'a> {
    should_stop: &'a dyn Fn() -> bool,
    steps: Cell<usize>,
}

impl<'a> Pace<'a> {
    /// Steps between two questions: a few milliseconds of work.
    pub const STRIDE: usize = 1 << 16;

    pub fn new(should_stop: &'a dyn Fn() -> bool) -> Self {
        Self { should_stop, steps: Cell::new(0) }
    }

    pub fn uninterrupted() -> Self {
        Self::new(&|| false)
    }

    #[inline]
    pub fn advance(&self, steps: usize) -> Result<()> {
        self.steps.set(self.steps.get() + steps);
        if self.steps.get() >= Self::STRIDE {
            self.steps.set(0);
            if (self.should_stop)() {
                return Err(Error::Interrupted);
            }
        }
        Ok(())
    }

    /// Converts each item, a step apiece.
    #[inline]
    pub fn map<A, B>(
        &self,
        items: impl IntoIterator<Item = A, IntoIter: ExactSizeIterator>,
        mut convert: impl FnMut(A) -> Result<B>,
    ) -> Result<Vec<B>> {
        let (items, mut converted) = (items.into_iter(), Vec::new());
        converted.try_reserve_exact(items.len())?;
        for (count, item) in items.enumerate() {
            converted.push(convert(item)?);
            if count % 1024 == 1023 {
                self.advance(1024)?;
            }
        }
        Ok(converted)
    }

    /// A stable sort in pieces, since the standard one cannot be interrupted.
    pub fn sort_by_key<T, K: Ord>(&self, items: &mut [T], key: &impl Fn(&T) -> K) -> Result<()> {
        if items.len() > 16 * Self::STRIDE {
            let (front, back) = items.split_at_mut(items.len() / 2);
            self.sort_by_key(front, key)?;
            self.sort_by_key(back, key)?;
        }
        // Given two sorted halves, this only merges them.
        items.sort_by_key(key);
        self.advance(items.len())
    }
}
