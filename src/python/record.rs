//! What `Event`, `Person`, `Ticket` and `Group` have in common.

/// Gives a record class its equality, `repr`, pattern matching and pickling, and lets methods
/// return the core record. `$wrap` makes an instance that holds more than the record.
macro_rules! record_methods {
    ($class:ident($core:ty), $fields:tt) => {
        record_methods!($class($core), $fields, |_, record| PyResult::Ok($class(record)));
    };
    ($class:ident($core:ty), [$($field:literal),+], $wrap:expr) => {
        #[pymethods]
        impl $class {
            #[classattr]
            fn __match_args__(py: Python<'_>) -> PyResult<Bound<'_, pyo3::types::PyTuple>> {
                pyo3::types::PyTuple::new(py, [$($field),+])
            }

            fn __eq__(&self, other: &Self) -> bool {
                self.0 == other.0
            }

            fn __hash__(&self) -> u64 {
                use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
                BuildHasherDefault::<DefaultHasher>::new().hash_one(&self.0)
            }

            fn __repr__(slf: &Bound<'_, Self>) -> PyResult<String> {
                let fields = [$(format!("{}={}", $field, slf.getattr($field)?.repr()?)),+];
                Ok(format!("{}({})", <Self as pyo3::PyClass>::NAME, fields.join(", ")))
            }

            fn __reduce__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, pyo3::types::PyTuple>> {
                super::pickle::reduce(slf, &crate::stored::Storable::store(&slf.get().0)?)
            }

            #[staticmethod]
            fn _restore(data: &[u8]) -> PyResult<$core> {
                let pace = crate::pace::Pace::uninterrupted();
                Ok(crate::stored::Storable::restore(data, &pace)?)
            }
        }

        impl<'py> IntoPyObject<'py> for $core {
            type Target = $class;
            type Output = Bound<'py, $class>;
            type Error = PyErr;

            #[inline]
            fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
                Bound::new(py, $wrap(py, self)?)
            }
        }
    };
}
pub(super) use record_methods;
