//! One row as a spreadsheet saves it.
//!
//! Not the `csv` crate, which reads the name `"Zeca" Silva` without its quotes and does not see
//! a quoted field that follows padding.

use std::borrow::Cow;

use super::{is_padding, trim};
use crate::error::{Result, refusal, shown};

/// Replaces `cells` with the row's, unquoted and trimmed.
pub fn split<'a>(row: &'a str, separator: char, cells: &mut Vec<Cow<'a, str>>) -> Result<()> {
    cells.clear();
    let mut rest = Some(row);
    while let Some(text) = rest {
        let (cell, after) = match quoted(text, separator)? {
            Some((inside, after)) if inside.contains('"') => {
                (trim(inside).replace("\"\"", "\"").into(), after)
            }
            Some((inside, after)) => (trim(inside).into(), after),
            None => {
                let (cell, after) = text.split_at(text.find(separator).unwrap_or(text.len()));
                (trim(cell).into(), after)
            }
        };
        cells.push(cell);
        rest = after.strip_prefix(separator);
    }
    Ok(())
}

/// The inside of the first cell and what follows it, if quotes enclose the whole cell.
fn quoted(text: &str, separator: char) -> Result<Option<(&str, &str)>> {
    let is_space = |character| character != separator && is_padding(character);
    let Some(inside) = text.trim_start_matches(is_space).strip_prefix('"') else { return Ok(None) };
    let mut quotes = inside.match_indices('"').map(|(at, _)| at);
    while let Some(at) = quotes.next() {
        if inside[at + 1..].starts_with('"') {
            quotes.next();
            continue;
        }
        let after = inside[at + 1..].trim_start_matches(is_space);
        let ends_cell = after.is_empty() || after.starts_with(separator);
        return Ok(ends_cell.then_some((&inside[..at], after)));
    }
    Err(refusal!(
        "the quote that opens {} is not closed on this line; close it, and remove any line break \
         inside the field",
        shown(trim(text))
    ))
}
