//! Who waits, by precedence and then by arrival. A person's *rank* is their index in that order.

use super::lane::Lane;
use super::{Precedence, Row};
use crate::cpu::prefetch;
use crate::error::Result;
use crate::fenwick::{Fenwick, Forest};
use crate::memory::{TryClone, copied, filled};
use crate::pace::Pace;

/// Up to so many wait in a plain list, which spares a small queue the trees' 500 KB.
const SHORT: usize = 256;
/// The most rows that one call puts in their lanes, so that a caller stays responsive.
const ROWS_PER_FILL: usize = 8 * Pace::STRIDE;
/// The most lanes for which room is made in advance.
const LANES_RESERVED: Precedence = 1 << 16;

/// Where someone stands in the line. Lower goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub precedence: Precedence,
    pub row: Row,
}

pub enum Line {
    /// Everyone who waits, in order.
    Short(Vec<Spot>),
    /// `counts` knows how many wait at each precedence, and `lanes` knows their order within it.
    Long { counts: Forest, lanes: Lanes },
}

impl Line {
    /// Makes room for `more` to be added. Every precedence is below `precedences`.
    #[inline(always)]
    pub fn reserve(&mut self, more: usize, precedences: Precedence) -> Result<()> {
        if let Self::Long { .. } = self { Ok(()) } else { self.reserve_short(more, precedences) }
    }

    fn reserve_short(&mut self, more: usize, precedences: Precedence) -> Result<()> {
        let Self::Short(spots) = self else { return Ok(()) };
        if spots.len().saturating_add(more) <= SHORT {
            return Ok(spots.try_reserve(more)?);
        }
        let mut counts = Forest::new(precedences)?;
        for spot in spots {
            counts.add(spot.precedence);
        }
        *self = Self::Long { counts, lanes: Lanes::default() };
        Ok(())
    }

    /// Whether [`Self::rank`] and [`Self::find`] are ready to answer, when so many have joined.
    #[inline]
    pub fn is_caught_up(&self, joined: usize) -> bool {
        match self {
            Self::Short(_) => true,
            Self::Long { lanes, .. } => lanes.filled as usize >= joined && lanes.pending.is_none(),
        }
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
        let Self::Long { lanes, .. } = self else { return Ok(()) };
        if lanes.lane_numbers.is_empty() {
            // Room that is never used is never resident, and growing would copy every lane.
            lanes.lanes.try_reserve_exact(precedences.min(LANES_RESERVED) as usize)?;
            lanes.lane_numbers = filled(0, precedences as usize)?;
        }
        lanes.toggle_pending();
        let end = joined.min(lanes.filled as usize + ROWS_PER_FILL) as Row;
        for row in lanes.filled..end {
            let (precedence, is_waiting) = describe(row);
            lanes.push_next_row(precedence, is_waiting)?;
        }
        Ok(())
    }

    /// The tree that counts everyone, if one does. Newcomers may be added straight to it.
    pub fn only_tree(&mut self) -> Option<&mut Fenwick> {
        if let Self::Long { counts, .. } = self { counts.only_tree() } else { None }
    }

    /// Adds a newcomer, or someone recalled. For a newcomer, it returns their rank.
    #[inline(always)]
    pub fn add(&mut self, spot: Spot) -> u32 {
        match self {
            Self::Short(spots) => {
                let rank = spots.partition_point(|&other| other < spot);
                spots.insert(rank, spot);
                rank as u32
            }
            Self::Long { counts, lanes } => {
                lanes.note_change(spot);
                counts.add(spot.precedence)
            }
        }
    }

    #[inline]
    pub fn remove(&mut self, spot: Spot) {
        match self {
            Self::Short(spots) => {
                spots.remove(spots.partition_point(|&other| other < spot));
            }
            Self::Long { counts, lanes } => {
                lanes.note_change(spot);
                counts.remove(spot.precedence);
            }
        }
    }

    /// How many wait with a lower precedence.
    #[inline]
    pub fn count_before(&self, precedence: Precedence) -> u32 {
        match self {
            Self::Short(spots) => spots.partition_point(|spot| spot.precedence < precedence) as u32,
            Self::Long { counts, .. } => counts.count_before(precedence),
        }
    }

    pub fn rank(&self, spot: Spot) -> u32 {
        match self {
            Self::Short(spots) => spots.partition_point(|&other| other < spot) as u32,
            Self::Long { counts, lanes } => {
                counts.count_before(spot.precedence) + lanes.lane(spot.precedence).rank(spot.row)
            }
        }
    }

    /// Who has that rank. More than `rank` must be waiting.
    #[inline]
    pub fn find(&self, rank: u32) -> Row {
        match self {
            Self::Short(spots) => spots[rank as usize].row,
            Self::Long { counts, lanes } => {
                let (precedence, rank_in_lane) = counts.find(rank);
                lanes.lane(precedence).find(rank_in_lane)
            }
        }
    }
}

impl TryClone for Line {
    fn try_clone(&self) -> Result<Self> {
        Ok(match self {
            Self::Short(spots) => Self::Short(copied(spots)?),
            Self::Long { counts, lanes } => {
                Self::Long { counts: counts.try_clone()?, lanes: lanes.try_clone()? }
            }
        })
    }
}

/// A lane for each precedence that someone has. They are filled only when the order is needed,
/// since keeping them up would add cache misses to every join.
#[derive(Default)]
pub struct Lanes {
    /// For each precedence, its index in `lanes` plus one, or 0 if it has no lane.
    lane_numbers: Vec<u32>,
    lanes: Vec<Lane>,
    /// The rows before this one are in their lanes.
    filled: Row,
    /// The last of those who went or came back. Their lane is changed later, once it is in cache.
    pending: Option<Spot>,
}

impl Lanes {
    /// The precedence must have a lane.
    #[inline]
    fn index(&self, precedence: Precedence) -> usize {
        self.lane_numbers[precedence as usize] as usize - 1
    }

    #[inline]
    fn lane(&self, precedence: Precedence) -> &Lane {
        &self.lanes[self.index(precedence)]
    }

    /// Notes that someone came, went or is back.
    #[inline(always)]
    fn note_change(&mut self, spot: Spot) {
        // Their lane will soon be needed, and waiting for it would cost more than all the rest.
        // The number 0 wraps round to an index that no lane has.
        if let Some(number) = self.lane_numbers.get(spot.precedence as usize)
            && let Some(lane) = self.lanes.get(number.wrapping_sub(1) as usize)
        {
            prefetch(lane);
        }
        if spot.row < self.filled {
            self.toggle_pending();
            self.pending = Some(spot);
        }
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
            ..*self
        })
    }
}
