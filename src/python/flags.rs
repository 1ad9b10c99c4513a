//! Flags, from an argument or a column.

use std::sync::{Mutex, PoisonError};

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyMapping, PyString};

use super::cell::{Cell, with_cell};
use super::column::Column;
use super::long_call::let_python_run_at;
use crate::clinic_queue::Flags;
use crate::clinic_queue::flags::{MAX_FLAGS, names_in, spellings};
use crate::clock::is_blank;
use crate::error::{Error, Result, refusal};
use crate::text::{label, trim};

/// One person's flags: one, a collection of them, or a mapping that says yes or no to each.
///
/// `look_up` gives the bit of a name. The outer error is Python's own, and the inner a refusal.
pub fn flags_of(
    value: &Bound<'_, PyAny>,
    look_up: &impl Fn(&str) -> Result<Flags>,
) -> PyResult<Result<Flags>> {
    let read_one = |value: &Bound<'_, PyAny>| with_cell(value, |cell| in_cell(cell, look_up));
    if value.is_instance_of::<PyString>() || value.is_instance_of::<PyBytes>() {
        return read_one(value);
    }
    let Ok(items) = value.try_iter() else { return read_one(value) };
    // Asking whether something is a mapping calls into Python, and a list is the usual case.
    let is_list = value.is_exact_instance_of::<PyList>();
    let answers = if is_list { None } else { value.cast::<PyMapping>().ok() };
    let mut flags = 0;
    for (count, item) in items.enumerate() {
        let item = item?;
        let answer = match answers {
            Some(answers) => with_cell(&answers.get_item(&item)?, |cell| is_set(cell, "flag's"))?,
            None => Ok(true),
        };
        match (read_one(&item)?, answer) {
            (Ok(flag), Ok(true)) => flags |= flag,
            (Ok(_), Ok(false)) => {}
            (Err(refusal), _) | (_, Err(refusal)) => return Ok(Err(refusal)),
        }
        let_python_run_at(value.py(), count)?;
    }
    Ok(Ok(flags))
}

/// The flags that one cell names. A number is a triage level.
fn in_cell(cell: Cell, look_up: &impl Fn(&str) -> Result<Flags>) -> Result<Flags> {
    match cell {
        Cell::Missing => Ok(0),
        Cell::Text(text) => {
            let mut flags = 0;
            for name in names_in(without_zero_fraction(text)) {
                if !is_blank(name) {
                    flags |= look_up(label(name, "flag")?)?;
                }
            }
            Ok(flags)
        }
        Cell::Integer(level @ 0..=9) => look_up(&"0123456789"[level as usize..][..1]),
        Cell::Integer(level) => look_up(&level.to_string()),
        Cell::Float(level) => look_up(&level.to_string()),
        _ => Err(Error::wrong_type(format_args!(
            "a flag is a name such as \"pregnant\", or a triage level"
        ))),
    }
}

/// Makes "3" of a triage level that a spreadsheet wrote as "3.0" or "3,0".
fn without_zero_fraction(text: &str) -> &str {
    let whole = trim(text).strip_suffix('0').and_then(|rest| rest.strip_suffix(['.', ',']));
    match whole {
        Some(level) if level.parse::<u8>().is_ok() => level,
        _ => text,
    }
}

/// Reads a yes or a no. A blank is a no, and a cross is a yes.
fn is_set(cell: Cell, what: &str) -> Result<bool> {
    match cell {
        _ if cell.is_blank() => Ok(false),
        Cell::Text(text) if trim(text).eq_ignore_ascii_case("x") => Ok(true),
        _ => cell.is_yes(what),
    }
}

/// The bit of a name in `names`, to which it is added if it is new.
fn find_or_add(names: &mut Vec<String>, name: &str) -> Result<Flags> {
    let bit = names.iter().position(|known| known == name).unwrap_or(names.len());
    if bit >= MAX_FLAGS {
        return Err(refusal!("there are more than {MAX_FLAGS} different flags"));
    }
    if bit == names.len() {
        names.push(name.into());
    }
    Ok(1 << bit)
}

/// Return whether each row says yes.
#[pyfunction]
pub fn read_answers<'py>(
    py: Python<'py>,
    column: Column,
    what: &str,
) -> PyResult<Bound<'py, PyArray1<bool>>> {
    Ok(column.read(|cell| is_set(cell, what))?.into_pyarray(py))
}

/// Return `names` and the column's other flags, and each row's flags as bits of that list.
#[pyfunction]
pub fn read_flags<'py>(
    py: Python<'py>,
    column: Column,
    names: Vec<String>,
) -> PyResult<(Vec<String>, Bound<'py, PyArray1<Flags>>)> {
    let names = Mutex::new(names);
    let look_up =
        |name: &str| find_or_add(&mut names.lock().unwrap_or_else(PoisonError::into_inner), name);
    let flags =
        column.read_either(|cell| in_cell(cell, &look_up), |value| flags_of(value, &look_up))?;
    let names = names.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok((names, flags.into_pyarray(py)))
}

/// Return every spelling of a flag, folded.
#[pyfunction]
pub fn flag_spellings(flag: &str) -> Vec<String> {
    spellings(flag)
}
