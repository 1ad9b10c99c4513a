//! The exercise's text: `N dd/mm/yyyy`, then `q dd/mm/yyyy` for each person, to `#n: ahead`.

use super::answers::Answers;
use super::canonical::CanonicalReader;
use super::{BLOCK, Key, MAX_TICKETS, Rule};
use crate::calendar::Day;
use crate::error::{Place, Result, counted, refusal, shown};
use crate::fenwick::Stream;
use crate::pace::{Pace, side_by_side};
use crate::text::numbers::whole;
use crate::text::output::{AsciiSink, Output};
use crate::text::{
    LINE_ENDS, MAX_LINE_BYTES, Text, check_length, dates, first_line, is_padding, times,
    title_refusal,
};

const HEADER: &str = "the number of people and the service day, as in \"9 10/10/2018\"";
/// People answered before their lines are written, since writing pushes the tree out of cache.
const BATCH: usize = 512 * BLOCK;

/// The answer to everyone who asks.
pub fn solve<'a>(text: &'a Text, pace: &'a Pace) -> Result<Output<'a>> {
    Ok(Output::Ascii(Box::new(|output| answer(text, pace, output))))
}

fn answer(text: &Text, pace: &Pace, output: &mut dyn AsciiSink) -> Result<()> {
    let mut fields = Fields { text, rest: text.content(), pace };
    let (header, announced, rule) = fields.header()?;
    let canonical = CanonicalReader::new(&rule)?;
    let people = counted(announced as u64, "person", "people");

    let (mut waiting, mut starts) = (Stream::try_new()?, (0..announced).step_by(BLOCK));
    let (mut keys, mut asks, mut ahead) = ([0; BLOCK], [0; BLOCK], [0; BLOCK]);
    // Fills `batch` with the next answers, and returns whether more people follow.
    let mut read_batch = |batch: &mut Vec<u32>| {
        batch.clear();
        batch.try_reserve(BATCH.min(announced))?;
        for start in starts.by_ref().take(BATCH / BLOCK) {
            let size = BLOCK.min(announced - start);
            let read = fields.people(&rule, &canonical, &mut keys[..size], &mut asks[..size])?;
            if read < size {
                let found = counted((start + read) as u64, "follows", "follow");
                let fault = refusal!("the first line announces {people} and {found}");
                return Err(text.at(header)(fault));
            }
            // Who asks is unpredictable, so gather their answers without a branch.
            let askers = waiting.add_all(&keys[..size], &asks, 0, |askers, &asks, count| {
                ahead[askers % BLOCK] = count;
                askers + usize::from(asks)
            });
            batch.extend_from_slice(&ahead[..askers]);
            pace.advance(size)?;
        }
        Ok(starts.len() > 0)
    };
    let (mut answers, mut batch, mut next) = (Answers::new(output), Vec::new(), Vec::new());
    let mut more_follow = read_batch(&mut batch)?;
    while more_follow {
        answers.reserve(&batch)?;
        more_follow =
            side_by_side(batch.len(), || read_batch(&mut next), || answers.write(&batch))?;
        (batch, next) = (next, batch);
    }
    if let Some(extra) = fields.next()? {
        let fault = refusal!(
            "the first line announces {people} and more follow, from {}; correct the count or \
             remove the rest",
            shown(fields.line_from(extra))
        );
        return Err(text.at(extra)(fault));
    }
    answers.reserve(&batch)?;
    answers.write(&batch)
}

/// The tolerant reader: fields with any separators between them, on one line or many.
#[derive(Clone)]
struct Fields<'a> {
    text: &'a Text<'a>,
    rest: &'a str,
    pace: &'a Pace<'a>,
}

fn is_separator(character: char) -> bool {
    matches!(character, ';' | ',' | '"') || is_padding(character)
}

impl<'a> Fields<'a> {
    /// The header's first field, the count that it announces, and the day's rule.
    fn header(&mut self) -> Result<(&'a str, usize, Rule)> {
        let Some(first) = self.next()? else {
            return Err(refusal!("the text is empty; expected {HEADER}").at(Place::Line(1)));
        };
        let at_header = self.text.at(first);
        let has_no_digit = |field: &str| !field.contains(|c: char| c.is_ascii_digit());
        let start = self.line_from(first);
        if start.split(is_separator).filter(|field| !field.is_empty()).take(2).any(has_no_digit) {
            return Err(at_header(title_refusal(start, HEADER)));
        }
        let count = whole(first, "number of people").map_err(|error| {
            at_header(error.hint(format_args!("the text starts with {HEADER}")))
        })?;
        if count > MAX_TICKETS as u64 {
            let fault = refusal!("the count {count} is past the limit of {MAX_TICKETS} people");
            return Err(at_header(fault));
        }
        let (_, day) = self.date_after(first, "service day")?;
        Ok((first, count as usize, Rule::new(day, Rule::CHILD_MAX_AGE, Rule::ELDER_MIN_AGE)?))
    }

    /// Fills `keys` and `asks`, or as much as the text has; returns how many were read.
    fn people(
        &mut self,
        rule: &Rule,
        canonical: &CanonicalReader,
        keys: &mut [Key],
        asks: &mut [u8],
    ) -> Result<usize> {
        let mut read = 0;
        while read < keys.len() {
            self.skip_line_end();
            let (count, bytes) =
                canonical.read(self.rest.as_bytes(), &mut keys[read..], &mut asks[read..]);
            self.rest = &self.rest[bytes..];
            read += count;
            if count == 0 {
                let Some(person) = self.person(rule)? else { break };
                (keys[read], asks[read]) = person;
                read += 1;
            }
        }
        Ok(read)
    }

