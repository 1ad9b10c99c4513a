//! Everyone who ever joined a queue, and what became of them.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use smol_str::SmolStr;

use super::Flags;
use crate::calendar::Day;
use crate::clock::Time;
use crate::error::Result;
use crate::memory::{TryClone, copied};

/// A person's place in the history, from 0: their ticket's number less one.
pub type Row = u32;

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Ticket {
    /// Tickets are numbered from 1, in order of arrival.
    pub number: u32,
    pub name: Option<SmolStr>,
    pub born: Day,
    pub age: u8,
    pub group: SmolStr,
    /// How many were ahead on joining.
    pub ahead: u32,
}

impl Ticket {
    /// One to be written over.
    pub const BLANK: Self = Self {
        number: 0,
        name: None,
        born: Day(0),
        age: 0,
        group: SmolStr::new_static(""),
        ahead: 0,
    };
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Waiting,
    Served,
    Left,
    NoShow,
    /// Served, and the service has ended.
    Finished,
}

impl State {
    /// The states that users see, to whom someone who has finished is still served.
    pub const NAMES: [&str; 4] = ["waiting", "served", "left", "no_show"];
    pub const SHOWN: [Self; 4] = [Self::Waiting, Self::Served, Self::Left, Self::NoShow];

    /// The index in [`Self::NAMES`].
    #[inline]
    pub fn shown(self) -> usize {
        if self == Self::Finished { Self::Served as usize } else { self as usize }
    }
}

/// Where someone was called to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Desk {
    Number(i64),
    Name(SmolStr),
}

/// What can happen to someone after they join. The values are part of the pickle format.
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
    /// Given other flags while waiting.
    Updated = 6,
    Finished = 7,
}

impl Change {
    pub const ALL: [Self; 8] = [
        Self::Left,
        Self::Served,
        Self::ServedInTurn,
        Self::Skipped,
        Self::Vanished,
        Self::Recalled,
        Self::Updated,
        Self::Finished,
    ];

    /// The person's state before the change, and their state after it.
    #[inline]
    pub fn states(self) -> (State, State) {
        match self {
            Self::Left => (State::Waiting, State::Left),
            Self::Served | Self::ServedInTurn => (State::Waiting, State::Served),
            Self::Skipped => (State::Waiting, State::NoShow),
            Self::Vanished => (State::Served, State::NoShow),
            Self::Recalled => (State::NoShow, State::Waiting),
            Self::Updated => (State::Waiting, State::Waiting),
            Self::Finished => (State::Served, State::Finished),
        }
    }

    #[inline]
    pub fn before(self) -> State {
        self.states().0
    }

    #[inline]
    pub fn after(self) -> State {
        self.states().1
    }
}

/// One change in the diary. It is packed into nine bytes, where alignment would take twelve.
#[derive(Clone, Copy, PartialEq)]
#[repr(C, packed)]
pub struct Entry {
    pub row: Row,
    /// How many had joined by then.
    pub joined: u32,
    pub change: Change,
}

/// A column that ends at the last cell ever set, so that one which is not used costs nothing.
#[derive(Default, PartialEq)]
pub struct Sparse<T> {
    pub cells: Vec<T>,
}

impl<T: Copy + Default + PartialEq> Sparse<T> {
    #[inline]
    pub fn get(&self, index: usize) -> T {
        self.cells.get(index).copied().unwrap_or_default()
    }

    /// Reserves memory to set the cells before `end`.
    #[inline]
    pub fn reserve(&mut self, end: usize) -> Result<()> {
        Ok(self.cells.try_reserve(end.saturating_sub(self.cells.len()))?)
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: T) {
        if let Some(cell) = self.cells.get_mut(index) {
            *cell = value;
        } else if value != T::default() {
            self.cells.resize(index, T::default());
            self.cells.push(value);
        }
    }
}

impl<T: Copy> TryClone for Sparse<T> {
    fn try_clone(&self) -> Result<Self> {
        Ok(Self { cells: copied(&self.cells)? })
    }
}

/// Each person's flags. Few policies have more than eight, so most people take one byte.
#[derive(Default, PartialEq)]
pub struct FlagSets {
    first_eight: Sparse<u8>,
    others: Sparse<Flags>,
}

impl FlagSets {
    #[inline]
    pub fn get(&self, row: usize) -> Flags {
        Flags::from(self.first_eight.get(row)) | self.others.get(row)
    }

    /// Reserves memory to set the rows before `end`, under a policy with `known` flags.
    #[inline]
    pub fn reserve(&mut self, end: usize, known: usize) -> Result<()> {
        self.first_eight.reserve(end)?;
        if known > u8::BITS as usize { self.others.reserve(end) } else { Ok(()) }
    }

    #[inline]
    pub fn set(&mut self, row: usize, flags: Flags) {
        self.first_eight.set(row, flags as u8);
        self.others.set(row, flags & !Flags::from(u8::MAX));
    }

    /// Everyone's, up to the last person who has any.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Flags> + Clone {
        let end = self.first_eight.cells.len().max(self.others.cells.len());
        (0..end).map(|row| self.get(row))
    }
}

