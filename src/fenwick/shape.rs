//! The shape of a wide Fenwick tree over 16-bit keys, whatever its lanes hold.
//!
//! Four levels of 16 children. A node holds its children's running totals, so a query is one
//! load a level and an update one vector addition a level. Nothing branches on the data.
//! Lane `i` of a leaf counts its children up to `i`; of any other node, those before `i`.

use std::array::from_fn;

pub const LEVELS: usize = 4;
pub const WIDTH: usize = 16;
/// Where each level starts among the nodes, from the leaves up.
pub const FIRST_NODE: [usize; LEVELS] = [0, 4096, 4096 + 256, 4096 + 256 + 16];
pub const NODES: usize = FIRST_NODE[LEVELS - 1] + 1;

/// Row `i` is 1 in the lanes from `i` on.
#[repr(align(64))]
pub struct OnesFrom<Lane>([[Lane; WIDTH]; WIDTH + 1]);

impl<Lane: Copy> OnesFrom<Lane> {
    pub const fn new(zero: Lane, one: Lane) -> Self {
        let mut rows = [[zero; WIDTH]; WIDTH + 1];
        let mut first = WIDTH;
        while first > 0 {
            first -= 1;
            rows[first] = rows[first + 1];
            rows[first][first] = one;
        }
        Self(rows)
    }
}

/// The node and lane that `key` passes through at `level`.
#[inline(always)]
pub fn locate(key: u16, level: usize) -> (usize, usize) {
    let child = usize::from(key) >> (4 * level);
    (FIRST_NODE[level] + child / WIDTH, child % WIDTH)
}

/// Applies `change` with 1 to every total that includes `key`; returns the count before.
#[inline(always)]
pub fn update<Lane: Copy + Into<u32>>(
    nodes: &mut [impl AsMut<[Lane; WIDTH]>],
    key: u16,
    ones_from: &OnesFrom<Lane>,
    change: impl Fn(Lane, Lane) -> Lane,
) -> u32 {
    let mut count = 0;
    for level in 0..LEVELS {
        let (node, lane) = locate(key, level);
        let totals = nodes[node].as_mut();
        let first_changed = if level == 0 { lane } else { lane + 1 };
        let ones = &ones_from.0[first_changed];
        count += totals[lane].into();
        *totals = from_fn(|i| change(totals[i], ones[i]));
    }
    count
}
