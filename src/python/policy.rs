//! `Group`, and the compiled part of `Policy`.

use std::sync::Arc;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple, PyType};
use smol_str::SmolStr;

use super::cell::argument;
use super::record::record_methods;
use crate::clinic_queue::flags::MAX_FLAGS;
use crate::clinic_queue::{Group, MAX_GROUPS, Order, Policy, Rule};
use crate::error::refusal;
use crate::pace::Pace;
use crate::stored::Storable;

/// One group of a policy. Immutable, and equal by value.
///
/// A person matches by any of its flags, or by an age from `min_age` to `max_age`. With no
/// condition, everyone matches. `target` is the longest acceptable wait, in minutes.
#[pyclass(frozen, immutable_type, module = "suavez", name = "Group")]
pub struct PyGroup(Group);

/// Reads an age that bounds a group.
pub fn threshold(value: &Bound<'_, PyAny>) -> PyResult<i64> {
    argument(value, |cell| cell.integer("age threshold"))
}

fn target_minutes(value: &Bound<'_, PyAny>) -> PyResult<f64> {
    argument(value, |cell| cell.not_text("target")?.minutes("target"))
}

/// Reads one flag's name, or any iterable of them.
fn flag_names(flags: &Bound<'_, PyAny>) -> PyResult<Vec<SmolStr>> {
    if flags.is_instance_of::<PyString>() {
        return Ok(vec![argument(flags, |cell| cell.label("flag"))?]);
    }
    let mut names = Vec::new();
    for flag in flags.try_iter()? {
        names.push(argument(&flag?, |cell| cell.label("flag"))?);
        if names.len() > MAX_FLAGS {
            return Err(refusal!("a group has at most {MAX_FLAGS} flags").into());
        }
    }
    Ok(names)
}

#[pymethods]
impl PyGroup {
    #[new]
    #[pyo3(signature = (name, flags = None, min_age = None, max_age = None, order = "arrival", target = None))]
    fn new(
        name: &Bound<'_, PyAny>,
        flags: Option<&Bound<'_, PyAny>>,
        min_age: Option<&Bound<'_, PyAny>>,
        max_age: Option<&Bound<'_, PyAny>>,
        order: &str,
        target: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let flags = match flags {
            Some(flags) => flag_names(flags)?,
            None => Vec::new(),
        };
        let name = argument(name, |cell| cell.label("group's name"))?;
        let min_age = min_age.map(threshold).transpose()?;
        let max_age = max_age.map(threshold).transpose()?;
        let order = Order::named(order)?;
        let target = target.map(target_minutes).transpose()?;
        Ok(Self(Group::new(&name, &flags, [min_age, max_age], order, target)?))
    }

    /// What tickets, tables and plots call it.
    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    /// Any one of these is a match.
    #[getter]
    fn flags<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.flags.iter().map(|flag| &**flag))
    }

    /// The youngest age that matches, in completed years, or None.
    #[getter]
    fn min_age(&self) -> Option<u8> {
        self.0.min_age
    }

    /// The oldest age that matches, in completed years, or None.
    #[getter]
    fn max_age(&self) -> Option<u8> {
        self.0.max_age
    }

    /// Who goes first within it: "arrival", "oldest" or "youngest".
    #[getter]
    fn order(&self) -> &str {
        self.0.order.name()
    }

    /// The longest acceptable wait, in minutes, or None.
    #[getter]
    fn target(&self) -> Option<f64> {
        self.0.target
    }
}

record_methods!(PyGroup(Group), ["name", "flags", "min_age", "max_age", "order", "target"]);

/// The compiled part of `suavez.Policy`.
#[pyclass(frozen, subclass, module = "suavez._core", name = "Policy")]
pub struct PyPolicy(pub Arc<Policy>);

/// Makes an instance of `cls`, which is the public class or a subclass of it.
fn instance<'py>(cls: &Bound<'py, PyType>, policy: Policy) -> PyResult<Bound<'py, PyAny>> {
    cls.py().get_type::<PyPolicy>().call_method1("__new__", (cls, PyPolicy(Arc::new(policy))))
}

