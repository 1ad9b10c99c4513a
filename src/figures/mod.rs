//! The figures of a log, for each row of a table. `rows` divides the people among the rows, `tally`
//! passes over them once, and `quantiles` then looks at only a few of their waits.

mod quantiles;
mod rows;
mod tally;

pub use rows::{Key, Rows, divide, hours_of_arrival};
pub use tally::{Sums, Visits};

use crate::error::Result;
use crate::pace::Pace;

/// Each field has an entry for each row.
pub struct Figures {
    /// How many were served, left, and were unserved.
    pub outcomes: Vec<[u32; 3]>,
    pub sums: Vec<Sums>,
    /// The median, p90 and longest wait of those served, or NaN if nobody was.
    pub quantiles: Vec<[f64; 3]>,
}

pub fn figures(visits: &Visits, row_count: usize, pace: &Pace) -> Result<Figures> {
    let tally = tally::tally(visits, row_count, pace)?;
    Ok(Figures {
        outcomes: pace.map(tally.rows(), |counts| Ok(tally::outcomes(counts)))?,
        quantiles: quantiles::quantiles(visits, &tally, pace)?,
        sums: tally.sums,
    })
}
