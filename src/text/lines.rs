//! Lines, which end in LF, CRLF or CR.

use super::{Text, trim};
use crate::error::{Result, refusal, shown};
use crate::pace::Pace;

pub const MAX_LINE_BYTES: usize = 1 << 16;
pub const LINE_ENDS: [char; 2] = ['\n', '\r'];
/// A long line counts as a step of work for each so many bytes.
const BYTES_PER_STEP: usize = 16;

/// Gives the lines of a text that are not blank, untrimmed.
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
            self.pace.advance(1 + line.len() / BYTES_PER_STEP)?;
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
    pub fn skip_row(&mut self, line: &str, row: &str) -> Result<()> {
        let past_the_line = row.len() - line.len();
        self.start += past_the_line;
        self.pace.advance(past_the_line)
    }
}

pub fn first_line(text: &str) -> &str {
    &text[..memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())]
}

#[inline]
pub fn check_length(line: &str) -> Result<()> {
    if line.len() > MAX_LINE_BYTES {
        return Err(refusal!("{} is past the limit of 64 KiB for one line", shown(line)));
    }
    Ok(())
}

/// The line, from 1, of whatever follows `before`.
pub fn line_after(before: &[u8]) -> usize {
    /// The count for a run of so many bytes fits in a byte.
    const RUN: usize = 128;

    let Some(last) = before.last() else { return 1 };
    let mut line = 1;
    // Counting in a byte, with no branch, vectorises, so that even a gigabyte is quick.
    for (run, following) in before.chunks(RUN).zip(before[1..].chunks(RUN)) {
        let mut line_ends = 0_u8;
        for (&byte, &next) in run.iter().zip(following) {
            let is_lone_return = (byte == b'\r') & (next != b'\n');
            line_ends += u8::from((byte == b'\n') | is_lone_return);
        }
        line += usize::from(line_ends);
    }
    // No byte follows the last, so the loop did not look at it.
    if matches!(last, b'\n' | b'\r') {
        line += 1;
    }
    line
}