#[pymethods]
impl PyPolicy {
    #[new]
    fn new(groups: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(other) = groups.cast::<Self>() {
            return Ok(Self(other.get().0.clone()));
        }
        let mut listed = Vec::new();
        // One too many is enough for `Policy::new` to refuse an endless iterator.
        for group in groups.try_iter()?.take(MAX_GROUPS + 1) {
            let group = group?;
            let Ok(group) = group.cast::<PyGroup>() else {
                let found = group.get_type().name()?;
                return Err(PyTypeError::new_err(format!(
                    "a policy is a list of Group, not of {found}"
                )));
            };
            listed.push(group.get().0.clone());
        }
        Ok(Self(Arc::new(Policy::new(listed)?)))
    }

    /// Return the statement's rule: children, youngest first; then the others, oldest first.
    #[classmethod]
    #[pyo3(signature = (child_max_age = Rule::CHILD_MAX_AGE, elder_min_age = Rule::ELDER_MIN_AGE))]
    #[pyo3(text_signature = "($cls, child_max_age=6, elder_min_age=65)")]
    fn exercise<'py>(
        cls: &Bound<'py, PyType>,
        #[pyo3(from_py_with = threshold)] child_max_age: i64,
        #[pyo3(from_py_with = threshold)] elder_min_age: i64,
    ) -> PyResult<Bound<'py, PyAny>> {
        instance(cls, Policy::exercise(child_max_age, elder_min_age)?)
    }

    /// Return first come, first served: one group, "general".
    #[classmethod]
    fn fifo<'py>(cls: &Bound<'py, PyType>) -> PyResult<Bound<'py, PyAny>> {
        instance(cls, Policy::fifo()?)
    }

    /// Return the order of Brazil's priority laws: "80+", "priority", "donor" and "general".
    #[classmethod]
    fn brazil<'py>(cls: &Bound<'py, PyType>) -> PyResult<Bound<'py, PyAny>> {
        instance(cls, Policy::brazil()?)
    }

    /// Return Manchester triage: "red", "orange", "yellow", "green" and "blue", with targets.
    #[classmethod]
    fn manchester<'py>(cls: &Bound<'py, PyType>) -> PyResult<Bound<'py, PyAny>> {
        instance(cls, Policy::manchester()?)
    }

    /// Return it with a cycle of `a` calls from the groups above the last, `b` from the last.
    ///
    /// When the side whose turn it is has nobody, the other is called and the cycle stays.
    fn alternating<'py>(
        slf: &Bound<'py, Self>,
        a: &Bound<'py, PyAny>,
        b: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let calls = |value| argument(value, |cell| cell.integer("number of calls"));
        let policy = Policy::clone(&slf.get().0).alternating(calls(a)?, calls(b)?)?;
        instance(&slf.get_type(), policy)
    }

    /// The groups, in order of service.
    #[getter]
    fn groups<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.groups().iter().cloned())
    }

    /// Every flag that it knows.
    #[getter]
    fn flags<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.flag_names())
    }

    /// The arguments of `alternating`, or None.
    #[getter]
    fn alternation(&self) -> Option<(u32, u32)> {
        self.0.cycle().map(|cycle| cycle.calls())
    }

    fn _thresholds(&self) -> Option<(u8, u8)> {
        self.0.thresholds()
    }

    /// Return the parts of a flag's name that it does not know, folded.
    fn _unknown_parts(&self, name: &str) -> Vec<String> {
        let (_, unknown) = self.0.flags_in(name);
        unknown
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        (self.groups(py)?, self.alternation()).into_pyobject(py)?.hash()
    }

    fn __reduce__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyTuple>> {
        super::pickle::reduce(slf, &slf.get().0.store()?)
    }

    #[classmethod]
    fn _restore<'py>(cls: &Bound<'py, PyType>, data: &[u8]) -> PyResult<Bound<'py, PyAny>> {
        instance(cls, Policy::restore(data, &Pace::uninterrupted())?)
    }
}
