//! Alternating calls: so many from the upper groups, then so many from the last.

use crate::error::{Result, refusal};

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Cycle {
    /// How many calls in a row go to the upper side.
    upper: u32,
    /// How many then go to the lower side.
    lower: u32,
    /// Calls made since the cycle last began.
    turn: u32,
}

/// The lower side is a policy's last group, and the upper side is all its other groups.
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
        let allowed = 1..=Self::MOST_CALLS;
        if !allowed.contains(&upper) || !allowed.contains(&lower) {
            return Err(refusal!("each side's calls must be from 1 to {}", Self::MOST_CALLS));
        }
        Ok(Self { upper: upper as u32, lower: lower as u32, turn: 0 })
    }

    /// The upper side's calls in one cycle, and the lower side's.
    pub fn calls(self) -> (u32, u32) {
        (self.upper, self.lower)
    }

    /// How many calls have been made since the cycle last began.
    pub fn turn(self) -> u32 {
        self.turn
    }

    pub fn at_turn(self, turn: u32) -> Result<Self> {
        if turn >= self.upper + self.lower {
            return Err(refusal!("the cycle of calls has no turn {turn}"));
        }
        Ok(Self { turn, ..self })
    }

    /// Whose turn it is.
    #[inline]
    pub fn side(self) -> Side {
        if self.turn < self.upper { Side::Upper } else { Side::Lower }
    }

    /// Moves on, after a call from the side whose turn it was.
    #[inline]
    pub fn advance(&mut self) {
        self.turn += 1;
        if self.turn == self.upper + self.lower {
            self.turn = 0;
        }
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
    /// The calls to come if one more person joins that side.
    #[inline]
    pub fn with_newcomer(self, side: Side) -> Self {
        match side {
            Side::Upper => Self { uppers: self.uppers + 1, ..self },
            Side::Lower => Self { lowers: self.lowers + 1, ..self },
        }
    }

    /// The calls that each side gets in one cycle, and how many of them it has had in this one.
    fn shares(self) -> (Share, Share) {
        let Cycle { upper, lower, turn } = self.cycle;
        (
            Share { per_cycle: upper.into(), had: turn.min(upper).into() },
            Share { per_cycle: lower.into(), had: turn.saturating_sub(upper).into() },
        )
    }

    /// A position is the rank within one's own side, plus the calls that the other side gets first.
    pub fn position(self, rank: u32) -> u32 {
        let (upper, lower) = self.shares();
        if rank < self.uppers {
            let whole_cycles = (upper.had + u64::from(rank)) / upper.per_cycle;
            let lower_turns = whole_cycles * lower.per_cycle - lower.had;
            rank + lower_turns.min(self.lowers.into()) as u32
        } else {
            let rank_in_side = rank - self.uppers;
            let whole_cycles = (lower.had + u64::from(rank_in_side)) / lower.per_cycle;
            // The upper side goes first in this person's own cycle too.
            let upper_turns = (whole_cycles + 1) * upper.per_cycle - upper.had;
            rank_in_side + upper_turns.min(self.uppers.into()) as u32
        }
    }

    /// How many of the next `calls` go to the upper side.
    pub fn uppers_among(self, calls: u32) -> u32 {
        let (upper, lower) = self.shares();
        let cycle_length = upper.per_cycle + lower.per_cycle;
        let since_cycle_began = upper.had + lower.had + u64::from(calls);
        let in_whole_cycles = since_cycle_began / cycle_length * upper.per_cycle;
        let in_last_cycle = (since_cycle_began % cycle_length).min(upper.per_cycle);
        let upper_turns = (in_whole_cycles + in_last_cycle - upper.had) as u32;
        // Once either side runs out of people, the other takes its turns.
        upper_turns.max(calls.saturating_sub(self.lowers)).min(self.uppers)
    }

    pub fn rank(self, position: u32) -> u32 {
        let uppers_before = self.uppers_among(position);
        let is_upper = self.uppers_among(position + 1) > uppers_before;
        if is_upper { uppers_before } else { self.uppers + (position - uppers_before) }
    }
}

/// One side's part in a cycle.
struct Share {
    per_cycle: u64,
    had: u64,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Calls everyone, one by one, and compares each call with the formulas.
    fn check(mut cycle: Cycle, uppers: u32, lowers: u32) {
        let calls = cycle.over(uppers, lowers);
        let mut ranks_waiting = [0..uppers, uppers..uppers + lowers];
        for position in 0..uppers + lowers {
            assert_eq!(calls.uppers_among(position), ranks_waiting[Side::Upper as usize].start);
            let mut side = cycle.side();
            if ranks_waiting[side as usize].is_empty() {
                side = side.other();
            } else {
                cycle.advance();
            }
            let rank = ranks_waiting[side as usize].next().unwrap();
            assert_eq!(calls.rank(position), rank);
            assert_eq!(calls.position(rank), position);
        }
    }

    #[test]
    fn the_formulas_give_the_order_of_calling_one_by_one() {
        for upper in 1..=4 {
            for lower in 1..=4 {
                let mut cycle = Cycle::new(upper, lower).unwrap();
                for _turn in 0..upper + lower {
                    for uppers in 0..12 {
                        for lowers in 0..12 {
                            check(cycle, uppers, lowers);
                        }
                    }
                    cycle.advance();
                }
            }
        }
    }
}
