//! A whole input: what is refused before any reader sees it, and the line that an error is on.

use std::borrow::Cow;

use super::lines::line_after;
use super::{Decoded, MAX_LINE_BYTES, decode, is_padding, label, trim};
use crate::cpu::Cpu;
use crate::error::{Error, Location, Result, refusal, shown};
use crate::pace::Pace;

pub const MAX_TEXT_BYTES: usize = 1 << 30;
const SAVE_AGAIN: &str = "save it as CSV or plain text, in UTF-8";

/// A decoded input. Readers pass its slices around, and a line is counted only on failure.
pub struct Text<'a> {
    decoded: Cow<'a, str>,
    /// Whether it is free of the line breaks that do not end a line, such as U+2028.
    has_plain_lines: bool,
}

impl<'a> Text<'a> {
    /// Refuses what is too long, or is binary.
    pub fn new(text: &'a str) -> Result<Self> {
        check_size(text.len())?;
        match Self::plain(text.as_bytes()) {
            Some(plain) => Ok(plain),
            None => Self::checked(text.into()),
        }
    }

    /// Like [`Self::new`], for a file's bytes. It also refuses what is malformed or misread.
    pub fn decode(bytes: &'a [u8], pace: &Pace) -> Result<Self> {
        check_size(bytes.len())?;
        if let Some(text) = Self::plain(bytes) {
            return Ok(text);
        }
        let decoded = decode(bytes, pace)?;
        let misreading = decoded.first_misreading(pace)?;
        let Decoded { text, encoding, is_malformed } = decoded;
        let text = Self::checked(text)?;
        if is_malformed && let Some(at) = text.decoded.find('\u{fffd}') {
            let fault =
                refusal!("the text is damaged or cut-off {}; {SAVE_AGAIN}", encoding.name());
            return Err(fault.at(location_after(&text.decoded.as_bytes()[..at])));
        }
        if let Some(at) = misreading {
            let start = text.decoded[..at].trim_end_matches(char::is_alphabetic).len();
            let is_gap = |c: char| c.is_ascii() && !c.is_alphabetic();
            let word = shown(text.decoded[start..].split(is_gap).next().unwrap_or_default());
            let fault = refusal!("{word} shows that the encoding was misread; {SAVE_AGAIN}");
            return Err(fault.at(location_after(&text.decoded.as_bytes()[..at])));
        }
        Ok(text)
    }

    /// Recognises the usual input in one pass. It needs no decoding and no other check.
    fn plain(bytes: &'a [u8]) -> Option<Self> {
        let all_plain = Cpu::best().run(
            #[inline(always)]
            || bytes.chunks(4096).all(is_plain),
        );
        if !all_plain {
            return None;
        }
        // SAFETY: every byte is ASCII, and ASCII is UTF-8.
        let text = unsafe { str::from_utf8_unchecked(bytes) };
        Some(Self { decoded: text.into(), has_plain_lines: true })
    }

    fn checked(decoded: Cow<'a, str>) -> Result<Self> {
        let Some(zero) = memchr::memchr(0, decoded.as_bytes()) else {
            return Ok(Self { decoded, has_plain_lines: false });
        };
        let fault = refusal!(
            "a zero byte shows that this is a workbook or another binary file, or UTF-16 with no \
             byte-order mark; {SAVE_AGAIN}"
        );
        Err(fault.at(location_after(&decoded.as_bytes()[..zero])))
    }

    pub fn as_str(&self) -> &str {
        &self.decoded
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
        let offset = part.as_ptr().addr() - self.decoded.as_ptr().addr();
        line_after(&self.decoded.as_bytes()[..offset])
    }

    /// [`label`] for part of a line of this text, where little may be left to check.
    #[inline(always)]
    pub fn label<'b>(&self, part: &'b str, what: &str) -> Result<&'b str> {
        let name = trim(part);
        if self.has_plain_lines && !name.is_empty() && name.len() <= MAX_LINE_BYTES {
            return Ok(name);
        }
        label(part, what)
    }

    /// [`Self::line_of`], as the location of an error.
    #[cold]
    pub fn location_of(&self, part: &str) -> Location {
        Location::Line(self.line_of(part))
    }

    /// For `map_err`: places an error on the line of `part`.
    #[inline]
    pub fn at(&self, part: &str) -> impl Fn(Error) -> Error {
        move |error| error.at(self.location_of(part))
    }
}

/// Whether the bytes are all ASCII, with no zero byte, vertical tab or form feed.
#[inline(always)]
fn is_plain(bytes: &[u8]) -> bool {
    const VERTICAL_TAB: u8 = 0x0b;
    // Two running minima have no branch, so they vectorise. As a signed byte, whatever is not ASCII
    // is negative. The form feed is the byte after the vertical tab.
    let mut lowest = i8::MAX;
    let mut nearest_above_tab = u8::MAX;
    for &byte in bytes {
        lowest = lowest.min(byte as i8);
        nearest_above_tab = nearest_above_tab.min(byte.wrapping_sub(VERTICAL_TAB));
    }
    lowest > 0 && nearest_above_tab > 1
}

pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_TEXT_BYTES {
        let fault = refusal!("the text that starts here is past the limit of 1 GiB");
        return Err(fault.at(Location::Line(1)));
    }
    Ok(())
}

/// The error for a Python string with half a surrogate pair, given its would-be UTF-8.
pub fn not_unicode(bytes: &[u8]) -> Error {
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let fault = refusal!("the text is not valid Unicode; pass the file's bytes, undecoded");
    fault.at(location_after(valid.as_bytes()))
}

/// The location of whatever follows `before`.
fn location_after(before: &[u8]) -> Location {
    Location::Line(line_after(before))
}

/// The error for a first line that is not what the format starts with.
pub fn title_refusal(line: &str, expected: &str) -> Error {
    refusal!(
        "{} looks like a title; remove it, so that the text starts with {expected}",
        shown(line)
    )
}
