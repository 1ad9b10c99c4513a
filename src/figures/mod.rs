//! The figures of a log, for each row of a table. `rows` divides the people among the rows, `tally`
//! counts them into the bins of a `scale`, and `quantiles` then looks at only a few of their waits.

mod quantiles;
mod rows;
mod scale;
mod tally;

use std::iter::zip;
use std::ops::Range;

pub use rows::{Key, Rows, divide, hours_of_arrival};
pub use tally::Visits;

use crate::error::Result;
use crate::pace::{Pace, side_by_side};
use scale::{LEFT, NO_WAIT, UNSERVED};
use tally::{CALLED_IN_TIME, KNOWN_SERVICES, OVERTAKEN, SERVICES, Tally, WAITS};

/// Columns by name, with an entry for each row.
#[derive(Default)]
pub struct Figures {
    pub counts: Vec<(&'static str, Vec<i64>)>,
    /// A figure of nobody is NaN.
    pub measures: Vec<(&'static str, Vec<f64>)>,
}

pub fn figures(visits: &Visits, row_count: usize, pace: &Pace) -> Result<Figures> {
    let tally = tally::tally(visits, row_count, pace)?;
    let mut figures = Figures::default();
    let [median, p90, max] = side_by_side(
        row_count,
        || quantiles::quantiles(visits, &tally, pace),
        || counts_and_means(&tally).map(|others| figures = others),
    )?;
    // They follow the mean wait.
    figures.measures.splice(1..1, [("median", median), ("p90", p90), ("max", max)]);
    Ok(figures)
}

fn counts_and_means(tally: &Tally) -> Result<Figures> {
    let pace = Pace::uninterrupted();
    let in_bins = |bins: Range<usize>| {
        pace.map(tally.rows(), |counts| Ok(counts[bins.clone()].iter().sum::<u32>().into()))
    };
    let count = in_bins(0..tally.scale.bins)?;
    let served = in_bins(NO_WAIT..tally.scale.bins)?;
    let mean = |term: usize, people: &[i64]| {
        pace.map(zip(&tally.sums, people), |(sums, &people)| Ok(sums[term] / people as f64))
    };
    let mean_service = pace.map(&tally.sums, |sums| Ok(sums[SERVICES] / sums[KNOWN_SERVICES]))?;
    Ok(Figures {
        measures: vec![
            ("mean", mean(WAITS, &served)?),
            ("within", mean(CALLED_IN_TIME, &count)?),
            ("overtaken", mean(OVERTAKEN, &count)?),
            ("mean_service", mean_service),
        ],
        counts: vec![
            ("count", count),
            ("served", served),
            ("left", in_bins(LEFT..LEFT + 1)?),
            ("unserved", in_bins(UNSERVED..UNSERVED + 1)?),
        ],
    })
}
