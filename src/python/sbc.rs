//! `Event` and `sbc`.

use numpy::IntoPyArray;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple, PyType};

use super::cell::{Cell, argument};
use super::column::{Column, check_lengths, text_list};
use super::container::{self, ranked_container};
use super::long_call::long_call;
use super::record::record_methods;
use super::shared::Shared;
use crate::error::{counted, refuse_any, shown};
use crate::memory::collected;
use crate::ranked::InOrder;
use crate::sbc::marks::{Marks, doubtful_shock};
use crate::sbc::{Event, News};
use crate::text::trim;

/// Something that could make the headline. Immutable, and equal by value.
#[pyclass(frozen, immutable_type, module = "suavez", name = "Event")]
pub struct PyEvent(Event);

#[pymethods]
impl PyEvent {
    #[new]
    fn new(
        cause: &Bound<'_, PyAny>,
        deaths: &Bound<'_, PyAny>,
        shock: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        Ok(Self(Event {
            cause: argument(cause, |cell| cell.label("cause"))?,
            deaths: argument(deaths, |cell| cell.not_text("number of deaths")?.deaths())?,
            shock: argument(shock, |cell| cell.not_text("shock")?.shock())?,
        }))
    }

    /// What people died of.
    #[getter]
    fn cause(&self) -> &str {
        &self.0.cause
    }

    /// How many died.
    #[getter]
    fn deaths(&self) -> u64 {
        self.0.deaths
    }

    /// How shocking it is; the highest makes the headline.
    #[getter]
    fn shock(&self) -> f64 {
        self.0.shock
    }
}

record_methods!(PyEvent(Event), ["cause", "deaths", "shock"]);

/// Only text has a spelling.
fn spelling(cell: Cell<'_>) -> &str {
    if let Cell::Text(text) = cell { trim(text) } else { "" }
}

/// The compiled part of `suavez.sbc`.
#[pyclass(frozen, subclass, sequence, weakref, module = "suavez._core", name = "sbc")]
pub struct PyNews(Shared<News>);

ranked_container!(PyNews(News) of PyEvent);

#[pymethods]
impl PyNews {
    /// Return the exercise's output for its input: one headline for each case.
    ///
    /// Raises InputError, with the line, for text that is wrong or ambiguous.
    #[staticmethod]
    fn solve<'py>(text: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyString>> {
        super::solve::solve(text, crate::sbc::solve)
    }

    /// Add an event and return it. `deaths` is a whole number from 0 up.
    fn add(
        &self,
        cause: &Bound<'_, PyAny>,
        deaths: &Bound<'_, PyAny>,
        shock: &Bound<'_, PyAny>,
    ) -> PyResult<PyEvent> {
        let event = PyEvent::new(cause, deaths, shock)?;
        self.0.lock(cause.py()).change()?.add(event.0.clone())?;
        Ok(event)
    }

    /// Return the headline of the most shocking event; the first added wins a tie.
    ///
    /// Raises IndexError when there are no events.
    fn headline(&self, py: Python<'_>) -> PyResult<String> {
        let first = self.0.lock_in_order(py)?.value.get(0);
        let first = first.ok_or_else(|| PyIndexError::new_err("there are no events"))?;
        Ok(first.headline())
    }

    fn __repr__(slf: &Bound<'_, Self>) -> PyResult<String> {
        let name = slf.get_type().name()?;
        let news = slf.get().0.snapshot_in_order(slf.py())?;
        let first = news.get(0).map(|event| format!(", first {}", shown(&event.cause)));
        let events = counted(news.size() as u64, "event", "events");
        Ok(format!("<{name}: {events}{}>", first.unwrap_or_default()))
    }

    #[classmethod]
    fn _from_columns<'py>(
        cls: &Bound<'py, PyType>,
        cause: Column,
        deaths: Column,
        shock: Column,
    ) -> PyResult<Bound<'py, Self>> {
        let causes = cause.read(|cell| cell.label("cause"))?;
        let deaths = deaths.read(|cell| Ok((cell.deaths()?, Marks::of_deaths(spelling(cell)))))?;
        let shocks = shock.read(|cell| {
            cell.shock().map(|shock| (shock, Marks::of_shock(spelling(cell), shock)))
        })?;
        check_lengths(&[
            ("cause", causes.len()),
            ("deaths", deaths.len()),
            ("shock", shocks.len()),
        ])?;
        let events = long_call(cls.py(), |pace| {
            let marks = deaths.iter().zip(&shocks).map(|(deaths, shock)| deaths.1.and(shock.1));
            if marks.fold(Marks::default(), Marks::and).doubt_a_lone_mark() {
                refuse_any(
                    &shocks,
                    |_, (_, marks)| marks.lone,
                    |row| doubtful_shock(shocks[row].0),
                )?;
            }
            let rows = causes.into_iter().zip(deaths).zip(shocks);
            pace.map(rows, |((cause, (deaths, _)), (shock, _))| Ok(Event { cause, deaths, shock }))
        })?;
        container::instance(cls, News::new(events).into())
    }

    /// Return the causes, the deaths and the shocks, most shocking first.
    fn _to_columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let news = self.0.snapshot_in_order(py)?;
        let events = news.in_order()?;
        let causes = text_list(py, events.iter().map(|event| Some(&*event.cause)))?;
        let deaths = collected(events.iter().map(|event| event.deaths as i64))?;
        let shocks = collected(events.iter().map(|event| event.shock))?;
        (causes, deaths.into_pyarray(py), shocks.into_pyarray(py)).into_pyobject(py)
    }
}
