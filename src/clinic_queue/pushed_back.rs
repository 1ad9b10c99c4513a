//! How many times each person in a live queue was pushed back, in O(n log n).
//!
//! A person is *pushed back* when a newcomer is placed ahead of them while they wait, whether or
//! not that newcomer is ever called. Python shows this as a queue's `overtaken` column. A log of
//! visits counts calls instead: see `simulation/overtaking.rs`.
//!
//! The history is retold to a counter of how many newcomers have ever been placed ahead of each
//! person's place. A person's figure is that count when they stop waiting, less the count when they
//! start. The arithmetic wraps, since the subtraction comes first.
//!
//! A person gets a placement on joining, numbered as their row is. An update changes their
//! precedence, so it gives them a new one, and those are numbered on from the last row.

use std::collections::HashMap;

use super::history::Step;
use super::{Change, Cycle, Precedence, Queue, Row, State};
use crate::error::Result;
use crate::fenwick::{Forest, binary};
use crate::memory::{filled, with_capacity};
use crate::pace::Pace;

type Placement = usize;

trait Counter {
    /// Notes a newcomer, and returns their [`Self::count`].
    fn joined(&mut self, placement: Placement) -> u32;

    /// Notes that someone who joined earlier starts to wait there, with 1, or stops, with -1.
    fn add_waiting(&mut self, _: Placement, _change: i32) {}

    fn advance_cycle(&mut self) {}

    /// How many newcomers have been placed ahead of that placement so far.
    fn count(&self, placement: Placement) -> u32;
}

impl Queue {
    /// How many times each person who ever joined was pushed back.
    pub(super) fn pushed_back(&self, pace: &Pace) -> Result<Vec<u32>> {
        let precedences = self.precedences_by_placement(pace)?;
        match self.first_cycle {
            None => {
                let arrived = Forest::new(self.policy().precedences())?;
                self.count_with(Strict { precedences, arrived }, pace)
            }
            Some(cycle) => self.count_with(Alternating::new(self, precedences, cycle, pace)?, pace),
        }
    }

    fn precedences_by_placement(&self, pace: &Pace) -> Result<Vec<Precedence>> {
        let mut all = self.policy().precedences_by_age(self.ages(), &self.history.days, pace)?;
        for (row, flags) in self.history.flags.iter().enumerate() {
            if flags != 0 {
                all[row] = self.with_flags(row as Row, flags)?.precedence;
                pace.advance(1)?;
            }
        }
        all.try_reserve_exact(self.history.updates.len())?;
        for (row, flags) in self.history.each_update() {
            all.push(self.with_flags(row, flags)?.precedence);
            pace.advance(1)?;
        }
        Ok(all)
    }

    fn count_with(&self, mut counter: impl Counter, pace: &Pace) -> Result<Vec<u32>> {
        let mut figures = filled(0_u32, self.joined())?;
        let mut placements = Placements { moved: HashMap::new(), next: self.joined() };
        placements.moved.try_reserve(self.history.latest_flags.len())?;
        self.history.retell(
            #[inline(always)]
            |step| {
                match step {
                    Step::Joined(row) => {
                        figures[row as usize] = counter.joined(row as Placement).wrapping_neg();
                    }
                    Step::Changed(row, change) => {
                        let figure = &mut figures[row as usize];
                        if change.before() == State::Waiting {
                            counter.add_waiting(placements.of(row), -1);
                            *figure = figure.wrapping_add(counter.count(placements.of(row)));
                        }
                        match change {
                            Change::Updated => placements.give_next_to(row),
                            Change::ServedInTurn => counter.advance_cycle(),
                            _ => {}
                        }
                        if change.after() == State::Waiting {
                            counter.add_waiting(placements.of(row), 1);
                            *figure = figure.wrapping_sub(counter.count(placements.of(row)));
                        }
                    }
                }
                pace.advance(1)
            },
        )?;
        for (row, figure) in (0..).zip(&mut figures) {
            if self.history.state(row) == State::Waiting {
                *figure = figure.wrapping_add(counter.count(placements.of(row)));
            }
            pace.advance(1)?;
        }
        Ok(figures)
    }
}

/// Each person's placement, as the history is retold.
struct Placements {
    moved: HashMap<Row, Placement>,
    next: Placement,
}

impl Placements {
    #[inline]
    fn of(&self, row: Row) -> Placement {
        self.moved.get(&row).copied().unwrap_or(row as Placement)
    }

