//! Birth dates as ages on one service day.

use std::array::from_fn;

use chrono::{Days, NaiveDate};

use super::BLOCK;
use crate::calendar::{Day, MAX_AGE, days_to_complete};
use crate::cpu::Cpu;
use crate::error::{Error, Result, refusal};
use crate::memory::with_capacity;
use crate::pace::Pace;

#[derive(Clone, Debug, PartialEq)]
pub struct Ages {
    day: Day,
    /// The oldest that anyone can be on that day, in days.
    pub(super) max_days: u16,
    /// How many days old one is on completing each number of years.
    pub(super) birthdays: [u16; MAX_AGE as usize + 2],
}

impl Ages {
    pub fn on(day: Day) -> Result<Self> {
        let date: NaiveDate = day.date()?;
        let birthdays = from_fn(|years| days_to_complete(years as u8, date));
        // The last birth allowed had not completed MAX_AGE years on the day before.
        let max_days = days_to_complete(MAX_AGE, date - Days::new(1));
        let max_days = i64::from(max_days).min(day.0 - Day::FIRST.0) as u16;
        Ok(Self { day, max_days, birthdays })
    }

    /// One person's age in completed years and in days. It makes no table for the day, except at
    /// the limits of age, where the table decides what is refused.
    pub fn of_one(born: Day, day: Day) -> Result<(u8, u16)> {
        let today = day.date()?;
        if let Ok(birth_date) = born.date()
            && let Some(years) = today.years_since(birth_date)
            && years < MAX_AGE.into()
        {
            return Ok((years as u8, (day.0 - born.0) as u16));
        }
        let ages = Self::on(day)?;
        let days = ages.days(born)?;
        Ok((ages.years(days), days))
    }

    pub fn day(&self) -> Day {
        self.day
    }

    /// A person's age in days. Refuses a birth after the service day or too long before it.
    #[inline]
    pub fn days(&self, born: Day) -> Result<u16> {
        // A negative age becomes a huge one, so that one comparison checks both ends.
        let days = self.day.0.wrapping_sub(born.0) as u64;
        if days <= self.max_days.into() { Ok(days as u16) } else { Err(self.refuse(born)) }
    }

    /// [`Self::days`] and then `convert`, for a column of days since 1970. An error names no row.
    #[inline]
    pub fn column(
        &self,
        births: &[i64],
        convert: impl Fn(u16) -> u16 + Copy,
        pace: &Pace,
    ) -> Result<Vec<u16>> {
        let today = self.day.0;
        let max_days = i64::from(self.max_days);
        let mut column = with_capacity(births.len())?;
        for block in births.chunks(BLOCK) {
            let start = column.len();
            column.resize(start + block.len(), 0);
            let all_valid = Cpu::best().run(
                #[inline(always)]
                || {
                    // The loop has no branch, so that it vectorises. An age out of range makes one
                    // of two numbers negative, and its sign bit stays in `signs`.
                    let mut signs = 0;
                    for (cell, born) in column[start..].iter_mut().zip(block) {
                        let days = today.wrapping_sub(*born);
                        signs |= days | max_days.wrapping_sub(days);
                        *cell = convert(days as u16);
                    }
                    signs >= 0
                },
            );
            if !all_valid {
                return Err(refusal!("a birth date is out of range"));
            }
            pace.advance(block.len())?;
        }
        Ok(column)
    }

    #[cold]
    fn refuse(&self, born: Day) -> Error {
        let day = self.day;
        if born == Day::MISSING {
            refusal!("the birth date is missing")
        } else if born > day {
            refusal!("the birth date {born} is after the service day, {day}")
        } else if born < Day::FIRST {
            refusal!("the birth date is before the year 1")
        } else {
            refusal!(
                "the birth date {born} is more than {MAX_AGE} years before the service day, {day}"
            )
        }
    }

    #[inline]
    pub fn born(&self, days: u16) -> Day {
        Day(self.day.0 - i64::from(days))
    }

    /// The completed years of someone so many days old.
    #[inline]
    pub fn years(&self, days: u16) -> u8 {
        // Up to MAX_AGE this guess is short by at most one. Whether it is short is unpredictable,
        // so the one is added with no branch.
        let guess = usize::from(days / 366);
        guess as u8 + u8::from(days >= self.birthdays[guess + 1])
    }
}
