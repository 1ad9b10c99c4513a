//! Who waits, by precedence and then by arrival.

use std::iter::repeat_n;

use super::lane::Lane;
use super::{Precedence, Row};
use crate::error::Result;
use crate::fenwick::{Fenwick, Forest};
use crate::memory::{TryClone, collected, copied};
use crate::pace::Pace;

/// Up to so many wait in a plain list, which spares a small queue the trees' 500 KB.
const SHORT: usize = 256;

pub type Spot = (Precedence, Row);

pub enum Line {
    /// Sorted.
    Short(Vec<Spot>),
    Long(Forest, Lanes),
}

/// Filled when the order is first needed: keeping them up would add cache misses to every join.
#[derive(Default)]
pub struct Lanes {
    /// For each precedence, its place in `lanes` plus one, or 0.
    lane_of: Vec<u32>,
    lanes: Vec<Lane>,
    /// The rows before this one are in their lanes.
    filled: Row,
    /// The last of them who went or came back, while their lane is being fetched.
    unsettled: Option<Spot>,
}

impl Lanes {
    #[inline]
    fn place(&self, precedence: Precedence) -> usize {
        self.lane_of[precedence as usize] as usize - 1
    }

    /// Starts fetching a lane that will soon be needed. Waiting for it costs more than all the rest.
    #[inline(always)]
    fn expect(&self, precedence: Precedence) {
        let place = self.lane_of.get(precedence as usize).map(|place| place.wrapping_sub(1));
        if let Some(_lane) = place.and_then(|place| self.lanes.get(place as usize)) {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: every x86-64 has SSE, and a prefetch changes nothing that a program can see.
            unsafe {
                use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
                _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(_lane).cast());
            }
        }
    }

    /// Notes that someone came, went or is back.
    #[inline(always)]
    fn note(&mut self, spot: Spot) {
        self.expect(spot.0);
        if spot.1 < self.filled {
            self.settle();
            self.unsettled = Some(spot);
        }
    }

    #[inline]
    fn settle(&mut self) {
        if let Some((precedence, row)) = self.unsettled.take() {
            let place = self.place(precedence);
            self.lanes[place].toggle(row);
        }
    }

    #[inline]
    fn push(&mut self, precedence: Precedence, is_waiting: bool) -> Result<()> {
        if self.lane_of[precedence as usize] == 0 {
            self.lanes.try_reserve(1)?;
            self.lanes.push(Lane::EMPTY);
            self.lane_of[precedence as usize] = self.lanes.len() as u32;
        }
        let place = self.place(precedence);
        self.lanes[place].push(self.filled, is_waiting)?;
        self.filled += 1;
        Ok(())
    }
}

impl Line {
    /// Makes room for `more` to be added.
    #[inline(always)]
    pub fn reserve(&mut self, more: usize, precedences: Precedence) -> Result<()> {
        if let Self::Long(..) = self { Ok(()) } else { self.reserve_short(more, precedences) }
    }

    fn reserve_short(&mut self, more: usize, precedences: Precedence) -> Result<()> {
        let Self::Short(spots) = self else { return Ok(()) };
        if spots.len().saturating_add(more) <= SHORT {
            return Ok(spots.try_reserve(more)?);
        }
        let mut counts = Forest::new(precedences)?;
        for &(precedence, _) in &*spots {
            counts.add(precedence);
        }
        *self = Self::Long(counts, Lanes::default());
        Ok(())
    }

    /// Whether [`Self::rank`] and [`Self::find`] know all of so many rows.
    #[inline]
    pub fn knows(&self, rows: usize) -> bool {
        !matches!(self, Self::Long(_, lanes) if (lanes.filled as usize) < rows || lanes.unsettled.is_some())
    }

    /// Learns a bounded part of `rows`; `describe` gives a row's precedence and whether it waits.
    #[inline]
    pub fn fill_lanes(
        &mut self,
        rows: usize,
        precedences: Precedence,
        describe: impl Fn(Row) -> (Precedence, bool),
    ) -> Result<()> {
        let Self::Long(_, lanes) = self else { return Ok(()) };
        if lanes.lane_of.is_empty() {
            // Room that is never used is never resident, and growing would copy every lane.
            lanes.lanes.try_reserve_exact(precedences.min(1 << 16) as usize)?;
            lanes.lane_of = collected(repeat_n(0, precedences as usize))?;
        }
        lanes.settle();
        let end = rows.min(lanes.filled as usize + 8 * Pace::STRIDE) as Row;
        let mut people = (lanes.filled..end).map(describe);
        people.try_for_each(|(precedence, is_waiting)| lanes.push(precedence, is_waiting))
    }

    /// The tree that counts everyone, if one does. Newcomers may be added straight to it.
    pub fn only_tree(&mut self) -> Option<&mut Fenwick> {
        if let Self::Long(counts, _) = self { counts.only_tree() } else { None }
    }

    /// Adds a newcomer, or someone recalled. Returns a newcomer's rank.
    #[inline(always)]
    pub fn add(&mut self, spot: Spot) -> u32 {
        match self {
            Self::Short(spots) => {
                let rank = spots.partition_point(|&other| other < spot);
                spots.insert(rank, spot);
                rank as u32
            }
            Self::Long(counts, lanes) => {
                lanes.note(spot);
                counts.add(spot.0)
            }
        }
    }

    #[inline]
    pub fn remove(&mut self, spot: Spot) {
        match self {
            Self::Short(spots) => {
                spots.remove(spots.partition_point(|&other| other < spot));
            }
            Self::Long(counts, lanes) => {
                lanes.note(spot);
                counts.remove(spot.0);
            }
        }
    }

    #[inline]
    pub fn count_before(&self, precedence: Precedence) -> u32 {
        match self {
            Self::Short(spots) => spots.partition_point(|other| other.0 < precedence) as u32,
            Self::Long(counts, _) => counts.count_before(precedence),
        }
    }

    pub fn rank(&self, spot @ (precedence, row): Spot) -> u32 {
        match self {
            Self::Short(spots) => spots.partition_point(|&other| other < spot) as u32,
            Self::Long(counts, lanes) => {
                counts.count_before(precedence) + lanes.lanes[lanes.place(precedence)].rank(row)
            }
        }
    }

    /// More than `rank` must be waiting.
    #[inline]
    pub fn find(&self, rank: u32) -> Row {
        match self {
            Self::Short(spots) => spots[rank as usize].1,
            Self::Long(counts, lanes) => {
                let (precedence, within) = counts.find(rank);
                lanes.lanes[lanes.place(precedence)].find(within)
            }
        }
    }
}

impl TryClone for Line {
    fn try_clone(&self) -> Result<Self> {
        Ok(match self {
            Self::Short(spots) => Self::Short(copied(spots)?),
            Self::Long(counts, Lanes { lane_of, lanes, filled, unsettled }) => {
                let (lane_of, lanes) =
                    (copied(lane_of)?, Pace::uninterrupted().map(lanes, Lane::try_clone)?);
                Self::Long(
                    counts.try_clone()?,
                    Lanes { lane_of, lanes, filled: *filled, unsettled: *unsettled },
                )
            }
        })
    }
}
