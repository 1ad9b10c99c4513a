//! What happened to everyone who ever joined, in O(n log n).

use std::sync::Arc;

use super::{Change, Flags, Queue, Row, State};
use crate::clock::Time;
use crate::error::Result;
use crate::memory::filled;
use crate::pace::Pace;

const NO_POSITION: i64 = -1;

/// Columns by row.
pub struct Table<'a> {
    pub days: &'a [u16],
    /// Only those who have a name are here, each with their row.
    names: &'a [(Row, Arc<str>)],
    pub ahead: &'a [u32],
    /// How many times each person was pushed back.
    pub pushed_back: Vec<u32>,
    pub states: Vec<State>,
    /// Someone who no longer waits has [`NO_POSITION`].
    pub positions: Vec<i64>,
    /// This column ends at the last person who has a flag.
    pub flags: &'a [Flags],
    /// When each came, and when those who no longer wait went, if any time was ever given.
    pub times: Option<[Vec<Option<Time>>; 2]>,
    pub has_had_no_shows: bool,
}

impl Table<'_> {
    pub fn names(&self) -> impl Iterator<Item = Option<&str>> {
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
        Ok(Table {
            days: &history.days,
            names: &history.names,
            ahead: &history.ahead,
            pushed_back: self.pushed_back(pace)?,
            states,
            positions,
            flags: &history.flags.cells,
            times: if self.clock.is_some() { Some(self.times(pace)?) } else { None },
            has_had_no_shows: history
                .diary
                .iter()
                .any(|entry| entry.change.after() == State::NoShow),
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

    fn times(&self, pace: &Pace) -> Result<[Vec<Option<Time>>; 2]> {
        let history = &self.history;
        let came = pace.map(0..self.joined(), |row| Ok(history.arrivals.get(row)))?;
        let mut went = filled(None, self.joined())?;
        for (index, entry) in history.diary.iter().enumerate() {
            let row = entry.row as usize;
            let time = history.diary_times.get(index);
            went[row] = match entry.change {
                Change::Recalled => None,
                // They went when they were called, and not when they were found absent.
                Change::Vanished => went[row].or(time),
                _ => time,
            };
            pace.advance(1)?;
        }
        Ok([came, went])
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
