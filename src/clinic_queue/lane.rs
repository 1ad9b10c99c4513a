//! The order among those of one precedence, which the wide tree cannot tell.

use super::Row;
use crate::error::Result;
use crate::fenwick::binary::{self, Total};
use crate::memory::{TryClone, copied};

const ROWS: usize = 8;

/// Everyone of one precedence in order of arrival, under a binary Fenwick tree of who waits.
/// Those who went keep their place, since they may be recalled. Every operation is O(log n).
///
/// It is the size of a cache line, and most lanes never need more.
#[repr(align(64))]
pub struct Lane {
    /// Full, and the nodes of the tree.
    earlier: Vec<Chunk>,
    /// Its `total` is how many wait in all the `earlier`.
    latest: Chunk,
}

#[derive(Clone, Copy)]
struct Chunk {
    /// Ascending; the unused are `Row::MAX`, which is nobody's.
    rows: [Row; ROWS],
    used: u8,
    /// A bit for each of `rows`.
    waiting: u8,
    total: u32,
}

impl Chunk {
    const EMPTY: Self = Self { rows: [Row::MAX; ROWS], used: 0, waiting: 0, total: 0 };

    #[inline]
    fn bit(&self, row: Row) -> u8 {
        1 << self.rows.iter().map(|&other| u32::from(other < row)).sum::<u32>()
    }

    #[inline]
    fn find(&self, rank: u32) -> Row {
        let waiting = (0..rank).fold(self.waiting, |bits, _| bits & (bits - 1));
        self.rows[waiting.trailing_zeros() as usize]
    }
}

impl Total for Chunk {
    fn get(&self) -> u32 {
        self.total
    }

    fn set(&mut self, total: u32) {
        self.total = total;
    }
}

impl Lane {
    pub const EMPTY: Self = Self { earlier: Vec::new(), latest: Chunk::EMPTY };

    /// `row` must be later than all before it.
    #[inline]
    pub fn push(&mut self, row: Row, is_waiting: bool) -> Result<()> {
        if usize::from(self.latest.used) == ROWS {
            self.retire_latest()?;
        }
        let latest = &mut self.latest;
        latest.rows[usize::from(latest.used) % ROWS] = row;
        latest.waiting |= u8::from(is_waiting) << latest.used;
        latest.used += 1;
        Ok(())
    }

    #[inline(never)]
    fn retire_latest(&mut self) -> Result<()> {
        let Self { earlier, latest } = self;
        if earlier.len() == earlier.capacity() {
            // Doubling could leave half of all lanes' memory unused.
            earlier.try_reserve_exact(1 + earlier.len() / 4)?;
        }
        let waiting = latest.waiting.count_ones();
        earlier.push(Chunk { total: binary::total_of_next(earlier) + waiting, ..*latest });
        *latest = Chunk { total: latest.total + waiting, ..Chunk::EMPTY };
        Ok(())
    }

    /// Turns someone who waits into someone who went, or back.
    #[inline]
    pub fn toggle(&mut self, row: Row) {
        let Some(at) = self.among_earlier(row) else {
            self.latest.waiting ^= self.latest.bit(row);
            return;
        };
        let bit = self.earlier[at].bit(row);
        self.earlier[at].waiting ^= bit;
        let change = if self.earlier[at].waiting & bit == 0 { -1 } else { 1 };
        binary::add(&mut self.earlier, at, change);
        self.latest.total = self.latest.total.wrapping_add_signed(change);
    }

    /// How many wait ahead of `row`.
    pub fn rank(&self, row: Row) -> u32 {
        let (before, chunk) = match self.among_earlier(row) {
            Some(at) => (binary::sum_before(&self.earlier, at), &self.earlier[at]),
            None => (self.latest.total, &self.latest),
        };
        before + (chunk.waiting & (chunk.bit(row) - 1)).count_ones()
    }

    /// Who has `rank` waiting ahead of them; more than `rank` must be waiting.
    #[inline]
    pub fn find(&self, rank: u32) -> Row {
        if let Some(within) = rank.checked_sub(self.latest.total) {
            return self.latest.find(within);
        }
        let (at, within) = binary::find(&self.earlier, rank);
        self.earlier[at].find(within)
    }

    #[inline]
    fn among_earlier(&self, row: Row) -> Option<usize> {
        (row < self.latest.rows[0])
            .then(|| self.earlier[1..].partition_point(|chunk| chunk.rows[0] <= row))
    }
}

impl TryClone for Lane {
    fn try_clone(&self) -> Result<Self> {
        Ok(Self { earlier: copied(&self.earlier)?, latest: self.latest })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_pushes_and_toggles_match_a_list() {
        let mut random = fastrand::Rng::with_seed(2);
        for pushes in [0.1, 0.5, 0.9] {
            let (mut lane, mut waits) = (Lane::EMPTY, Vec::new());
            for _ in 0..1500 {
                if waits.is_empty() || random.f64() < pushes {
                    waits.push(random.u8(..4) > 0);
                    lane.push(3 * waits.len() as Row, waits[waits.len() - 1]).unwrap();
                } else {
                    let chosen = random.usize(..waits.len());
                    waits[chosen] ^= true;
                    lane.toggle(3 * (chosen as Row + 1));
                }
                let waiting = (1..).zip(&waits).filter(|(_, waits)| **waits).map(|(at, _)| 3 * at);
                for (rank, row) in (0..).zip(waiting) {
                    assert_eq!((lane.rank(row), lane.find(rank)), (rank, row));
                }
            }
        }
    }
}
