//! Times of day as people type them, on either clock, with or without seconds and a zone.

use chrono::{NaiveTime, Timelike};

use super::numbers::plain_digits;
use super::trim;

const HOUR: i64 = 3600;

pub struct TimeOfDay {
    /// Since midnight, up to 24:00.
    pub seconds: i64,
    pub micros: i64,
    pub has_seconds: bool,
    /// From UTC, in seconds.
    pub offset: Option<i64>,
}

pub fn parse(text: &str) -> Option<TimeOfDay> {
    if matches!(text, "24:00" | "24:00:00" | "24h") {
        let has_seconds = text.len() > "24:00".len();
        return Some(TimeOfDay { seconds: 24 * HOUR, micros: 0, has_seconds, offset: None });
    } else if text.len() <= 3 && text.ends_with(['h', 'H']) {
        return parse(&format!("{text}00"));
    }
    let forms = ["%H:%M:%S%.f", "%H:%M", "%Hh%Mmin", "%Hh%M", "%HH%M"].iter().enumerate();
    let mut readings = forms.map(|(at, form)| (at, NaiveTime::parse_and_remainder(text, form)));
    let (form, (time, rest)) = readings.find_map(|(at, reading)| Some((at, reading.ok()?)))?;
    let (seconds, zone) = in_its_half(time.num_seconds_from_midnight().into(), trim(rest))?;
    Some(TimeOfDay {
        seconds,
        micros: (time.nanosecond() / 1000).into(),
        has_seconds: form == 0,
        offset: if zone.is_empty() { None } else { Some(offset(zone)?) },
    })
}

/// Applies the AM or PM that `rest` may start with, and returns what follows it.
fn in_its_half(seconds: i64, rest: &str) -> Option<(i64, &str)> {
    let starts = |half: &&str| rest.get(..half.len()).is_some_and(|s| s.eq_ignore_ascii_case(half));
    let Some(half) = ["am", "pm", "a.m.", "p.m.", "a. m.", "p. m."].into_iter().find(starts) else {
        return Some((seconds, rest));
    };
    let start = match half.starts_with('p') {
        true => 12 * HOUR,
        false => (seconds < 13 * HOUR).then_some(0)?,
    };
    Some((start + seconds % (12 * HOUR), trim(&rest[half.len()..])))
}

fn offset(zone: &str) -> Option<i64> {
    let named = zone.strip_prefix("UTC").or_else(|| zone.strip_prefix("GMT"));
    let (sign, size) = match named.unwrap_or(zone).as_bytes() {
        b"" | b"Z" => return Some(0),
        b"BRT" => return Some(-3 * HOUR),
        b"BRST" => return Some(-2 * HOUR),
        [b'+', size @ ..] => (1, size),
        [b'-', size @ ..] => (-1, size),
        _ => return None,
    };
    let digits = match (size, named) {
        (&[b], Some(_)) => [b'0', b, b'0', b'0'],
        (&[b, b':', c, d], Some(_)) => [b'0', b, c, d],
        (&[a, b], _) => [a, b, b'0', b'0'],
        (&[a, b, b':', c, d] | &[a, b, c, d], _) => [a, b, c, d],
        _ => return None,
    };
    let (hours, minutes) = (plain_digits(&digits[..2])? as i64, plain_digits(&digits[2..])? as i64);
    (hours < 24 && minutes < 60).then_some(sign * (hours * HOUR + minutes * 60))
}
