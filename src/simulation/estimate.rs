//! "How long?": the day played forward many times from a live queue.

use std::ops::ControlFlow;

use fastrand::Rng;

use super::desks::Desks;
use super::engine::{Clinic, Crowd, Event};
use super::{Roster, Scenario};
use crate::clinic_queue::{Patient, Precedence, Queue, Row};
use crate::clock::{Span, Time};
use crate::error::{Result, refusal};
use crate::pace::Pace;
use crate::ranked::InOrder;

const RUNS: usize = 1000;

/// Minutes from now; infinite where the call does not come before closing or within 24 hours.
pub struct Quote {
    pub median: f64,
    pub p90: f64,
    /// The share of runs in which it does not.
    pub unserved: f64,
}

/// The wait of someone who is waiting. The queue must be caught up, and `history` under its policy.
///
/// Each run takes the arrivals that followed this time of day on one of the history's days. Every
/// open desk is taken to be part of the way through a service.
pub fn estimate(
    (queue, row): (&Queue, Row),
    history: &Scenario,
    roster: &Roster,
    now: Time,
    seed: u64,
    pace: &Pace,
) -> Result<Quote> {
    if history.arrivals.is_empty() {
        return Err(refusal!("the history has no visits to draw from"));
    }
    let (position, cycle) = (queue.position(row) as usize, queue.cycle());
    // Only alternation lets someone who is behind be called first.
    let in_line = if cycle.is_some() { queue.size() } else { position + 1 };
    let mut people = pace.map(0..in_line, |position| {
        let Patient { precedence, .. } =
            queue.patient_at(queue.row_at(position).expect("that many wait"));
        Ok(Person { arrival: now, service: Span::ZERO, precedence })
    })?;
    let mine = people[position].precedence;
    let may_pass = |precedence: Precedence| cycle.is_some() || precedence < mine;
    let mut draws = Draws::new(history, seed, pace)?;

    let mut waits = pace.map(0..RUNS, |_| {
        let (start, later) = draws.day_after(now.since_midnight());
        pace.advance(in_line + later.len())?;
        people.truncate(in_line);
        people.iter_mut().for_each(|person| person.service = draws.service());
        people.try_reserve(later.len())?;
        people.extend(later.filter(|&at| may_pass(history.precedence(at))).map(|at| Person {
            arrival: now + (history.arrival(at) - start),
            service: history.service(at),
            precedence: history.precedence(at),
        }));
        let busy = (0..roster.open_just_before(now)).map(|_| now + draws.rest_of_a_service());
        pace.advance(busy.len())?;
        let (desks, changes) = (Desks::busy_until(busy)?, roster.changes(now));
        let mut wait = f64::INFINITY;
        Clinic { policy: queue.policy(), cycle, desks, changes }.run(
            &people,
            pace,
            |at, time, event| {
                let is_in_sight = matches!(event, Event::Called { .. }) && time - now <= Span::DAY;
                if is_in_sight && at == position {
                    wait = (time - now).minutes();
                }
                if is_in_sight && at != position {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            },
        )?;
        Ok(wait)
    })?;
    waits.sort_unstable_by(f64::total_cmp);
    let unserved = waits.iter().filter(|wait| wait.is_infinite()).count() as f64 / RUNS as f64;
    Ok(Quote { median: waits[RUNS / 2], p90: waits[RUNS * 9 / 10], unserved })
}

struct Person {
    arrival: Time,
    service: Span,
    precedence: Precedence,
}

impl Crowd for Vec<Person> {
    fn size(&self) -> usize {
        self.len()
    }

    fn arrival(&self, row: usize) -> Time {
        self[row].arrival
    }

    fn service(&self, row: usize) -> Span {
        self[row].service
    }

    fn precedence(&self, row: usize) -> Precedence {
        self[row].precedence
    }
}

struct Draws<'a> {
    history: &'a Scenario<'a>,
    /// The start of each day on which someone came.
    midnights: Vec<Time>,
    /// The running total of the services, in minutes.
    work: Vec<f64>,
    random: Rng,
}

impl<'a> Draws<'a> {
    fn new(history: &'a Scenario, seed: u64, pace: &Pace) -> Result<Self> {
        let mut midnights = pace.map(&history.arrivals, |time| Ok(Time::midnight(time.day())))?;
        midnights.dedup();
        let mut total = 0.0;
        let work = pace.map(&history.services, |service| {
            total += service.minutes();
            Ok(total)
        })?;
        Ok(Self { history, midnights, work, random: Rng::with_seed(seed) })
    }

    /// That time on one of the days, and the rows of those who came in the next 24 hours.
    fn day_after(&mut self, time_of_day: Span) -> (Time, std::ops::Range<usize>) {
        let start = self.midnights[self.random.usize(..self.midnights.len())] + time_of_day;
        let by = |time: Time| self.history.arrivals.partition_point(|&at| at <= time);
        (start, by(start)..by(start + Span::DAY))
    }

    fn service(&mut self) -> Span {
        self.history.services[self.random.usize(..self.work.len())]
    }

    /// From a random instant of all the work done, so a long service is likelier to be met.
    fn rest_of_a_service(&mut self) -> Span {
        let instant = self.random.f64() * self.work[self.work.len() - 1];
        let end = self.work[self.work.partition_point(|&end| end < instant)];
        Span::from_minutes(end - instant)
    }
}
