//! A priority rule as data: groups in order of service, and perhaps a cycle of calls.

use std::ops::RangeInclusive;

use smol_str::SmolStr;

use super::flags::{COLOURS, MAX_FLAGS, SOME_FLAG_OF, bits, meaning, parts_of};
use super::{Ages, BLOCK, Cycle, Flags, Group, Order, Side};
use crate::calendar::MAX_AGE;
use crate::cpu::Cpu;
use crate::error::{Error, Result, refusal, shown};
use crate::memory::filled;
use crate::pace::Pace;

pub const MAX_GROUPS: usize = 64;
const NO_GROUP: u8 = u8::MAX;
const AGES: usize = MAX_AGE as usize + 1;

/// A group and an age as one number: lower goes first, and arrival breaks ties.
pub type Precedence = u32;

/// The precedences of one group, which follow those of the group before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Band {
    pub first: Precedence,
    width: u32,
    /// The precedence of someone 0 days old, whether or not they could belong.
    origin: i32,
    /// What each day of age adds: 1 for youngest first, -1 for oldest first and 0 for arrival.
    step: i32,
}

impl Band {
    /// `years` are the ages that the group's members can have, if it can have any members.
    fn new(first: Precedence, order: Order, years: Option<&RangeInclusive<u8>>) -> Self {
        // These bounds hold those years on any service day, wherever the leap days fall.
        let fewest_days = years.map_or(0, |years| 365 * i32::from(*years.start()));
        let most_days = years.map_or(0, |years| 366 * (i32::from(*years.end()) + 1));
        let width = (most_days - fewest_days + 1) as u32;
        match order {
            Order::Arrival => Self { first, width: 1, origin: first as i32, step: 0 },
            Order::Oldest => Self { first, width, origin: first as i32 + most_days, step: -1 },
            Order::Youngest => Self { first, width, origin: first as i32 - fewest_days, step: 1 },
        }
    }

    #[inline(always)]
    fn precedence(self, days: u16) -> Precedence {
        (self.origin + self.step * i32::from(days)) as Precedence
    }
}

/// Consecutive ages at which people with no flag belong to the same group.
#[derive(Clone, Copy, Debug, PartialEq)]
struct AgeRun {
    youngest: u8,
    band: Band,
}

