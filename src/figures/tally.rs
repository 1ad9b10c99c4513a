//! One pass over the people, which adds up each row's sums and counts its people into bins.

use std::iter::zip;
use std::ops::Range;
use std::slice::ChunksExact;

use crate::clock::Span;
use crate::cpu::Cpu;
use crate::error::Result;
use crate::memory::{collected, filled, with_capacity};
use crate::pace::Pace;
use crate::simulation::{Outcome, damaged};

/// Columns with an entry for each person, as in a [`crate::simulation::Replay`].
pub struct Visits<'a> {
    pub row_of: &'a [u32],
    pub arrivals: &'a [f64],
    pub until: &'a [f64],
    pub outcomes: &'a [u8],
    /// Minutes, or NaN if they are not known.
    pub services: &'a [f64],
    pub overtaken: &'a [u32],
    /// The longest acceptable wait, or NaN: of each person, or of each group if `groups` is given.
    pub targets: &'a [f64],
    pub groups: Option<&'a [u8]>,
}

/// The waits of those served, their known services, how many those are, how many people were called
/// in time (NaN if anyone has no target), and `overtaken`.
pub type Sums = [f64; 5];

const UNSERVED: usize = 0;
const LEFT: usize = 1;
/// The first bin of those served. Each later bin has longer waits than the one before.
pub const NO_WAIT: usize = 2;

/// So many people are worked on at once, in vectors.
const BLOCK: usize = 64;

pub struct Tally {
    pub sums: Vec<Sums>,
    pub bins_in_a_row: usize,
    /// The people in each bin, row after row.
    pub counts: Vec<u32>,
    /// Each person's bin within their row, in consecutive pieces.
    pub bin_of: Vec<Vec<u16>>,
}

impl Tally {
    pub fn rows(&self) -> ChunksExact<'_, u32> {
        self.counts.chunks_exact(self.bins_in_a_row)
    }
}

/// From the counts of a row's bins, how many had each [`Outcome`].
pub fn outcomes(counts: &[u32]) -> [u32; 3] {
    [counts[NO_WAIT..].iter().sum(), counts[LEFT], counts[UNSERVED]]
}

pub fn tally(visits: &Visits, row_count: usize, pace: &Pace) -> Result<Tally> {
    visits.check_lengths()?;
    let people = visits.row_of.len();
    let scale = Scale::new(visits, row_count);
    // The pieces do not depend on the cores, so neither does the rounding of the sums. Each has a
    // tally of its own, which must be small beside its people.
    let tally_bytes = row_count * (size_of::<Sums>() + scale.bins * size_of::<u32>());
    let piece = tally_bytes.max(Pace::STRIDE / 2).next_multiple_of(BLOCK);
    let starts = collected((0..people.max(1)).step_by(piece))?;
    let mut tallies = pace.share(&starts, piece, |&start, pace| {
        let people = start..people.min(start + piece);
        Cpu::best().run(
            #[inline(always)]
            || tally_piece(visits, people, row_count, &scale, pace),
        )
    })?;
    let mut whole = tallies.remove(0);
    whole.bin_of.try_reserve(tallies.len())?;
    for part in tallies {
        zip(whole.sums.as_flattened_mut(), part.sums.as_flattened()).for_each(|(a, b)| *a += b);
        zip(&mut whole.counts, part.counts).for_each(|(a, b)| *a += b);
        whole.bin_of.extend(part.bin_of);
    }
    Ok(whole)
}

#[inline(always)]
fn tally_piece(
    visits: &Visits,
    people: Range<usize>,
    row_count: usize,
    scale: &Scale,
    pace: &Pace,
) -> Result<Tally> {
    let mut sums = filled(Sums::default(), row_count)?;
    let mut counts = filled(0, row_count * scale.bins)?;
    let mut bin_of = with_capacity(people.len())?;
    let mut terms = [[0.0; BLOCK]; 5];
    let mut bins = [0; BLOCK];
    for start in people.clone().step_by(BLOCK) {
        let block = start..people.end.min(start + BLOCK);
        let rows = &visits.row_of[block.clone()];
        visits.fill(block, scale, &mut terms, &mut bins);
        bin_of.extend(bins[..rows.len()].iter().map(|&bin| bin as u16));
        for (&row, &bin) in zip(rows, &bins) {
            counts[row as usize * scale.bins + bin as usize] += 1;
        }
        // People are in order of arrival, so a whole block often has one day or hour.
        if rows.iter().filter(|&&row| row == rows[0]).count() == BLOCK {
            for (sum, column) in zip(&mut sums[rows[0] as usize], &terms) {
                *sum += sum_in_lanes(column);
            }
        } else {
            for (place, &row) in zip(0..BLOCK, rows) {
                for (sum, column) in zip(&mut sums[row as usize], &terms) {
                    *sum += column[place];
                }
            }
        }
        pace.advance(BLOCK)?;
    }
    Ok(Tally { sums, bins_in_a_row: scale.bins, counts, bin_of: vec![bin_of] })
}

