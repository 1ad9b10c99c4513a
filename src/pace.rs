//! Lets a long computation be interrupted without knowing by whom.

use std::cell::Cell;
use std::iter::once;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use crate::error::{Error, Location, Result};
use crate::memory::{check_available, collected, map_ahead, with_capacity};

/// Counts steps of work (about one per person) and now and then asks whether to stop.
pub struct Pace<'a> {
    should_stop: &'a dyn Fn() -> bool,
    steps: Cell<usize>,
}

impl<'a> Pace<'a> {
    /// The steps between two questions, which come to a few milliseconds of work.
    pub const STRIDE: usize = 1 << 16;

    pub fn new(should_stop: &'a dyn Fn() -> bool) -> Self {
        Self { should_stop, steps: Cell::new(0) }
    }

    pub fn uninterrupted() -> Self {
        Self::new(&|| false)
    }

    /// Counts steps, and fails with [`Error::Interrupted`] if it asks and is told to stop.
    #[inline]
    pub fn advance(&self, steps: usize) -> Result<()> {
        self.steps.set(self.steps.get() + steps);
        if self.steps.get() >= Self::STRIDE {
            self.steps.set(0);
            if (self.should_stop)() {
                return Err(Error::Interrupted);
            }
        }
        Ok(())
    }

    /// Converts each item, and counts a step for each.
    #[inline]
    pub fn map<A, B>(
        &self,
        items: impl IntoIterator<Item = A, IntoIter: ExactSizeIterator>,
        mut convert: impl FnMut(A) -> Result<B>,
    ) -> Result<Vec<B>> {
        // Steps are counted in lots, which keeps the count out of the loop's way.
        const LOT: usize = 1024;
        let items = items.into_iter();
        let mut converted = with_capacity(items.len())?;
        for (index, item) in items.enumerate() {
            converted.push(convert(item)?);
            if index % LOT == LOT - 1 {
                self.advance(LOT)?;
                map_ahead(converted.spare_capacity_mut(), LOT);
            }
        }
        Ok(converted)
    }

    /// [`Self::map`] for the rows of a column. A refusal is that of the first bad row, and lists
    /// the later ones that are refused too.
    #[inline]
    pub fn map_rows<A, B>(
        &self,
        rows: impl IntoIterator<Item = A, IntoIter: ExactSizeIterator>,
        mut convert: impl FnMut(A) -> Result<B>,
    ) -> Result<Vec<B>> {
        let mut rows = rows.into_iter().enumerate();
        let converted =
            self.map(&mut rows, |(row, item)| convert(item).map_err(|e| e.at(Location::Row(row))));
        let mut error = match converted {
            Err(error @ (Error::Input(_) | Error::Type(_))) => error,
            other => return other,
        };
        for (row, item) in rows {
            if convert(item).is_err_and(|other| error.is_like(&other)) {
                error = error.also_at(once(row));
            }
            self.advance(1)?;
        }
        Err(error)
    }

    /// Sorts in place and in pieces, since the standard sort cannot be interrupted.
    pub fn sort<T: Ord>(&self, items: &mut [T]) -> Result<()> {
        const LONGEST_PIECE: usize = 16 * Pace::STRIDE;
        if items.len() <= LONGEST_PIECE {
            items.sort_unstable();
            return self.advance(items.len());
        }
        let (front, _, back) = items.select_nth_unstable(items.len() / 2);
        self.advance(Self::STRIDE)?;
        self.sort(front)?;
        self.sort(back)
    }

    /// Does jobs of about `steps` each, on every core where that pays. Results and errors are
    /// those of doing them in turn.
    pub fn share<J: Sync, R: Send + Sync>(
        &self,
        jobs: &[J],
        steps: usize,
        work: impl Fn(&J, &Pace) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let results = collected(jobs.iter().map(|_| OnceLock::new()))?;
        let next_job = AtomicUsize::new(0);
        let stopped = AtomicBool::new(false);
        let take_jobs = |pace: &Pace| {
            while !stopped.load(Relaxed) {
                let index = next_job.fetch_add(1, Relaxed);
                let Some(job) = jobs.get(index) else { break };
                results[index].get_or_init(|| work(job, pace));
            }
        };
        // Only this thread may ask whether to stop, so it passes the answer on.
        let ask_to_stop = || {
            if !stopped.load(Relaxed) && (self.should_stop)() {
                stopped.store(true, Relaxed);
            }
            stopped.load(Relaxed)
        };
        let caller = thread::current();
        thread::scope(|scope| {
            for _ in 0..extra_threads(jobs.len(), steps) {
                // If no thread can be had, this one does the work.
                let _ = thread::Builder::new().spawn_scoped(scope, || {
                    take_jobs(&Pace::new(&|| stopped.load(Relaxed)));
                    caller.unpark();
                });
            }
            take_jobs(&Pace::new(&ask_to_stop));
            // Other threads may still be at their last jobs, which must stop when asked too.
            while !ask_to_stop() && results.iter().any(|result| result.get().is_none()) {
                thread::park_timeout(Duration::from_millis(10));
            }
        });
        if stopped.into_inner() {
            return Err(Error::Interrupted);
        }
        self.map(results, |result| result.into_inner().expect("every job was done"))
    }
}

/// Does two jobs of about `steps` each, on two cores where that pays. Only the first can be
/// interrupted, so the second must be short.
pub fn side_by_side<R>(
    steps: usize,
    first: impl FnOnce() -> Result<R>,
    mut second: impl FnMut() -> Result<()> + Send,
) -> Result<R> {
    let mut second_result = None;
    let first_value = thread::scope(|scope| {
        if extra_threads(2, steps) > 0 {
            let _ = thread::Builder::new().spawn_scoped(scope, || second_result = Some(second()));
        }
        first()
    })?;
    match second_result {
        Some(result) => result?,
        // No thread was worth starting, or none could be had.
        None => second()?,
    }
    Ok(first_value)
}

/// How many cores this process may use, within its container's quota.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// How many threads are worth starting, besides this one, for jobs of about `steps` each.
fn extra_threads(jobs: usize, steps: usize) -> usize {
    /// Enough for a thread's stack, and for the arena that the allocator may set up for it.
    const BYTES_PER_THREAD: usize = 160 << 20;

    if jobs < 2 || jobs.saturating_mul(steps) < Pace::STRIDE / 2 {
        return 0;
    }
    let extra = cores().min(jobs) - 1;
    // A new thread aborts if it finds no memory for itself, so none starts when that is short.
    if check_available::<[u8; BYTES_PER_THREAD]>(extra).is_ok() { extra } else { 0 }
}
