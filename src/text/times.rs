//! Times of day as people type them, on either clock, with or without seconds and a zone; and
//! durations that do not look like one.

use chrono::{NaiveTime, Timelike};

use super::numbers::plain_digits;
use super::trim;

const HOUR: i64 = 3600;
/// The forms of a time, as chrono writes them. The first that fits is taken.
const FORMS: [&str; 5] = ["%H:%M:%S%.f", "%H:%M", "%Hh%Mmin", "%Hh%M", "%HH%M"];
const AM_AND_PM: [&str; 6] = ["am", "pm", "a.m.", "p.m.", "a. m.", "p. m."];

#[derive(Debug, PartialEq)]
pub struct TimeOfDay {
    /// The seconds since midnight, up to 24:00.
    pub seconds: i64,
    pub micros: i64,
    /// Whether the seconds were written.
    pub has_seconds: bool,
    /// The offset from UTC in seconds, if a zone was written.
    pub offset: Option<i64>,
}

#[inline(always)]
pub fn parse(text: &str) -> Option<TimeOfDay> {
    match in_full_figures(text) {
        Some((time, "")) => Some(time),
        Some((time, rest)) => with_what_follows(time, rest),
        None => in_any_form(text),
    }
}

/// Reads the `8:05`, `08:05:30` or `08:05:30.25` that a text starts with, and returns the rest too.
/// chrono gives the same, but takes ten times as long.
#[inline(always)]
fn in_full_figures(text: &str) -> Option<(TimeOfDay, &str)> {
    let below = |limit: u64, digits: &[u8]| plain_digits(digits).filter(|&value| value < limit);
    let (hours, rest) = match text.as_bytes() {
        [tens, units, b':', rest @ ..] => (below(24, &[*tens, *units])?, rest),
        [units, b':', rest @ ..] => (below(24, &[*units])?, rest),
        _ => return None,
    };
    let (minutes, mut rest) = rest.split_at_checked(2)?;
    let seconds = 60 * (60 * hours + below(60, minutes)?) as i64;
    let mut time = TimeOfDay { seconds, micros: 0, has_seconds: false, offset: None };
    if let [b':', after @ ..] = rest {
        time.seconds += below(60, after.get(..2)?)? as i64;
        time.has_seconds = true;
        rest = &after[2..];
        if let [b'.', after @ ..] = rest {
            let digits = after.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let kept = digits.min(6);
            time.micros = plain_digits(&after[..kept])? as i64 * 10_i64.pow(6 - kept as u32);
            rest = &after[digits..];
        }
    }
    Some((time, &text[text.len() - rest.len()..]))
}

fn in_any_form(text: &str) -> Option<TimeOfDay> {
    if matches!(text, "24:00" | "24:00:00" | "24h") {
        let has_seconds = text == "24:00:00";
        return Some(TimeOfDay { seconds: 24 * HOUR, micros: 0, has_seconds, offset: None });
    }
    let is_bare_hour = text.len() <= "08h".len() && text.ends_with(['h', 'H']);
    if is_bare_hour {
        return parse(&format!("{text}00"));
    }
    for form in FORMS {
        let Ok((time, rest)) = NaiveTime::parse_and_remainder(text, form) else { continue };
        let time = TimeOfDay {
            seconds: time.num_seconds_from_midnight().into(),
            micros: (time.nanosecond() / 1000).into(),
            has_seconds: form == FORMS[0],
            offset: None,
        };
        return with_what_follows(time, rest);
    }
    None
}

/// Applies the AM or PM and the zone that follow the figures.
fn with_what_follows(time: TimeOfDay, rest: &str) -> Option<TimeOfDay> {
    let (seconds, zone) = apply_am_or_pm(time.seconds, trim(rest))?;
    let offset = if zone.is_empty() { None } else { Some(offset(zone)?) };
    Some(TimeOfDay { seconds, offset, ..time })
}

