//! The desks needed at each hour: a plan that meets a goal and can spare no desk.
//!
//! The search starts from each hour's load plus the least safety margin that meets the goal. It
//! then removes desks one by one, always where that harms least, until any removal would miss the
//! goal. In this file a *plan* is the number of desks for each opening hour.

use std::ops::ControlFlow;

use super::engine::Crowd;
use super::{Roster, Scenario};
use crate::clinic_queue::Policy;
use crate::clock::{Span, Time};
use crate::error::{Error, Result, refusal, shown};
use crate::pace::Pace;

/// The search for a safety margin stops once it is known this closely.
const MARGIN_PRECISION: f64 = 1e-3;

pub struct Goal {
    /// The longest acceptable wait, in minutes. Without it, each group's own target applies.
    pub within: Option<f64>,
    /// The share of everyone who came that must be called in time, above 0 and at most 1.
    pub share: f64,
    pub opens: Span,
    /// Without a closing time the desks stay until midnight, and the queue carries over.
    pub closes: Option<Span>,
}

impl Goal {
    /// The time of day at which the last opening hour ends.
    fn end(&self) -> Span {
        self.closes.unwrap_or(Span::DAY)
    }

    /// The time of day at which each opening hour starts.
    fn hour_starts(&self) -> Vec<Span> {
        let start_of = |hour: u8| Time::ZERO + self.opens + Span::HOUR.times(hour.into());
        let starts = (0..24).map(|hour| start_of(hour) - Time::ZERO);
        starts.take_while(|&start| start < self.end()).collect()
    }

    /// The longest acceptable wait of each group, in minutes.
    fn targets(&self, policy: &Policy) -> Result<Vec<f64>> {
        let mut targets = Vec::new();
        for group in policy.groups() {
            let Some(target) = self.within.or(group.target) else {
                let name = shown(&group.name);
                return Err(refusal!("the group {name} has no target; give `within`, in minutes"));
            };
            targets.push(target);
        }
        Ok(targets)
    }

    /// How many of so many people may miss their target with the goal still met.
    fn allowed_misses(&self, people: usize) -> usize {
        // This is the very division that `stats` makes, so that the two agree at the edge.
        let is_met = |misses: usize| (people - misses) as f64 / people as f64 >= self.share;
        (1..people).take_while(|&misses| is_met(misses)).count()
    }
}

/// Returns the entries of a [`Roster`]: one for each hour, and then one for closing, if any.
pub fn staffing(scenario: &Scenario, goal: &Goal, pace: &Pace) -> Result<Vec<(Span, usize)>> {
    let search = Search::new(scenario, goal)?;
    if !search.meets_goal(&search.desk_for_everyone(), pace)? {
        return Err(search.why_out_of_reach(pace)?);
    }
    let mut plan = search.plan_with_least_margin(pace)?;
    // An hour that could not spare a desk is tried again, but only once no other can.
    while search.remove_spare_desks(&mut plan, pace)? {}
    Ok(search.roster_entries(&plan))
}

struct Search<'a> {
    scenario: &'a Scenario<'a>,
    goal: &'a Goal,
    hour_starts: Vec<Span>,
    /// The longest acceptable wait of each group, in minutes.
    targets: Vec<f64>,
    allowed_misses: usize,
}

/// A desk that the goal can do without. The least of these is the one to remove first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SpareDesk {
    misses_without_it: usize,
    hour: usize,
}

impl<'a> Search<'a> {
    fn new(scenario: &'a Scenario, goal: &'a Goal) -> Result<Self> {
        let is_share = goal.share > 0.0 && goal.share <= 1.0;
        if !is_share {
            return Err(refusal!("the share must be above 0 and at most 1, as in 0.9 for 90%"));
        }
        let end = goal.end();
        if goal.opens >= end {
            return Err(refusal!("opening, at {}, must be before closing, at {end}", goal.opens));
        }
        if scenario.size() == 0 {
            return Err(refusal!("there are no visits to staff for"));
        }
        Ok(Self {
            scenario,
            goal,
            hour_starts: goal.hour_starts(),
            targets: goal.targets(scenario.policy)?,
            allowed_misses: goal.allowed_misses(scenario.size()),
        })
    }

    fn roster_entries(&self, plan: &[usize]) -> Vec<(Span, usize)> {
        let mut entries: Vec<_> = self.hour_starts.iter().copied().zip(plan.to_vec()).collect();
        if let Some(closes) = self.goal.closes {
            entries.push((closes, 0));
        }
        entries
    }

    /// The plan that no other can beat.
    fn desk_for_everyone(&self) -> Vec<usize> {
        vec![self.scenario.size(); self.hour_starts.len()]
    }

