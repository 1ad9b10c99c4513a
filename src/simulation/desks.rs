//! Who is being served until when. Nobody is called while as many desks are busy as are open.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::clock::Time;
use crate::error::Result;
use crate::memory::collected;
use crate::pace::Pace;

/// The number of every desk where desks are not told apart.
const UNNUMBERED: u32 = 0;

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

/// By default no desk is open. The number open is always `used.len() + idle`.
#[derive(Default)]
pub struct Desks {
    /// The open desks that have served someone, or have a number. One may be free again by now.
    used: BinaryHeap<Desk>,
    /// How many other desks are open.
    idle: usize,
    /// The desks that have closed but still have a service to finish. A smaller shift closes the
    /// desks that finish first, so each of these finishes no later than any in `used`.
    overtime: Vec<Desk>,
}

impl Desks {
    /// Opens desks numbered from 1. The one that has been free longest calls next.
    pub fn numbered(count: usize) -> Result<Self> {
        let desks = collected((0..count as u32).map(|index| Desk::new(Time::ZERO, index + 1)))?;
        Ok(Self { used: desks.into(), ..Self::default() })
    }

    /// Starts with no desk open yet, and with services under way that end at those times.
    pub fn busy_until(ends: impl ExactSizeIterator<Item = Time>) -> Result<Self> {
        let overtime = collected(ends.map(|end| Desk::new(end, UNNUMBERED)))?;
        Ok(Self { overtime, ..Self::default() })
    }

    /// Changes the number of open desks. The services under way go on.
    pub fn set_open(&mut self, count: usize, now: Time, pace: &Pace) -> Result<()> {
        self.used.try_reserve(self.overtime.len())?;
        self.used.extend(self.overtime.drain(..));
        while let Some(&desk) = self.used.peek() {
            let is_busy = now < desk.free_at();
            if is_busy {
                if self.used.len() <= count {
                    break;
                }
                self.overtime.try_reserve(1)?;
                self.overtime.push(desk);
            }
            self.used.pop();
            pace.advance(1)?;
        }
        self.idle = count - self.used.len();
        Ok(())
    }

    /// When someone can next be called, unless the shift changes first.
    #[inline]
    pub fn next_free(&self) -> Time {
        if self.idle > 0 {
            Time::ALWAYS
        } else {
            self.used.peek().map_or(Time::NEVER, |desk| desk.free_at())
        }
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
        self.idle -= 1;
        Ok(UNNUMBERED)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clock::Span;
    use crate::error::Error;

    #[test]
    fn a_change_of_shift_among_many_services_can_be_interrupted() {
        let ends = std::iter::repeat_n(Time::ZERO + Span::DAY, Pace::STRIDE);
        let mut desks = Desks::busy_until(ends).unwrap();
        let stop = Pace::new(&|| true);
        assert_eq!(desks.set_open(0, Time::ZERO, &stop), Err(Error::Interrupted));
    }
}
