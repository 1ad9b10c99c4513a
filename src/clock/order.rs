//! Rows in order of time.

use super::Time;
use crate::error::Result;
use crate::memory::filled;
use crate::pace::Pace;

/// Few enough for their rows to be sorted in the cache, and for each to be written to at once.
const MOST_PERIODS: usize = 1 << 11;

/// The rows by their time in microseconds, and then by row. Those with NaN may be anywhere.
///
/// The rows are dealt into equal periods, and each period is then sorted by itself.
pub fn rows_by_time(
    count: usize,
    time: impl Fn(usize) -> f64 + Sync,
    pace: &Pace,
) -> Result<Vec<usize>> {
    let (mut earliest, mut latest) = (f64::INFINITY, f64::NEG_INFINITY);
    for time in (0..count).map(&time) {
        earliest = if time < earliest { time } else { earliest };
        latest = if time > latest { time } else { latest };
    }
    let periods = (count / 64).clamp(1, MOST_PERIODS);
    let scale = periods as f64 / (latest - earliest);
    let period_of = |row| (((time(row) - earliest) * scale) as u32 as usize).min(periods - 1);
    let mut places = filled(0, periods + 1)?;
    for row in 0..count {
        places[period_of(row) + 1] += 1;
    }
    for period in 0..periods {
        places[period + 1] += places[period];
    }
    let mut rows = filled(0, count)?;
    for row in 0..count {
        let place = &mut places[period_of(row)];
        rows[*place] = row;
        *place += 1;
        pace.advance(1)?;
    }
    let mut start = 0;
    for &end in &places[..periods] {
        let key =
            |&row: &usize| Ok(u128::from(Time(time(row) + 0.0).ordinal()) << 64 | row as u128);
        let mut keys = pace.map(&rows[start..end], key)?;
        pace.sort(&mut keys)?;
        for (row, key) in rows[start..end].iter_mut().zip(keys) {
            *row = key as usize;
        }
        start = end;
    }
    Ok(rows)
}
