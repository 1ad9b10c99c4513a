//! One pass over the people, which adds up each row's sums and counts its people into bins.

use std::iter::zip;
use std::ops::Range;
use std::slice::ChunksExact;

use super::scale::{LEFT, Scale, UNSERVED};
use crate::clock::Span;
use crate::cpu::{Cpu, prefetch};
use crate::error::Result;
use crate::memory::{collected, filled, with_capacity};
use crate::pace::Pace;
use crate::simulation::{Outcome, damaged};

/// Columns with an entry for each person, as in a [`crate::simulation::Replay`].
pub struct Visits<'a> {
    /// `None` if there is only one row.
    pub row_of: Option<&'a [u32]>,
    pub arrivals: &'a [f64],
    pub until: &'a [f64],
    pub outcomes: &'a [u8],
    /// Minutes, or NaN if they are not known.
    pub services: &'a [f64],
    pub overtaken: &'a [u32],
    /// The longest acceptable wait, or NaN: of each person, or of each group if `groups` is given.
    /// A single one is everyone's.
    pub targets: &'a [f64],
    pub groups: Option<&'a [u8]>,
}

/// What is added up for each row. The constants below name its places.
type Sums = [f64; 5];
pub const WAITS: usize = 0;
pub const SERVICES: usize = 1;
pub const KNOWN_SERVICES: usize = 2;
/// NaN if anyone has no target.
pub const CALLED_IN_TIME: usize = 3;
pub const OVERTAKEN: usize = 4;

/// So many people are worked on at once, in vectors.
const BLOCK: usize = 64;
const SHORTEST_PIECE: usize = 1 << 14;
/// A person takes so little time that only a large log pays for another thread.
const PEOPLE_IN_A_STEP: usize = 4;
/// The scale is fitted to about so many waits.
const SAMPLES: usize = 128;

pub struct Tally {
    pub sums: Vec<Sums>,
    pub scale: Scale,
    /// The people in each bin, row after row.
    pub counts: Vec<u32>,
    /// Ranges of people, with each person's bin within their row. The last may have some padding.
    pub pieces: Vec<(Range<usize>, Vec<u16>)>,
}

impl Tally {
    pub fn rows(&self) -> ChunksExact<'_, u32> {
        self.counts.chunks_exact(self.scale.bins)
    }
}

pub fn tally(visits: &Visits, row_count: usize, pace: &Pace) -> Result<Tally> {
    visits.check_lengths()?;
    let people = visits.arrivals.len();
    let samples = (0..people).step_by(people / SAMPLES + 1).map(|person| visits.wait(person));
    let scale = Scale::new(people / row_count.max(1), samples);
    // The pieces do not depend on the cores, so neither does the rounding of the sums. Each has a
    // tally of its own, which must be small beside its people.
    let tally_bytes = row_count * (size_of::<Sums>() + scale.bins * size_of::<u32>());
    let pieces = (people / SHORTEST_PIECE.max(tally_bytes / 2)).max(1);
    // A power of two tends to divide evenly among the cores.
    let piece = (people / (1 << pieces.ilog2()) + 1).next_multiple_of(BLOCK);
    let starts = collected((0..people.max(1)).step_by(piece))?;
    let mut tallies = pace.share(&starts, piece / PEOPLE_IN_A_STEP, |&start, pace| {
        let people = start..people.min(start + piece);
        Cpu::best().run(
            #[inline(always)]
            || tally_piece(visits, people, row_count, scale, pace),
        )
    })?;
    let mut whole = tallies.remove(0);
    whole.pieces.try_reserve(tallies.len())?;
    for part in tallies {
        zip(whole.sums.as_flattened_mut(), part.sums.as_flattened()).for_each(|(a, b)| *a += b);
        zip(&mut whole.counts, part.counts).for_each(|(a, b)| *a += b);
        whole.pieces.extend(part.pieces);
    }
    Ok(whole)
}

#[inline(always)]
fn tally_piece(
    visits: &Visits,
    people: Range<usize>,
    row_count: usize,
    scale: Scale,
    pace: &Pace,
) -> Result<Tally> {
    let mut sums = filled(Sums::default(), row_count)?;
    let mut counts = filled(0, row_count * scale.bins)?;
    let mut bin_of = with_capacity(people.len().div_ceil(BLOCK))?;
    let mut block = Block::new(visits);
    for start in people.clone().step_by(BLOCK) {
        let size = BLOCK.min(people.end - start);
        let rows = &visits.row_of.map_or(&[0; BLOCK][..], |row_of| &row_of[start..])[..size];
        block.fill(visits, start, size, scale);
        visits.prefetch(start + 4 * BLOCK);
        let Block { terms, bins, .. } = &block;
        bin_of.push(*bins);
        // People are in order of arrival, so a whole block often has one day or hour.
        if size == BLOCK && rows.iter().fold(0, |bits, row| bits | (row ^ rows[0])) == 0 {
            let row = rows[0] as usize;
            let counts = &mut counts[row * scale.bins..];
            for &bin in bins {
                counts[usize::from(bin)] += 1;
            }
            for (sum, column) in zip(&mut sums[row], terms) {
                *sum += sum_in_lanes(column);
            }
        } else {
            for (place, &row) in zip(0..BLOCK, rows) {
                counts[row as usize * scale.bins + usize::from(bins[place])] += 1;
                for (sum, column) in zip(&mut sums[row as usize], terms) {
                    *sum += column[place];
                }
            }
        }
        pace.advance(BLOCK)?;
    }
    Ok(Tally { sums, scale, counts, pieces: vec![(people, bin_of.into_flattened())] })
}

