//! How many desks are open at each time of day.

use crate::clock::{Span, Time};
use crate::error::{Result, refusal};

/// The shifts of one day, which repeat every day.
#[derive(Clone, Debug)]
pub struct Roster {
    /// In order. The first starts at midnight, and each lasts until the next starts.
    shifts: Vec<Shift>,
}

#[derive(Clone, Copy, Debug)]
struct Shift {
    /// The time of day, from 00:00 to 24:00.
    start: Span,
    desks: usize,
}

impl Roster {
    /// Keeps the same number of desks open around the clock.
    pub fn constant(desks: usize) -> Result<Self> {
        Self::new(vec![(Span::ZERO, desks)])
    }

    /// Each entry is a time of day and the number of desks open from then on. No desk is open
    /// before the earliest entry. If the latest has 0 desks, the clinic closes then.
    pub fn new(entries: Vec<(Span, usize)>) -> Result<Self> {
        let mut shifts: Vec<_> =
            entries.into_iter().map(|(start, desks)| Shift { start, desks }).collect();
        shifts.sort_unstable_by_key(|shift| Time::ZERO + shift.start);
        if let Some(pair) = shifts.windows(2).find(|pair| pair[0].start == pair[1].start) {
            return Err(refusal!("the desks at {} are given twice", pair[0].start));
        }
        if shifts.iter().any(|shift| shift.start >= Span::DAY && shift.desks > 0) {
            return Err(refusal!("desks can only close at 24:00; open them at 00:00"));
        }
        if shifts.iter().all(|shift| shift.desks == 0) {
            return Err(refusal!("the number of desks must be at least 1 at some time"));
        }
        if shifts[0].start > Span::ZERO {
            shifts.insert(0, Shift { start: Span::ZERO, desks: 0 });
        }
        Ok(Self { shifts })
    }

    /// The hours that each desk is open in a day, summed over the desks.
    pub fn desk_hours(&self) -> f64 {
        let mut desk_minutes = 0.0;
        for (index, shift) in self.shifts.iter().enumerate() {
            let end = self.shifts.get(index + 1).map_or(Span::DAY, |next| next.start);
            desk_minutes += shift.desks as f64 * (end.minutes() - shift.start.minutes());
        }
        desk_minutes / Span::HOUR.minutes()
    }

    /// How many desks are open in the instant before `time`.
    pub(super) fn open_just_before(&self, time: Time) -> usize {
        let mut time_of_day = time.since_midnight();
        if time_of_day <= Span::ZERO {
            // The instant before midnight is the end of the day before.
            time_of_day = Span::DAY;
        }
        let started = self.shifts.partition_point(|shift| shift.start < time_of_day);
        self.shifts[started - 1].desks
    }

    /// The changes of shift from the start of the day that `time` is in.
    pub(super) fn changes_from(&self, time: Time) -> ShiftChanges<'_> {
        let midnight = Time::midnight(time.day());
        ShiftChanges { shifts: &self.shifts, midnight, next_shift: 0, next_at: midnight }
    }
}

/// The start of a shift on one day.
pub(super) struct ShiftChange {
    pub at: Time,
    pub desks: usize,
    /// If the clinic closes with this change, the midnight that ends its day.
    pub closed_until: Option<Time>,
}

/// A roster's changes of shift, day after day.
pub(super) struct ShiftChanges<'a> {
    shifts: &'a [Shift],
    /// The start of the day that the next change is in.
    midnight: Time,
    next_shift: usize,
    next_at: Time,
}

impl ShiftChanges<'_> {
    pub const NONE: Self =
        Self { shifts: &[], midnight: Time::NEVER, next_shift: 0, next_at: Time::NEVER };

    /// Takes the next change if it comes by `time`.
    #[inline]
    pub fn next_by(&mut self, time: Time) -> Option<ShiftChange> {
        if self.next_at <= time && self.next_at < Time::NEVER { Some(self.take()) } else { None }
    }

    fn take(&mut self) -> ShiftChange {
        let at = self.next_at;
        let desks = self.shifts[self.next_shift].desks;
        let mut closed_until = None;
        self.next_shift += 1;
        if self.next_shift == self.shifts.len() {
            self.next_shift = 0;
            // A lone shift never has to start again.
            let is_lone = self.shifts.len() == 1;
            self.midnight = if is_lone { Time::NEVER } else { self.midnight + Span::DAY };
            if desks == 0 {
                closed_until = Some(self.midnight);
            }
        }
        self.next_at = self.midnight + self.shifts[self.next_shift].start;
        ShiftChange { at, desks, closed_until }
    }
}
