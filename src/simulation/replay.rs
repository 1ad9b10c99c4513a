//! A log's arrivals, served again under other conditions.

use std::ops::ControlFlow;

use super::desks::Desks;
use super::engine::Crowd;
use super::{DeskRoster, Plan, Scenario, rows_by_arrival};
use crate::error::Result;
use crate::memory::{copied, filled};
use crate::pace::Pace;

/// What became of each person, as columns in order of arrival.
pub struct Replay {
    pub groups: Vec<u8>,
    /// When each wait ended, in microseconds since 1970.
    pub until: Vec<f64>,
    /// Each is an [`super::Outcome`] as a number.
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
        self.run(roster, Desks::default(), 0, pace, |row, time, outcome, _| {
            let place = self.place_in_log(row);
            until[place] = time.micros();
            outcomes[place] = outcome as u8;
            ControlFlow::Continue(())
        })?;
        let mut groups = copied(&self.groups)?;
        for (&place, &group) in self.places.iter().zip(&self.groups) {
            groups[place] = group;
        }
        Ok(Replay { groups, until, outcomes })
    }

    /// Replays a [`Self::of_one_day`] at so many desks, which never close.
    pub fn schedule(mut self, desks: usize, pace: &Pace) -> Result<Schedule> {
        let people = self.size();
        let input_rows = rows_by_arrival(&self.arrivals, pace)?;
        if let Some(rows) = &input_rows {
            self = self.take(rows, pace)?;
        }
        let open = desks.min(people);
        let roster = DeskRoster::every_day(&Plan::constant(open as i64));
        let mut schedule = Schedule { waits: filled(0.0, people)?, desks: filled(0, people)? };
        self.run(&roster, Desks::numbered(open)?, 0, pace, |row, time, _, desk| {
            let input_row = input_rows.as_ref().map_or(row, |rows| rows[row]);
            schedule.waits[input_row] = (time - self.arrival(row)).minutes();
            schedule.desks[input_row] = desk;
            ControlFlow::Continue(())
        })?;
        Ok(schedule)
    }
}
