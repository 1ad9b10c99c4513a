//! The search for a plan. It adds desks to a first plan until the goal is met. It then removes
//! them, first where that harms least, until any removal would miss it.

use std::collections::{BTreeMap, BTreeSet};

use super::hours::{Hours, Opening, Stint};
use super::parts::{Goal, Parts};
use super::played::{Differences, Played, WaitEnd};
use crate::clinic_queue::Policy;
use crate::clock::Span;
use crate::error::{Error, Result, refusal, shown};
use crate::memory::with_capacity;
use crate::pace::Pace;
use crate::simulation::Scenario;
use crate::simulation::engine::Crowd;

/// Where services outlast their hour, a first plan is far off. If it has more desks than this at
/// some time, removing them one by one would take too long.
const MOST_DESKS_ONE_BY_ONE: usize = 128;
const FEWEST_IN_A_FIRST_TRIAL: usize = 50_000;

pub struct Search<'a> {
    pub(super) scenario: &'a Scenario<'a>,
    pub(super) goal: Goal,
    pub hours: Hours<'a>,
    pub(super) parts: Parts,
    /// The longest acceptable wait of each group, in minutes.
    targets: Vec<f64>,
    /// The rows, in order, of those who miss their target under any plan. They come when it is
    /// closed, or are delayed.
    beyond_help: Vec<usize>,
}

/// A plan that meets the goal.
struct Candidate<'a> {
    plan: Vec<usize>,
    played: Played<'a>,
    /// How many miss their target, in each part.
    misses: Vec<usize>,
    removals: usize,
}

impl Candidate<'_> {
    fn remove(&mut self, spare: &Spare) {
        self.plan.clone_from(&spare.plan);
        self.played.apply(&spare.differences);
        self.misses.clone_from(&spare.misses);
        self.removals += 1;
    }
}

/// What taking desks out of a stint would do.
struct Trial {
    stint: Stint,
    /// How many more would miss their target, for each hour saved. Infinite if the goal needs it.
    harm: f64,
    spare: Option<Spare>,
    /// The candidate's `removals` when it was tried. None if the harm is only an estimate.
    holds_after: Option<usize>,
}

