//! The desks needed at each hour: a plan that meets a goal and can spare no desk.
//!
//! It starts from each hour's load plus the least safety margin that meets the goal. Desks then go
//! one by one, always where that harms least, until any removal would miss the goal.

use std::ops::ControlFlow;

use super::engine::Event;
use super::{Roster, Scenario};
use crate::clock::{Span, Time};
use crate::error::{Error, Result, refusal, shown};
use crate::pace::Pace;

pub struct Goal {
    /// Minutes; without it, each group's target.
    pub within: Option<f64>,
    /// Of everyone who came, from 0 to 1.
    pub share: f64,
    pub opens: Span,
    /// Without it the desks stay until midnight, and the queue carries over.
    pub closes: Option<Span>,
}

struct Search<'a> {
    scenario: &'a Scenario<'a>,
    goal: &'a Goal,
    hours: Vec<Span>,
    /// By group, in minutes.
    targets: Vec<f64>,
    /// How many may miss their target.
    allowed: usize,
}

/// The entries of a [`Roster`]: one an hour, and then closing.
pub fn staffing(scenario: &Scenario, goal: &Goal, pace: &Pace) -> Result<Vec<(Span, usize)>> {
    let search = Search::new(scenario, goal)?;
    let unlimited = vec![scenario.arrivals.len(); search.hours.len()];
    if search.misses(&unlimited, pace)?.is_none() {
        return Err(search.why_out_of_reach(pace)?);
    }
    let plan = search.trim(search.with_least_margin(pace)?, pace)?;
    Ok(search.entries(&plan))
}

impl<'a> Search<'a> {
    fn new(scenario: &'a Scenario, goal: &'a Goal) -> Result<Self> {
        let (people, end) = (scenario.arrivals.len(), goal.closes.unwrap_or(Span::DAY));
        if !(goal.share > 0.0 && goal.share <= 1.0) {
            return Err(refusal!("the share must be above 0 and at most 1, as in 0.9 for 90%"));
        }
        if goal.opens >= end {
            return Err(refusal!("opening, at {}, must be before closing, at {end}", goal.opens));
        }
        if people == 0 {
            return Err(refusal!("there are no visits to staff for"));
        }
        let targets = Pace::uninterrupted().map(scenario.policy.groups(), |group| {
            let name = shown(&group.name);
            goal.within.or(group.target).ok_or_else(|| {
                refusal!("the group {name} has no target; give `within`, in minutes")
            })
        })?;
        let hours = (0..24).map(|hour| Time::ZERO + goal.opens + Span::HOUR.times(hour.into()));
        let hours =
            hours.map(|start| start - Time::ZERO).take_while(|&start| start < end).collect();
        // By the very division that `stats` makes, so that the two agree at the edge.
        let is_enough = |misses: usize| (people - misses) as f64 / people as f64 >= goal.share;
        let allowed = (1..people).take_while(|&misses| is_enough(misses)).count();
        Ok(Self { scenario, goal, hours, targets, allowed })
    }

    fn entries(&self, plan: &[usize]) -> Vec<(Span, usize)> {
        let open = self.hours.iter().copied().zip(plan.iter().copied());
        open.chain(self.goal.closes.map(|closes| (closes, 0))).collect()
    }

