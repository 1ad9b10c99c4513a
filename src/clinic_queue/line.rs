//! Who waits, by precedence and then by arrival. A person's *rank* is their index in that order.

use super::lanes::{Lanes, SortKey};
use super::{Precedence, Row};
use crate::error::Result;
use crate::fenwick::{Fenwick, Forest};
use crate::memory::{TryClone, copied};

/// Up to so many wait in a plain list, which spares a small queue the trees' 500 KB.
const SHORT: usize = 256;

pub enum Line {
    /// Everyone who waits, in order.
    Short(Vec<SortKey>),
    /// `counts` knows how many wait at each precedence, and `lanes` knows their order within it.
    Long { counts: Forest, lanes: Lanes },
}

impl Line {
    /// Reserves memory for `more` people. Every precedence is below `precedences`.
    #[inline(always)]
    pub fn reserve(&mut self, more: usize, precedences: Precedence) -> Result<()> {
        if let Self::Long { .. } = self { Ok(()) } else { self.reserve_short(more, precedences) }
    }

    fn reserve_short(&mut self, more: usize, precedences: Precedence) -> Result<()> {
        let Self::Short(keys) = self else { return Ok(()) };
        if keys.len().saturating_add(more) <= SHORT {
            return Ok(keys.try_reserve(more)?);
        }
        let mut counts = Forest::new(precedences)?;
        for key in keys {
            counts.add(key.precedence);
        }
        *self = Self::Long { counts, lanes: Lanes::EMPTY };
        Ok(())
    }

    /// Whether [`Self::rank`] and [`Self::find`] are ready to answer, when so many have joined.
    #[inline]
    pub fn is_caught_up(&self, joined: usize) -> bool {
        match self {
            Self::Short(_) => true,
            Self::Long { lanes, .. } => lanes.is_caught_up(joined),
        }
    }

    /// As [`Lanes::catch_up`]. A short line is always in order.
    #[inline]
    pub fn catch_up(
        &mut self,
        joined: usize,
        precedences: Precedence,
        describe: impl Fn(Row) -> (Precedence, bool),
    ) -> Result<()> {
        let Self::Long { lanes, .. } = self else { return Ok(()) };
        lanes.catch_up(joined, precedences, describe)
    }

    /// The tree that counts everyone, if one does. Newcomers may be added straight to it.
    pub fn only_tree(&mut self) -> Option<&mut Fenwick> {
        if let Self::Long { counts, .. } = self { counts.only_tree() } else { None }
    }

    /// Adds a newcomer, and returns their rank.
    #[inline(always)]
    pub fn add(&mut self, key: SortKey) -> u32 {
        match self {
            Self::Short(keys) => {
                let rank = keys.partition_point(|&other| other < key);
                keys.insert(rank, key);
                rank as u32
            }
            Self::Long { counts, lanes } => {
                lanes.prefetch(key.precedence);
                counts.add(key.precedence)
            }
        }
    }

    /// Adds someone who joined earlier, and is back or has a new precedence. An error changes
    /// nothing.
    pub fn put_back(&mut self, key: SortKey, precedences: Precedence) -> Result<()> {
        self.reserve(1, precedences)?;
        if let Self::Long { lanes, .. } = self {
            lanes.put_back(key)?;
        }
        self.add(key);
        Ok(())
    }

    #[inline]
    pub fn remove(&mut self, key: SortKey) {
        match self {
            Self::Short(keys) => {
                keys.remove(keys.partition_point(|&other| other < key));
            }
            Self::Long { counts, lanes } => {
                lanes.remove(key);
                counts.remove(key.precedence);
            }
        }
    }

    /// How many wait with a lower precedence.
    #[inline]
    pub fn count_before(&self, precedence: Precedence) -> u32 {
        match self {
            Self::Short(keys) => keys.partition_point(|key| key.precedence < precedence) as u32,
            Self::Long { counts, .. } => counts.count_before(precedence),
        }
    }

    pub fn rank(&self, key: SortKey) -> u32 {
        match self {
            Self::Short(keys) => keys.partition_point(|&other| other < key) as u32,
            Self::Long { counts, lanes } => counts.count_before(key.precedence) + lanes.rank(key),
        }
    }

    /// Who has that rank. More than `rank` must be waiting.
    #[inline]
    pub fn find(&self, rank: u32) -> Row {
        match self {
            Self::Short(keys) => keys[rank as usize].row,
            Self::Long { counts, lanes } => {
                let (precedence, rank_in_lane) = counts.find(rank);
                lanes.find(precedence, rank_in_lane)
            }
        }
    }
}

impl TryClone for Line {
    fn try_clone(&self) -> Result<Self> {
        Ok(match self {
            Self::Short(keys) => Self::Short(copied(keys)?),
            Self::Long { counts, lanes } => {
                Self::Long { counts: counts.try_clone()?, lanes: lanes.try_clone()? }
            }
        })
    }
}
