//! A priority rule as data: groups in order of service, and perhaps a cycle of calls.

use std::iter::repeat_n;
use std::sync::Arc;

use super::flags::{COLOURS, MAX_FLAGS, bits, meaning};
use super::{Ages, BLOCK, Cycle, Flags, Group, Order, Side, statement};
use crate::calendar::MAX_AGE;
use crate::cpu::Cpu;
use crate::error::{Error, Result, refusal, shown};
use crate::memory::collected;
use crate::pace::Pace;

pub const MAX_GROUPS: usize = 64;
const NO_GROUP: u8 = u8::MAX;
const AGES: usize = MAX_AGE as usize + 1;

/// A group and an age as one number: lower goes first, and arrival breaks ties.
pub type Precedence = u32;

/// A group's precedences: `origin + step * days`, from `first` on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Band {
    pub first: Precedence,
    origin: i32,
    step: i32,
}

#[derive(Clone, Debug, PartialEq)]
struct KnownFlag {
    name: Arc<str>,
    meaning: String,
    /// The first that lists it.
    group: u8,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    groups: Vec<Group>,
    cycle: Option<Cycle>,
    /// The bits of [`Flags`] stand for these.
    flags: Vec<KnownFlag>,
    group_by_age: [u8; AGES],
    bands: Vec<Band>,
    /// Each age at which `group_by_age` changes to a group, ascending.
    runs: Vec<(u8, Band)>,
    precedences: Precedence,
}

impl Policy {
    /// Refuses a policy that makes no sense.
    pub fn new(groups: Vec<Group>) -> Result<Self> {
        if !(1..=MAX_GROUPS).contains(&groups.len()) {
            return Err(refusal!("a policy has from 1 to {MAX_GROUPS} groups"));
        }
        let mut policy = Self {
            groups: Vec::new(),
            cycle: None,
            flags: Vec::new(),
            group_by_age: [NO_GROUP; AGES],
            bands: Vec::new(),
            runs: Vec::new(),
            precedences: 0,
        };
        let mut unreachable = None;
        for group in groups {
            let name = group.name.clone();
            if !policy.append(group)? {
                unreachable.get_or_insert(name);
            }
        }
        let mut years = 0;
        for run in policy.group_by_age.chunk_by(u8::eq) {
            policy.runs.extend(policy.bands.get(usize::from(run[0])).map(|&band| (years, band)));
            years += run.len() as u8;
        }
        // The statement's thresholds may be neighbours, which leaves its last group empty.
        match unreachable.filter(|_| statement::thresholds(&policy.groups).is_none()) {
            None => Ok(policy),
            Some(name) => Err(refusal!(
                "nobody can reach the group {}: whoever matches it belongs to an earlier one",
                shown(&name)
            )),
        }
    }

    /// Returns whether anyone can belong to the group.
    fn append(&mut self, group: Group) -> Result<bool> {
        if self.groups.iter().any(|other| other.name == group.name) {
            return Err(refusal!("two groups are named {}", shown(&group.name)));
        }
        let (index, flags_before) = (self.groups.len() as u8, self.flags.len());
        for name in &group.flags {
            let meaning = meaning(name);
            if self.flags.iter().all(|known| known.meaning != meaning) {
                self.flags.push(KnownFlag { name: name.clone(), meaning, group: index });
            }
            if self.flags.len() > MAX_FLAGS {
                return Err(refusal!("a policy has at most {MAX_FLAGS} flags"));
            }
        }
        let mut years: Option<(i32, i32)> = None;
        for (age, owner) in (0..).zip(&mut self.group_by_age).filter(|(_, at)| **at == NO_GROUP) {
            let by_age = group.ages().is_some_and(|ages| ages.contains(&(age as u8)));
            if by_age || self.flags.len() > flags_before {
                years = Some((years.map_or(age, |(youngest, _)| youngest), age));
            }
            *owner = if by_age { index } else { NO_GROUP };
        }
        // Room for those years on any day, wherever the leap days fall.
        let (fewest, most) = years.map_or((0, 0), |(low, high)| (365 * low, 366 * (high + 1)));
        let first = self.precedences as i32;
        let (origin, step, width) = match group.order {
            Order::Arrival => (first, 0, 1),
            Order::Oldest => (first + most, -1, most - fewest + 1),
            Order::Youngest => (first - fewest, 1, most - fewest + 1),
        };
        self.bands.push(Band { first: self.precedences, origin, step });
        self.precedences += width as Precedence;
        self.groups.push(group);
        Ok(years.is_some())
    }

    pub fn alternating(self, upper: i64, lower: i64) -> Result<Self> {
        if self.groups.len() < 2 {
            return Err(refusal!("alternating calls need at least two groups"));
        }
        Ok(Self { cycle: Some(Cycle::new(upper, lower)?), ..self })
    }

    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// At its start.
    #[inline]
    pub fn cycle(&self) -> Option<Cycle> {
        self.cycle
    }

