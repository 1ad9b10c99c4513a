//! One group of a policy: who belongs to it, and their order within it.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use smol_str::SmolStr;

use super::flags::SEPARATORS;
use crate::calendar::MAX_AGE;
use crate::clock::checked_minutes;
use crate::error::{Result, refusal, shown};
use crate::memory::shared_str;
use crate::text::label;

/// Who goes first within a group. The values are part of the pickle format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub enum Order {
    #[default]
    Arrival = 0,
    Oldest = 1,
    Youngest = 2,
}

impl Order {
    pub const ALL: [Self; 3] = [Self::Arrival, Self::Oldest, Self::Youngest];

    pub fn name(self) -> &'static str {
        match self {
            Self::Arrival => "arrival",
            Self::Oldest => "oldest",
            Self::Youngest => "youngest",
        }
    }

    pub fn named(name: &str) -> Result<Self> {
        match Self::ALL.into_iter().find(|order| order.name() == name) {
            Some(order) => Ok(order),
            None => Err(refusal!("the order {} is not arrival, oldest or youngest", shown(name))),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    pub name: SmolStr,
    pub flags: Vec<SmolStr>,
    pub min_age: Option<u8>,
    pub max_age: Option<u8>,
    pub order: Order,
    /// The longest wait that is acceptable, in minutes.
    pub target: Option<f64>,
}

pub(super) fn checked_age(years: i64, what: &str) -> Result<u8> {
    match u8::try_from(years) {
        Ok(years) if years <= MAX_AGE => Ok(years),
        _ => Err(refusal!("{what} must be from 0 to {MAX_AGE} years")),
    }
}

fn checked_flag(flag: &str) -> Result<SmolStr> {
    let flag = label(flag, "flag")?;
    if flag.contains(SEPARATORS) {
        let flag = shown(flag);
        return Err(refusal!("the flag {flag} has a separator in it; give a list of flags"));
    }
    shared_str(flag)
}

impl Group {
    pub fn new(
        name: &str,
        flags: &[impl AsRef<str>],
        [min_age, max_age]: [Option<i64>; 2],
        order: Order,
        target: Option<f64>,
    ) -> Result<Self> {
        let name = shared_str(label(name, "group's name")?)?;
        let min_age = min_age.map(|age| checked_age(age, "min_age")).transpose()?;
        let max_age = max_age.map(|age| checked_age(age, "max_age")).transpose()?;
        if let (Some(min), Some(max)) = (min_age, max_age)
            && min > max
        {
            let name = shown(&name);
            return Err(refusal!("the ages of {name} are an empty range, from {min} to {max}"));
        }
        let flags = flags.iter().map(|flag| checked_flag(flag.as_ref())).collect::<Result<_>>()?;
        let target = target.map(|minutes| checked_minutes(minutes, "target")).transpose()?;
        Ok(Self { name, flags, min_age, max_age, order, target })
    }

    /// A preset's group, with no ages and no target, served in order of arrival.
    pub(super) fn plain(name: &str, flags: &[&str]) -> Self {
        let flags = flags.iter().map(|&flag| flag.into()).collect();
        Self { name: name.into(), flags, ..Self::default() }
    }

    /// Whether one's age decides if one belongs.
    pub(super) fn asks_age(&self) -> bool {
        self.min_age.is_some() || self.max_age.is_some()
    }

    /// The ages at which someone with no flag belongs. There are none if it names only flags.
    pub(super) fn ages(&self) -> Option<RangeInclusive<u8>> {
        let ages = self.min_age.unwrap_or(0)..=self.max_age.unwrap_or(MAX_AGE);
        (self.asks_age() || self.flags.is_empty()).then_some(ages)
    }
}

impl Hash for Group {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { name, flags, min_age, max_age, order, target } = self;
        (name, flags, min_age, max_age, order, target.map(f64::to_bits)).hash(state);
    }
}
