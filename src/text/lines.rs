//! Lines that end in LF, CRLF or CR.

use super::{Text, check_length, first_line, trim};
use crate::error::Result;
use crate::pace::Pace;

/// The lines of a text that are not blank, untrimmed.
#[derive(Clone)]
pub struct LineReader<'a> {
    text: &'a Text<'a>,
    content: &'a str,
    pace: &'a Pace<'a>,
    /// Where the next line starts.
    start: usize,
}

impl<'a> LineReader<'a> {
    pub fn new(text: &'a Text, pace: &'a Pace) -> Self {
        Self { text, content: text.content(), pace, start: 0 }
    }

    /// Refuses a line past the limit.
    #[inline(always)]
    pub fn read(&mut self) -> Result<Option<&'a str>> {
        while self.start < self.content.len() {
            let line = first_line(&self.content[self.start..]);
            self.start += line.len() + 1;
            self.pace.advance(1 + line.len() / 16)?;
            check_length(line).map_err(self.text.at(line))?;
            if !trim(line).is_empty() {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    /// The line just read, and all that follows it.
    pub fn onward_from(&self, line: &str) -> &'a str {
        &self.content[self.start - 1 - line.len()..]
    }

    /// Goes on after `row`, which starts with the line just read and may take in more.
    pub fn pass(&mut self, line: &str, row: &str) -> Result<()> {
        self.start += row.len() - line.len();
        self.pace.advance(row.len() - line.len())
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
