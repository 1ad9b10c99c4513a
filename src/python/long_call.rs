//! Long work that lets other threads run and answers Ctrl-C.

use std::cell::Cell;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::error::Result;
use crate::pace::Pace;

/// Taking the GIL back can cost 5 ms while another thread is busy, so it is not done oftener.
const BETWEEN_CHECKS: Duration = Duration::from_millis(50);

/// Runs `work` without the GIL, stopping it with whatever a signal handler raises.
pub fn long_call<R: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Pace) -> Result<R> + Send,
) -> PyResult<R> {
    let (result, raised) = py.detach(|| {
        let (checked, raised) = (Cell::new(Instant::now()), Cell::new(None));
        let should_stop = || {
            if checked.get().elapsed() < BETWEEN_CHECKS {
                return false;
            }
            let error = Python::try_attach(|py| py.check_signals().err()).flatten();
            checked.set(Instant::now());
            error.map(|error| raised.set(Some(error))).is_some()
        };
        (work(&Pace::new(&should_stop)), raised.take())
    });
    raised.map_or_else(|| Ok(result?), Err)
}

/// The same courtesy between the steps of a loop that needs the GIL.
pub fn let_python_run(py: Python<'_>) -> PyResult<()> {
    py.detach(|| ());
    py.check_signals()
}

/// Calls [`let_python_run`] once in many items.
#[inline]
pub fn let_python_run_at(py: Python<'_>, item: usize) -> PyResult<()> {
    if (item + 1).is_multiple_of(Pace::STRIDE) { let_python_run(py) } else { Ok(()) }
}