/// The microseconds in a duration as pandas, Python or a spreadsheet writes it: `0 days 00:12:30`,
/// `1 day, 2:00:00` or `26:00:00`.
pub fn duration(text: &str) -> Option<f64> {
    let Some((days, clock)) = text.split_once(" day") else { return clock_duration(text) };
    let whole_days = f64::from(days.parse::<i32>().ok()?) * (24 * HOUR) as f64 * 1e6;
    match clock.trim_start_matches(['s', ',', ' ', '+']) {
        "" => Some(whole_days),
        clock => Some(whole_days + clock_duration(clock)?),
    }
}

/// The microseconds in `h:mm:ss`, where there may be any number of hours.
fn clock_duration(text: &str) -> Option<f64> {
    let (hours, rest) = text.split_once(':')?;
    let hours = f64::from(hours.parse::<u32>().ok()?);
    let rest = NaiveTime::parse_from_str(&format!("0:{rest}"), FORMS[0]).ok()?;
    let seconds = hours * HOUR as f64 + f64::from(rest.num_seconds_from_midnight());
    Some(seconds * 1e6 + f64::from(rest.nanosecond() / 1000))
}

/// Applies the AM or PM that `rest` may start with. Returns the seconds since midnight, and what is
/// left of `rest`. There is no such time as 13:00 AM, but 13:00 PM is taken.
fn apply_am_or_pm(seconds: i64, rest: &str) -> Option<(i64, &str)> {
    let starts_rest =
        |mark: &&str| rest.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark));
    let Some(mark) = AM_AND_PM.into_iter().find(starts_rest) else {
        return Some((seconds, rest));
    };
    let within_half_day = seconds % (12 * HOUR);
    let after_mark = trim(&rest[mark.len()..]);
    if mark.starts_with('p') {
        Some((12 * HOUR + within_half_day, after_mark))
    } else if seconds < 13 * HOUR {
        Some((within_half_day, after_mark))
    } else {
        None
    }
}

/// The seconds from UTC of a zone such as `Z`, `BRT`, `-03:00`, `+0530` or `GMT-3`.
fn offset(zone: &str) -> Option<i64> {
    let after_utc = zone.strip_prefix("UTC").or_else(|| zone.strip_prefix("GMT"));
    let (sign, size) = match after_utc.unwrap_or(zone).as_bytes() {
        b"" | b"Z" => return Some(0),
        b"BRT" => return Some(-3 * HOUR),
        b"BRST" => return Some(-2 * HOUR),
        [b'+', size @ ..] => (1, size),
        [b'-', size @ ..] => (-1, size),
        _ => return None,
    };
    let may_have_one_digit = after_utc.is_some();
    let (hours, minutes): (&[u8], &[u8]) = match size {
        [_] if may_have_one_digit => (size, b"00"),
        [_, b':', _, _] if may_have_one_digit => (&size[..1], &size[2..]),
        [_, _] => (size, b"00"),
        [_, _, b':', _, _] => (&size[..2], &size[3..]),
        [_, _, _, _] => size.split_at(2),
        _ => return None,
    };
    let hours = plain_digits(hours)? as i64;
    let minutes = plain_digits(minutes)? as i64;
    (hours < 24 && minutes < 60).then_some(sign * (hours * HOUR + minutes * 60))
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// The text with any one character left out, changed or put in.
    pub fn with_one_slip(text: &str) -> Vec<String> {
        let mut texts = Vec::new();
        for at in 0..text.len() {
            for slip in "0123456789:./- TZhé".split("") {
                texts.push(format!("{}{slip}{}", &text[..at], &text[at..]));
                texts.push(format!("{}{slip}{}", &text[..at], &text[at + 1..]));
            }
        }
        texts
    }

    #[test]
    fn full_figures_are_read_as_chrono_reads_them() {
        let usual = ["8:05", "23:59:50", "20:00:00.1234567891Z", "12:05:30.5 pm", "00:00-03:00"];
        for text in usual.into_iter().flat_map(with_one_slip) {
            assert_eq!(parse(&text), in_any_form(&text), "{text}");
        }
    }
}
