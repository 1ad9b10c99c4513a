//! Instants and lengths of time, and the reading of them.
//!
//! [`Time`] and [`Span`] count microseconds in a float that is never NaN. Whole microseconds add
//! exactly until the year 2255, and a fraction that a caller gave is kept.
//!
//! A [`Moment`] is one value as a person wrote it, and [`Times`] is a column of them.

mod column;
pub mod doubts;
mod format;
mod log_column;
mod moment;
mod moments;
mod order;
mod visits;
mod wall;

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Sub};

pub use column::Times;
pub use format::LogFormat;
pub use moment::{Kind, Moment, is_blank};
pub use moments::Moments;
pub use order::rows_by_time;
pub use visits::{Dates, VisitTimes};
pub use wall::{NEVER_CHANGED, WallClock};

use crate::calendar::Day;
use crate::cpu::Cpu;
use crate::error::{Error, Result, refusal};

const SIGN_BIT: u64 = 1 << 63;

/// An instant on a wall clock, counted from the start of 1970, or from opening if it has no date.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time(f64);

/// A length of time.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Span(f64);

/// Refuses a time that is missing, negative, or so large that sums of it could overflow.
#[inline]
pub fn checked_minutes(minutes: f64, what: &str) -> Result<f64> {
    match minutes {
        ..0.0 => Err(refusal!("the {what} {minutes} is negative; expected minutes from 0 up")),
        // Adding zero turns -0.0 into 0.0.
        0.0..=1e15 => Ok(minutes + 0.0),
        _ if minutes.is_nan() => Err(refusal!("the {what} is missing")),
        _ => Err(refusal!("the {what} {minutes:e} is past the limit of 1e15 minutes")),
    }
}

/// Whether that many microseconds from 1970 fall in the years that Python's `datetime` can hold.
#[inline]
fn is_in_calendar(micros: f64) -> bool {
    let end = Time::midnight(Day::LAST) + Span::DAY;
    (Time::midnight(Day::FIRST).0 <= micros) & (micros < end.0)
}

/// Like `any`, but it stops only between lots, so that a lot can be tested in vector registers.
#[inline]
fn has_any(values: &[f64], is_so: impl Fn(f64) -> bool) -> bool {
    let has_one = |lot: &[f64]| {
        Cpu::best().run(
            #[inline(always)]
            || lot.iter().filter(|&&value| is_so(value)).count() > 0,
        )
    };
    values.chunks(1024).any(has_one)
}

fn outside_calendar(what: &str) -> Error {
    refusal!("the {what} is outside the years 1 to 9999")
}

impl Span {
    pub const ZERO: Self = Self(0.0);
    pub const MINUTE: Self = Self(60e6);
    pub const HOUR: Self = Self(3600e6);
    pub const DAY: Self = Self(86_400e6);
    pub const FOREVER: Self = Self(f64::INFINITY);

    pub fn of(seconds: i64, micros: i64) -> Self {
        Self(seconds as f64 * 1e6 + micros as f64)
    }

    /// Converts minutes that passed [`checked_minutes`]. A result within rounding error of a whole
    /// microsecond becomes whole, so that a service from 0.7 that lasts 0.1 ends exactly at 0.8.
    #[inline]
    pub fn from_minutes(minutes: f64) -> Self {
        let micros = minutes * Self::MINUTE.0;
        let whole = (micros + 0.5) as i64 as f64;
        let rounding_error = micros * 4.0 * f64::EPSILON;
        Self(if (micros - whole).abs() <= rounding_error { whole } else { micros })
    }

    /// Rounds minutes to whole microseconds, as in a log. Infinity is [`Self::FOREVER`].
    #[inline]
    pub fn about(minutes: f64, what: &str) -> Result<Self> {
        if minutes == f64::INFINITY {
            return Ok(Self::FOREVER);
        }
        let micros = checked_minutes(minutes, what)? * Self::MINUTE.0;
        Ok(Self((micros + 0.5) as i64 as f64))
    }

    #[inline]
    pub fn minutes(self) -> f64 {
        self.0 / Self::MINUTE.0
    }

