//! Flags, from an argument or a column.

use std::sync::{Mutex, PoisonError};

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyMapping, PyString};

use super::cell::{Cell, with_cell};
use super::column::Column;
use super::long_call::let_python_run_at;
use super::moment::read_whole;
use crate::clinic_queue::Flags;
use crate::clinic_queue::flags::{MAX_FLAGS, SEPARATORS};
use crate::clock::is_blank;
use crate::error::{Error, Result, refusal};
use crate::text::{label, trim};

/// The flags that one cell names, each turned into a set by `look_up`. A number is a triage level.
fn in_cell(cell: Cell, look_up: &impl Fn(&str) -> Result<Flags>) -> Result<Flags> {
    match cell {
        Cell::Missing => Ok(0),
        Cell::Text(text) => {
            let level =
                trim(text).strip_suffix(['0']).and_then(|rest| rest.strip_suffix(['.', ',']));
            let text = level.filter(|level| level.parse::<u8>().is_ok()).unwrap_or(text);
            let mut names = text.split(SEPARATORS).filter(|name| !is_blank(name));
            names.try_fold(0, |flags, name| Ok(flags | look_up(label(name, "flag")?)?))
        }
        Cell::Integer(level) => look_up(&level.to_string()),
        Cell::Float(level) => look_up(&level.to_string()),
        _ => Err(Error::wrong_type(format_args!(
            "a flag is a name such as \"pregnant\", or a triage level"
        ))),
    }
}

/// One person's flags: one, a collection of them, or a mapping that says yes or no to each.
pub fn flags_of(
    value: &Bound<'_, PyAny>,
    look_up: &impl Fn(&str) -> Result<Flags>,
) -> PyResult<Result<Flags>> {
    let one = |value: &Bound<'_, PyAny>| with_cell(value, |cell| in_cell(cell, look_up));
    let is_text = value.is_instance_of::<PyString>() || value.is_instance_of::<PyBytes>();
    let Some(items) = (!is_text).then(|| value.try_iter().ok()).flatten() else {
        return one(value);
    };
    let (answers, mut flags) = (value.cast::<PyMapping>().ok(), 0);
    for (count, item) in items.enumerate() {
        let item = item?;
        let holds = match answers {
            Some(answers) => with_cell(&answers.get_item(&item)?, |cell| is_set(cell, "flag's"))?,
            None => Ok(true),
        };
        match one(&item)?.and_then(|flag| Ok(if holds? { flag } else { 0 })) {
            Ok(flag) => flags |= flag,
            refused => return Ok(refused),
        }
        let_python_run_at(value.py(), count)?;
    }
    Ok(Ok(flags))
}

/// A blank is a no, and a cross a yes.
fn is_set(cell: Cell, what: &str) -> Result<bool> {
    match cell {
        Cell::Missing => Ok(false),
        Cell::Text(text) if is_blank(text) => Ok(false),
        Cell::Text(text) if trim(text).eq_ignore_ascii_case("x") => Ok(true),
        _ => cell.is_yes(what),
    }
}

/// Which rows say yes.
#[pyfunction]
fn read_answers<'py>(
    py: Python<'py>,
    column: Column,
    what: &str,
) -> PyResult<Bound<'py, PyArray1<bool>>> {
    Ok(column.read(|cell| is_set(cell, what))?.into_pyarray(py))
}

/// `names` and then the other flags that a column holds, and each row's as bits of that list.
#[pyfunction]
fn read_flags<'py>(
    column: &Bound<'py, PyAny>,
    names: Vec<String>,
) -> PyResult<(Vec<String>, Bound<'py, PyArray1<Flags>>)> {
    let names = Mutex::new(names);
    let look_up = |name: &str| {
        let mut names = names.lock().unwrap_or_else(PoisonError::into_inner);
        let bit = names.iter().position(|known| known == name).unwrap_or(names.len());
        if bit >= MAX_FLAGS {
            return Err(refusal!("there are more than {MAX_FLAGS} different flags"));
        }
        if bit == names.len() {
            names.push(name.into());
        }
        Ok(1 << bit)
    };
    let flags =
        read_whole(column, |cell| in_cell(cell, &look_up), |value| flags_of(value, &look_up))?;
    Ok((
        names.into_inner().unwrap_or_else(PoisonError::into_inner),
        flags.into_pyarray(column.py()),
    ))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(read_answers, module)?)?;
    module.add_function(wrap_pyfunction!(read_flags, module)?)
}
