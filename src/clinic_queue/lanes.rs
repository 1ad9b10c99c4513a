//! The order within each precedence of a long line.
//!
//! A lane grows only at its end. So someone whose precedence changes has no place in the new lane,
//! and is kept beside it as a *guest*.

use super::lane::Lane;
use super::line::Spot;
use super::{Precedence, Row};
use crate::cpu::prefetch;
use crate::error::Result;
use crate::memory::{TryClone, copied, filled};
use crate::pace::Pace;
use crate::ranked::Tree;

/// The most rows that one call puts in their lanes, so that a caller stays responsive.
const ROWS_PER_FILL: usize = 8 * Pace::STRIDE;
/// The most lanes for which room is made in advance.
const LANES_RESERVED: Precedence = 1 << 16;

/// A lane for each precedence that someone has. They are filled only when the order is needed,
/// since keeping them up would add cache misses to every join.
pub struct Lanes {
    /// For each precedence, its index in `lanes` plus one, or 0 if it has no lane.
    lane_numbers: Vec<u32>,
    lanes: Vec<Lane>,
    /// The rows before this one are in their lanes.
    filled: Row,
    /// The last of those who went or came back. Their lane is changed later, once it is in cache.
    pending: Option<Spot>,
    /// The guests who wait, by precedence and then by row.
    guests: Tree,
    guest_count: usize,
}

fn as_guest(spot: Spot) -> (u64, usize) {
    (spot.precedence.into(), spot.row as usize)
}

impl Lanes {
    pub const EMPTY: Self = Self {
        lane_numbers: Vec::new(),
        lanes: Vec::new(),
        filled: 0,
        pending: None,
        guests: Tree::EMPTY,
        guest_count: 0,
    };

    #[inline]
    pub fn is_caught_up(&self, joined: usize) -> bool {
        self.filled as usize >= joined && self.pending.is_none()
    }

    /// As [`super::line::Line::catch_up`].
    #[inline]
    pub fn catch_up(
        &mut self,
        joined: usize,
        precedences: Precedence,
        describe: impl Fn(Row) -> (Precedence, bool),
    ) -> Result<()> {
        if self.lane_numbers.is_empty() {
            // Room that is never used is never resident, and growing would copy every lane.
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
        if let Some(lane) = self.lane(precedence) {
            prefetch(lane);
        }
    }

    pub fn put_back(&mut self, spot: Spot) -> Result<()> {
        if spot.row >= self.filled {
            return Ok(());
        }
        if self.lane(spot.precedence).is_some_and(|lane| lane.has(spot.row)) {
            self.toggle_soon(spot);
        } else {
            self.guests.insert(as_guest(spot))?;
            self.guest_count += 1;
        }
        Ok(())
    }

    #[inline]
    pub fn remove(&mut self, spot: Spot) {
        self.prefetch(spot.precedence);
        if self.guest_count > 0 && self.guests.remove(as_guest(spot)) {
            self.guest_count -= 1;
        } else if spot.row < self.filled {
            self.toggle_soon(spot);
        }
    }

    /// How many of the same precedence wait ahead. Must be caught up.
    pub fn rank(&self, spot: Spot) -> u32 {
        let guests_ahead = self.guests.rank(as_guest(spot)) - self.first_guest(spot.precedence);
        self.rank_in_lane(spot) + guests_ahead as u32
    }

    /// Who has that rank among those of one precedence. Must be caught up.
    #[inline]
    pub fn find(&self, precedence: Precedence, rank: u32) -> Row {
        if self.guest_count > 0 {
            return self.find_among_guests_too(precedence, rank);
        }
        self.lanes[self.index(precedence)].find(rank)
    }

    /// Bisects for how many guests are ahead. At rank 0, which every call asks for, that is one step.
    fn find_among_guests_too(&self, precedence: Precedence, rank: u32) -> Row {
        let first = self.first_guest(precedence);
        let guests = (self.first_guest(precedence + 1) - first) as u32;
        let mut low = 0;
        let mut high = guests.min(rank + 1);
        while low < high {
            let middle = low.midpoint(high);
            let guest = self.guests.onward_from(first + middle as usize).next();
            let &(_, row) = guest.expect("there are that many guests");
            let row = row as Row;
            let guests_rank = middle + self.rank_in_lane(Spot { precedence, row });
            if guests_rank == rank {
                return row;
            } else if guests_rank < rank {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        self.lanes[self.index(precedence)].find(rank - low)
    }

    /// How many guests have a lower precedence.
    fn first_guest(&self, precedence: Precedence) -> usize {
        self.guests.rank(as_guest(Spot { precedence, row: 0 }))
    }

    fn rank_in_lane(&self, spot: Spot) -> u32 {
        self.lane(spot.precedence).map_or(0, |lane| lane.rank(spot.row))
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
    fn toggle_soon(&mut self, spot: Spot) {
        self.toggle_pending();
        self.pending = Some(spot);
    }

    #[inline]
    fn toggle_pending(&mut self) {
        if let Some(spot) = self.pending.take() {
            let index = self.index(spot.precedence);
            self.lanes[index].toggle(spot.row);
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
            guests: self.guests.try_clone()?,
            ..*self
        })
    }
}
