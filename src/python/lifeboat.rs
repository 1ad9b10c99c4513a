//! `Person` and `lifeboat`.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple, PyType};

use super::cell::argument;
use super::column::{Column, check_lengths, text_list};
use super::container::{self, ranked_container};
use super::long_call::long_call;
use super::record::record_methods;
use super::shared::Shared;
use crate::error::{counted, shown};
use crate::lifeboat::header::{FIELDS, field_of};
use crate::lifeboat::{Lifeboat, Person, Traits};
use crate::memory::collected;
use crate::ranked::InOrder;

/// A yes or a no is a bool, or any of the words that the text format takes.
fn is_doctor(value: &Bound<'_, PyAny>) -> PyResult<bool> {
    argument(value, |cell| cell.is_yes("doctor"))
}

fn is_programmer(value: &Bound<'_, PyAny>) -> PyResult<bool> {
    argument(value, |cell| cell.is_yes("programmer"))
}

/// Someone on board. Immutable, and equal by value.
#[pyclass(frozen, immutable_type, module = "suavez", name = "Person")]
pub struct PyPerson(Person);

#[pymethods]
impl PyPerson {
    #[new]
    #[pyo3(signature = (name, sex, age, doctor = false, programmer = false))]
    fn new(
        name: &Bound<'_, PyAny>,
        sex: &Bound<'_, PyAny>,
        age: &Bound<'_, PyAny>,
        #[pyo3(from_py_with = is_doctor)] doctor: bool,
        #[pyo3(from_py_with = is_programmer)] programmer: bool,
    ) -> PyResult<Self> {
        let name = argument(name, |cell| cell.label("name"))?;
        let woman = argument(sex, |cell| cell.is_woman())?;
        let age = argument(age, |cell| cell.not_text("age")?.age())?;
        let traits = Traits { woman, age, doctor, programmer };
        Ok(Self(Person { name, traits }))
    }

    /// The name, without padding.
    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    /// "F" or "M".
    #[getter]
    fn sex(&self) -> &str {
        if self.0.traits.woman { "F" } else { "M" }
    }

    /// In completed years.
    #[getter]
    fn age(&self) -> u8 {
        self.0.traits.age
    }

    /// Whether the person is a doctor.
    #[getter]
    fn doctor(&self) -> bool {
        self.0.traits.doctor
    }

    /// Whether the person is a programmer.
    #[getter]
    fn programmer(&self) -> bool {
        self.0.traits.programmer
    }
}

record_methods!(PyPerson(Person), ["name", "sex", "age", "doctor", "programmer"]);

/// The compiled part of `suavez.lifeboat`.
#[pyclass(frozen, subclass, sequence, weakref, module = "suavez._core", name = "lifeboat")]
pub struct PyLifeboat(Shared<Lifeboat>);

ranked_container!(PyLifeboat(Lifeboat) of PyPerson);

#[pymethods]
impl PyLifeboat {
    /// Return the exercise's output for its input: everyone's position and name.
    ///
    /// Raises InputError, with the line, for text that is wrong or ambiguous.
    #[staticmethod]
    fn solve<'py>(text: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyString>> {
        super::solve::solve(text, crate::lifeboat::solve)
    }

    /// Add a person and return them. `sex` is "F" or "M"; a fraction of a year is dropped.
    #[pyo3(signature = (name, sex, age, doctor = false, programmer = false))]
    fn add(
        &self,
        name: &Bound<'_, PyAny>,
        sex: &Bound<'_, PyAny>,
        age: &Bound<'_, PyAny>,
        #[pyo3(from_py_with = is_doctor)] doctor: bool,
        #[pyo3(from_py_with = is_programmer)] programmer: bool,
    ) -> PyResult<PyPerson> {
        let person = PyPerson::new(name, sex, age, doctor, programmer)?;
        self.0.lock(name.py()).change()?.add(person.0.clone())?;
        Ok(person)
    }

    fn __repr__(slf: &Bound<'_, Self>) -> PyResult<String> {
        let name = slf.get_type().name()?;
        let boat = slf.get().0.snapshot_in_order(slf.py())?;
        let first = boat.get(0).map(|person| format!(", first {}", shown(&person.name)));
        let people = counted(boat.size() as u64, "person", "people");
        Ok(format!("<{name}: {people}{}>", first.unwrap_or_default()))
    }

    /// Return the boat whose people `solve` lists for that text.
    #[classmethod]
    fn _from_text<'py>(
        cls: &Bound<'py, PyType>,
        text: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, Self>> {
        let boat = super::solve::read_text(text, crate::lifeboat::read)?;
        container::instance(cls, boat.into())
    }

    /// Return the field that a heading names, as in the header of a text.
    #[staticmethod]
    fn _field_of(heading: &str) -> Option<&'static str> {
        field_of(heading).map(|field| FIELDS[field][0])
    }

    #[classmethod]
    fn _from_columns<'py>(
        cls: &Bound<'py, PyType>,
        name: Column,
        sex: Column,
        age: Column,
        doctor: Option<Column>,
        programmer: Option<Column>,
    ) -> PyResult<Bound<'py, Self>> {
        let names = name.read(|cell| cell.label("name"))?;
        let women = sex.read(|cell| cell.is_woman())?;
        let ages = age.read(|cell| cell.age())?;
        let answers = |column: Option<Column>, what| match column {
            Some(column) => column.read(|cell| cell.is_yes(what)),
            None => Ok(collected(names.iter().map(|_| false))?),
        };
        let doctors = answers(doctor, "doctor")?;
        let programmers = answers(programmer, "programmer")?;
        check_lengths(&[
            ("name", names.len()),
            ("sex", women.len()),
            ("age", ages.len()),
            ("doctor", doctors.len()),
            ("programmer", programmers.len()),
        ])?;
        let people = long_call(cls.py(), |pace| {
            pace.map(names.into_iter().enumerate(), |(row, name)| {
                let traits = Traits {
                    woman: women[row],
                    age: ages[row],
                    doctor: doctors[row],
                    programmer: programmers[row],
                };
                Ok(Person { name, traits })
            })
        })?;
        container::instance(cls, Lifeboat::new(people).into())
    }

    /// Return the columns name, woman, age, doctor, programmer and category, in boarding order.
    fn _to_columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let boat = self.0.snapshot_in_order(py)?;
        let people = boat.in_order()?;
        let all_traits = collected(people.iter().map(|person| person.traits))?;
        let column = |field: fn(Traits) -> u8| {
            collected(all_traits.iter().copied().map(field)).map(|values| values.into_pyarray(py))
        };
        let columns = (
            text_list(py, people.iter().map(|person| Some(&*person.name)))?,
            column(|traits| traits.woman.into())?,
            column(|traits| traits.age)?,
            column(|traits| traits.doctor.into())?,
            column(|traits| traits.programmer.into())?,
            column(|traits| traits.category() as u8)?,
        );
        columns.into_pyobject(py)
    }
}
