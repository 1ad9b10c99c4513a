//! The order within each precedence of a long line.
//!
//! A lane grows only at its end. So someone whose precedence changes has no place in the new lane,
//! and is kept beside it, in a tree of those who have moved.

use super::lane::Lane;
use super::{Precedence, Row};
use crate::cpu::prefetch;
use crate::error::Result;
use crate::memory::{TryClone, copied, filled};
use crate::pace::Pace;
use crate::ranked::Tree;

/// The most rows that one call puts in their lanes, so that a caller stays responsive.
const ROWS_PER_FILL: usize = 8 * Pace::STRIDE;
/// The most lanes for which memory is reserved in advance.
const LANES_RESERVED: Precedence = 1 << 16;
/// Lanes are long only where they are few, so this many guesses are shared among them all.
const GUESSES: usize = 8;

/// What orders the people in a line. Lower goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey {
    pub precedence: Precedence,
    pub row: Row,
}

/// A lane for each precedence that someone has. They are filled only when the order is needed,
/// since keeping them up would add cache misses to every join.
pub struct Lanes {
    /// For each precedence, its index in `lanes` plus one, or 0 if it has no lane.
    lane_numbers: Vec<u32>,
    lanes: Vec<Lane>,
    /// The rows before this one are in their lanes.
    filled: Row,
    /// The last of those who went or came back. Their lane is changed later, once it is in cache.
    pending: Option<SortKey>,
    /// Where each lane last changed. Calls go down a lane in order, so it will change there again.
    guesses: [usize; GUESSES],
    /// Those who have moved and still wait, by precedence and then by row.
    moved: Tree,
    moved_count: usize,
}

fn in_tree(key: SortKey) -> (u64, usize) {
    (key.precedence.into(), key.row as usize)
}

impl Lanes {
    pub const EMPTY: Self = Self {
        lane_numbers: Vec::new(),
        lanes: Vec::new(),
        filled: 0,
        pending: None,
        guesses: [0; GUESSES],
        moved: Tree::EMPTY,
        moved_count: 0,
    };

    #[inline]
    pub fn is_caught_up(&self, joined: usize) -> bool {
        self.filled as usize >= joined && self.pending.is_none()
    }

    /// Puts a bounded number of those who have joined in their lanes. `describe` gives a row's
    /// precedence, and whether that person waits.
    #[inline]
    pub fn catch_up(
        &mut self,
        joined: usize,
        precedences: Precedence,
        describe: impl Fn(Row) -> (Precedence, bool),
    ) -> Result<()> {
        if self.lane_numbers.is_empty() {
            // Memory that is never used is never resident, and growing would copy every lane.
            self.lanes.try_reserve_exact(precedences.min(LANES_RESERVED) as usize)?;
            self.lane_numbers = filled(0, precedences as usize)?;
        }
        self.toggle_pending();
        let end = joined.min(self.filled as usize + ROWS_PER_FILL) as Row;
        for row in self.filled..end {
            let (precedence, is_waiting) = describe(row);
            self.push_next_row(precedence, is_waiting)?;
        }
        Ok(())
    }

    /// Asks for a lane that will soon be needed. Waiting for it would cost more than all the rest.
    #[inline(always)]
    pub fn prefetch(&self, precedence: Precedence) {
        // There may be no such lane. Checking would be a branch that waits for the number's load.
        if let Some(&number) = self.lane_numbers.get(precedence as usize) {
            prefetch(self.lanes.as_ptr().wrapping_add(number as usize).wrapping_sub(1));
        }
    }

    pub fn put_back(&mut self, key: SortKey) -> Result<()> {
        if key.row >= self.filled {
            return Ok(());
        }
        if self.lane(key.precedence).is_some_and(|lane| lane.has(key.row)) {
            self.toggle_soon(key);
        } else {
            self.moved.insert(in_tree(key))?;
            self.moved_count += 1;
        }
        Ok(())
    }

    #[inline]
    pub fn remove(&mut self, key: SortKey) {
        self.prefetch(key.precedence);
        if self.moved_count > 0 && self.moved.remove(in_tree(key)) {
            self.moved_count -= 1;
        } else if key.row < self.filled {
            self.toggle_soon(key);
        }
    }

    /// How many of the same precedence wait ahead. Must be caught up.
    pub fn rank(&self, key: SortKey) -> u32 {
        let moved_ahead = self.moved.rank(in_tree(key)) - self.moved_before(key.precedence);
        self.rank_in_lane(key) + moved_ahead as u32
    }

    /// Who has that rank among those of one precedence. Must be caught up.
    #[inline]
    pub fn find(&self, precedence: Precedence, rank: u32) -> Row {
        if self.moved_count > 0 {
            return self.find_among_moved_too(precedence, rank);
        }
        self.lanes[self.index(precedence)].find(rank)
    }

    /// Bisects for how many who moved are ahead. At rank 0, which every call asks for, that is one
    /// step.
    fn find_among_moved_too(&self, precedence: Precedence, rank: u32) -> Row {
        let first = self.moved_before(precedence);
        let moved = (self.moved_before(precedence + 1) - first) as u32;
        let mut low = 0;
        let mut high = moved.min(rank + 1);
        while low < high {
            let middle = low.midpoint(high);
            let entry = self.moved.onward_from(first + middle as usize).next();
            let &(_, row) = entry.expect("that many have moved");
            let row = row as Row;
            let their_rank = middle + self.rank_in_lane(SortKey { precedence, row });
            if their_rank == rank {
                return row;
            } else if their_rank < rank {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        self.lanes[self.index(precedence)].find(rank - low)
    }

    /// How many of those who moved have a lower precedence.
    fn moved_before(&self, precedence: Precedence) -> usize {
        self.moved.rank(in_tree(SortKey { precedence, row: 0 }))
    }

    fn rank_in_lane(&self, key: SortKey) -> u32 {
        self.lane(key.precedence).map_or(0, |lane| lane.rank(key.row))
    }

    /// The precedence must have a lane.
    #[inline]
    fn index(&self, precedence: Precedence) -> usize {
        self.lane_numbers[precedence as usize] as usize - 1
    }

    #[inline(always)]
    fn lane(&self, precedence: Precedence) -> Option<&Lane> {
        // The number 0 wraps round to an index that no lane has.
        let number = self.lane_numbers.get(precedence as usize)?;
        self.lanes.get(number.wrapping_sub(1) as usize)
    }

    #[inline]
    fn toggle_soon(&mut self, key: SortKey) {
        self.toggle_pending();
        self.pending = Some(key);
    }

    #[inline]
    fn toggle_pending(&mut self) {
        if let Some(key) = self.pending.take() {
            let index = self.index(key.precedence);
            self.lanes[index].toggle(key.row, &mut self.guesses[index % GUESSES]);
        }
    }

    #[inline]
    fn push_next_row(&mut self, precedence: Precedence, is_waiting: bool) -> Result<()> {
        if self.lane_numbers[precedence as usize] == 0 {
            self.lanes.try_reserve(1)?;
            self.lanes.push(Lane::EMPTY);
            self.lane_numbers[precedence as usize] = self.lanes.len() as u32;
        }
        let index = self.index(precedence);
        self.lanes[index].push(self.filled, is_waiting)?;
        self.filled += 1;
        Ok(())
    }
}

impl TryClone for Lanes {
    fn try_clone(&self) -> Result<Self> {
        Ok(Self {
            lane_numbers: copied(&self.lane_numbers)?,
            lanes: Pace::uninterrupted().map(&self.lanes, Lane::try_clone)?,
            moved: self.moved.try_clone()?,
            ..*self
        })
    }
}
