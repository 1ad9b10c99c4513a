//! What happened to everyone who ever joined, in O(n log n).

use std::iter::repeat_n;
use std::sync::Arc;

use super::{Change, Flags, Queue, Row, State};
use crate::clock::Time;
use crate::error::Result;
use crate::memory::collected;
use crate::pace::Pace;

/// Columns by row.
pub struct Table<'a> {
    pub days: &'a [u16],
    /// Only the named, each with its row.
    names: &'a [(Row, Arc<str>)],
    pub ahead: &'a [u32],
    pub overtaken: Vec<u32>,
    pub states: Vec<State>,
    /// -1 for those no longer waiting.
    pub positions: Vec<i64>,
    /// Empty if nobody has one, and otherwise as far as the last who has.
    pub flags: &'a [Flags],
    /// When each came, and when those who no longer wait went, if any time was ever given.
    pub times: Option<[Vec<Option<Time>>; 2]>,
    pub has_had_no_shows: bool,
}

impl Table<'_> {
    pub fn names(&self) -> impl Iterator<Item = Option<&str>> {
        let mut named = self.names.iter().peekable();
        (0..self.days.len() as Row).map(move |row| Some(&*named.next_if(|(at, _)| *at == row)?.1))
    }
}

#[derive(Clone, Copy, Default)]
pub struct GroupTotals {
    pub count: u64,
    pub age: u64,
    pub ahead: u64,
    pub max_ahead: u32,
    pub overtaken: u64,
    pub max_overtaken: u32,
}

impl Queue {
    pub fn table(&self, pace: &Pace) -> Result<Table<'_>> {
        let (history, calls) = (&self.history, self.calls(None));
        let states = pace.map(0..self.joined() as Row, |row| Ok(history.state(row)))?;
        let mut equals_seen = collected(repeat_n(0, self.policy().precedences() as usize))?;
        let positions = pace.map(states.iter().enumerate(), |(row, &state)| {
            if state != State::Waiting {
                return Ok(-1);
            }
            let precedence = self.patient_at(row as Row).precedence;
            let rank = self.line.count_before(precedence) + equals_seen[precedence as usize];
            equals_seen[precedence as usize] += 1;
            Ok(calls.map_or(rank, |calls| calls.position(rank)).into())
        })?;
        Ok(Table {
            days: &history.days,
            names: &history.names,
            ahead: &history.ahead,
            overtaken: self.overtaken(pace)?,
            states,
            positions,
            flags: &history.flags.0,
            times: self.clock.map(|_| self.times(pace)).transpose()?,
            has_had_no_shows: history.diary.iter().any(|e| e.change.states().1 == State::NoShow),
        })
    }

    fn times(&self, pace: &Pace) -> Result<[Vec<Option<Time>>; 2]> {
        let history = &self.history;
        let came = pace.map(0..self.joined(), |row| Ok(history.arrivals.get(row)))?;
        let mut went = collected(repeat_n(None, self.joined()))?;
        for (at, entry) in history.diary.iter().enumerate() {
            let (went, time) = (&mut went[entry.row as usize], history.diary_times.get(at));
            *went = match entry.change {
                Change::Recalled => None,
                Change::Vanished => went.or(time),
                _ => time,
            };
            pace.advance(1)?;
        }
        Ok([came, went])
    }

    /// By group, over everyone who ever joined.
    pub fn totals(&self, pace: &Pace) -> Result<Vec<GroupTotals>> {
        let mut totals = vec![GroupTotals::default(); self.policy().groups().len()];
        for ((row, &ahead), overtaken) in (0..).zip(&self.history.ahead).zip(self.overtaken(pace)?)
        {
            let patient = self.patient_at(row);
            let group = &mut totals[usize::from(patient.group)];
            group.count += 1;
            group.age += u64::from(patient.years);
            group.ahead += u64::from(ahead);
            group.max_ahead = group.max_ahead.max(ahead);
            group.overtaken += u64::from(overtaken);
            group.max_overtaken = group.max_overtaken.max(overtaken);
            pace.advance(1)?;
        }
        Ok(totals)
    }
}
