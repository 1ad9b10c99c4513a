//! The live queue. Each operation on one person is O(log n), amortised.
//!
//! A change is checked by a method that only reads, so that a refusal copies and alters nothing.
//!
//! A person's *rank* is their index by precedence and arrival, and their *position* is their index
//! in the order of calls. The two differ only when calls alternate.

use std::sync::Arc;

use smol_str::SmolStr;

use super::cycle::Calls;
use super::history::History;
use super::lanes::SortKey;
use super::line::Line;
use super::{Ages, Change, Cycle, Flags, Policy, Precedence, Row, State, Ticket};
use crate::calendar::Day;
use crate::clock::{Moment, Span, Time};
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
        let days = history.days[row as usize];
        let flags = history.flags_now(row);
        Self::new(days, flags, ages, policy).expect("whoever joined has a group")
    }
}

/// What decides how much memory is needed for people who are about to join.
pub(super) struct Newcomers {
    pub count: usize,
    /// How many of them have a name.
    pub named: usize,
    pub has_flags: bool,
    pub has_times: bool,
}

pub struct Queue {
    ages: Ages,
    policy: Arc<Policy>,
    pub(super) history: History,
    pub(super) line: Line,
    pub(super) cycle: Option<Cycle>,
    /// The cycle before any call.
    pub(super) first_cycle: Option<Cycle>,
    /// False for the stand-in that a subclass holds until it gives its day.
    has_day: bool,
    /// The latest time given.
    pub(super) clock: Option<Time>,
    /// The offset from UTC of the first time given, on whose clock all the others are put.
    pub(super) zone: Option<Span>,
    /// How many are in each of [`State::NAMES`].
    pub(super) tally: [usize; 4],
}

impl Queue {
    pub fn new(day: Day, policy: Arc<Policy>) -> Result<Self> {
        Ok(Self {
            ages: Ages::on(day)?,
            cycle: policy.cycle(),
            first_cycle: policy.cycle(),
            has_day: true,
            policy,
            history: History::default(),
            line: Line::Short(Vec::new()),
            clock: None,
            zone: None,
            tally: [0; 4],
        })
    }

    pub fn without_a_day() -> Result<Self> {
        Ok(Self { has_day: false, ..Self::new(Day::FIRST, Arc::new(Policy::fifo()?))? })
    }

    /// Returns the queue, unless it is from [`Self::without_a_day`].
    #[inline(always)]
    pub fn opened(&self) -> Result<&Self> {
        if self.has_day {
            return Ok(self);
        }
        Err(refusal!(
            "this queue has no service day; a subclass's __init__ must pass the day to \
             super().__init__"
        ))
    }

    /// Makes the cycle of alternating calls start part of the way through.
    pub fn start_at_turn(&mut self, turn: u32) -> Result<()> {
        match self.first_cycle {
            Some(cycle) if self.joined() == 0 => {
                self.first_cycle = Some(cycle.at_turn(turn)?);
                self.cycle = self.first_cycle;
                Ok(())
            }
            _ => Err(refusal!("only a new queue whose calls alternate can start at a turn")),
        }
    }

    #[inline]
    pub fn ages(&self) -> &Ages {
        &self.ages
    }

    #[inline]
    pub fn policy(&self) -> &Arc<Policy> {
        &self.policy
    }

    /// The cycle of alternating calls, if there is one, after the calls made so far.
    pub fn cycle(&self) -> Option<Cycle> {
        self.cycle
    }

    pub fn clock(&self) -> Option<Time> {
        self.clock
    }

    pub fn zone(&self) -> Option<Span> {
        self.zone
    }

    /// Notes the offset of a time that it has taken. Only the first counts.
    #[inline]
    pub fn note_zone(&mut self, offset: Option<Span>) {
        self.zone = self.zone.or(offset);
    }

    /// How many have ever joined.
    #[inline]
    pub fn joined(&self) -> usize {
        self.history.joined()
    }

    pub fn tally(&self) -> [usize; 4] {
        self.tally
    }