#[derive(Clone, Debug, PartialEq)]
struct KnownFlag {
    name: SmolStr,
    meaning: String,
    /// The first group that lists it.
    group: u8,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    groups: Vec<Group>,
    cycle: Option<Cycle>,
    /// The bits of [`Flags`] stand for these.
    flags: Vec<KnownFlag>,
    /// The group of someone with no flag at each age in years, or [`NO_GROUP`].
    group_by_age: [u8; AGES],
    /// Each group's band.
    bands: Vec<Band>,
    /// The runs of `group_by_age` that have a group, from the youngest.
    age_runs: Vec<AgeRun>,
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
            age_runs: Vec::new(),
            precedences: 0,
        };
        let mut first_unreachable = None;
        for group in groups {
            let name = group.name.clone();
            let is_reachable = policy.append(group)?;
            if !is_reachable && first_unreachable.is_none() {
                first_unreachable = Some(name);
            }
        }
        // The statement's thresholds may be neighbours, which leaves its last group empty.
        if let Some(name) = first_unreachable
            && policy.thresholds().is_none()
        {
            return Err(refusal!(
                "nobody can reach the group {}: whoever matches it belongs to an earlier one",
                shown(&name)
            ));
        }
        policy.age_runs = policy.find_age_runs();
        Ok(policy)
    }

    /// Adds a group after the others, and returns whether anyone can belong to it.
    fn append(&mut self, group: Group) -> Result<bool> {
        if self.groups.iter().any(|other| other.name == group.name) {
            return Err(refusal!("two groups are named {}", shown(&group.name)));
        }
        let index = self.groups.len() as u8;
        let has_new_flag = self.claim_flags(&group, index)?;
        let years = self.claim_ages(&group, index, has_new_flag);
        let band = Band::new(self.precedences, group.order, years.as_ref());
        self.precedences += band.width;
        self.bands.push(band);
        self.groups.push(group);
        Ok(years.is_some())
    }

    /// Gives a group those of its flags that no earlier group has. Returns whether there were any.
    fn claim_flags(&mut self, group: &Group, index: u8) -> Result<bool> {
        let known_before = self.flags.len();
        for name in &group.flags {
            let meaning = meaning(name);
            if self.bit_of(&meaning).is_none() {
                self.flags.push(KnownFlag { name: name.clone(), meaning, group: index });
            }
            if self.flags.len() > MAX_FLAGS {
                return Err(refusal!("a policy has at most {MAX_FLAGS} flags"));
            }
        }
        Ok(self.flags.len() > known_before)
    }

    /// Gives a group those of its ages that no earlier group has. Returns the range of ages that
    /// its members can have. If it has a flag of its own, that takes in every age still unclaimed.
    fn claim_ages(
        &mut self,
        group: &Group,
        index: u8,
        has_new_flag: bool,
    ) -> Option<RangeInclusive<u8>> {
        let mut youngest = None;
        let mut oldest = None;
        for (age, owner) in (0..).zip(&mut self.group_by_age) {
            if *owner != NO_GROUP {
                continue;
            }
            let belongs_by_age = group.ages().is_some_and(|ages| ages.contains(&age));
            if belongs_by_age {
                *owner = index;
            }
            if belongs_by_age || has_new_flag {
                youngest.get_or_insert(age);
                oldest = Some(age);
            }
        }
        Some(youngest?..=oldest?)
    }

    fn find_age_runs(&self) -> Vec<AgeRun> {
        let mut runs = Vec::new();
        let mut previous = NO_GROUP;
        for (age, &group) in (0..).zip(&self.group_by_age) {
            if group != previous && group != NO_GROUP {
                runs.push(AgeRun { youngest: age, band: self.bands[usize::from(group)] });
            }
            previous = group;
        }
        runs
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

    /// The cycle of alternating calls, if there is one, before any call.
    #[inline]
    pub fn cycle(&self) -> Option<Cycle> {
        self.cycle
    }

    pub fn flag_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.flags.iter().map(|flag| &*flag.name)
    }

    /// The flags that a name stands for, and those of its parts that the policy does not know. A
    /// name is cut into parts only if it is not known whole.
    pub fn flags_in(&self, name: &str) -> (Flags, Vec<String>) {
        if let Some(flag) = self.find_flag(name) {
            return (flag, Vec::new());
        }
        if let Some(group) = name.strip_prefix(SOME_FLAG_OF) {
            return (self.first_flag_of(group), Vec::new());
        }
        let mut flags = 0;
        let mut unknown = Vec::new();
        for part in parts_of(name) {
            // Spaces separate flags only if every word is one: `nao gestante` is not two.
            let each_word = || {
                part.split_whitespace().try_fold(0, |all, word| Some(all | self.find_flag(word)?))
            };
            match self.find_flag(&part).or_else(each_word) {
                Some(known) => flags |= known,
                None => unknown.push(part),
            }
        }
        (flags, unknown)
    }

    /// A flag that leads to the group of that name, or none.
    fn first_flag_of(&self, group: &str) -> Flags {
        let leads_there = |flag: &KnownFlag| &*self.groups[usize::from(flag.group)].name == group;
        self.flags.iter().position(leads_there).map_or(0, |bit| 1 << bit)
    }

    /// The set that holds only that flag, if the policy knows it.
    fn find_flag(&self, name: &str) -> Option<Flags> {
        // Most names are already their own meaning, which takes an allocation to work out.
        let bit = self
            .bit_of(name)
            .or_else(|| self.bit_of(&meaning(name)))
            .or_else(|| self.bit_of_level(name))?;
        Some(1 << bit)
    }

    fn bit_of(&self, meaning: &str) -> Option<usize> {
        self.flags.iter().position(|flag| flag.meaning == meaning)
    }

    /// The bit of the colour that a Manchester level, from "1" to "5", stands for.
    fn bit_of_level(&self, level: &str) -> Option<usize> {
        let index = level.parse::<usize>().ok()?.checked_sub(1)?;
        let colour = COLOURS.get(index)?;
        // With fewer colours, it would be a guess which level a number means.
        let has_every_colour = COLOURS.iter().all(|colour| self.bit_of(colour).is_some());
        if has_every_colour { self.bit_of(colour) } else { None }
    }

    /// The flags that a name stands for. Refuses it unless the policy knows all of it.
    pub fn flag(&self, name: &str) -> Result<Flags> {
        let (flags, unknown) = self.flags_in(name);
        if flags != 0 && unknown.is_empty() {
            return Ok(flags);
        }
        let name = if flags == 0 { name } else { &unknown[0] };
        let known = if self.flags.is_empty() { "none" } else { &self.listed_flags() };
        Err(refusal!("the policy has no flag {}; it knows {known}", shown(name)))
    }

    fn listed_flags(&self) -> String {
        self.flag_names().collect::<Vec<_>>().join(", ")
    }

    /// The index of the first group that matches. The age may be unknown if it changes nothing.
    #[inline(always)]
    pub fn group(&self, years: Option<u8>, flags: Flags) -> Result<u8> {
        let by_flag = bits(flags).map(|bit| self.flags[bit].group).min().unwrap_or(NO_GROUP);
        let group = match years {
            Some(years) => self.group_by_age[usize::from(years)].min(by_flag),
            None => self.group_without_age(by_flag)?,
        };
        if group == NO_GROUP { Err(self.refuse(years)) } else { Ok(group) }
    }

    /// Refuses if the age would decide the person's group, or their order within it.
    fn group_without_age(&self, by_flag: u8) -> Result<u8> {
        for (index, group) in (0..).zip(&self.groups) {
            let matches_by_flag = index == by_flag;
            if !matches_by_flag && group.ages().is_none() {
                continue;
            }
            let age_decides_group = !matches_by_flag && group.asks_age();
            if age_decides_group || group.order != Order::Arrival {
                let name = shown(&group.name);
                return Err(refusal!("the age is missing, and the group {name} needs it"));
            }
            return Ok(index);
        }
        Ok(NO_GROUP)
    }

    #[cold]
    fn refuse(&self, years: Option<u8>) -> Error {
        let error = match years {
            Some(years) => refusal!("this person, aged {years}, matches no group of the policy"),
            None => refusal!("this person matches no group of the policy"),
        };
        if self.flags.is_empty() {
            return error;
        }
        error.hint(format_args!("they have none of the flags {}", self.listed_flags()))
    }

    /// Whether a person with no flag always has a group.
    pub(super) fn takes_every_age(&self) -> bool {
        !self.group_by_age.contains(&NO_GROUP)
    }

    #[inline]
    pub fn precedence(&self, group: u8, days: u16) -> Precedence {
        self.bands[usize::from(group)].precedence(days)
    }

    /// The precedences of many people who have no flag, from their ages in days. Whoever has no
    /// group gets an arbitrary number.
    pub fn precedences_by_age(
        &self,
        ages: &Ages,
        days: &[u16],
        pace: &Pace,
    ) -> Result<Vec<Precedence>> {
        let mut all = filled(0, days.len())?;
        for (days, block) in days.chunks(BLOCK).zip(all.chunks_mut(BLOCK)) {
            self.fill_by_age(ages, days, block, |precedence| precedence);
            pace.advance(days.len())?;
        }
        Ok(all)
    }

    /// Fills one block with precedences by age. For each run of ages, from the youngest, it
    /// overwrites the cells of everyone who is old enough: a pass with no branch, which vectorises.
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
                for &AgeRun { youngest, band } in &self.age_runs {
                    let fewest_days = ages.birthdays[usize::from(youngest)];
                    for (cell, &days) in block.iter_mut().zip(days) {
                        let in_this_run = narrow(band.precedence(days));
                        *cell = if days >= fewest_days { in_this_run } else { *cell };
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

    /// The first precedence of the lower side, which is the last group.
    #[inline]
    pub(super) fn first_lower(&self) -> Precedence {
        self.bands[self.bands.len() - 1].first
    }

    #[inline]
    pub fn side(&self, precedence: Precedence) -> Side {
        if precedence < self.first_lower() { Side::Upper } else { Side::Lower }
    }
}
