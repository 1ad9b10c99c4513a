//! What the three text formats share: decoding, lines, fields, numbers and dates.

pub mod cells;
pub mod dates;
mod decode;
mod lines;
pub mod numbers;
pub mod output;

use std::borrow::Cow;

use crate::error::{Error, Place, Result, refusal, shown};
use crate::pace::Pace;
pub use decode::{check_size, not_unicode};
pub use lines::Lines;

pub const MAX_TEXT_BYTES: usize = 1 << 30;
pub const MAX_LINE_BYTES: usize = 1 << 16;

/// A decoded input. Readers pass its slices around, and a line is counted only on failure.
pub struct Text<'a> {
    decoded: Cow<'a, str>,
    /// Whether it is free of the line breaks that do not end a line, such as U+2028.
    has_plain_lines: bool,
}

impl<'a> Text<'a> {
    pub fn decode(bytes: &'a [u8], pace: &Pace) -> Result<Self> {
        check_size(bytes.len())?;
        Ok(match decode::plain_ascii(bytes) {
            Some(text) => Self { decoded: text.into(), has_plain_lines: true },
            None => Self { decoded: decode::decode(bytes, pace)?, has_plain_lines: false },
        })
    }

    /// Everything but the byte-order mark and a closing Ctrl-Z.
    pub fn content(&self) -> &str {
        let content = self.decoded.trim_start_matches('\u{feff}');
        let end = content.trim_end_matches(is_padding);
        if end.ends_with('\x1a') { end.trim_end_matches('\x1a') } else { content }
    }

    /// The line, from 1, on which `part` starts. It must be a slice of this text.
    #[cold]
    pub fn line_of(&self, part: &str) -> usize {
        lines::line_after(&self.decoded.as_bytes()[..self.offset(part)])
    }

    /// The bytes that end where `part` does, for reading a word at a time.
    #[inline(always)]
    pub fn ending_with<const COUNT: usize>(&self, part: &str) -> Option<&[u8; COUNT]> {
        self.decoded.as_bytes()[..self.offset(part) + part.len()].last_chunk()
    }

    #[inline(always)]
    fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.decoded.as_ptr().addr()
    }

    /// [`label`] for part of a line of this text, where little may be left to check.
    #[inline(always)]
    pub fn label<'b>(&self, part: &'b str, what: &str) -> Result<&'b str> {
        match trim(part) {
            name if self.has_plain_lines && !name.is_empty() && name.len() <= MAX_LINE_BYTES => {
                Ok(name)
            }
            _ => label(part, what),
        }
    }

    /// For `map_err`: places an error on the line of `part`.
    #[inline]
    pub fn at(&self, part: &str) -> impl Fn(Error) -> Error {
        move |error| error.at(Place::Line(self.line_of(part)))
    }
}

/// White space of any kind, and the invisible characters that pasting leaves behind.
#[inline]
pub fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}')
}

#[inline(always)]
pub fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => text,
        _ => text.trim_matches(is_padding),
    }
}

/// A name or cause, trimmed: not empty, on one line and within the limit.
pub fn label<'a>(text: &'a str, what: &str) -> Result<&'a str> {
    let text = trim(text);
    if text.is_empty() {
        return Err(refusal!("the {what} is empty"));
    }
    check_length(text)?;
    if holds_line_break(text) {
        return Err(refusal!("the {what} {} has a line break inside it", shown(text)));
    }
    Ok(text)
}

#[inline]
fn holds_line_break(text: &str) -> bool {
    !text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.contains(['\n', '\x0b', '\x0c', '\r', '\u{85}', '\u{2028}', '\u{2029}'])
}

#[inline]
pub fn check_length(line: &str) -> Result<()> {
    if line.len() > MAX_LINE_BYTES {
        return Err(refusal!("{} is past the limit of 64 KiB for one line", shown(line)));
    }
    Ok(())
}

pub fn title_refusal(line: &str, expected: &str) -> Error {
    refusal!(
        "{} looks like a title; remove it, so that the text starts with {expected}",
        shown(line)
    )
}

/// Lower case without Portuguese accents, to compare the words that people type.
pub fn folded(word: &str) -> String {
    let plain = |letter| match letter {
        'á' | 'à' | 'â' | 'ã' => Some('a'),
        'é' | 'ê' => Some('e'),
        'í' => Some('i'),
        'ó' | 'ô' | 'õ' => Some('o'),
        'ú' => Some('u'),
        'ç' => Some('c'),
        '\u{300}'..='\u{36f}' => None,
        other => Some(other),
    };
    trim(word).chars().flat_map(char::to_lowercase).filter_map(plain).collect()
}
