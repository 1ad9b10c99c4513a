//! Bytes to text: chardetng names the encoding, and encoding_rs reads it.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::error::Result;
use crate::pace::Pace;

/// The detector is slow from the first accent on, so it sees only this much from there.
const SAMPLE: usize = 4096;
/// The bytes decoded at a time.
const PIECE: usize = 1 << 16;

pub struct Decoded<'a> {
    /// It has no byte-order mark, and has U+FFFD in place of whatever is malformed.
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    pub is_malformed: bool,
}

impl Decoded<'_> {
    /// Where a word first shows that a legacy encoding was guessed wrongly.
    pub fn first_misreading(&self, pace: &Pace) -> Result<Option<usize>> {
        if [UTF_8, UTF_16LE, UTF_16BE].contains(&self.encoding) {
            return Ok(None);
        }
        let mut at = 0;
        loop {
            at += Encoding::ascii_valid_up_to(&self.text.as_bytes()[at..]);
            let (before, rest) = self.text.split_at(at);
            let Some(character) = rest.chars().next() else { return Ok(None) };
            if is_misread(before, character, rest) {
                return Ok(Some(at));
            }
            at += character.len_utf8();
            pace.advance(1)?;
        }
    }
}

/// `rest` starts with `character`, which is not ASCII.
fn is_misread(before: &str, character: char, rest: &str) -> bool {
    /// People do type these between two letters.
    const JOINERS: &str = "’‘´”«»–—…·•°²³±¬®©\u{ad}";
    /// The é, ê, â and ã of MS-DOS and the é of Macintosh, which never follow a small letter.
    const NEVER_AFTER_LOWERCASE: [char; 5] = ['‚', 'ˆ', 'ƒ', 'Æ', 'Ž'];
    let is_latin = |c: char| matches!(c, 'A'..='Z' | 'a'..='z' | 'ª' | 'º' | 'µ' | 'À'..='ɏ');
    let is_stray =
        |c: char| !(c.is_ascii() || is_latin(c) || c.is_whitespace() || JOINERS.contains(c));
    let is_inside_a_word =
        || before.ends_with(is_latin) && rest.trim_start_matches(is_stray).starts_with(is_latin);
    character.is_control()
        || (NEVER_AFTER_LOWERCASE.contains(&character) && before.ends_with(char::is_lowercase))
        || (is_stray(character) && is_inside_a_word())
}

pub fn decode<'a>(bytes: &'a [u8], pace: &Pace) -> Result<Decoded<'a>> {
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or_else(|| (detect(bytes), 0));
    let bytes = &bytes[mark_length..];
    if encoding == UTF_8
        && let Ok(text) = simdutf8::basic::from_utf8(bytes)
    {
        return Ok(Decoded { text: text.into(), encoding, is_malformed: false });
    }
    // In pieces, since `Encoding::decode` can neither be interrupted nor report a lack of memory.
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut text = String::new();
    let mut decoded = String::new();
    let mut is_malformed = false;
    // An empty piece at the end tells the decoder that nothing more follows.
    let end: &[u8] = &[];
    for piece in bytes.chunks(PIECE).chain([end]) {
        decoded.clear();
        decoded.try_reserve(decoder.max_utf8_buffer_length(piece.len()).unwrap_or(usize::MAX))?;
        let (_, _, had_errors) = decoder.decode_to_string(piece, &mut decoded, piece.is_empty());
        is_malformed |= had_errors;
        text.try_reserve(decoded.len())?;
        text += &decoded;
        pace.advance(piece.len())?;
    }
    Ok(Decoded { text: text.into(), encoding, is_malformed })
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    // The detector weighs an accent against the two letters before it.
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(2)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let sample = &rest[..rest.len().min(SAMPLE)];
    let reaches_the_end = sample.len() == rest.len();
    detector.feed(sample, reaches_the_end);
    // The domain `br` tells it to expect the encodings that are usual in Brazil.
    detector.guess(Some(b"br"), Utf8Detection::Allow)
}
