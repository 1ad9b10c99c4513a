//! Lines that end in LF, CRLF or CR.

use super::{Text, check_length, trim};
use crate::error::Result;
use crate::pace::Pace;

/// The lines of a text that are not blank, untrimmed.
#[derive(Clone)]
pub struct Lines<'a> {
    text: &'a Text<'a>,
    rest: &'a str,
    pace: &'a Pace<'a>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a Text, pace: &'a Pace) -> Self {
        Self { text, rest: text.content(), pace }
    }

    /// Refuses a line past the limit.
    #[inline]
    pub fn read(&mut self) -> Result<Option<&'a str>> {
        while !self.rest.is_empty() {
            let end = memchr::memchr2(b'\n', b'\r', self.rest.as_bytes());
            let (line, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
            self.rest = rest.get(1..).unwrap_or_default();
            self.pace.advance(1 + line.len() / 16)?;
            check_length(line).map_err(self.text.at(line))?;
            if !trim(line).is_empty() {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }
}

/// The line, from 1, of whatever follows `before`.
pub fn line_after(before: &[u8]) -> usize {
    let Some(last) = before.last() else { return 1 };
    let ends = |(&byte, &next): (&u8, &u8)| (byte == b'\n') | (byte == b'\r') & (next != b'\n');
    // Summing bytes in short runs vectorises; a gigabyte takes a blink.
    let runs = before.chunks(128).zip(before[1..].chunks(128));
    let count = |(run, next): (&[u8], &[u8])| {
        usize::from(run.iter().zip(next).map(|pair| u8::from(ends(pair))).sum::<u8>())
    };
    1 + runs.map(count).sum::<usize>() + usize::from(matches!(last, b'\n' | b'\r'))
}
