//! Writing numbers eight digits at a time, several times faster than `write!` or `itoa`.

/// Numbers below this fit one word of digits.
pub const EIGHT_DIGITS: u32 = 100_000_000;

const ASCII_ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// The eight digits of `number`, one to a byte, the first in the lowest.
#[inline(always)]
pub fn spread(number: u32) -> u64 {
    // Each step splits every lane in two, dividing by multiplication.
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    tens | (twos - tens * 10) << 8
}

/// Spread digits as text without leading zeros, and its length. The other bytes are zero.
#[inline(always)]
pub fn spell(digits: u64) -> (u64, usize) {
    let zeros = (digits | 1 << 56).trailing_zeros() / 8;
    ((digits | ASCII_ZEROS) >> (8 * zeros), 8 - zeros as usize)
}

#[inline]
pub fn push_number(output: &mut Vec<u8>, number: u64) {
    if number < EIGHT_DIGITS.into() {
        let (text, length) = spell(spread(number as u32));
        output.extend_from_slice(&text.to_le_bytes());
        output.truncate(output.len() - 8 + length);
    } else {
        push_long_number(output, number);
    }
}

fn push_long_number(output: &mut Vec<u8>, number: u64) {
    push_number(output, number / u64::from(EIGHT_DIGITS));
    let last = spread((number % u64::from(EIGHT_DIGITS)) as u32);
    output.extend_from_slice(&(last | ASCII_ZEROS).to_le_bytes());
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
