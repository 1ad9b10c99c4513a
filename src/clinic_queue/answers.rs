//! The output: `#question: ahead` for each person who asks.

use super::BLOCK;
use crate::cpu::Cpu;
use crate::error::Result;
use crate::pace::Pace;
use crate::text::MAX_TEXT_BYTES;
use crate::text::output::{EIGHT_DIGITS, digit_count, eight_digits, four_digits};

// A person takes at least eleven bytes, so no text holds a number of nine digits of them.
const _: () = assert!(MAX_TEXT_BYTES / "1 1/1/2000 ".len() < EIGHT_DIGITS as usize);
const LONGEST_LINE: usize = "#12345678: 12345678\n".len();
/// Where a line may start in the scratch buffer: a power of two, with room for a block.
const PLACES: usize = 32 * BLOCK;
const SCRATCH: usize = PLACES - 1 + LONGEST_LINE;

/// Kept as numbers until all are known: writing text meanwhile would push the tree out of cache.
#[derive(Default)]
pub struct Answers(Vec<u32>);

impl Answers {
    /// Keeps the answer of each person of a block who asks.
    pub fn keep(&mut self, ahead: &[u32], asks: &[u8]) -> Result<()> {
        // Who asks is unpredictable, so gather the askers without a branch.
        let (mut answers, mut askers) = ([0; BLOCK], 0);
        for (&ahead, &ask) in ahead.iter().zip(asks) {
            answers[askers % BLOCK] = ahead;
            askers += usize::from(ask);
        }
        self.0.try_reserve(askers)?;
        self.0.extend_from_slice(&answers[..askers]);
        Ok(())
    }

    /// No answer is above `people`.
    pub fn write(&self, people: u32, pace: &Pace) -> Result<Vec<u8>> {
        let longest = "#: \n".len() + digit_count(self.0.len() as u32) + digit_count(people);
        let (mut output, mut scratch) = (Vec::new(), [0; SCRATCH]);
        output.try_reserve_exact(self.0.len() * longest)?;
        for (asked, answers) in (0..).step_by(BLOCK).zip(self.0.chunks(BLOCK)) {
            let start = Cpu::best().run(
                #[inline(always)]
                || write_lines(&mut scratch, asked, answers),
            );
            output.extend_from_slice(&scratch[start..]);
            pace.advance(answers.len())?;
        }
        Ok(output)
    }
}

/// Writes a block's lines from the last back, and returns where they start. Each number is
/// written with eight digits, and what goes before it then covers its leading zeros.
#[inline(always)]
fn write_lines(scratch: &mut [u8; SCRATCH], asked: u32, answers: &[u32]) -> usize {
    let (mut highs, mut lows, mut zeros) = ([0; BLOCK], [0; BLOCK], [0; BLOCK]);
    for (i, &ahead) in answers.iter().enumerate().take(BLOCK) {
        (highs[i], lows[i]) = ((ahead / 10_000) as u16, (ahead % 10_000) as u16);
        zeros[i] = 8 - digit_count(ahead) as u8;
    }
    // The remainders below change nothing, but they spare the loop its bounds checks.
    let (mut at, mut remaining) = (PLACES - 1, answers.len().min(BLOCK));
    while remaining > 0 {
        // Down to a multiple of ten, only the question's last digit changes.
        let question = asked + remaining as u32;
        let run = remaining.saturating_sub(question as usize % 10 + 1)..remaining;
        let (mut digits, hash) =
            (u64::from_le_bytes(eight_digits(question)), 8 - digit_count(question));
        remaining = run.start;
        for i in run.rev() {
            let line = &mut scratch[at % PLACES..][..LONGEST_LINE];
            line[19] = b'\n';
            line[15..19].copy_from_slice(four_digits(lows[i]));
            line[11..15].copy_from_slice(four_digits(highs[i]));
            let skip = usize::from(zeros[i] % 8);
            let label = &mut line[skip..][.."#12345678: ".len()];
            label[9..].copy_from_slice(b": ");
            label[1..9].copy_from_slice(&digits.to_le_bytes());
            label[hash % 8] = b'#';
            at = at + skip + hash - LONGEST_LINE;
            digits -= 1 << 56;
        }
    }
    at + LONGEST_LINE
}
