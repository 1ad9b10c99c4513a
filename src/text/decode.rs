//! Bytes to text: chardetng names the encoding, and encoding_rs reads it.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::error::Result;
use crate::pace::Pace;

/// The detector is slow from the first accent on, so it sees only this much from there.
const SAMPLE: usize = 4096;
const PIECE: usize = 1 << 16;

pub struct Decoded<'a> {
    /// Without its byte-order mark, and with U+FFFD for whatever is malformed.
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    pub is_malformed: bool,
}

pub fn decode<'a>(bytes: &'a [u8], pace: &Pace) -> Result<Decoded<'a>> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (detect(bytes), 0));
    let bytes = &bytes[mark..];
    if encoding == UTF_8
        && let Ok(text) = simdutf8::basic::from_utf8(bytes)
    {
        return Ok(Decoded { text: text.into(), encoding, is_malformed: false });
    }
    // In pieces, since `Encoding::decode` can neither be interrupted nor report a lack of memory.
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let (mut text, mut decoded, mut is_malformed) = (String::new(), String::new(), false);
    for piece in bytes.chunks(PIECE).chain([&[][..]]) {
        decoded.clear();
        decoded.try_reserve(decoder.max_utf8_buffer_length(piece.len()).unwrap_or(usize::MAX))?;
        is_malformed |= decoder.decode_to_string(piece, &mut decoded, piece.is_empty()).2;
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
    detector.feed(&rest[..rest.len().min(SAMPLE)], rest.len() <= SAMPLE);
    detector.guess(Some(b"br"), Utf8Detection::Allow)
}
