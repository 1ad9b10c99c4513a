//! A replay that is kept, so that a small change of roster needs only parts of it played again.
//!
//! A row is *clear* if every earlier wait has ended when that person comes. All that the past then
//! means to the future is which services are under way. So a run can start at a clear row, and can
//! stop at one where the same services are under way as in the replay that is kept.

use std::ops::{ControlFlow, Range};

use crate::clock::Time;
use crate::error::Result;
use crate::memory::filled;
use crate::pace::Pace;
use crate::simulation::desks::Desks;
use crate::simulation::engine::Crowd;
use crate::simulation::{DeskRoster, Outcome, Scenario};

#[derive(Clone, Copy, PartialEq)]
pub struct WaitEnd {
    pub time: Time,
    pub is_call: bool,
}

/// The rows whose waits end otherwise, and how they then end.
pub type Differences = Vec<(usize, WaitEnd)>;

pub struct Played<'a> {
    scenario: &'a Scenario<'a>,
    pub wait_ends: Vec<WaitEnd>,
    is_clear: Vec<bool>,
    /// For each row, when the last of the earlier rows' desks is free.
    all_free_at: Vec<Time>,
}

impl<'a> Played<'a> {
    pub fn new(scenario: &'a Scenario, roster: &DeskRoster, pace: &Pace) -> Result<Self> {
        let people = scenario.size();
        let mut wait_ends = filled(WaitEnd { time: Time::NEVER, is_call: false }, people)?;
        scenario.run(roster, Desks::default(), 0, pace, |row, time, outcome, _| {
            wait_ends[row] = WaitEnd { time, is_call: outcome == Outcome::Served };
            ControlFlow::Continue(())
        })?;
        let is_clear = filled(false, people)?;
        let all_free_at = filled(Time::ALWAYS, people)?;
        let mut played = Self { scenario, wait_ends, is_clear, all_free_at };
        played.apply(&[]);
        Ok(played)
    }

    /// Makes it the replay under the roster that gave those differences.
    pub fn apply(&mut self, differences: &[(usize, WaitEnd)]) {
        for &(row, wait_end) in differences {
            self.wait_ends[row] = wait_end;
        }
        // Whose turn it is depends on the whole past, so under alternation no later row is clear.
        let calls_alternate = self.scenario.policy.cycle().is_some();
        let mut latest_wait_end = Time::ALWAYS;
        let mut all_free_at = Time::ALWAYS;
        for (row, &wait_end) in self.wait_ends.iter().enumerate() {
            self.is_clear[row] = latest_wait_end < self.scenario.arrival(row) && !calls_alternate;
            self.all_free_at[row] = all_free_at;
            latest_wait_end = latest_wait_end.max(wait_end.time);
            all_free_at = all_free_at.max(self.desk_free_at(row, wait_end));
        }
    }

    /// [`Time::ALWAYS`] for someone who takes no desk.
    #[inline]
    fn desk_free_at(&self, row: usize, wait_end: WaitEnd) -> Time {
        if wait_end.is_call { wait_end.time + self.scenario.service(row) } else { Time::ALWAYS }
    }

    /// What another roster would change. `next_change` gives the first period that ends
    /// after a given instant and in which that roster is not the same as this replay's.
    ///
    /// It stops soon after so many `rows`, and also returns how many it has covered.
    pub fn differences(
        &self,
        roster: &DeskRoster,
        next_change: impl Fn(Time) -> Range<Time>,
        rows: usize,
        pace: &Pace,
    ) -> Result<(Differences, usize)> {
        let arrivals = &self.scenario.arrivals;
        let mut differences = Vec::new();
        // The two agree on how things stand when this row comes.
        let mut agreed = 0;
        while agreed < rows {
            let change = next_change(arrivals[agreed]);
            let come_by_then = arrivals.partition_point(|&arrival| arrival <= change.start);
            let first = (agreed..come_by_then).rfind(|&row| self.is_clear[row]).unwrap_or(agreed);
            agreed = self.play_again(first, change.end, roster, &mut differences, pace)?;
        }
        Ok((differences, agreed))
    }

