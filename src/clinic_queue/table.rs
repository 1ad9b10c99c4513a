//! What happened to everyone who ever joined, in O(n log n).

use smol_str::SmolStr;

use super::{Change, Desk, Flags, Queue, Row, State};
use crate::clock::Time;
use crate::error::Result;
use crate::memory::filled;
use crate::pace::Pace;

const NO_POSITION: i64 = -1;

/// Columns by row.
pub struct Table<'a> {
    pub days: &'a [u16],
    /// Only those who have a name are here, each with their row.
    names: &'a [(Row, SmolStr)],
    pub ahead: &'a [u32],
    /// How many times each person was pushed back.
    pub pushed_back: Vec<u32>,
    pub states: Vec<State>,
    /// Someone who no longer waits has [`NO_POSITION`].
    pub positions: Vec<i64>,
    /// Each person's flags after any updates. It is empty under a policy that has no flags.
    pub flags: Vec<Flags>,
    /// The times are there only if any was ever given.
    pub times: Option<TimeColumns>,
    /// The desk of each person's call, if any call named one.
    pub desks: Option<Vec<Option<&'a Desk>>>,
}

pub struct TimeColumns {
    pub arrived: Vec<Option<Time>>,
    /// When those who were served, and the no-shows, were called.
    pub called: Vec<Option<Time>>,
    /// When someone left, or their service finished.
    pub ended: Vec<Option<Time>>,
}

impl Table<'_> {
    pub fn names(&self) -> impl Iterator<Item = Option<&str>> + Clone {
        let mut named = self.names.iter().peekable();
        (0..self.days.len() as Row).map(move |row| {
            let (_, name) = named.next_if(|(named_row, _)| *named_row == row)?;
            Some(&**name)
        })
    }
}

/// How many people a group has had, and the sums and maxima of their figures.
#[derive(Clone, Copy, Default)]
pub struct GroupTotals {
    pub count: u64,
    pub age: u64,
    pub ahead: u64,
    pub max_ahead: u32,
    pub pushed_back: u64,
    pub max_pushed_back: u32,
}

impl Queue {
    pub fn table(&self, pace: &Pace) -> Result<Table<'_>> {
        let history = &self.history;
        let states = pace.map(0..self.joined() as Row, |row| Ok(history.state(row)))?;
        let positions = self.positions(&states, pace)?;
        let rows_with_flags = if self.policy().flag_names().len() > 0 { self.joined() } else { 0 };
        Ok(Table {
            days: &history.days,
            names: &history.names,
            ahead: &history.ahead,
            pushed_back: self.pushed_back(pace)?,
            states,
            positions,
            flags: pace.map(0..rows_with_flags as Row, |row| Ok(history.flags_now(row)))?,
            times: if self.clock.is_some() { Some(self.times(pace)?) } else { None },
            desks: if history.desks.is_empty() { None } else { Some(self.desks(pace)?) },
        })
    }

    /// Everyone's position. Going through the rows in order makes the lanes needless.
    fn positions(&self, states: &[State], pace: &Pace) -> Result<Vec<i64>> {
        let calls = self.calls();
        // For each precedence, how many of the earlier rows wait with it.
        let mut equals_seen = filled(0, self.policy().precedences() as usize)?;
        pace.map(states.iter().enumerate(), |(row, &state)| {
            if state != State::Waiting {
                return Ok(NO_POSITION);
            }
            let precedence = self.patient_at(row as Row).precedence;
            let rank = self.line.count_before(precedence) + equals_seen[precedence as usize];
            equals_seen[precedence as usize] += 1;
            Ok(calls.map_or(rank, |calls| calls.position(rank)).into())
        })
    }

    fn times(&self, pace: &Pace) -> Result<TimeColumns> {
        let history = &self.history;
        let arrived = pace.map(0..self.joined(), |row| Ok(history.arrivals.get(row)))?;
        let mut called = filled(None, self.joined())?;
        let mut ended = filled(None, self.joined())?;
        for (index, entry) in history.diary.iter().enumerate() {
            let row = entry.row as usize;
            let time = history.diary_times.get(index);
            match entry.change {
                Change::Served | Change::ServedInTurn | Change::Skipped => called[row] = time,
                // The call is when they were served, and not when they were found absent.
                Change::Vanished => called[row] = called[row].or(time),
                Change::Recalled => called[row] = None,
                Change::Left | Change::Finished => ended[row] = time,
                Change::Updated => {}
            }
            pace.advance(1)?;
        }
        Ok(TimeColumns { arrived, called, ended })
    }

    fn desks(&self, pace: &Pace) -> Result<Vec<Option<&Desk>>> {
        let mut by_row = filled(None, self.joined())?;
        let mut calls = self.history.desks.iter().peekable();
        for (index, entry) in self.history.diary.iter().enumerate() {
            if let Some((_, desk)) = calls.next_if(|(call, _)| *call == index) {
                by_row[entry.row as usize] = Some(desk);
            } else if entry.change == Change::Recalled {
                by_row[entry.row as usize] = None;
            }
            pace.advance(1)?;
        }
        Ok(by_row)
    }

    /// Each group's totals, over everyone who ever joined.
    pub fn totals(&self, pace: &Pace) -> Result<Vec<GroupTotals>> {
        let mut totals = vec![GroupTotals::default(); self.policy().groups().len()];
        let figures = self.history.ahead.iter().zip(self.pushed_back(pace)?);
        for (row, (&ahead, pushed_back)) in figures.enumerate() {
            let patient = self.patient_at(row as Row);
            let group = &mut totals[usize::from(patient.group)];
            group.count += 1;
            group.age += u64::from(patient.years);
            group.ahead += u64::from(ahead);
            group.max_ahead = group.max_ahead.max(ahead);
            group.pushed_back += u64::from(pushed_back);
            group.max_pushed_back = group.max_pushed_back.max(pushed_back);
            pace.advance(1)?;
        }
        Ok(totals)
    }
}
