//! [`Policy::exercise`] tuned for `solve` and `ranks`: its order is one comparison of an age.

use super::{Ages, BLOCK, Policy};
use crate::calendar::Day;
use crate::error::Result;
use crate::fenwick::Stream;
use crate::pace::Pace;

/// A precedence that fits one tree: lower goes first.
pub type Key = u16;

/// The statement's rule on one service day.
pub struct Rule {
    ages: Ages,
    keys: KeyScale,
}

/// Ages in days as keys. Small enough for a hot loop to keep in registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct KeyScale {
    /// Anyone fewer days old than this is a child.
    child_days: u16,
    pub max_days: u16,
}

impl KeyScale {
    /// Children keep their age in days and the others' run backwards.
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
        Policy::exercise(child_max_age, elder_min_age)?;
        let ages = Ages::on(day)?;
        let child_days = ages.birthdays[child_max_age as usize + 1];
        Ok(Self { keys: KeyScale { child_days, max_days: ages.max_days }, ages })
    }

    pub fn day(&self) -> Day {
        self.ages.day()
    }

    pub(super) fn scale(&self) -> KeyScale {
        self.keys
    }

    #[inline]
    pub fn key(&self, born: Day) -> Result<Key> {
        Ok(self.keys.flip(self.ages.days(born)?))
    }

    /// [`Self::key`] for a column of days since 1970; an error names its row.
    pub fn keys(&self, births: &[i64], pace: &Pace) -> Result<Vec<Key>> {
        let scale = self.keys;
        self.ages.column(births, move |days| scale.flip(days), pace)
    }
}

/// Fills `ahead` with how many each person finds ahead on joining an empty queue.
pub fn ranks(keys: &[Key], ahead: &mut [i64], pace: &Pace) -> Result<()> {
    let mut waiting = Stream::try_new()?;
    for (keys, ahead) in keys.chunks(BLOCK).zip(ahead.chunks_mut(BLOCK)) {
        waiting.add_all(keys, ahead, (), |(), ahead, count| *ahead = count.into());
        pace.advance(keys.len())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use chrono::{Days, NaiveDate};

    use super::*;

    #[test]
    fn every_birth_date_has_the_age_group_and_order_that_chrono_gives() {
        let days =
            [(2019, 2, 28), (2019, 3, 1), (2020, 2, 29), (2020, 1, 1), (2050, 3, 1), (90, 6, 1)];
        for (year, month, day) in days {
            for (child, elder) in [(6, 65), (0, 1), (149, 150)] {
                let today = NaiveDate::from_ymd_opt(year, month, day).unwrap();
                let rule = Rule::new(today.into(), child, elder).unwrap();
                let (policy, mut order) = (Policy::exercise(child, elder).unwrap(), Vec::new());
                for days in 0..56_000 {
                    let born = today - Days::new(days);
                    let allowed = (today - Days::new(1)).years_since(born) < Some(150)
                        && Day::from(born) >= Day::FIRST;
                    let key = rule.key(born.into());
                    assert_eq!(key.is_ok(), allowed, "{born} on {today}");
                    let Ok(key) = key else { continue };
                    let (age, days) = (i64::from(today.years_since(born).unwrap()), days as i64);
                    let (group, within) = match age {
                        _ if age <= child => (0, days),
                        _ if age >= elder => (1, -days),
                        _ => (2, -days),
                    };
                    let years = rule.ages.years(days as u16);
                    assert_eq!((years.into(), policy.group(Some(years), 0)), (age, Ok(group)));
                    assert_eq!(rule.ages.born(days as u16), born.into());
                    order.push((group, within, key, policy.precedence(group, days as u16)));
                }
                order.sort_unstable();
                assert!(order.is_sorted_by(|a, b| a.2 < b.2 && a.3 < b.3));
                assert!(order.iter().all(|person| person.3 < policy.precedences()));
            }
        }
    }
}
