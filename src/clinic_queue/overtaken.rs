//! How many later arrivals were placed ahead of each person while they waited, in O(n log n).
//!
//! The history is retold while a tree counts, for every place, who has ever come in ahead of it.
//! A person's figure is that count when they stop waiting, less the count when they start.

use std::iter::repeat_n;

use super::history::Step;
use super::{Change, Cycle, Queue, Row, State};
use crate::error::Result;
use crate::fenwick::{Forest, binary};
use crate::memory::collected;
use crate::pace::Pace;

trait Onlooker {
    /// Returns [`Self::count`].
    fn joined(&mut self, row: Row) -> u32;

    fn changed(&mut self, _: Row, _: Change) {}

    /// How many have come in ahead of that person's place so far.
    fn count(&self, row: Row) -> u32;
}

impl Queue {
    pub(super) fn overtaken(&self, pace: &Pace) -> Result<Vec<u32>> {
        let precedences = self.precedences(pace)?;
        match self.policy().cycle() {
            None => {
                let arrived = Forest::new(self.policy().precedences())?;
                self.count_with(Strict { precedences, arrived }, pace)
            }
            Some(cycle) => self.count_with(Alternating::new(self, precedences, cycle, pace)?, pace),
        }
    }

    /// Everyone's.
    fn precedences(&self, pace: &Pace) -> Result<Vec<u32>> {
        let mut all = self.policy().precedences_by_age(self.ages(), &self.history.days, pace)?;
        for (row, _) in (0..).zip(&self.history.flags.0).filter(|(_, flags)| **flags != 0) {
            all[row as usize] = self.patient_at(row).precedence;
            pace.advance(1)?;
        }
        Ok(all)
    }

    fn count_with(&self, mut onlooker: impl Onlooker, pace: &Pace) -> Result<Vec<u32>> {
        let mut counts = collected(repeat_n(0_u32, self.joined()))?;
        self.history.retell(
            #[inline(always)]
            |step| {
                match step {
                    Step::Joined(row) => counts[row as usize] = onlooker.joined(row).wrapping_neg(),
                    Step::Changed(row, change) => {
                        onlooker.changed(row, change);
                        let signed = onlooker.count(row).wrapping_mul(change.more_waiting() as u32);
                        counts[row as usize] = counts[row as usize].wrapping_sub(signed);
                    }
                }
                pace.advance(1)
            },
        )?;
        for (row, count) in (0..).zip(&mut counts) {
            if self.history.state(row) == State::Waiting {
                *count = count.wrapping_add(onlooker.count(row));
            }
            pace.advance(1)?;
        }
        Ok(counts)
    }
}

/// Without alternation, a newcomer goes ahead of everyone of a later precedence.
struct Strict {
    precedences: Vec<u32>,
    arrived: Forest,
}

impl Onlooker for Strict {
    #[inline(always)]
    fn joined(&mut self, row: Row) -> u32 {
        let count = self.count(row);
        self.arrived.add(self.precedences[row as usize]);
        count
    }

    #[inline(always)]
    fn count(&self, row: Row) -> u32 {
        self.arrived.count_before(self.precedences[row as usize])
    }
}

/// With it, a newcomer goes ahead of a tail of each side, which depends on who waits just then.
struct Alternating {
    /// Each row's place among everyone, by precedence and arrival.
    places: Vec<u32>,
    first_lower: usize,
    cycle: Cycle,
    /// Binary trees over places. The sum of `marks` through a place is its count.
    waiting: Vec<u32>,
    marks: Vec<u32>,
}

impl Alternating {
    fn new(queue: &Queue, mut precedences: Vec<u32>, cycle: Cycle, pace: &Pace) -> Result<Self> {
        let mut next_place = collected(repeat_n(0, queue.policy().precedences() as usize))?;
        precedences.iter().for_each(|&precedence| next_place[precedence as usize] += 1);
        next_place.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let first_lower = next_place[queue.policy().first_lower() as usize] as usize;
        for cell in &mut precedences {
            let next = &mut next_place[*cell as usize];
            (*cell, *next) = (*next, *next + 1);
            pace.advance(1)?;
        }
        let zeros = || collected(repeat_n(0, queue.joined()));
        Ok(Self { places: precedences, first_lower, cycle, waiting: zeros()?, marks: zeros()? })
    }
}

impl Onlooker for Alternating {
    fn joined(&mut self, row: Row) -> u32 {
        let place = self.places[row as usize] as usize;
        binary::add(&mut self.waiting, place, 1);
        let [rank, uppers, all] = [place, self.first_lower, self.waiting.len()]
            .map(|end| binary::sum_before(&self.waiting, end));
        let calls = self.cycle.over(uppers, all - uppers);
        let through = calls.position(rank) + 1;
        let upper_tail = calls.uppers_among(through);
        let lower_tail = uppers + (through - upper_tail);
        if upper_tail < uppers {
            binary::add(&mut self.marks, binary::find(&self.waiting, upper_tail).0, 1);
            binary::add(&mut self.marks, self.first_lower, -1);
        }
        if lower_tail < all {
            binary::add(&mut self.marks, binary::find(&self.waiting, lower_tail).0, 1);
        }
        self.count(row)
    }

    fn changed(&mut self, row: Row, change: Change) {
        binary::add(&mut self.waiting, self.places[row as usize] as usize, change.more_waiting());
        if change == Change::ServedInTurn {
            self.cycle.advance();
        }
    }

    fn count(&self, row: Row) -> u32 {
        binary::sum_before(&self.marks, self.places[row as usize] as usize + 1)
    }
}
