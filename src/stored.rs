//! The bytes inside a pickle: format version, class, a postcard body, and a CRC-32 of them all.
//!
//! Users keep these. A change to any body needs a new version, and the old one stays readable.

use std::fmt;

use postcard::ser_flavors::Size;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::error::{Error, Result, refusal};
use crate::pace::Pace;

/// What a body holds: its format's version and its class's number, which open the bytes.
#[derive(Clone, Copy)]
pub struct Label([u8; 2]);

impl Label {
    pub const EVENT: Self = Self([1, 1]);
    pub const SBC: Self = Self([1, 2]);
    pub const PERSON: Self = Self([1, 3]);
    pub const LIFEBOAT: Self = Self([1, 4]);
    pub const FORMAT_1_TICKET: Self = Self([1, 5]);
    pub const FORMAT_1_QUEUE: Self = Self([1, 6]);
    pub const TICKET: Self = Self([2, 5]);
    pub const FORMAT_2_QUEUE: Self = Self([2, 6]);
    pub const GROUP: Self = Self([2, 7]);
    pub const POLICY: Self = Self([2, 8]);
    pub const FORMAT_3_QUEUE: Self = Self([3, 6]);
    pub const QUEUE: Self = Self([4, 6]);
}

/// The version that the bytes claim to have.
pub fn format_of(bytes: &[u8]) -> Option<u8> {
    bytes.first().copied()
}

pub trait Storable: Sized {
    fn store(&self) -> Result<Vec<u8>>;

    /// Checks every value again: a right checksum does not make the bytes ours.
    fn restore(bytes: &[u8], pace: &Pace) -> Result<Self>;
}

/// A list on its way into a body, written as a `Vec` is but never collected.
pub struct Each<I>(pub I);

impl<I: ExactSizeIterator<Item: Serialize> + Clone> Serialize for Each<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// A list out of a body, read as a `Vec` is but with an error when memory runs out.
pub struct List<T>(pub Vec<T>);

impl<'a, T: Deserialize<'a>> Deserialize<'a> for List<T> {
    fn deserialize<D: Deserializer<'a>>(body: D) -> std::result::Result<Self, D::Error> {
        body.deserialize_seq(Self(Vec::new()))
    }
}

impl<'a, T: Deserialize<'a>> de::Visitor<'a> for List<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: de::SeqAccess<'a>>(
        mut self,
        mut items: A,
    ) -> std::result::Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            self.0.try_reserve(1).map_err(de::Error::custom)?;
            self.0.push(item);
        }
        Ok(self)
    }
}

/// Writes a body, with its label before it and the checksum after.
pub fn seal(Label(label): Label, body: &impl Serialize) -> Result<Vec<u8>> {
    const NEVER_FAILS: &str = "numbers, strings and lists always serialise";
    let size = postcard::serialize_with_flavor(body, Size::default()).expect(NEVER_FAILS);
    let mut bytes = label.to_vec();
    bytes.try_reserve_exact(size + size_of::<u32>())?;
    let mut bytes = postcard::to_extend(body, bytes).expect(NEVER_FAILS);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(bytes)
}

/// Checks the label and the checksum, and hands the body to `build`. Whatever `build` refuses is
/// reported as damage too.
pub fn unseal<'a, Body: Deserialize<'a>, T>(
    Label(label): Label,
    bytes: &'a [u8],
    build: impl FnOnce(Body) -> Result<T>,
) -> Result<T> {
    let damaged = |why: &str| refusal!("this pickle is damaged: {why}");
    let Some((content @ [version, class, body @ ..], checksum)) = bytes.split_last_chunk() else {
        return Err(damaged("it is cut short"));
    };
    let [newest, _] = label;
    if *version > newest {
        return Err(refusal!(
            "this pickle has format version {version} and this suavez reads up to {newest}: \
             it is damaged, or it is from a newer release and suavez needs an upgrade"
        ));
    }
    if *version == 0 || crc32fast::hash(content).to_le_bytes() != *checksum {
        return Err(damaged("its checksum does not match"));
    }
    if [*version, *class] != label {
        return Err(damaged("it holds another class"));
    }
    match postcard::take_from_bytes(body) {
        // Nothing may be left over.
        Ok((body, [])) => build(body).map_err(|error| match error {
            Error::Input(refusal) => damaged(&refusal.message),
            other => other,
        }),
        // Of all that a body holds, only a `List` raises an error of its own.
        Err(postcard::Error::SerdeDeCustom) => Err(Error::OutOfMemory),
        _ => Err(damaged("its content cannot be read")),
    }
}
