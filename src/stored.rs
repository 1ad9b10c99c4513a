//! The bytes inside a pickle: format version, kind, a postcard body, and a CRC-32 of them all.
//!
//! Users keep these. A change to any body needs a new version, and the old one stays readable.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, refusal};
use crate::pace::Pace;

const VERSION: u8 = 1;

/// The values are part of the format.
#[derive(Clone, Copy)]
pub enum Kind {
    Event = 1,
    Sbc = 2,
    Person = 3,
    Lifeboat = 4,
    Ticket = 5,
    Queue = 6,
}

pub trait Stored: Sized {
    fn store(&self) -> Vec<u8>;

    /// Checks every value again: a right checksum does not make the bytes ours.
    fn restore(bytes: &[u8], pace: &Pace) -> Result<Self>;
}

pub fn seal(kind: Kind, body: &impl Serialize) -> Vec<u8> {
    let mut bytes = postcard::to_extend(body, vec![VERSION, kind as u8])
        .expect("numbers, strings and vectors always serialise");
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Reads the body and hands it to `build`, whose refusals mean damage too.
pub fn unseal<'a, Body: Deserialize<'a>, T>(
    kind: Kind,
    bytes: &'a [u8],
    build: impl FnOnce(Body) -> Result<T>,
) -> Result<T> {
    let damaged = |why: &str| refusal!("this pickle is damaged: {why}");
    let Some((content @ [version, stored_kind, body @ ..], checksum)) = bytes.split_last_chunk()
    else {
        return Err(damaged("it is cut short"));
    };
    if *version > VERSION {
        return Err(refusal!(
            "this pickle has format version {version} and this suavez reads up to {VERSION}: \
             it is damaged, or it is from a newer release and suavez needs an upgrade"
        ));
    }
    if *version == 0 || crc32fast::hash(content).to_le_bytes() != *checksum {
        return Err(damaged("its checksum does not match"));
    }
    if *stored_kind != kind as u8 {
        return Err(damaged("it holds another class"));
    }
    match postcard::take_from_bytes(body) {
        Ok((body, [])) => build(body).map_err(|error| match error {
            Error::Input(refusal) => damaged(&refusal.message),
            other => other,
        }),
        _ => Err(damaged("its content cannot be read")),
    }
}
