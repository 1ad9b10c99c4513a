//! Bytes to text: UTF-8, UTF-16 with a byte-order mark, or else Windows-1252.

use std::borrow::Cow;

use encoding_rs::{DecoderResult, Encoding, UTF_8, WINDOWS_1252};

use super::MAX_TEXT_BYTES;
use super::lines::line_after;
use crate::cpu::Cpu;
use crate::error::{Error, Place, Result, refusal};
use crate::pace::Pace;

const SIGNATURES: [(&[u8], &str); 8] = [
    (b"PK\x03\x04", "a workbook (.xlsx, .ods) or another zip file"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook (.xls) or another Office file"),
    (b"%PDF-", "a PDF file"),
    (b"{\\rtf", "a rich-text (.rtf) file"),
    (b"\x1f\x8b", "a gzip file"),
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xfe\0\0", "a UTF-32 file"),
    (b"\0\0\xfe\xff", "a UTF-32 file"),
];
const SAVE_AGAIN: &str = "save it as CSV or plain text, in UTF-8";

/// The kind of file that the first bytes give away.
fn signed_as(bytes: &[u8]) -> Option<&'static str> {
    SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)).map(|&(_, kind)| kind)
}

pub fn decode<'a>(bytes: &'a [u8], pace: &Pace) -> Result<Cow<'a, str>> {
    if let Some(kind) = signed_as(bytes) {
        return Err(after(b"", refusal!("this is {kind}, not plain text; {SAVE_AGAIN}")));
    }
    let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    if let Some(utf16) = marked.filter(|&encoding| encoding != UTF_8) {
        let text = transcode(bytes, utf16, pace)?;
        refuse_binary(text.as_bytes())?;
        return Ok(text.into());
    }
    refuse_binary(bytes)?;
    match simdutf8::compat::from_utf8(bytes) {
        Ok(text) => Ok(text.into()),
        Err(error) if marked.is_some() || holds_utf8_accent(bytes) => {
            let (valid, rest) = bytes.split_at(error.valid_up_to());
            let fault = refusal!(
                "the byte 0x{:02X} is not UTF-8, though other parts of the text are; \
                 retype this line's accented letters",
                rest[0]
            );
            Err(after(valid, fault))
        }
        Err(_) => from_windows_1252(bytes, pace).map(Cow::from),
    }
}

/// The usual input, seen in one pass: ASCII with no zero byte, vertical tab or form feed.
pub fn plain_ascii(bytes: &[u8]) -> Option<&str> {
    let all_plain = Cpu::best().run(
        #[inline(always)]
        || {
            bytes.chunks(4096).all(|piece| {
                let (lowest, from_tab) = piece.iter().fold((1, 2), |(lowest, from_tab), &byte| {
                    (lowest.min(byte as i8), from_tab.min(byte.wrapping_sub(b'\x0b')))
                });
                lowest > 0 && from_tab > 1
            })
        },
    );
    // SAFETY: every byte is ASCII, and ASCII is UTF-8.
    (all_plain && signed_as(bytes).is_none()).then(|| unsafe { str::from_utf8_unchecked(bytes) })
}

pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_TEXT_BYTES {
        return Err(after(b"", refusal!("the text that starts here is past the limit of 1 GiB")));
    }
    Ok(())
}

/// The error for a Python string with half a surrogate pair, given its would-be UTF-8.
pub fn not_unicode(bytes: &[u8]) -> Error {
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let fault = refusal!("the text is not valid Unicode; pass the file's bytes, undecoded");
    after(valid.as_bytes(), fault)
}

/// Places `error` on the line that `before` ends on.
fn after(before: &[u8], error: Error) -> Error {
    error.at(Place::Line(line_after(before)))
}

fn refuse_binary(bytes: &[u8]) -> Result<()> {
    let Some(zero) = memchr::memchr(0, bytes) else { return Ok(()) };
    let fault = refusal!(
        "a zero byte shows that this is a binary file, or UTF-16 with no byte-order mark; \
         {SAVE_AGAIN}"
    );
    Err(after(&bytes[..zero], fault))
}

/// Whether there is one of UTF-8's `á` to `ú`. As Windows-1252 they would read `Ã¡` to `Ãº`.
fn holds_utf8_accent(bytes: &[u8]) -> bool {
    memchr::memchr_iter(0xc3, bytes).any(|at| matches!(bytes.get(at + 1), Some(0xa1..=0xba)))
}

fn from_windows_1252(bytes: &[u8], pace: &Pace) -> Result<String> {
    let undefined = [memchr::memchr3(0x81, 0x8d, 0x8f, bytes), memchr::memchr2(0x90, 0x9d, bytes)];
    if let Some(at) = undefined.into_iter().flatten().min() {
        let fault = refusal!(
            "the byte 0x{:02X} is neither UTF-8 nor Windows-1252, so this is a binary file or \
             another encoding; {SAVE_AGAIN}",
            bytes[at]
        );
        return Err(after(&bytes[..at], fault));
    }
    transcode(bytes, WINDOWS_1252, pace)
}

fn transcode(bytes: &[u8], encoding: &'static Encoding, pace: &Pace) -> Result<String> {
    const PIECE: usize = 1 << 20;
    let mut decoder = encoding.new_decoder_with_bom_removal();
    let (mut text, mut decoded) = (String::new(), String::new());
    for piece in bytes.chunks(PIECE).chain([&[][..]]) {
        // No byte becomes more than three; the rest is for a character split between pieces.
        decoded.clear();
        decoded.reserve(3 * piece.len() + 8);
        let (outcome, _) =
            decoder.decode_to_string_without_replacement(piece, &mut decoded, piece.is_empty());
        text.try_reserve(decoded.len())?;
        text += &decoded;
        if outcome != DecoderResult::InputEmpty {
            let fault =
                refusal!("the text is damaged or cut-off {}; {SAVE_AGAIN}", encoding.name());
            return Err(after(text.as_bytes(), fault));
        }
        pace.advance(piece.len())?;
    }
    Ok(text)
}
