//! Dates and ages, on chrono's calendar.

use std::fmt;

use chrono::{Datelike, Months, NaiveDate};

use crate::error::{Result, refusal};

/// The oldest that anyone can be, in years.
pub const MAX_AGE: u8 = 150;

/// The completed years of an age that may have a fraction.
pub fn completed_years(age: f64) -> Result<u8> {
    if age >= 0.0 && age < f64::from(MAX_AGE) + 1.0 {
        return Ok(age as u8);
    }
    let fault = if age < 0.0 { "negative" } else { "too large" };
    let age = if age.abs() < 1e15 { age.to_string() } else { format!("{age:e}") };
    Err(refusal!("the age {age} is {fault}; expected years from 0 to {MAX_AGE}"))
}

/// A date as days since 1970-01-01, which is how array columns hold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Day(pub i64);

impl Day {
    /// 0001-01-01, Python's first date.
    pub const FIRST: Self = Self(-719_162);
    /// 9999-12-31, Python's last date.
    pub const LAST: Self = Self(2_932_896);
    /// How numpy writes NaT.
    pub const MISSING: Self = Self(i64::MIN);

    #[inline]
    pub fn from_ymd(year: i32, month: u32, day: u32) -> Option<Self> {
        NaiveDate::from_ymd_opt(year, month, day).map(Self::from)
    }

    #[inline]
    pub fn weekday(self) -> Weekday {
        // Day 0 was a Thursday.
        Weekday(((self.0.rem_euclid(7) + 3) % 7) as u8)
    }

    /// Refuses what Python's `date` cannot hold.
    pub fn date(self) -> Result<NaiveDate> {
        match i32::try_from(self.0).ok().and_then(NaiveDate::from_epoch_days) {
            Some(date) if (1..=9999).contains(&date.year()) => Ok(date),
            _ => Err(refusal!("the date is outside the years 1 to 9999")),
        }
    }
}

impl From<NaiveDate> for Day {
    #[inline]
    fn from(date: NaiveDate) -> Self {
        Self(date.to_epoch_days().into())
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.date() {
            Ok(date) => write!(f, "{:02}/{:02}/{:04}", date.day(), date.month(), date.year()),
            Err(_) => write!(f, "{} days from 01/01/1970", self.0),
        }
    }
}

/// A day of the week, counted from Monday.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weekday(u8);

impl Weekday {
    pub const ALL: [Self; 7] = [Self(0), Self(1), Self(2), Self(3), Self(4), Self(5), Self(6)];
    pub const NAMES: [&str; 7] =
        ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn next(self) -> Self {
        Self((self.0 + 1) % 7)
    }
}

impl fmt::Display for Weekday {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Self::NAMES[self.index()])
    }
}

/// How many days old someone must be to have completed `years` on `day`.
///
/// Someone born on 29 February completes a year on 1 March in common years.
pub fn days_to_complete(years: u8, day: NaiveDate) -> u16 {
    // Counting back gives the 28th for a missing 29 February, which is the last birth to qualify.
    let latest_birth = day - Months::new(12 * u32::from(years));
    (day.to_epoch_days() - latest_birth.to_epoch_days()) as u16
}
