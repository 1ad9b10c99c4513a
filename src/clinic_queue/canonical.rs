//! The fast path for lines exactly as the exercise writes them: `q dd/mm/yyyy`.
//!
//! It refuses nothing. It stops at any other line, and the tolerant reader takes that one.
//! Lines go through it in batches, one simple loop after another, so that the loops vectorise.

use std::array::from_fn;

use chrono::{Datelike, NaiveDate};

use super::rule::KeyScale;
use super::{Key, Rule};
use crate::calendar::{Day, MAX_AGE};
use crate::cpu::Cpu;
use crate::error::Result;

/// Lines read at once. One odd line wastes at most the work of a batch.
const BATCH: usize = 64;
/// The bytes in a line, without its end.
const LINE: usize = "1 21/10/2011".len();
/// The places in the table of months for each year. Any two digits from 00 to 19 have one.
const PLACES_PER_YEAR: u32 = 20;
/// The places in the whole table. Those past the last year stay empty.
const PLACES: usize = 4096;
const _: () = assert!((MAX_AGE as u32 + 1) * PLACES_PER_YEAR < PLACES as u32);
/// The low bits of a month's entry, which hold its length in days.
const LENGTH_BITS: u32 = 5;
const LENGTH_MASK: i32 = (1 << LENGTH_BITS) - 1;

pub struct CanonicalReader {
    scale: KeyScale,
    first_year: u32,
    /// An entry for each year and month. It holds the month's length and, in the bits above that,
    /// how many days old someone born on its 1st is. It is zero where there is no such month.
    months: Box<[i32; PLACES]>,
}

impl CanonicalReader {
    pub fn new(rule: &Rule) -> Result<Self> {
        let last_year = rule.ages.day().date()?.year() as u32;
        let first_year = last_year.saturating_sub(MAX_AGE.into()).max(1);
        let mut months = Box::new([0; PLACES]);
        for year in first_year..=last_year {
            for month in 1..=12 {
                let first = NaiveDate::from_ymd_opt(year as i32, month, 1).expect("it has a 1st");
                let days_old = (rule.ages.day().0 - Day::from(first).0) as i32;
                let place = (year - first_year) * PLACES_PER_YEAR + month;
                months[place as usize] =
                    days_old << LENGTH_BITS | i32::from(first.num_days_in_month());
            }
        }
        Ok(Self { scale: rule.scale, first_year, months })
    }

    /// Reads lines into `keys` and `asks` while they fit. Returns how many lines it read, and how
    /// many bytes.
    pub fn read(&self, text: &[u8], keys: &mut [Key], asks: &mut [u8]) -> (usize, usize) {
        Cpu::best().run(
            #[inline(always)]
            || match text {
                [_, _, _, _, b'/', _, _, b'/', _, _, _, _, end, ..] => match end {
                    b'\n' => self.read_lines(b"\n", text, keys, asks),
                    b'\r' => self.read_lines(b"\r\n", text, keys, asks),
                    _ => (0, 0),
                },
                _ => (0, 0),
            },
        )
    }

    /// Reads whole batches while they fit, and then single lines.
    #[inline(always)]
    fn read_lines(
        &self,
        end: &[u8],
        text: &[u8],
        keys: &mut [Key],
        asks: &mut [u8],
    ) -> (usize, usize) {
        let length = LINE + end.len();
        let mut count = 0;
        loop {
            let text = &text[count * length..];
            let keys = &mut keys[count..];
            let asks = &mut asks[count..];
            let (read, tried) = match self.read_batch::<BATCH>(end, text, keys, asks) {
                Some(read) => (read, BATCH),
                None => (self.read_batch::<1>(end, text, keys, asks).unwrap_or(0), 1),
            };
            count += read;
            if read < tried {
                return (count, count * length);
            }
        }
    }

