//! A wide tree for keys that are never removed. As each key arrives, it tells how many of the
//! earlier keys are at most that one.
//!
//! The tree holds only the latest keys, so its lanes take 16 bits and a node is one AVX2 vector.
//! Before they could overflow, it is emptied into a flat table of running totals.

use std::array::from_fn;

use super::shape::{LEVELS, NODES, OnesFrom, WIDTH, locate, update};
use crate::cpu::Cpu;
use crate::error::Result;
use crate::memory::filled;

const KEYS: usize = 1 << u16::BITS;
/// The most keys that the tree holds, which is the most that a lane can count.
const MOST_RECENT: usize = u16::MAX as usize;

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Node([u16; WIDTH]);

impl AsMut<[u16; WIDTH]> for Node {
    fn as_mut(&mut self) -> &mut [u16; WIDTH] {
        &mut self.0
    }
}

static ONES: OnesFrom<u16> = OnesFrom::new(0, 1);

pub struct Stream {
    recent: Box<[Node]>,
    recent_count: usize,
    /// For each key, how many of the keys emptied out of the tree are at most that one.
    earlier: Box<[u32]>,
    cpu: Cpu,
}

impl Stream {
    pub fn try_new() -> Result<Self> {
        Ok(Self {
            recent: filled(Node([0; WIDTH]), NODES)?.into(),
            recent_count: 0,
            earlier: filled(0, KEYS)?.into(),
            cpu: Cpu::best(),
        })
    }

    /// Adds each key in turn. For each, `fold` gets the state, the key's item, and how many of the
    /// earlier keys are at most this one; it returns the next state, which so stays in a register.
    #[inline(always)]
    pub fn add_all<Item, State>(
        &mut self,
        keys: &[u16],
        items: impl IntoIterator<Item = Item>,
        mut state: State,
        mut fold: impl FnMut(State, Item, u32) -> State,
    ) -> State {
        assert!(keys.len() <= MOST_RECENT);
        self.cpu.run(
            #[inline(always)]
            || {
                if self.recent_count + keys.len() > MOST_RECENT {
                    self.empty_tree();
                }
                self.recent_count += keys.len();
                // Slicing to a known length spares the loop its bounds checks.
                let nodes = &mut self.recent[..NODES];
                let earlier = &self.earlier[..KEYS];
                for (&key, item) in keys.iter().zip(items) {
                    let recent = update(nodes, key, &ONES, u16::wrapping_add);
                    state = fold(state, item, earlier[usize::from(key)] + recent);
                }
                state
            },
        )
    }

    #[inline(always)]
    fn empty_tree(&mut self) {
        let (totals_by_leaf, _) = self.earlier.as_chunks_mut::<WIDTH>();
        for (leaf, totals) in totals_by_leaf.iter_mut().enumerate() {
            let mut before_leaf = 0;
            for level in 1..LEVELS {
                let (node, lane) = locate((leaf * WIDTH) as u16, level);
                before_leaf += self.recent[node].0[lane];
            }
            let within_leaf = self.recent[leaf].0;
            *totals = from_fn(|i| totals[i] + u32::from(before_leaf + within_leaf[i]));
        }
        self.recent.fill(Node([0; WIDTH]));
        self.recent_count = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fenwick::Fenwick;

    #[test]
    fn it_counts_as_the_full_tree_does_however_full_it_is_when_emptied() {
        let mut random = fastrand::Rng::with_seed(1);
        let lengths = [MOST_RECENT, 1, MOST_RECENT - 1, 1, 0, MOST_RECENT, 1024, 40_000, 40_000];
        // From one key for all, the least and the greatest, to every key.
        let spreads = [0..=0, u16::MAX..=u16::MAX, 4090..=4100, 0..=u16::MAX];
        for cpu in [Cpu::PORTABLE, Cpu::best()] {
            for spread in &spreads {
                let mut stream = Stream { cpu, ..Stream::try_new().unwrap() };
                let mut tree = Fenwick::try_new().unwrap();
                for length in lengths {
                    let keys = Vec::from_iter((0..length).map(|_| random.u16(spread.clone())));
                    let seen = stream.add_all(&keys, &keys, 0, |seen, &key, count| {
                        assert_eq!(count, tree.add(key));
                        seen + 1
                    });
                    assert_eq!(seen, length);
                }
            }
        }
    }
}
