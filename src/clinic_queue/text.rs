//! The exercise's text: `N dd/mm/yyyy`, then `q dd/mm/yyyy` for each person, to `#n: ahead`.

use super::answers::Answers;
use super::canonical::CanonicalReader;
use super::{BLOCK, Key, MAX_TICKETS, Rule};
use crate::calendar::Day;
use crate::error::{Place, Result, counted, refusal, shown};
use crate::fenwick::Fenwick;
use crate::pace::Pace;
use crate::text::numbers::whole;
use crate::text::{MAX_LINE_BYTES, Text, check_length, dates, is_padding, title_refusal};

const HEADER: &str = "the number of people and the service day, as in \"9 10/10/2018\"";

/// The answer to everyone who asks.
pub fn solve(input: &[u8], pace: &Pace) -> Result<Vec<u8>> {
    let text = Text::decode(input, pace)?;
    let mut fields = Fields { text: &text, rest: text.content(), pace };
    let (header, announced, rule) = fields.header()?;
    let canonical = CanonicalReader::new(&rule)?;
    let people = counted(announced as u64, "person", "people");

    let (mut waiting, mut answers) = (Fenwick::new(), Answers::default());
    let (mut keys, mut asks, mut ahead) = ([0; BLOCK], [0; BLOCK], [0; BLOCK]);
    for start in (0..announced).step_by(BLOCK) {
        let size = BLOCK.min(announced - start);
        let read = fields.people(&rule, &canonical, &mut keys[..size], &mut asks[..size])?;
        if read < size {
            let found = counted((start + read) as u64, "follows", "follow");
            return Err(text.at(header)(refusal!("the first line announces {people} and {found}")));
        }
        waiting.add_all(&keys[..size], &mut ahead);
        answers.keep(&ahead, &asks[..size])?;
        pace.advance(size)?;
    }
    if let Some(extra) = fields.next()? {
        let fault = refusal!(
            "the first line announces {people} and more follow, from {}; correct the count or \
             remove the rest",
            shown(fields.line_from(extra))
        );
        return Err(text.at(extra)(fault));
    }
    answers.write(announced as u32, pace)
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
        if !matches!(flag, "0" | "1") {
            return Err(self.text.at(flag)(refusal!(
                "{} is neither 0 nor 1; a person is 1 (asks) or 0 (does not) and then a birth \
                 date, as in \"1 21/10/2011\"",
                shown(flag)
            )));
        }
        let (field, born) = self.date_after(flag, "birth date")?;
        Ok(Some((rule.key(born).map_err(self.text.at(field))?, u8::from(flag == "1"))))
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
        if let Some(time @ [b'0'..=b'9', ..]) = self.rest.as_bytes().strip_prefix(b" ")
            && time.iter().take(3).any(|&byte| byte == b':')
        {
            let mut after = self.clone();
            if after.next()?.is_some_and(dates::is_time) {
                *self = after;
            }
        }
        Ok((field, day))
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
                line = if matches!(character, '\n' | '\r') { at + 1 } else { line };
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
        let from = &content[content.len() - self.rest.len() - field.len()..];
        &from[..memchr::memchr2(b'\n', b'\r', from.as_bytes()).unwrap_or(from.len())]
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
