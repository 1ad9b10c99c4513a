//! Wide trees side by side, for keys past 16 bits. Most policies need one tree, and no policy needs
//! more than 55.

use super::Fenwick;
use crate::error::Result;
use crate::memory::TryClone;
use crate::pace::Pace;

pub struct Forest(Vec<Fenwick>);

/// The index of a key's tree, and the key within that tree.
fn split(key: u32) -> (usize, u16) {
    ((key >> u16::BITS) as usize, key as u16)
}

impl Forest {
    /// Makes an empty forest for keys below `end`.
    pub fn new(end: u32) -> Result<Self> {
        let (last_tree, _) = split(end);
        Pace::uninterrupted().map(0..last_tree + 1, |_| Fenwick::try_new()).map(Self)
    }

    pub fn only_tree(&mut self) -> Option<&mut Fenwick> {
        if let [tree] = &mut self.0[..] { Some(tree) } else { None }
    }

    #[inline(always)]
    fn in_trees_before(&self, tree: usize) -> u32 {
        self.0[..tree].iter().map(Fenwick::count).sum()
    }

    /// How many keys are less than `key`, which is at most the end.
    #[inline(always)]
    pub fn count_before(&self, key: u32) -> u32 {
        let (tree, key) = split(key);
        self.in_trees_before(tree) + self.0[tree].count_before(key)
    }

    /// As [`Fenwick::add`].
    #[inline(always)]
    pub fn add(&mut self, key: u32) -> u32 {
        let (tree, key) = split(key);
        self.in_trees_before(tree) + self.0[tree].add(key)
    }

    #[inline]
    pub fn remove(&mut self, key: u32) {
        let (tree, key) = split(key);
        self.0[tree].remove(key);
    }

    /// As [`Fenwick::find`].
    #[inline]
    pub fn find(&self, mut rank: u32) -> (u32, u32) {
        let mut tree = 0;
        while tree + 1 < self.0.len() && rank >= self.0[tree].count() {
            rank -= self.0[tree].count();
            tree += 1;
        }
        let (key, within) = self.0[tree].find(rank);
        ((tree as u32) << u16::BITS | u32::from(key), within)
    }
}

impl TryClone for Forest {
    fn try_clone(&self) -> Result<Self> {
        Pace::uninterrupted().map(&self.0, Fenwick::try_clone).map(Self)
    }
}
