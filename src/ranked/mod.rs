//! Records in order of priority, sorted only when someone looks.

mod tree;

use crate::error::Result;
use crate::memory::{TryClone, check_available, copied, with_capacity};
pub use tree::Tree;

/// Records put in order by one call of `catch_up`.
const BATCH: usize = 1 << 19;

/// A record that knows how soon it goes.
pub trait Priority: Clone + PartialEq {
    /// Lower goes first; among equals, whoever was added first.
    fn priority(&self) -> u64;
}

/// What the three containers share. Adding is cheap because it puts off the sorting or
/// indexing; reading by rank needs that work caught up first.
pub trait InOrder {
    type Item;

    fn size(&self) -> usize;

    fn is_caught_up(&self) -> bool;

    /// Does a bounded part of the work that was put off, so that a caller stays responsive.
    /// After an error the records are the same, and the work can be taken up again.
    fn catch_up(&mut self) -> Result<()>;

    /// The record at `rank`, from 0. Must be caught up.
    fn get(&self, rank: usize) -> Option<Self::Item>;
}

/// Equal when built alike, or when both are caught up and hold the same records in the same order.
pub struct Ranked<T> {
    /// These are in the order of adding, except that each batch is sorted within itself. Reading in
    /// order then finds them in cache.
    records: Vec<T>,
    /// The rows before this one are in `order`.
    indexed: usize,
    /// The size of the first batch. Until there is another, each record's row is its rank.
    first_batch: usize,
    order: Tree,
}

impl<T: Priority> Ranked<T> {
    pub fn new(records: Vec<T>) -> Self {
        Self { records, indexed: 0, first_batch: 0, order: Tree::EMPTY }
    }

    pub fn add(&mut self, record: T) -> Result<()> {
        self.records.try_reserve(1)?;
        self.records.push(record);
        Ok(())
    }

    /// Must be caught up.
    pub fn contains(&self, record: &T) -> bool {
        let priority = record.priority();
        let first_equal = self.order.rank((priority, 0));
        self.onward_from(first_equal)
            .take_while(|other| other.priority() == priority)
            .any(|other| other == record)
    }

    /// All the records. Adding them in this order to an empty list would give the same ranks.
    pub fn unordered(&self) -> &[T] {
        &self.records
    }

    /// Must be caught up.
    pub fn in_order(&self) -> Result<Vec<&T>> {
        let mut all = with_capacity(self.records.len())?;
        all.extend(self.onward_from(0));
        Ok(all)
    }

    fn onward_from(&self, rank: usize) -> impl Iterator<Item = &T> {
        self.order.onward_from(rank).map(|&(_, row)| &self.records[row])
    }
}

impl<T: Priority> PartialEq for Ranked<T> {
    fn eq(&self, other: &Self) -> bool {
        if self.records == other.records {
            return true;
        }
        self.is_caught_up() && other.is_caught_up() && self.onward_from(0).eq(other.onward_from(0))
    }
}

impl<T: Priority> TryClone for Ranked<T> {
    fn try_clone(&self) -> Result<Self> {
        Ok(Self { records: copied(&self.records)?, order: self.order.try_clone()?, ..*self })
    }
}

impl<T: Priority> InOrder for Ranked<T> {
    type Item = T;

    fn size(&self) -> usize {
        self.records.len()
    }

    fn is_caught_up(&self) -> bool {
        self.indexed == self.records.len()
    }

    fn catch_up(&mut self) -> Result<()> {
        let end = self.records.len().min(self.indexed + BATCH);
        let batch = &mut self.records[self.indexed..end];
        if batch.len() > 1 {
            // The sort takes at most the batch's size; the rest is for the allocator's own needs.
            check_available::<T>(2 * batch.len())?;
            batch.sort_by_key(T::priority);
        }
        if self.indexed == 0 {
            self.first_batch = end;
        }
        for row in self.indexed..end {
            self.order.insert((self.records[row].priority(), row))?;
            self.indexed += 1;
        }
        Ok(())
    }

    fn get(&self, rank: usize) -> Option<T> {
        if self.first_batch == self.records.len() {
            return self.records.get(rank).cloned();
        }
        self.onward_from(rank).next().cloned()
    }
}
