//! Long work that lets other threads run and answers Ctrl-C.

use std::cell::Cell;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::error::Result;
use crate::pace::Pace;

/// Taking the GIL back can cost 5 ms while another thread is busy, so it is not done more often.
const BETWEEN_CHECKS: Duration = Duration::from_millis(50);

/// Runs `work` without the GIL, stopping it with whatever a signal handler raises.
pub fn long_call<R: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Pace) -> Result<R> + Send,
) -> PyResult<R> {
    let (result, raised) = py.detach(|| {
        let last_check = Cell::new(Instant::now());
        let raised = Cell::new(None);
        let should_stop = || {
            if last_check.get().elapsed() < BETWEEN_CHECKS {
                return false;
            }
            let error = Python::try_attach(|py| py.check_signals().err()).flatten();
            last_check.set(Instant::now());
            let Some(error) = error else { return false };
            raised.set(Some(error));
            true
        };
        let result = work(&Pace::new(&should_stop));
        (result, raised.take())
    });
    match raised {
        Some(error) => Err(error),
        None => Ok(result?),
    }
}

/// Lets other threads and signal handlers run, between the steps of a loop that needs the GIL.
pub fn let_python_run(py: Python<'_>) -> PyResult<()> {
    py.detach(|| ());
    py.check_signals()
}

/// Calls [`let_python_run`] once in every [`Pace::STRIDE`] items.
#[inline]
pub fn let_python_run_at(py: Python<'_>, item: usize) -> PyResult<()> {
    if (item + 1).is_multiple_of(Pace::STRIDE) { let_python_run(py) } else { Ok(()) }
}

/// Return how many cores this process may use.
#[pyfunction]
pub fn cores() -> usize {
    crate::pace::cores()
}
