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
//! An update changes a person's precedence, so the counter takes each version of a person apart.
//! The first has the number of their row, and later versions are numbered on from the last row.

use std::collections::HashMap;

use super::history::Step;
use super::{Change, Cycle, Precedence, Queue, Row, State};
use crate::error::Result;
use crate::fenwick::{Forest, binary};
use crate::memory::{filled, with_capacity};
use crate::pace::Pace;

type Version = usize;

trait Counter {
    /// Notes a newcomer, and returns their [`Self::count`].
    fn joined(&mut self, version: Version) -> u32;

    /// Notes that someone who joined earlier starts to wait there, with 1, or stops, with -1.
    fn add_waiting(&mut self, _: Version, _change: i32) {}

    fn advance_cycle(&mut self) {}

    /// How many newcomers have been placed ahead of that version so far.
    fn count(&self, version: Version) -> u32;
}

impl Queue {
    /// How many times each person who ever joined was pushed back.
    pub(super) fn pushed_back(&self, pace: &Pace) -> Result<Vec<u32>> {
        let precedences = self.precedences_by_version(pace)?;
        match self.first_cycle {
            None => {
                let arrived = Forest::new(self.policy().precedences())?;
                self.count_with(Strict { precedences, arrived }, pace)
            }
            Some(cycle) => self.count_with(Alternating::new(self, precedences, cycle, pace)?, pace),
        }
    }

    fn precedences_by_version(&self, pace: &Pace) -> Result<Vec<Precedence>> {
        let mut all = self.policy().precedences_by_age(self.ages(), &self.history.days, pace)?;
        for (row, &flags) in self.history.flags.cells.iter().enumerate() {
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
        let mut versions = Versions { moved: HashMap::new(), next: self.joined() };
        versions.moved.try_reserve(self.history.latest_flags.len())?;
        self.history.retell(
            #[inline(always)]
            |step| {
                match step {
                    Step::Joined(row) => {
                        figures[row as usize] = counter.joined(row as Version).wrapping_neg();
                    }
                    Step::Changed(row, change) => {
                        let figure = &mut figures[row as usize];
                        if change.before() == State::Waiting {
                            counter.add_waiting(versions.of(row), -1);
                            *figure = figure.wrapping_add(counter.count(versions.of(row)));
                        }
                        match change {
                            Change::Updated => versions.give_next_to(row),
                            Change::ServedInTurn => counter.advance_cycle(),
                            _ => {}
                        }
                        if change.after() == State::Waiting {
                            counter.add_waiting(versions.of(row), 1);
                            *figure = figure.wrapping_sub(counter.count(versions.of(row)));
                        }
                    }
                }
                pace.advance(1)
            },
        )?;
        for (row, figure) in (0..).zip(&mut figures) {
            if self.history.state(row) == State::Waiting {
                *figure = figure.wrapping_add(counter.count(versions.of(row)));
            }
            pace.advance(1)?;
        }
        Ok(figures)
    }
}

/// Each person's version, as the history is retold.
struct Versions {
    moved: HashMap<Row, Version>,
    next: Version,
}

impl Versions {
    #[inline]
    fn of(&self, row: Row) -> Version {
        self.moved.get(&row).copied().unwrap_or(row as Version)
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
    fn joined(&mut self, version: Version) -> u32 {
        let count = self.count(version);
        self.arrived.add(self.precedences[version]);
        count
    }

    #[inline(always)]
    fn count(&self, version: Version) -> u32 {
        self.arrived.count_before(self.precedences[version])
    }
}

/// With alternation, a newcomer goes ahead of the tail of each side. Where those two tails start
/// depends on who waits just then.
struct Alternating {
    /// Each version's place among them all, by precedence and then by arrival.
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

        let mut later_versions = with_capacity(queue.history.updates.len())?;
        later_versions
            .extend(queue.history.each_update().map(|(row, _)| row).zip(queue.joined()..));
        pace.sort(&mut later_versions)?;
        let mut later_versions = later_versions.into_iter().peekable();

        // Each precedence is overwritten by its place, which saves a column.
        let mut places = precedences;
        let mut give_place = |version: Version| {
            let precedence = places[version] as usize;
            places[version] = next_place[precedence];
            next_place[precedence] += 1;
            pace.advance(1)
        };
        for row in 0..queue.joined() as Row {
            give_place(row as Version)?;
            while let Some((_, version)) = later_versions.next_if(|&(owner, _)| owner == row) {
                give_place(version)?;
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
    fn joined(&mut self, version: Version) -> u32 {
        let place = self.places[version] as usize;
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
        self.count(version)
    }

    fn add_waiting(&mut self, version: Version, change: i32) {
        binary::add(&mut self.waiting, self.places[version] as usize, change);
    }

    fn advance_cycle(&mut self) {
        self.cycle.advance();
    }

    fn count(&self, version: Version) -> u32 {
        binary::sum_before(&self.tails, self.places[version] as usize + 1)
    }
}
