//! The search for a plan. It starts from each hour's load, and adds desks until the goal is met. It
//! then removes them one by one, always where that harms least, until any removal would miss it.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::Goal;
use super::hours::{Hours, Opening, Stint};
use super::parts::Parts;
use crate::clinic_queue::Policy;
use crate::clock::Span;
use crate::error::{Error, Result, refusal, shown};
use crate::memory::with_capacity;
use crate::pace::Pace;
use crate::simulation::Scenario;
use crate::simulation::engine::Crowd;

/// The search for a safety margin stops once it is known this closely.
const MARGIN_PRECISION: f64 = 1e-3;

pub struct Search<'a> {
    scenario: &'a Scenario<'a>,
    goal: Goal,
    pub hours: Hours<'a>,
    parts: Parts,
    /// The longest acceptable wait of each group, in minutes.
    targets: Vec<f64>,
    /// The rows, in order, of those who miss their target under any plan. They come when it is
    /// closed.
    beyond_help: Vec<usize>,
}

/// A stint that the goal can do without.
struct Spare {
    stint: Stint,
    plan_without_it: Vec<usize>,
    misses_without_it: usize,
}

impl<'a> Search<'a> {
    /// Refuses a goal that no number of desks meets.
    pub fn new(
        scenario: &'a Scenario,
        openings: &'a [Opening],
        goal: Goal,
        pace: &Pace,
    ) -> Result<Self> {
        let hours = Hours::new(openings, goal.shift_hours)?;
        let mut search = Self {
            scenario,
            goal,
            parts: Parts::new(scenario, &hours, goal, pace)?,
            hours,
            targets: targets(scenario.policy, goal.within)?,
            beyond_help: Vec::new(),
        };
        let desk_for_everyone = vec![scenario.size(); search.hours.count()];
        search.beyond_help = search.missed_rows(&desk_for_everyone, pace)?;
        search.beyond_help.sort_unstable();
        match search.parts.failing(&search.beyond_help).first() {
            Some(&part) => Err(search.why_out_of_reach(part)),
            None => Ok(search),
        }
    }

    /// Turns a plan into one near it that meets the goal and has nothing to spare.
    pub fn settle(&self, mut plan: Vec<usize>, pace: &Pace) -> Result<Vec<usize>> {
        let mut misses = self.add_missing_desks(&mut plan, pace)?;
        // A stint that could not be spared is tried again, but only once no other can.
        while self.remove_spare_desks(&mut plan, &mut misses, pace)? {}
        Ok(plan)
    }

    /// Plays a plan. Gives `on_miss` the row of each who misses their target, until it breaks off.
    fn play(
        &self,
        plan: &[usize],
        pace: &Pace,
        mut on_miss: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<()> {
        let Scenario { arrivals, groups, .. } = self.scenario;
        self.scenario.run(&self.hours.roster(plan)?, pace, |row, time, event| {
            let wait = (time - arrivals[row]).minutes();
            let target = self.targets[usize::from(groups[row])];
            if wait <= target && event.is_call() { ControlFlow::Continue(()) } else { on_miss(row) }
        })
    }

    fn missed_rows(&self, plan: &[usize], pace: &Pace) -> Result<Vec<usize>> {
        let mut rows = with_capacity(self.scenario.size())?;
        self.play(plan, pace, |row| {
            rows.push(row);
            ControlFlow::Continue(())
        })?;
        Ok(rows)
    }

    /// How many miss their target under a plan, or `None` as soon as some part has too many.
    fn misses(&self, plan: &[usize], pace: &Pace) -> Result<Option<usize>> {
        let mut allowed: Vec<_> = self.parts.all.iter().map(|part| part.allowed_misses).collect();
        let mut misses = Some(0);
        self.play(plan, pace, |row| {
            for part in self.parts.of(row) {
                if allowed[part] == 0 {
                    misses = None;
                    return ControlFlow::Break(());
                }
                allowed[part] -= 1;
            }
            misses = misses.map(|count| count + 1);
            ControlFlow::Continue(())
        })?;
        Ok(misses)
    }

    fn meets_goal(&self, plan: &[usize], pace: &Pace) -> Result<bool> {
        Ok(self.misses(plan, pace)?.is_some())
    }

    fn why_out_of_reach(&self, place: usize) -> Error {
        let part = &self.parts.all[place];
        let opening = self.hours.openings[part.opening];
        let (opens, people) = (opening.opens, part.people);
        let missed = self.beyond_help.iter().filter(|&&row| self.parts.of(row).contains(&place));
        let is_early = |row: &&usize| self.scenario.arrival(**row).since_midnight() < opens;
        let early = missed.clone().filter(is_early).count();
        let late = missed.count() - early;

        let mut causes = Vec::new();
        if early > 0 {
            causes.push(format!("{early} of {people} come too long before opening, at {opens}"));
        }
        if late > 0 {
            causes.push(format!("{late} of {people} come after closing, at {}", opening.end()));
        }
        let best_percent = 100.0 - 100.0 * (early + late) as f64 / people as f64;
        // Rounding down keeps it from looking as if it met the goal.
        let best_percent = (10.0 * best_percent).floor() / 10.0;
        refusal!(
            "no number of desks calls {:.1}% in time{}; the most is {best_percent:.1}%, since {}",
            100.0 * self.goal.share,
            part.in_words(self.scenario, &self.hours),
            causes.join(", and ")
        )
    }

    /// A first plan, for a search that has one opening.
    pub fn rough_plan(&self, pace: &Pace) -> Result<Vec<usize>> {
        let loads = self.loads()?;
        if self.goal.in_each_hour {
            // One margin for all would be that of the worst hour. Each gets its own by settling.
            return Ok(self.plan_with_margin(&loads, 0.0));
        }
        self.plan_with_least_margin(&loads, pace)
    }

    /// How many desks each hour's arrivals keep busy on an average day.
    fn loads(&self) -> Result<Vec<f64>> {
        let days = self.scenario.days().count() as f64;
        let mut loads = vec![0.0; self.hours.count()];
        for (row, &arrival) in self.scenario.arrivals.iter().enumerate() {
            let minutes = self.scenario.service(row).minutes();
            loads[self.hours.hour_of(arrival)?] += minutes / Span::HOUR.minutes() / days;
        }
        Ok(loads)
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

    /// Finds by bisection the least margin whose plan meets the goal, and returns that plan.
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
            let middle = f64::midpoint(low, high);
            if self.meets_goal(&plan(middle), pace)? {
                high = middle;
            } else {
                low = middle;
            }
        }
        Ok(plan(high))
    }