    /// Tells `missed` of each who misses their target, until it breaks off.
    fn play(
        &self,
        plan: &[usize],
        pace: &Pace,
        mut missed: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<()> {
        let Scenario { arrivals, groups, .. } = self.scenario;
        self.scenario.run(&Roster::new(self.entries(plan))?, pace, |row, time, event| {
            let in_time =
                (time - arrivals[row]).minutes() <= self.targets[usize::from(groups[row])];
            if in_time && matches!(event, Event::Called { .. }) {
                ControlFlow::Continue(())
            } else {
                missed(row)
            }
        })
    }

    /// How many miss their target, if the goal is met.
    fn misses(&self, plan: &[usize], pace: &Pace) -> Result<Option<usize>> {
        let mut misses = 0;
        self.play(plan, pace, |_| {
            misses += 1;
            if misses > self.allowed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok((misses <= self.allowed).then_some(misses))
    }

    fn why_out_of_reach(&self, pace: &Pace) -> Result<Error> {
        let (arrivals, Goal { opens, closes, share, .. }) = (&self.scenario.arrivals, self.goal);
        let (mut early, mut late) = (0, 0);
        self.play(&vec![arrivals.len(); self.hours.len()], pace, |row| {
            *if arrivals[row].since_midnight() < *opens { &mut early } else { &mut late } += 1;
            ControlFlow::Continue(())
        })?;
        let percent = |count: usize| 100.0 * count as f64 / arrivals.len() as f64;
        let causes = [
            (early, format!("come too long before opening, at {opens}")),
            (late, format!("come after closing, at {}", closes.unwrap_or(Span::DAY))),
        ];
        let causes = causes.iter().filter(|(count, _)| *count > 0);
        let causes = causes.map(|(count, cause)| format!("{count} of {} {cause}", arrivals.len()));
        Ok(refusal!(
            "no number of desks calls {:.1}% in time; the most is {:.1}%, since {}",
            100.0 * share,
            (10.0 * (100.0 - percent(early + late))).floor() / 10.0,
            Vec::from_iter(causes).join(", and ")
        ))
    }

    /// The desks that each hour's arrivals keep busy on a mean day. The early count in the first.
    fn loads(&self) -> Vec<f64> {
        let Scenario { arrivals, services, .. } = self.scenario;
        let days = arrivals.chunk_by(|a, b| a.day() == b.day()).count() as f64;
        let mut loads = vec![0.0; self.hours.len()];
        for (arrival, service) in arrivals.iter().zip(services) {
            let hour = self.hours[1..].partition_point(|&start| start <= arrival.since_midnight());
            loads[hour] += service.minutes() / Span::HOUR.minutes() / days;
        }
        loads
    }

    /// Square-root staffing. A wide enough margin is a desk for everyone, which meets the goal.
    fn with_least_margin(&self, pace: &Pace) -> Result<Vec<usize>> {
        let (loads, most) = (self.loads(), self.scenario.arrivals.len());
        let plan = |margin: f64| -> Vec<usize> {
            let desks = |load: &f64| (load + margin * load.max(1.0).sqrt()).round() as usize;
            loads.iter().map(|load| desks(load).clamp(1, most)).collect()
        };
        let (mut low, mut high) = (-loads.iter().copied().fold(1.0, f64::max).sqrt(), 1.0);
        while self.misses(&plan(high), pace)?.is_none() {
            (low, high) = (high, 2.0 * high);
        }
        let total = |margin| plan(margin).iter().sum::<usize>();
        while total(high) > total(low) + 1 && high - low > 1e-3 {
            let middle = f64::midpoint(low, high);
            *if self.misses(&plan(middle), pace)?.is_some() { &mut high } else { &mut low } =
                middle;
        }
        Ok(plan(high))
    }

    fn trim(&self, mut plan: Vec<usize>, pace: &Pace) -> Result<Vec<usize>> {
        // An hour that could not spare a desk is tried again only once no other can.
        let (mut hours, mut is_every_hour) = (Vec::from_iter(0..plan.len()), true);
        loop {
            hours.retain(|&hour| plan[hour] > 1);
            let misses = pace.share(&hours, self.scenario.arrivals.len(), |&hour, pace| {
                let mut fewer = plan.clone();
                fewer[hour] -= 1;
                self.misses(&fewer, pace)
            })?;
            let spare = Vec::from_iter(
                misses.iter().zip(&hours).filter_map(|(misses, &hour)| Some(((*misses)?, hour))),
            );
            match spare.iter().min() {
                Some(&(_, hour)) => {
                    plan[hour] -= 1;
                    (hours, is_every_hour) = (spare.iter().map(|&(_, hour)| hour).collect(), false);
                }
                None if is_every_hour => return Ok(plan),
                None => (hours, is_every_hour) = ((0..plan.len()).collect(), true),
            }
        }
    }
}
