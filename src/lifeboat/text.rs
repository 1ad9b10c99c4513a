//! The exercise's text: `name;F|M;age;S|N;S|N` in, `position name` out.

use super::Traits;
use super::layout::Layout;
use crate::calendar::MAX_AGE;
use crate::error::Result;
use crate::pace::Pace;
use crate::text::{Lines, Text, output::push_number};

/// Everyone in boarding order.
pub fn solve(input: &[u8], pace: &Pace) -> Result<Vec<u8>> {
    let text = Text::decode(input, pace)?;
    let mut lines = Lines::new(&text, pace);
    let layout = Layout::read(&text, &mut lines)?;
    let is_canonical = layout == Layout::CANONICAL;
    let (mut manifest, mut cells) = (Manifest::new(), Vec::new());
    while let Some(row) = lines.read()? {
        let person = match is_canonical.then(|| canonical_person(&text, row)).flatten() {
            None => layout.read_person(row, &mut cells).map_err(text.at(row))?,
            person => person,
        };
        if let Some((name, traits)) = person {
            manifest.add(name, traits)?;
        }
    }
    manifest.write(pace)
}

/// A row exactly as the exercise writes it. Any other is the layout's to read or refuse.
#[inline(always)]
fn canonical_person<'a>(text: &Text, row: &'a str) -> Option<(&'a str, Traits)> {
    let [front @ .., hundreds, tens, units, b';', doctor, b';', programmer] = row.as_bytes() else {
        return None;
    };
    // Whether the age has one, two or three digits is unpredictable, so nothing branches on it.
    let [hundreds, tens, units] = [hundreds, tens, units].map(|byte| usize::from(byte ^ b'0'));
    let (has_tens, has_hundreds) =
        (usize::from(tens < 10), usize::from((tens < 10) & (hundreds < 10)));
    let age = units + has_tens * 10 * tens + has_hundreds * 100 * hundreds;
    let [name @ .., b';', sex, b';'] = &row.as_bytes()[..front.len() + 2 - has_tens - has_hundreds]
    else {
        return None;
    };
    let age = (units < 10 && age <= MAX_AGE.into()).then_some(age as u8)?;
    let is_flag = |byte| (byte == b'S') | (byte == b'N');
    let well_formed = ((*sex == b'F') | (*sex == b'M')) & is_flag(*doctor) & is_flag(*programmer);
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

/// A bucket sort: for each key, its names in input order, each after its length.
struct Manifest {
    buckets: Vec<Vec<u8>>,
}

impl Manifest {
    fn new() -> Self {
        Self { buckets: vec![Vec::new(); Traits::KEYS] }
    }

    #[inline]
    fn add(&mut self, name: &str, traits: Traits) -> Result<()> {
        let bucket = &mut self.buckets[traits.key()];
        bucket.try_reserve(2 + name.len())?;
        // A name is shorter than its line, which is at most 2¹⁶ bytes.
        bucket.extend_from_slice(&(name.len() as u16).to_le_bytes());
        bucket.extend_from_slice(name.as_bytes());
        Ok(())
    }

    fn write(self, pace: &Pace) -> Result<Vec<u8>> {
        let (mut output, mut position) = (Vec::new(), 0);
        for bucket in self.buckets {
            let mut rest = &bucket[..];
            while let Some((length, names)) = rest.split_first_chunk() {
                let name;
                (name, rest) = names.split_at(u16::from_le_bytes(*length).into());
                position += 1;
                output.try_reserve(name.len() + 24)?;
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
        let mut accepted = 0;
        for _ in 0..200_000 {
            let mut row: Vec<char> = format!("Ana Lu;F;{};S;N", random.u8(..)).chars().collect();
            for _ in 0..random.usize(0..3) {
                let other =
                    random.choice(";;\" \tFMSNfs019-.,é\u{a0}\u{2028}".chars().collect::<Vec<_>>());
                let at = random.usize(..row.len());
                row.splice(at..at + random.usize(0..2), other);
            }
            let row = String::from_iter(row);
            let text = Text::decode(row.as_bytes(), &Pace::uninterrupted()).unwrap();
            if let Some(person) = canonical_person(&text, &row) {
                accepted += 1;
                assert_eq!(Layout::CANONICAL.read_person(&row, &mut Vec::new()), Ok(Some(person)));
            }
        }
        assert!(accepted > 50_000);
    }
}