    /// Until the goal is met, adds desks to the hour in which each failing part misses most.
    /// Returns how many then miss their target.
    ///
    /// This ends, since enough desks in their own hour call anyone who is not beyond help.
    fn add_missing_desks(&self, plan: &mut [usize], pace: &Pace) -> Result<usize> {
        loop {
            self.hours.lengthen_shifts(plan);
            let missed = self.missed_rows(plan, pace)?;
            let failing = self.parts.failing(&missed);
            if failing.is_empty() {
                return Ok(missed.len());
            }
            let mut misses_by_part_and_hour = vec![vec![0; plan.len()]; self.parts.all.len()];
            for &row in missed.iter().filter(|row| self.beyond_help.binary_search(row).is_err()) {
                let hour = self.hours.hour_of(self.scenario.arrival(row))?;
                for part in self.parts.of(row) {
                    misses_by_part_and_hour[part][hour] += 1_usize;
                }
            }
            let worst_hour =
                |&part: &usize| (0..plan.len()).max_by_key(|&h| misses_by_part_and_hour[part][h]);
            let worst_hours: BTreeSet<usize> = failing.iter().filter_map(worst_hour).collect();
            for hour in worst_hours {
                // Where there are very many desks, one at a time would take too long.
                plan[hour] += 1 + plan[hour] / 32;
            }
        }
    }

    /// Removes stints one by one, and gives up on each the first time that it cannot be spared.
    /// Keeps `misses` up to date, and returns whether it removed any.
    fn remove_spare_desks(
        &self,
        plan: &mut Vec<usize>,
        misses: &mut usize,
        pace: &Pace,
    ) -> Result<bool> {
        let mut stints = self.hours.stints();
        let mut has_removed = false;
        loop {
            let spares = self.spares(plan, &stints, pace)?;
            stints = spares.iter().map(|spare| spare.stint).collect();
            let harm_per_hour = |spare: &Spare| {
                (spare.misses_without_it as f64 - *misses as f64) / spare.stint.length as f64
            };
            let least_needed = spares
                .into_iter()
                .min_by(|one, other| harm_per_hour(one).total_cmp(&harm_per_hour(other)));
            let Some(least_needed) = least_needed else { return Ok(has_removed) };
            *plan = least_needed.plan_without_it;
            *misses = least_needed.misses_without_it;
            has_removed = true;
        }
    }

    /// Tries the plan without each of `stints`, and keeps those that it meets the goal without.
    fn spares(&self, plan: &[usize], stints: &[Stint], pace: &Pace) -> Result<Vec<Spare>> {
        let without = |&stint: &Stint| Some((stint, self.hours.without(plan, stint)?));
        let trials: Vec<_> = stints.iter().filter_map(without).collect();
        let misses =
            pace.share(&trials, self.scenario.size(), |(_, plan), pace| self.misses(plan, pace))?;
        let mut spares = Vec::new();
        for ((stint, plan_without_it), misses) in trials.into_iter().zip(misses) {
            if let Some(misses_without_it) = misses {
                spares.push(Spare { stint, plan_without_it, misses_without_it });
            }
        }
        Ok(spares)
    }
}

/// The longest acceptable wait of each group, in minutes.
fn targets(policy: &Policy, within: Option<f64>) -> Result<Vec<f64>> {
    let mut targets = Vec::new();
    for group in policy.groups() {
        let Some(target) = within.or(group.target) else {
            let name = shown(&group.name);
            return Err(refusal!("the group {name} has no target; give `within`, in minutes"));
        };
        targets.push(target);
    }
    Ok(targets)
}
