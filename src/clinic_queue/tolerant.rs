//! The tolerant reader: fields with any separators between them, on one line or many.
//!
//! It reads whatever the fast path does not, and it words every refusal.

use super::{Key, MAX_TICKETS, Rule};
use crate::calendar::Day;
use crate::error::{Error, Location, Result, counted, refusal, shown};
use crate::pace::Pace;
use crate::text::numbers::whole;
use crate::text::{
    LINE_ENDS, MAX_LINE_BYTES, Text, check_length, dates, first_line, is_padding, times,
    title_refusal,
};

const HEADER: &str = "the number of people and the service day, as in \"9 10/10/2018\"";
/// The most fields that a time may take, as `12:00 p. m. -03:00` does.
const MOST_TIME_FIELDS: usize = 4;

pub struct Header<'a> {
    /// The first field, on whose line a wrong count is reported.
    count_field: &'a str,
    /// How many people should follow.
    pub announced: usize,
    /// The rule on the service day.
    pub rule: Rule,
}

impl Header<'_> {
    fn people(&self) -> String {
        counted(self.announced as u64, "person", "people")
    }
}

#[derive(Debug, PartialEq)]
pub struct Person {
    pub key: Key,
    /// 1 if they ask how many are ahead, and otherwise 0.
    pub asks: u8,
}

#[derive(Clone)]
pub struct TolerantReader<'a> {
    text: &'a Text<'a>,
    rest: &'a str,
    pace: &'a Pace<'a>,
}

impl<'a> TolerantReader<'a> {
    pub fn new(text: &'a Text, pace: &'a Pace) -> Self {
        Self { text, rest: text.content(), pace }
    }

