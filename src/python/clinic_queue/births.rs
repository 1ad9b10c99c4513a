//! A column of birth dates. An array of them is converted many at a time.

use pyo3::prelude::*;

use crate::clinic_queue::{Ages, Key, Rule};
use crate::python::array::Elements;
use crate::python::column::Column;
use crate::python::long_call::long_call;

impl Column<'_> {
    /// Reads birth dates as the rule's keys.
    pub fn keys(&self, rule: &Rule) -> PyResult<Vec<Key>> {
        let Some(array) = self.unmasked_days()? else {
            return self.read(|cell| rule.key(cell.birth()?));
        };
        let births = Elements::of(&array)?;
        long_call(self.py(), |pace| births.map_chunks(|chunk| rule.keys(chunk, pace)))
    }

    /// Reads birth dates as ages in days.
    pub fn days_old(&self, ages: &Ages) -> PyResult<Vec<u16>> {
        let Some(array) = self.unmasked_days()? else {
            return self.read(|cell| ages.days(cell.birth()?));
        };
        let births = Elements::of(&array)?;
        long_call(self.py(), |pace| {
            births.map_chunks(|chunk| ages.column(chunk, |days| days, pace))
        })
    }
}
