//! Everyone who ever joined a queue, by ticket.

use std::sync::Arc;

use super::{Group, Key};
use crate::calendar::Day;

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Ticket {
    /// From 1, by arrival.
    pub number: u32,
    pub name: Option<Arc<str>>,
    pub born: Day,
    pub age: u8,
    pub group: Group,
    /// How many were ahead on joining.
    pub ahead: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Waiting,
    Served,
    Left,
}

impl State {
    pub const NAMES: [&str; 3] = ["waiting", "served", "left"];
}

/// Packed: five bytes a ticket where alignment would take eight.
#[derive(Clone, Copy, PartialEq)]
#[repr(C, packed)]
struct Outcome {
    state: State,
    /// How many had joined when this person went.
    joined: u32,
}

#[derive(Clone, Copy)]
pub struct Departure {
    pub ticket: u32,
    pub state: State,
    pub joined: u32,
}

/// Columns indexed by `ticket`, which inside the crate counts from 0.
#[derive(Clone, Default, PartialEq)]
pub struct History {
    pub keys: Vec<Key>,
    pub ahead: Vec<u32>,
    /// Only the named, by ticket, so that the unnamed cost nothing.
    pub names: Vec<(u32, Arc<str>)>,
    /// Only as far as the last ticket that went, so that joining need not touch it.
    outcomes: Vec<Outcome>,
}

impl History {
    pub fn joined(&self) -> usize {
        self.keys.len()
    }

    pub fn name(&self, ticket: u32) -> Option<Arc<str>> {
        let found = self.names.binary_search_by_key(&ticket, |&(named, _)| named).ok()?;
        Some(self.names[found].1.clone())
    }

    #[inline]
    pub fn state(&self, ticket: u32) -> State {
        self.outcomes.get(ticket as usize).map_or(State::Waiting, |outcome| outcome.state)
    }

    pub fn record(&mut self, Departure { ticket, state, joined }: Departure) {
        if self.outcomes.len() <= ticket as usize {
            self.outcomes.resize(ticket as usize + 1, Outcome { state: State::Waiting, joined: 0 });
        }
        self.outcomes[ticket as usize] = Outcome { state, joined };
    }

    /// By ticket.
    pub fn departures(&self) -> impl Iterator<Item = Departure> {
        let all = self.outcomes.iter().enumerate();
        all.map(|(ticket, &Outcome { state, joined })| Departure {
            ticket: ticket as u32,
            state,
            joined,
        })
        .filter(|departure| departure.state != State::Waiting)
    }
}
