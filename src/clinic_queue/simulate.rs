//! A day at the clinic: people arrive, wait in a [`Queue`], and are served at the desks.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Key, Queue, Rule};
use crate::error::{Result, refusal};
use crate::pace::Pace;
use crate::ranked::InOrder;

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

/// Refuses a time that is negative or so large that sums of it could overflow.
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
    rule: &Rule,
    keys: &[Key],
    arrivals: &[f64],
    services: &[f64],
    desks: usize,
    order: Order,
    pace: &Pace,
) -> Result<Schedule> {
    // Times from 0 up sort as their bits do.
    let mut by_arrival =
        pace.map(arrivals.iter().enumerate(), |(row, &at)| Ok((ticks(at), row)))?;
    pace.sort_by_key(&mut by_arrival, &|(at, _)| at.to_bits())?;
    let mut free_desks: BinaryHeap<_> =
        (1..=desks.min(keys.len())).map(|desk| Reverse((0, desk as u32))).collect();

    let mut schedule = Schedule { waits: vec![0.0; keys.len()], desks: vec![0; keys.len()] };
    let (mut queue, mut now) = (Queue::new(rule.clone()), 0.0_f64);
    for turn in 0..keys.len() {
        let mut desk = free_desks.peek_mut().expect("there is a desk");
        let Reverse((free_at, desk_number)) = *desk;
        now = now.max(f64::from_bits(free_at));
        if queue.size() == 0 {
            now = now.max(by_arrival[turn].0);
        }
        let called = if order == Order::Priority {
            while let Some(&(_, row)) = by_arrival.get(queue.joined()).filter(|(at, _)| *at <= now)
            {
                queue.join(keys[row], None)?;
                pace.advance(1)?;
            }
            queue.serve().expect("someone has arrived").number as usize - 1
        } else {
            turn
        };
        let (arrived, row) = by_arrival[called];
        schedule.waits[row] = (now - arrived) / TICKS_PER_MINUTE;
        schedule.desks[row] = desk_number;
        *desk = Reverse(((now + ticks(services[row])).to_bits(), desk_number));
        pace.advance(1)?;
    }
    Ok(schedule)
}