    fn person(&mut self, rule: &Rule) -> Result<Option<(Key, u8)>> {
        let Some(flag) = self.next()? else { return Ok(None) };
        let Ok(asks @ (0 | 1)) = whole(flag, "flag") else {
            return Err(self.text.at(flag)(refusal!(
                "{} is neither 0 nor 1; a person is 1 (asks) or 0 (does not) and then a birth \
                 date, as in \"1 21/10/2011\"",
                shown(flag)
            )));
        };
        let (field, born) = self.date_after(flag, "birth date")?;
        Ok(Some((rule.key(born).map_err(self.text.at(field))?, asks as u8)))
    }

    /// The date that follows the field `before`, passing over a time after it.
    fn date_after(&mut self, before: &'a str, what: &str) -> Result<(&'a str, Day)> {
        let text = self.text;
        let missing =
            || refusal!("the {what} is missing after {}; expected dd/mm/yyyy", shown(before));
        let field = self.next()?.ok_or_else(|| text.at(before)(missing()))?;
        let day = dates::parse(field, what).map_err(|error| {
            let is_next_person = field.len() == 1 && text.line_of(field) > text.line_of(before);
            if is_next_person { text.at(before)(missing()) } else { text.at(field)(error) }
        })?;
        self.skip_time()?;
        Ok((field, day))
    }

    /// A time may take several fields of the line, as `12:00 p. m. -03:00` does.
    fn skip_time(&mut self) -> Result<()> {
        let start = self.rest.trim_start_matches(|c| is_separator(c) && !LINE_ENDS.contains(&c));
        if !matches!(
            start.as_bytes(),
            [b'0'..=b'9', b':' | b'h' | b'H', ..] | [b'0'..=b'9', _, b':' | b'h' | b'H', ..]
        ) {
            return Ok(());
        }
        let mut ahead = self.clone();
        for _ in 0..4 {
            // The next person's flag is not the minutes of `8h`.
            if matches!(ahead.next()?, None | Some("0" | "1")) {
                break;
            }
            if times::parse(&start[..start.len() - ahead.rest.len()]).is_some() {
                self.rest = ahead.rest;
            }
            if ahead.rest.starts_with(LINE_ENDS) {
                break;
            }
        }
        Ok(())
    }

    fn skip_line_end(&mut self) {
        self.rest = self.rest.strip_prefix('\r').unwrap_or(self.rest);
        self.rest = self.rest.strip_prefix('\n').unwrap_or(self.rest);
    }

    /// One line may hold everyone, so the limit on a line applies to each field and its padding.
    fn next(&mut self) -> Result<Option<&'a str>> {
        let (mut line, mut start, mut end) = (0, None, self.rest.len());
        for (at, character) in self.rest.char_indices() {
            if at - line > MAX_LINE_BYTES {
                check_length(&self.rest[line..at]).map_err(self.text.at(&self.rest[line..]))?;
            }
            if !is_separator(character) {
                start.get_or_insert(at);
            } else if start.is_some() {
                end = at;
                break;
            } else {
                line = if LINE_ENDS.contains(&character) { at + 1 } else { line };
                self.pace.advance(1)?;
            }
        }
        let field = start.map(|start| &self.rest[start..end]);
        self.rest = &self.rest[end..];
        Ok(field)
    }

    /// From the field just read to the end of its line.
    #[cold]
    fn line_from(&self, field: &str) -> &'a str {
        let content = self.text.content();
        first_line(&content[content.len() - self.rest.len() - field.len()..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_path_reads_what_the_tolerant_reader_does() {
        let (pace, mut random) = (Pace::uninterrupted(), fastrand::Rng::with_seed(3));
        let rule = Rule::new(Day::from_ymd(2020, 2, 29).unwrap(), 6, 65).unwrap();
        let canonical = CanonicalReader::new(&rule).unwrap();
        let mut accepted = 0;
        for round in 0..1_000_000 {
            let (day, month, year) = (random.u8(0..33), random.u8(0..14), random.u16(1865..2025));
            let end = if random.bool() { "\n" } else { "\r\n" };
            let mut line =
                format!("{} {day:02}/{month:02}/{year}{end}", random.u8(0..2)).into_bytes();
            let is_canonical = round % 2 == 0;
            if !is_canonical {
                line[random.usize(..13)] = random.u8(..);
            }
            // Padding after the line shows a fast path that reads too far or too little.
            line.extend([b' '; 40]);
            let (mut keys, mut asks) = ([0], [0]);
            let fast =
                (canonical.read(&line, &mut keys, &mut asks).0 == 1).then(|| (keys[0], asks[0]));
            let tolerant = Text::decode(&line, &pace).ok().and_then(|text| {
                Fields { text: &text, rest: text.content(), pace: &pace }.person(&rule).ok()?
            });
            if is_canonical || fast.is_some() {
                assert_eq!(fast, tolerant, "{:?}", String::from_utf8_lossy(&line));
            }
            accepted += usize::from(fast.is_some());
        }
        assert!(accepted > 300_000);
    }
}
