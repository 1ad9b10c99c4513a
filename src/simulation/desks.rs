//! Who is being served until when. Nobody is called while as many desks are busy as are open.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::clock::Time;
use crate::error::Result;
use crate::memory::collected;
use crate::pace::Pace;

/// The greatest is the one that is free first, and then the lowest in number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Desk(Reverse<u128>);

impl Desk {
    /// The number is 0 where desks have none.
    #[inline]
    fn new(free_at: Time, number: u32) -> Self {
        Self(Reverse(u128::from(free_at.ordinal()) << 64 | u128::from(number)))
    }

    #[inline]
    fn free_at(self) -> Time {
        Time::from_ordinal((self.0.0 >> 64) as u64)
    }

    #[inline]
    fn number(self) -> u32 {
        self.0.0 as u32
    }
}

#[derive(Default)]
pub struct Desks {
    /// With the idle, as many as are open: of all services, those that end last.
    used: BinaryHeap<Desk>,
    idle: usize,
    /// Services beyond the number open. Each ends no later than any in `used`.
    overtime: Vec<Desk>,
}

impl Desks {
    /// Numbered from 1 and open for ever. The one that has been free longest calls next.
    pub fn numbered(count: usize) -> Result<Self> {
        let desks = collected((0..count as u32).map(|at| Desk::new(Time::ZERO, at + 1)))?;
        Ok(Self { used: desks.into(), ..Self::default() })
    }

    /// None is open yet, and services are under way that end at those times.
    pub fn busy_until(ends: impl ExactSizeIterator<Item = Time>) -> Result<Self> {
        Ok(Self { overtime: collected(ends.map(|end| Desk::new(end, 0)))?, ..Self::default() })
    }

    pub fn set_open(&mut self, count: usize, now: Time, pace: &Pace) -> Result<()> {
        self.used.try_reserve(self.overtime.len())?;
        self.used.extend(self.overtime.drain(..));
        while let Some(&desk) = self.used.peek()
            && (desk.free_at() <= now || self.used.len() > count)
        {
            self.overtime.try_reserve(1)?;
            self.overtime.extend((desk.free_at() > now).then_some(desk));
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

    /// A desk must be free. Returns its number.
    #[inline(always)]
    pub fn occupy(&mut self, now: Time, end: Time) -> Result<u32> {
        if let Some(mut desk) = self.used.peek_mut()
            && desk.free_at() <= now
        {
            *desk = Desk::new(end, desk.number());
            return Ok(desk.number());
        }
        self.used.try_reserve(1)?;
        self.used.push(Desk::new(end, 0));
        self.idle -= 1;
        Ok(0)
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
        let changed =
            Desks::busy_until(ends).unwrap().set_open(0, Time::ZERO, &Pace::new(&|| true));
        assert!(matches!(changed, Err(Error::Interrupted)));
    }
}
