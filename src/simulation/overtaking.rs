//! Who was called while each person waited, in O(n log n). It needs only the times, so it serves a
//! recorded log as well as a replay.
//!
//! A person is *overtaken* when someone who came later is called before them. A live queue counts
//! something else, how often a person is pushed back: see `clinic_queue/pushed_back.rs`.

use std::iter::zip;
use std::sync::Mutex;

use super::log::{Outcome, damaged};
use crate::clock::Time;
use crate::cpu::Cpu;
use crate::error::Result;
use crate::fenwick::binary;
use crate::memory::{collected, filled};
use crate::pace::{Pace, cores};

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

/// So many people are compared with each later call at once, in vectors.
const BLOCK: usize = 16;

/// The `overtaken` of [`overtaking`] alone, which needs no sort unless the queue is very long.
pub fn overtaken(
    arrivals: &[f64],
    until: &[f64],
    outcomes: &[u8],
    pace: &Pace,
) -> Result<Vec<u32>> {
    /// In one huge queue, each part has to sort all those after it too.
    const MOST_PARTS: usize = 4;

    let people = arrivals.len();
    if until.len() != people || outcomes.len() != people {
        return Err(damaged());
    }
    let calls = Calls::new(until, outcomes, pace)?;
    let mut counts = filled(0, people)?;
    let parts = if people < Pace::STRIDE { 1 } else { cores().min(MOST_PARTS) };
    let part = (people / parts + 1).next_multiple_of(BLOCK);
    let jobs = collected(counts.chunks_mut(part).map(Mutex::new).enumerate())?;
    pace.share(&jobs, part, |(index, counts), pace| {
        let mut counts = counts.lock().expect("only this job takes the lock");
        let compared = Cpu::best().run(
            #[inline(always)]
            || calls.compare(index * part, &mut counts, pace),
        )?;
        let rest = &mut counts[compared..];
        if !rest.is_empty() {
            let start = index * part + compared;
            let last_end = until[start..][..rest.len()].iter().copied().fold(f64::MIN, f64::max);
            let came_by_then = arrivals.partition_point(|&arrival| arrival <= last_end);
            let rows = start..came_by_then.max(start + rest.len());
            let all =
                overtaking(&arrivals[rows.clone()], &until[rows.clone()], &outcomes[rows], pace)?;
            rest.copy_from_slice(&all.overtaken[..rest.len()]);
        }
        Ok(())
    })?;
    Ok(counts)
}

struct Calls<'a> {
    until: &'a [f64],
    outcomes: &'a [u8],
    /// For each block of people, the earliest call in it or in any later one.
    earliest_from: Vec<f64>,
}

impl<'a> Calls<'a> {
    fn new(until: &'a [f64], outcomes: &'a [u8], pace: &Pace) -> Result<Self> {
        let mut calls = Self { until, outcomes, earliest_from: Vec::new() };
        let mut earliest = f64::INFINITY;
        calls.earliest_from = pace.map((0..until.len().div_ceil(BLOCK)).rev(), |block| {
            earliest = earliest.min(calls.of(block).into_iter().fold(f64::INFINITY, f64::min));
            Ok(earliest)
        })?;
        calls.earliest_from.reverse();
        Ok(calls)
    }

    /// When each person of a block was called, or infinity.
    #[inline(always)]
    fn of(&self, block: usize) -> [f64; BLOCK] {
        self.lanes(block, f64::INFINITY, |_| f64::INFINITY)
    }

    /// For each person of a block, the call, or else what `never_called` makes of the wait's end.
    #[inline(always)]
    fn lanes(&self, block: usize, padding: f64, never_called: fn(f64) -> f64) -> [f64; BLOCK] {
        let mut lanes = [padding; BLOCK];
        let people = zip(&self.until[block * BLOCK..], &self.outcomes[block * BLOCK..]);
        for (lane, (&end, &outcome)) in zip(&mut lanes, people) {
            *lane = if outcome == Outcome::Served as u8 { end } else { never_called(end) };
        }
        lanes
    }

    /// Counts for the people from `start` on, by comparing each with the later calls that can
    /// matter. It gives up once a sort would be quicker, and returns how many it has counted for.
    #[inline(always)]
    fn compare(&self, start: usize, counts: &mut [u32], pace: &Pace) -> Result<usize> {
        /// Sorting a block costs about as much as comparing it with so many others.
        const BLOCKS_FOR_A_SORT: usize = 64;

        let mut compared = 0;
        // A crowded day must not send a whole year to the sort.
        let head_start = counts.len() / BLOCK / 4;
        for (done, counts) in counts.chunks_mut(BLOCK).enumerate() {
            if compared > (done + head_start) * BLOCKS_FOR_A_SORT {
                return Ok(done * BLOCK);
            }
            let block = start / BLOCK + done;
            // A call at the very instant at which someone leaves overtakes them.
            let ends = self.lanes(block, f64::MIN, f64::next_up);
            let last_end = ends.into_iter().fold(f64::MIN, f64::max);
            let mut lanes = [0_u64; BLOCK];
            for (caller, call) in self.of(block).into_iter().enumerate() {
                for lane in 0..BLOCK {
                    lanes[lane] += u64::from((lane < caller) & (call < ends[lane]));
                }
            }
            let mut later = block + 1;
            while self.earliest_from.get(later).is_some_and(|&call| call < last_end) {
                for call in self.of(later) {
                    for lane in 0..BLOCK {
                        lanes[lane] += u64::from(call < ends[lane]);
                    }
                }
                later += 1;
            }
            zip(counts, lanes).for_each(|(count, lane)| *count = lane as u32);
            compared += later - block;
            pace.advance(BLOCK + later - block)?;
        }
        Ok(counts.len())
    }
}
