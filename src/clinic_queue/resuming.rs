//! A queue from its table, which tells what became of each person but not in what order.

use super::{Change, Desk, Queue, Row, State};
use crate::clock::{Moment, Time};
use crate::error::Result;
use crate::memory::with_capacity;
use crate::pace::Pace;

/// What became of one person.
pub struct Fate {
    pub state: State,
    /// The arrival, or else the last one before it. It is `None` in a table with no times.
    pub joined: Option<Time>,
    pub called: Option<Time>,
    pub ended: Option<Time>,
    pub desk: Option<Desk>,
}

impl Fate {
    /// The changes that lead to the state, each with the time by which it is ordered.
    fn changes(&self) -> [Option<(Change, Option<Time>)>; 2] {
        let Self { called, ended, .. } = *self;
        match self.state {
            State::Waiting => [None, None],
            State::Left => [Some((Change::Left, ended)), None],
            State::NoShow => [Some((Change::Served, ended)), Some((Change::Vanished, ended))],
            _ => [Some((Change::Served, called)), ended.map(|_| (Change::Finished, ended))],
        }
    }
}

impl Queue {
    /// Joins the people of `everyone`, and takes each to their fate, all in order of time. A change
    /// with no time comes straight after its person's arrival.
    pub fn resume(&mut self, everyone: &Self, fates: &[Fate], pace: &Pace) -> Result<()> {
        let mut steps = with_capacity(3 * fates.len())?;
        for (row, fate) in (0..).zip(fates) {
            let when = |time: Option<Time>| time.or(fate.joined).map_or(0, Time::ordinal);
            steps.push((when(None), row, None));
            for (index, (_, time)) in (0_u8..).zip(fate.changes().into_iter().flatten()) {
                steps.push((when(time), row, Some(index)));
            }
        }
        pace.sort(&mut steps)?;
        let first_row = self.joined() as Row;
        for (_, row, index) in steps {
            let fate = &fates[row as usize];
            let checked = |time: Option<Time>| {
                time.map(|time| self.time(Moment::Stamp(time, None))).transpose()
            };
            match index.and_then(|index| fate.changes()[usize::from(index)]) {
                None => {
                    let at = checked(everyone.arrival(row))?;
                    let name = everyone.history.name(row).cloned();
                    self.join(everyone.patient_at(row), name, at)?;
                }
                // The time of a no-show is that of the call.
                Some((Change::Vanished, _)) => {
                    self.apply(first_row + row, Change::Vanished, None)?
                }
                Some((change, time)) => {
                    let desk = fate.desk.clone().filter(|_| change == Change::Served);
                    self.call_to(desk, first_row + row, change, checked(time)?)?;
                }
            }
            pace.advance(1)?;
        }
        Ok(())
    }
}
