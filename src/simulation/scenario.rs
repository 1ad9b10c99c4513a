//! A log made ready to be served under one policy, with any roster.

use std::ops::ControlFlow;

use super::desks::Desks;
use super::engine::{Clinic, Crowd, Event};
use super::log::{Log, damaged};
use super::roster::Roster;
use crate::clinic_queue::{Policy, Precedence};
use crate::clock::{Span, Time};
use crate::error::Result;
use crate::pace::Pace;

/// The columns are checked, and in order of arrival.
pub struct Scenario<'a> {
    pub(super) policy: &'a Policy,
    pub(super) groups: Vec<u8>,
    precedences: Vec<Precedence>,
    pub(super) arrivals: Vec<Time>,
    pub(super) services: Vec<Span>,
    /// How long people wait before they leave. It has a value for each person, or one value for
    /// all, or no value if nobody ever leaves.
    patience: Vec<Span>,
}

impl<'a> Scenario<'a> {
    /// `services` and `patience` are in minutes. `services` has a value for each person, and
    /// `patience` has one for each, one for all, or none.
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
        let people = arrivals.len();
        let is_sound = arrivals.is_sorted()
            && services.len() == people
            && !services.contains(&Span::FOREVER)
            && (patience.len() <= 1 || patience.len() == people);
        if !is_sound {
            return Err(damaged());
        }
        Ok(Self { policy, groups, precedences, arrivals, services, patience })
    }

    /// Serves everyone, in a clinic that starts empty. `listen` is as in [`Clinic::run`].
    #[inline]
    pub(super) fn run(
        &self,
        roster: &Roster,
        pace: &Pace,
        listen: impl FnMut(usize, Time, Event) -> ControlFlow<()>,
    ) -> Result<()> {
        let first_arrival = self.arrivals.first().copied().unwrap_or(Time::ZERO);
        let clinic = Clinic {
            policy: self.policy,
            cycle: self.policy.cycle(),
            desks: Desks::default(),
            shift_changes: roster.changes_from(first_arrival),
        };
        clinic.run(self, pace, listen)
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
        match self.patience.get(row).or(self.patience.first()) {
            Some(&patience) => self.arrivals[row] + patience,
            None => Time::NEVER,
        }
    }
}
