//! Words and names as people type them.

use super::check_length;
use crate::error::{Result, refusal, shown};

/// White space of any kind, and the invisible characters that pasting leaves behind.
#[inline]
pub fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}')
}

#[inline(always)]
pub fn trim(text: &str) -> &str {
    match text.as_bytes() {
        // Most text starts and ends with visible ASCII, which is quick to see.
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => text,
        _ => text.trim_matches(is_padding),
    }
}

/// Trims a name or a cause. Refuses one that is empty, is too long or has a line break.
pub fn label<'a>(text: &'a str, what: &str) -> Result<&'a str> {
    let text = trim(text);
    if text.is_empty() {
        return Err(refusal!("the {what} is empty"));
    }
    check_length(text)?;
    if holds_line_break(text) {
        return Err(refusal!("the {what} {} has a line break inside it", shown(text)));
    }
    Ok(text)
}

#[inline]
fn holds_line_break(text: &str) -> bool {
    // In UTF-8 each of the breaks starts with one of these bytes, and no accented letter does.
    let may_start_one = |byte: u8| matches!(byte, b'\n'..=b'\r' | 0xc2 | 0xe2);
    text.bytes().fold(false, |found, byte| found | may_start_one(byte))
        && text.contains(['\n', '\x0b', '\x0c', '\r', '\u{85}', '\u{2028}', '\u{2029}'])
}

/// Lower case without Portuguese accents, to compare the words that people type.
pub fn folded(word: &str) -> String {
    let plain = |letter: char| match letter {
        'á' | 'à' | 'â' | 'ã' => Some('a'),
        'é' | 'ê' => Some('e'),
        'í' => Some('i'),
        'ó' | 'ô' | 'õ' => Some('o'),
        'ú' => Some('u'),
        'ç' => Some('c'),
        // These are the full-width forms of ASCII.
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(letter) - 0xfee0),
        // These are accents written as characters of their own.
        '\u{300}'..='\u{36f}' => None,
        other => Some(other),
    };
    trim(word).chars().flat_map(char::to_lowercase).filter_map(plain).collect()
}
