//! The work behind `Visits.stats`. As in `visits`, nothing writes to these arrays meanwhile.

use numpy::{Element, IntoPyArray};
use pyo3::prelude::*;

use super::long_call::long_call;
use super::visits::{In, Out};
use crate::figures::{self, Key, Visits};

#[derive(FromPyObject)]
pub enum PyKey<'py> {
    Narrow(In<'py, u32>),
    Wide(In<'py, i64>),
}

/// Return each person's row, each row's size, and one person of each row.
#[pyfunction]
pub fn divide<'py>(py: Python<'py>, keys: Vec<PyKey>) -> PyResult<[Out<'py, u32>; 3]> {
    let keys = keys.iter().map(|key| match key {
        PyKey::Narrow(values) => values.as_slice().map(Key::Narrow),
        PyKey::Wide(values) => values.as_slice().map(Key::Wide),
    });
    let keys = keys.collect::<Result<Vec<_>, _>>()?;
    let rows = long_call(py, |pace| figures::divide(&keys, pace))?;
    Ok([rows.row_of, rows.sizes, rows.examples].map(|column| column.into_pyarray(py)))
}

/// Return the hour and then the size of each run of people who came within one hour.
#[pyfunction]
pub fn hours_of_arrival<'py>(py: Python<'py>, arrived: In<f64>) -> PyResult<Out<'py, i64>> {
    let arrived = arrived.as_slice()?;
    let runs = long_call(py, |pace| figures::hours_of_arrival(arrived, pace))?;
    Ok(runs.into_flattened().into_pyarray(py))
}

/// A `suavez._visits.statistics._Columns`.
#[derive(FromPyObject)]
pub struct Columns<'py> {
    row_of: Option<In<'py, u32>>,
    arrived: In<'py, f64>,
    until: In<'py, f64>,
    outcomes: In<'py, u8>,
    services: In<'py, f64>,
    overtaken: In<'py, u32>,
    targets: In<'py, f64>,
    groups: Option<In<'py, u8>>,
}

type Named<'py, T> = Vec<(&'static str, Out<'py, T>)>;

/// Return the columns of `stats` with their names: those that count people, and then the others.
#[pyfunction]
pub fn sum_up<'py>(
    py: Python<'py>,
    columns: Columns,
    row_count: usize,
) -> PyResult<(Named<'py, i64>, Named<'py, f64>)> {
    let visits = Visits {
        row_of: columns.row_of.as_ref().map(|row_of| row_of.as_slice()).transpose()?,
        arrivals: columns.arrived.as_slice()?,
        until: columns.until.as_slice()?,
        outcomes: columns.outcomes.as_slice()?,
        services: columns.services.as_slice()?,
        overtaken: columns.overtaken.as_slice()?,
        targets: columns.targets.as_slice()?,
        groups: columns.groups.as_ref().map(|groups| groups.as_slice()).transpose()?,
    };
    let figures = long_call(py, |pace| figures::figures(&visits, row_count, pace))?;
    Ok((as_arrays(py, figures.counts), as_arrays(py, figures.measures)))
}

fn as_arrays<'py, T: Element>(
    py: Python<'py>,
    columns: Vec<(&'static str, Vec<T>)>,
) -> Named<'py, T> {
    columns.into_iter().map(|(name, column)| (name, column.into_pyarray(py))).collect()
}
