//! Who waits in a simulation, and who is next. Nobody asks for a position, so no tree is kept.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::clinic_queue::{Cycle, MAX_GROUPS, Policy, Precedence, Side};
use crate::error::Result;

/// Everyone who waits, in a list for each [`Side`]. Without alternation, all are in the upper one.
pub struct Waiting<'a, List> {
    policy: &'a Policy,
    cycle: Option<Cycle>,
    lists: [List; 2],
}

/// The next person to be called.
pub struct Next {
    pub row: usize,
    /// False if they go only because nobody waits on the side whose turn it is.
    pub is_in_turn: bool,
}

impl<'a, List: WaitingList> Waiting<'a, List> {
    #[inline(always)]
    pub fn new(policy: &'a Policy, cycle: Option<Cycle>) -> Self {
        Self { policy, cycle, lists: Default::default() }
    }

    #[inline(always)]
    pub fn push(&mut self, precedence: Precedence, row: usize) -> Result<()> {
        let side = if self.cycle.is_some() { self.policy.side(precedence) } else { Side::Upper };
        self.lists[side as usize].push(precedence, row)
    }

    /// Takes out the next person. The cycle stays where it is, since they may have left.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<Next> {
        let side = self.cycle.map_or(Side::Upper, Cycle::side);
        if let Some(row) = self.lists[side as usize].pop() {
            return Some(Next { row, is_in_turn: true });
        }
        let row = self.lists[side.other() as usize].pop()?;
        Some(Next { row, is_in_turn: false })
    }

    /// Notes that someone was called in their side's turn.
    #[inline(always)]
    pub fn advance_cycle(&mut self) {
        if let Some(cycle) = &mut self.cycle {
            cycle.advance();
        }
    }
}

/// Holds rows, and gives them back by precedence and then by row.
pub trait WaitingList: Default {
    /// Rows must be pushed in ascending order.
    fn push(&mut self, precedence: Precedence, row: usize) -> Result<()>;

    fn pop(&mut self) -> Option<usize>;
}

/// A list for any precedences. An entry has the precedence in its high half and the row in its low
/// half, so that one comparison orders by both.
#[derive(Default)]
pub struct Heap(BinaryHeap<Reverse<u64>>);

impl WaitingList for Heap {
    #[inline(always)]
    fn push(&mut self, precedence: Precedence, row: usize) -> Result<()> {
        self.0.try_reserve(1)?;
        self.0.push(Reverse(u64::from(precedence) << 32 | row as u64));
        Ok(())
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<usize> {
        let Reverse(entry) = self.0.pop()?;
        Some(entry as u32 as usize)
    }
}

/// A quicker list for few precedences, as when every group goes by arrival: each has a bucket.
pub struct Buckets {
    buckets: [VecDeque<u32>; Self::COUNT],
    /// A bit for each bucket, set while someone is in it.
    occupied: u64,
}

impl Buckets {
    /// Every precedence must be below this.
    pub const COUNT: usize = MAX_GROUPS;
}

impl Default for Buckets {
    fn default() -> Self {
        Self { buckets: [const { VecDeque::new() }; Self::COUNT], occupied: 0 }
    }
}

impl WaitingList for Buckets {
    #[inline(always)]
    fn push(&mut self, precedence: Precedence, row: usize) -> Result<()> {
        let bucket = &mut self.buckets[precedence as usize];
        if bucket.len() == bucket.capacity() {
            bucket.try_reserve(1)?;
        }
        bucket.push_back(row as u32);
        self.occupied |= 1 << precedence;
        Ok(())
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<usize> {
        // With no bit set this is 64, which is past the last bucket.
        let first = self.occupied.trailing_zeros();
        let bucket = self.buckets.get_mut(first as usize)?;
        let row = bucket.pop_front()?;
        // Whether the bucket is now empty is unpredictable, so its bit is cleared with no branch.
        self.occupied &= !(u64::from(bucket.is_empty()) << first);
        Some(row as usize)
    }
}
