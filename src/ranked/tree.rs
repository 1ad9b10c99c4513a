//! A B-tree that counts, so that adding an entry, removing one and finding one by rank are O(log n).

use std::{iter, mem};

use crate::error::Result;
use crate::memory::{TryClone, copied, with_capacity};

/// A record's priority and its row. No two are equal.
type Entry = (u64, usize);

/// The most entries in a leaf, and children in a branch. Tests get deep trees from few entries.
const WIDTH: usize = if cfg!(test) { 4 } else { 64 };

pub enum Tree {
    Leaf(Vec<Entry>),
    Branch(Vec<Child>),
}

pub struct Child {
    /// This is above every entry of the earlier children, and no entry of its own is below it.
    floor: Entry,
    /// How many entries the earlier children hold.
    before: usize,
    tree: Tree,
}

impl Tree {
    pub const EMPTY: Self = Self::Leaf(Vec::new());

    /// After an error the entries are as they were.
    pub fn insert(&mut self, entry: Entry) -> Result<()> {
        if self.is_full() {
            // A full root becomes the only child of a new root, and is then split like any other.
            let mut only = Vec::new();
            only.try_reserve(1)?;
            only.push(Child { floor: (0, 0), before: 0, tree: mem::replace(self, Self::EMPTY) });
            *self = Self::Branch(only);
        }
        match self {
            Self::Leaf(entries) => {
                entries.try_reserve(1)?;
                entries.insert(count_while(entries, |other| *other < entry), entry);
            }
            Self::Branch(children) => {
                let mut index = child_for(children, entry);
                // Splitting on the way down leaves nothing to undo, or to pass back up.
                if children[index].tree.is_full() {
                    children.try_reserve(1)?;
                    let upper = children[index].split()?;
                    children.insert(index + 1, upper);
                    if children[index + 1].floor <= entry {
                        index += 1;
                    }
                }
                children[index].tree.insert(entry)?;
                for later in &mut children[index + 1..] {
                    later.before += 1;
                }
            }
        }
        Ok(())
    }

    /// Returns whether the entry was there. Nodes are never merged, so a leaf may be left empty.
    pub fn remove(&mut self, entry: Entry) -> bool {
        match self {
            Self::Leaf(entries) => {
                let Ok(index) = entries.binary_search(&entry) else { return false };
                entries.remove(index);
            }
            Self::Branch(children) => {
                let index = child_for(children, entry);
                if !children[index].tree.remove(entry) {
                    return false;
                }
                for later in &mut children[index + 1..] {
                    later.before -= 1;
                }
            }
        }
        true
    }

    fn is_full(&self) -> bool {
        match self {
            Self::Leaf(entries) => entries.len() == WIDTH,
            Self::Branch(children) => children.len() == WIDTH,
        }
    }

    /// How many entries are less than `entry`.
    pub fn rank(&self, entry: Entry) -> usize {
        match self {
            Self::Leaf(entries) => count_while(entries, |other| *other < entry),
            Self::Branch(children) => {
                let child = &children[child_for(children, entry)];
                child.before + child.tree.rank(entry)
            }
        }
    }

    /// The entries in order, from `rank` on.
    pub fn onward_from(&self, mut rank: usize) -> impl Iterator<Item = &Entry> {
        let next_leaf = move || {
            let entries = self.leaf_from(rank);
            rank += entries.len();
            (!entries.is_empty()).then_some(entries)
        };
        iter::from_fn(next_leaf).flatten()
    }

    /// The entries from `rank` to the end of its leaf.
    fn leaf_from(&self, rank: usize) -> &[Entry] {
        match self {
            Self::Leaf(entries) => entries.get(rank..).unwrap_or_default(),
            Self::Branch(children) => {
                let child = &children[children.partition_point(|child| child.before <= rank) - 1];
                child.tree.leaf_from(rank - child.before)
            }
        }
    }
}

/// The index of the child that `entry` belongs under.
#[inline]
fn child_for(children: &[Child], entry: Entry) -> usize {
    count_while(children, |child| child.floor <= entry) - 1
}

/// `partition_point`, with a short cut for entries that come in order, as a batch's do.
#[inline]
fn count_while<T>(items: &[T], holds: impl Fn(&T) -> bool) -> usize {
    if items.last().is_some_and(&holds) { items.len() } else { items.partition_point(holds) }
}

impl Child {
    /// Moves the upper half into a new child, which belongs right after this one.
    fn split(&mut self) -> Result<Self> {
        match &mut self.tree {
            Tree::Leaf(entries) => {
                let upper = upper_half(entries)?;
                let before = self.before + entries.len();
                Ok(Self { floor: upper[0], before, tree: Tree::Leaf(upper) })
            }
            Tree::Branch(children) => {
                let mut upper = upper_half(children)?;
                let entries_kept = upper[0].before;
                for child in &mut upper {
                    child.before -= entries_kept;
                }
                let before = self.before + entries_kept;
                Ok(Self { floor: upper[0].floor, before, tree: Tree::Branch(upper) })
            }
        }
    }
}

fn upper_half<T>(items: &mut Vec<T>) -> Result<Vec<T>> {
    let mut upper = with_capacity(WIDTH)?;
    upper.extend(items.drain(WIDTH / 2..));
    Ok(upper)
}

impl TryClone for Tree {
    fn try_clone(&self) -> Result<Self> {
        Ok(match self {
            Self::Leaf(entries) => Self::Leaf(copied(entries)?),
            Self::Branch(children) => {
                let mut copies = with_capacity(children.len())?;
                for child in children {
                    copies.push(Child { tree: child.tree.try_clone()?, ..*child });
                }
                Self::Branch(copies)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_rising_falling_and_tied_entries_match_a_sorted_list() {
        let mut random = fastrand::Rng::with_seed(6);
        for shape in ["random", "rising", "falling", "tied"] {
            let mut tree = Tree::EMPTY;
            let mut list = Vec::new();
            for row in 0..700 {
                let priority = match shape {
                    "random" => random.u64(..),
                    "rising" => row,
                    "falling" => u64::MAX - row,
                    _ => random.u64(..3),
                };
                let entry = (priority, row as usize);
                assert_eq!(tree.rank(entry), list.iter().filter(|&&other| other < entry).count());
                tree.insert(entry).unwrap();
                list.push(entry);
                list.sort_unstable();
                while !list.is_empty() && random.u8(..3) == 0 {
                    let removed = list.remove(random.usize(..list.len()));
                    assert!(tree.remove(removed));
                    assert!(!tree.remove(removed));
                }
                let from = random.usize(..=list.len());
                assert!(tree.onward_from(from).eq(&list[from..]));
                if row % 100 == 0 {
                    tree = tree.try_clone().unwrap();
                }
            }
            assert!(tree.onward_from(0).eq(&list));
            assert_eq!(tree.onward_from(usize::MAX).next(), None);
        }
    }
}