    /// Plays a plan. Gives `on_miss` the row of each who misses their target, until it breaks off.
    fn play(
        &self,
        plan: &[usize],
        pace: &Pace,
        mut on_miss: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<()> {
        let Scenario { arrivals, groups, .. } = self.scenario;
        let roster = Roster::new(self.roster_entries(plan))?;
        self.scenario.run(&roster, pace, |row, time, event| {
            let wait = (time - arrivals[row]).minutes();
            let target = self.targets[usize::from(groups[row])];
            if wait <= target && event.is_call() { ControlFlow::Continue(()) } else { on_miss(row) }
        })
    }

    /// How many miss their target under a plan, or `None` as soon as that is too many.
    fn misses(&self, plan: &[usize], pace: &Pace) -> Result<Option<usize>> {
        let allowed = self.allowed_misses;
        let mut misses = 0;
        self.play(plan, pace, |_| {
            misses += 1;
            if misses > allowed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok((misses <= allowed).then_some(misses))
    }

    fn meets_goal(&self, plan: &[usize], pace: &Pace) -> Result<bool> {
        Ok(self.misses(plan, pace)?.is_some())
    }

    /// With a desk for everyone, only those who come outside the opening hours miss their target.
    fn why_out_of_reach(&self, pace: &Pace) -> Result<Error> {
        let opens = self.goal.opens;
        let mut early = 0_usize;
        let mut late = 0_usize;
        self.play(&self.desk_for_everyone(), pace, |row| {
            if self.scenario.arrival(row).since_midnight() < opens {
                early += 1;
            } else {
                late += 1;
            }
            ControlFlow::Continue(())
        })?;

        let people = self.scenario.size();
        let mut causes = Vec::new();
        if early > 0 {
            causes.push(format!("{early} of {people} come too long before opening, at {opens}"));
        }
        if late > 0 {
            causes.push(format!("{late} of {people} come after closing, at {}", self.goal.end()));
        }
        let best_percent = 100.0 - 100.0 * (early + late) as f64 / people as f64;
        // Rounding down keeps it from looking as if it met the goal.
        let best_percent = (10.0 * best_percent).floor() / 10.0;
        Ok(refusal!(
            "no number of desks calls {:.1}% in time; the most is {best_percent:.1}%, since {}",
            100.0 * self.goal.share,
            causes.join(", and ")
        ))
    }

    /// How many desks each hour's arrivals keep busy on an average day. Those who come before
    /// opening count in the first hour.
    fn loads(&self) -> Vec<f64> {
        let Scenario { arrivals, services, .. } = self.scenario;
        let days = arrivals.chunk_by(|one, next| one.day() == next.day()).count() as f64;
        let mut loads = vec![0.0; self.hour_starts.len()];
        for (arrival, service) in arrivals.iter().zip(services) {
            let time_of_day = arrival.since_midnight();
            let hour = self.hour_starts[1..].partition_point(|&start| start <= time_of_day);
            loads[hour] += service.minutes() / Span::HOUR.minutes() / days;
        }
        loads
    }

    /// Square-root staffing: an hour gets its load plus `margin` times the square root of its load.
    fn plan_with_margin(&self, loads: &[f64], margin: f64) -> Vec<usize> {
        let desks_for = |&load: &f64| {
            let desks = load + margin * load.max(1.0).sqrt();
            (desks.round() as usize).clamp(1, self.scenario.size())
        };
        loads.iter().map(desks_for).collect()
    }

    /// Finds by bisection the least margin whose plan meets the goal, and returns that plan.
    fn plan_with_least_margin(&self, pace: &Pace) -> Result<Vec<usize>> {
        let loads = self.loads();
        let plan = |margin| self.plan_with_margin(&loads, margin);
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

    /// Removes desks one by one, and gives up on an hour the first time that it has none to spare.
    /// Returns whether it removed any.
    fn remove_spare_desks(&self, plan: &mut [usize], pace: &Pace) -> Result<bool> {
        let mut hours: Vec<usize> = (0..plan.len()).collect();
        let mut has_removed = false;
        loop {
            hours.retain(|&hour| plan[hour] > 1);
            let spare = self.spare_desks(plan, &hours, pace)?;
            let Some(least_needed) = spare.iter().min() else { return Ok(has_removed) };
            plan[least_needed.hour] -= 1;
            has_removed = true;
            hours = spare.iter().map(|desk| desk.hour).collect();
        }
    }

    /// Tries the plan with one desk fewer in each of `hours`, and keeps those that meet the goal.
    fn spare_desks(&self, plan: &[usize], hours: &[usize], pace: &Pace) -> Result<Vec<SpareDesk>> {
        let trials = pace.share(hours, self.scenario.size(), |&hour, pace| {
            let mut fewer = plan.to_vec();
            fewer[hour] -= 1;
            let misses = self.misses(&fewer, pace)?;
            Ok(misses.map(|misses_without_it| SpareDesk { misses_without_it, hour }))
        })?;
        Ok(trials.into_iter().flatten().collect())
    }
}
