//! The exercise's text: cases of a count, then a cause line and a `deaths shock` line each.

use super::marks::{Marks, USUAL_SCALE, doubtful_shock};
use super::{Event, checked_shock};
use crate::error::{Error, Result, counted, refusal, shown};
use crate::pace::Pace;
use crate::ranked::Priority;
use crate::text::numbers::{decimal, looks_numeric, plain_digits, whole};
use crate::text::output::Output;
use crate::text::{LineReader, MAX_LINE_BYTES, Text, is_padding, title_refusal, trim};

/// This is enough for a headline's number, its fixed words and its line's end.
const BYTES_BESIDE_CAUSE: usize = 64;

/// One headline for each case.
pub fn solve<'a>(text: &'a Text, pace: &'a Pace) -> Result<Output<'a>> {
    let content = trim(text.content());
    if !is_on_one_line(content) {
        let mut lines = LineReader::new(text, pace);
        return read_cases(
            text,
            #[inline(always)]
            |_| lines.read(),
        );
    }
    let mut rest = content;
    let next_part = |part| {
        pace.advance(1)?;
        Ok(take_part(&mut rest, part))
    };
    read_cases(text, next_part).map_err(|error| {
        error.hint(format_args!(
            "the text is missing its line breaks: put each count, each cause and each \
             \"deaths shock\" on a line of its own"
        ))
    })
}

/// What a line of the format holds.
#[derive(Clone, Copy)]
enum Part {
    Count,
    Cause,
    Numbers,
}

/// The line that starts a case, and how many events it announces.
#[derive(Clone, Copy)]
struct Case<'a> {
    line: &'a str,
    count: u64,
}

impl Case<'_> {
    fn events(self) -> String {
        counted(self.count, "event", "events")
    }
}

/// How the numbers have been spelt so far.
#[derive(Default)]
struct Seen<'a> {
    marks: Marks,
    /// The line and the value of the first shock like `1.234`.
    first_lone_mark: Option<(&'a str, f64)>,
}

/// `next` gives the next line, and is told what that line should hold.
fn read_cases<'a>(
    text: &Text,
    mut next: impl FnMut(Part) -> Result<Option<&'a str>>,
) -> Result<Output<'a>> {
    let mut output = Vec::new();
    let mut previous = None;
    let mut seen = Seen::default();
    while let Some(line) = next(Part::Count)? {
        let count = whole(trim(line), "number of events")
            .map_err(|error| bad_count(text, error, line, previous))?;
        let case = Case { line, count };
        let headline = most_shocking(text, case, &mut seen, &mut next)?;
        output.try_reserve(headline.cause.len() + BYTES_BESIDE_CAUSE)?;
        headline.write_headline(&mut output);
        output.push(b'\n');
        previous = Some(case);
    }
    if let Some((line, shock)) = seen.first_lone_mark
        && seen.marks.doubt_a_lone_mark()
    {
        return Err(doubtful_shock(shock).at(text.location_of(line)));
    }
    Ok(Output::Utf8(output))
}

/// Reads the events of one case, and returns the one that makes its headline.
#[inline(always)]
fn most_shocking<'a>(
    text: &Text,
    case: Case,
    seen: &mut Seen<'a>,
    next: &mut impl FnMut(Part) -> Result<Option<&'a str>>,
) -> Result<Event<&'a str>> {
    let mut best: Option<Event<&str>> = None;
    for held in 0..case.count {
        let Some(cause) = next(Part::Cause)? else {
            let fault = refusal!("the case announces {} and holds {held}", case.events());
            return Err(fault.at(text.location_of(case.line)));
        };
        let Some(numbers) = next(Part::Numbers)? else {
            return Err(no_numbers(cause).at(text.location_of(cause)));
        };
        let (deaths, shock) = read_numbers(numbers, seen)
            .map_err(|error| bad_numbers(text, error, cause, case).at(text.location_of(numbers)))?;
        let cause = text.label(cause, "cause").map_err(text.at(cause))?;
        let event = Event { cause, deaths, shock };
        if best.as_ref().is_none_or(|best| event.priority() < best.priority()) {
            best = Some(event);
        }
    }
    best.ok_or_else(|| {
        refusal!("the case announces 0 events; it needs at least 1").at(text.location_of(case.line))
    })
}

/// Reads the deaths and the shock.
#[inline]
fn read_numbers<'a>(line: &'a str, seen: &mut Seen<'a>) -> Result<(u64, f64)> {
    if let Some((deaths, shock)) = canonical_numbers(line) {
        if shock > USUAL_SCALE {
            seen.marks.high = true;
        }
        return Ok((deaths, shock));
    }
    let (deaths, shock, marks) = tolerant_numbers(line)?;
    seen.marks = seen.marks.and(marks);
    if marks.lone {
        seen.first_lone_mark.get_or_insert((line, shock));
    }
    Ok((deaths, shock))
}

/// Reads digits, a space and digits, as the exercise writes them.
#[inline]
fn canonical_numbers(line: &str) -> Option<(u64, f64)> {
    let line = line.as_bytes();
    let space = line.iter().rposition(|&byte| byte == b' ')?;
    let deaths = plain_digits(&line[..space])?;
    let shock = plain_digits(&line[space + 1..])?;
    Some((deaths, shock as f64))
}

