//! A solver's output. Its numbers are written eight digits at a time, several times faster than
//! by `write!` or `itoa`.

use crate::error::Result;

/// What a solver gives.
pub enum Output<'a> {
    /// The finished text.
    Utf8(Vec<u8>),
    /// The work that writes the text. It is for an output so quick to make that a copy of it would
    /// show, and so it is written straight to where the caller wants it.
    Ascii(AsciiWork<'a>),
}

pub type AsciiWork<'a> = Box<dyn FnOnce(&mut dyn AsciiSink) -> Result<()> + 'a>;

pub trait AsciiSink: Send {
    fn reserve(&mut self, more: usize) -> Result<()>;

    fn push(&mut self, piece: &[u8]) -> Result<()>;
}

impl Output<'_> {
    pub fn into_bytes(self) -> Result<Vec<u8>> {
        match self {
            Self::Utf8(bytes) => Ok(bytes),
            Self::Ascii(work) => {
                let mut bytes = Vec::new();
                work(&mut bytes)?;
                Ok(bytes)
            }
        }
    }
}

impl AsciiSink for Vec<u8> {
    fn reserve(&mut self, more: usize) -> Result<()> {
        Ok(self.try_reserve(more)?)
    }

    fn push(&mut self, piece: &[u8]) -> Result<()> {
        self.try_reserve(piece.len())?;
        self.extend_from_slice(piece);
        Ok(())
    }
}

/// Numbers below this fit one word of digits.
pub const EIGHT_DIGITS: u32 = 100_000_000;

/// The digits of each number below 10,000. Its length is the next power of two, so that an index
/// can be masked instead of checked.
static FOUR_DIGITS: [[u8; 4]; 1 << 14] = {
    const fn last_digit(number: usize) -> u8 {
        b'0' + (number % 10) as u8
    }
    let mut table = [[0; 4]; 1 << 14];
    let mut n = 0;
    while n < 10_000 {
        table[n] = [last_digit(n / 1000), last_digit(n / 100), last_digit(n / 10), last_digit(n)];
        n += 1;
    }
    table
};

/// A number below 10,000, with leading zeros.
#[inline(always)]
pub fn four_digits(number: u16) -> &'static [u8; 4] {
    &FOUR_DIGITS[usize::from(number) % FOUR_DIGITS.len()]
}

/// A number below [`EIGHT_DIGITS`], with leading zeros.
#[inline(always)]
pub fn eight_digits(number: u32) -> [u8; 8] {
    let half = |half| u64::from(u32::from_le_bytes(*four_digits(half as u16)));
    (half(number / 10_000) | half(number % 10_000) << 32).to_le_bytes()
}

/// How many digits a number below [`EIGHT_DIGITS`] has.
#[inline(always)]
pub fn digit_count(number: u32) -> usize {
    // Unlike `ilog10`, a sum of signed comparisons vectorises.
    let mut count = 1;
    for power in 1..8 {
        count += u32::from(number as i32 >= 10_i32.pow(power));
    }
    count as usize
}

#[inline]
pub fn push_number(output: &mut Vec<u8>, number: u64) {
    if number < EIGHT_DIGITS.into() {
        // Writing a whole word and taking part of it back is quicker than a copy of varying length.
        let zeros = 8 - digit_count(number as u32);
        let digits = u64::from_le_bytes(eight_digits(number as u32)) >> (8 * zeros);
        output.extend_from_slice(&digits.to_le_bytes());
        output.truncate(output.len() - zeros);
    } else {
        push_long_number(output, number);
    }
}

fn push_long_number(output: &mut Vec<u8>, number: u64) {
    push_number(output, number / u64::from(EIGHT_DIGITS));
    output.extend_from_slice(&eight_digits((number % u64::from(EIGHT_DIGITS)) as u32));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_the_standard_library_writes_them() {
        let edges = (0..20).flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power)]);
        let each_half = (0..10_000).flat_map(|half| [half, half * 10_000 + 9_999 - half]);
        for number in edges.chain(each_half).chain([u64::MAX]) {
            let mut output = b"x".to_vec();
            push_number(&mut output, number);
            assert_eq!(output, format!("x{number}").as_bytes());
        }
    }
}
