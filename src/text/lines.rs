//! Lines that end in LF, CRLF or CR.

use wide::u8x16;

use super::{Text, check_length, trim};
use crate::error::Result;
use crate::pace::Pace;

/// Bytes searched at once, one to a bit of a word.
const WINDOW: usize = 64;

/// The lines of a text that are not blank, untrimmed.
///
/// It finds all the line ends of a window in one go. Lines are short, and a call to `memchr`
/// for each would cost as much as reading it.
#[derive(Clone)]
pub struct Lines<'a> {
    text: &'a Text<'a>,
    content: &'a str,
    pace: &'a Pace<'a>,
    /// Where the next line starts.
    start: usize,
    /// Where the window searched last ends, and its line ends that are still to come.
    searched: usize,
    ends: u64,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a Text, pace: &'a Pace) -> Self {
        Self { text, content: text.content(), pace, start: 0, searched: 0, ends: 0 }
    }

    /// Refuses a line past the limit.
    #[inline(always)]
    pub fn read(&mut self) -> Result<Option<&'a str>> {
        while self.start < self.content.len() {
            while self.ends == 0 {
                self.search()?;
            }
            let end = self.searched - WINDOW + self.ends.trailing_zeros() as usize;
            self.ends &= self.ends - 1;
            let line = &self.content[self.start..end];
            self.start = end + 1;
            check_length(line).map_err(self.text.at(line))?;
            if line.starts_with(|first: char| first.is_ascii_graphic()) || !trim(line).is_empty() {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    #[inline]
    fn search(&mut self) -> Result<()> {
        let rest = &self.content.as_bytes()[self.searched..];
        self.ends = rest.first_chunk().map_or_else(
            || {
                let mut padded = [b'\n'; WINDOW];
                padded[..rest.len()].copy_from_slice(rest);
                line_ends(&padded)
            },
            line_ends,
        );
        self.searched += WINDOW;
        self.pace.advance(WINDOW / 2)
    }
}

#[inline(always)]
fn line_ends(window: &[u8; WINDOW]) -> u64 {
    window.as_chunks().0.iter().rev().fold(0, |ends, &bytes| {
        let bytes = u8x16::from(bytes);
        let found = bytes.simd_eq(u8x16::splat(b'\n')) | bytes.simd_eq(u8x16::splat(b'\r'));
        ends << 16 | u64::from(found.to_bitmask())
    })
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