    /// Reads `SIZE` lines, and returns how many come before the first odd one. Returns `None` if
    /// the text or the columns are too short for so many.
    ///
    /// No loop branches on the data. A line is odd if its cell of `faults` ends up nonzero.
    #[inline(always)]
    fn read_batch<const SIZE: usize>(
        &self,
        end: &[u8],
        text: &[u8],
        keys: &mut [Key],
        asks: &mut [u8],
    ) -> Option<usize> {
        let length = LINE + end.len();
        let text = text.get(..(SIZE - 1) * length + size_of::<[u32; 4]>())?;
        let keys = keys.first_chunk_mut::<SIZE>()?;
        let asks = asks.first_chunk_mut::<SIZE>()?;
        // Each line as four words: `q dd`, `/mm/`, `yyyy`, and its end with a little of the next.
        let lines: [[u32; 4]; SIZE] =
            from_fn(|i| from_fn(|j| word(&text[i * length + 4 * j..][..4])));

        // Check the form of each line, and find its day and its month's place in the table.
        let mut faults = [0; SIZE];
        let mut days = [0; SIZE];
        let mut months = [0; SIZE];
        for (i, line) in lines.iter().enumerate() {
            let (flag_and_day, day_fault) = digits(line[0], b"0 00", b"1 39");
            let (month, month_fault) = digits(line[1], b"/00/", b"/19/");
            let (year, year_fault) = digits(line[2], b"0000", b"9999");
            // The shift drops the bytes of the next line.
            let end_fault = (line[3] ^ word(end)) << (32 - 8 * end.len());
            faults[i] = day_fault | month_fault | year_fault | end_fault;
            asks[i] = flag_and_day as u8;
            days[i] = two_digits(flag_and_day >> 16) as i32;
            let year = two_digits(year) * 100 + two_digits(year >> 16);
            // A year out of range goes to the empty places after the last one.
            let year_index = year.wrapping_sub(self.first_year).min(u32::from(MAX_AGE) + 1);
            months[i] = (year_index * PLACES_PER_YEAR + two_digits(month >> 8)) as i32;
        }

        // Replace each place by its entry. This is the one loop that does not vectorise.
        for month in &mut months {
            *month = self.months[*month as usize % PLACES];
        }

        // Check that each date exists and is an age, and make its key.
        let mut any_fault = 0;
        for i in 0..SIZE {
            let days_since_first = days[i] - 1;
            let days_until_last = (months[i] & LENGTH_MASK) - days[i];
            let days_old = (months[i] >> LENGTH_BITS) - days_since_first;
            let days_until_limit = i32::from(self.scale.max_days) - days_old;
            let any_is_negative =
                (days_since_first | days_until_last | days_old | days_until_limit) < 0;
            faults[i] |= u32::from(any_is_negative);
            any_fault |= faults[i];
            keys[i] = self.scale.key(days_old as u16);
        }
        if any_fault == 0 {
            return Some(SIZE);
        }
        Some(faults.iter().take_while(|&&fault| fault == 0).count())
    }
}

/// Packs up to four bytes into a word, with the first byte lowest.
#[inline(always)]
fn word(bytes: &[u8]) -> u32 {
    let mut word = [0; 4];
    word[..bytes.len()].copy_from_slice(bytes);
    u32::from_le_bytes(word)
}

/// Returns the four bytes, each less its byte of `low`, and a fault. The fault is zero only if each
/// byte is from its byte of `low` to its byte of `high`.
#[inline(always)]
fn digits(bytes: u32, low: &[u8; 4], high: &[u8; 4]) -> (u32, u32) {
    const TOP_BITS: u32 = u32::from_le_bytes([0x80; 4]);
    let low = u32::from_le_bytes(*low);
    let high = u32::from_le_bytes(*high);
    let digits = bytes ^ low;
    // Adding this sets the top bit of each byte that is past its limit.
    let to_overflow = !TOP_BITS - (high - low);
    (digits, (digits.wrapping_add(to_overflow) | digits) & TOP_BITS)
}

/// The number that the two lowest bytes spell, with the tens in the lowest.
#[inline(always)]
fn two_digits(digits: u32) -> u32 {
    (digits & 0xff) * 10 + (digits >> 8 & 0xff)
}
