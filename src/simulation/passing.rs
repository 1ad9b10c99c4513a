//! Who went before whom, from the times alone, so that it holds for any log. O(n log n).

use std::iter::repeat_n;

use super::Outcome;
use super::replay::check;
use crate::clock::Time;
use crate::error::Result;
use crate::fenwick::binary;
use crate::memory::collected;
use crate::pace::Pace;

/// Of the people who were called during each person's wait, in order of arrival.
pub struct Passing {
    /// Those who had come earlier, even if called at the same instant.
    pub ahead: Vec<u32>,
    /// Those who came later.
    pub overtaken: Vec<u32>,
}

/// The columns are a [`super::Log`]'s arrivals and a [`super::Replay`]'s.
pub fn passing(arrivals: &[f64], until: &[f64], outcomes: &[u8], pace: &Pace) -> Result<Passing> {
    let people = arrivals.len();
    check([until.len(), outcomes.len()] == [people; 2])?;
    let was_called = |row: usize| outcomes[row] == Outcome::Served as u8;
    // At one instant, calls go in order of arrival, and before anyone leaves.
    let mut ends = pace
        .map(0..people, |row| Ok((Time::from_micros(until[row])?, !was_called(row), row as u32)))?;
    pace.sort(&mut ends)?;

    let zeros = || collected(repeat_n(0_u32, people));
    let (mut called, mut ahead, mut overtaken) = (zeros()?, zeros()?, zeros()?);
    let (mut calls, mut came) = (0, 0);
    for (time, _, row) in ends {
        // Whoever was called before a person came is not ahead of them.
        while arrivals.get(came).is_some_and(|&at| at <= time.micros()) {
            (ahead[came], came) = (calls, came + 1);
        }
        let row = row as usize;
        let earlier = binary::sum_before(&called, row);
        (ahead[row], overtaken[row]) = (earlier.saturating_sub(ahead[row]), calls - earlier);
        if was_called(row) {
            binary::add(&mut called, row, 1);
            calls += 1;
        }
        pace.advance(1)?;
    }
    Ok(Passing { ahead, overtaken })
}
