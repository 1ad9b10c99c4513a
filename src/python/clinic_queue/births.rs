//! A column of birth dates. An array of them is converted many at a time.

use pyo3::prelude::*;

use crate::clinic_queue::{Ages, Key, Rule};
use crate::error::{Error, Result};
use crate::pace::Pace;
use crate::python::array::Elements;
use crate::python::column::Column;
use crate::python::long_call::long_call;

impl Column<'_> {
    /// Reads birth dates as the rule's keys.
    pub fn keys(&self, rule: &Rule) -> PyResult<Vec<Key>> {
        match self.read_in_chunks(|chunk, pace| rule.keys(chunk, pace))? {
            Some(keys) => Ok(keys),
            None => self.read(|cell| rule.key(cell.birth()?)),
        }
    }

    /// Reads birth dates as ages in days.
    pub fn days_old(&self, ages: &Ages) -> PyResult<Vec<u16>> {
        match self.read_in_chunks(|chunk, pace| ages.column(chunk, |days| days, pace))? {
            Some(days) => Ok(days),
            None => self.read(|cell| ages.days(cell.birth()?)),
        }
    }

    /// The quick way, for an array of good dates. A bad one is left to the reading of each row,
    /// which lists them all.
    fn read_in_chunks<T: Send>(
        &self,
        convert: impl Fn(&[i64], &Pace) -> Result<Vec<T>> + Sync,
    ) -> PyResult<Option<Vec<T>>> {
        let Some(array) = self.unmasked_days()? else { return Ok(None) };
        let births = Elements::of(&array)?;
        long_call(self.py(), |pace| match births.map_chunks(|chunk| convert(chunk, pace)) {
            Err(Error::Input(_)) => Ok(None),
            other => other.map(Some),
        })
    }
}
