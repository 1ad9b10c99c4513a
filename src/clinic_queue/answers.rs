//! The output: `#question: ahead` for each person who asks.

use super::BLOCK;
use crate::cpu::Cpu;
use crate::error::Result;
use crate::text::MAX_TEXT_BYTES;
use crate::text::output::{AsciiSink, EIGHT_DIGITS, digit_count, eight_digits, four_digits};

// A person takes at least eleven bytes of the text, so eight digits are enough to count them all.
const _: () = assert!(MAX_TEXT_BYTES / "1 1/1/2000 ".len() < EIGHT_DIGITS as usize);
const LONGEST_LINE: usize = "#12345678: 12345678\n".len();
/// How many places a line may start at in the scratch buffer. It is a power of two, and enough
/// for a block of the longest lines.
const PLACES: usize = 32 * BLOCK;
const SCRATCH: usize = PLACES - 1 + LONGEST_LINE;

/// Writes the answers a batch at a time. Reserving memory is a separate step, so that the writing
/// itself can be done on any thread.
pub struct Answers<'a> {
    output: &'a mut dyn AsciiSink,
    /// How many lines have been written.
    written: u32,
}

impl<'a> Answers<'a> {
    pub fn new(output: &'a mut dyn AsciiSink) -> Self {
        Self { output, written: 0 }
    }

    pub fn reserve(&mut self, batch: &[u32]) -> Result<()> {
        // The first batch is often the only one, and then the output is made at its exact size.
        let bytes =
            if self.written == 0 { size_of_first_lines(batch) } else { batch.len() * LONGEST_LINE };
        self.output.reserve(bytes)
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
            let mut digits = 0;
            for (index, &ahead) in answers.iter().enumerate() {
                let question = index as u32 + 1;
                digits += (digit_count(question) + digit_count(ahead)) as u32;
            }
            digits
        },
    );
    digits as usize + answers.len() * "#: \n".len()
}

/// Writes a block's lines, which follow `written` others, and returns where they start.
///
/// No step depends on a number's length, which is unpredictable. Every number is written with eight
/// digits, from the last line back, and whatever goes before a number covers its leading zeros.
#[inline(always)]
fn write_lines(scratch: &mut [u8; SCRATCH], written: u32, answers: &[u32]) -> usize {
    /// Subtracting this from eight digits in a word lowers the last digit by one.
    const LAST_DIGIT: u64 = 1 << 56;

    // The divisions have a loop to themselves, so that they vectorise.
    let mut high_halves = [0; BLOCK];
    let mut low_halves = [0; BLOCK];
    let mut leading_zeros = [0; BLOCK];
    for (i, &ahead) in answers.iter().enumerate().take(BLOCK) {
        high_halves[i] = (ahead / 10_000) as u16;
        low_halves[i] = (ahead % 10_000) as u16;
        leading_zeros[i] = 8 - digit_count(ahead) as u8;
    }

    // `% PLACES` and `% 8` below change nothing, but they spare the loop its bounds checks.
    let mut line_start = PLACES - 1;
    let mut remaining = answers.len().min(BLOCK);
    while remaining > 0 {
        // Down to a multiple of ten, only the question's last digit changes.
        let question = written + remaining as u32;
        let run = remaining.saturating_sub(question as usize % 10 + 1)..remaining;
        let mut question_digits = u64::from_le_bytes(eight_digits(question));
        let question_zeros = 8 - digit_count(question);
        remaining = run.start;
        for i in run.rev() {
            // The longest line is `#12345678: 12345678\n`, so the answer is at bytes 11 to 18.
            let line = &mut scratch[line_start % PLACES..][..LONGEST_LINE];
            line[19] = b'\n';
            line[15..19].copy_from_slice(four_digits(low_halves[i]));
            line[11..15].copy_from_slice(four_digits(high_halves[i]));
            let answer_zeros = usize::from(leading_zeros[i] % 8);
            let label = &mut line[answer_zeros..][.."#12345678: ".len()];
            label[9..].copy_from_slice(b": ");
            label[1..9].copy_from_slice(&question_digits.to_le_bytes());
            label[question_zeros % 8] = b'#';
            line_start = line_start + answer_zeros + question_zeros - LONGEST_LINE;
            question_digits -= LAST_DIGIT;
        }
    }
    line_start + LONGEST_LINE
}
