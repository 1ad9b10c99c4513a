//! How long someone in a live queue will wait, found by playing the day forward many times.

use std::ops::{ControlFlow, Range};

use fastrand::Rng;

use super::desks::Desks;
use super::engine::{Clinic, Crowd};
use super::{Roster, Scenario};
use crate::clinic_queue::{Precedence, Queue, Row};
use crate::clock::{Span, Time};
use crate::error::{Result, refusal};
use crate::pace::Pace;
use crate::ranked::InOrder;

const RUNS: usize = 1000;

/// The wait, in minutes from now. It is infinite in a run whose call does not come before closing
/// and within 24 hours.
pub struct Quote {
    pub median: f64,
    pub p90: f64,
    /// The share of the runs whose wait is infinite.
    pub unserved: f64,
}

/// Estimates the wait of the person at `row`, who must be waiting. The queue must be caught up, and
/// `history` must be under the queue's policy.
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
    if history.size() == 0 {
        return Err(refusal!("the history has no visits to draw from"));
    }
    let position = queue.position(row) as usize;
    let people = already_waiting(queue, position, now, pace)?;
    let draws = Draws::new(history, seed, pace)?;
    let mut forecast =
        Forecast { queue, roster, now, position, in_line: people.len(), people, draws };

    let mut waits = pace.map(0..RUNS, |_| {
        forecast.draw_people(pace)?;
        forecast.play(pace)
    })?;
    waits.sort_unstable_by(f64::total_cmp);
    let unserved = waits.iter().filter(|wait| wait.is_infinite()).count();
    Ok(Quote {
        median: waits[RUNS / 2],
        p90: waits[RUNS * 9 / 10],
        unserved: unserved as f64 / RUNS as f64,
    })
}

/// The person at `position` and those in the queue who could be called before them, in order.
fn already_waiting(queue: &Queue, position: usize, now: Time, pace: &Pace) -> Result<Vec<Person>> {
    // Only alternation lets someone who is behind be called first.
    let count = if queue.cycle().is_some() { queue.size() } else { position + 1 };
    pace.map(0..count, |position| {
        let row = queue.row_at(position).expect("that many are waiting");
        let precedence = queue.patient_at(row).precedence;
        Ok(Person { arrival: now, service: Span::ZERO, precedence })
    })
}

/// The runs of one estimate.
struct Forecast<'a> {
    queue: &'a Queue,
    roster: &'a Roster,
    now: Time,
    /// Where the person who asks is, in the queue and so in `people`.
    position: usize,
    /// The crowd of the current run.
    people: Vec<Person>,
    /// How many at the front of `people` are in the queue now. The others are yet to come.
    in_line: usize,
    draws: Draws<'a>,
}

impl Forecast<'_> {
    /// Draws a service for each person in line, and a day's worth of people still to come.
    fn draw_people(&mut self, pace: &Pace) -> Result<()> {
        let history = self.draws.history;
        let (start, newcomers) = self.draws.day_after(self.now.since_midnight());
        pace.advance(self.in_line + newcomers.len())?;

        self.people.truncate(self.in_line);
        for person in &mut self.people {
            person.service = self.draws.service();
        }

        let calls_alternate = self.queue.cycle().is_some();
        let own_precedence = self.people[self.position].precedence;
        self.people.try_reserve(newcomers.len())?;
        for row in newcomers {
            let precedence = history.precedence(row);
            let may_go_first = calls_alternate || precedence < own_precedence;
            if may_go_first {
                let arrival = self.now + (history.arrival(row) - start);
                self.people.push(Person { arrival, service: history.service(row), precedence });
            }
        }
        Ok(())
    }

    /// Serves the people last drawn, and returns the wait as a [`Quote`] gives it.
    fn play(&mut self, pace: &Pace) -> Result<f64> {
        let Self { queue, roster, now, position, .. } = *self;
        let busy_desks = roster.open_just_before(now);
        pace.advance(busy_desks)?;
        let service_ends = (0..busy_desks).map(|_| now + self.draws.rest_of_a_service());
        let clinic = Clinic {
            policy: queue.policy(),
            cycle: queue.cycle(),
            desks: Desks::busy_until(service_ends)?,
            shift_changes: roster.changes_from(now),
        };
        let mut wait = f64::INFINITY;
        clinic.run(&self.people, pace, |row, time, event| {
            let is_called_within_a_day = event.is_call() && time - now <= Span::DAY;
            if !is_called_within_a_day {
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

/// Random draws from a history that has at least one visit.
struct Draws<'a> {
    history: &'a Scenario<'a>,
    /// The start of each day on which someone came.
    midnights: Vec<Time>,
    /// The minute at which each service would end if all were laid end to end.
    service_ends: Vec<f64>,
    random: Rng,
}

impl<'a> Draws<'a> {
    fn new(history: &'a Scenario, seed: u64, pace: &Pace) -> Result<Self> {
        let mut midnights = pace.map(&history.arrivals, |time| Ok(Time::midnight(time.day())))?;
        midnights.dedup();
        let mut total = 0.0;
        let service_ends = pace.map(&history.services, |service| {
            total += service.minutes();
            Ok(total)
        })?;
        Ok(Self { history, midnights, service_ends, random: Rng::with_seed(seed) })
    }

    /// Draws a day. Returns that time on it, and the rows of those who came in the next 24 hours.
    fn day_after(&mut self, time_of_day: Span) -> (Time, Range<usize>) {
        let start = self.midnights[self.random.usize(..self.midnights.len())] + time_of_day;
        let arrivals = &self.history.arrivals;
        let arrived_by = |time: Time| arrivals.partition_point(|&arrival| arrival <= time);
        (start, arrived_by(start)..arrived_by(start + Span::DAY))
    }

    fn service(&mut self) -> Span {
        let services = &self.history.services;
        services[self.random.usize(..services.len())]
    }

    /// Draws what is left of a service that is under way. The draw is of an instant in all the
    /// services laid end to end, since a long service is likelier to be under way than a short one.
    fn rest_of_a_service(&mut self) -> Span {
        let ends = &self.service_ends;
        let instant = self.random.f64() * ends[ends.len() - 1];
        let end = ends[ends.partition_point(|&end| end < instant)];
        Span::from_minutes(end - instant)
    }
}
