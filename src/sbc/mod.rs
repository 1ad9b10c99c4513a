//! Mídia: the most shocking event makes the headline.

pub mod marks;
mod stored;
mod text;

use std::hash::{Hash, Hasher};

use smol_str::SmolStr;

use crate::error::{Result, refusal};
use crate::ranked::{Priority, Ranked};
use crate::text::numbers::MAX_WHOLE;
use crate::text::output::push_number;
pub use text::solve;

pub type News = Ranked<Event>;

/// `Cause` is a borrowed string while a text is being read.
#[derive(Clone, Debug, PartialEq)]
pub struct Event<Cause = SmolStr> {
    pub cause: Cause,
    pub deaths: u64,
    pub shock: f64,
}

impl<Cause: AsRef<str>> Event<Cause> {
    pub fn headline(&self) -> String {
        let mut headline = Vec::new();
        self.write_headline(&mut headline);
        String::from_utf8(headline).expect("only strings and digits were written")
    }

    #[inline]
    fn write_headline(&self, output: &mut Vec<u8>) {
        push_number(output, self.deaths);
        let verb = if self.deaths == 1 { " pessoa morreu por " } else { " pessoas morreram por " };
        output.extend_from_slice(verb.as_bytes());
        output.extend_from_slice(self.cause.as_ref().as_bytes());
        output.extend_from_slice(b"!!");
    }
}

#[inline]
pub fn checked_deaths(deaths: i128) -> Result<u64> {
    match u64::try_from(deaths) {
        Ok(deaths) if deaths <= MAX_WHOLE => Ok(deaths),
        _ if deaths < 0 => Err(refusal!("the number of deaths {deaths} is negative")),
        _ => Err(refusal!("the number of deaths is past the limit of 2^63 - 1")),
    }
}

#[inline]
pub fn checked_shock(shock: f64) -> Result<f64> {
    if !shock.is_finite() {
        return Err(refusal!("the shock {shock} is not a finite number"));
    }
    // Turns -0.0 into 0.0, so that equal shocks have equal bits.
    Ok(shock + 0.0)
}

impl<Cause: Clone + PartialEq> Priority for Event<Cause> {
    /// The highest shock first.
    #[inline]
    fn priority(&self) -> u64 {
        // A float's bits grow with its size, and those of a negative one are above all the others.
        let bits = self.shock.to_bits();
        if self.shock < 0.0 { bits } else { i64::MAX as u64 - bits }
    }
}

impl Hash for Event {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.cause, self.deaths, self.shock.to_bits()).hash(state);
    }
}
