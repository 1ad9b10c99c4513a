//! What the doubts about a log ask of the core. The arrays are the reader's own.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use super::long_call::long_call;
use super::visits::{In, Out};
use crate::clock::doubts::{self, DeskCalls, VisitLengths};

/// Return whether each instant is at most `margin` microseconds from a midnight.
#[pyfunction]
pub fn near_midnight<'py>(
    py: Python<'py>,
    instants: In<f64>,
    margin: f64,
) -> PyResult<Out<'py, bool>> {
    let instants = instants.as_slice()?;
    Ok(long_call(py, |_| doubts::near_midnight(instants, margin))?.into_pyarray(py))
}

/// Return whether the two differ by more than the limit in any row.
#[pyfunction]
pub fn are_ever_apart(one: In<f64>, other: In<f64>, limit: f64) -> PyResult<bool> {
    Ok(doubts::are_ever_apart(one.as_slice()?, other.as_slice()?, limit))
}

/// Return the minutes from each call to the next of its desk, among the visits that count.
#[pyfunction]
pub fn to_the_next_call<'py>(
    py: Python<'py>,
    counts: In<bool>,
    desks: In<i32>,
    called: In<f64>,
    services: In<f64>,
    by_arrival: Option<In<usize>>,
) -> PyResult<Out<'py, f64>> {
    let calls = DeskCalls {
        counts: counts.as_slice()?,
        desks: desks.as_slice()?,
        called: called.as_slice()?,
        services: services.as_slice()?,
    };
    let by_arrival = by_arrival.as_ref().map(In::as_slice).transpose()?;
    Ok(long_call(py, |pace| calls.to_the_next(by_arrival, pace))?.into_pyarray(py))
}

/// Return whether each visit has an earlier row's times, as nearly every visit of its day does.
#[pyfunction]
pub fn repeated_visits<'py>(
    py: Python<'py>,
    arrived: In<f64>,
    starts_of_waits: In<f64>,
    ends_of_waits: In<f64>,
    services: In<f64>,
    has_no_true_day: In<bool>,
    by_arrival: Option<In<usize>>,
) -> PyResult<Out<'py, bool>> {
    let visits = VisitLengths {
        arrived: arrived.as_slice()?,
        starts_of_waits: starts_of_waits.as_slice()?,
        ends_of_waits: ends_of_waits.as_slice()?,
        services: services.as_slice()?,
        has_no_true_day: has_no_true_day.as_slice()?,
    };
    let by_arrival = by_arrival.as_ref().map(In::as_slice).transpose()?;
    Ok(long_call(py, |pace| visits.repeats(by_arrival, pace))?.into_pyarray(py))
}
