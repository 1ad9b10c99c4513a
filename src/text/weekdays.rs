//! Days of the week as people type them, in English or Portuguese.

use super::folded;
use crate::calendar::Weekday;

const PORTUGUESE: [&str; 7] =
    ["segunda", "terca", "quarta", "quinta", "sexta", "sabado", "domingo"];

/// Reads a weekday, a range of them such as `mon-fri` or `seg a sex`, or a list of those.
pub fn parse(text: &str) -> Option<Vec<Weekday>> {
    let text = folded(text).replace("-feira", "").replace(" feira", "");
    let text = text.replace('–', "-").replace(" a ", "-").replace(" to ", "-");
    let mut weekdays = Vec::new();
    for range in text.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (mut weekday, last) = (one(first)?, one(last)?);
        weekdays.push(weekday);
        while weekday != last {
            weekday = weekday.next();
            weekdays.push(weekday);
        }
    }
    Some(weekdays)
}

/// A name may be cut short, down to three letters.
fn one(word: &str) -> Option<Weekday> {
    let word = word.trim().trim_end_matches('.');
    let is_named = |weekday: &Weekday| {
        let english = weekday.to_string().to_lowercase();
        english.starts_with(word) || PORTUGUESE[weekday.index()].starts_with(word)
    };
    if word.len() < 3 { None } else { Weekday::ALL.into_iter().find(is_named) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn indices(text: &str) -> Option<Vec<usize>> {
        Some(parse(text)?.into_iter().map(Weekday::index).collect())
    }

    #[test]
    fn names_ranges_and_lists() {
        for monday in ["mon", " Monday ", "SEG", "seg.", "segunda-feira", "Segunda feira"] {
            assert_eq!(indices(monday), Some(vec![0]), "{monday}");
        }
        for working_days in ["mon-fri", "seg a sex", "Mon – Fri", "segunda-feira - sexta-feira"] {
            assert_eq!(indices(working_days), Some(vec![0, 1, 2, 3, 4]), "{working_days}");
        }
        assert_eq!(indices("sáb-terça"), Some(vec![5, 6, 0, 1]));
        assert_eq!(indices("qua, sat-sun"), Some(vec![2, 5, 6]));
    }

    #[test]
    fn anything_else_is_no_weekday() {
        for text in ["", "mo", "qu", "mondays off", "mon-", "08:00", "2024-01-01", "mon-wed-fri"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
