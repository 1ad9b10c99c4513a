//! The live queue. Each operation on one person is O(log n), amortised.
//!
//! A change is checked by a method that only reads, so that a refusal copies and alters nothing.

use std::sync::Arc;

use super::cycle::Calls;
use super::history::{Entry, History};
use super::line::{Line, Spot};
use super::{Ages, Change, Cycle, Flags, Policy, Precedence, Row, Side, State, Ticket};
use crate::calendar::Day;
use crate::clock::{Moment, Time};
use crate::error::{Result, refusal};
use crate::memory::TryClone;
use crate::ranked::InOrder;

pub const MAX_TICKETS: usize = u32::MAX as usize;

/// Someone for whom the queue's policy has a group.
#[derive(Clone, Copy)]
pub struct Patient {
    pub days: u16,
    pub years: u8,
    pub flags: Flags,
    pub group: u8,
    pub precedence: Precedence,
}

impl Patient {
    #[inline(always)]
    fn new(days: u16, flags: Flags, ages: &Ages, policy: &Policy) -> Result<Self> {
        let years = ages.years(days);
        let group = policy.group(Some(years), flags)?;
        Ok(Self { days, years, flags, group, precedence: policy.precedence(group, days) })
    }

    #[inline(always)]
    fn at(row: Row, history: &History, ages: &Ages, policy: &Policy) -> Self {
        let (days, flags) = (history.days[row as usize], history.flags.get(row as usize));
        Self::new(days, flags, ages, policy).expect("whoever joined has a group")
    }
}

pub struct Queue {
    ages: Ages,
    policy: Arc<Policy>,
    pub(super) history: History,
    pub(super) line: Line,
    cycle: Option<Cycle>,
    /// The latest time given.
    pub(super) clock: Option<Time>,
    /// How many are in each [`State`].
    pub(super) tally: [usize; 4],
}

impl Queue {
    pub fn new(day: Day, policy: Arc<Policy>) -> Result<Self> {
        let (ages, history, line) = (Ages::on(day)?, History::default(), Line::Short(Vec::new()));
        Ok(Self { ages, cycle: policy.cycle(), policy, history, line, clock: None, tally: [0; 4] })
    }

    #[inline]
    pub fn ages(&self) -> &Ages {
        &self.ages
    }

    #[inline]
    pub fn policy(&self) -> &Arc<Policy> {
        &self.policy
    }

    /// As it stands.
    pub fn cycle(&self) -> Option<Cycle> {
        self.cycle
    }

    pub fn clock(&self) -> Option<Time> {
        self.clock
    }

    #[inline]
    pub fn joined(&self) -> usize {
        self.history.joined()
    }

    pub fn tally(&self) -> [usize; 4] {
        self.tally
    }

    #[inline(always)]
    pub fn newcomer(&self, born: Day, flags: Flags) -> Result<Patient> {
        self.patient(self.ages.days(born)?, flags)
    }

    #[inline(always)]
    pub fn patient(&self, days: u16, flags: Flags) -> Result<Patient> {
        Patient::new(days, flags, &self.ages, &self.policy)
    }

    #[inline(always)]
    pub fn patient_at(&self, row: Row) -> Patient {
        Patient::at(row, &self.history, &self.ages, &self.policy)
    }

    /// A moment as a time of this queue, no earlier than `latest`. A night may run past midnight.
    pub fn time(&self, moment: Moment, latest: Option<Time>) -> Result<Time> {
        let day = self.ages.day();
        let time = moment.on(day)?;
        if !(day.0..=day.0 + 1).contains(&time.day().0) {
            return Err(refusal!("the time {time} is not on the service day, {day}, or the next"));
        }
        match latest {
            Some(latest) if time < latest => {
                Err(refusal!("the time {time} is before {latest}, and times never run backwards"))
            }
            _ => Ok(time),
        }
    }

    /// The order of calls under alternation, counting a newcomer of that side.
    #[inline(always)]
    pub(super) fn calls(&self, newcomer: Option<Side>) -> Option<Calls> {
        let (cycle, is) = (self.cycle?, |side| u32::from(newcomer == Some(side)));
        let uppers = self.line.count_before(self.policy.first_lower());
        Some(cycle.over(uppers + is(Side::Upper), self.size() as u32 - uppers + is(Side::Lower)))
    }

    /// How many would be ahead of a newcomer.
    pub fn ahead(&self, patient: Patient) -> u32 {
        let rank = self.line.count_before(patient.precedence + 1);
        let calls = self.calls(Some(self.policy.side(patient.precedence)));
        calls.map_or(rank, |calls| calls.position(rank))
    }

    /// `at` comes from [`Self::time`].
    #[inline(always)]
    pub fn join(
        &mut self,
        patient: Patient,
        name: Option<Arc<str>>,
        at: Option<Time>,
    ) -> Result<Ticket> {
        self.reserve(1, usize::from(name.is_some()), patient.flags != 0, at.is_some())?;
        let (row, ahead) = (self.joined() as Row, self.admit(patient, at));
        if let Some(name) = &name {
            self.history.names.push((row, name.clone()));
        }
        Ok(self.describe(row, patient, ahead, name))
    }

    #[inline(always)]
    pub(super) fn reserve(
        &mut self,
        people: usize,
        names: usize,
        flags: bool,
        times: bool,
    ) -> Result<()> {
        let (end, history) = (self.joined().saturating_add(people), &mut self.history);
        if end > MAX_TICKETS {
            return Err(refusal!("{end} people are past the limit of {MAX_TICKETS} in a queue"));
        }
        history.days.try_reserve(people)?;
        history.ahead.try_reserve(people)?;
        if names > 0 {
            history.names.try_reserve(names)?;
        }
        if flags {
            history.flags.reserve(end)?;
        }
        if times {
            history.arrivals.reserve(end)?;
        }
        self.line.reserve(people, self.policy.precedences())
    }

