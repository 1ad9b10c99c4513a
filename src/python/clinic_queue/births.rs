//! A column of birth dates. An array of them is converted many at a time.

use pyo3::prelude::*;

use crate::clinic_queue::Ages;
use crate::error::Error;
use crate::python::array::Elements;
use crate::python::column::Column;
use crate::python::long_call::long_call;

impl Column<'_> {
    /// Reads birth dates as ages in days, and passes each through `convert`.
    pub fn days_old(
        &self,
        ages: &Ages,
        convert: impl Fn(u16) -> u16 + Copy + Sync,
    ) -> PyResult<Vec<u16>> {
        if let Some(array) = self.unmasked("days")? {
            let births = Elements::of(&array)?;
            let column = long_call(self.py(), |pace| {
                match births.map_chunks(|chunk| ages.column(chunk, convert, pace)) {
                    Err(Error::Input(_)) => Ok(None),
                    other => other.map(Some),
                }
            })?;
            if let Some(column) = column {
                return Ok(column);
            }
        }
        // Reading row by row is slower, but it lists every bad date.
        self.read(|cell| ages.days(cell.birth()?).map(convert))
    }
}