/// The compiler may not reorder a sum of floats, so this spells out an order that suits vectors.
#[inline(always)]
fn sum_in_lanes(values: &[f64; BLOCK]) -> f64 {
    let mut lanes = [0.0; 4];
    for four in values.as_chunks::<4>().0 {
        zip(&mut lanes, four).for_each(|(lane, value)| *lane += value);
    }
    lanes.iter().sum()
}

impl Visits<'_> {
    fn check_lengths(&self) -> Result<()> {
        let lengths = [
            self.arrivals.len(),
            self.until.len(),
            self.outcomes.len(),
            self.services.len(),
            self.overtaken.len(),
            self.groups.map_or(self.targets.len(), <[u8]>::len),
        ];
        if lengths.iter().all(|&length| length == self.row_of.len()) {
            Ok(())
        } else {
            Err(damaged())
        }
    }

    #[inline(always)]
    pub(super) fn wait(&self, person: usize) -> f64 {
        minutes_between(self.arrivals[person], self.until[person])
    }

    /// Works out what each person of a block adds to the [`Sums`], and their bin.
    #[inline(always)]
    fn fill(
        &self,
        block: Range<usize>,
        scale: &Scale,
        terms: &mut [[f64; BLOCK]; 5],
        bins: &mut [u32; BLOCK],
    ) {
        let [waits, services, has_service, in_time, overtaken] = terms;
        let mut targets = [self.targets[0]; BLOCK];
        match self.groups {
            None => targets[..block.len()].copy_from_slice(&self.targets[block.clone()]),
            Some(_) if self.targets.len() == 1 => {}
            Some(groups) => {
                for (target, &group) in zip(&mut targets, &groups[block.clone()]) {
                    *target = self.targets[usize::from(group)];
                }
            }
        }
        let (arrivals, until) = (&self.arrivals[block.clone()], &self.until[block.clone()]);
        let (outcomes, minutes) = (&self.outcomes[block.clone()], &self.services[block.clone()]);
        for place in 0..block.len().min(BLOCK) {
            let wait = minutes_between(arrivals[place], until[place]);
            let is_served = outcomes[place] == Outcome::Served as u8;
            let is_known = is_served & !minutes[place].is_nan();
            let is_in_time = is_served & (wait <= targets[place]);
            waits[place] = if is_served { wait } else { 0.0 };
            services[place] = if is_known { minutes[place] } else { 0.0 };
            has_service[place] = is_known.into();
            in_time[place] = if targets[place].is_nan() { f64::NAN } else { is_in_time.into() };
            let other_bin = if outcomes[place] == Outcome::Left as u8 { LEFT } else { UNSERVED };
            bins[place] = if is_served { scale.bin(wait) } else { other_bin } as u32;
        }
        for (term, &count) in zip(overtaken, &self.overtaken[block]) {
            *term = count.into();
        }
    }
}

#[inline(always)]
fn minutes_between(start: f64, end: f64) -> f64 {
    (end - start) / Span::MINUTE.micros()
}

/// Bins of waits by their leading bits, which go about as the logarithm. A scale that fits the
/// waits badly costs only time.
struct Scale {
    /// How many bins a row has, with those up to [`NO_WAIT`].
    bins: usize,
    shortest: f64,
    longest: f64,
    /// How many of a wait's bits do not bear on its bin.
    shift: u32,
}

impl Scale {
    /// The bits that tell apart the floats of 16 doublings.
    const BITS: u32 = f64::MANTISSA_DIGITS - 1 + 4;
    const PEOPLE_IN_A_BIN: usize = 16;
    const MOST_BINS: usize = 2048;
    const SAMPLES: usize = 128;

    fn new(visits: &Visits, row_count: usize) -> Self {
        let people = visits.row_of.len();
        let wanted = people / row_count.max(1) / Self::PEOPLE_IN_A_BIN;
        let bits = wanted.clamp(1, Self::MOST_BINS).ilog2();
        let samples = (0..people).step_by(people / Self::SAMPLES + 1);
        let longest = 8.0 * samples.map(|person| visits.wait(person)).fold(1.0, f64::max);
        Self {
            bins: NO_WAIT + 1 + (1 << bits),
            shortest: f64::from_bits(longest.to_bits() + 1 - (1 << Self::BITS)),
            longest,
            shift: Self::BITS - bits,
        }
    }

    #[inline(always)]
    fn bin(&self, wait: f64) -> usize {
        let clamped = wait.max(self.shortest).min(self.longest);
        let step = (clamped.to_bits() - self.shortest.to_bits()) >> self.shift;
        if wait > 0.0 { NO_WAIT + 1 + step as usize } else { NO_WAIT }
    }
}
