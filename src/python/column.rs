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
use crate::pace::Pace;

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
        if &*self.kind == "objects" {
            self.read_objects(from_object)
        } else {
            self.read_cells(&from_cell)
        }
    }

    /// As [`Self::read_either`], but adds each row to a part, and returns the parts in order. Texts
    /// are read on all the cores.
    pub fn read_in_parts<Part: Default + Send + Sync>(
        &self,
        from_cell: impl Fn(&mut Part, Cell) -> Result<()> + Sync,
        from_object: impl Fn(&mut Part, &Bound<'py, PyAny>) -> PyResult<Result<()>>,
    ) -> PyResult<Vec<Part>> {
        if &*self.kind == "texts" {
            let (joined, lengths) = self.texts()?;
            let (joined, lengths) = (joined.as_slice()?, lengths.as_slice()?);
            let missing = self.missing()?;
            let read = |pace: &Pace| Ok(read_texts(joined, lengths, missing, &from_cell, pace));
            match long_call(self.py(), read)? {
                // To list all the bad rows, they are read again in turn.
                Err(Error::Input(_) | Error::Type(_)) => {}
                parts => return Ok(parts?),
            }
        }
        let mut whole = Part::default();
        match &*self.kind {
            "objects" => self.read_objects(|value| from_object(&mut whole, value))?,
            _ => self.read_cells(|cell| from_cell(&mut whole, cell))?,
        };
        Ok(vec![whole])
    }

    fn read_cells<T: Send>(&self, field: impl FnMut(Cell) -> Result<T> + Send) -> PyResult<Vec<T>> {
        match &*self.kind {
            "days" => self.read_array(&self.values, Cell::day, field),
            "integers" => self.read_array(&self.values, Cell::Integer, field),
            "floats" => self.read_array(&self.values, Cell::float, field),
            "flags" => self.read_array(&self.values, |flag: u8| Cell::Flag(flag != 0), field),
            "texts" => {
                let (joined, lengths) = self.texts()?;
                let mut rest = as_text(joined.as_slice()?)?;
                self.read_array(&lengths, |length| Cell::Text(take(&mut rest, length)), field)
            }
            kind => Err(PyValueError::new_err(format!("no column is of kind {kind}"))),
        }
    }

    /// The bytes and the lengths of a `suavez._columns.libraries.Texts`.
    fn texts(&self) -> PyResult<(PyReadonlyArray1<'py, u8>, PyReadonlyArray1<'py, u32>)> {
        let joined = self.values.call_method0("join")?.extract()?;
        Ok((joined, self.values.getattr("lengths")?.extract()?))
    }

    fn missing(&self) -> PyResult<&[u8]> {
        Ok(self.missing.as_ref().map_or(Ok(&[][..]), |missing| missing.as_slice())?)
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
        mut field: impl FnMut(Cell) -> Result<T> + Send,
    ) -> PyResult<Vec<T>> {
        let array: PyReadonlyArray1<Element> = array.extract()?;
        let elements = Elements::of(&array)?;
        let missing = self.missing()?;
        long_call(self.py(), |pace| {
            pace.map_rows(elements.iter().enumerate(), |(row, element)| {
                // A missing row is converted too, since it may still have characters to pass over.
                field(unless_missing(to_cell(element), missing, row))
            })
        })
    }

    fn read_objects<T>(
        &self,
        mut from_object: impl FnMut(&Bound<'py, PyAny>) -> PyResult<Result<T>>,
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
    mut from_object: impl FnMut(&Bound<'py, PyAny>) -> PyResult<Result<T>>,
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

fn read_texts<Part: Default + Send + Sync>(
    mut joined: &[u8],
    lengths: &[u32],
    missing: &[u8],
    from_cell: &(impl Fn(&mut Part, Cell) -> Result<()> + Sync),
    pace: &Pace,
) -> Result<Vec<Part>> {
    const ROWS_IN_A_PART: usize = 8192;
    let jobs = pace.map(lengths.chunks(ROWS_IN_A_PART).enumerate(), |(index, lengths)| {
        let bytes = lengths.iter().map(|&length| length as usize).sum();
        Ok((index * ROWS_IN_A_PART, lengths, joined.split_off(..bytes).unwrap_or_default()))
    })?;
    pace.share(&jobs, ROWS_IN_A_PART, |&(first_row, lengths, text), pace| {
        pace.advance(lengths.len())?;
        let (mut part, mut rest) = (Part::default(), as_text(text)?);
        for (row, &length) in (first_row..).zip(lengths) {
            let cell = Cell::Text(take(&mut rest, length));
            from_cell(&mut part, unless_missing(cell, missing, row))?;
        }
        Ok(part)
    })
}

#[inline]
fn unless_missing<'a>(cell: Cell<'a>, missing: &[u8], row: usize) -> Cell<'a> {
    if missing.get(row).is_some_and(|&flag| flag != 0) { Cell::Missing } else { cell }
}

fn as_text(bytes: &[u8]) -> Result<&str> {
    simdutf8::basic::from_utf8(bytes).map_err(|_| refusal!("the column is not valid Unicode"))
}

/// Takes so many bytes off the front.
#[inline]
fn take<'a>(text: &mut &'a str, bytes: u32) -> &'a str {
    let (front, rest) = text.split_at_checked(bytes as usize).unwrap_or((text, ""));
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
