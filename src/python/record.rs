//! What `Event`, `Person` and `Ticket` have in common.

/// Gives a record class its `repr`, pattern matching and pickling, from its fields' names.
macro_rules! record_methods {
    ($class:ident($core:ty), $name:literal, $($field:literal),+) => {
        #[pymethods]
        impl $class {
            #[classattr]
            fn __match_args__(py: Python<'_>) -> PyResult<Bound<'_, pyo3::types::PyTuple>> {
                pyo3::types::PyTuple::new(py, [$($field),+])
            }

            fn __repr__(slf: &Bound<'_, Self>) -> PyResult<String> {
                let fields = [$(format!("{}={}", $field, slf.getattr($field)?.repr()?)),+];
                Ok(format!("{}({})", $name, fields.join(", ")))
            }

            fn __reduce__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, pyo3::types::PyTuple>> {
                super::pickle::reduce(slf, &crate::stored::Stored::store(&slf.get().0))
            }

            #[staticmethod]
            fn _restore(data: &[u8]) -> PyResult<Self> {
                let pace = crate::pace::Pace::uninterrupted();
                Ok(Self(<$core as crate::stored::Stored>::restore(data, &pace)?))
            }
        }

        impl From<$core> for $class {
            #[inline]
            fn from(record: $core) -> Self {
                Self(record)
            }
        }
    };
}
pub(super) use record_methods;
