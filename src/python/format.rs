//! The arguments `month_first` and `missing` of a log, and the cells that are read by them.

use pyo3::prelude::*;
use pyo3::types::PyString;

use super::cell::{Cell, argument, with_cell};
use super::moment::{from_cell, from_object};
use crate::calendar::Day;
use crate::clock::{LogFormat, Moment, Moments};
use crate::error::Result;
use crate::text::dates::DateOrder;

/// How one log writes its dates, and the values that stand for a blank in it.
#[pyclass(frozen, name = "LogFormat", module = "suavez._core")]
pub struct PyLogFormat(pub LogFormat);

#[pymethods]
impl PyLogFormat {
    #[new]
    #[pyo3(signature = (*, month_first = false, missing = Vec::new()))]
    fn new(month_first: bool, missing: Vec<Bound<'_, PyAny>>) -> PyResult<Self> {
        let order = if month_first { DateOrder::MonthFirst } else { DateOrder::DayFirst };
        let mut log_format = LogFormat::new(order);
        for marker in missing {
            match marker.cast::<PyString>() {
                Ok(text) => log_format.add_marker_text(&text.to_string_lossy()),
                Err(_) => log_format.add_marker(from_object(&marker, "value in `missing`")??),
            }
        }
        Ok(Self(log_format))
    }

    /// Return whether a value is blank, or is one of those that stand for a blank.
    fn is_blank(&self, value: &Bound<'_, PyAny>) -> PyResult<bool> {
        argument(value, |cell| Ok(self.is_blank_cell(cell)))
    }
}

impl PyLogFormat {
    pub fn is_blank_cell(&self, cell: Cell) -> bool {
        cell.is_blank() || self.0.has_markers() && self.moment(cell, "value") == Ok(Moment::Missing)
    }

    pub fn date(&self, cell: Cell, what: &str) -> Result<Day> {
        match cell {
            Cell::Text(text) => self.0.date(text, what),
            _ => cell.date(what),
        }
    }

    #[inline(always)]
    pub fn read_into(&self, moments: &mut Moments, cell: Cell, what: &str) -> Result<()> {
        match cell {
            Cell::Text(text) => self.0.read_into(moments, text, what),
            _ => moments.push(self.moment(cell, what)?),
        }
    }

    fn moment(&self, cell: Cell, what: &str) -> Result<Moment> {
        match cell {
            Cell::Text(text) => self.0.moment(text, what),
            _ => from_cell(cell, what).map(|moment| self.0.unless_marker(moment)),
        }
    }

    /// Reads as [`from_object`] does. A marker comes out as missing.
    pub fn read_object_into(
        &self,
        moments: &mut Moments,
        value: &Bound<'_, PyAny>,
        what: &str,
    ) -> PyResult<Result<()>> {
        if value.is_instance_of::<PyString>() {
            return with_cell(value, |cell| self.read_into(moments, cell, what));
        }
        Ok(from_object(value, what)?.and_then(|moment| moments.push(self.0.unless_marker(moment))))
    }
}
