//! One person's wait, played forward many times from the line as it stands.

use std::ops::{ControlFlow, Range};

use fastrand::Rng;

use super::desks::Desks;
use super::engine::{Clinic, Crowd};
use super::{DeskRoster, Outcome, Scenario, Workload};
use crate::clinic_queue::{Cycle, Precedence};
use crate::clock::{NEVER_CHANGED, Span, Time};
use crate::error::{Result, refusal};
use crate::pace::Pace;

/// Someone who waits, and the others who could be called before them.
pub struct LineAhead {
    pub now: Time,
    /// When the person who asks came.
    pub came: Time,
    /// Of two people with the same precedence, the earlier here is called first.
    pub precedences: Vec<Precedence>,
    /// Where the person who asks is in `precedences`.
    pub position: usize,
    pub cycle: Option<Cycle>,
}

/// A history that has at least one visit, made ready to draw from.
pub struct Forecaster<'a> {
    /// Nobody in it is delayed: others' delays change the order of their calls, not their number.
    pub(super) history: Scenario<'a>,
    /// The minutes that the delay of the person who asks is drawn from.
    delays: &'a [f64],
    /// The minute at which each service would end if all were laid end to end.
    service_ends: Vec<f64>,
}

impl<'a> Forecaster<'a> {
    pub fn new(workload: &Workload<'a>, pace: &Pace) -> Result<Self> {
        let history = Scenario::new(&Workload { delays: &[], ..*workload }, pace)?;
        if history.size() == 0 {
            return Err(refusal!("the history has no visits to draw from"));
        }
        let mut total = 0.0;
        let service_ends = pace.map(0..history.size(), |row| {
            total += history.service(row).minutes();
            Ok(total)
        })?;
        Ok(Self { history, delays: workload.delays, service_ends })
    }

    /// Returns the wait in each of so many runs, in minutes and in order. It is infinite in a run
    /// whose call does not come before closing and within 24 hours.
    ///
    /// Each run takes the arrivals that followed this time of day on one of the history's days.
    /// Every open desk is taken to be part of the way through a service.
    pub(super) fn waits(
        &self,
        line: &LineAhead,
        roster: &DeskRoster,
        runs: usize,
        random: &mut Rng,
        pace: &Pace,
    ) -> Result<Vec<f64>> {
        let mut waits = pace.map(0..runs, |_| {
            let people = self.draw_people(line, random, pace)?;
            let in_line = self.play(&people, roster, random, pace)?;
            let delay = random.choice(self.delays).copied().unwrap_or(0.0);
            let rest_of_the_delay = delay - (line.now - line.came).minutes();
            Ok(in_line + rest_of_the_delay.max(0.0))
        })?;
        waits.sort_unstable_by(f64::total_cmp);
        Ok(waits)
    }

    fn draw_people(
        &'a self,
        line: &'a LineAhead,
        random: &mut Rng,
        pace: &Pace,
    ) -> Result<People<'a>> {
        let history = &self.history;
        let day = Time::midnight(history.days[random.usize(..history.days.len())]);
        let start = history.clock.reaches(day + line.now.since_midnight());
        let arrived_by = |time: Time| history.arrivals.partition_point(|&arrival| arrival <= time);
        let newcomers = arrived_by(start)..arrived_by(start + Span::DAY);
        let stand_ins = pace.map(&line.precedences, |_| Ok(random.usize(..history.size())))?;
        pace.advance(stand_ins.len())?;
        Ok(People { line, history, stand_ins, newcomers, start })
    }

    /// Draws what is left of a service that is under way. The draw is of an instant in all the
    /// services laid end to end, since a long service is likelier to be under way than a short one.
    fn rest_of_a_service(&self, random: &mut Rng) -> Span {
        let ends = &self.service_ends;
        let instant = random.f64() * ends[ends.len() - 1];
        let end = ends[ends.partition_point(|&end| end < instant)];
        Span::from_minutes(end - instant)
    }

    fn play(
        &self,
        people: &People,
        roster: &DeskRoster,
        random: &mut Rng,
        pace: &Pace,
    ) -> Result<f64> {
        let LineAhead { now, position, cycle, .. } = *people.line;
        let busy_desks = roster.open_just_before(now);
        pace.advance(busy_desks)?;
        let service_ends = (0..busy_desks).map(|_| now + self.rest_of_a_service(random));
        let clinic = Clinic {
            policy: self.history.policy,
            cycle,
            desks: Desks::busy_until(service_ends)?,
            shift_changes: roster.changes_from(now, &NEVER_CHANGED),
            first_row: 0,
        };
        let mut wait = f64::INFINITY;
        clinic.run(people, pace, |row, time, outcome, _| {
            if outcome == Outcome::Unserved || time - now > Span::DAY {
                return ControlFlow::Break(());
            }
            if row == position {
                wait = (time - now).minutes();
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        })?;
        Ok(wait)
    }
}

/// The crowd of one run: those in line now, and then those yet to come.
struct People<'a> {
    line: &'a LineAhead,
    history: &'a Scenario<'a>,
    /// For each person in line, the row of the history whose service and patience they have.
    stand_ins: Vec<usize>,
    /// The rows of the history that came in the 24 hours after `start`.
    newcomers: Range<usize>,
    /// The instant in the history that stands for now.
    start: Time,
}

impl People<'_> {
    fn is_in_line(&self, row: usize) -> bool {
        row < self.stand_ins.len()
    }

    fn history_row(&self, row: usize) -> usize {
        match self.stand_ins.get(row) {
            Some(&stand_in) => stand_in,
            None => self.newcomers.start + row - self.stand_ins.len(),
        }
    }
}

impl Crowd for People<'_> {
    fn size(&self) -> usize {
        self.stand_ins.len() + self.newcomers.len()
    }

    fn arrival(&self, row: usize) -> Time {
        if self.is_in_line(row) {
            return self.line.now;
        }
        self.line.now + (self.history.arrival(self.history_row(row)) - self.start)
    }

    fn service(&self, row: usize) -> Span {
        self.history.service(self.history_row(row))
    }

    fn precedence(&self, row: usize) -> Precedence {
        if self.is_in_line(row) {
            return self.line.precedences[row];
        }
        self.history.precedence(self.history_row(row))
    }

    /// Patience counts from now, which is exact only where it is exponential.
    fn deadline(&self, row: usize) -> Time {
        if row == self.line.position {
            return Time::NEVER;
        }
        self.arrival(row) + self.history.patience(self.history_row(row))
    }
}
