//! [`Policy::exercise`], tuned for `solve` and `ranks`: one comparison turns an age into a key.

use super::{Ages, BLOCK, Policy};
use crate::calendar::Day;
use crate::error::Result;
use crate::fenwick::Stream;
use crate::pace::Pace;

/// A precedence that fits one tree: lower goes first.
pub type Key = u16;

/// The statement's rule on one service day.
pub struct Rule {
    pub ages: Ages,
    pub scale: KeyScale,
}

/// Turns ages in days into keys. It is small enough for a hot loop to keep in registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeyScale {
    /// Anyone fewer days old than this is a child.
    child_days: u16,
    pub max_days: u16,
}

impl KeyScale {
    /// A child's key is their age in days. The other keys follow, from the oldest person down.
    #[inline(always)]
    pub fn key(self, days: u16) -> u16 {
        let mirror = self.child_days.wrapping_add(self.max_days);
        if days < self.child_days { days } else { mirror.wrapping_sub(days) }
    }
}

impl Rule {
    pub const CHILD_MAX_AGE: i64 = 6;
    pub const ELDER_MIN_AGE: i64 = 65;

    pub fn new(day: Day, child_max_age: i64, elder_min_age: i64) -> Result<Self> {
        // The policy is made only to check the thresholds.
        Policy::exercise(child_max_age, elder_min_age)?;
        let ages = Ages::on(day)?;
        let child_days = ages.birthdays[child_max_age as usize + 1];
        Ok(Self { scale: KeyScale { child_days, max_days: ages.max_days }, ages })
    }

    #[inline]
    pub fn key(&self, born: Day) -> Result<Key> {
        Ok(self.scale.key(self.ages.days(born)?))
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

    /// Checks every birth date up to, and a little past, the oldest allowed.
    fn check_births(today: NaiveDate, child_max_age: i64, elder_min_age: i64) {
        let rule = Rule::new(today.into(), child_max_age, elder_min_age).unwrap();
        let policy = Policy::exercise(child_max_age, elder_min_age).unwrap();
        let yesterday = today - Days::new(1);
        // Each person's place by the statement, then their key and their precedence.
        let mut people = Vec::new();
        for days in 0..56_000_u16 {
            let born = today - Days::new(days.into());
            let allowed = yesterday.years_since(born) < Some(150) && Day::from(born) >= Day::FIRST;
            let key = rule.key(born.into());
            assert_eq!(key.is_ok(), allowed, "{born} on {today}");
            let Ok(key) = key else { continue };
            let age = i64::from(today.years_since(born).unwrap());
            let (group, within) = if age <= child_max_age {
                (0, i64::from(days))
            } else if age >= elder_min_age {
                (1, -i64::from(days))
            } else {
                (2, -i64::from(days))
            };
            let years = rule.ages.years(days);
            assert_eq!(i64::from(years), age);
            assert_eq!(policy.group(Some(years), 0), Ok(group));
            assert_eq!(rule.ages.born(days), born.into());
            let precedence = policy.precedence(group, days);
            assert!(precedence < policy.precedences());
            people.push(((group, within), key, precedence));
        }
        people.sort_unstable();
        assert!(people.is_sorted_by(|(_, key, _), (_, next, _)| key < next));
        assert!(people.is_sorted_by(|(_, _, precedence), (_, _, next)| precedence < next));
    }

    #[test]
    fn every_birth_date_has_the_age_group_and_order_that_chrono_gives() {
        let days =
            [(2019, 2, 28), (2019, 3, 1), (2020, 2, 29), (2020, 1, 1), (2050, 3, 1), (90, 6, 1)];
        for (year, month, day) in days {
            let today = NaiveDate::from_ymd_opt(year, month, day).unwrap();
            for (child_max_age, elder_min_age) in [(6, 65), (0, 1), (149, 150)] {
                check_births(today, child_max_age, elder_min_age);
            }
        }
    }
}
