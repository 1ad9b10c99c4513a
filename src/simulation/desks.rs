//! Who is being served until when. Nobody is called while as many desks are busy as are open.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::clock::Time;
use crate::error::Result;
use crate::memory::collected;

/// The number of every desk where desks are not told apart.
pub const UNNUMBERED: u32 = 0;

/// When a desk is free, in the high half, and its number, in the low. One comparison then orders by
/// both, and the top of a heap is the desk that is free first, and then the lowest in number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Desk(Reverse<u128>);

impl Desk {
    #[inline]
    fn new(free_at: Time, number: u32) -> Self {
        Self(Reverse(u128::from(free_at.ordinal()) << 64 | u128::from(number)))
    }

    #[inline]
    fn free_at(self) -> Time {
        let Self(Reverse(packed)) = self;
        Time::from_ordinal((packed >> 64) as u64)
    }

    #[inline]
    fn number(self) -> u32 {
        let Self(Reverse(packed)) = self;
        packed as u32
    }
}

/// By default no desk is open.
#[derive(Default)]
pub struct Desks {
    /// The desks that have served someone, or have a number. One may be free again by now. After a
    /// change to a smaller shift there may be more of them than are open.
    used: BinaryHeap<Desk>,
    open: usize,
}

impl Desks {
    /// Opens desks numbered from 1. The one that has been free longest calls next.
    pub fn numbered(count: usize) -> Result<Self> {
        let desks = collected((0..count as u32).map(|index| Desk::new(Time::ZERO, index + 1)))?;
        Ok(Self { used: desks.into(), open: count })
    }

    /// Starts with no desk open yet, and with services under way that end at those times.
    pub fn busy_until(ends: impl ExactSizeIterator<Item = Time>) -> Result<Self> {
        let desks = collected(ends.map(|end| Desk::new(end, UNNUMBERED)))?;
        Ok(Self { used: desks.into(), open: 0 })
    }

    /// Changes the number of open desks. The services under way go on.
    pub fn set_open(&mut self, count: usize) {
        self.open = count;
    }

    /// When a desk is next free, unless the shift changes first.
    #[inline]
    pub fn next_free(&self) -> Time {
        if self.used.len() < self.open {
            Time::ALWAYS
        } else {
            self.used.peek().map_or(Time::NEVER, |desk| desk.free_at())
        }
    }

    /// If there are more desks than are open, the one that is free first closes and calls nobody.
    /// Returns whether one did.
    #[inline]
    pub fn close_one_too_many(&mut self) -> bool {
        self.used.len() > self.open && self.used.pop().is_some()
    }

    /// How many are busy until [`Self::next_free`] at least.
    pub fn busy(&self) -> usize {
        self.used.len()
    }

    /// Takes a desk until `end`, and returns its number. One must be free by `now`.
    #[inline(always)]
    pub fn occupy(&mut self, now: Time, end: Time) -> Result<u32> {
        if let Some(mut desk) = self.used.peek_mut()
            && desk.free_at() <= now
        {
            *desk = Desk::new(end, desk.number());
            return Ok(desk.number());
        }
        self.used.try_reserve(1)?;
        self.used.push(Desk::new(end, UNNUMBERED));
        Ok(UNNUMBERED)
    }
}
