//! A log's arrivals, served again under other conditions.

use std::ops::ControlFlow;

use super::desks::Desks;
use super::engine::{Crowd, Event};
use super::{DeskRoster, Outcome, Plan, Scenario};
use crate::error::Result;
use crate::memory::filled;
use crate::pace::Pace;

/// What became of each person, as columns in order of arrival.
pub struct Replay {
    pub groups: Vec<u8>,
    /// When each wait ended, in microseconds since 1970.
    pub until: Vec<f64>,
    /// Each is an [`Outcome`] as a number.
    pub outcomes: Vec<u8>,
}

/// Each person's wait in minutes, and the desk that called them, from 1.
pub struct Schedule {
    pub waits: Vec<f64>,
    pub desks: Vec<u32>,
}

impl Scenario<'_> {
    pub fn replay(self, roster: &DeskRoster, pace: &Pace) -> Result<Replay> {
        self.check_covered_by(roster)?;
        let mut until = filled(0.0, self.size())?;
        let mut outcomes = filled(0, self.size())?;
        self.run(roster, Desks::default(), pace, |row, time, event| {
            let outcome = match event {
                Event::Called { .. } => Outcome::Served,
                Event::Left => Outcome::Left,
                Event::Unserved => Outcome::Unserved,
            };
            until[row] = time.micros();
            outcomes[row] = outcome as u8;
            ControlFlow::Continue(())
        })?;
        Ok(Replay { groups: self.groups, until, outcomes })
    }

    /// Replays what [`Self::of_one_day`] returned, at so many desks that never close.
    pub fn schedule(&self, rows: &[u32], desks: usize, pace: &Pace) -> Result<Schedule> {
        let count = desks.min(self.size());
        let roster = DeskRoster::every_day(&Plan::constant(count as i64));
        let mut schedule =
            Schedule { waits: filled(0.0, rows.len())?, desks: filled(0, rows.len())? };
        self.run(&roster, Desks::numbered(count)?, pace, |row, time, event| {
            if let Event::Called { desk } = event {
                schedule.waits[rows[row] as usize] = (time - self.arrival(row)).minutes();
                schedule.desks[rows[row] as usize] = desk;
            }
            ControlFlow::Continue(())
        })?;
        Ok(schedule)
    }
}
