//! The columns of a log of visits, as the caller holds them.

use crate::calendar::MAX_AGE;
use crate::clinic_queue::flags::{MAX_FLAGS, bits};
use crate::clinic_queue::{Flags, Policy, Precedence};
use crate::clock::{Time, rows_by_time};
use crate::error::{Error, Result, refusal};
use crate::memory::filled;
use crate::pace::Pace;

pub const UNKNOWN_AGE: u8 = u8::MAX;

/// How a visit ended. A column holds it as a number, which is its index in [`Self::NAMES`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Served,
    /// Their deadline passed.
    Left,
    /// The clinic closed.
    Unserved,
}

impl Outcome {
    pub const NAMES: [&str; 3] = ["served", "left", "unserved"];
}

/// Who came, as columns in order of arrival. They may come from a pickle, so none is trusted.
#[derive(Clone, Copy)]
pub struct Log<'a> {
    /// Each person's row in the user's table, which is the one that an error names.
    pub rows: &'a [u32],
    /// Microseconds since 1970, in standard time.
    pub arrivals: &'a [f64],
    /// What the wall clock adds to each arrival. It is empty if the clocks never changed.
    pub clock_shifts: &'a [f64],
    /// The age in completed years, or [`UNKNOWN_AGE`].
    pub years: &'a [u8],
    /// The same age in days.
    pub days: &'a [u16],
    pub flags: &'a [Flags],
    /// What each bit of `flags` stands for. A policy ignores the flags that it does not know.
    pub flag_names: &'a [String],
}

impl Log<'_> {
    /// Returns each person's group and each person's precedence.
    pub fn classify(&self, policy: &Policy, pace: &Pace) -> Result<(Vec<u8>, Vec<Precedence>)> {
        let groups = self.groups(policy, pace)?;
        let precedences = pace.map(groups.iter().zip(self.days), |(&group, &days)| {
            Ok(policy.precedence(group, days))
        })?;
        Ok((groups, precedences))
    }

    pub fn groups(&self, policy: &Policy, pace: &Pace) -> Result<Vec<u8>> {
        let people = self.rows.len();
        let lengths = [self.arrivals.len(), self.years.len(), self.days.len(), self.flags.len()];
        if lengths.iter().any(|&length| length != people) {
            return Err(damaged());
        }
        // The log and the policy each number the flags in their own way.
        let mut policy_flag_of_bit = [0; MAX_FLAGS];
        for (flag, name) in policy_flag_of_bit.iter_mut().zip(self.flag_names) {
            (*flag, _) = policy.flags_in(name);
        }
        let group_of = |person: usize| {
            let mut flags = 0;
            for bit in bits(self.flags[person]) {
                flags |= policy_flag_of_bit[bit];
            }
            let years = self.years[person];
            let known_years = (years <= MAX_AGE).then_some(years);
            policy.group(known_years, flags)
        };
        // Many logs have neither ages nor flags, and so one group.
        let are_alike = people > 0
            && self.years[1..] == self.years[..people - 1]
            && self.flags[1..] == self.flags[..people - 1];
        if are_alike && let Ok(group) = group_of(0) {
            return filled(group, people);
        }
        let groups = pace.map_rows(0..people, group_of);
        groups.map_err(|error| error.with_rows_as(|row| self.rows[row] as usize))
    }
}

/// The rows by arrival, and then by row. `None` if they are in that order already.
pub fn rows_by_arrival(arrivals: &[Time], pace: &Pace) -> Result<Option<Vec<usize>>> {
    if arrivals.is_sorted() {
        return Ok(None);
    }
    rows_by_time(arrivals.len(), |row| arrivals[row].micros(), pace).map(Some)
}

/// The error for columns that cannot belong to one log.
pub(crate) fn damaged() -> Error {
    refusal!("these visits are damaged")
}
