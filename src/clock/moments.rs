//! A column of moments that were read one by one, and the one kind that they must all be of.

use std::cmp::Reverse;
use std::fmt;

use super::{Kind, Moment, Span};
use crate::error::{Error, Result};
use crate::memory::{filled, with_capacity};
use crate::pace::Pace;

/// It is kept as arrays, which take a third of the room and become those of a [`super::Times`].
#[derive(Default)]
pub struct Moments {
    /// Each is a [`Moment::value`].
    pub(super) values: Vec<f64>,
    pub(super) forms: Vec<Form>,
    /// Each row's offset from UTC or NaN, if any row has one.
    pub(super) offsets: Option<Vec<f64>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Form {
    pub kind: Kind,
    pub has_zone: bool,
}

impl Moments {
    #[inline(always)]
    pub fn push(&mut self, moment: Moment) -> Result<()> {
        if self.offsets.is_some() || moment.offset().is_some() {
            self.push_offset(moment.offset().map_or(f64::NAN, Span::micros))?;
        }
        self.values.try_reserve(1)?;
        self.forms.try_reserve(1)?;
        self.values.push(moment.value());
        self.forms.push(Form { kind: moment.kind(), has_zone: moment.offset().is_some() });
        Ok(())
    }

    fn push_offset(&mut self, offset: f64) -> Result<()> {
        let offsets = match &mut self.offsets {
            Some(offsets) => offsets,
            None => self.offsets.insert(filled(f64::NAN, self.values.len())?),
        };
        offsets.try_reserve(1)?;
        offsets.push(offset);
        Ok(())
    }

    pub fn joined(mut parts: Vec<Self>, pace: &Pace) -> Result<Self> {
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        let rows = parts.iter().map(|part| part.values.len()).sum();
        let has_zones = parts.iter().any(|part| part.offsets.is_some());
        let mut offsets = has_zones.then(|| with_capacity(rows)).transpose()?;
        let (mut values, mut forms) = (with_capacity(rows)?, with_capacity(rows)?);
        for part in parts {
            pace.advance(part.values.len())?;
            values.extend(part.values);
            forms.extend(part.forms);
            if let Some(offsets) = &mut offsets {
                offsets.extend(part.offsets.unwrap_or_default());
                offsets.resize(values.len(), f64::NAN);
            }
        }
        Ok(Self { values, forms, offsets })
    }

    /// The form of all that are not missing, if they have the very same.
    pub(super) fn only_form(&self) -> Option<Form> {
        let first = *self.forms.iter().find(|form| form.kind != Kind::Missing)?;
        let is_other = |form: &&Form| (**form != first) & (form.kind != Kind::Missing);
        (self.forms.iter().filter(is_other).count() == 0).then_some(first)
    }

    /// The one kind of all that are not missing. All or none of them must have a zone.
    pub(super) fn common_kind(&self, what: &str, pace: &Pace) -> Result<Kind> {
        if let Some(form) = self.only_form() {
            return Ok(form.kind);
        }
        let Some(usual_row) = self.first_of_the_usual_form() else { return Ok(Kind::Missing) };
        let usual = self.forms[usual_row];
        let mut kind = usual.kind;
        pace.map_rows(&self.forms, |form| {
            match merged(kind, form.kind) {
                Some(merged) if form.has_zone == usual.has_zone => kind = merged,
                _ if form.kind == Kind::Missing => {}
                _ => {
                    return Err(Error::wrong_type(format_args!(
                        "the column of {what}s mixes {form} with {usual}, in row {usual_row}"
                    )));
                }
            }
            Ok(())
        })?;
        Ok(kind)
    }

    /// The first row of the commonest form, so that a few strays are refused and not all the rest.
    fn first_of_the_usual_form(&self) -> Option<usize> {
        let mut tallies = [[(0_usize, Reverse(0)); 2]; Kind::Timestamp as usize + 1];
        for (row, form) in self.forms.iter().enumerate().rev() {
            let (count, first_row) = &mut tallies[form.kind as usize][usize::from(form.has_zone)];
            *count += usize::from(form.kind != Kind::Missing);
            *first_row = Reverse(row);
        }
        let &(count, Reverse(first_row)) = tallies.as_flattened().iter().max()?;
        (count > 0).then_some(first_row)
    }
}

/// The kind of a column that holds both. Some programs leave out seconds that are zero, or a time
/// that is midnight, or days that are zero.
fn merged(one: Kind, other: Kind) -> Option<Kind> {
    use Kind::{Date, Duration, TimeOfDay, TimeWithoutSeconds, Timestamp};
    match (one, other) {
        _ if one == other => Some(one),
        (TimeOfDay, TimeWithoutSeconds) | (TimeWithoutSeconds, TimeOfDay) => {
            Some(TimeWithoutSeconds)
        }
        (Date, Timestamp) | (Timestamp, Date) => Some(Timestamp),
        (Duration, TimeOfDay) | (TimeOfDay, Duration) => Some(Duration),
        _ => None,
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a {}{}", self.kind, if self.has_zone { " with a zone" } else { "" })
    }
}
