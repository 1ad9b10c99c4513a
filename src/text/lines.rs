//! Lines, which end in LF, CRLF or CR.

use crate::error::{Result, refusal, shown};

pub const MAX_LINE_BYTES: usize = 1 << 16;
pub const LINE_ENDS: [char; 2] = ['\n', '\r'];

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
