//! Reads a text line by line.

use super::{Text, check_length, first_line, trim};
use crate::error::Result;
use crate::pace::Pace;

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
