//! What happens to someone after they join. Each change is written in the queue's diary.

use super::history::Entry;
use super::lanes::SortKey;
use super::{Change, Desk, Flags, Patient, Queue, Row, State};
use crate::clock::Time;
use crate::error::Result;

impl Queue {
    /// The person must be in the state that the change starts from, and `at` must come from
    /// [`Self::time`]. An update has a method of its own.
    #[inline]
    pub fn apply(&mut self, row: Row, change: Change, at: Option<Time>) -> Result<()> {
        let key = self.sort_key(row);
        let (before, after) = change.states();
        // Whatever can fail comes before the first change.
        self.reserve_entry(at)?;
        self.history.states.reserve(row as usize + 1)?;
        if after == State::Waiting {
            self.line.put_back(key, self.policy().precedences())?;
        }
        if before == State::Waiting {
            self.line.remove(key);
        }
        self.write_entry(row, change, at);
        self.history.states.set(row as usize, after);
        self.tally[before.shown()] -= 1;
        self.tally[after.shown()] += 1;
        if let (Change::ServedInTurn, Some(cycle)) = (change, &mut self.cycle) {
            cycle.advance();
        }
        Ok(())
    }

    /// [`Self::apply`] for a change that may serve someone at a desk.
    #[inline(always)]
    pub fn call_to(
        &mut self,
        desk: Option<Desk>,
        row: Row,
        change: Change,
        at: Option<Time>,
    ) -> Result<()> {
        let Some(desk) = desk else { return self.apply(row, change, at) };
        let entry = self.history.diary.len();
        self.history.desks.try_reserve(1)?;
        self.apply(row, change, at)?;
        self.history.desks.push((entry, desk));
        Ok(())
    }

    /// The same person with other flags. Refuses flags that leave them with no group.
    pub fn with_flags(&self, row: Row, flags: Flags) -> Result<Patient> {
        self.patient(self.history.days[row as usize], flags)
    }

    /// Replaces someone who waits by what [`Self::with_flags`] made of them.
    pub fn update(&mut self, row: Row, patient: Patient, at: Option<Time>) -> Result<()> {
        let old_key = self.sort_key(row);
        let new_key = SortKey { precedence: patient.precedence, row };
        self.reserve_entry(at)?;
        self.history.updates.try_reserve(1)?;
        self.history.latest_flags.try_reserve(1)?;
        if new_key != old_key {
            self.line.put_back(new_key, self.policy().precedences())?;
            self.line.remove(old_key);
        }
        self.write_entry(row, Change::Updated, at);
        self.history.updates.push(patient.flags);
        self.history.latest_flags.insert(row, patient.flags);
        Ok(())
    }

    #[inline(always)]
    fn reserve_entry(&mut self, at: Option<Time>) -> Result<()> {
        let history = &mut self.history;
        history.diary.try_reserve(1)?;
        if at.is_some() {
            history.diary_times.reserve(history.diary.len() + 1)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn write_entry(&mut self, row: Row, change: Change, at: Option<Time>) {
        let history = &mut self.history;
        history.diary_times.set(history.diary.len(), at);
        history.diary.push(Entry { row, joined: history.joined() as u32, change });
        self.clock = at.or(self.clock);
    }
}
