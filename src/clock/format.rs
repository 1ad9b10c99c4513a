//! How one log writes its dates, and what it writes where nothing happened.

use super::{Kind, Moment, Moments};
use crate::calendar::Day;
use crate::error::{Error, Result};
use crate::text::dates::{self, DateOrder};
use crate::text::{folded, trim};

/// A *marker* is a value that stands for a blank, such as `0:00:00` for "never".
pub struct LogFormat {
    order: DateOrder,
    /// The markers that are no time, date or number, folded.
    marker_texts: Vec<String>,
    marker_values: Vec<Moment>,
}

impl LogFormat {
    pub fn new(order: DateOrder) -> Self {
        Self { order, marker_texts: Vec::new(), marker_values: Vec::new() }
    }

    /// If the text is a time, a date or a number, every other way to write it is a marker too.
    pub fn add_marker_text(&mut self, text: &str) {
        match Moment::parse_in(self.order, text, "marker") {
            Ok(moment) => self.add_marker(moment),
            Err(_) => self.marker_texts.push(folded(text)),
        }
    }

    pub fn add_marker(&mut self, moment: Moment) {
        self.marker_values.push(moment);
    }

    pub fn has_markers(&self) -> bool {
        !self.marker_texts.is_empty() || !self.marker_values.is_empty()
    }

    /// The [`Moment::value`] of each marker that a moment of that kind can be.
    pub(super) fn markers_of(&self, kind: Kind) -> impl Iterator<Item = f64> {
        let fits = move |marker: &&Moment| measure(marker.kind()) == measure(kind);
        self.marker_values.iter().filter(fits).map(|marker| marker.value())
    }

    /// A marker comes out as missing.
    #[inline(always)]
    pub fn unless_marker(&self, moment: Moment) -> Moment {
        let is_marker = self.markers_of(moment.kind()).any(|marker| marker == moment.value());
        if is_marker { Moment::Missing } else { moment }
    }

    /// Adds the text's [`Self::moment`] to a column. A usual one is twice as quick for never being
    /// held in a `Result`.
    #[inline(always)]
    pub fn read_into(&self, moments: &mut Moments, text: &str, what: &str) -> Result<()> {
        match Moment::in_a_usual_form(self.order, text) {
            Some(moment) => moments.push(self.unless_marker(moment)),
            None => moments.push(self.moment(text, what)?),
        }
    }

    /// Reads as [`Moment::parse`] does. A marker comes out as missing.
    pub fn moment(&self, text: &str, what: &str) -> Result<Moment> {
        match Moment::parse_in(self.order, text, what) {
            Ok(moment) => Ok(self.unless_marker(moment)),
            Err(_) if self.marker_texts.contains(&folded(text)) => Ok(Moment::Missing),
            Err(error) => Err(self.with_advice(error, text)),
        }
    }

    pub fn date(&self, text: &str, what: &str) -> Result<Day> {
        dates::parse_in(self.order, text, what).map_err(|error| self.with_advice(error, text))
    }

    fn with_advice(&self, error: Error, text: &str) -> Error {
        let fits_month_first = dates::parse_in(DateOrder::MonthFirst, trim(text), "date").is_ok();
        if self.order == DateOrder::DayFirst && fits_month_first {
            return error.hint(format_args!("pass month_first=True if the month comes first"));
        }
        error
    }
}

/// Values can be compared if their kinds have the same measure.
fn measure(kind: Kind) -> Kind {
    match kind {
        Kind::TimeOfDay | Kind::TimeWithoutSeconds => Kind::Duration,
        Kind::Date => Kind::Timestamp,
        other => other,
    }
}
