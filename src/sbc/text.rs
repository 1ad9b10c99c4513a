//! The exercise's text: cases of a count, then a cause line and a `deaths shock` line each.

use super::{Event, checked_shock};
use crate::error::{Error, Place, Result, counted, refusal, shown};
use crate::pace::Pace;
use crate::ranked::Priority;
use crate::text::numbers::{decimal, looks_numeric, plain_digits, whole};
use crate::text::output::Output;
use crate::text::{LineReader, MAX_LINE_BYTES, Text, is_padding, title_refusal, trim};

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
    let next_part = |part| pace.advance(1).map(|()| take_part(&mut rest, part));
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

fn read_cases<'a>(
    text: &Text,
    mut next: impl FnMut(Part) -> Result<Option<&'a str>>,
) -> Result<Output<'a>> {
    let mut output = Vec::new();
    let mut previous = None;
    while let Some(start) = next(Part::Count)? {
        let count = whole(trim(start), "number of events")
            .map_err(|error| bad_count(text, error, start, previous))?;
        let mut headline: Option<Event<&str>> = None;
        for held in 0..count {
            let Some(cause) = next(Part::Cause)? else {
                let fault = refusal!("the case announces {} and holds {held}", events(count));
                return Err(text.at(start)(fault));
            };
            let Some(numbers) = next(Part::Numbers)? else {
                return Err(text.at(cause)(no_numbers(cause)));
            };
            let (deaths, shock) = read_numbers(numbers)
                .map_err(|error| text.at(numbers)(bad_numbers(text, error, cause, start, count)))?;
            let cause = text.label(cause, "cause").map_err(text.at(cause))?;
            let event = Event { cause, deaths, shock };
            if headline.as_ref().is_none_or(|best| event.priority() < best.priority()) {
                headline = Some(event);
            }
        }
        let Some(headline) = headline else {
            return Err(text.at(start)(refusal!(
                "the case announces 0 events; it needs at least 1"
            )));
        };
        output.try_reserve(headline.cause.len() + 64)?;
        headline.write_headline(&mut output);
        output.push(b'\n');
        previous = Some((start, count));
    }
    Ok(Output::Utf8(output))
}

#[inline]
fn read_numbers(line: &str) -> Result<(u64, f64)> {
    canonical_numbers(line).map_or_else(|| tolerant_numbers(line), Ok)
}

/// Digits, a space and digits, as the exercise writes them.
#[inline]
fn canonical_numbers(line: &str) -> Option<(u64, f64)> {
    let (deaths, shock) = line.as_bytes().split_at(line.bytes().rposition(|byte| byte == b' ')?);
    Some((plain_digits(deaths)?, plain_digits(&shock[1..])? as f64))
}

fn tolerant_numbers(line: &str) -> Result<(u64, f64)> {
    let mut words = values(line, |c| c == ';' || is_padding(c));
    let expected = "expected the deaths and then the shock, as in \"6 10\"";
    let read = |deaths| whole(deaths, "number of deaths");
    let (deaths, shock) = match [words.next(), words.next(), words.next()] {
        [Some(deaths), Some(shock), None] => (deaths, shock),
        [deaths, None, _] => {
            read(deaths.unwrap_or(line))?;
            return Err(refusal!("the shock is missing after {}; {expected}", shown(trim(line))));
        }
        [first, ..] => {
            // In a spreadsheet's two cells, spaces may stand between groups of digits.
            let mut cells = values(line, |c| matches!(c, ';' | '\t'));
            let [Some(deaths), Some(shock), None] = [cells.next(), cells.next(), cells.next()]
            else {
                read(first.unwrap_or(line))?;
                return Err(refusal!(
                    "{} holds more than two values; {expected}",
                    shown(trim(line))
                ));
            };
            (deaths, shock)
        }
    };
    Ok((read(deaths)?, checked_shock(decimal(shock, "shock")?)?))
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

fn events(count: u64) -> String {
    counted(count, "event", "events")
}

#[cold]
fn bad_count(text: &Text, error: Error, line: &str, previous: Option<(&str, u64)>) -> Error {
    let first_word = trim(line).split(is_padding).next().unwrap_or_default();
    let error = match previous {
        _ if whole(trim(line).trim_end_matches([';', ',']), "count").is_ok() => {
            error.hint(format_args!(
                "a spreadsheet may have added the closing separator; remove it from each count \
                 and each cause, or save with tabs"
            ))
        }
        Some((start, count)) => error.hint(format_args!(
            "a new case should start here, as the one on line {} announces {}",
            text.line_of(start),
            events(count)
        )),
        None if !first_word.starts_with(|c: char| c.is_ascii_digit())
            && !looks_numeric(first_word) =>
        {
            title_refusal(trim(line), "the number of events")
        }
        None => error.hint(format_args!(
            "it stands alone on its line, so this looks like a title or like missing line breaks"
        )),
    };
    error.at(Place::Line(text.line_of(line)))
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
fn bad_numbers(text: &Text, error: Error, cause: &str, start: &str, count: u64) -> Error {
    let line = text.line_of(cause);
    if tolerant_numbers(cause).is_ok() {
        error.hint(format_args!("line {line} was read as the cause, so a cause may be missing"))
    } else if looks_numeric(trim(cause)) {
        error.hint(format_args!(
            "line {line} was read as the cause, as the case on line {} announces {}",
            text.line_of(start),
            events(count)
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
        let (mut random, mut accepted) = (fastrand::Rng::with_seed(4), 0);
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
                assert_eq!(tolerant_numbers(line), Ok(numbers), "{line}");
            }
        }
        assert!(accepted > 50_000);
    }
}
