//! Many people joining at once.

use std::ops::Range;

use smol_str::SmolStr;

use super::queue::Newcomers;
use super::{BLOCK, Flags, Queue, Row, State};
use crate::clock::{Span, Time};
use crate::error::Result;
use crate::pace::Pace;

/// A smaller batch than this joins one person at a time.
const FEWEST_FOR_BLOCKS: usize = BLOCK / 8;

/// Columns with a cell for each person. Any but the first may end early.
#[derive(Clone, Copy, Default)]
pub struct Batch<'a> {
    /// Ages in days, as [`super::Ages::days`] gives them.
    pub days: &'a [u16],
    pub names: &'a [Option<SmolStr>],
    pub flags: &'a [Flags],
    pub times: &'a [Option<Time>],
    /// The offset from UTC of the times, if they have a zone.
    pub zone: Option<Span>,
}

impl Batch<'_> {
    #[inline]
    fn flags_at(self, row: usize) -> Flags {
        self.flags.get(row).copied().unwrap_or(0)
    }

    #[inline]
    fn time_at(self, row: usize) -> Option<Time> {
        self.times.get(row).copied().flatten()
    }

    /// The part of the batch in those rows.
    pub(super) fn rows(self, rows: Range<usize>) -> Self {
        fn cut<'a, T>(column: &'a [T], rows: &Range<usize>) -> &'a [T] {
            &column[rows.start.min(column.len())..rows.end.min(column.len())]
        }
        let Self { days, names, flags, times, zone } = self;
        Self {
            days: cut(days, &rows),
            names: cut(names, &rows),
            flags: cut(flags, &rows),
            times: cut(times, &rows),
            zone,
        }
    }
}

impl Queue {
    /// Refuses a batch that [`Self::join_many`] would, naming the row.
    pub fn check(&self, batch: Batch, pace: &Pace) -> Result<()> {
        if !self.policy().takes_every_age() {
            pace.map_rows(batch.days.iter().enumerate(), |(row, &days)| {
                self.patient(days, batch.flags_at(row))?;
                Ok(())
            })?;
        }
        let mut latest = self.clock;
        pace.map_rows(batch.times, |&time| {
            if let Some(time) = time {
                latest = Some(self.checked_time(time, latest)?);
            }
            Ok(())
        })?;
        Ok(())
    }

    /// Joins everyone and fills `ahead`. Only an interruption leaves the queue half changed, so
    /// interruptible work is done on a copy.
    pub fn join_many(&mut self, batch: Batch, ahead: &mut [i64], pace: &Pace) -> Result<()> {
        self.check(batch, pace)?;
        let Batch { days, names, flags, times, zone } = batch;
        let has_flags = flags.iter().any(|&flags| flags != 0);
        let has_times = times.iter().any(Option::is_some);
        let named = names.iter().flatten().count();
        self.reserve(Newcomers { count: days.len(), named, has_flags, has_times })?;
        self.note_zone(zone);
        for (row, name) in (self.joined()..).zip(names) {
            if let Some(name) = name {
                self.history.names.push((row as Row, name.clone()));
            }
            pace.advance(1)?;
        }
        let is_plain = !has_flags && !has_times && self.cycle().is_none();
        if is_plain && days.len() >= FEWEST_FOR_BLOCKS && self.line.only_tree().is_some() {
            return self.join_by_blocks(days, ahead, pace);
        }
        for (row, (&days, ahead)) in days.iter().zip(ahead).enumerate() {
            let patient = self.patient(days, batch.flags_at(row))?;
            *ahead = self.admit(patient, batch.time_at(row)).into();
            pace.advance(1)?;
        }
        Ok(())
    }

    /// The quick way to join, for when age alone gives a precedence and one tree counts everyone.
    fn join_by_blocks(&mut self, days: &[u16], ahead: &mut [i64], pace: &Pace) -> Result<()> {
        let mut keys = [0; BLOCK];
        for (days, ahead) in days.chunks(BLOCK).zip(ahead.chunks_mut(BLOCK)) {
            self.policy().fill_by_age(self.ages(), days, &mut keys, |precedence| precedence as u16);
            let tree = self.line.only_tree().expect("the caller saw that there is one tree");
            tree.add_all(&keys[..days.len()], ahead);
            self.history.days.extend_from_slice(days);
            self.history.ahead.extend(ahead[..days.len()].iter().map(|&count| count as u32));
            self.tally[State::Waiting as usize] += days.len();
            pace.advance(days.len())?;
        }
        Ok(())
    }
}
