//! The classic binary tree, laid over a slice. Unlike the wide one it has any size and can grow.
//!
//! Counting from 1, node `i` holds the sum of the `lowest_bit(i)` values that end at `i`.
//! Sums wrap.

/// A node, which may hold other things besides its total.
pub trait Total {
    fn get(&self) -> u32;

    fn set(&mut self, total: u32);
}

impl Total for u32 {
    fn get(&self) -> u32 {
        *self
    }

    fn set(&mut self, total: u32) {
        *self = total;
    }
}

fn lowest_bit(i: usize) -> usize {
    i & i.wrapping_neg()
}

/// Changes the value at `index`, if there is one.
#[inline]
pub fn add(nodes: &mut [impl Total], index: usize, change: i32) {
    let mut i = index + 1;
    while let Some(node) = nodes.get_mut(i - 1) {
        node.set(node.get().wrapping_add_signed(change));
        i += lowest_bit(i);
    }
}

/// The sum of the values whose index is less than `end`.
#[inline]
pub fn sum_before(nodes: &[impl Total], mut end: usize) -> u32 {
    let mut sum = 0_u32;
    while end > 0 {
        sum = sum.wrapping_add(nodes[end - 1].get());
        end -= lowest_bit(end);
    }
    sum
}

/// What a new last node must hold for its own value to be 0.
#[inline]
pub fn total_of_next(nodes: &[impl Total]) -> u32 {
    let i = nodes.len() + 1;
    // The children of node `i` are `i - 1`, `i - 2`, `i - 4` and so on, below its lowest bit.
    (0..i.trailing_zeros()).map(|bit| nodes[i - (1 << bit) - 1].get()).sum()
}

/// Takes each value as a count of items. Returns the index that holds the item at `rank` (from 0,
/// and less than the sum), and that item's rank among those at its index.
#[inline]
pub fn find(nodes: &[impl Total], mut rank: u32) -> (usize, u32) {
    let mut passed = 0;
    for bit in (0..=nodes.len().ilog2()).rev() {
        if let Some(node) = nodes.get(passed + (1 << bit) - 1)
            && node.get() <= rank
        {
            rank -= node.get();
            passed += 1 << bit;
        }
    }
    (passed, rank)
}
