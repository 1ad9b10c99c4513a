//! A column, in one of the few shapes that `suavez._columns.columns` reduces every library's to.

use std::iter::once;

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyList, PyString};

use super::array::{Elements, Number};
use super::cell::{Cell, with_cell};
use super::long_call::{let_python_run_at, long_call};
use crate::cpu::prefetch;
use crate::error::{self, Error, Location, Result, refusal};

const MAX_ROWS: usize = u32::MAX as usize;

/// A `suavez._columns.columns.Column`.
#[derive(FromPyObject)]
pub struct Column<'py> {
    kind: PyBackedStr,
    values: Bound<'py, PyAny>,
    /// Nonzero for each missing row. It is made for the core, so no other thread can change it.
    missing: Option<PyReadonlyArray1<'py, u8>>,
}

impl<'py> Column<'py> {
    pub fn py(&self) -> Python<'py> {
        self.values.py()
    }

    /// Reads every row as `field` does. An error names the first bad row, and lists the others.
    pub fn read<T: Send>(&self, field: impl Fn(Cell) -> Result<T> + Sync) -> PyResult<Vec<T>> {
        self.read_either(&field, |value| with_cell(value, &field))
    }

    /// Reads an array's rows with `from_cell`, or Python's own objects with `from_object`.
    pub fn read_either<T: Send>(
        &self,
        from_cell: impl Fn(Cell) -> Result<T> + Sync,
        from_object: impl Fn(&Bound<'py, PyAny>) -> PyResult<Result<T>>,
    ) -> PyResult<Vec<T>> {
        match &*self.kind {
            "days" => self.read_array(&self.values, Cell::day, from_cell),
            "integers" => self.read_array(&self.values, Cell::Integer, from_cell),
            "floats" => self.read_array(&self.values, Cell::float, from_cell),
            "flags" => self.read_array(&self.values, |flag: u8| Cell::Flag(flag != 0), from_cell),
            "texts" => {
                let (joined, lengths): (PyBackedStr, _) = self.values.extract()?;
                let mut rest = &*joined;
                let next = |characters: i64| Cell::Text(take(&mut rest, characters as usize));
                self.read_array(&lengths, next, from_cell)
            }
            "objects" => self.read_objects(from_object),
            kind => Err(PyValueError::new_err(format!("no column is of kind {kind}"))),
        }
    }

    pub fn is_array_of_numbers(&self) -> bool {
        matches!(&*self.kind, "integers" | "floats")
    }

    /// The array, if it is of that kind and has no mask. NaT or NaN may be in it.
    pub fn unmasked<T: Number>(&self, kind: &str) -> PyResult<Option<PyReadonlyArray1<'py, T>>> {
        if &*self.kind == kind && self.missing.is_none() {
            Ok(Some(self.values.extract()?))
        } else {
            Ok(None)
        }
    }

    fn read_array<'a, Element: Number, T: Send>(
        &self,
        array: &Bound<'py, PyAny>,
        mut to_cell: impl FnMut(Element) -> Cell<'a> + Send,
        field: impl Fn(Cell) -> Result<T> + Sync,
    ) -> PyResult<Vec<T>> {
        let array: PyReadonlyArray1<Element> = array.extract()?;
        let elements = Elements::of(&array)?;
        let missing = match &self.missing {
            Some(missing) => missing.as_slice()?,
            None => &[],
        };
        long_call(self.py(), |pace| {
            pace.map_rows(elements.iter().enumerate(), |(row, element)| {
                // A missing row is converted too, since it may still have characters to pass over.
                let cell = to_cell(element);
                let is_missing = missing.get(row).is_some_and(|&flag| flag != 0);
                let cell = if is_missing { Cell::Missing } else { cell };
                field(cell)
            })
        })
    }

    fn read_objects<T>(
        &self,
        from_object: impl Fn(&Bound<'py, PyAny>) -> PyResult<Result<T>>,
    ) -> PyResult<Vec<T>> {
        let mut fields = Vec::new();
        let mut rows = self.values.try_iter()?.enumerate();
        while let Some((row, value)) = rows.next() {
            let at_row = |error: Error| error.at(Location::Row(row));
            let field = from_object(&value?)?;
            check_rows(row + 1).map_err(at_row)?;
            fields.try_reserve(1).map_err(Error::from)?;
            match field {
                Ok(field) => fields.push(field),
                // An iterator may never end, so only what has a length is read on.
                Err(error @ (Error::Input(_) | Error::Type(_))) if self.values.len().is_ok() => {
                    return Err(with_later_bad_rows(at_row(error), rows, from_object)?.into());
                }
                Err(error) => return Err(at_row(error).into()),
            }
            let_python_run_at(self.py(), row)?;
        }
        Ok(fields)
    }
}

