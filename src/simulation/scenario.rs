//! A log made ready to be served under one policy, with any roster.

use std::iter::successors;
use std::ops::ControlFlow;

use super::desks::Desks;
use super::engine::{Clinic, Crowd};
use super::log::{Log, Outcome, damaged};
use super::roster::DeskRoster;
use crate::calendar::Day;
use crate::clinic_queue::{Policy, Precedence};
use crate::clock::{NEVER_CHANGED, Span, Time, WallClock, checked_minutes};
use crate::error::Result;
use crate::memory::{copied, with_capacity};
use crate::pace::Pace;

/// The columns are checked, and in order of arrival.
pub struct Scenario<'a> {
    pub(super) policy: &'a Policy,
    pub(super) groups: Vec<u8>,
    precedences: Vec<Precedence>,
    pub(super) arrivals: Vec<Time>,
    pub(super) clock: WallClock,
    pub(super) services: Vec<Span>,
    /// How long people wait before they leave. It has a value for each person, or one value for
    /// all, or no value if nobody ever leaves.
    patience: Vec<Span>,
    /// How long a desk stays busy after each service.
    pub(super) pause: Span,
}

/// All that it takes to serve a log's people, but the desks. Lengths of time are in minutes.
pub struct Workload<'a> {
    pub log: Log<'a>,
    pub policy: &'a Policy,
    /// A value for each person.
    pub services: &'a [f64],
    /// A value for each person, or one for all, or none.
    pub patience: &'a [f64],
    pub pause: f64,
}

impl<'a> Scenario<'a> {
    pub fn new(workload: &Workload<'a>, pace: &Pace) -> Result<Self> {
        let &Workload { log, policy, services, patience, pause } = workload;
        let (groups, precedences) = log.classify(policy, pace)?;
        let arrivals = pace.map(log.arrivals, |&micros| Time::from_micros(micros))?;
        let services = pace.map(services, |&minutes| Span::about(minutes, "service time"))?;
        let patience = pace.map(patience, |&minutes| Span::about(minutes, "patience"))?;
        let pause = Span::about(pause, "pause")?;
        let people = arrivals.len();
        let is_sound = arrivals.is_sorted()
            && services.len() == people
            && !services.contains(&Span::FOREVER)
            && pause != Span::FOREVER
            && (patience.len() <= 1 || patience.len() == people);
        if !is_sound {
            return Err(damaged());
        }
        let clock = WallClock::seen_at(&arrivals, log.clock_shifts)?;
        Ok(Self { policy, groups, precedences, arrivals, clock, services, patience, pause })
    }

    /// People of one day who never leave, in minutes since opening. No time is rounded, as a log's
    /// are. It is only for [`Self::schedule`], which puts them in order of arrival.
    pub fn of_one_day(
        policy: &'a Policy,
        precedences: Vec<Precedence>,
        [arrivals, services]: [&[f64]; 2],
        pace: &Pace,
    ) -> Result<Self> {
        let span = |minutes, what| checked_minutes(minutes, what).map(Span::from_minutes);
        Ok(Self {
            policy,
            groups: Vec::new(),
            precedences,
            arrivals: pace.map_rows(arrivals, |&at| Ok(Time::ZERO + span(at, "arrival time")?))?,
            clock: NEVER_CHANGED.clone(),
            services: pace.map_rows(services, |&minutes| span(minutes, "service time"))?,
            patience: Vec::new(),
            pause: Span::ZERO,
        })
    }

    /// The same scenario with only the people whose [`Self::shown_arrival`] is wanted.
    pub(super) fn only(&self, is_wanted: impl Fn(Time) -> bool, pace: &Pace) -> Result<Self> {
        let mut rows = with_capacity(self.size())?;
        rows.extend((0..self.size()).filter(|&row| is_wanted(self.shown_arrival(row))));
        self.take(&rows, pace)
    }

    /// The same scenario with the people of those rows.
    pub(super) fn take(&self, rows: &[usize], pace: &Pace) -> Result<Self> {
        /// A column with one value for everyone, or with none, stays as it is.
        fn taken<T: Copy>(column: &[T], rows: &[usize], pace: &Pace) -> Result<Vec<T>> {
            if column.len() <= 1 && !rows.is_empty() {
                copied(column)
            } else {
                pace.map(rows, |&row| Ok(column[row]))
            }
        }
        Ok(Self {
            policy: self.policy,
            groups: taken(&self.groups, rows, pace)?,
            precedences: taken(&self.precedences, rows, pace)?,
            arrivals: taken(&self.arrivals, rows, pace)?,
            clock: self.clock.clone(),
            services: taken(&self.services, rows, pace)?,
            patience: taken(&self.patience, rows, pace)?,
            pause: self.pause,
        })
    }

    /// An arrival as the wall clock shows it, which decides its day and hour.
    #[inline]
    pub(super) fn shown_arrival(&self, row: usize) -> Time {
        self.clock.shows(self.arrivals[row])
    }

    /// The days on which someone came, in order.
    pub(super) fn days(&self) -> impl Iterator<Item = Day> {
        let first_day_from = |start: Time| {
            let row = self.arrivals.partition_point(|&arrival| self.clock.shows(arrival) < start);
            self.arrivals.get(row).map(|&arrival| self.clock.shows(arrival).day())
        };
        let first = first_day_from(Time::ALWAYS);
        successors(first, move |&day| first_day_from(Time::midnight(day) + Span::DAY))
    }

    /// In minutes, without the pause.
    pub(super) fn mean_service(&self) -> f64 {
        let total: f64 = self.services.iter().map(|service| service.minutes()).sum();
        total / self.size() as f64
    }

    /// Refuses a roster that has no plan for a day on which someone came.
    pub(super) fn check_covered_by(&self, roster: &DeskRoster) -> Result<()> {
        for day in self.days() {
            roster.required_plan(day)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn patience(&self, row: usize) -> Span {
        self.patience.get(row).or(self.patience.first()).copied().unwrap_or(Span::FOREVER)
    }

    /// Serves everyone from `first_row` on, with nobody waiting. `listen` is as in [`Clinic::run`].
    #[inline]
    pub(super) fn run(
        &self,
        roster: &DeskRoster,
        desks: Desks,
        first_row: usize,
        pace: &Pace,
        listen: impl FnMut(usize, Time, Outcome, u32) -> ControlFlow<()>,
    ) -> Result<()> {
        let first_arrival = self.arrivals.get(first_row).copied().unwrap_or(Time::ZERO);
        let clinic = Clinic {
            policy: self.policy,
            cycle: self.policy.cycle(),
            desks,
            shift_changes: roster.changes_from(first_arrival, &self.clock),
            first_row,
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
        self.services[row] + self.pause
    }

    fn precedence(&self, row: usize) -> Precedence {
        self.precedences[row]
    }

    fn deadline(&self, row: usize) -> Time {
        self.arrivals[row] + self.patience(row)
    }
}
