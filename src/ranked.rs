//! Records in order of priority, sorted only when someone looks.

use crate::error::Result;

/// A record that knows how soon it goes.
pub trait Priority: Clone + PartialEq {
    /// Lower goes first; among equals, whoever was added first.
    fn priority(&self) -> u64;
}

/// What the three containers share. Adding is cheap because it puts off the sorting or
/// indexing; reading by rank needs that work caught up first.
pub trait InOrder {
    type Record;

    fn size(&self) -> usize;

    fn is_caught_up(&self) -> bool;

    /// Does a bounded part of the work that was put off, so that a caller stays responsive.
    fn catch_up(&mut self);

    /// The record at `rank`, from 0. Must be caught up.
    fn get(&self, rank: usize) -> Option<Self::Record>;
}

/// Equal when both are caught up and hold the same records in the same order.
#[derive(Clone, PartialEq)]
pub struct Ranked<T> {
    records: Vec<T>,
    /// The records up to here are in order; the rest are as added.
    sorted: usize,
}

impl<T: Priority> Ranked<T> {
    pub fn new(records: Vec<T>) -> Self {
        Self { records, sorted: 0 }
    }

    pub fn add(&mut self, record: T) -> Result<()> {
        self.records.try_reserve(1)?;
        self.records.push(record);
        Ok(())
    }

    /// Must be caught up.
    pub fn contains(&self, record: &T) -> bool {
        let first = self.records.partition_point(|other| other.priority() < record.priority());
        let mut equals =
            self.records[first..].iter().take_while(|other| other.priority() == record.priority());
        equals.any(|other| other == record)
    }

    /// Everyone; in order once caught up, and always in an order that sorts to the same.
    pub fn records(&self) -> &[T] {
        &self.records
    }
}

impl<T: Priority> InOrder for Ranked<T> {
    type Record = T;

    fn size(&self) -> usize {
        self.records.len()
    }

    fn is_caught_up(&self) -> bool {
        self.sorted == self.records.len()
    }

    fn catch_up(&mut self) {
        let end = self.records.len().min(self.sorted + (1 << 20));
        // A few newcomers are cheaper to slide into place than to merge.
        if end - self.sorted > 8 {
            self.records[..end].sort_by_key(T::priority);
        } else {
            for newcomer in self.sorted..end {
                let priority = self.records[newcomer].priority();
                let place =
                    self.records[..newcomer].partition_point(|other| other.priority() <= priority);
                self.records[place..=newcomer].rotate_right(1);
            }
        }
        self.sorted = end;
    }

    fn get(&self, rank: usize) -> Option<T> {
        self.records.get(rank).cloned()
    }
}