    #[inline(always)]
    pub fn newcomer(&self, born: Day, flags: Flags) -> Result<Patient> {
        self.opened()?.patient(self.ages.days(born)?, flags)
    }

    #[inline(always)]
    pub fn patient(&self, days: u16, flags: Flags) -> Result<Patient> {
        Patient::new(days, flags, &self.ages, &self.policy)
    }

    pub fn arrival(&self, row: Row) -> Option<Time> {
        self.history.arrivals.get(row as usize)
    }

    #[inline(always)]
    pub fn patient_at(&self, row: Row) -> Patient {
        Patient::at(row, &self.history, &self.ages, &self.policy)
    }

    /// A moment as the next time of this queue.
    pub fn time(&self, moment: Moment) -> Result<Time> {
        self.checked_time(moment.on(self.ages.day(), self.clock, self.zone)?, self.clock)
    }

    /// Refuses a time before `latest`, or on another day. A night may run past midnight.
    pub(super) fn checked_time(&self, time: Time, latest: Option<Time>) -> Result<Time> {
        let day = self.ages.day();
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

    /// The order of the calls to come, if calls alternate.
    #[inline(always)]
    pub(super) fn calls(&self) -> Option<Calls> {
        let cycle = self.cycle?;
        let uppers = self.line.count_before(self.policy.first_lower());
        Some(cycle.over(uppers, self.size() as u32 - uppers))
    }

    #[inline(always)]
    fn position_of_rank(&self, rank: u32) -> u32 {
        self.calls().map_or(rank, |calls| calls.position(rank))
    }

    /// How many would be ahead of a newcomer.
    pub fn ahead(&self, patient: Patient) -> u32 {
        let rank = self.line.count_before(patient.precedence + 1);
        match self.calls() {
            Some(calls) => calls.with_newcomer(self.policy.side(patient.precedence)).position(rank),
            None => rank,
        }
    }

    /// Adds a newcomer, and returns their row. `at` must come from [`Self::time`].
    #[inline(always)]
    pub fn join(
        &mut self,
        patient: Patient,
        name: Option<SmolStr>,
        at: Option<Time>,
    ) -> Result<Row> {
        self.reserve(Newcomers {
            count: 1,
            named: if name.is_some() { 1 } else { 0 },
            has_flags: patient.flags != 0,
            has_times: at.is_some(),
        })?;
        let row = self.joined() as Row;
        self.admit(patient, at);
        if let Some(name) = name {
            self.history.names.push((row, name));
        }
        Ok(row)
    }

    #[inline(always)]
    pub(super) fn reserve(&mut self, newcomers: Newcomers) -> Result<()> {
        let Newcomers { count, named, has_flags, has_times } = newcomers;
        let total = self.joined().saturating_add(count);
        if total > MAX_TICKETS {
            return Err(refusal!("{total} people are past the limit of {MAX_TICKETS} in a queue"));
        }
        let history = &mut self.history;
        history.days.try_reserve(count)?;
        history.ahead.try_reserve(count)?;
        if named > 0 {
            history.names.try_reserve(named)?;
        }
        if has_flags {
            history.flags.reserve(total, self.policy.flag_names().len())?;
        }
        if has_times {
            history.arrivals.reserve(total)?;
        }
        self.line.reserve(count, self.policy.precedences())
    }

    /// Adds a newcomer for whom memory has been reserved, and returns how many are ahead of them.
    #[inline(always)]
    pub(super) fn admit(&mut self, patient: Patient, at: Option<Time>) -> u32 {
        let row = self.joined();
        let rank = self.line.add(SortKey { precedence: patient.precedence, row: row as Row });
        self.tally[State::Waiting as usize] += 1;
        let ahead = self.position_of_rank(rank);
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
    pub(super) fn sort_key(&self, row: Row) -> SortKey {
        SortKey { precedence: self.patient_at(row).precedence, row }
    }

    /// How many are ahead of someone who waits. Must be caught up.
    pub fn position(&self, row: Row) -> u32 {
        self.position_of_rank(self.line.rank(self.sort_key(row)))
    }

    /// How many of each group are ahead of someone who waits. Must be caught up.
    pub fn ahead_by_group(&self, row: Row) -> Vec<u32> {
        let position = self.position(row);
        // Every group but the last is on the upper side, whose people are called in order of rank.
        let most_uppers = self.calls().map_or(position, |calls| calls.uppers_among(position));
        let mut by_group = Vec::new();
        let mut counted = 0;
        for next_band in &self.policy.bands()[1..] {
            let through_this_group = self.line.count_before(next_band.first).min(most_uppers);
            by_group.push(through_this_group - counted);
            counted = through_this_group;
        }
        by_group.push(position - counted);
        by_group
    }

    /// Who is at that position. Must be caught up.
    #[inline]
    pub fn row_at(&self, position: usize) -> Option<Row> {
        if position >= self.size() {
            return None;
        }
        let position = position as u32;
        let rank = self.calls().map_or(position, |calls| calls.rank(position));
        Some(self.line.find(rank))
    }

    /// Who is next, and the change that serves them. Must be caught up.
    #[inline]
    pub fn next_call(&self) -> Option<(Row, Change)> {
        let row = self.row_at(0)?;
        if let Some(cycle) = self.cycle
            && cycle.side() == self.policy.side(self.patient_at(row).precedence)
        {
            return Some((row, Change::ServedInTurn));
        }
        Some((row, Change::Served))
    }

    /// Whether this queue gave out that ticket. One from before an update has the old group.
    #[inline]
    pub fn has_issued(&self, row: Row, held: &Ticket) -> bool {
        let own = self.ticket(row);
        *held == own
            || self.history.latest_flags.contains_key(&row)
                && *held == Ticket { group: held.group.clone(), ..own }
    }

    #[inline]
    pub fn ticket(&self, row: Row) -> Ticket {
        let mut ticket = Ticket::BLANK;
        self.write_ticket(row, self.patient_at(row), &mut ticket);
        ticket
    }

    /// Writes the ticket of the patient in that row over another. Moving a whole ticket just after
    /// making it stalls the processor, for a twentieth of a call.
    #[inline(always)]
    pub fn write_ticket(&self, row: Row, patient: Patient, ticket: &mut Ticket) {
        ticket.number = row + 1;
        match self.history.name(row) {
            Some(name) => ticket.name = Some(name.clone()),
            None => ticket.name = None,
        }
        ticket.born = self.ages.born(patient.days);
        ticket.age = patient.years;
        ticket.group = self.policy.groups()[usize::from(patient.group)].name.clone();
        ticket.ahead = self.history.ahead[row as usize];
    }
}

impl InOrder for Queue {
    type Item = Ticket;

    #[inline]
    fn size(&self) -> usize {
        self.tally[State::Waiting as usize]
    }

    #[inline]
    fn is_caught_up(&self) -> bool {
        self.line.is_caught_up(self.joined())
    }

    fn catch_up(&mut self) -> Result<()> {
        let Self { ages, policy, history, line, .. } = self;
        line.catch_up(history.joined(), policy.precedences(), |row| {
            let precedence = Patient::at(row, history, ages, policy).precedence;
            (precedence, history.state(row) == State::Waiting)
        })
    }

    fn get(&self, position: usize) -> Option<Ticket> {
        self.row_at(position).map(|row| self.ticket(row))
    }
}

impl PartialEq for Queue {
    fn eq(&self, other: &Self) -> bool {
        self.ages.day() == other.ages.day()
            && self.policy == other.policy
            && self.first_cycle == other.first_cycle
            && self.history == other.history
    }
}

impl TryClone for Queue {
    fn try_clone(&self) -> Result<Self> {
        Ok(Self {
            ages: self.ages.clone(),
            policy: self.policy.clone(),
            history: self.history.try_clone()?,
            line: self.line.try_clone()?,
            ..*self
        })
    }
}
