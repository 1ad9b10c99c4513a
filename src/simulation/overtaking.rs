//! Who was called while each person waited, in O(n log n). It needs only the times, so it serves a
//! recorded log as well as a replay.
//!
//! A person is *overtaken* when someone who came later is called before them. A live queue counts
//! something else, how often a person is pushed back: see `clinic_queue/pushed_back.rs`.

use super::log::{Outcome, damaged};
use crate::clock::Time;
use crate::error::Result;
use crate::fenwick::binary;
use crate::memory::filled;
use crate::pace::Pace;

/// For each person, in order of arrival: the people who were called during their wait.
pub struct Overtaking {
    /// How many of those had come earlier, even if they were called at the same instant.
    pub ahead: Vec<u32>,
    /// How many of those came later.
    pub overtaken: Vec<u32>,
}

/// The end of one wait. At one instant, calls go in order of arrival, and before anyone leaves.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct WaitEnd {
    time: Time,
    was_never_called: bool,
    row: u32,
}

/// `arrivals` is as in a [`super::Log`], and `until` and `outcomes` are as in a [`super::Replay`].
pub fn overtaking(
    arrivals: &[f64],
    until: &[f64],
    outcomes: &[u8],
    pace: &Pace,
) -> Result<Overtaking> {
    let people = arrivals.len();
    if until.len() != people || outcomes.len() != people {
        return Err(damaged());
    }
    let mut ends = pace.map(0..people, |row| {
        Ok(WaitEnd {
            time: Time::from_micros(until[row])?,
            was_never_called: outcomes[row] != Outcome::Served as u8,
            row: row as u32,
        })
    })?;
    pace.sort(&mut ends)?;

    // Until a person's wait ends, their cell holds how many had been called when they came.
    let mut ahead = filled(0, people)?;
    let mut overtaken = filled(0, people)?;
    // A binary Fenwick tree over the rows, with a 1 for each person who has been called.
    let mut called = filled(0_u32, people)?;
    let mut calls = 0;
    let mut arrived = 0;
    for end in ends {
        while arrived < people && arrivals[arrived] <= end.time.micros() {
            ahead[arrived] = calls;
            arrived += 1;
        }
        let row = end.row as usize;
        let calls_before_arrival = ahead[row];
        let calls_of_earlier_rows = binary::sum_before(&called, row);
        ahead[row] = calls_of_earlier_rows.saturating_sub(calls_before_arrival);
        overtaken[row] = calls - calls_of_earlier_rows;
        if !end.was_never_called {
            binary::add(&mut called, row, 1);
            calls += 1;
        }
        pace.advance(1)?;
    }
    Ok(Overtaking { ahead, overtaken })
}
