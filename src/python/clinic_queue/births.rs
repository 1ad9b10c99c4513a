//! A patient's fields, from an argument or a column.

use std::sync::Arc;

use pyo3::prelude::*;

use crate::calendar::Day;
use crate::clinic_queue::{Ages, Key, Rule};
use crate::clock::checked_minutes;
use crate::error::{Result, refusal};
use crate::python::cell::Cell;
use crate::python::column::Column;
use crate::python::long_call::long_call;
use crate::text::trim;

impl Column<'_> {
    /// Birth dates as keys.
    pub fn keys(&self, rule: &Rule) -> PyResult<Vec<Key>> {
        let Some(days) = self.unmasked_days()? else {
            return self.read(|cell| rule.key(cell.birth()?));
        };
        let (py, days) = (days.py(), days.as_slice()?);
        long_call(py, |pace| rule.keys(days, pace))
    }

    /// Birth dates as ages in days.
    pub fn days_old(&self, ages: &Ages) -> PyResult<Vec<u16>> {
        let Some(days) = self.unmasked_days()? else {
            return self.read(|cell| ages.days(cell.birth()?));
        };
        let (py, days) = (days.py(), days.as_slice()?);
        long_call(py, |pace| ages.column(days, |days| days, pace))
    }
}

impl Cell<'_> {
    #[inline]
    pub fn birth(self) -> Result<Day> {
        self.date("birth date")
    }

    /// A patient need not have a name.
    pub fn optional_name(self) -> Result<Option<Arc<str>>> {
        if let Self::Missing = self { Ok(None) } else { self.label("name").map(Some) }
    }

    /// In a column, a blank is no name either.
    pub fn name_in_column(self) -> Result<Option<Arc<str>>> {
        if matches!(self, Self::Text(text) if trim(text).is_empty()) {
            Ok(None)
        } else {
            self.optional_name()
        }
    }

    /// At least `fewest`.
    pub fn desks(self, fewest: i64) -> Result<usize> {
        match (self, self.integer("number of desks")?) {
            (Self::Float(f64::INFINITY), _) => {
                Err(refusal!("the number of desks must be finite; one for each person is enough"))
            }
            (_, desks) if desks >= fewest => Ok(usize::try_from(desks).unwrap_or(usize::MAX)),
            _ => Err(refusal!("the number of desks must be at least {fewest}")),
        }
    }

    #[inline(always)]
    pub fn minutes(self, what: &str) -> Result<f64> {
        checked_minutes(self.number(what)?, what)
    }
}