    /// What is yet to be read.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    pub fn skip(&mut self, bytes: usize) {
        self.rest = &self.rest[bytes..];
    }

    pub fn skip_line_end(&mut self) {
        self.rest = self.rest.strip_prefix('\r').unwrap_or(self.rest);
        self.rest = self.rest.strip_prefix('\n').unwrap_or(self.rest);
    }

    pub fn header(&mut self) -> Result<Header<'a>> {
        let Some(count_field) = self.next_field()? else {
            return Err(refusal!("the text is empty; expected {HEADER}").at(Location::Line(1)));
        };
        let line = self.line_from(count_field);
        let announced = announced_count(count_field, line).map_err(self.text.at(count_field))?;
        let (_, day) = self.date_after(count_field, "service day")?;
        let rule = Rule::new(day, Rule::CHILD_MAX_AGE, Rule::ELDER_MIN_AGE)?;
        Ok(Header { count_field, announced, rule })
    }

    /// Reads the next person, unless the text has ended.
    pub fn person(&mut self, rule: &Rule) -> Result<Option<Person>> {
        let Some(flag) = self.next_field()? else { return Ok(None) };
        let Ok(asks @ (0 | 1)) = whole(flag, "flag") else {
            let fault = refusal!(
                "{} is neither 0 nor 1; a person is 1 (asks) or 0 (does not) and then a birth \
                 date, as in \"1 21/10/2011\"",
                shown(flag)
            );
            return Err(fault.at(self.text.location_of(flag)));
        };
        let (date_field, born) = self.date_after(flag, "birth date")?;
        let key = rule.key(born).map_err(self.text.at(date_field))?;
        Ok(Some(Person { key, asks: asks as u8 }))
    }

    /// The error for a text that ends after only so many people.
    #[cold]
    pub fn too_few(&self, header: &Header, found: usize) -> Error {
        let found = counted(found as u64, "follows", "follow");
        let fault = refusal!("the first line announces {} and {found}", header.people());
        fault.at(self.text.location_of(header.count_field))
    }

    /// Refuses a text that goes on after the people that it announced.
    pub fn expect_end(&mut self, header: &Header) -> Result<()> {
        let Some(extra) = self.next_field()? else { return Ok(()) };
        let fault = refusal!(
            "the first line announces {} and more follow, from {}; correct the count or remove \
             the rest",
            header.people(),
            shown(self.line_from(extra))
        );
        Err(fault.at(self.text.location_of(extra)))
    }

    /// Reads the date that follows the field `before`, and passes over a time after it. Returns the
    /// date's field and its day.
    fn date_after(&mut self, before: &'a str, what: &str) -> Result<(&'a str, Day)> {
        let text = self.text;
        let missing = || {
            refusal!("the {what} is missing after {}; expected dd/mm/yyyy", shown(before))
                .at(text.location_of(before))
        };
        let field = self.next_field()?.ok_or_else(missing)?;
        let day = dates::parse(field, what).map_err(|error| {
            let is_next_person = field.len() == 1 && text.line_of(field) > text.line_of(before);
            if is_next_person { missing() } else { error.at(text.location_of(field)) }
        })?;
        self.skip_time()?;
        Ok((field, day))
    }

    /// Passes over the longest run of fields on this line that is a time, if there is one.
    fn skip_time(&mut self) -> Result<()> {
        let start = self.rest.trim_start_matches(|c| is_separator(c) && !LINE_ENDS.contains(&c));
        if !starts_like_a_time(start) {
            return Ok(());
        }
        let mut lookahead = self.clone();
        for _ in 0..MOST_TIME_FIELDS {
            // The next person's flag is not the minutes of `8h`.
            if matches!(lookahead.next_field()?, None | Some("0" | "1")) {
                break;
            }
            let fields_so_far = &start[..start.len() - lookahead.rest.len()];
            if times::parse(fields_so_far).is_some() {
                self.rest = lookahead.rest;
            }
            if lookahead.rest.starts_with(LINE_ENDS) {
                break;
            }
        }
        Ok(())
    }

    /// One line may hold everyone, so the limit on a line applies to each field and its padding.
    fn next_field(&mut self) -> Result<Option<&'a str>> {
        let mut padding_start = 0;
        let mut field_start = None;
        let mut field_end = self.rest.len();
        for (offset, character) in self.rest.char_indices() {
            if offset - padding_start > MAX_LINE_BYTES {
                let too_long = &self.rest[padding_start..offset];
                check_length(too_long).map_err(self.text.at(too_long))?;
            }
            if !is_separator(character) {
                field_start.get_or_insert(offset);
            } else if field_start.is_some() {
                field_end = offset;
                break;
            } else {
                if LINE_ENDS.contains(&character) {
                    padding_start = offset + 1;
                }
                self.pace.advance(1)?;
            }
        }
        let field = field_start.map(|start| &self.rest[start..field_end]);
        self.rest = &self.rest[field_end..];
        Ok(field)
    }

    /// The text from the field just read to the end of its line.
    #[cold]
    fn line_from(&self, field: &str) -> &'a str {
        let content = self.text.content();
        first_line(&content[content.len() - self.rest.len() - field.len()..])
    }
}

/// The number of people, from the text's first field and the line that it starts.
fn announced_count(field: &str, line: &str) -> Result<usize> {
    let mut first_two = line.split(is_separator).filter(|field| !field.is_empty()).take(2);
    let has_no_digit = |field: &str| !field.contains(|c: char| c.is_ascii_digit());
    if first_two.any(has_no_digit) {
        return Err(title_refusal(line, HEADER));
    }
    let count = whole(field, "number of people")
        .map_err(|error| error.hint(format_args!("the text starts with {HEADER}")))?;
    if count > MAX_TICKETS as u64 {
        return Err(refusal!("the count {count} is past the limit of {MAX_TICKETS} people"));
    }
    Ok(count as usize)
}

fn is_separator(character: char) -> bool {
    matches!(character, ';' | ',' | '"') || is_padding(character)
}

/// Whether the text starts as `8:`, `08:`, `8h` or `08h` do.
fn starts_like_a_time(text: &str) -> bool {
    matches!(
        text.as_bytes(),
        [b'0'..=b'9', b':' | b'h' | b'H', ..] | [b'0'..=b'9', _, b':' | b'h' | b'H', ..]
    )
}
