//! A log's arrivals, served again under other conditions.

use std::iter::repeat_n;
use std::ops::ControlFlow;

use super::Roster;
use super::desks::Desks;
use super::engine::{Clinic, Crowd, Event};
use crate::calendar::MAX_AGE;
use crate::clinic_queue::flags::{MAX_FLAGS, bits};
use crate::clinic_queue::{Flags, Policy, Precedence};
use crate::clock::{Span, Time};
use crate::error::{Place, Result, refusal};
use crate::memory::collected;
use crate::pace::Pace;

pub const UNKNOWN_AGE: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Served,
    Left,
    Unserved,
}

impl Outcome {
    pub const NAMES: [&str; 3] = ["served", "left", "unserved"];
}

/// Who came: columns in order of arrival. Nothing about them is trusted.
#[derive(Clone, Copy)]
pub struct Log<'a> {
    /// Where each stood in the input.
    pub rows: &'a [u32],
    /// Microseconds since 1970.
    pub arrivals: &'a [f64],
    /// Completed, or [`UNKNOWN_AGE`].
    pub years: &'a [u8],
    /// The same age in days.
    pub days: &'a [u16],
    pub flags: &'a [Flags],
    /// What each bit of `flags` stands for. A policy passes over those that it does not know.
    pub flag_names: &'a [String],
}

impl Log<'_> {
    /// Each person's group and precedence.
    pub fn classify(&self, policy: &Policy, pace: &Pace) -> Result<(Vec<u8>, Vec<Precedence>)> {
        let lengths = [self.arrivals.len(), self.years.len(), self.days.len(), self.flags.len()];
        check(lengths == [self.rows.len(); 4])?;
        let mut known = [0; MAX_FLAGS];
        for (known, name) in known.iter_mut().zip(self.flag_names) {
            *known = policy.find_flag(name).unwrap_or(0);
        }
        let groups = pace.map(0..self.rows.len(), |at| {
            let flags = bits(self.flags[at]).fold(0, |flags, bit| flags | known[bit]);
            let group = policy.group(Some(self.years[at]).filter(|&years| years <= MAX_AGE), flags);
            group.map_err(|error| error.at(Place::Row(self.rows[at] as usize)))
        })?;
        let people = groups.iter().zip(self.days);
        let precedences = pace.map(people, |(&group, &days)| Ok(policy.precedence(group, days)))?;
        Ok((groups, precedences))
    }
}

pub(super) fn check(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(refusal!("these visits are damaged")) }
}

/// A log made ready to be served under one policy, at any desks.
pub struct Scenario<'a> {
    pub(super) policy: &'a Policy,
    pub(super) groups: Vec<u8>,
    pub(super) precedences: Vec<Precedence>,
    pub(super) arrivals: Vec<Time>,
    pub(super) services: Vec<Span>,
    /// One for each, one for all, or none if nobody ever leaves.
    patience: Vec<Span>,
}

/// Columns in order of arrival.
pub struct Replay {
    pub groups: Vec<u8>,
    /// When each wait ended, in microseconds since 1970.
    pub until: Vec<f64>,
    /// Each an [`Outcome`].
    pub outcomes: Vec<u8>,
}

impl<'a> Scenario<'a> {
    /// `services` has minutes for each person, and `patience` for each, for all, or for none.
    pub fn new(
        log: Log,
        policy: &'a Policy,
        services: &[f64],
        patience: &[f64],
        pace: &Pace,
    ) -> Result<Self> {
        let (groups, precedences) = log.classify(policy, pace)?;
        let arrivals = pace.map(log.arrivals, |&micros| Time::from_micros(micros))?;
        let services = pace.map(services, |&minutes| Span::about(minutes, "service time"))?;
        let patience = pace.map(patience, |&minutes| Span::about(minutes, "patience"))?;
        check(arrivals.is_sorted() && [0, 1, arrivals.len()].contains(&patience.len()))?;
        check(services.len() == arrivals.len() && !services.contains(&Span::FOREVER))?;
        Ok(Self { policy, groups, precedences, arrivals, services, patience })
    }

    #[inline]
    pub(super) fn run(
        &self,
        roster: &Roster,
        pace: &Pace,
        listen: impl FnMut(usize, Time, Event) -> ControlFlow<()>,
    ) -> Result<()> {
        let Self { policy, arrivals, .. } = self;
        let changes = roster.changes(arrivals.first().copied().unwrap_or(Time::ZERO));
        let clinic = Clinic { policy, cycle: policy.cycle(), desks: Desks::default(), changes };
        clinic.run(self, pace, listen)
    }

    pub fn replay(self, roster: &Roster, pace: &Pace) -> Result<Replay> {
        let people = self.arrivals.len();
        let (mut until, mut outcomes) =
            (collected(repeat_n(0.0, people))?, collected(repeat_n(0, people))?);
        self.run(roster, pace, |row, time, event| {
            until[row] = time.micros();
            outcomes[row] = match event {
                Event::Called { .. } => Outcome::Served,
                Event::Left => Outcome::Left,
                Event::Unserved => Outcome::Unserved,
            } as u8;
            ControlFlow::Continue(())
        })?;
        Ok(Replay { groups: self.groups, until, outcomes })
    }
}

impl Crowd for Scenario<'_> {
    fn size(&self) -> usize {
        self.arrivals.len()
    }

    fn arrival(&self, row: usize) -> Time {
        self.arrivals[row]
    }

    fn service(&self, row: usize) -> Span {
        self.services[row]
    }

    fn precedence(&self, row: usize) -> Precedence {
        self.precedences[row]
    }

    fn deadline(&self, row: usize) -> Time {
        let patience = self.patience.get(row).or(self.patience.first());
        patience.map_or(Time::NEVER, |&patience| self.arrivals[row] + patience)
    }
}
