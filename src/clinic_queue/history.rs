//! Everyone who ever joined a queue, and what became of them.

use std::sync::Arc;

use super::{Flags, GroupName};
use crate::calendar::Day;
use crate::clock::Time;
use crate::error::Result;
use crate::memory::{TryClone, copied};

/// A person's place in the history, from 0: their ticket's number less one.
pub type Row = u32;

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Ticket {
    /// From 1, by arrival.
    pub number: u32,
    pub name: Option<Arc<str>>,
    pub born: Day,
    pub age: u8,
    pub group: GroupName,
    /// How many were ahead on joining.
    pub ahead: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Waiting,
    Served,
    Left,
    NoShow,
}

impl State {
    pub const NAMES: [&str; 4] = ["waiting", "served", "left", "no_show"];
}

/// The values are part of the pickle format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Left = 0,
    Served = 1,
    /// Served, and the cycle of alternating calls moved on.
    ServedInTurn = 2,
    /// Called, and absent.
    Skipped = 3,
    /// Taken for served, and then found absent.
    Vanished = 4,
    Recalled = 5,
}

impl Change {
    pub const ALL: [Self; 6] = [
        Self::Left,
        Self::Served,
        Self::ServedInTurn,
        Self::Skipped,
        Self::Vanished,
        Self::Recalled,
    ];

    /// 1, 0 or -1.
    pub fn more_waiting(self) -> i32 {
        let (before, after) = self.states();
        i32::from(after == State::Waiting) - i32::from(before == State::Waiting)
    }

    /// Before and after.
    #[inline]
    pub fn states(self) -> (State, State) {
        match self {
            Self::Left => (State::Waiting, State::Left),
            Self::Served | Self::ServedInTurn => (State::Waiting, State::Served),
            Self::Skipped => (State::Waiting, State::NoShow),
            Self::Vanished => (State::Served, State::NoShow),
            Self::Recalled => (State::NoShow, State::Waiting),
        }
    }
}

/// Packed: nine bytes where alignment would take twelve.
#[derive(Clone, Copy, PartialEq)]
#[repr(C, packed)]
pub struct Entry {
    pub row: Row,
    /// How many had joined by then.
    pub joined: u32,
    pub change: Change,
}

/// A column that ends at the last cell ever set, so that one which is not used costs nothing.
#[derive(Default)]
pub struct Sparse<T>(pub Vec<T>);

impl<T: Copy + Default + PartialEq> Sparse<T> {
    #[inline]
    pub fn get(&self, at: usize) -> T {
        self.0.get(at).copied().unwrap_or_default()
    }

    /// Makes room to set the cells before `end`.
    #[inline]
    pub fn reserve(&mut self, end: usize) -> Result<()> {
        Ok(self.0.try_reserve(end.saturating_sub(self.0.len()))?)
    }

    #[inline]
    pub fn set(&mut self, at: usize, value: T) {
        if let Some(cell) = self.0.get_mut(at) {
            *cell = value;
        } else if value != T::default() {
            self.0.resize(at, T::default());
            self.0.push(value);
        }
    }
}

/// Columns by row, and a diary of changes.
#[derive(Default)]
pub struct History {
    /// Each person's age in days.
    pub days: Vec<u16>,
    pub ahead: Vec<u32>,
    /// Only the named, so that the unnamed cost nothing.
    pub names: Vec<(Row, Arc<str>)>,
    pub flags: Sparse<Flags>,
    pub arrivals: Sparse<Option<Time>>,
    pub states: Sparse<State>,
    pub diary: Vec<Entry>,
    pub diary_times: Sparse<Option<Time>>,
}

/// One thing that happened.
pub enum Step {
    Joined(Row),
    Changed(Row, Change),
}

impl History {
    #[inline]
    pub fn joined(&self) -> usize {
        self.days.len()
    }

    #[inline]
    pub fn name(&self, row: Row) -> Option<Arc<str>> {
        let found = self.names.binary_search_by_key(&row, |&(named, _)| named).ok()?;
        Some(self.names[found].1.clone())
    }

    #[inline]
    pub fn state(&self, row: Row) -> State {
        self.states.get(row as usize)
    }

    /// Everything, in the order in which it happened.
    #[inline]
    pub fn retell(&self, mut listen: impl FnMut(Step) -> Result<()>) -> Result<()> {
        let mut told = 0;
        for &Entry { row, joined, change } in &self.diary {
            (told..joined).try_for_each(|row| listen(Step::Joined(row)))?;
            told = joined;
            listen(Step::Changed(row, change))?;
        }
        (told..self.joined() as Row).try_for_each(|row| listen(Step::Joined(row)))
    }

    /// The same whatever the order in which different people went between two arrivals, which
    /// changes no result and which a pickle of format 1 does not hold.
    fn diary_digest(&self) -> u128 {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        let hash = |(at, &Entry { row, joined, change }): (usize, &Entry)| {
            let time = self.diary_times.get(at).map(|time| time.micros().to_bits());
            let half = |salt: u8| {
                let entry = (salt, row, joined, change as u8, time);
                u128::from(BuildHasherDefault::<DefaultHasher>::new().hash_one(entry))
            };
            half(0) << 64 | half(1)
        };
        self.diary.iter().enumerate().map(hash).fold(0, u128::wrapping_add)
    }
}

impl PartialEq for History {
    fn eq(&self, other: &Self) -> bool {
        let same_diary = || self.diary == other.diary && self.diary_times.0 == other.diary_times.0;
        (&self.days, &self.ahead, &self.names) == (&other.days, &other.ahead, &other.names)
            && (&self.flags.0, &self.arrivals.0) == (&other.flags.0, &other.arrivals.0)
            && (self.diary.len(), &self.states.0) == (other.diary.len(), &other.states.0)
            && (same_diary() || self.diary_digest() == other.diary_digest())
    }
}

impl TryClone for History {
    fn try_clone(&self) -> Result<Self> {
        Ok(Self {
            days: copied(&self.days)?,
            ahead: copied(&self.ahead)?,
            names: copied(&self.names)?,
            flags: Sparse(copied(&self.flags.0)?),
            arrivals: Sparse(copied(&self.arrivals.0)?),
            states: Sparse(copied(&self.states.0)?),
            diary: copied(&self.diary)?,
            diary_times: Sparse(copied(&self.diary_times.0)?),
        })
    }
}