impl TryClone for FlagSets {
    fn try_clone(&self) -> Result<Self> {
        Ok(Self { first_eight: self.first_eight.try_clone()?, others: self.others.try_clone()? })
    }
}

/// Columns by row, and a diary of changes.
#[derive(Default)]
pub struct History {
    /// Each person's age in days.
    pub days: Vec<u16>,
    /// How many were ahead of each person when they joined.
    pub ahead: Vec<u32>,
    /// Only those who have a name are here, in order of row, so that the others cost nothing.
    pub names: Vec<(Row, SmolStr)>,
    /// Each person's flags as they were on joining.
    pub flags: FlagSets,
    /// The present flags of those who were updated.
    pub latest_flags: HashMap<Row, Flags>,
    pub arrivals: Sparse<Option<Time>>,
    pub states: Sparse<State>,
    pub diary: Vec<Entry>,
    /// The time of each entry of the diary, if one was given.
    pub diary_times: Sparse<Option<Time>>,
    /// The new flags of each [`Change::Updated`] in the diary, in order.
    pub updates: Vec<Flags>,
    /// The calls that named a desk, each with its index in the diary.
    pub desks: Vec<(usize, Desk)>,
    /// So many entries open the diary whose order between two arrivals is not known. A pickle of
    /// format 1 does not hold it.
    pub unordered: usize,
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

    #[inline(always)]
    pub fn name(&self, row: Row) -> Option<&SmolStr> {
        if self.names.is_empty() {
            return None;
        }
        // Each earlier row with no name moves this one's forward by one place.
        let nameless = self.joined() - self.names.len();
        let first = (row as usize).saturating_sub(nameless);
        let places = &self.names[first..self.names.len().min(row as usize + 1)];
        let index = places.binary_search_by_key(&row, |&(named, _)| named).ok()?;
        let (_, name) = &places[index];
        Some(name)
    }

    #[inline]
    pub fn state(&self, row: Row) -> State {
        self.states.get(row as usize)
    }

    #[inline(always)]
    pub fn flags_now(&self, row: Row) -> Flags {
        if !self.updates.is_empty()
            && let Some(&flags) = self.latest_flags.get(&row)
        {
            return flags;
        }
        self.flags.get(row as usize)
    }

    /// Each update's row and new flags, in order.
    pub fn each_update(&self) -> impl Iterator<Item = (Row, Flags)> {
        let entries = self.diary.iter().filter(|entry| entry.change == Change::Updated);
        self.updates.iter().zip(entries).map(|(&flags, entry)| (entry.row, flags))
    }

    /// Tells `listen` everything, in the order in which it happened.
    #[inline]
    pub fn retell(&self, mut listen: impl FnMut(Step) -> Result<()>) -> Result<()> {
        let mut joins_told = 0;
        for &Entry { row, joined, change } in &self.diary {
            for newcomer in joins_told..joined {
                listen(Step::Joined(newcomer))?;
            }
            joins_told = joined;
            listen(Step::Changed(row, change))?;
        }
        for newcomer in joins_told..self.joined() as Row {
            listen(Step::Joined(newcomer))?;
        }
        Ok(())
    }

    /// Whether the diaries are the same, as far as their order is known.
    fn has_same_diary(&self, other: &Self) -> bool {
        let unordered = self.unordered.max(other.unordered);
        self.diary.len() == other.diary.len()
            && self.diary_times == other.diary_times
            && self.diary[unordered..] == other.diary[unordered..]
            && digest(&self.diary[..unordered]) == digest(&other.diary[..unordered])
    }
}

/// The sum of a 128-bit hash of each entry, which does not depend on their order.
fn digest(entries: &[Entry]) -> u128 {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let mut digest = 0_u128;
    for &Entry { row, joined, change } in entries {
        let half = |salt: u8| hasher.hash_one((salt, row, joined, change as u8));
        digest = digest.wrapping_add(u128::from(half(0)) << 64 | u128::from(half(1)));
    }
    digest
}

impl PartialEq for History {
    fn eq(&self, other: &Self) -> bool {
        self.days == other.days
            && self.ahead == other.ahead
            && self.names == other.names
            && self.flags == other.flags
            && self.arrivals == other.arrivals
            && self.states == other.states
            && self.updates == other.updates
            && self.desks == other.desks
            && self.has_same_diary(other)
    }
}

impl TryClone for History {
    fn try_clone(&self) -> Result<Self> {
        let mut latest_flags = HashMap::new();
        latest_flags.try_reserve(self.latest_flags.len())?;
        latest_flags.extend(&self.latest_flags);
        Ok(Self {
            days: copied(&self.days)?,
            ahead: copied(&self.ahead)?,
            names: copied(&self.names)?,
            flags: self.flags.try_clone()?,
            latest_flags,
            arrivals: self.arrivals.try_clone()?,
            states: self.states.try_clone()?,
            diary: copied(&self.diary)?,
            diary_times: self.diary_times.try_clone()?,
            updates: copied(&self.updates)?,
            desks: copied(&self.desks)?,
            unordered: self.unordered,
        })
    }
}
