//! The order among those who share a birth date, which the tree of keys cannot tell.

use super::Key;

/// A [`Lane`] for each key in use.
#[derive(Clone, Default)]
pub struct Index {
    /// For each key, its place in `lanes` plus one, or 0. A small queue thus stays small.
    lane_of: Vec<u16>,
    lanes: Vec<Lane>,
}

impl Index {
    /// The lane of a key that is in use.
    #[inline]
    pub fn lane(&self, key: Key) -> &Lane {
        &self.lanes[usize::from(self.lane_of[usize::from(key)]) - 1]
    }

    #[inline]
    pub fn lane_mut(&mut self, key: Key) -> &mut Lane {
        if self.lane_of.is_empty() {
            self.lane_of = vec![0; 1 << Key::BITS];
        }
        let place = &mut self.lane_of[usize::from(key)];
        if *place == 0 {
            self.lanes.push(Lane::default());
            *place = self.lanes.len() as u16;
        }
        &mut self.lanes[usize::from(*place) - 1]
    }
}

/// Tickets in order of arrival under a binary Fenwick tree of who still waits. Unlike the wide
/// tree it can grow, and it takes no room while empty. Every operation is O(log n).
#[derive(Clone, Default)]
pub struct Lane {
    slots: Vec<Slot>,
    waiting: u32,
}

#[derive(Clone, Copy)]
struct Slot {
    ticket: u32,
    /// Counting slots from 1: how many wait in the `lowest_bit(i)` slots that end at slot `i`.
    waiting: u32,
}

fn lowest_bit(i: usize) -> usize {
    i & i.wrapping_neg()
}

impl Lane {
    /// `ticket` must be later than all before it.
    #[inline]
    pub fn push(&mut self, ticket: u32) {
        let i = self.slots.len() + 1;
        let covered = (0..i.trailing_zeros()).map(|bit| self.slots[i - (1 << bit) - 1].waiting);
        let waiting = 1 + covered.sum::<u32>();
        if self.slots.len() == self.slots.capacity() {
            // Doubling could leave half of all lanes' memory unused.
            self.slots.reserve_exact(2 + i / 4);
        }
        self.slots.push(Slot { ticket, waiting });
        self.waiting += 1;
    }

    /// `ticket` must be waiting.
    pub fn remove(&mut self, ticket: u32) {
        self.waiting -= 1;
        if self.waiting == 0 {
            return self.slots.clear();
        }
        let mut i = self.slots_before(ticket) + 1;
        while i <= self.slots.len() {
            self.slots[i - 1].waiting -= 1;
            i += lowest_bit(i);
        }
    }

    /// How many wait ahead of `ticket`.
    pub fn rank(&self, ticket: u32) -> u32 {
        let (mut i, mut rank) = (self.slots_before(ticket), 0);
        while i > 0 {
            rank += self.slots[i - 1].waiting;
            i -= lowest_bit(i);
        }
        rank
    }

    /// The ticket with `rank` waiting ahead of it; more than `rank` must be waiting.
    pub fn find(&self, mut rank: u32) -> u32 {
        let mut passed = 0;
        for bit in (0..=self.slots.len().ilog2()).rev() {
            if let Some(slot) = self.slots.get(passed + (1 << bit) - 1)
                && slot.waiting <= rank
            {
                rank -= slot.waiting;
                passed += 1 << bit;
            }
        }
        self.slots[passed].ticket
    }

    fn slots_before(&self, ticket: u32) -> usize {
        self.slots.partition_point(|slot| slot.ticket < ticket)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries every way to go on for `steps` more pushes and removals.
    fn explore(lane: &Lane, waiting: &[u32], next: u32, steps: u32) {
        for (rank, &ticket) in (0..).zip(waiting) {
            assert_eq!((lane.rank(ticket), lane.find(rank)), (rank, ticket));
        }
        for choice in (0..=waiting.len()).filter(|_| steps > 0) {
            let (mut lane, mut waiting) = (lane.clone(), waiting.to_vec());
            if choice == waiting.len() {
                lane.push(next);
                waiting.push(next);
            } else {
                lane.remove(waiting.remove(choice));
            }
            explore(&lane, &waiting, next + 1, steps - 1);
        }
    }

    #[test]
    fn every_short_run_of_pushes_and_removals_matches_a_list() {
        for (length, steps) in [(0, 11), (7, 5), (15, 4), (31, 3)] {
            let mut lane = Lane::default();
            (0..length).for_each(|ticket| lane.push(ticket));
            explore(&lane, &Vec::from_iter(0..length), length, steps);
        }
    }
}
