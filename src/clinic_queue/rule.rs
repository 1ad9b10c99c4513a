//! The order of service: children, youngest first; then everyone else, oldest first.

use std::array::from_fn;

use chrono::{Days, NaiveDate};

use super::BLOCK;
use crate::calendar::{Day, MAX_AGE, days_to_complete};
use crate::cpu::Cpu;
use crate::error::{Error, Place, Result, refusal, shown};
use crate::pace::Pace;

/// A birth date as a place in the order of service: lower goes first.
pub type Key = u16;

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Group {
    Child,
    Elder,
    General,
}

impl Group {
    /// In order of service.
    pub const ALL: [Self; 3] = [Self::Child, Self::Elder, Self::General];

    pub fn name(self) -> &'static str {
        ["child", "elder", "general"][self as usize]
    }

    pub fn named(name: &str) -> Result<Self> {
        let group = Self::ALL.into_iter().find(|group| group.name() == name);
        group.ok_or_else(|| refusal!("the group {} is not child, elder or general", shown(name)))
    }
}

/// The rule on one service day.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    day: Day,
    child_max_age: u8,
    elder_min_age: u8,
    keys: KeyScale,
    /// How many days old one is on completing each number of years.
    birthdays: [u16; MAX_AGE as usize + 2],
}

/// Ages in days as keys. Small enough for a hot loop to keep in registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct KeyScale {
    /// Anyone fewer days old than this is a child.
    child_days: u16,
    pub max_days: u16,
}

impl KeyScale {
    /// Children keep their age in days and the others' run backwards, so this is its own inverse.
    #[inline(always)]
    pub fn flip(self, days: u16) -> u16 {
        let mirror = self.child_days.wrapping_add(self.max_days);
        if days < self.child_days { days } else { mirror.wrapping_sub(days) }
    }
}

impl Rule {
    pub const CHILD_MAX_AGE: i64 = 6;
    pub const ELDER_MIN_AGE: i64 = 65;

    pub fn new(day: Day, child_max_age: i64, elder_min_age: i64) -> Result<Self> {
        for (name, age) in [("child_max_age", child_max_age), ("elder_min_age", elder_min_age)] {
            if !(0..=MAX_AGE.into()).contains(&age) {
                return Err(refusal!("{name} must be from 0 to {MAX_AGE} years"));
            }
        }
        if child_max_age >= elder_min_age {
            return Err(refusal!(
                "the thresholds overlap: child_max_age ({child_max_age}) must be less than \
                 elder_min_age ({elder_min_age})"
            ));
        }
        let date: NaiveDate = day.date()?;
        let birthdays = from_fn(|years| days_to_complete(years as u8, date));
        // The last birth allowed had not completed MAX_AGE years on the day before.
        let max_days = days_to_complete(MAX_AGE, date - Days::new(1));
        let keys = KeyScale {
            child_days: birthdays[child_max_age as usize + 1],
            max_days: i64::from(max_days).min(day.0 - Day::FIRST.0) as u16,
        };
        let (child_max_age, elder_min_age) = (child_max_age as u8, elder_min_age as u8);
        Ok(Self { day, child_max_age, elder_min_age, keys, birthdays })
    }

    pub fn day(&self) -> Day {
        self.day
    }

    /// `child_max_age` and `elder_min_age`.
    pub fn thresholds(&self) -> (u8, u8) {
        (self.child_max_age, self.elder_min_age)
    }

    pub(super) fn scale(&self) -> KeyScale {
        self.keys
    }

    /// Refuses a birth after the service day or too long before it.
    #[inline]
    pub fn key(&self, born: Day) -> Result<Key> {
        match self.day.0.wrapping_sub(born.0) as u64 {
            days if days <= self.keys.max_days.into() => Ok(self.keys.flip(days as u16)),
            _ => Err(self.refuse(born)),
        }
    }

    /// [`Self::key`] for a column of days since 1970; an error names its row.
    pub fn keys(&self, births: &[i64], pace: &Pace) -> Result<Vec<Key>> {
        let (today, scale) = (self.day.0, self.keys);
        let mut keys = Vec::new();
        keys.try_reserve_exact(births.len())?;
        for block in births.chunks(BLOCK) {
            let start = keys.len();
            keys.resize(start + block.len(), 0);
            let all_valid = Cpu::best().run(
                #[inline(always)]
                || {
                    let mut out_of_range = 0;
                    for (key, born) in keys[start..].iter_mut().zip(block) {
                        let days = today.wrapping_sub(*born);
                        out_of_range |= days | i64::from(scale.max_days).wrapping_sub(days);
                        *key = scale.flip(days as u16);
                    }
                    out_of_range >= 0
                },
            );
            if !all_valid {
                for (row, &born) in (start..).zip(block) {
                    keys[row] = self.key(Day(born)).map_err(|error| error.at(Place::Row(row)))?;
                }
            }
            pace.advance(block.len())?;
        }
        Ok(keys)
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
    pub fn born(&self, key: Key) -> Day {
        Day(self.day.0 - i64::from(self.keys.flip(key)))
    }

    /// In completed years.
    #[inline]
    pub fn age(&self, key: Key) -> u8 {
        let days = self.keys.flip(key);
        // Over MAX_AGE years, this guess falls short by at most one.
        let guess = usize::from(days / 366);
        guess as u8 + u8::from(days >= self.birthdays[guess + 1])
    }

    #[inline]
    pub fn group(&self, key: Key) -> Group {
        let [elders, general] = self.group_starts();
        Group::ALL[usize::from(key >= elders) + usize::from(key >= general)]
    }

    /// The first key of the elders and of the general group.
    #[inline]
    pub(super) fn group_starts(&self) -> [Key; 2] {
        let elder_days = self.birthdays[usize::from(self.elder_min_age)];
        let elder_keys = (self.keys.max_days + 1).saturating_sub(elder_days);
        [self.keys.child_days, self.keys.child_days + elder_keys]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_birth_date_has_the_age_group_and_order_that_chrono_gives() {
        let days =
            [(2019, 2, 28), (2019, 3, 1), (2020, 2, 29), (2020, 1, 1), (2050, 3, 1), (90, 6, 1)];
        for (year, month, day) in days {
            for (child, elder) in [(6, 65), (0, 1), (149, 150)] {
                let today = NaiveDate::from_ymd_opt(year, month, day).unwrap();
                let rule = Rule::new(today.into(), child, elder).unwrap();
                let mut order = Vec::new();
                for days in 0..56_000 {
                    let born = today - Days::new(days);
                    let allowed = (today - Days::new(1)).years_since(born) < Some(150)
                        && Day::from(born) >= Day::FIRST;
                    let key = rule.key(born.into());
                    assert_eq!(key.is_ok(), allowed, "{born} on {today}");
                    let Ok(key) = key else { continue };
                    let (age, days) = (i64::from(today.years_since(born).unwrap()), days as i64);
                    let (group, within) = match age {
                        _ if age <= child => (Group::Child, days),
                        _ if age >= elder => (Group::Elder, -days),
                        _ => (Group::General, -days),
                    };
                    assert_eq!((rule.age(key).into(), rule.group(key)), (age, group));
                    assert_eq!(rule.born(key), born.into());
                    order.push((group as u8, within, key));
                }
                order.sort_unstable();
                assert!(order.is_sorted_by(|a, b| a.2 < b.2));
            }
        }
    }
}
