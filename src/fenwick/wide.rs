//! A wide Fenwick tree: how many of the 16-bit keys that it holds are at most a given one.

use super::shape::{FIRST_NODE, LEVELS, NODES, OnesFrom, WIDTH, locate, update};
use crate::cpu::Cpu;
use crate::error::Result;
use crate::memory::{TryClone, copied, filled};

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Node([u32; WIDTH]);

impl AsMut<[u32; WIDTH]> for Node {
    fn as_mut(&mut self) -> &mut [u32; WIDTH] {
        &mut self.0
    }
}

static ONES: OnesFrom<u32> = OnesFrom::new(0, 1);

/// A multiset of fewer than 2³² keys. Every operation on one key takes four steps.
pub struct Fenwick {
    nodes: Box<[Node]>,
    cpu: Cpu,
}

impl Fenwick {
    pub fn try_new() -> Result<Self> {
        Ok(Self { nodes: filled(Node([0; WIDTH]), NODES)?.into(), cpu: Cpu::best() })
    }

    /// How many keys it holds.
    #[inline(always)]
    pub fn count(&self) -> u32 {
        self.count_through(u16::MAX)
    }

    /// How many keys are at most `key`.
    #[inline(always)]
    pub fn count_through(&self, key: u16) -> u32 {
        let nodes = &self.nodes[..NODES];
        let mut count = 0;
        for level in 0..LEVELS {
            let (node, lane) = locate(key, level);
            count += nodes[node].0[lane];
        }
        count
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
            || update(&mut self.nodes[..NODES], key, &ONES, u32::wrapping_add),
        )
    }

    /// [`Self::add`] for each key in turn, the results going to `counts`.
    pub fn add_all(&mut self, keys: &[u16], counts: &mut [i64]) {
        self.cpu.run(
            #[inline(always)]
            || {
                let nodes = &mut self.nodes[..NODES];
                for (&key, count) in keys.iter().zip(counts) {
                    *count = update(nodes, key, &ONES, u32::wrapping_add).into();
                }
            },
        );
    }

    /// Removes one `key`, which must be there.
    pub fn remove(&mut self, key: u16) {
        self.cpu.run(
            #[inline(always)]
            || update(&mut self.nodes[..NODES], key, &ONES, u32::wrapping_sub),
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
                    // Counting is one vector comparison, where a search would branch.
                    let passed: u32 = totals.iter().map(|&total| u32::from(total <= rank)).sum();
                    let passed = passed as usize;
                    if passed > 0 {
                        rank -= totals[passed - 1];
                    }
                    // Above the leaves a lane counts the children before it, so lane 0 passes too.
                    let child = if level == 0 { passed } else { passed - 1 };
                    key = key * WIDTH + child;
                }
                (key as u16, rank)
            },
        )
    }
}

impl TryClone for Fenwick {
    fn try_clone(&self) -> Result<Self> {
        Ok(Self { nodes: copied(&self.nodes)?.into(), cpu: self.cpu })
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::*;

    fn on_both_paths(test: impl Fn(&mut Fenwick)) {
        for cpu in [Cpu::PORTABLE, Cpu::best()] {
            test(&mut Fenwick { cpu, ..Fenwick::try_new().unwrap() });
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
        assert_eq!(tree.count(), 0);
    }

    #[test]
    fn every_sequence_of_four_keys_from_the_edges_of_each_level() {
        let edges = [0, 1, 15, 16, 17, 255, 256, 257, 4095, 4096, 4097, 65534, 65535];
        on_both_paths(|tree| {
            // Each sequence is a number of four digits in base 13.
            let base = edges.len();
            for number in 0..base.pow(4) {
                let keys: [u16; 4] = from_fn(|digit| edges[number / base.pow(digit as u32) % base]);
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
                let start = keys.len();
                let spread = random.u32(0..16);
                keys.extend((0..length).map(|_| random.u16(..) >> spread));
                let mut counts = vec![0; length];
                tree.add_all(&keys[start..], &mut counts);
                for (i, count) in (start..).zip(counts) {
                    assert_eq!(count, i64::from(naive_through(&keys[..i], keys[i])));
                }
            }
        });
    }

    #[test]
    fn counts_go_past_sixteen_bits() {
        on_both_paths(|tree| {
            let mut counts = vec![0; 70_000];
            tree.add_all(&[4660; 70_000], &mut counts);
            assert!(counts.into_iter().eq(0..70_000));
            assert_eq!(tree.find(69_999), (4660, 69_999));
        });
    }
}
