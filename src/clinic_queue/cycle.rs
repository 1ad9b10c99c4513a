//! Alternating calls: so many from the upper groups, then so many from the last.

use crate::error::{Result, refusal};

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Cycle {
    upper: u32,
    lower: u32,
    /// Calls made since the cycle last began.
    turn: u32,
}

/// The groups above the last, or the last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Upper,
    Lower,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Upper { Self::Lower } else { Self::Upper }
    }
}

impl Cycle {
    const MOST_CALLS: i64 = 1_000_000;

    pub fn new(upper: i64, lower: i64) -> Result<Self> {
        if ![upper, lower].iter().all(|calls| (1..=Self::MOST_CALLS).contains(calls)) {
            return Err(refusal!("each side's calls must be from 1 to {}", Self::MOST_CALLS));
        }
        Ok(Self { upper: upper as u32, lower: lower as u32, turn: 0 })
    }

    pub fn calls(self) -> (u32, u32) {
        (self.upper, self.lower)
    }

    /// Whose turn it is.
    #[inline]
    pub fn side(self) -> Side {
        if self.turn < self.upper { Side::Upper } else { Side::Lower }
    }

    /// After a call from the side whose turn it was.
    #[inline]
    pub fn advance(&mut self) {
        self.turn = if self.turn + 1 == self.upper + self.lower { 0 } else { self.turn + 1 };
    }

    /// The calls to come while so many wait on each side.
    pub(super) fn over(self, uppers: u32, lowers: u32) -> Calls {
        Calls { cycle: self, uppers, lowers }
    }
}

/// Converts between a person's rank, by precedence alone, and their position in the order of
/// calls. Both count from 0.
#[derive(Clone, Copy)]
pub(super) struct Calls {
    cycle: Cycle,
    uppers: u32,
    lowers: u32,
}

impl Calls {
    /// The cycle's two lengths, and how many calls of each it has made.
    fn terms(self) -> [u64; 4] {
        let Cycle { upper, lower, turn } = self.cycle;
        [upper, lower, turn.min(upper), turn.saturating_sub(upper)].map(u64::from)
    }

    pub fn position(self, rank: u32) -> u32 {
        let [upper, lower, made_upper, made_lower] = self.terms();
        match rank.checked_sub(self.uppers) {
            None => {
                let turns = (made_upper + u64::from(rank)) / upper * lower - made_lower;
                rank + turns.min(self.lowers.into()) as u32
            }
            Some(within) => {
                let turns = ((made_lower + u64::from(within)) / lower + 1) * upper - made_upper;
                within + turns.min(self.uppers.into()) as u32
            }
        }
    }

    /// How many of the next `calls` go to the upper side.
    pub fn uppers_among(self, calls: u32) -> u32 {
        let [upper, lower, made_upper, made_lower] = self.terms();
        let (total, length) = (made_upper + made_lower + u64::from(calls), upper + lower);
        let turns = total / length * upper + (total % length).min(upper) - made_upper;
        (turns as u32).max(calls.saturating_sub(self.lowers)).min(self.uppers)
    }

    pub fn rank(self, position: u32) -> u32 {
        let before = self.uppers_among(position);
        let is_upper = self.uppers_among(position + 1) > before;
        if is_upper { before } else { self.uppers + (position - before) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_formulas_give_the_order_of_calling_one_by_one() {
        for code in 0..4 * 4 * 8 * 12 * 12 {
            let mut cycle = Cycle::new(code % 4 + 1, code / 4 % 4 + 1).unwrap();
            (0..code / 16 % 8).for_each(|_| cycle.advance());
            let (uppers, lowers) = (code as u32 / 128 % 12, code as u32 / 128 / 12);
            let (calls, mut sides) =
                (cycle.over(uppers, lowers), [0..uppers, uppers..uppers + lowers]);
            for position in 0..uppers + lowers {
                assert_eq!(calls.uppers_among(position), sides[0].start);
                let in_turn = sides[cycle.side() as usize].next().inspect(|_| cycle.advance());
                let rank = in_turn.or_else(|| sides[cycle.side().other() as usize].next()).unwrap();
                assert_eq!((calls.rank(position), calls.position(rank)), (rank, position));
            }
        }
    }
}
