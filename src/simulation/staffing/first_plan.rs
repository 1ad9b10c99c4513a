//! Where the search starts: each hour's load, with the least margin that meets the goal.

use std::ops::ControlFlow;

use super::played::WaitEnd;
use super::search::Search;
use crate::clock::Span;
use crate::error::Result;
use crate::pace::Pace;
use crate::simulation::Outcome;
use crate::simulation::desks::Desks;
use crate::simulation::engine::Crowd;

/// The search for a safety margin stops once it is known this closely.
const MARGIN_PRECISION: f64 = 1e-3;

impl Search<'_> {
    /// A first plan, for a search that has one opening.
    pub fn rough_plan(&self, pace: &Pace) -> Result<Vec<usize>> {
        let loads = self.loads();
        if self.goal.in_each_hour {
            // One margin for all would be that of the worst hour. Each gets its own by settling.
            return Ok(self.plan_with_margin(&loads, 0.0));
        }
        self.plan_with_least_margin(&loads, pace)
    }

    /// How many desks each hour's arrivals keep busy on an average day.
    fn loads(&self) -> Vec<f64> {
        let days = self.scenario.days.len() as f64;
        let mut loads = vec![0.0; self.hours.count()];
        for row in 0..self.scenario.size() {
            if let Some(hour) = self.hours.hour_of(self.scenario.shown_arrival(row)) {
                loads[hour] += self.scenario.service(row).minutes() / Span::HOUR.minutes() / days;
            }
        }
        loads
    }

    /// Square-root staffing: an hour gets its load plus `margin` times the square root of its load.
    fn plan_with_margin(&self, loads: &[f64], margin: f64) -> Vec<usize> {
        let desks_for = |&load: &f64| {
            let desks = load + margin * load.max(1.0).sqrt();
            (desks.round() as usize).clamp(1, self.scenario.size())
        };
        let mut plan: Vec<_> = loads.iter().map(desks_for).collect();
        self.hours.lengthen_shifts(&mut plan);
        plan
    }

    /// Finds the least margin whose plan meets the goal, and returns that plan.
    fn plan_with_least_margin(&self, loads: &[f64], pace: &Pace) -> Result<Vec<usize>> {
        let plan = |margin| self.plan_with_margin(loads, margin);
        let total_desks = |margin| plan(margin).iter().sum::<usize>();

        // This margin cancels even the highest load, which leaves one desk in every hour.
        let highest_load = loads.iter().copied().fold(1.0, f64::max);
        let mut low = -highest_load.sqrt();
        let mut high = 1.0;
        // This ends, since a wide enough margin is a desk for everyone.
        while !self.meets_goal(&plan(high), pace)? {
            low = high;
            high *= 2.0;
        }
        while total_desks(high) > total_desks(low) + 1 && high - low > MARGIN_PRECISION {
            // Two margins are tried side by side, which leaves a third of the range.
            let thirds = [1.0, 2.0].map(|thirds| low + thirds * (high - low) / 3.0);
            let are_enough = pace.share(&thirds, self.scenario.size(), |&margin, pace| {
                self.meets_goal(&plan(margin), pace)
            })?;
            match are_enough[..] {
                [true, _] => high = thirds[0],
                [false, true] => [low, high] = thirds,
                _ => low = thirds[1],
            }
        }
        Ok(plan(high))
    }

    fn meets_goal(&self, plan: &[usize], pace: &Pace) -> Result<bool> {
        let mut misses = vec![0; self.parts.all.len()];
        let mut is_met = true;
        let roster = self.hours.roster(plan)?;
        self.scenario.run(&roster, Desks::default(), 0, pace, |row, time, outcome, _| {
            if self.is_miss(row, WaitEnd { time, is_call: outcome == Outcome::Served }) {
                for part in self.parts.of(row) {
                    misses[part] += 1;
                    is_met &= misses[part] <= self.parts.all[part].allowed_misses;
                }
            }
            if is_met { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(is_met)
    }
}
