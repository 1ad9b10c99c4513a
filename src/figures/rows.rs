//! Divides people among rows: one for each combination of their keys that occurs, in order.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::clock::Span;
use crate::cpu::Cpu;
use crate::error::Result;
use crate::memory::{collected, filled, with_capacity};
use crate::pace::Pace;
use crate::simulation::damaged;

/// A number for each person.
pub enum Key<'a> {
    Narrow(&'a [u32]),
    Wide(&'a [i64]),
}

pub struct Rows {
    pub row_of: Vec<u32>,
    /// How many people each row has.
    pub sizes: Vec<u32>,
    /// One person of each row.
    pub examples: Vec<u32>,
}

/// Each key divides the rows that those before it have made.
pub fn divide(keys: &[Key], pace: &Pace) -> Result<Rows> {
    let rows_of = |key: &Key| match key {
        Key::Narrow(values) => by_value(values.iter().map(|&value| value.into()), pace),
        Key::Wide(values) => by_value(values.iter().copied(), pace),
    };
    let (first, others) = keys.split_first().ok_or_else(damaged)?;
    let mut rows = rows_of(first)?;
    for key in others {
        let inner = rows_of(key)?;
        let width = inner.sizes.len() as i64;
        let pairs = rows.row_of.iter().zip(&inner.row_of);
        rows = by_value(pairs.map(|(&row, &part)| i64::from(row) * width + i64::from(part)), pace)?;
    }
    Ok(rows)
}

fn by_value(values: impl ExactSizeIterator<Item = i64> + Clone, pace: &Pace) -> Result<Rows> {
    let widen = |(least, most): (i64, i64), value| (least.min(value), most.max(value));
    let (least, most) = Cpu::best().run(|| values.clone().fold((i64::MAX, i64::MIN), widen));
    let range = most.abs_diff(least);
    // Values that lie close together serve as their own slots.
    if range < 2 * values.len() as u64 && range < u32::MAX.into() {
        let slots = collected(values.map(|value| (value - least) as u32))?;
        return by_slot(slots, 0..range as usize + 1, pace);
    }
    let mut slot_of_value = HashMap::<i64, u32, RandomState>::default();
    let slots = pace.map(values, |value| {
        slot_of_value.try_reserve(1)?;
        let next = slot_of_value.len() as u32;
        Ok(*slot_of_value.entry(value).or_insert(next))
    })?;
    let mut distinct = collected(slot_of_value)?;
    pace.sort(&mut distinct)?;
    by_slot(slots, distinct.iter().map(|&(_, slot)| slot as usize), pace)
}

/// Makes a row of each slot that someone is in. `order` has every slot once.
fn by_slot(
    mut slots: Vec<u32>,
    order: impl ExactSizeIterator<Item = usize>,
    pace: &Pace,
) -> Result<Rows> {
    let mut size_and_example = filled((0, 0), order.len())?;
    for (person, &slot) in slots.iter().enumerate() {
        let (size, example) = &mut size_and_example[slot as usize];
        *size += 1;
        *example = person as u32;
    }
    pace.advance(slots.len())?;
    let mut row_of_slot = filled(0, order.len())?;
    let mut sizes = with_capacity(order.len())?;
    let mut examples = with_capacity(order.len())?;
    for slot in order {
        let (size, example) = size_and_example[slot];
        if size > 0 {
            row_of_slot[slot] = sizes.len() as u32;
            sizes.push(size);
            examples.push(example);
        }
    }
    for slot in &mut slots {
        *slot = row_of_slot[*slot as usize];
    }
    pace.advance(slots.len())?;
    Ok(Rows { row_of: slots, sizes, examples })
}

/// For each run of people who came within one hour of the clock: that hour, counted from 1970, and
/// how many they are.
pub fn hours_of_arrival(mut arrivals: &[f64], pace: &Pace) -> Result<Vec<[i64; 2]>> {
    let length = Span::HOUR.micros() as i64;
    let mut runs = Vec::new();
    while let Some((first, later)) = arrivals.split_first() {
        let hour = (*first as i64).div_euclid(length);
        let instants = hour as f64 * length as f64..(hour + 1) as f64 * length as f64;
        let size = 1 + later.iter().take_while(|&instant| instants.contains(instant)).count();
        runs.try_reserve(1)?;
        runs.push([hour, size as i64]);
        arrivals = &arrivals[size..];
        pace.advance(size)?;
    }
    Ok(runs)
}
