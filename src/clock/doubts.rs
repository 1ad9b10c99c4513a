//! The passes over a log that its doubts rest on, where numpy would have to sort.
//!
//! The columns are in the order of the input, with NaN where there is no value. `by_arrival` is the
//! rows in order of arrival, or `None` if they are in that order already.

use std::f64::consts::{E, PI};
use std::ops::Range;

use super::{Span, Time, rows_by_time};
use crate::cpu::Cpu;
use crate::error::Result;
use crate::memory::filled;
use crate::pace::Pace;

const NO_ROW: u32 = u32::MAX;

#[inline]
fn row_at(order: Option<&[usize]>, place: usize) -> usize {
    order.map_or(place, |rows| rows[place])
}

/// Whether each instant is at most `margin` from a midnight.
pub fn near_midnight(instants: &[f64], margin: f64) -> Result<Vec<bool>> {
    let day = Span::DAY.micros();
    let mut are_near = filled(false, instants.len())?;
    Cpu::best().run(
        #[inline(always)]
        || {
            for (is_near, instant) in are_near.iter_mut().zip(instants) {
                let midnight = (instant * day.recip() + 0.5).floor() * day;
                *is_near = (instant - midnight).abs() <= margin;
            }
        },
    );
    Ok(are_near)
}

/// Whether the two differ by more than `limit` in any row.
pub fn are_ever_apart(one: &[f64], other: &[f64], limit: f64) -> bool {
    let is_apart = |&(one, other): &(&f64, &f64)| (one - other).abs() > limit;
    Cpu::best().run(
        #[inline(always)]
        || one.iter().zip(other).filter(is_apart).count() > 0,
    )
}

/// Which desk called each visit and when.
pub struct DeskCalls<'a> {
    /// The visits that have a desk and a call.
    pub counts: &'a [bool],
    /// Numbers from 0 up.
    pub desks: &'a [i32],
    pub called: &'a [f64],
    /// Minutes.
    pub services: &'a [f64],
}

impl DeskCalls<'_> {
    /// The minutes from each call to the next of its desk.
    pub fn to_the_next(&self, by_arrival: Option<&[usize]>, pace: &Pace) -> Result<Vec<f64>> {
        if let Some(minutes) = self.linked(by_arrival, pace)? {
            return Ok(minutes);
        }
        let by_call = rows_by_time(self.desks.len(), |row| self.turn(row), pace)?;
        let minutes = self.linked(Some(&by_call), pace)?;
        Ok(minutes.expect("calls that are in order take no step back"))
    }

    /// Of two calls in one minute, the visit that took no time came first.
    #[inline]
    fn turn(&self, row: usize) -> f64 {
        self.called[row] + f64::from(self.services[row] > 0.0)
    }

    #[inline]
    fn is_after(&self, row: usize, other: usize) -> bool {
        let is_clearly_before = self.called[row] + 1.0 < self.called[other];
        !is_clearly_before && (self.turn(row), row) > (self.turn(other), other)
    }

    /// Puts each call into a list for its desk, from the latest back. People are called nearly in
    /// the order in which they come, so that takes few steps. Gives up if it takes many.
    fn linked(&self, order: Option<&[usize]>, pace: &Pace) -> Result<Option<Vec<f64>>> {
        let desk_count = self.desks.iter().fold(0, |most, &desk| most.max(desk)) + 1;
        let mut latest = filled(NO_ROW, desk_count as usize)?;
        let mut previous = filled(NO_ROW, self.desks.len())?;
        let mut minutes = filled(f64::NAN, self.desks.len())?;
        let between =
            |row: usize, next: usize| Span(self.called[next] - self.called[row]).minutes();
        let mut steps_left = 4 * self.desks.len();
        for place in 0..self.desks.len() {
            if place % Pace::STRIDE == 0 {
                pace.advance(Pace::STRIDE)?;
            }
            let row = row_at(order, place);
            if !self.counts[row] {
                continue;
            }
            let desk = self.desks[row] as usize;
            let (mut before, mut after) = (latest[desk], NO_ROW);
            while before != NO_ROW && self.is_after(before as usize, row) {
                if steps_left == 0 {
                    return Ok(None);
                }
                steps_left -= 1;
                (before, after) = (previous[before as usize], before);
            }
            previous[row] = before;
            if before != NO_ROW {
                minutes[before as usize] = between(before as usize, row);
            }
            if after == NO_ROW {
                latest[desk] = row as u32;
            } else {
                previous[after as usize] = row as u32;
                minutes[row] = between(row, after as usize);
            }
        }
        Ok(Some(minutes))
    }
}

