//! A wide Fenwick tree: how many of the 16-bit keys added so far are at most a given one.
//!
//! Four levels of 16 children. A node holds its children's running totals, so a query is one
//! load a level and an update one vector addition a level. Nothing branches on the data.

use std::array::from_fn;

use crate::cpu::Cpu;

const LEVELS: usize = 4;
const WIDTH: usize = 16;
/// Where each level starts among the nodes, from the leaves up.
const FIRST_NODE: [usize; LEVELS] = [0, 4096, 4096 + 256, 4096 + 256 + 16];
const NODES: usize = FIRST_NODE[LEVELS - 1] + 1;

/// Lane `i` of a leaf counts its children up to `i`; of any other node, those before `i`.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Node([u32; WIDTH]);

/// `ONES_FROM[i]` is 1 in the lanes from `i` on.
static ONES_FROM: [Node; WIDTH + 1] = {
    let mut masks = [Node([0; WIDTH]); WIDTH + 1];
    let mut first = WIDTH;
    while first > 0 {
        first -= 1;
        masks[first] = masks[first + 1];
        masks[first].0[first] = 1;
    }
    masks
};

/// A multiset of fewer than 2³² keys. Every operation on one key takes four steps.
#[derive(Clone)]
pub struct Fenwick {
    nodes: Box<[Node]>,
    cpu: Cpu,
}

impl Fenwick {
    pub fn new() -> Self {
        Self { nodes: vec![Node([0; WIDTH]); NODES].into(), cpu: Cpu::best() }
    }

    /// How many keys are at most `key`.
    #[inline(always)]
    pub fn count_through(&self, key: u16) -> u32 {
        let nodes = &self.nodes[..NODES];
        (0..LEVELS).map(|level| locate(key, level)).map(|(node, lane)| nodes[node].0[lane]).sum()
    }

    /// How many keys are less than `key`.
    #[inline(always)]
    pub fn count_before(&self, key: u16) -> u32 {
        key.checked_sub(1).map_or(0, |previous| self.count_through(previous))
    }

    /// Adds `key` and returns how many were at most `key` before.
    #[inline]
    pub fn add(&mut self, key: u16) -> u32 {
        self.cpu.run(
            #[inline(always)]
            || update(&mut self.nodes[..NODES], key, u32::wrapping_add),
        )
    }

    /// [`Self::add`] for each key in turn, the results going to `counts`.
    pub fn add_all<Count: From<u32>>(&mut self, keys: &[u16], counts: &mut [Count]) {
        self.cpu.run(
            #[inline(always)]
            || {
                let nodes = &mut self.nodes[..NODES];
                for (&key, count) in keys.iter().zip(counts) {
                    *count = update(nodes, key, u32::wrapping_add).into();
                }
            },
        );
    }

    /// Removes one `key`, which must be there.
    pub fn remove(&mut self, key: u16) {
        self.cpu.run(
            #[inline(always)]
            || update(&mut self.nodes[..NODES], key, u32::wrapping_sub),
        );
    }

    /// The key at `rank` (from 0, less than the count) in sorted order, and how many equal
    /// keys come before that rank.
    pub fn find(&self, mut rank: u32) -> (u16, u32) {
        self.cpu.run(
            #[inline(always)]
            || {
                let mut key = 0;
                for level in (0..LEVELS).rev() {
                    let totals = &self.nodes[FIRST_NODE[level] + key].0;
                    let passed = totals.iter().map(|&total| u32::from(total <= rank)).sum::<u32>();
                    rank -= passed.checked_sub(1).map_or(0, |lane| totals[lane as usize]);
                    key = key * WIDTH + passed as usize - usize::from(level > 0);
                }
                (key as u16, rank)
            },
        )
    }
}

/// The node and lane that `key` passes through at `level`.
#[inline(always)]
fn locate(key: u16, level: usize) -> (usize, usize) {
    let child = usize::from(key) >> (4 * level);
    (FIRST_NODE[level] + child / WIDTH, child % WIDTH)
}

