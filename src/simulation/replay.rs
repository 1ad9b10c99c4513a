//! A log's arrivals, served again under other conditions.

use std::ops::ControlFlow;

use super::engine::{Crowd, Event};
use super::{DeskRoster, Outcome, Scenario};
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

impl Scenario<'_> {
    pub fn replay(self, roster: &DeskRoster, pace: &Pace) -> Result<Replay> {
        self.check_covered_by(roster)?;
        let mut until = filled(0.0, self.size())?;
        let mut outcomes = filled(0, self.size())?;
        self.run(roster, pace, |row, time, event| {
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
}
