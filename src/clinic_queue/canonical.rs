//! The fast path for lines exactly as the exercise writes them: `q dd/mm/yyyy`.
//!
//! It refuses nothing. It stops at any other line, and the tolerant reader takes that one.

use chrono::Datelike;

use super::rule::KeyScale;
use super::{Key, Rule};
use crate::calendar::{Day, MAX_AGE};
use crate::error::Result;

/// A power of two, so that any two-digit month that starts with 0 or 1 has a place.
const MONTHS_PER_YEAR: usize = 32;

pub struct CanonicalReader {
    scale: KeyScale,
    first_year: usize,
    /// By year and month: the month's length, and how many days old someone born on its 1st is.
    months: Vec<(u32, u32)>,
}

impl CanonicalReader {
    pub fn new(rule: &Rule) -> Result<Self> {
        let last_year = rule.day().date()?.year();
        let first_year = (last_year - i32::from(MAX_AGE)).max(1);
        let month = |year, month| {
            let first = Day::from_ymd(year, month, 1)?;
            let length = first.date().ok()?.num_days_in_month();
            Some((length.into(), (rule.day().0 - first.0) as u32))
        };
        let months = (first_year..=last_year).flat_map(|year| {
            (0..MONTHS_PER_YEAR as u32).map(move |m| month(year, m).unwrap_or_default())
        });
        Ok(Self { scale: rule.scale(), first_year: first_year as usize, months: months.collect() })
    }

    /// Reads lines into `keys` and `asks` while they fit; returns how many, and their bytes.
    pub fn read(&self, text: &[u8], keys: &mut [Key], asks: &mut [u8]) -> (usize, usize) {
        match text.get(12..14) {
            Some(b"\r\n") => self.read_ending(b"\r\n", text, keys, asks),
            _ => self.read_ending(b"\n", text, keys, asks),
        }
    }

    #[inline(always)]
    fn read_ending(
        &self,
        end: &[u8],
        text: &[u8],
        keys: &mut [Key],
        asks: &mut [u8],
    ) -> (usize, usize) {
        let length = 12 + end.len();
        let mut count = 0;
        for ((line, key), ask) in text.chunks_exact(length).zip(keys).zip(asks) {
            let Some(person) = self.person(line).filter(|_| line.ends_with(end)) else { break };
            (*key, *ask) = person;
            count += 1;
        }
        (count, count * length)
    }

    #[inline(always)]
    fn person(&self, line: &[u8]) -> Option<(Key, u8)> {
        let front = digits(&line[..8], b"0 00/00/", b"1 39/19/")?;
        let back = digits(&line[4..12], b"/00/0000", b"/19/9999")?;
        // Ten times each digit plus the next one: a byte for every pair.
        let pairs =
            |digits: u64| (digits.wrapping_mul(10) + (digits >> 8)).to_le_bytes().map(usize::from);
        let ([_, _, day, _, _, month, ..], [.., century, _, year, _]) = (pairs(front), pairs(back));
        let years = (century * 100 + year).wrapping_sub(self.first_year);
        let &(length, days_on_first) =
            self.months.get(years.wrapping_mul(MONTHS_PER_YEAR).wrapping_add(month))?;
        let after_first = (day as u32).wrapping_sub(1);
        let days = days_on_first.wrapping_sub(after_first);
        (after_first < length && days <= self.scale.max_days.into())
            .then(|| (self.scale.flip(days as u16), front as u8))
    }
}

/// Eight bytes less `low`, if each lies between its `low` and its `high`.
#[inline(always)]
fn digits(bytes: &[u8], low: &[u8; 8], high: &[u8; 8]) -> Option<u64> {
    const TOP_BITS: u64 = u64::from_le_bytes([0x80; 8]);
    let (low, high) = (u64::from_le_bytes(*low), u64::from_le_bytes(*high));
    let digits = u64::from_le_bytes(bytes.try_into().ok()?) ^ low;
    let headroom = !TOP_BITS - (high - low);
    ((digits.wrapping_add(headroom) | digits) & TOP_BITS == 0).then_some(digits)
}