    fn give_next_to(&mut self, row: Row) {
        self.moved.insert(row, self.next);
        self.next += 1;
    }
}

/// Without alternation, a newcomer goes ahead of everyone of a later precedence.
struct Strict {
    precedences: Vec<Precedence>,
    /// The precedences of everyone who has joined so far.
    arrived: Forest,
}

impl Counter for Strict {
    #[inline(always)]
    fn joined(&mut self, placement: Placement) -> u32 {
        let count = self.count(placement);
        self.arrived.add(self.precedences[placement]);
        count
    }

    #[inline(always)]
    fn count(&self, placement: Placement) -> u32 {
        self.arrived.count_before(self.precedences[placement])
    }
}

/// With alternation, a newcomer goes ahead of the tail of each side. Where those two tails start
/// depends on who waits just then.
struct Alternating {
    /// Each placement's place among them all, by precedence and then by arrival.
    places: Vec<u32>,
    /// The first place of the lower side.
    first_lower: usize,
    cycle: Cycle,
    /// A binary Fenwick tree over the places, with a 1 for each person who waits.
    waiting: Vec<u32>,
    /// Another, with a 1 where each tail that was pushed back starts and a -1 just past its end.
    /// The sum through a place is therefore its count.
    tails: Vec<u32>,
}

impl Alternating {
    fn new(queue: &Queue, precedences: Vec<Precedence>, cycle: Cycle, pace: &Pace) -> Result<Self> {
        // A counting sort: count each precedence, and turn each count into its first place.
        let mut next_place = filled(0, queue.policy().precedences() as usize)?;
        for &precedence in &precedences {
            next_place[precedence as usize] += 1;
        }
        let mut taken = 0;
        for cell in &mut next_place {
            let count = *cell;
            *cell = taken;
            taken += count;
        }
        let first_lower = next_place[queue.policy().first_lower() as usize] as usize;

        let mut later_placements = with_capacity(queue.history.updates.len())?;
        later_placements
            .extend(queue.history.each_update().map(|(row, _)| row).zip(queue.joined()..));
        pace.sort(&mut later_placements)?;
        let mut later_placements = later_placements.into_iter().peekable();

        // Each precedence is overwritten by its place, which saves a column.
        let mut places = precedences;
        let mut give_place = |placement: Placement| {
            let precedence = places[placement] as usize;
            places[placement] = next_place[precedence];
            next_place[precedence] += 1;
            pace.advance(1)
        };
        for row in 0..queue.joined() as Row {
            give_place(row as Placement)?;
            while let Some((_, placement)) = later_placements.next_if(|&(owner, _)| owner == row) {
                give_place(placement)?;
            }
        }
        let waiting = filled(0, places.len())?;
        let tails = filled(0, places.len())?;
        Ok(Self { places, first_lower, cycle, waiting, tails })
    }

    /// Marks the start of a tail at the waiting person who has that rank.
    fn start_tail_at(&mut self, rank: u32) {
        let (place, _) = binary::find(&self.waiting, rank);
        binary::add(&mut self.tails, place, 1);
    }
}

impl Counter for Alternating {
    fn joined(&mut self, placement: Placement) -> u32 {
        let place = self.places[placement] as usize;
        binary::add(&mut self.waiting, place, 1);
        let rank = binary::sum_before(&self.waiting, place);
        let uppers = binary::sum_before(&self.waiting, self.first_lower);
        let everyone = binary::sum_before(&self.waiting, self.waiting.len());

        // Whoever is not called by the time that the newcomer is has been pushed back.
        let calls = self.cycle.over(uppers, everyone - uppers);
        let called = calls.position(rank) + 1;
        let uppers_called = calls.uppers_among(called);
        let lowers_called = called - uppers_called;
        if uppers_called < uppers {
            self.start_tail_at(uppers_called);
            binary::add(&mut self.tails, self.first_lower, -1);
        }
        if uppers + lowers_called < everyone {
            self.start_tail_at(uppers + lowers_called);
        }
        self.count(placement)
    }

    fn add_waiting(&mut self, placement: Placement, change: i32) {
        binary::add(&mut self.waiting, self.places[placement] as usize, change);
    }

    fn advance_cycle(&mut self) {
        self.cycle.advance();
    }

    fn count(&self, placement: Placement) -> u32 {
        binary::sum_before(&self.tails, self.places[placement] as usize + 1)
    }
}