/// How things would be without desks that the goal can spare.
struct Spare {
    plan: Vec<usize>,
    differences: Differences,
    misses: Vec<usize>,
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
        search.beyond_help = search.missed_rows(&search.play(&desk_for_everyone, pace)?)?;
        match search.parts.failing(&search.parts.count(&search.beyond_help)).first() {
            Some(&part) => Err(search.why_out_of_reach(part)),
            None => Ok(search),
        }
    }

    /// Turns a plan into one near it that meets the goal and has nothing to spare.
    pub fn settle(&self, plan: Vec<usize>, pace: &Pace) -> Result<Vec<usize>> {
        let mut candidate = self.with_missing_desks(plan, pace)?;
        let most = candidate.plan.iter().copied().max().unwrap_or(0);
        if most > MOST_DESKS_ONE_BY_ONE && self.scenario.mean_service() > Span::HOUR.minutes() {
            for halvings in 1..most.ilog2() {
                self.remove_spare_desks(&mut candidate, most >> halvings, pace)?;
            }
        }
        self.remove_spare_desks(&mut candidate, 1, pace)?;
        Ok(candidate.plan)
    }

    fn play(&self, plan: &[usize], pace: &Pace) -> Result<Played<'a>> {
        Played::new(self.scenario, &self.hours.roster(plan)?, pace)
    }

    #[inline]
    pub(super) fn is_miss(&self, row: usize, wait_end: WaitEnd) -> bool {
        let wait = (wait_end.time - self.scenario.came(row)).minutes();
        let target = self.targets[usize::from(self.scenario.groups[row])];
        wait > target || !wait_end.is_call
    }

    /// The rows, in order, of those who miss their target.
    fn missed_rows(&self, played: &Played) -> Result<Vec<usize>> {
        let people = self.scenario.size();
        let mut rows = with_capacity(people)?;
        rows.extend((0..people).filter(|&row| self.is_miss(row, played.wait_ends[row])));
        Ok(rows)
    }

    fn why_out_of_reach(&self, place: usize) -> Error {
        let part = &self.parts.all[place];
        let opening = &self.hours.openings[part.opening];
        let people = part.people;
        let mut count_of_cause = BTreeMap::new();
        for &row in self.beyond_help.iter().filter(|&&row| self.parts.of(row).contains(&place)) {
            *count_of_cause.entry(self.why_beyond_help(row, opening)).or_insert(0) += 1;
        }
        let causes: Vec<_> = count_of_cause
            .iter()
            .map(|(cause, count)| format!("{count} of {people} {cause}"))
            .collect();
        let missed: usize = count_of_cause.values().sum();
        let best_percent = 100.0 - 100.0 * missed as f64 / people as f64;
        // Rounding down keeps it from looking as if it met the goal.
        let best_percent = (10.0 * best_percent).floor() / 10.0;
        refusal!(
            "no number of desks calls {:.1}% in time{}; the most is {best_percent:.1}%, since {}",
            100.0 * self.goal.share,
            part.in_words(self.scenario, &self.hours),
            causes.join(", and ")
        )
    }

    fn why_beyond_help(&self, row: usize, opening: &Opening) -> String {
        let scenario = self.scenario;
        let ready = scenario.arrival(row);
        let time_of_day = scenario.shown_arrival(row).since_midnight();
        let is_delayed_too_long = self.is_miss(row, WaitEnd { time: ready, is_call: true })
            || scenario.deadline(row) < ready;
        if scenario.deadline(row) == scenario.came(row) && scenario.came(row) < ready {
            "leave however soon they are called".to_owned()
        } else if is_delayed_too_long {
            "are delayed too long by something that no desk shortens".to_owned()
        } else if time_of_day < opening.opens {
            format!("come too long before opening, at {}", opening.opens)
        } else if let Some(closure) = opening.closure_at(time_of_day) {
            format!("come while it is closed, from {} to {}", closure.start, closure.end)
        } else {
            format!("come after closing, at {}", opening.end())
        }
    }

    /// Until the goal is met, adds desks to the hour in which each failing part misses most.
    ///
    /// This ends, since enough desks in their own hour call anyone who is not beyond help.
    fn with_missing_desks(&self, mut plan: Vec<usize>, pace: &Pace) -> Result<Candidate<'a>> {
        loop {
            self.hours.lengthen_shifts(&mut plan);
            let played = self.play(&plan, pace)?;
            let missed = self.missed_rows(&played)?;
            let misses = self.parts.count(&missed);
            let failing = self.parts.failing(&misses);
            if failing.is_empty() {
                return Ok(Candidate { plan, played, misses, removals: 0 });
            }
            for hour in self.worst_hours(&failing, &missed)? {
                // Where there are very many desks, one at a time would take too long.
                plan[hour] += 1 + plan[hour] / 32;
            }
        }
    }

    /// For each of the parts, the hour in which most come who miss their target and could be helped.
    fn worst_hours(&self, parts: &[usize], missed: &[usize]) -> Result<BTreeSet<usize>> {
        let hours = self.hours.count();
        let mut misses_by_part_and_hour = vec![vec![0_usize; hours]; self.parts.all.len()];
        for &row in missed.iter().filter(|row| self.beyond_help.binary_search(row).is_err()) {
            let Some(hour) = self.hours.hour_of(self.scenario.shown_arrival(row)) else { continue };
            for part in self.parts.of(row) {
                misses_by_part_and_hour[part][hour] += 1;
            }
        }
        let worst_hour =
            |&part: &usize| (0..hours).max_by_key(|&hour| misses_by_part_and_hour[part][hour]);
        Ok(parts.iter().filter_map(worst_hour).collect())
    }

    /// Removes so many desks from the stint where that harms least, until none can spare them.
    ///
    /// A removal seldom makes another less harmful, so a trial that is out of date is repeated only
    /// when it comes to the front. The first ones play only some of the days, for the same reason.
    fn remove_spare_desks(
        &self,
        candidate: &mut Candidate,
        desks: usize,
        pace: &Pace,
    ) -> Result<()> {
        let people = self.scenario.size();
        let try_all = |candidate: &Candidate, stints: &[Stint], rows: usize| {
            // A trial plays its own hours, and a few on either side.
            pace.share(stints, 4 * rows / self.hours.count(), |&stint, pace| {
                self.try_without(candidate, stint, desks, rows, pace)
            })
        };
        let first_rows = people.min(FEWEST_IN_A_FIRST_TRIAL.max(people / 8));
        let mut trials = try_all(candidate, &self.hours.stints(), first_rows)?;
        // This does not follow the cores, so that the plan is the same on any machine.
        let mut at_once = 2;
        loop {
            trials.sort_by(|one, other| one.harm.total_cmp(&other.harm));
            let is_current = |trial: &Trial| trial.holds_after == Some(candidate.removals);
            if let Some(spare) = trials
                .first()
                .filter(|&least| is_current(least))
                .and_then(|least| least.spare.as_ref())
            {
                candidate.remove(spare);
                at_once = 2;
                continue;
            }
            let outdated = trials.extract_if(.., |trial| !is_current(trial)).take(at_once);
            let stints: Vec<Stint> = outdated.map(|trial| trial.stint).collect();
            if stints.is_empty() {
                return Ok(());
            }
            trials.extend(try_all(candidate, &stints, people)?);
            at_once = (2 * at_once).min(trials.len());
        }
    }

    /// With fewer `rows` than there are people, it only estimates the harm, from the first days.
    fn try_without(
        &self,
        candidate: &Candidate,
        stint: Stint,
        desks: usize,
        rows: usize,
        pace: &Pace,
    ) -> Result<Trial> {
        let holds_after = Some(candidate.removals);
        let needed = Trial { stint, harm: f64::INFINITY, spare: None, holds_after };
        let Some(plan) = self.hours.without(&candidate.plan, stint, desks) else {
            return Ok(needed);
        };
        let next_change = |time| self.hours.next_time_of(stint, time, &self.scenario.clock);
        let played = &candidate.played;
        let (differences, rows_played) =
            played.differences(&self.hours.roster(&plan)?, next_change, rows, pace)?;

        let mut misses = candidate.misses.clone();
        let mut more_misses = 0;
        for &(row, wait_end) in &differences {
            let misses_now = self.is_miss(row, wait_end);
            let missed_before = self.is_miss(row, played.wait_ends[row]);
            let change = isize::from(misses_now) - isize::from(missed_before);
            more_misses += change;
            for part in self.parts.of(row) {
                misses[part] = misses[part].saturating_add_signed(change);
            }
        }
        let share_played = rows_played as f64 / self.scenario.size() as f64;
        let harm = more_misses as f64 / stint.length as f64 / share_played;
        if share_played < 1.0 {
            return Ok(Trial { harm, holds_after: None, ..needed });
        }
        if !self.parts.failing(&misses).is_empty() {
            return Ok(needed);
        }
        Ok(Trial { harm, spare: Some(Spare { plan, differences, misses }), ..needed })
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
