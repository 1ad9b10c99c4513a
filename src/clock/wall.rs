//! The clock on a clinic's wall, which rosters follow and which may be put forward or back.
//!
//! Waits are worked out in standard time, which is never changed. The wall shows that plus a shift.

use super::{Span, Time};
use crate::error::Result;

/// Changes that are closer together than this are rows from several zones, and not one clock's.
const FEWEST_DAYS_BETWEEN_CHANGES: f64 = 7.0;

/// It never runs backwards: when it is put back, it stands still until that time has passed.
#[derive(Clone)]
pub struct WallClock {
    first_shift: Span,
    changes: Vec<Change>,
}

#[derive(Clone, Copy)]
struct Change {
    at: Time,
    /// What the wall showed just then.
    showed: Time,
    new_shift: Span,
}

/// A clock that shows the standard time.
pub static NEVER_CHANGED: WallClock = WallClock { first_shift: Span::ZERO, changes: Vec::new() };

impl WallClock {
    /// Takes standard times in order, and the shift at each in microseconds, or no shifts at all.
    pub fn seen_at(times: &[Time], shifts: &[f64]) -> Result<Self> {
        let first_shift = Span(shifts.first().copied().unwrap_or(0.0));
        let mut changes: Vec<Change> = Vec::new();
        for (times, shifts) in times.windows(2).zip(shifts.windows(2)) {
            if shifts[0] == shifts[1] {
                continue;
            }
            let at = instant_of_change(times[0], times[1], Span(shifts[0] - shifts[1]));
            let too_soon = Span::DAY.times(FEWEST_DAYS_BETWEEN_CHANGES);
            if changes.last().is_some_and(|last| at - last.at < too_soon) {
                return Ok(Self { first_shift, changes: Vec::new() });
            }
            changes.try_reserve(1)?;
            changes.push(Change { at, showed: at + Span(shifts[0]), new_shift: Span(shifts[1]) });
        }
        Ok(Self { first_shift, changes })
    }

    /// What it shows at a standard time.
    #[inline]
    pub fn shows(&self, time: Time) -> Time {
        let passed = self.changes.partition_point(|change| change.at <= time);
        match self.changes[..passed].last() {
            Some(change) => (time + change.new_shift).max(change.showed),
            None => time + self.first_shift,
        }
    }

    /// The first standard time at which it shows `shown` or later.
    #[inline]
    pub fn reaches(&self, shown: Time) -> Time {
        let passed = self.changes.partition_point(|change| change.showed < shown);
        match self.changes[..passed].last() {
            Some(change) => Time(shown.0 - change.new_shift.0).max(change.at),
            None => Time(shown.0 - self.first_shift.0),
        }
    }
}

/// Guesses when the clock changed, between the last person on the old one and the first on the new.
fn instant_of_change(last: Time, first: Time, put_back: Span) -> Time {
    // In a long gap the middle is at night, when clocks are changed.
    let to_the_middle = (first - last).0 / 2.0;
    // A clock that is put back must stop early enough not to pass the time that `first` saw.
    let standstill = put_back.0.max(0.0);
    let whole_microseconds = (to_the_middle - standstill).ceil();
    last.max(last + Span(whole_microseconds))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hours(count: f64) -> Time {
        Time::ZERO + Span::HOUR.times(count)
    }

    fn clock(times: &[f64], shifts: &[f64]) -> WallClock {
        let times = Vec::from_iter(times.iter().map(|&count| hours(count)));
        let shifts = Vec::from_iter(shifts.iter().map(|&count| hours(count).micros()));
        WallClock::seen_at(&times, &shifts).unwrap()
    }

    #[test]
    fn it_stands_still_when_put_back_and_leaps_when_put_forward() {
        let clock = clock(&[1.0, 1.5, 400.0, 402.0], &[1.0, 0.0, 0.0, 1.0]);
        for (time, shown) in [(0.5, 1.5), (1.5, 2.0), (3.0, 3.0), (400.0, 400.0), (401.0, 402.0)] {
            assert_eq!(clock.shows(hours(time)), hours(shown));
        }
        for time in (0..1700).map(|quarter| hours(f64::from(quarter) / 4.0)) {
            let reached = clock.reaches(time);
            assert!(clock.shows(reached) >= time);
            assert!(clock.shows(reached + Span::of(-1, 0)) < time);
        }
    }

    #[test]
    fn rows_from_several_zones_change_no_clock() {
        let clock = clock(&[1.0, 2.0, 3.0], &[3.0, 0.0, 3.0]);
        assert_eq!(clock.shows(hours(2.0)), hours(5.0));
    }
}