    pub fn micros(self) -> f64 {
        self.0
    }

    pub fn times(self, factor: f64) -> Self {
        Self(self.0 * factor)
    }

    /// Whether it is from 00:00 to 24:00.
    fn is_within_a_day(self) -> bool {
        (Self::ZERO..=Self::DAY).contains(&self)
    }

    /// This time of day on a clock that is ahead by `shift`. With no shift, 24:00 stays so.
    #[inline]
    fn turned_by(self, shift: Self) -> Self {
        if shift == Self::ZERO { self } else { Self((self.0 + shift.0).rem_euclid(Self::DAY.0)) }
    }
}

impl Time {
    pub const ZERO: Self = Self(0.0);
    pub const ALWAYS: Self = Self(f64::NEG_INFINITY);
    pub const NEVER: Self = Self(f64::INFINITY);

    /// Refuses what Python's `datetime` cannot hold.
    #[inline]
    pub fn from_micros(micros: f64) -> Result<Self> {
        // Adding zero turns -0.0 into 0.0.
        if is_in_calendar(micros) { Ok(Self(micros + 0.0)) } else { Err(outside_calendar("time")) }
    }

    /// Refuses a column if [`Self::from_micros`] would refuse any of it.
    pub fn check_all(micros: &[f64]) -> Result<()> {
        let is_outside = has_any(micros, |micros| !is_in_calendar(micros));
        if is_outside { Err(outside_calendar("time")) } else { Ok(()) }
    }

    #[inline]
    pub fn micros(self) -> f64 {
        self.0
    }

    #[inline]
    pub fn midnight(day: Day) -> Self {
        Self(day.0 as f64 * Span::DAY.0)
    }

    /// An integer that sorts as the time does, for a heap to compare without branches.
    #[inline]
    pub fn ordinal(self) -> u64 {
        let bits = self.0.to_bits();
        if self.0 < 0.0 { !bits } else { bits | SIGN_BIT }
    }

    #[inline]
    pub fn from_ordinal(ordinal: u64) -> Self {
        let bits = if ordinal & SIGN_BIT == 0 { !ordinal } else { ordinal & !SIGN_BIT };
        Self(f64::from_bits(bits))
    }

    pub fn day(self) -> Day {
        Day((self.0 as i64).div_euclid(Span::DAY.0 as i64))
    }

    pub fn since_midnight(self) -> Span {
        self - Self::midnight(self.day())
    }

    /// For a time that was given without its date, and follows `start`. If it is over twelve hours
    /// before that, it is on the next day. One that is only just before is a mistake, and stays.
    #[inline]
    fn past_midnight_if_long_before(self, start: Self) -> Self {
        if start - self > Span::DAY.times(0.5) { self + Span::DAY } else { self }
    }
}

impl Eq for Time {}

impl Ord for Time {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if self.0 < other.0 {
            Ordering::Less
        } else if self.0 > other.0 {
            Ordering::Greater
        } else {
            Ordering::Equal
        }
    }

    #[inline]
    fn max(self, other: Self) -> Self {
        if self.0 > other.0 { self } else { other }
    }
}

impl PartialOrd for Time {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    #[inline]
    fn lt(&self, other: &Self) -> bool {
        self.0 < other.0
    }

    #[inline]
    fn le(&self, other: &Self) -> bool {
        self.0 <= other.0
    }
}

impl Add<Span> for Time {
    type Output = Self;

    #[inline]
    fn add(self, span: Span) -> Self {
        Self(self.0 + span.0)
    }
}

impl Add for Span {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Time {
    type Output = Span;

    #[inline]
    fn sub(self, earlier: Self) -> Span {
        Span(self.0 - earlier.0)
    }
}

/// Writes a time of day: `08:05`, or `08:05:30` if the seconds are not zero.
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let seconds = (self.0 / 1e6) as i64;
        write!(f, "{:02}:{:02}", seconds / 3600, seconds / 60 % 60)?;
        if seconds % 60 != 0 {
            write!(f, ":{:02}", seconds % 60)?;
        }
        Ok(())
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.day(), self.since_midnight())
    }
}
