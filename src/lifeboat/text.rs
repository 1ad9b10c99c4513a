//! The exercise's text: `name;F|M;age;S|N;S|N` in, `position name` out.

use super::layout::Layout;
use super::{Lifeboat, Person, Traits};
use crate::calendar::MAX_AGE;
use crate::error::Result;
use crate::memory::shared_str;
use crate::pace::Pace;
use crate::text::numbers::plain_digits;
use crate::text::output::{Output, push_number};
use crate::text::{LineReader, Text};

/// Everyone in boarding order.
pub fn solve<'a>(text: &'a Text, pace: &'a Pace) -> Result<Output<'a>> {
    let mut manifest = Manifest::new();
    for_each_person(text, pace, |name, traits| manifest.add(name, traits))?;
    manifest.write(pace).map(Output::Utf8)
}

/// The boat that [`solve`] lists.
pub fn read(text: &Text, pace: &Pace) -> Result<Lifeboat> {
    let mut boat = Lifeboat::new(Vec::new());
    for_each_person(text, pace, |name, traits| {
        boat.add(Person { name: shared_str(name)?, traits })
    })?;
    Ok(boat)
}

fn for_each_person(
    text: &Text,
    pace: &Pace,
    mut board: impl FnMut(&str, Traits) -> Result<()>,
) -> Result<()> {
    let mut lines = LineReader::new(text, pace);
    let layout = Layout::read(text, &mut lines)?;
    let is_canonical = layout == Layout::CANONICAL;
    let mut cells = Vec::new();
    while let Some(line) = lines.read()? {
        if is_canonical && let Some((name, traits)) = canonical_person(text, line) {
            board(name, traits)?;
            continue;
        }
        let row = layout.split(lines.onward_from(line), &mut cells).map_err(text.at(line))?;
        lines.skip_row(line, row)?;
        if let Some((name, traits)) = layout.person(row, &cells).map_err(text.at(line))? {
            board(name, traits)?;
        }
    }
    Ok(())
}

/// Reads, from its end, a row exactly as the exercise writes it. Any other row is left for the
/// layout to read or refuse.
#[inline(always)]
fn canonical_person<'a>(text: &Text, row: &'a str) -> Option<(&'a str, Traits)> {
    let [front @ .., b';', doctor, b';', programmer] = row.as_bytes() else { return None };
    let last_separator = front.iter().rposition(|&byte| byte == b';')?;
    let [name @ .., b';', sex] = &front[..last_separator] else { return None };
    let age =
        plain_digits(&front[last_separator + 1..]).filter(|&age| age <= MAX_AGE.into())? as u8;
    // Which letter it is cannot be predicted, so these use `|` and `&`, which do not branch.
    let is_sex = (*sex == b'F') | (*sex == b'M');
    let is_flag = |byte| (byte == b'S') | (byte == b'N');
    let well_formed = is_sex & is_flag(*doctor) & is_flag(*programmer);
    if !well_formed || memchr::memchr(b';', name).is_some() {
        return None;
    }
    let traits = Traits {
        woman: *sex == b'F',
        age,
        doctor: *doctor == b'S',
        programmer: *programmer == b'S',
    };
    let name = text.label(&row[..name.len()], "name").ok()?;
    (!name.starts_with('"')).then_some((name, traits))
}

/// Everyone's names, sorted by a bucket sort.
struct Manifest {
    /// For each key, its names in the order of the input. Each follows its length, in two bytes.
    buckets: Vec<Vec<u8>>,
}

impl Manifest {
    fn new() -> Self {
        Self { buckets: vec![Vec::new(); Traits::KEYS] }
    }

    #[inline]
    fn add(&mut self, name: &str, traits: Traits) -> Result<()> {
        let bucket = &mut self.buckets[traits.key()];
        bucket.try_reserve(size_of::<u16>() + name.len())?;
        // A name is shorter than its line, which is at most 2¹⁶ bytes.
        bucket.extend_from_slice(&(name.len() as u16).to_le_bytes());
        bucket.extend_from_slice(name.as_bytes());
        Ok(())
    }

    fn write(self, pace: &Pace) -> Result<Vec<u8>> {
        /// This is enough for any position, the space after it and the line's end.
        const BYTES_BESIDE_NAME: usize = 24;

        let mut output = Vec::new();
        let mut position = 0;
        for bucket in self.buckets {
            let mut rest = &bucket[..];
            while let Some((length, names)) = rest.split_first_chunk() {
                let (name, after) = names.split_at(u16::from_le_bytes(*length).into());
                rest = after;
                position += 1;
                output.try_reserve(name.len() + BYTES_BESIDE_NAME)?;
                push_number(&mut output, position);
                output.push(b' ');
                output.extend_from_slice(name);
                output.push(b'\n');
                pace.advance(1)?;
            }
        }
        Ok(output)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_path_agrees_with_the_tolerant_reader() {
        let mut random = fastrand::Rng::with_seed(2);
        let odd_characters: Vec<char> = ";;\" \tFMSNfs019-.,é\u{a0}\u{2028}".chars().collect();
        let mut accepted = 0;
        for _ in 0..200_000 {
            let mut row: Vec<char> = format!("Ana Lu;F;{};S;N", random.u8(..)).chars().collect();
            for _ in 0..random.usize(0..3) {
                let other = random.choice(&odd_characters).copied();
                let at = random.usize(..row.len());
                row.splice(at..at + random.usize(0..2), other);
            }
            let row = String::from_iter(row);
            let text = Text::new(&row).unwrap();
            if let Some(person) = canonical_person(&text, &row) {
                accepted += 1;
                let mut cells = Vec::new();
                assert_eq!(Layout::CANONICAL.split(&row, &mut cells), Ok(&*row));
                assert_eq!(Layout::CANONICAL.person(&row, &cells), Ok(Some(person)));
            }
        }
        assert!(accepted > 50_000);
    }
}