    /// Needs its room reserved. Returns how many are ahead.
    #[inline(always)]
    pub(super) fn admit(&mut self, patient: Patient, at: Option<Time>) -> u32 {
        let row = self.joined();
        let rank = self.line.add((patient.precedence, row as Row));
        self.tally[State::Waiting as usize] += 1;
        let ahead = self.calls(None).map_or(rank, |calls| calls.position(rank));
        self.history.days.push(patient.days);
        self.history.ahead.push(ahead);
        if patient.flags != 0 {
            self.history.flags.set(row, patient.flags);
        }
        if at.is_some() {
            self.history.arrivals.set(row, at);
            self.clock = at;
        }
        ahead
    }

    /// The row of that ticket number, and its state.
    #[inline]
    pub fn look_up(&self, number: u32) -> Option<(Row, State)> {
        let row = number.checked_sub(1).filter(|&row| (row as usize) < self.joined())?;
        Some((row, self.history.state(row)))
    }

    #[inline]
    fn spot(&self, row: Row) -> Spot {
        (self.patient_at(row).precedence, row)
    }

    /// How many are ahead of someone who waits. Must be caught up.
    pub fn position(&self, row: Row) -> u32 {
        let rank = self.line.rank(self.spot(row));
        self.calls(None).map_or(rank, |calls| calls.position(rank))
    }

    /// [`Self::position`], split by group.
    pub fn ahead_by_group(&self, row: Row) -> Vec<u32> {
        let position = self.position(row);
        let uppers = self.calls(None).map_or(position, |calls| calls.uppers_among(position));
        let ends = self.policy.bands()[1..].iter().map(|band| self.line.count_before(band.first));
        let ends = ends.map(|end| end.min(uppers)).chain([position]);
        ends.scan(0, |start, end| Some(end - std::mem::replace(start, end))).collect()
    }

    /// Who is at that position. Must be caught up.
    #[inline]
    pub fn row_at(&self, position: usize) -> Option<Row> {
        let position = (position < self.size()).then_some(position as u32)?;
        Some(self.line.find(self.calls(None).map_or(position, |calls| calls.rank(position))))
    }

    /// Who is next, and the change that serves them. Must be caught up.
    #[inline]
    pub fn next_call(&self) -> Option<(Row, Change)> {
        let row = self.row_at(0)?;
        let in_turn = self.cycle.is_some_and(|c| c.side() == self.policy.side(self.spot(row).0));
        Some((row, if in_turn { Change::ServedInTurn } else { Change::Served }))
    }

    /// The person must be in the state that the change starts from; `at` comes from [`Self::time`].
    #[inline]
    pub fn apply(&mut self, row: Row, change: Change, at: Option<Time>) -> Result<()> {
        let (spot, (before, after)) = (self.spot(row), change.states());
        let history = &mut self.history;
        let (entry, joined) = (history.diary.len(), history.joined() as u32);
        history.diary.try_reserve(1)?;
        history.diary_times.reserve(if at.is_some() { entry + 1 } else { 0 })?;
        history.states.reserve(row as usize + 1)?;
        if after == State::Waiting {
            self.line.reserve(1, self.policy.precedences())?;
            self.line.add(spot);
        } else if before == State::Waiting {
            self.line.remove(spot);
        }
        history.diary.push(Entry { row, joined, change });
        history.diary_times.set(entry, at);
        history.states.set(row as usize, after);
        self.tally[before as usize] -= 1;
        self.tally[after as usize] += 1;
        self.clock = at.or(self.clock);
        if let (Change::ServedInTurn, Some(cycle)) = (change, &mut self.cycle) {
            cycle.advance();
        }
        Ok(())
    }

    #[inline]
    pub fn ticket(&self, row: Row) -> Ticket {
        let history = &self.history;
        self.describe(row, self.patient_at(row), history.ahead[row as usize], history.name(row))
    }

    #[inline(always)]
    fn describe(&self, row: Row, patient: Patient, ahead: u32, name: Option<Arc<str>>) -> Ticket {
        let group = self.policy.groups()[usize::from(patient.group)].name.clone();
        let (born, age) = (self.ages.born(patient.days), patient.years);
        Ticket { number: row + 1, name, born, age, group, ahead }
    }
}

impl InOrder for Queue {
    type Record = Ticket;

    #[inline]
    fn size(&self) -> usize {
        self.tally[State::Waiting as usize]
    }

    #[inline]
    fn is_caught_up(&self) -> bool {
        self.line.knows(self.joined())
    }

    fn catch_up(&mut self) -> Result<()> {
        let Self { ages, policy, history, line, .. } = self;
        line.fill_lanes(history.joined(), policy.precedences(), |row| {
            (
                Patient::at(row, history, ages, policy).precedence,
                history.state(row) == State::Waiting,
            )
        })
    }

    fn get(&self, position: usize) -> Option<Ticket> {
        self.row_at(position).map(|row| self.ticket(row))
    }
}

impl PartialEq for Queue {
    fn eq(&self, other: &Self) -> bool {
        (self.ages.day(), &self.policy, &self.history)
            == (other.ages.day(), &other.policy, &other.history)
    }
}

impl TryClone for Queue {
    fn try_clone(&self) -> Result<Self> {
        let (history, line) = (self.history.try_clone()?, self.line.try_clone()?);
        Ok(Self { ages: self.ages.clone(), policy: self.policy.clone(), history, line, ..*self })
    }
}
