//! Who waits, by precedence and then by row. Nobody here asks for a position, so no tree is kept.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::clinic_queue::{MAX_GROUPS, Precedence};
use crate::error::Result;

pub trait Room: Default {
    /// Rows come in ascending order.
    fn push(&mut self, precedence: Precedence, row: usize) -> Result<()>;

    fn pop(&mut self) -> Option<usize>;
}

/// For any precedences.
#[derive(Default)]
pub struct Heap(BinaryHeap<Reverse<u64>>);

impl Room for Heap {
    #[inline(always)]
    fn push(&mut self, precedence: Precedence, row: usize) -> Result<()> {
        self.0.try_reserve(1)?;
        self.0.push(Reverse(u64::from(precedence) << 32 | row as u64));
        Ok(())
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<usize> {
        self.0.pop().map(|Reverse(both)| both as u32 as usize)
    }
}

/// For precedences below [`MAX_GROUPS`], as when every group goes by arrival: a file for each.
pub struct Files {
    files: [VecDeque<u32>; MAX_GROUPS],
    /// A bit for each file.
    occupied: u64,
}

impl Default for Files {
    fn default() -> Self {
        Self { files: [const { VecDeque::new() }; MAX_GROUPS], occupied: 0 }
    }
}

impl Room for Files {
    #[inline(always)]
    fn push(&mut self, precedence: Precedence, row: usize) -> Result<()> {
        let file = &mut self.files[precedence as usize];
        if file.len() == file.capacity() {
            file.try_reserve(1)?;
        }
        file.push_back(row as u32);
        self.occupied |= 1 << precedence;
        Ok(())
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<usize> {
        let first = self.occupied.trailing_zeros();
        let file = self.files.get_mut(first as usize)?;
        let row = file.pop_front()?;
        self.occupied &= !(u64::from(file.is_empty()) << first);
        Some(row as usize)
    }
}