    pub fn flag_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.flags.iter().map(|flag| &*flag.name)
    }

    /// The set of that one flag, if the policy knows it.
    pub fn find_flag(&self, name: &str) -> Option<Flags> {
        let with = |meaning: &str| self.flags.iter().position(|flag| flag.meaning == meaning);
        // With fewer colours, it would be a guess which level a number means.
        let by_level = || {
            let level = name.parse::<usize>().ok()?.checked_sub(1)?;
            with(COLOURS.get(level)?).filter(|_| COLOURS.iter().all(|c| with(c).is_some()))
        };
        let bit = with(name).or_else(|| with(&meaning(name))).or_else(by_level)?;
        Some(1 << bit)
    }

    /// [`Self::find_flag`], refusing one that it does not know.
    pub fn flag(&self, name: &str) -> Result<Flags> {
        self.find_flag(name).ok_or_else(|| {
            let known = Vec::from_iter(self.flag_names()).join(", ");
            let known = if known.is_empty() { "none" } else { &known };
            refusal!("the policy has no flag {}; it knows {known}", shown(name))
        })
    }

    /// The first group that matches. The age may be unknown where it would change nothing.
    #[inline(always)]
    pub fn group(&self, years: Option<u8>, flags: Flags) -> Result<u8> {
        let by_flag = bits(flags).map(|bit| self.flags[bit].group).min().unwrap_or(NO_GROUP);
        let group = match years {
            Some(years) => self.group_by_age[usize::from(years)].min(by_flag),
            None => self.group_without_age(by_flag)?,
        };
        if group == NO_GROUP { Err(self.refuse(years)) } else { Ok(group) }
    }

    fn group_without_age(&self, by_flag: u8) -> Result<u8> {
        let first = (0..).zip(&self.groups).find(|(at, g)| *at == by_flag || g.ages().is_some());
        match first {
            None => Ok(NO_GROUP),
            Some((at, group))
                if group.order != Order::Arrival || (at != by_flag && group.asks_age()) =>
            {
                Err(refusal!("the age is missing, and the group {} needs it", shown(&group.name)))
            }
            Some((at, _)) => Ok(at),
        }
    }

    #[cold]
    fn refuse(&self, years: Option<u8>) -> Error {
        let who = years.map_or("this person".into(), |years| format!("this person, aged {years},"));
        let error = refusal!("{who} matches no group of the policy");
        match Vec::from_iter(self.flag_names()).join(", ") {
            flags if flags.is_empty() => error,
            flags => error.hint(format_args!("they have none of the flags {flags}")),
        }
    }

    /// Whether a person with no flag always has a group.
    pub(super) fn takes_every_age(&self) -> bool {
        !self.group_by_age.contains(&NO_GROUP)
    }

    #[inline]
    pub fn precedence(&self, group: u8, days: u16) -> Precedence {
        let Band { origin, step, .. } = self.bands[usize::from(group)];
        (origin + step * i32::from(days)) as Precedence
    }

    /// Those of many people with no flag, by their ages in days: a vector pass for each run of
    /// ages that share a group. Whoever has no group gets any number.
    pub fn precedences_by_age(
        &self,
        ages: &Ages,
        days: &[u16],
        pace: &Pace,
    ) -> Result<Vec<Precedence>> {
        let mut all = collected(repeat_n(0, days.len()))?;
        for (days, block) in days.chunks(BLOCK).zip(all.chunks_mut(BLOCK)) {
            self.fill_by_age(ages, days, block, |precedence| precedence);
            pace.advance(days.len())?;
        }
        Ok(all)
    }

    #[inline]
    pub(super) fn fill_by_age<T: Copy>(
        &self,
        ages: &Ages,
        days: &[u16],
        block: &mut [T],
        narrow: impl Fn(Precedence) -> T,
    ) {
        Cpu::best().run(
            #[inline(always)]
            || {
                for &(years, Band { origin, step, .. }) in &self.runs {
                    let from = ages.birthdays[usize::from(years)];
                    for (cell, &days) in block.iter_mut().zip(days) {
                        let here = narrow((origin + step * i32::from(days)) as Precedence);
                        *cell = if days >= from { here } else { *cell };
                    }
                }
            },
        );
    }

    pub(super) fn bands(&self) -> &[Band] {
        &self.bands
    }

    /// Every precedence is below this.
    #[inline]
    pub fn precedences(&self) -> Precedence {
        self.precedences
    }

    /// Where the last group starts.
    #[inline]
    pub(super) fn first_lower(&self) -> Precedence {
        self.bands[self.bands.len() - 1].first
    }

    #[inline]
    pub fn side(&self, precedence: Precedence) -> Side {
        if precedence < self.first_lower() { Side::Upper } else { Side::Lower }
    }
}