/// The times by which one visit is told from another.
pub struct VisitLengths<'a> {
    pub arrived: &'a [f64],
    pub starts_of_waits: &'a [f64],
    pub ends_of_waits: &'a [f64],
    /// Minutes.
    pub services: &'a [f64],
    pub has_no_true_day: &'a [bool],
}

impl VisitLengths<'_> {
    const FEWEST_REPEATS: usize = 10;
    const SHARE_REPEATED: f64 = 0.9;

    /// Marks the visits that have an earlier row's times, on the days when nearly all are twice.
    pub fn repeats(&self, by_arrival: Option<&[usize]>, pace: &Pace) -> Result<Vec<bool>> {
        let mut are_repeats = filled(false, self.arrived.len())?;
        let rows_at = |places: Range<usize>| places.map(|place| row_at(by_arrival, place));
        let mut start = 0;
        while start < self.arrived.len() {
            let (length, may_be_repeated) = self.first_day(rows_at(start..self.arrived.len()));
            if may_be_repeated {
                self.mark_if_repeated(rows_at(start..start + length), &mut are_repeats, pace)?;
            }
            pace.advance(length)?;
            start += length;
        }
        Ok(are_repeats)
    }

    fn mark_if_repeated(
        &self,
        rows: impl ExactSizeIterator<Item = usize>,
        are_repeats: &mut [bool],
        pace: &Pace,
    ) -> Result<()> {
        let mut keyed = pace.map(rows, |row| Ok((self.key(row).ordinal(), row)))?;
        pace.sort(&mut keyed)?;
        let alike = keyed.chunk_by(|one, other| one.0 == other.0);
        let (mut visits, mut twice) = (0, 0);
        for copies in alike.clone() {
            let count = copies.iter().filter(|&&(_, row)| self.counts(row)).count();
            visits += usize::from(count > 0);
            twice += usize::from(count == 2);
        }
        if Self::are_nearly_all(twice, visits) {
            for &(_, row) in alike.flat_map(|copies| &copies[1..]) {
                are_repeats[row] = !self.arrived[row].is_nan();
            }
        }
        Ok(())
    }

    /// How many of the rows are on the day of the first, and whether that day is worth a sort.
    /// Copies arrive together, and each time of arrival is that of at least one visit.
    fn first_day(&self, rows: impl Iterator<Item = usize> + Clone) -> (usize, bool) {
        let first = rows.clone().map(|row| self.arrived[row]).find(|time| !time.is_nan());
        let end = Time::midnight(Time(first.unwrap_or(0.0)).day()) + Span::DAY;
        let (mut length, mut counted, mut shared, mut latest) = (0, 0, 0, f64::NAN);
        for row in rows {
            if self.arrived[row] >= end.0 && length > 0 {
                break;
            }
            length += 1;
            if self.counts(row) {
                counted += 1;
                shared += usize::from(self.arrived[row] == latest);
                latest = self.arrived[row];
            }
        }
        (length, Self::are_nearly_all(shared, counted - shared))
    }

    fn are_nearly_all(twice: usize, visits: usize) -> bool {
        twice >= Self::FEWEST_REPEATS && twice as f64 >= Self::SHARE_REPEATED * visits as f64
    }

    /// Visits that have only an arrival, or no day, may be alike by chance.
    #[inline]
    fn counts(&self, row: usize) -> bool {
        !(self.arrived[row] + self.ends_of_waits[row]).is_nan() && !self.has_no_true_day[row]
    }

    /// One number stands for a visit's three times, or for its arrival if it has no other.
    fn key(&self, row: usize) -> Time {
        let service = if self.services[row].is_finite() { self.services[row] } else { 0.0 };
        let wait = self.ends_of_waits[row] - self.starts_of_waits[row];
        let key = self.arrived[row] + PI * wait + E * service * Span::MINUTE.0;
        Time(if key.is_nan() { self.arrived[row] } else { key })
    }
}
