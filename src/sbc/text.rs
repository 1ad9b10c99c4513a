//! The exercise's text: cases of a count, then a cause line and a `deaths shock` line each.

use super::{Event, checked_shock};
use crate::error::{Error, Place, Result, counted, refusal, shown};
use crate::pace::Pace;
use crate::ranked::Priority;
use crate::text::numbers::{decimal, last_digits, looks_numeric, whole};
use crate::text::{Lines, MAX_LINE_BYTES, Text, is_padding, title_refusal, trim};

/// One headline for each case.
pub fn solve(input: &[u8], pace: &Pace) -> Result<Vec<u8>> {
    let text = Text::decode(input, pace)?;
    let content = trim(text.content());
    if !is_on_one_line(content) {
        let mut lines = Lines::new(&text, pace);
        return read_cases(
            &text,
            #[inline(always)]
            |_| lines.read(),
        );
    }
    let mut rest = content;
    let next_part = |part| pace.advance(1).map(|()| take_part(&mut rest, part));
    read_cases(&text, next_part).map_err(|error| {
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
) -> Result<Vec<u8>> {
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
            let (deaths, shock) = read_numbers(text, numbers)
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
    Ok(output)
}

#[inline(always)]
fn read_numbers(text: &Text, line: &str) -> Result<(u64, f64)> {
    let canonical = text.ending_with(line).and_then(|window| canonical_numbers(window, line.len()));
    canonical.map_or_else(|| tolerant_numbers(line), Ok)
}

/// Digits, a space and a shock of one or two digits, as the last `length` bytes of `window`.
/// How many digits there are is unpredictable, so nothing branches on it.
#[inline(always)]
fn canonical_numbers(window: &[u8; 16], length: usize) -> Option<(u64, f64)> {
    let [.., before, tens, units] = window.map(|byte| byte ^ b'0');
    let has_tens = usize::from(tens < 10);
    let space = if has_tens == 1 { before } else { tens } ^ b'0';
    let digits = length.wrapping_sub(2 + has_tens);
    if space != b' ' || units > 9 || digits == 0 || length > 16 || digits > 14 {
        return None;
    }
    let deaths = last_digits(u128::from_le_bytes(*window) << (8 * (2 + has_tens)), digits)?;
    Some((deaths, f64::from(has_tens as u8 * tens * 10 + units)))
}

fn tolerant_numbers(line: &str) -> Result<(u64, f64)> {
    let mut words = line.split(|c| c == ';' || is_padding(c)).filter(|word| !word.is_empty());
    let expected = "expected the deaths and then the shock, as in \"6 10\"";
    let deaths = whole(words.next().unwrap_or(line), "number of deaths")?;
    match (words.next(), words.next()) {
        (Some(shock), None) => Ok((deaths, checked_shock(decimal(shock, "shock")?)?)),
        (None, _) => Err(refusal!("the shock is missing after {}; {expected}", shown(trim(line)))),
        _ => Err(refusal!("{} holds more than two values; {expected}", shown(trim(line)))),
    }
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
            let mut text = format!("0123456789 12345{deaths} {}", random.u8(..120)).into_bytes();
            if random.bool() {
                let at = random.usize(..text.len());
                text[at] = random.u8(b' '..b'A');
            }
            let line = str::from_utf8(&text[16..]).unwrap();
            if let Some(numbers) = canonical_numbers(text.last_chunk().unwrap(), line.len()) {
                accepted += 1;
                assert_eq!(tolerant_numbers(line), Ok(numbers), "{line}");
            }
        }
        assert!(accepted > 50_000);
    }
}
