//! A day at the clinic: people arrive, wait, and are served at the desks.
//!
//! They wait in the order of a [`super::Queue`], by key and then by arrival. Nobody here asks
//! for a position or leaves, so a heap keeps that order, at a fraction of the cost.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Key;
use crate::error::{Result, refusal};
use crate::pace::Pace;

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Priority,
    Arrival,
}

/// Columns in the order of the input.
pub struct Schedule {
    /// In minutes.
    pub waits: Vec<f64>,
    /// From 1.
    pub desks: Vec<u32>,
}

impl Schedule {
    fn new(people: usize) -> Self {
        Self { waits: vec![0.0; people], desks: vec![0; people] }
    }
}

/// Refuses a time that is negative or so large that sums of it could overflow.
#[inline]
pub fn checked_minutes(minutes: f64, what: &str) -> Result<f64> {
    match minutes {
        ..0.0 => Err(refusal!("the {what} {minutes} is negative; expected minutes from 0 up")),
        0.0..=1e15 => Ok(minutes + 0.0),
        _ => Err(refusal!("the {what} {minutes:e} is past the limit of 1e15 minutes")),
    }
}

const TICKS_PER_MINUTE: f64 = 60e6;

/// Minutes as microseconds, made whole where only rounding keeps them from it. Whole numbers
/// add exactly, so a service from 0.7 that lasts 0.1 ends at the very instant 0.8.
fn ticks(minutes: f64) -> f64 {
    let ticks = minutes * TICKS_PER_MINUTE;
    let whole = (ticks + 0.5) as i64 as f64;
    if (ticks - whole).abs() <= ticks * 4.0 * f64::EPSILON { whole } else { ticks }
}

/// Serves everyone. The columns have one length, their times come from [`checked_minutes`],
/// and there is at least one desk. The desk that has been free longest calls next.
pub fn simulate(
    keys: &[Key],
    arrivals: &[f64],
    services: &[f64],
    desks: usize,
    order: Order,
    pace: &Pace,
) -> Result<Schedule> {
    if arrivals.is_sorted() {
        return serve(keys, arrivals, services, desks, order, pace);
    }
    // Times from 0 up are in the order of their bits, and integers compare faster.
    let mut rows = pace.map(arrivals.iter().enumerate(), |(row, &at)| Ok((at.to_bits(), row)))?;
    pace.sort_by_key(&mut rows, &|&(at, _)| at)?;
    let keys = pace.map(&rows, |&(_, row)| Ok(keys[row]))?;
    let [arrivals, services] =
        [arrivals, services].map(|times| pace.map(&rows, |&(_, row)| Ok(times[row])));
    let by_arrival = serve(&keys, &arrivals?, &services?, desks, order, pace)?;
    let mut schedule = Schedule::new(keys.len());
    for (arrival, &(_, row)) in rows.iter().enumerate() {
        schedule.waits[row] = by_arrival.waits[arrival];
        schedule.desks[row] = by_arrival.desks[arrival];
        pace.advance(1)?;
    }
    Ok(schedule)
}

/// [`simulate`] for people in order of arrival.
fn serve(
    keys: &[Key],
    arrivals: &[f64],
    services: &[f64],
    desks: usize,
    order: Order,
    pace: &Pace,
) -> Result<Schedule> {
    // Each heap holds one integer: when a desk is free above its number, a key above a row.
    let mut free_desks: BinaryHeap<_> = (1..=desks.min(keys.len()) as u128).map(Reverse).collect();
    let (mut waiting, mut arrived, mut now) = (BinaryHeap::new(), 0, 0);
    let mut schedule = Schedule::new(keys.len());
    // Until a person is called, their wait holds the instant at which they came.
    schedule.waits.iter_mut().zip(arrivals).for_each(|(came, &at)| *came = ticks(at));
    let came = &mut schedule.waits;
    for turn in 0..keys.len() {
        let mut desk = free_desks.peek_mut().expect("there is a desk");
        let (free_at, desk_number) = ((desk.0 >> 64) as u64, desk.0 as u32);
        now = now.max(free_at);
        let called = if order == Order::Arrival {
            turn
        } else {
            if waiting.is_empty() {
                now = now.max(came[arrived].to_bits());
            }
            while came.get(arrived).is_some_and(|at| at.to_bits() <= now) {
                waiting.push(Reverse(u64::from(keys[arrived]) << 32 | arrived as u64));
                arrived += 1;
                pace.advance(1)?;
            }
            waiting.pop().expect("someone has arrived").0 as u32 as usize
        };
        let start = f64::from_bits(now.max(came[called].to_bits()));
        came[called] = (start - came[called]) / TICKS_PER_MINUTE;
        schedule.desks[called] = desk_number;
        let end = start + ticks(services[called]);
        *desk = Reverse(u128::from(end.to_bits()) << 64 | u128::from(desk_number));
        pace.advance(1)?;
    }
    Ok(schedule)
}
