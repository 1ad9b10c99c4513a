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
/// Places in the table for each year: any month that starts with 0 or 1 has one.
const MONTHS: u32 = 20;
/// Places in all. Those past the last year stay empty.
const TABLE: usize = 4096;
const _: () = assert!((MAX_AGE as u32 + 1) * MONTHS < TABLE as u32);

pub struct CanonicalReader {
    scale: KeyScale,
    first_year: u32,
    /// By year and month: 32 times how many days old someone born on the 1st is, plus the
    /// month's length. Zero where there is no such month.
    months: Box<[i32; TABLE]>,
}

impl CanonicalReader {
    pub fn new(rule: &Rule) -> Result<Self> {
        let last_year = rule.day().date()?.year() as u32;
        let first_year = last_year.saturating_sub(MAX_AGE.into()).max(1);
        let mut months = Box::new([0; TABLE]);
        for year in first_year..=last_year {
            for first in (1..=12).filter_map(|month| NaiveDate::from_ymd_opt(year as i32, month, 1))
            {
                let days_old = (rule.day().0 - Day::from(first).0) as i32;
                months[((year - first_year) * MONTHS + first.month()) as usize] =
                    32 * days_old + i32::from(first.num_days_in_month());
            }
        }
        Ok(Self { scale: rule.scale(), first_year, months })
    }

    /// Reads lines into `keys` and `asks` while they fit; returns how many, and their bytes.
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

    /// Whole batches while there is room for them, then single lines.
    #[inline(always)]
    fn read_lines(
        &self,
        end: &[u8],
        text: &[u8],
        keys: &mut [Key],
        asks: &mut [u8],
    ) -> (usize, usize) {
        let (length, mut count) = (12 + end.len(), 0);
        loop {
            let (text, keys, asks) =
                (&text[count * length..], &mut keys[count..], &mut asks[count..]);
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

    /// How many of `SIZE` lines come before the first odd one; `None` without room for all.
    #[inline(always)]
    fn read_batch<const SIZE: usize>(
        &self,
        end: &[u8],
        text: &[u8],
        keys: &mut [Key],
        asks: &mut [u8],
    ) -> Option<usize> {
        let length = 12 + end.len();
        let text = text.get(..(SIZE - 1) * length + 16)?;
        let (keys, asks) = (keys.first_chunk_mut::<SIZE>()?, asks.first_chunk_mut::<SIZE>()?);
        // Each line as four words: `q dd`, `/mm/`, `yyyy`, and its end with a little of the next.
        let lines: [[u32; 4]; SIZE] =
            from_fn(|i| from_fn(|j| word(&text[i * length + 4 * j..][..4])));
        let (mut faults, mut days, mut months) = ([0; SIZE], [0; SIZE], [0; SIZE]);
        for (i, line) in lines.iter().enumerate() {
            let (day, day_fault) = digits(line[0], b"0 00", b"1 39");
            let (month, month_fault) = digits(line[1], b"/00/", b"/19/");
            let (year, year_fault) = digits(line[2], b"0000", b"9999");
            let end_fault = (line[3] ^ word(end)) << (32 - 8 * end.len());
            faults[i] = day_fault | month_fault | year_fault | end_fault;
            asks[i] = day as u8;
            days[i] = pair(day >> 16) as i32;
            let years = (pair(year) * 100 + pair(year >> 16)).wrapping_sub(self.first_year);
            months[i] = (years.min(u32::from(MAX_AGE) + 1) * MONTHS + pair(month >> 8)) as i32;
        }
        for month in &mut months {
            *month = self.months[*month as usize % TABLE];
        }
        let mut any_fault = 0;
        for i in 0..SIZE {
            let days_old = (months[i] >> 5) - (days[i] - 1);
            let (month_left, life_left) =
                ((months[i] & 31) - days[i], i32::from(self.scale.max_days) - days_old);
            faults[i] |= u32::from((days[i] - 1) | month_left | days_old | life_left < 0);
            any_fault |= faults[i];
            keys[i] = self.scale.flip(days_old as u16);
        }
        Some(if any_fault == 0 {
            SIZE
        } else {
            faults.iter().take_while(|&&fault| fault == 0).count()
        })
    }
}

/// Up to four bytes, the first lowest.
#[inline(always)]
fn word(bytes: &[u8]) -> u32 {
    let mut word = [0; 4];
    word[..bytes.len()].copy_from_slice(bytes);
    u32::from_le_bytes(word)
}

/// Four bytes less `low`, and something nonzero unless each lies between `low` and `high`.
#[inline(always)]
fn digits(bytes: u32, low: &[u8; 4], high: &[u8; 4]) -> (u32, u32) {
    const TOP_BITS: u32 = u32::from_le_bytes([0x80; 4]);
    let (low, high) = (u32::from_le_bytes(*low), u32::from_le_bytes(*high));
    let (digits, headroom) = (bytes ^ low, !TOP_BITS - (high - low));
    (digits, (digits.wrapping_add(headroom) | digits) & TOP_BITS)
}

/// The number in the two lowest digits.
#[inline(always)]
fn pair(digits: u32) -> u32 {
    (digits & 0xff) * 10 + (digits >> 8 & 0xff)
}