    /// Plays from a clear row until, at `until` or later, it agrees with this replay again.
    /// Returns the first row that it did not play.
    fn play_again(
        &self,
        first: usize,
        until: Time,
        roster: &DeskRoster,
        differences: &mut Differences,
        pace: &Pace,
    ) -> Result<usize> {
        let scenario = self.scenario;
        let desks = Desks::busy_until(self.services_under_way(first)?.into_iter())?;
        // While `waits_ended` equals `next_row`, every row before that is done, and no other.
        let mut waits_ended = first;
        let mut next_row = first;
        let mut latest_wait_end = Time::ALWAYS;
        let mut differs_until = until;
        let mut reserved = Ok(());
        scenario.run(roster, desks, first, pace, |row, time, outcome, _| {
            let old = self.wait_ends[row];
            let new = WaitEnd { time, is_call: outcome == Outcome::Served };
            if new != old {
                reserved = differences.try_reserve(1);
                if reserved.is_err() {
                    return ControlFlow::Break(());
                }
                differences.push((row, new));
                let both_free_at = self.desk_free_at(row, old).max(self.desk_free_at(row, new));
                differs_until = differs_until.max(both_free_at);
            }
            waits_ended += 1;
            next_row = next_row.max(row + 1);
            latest_wait_end = latest_wait_end.max(time);
            let agrees_again = scenario.arrivals.get(next_row).is_some_and(|&next_arrival| {
                differs_until <= next_arrival
                    && latest_wait_end < next_arrival
                    && waits_ended == next_row
                    && self.is_clear[next_row]
            });
            if agrees_again { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        reserved?;
        Ok(next_row)
    }

    /// When each desk is free that is busy as a clear row comes.
    fn services_under_way(&self, row: usize) -> Result<Vec<Time>> {
        let now = self.scenario.arrival(row);
        let mut ends = Vec::new();
        for earlier in (0..row).rev().take_while(|&earlier| now < self.all_free_at[earlier + 1]) {
            let end = self.desk_free_at(earlier, self.wait_ends[earlier]);
            if now < end {
                ends.try_reserve(1)?;
                ends.push(end);
            }
        }
        Ok(ends)
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::clinic_queue::Policy;
    use crate::clock::Span;
    use crate::simulation::staffing::hours::{Hours, Opening};
    use crate::simulation::{Log, Workload};

    /// Times are whole quarters of an hour, which makes many ties.
    fn quarters(random: &mut Rng, people: usize, most: u32) -> Vec<f64> {
        (0..people).map(|_| 15.0 * f64::from(random.u32(..=most))).collect()
    }

    #[test]
    fn playing_parts_again_equals_playing_it_all() {
        let pace = Pace::uninterrupted();
        let mut differences_seen = 0;
        for seed in 0..300 {
            let random = &mut Rng::with_seed(seed);
            let people = random.usize(1..400);
            let mut arrivals = quarters(random, people, 4 * 24 * 9);
            arrivals.iter_mut().for_each(|minutes| *minutes *= Span::MINUTE.micros());
            arrivals.sort_by(f64::total_cmp);
            let change = if seed % 3 == 0 { [-1.0, 1.0][random.usize(..2)] } else { 0.0 };
            let shift = |row| if row < people / 2 { 0.0 } else { change * Span::HOUR.micros() };
            let log = Log {
                rows: &vec![0; people],
                arrivals: &arrivals,
                clock_shifts: &Vec::from_iter((0..people).map(shift)),
                years: &Vec::from_iter((0..people).map(|_| random.u8(30..90))),
                days: &vec![0; people],
                flags: &vec![0; people],
                flag_names: &[],
            };
            let brazil = || Policy::brazil().unwrap();
            let policies = [Policy::fifo().unwrap(), brazil(), brazil().alternating(1, 1).unwrap()];
            let workload = Workload {
                log,
                services: &quarters(random, people, 8),
                patience: &quarters(random, people * usize::from(seed % 2 == 0), 12),
                pauses: &[],
                delays: &quarters(random, people * usize::from(seed % 5 == 0), 3),
                policy: &policies[random.usize(..3)],
            };
            let scenario = Scenario::new(&workload, &pace).unwrap();

            let opens = Span::HOUR.times([0.0, 0.0, 6.5][random.usize(..3)]);
            let closes = [None, None, Some(Span::DAY), Some(Span::HOUR.times(20.25))];
            let lunch = Span::HOUR.times(11.75)..Span::HOUR.times(13.25);
            let closures = if seed % 4 == 0 { vec![lunch] } else { Vec::new() };
            let every_day =
                Opening { weekday: None, opens, closes: closes[random.usize(..4)], closures };
            let by_weekday = crate::calendar::Weekday::ALL
                .map(|weekday| Opening { weekday: Some(weekday), ..every_day.clone() });
            let openings: &[Opening] = if random.bool() { &by_weekday } else { &[every_day] };
            let hours = Hours::new(openings, random.usize(1..4)).unwrap();
            let mut plan = vec![random.usize(2..5); hours.count()];

            let mut played = Played::new(&scenario, &hours.roster(&plan).unwrap(), &pace).unwrap();
            for _ in 0..20 {
                let stint = random.choice(hours.stints()).unwrap();
                let Some(fewer) = hours.without(&plan, stint, 1) else { continue };
                let roster = hours.roster(&fewer).unwrap();
                let differences = played.differences(
                    &roster,
                    |time| hours.next_time_of(stint, time, &scenario.clock),
                    people,
                    &pace,
                );
                let (differences, _) = differences.unwrap();
                differences_seen += differences.len();
                played.apply(&differences);
                let whole = Played::new(&scenario, &roster, &pace).unwrap();
                assert!(played.wait_ends == whole.wait_ends, "seed {seed}");
                plan = fewer;
            }
        }
        assert!(differences_seen > 1000);
    }
}
