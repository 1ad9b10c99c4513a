//! The order among those of one precedence, which the wide tree cannot tell.

use super::Row;
use crate::error::Result;
use crate::fenwick::binary::{self, Total};
use crate::memory::{TryClone, copied};

/// The people in a chunk.
const ROWS: usize = 8;
/// So many chunks take several pages of memory.
const LONG: usize = 1024;

/// Everyone of one precedence in order of arrival, under a binary Fenwick tree of who waits.
/// Those who went keep their place, since they may be recalled. Every operation is O(log n).
///
/// It is the size of a cache line, and most lanes never need more.
#[repr(align(64))]
pub struct Lane {
    /// The chunks that are full. Their totals are the nodes of the tree.
    earlier: Vec<Chunk>,
    /// The chunk that is being filled. Its total is how many wait in all the earlier chunks.
    latest: Chunk,
}

#[derive(Clone, Copy)]
struct Chunk {
    /// In ascending order. The unused cells hold `Row::MAX`, which is nobody's row.
    rows: [Row; ROWS],
    used: u8,
    /// A bit for each of `rows`, set while that person waits.
    waiting: u8,
    total: u32,
}

impl Chunk {
    const EMPTY: Self = Self { rows: [Row::MAX; ROWS], used: 0, waiting: 0, total: 0 };

    /// How many of the rows are before `row`.
    #[inline]
    fn index(&self, row: Row) -> u32 {
        // Counting the earlier rows is one vector comparison, where a search would branch.
        self.rows.iter().map(|&other| u32::from(other < row)).sum()
    }

    /// Whether `row` lies between the first and the last of a full chunk.
    #[inline]
    fn spans(&self, row: Row) -> bool {
        (self.rows[0]..=self.rows[ROWS - 1]).contains(&row)
    }

    /// The bit of `waiting` that stands for `row`, which must be in this chunk.
    #[inline]
    fn bit(&self, row: Row) -> u8 {
        1 << self.index(row)
    }

    /// Who has `rank` waiting ahead of them in this chunk.
    #[inline]
    fn find(&self, rank: u32) -> Row {
        let mut waiting = self.waiting;
        for _ in 0..rank {
            // This clears the lowest bit that is set.
            waiting &= waiting - 1;
        }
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
        // The remainder changes nothing, but it spares a bounds check.
        latest.rows[usize::from(latest.used) % ROWS] = row;
        latest.waiting |= u8::from(is_waiting) << latest.used;
        latest.used += 1;
        Ok(())
    }

    #[inline(never)]
    fn retire_latest(&mut self) -> Result<()> {
        let Self { earlier, latest } = self;
        if earlier.len() == earlier.capacity() {
            // Doubling could leave half of all short lanes' memory unused. What a long one does not
            // use is not resident.
            let growth = if earlier.len() < LONG { earlier.len() / 4 } else { earlier.len() };
            earlier.try_reserve_exact(1 + growth)?;
        }
        let waiting = latest.waiting.count_ones();
        earlier.push(Chunk { total: binary::total_of_next(earlier) + waiting, ..*latest });
        *latest = Chunk { total: latest.total + waiting, ..Chunk::EMPTY };
        Ok(())
    }

    /// Turns someone who waits into someone who went, or back. `guess` is the index of a chunk to
    /// try, with the next, before searching. It is set to the one that changed.
    #[inline]
    pub fn toggle(&mut self, row: Row, guess: &mut usize) {
        let is_right = |&index: &usize| self.earlier.get(index).is_some_and(|it| it.spans(row));
        let guessed = [*guess, *guess + 1].into_iter().find(is_right);
        let Some(index) = guessed.or_else(|| self.earlier_chunk_of(row)) else {
            self.latest.waiting ^= self.latest.bit(row);
            return;
        };
        *guess = index;
        let chunk = &mut self.earlier[index];
        let bit = chunk.bit(row);
        chunk.waiting ^= bit;
        let change = if chunk.waiting & bit == 0 { -1 } else { 1 };
        binary::add(&mut self.earlier, index, change);
        self.latest.total = self.latest.total.wrapping_add_signed(change);
    }

    /// Whether `row` has a place here, waiting or not.
    #[inline]
    pub fn has(&self, row: Row) -> bool {
        let chunk = self.earlier_chunk_of(row).map_or(&self.latest, |index| &self.earlier[index]);
        chunk.rows.contains(&row)
    }

    /// How many wait who came before `row`, which need not be in this lane.
    pub fn rank(&self, row: Row) -> u32 {
        let (in_chunks_before, chunk) = match self.earlier_chunk_of(row) {
            Some(index) => (binary::sum_before(&self.earlier, index), &self.earlier[index]),
            None => (self.latest.total, &self.latest),
        };
        let bits_before = (1 << chunk.index(row)) - 1;
        in_chunks_before + (u32::from(chunk.waiting) & bits_before).count_ones()
    }

    /// Who has `rank` waiting ahead of them; more than `rank` must be waiting.
    #[inline]
    pub fn find(&self, rank: u32) -> Row {
        if let Some(within) = rank.checked_sub(self.latest.total) {
            return self.latest.find(within);
        }
        let (index, within) = binary::find(&self.earlier, rank);
        self.earlier[index].find(within)
    }

    /// The index of the chunk that holds `row`, or would, unless that is the latest.
    #[inline]
    fn earlier_chunk_of(&self, row: Row) -> Option<usize> {
        if row >= self.latest.rows[0] {
            return None;
        }
        let (_, after_first) = self.earlier.split_first()?;
        Some(after_first.partition_point(|chunk| chunk.rows[0] <= row))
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
        // A lane holds only some of a queue's rows.
        let row_of = |index: usize| 3 * (index as Row + 1);
        for share_of_pushes in [0.1, 0.5, 0.9] {
            let mut lane = Lane::EMPTY;
            let mut waits = Vec::new();
            let mut guess = 0;
            for _ in 0..1500 {
                if waits.is_empty() || random.f64() < share_of_pushes {
                    let is_waiting = random.u8(..4) > 0;
                    lane.push(row_of(waits.len()), is_waiting).unwrap();
                    waits.push(is_waiting);
                } else {
                    let chosen = random.usize(..waits.len());
                    waits[chosen] = !waits[chosen];
                    lane.toggle(row_of(chosen), &mut guess);
                }
                let waiting_rows = (0..waits.len()).filter(|&index| waits[index]).map(row_of);
                for (rank, row) in (0..).zip(waiting_rows) {
                    assert_eq!((lane.rank(row - 1), lane.rank(row)), (rank, rank));
                    assert_eq!(lane.rank(row + 1), rank + 1);
                    assert!(lane.has(row) && !lane.has(row - 1) && !lane.has(row + 1));
                    assert_eq!(lane.find(rank), row);
                }
            }
        }
    }
}