fn tolerant_numbers(line: &str) -> Result<(u64, f64, Marks)> {
    let read_deaths = |deaths| whole(deaths, "number of deaths");
    let words = || values(line, |c| c == ';' || is_padding(c));
    // In a spreadsheet's two cells, spaces may stand between groups of digits.
    let cells = || values(line, |c| matches!(c, ';' | '\t'));

    let has_several_words = || words().nth(1).is_some();
    let mut pair = exactly_two(words());
    if pair.is_none() && has_several_words() {
        pair = exactly_two(cells());
    }
    if let Some((deaths, shock)) = pair {
        let count = read_deaths(deaths)?;
        let value = checked_shock(decimal(shock, "shock")?)?;
        return Ok((count, value, Marks::of_deaths(deaths).and(Marks::of_shock(shock, value))));
    }

    // If the line does not even start with a number, that is the better thing to say.
    read_deaths(words().next().unwrap_or(line))?;
    let quoted = shown(trim(line));
    let expected = "expected the deaths and then the shock, as in \"6 10\"";
    if has_several_words() {
        Err(refusal!("{quoted} holds more than two values; {expected}"))
    } else {
        Err(refusal!("the shock is missing after {quoted}; {expected}"))
    }
}

fn exactly_two<'a>(mut values: impl Iterator<Item = &'a str>) -> Option<(&'a str, &'a str)> {
    let pair = (values.next()?, values.next()?);
    values.next().is_none().then_some(pair)
}

fn values(line: &str, is_gap: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    line.split(is_gap).map(|value| trim(value).trim_matches('"')).filter(|value| !value.is_empty())
}

/// Whether this is input as the statement prints it: a count, and more on the same line.
fn is_on_one_line(content: &str) -> bool {
    memchr::memchr2(b'\n', b'\r', content.as_bytes()).is_none()
        && content.split_once(is_padding).is_some_and(|(first, _)| looks_numeric(first))
}

/// Takes what would have been a line. With no line breaks, a cause ends at the first number.
fn take_part<'a>(rest: &mut &'a str, part: Part) -> Option<&'a str> {
    let start = *rest;
    for taken in 0.. {
        let (word, after) = rest.split_at(rest.find(is_padding).unwrap_or(rest.len()));
        let belongs = match part {
            Part::Count => taken < 1,
            Part::Numbers => taken < 2,
            Part::Cause => !looks_numeric(word) && start.len() - rest.len() <= MAX_LINE_BYTES,
        };
        if word.is_empty() || !belongs {
            break;
        }
        *rest = after.trim_start_matches(is_padding);
    }
    (!start.is_empty()).then(|| &start[..start.len() - rest.len()])
}

/// Adds to the error for a line that should have been a count what may have gone wrong.
#[cold]
fn bad_count(text: &Text, error: Error, line: &str, previous: Option<Case>) -> Error {
    let trimmed = trim(line);
    let first_word = trimmed.split(is_padding).next().unwrap_or_default();
    let starts_with_number =
        first_word.starts_with(|c: char| c.is_ascii_digit()) || looks_numeric(first_word);
    let is_count_and_separator = whole(trimmed.trim_end_matches([';', ',']), "count").is_ok();
    let error = if is_count_and_separator {
        error.hint(format_args!(
            "a spreadsheet may have added the closing separator; remove it from each count and \
             each cause, or save with tabs"
        ))
    } else if let Some(previous) = previous {
        error.hint(format_args!(
            "a new case should start here, as the one on line {} announces {}",
            text.line_of(previous.line),
            previous.events()
        ))
    } else if starts_with_number {
        error.hint(format_args!(
            "it stands alone on its line, so this looks like a title or like missing line breaks"
        ))
    } else {
        title_refusal(trimmed, "the number of events")
    };
    error.at(text.location_of(line))
}

#[cold]
fn no_numbers(cause: &str) -> Error {
    if tolerant_numbers(cause).is_ok() {
        return refusal!("the cause is empty or missing before {}", shown(trim(cause)));
    }
    refusal!("the cause {} is not followed by its deaths and shock", shown(trim(cause)))
}

/// A cause may be a number, so a lost line shows only here. Says what may have happened.
#[cold]
fn bad_numbers(text: &Text, error: Error, cause: &str, case: Case) -> Error {
    let line = text.line_of(cause);
    if tolerant_numbers(cause).is_ok() {
        error.hint(format_args!("line {line} was read as the cause, so a cause may be missing"))
    } else if looks_numeric(trim(cause)) {
        error.hint(format_args!(
            "line {line} was read as the cause, as the case on line {} announces {}",
            text.line_of(case.line),
            case.events()
        ))
    } else {
        error
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_path_agrees_with_the_tolerant_reader() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut accepted = 0;
        for _ in 0..200_000 {
            let deaths = random.u64(..) >> random.u32(10..64);
            let mut text = format!("{deaths} {}", random.u8(..120)).into_bytes();
            if random.bool() {
                let at = random.usize(..text.len());
                text[at] = random.u8(b' '..b'A');
            }
            let line = str::from_utf8(&text).unwrap();
            if let Some(numbers) = canonical_numbers(line) {
                accepted += 1;
                let (deaths, shock, _) = tolerant_numbers(line).unwrap();
                assert_eq!((deaths, shock), numbers, "{line}");
            }
        }
        assert!(accepted > 50_000);
    }
}