/// Applies `change` with 1 to every total that includes `key`; returns the count before.
#[inline(always)]
fn update(nodes: &mut [Node], key: u16, change: impl Fn(u32, u32) -> u32) -> u32 {
    let mut count = 0;
    for level in 0..LEVELS {
        let (node, lane) = locate(key, level);
        let (totals, ones) = (&mut nodes[node].0, &ONES_FROM[lane + usize::from(level > 0)].0);
        count += totals[lane];
        *totals = from_fn(|i| change(totals[i], ones[i]));
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_both_paths(test: impl Fn(&mut Fenwick)) {
        for cpu in [Cpu::PORTABLE, Cpu::best()] {
            test(&mut Fenwick { cpu, ..Fenwick::new() });
        }
    }

    fn naive_through(keys: &[u16], key: u16) -> u32 {
        keys.iter().filter(|&&other| other <= key).count() as u32
    }

    /// Adds the keys, compares every answer with a naive one, and empties the tree again.
    fn check(tree: &mut Fenwick, keys: &[u16], probes: &[u16]) {
        for (i, &key) in keys.iter().enumerate() {
            assert_eq!(tree.add(key), naive_through(&keys[..i], key), "{keys:?}");
        }
        for removed in 0..keys.len() {
            let mut present = keys[removed..].to_vec();
            present.sort_unstable();
            for &probe in probes {
                assert_eq!(tree.count_through(probe), naive_through(&present, probe));
                let before = present.partition_point(|&key| key < probe);
                assert_eq!(tree.count_before(probe) as usize, before);
            }
            for (rank, &key) in present.iter().enumerate() {
                let equal_before = rank - present.partition_point(|&other| other < key);
                assert_eq!(tree.find(rank as u32), (key, equal_before as u32));
            }
            tree.remove(keys[removed]);
        }
        assert_eq!(tree.count_through(u16::MAX), 0);
    }

    #[test]
    fn every_sequence_of_four_keys_from_the_edges_of_each_level() {
        let edges = [0, 1, 15, 16, 17, 255, 256, 257, 4095, 4096, 4097, 65534, 65535];
        on_both_paths(|tree| {
            for code in 0..edges.len().pow(4) {
                let keys: [u16; 4] = from_fn(|i| edges[code / 13usize.pow(i as u32) % 13]);
                check(tree, &keys, &edges);
            }
        });
    }

    #[test]
    fn every_pair_of_neighbours_so_every_node_boundary() {
        on_both_paths(|tree| {
            for key in 0..u16::MAX {
                let probes = [0, key.saturating_sub(1), key, key + 1, u16::MAX];
                check(tree, &[key + 1, key, key + 1, key], &probes);
            }
        });
    }

    #[test]
    fn adding_in_bulk_counts_like_adding_one_by_one() {
        on_both_paths(|tree| {
            let mut random = fastrand::Rng::with_seed(1);
            let mut keys = Vec::new();
            for length in (0..40).chain([255, 256, 257, 1023, 1024, 1025, 3000]) {
                let (start, spread) = (keys.len(), random.u32(0..16));
                keys.extend((0..length).map(|_| random.u16(..) >> spread));
                let mut counts = vec![0_u32; length];
                tree.add_all(&keys[start..], &mut counts);
                for (i, count) in (start..).zip(counts) {
                    assert_eq!(count, naive_through(&keys[..i], keys[i]));
                }
            }
        });
    }

    #[test]
    fn counts_go_past_sixteen_bits() {
        on_both_paths(|tree| {
            let mut counts = vec![0_u32; 70_000];
            tree.add_all(&[4660; 70_000], &mut counts);
            assert!(counts.into_iter().eq(0..70_000));
            assert_eq!(tree.find(69_999), (4660, 69_999));
        });
    }
}