/// The compiler may not reorder a sum of floats, so this spells out an order that suits vectors.
#[inline(always)]
fn sum_in_lanes(values: &[f64; BLOCK]) -> f64 {
    let mut lanes = [0.0; 8];
    for eight in values.as_chunks::<8>().0 {
        zip(&mut lanes, eight).for_each(|(lane, value)| *lane += value);
    }
    (0..4).map(|lane| lanes[lane] + lanes[lane + 4]).sum()
}

impl Visits<'_> {
    fn check_lengths(&self) -> Result<()> {
        let lengths = [
            self.row_of.map_or(self.arrivals.len(), <[u32]>::len),
            self.until.len(),
            self.outcomes.len(),
            self.services.len(),
            self.overtaken.len(),
            self.groups.map_or(self.targets.len(), <[u8]>::len),
        ];
        if lengths.iter().all(|&length| length == self.arrivals.len()) {
            Ok(())
        } else {
            Err(damaged())
        }
    }

    /// The processor is slow to read ahead by itself in so many columns at once.
    #[inline(always)]
    fn prefetch(&self, start: usize) {
        if start + BLOCK <= self.arrivals.len() {
            for person in (start..start + BLOCK).step_by(8) {
                prefetch(&self.arrivals[person]);
                prefetch(&self.until[person]);
                prefetch(&self.services[person]);
                prefetch(&self.overtaken[person]);
            }
        }
    }

    #[inline(always)]
    pub(super) fn wait(&self, person: usize) -> f64 {
        minutes_between(self.arrivals[person], self.until[person])
    }
}

/// What each person of a block adds to the [`Sums`], and their bin.
struct Block {
    terms: [[f64; BLOCK]; 5],
    bins: [u16; BLOCK],
    targets: [f64; BLOCK],
}

impl Block {
    fn new(visits: &Visits) -> Self {
        let target = visits.targets.first().copied().unwrap_or(f64::NAN);
        Self { terms: [[0.0; BLOCK]; 5], bins: [0; BLOCK], targets: [target; BLOCK] }
    }

    #[inline(always)]
    fn fill(&mut self, visits: &Visits, start: usize, size: usize, scale: Scale) {
        // With every length in sight, the loop needs no checks and is compiled for vectors.
        let size = size.min(BLOCK);
        let arrivals = &visits.arrivals[start..][..size];
        let until = &visits.until[start..][..size];
        let outcomes = &visits.outcomes[start..][..size];
        let services = &visits.services[start..][..size];
        let overtaken = &visits.overtaken[start..][..size];
        let targets = match visits.groups {
            _ if visits.targets.len() == 1 => &self.targets[..size],
            None => &visits.targets[start..][..size],
            Some(groups) => {
                for (target, &group) in zip(&mut self.targets, &groups[start..]) {
                    *target = visits.targets[usize::from(group)];
                }
                &self.targets[..size]
            }
        };
        for place in 0..size {
            let wait = minutes_between(arrivals[place], until[place]);
            let (service, target) = (services[place], targets[place]);
            let is_served = outcomes[place] == Outcome::Served as u8;
            let is_known = is_served & !service.is_nan();
            let in_time = if is_served & (wait <= target) { 1.0 } else { 0.0 };
            self.terms[WAITS][place] = if is_served { wait } else { 0.0 };
            self.terms[SERVICES][place] = if is_known { service } else { 0.0 };
            self.terms[KNOWN_SERVICES][place] = if is_known { 1.0 } else { 0.0 };
            self.terms[CALLED_IN_TIME][place] = if target.is_nan() { target } else { in_time };
            self.terms[OVERTAKEN][place] = overtaken[place].into();
            let other_bin = if outcomes[place] == Outcome::Left as u8 { LEFT } else { UNSERVED };
            self.bins[place] = if is_served { scale.bin(wait) } else { other_bin } as u16;
        }
    }
}

#[inline(always)]
fn minutes_between(start: f64, end: f64) -> f64 {
    (end - start) / Span::MINUTE.micros()
}
