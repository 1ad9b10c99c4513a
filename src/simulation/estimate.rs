//! How long someone in a live queue will wait, and how such quotes fare on a recorded log.

use fastrand::Rng;

use super::engine::Crowd;
use super::forecast::{Forecaster, LineAhead};
use super::log::{Outcome, damaged};
use super::{DeskRoster, Scenario};
use crate::clinic_queue::{Queue, Row};
use crate::clock::{Span, Time};
use crate::error::Result;
use crate::memory::collected;
use crate::pace::Pace;
use crate::ranked::InOrder;

const RUNS: usize = 1000;
/// At most so many of a log's people are given a quote, to see how quotes fare.
const MOST_QUOTED: usize = 1000;
/// With fewer than this, how the quotes fared is left to chance, and they are not corrected.
const FEWEST_QUOTED: usize = 30;
const RUNS_FOR_EACH_QUOTED: usize = 40;
/// The p90 is corrected to hold for this share of the log's own people. It is above nine in ten
/// since a correction holds less often on other days than on those that it was fitted on.
const SHARE_ON_OWN_DAYS: f64 = 0.92;

/// The wait, in minutes from now. It is infinite in a run whose call does not come before closing
/// and within 24 hours.
pub struct Quote {
    pub median: f64,
    pub p90: f64,
    /// The share of the runs whose wait is infinite.
    pub unserved: f64,
}

/// How many times as long real waits are as those played forward. Real desks take breaks and slow
/// down in ways that no run has. The time until the desks open is not corrected.
#[derive(Clone, Copy)]
pub struct Correction {
    pub median: f64,
    pub p90: f64,
}

/// How the waits of a log's people really ended.
#[derive(Clone, Copy)]
pub struct Recorded<'a> {
    /// When each wait ended, in microseconds since 1970.
    pub until: &'a [f64],
    /// Each is an [`Outcome`] as a number.
    pub outcomes: &'a [u8],
}

/// Estimates the wait of the person at `row`, who must be waiting. The queue must be caught up, and
/// the history must be under the queue's policy.
pub fn estimate(
    (queue, row): (&Queue, Row),
    forecaster: &Forecaster,
    roster: &DeskRoster,
    correction: Correction,
    now: Time,
    seed: u64,
    pace: &Pace,
) -> Result<Quote> {
    roster.required_plan(now.day())?;
    let line = line_of(queue, row, now, pace)?;
    let waits = forecaster.waits(&line, roster, RUNS, &mut Rng::with_seed(seed), pace)?;

    let until_open = roster.until_open(now).minutes();
    let corrected = |wait: f64, factor: f64| {
        if wait.is_finite() { wait + (factor - 1.0) * (wait - until_open) } else { wait }
    };
    let (median, p90) = median_and_p90(&waits);
    let median = corrected(median, correction.median);
    let p90 = corrected(p90, correction.p90).max(median);
    let unserved = waits.iter().filter(|wait| wait.is_infinite()).count();
    Ok(Quote { median, p90, unserved: unserved as f64 / RUNS as f64 })
}

/// The values must be in order.
fn median_and_p90(values: &[f64]) -> (f64, f64) {
    (values[values.len() / 2], values[values.len() * 9 / 10])
}

fn line_of(queue: &Queue, row: Row, now: Time, pace: &Pace) -> Result<LineAhead> {
    let position = queue.position(row) as usize;
    // Only alternation lets someone who is behind be called first.
    let count = if queue.cycle().is_some() { queue.size() } else { position + 1 };
    let precedences = pace.map(0..count, |position| {
        let row = queue.row_at(position).expect("that many are waiting");
        Ok(queue.patient_at(row).precedence)
    })?;
    let came = queue.arrival(row).unwrap_or(now);
    Ok(LineAhead { now, came, precedences, position, cycle: queue.cycle() })
}

/// Quotes a wait, on arrival, to people of the log who had to wait and were called. Returns the
/// correction at which the median would have held for half of them, and the p90 for nearly all.
pub fn fit_correction(
    forecaster: &Forecaster,
    roster: &DeskRoster,
    recorded: Recorded,
    seed: u64,
    pace: &Pace,
) -> Result<Correction> {
    let log = &forecaster.history;
    if recorded.until.len() != log.size() || recorded.outcomes.len() != log.size() {
        return Err(damaged());
    }
    let people = people_to_quote(log, recorded, pace)?;
    let needed = pace.share(&people, RUNS, |person, pace| {
        let mut random = Rng::with_seed(seed.wrapping_add(person.row as u64));
        let waits =
            forecaster.waits(&person.line, roster, RUNS_FOR_EACH_QUOTED, &mut random, pace)?;
        let (median, p90) = median_and_p90(&waits);
        let until_open = roster.until_open(person.line.now).minutes();
        let real = person.wait.minutes() - until_open;
        Ok(Correction { median: real / (median - until_open), p90: real / (p90 - until_open) })
    })?;
    Ok(Correction {
        median: enough_for(0.5, needed.iter().map(|correction| correction.median)),
        p90: enough_for(SHARE_ON_OWN_DAYS, needed.iter().map(|correction| correction.p90)),
    })
}

/// The factor that is enough for that share of the quotes. A quote of "never" or of "as soon as the
/// desks open" is the same under any factor, so it has no say.
fn enough_for(share: f64, needed: impl Iterator<Item = f64>) -> f64 {
    let mut factors: Vec<f64> = needed.filter(|factor| factor.is_normal()).collect();
    if factors.len() < FEWEST_QUOTED {
        return 1.0;
    }
    factors.sort_unstable_by(f64::total_cmp);
    factors[(share * factors.len() as f64) as usize].max(0.0)
}

/// One of a log's people as they arrive, and how long they then waited.
struct Quoted {
    row: usize,
    line: LineAhead,
    wait: Span,
}

/// Picks people evenly from those who had to wait and were called.
fn people_to_quote(log: &Scenario, recorded: Recorded, pace: &Pace) -> Result<Vec<Quoted>> {
    let until = pace.map(recorded.until, |&micros| Time::from_micros(micros))?;
    let was_called = |row: usize| recorded.outcomes[row] == Outcome::Served as u8;
    let had_to_wait = |&row: &usize| was_called(row) && until[row] > log.arrival(row);
    let rows = (0..log.size()).filter(had_to_wait);
    let step = rows.clone().count().div_ceil(MOST_QUOTED).max(1);

    let mut people = Vec::new();
    let mut waiting: Vec<usize> = Vec::new();
    let mut have_come = 0;
    for row in rows.step_by(step) {
        let now = log.arrival(row);
        waiting.try_reserve(row + 1 - have_come)?;
        waiting.extend(have_come..=row);
        have_come = row + 1;
        pace.advance(waiting.len())?;
        waiting.retain(|&other| until[other] > now);
        let line = LineAhead {
            now: log.shown_arrival(row),
            came: log.shown_arrival(row),
            precedences: collected(waiting.iter().map(|&other| log.precedence(other)))?,
            position: waiting.len() - 1,
            cycle: log.policy.cycle(),
        };
        people.push(Quoted { row, line, wait: until[row] - now });
    }
    Ok(people)
}
