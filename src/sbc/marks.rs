//! A shock of `1.234` is a little over one, unless the numbers beside it put that in doubt.

use crate::error::{Error, refusal};
use crate::text::numbers::{decimal_mark, has_lone_mark};

/// The exercise's shocks stay below this. Beside a higher one, a shock may be in the thousands.
pub(super) const USUAL_SCALE: f64 = 100.0;

/// What the spelling of some numbers shows.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    decimal_point: bool,
    decimal_comma: bool,
    /// Some shock is like `1.234`.
    pub lone: bool,
    /// Some shock shows its decimal mark beyond doubt, as `1.5` does.
    proven: bool,
    /// Some shock with no mark is above the usual scale.
    pub(super) high: bool,
}

impl Marks {
    pub fn of_deaths(text: &str) -> Self {
        Self::with(decimal_mark(text, true))
    }

    pub fn of_shock(text: &str, shock: f64) -> Self {
        let Some(mark) = decimal_mark(text, false) else {
            return Self { high: shock > USUAL_SCALE, ..Self::default() };
        };
        let lone = has_lone_mark(text);
        Self { lone, proven: !lone, ..Self::with(Some(mark)) }
    }

    fn with(mark: Option<u8>) -> Self {
        let (decimal_point, decimal_comma) = (mark == Some(b'.'), mark == Some(b','));
        Self { decimal_point, decimal_comma, ..Self::default() }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            decimal_point: self.decimal_point | other.decimal_point,
            decimal_comma: self.decimal_comma | other.decimal_comma,
            lone: self.lone | other.lone,
            proven: self.proven | other.proven,
            high: self.high | other.high,
        }
    }

    pub fn doubt_a_lone_mark(self) -> bool {
        (self.decimal_point && self.decimal_comma) || (self.high && !self.proven)
    }
}

pub fn doubtful_shock(shock: f64) -> Error {
    let thousands = shock * 1000.0;
    refusal!(
        "beside the other numbers, the shock could be {shock:.3} or {thousands:.0}; write it \
         without a mark between thousands, or with a fourth decimal"
    )
}
