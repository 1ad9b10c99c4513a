//! Numbers for the distinct values of a column, in the order in which they first come.

use std::hash::Hash;

use foldhash::HashMap;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};

use super::array::Elements;
use super::long_call::long_call;
use crate::error::Result;
use crate::pace::Pace;

/// Each row's number, and each number's first row.
type Numbering<'py> = (Bound<'py, PyArray1<i32>>, Bound<'py, PyArray1<usize>>);

/// Return each row's number, and each number's first row.
#[pyfunction]
pub fn number_keys<'py>(py: Python<'py>, keys: PyReadonlyArray1<i64>) -> PyResult<Numbering<'py>> {
    let keys = Elements::of(&keys)?;
    let (codes, first_rows) = long_call(py, |pace| numbered(keys.iter(), pace))?;
    Ok((codes.into_pyarray(py), first_rows.into_pyarray(py)))
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Text(&'a str),
    Address(usize),
}

/// As `number_keys`. Strings are alike if they are equal, and other objects if they are the same.
/// It holds the GIL, so a long column is given in parts.
#[pyfunction]
pub fn number_objects<'py>(values: &Bound<'py, PyTuple>) -> PyResult<Numbering<'py>> {
    let keys = values.as_slice().iter().map(|value| {
        let text = value.cast_exact::<PyString>().ok().and_then(|text| text.to_str().ok());
        text.map_or(Key::Address(value.as_ptr().addr()), Key::Text)
    });
    let (codes, first_rows) = numbered(keys, &Pace::uninterrupted())?;
    Ok((codes.into_pyarray(values.py()), first_rows.into_pyarray(values.py())))
}

pub fn numbered(
    keys: impl ExactSizeIterator<Item: Hash + Eq>,
    pace: &Pace,
) -> Result<(Vec<i32>, Vec<usize>)> {
    let (mut numbers, mut first_rows) = (HashMap::default(), Vec::new());
    let codes = pace.map(keys.enumerate(), |(row, key)| {
        if let Some(&number) = numbers.get(&key) {
            return Ok(number);
        }
        let number = first_rows.len() as i32;
        numbers.try_reserve(1)?;
        first_rows.try_reserve(1)?;
        numbers.insert(key, number);
        first_rows.push(row);
        Ok(number)
    })?;
    Ok((codes, first_rows))
}
