//! The output: `#question: ahead` for each person who asks.

use super::BLOCK;
use crate::cpu::Cpu;
use crate::error::Result;
use crate::text::MAX_TEXT_BYTES;
use crate::text::output::{AsciiSink, EIGHT_DIGITS, digit_count, eight_digits, four_digits};

// A person takes at least eleven bytes, so no text holds a number of nine digits of them.
const _: () = assert!(MAX_TEXT_BYTES / "1 1/1/2000 ".len() < EIGHT_DIGITS as usize);
const LONGEST_LINE: usize = "#12345678: 12345678\n".len();
/// Where a line may start in the scratch buffer: a power of two, with room for a block.
const PLACES: usize = 32 * BLOCK;
const SCRATCH: usize = PLACES - 1 + LONGEST_LINE;

/// Writes a batch at a time. Room is made apart from writing, which can then be on any thread.
pub struct Answers<'a> {
    output: &'a mut dyn AsciiSink,
    written: u32,
}

impl<'a> Answers<'a> {
    pub fn new(output: &'a mut dyn AsciiSink) -> Self {
        Self { output, written: 0 }
    }

    pub fn reserve(&mut self, batch: &[u32]) -> Result<()> {
        // The first batch is often the only one, and then the output is made at its exact size.
        let is_first = self.written == 0;
        self.output.reserve(if is_first {
            size_of_first_lines(batch)
        } else {
            batch.len() * LONGEST_LINE
        })
    }

    pub fn write(&mut self, batch: &[u32]) -> Result<()> {
        let mut scratch = [0; SCRATCH];
        for answers in batch.chunks(BLOCK) {
            let start = Cpu::best().run(
                #[inline(always)]
                || write_lines(&mut scratch, self.written, answers),
            );
            self.output.push(&scratch[start..])?;
            self.written += answers.len() as u32;
        }
        Ok(())
    }
}

fn size_of_first_lines(answers: &[u32]) -> usize {
    let digits = Cpu::best().run(
        #[inline(always)]
        || {
            answers
                .iter()
                .enumerate()
                .map(|(i, &ahead)| (digit_count(i as u32 + 1) + digit_count(ahead)) as u32)
                .sum::<u32>()
        },
    );
    digits as usize + answers.len() * "#: \n".len()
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
