//! One row as a spreadsheet saves it.
//!
//! Not the `csv` crate, which reads the name `"Zeca" Silva` without its quotes and does not see
//! a quoted field that follows padding.

use std::borrow::Cow;

use super::{LINE_ENDS, check_length, first_line, is_padding, trim};
use crate::error::{Result, refusal, shown};

/// Replaces `cells` with those of the first row of `text`, unquoted and trimmed, and returns that
/// row. It is one line, unless quotes enclose a line break.
pub fn split<'a>(text: &'a str, separator: char, cells: &mut Vec<Cow<'a, str>>) -> Result<&'a str> {
    cells.clear();
    let mut rest = text;
    loop {
        let quoted = quoted(rest, separator)?;
        let (cell, after) = quoted.unwrap_or_else(|| {
            rest.split_at(rest.find([separator, '\n', '\r']).unwrap_or(rest.len()))
        });
        let row = &text[..text.len() - after.len()];
        check_length(row)?;
        let has_escapes = quoted.is_some() && cell.contains('"');
        cells.push(if has_escapes {
            trim(cell).replace("\"\"", "\"").into()
        } else {
            trim(cell).into()
        });
        let Some(next) = after.strip_prefix(separator) else { return Ok(row) };
        rest = next;
    }
}

/// The inside of the first cell and what follows it, if quotes enclose the whole cell.
fn quoted(text: &str, separator: char) -> Result<Option<(&str, &str)>> {
    let ends_cell = |character| character == separator || LINE_ENDS.contains(&character);
    let is_space = |character| !ends_cell(character) && is_padding(character);
    let Some(inside) = text.trim_start_matches(is_space).strip_prefix('"') else { return Ok(None) };
    let mut quotes = inside.match_indices('"').map(|(at, _)| at);
    while let Some(at) = quotes.next() {
        if inside[at + 1..].starts_with('"') {
            quotes.next();
            continue;
        }
        let after = inside[at + 1..].trim_start_matches(is_space);
        if after.chars().next().is_none_or(ends_cell) {
            return Ok(Some((&inside[..at], after)));
        } else if inside[..at].contains(LINE_ENDS) {
            break;
        }
        return Ok(None);
    }
    Err(refusal!("the quote that opens {} is not closed", shown(trim(first_line(text)))))
}