#[cold]
fn with_later_bad_rows<'py, T>(
    mut error: Error,
    rows: impl Iterator<Item = (usize, PyResult<Bound<'py, PyAny>>)>,
    from_object: impl Fn(&Bound<'py, PyAny>) -> PyResult<Result<T>>,
) -> PyResult<Error> {
    for (row, value) in rows {
        let value = value?;
        if from_object(&value)?.is_err_and(|other| error.is_like(&other)) {
            error = error.also_at(once(row));
        }
        let_python_run_at(value.py(), row)?;
    }
    Ok(error)
}

/// Takes so many characters off the front.
fn take<'a>(text: &mut &'a str, characters: usize) -> &'a str {
    let bytes = match text.get(..characters) {
        Some(front) if front.is_ascii() => characters,
        _ => text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at),
    };
    let (front, rest) = text.split_at(bytes);
    *text = rest;
    front
}

/// Refuse a column that is too long, before anything is allocated for it.
#[pyfunction]
pub fn check_rows(rows: usize) -> Result<()> {
    if rows > MAX_ROWS {
        return Err(refusal!("{rows} rows are past the limit of {MAX_ROWS} in a column"));
    }
    Ok(())
}

/// Refuses columns of unequal lengths, at the first row that one of them lacks.
pub fn check_lengths(columns: &[(impl AsRef<str>, usize)]) -> Result<()> {
    let Some(((first, rows), others)) = columns.split_first() else { return Ok(()) };
    let Some((other, length)) = others.iter().find(|(_, length)| length != rows) else {
        return Ok(());
    };
    let (first, other) = (first.as_ref(), other.as_ref());
    let fault =
        refusal!("the columns differ in length: {first} has {rows} and {other} has {length}");
    let (shorter, longer) = (*rows.min(length), *rows.max(length));
    Err(fault.at(Location::Row(shorter)).also_at(shorter + 1..longer))
}

/// Refuse columns of unequal lengths, given each one under its name.
#[pyfunction]
#[pyo3(name = "check_lengths")]
pub fn check_lengths_of(columns: &Bound<'_, PyDict>) -> PyResult<()> {
    let lengths = columns.iter().map(|(name, column)| Ok((name.to_string(), column.len()?)));
    Ok(check_lengths(&lengths.collect::<PyResult<Vec<_>>>()?)?)
}

/// Refuse the rows that are marked as bad, if there are any.
#[pyfunction]
pub fn refuse_any(is_bad: PyReadonlyArray1<bool>, fault: &str) -> PyResult<()> {
    Ok(error::refuse_any(is_bad.as_slice()?, |_, is_bad| is_bad, |_| refusal!("{fault}"))?)
}

/// Makes a Python list of strings and `None`.
pub fn text_list<'a, 'py>(
    py: Python<'py>,
    texts: impl Iterator<Item = Option<&'a str>> + Clone,
) -> PyResult<Bound<'py, PyList>> {
    let list = PyList::empty(py);
    // Long texts lie all over memory once they are sorted, so each is asked for in advance.
    let mut coming = texts.clone().skip(16);
    for (row, text) in texts.enumerate() {
        if let Some(first_byte) = coming.next().flatten().and_then(|text| text.as_bytes().first()) {
            prefetch(first_byte);
        }
        // The usual conversion panics when memory runs out.
        let text = text.map(|text| PyString::from_bytes(py, text.as_bytes())).transpose()?;
        list.append(text)?;
        let_python_run_at(py, row)?;
    }
    Ok(list)
}
