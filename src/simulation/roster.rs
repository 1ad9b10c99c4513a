//! How many desks are open when.

use crate::clock::{Span, Time};
use crate::error::{Result, refusal};

/// The desks open from each time of day on, every day.
#[derive(Clone, Debug)]
pub struct Roster {
    /// Starts at midnight, and ascends.
    shifts: Vec<(Span, usize)>,
}

/// A change in the number of desks.
pub(super) struct Shift {
    pub at: Time,
    pub desks: usize,
    /// If the clinic closes, the end of that day.
    pub closed_until: Option<Time>,
}

impl Roster {
    /// Around the clock.
    pub fn constant(desks: usize) -> Result<Self> {
        Self::new(vec![(Span::ZERO, desks)])
    }

    /// None is open before the first entry. If the last is 0, the clinic closes then.
    pub fn new(mut shifts: Vec<(Span, usize)>) -> Result<Self> {
        shifts.sort_unstable_by_key(|&(from, _)| Time::ZERO + from);
        if let Some(pair) = shifts.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(refusal!("the desks at {} are given twice", pair[0].0));
        }
        if shifts.iter().any(|&(from, desks)| from >= Span::DAY && desks > 0) {
            return Err(refusal!("desks can only close at 24:00; open them at 00:00"));
        }
        if shifts.iter().all(|&(_, desks)| desks == 0) {
            return Err(refusal!("the number of desks must be at least 1 at some time"));
        }
        if shifts[0].0 > Span::ZERO {
            shifts.insert(0, (Span::ZERO, 0));
        }
        Ok(Self { shifts })
    }

    /// In a day.
    pub fn desk_hours(&self) -> f64 {
        let ends = self.shifts[1..].iter().map(|&(from, _)| from).chain([Span::DAY]);
        let minutes = self
            .shifts
            .iter()
            .zip(ends)
            .map(|(&(from, desks), to)| desks as f64 * (to.minutes() - from.minutes()));
        minutes.sum::<f64>() / Span::HOUR.minutes()
    }

    pub(super) fn open_just_before(&self, time: Time) -> usize {
        let started = self.shifts.partition_point(|&(from, _)| from < time.since_midnight());
        let before_midnight = || self.shifts.partition_point(|&(from, _)| from < Span::DAY);
        self.shifts[started.checked_sub(1).unwrap_or_else(|| before_midnight() - 1)].1
    }

    /// The changes from the start of that day on. With one entry, the second never comes.
    pub(super) fn changes(&self, from: Time) -> Changes<'_> {
        let midnight = Time::midnight(from.day());
        Changes { shifts: &self.shifts, midnight, index: 0, next: midnight }
    }
}

pub(super) struct Changes<'a> {
    shifts: &'a [(Span, usize)],
    midnight: Time,
    index: usize,
    next: Time,
}

impl Changes<'_> {
    pub const NONE: Self = Self { shifts: &[], midnight: Time::NEVER, index: 0, next: Time::NEVER };

    /// Takes the next change if it comes by `time`.
    #[inline]
    pub fn next_by(&mut self, time: Time) -> Option<Shift> {
        (self.next <= time && self.next < Time::NEVER).then(|| self.take())
    }

    fn take(&mut self) -> Shift {
        let (at, desks) = (self.next, self.shifts[self.index].1);
        self.index = (self.index + 1) % self.shifts.len();
        if self.index == 0 {
            self.midnight =
                self.midnight + if self.shifts.len() > 1 { Span::DAY } else { Span::FOREVER };
        }
        self.next = self.midnight + self.shifts[self.index].0;
        Shift { at, desks, closed_until: (self.index == 0 && desks == 0).then_some(self.midnight) }
    }
}
