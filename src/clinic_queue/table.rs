//! What happened to everyone who ever joined, in O(n log n).

use std::sync::Arc;

use super::{Key, Queue, State};
use crate::error::Result;
use crate::fenwick::Fenwick;
use crate::pace::Pace;

/// Columns by ticket.
pub struct Table<'a> {
    pub keys: &'a [Key],
    /// Only the named, each with its row.
    names: &'a [(u32, Arc<str>)],
    pub ahead: &'a [u32],
    pub overtaken: Vec<u32>,
    pub states: Vec<State>,
    /// -1 for those no longer waiting.
    pub positions: Vec<i64>,
}

impl Table<'_> {
    pub fn names(&self) -> impl Iterator<Item = Option<&str>> {
        let mut named = self.names.iter().peekable();
        (0..self.keys.len() as u32).map(move |row| Some(&*named.next_if(|(at, _)| *at == row)?.1))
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
        let history = &self.history;
        let states = pace.map(0..self.joined(), |ticket| Ok(history.state(ticket as u32)))?;
        let mut waiting_with_key = vec![0; 1 << Key::BITS];
        let positions = pace.map(history.keys.iter().zip(&states), |(&key, &state)| {
            if state != State::Waiting {
                return Ok(-1);
            }
            let earlier = &mut waiting_with_key[usize::from(key)];
            *earlier += 1;
            Ok(i64::from(self.waiting.count_before(key) + *earlier - 1))
        })?;
        let (keys, names, ahead) = (&history.keys, &history.names, &history.ahead);
        let overtaken = self.overtaken(pace)?;
        Ok(Table { keys, names, ahead, overtaken, states, positions })
    }

    /// By group, over everyone who ever joined.
    pub fn totals(&self, pace: &Pace) -> Result<[GroupTotals; 3]> {
        let mut totals = [GroupTotals::default(); 3];
        let people = self.history.keys.iter().zip(&self.history.ahead);
        for ((&key, &ahead), overtaken) in people.zip(self.overtaken(pace)?) {
            let group = &mut totals[self.rule().group(key) as usize];
            group.count += 1;
            group.age += u64::from(self.rule().age(key));
            group.ahead += u64::from(ahead);
            group.max_ahead = group.max_ahead.max(ahead);
            group.overtaken += u64::from(overtaken);
            group.max_overtaken = group.max_overtaken.max(overtaken);
            pace.advance(1)?;
        }
        Ok(totals)
    }

    /// How many later arrivals were placed ahead of each person while they waited: the arrivals
    /// with a lower key by the time they went, less those by the time they came.
    fn overtaken(&self, pace: &Pace) -> Result<Vec<u32>> {
        let keys = &self.history.keys;
        let mut departures: Vec<_> =
            self.history.departures().map(|d| (d.joined, d.ticket)).collect();
        pace.sort_by_key(&mut departures, &|&(joined, _)| joined)?;
        let mut departures = departures.into_iter().peekable();

        let (mut arrived, mut counts) = (Fenwick::new(), Vec::new());
        counts.try_reserve_exact(keys.len())?;
        let settle = |counts: &mut [u32], arrived: &Fenwick, row: usize| {
            counts[row] = arrived.count_before(keys[row]) - counts[row];
            pace.advance(1)
        };
        for &key in keys {
            counts.push(arrived.count_before(key));
            arrived.add(key);
            while let Some((_, ticket)) = departures.next_if(|d| d.0 as usize == counts.len()) {
                settle(&mut counts, &arrived, ticket as usize)?;
            }
            pace.advance(1)?;
        }
        for row in (0..keys.len()).filter(|&row| self.history.state(row as u32) == State::Waiting) {
            settle(&mut counts, &arrived, row)?;
        }
        Ok(counts)
    }
}
