//! A column, in one of the few shapes that `suavez._tables.columns` reduces every library's to.

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyList, PyString};

use super::cell::{Cell, with_cell};
use super::long_call::{let_python_run_at, long_call};
use crate::error::{Error, Place, Result, refusal};

const MAX_ROWS: usize = u32::MAX as usize;

/// Refuses a column that is too long, before anything is allocated for it.
#[pyfunction]
fn check_rows(rows: usize) -> Result<()> {
    if rows > MAX_ROWS {
        return Err(refusal!("{rows} rows are past the limit of {MAX_ROWS} in a column"));
    }
    Ok(())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(check_rows, module)?)
}

#[derive(FromPyObject)]
pub struct Column<'py> {
    kind: PyBackedStr,
    values: Bound<'py, PyAny>,
    /// Nonzero for each missing row.
    missing: Option<PyReadonlyArray1<'py, u8>>,
}

impl<'py> Column<'py> {
    /// Reads every row as `field` does; an error names the first bad row.
    pub fn read<T: Send>(&self, field: impl Fn(Cell) -> Result<T> + Sync) -> PyResult<Vec<T>> {
        match &*self.kind {
            "days" => self.read_array(&self.values, Cell::day, field),
            "integers" => self.read_array(&self.values, Cell::Integer, field),
            "floats" => self.read_array(&self.values, Cell::float, field),
            "flags" => self.read_array(&self.values, |flag: u8| Cell::Flag(flag != 0), field),
            "texts" => {
                let (joined, lengths): (PyBackedStr, _) = self.values.extract()?;
                let mut rest = &*joined;
                let next = |characters: i64| Cell::Text(take(&mut rest, characters as usize));
                self.read_array(&lengths, next, field)
            }
            "objects" => self.read_objects(field),
            kind => Err(PyValueError::new_err(format!("no column is of kind {kind}"))),
        }
    }

    /// The days since 1970, if this is an array of dates with no mask. NaT may be among them.
    pub fn unmasked_days(&self) -> PyResult<Option<PyReadonlyArray1<'py, i64>>> {
        let is_plain = &*self.kind == "days" && self.missing.is_none();
        is_plain.then(|| self.values.extract()).transpose()
    }

    /// The array may be the caller's, and is read without the GIL, as numpy reads it. Each element
    /// is copied and then checked, so a thread that writes meanwhile changes only the values read.
    fn read_array<'a, Element: numpy::Element + Copy + Sync, T: Send>(
        &self,
        array: &Bound<'py, PyAny>,
        mut cell: impl FnMut(Element) -> Cell<'a> + Send,
        field: impl Fn(Cell) -> Result<T> + Sync,
    ) -> PyResult<Vec<T>> {
        let array: PyReadonlyArray1<Element> = array.extract()?;
        let elements = array.as_slice()?;
        let missing = self.missing.as_ref().map_or(Ok(&[][..]), |missing| missing.as_slice())?;
        long_call(self.values.py(), |pace| {
            pace.map(elements.iter().enumerate(), |(row, &element)| {
                let cell = cell(element);
                let cell = if missing.get(row) > Some(&0) { Cell::Missing } else { cell };
                field(cell).map_err(|error| error.at(Place::Row(row)))
            })
        })
    }

    fn read_objects<T>(&self, field: impl Fn(Cell) -> Result<T>) -> PyResult<Vec<T>> {
        let mut fields = Vec::new();
        for (row, value) in self.values.try_iter()?.enumerate() {
            let field = check_rows(row + 1).and(with_cell(&value?, &field)?);
            fields.try_reserve(1).map_err(Error::from)?;
            fields.push(field.map_err(|error| error.at(Place::Row(row)))?);
            let_python_run_at(self.values.py(), row)?;
        }
        Ok(fields)
    }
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

/// Refuses columns of unequal lengths, at the first row that one of them lacks.
pub fn check_lengths(columns: &[(&str, usize)]) -> Result<()> {
    let (first, rows) = columns[0];
    match columns.iter().find(|&&(_, length)| length != rows) {
        None => Ok(()),
        Some(&(other, length)) => {
            let fault = refusal!(
                "the columns differ in length: {first} has {rows} and {other} has {length}"
            );
            Err(fault.at(Place::Row(rows.min(length))))
        }
    }
}

/// A column of text on its way out.
pub fn text_list<'a, 'py>(
    py: Python<'py>,
    texts: impl Iterator<Item = Option<&'a str>>,
) -> PyResult<Bound<'py, PyList>> {
    let list = PyList::empty(py);
    for (row, text) in texts.enumerate() {
        // The usual conversion panics when memory runs out.
        list.append(text.map(|text| PyString::from_bytes(py, text.as_bytes())).transpose()?)?;
        let_python_run_at(py, row)?;
    }
    Ok(list)
}
