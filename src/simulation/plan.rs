//! How many desks are open at each time of one day.

use std::ops::Range;

use crate::clock::{Span, Time};
use crate::error::{Result, refusal};

/// So many desks that nobody queues.
pub(super) const UNLIMITED: i64 = i64::MAX;

/// The shifts of one day.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// In order. The first starts at midnight, and each lasts until the next starts.
    shifts: Vec<Shift>,
    /// Nothing was written for the time from midnight to this.
    first_entry: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shift {
    /// The time of day, from 00:00 to 24:00.
    pub start: Span,
    /// Negative only in a plan of extra desks.
    pub desks: i64,
}

impl Shift {
    /// The desks, as the user wrote them.
    pub fn count(self) -> f64 {
        if self.desks == UNLIMITED { f64::INFINITY } else { self.desks as f64 }
    }
}

impl Plan {
    /// Keeps the same number of desks open all day.
    pub fn constant(desks: i64) -> Self {
        Self { shifts: vec![Shift { start: Span::ZERO, desks }], first_entry: Span::ZERO }
    }

    /// No desk is open before the earliest shift. If the latest has none, the clinic closes then.
    pub fn new(mut shifts: Vec<Shift>) -> Result<Self> {
        shifts.sort_unstable_by_key(|shift| Time::ZERO + shift.start);
        if let Some(pair) = shifts.windows(2).find(|pair| pair[0].start == pair[1].start) {
            return Err(refusal!("the desks at {} are given twice", pair[0].start));
        }
        if shifts.iter().any(|shift| shift.start >= Span::DAY && shift.desks != 0) {
            return Err(refusal!("desks can only close at 24:00; open them at 00:00"));
        }
        let first_entry = shifts.first().map_or(Span::DAY, |first| first.start);
        if first_entry > Span::ZERO {
            shifts.insert(0, Shift { start: Span::ZERO, desks: 0 });
        }
        Ok(Self { shifts, first_entry })
    }

    pub fn shifts(&self) -> &[Shift] {
        &self.shifts
    }

    /// The place of the shift that is under way at that time of day.
    pub(super) fn shift_at(&self, time_of_day: Span) -> usize {
        self.shifts.partition_point(|shift| shift.start <= time_of_day) - 1
    }

    fn desks_at(&self, time_of_day: Span) -> i64 {
        self.shifts[self.shift_at(time_of_day)].desks
    }

    /// Whether the clinic closes with the last shift. One that is open until 24:00 does not, if
    /// the next day opens at 00:00.
    pub(super) fn closes_before(&self, next_day: Option<&Self>) -> bool {
        let [.., before, last] = self.shifts[..] else { return self.shifts[0].desks == 0 };
        let is_open_to_midnight = last.start == Span::DAY && before.desks > 0;
        let reopens_at_once = next_day.is_some_and(|plan| plan.shifts[0].desks > 0);
        last.desks == 0 && !(is_open_to_midnight && reopens_at_once)
    }

    /// The last shift, if it may be meant to go on through the night. One that starts in the
    /// morning is not, nor is the last of a list that goes hour by hour up to midnight.
    pub(super) fn night_shift(&self) -> Option<Shift> {
        let [.., before, last] = self.shifts[..] else { return None };
        let is_last_hour = last.start + Span::HOUR >= Span::DAY;
        let is_hourly = is_last_hour && before.start + Span::HOUR == last.start;
        (last.desks > 0 && last.start >= Span::HOUR.times(12.0) && !is_hourly).then_some(last)
    }

    /// Whether nothing was written for that time of day, and it is too early to wait for the
    /// doors: before 05:00, and nearer to midnight than to opening.
    pub(super) fn leaves_out(&self, time_of_day: Span) -> bool {
        let opening = self.shifts.iter().find(|shift| shift.desks > 0);
        time_of_day < self.first_entry
            && time_of_day < Span::HOUR.times(5.0)
            && opening.is_none_or(|opening| time_of_day.times(2.0) < opening.start)
    }

    /// Adds desks, or takes them away, at the times when some are open.
    pub(super) fn plus(&self, extra: &Self) -> Self {
        let mut shifts = self.shifts.clone();
        // A change while the clinic is closed would move its closing time.
        shifts.extend(extra.shifts.iter().filter(|shift| self.desks_at(shift.start) > 0));
        shifts.sort_unstable_by_key(|shift| Time::ZERO + shift.start);
        shifts.dedup_by_key(|shift| shift.start);
        // Extra desks that end at 24:00 do not close a clinic that goes on through the night.
        shifts.retain(|shift| shift.start < Span::DAY || self.desks_at(shift.start) == 0);
        for shift in &mut shifts {
            shift.desks = self.desks_at(shift.start);
            if shift.desks > 0 && shift.desks != UNLIMITED {
                shift.desks = shift.desks.saturating_add(extra.desks_at(shift.start)).max(0);
            }
        }
        Self { shifts, ..*self }
    }

    /// The hours that each desk is open between two times of day, summed over the `most` first.
    pub fn desk_hours(&self, times: Range<Span>, most: f64) -> f64 {
        let mut desk_minutes = 0.0;
        for (index, shift) in self.shifts.iter().enumerate().skip(self.shift_at(times.start)) {
            let end = self.shifts.get(index + 1).map_or(Span::DAY, |next| next.start);
            let start = shift.start.minutes().max(times.start.minutes());
            let minutes = end.minutes().min(times.end.minutes()) - start;
            if minutes <= 0.0 {
                break;
            }
            desk_minutes += shift.count().min(most) * minutes;
        }
        desk_minutes / Span::HOUR.minutes()
    }
}
