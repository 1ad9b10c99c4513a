//! How many desks are open at each time of one day.

use crate::clock::{Span, Time};
use crate::error::{Result, refusal};

/// The shifts of one day.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// In order. The first starts at midnight, and each lasts until the next starts.
    shifts: Vec<Shift>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shift {
    /// The time of day, from 00:00 to 24:00.
    pub start: Span,
    /// Negative only in a plan of extra desks.
    pub desks: i64,
}

impl Plan {
    /// Keeps the same number of desks open all day.
    pub fn constant(desks: i64) -> Self {
        Self { shifts: vec![Shift { start: Span::ZERO, desks }] }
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
        if shifts.first().is_none_or(|first| first.start > Span::ZERO) {
            shifts.insert(0, Shift { start: Span::ZERO, desks: 0 });
        }
        Ok(Self { shifts })
    }

    pub(super) fn shifts(&self) -> &[Shift] {
        &self.shifts
    }

    /// The place of the shift that is under way at that time of day.
    pub(super) fn shift_at(&self, time_of_day: Span) -> usize {
        self.shifts.partition_point(|shift| shift.start <= time_of_day) - 1
    }

    fn desks_at(&self, time_of_day: Span) -> i64 {
        self.shifts[self.shift_at(time_of_day)].desks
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
            if shift.desks > 0 {
                shift.desks = shift.desks.saturating_add(extra.desks_at(shift.start)).max(0);
            }
        }
        Self { shifts }
    }

    /// The hours that each desk is open, summed over the desks.
    pub fn desk_hours(&self) -> f64 {
        let mut desk_minutes = 0.0;
        for (index, shift) in self.shifts.iter().enumerate() {
            let end = self.shifts.get(index + 1).map_or(Span::DAY, |next| next.start);
            desk_minutes += shift.desks as f64 * (end.minutes() - shift.start.minutes());
        }
        desk_minutes / Span::HOUR.minutes()
    }
}
