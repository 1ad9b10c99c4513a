//! `solve`: Python's text in and out.

mod ascii;

use pyo3::exceptions::{PyTypeError, PyUnicodeEncodeError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyMemoryView, PyString};

use super::long_call::long_call;
use crate::error::{Error, Location, Result, refusal, shown};
use crate::pace::Pace;
use crate::text::output::Output;
use crate::text::{Solver, Text, check_size, not_unicode};
use ascii::AsciiString;

const LONGEST_PATH: usize = 4096;
const FOR_A_FILE: &str = "for a file, pass Path(name).read_bytes()";
const NAME_THE_ENCODING: &str = "or name its encoding, such as cp850 (MS-DOS) or mac_roman, with \
                                 `suavez solve --encoding` or Path(name).read_text(encoding)";

pub fn solve<'py>(text: &Bound<'py, PyAny>, solver: Solver) -> PyResult<Bound<'py, PyString>> {
    let mut ascii = AsciiString::default();
    let utf8 = read_text(text, |text, pace| match solver(text, pace)? {
        Output::Utf8(bytes) => Ok(Some(bytes)),
        Output::Ascii(write) => {
            write(&mut ascii)?;
            Ok(None)
        }
    })?;
    match utf8 {
        Some(bytes) => PyString::from_bytes(text.py(), &bytes),
        None => Ok(ascii.finish(text.py())?.cast_into()?),
    }
}

/// Hands a `str`, or decoded bytes, to `reader`.
pub fn read_text<T: Send>(
    text: &Bound<'_, PyAny>,
    reader: impl FnOnce(&Text, &Pace) -> Result<T> + Send,
) -> PyResult<T> {
    let py = text.py();
    if let Ok(bytes) = text.cast::<PyBytes>() {
        let bytes = bytes.as_bytes();
        check_size(bytes.len())?;
        let with_remedy = |error: Error| error.hint(format_args!("{NAME_THE_ENCODING}"));
        long_call(py, |pace| read(&Text::decode(bytes, pace).map_err(with_remedy)?, pace, reader))
    } else if let Ok(string) = text.cast::<PyString>() {
        check_size(string.code_point_len()?)?;
        match string.to_str() {
            Ok(string) => long_call(py, |pace| read(&Text::new(string)?, pace, reader)),
            Err(error) if error.is_instance_of::<PyUnicodeEncodeError>(py) => {
                let bytes = string.call_method1("encode", ("utf-8", "surrogatepass"))?;
                Err(not_unicode(bytes.extract()?).into())
            }
            Err(error) => Err(error),
        }
    } else if text.is_instance_of::<PyByteArray>() || text.is_instance_of::<PyMemoryView>() {
        // Copied, since another thread could change it after it has been checked.
        check_size(text.len()?)?;
        read_text(&py.get_type::<PyBytes>().call1((text,))?, reader)
    } else {
        Err(PyTypeError::new_err(format!(
            "solve takes the input itself, as str or bytes, not {}; {FOR_A_FILE}",
            text.get_type().name()?
        )))
    }
}

/// Runs `reader`. If it refuses a text that is only a file's name, the error says so.
fn read<T>(text: &Text, pace: &Pace, reader: impl FnOnce(&Text, &Pace) -> Result<T>) -> Result<T> {
    match reader(text, pace) {
        Err(Error::Input(_)) if is_file_name(text.as_str()) => {
            let name = shown(text.as_str());
            let fault =
                refusal!("solve takes the text, not a file's name such as {name}; {FOR_A_FILE}");
            Err(fault.at(Location::Line(1)))
        }
        other => other,
    }
}

/// Whether the text is one line, no longer than a path, that ends as `crew.csv` or `data/in` does.
fn is_file_name(text: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(char::is_alphabetic)
            && word.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
    };
    text.len() <= LONGEST_PATH
        && !text.contains(['\n', '\r', '\t', ';'])
        && text.rsplit_once(['.', '/', '\\']).is_some_and(|(_, ending)| is_word(ending))
}
