//! The pause at which a replay calls as many people in time as the record did.

use std::ops::ControlFlow;

use super::desks::Desks;
use super::log::{Outcome, damaged};
use super::{DeskRoster, Scenario, Workload};
use crate::clock::Span;
use crate::error::Result;
use crate::memory::{copied, filled};
use crate::pace::Pace;

/// The search stops once the pause is known to this share of the mean service.
const PRECISION: f64 = 2e-3;
/// It also stops once the counts add up to within this share of the recorded total.
const CLOSE_ENOUGH: f64 = 1e-3;
/// The search gives up on a pause of this many mean services.
const LONGEST_PAUSE: f64 = 32.0;

/// How waits are counted: for each cell of people, how many were called within each limit.
#[derive(Clone, Copy)]
pub struct Counting<'a> {
    /// Each person's cell. Whoever has one of `cell_count` or more is served, but not counted.
    pub cells: &'a [u32],
    pub cell_count: usize,
    /// Minutes, in order.
    pub limits: &'a [f64],
    /// What all the counts add up to in the record.
    pub recorded_total: f64,
}

pub struct FittedPause {
    /// What the workload's pauses are multiplied by.
    pub factor: f64,
    /// By cell, and then by limit.
    pub counts: Vec<u32>,
}

/// A factor that was tried, and how many more were then called in time than in the record.
struct Bound {
    factor: f64,
    surplus: f64,
}

/// The factor is 0 if even a replay with no pause is no better than the record.
pub fn fit_pause(
    workload: &Workload,
    roster: &DeskRoster,
    counting: Counting,
    pace: &Pace,
) -> Result<FittedPause> {
    let mut scenario = Scenario::new(&Workload { pauses: &[], ..*workload }, pace)?;
    scenario.check_covered_by(roster)?;
    let people = scenario.arrivals.len();
    if counting.cells.len() != people || workload.pauses.len() != people {
        return Err(damaged());
    }
    let mean_service = scenario.mean_service();
    let services = copied(&scenario.services)?;
    let mut replay_with = |factor: f64| -> Result<FittedPause> {
        scenario.services = pace.map(services.iter().enumerate(), |(row, &service)| {
            let pause = factor * workload.pauses[scenario.place_in_log(row)];
            Ok(service + Span::about(pause, "pause")?)
        })?;
        Ok(FittedPause { factor, counts: counted(&scenario, roster, counting, pace)? })
    };
    let surplus = |tried: &FittedPause| {
        tried.counts.iter().copied().map(f64::from).sum::<f64>() - counting.recorded_total
    };

    let mut latest = replay_with(0.0)?;
    let mut short = Bound { factor: 0.0, surplus: surplus(&latest) };
    while surplus(&latest) > 0.0 && latest.factor < LONGEST_PAUSE * mean_service {
        short = Bound { factor: latest.factor, surplus: surplus(&latest) };
        latest = replay_with((2.0 * short.factor).max(mean_service / 4.0))?;
    }
    let mut long = Bound { factor: latest.factor, surplus: surplus(&latest) };
    let close_enough = CLOSE_ENOUGH * counting.recorded_total;
    while long.surplus <= 0.0
        && long.factor - short.factor > PRECISION * mean_service
        && surplus(&latest).abs() > close_enough
    {
        // Where a straight line has no surplus, but never so near a bound as to stall there.
        let share = (short.surplus / (short.surplus - long.surplus)).clamp(0.1, 0.9);
        latest = replay_with(short.factor + share * (long.factor - short.factor))?;
        let bound = if surplus(&latest) > 0.0 { &mut short } else { &mut long };
        *bound = Bound { factor: latest.factor, surplus: surplus(&latest) };
    }
    Ok(latest)
}

fn counted(
    scenario: &Scenario,
    roster: &DeskRoster,
    Counting { cells, cell_count, limits, .. }: Counting,
    pace: &Pace,
) -> Result<Vec<u32>> {
    let mut counts = filled(0, cell_count * limits.len())?;
    scenario.run(roster, Desks::default(), 0, pace, |row, time, outcome, _| {
        let cell = cells[scenario.place_in_log(row)] as usize;
        if outcome == Outcome::Served && cell < cell_count {
            let wait = (time - scenario.came(row)).minutes();
            for (count, &limit) in counts[cell * limits.len()..].iter_mut().zip(limits) {
                *count += u32::from(wait <= limit);
            }
        }
        ControlFlow::Continue(())
    })?;
    Ok(counts)
}
