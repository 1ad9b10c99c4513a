//! The exercise's text: `N dd/mm/yyyy`, then `q dd/mm/yyyy` for each person, to `#n: ahead`.

use std::mem;

use super::answers::Answers;
use super::canonical::CanonicalReader;
use super::tolerant::{Header, TolerantReader};
use super::{BLOCK, Key};
use crate::error::Result;
use crate::fenwick::Stream;
use crate::pace::{Pace, side_by_side};
use crate::text::Text;
use crate::text::output::{AsciiSink, Output};

/// People answered before their lines are written, since writing pushes the tree out of cache.
const BATCH: usize = 512 * BLOCK;

/// The answer to everyone who asks.
pub fn solve<'a>(text: &'a Text, pace: &'a Pace) -> Result<Output<'a>> {
    Ok(Output::Ascii(Box::new(|output| answer(text, pace, output))))
}

/// Writes each batch of answers while the next is being worked out.
fn answer(text: &Text, pace: &Pace, output: &mut dyn AsciiSink) -> Result<()> {
    let mut arrivals = Arrivals::new(text, pace)?;
    let mut answers = Answers::new(output);
    let mut batch = Vec::new();
    let mut next_batch = Vec::new();
    arrivals.answer_batch(&mut batch)?;
    while arrivals.remaining() > 0 {
        answers.reserve(&batch)?;
        let answer_next = || arrivals.answer_batch(&mut next_batch);
        side_by_side(batch.len(), answer_next, || answers.write(&batch))?;
        mem::swap(&mut batch, &mut next_batch);
    }
    arrivals.tolerant.expect_end(&arrivals.header)?;
    answers.reserve(&batch)?;
    answers.write(&batch)
}

/// The people of a text, who join the queue as they are read.
struct Arrivals<'a> {
    header: Header<'a>,
    /// This reader keeps the place in the text for both.
    tolerant: TolerantReader<'a>,
    canonical: CanonicalReader,
    waiting: Stream,
    joined: usize,
    pace: &'a Pace<'a>,
}

impl<'a> Arrivals<'a> {
    fn new(text: &'a Text, pace: &'a Pace) -> Result<Self> {
        let mut tolerant = TolerantReader::new(text, pace);
        let header = tolerant.header()?;
        let canonical = CanonicalReader::new(&header.rule)?;
        Ok(Self { header, tolerant, canonical, waiting: Stream::try_new()?, joined: 0, pace })
    }

    /// How many of the people announced are yet to be read.
    fn remaining(&self) -> usize {
        self.header.announced - self.joined
    }

    /// Reads the next batch of people, and replaces `answers` with the answers to those who ask.
    fn answer_batch(&mut self, answers: &mut Vec<u32>) -> Result<()> {
        let people = BATCH.min(self.remaining());
        let end = self.joined + people;
        answers.clear();
        answers.try_reserve(people)?;
        let mut keys = [0; BLOCK];
        let mut asks = [0; BLOCK];
        let mut gathered = [0; BLOCK];
        while self.joined < end {
            let size = BLOCK.min(end - self.joined);
            self.read_people(&mut keys[..size], &mut asks[..size])?;
            // Who asks is unpredictable, so answers are gathered with no branch: everyone's is
            // written, and the next overwrites it unless they asked.
            let askers = self.waiting.add_all(&keys[..size], &asks, 0, |askers, &asks, ahead| {
                gathered[askers % BLOCK] = ahead;
                askers + usize::from(asks)
            });
            answers.extend_from_slice(&gathered[..askers]);
            self.joined += size;
            self.pace.advance(size)?;
        }
        Ok(())
    }

    /// Fills `keys`, and fills `asks` with 1 for each who asks and 0 for the others.
    fn read_people(&mut self, keys: &mut [Key], asks: &mut [u8]) -> Result<()> {
        let mut read = 0;
        while read < keys.len() {
            self.tolerant.skip_line_end();
            let rest = self.tolerant.rest().as_bytes();
            let (lines, bytes) = self.canonical.read(rest, &mut keys[read..], &mut asks[read..]);
            if lines > 0 {
                self.tolerant.skip(bytes);
                read += lines;
            } else if let Some(person) = self.tolerant.person(&self.header.rule)? {
                keys[read] = person.key;
                asks[read] = person.asks;
                read += 1;
            } else {
                return Err(self.tolerant.too_few(&self.header, self.joined + read));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::calendar::Day;
    use crate::clinic_queue::Rule;
    use crate::clinic_queue::tolerant::Person;

    fn read_fast(line: &[u8], canonical: &CanonicalReader) -> Option<Person> {
        let mut keys = [0];
        let mut asks = [0];
        let (lines, _) = canonical.read(line, &mut keys, &mut asks);
        (lines == 1).then_some(Person { key: keys[0], asks: asks[0] })
    }

    fn read_tolerantly(line: &[u8], rule: &Rule) -> Option<Person> {
        let pace = Pace::uninterrupted();
        let text = Text::decode(line, &pace).ok()?;
        TolerantReader::new(&text, &pace).person(rule).ok()?
    }

    #[test]
    fn the_fast_path_reads_what_the_tolerant_reader_does() {
        let mut random = fastrand::Rng::with_seed(3);
        let rule = Rule::new(Day::from_ymd(2020, 2, 29).unwrap(), 6, 65).unwrap();
        let canonical = CanonicalReader::new(&rule).unwrap();
        let mut accepted = 0;
        for round in 0..1_000_000 {
            let day = random.u8(0..33);
            let month = random.u8(0..14);
            let year = random.u16(1865..2025);
            let end = if random.bool() { "\n" } else { "\r\n" };
            let asks = random.u8(0..2);
            let mut line = format!("{asks} {day:02}/{month:02}/{year}{end}").into_bytes();
            let is_canonical = round % 2 == 0;
            if !is_canonical {
                line[random.usize(..13)] = random.u8(..);
            }
            // Padding after the line shows a fast path that reads too far or too little.
            line.extend([b' '; 40]);
            let fast = read_fast(&line, &canonical);
            if is_canonical || fast.is_some() {
                let tolerant = read_tolerantly(&line, &rule);
                assert_eq!(fast, tolerant, "{:?}", String::from_utf8_lossy(&line));
            }
            if fast.is_some() {
                accepted += 1;
            }
        }
        assert!(accepted > 300_000);
    }
}
