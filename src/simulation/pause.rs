//! The pause after each visit at which a replay's waits are like the recorded ones.

use std::ops::ControlFlow;

use super::desks::Desks;
use super::log::{Outcome, damaged};
use super::{DeskRoster, Scenario};
use crate::clock::{Span, Time};
use crate::error::Result;
use crate::pace::Pace;

/// The search stops once the pause is known to this share of the mean service.
const PRECISION: f64 = 1e-3;
/// The search gives up on a pause of this many mean services.
const LONGEST_PAUSE: f64 = 32.0;
/// The share in time decides the pause. Where it hardly moves, as when nearly everyone is in time,
/// the time in the queue decides: all of it counts as much as this share of the people being late.
const WEIGHT_OF_QUEUE_TIME: f64 = 0.02;

/// How the waits of a scenario's people really ended.
#[derive(Clone, Copy)]
pub struct Recorded<'a> {
    /// When each wait ended, in microseconds since 1970.
    pub until: &'a [f64],
    /// Each is an [`Outcome`] as a number.
    pub outcomes: &'a [u8],
}

impl Recorded<'_> {
    pub(super) fn check_fits(&self, scenario: &Scenario) -> Result<()> {
        let people = scenario.arrivals.len();
        let fits = self.until.len() == people && self.outcomes.len() == people;
        if fits { Ok(()) } else { Err(damaged()) }
    }

    pub(super) fn was_called(&self, row: usize) -> bool {
        self.outcomes[row] == Outcome::Served as u8
    }
}

/// What the fit compares.
#[derive(Default)]
struct Tally {
    people: f64,
    late: f64,
    /// Of those who were called. When the others left is often unknown.
    minutes_in_queue: f64,
}

impl Tally {
    #[inline]
    fn add(&mut self, was_called: bool, wait: Span, target: f64) {
        let minutes = if was_called { wait.minutes() } else { 0.0 };
        self.people += 1.0;
        self.late += f64::from(!was_called || minutes > target);
        self.minutes_in_queue += minutes;
    }

    fn is_better_than(&self, recorded: &Self) -> bool {
        let more_late = (self.late - recorded.late) / recorded.people;
        let more_time = self.minutes_in_queue / recorded.minutes_in_queue.max(1.0) - 1.0;
        more_late + WEIGHT_OF_QUEUE_TIME * more_time.min(1.0) < 0.0
    }
}

/// Returns the pause in minutes, found by bisection. It is 0 if even a replay with none is no
/// better than the record.
///
/// `targets` has each person's longest acceptable wait. Everyone is replayed, but whoever has a
/// target of NaN is left out of the comparison.
pub fn fit_pause(
    mut scenario: Scenario,
    roster: &DeskRoster,
    recorded: Recorded,
    targets: &[f64],
    pace: &Pace,
) -> Result<f64> {
    recorded.check_fits(&scenario)?;
    scenario.check_covered_by(roster)?;
    if targets.len() != scenario.arrivals.len() {
        return Err(damaged());
    }
    let mut as_recorded = Tally::default();
    for (row, &target) in targets.iter().enumerate().filter(|(_, target)| !target.is_nan()) {
        let wait = Time::from_micros(recorded.until[row])? - scenario.arrivals[row];
        as_recorded.add(recorded.was_called(row), wait, target);
    }
    let mean_service = scenario.mean_service();

    let mut is_too_short = |pause: f64| -> Result<bool> {
        scenario.pause = Span::about(pause, "pause")?;
        Ok(replayed(&scenario, roster, targets, pace)?.is_better_than(&as_recorded))
    };
    if as_recorded.minutes_in_queue == 0.0 || !is_too_short(0.0)? {
        return Ok(0.0);
    }
    let mut low = 0.0;
    let mut high = mean_service / 2.0;
    while high < LONGEST_PAUSE * mean_service && is_too_short(high)? {
        low = high;
        high *= 2.0;
    }
    while high - low > PRECISION * mean_service {
        let middle = f64::midpoint(low, high);
        if is_too_short(middle)? {
            low = middle;
        } else {
            high = middle;
        }
    }
    Ok(high)
}

fn replayed(
    scenario: &Scenario,
    roster: &DeskRoster,
    targets: &[f64],
    pace: &Pace,
) -> Result<Tally> {
    let mut tally = Tally::default();
    scenario.run(roster, Desks::default(), 0, pace, |row, time, outcome, _| {
        if !targets[row].is_nan() {
            tally.add(outcome == Outcome::Served, time - scenario.arrivals[row], targets[row]);
        }
        ControlFlow::Continue(())
    })?;
    Ok(tally)
}
