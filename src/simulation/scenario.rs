//! A log made ready to be served under one policy, with any roster.

use std::iter::successors;
use std::mem::replace;
use std::ops::ControlFlow;

use super::desks::Desks;
use super::engine::{Clinic, Crowd};
use super::log::{Log, Outcome, damaged, rows_by_arrival};
use super::roster::DeskRoster;
use crate::calendar::Day;
use crate::clinic_queue::{Policy, Precedence};
use crate::clock::{NEVER_CHANGED, Span, Time, WallClock, checked_minutes};
use crate::error::Result;
use crate::memory::{copied, with_capacity};
use crate::pace::Pace;

/// The columns are checked, and in order of `arrivals`.
pub struct Scenario<'a> {
    pub(super) policy: &'a Policy,
    pub(super) groups: Vec<u8>,
    precedences: Vec<Precedence>,
    /// When each person joins the line. That is when they came, unless they were delayed.
    pub(super) arrivals: Vec<Time>,
    /// When each person came, which their wait counts from. It is empty if nobody is delayed.
    came: Vec<Time>,
    /// Each person's place in the log. It is empty if the order is the log's.
    pub(super) places: Vec<usize>,
    /// The days on which someone came, in order.
    pub(super) days: Vec<Day>,
    pub(super) clock: WallClock,
    /// How long each person keeps a desk busy, with the pause that follows.
    pub(super) services: Vec<Span>,
    /// How long people wait before they leave. It has a value for each person, or one value for
    /// all, or no value if nobody ever leaves.
    patience: Vec<Span>,
}

/// All that it takes to serve a log's people, but the desks. Lengths of time are in minutes.
#[derive(Clone, Copy)]
pub struct Workload<'a> {
    pub log: Log<'a>,
    pub policy: &'a Policy,
    /// A value for each person.
    pub services: &'a [f64],
    /// A value for each person, or one for all, or none.
    pub patience: &'a [f64],
    /// How long a desk stays busy after each service: a value for each person, or none.
    pub pauses: &'a [f64],
    /// How long after coming each person can be called. It is empty if nobody is delayed.
    pub delays: &'a [f64],
}

impl<'a> Scenario<'a> {
    pub fn new(workload: &Workload<'a>, pace: &Pace) -> Result<Self> {
        let &Workload { log, policy, services, patience, pauses, delays } = workload;
        let people = log.arrivals.len();
        let fits = services.len() == people
            && [0, people].contains(&pauses.len())
            && [0, 1, people].contains(&patience.len())
            && [0, people].contains(&delays.len());
        if !fits {
            return Err(damaged());
        }
        let (groups, precedences) = log.classify(policy, pace)?;
        let arrivals = pace.map(log.arrivals, |&micros| Time::from_micros(micros))?;
        let mut services = pace.map(services, |&minutes| Span::about(minutes, "service time"))?;
        for (service, &pause) in services.iter_mut().zip(pauses) {
            *service = *service + Span::about(pause, "pause")?;
        }
        let patience = pace.map(patience, |&minutes| Span::about(minutes, "patience"))?;
        if !arrivals.is_sorted() || services.contains(&Span::FOREVER) {
            return Err(damaged());
        }
        let clock = WallClock::seen_at(&arrivals, log.clock_shifts)?;
        let scenario = Self {
            policy,
            groups,
            precedences,
            days: days_of(&arrivals, &clock)?,
            arrivals,
            came: Vec::new(),
            places: Vec::new(),
            clock,
            services,
            patience,
        };
        if delays.is_empty() { Ok(scenario) } else { scenario.delayed(delays, pace) }
    }

    /// Whoever is delayed joins the line when the delay is over, behind those who are in it then.
    fn delayed(mut self, delays: &[f64], pace: &Pace) -> Result<Self> {
        let ready = pace.map(self.arrivals.iter().zip(delays), |(&came, &minutes)| {
            Time::from_micros((came + Span::about(minutes, "delay")?).micros())
        })?;
        self.came = replace(&mut self.arrivals, ready);
        let Some(places) = rows_by_arrival(&self.arrivals, pace)? else { return Ok(self) };
        let in_line_order = self.take(&places, pace)?;
        Ok(Self { places, ..in_line_order })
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
            came: Vec::new(),
            places: Vec::new(),
            days: Vec::new(),
            clock: NEVER_CHANGED.clone(),
            services: pace.map_rows(services, |&minutes| span(minutes, "service time"))?,
            patience: Vec::new(),
        })
    }

    /// The same scenario with only the people who came on the days that are wanted.
    pub(super) fn only(&self, is_wanted: impl Fn(Day) -> bool, pace: &Pace) -> Result<Self> {
        let mut rows = with_capacity(self.size())?;
        rows.extend((0..self.size()).filter(|&row| is_wanted(self.shown_coming(row).day())));
        let mut part = self.take(&rows, pace)?;
        part.days.retain(|&day| is_wanted(day));
        Ok(part)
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
            came: taken(&self.came, rows, pace)?,
            places: taken(&self.places, rows, pace)?,
            days: copied(&self.days)?,
            clock: self.clock.clone(),
            services: taken(&self.services, rows, pace)?,
            patience: taken(&self.patience, rows, pace)?,
        })
    }

    #[inline]
    pub(super) fn came(&self, row: usize) -> Time {
        *self.came.get(row).unwrap_or(&self.arrivals[row])
    }

    #[inline]
    pub(super) fn place_in_log(&self, row: usize) -> usize {
        self.places.get(row).copied().unwrap_or(row)
    }

    /// When someone joins the line, as the wall clock shows it.
    #[inline]
    pub(super) fn shown_arrival(&self, row: usize) -> Time {
        self.clock.shows(self.arrivals[row])
    }

    /// When someone came, as the wall clock shows it, which decides the day and hour they count in.
    #[inline]
    pub(super) fn shown_coming(&self, row: usize) -> Time {
        self.clock.shows(self.came(row))
    }

    /// In minutes.
    pub(super) fn mean_service(&self) -> f64 {
        let total: f64 = self.services.iter().map(|service| service.minutes()).sum();
        total / self.size() as f64
    }

    /// Refuses a roster that has no plan for a day on which someone came.
    pub(super) fn check_covered_by(&self, roster: &DeskRoster) -> Result<()> {
        for &day in &self.days {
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

/// The days of these arrivals, which are in order.
fn days_of(arrivals: &[Time], clock: &WallClock) -> Result<Vec<Day>> {
    let first_day_from = |start: Time| {
        let row = arrivals.partition_point(|&arrival| clock.shows(arrival) < start);
        arrivals.get(row).map(|&arrival| clock.shows(arrival).day())
    };
    let mut days = Vec::new();
    let first = first_day_from(Time::ALWAYS);
    for day in successors(first, |&day| first_day_from(Time::midnight(day) + Span::DAY)) {
        days.try_reserve(1)?;
        days.push(day);
    }
    Ok(days)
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
        self.came(row) + self.patience(row)
    }
}
