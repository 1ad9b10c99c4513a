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
        let (cell, after) = quoted.unwrap_or_else(|| unquoted(rest, separator));
        let row = &text[..text.len() - after.len()];
        check_length(row)?;
        let has_escapes = quoted.is_some() && cell.contains('"');
        if has_escapes {
            cells.push(trim(cell).replace("\"\"", "\"").into());
        } else {
            cells.push(trim(cell).into());
        }
        let Some(next) = after.strip_prefix(separator) else { return Ok(row) };
        rest = next;
    }
}

/// The first cell, taken as it is, and what follows it.
fn unquoted(text: &str, separator: char) -> (&str, &str) {
    text.split_at(text.find([separator, '\n', '\r']).unwrap_or(text.len()))
}

/// The inside of the first cell and what follows it, if quotes enclose the whole cell.
fn quoted(text: &str, separator: char) -> Result<Option<(&str, &str)>> {
    let ends_cell = |character| character == separator || LINE_ENDS.contains(&character);
    let is_space = |character| !ends_cell(character) && is_padding(character);
    let Some(inside) = text.trim_start_matches(is_space).strip_prefix('"') else { return Ok(None) };
    let not_closed =
        || refusal!("the quote that opens {} is not closed", shown(trim(first_line(text))));
    let end = closing_quote(inside).ok_or_else(not_closed)?;
    let cell = &inside[..end];
    let after = inside[end + 1..].trim_start_matches(is_space);
    if after.chars().next().is_none_or(ends_cell) {
        Ok(Some((cell, after)))
    } else if cell.contains(LINE_ENDS) {
        // That quote belongs to a later row.
        Err(not_closed())
    } else {
        // The quotes are part of the cell, as in `"Zeca" Silva`.
        Ok(None)
    }
}

/// Where the first quote is that is not one of an escaped pair.
fn closing_quote(inside: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let quote = from + inside[from..].find('"')?;
        if !inside[quote + 1..].starts_with('"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}
