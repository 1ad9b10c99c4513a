//! Exact quantiles of each row's waits, which interpolate as pandas' do.
//!
//! A row's counts tell in which bin the wait of any rank lies. So only the waits of a few bins are
//! picked out, and the ranks are selected among those.

use std::iter::zip;

use super::scale::NO_WAIT;
use super::tally::{Tally, Visits};
use crate::error::Result;
use crate::memory::{filled, with_capacity};
use crate::pace::Pace;

const SHARES: [f64; 3] = [0.5, 0.9, 1.0];
const NOT_PICKED: u32 = u32::MAX;

/// Returns a column for each of [`SHARES`].
pub fn quantiles(visits: &Visits, tally: &Tally, pace: &Pace) -> Result<[Vec<f64>; 3]> {
    let (mut picked, ends) = pick(visits, tally, pace)?;
    let rows = tally.sums.len();
    let mut columns = [with_capacity(rows)?, with_capacity(rows)?, with_capacity(rows)?];
    for (counts, ends) in zip(tally.rows(), ends.chunks_exact(tally.scale.bins)) {
        // The picked waits before this place are no longer than any that is still to be selected.
        let mut settled = 0;
        let quantiles = interpolate(counts, |bin, rank| {
            if let Some(wait) = tally.scale.only_wait(bin) {
                return wait;
            }
            let (start, end) = ((ends[bin] - counts[bin]) as usize, ends[bin] as usize);
            let place = start + rank as usize;
            if place >= settled {
                let from = start.max(settled);
                picked[from..end].select_nth_unstable(place - from);
                settled = place + 1;
            }
            f64::from_bits(picked[place])
        });
        zip(&mut columns, quantiles).for_each(|(column, quantile)| column.push(quantile));
        pace.advance(1)?;
    }
    Ok(columns)
}

/// Returns the waits of the bins that are needed, bin after bin, and where each bin ends. They are
/// given as bits, which sort as positive floats do.
fn pick(visits: &Visits, tally: &Tally, pace: &Pace) -> Result<(Vec<u64>, Vec<u32>)> {
    let width = tally.scale.bins;
    let mut next_places = filled(NOT_PICKED, tally.counts.len())?;
    let mut total = 0;
    for (counts, next_places) in zip(tally.rows(), next_places.chunks_exact_mut(width)) {
        // A dry run shows which bins are needed.
        interpolate(counts, |bin, _| {
            if tally.scale.only_wait(bin).is_none() && next_places[bin] == NOT_PICKED {
                next_places[bin] = total;
                total += counts[bin];
            }
            0.0
        });
        pace.advance(1)?;
    }
    let mut picked = filled(0, total as usize)?;
    for (people, bins) in &tally.pieces {
        let mut look_at = |person: usize, row: u32, bin: u16| {
            let place = &mut next_places[row as usize * width + usize::from(bin)];
            if *place != NOT_PICKED {
                picked[*place as usize] = person as u64;
                *place += 1;
            }
        };
        let bins = zip(people.clone(), bins);
        match visits.row_of {
            None => bins.for_each(|(person, &bin)| look_at(person, 0, bin)),
            Some(row_of) => zip(bins, &row_of[people.start..])
                .for_each(|((person, &bin), &row)| look_at(person, row, bin)),
        }
        pace.advance(people.len())?;
    }
    // A loop of its own lets these scattered loads overlap.
    for person in &mut picked {
        *person = visits.wait(*person as usize).to_bits();
    }
    Ok((picked, next_places))
}

/// Works out a row's quantiles. It asks `wait_at` for a bin's wait of some rank within that bin,
/// and each new wait that it asks for comes after all the others.
#[inline]
fn interpolate(counts: &[u32], mut wait_at: impl FnMut(usize, u32) -> f64) -> [f64; 3] {
    let served: u32 = counts[NO_WAIT..].iter().sum();
    if served == 0 {
        return [f64::NAN; 3];
    }
    let (mut bin, mut in_earlier_bins) = (NO_WAIT, 0);
    let mut wait_of = |rank: u32| {
        while rank < in_earlier_bins {
            bin -= 1;
            in_earlier_bins -= counts[bin];
        }
        while rank >= in_earlier_bins + counts[bin] {
            in_earlier_bins += counts[bin];
            bin += 1;
        }
        wait_at(bin, rank - in_earlier_bins)
    };
    SHARES.map(|share| {
        let place = share * f64::from(served - 1);
        let rank = place as u32;
        let fraction = place - f64::from(rank);
        let below = wait_of(rank);
        if fraction > 0.0 { below + (wait_of(rank + 1) - below) * fraction } else { below }
    })
}
