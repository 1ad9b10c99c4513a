//! Exact quantiles of each row's waits, which interpolate as pandas' do.
//!
//! A row's counts tell in which bin the wait of any rank lies. So only the waits of a few bins are
//! picked out, and the ranks are selected among those.

use std::iter::zip;

use super::tally::{NO_WAIT, Tally, Visits, outcomes};
use crate::error::Result;
use crate::memory::filled;
use crate::pace::Pace;

const SHARES: [f64; 3] = [0.5, 0.9, 1.0];
const NOT_PICKED: u32 = u32::MAX;

pub fn quantiles(visits: &Visits, tally: &Tally, pace: &Pace) -> Result<Vec<[f64; 3]>> {
    let (mut picked, ends) = pick(visits, tally, pace)?;
    pace.map(zip(tally.rows(), ends.chunks_exact(tally.bins_in_a_row)), |(counts, ends)| {
        // The picked waits before this place are no longer than any that is still to be selected.
        let mut settled = 0;
        Ok(interpolate(counts, |bin, rank| {
            if bin == NO_WAIT {
                return 0.0;
            }
            let (start, end) = ((ends[bin] - counts[bin]) as usize, ends[bin] as usize);
            let place = start + rank as usize;
            if place >= settled {
                let from = start.max(settled);
                picked[from..end].select_nth_unstable(place - from);
                settled = place + 1;
            }
            f64::from_bits(picked[place])
        }))
    })
}

/// Returns the waits of the bins that are needed, bin after bin, and where each bin ends. They are
/// given as bits, which sort as positive floats do.
fn pick(visits: &Visits, tally: &Tally, pace: &Pace) -> Result<(Vec<u64>, Vec<u32>)> {
    let width = tally.bins_in_a_row;
    let mut next_places = filled(NOT_PICKED, tally.counts.len())?;
    let mut total = 0;
    for (counts, next_places) in zip(tally.rows(), next_places.chunks_exact_mut(width)) {
        // A dry run shows which bins are needed.
        interpolate(counts, |bin, _| {
            if bin != NO_WAIT && next_places[bin] == NOT_PICKED {
                next_places[bin] = total;
                total += counts[bin];
            }
            0.0
        });
        pace.advance(1)?;
    }
    let mut picked = filled(0, total as usize)?;
    let mut start = 0;
    for piece in &tally.bin_of {
        for (person, (&row, &bin)) in zip(start.., zip(&visits.row_of[start..], piece)) {
            let place = &mut next_places[row as usize * width + usize::from(bin)];
            if *place != NOT_PICKED {
                picked[*place as usize] = visits.wait(person).to_bits();
                *place += 1;
            }
        }
        start += piece.len();
        pace.advance(piece.len())?;
    }
    Ok((picked, next_places))
}

/// Works out a row's quantiles. It asks `wait_at` for a bin's wait of some rank within that bin,
/// and each new wait that it asks for comes after all the others.
#[inline]
fn interpolate(counts: &[u32], mut wait_at: impl FnMut(usize, u32) -> f64) -> [f64; 3] {
    let [served, ..] = outcomes(counts);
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
