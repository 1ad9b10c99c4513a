//! The stateful queue. Each operation on one person is O(log n), amortised.

use std::sync::Arc;

use super::history::{Departure, History};
use super::index::Index;
use super::{BLOCK, Key, Rule, State, Ticket};
use crate::error::{Result, refusal};
use crate::fenwick::Fenwick;
use crate::pace::Pace;
use crate::ranked::InOrder;

pub const MAX_TICKETS: usize = u32::MAX as usize;

/// Refuses more people than one queue can number.
#[inline]
pub fn check_room(people: usize) -> Result<()> {
    if people > MAX_TICKETS {
        return Err(refusal!("{people} people are past the limit of {MAX_TICKETS} in a queue"));
    }
    Ok(())
}

/// Fills `ahead` with how many each person finds ahead on joining an empty queue.
pub fn ranks(keys: &[Key], ahead: &mut [i64], pace: &Pace) -> Result<()> {
    rank_in_blocks(&mut Fenwick::new(), keys, ahead, pace, |_| ())
}

fn rank_in_blocks(
    waiting: &mut Fenwick,
    keys: &[Key],
    ahead: &mut [i64],
    pace: &Pace,
    mut keep: impl FnMut(&[i64]),
) -> Result<()> {
    for (keys, ahead) in keys.chunks(BLOCK).zip(ahead.chunks_mut(BLOCK)) {
        waiting.add_all(keys, ahead);
        keep(&ahead[..keys.len()]);
        pace.advance(keys.len())?;
    }
    Ok(())
}

#[derive(Clone)]
pub struct Queue {
    rule: Rule,
    pub(super) history: History,
    /// The keys of those who wait.
    pub(super) waiting: Fenwick,
    /// Built when first needed: keeping it up to date would add cache misses to every join.
    index: Index,
    /// The index knows the tickets before this one.
    indexed: usize,
    served: usize,
    left: usize,
}

impl Queue {
    pub fn new(rule: Rule) -> Self {
        let (history, waiting, index) = (History::default(), Fenwick::new(), Index::default());
        Self { rule, history, waiting, index, indexed: 0, served: 0, left: 0 }
    }

    #[inline]
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    pub fn joined(&self) -> usize {
        self.history.joined()
    }

    /// How many are in each [`State`].
    pub fn tally(&self) -> [usize; 3] {
        [self.size(), self.served, self.left]
    }

    /// How many would be ahead of a newcomer.
    pub fn ahead(&self, key: Key) -> u32 {
        self.waiting.count_through(key)
    }

    #[inline(always)]
    pub fn join(&mut self, key: Key, name: Option<Arc<str>>) -> Result<Ticket> {
        self.reserve(1)?;
        let (ticket, ahead) = (self.joined() as u32, self.waiting.add(key));
        self.history.keys.push(key);
        self.history.ahead.push(ahead);
        if let Some(name) = &name {
            self.history.names.push((ticket, name.clone()));
        }
        Ok(self.describe(ticket, key, ahead, name))
    }

    /// Joins everyone and fills `ahead`; `names` may be empty. Only an interruption leaves the
    /// queue half changed, so interruptible work is done on a copy.
    pub fn join_many(
        &mut self,
        keys: &[Key],
        names: &[Option<Arc<str>>],
        ahead: &mut [i64],
        pace: &Pace,
    ) -> Result<()> {
        self.reserve(keys.len())?;
        self.history.names.try_reserve(names.iter().flatten().count())?;
        for (ticket, name) in (self.joined()..).zip(names) {
            self.history.names.extend(name.clone().map(|name| (ticket as u32, name)));
            pace.advance(1)?;
        }
        self.history.keys.extend_from_slice(keys);
        let keep = |counts: &[i64]| self.history.ahead.extend(counts.iter().map(|&n| n as u32));
        rank_in_blocks(&mut self.waiting, keys, ahead, pace, keep)
    }

    #[inline(always)]
    fn reserve(&mut self, people: usize) -> Result<()> {
        check_room(self.joined().saturating_add(people))?;
        self.history.keys.try_reserve(people)?;
        Ok(self.history.ahead.try_reserve(people)?)
    }

    /// The ticket of that number, if it is waiting.
    pub fn waiting_ticket(&self, number: u32) -> Option<Ticket> {
        let ticket = number.checked_sub(1).filter(|&ticket| (ticket as usize) < self.joined())?;
        (self.history.state(ticket) == State::Waiting).then(|| self.ticket(ticket))
    }

    /// How many are ahead of a ticket that is waiting. Must be caught up.
    pub fn position(&self, number: u32) -> u32 {
        let key = self.history.keys[number as usize - 1];
        self.waiting.count_before(key) + self.index.lane(key).rank(number - 1)
    }

    /// [`Self::position`], split by group.
    pub fn ahead_by_group(&self, number: u32) -> [u32; 3] {
        let position = self.position(number);
        let [children, preferred] =
            self.rule.group_starts().map(|key| self.waiting.count_before(key).min(position));
        [children, preferred - children, position - preferred]
    }

    pub fn serve(&mut self) -> Option<Ticket> {
        self.index_through(self.joined());
        let first = self.get(0)?;
        self.depart(first.number - 1, State::Served);
        Some(first)
    }

    /// The ticket must be waiting.
    pub fn leave(&mut self, number: u32) {
        self.depart(number - 1, State::Left);
    }

    pub(super) fn depart(&mut self, ticket: u32, state: State) {
        let key = self.history.keys[ticket as usize];
        self.history.record(Departure { ticket, state, joined: self.joined() as u32 });
        self.waiting.remove(key);
        if (ticket as usize) < self.indexed {
            self.index.lane_mut(key).remove(ticket);
        }
        *if state == State::Served { &mut self.served } else { &mut self.left } += 1;
    }

    fn index_through(&mut self, end: usize) {
        for ticket in self.indexed..end {
            if self.history.state(ticket as u32) == State::Waiting {
                self.index.lane_mut(self.history.keys[ticket]).push(ticket as u32);
            }
        }
        self.indexed = end;
    }

    fn ticket(&self, ticket: u32) -> Ticket {
        let (history, row) = (&self.history, ticket as usize);
        self.describe(ticket, history.keys[row], history.ahead[row], history.name(ticket))
    }

    #[inline]
    fn describe(&self, ticket: u32, key: Key, ahead: u32, name: Option<Arc<str>>) -> Ticket {
        let (born, age, group) = (self.rule.born(key), self.rule.age(key), self.rule.group(key));
        Ticket { number: ticket + 1, name, born, age, group, ahead }
    }
}

impl InOrder for Queue {
    type Record = Ticket;

    fn size(&self) -> usize {
        self.joined() - self.served - self.left
    }

    fn is_caught_up(&self) -> bool {
        self.indexed == self.joined()
    }

    fn catch_up(&mut self) {
        self.index_through(self.joined().min(self.indexed + 8 * Pace::STRIDE));
    }

    fn get(&self, rank: usize) -> Option<Ticket> {
        if rank >= self.size() {
            return None;
        }
        let (key, within) = self.waiting.find(rank as u32);
        let ticket = self.index.lane(key).find(within);
        Some(self.ticket(ticket))
    }
}

impl PartialEq for Queue {
    fn eq(&self, other: &Self) -> bool {
        self.rule == other.rule && self.history == other.history
    }
}
