//! What the three text formats share: decoding, lines, fields, numbers, dates and times.

pub mod cells;
pub mod dates;
mod decode;
mod lines;
pub mod numbers;
pub mod output;
pub mod times;

use std::borrow::Cow;

use crate::cpu::Cpu;
use crate::error::{Error, Place, Result, refusal, shown};
use crate::pace::Pace;
pub use decode::{Decoded, decode};
pub use lines::LineReader;
use output::Output;

pub type Solver = for<'a> fn(&'a Text, &'a Pace) -> Result<Output<'a>>;

pub const MAX_TEXT_BYTES: usize = 1 << 30;
pub const MAX_LINE_BYTES: usize = 1 << 16;
pub const LINE_ENDS: [char; 2] = ['\n', '\r'];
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
        Self::plain(text.as_bytes()).map_or_else(|| Self::checked(text.into()), Ok)
    }

    /// The same for a file's bytes, which must also be well formed.
    pub fn decode(bytes: &'a [u8], pace: &Pace) -> Result<Self> {
        check_size(bytes.len())?;
        if let Some(text) = Self::plain(bytes) {
            return Ok(text);
        }
        let Decoded { text, encoding, is_malformed } = decode(bytes, pace)?;
        let text = Self::checked(text)?;
        if is_malformed && let Some(at) = text.decoded.find('\u{fffd}') {
            let fault =
                refusal!("the text is damaged or cut-off {}; {SAVE_AGAIN}", encoding.name());
            return Err(after(&text.decoded.as_bytes()[..at], fault));
        }
        Ok(text)
    }

    /// The usual input, seen in one pass: ASCII with no zero byte, vertical tab or form feed.
    fn plain(bytes: &'a [u8]) -> Option<Self> {
        let all_plain = Cpu::best().run(
            #[inline(always)]
            || {
                bytes.chunks(4096).all(|piece| {
                    let (lowest, from_tab) =
                        piece.iter().fold((1, 2), |(lowest, from_tab), &byte| {
                            (lowest.min(byte as i8), from_tab.min(byte.wrapping_sub(b'\x0b')))
                        });
                    lowest > 0 && from_tab > 1
                })
            },
        );
        // SAFETY: every byte is ASCII, and ASCII is UTF-8.
        let text = all_plain.then(|| unsafe { str::from_utf8_unchecked(bytes) })?;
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
        Err(after(&decoded.as_bytes()[..zero], fault))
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
        lines::line_after(&self.decoded.as_bytes()[..offset])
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

pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_TEXT_BYTES {
        return Err(after(b"", refusal!("the text that starts here is past the limit of 1 GiB")));
    }
    Ok(())
}

/// The error for a Python string with half a surrogate pair, given its would-be UTF-8.
pub fn not_unicode(bytes: &[u8]) -> Error {
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let fault = refusal!("the text is not valid Unicode; pass the file's bytes, undecoded");
    after(valid.as_bytes(), fault)
}

/// Places `error` on the line that `before` ends on.
fn after(before: &[u8], error: Error) -> Error {
    error.at(Place::Line(lines::line_after(before)))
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

pub fn first_line(text: &str) -> &str {
    &text[..memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())]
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
