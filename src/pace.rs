//! Lets a long computation be interrupted without knowing by whom.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use crate::error::{Error, Result};
use crate::memory::{collected, try_out};

/// Counts steps of work (about one per person) and now and then asks whether to stop.
pub struct Pace<'a> {
    should_stop: &'a dyn Fn() -> bool,
    steps: Cell<usize>,
}

impl<'a> Pace<'a> {
    /// Steps between two questions: a few milliseconds of work.
    pub const STRIDE: usize = 1 << 16;

    pub fn new(should_stop: &'a dyn Fn() -> bool) -> Self {
        Self { should_stop, steps: Cell::new(0) }
    }

    pub fn uninterrupted() -> Self {
        Self::new(&|| false)
    }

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

    /// Converts each item, a step apiece.
    #[inline]
    pub fn map<A, B>(
        &self,
        items: impl IntoIterator<Item = A, IntoIter: ExactSizeIterator>,
        mut convert: impl FnMut(A) -> Result<B>,
    ) -> Result<Vec<B>> {
        let (items, mut converted) = (items.into_iter(), Vec::new());
        converted.try_reserve_exact(items.len())?;
        for (count, item) in items.enumerate() {
            converted.push(convert(item)?);
            if count % 1024 == 1023 {
                self.advance(1024)?;
            }
        }
        Ok(converted)
    }

    /// Sorts in place and in pieces, since the standard sort cannot be interrupted.
    pub fn sort<T: Ord>(&self, items: &mut [T]) -> Result<()> {
        if items.len() <= 16 * Self::STRIDE {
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
    pub fn share<Job: Sync, R: Send + Sync>(
        &self,
        jobs: &[Job],
        steps: usize,
        work: impl Fn(&Job, &Pace) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let results = collected(jobs.iter().map(|_| OnceLock::new()))?;
        let (next, stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
        let take_jobs = |pace: &Pace| {
            while !stopped.load(Relaxed)
                && let at = next.fetch_add(1, Relaxed)
                && at < jobs.len()
            {
                results[at].get_or_init(|| work(&jobs[at], pace));
            }
        };
        // Only this thread may ask whether to stop, so it passes the answer on.
        let ask = || {
            stopped.fetch_or(!stopped.load(Relaxed) && (self.should_stop)(), Relaxed);
            stopped.load(Relaxed)
        };
        let caller = thread::current();
        thread::scope(|scope| {
            for _ in 0..helpers(jobs.len(), steps) {
                // If no thread can be had, this one does the work.
                let _ = thread::Builder::new().spawn_scoped(scope, || {
                    take_jobs(&Pace::new(&|| stopped.load(Relaxed)));
                    caller.unpark();
                });
            }
            take_jobs(&Pace::new(&ask));
            while !ask() && results.iter().any(|result| result.get().is_none()) {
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
    let mut done = None;
    let result = thread::scope(|scope| {
        if helpers(2, steps) > 0 {
            // If no thread can be had, this one does the work.
            let _ = thread::Builder::new().spawn_scoped(scope, || done = Some(second()));
        }
        first()
    })?;
    done.unwrap_or_else(second).map(|()| result)
}

/// How many more threads are worth starting.
fn helpers(jobs: usize, steps: usize) -> usize {
    if jobs < 2 || jobs.saturating_mul(steps) < Pace::STRIDE / 2 {
        return 0;
    }
    let helpers = thread::available_parallelism().map_or(1, usize::from).min(jobs) - 1;
    // A new thread aborts if it finds no memory for itself, so none starts when that is short.
    try_out::<[u8; 160 << 20]>(helpers).map_or(0, |()| helpers)
}
