//! `suavez._core`: classes and conversions. No rule lives here.

mod cell;
mod clinic_queue;
mod column;
mod container;
mod errors;
mod lifeboat;
mod long_call;
mod pickle;
mod record;
mod sbc;
mod shared;
mod solve;
mod ticket;

use pyo3::prelude::*;

use crate::clinic_queue::{Group, Rule, State};
use crate::lifeboat::Traits;

/// The compiled core of suavez. Private: import from `suavez` instead.
#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<sbc::PyEvent>()?;
    module.add_class::<sbc::PyNews>()?;
    module.add_class::<lifeboat::PyPerson>()?;
    module.add_class::<lifeboat::PyLifeboat>()?;
    module.add_class::<ticket::PyTicket>()?;
    module.add_class::<clinic_queue::PyQueue>()?;
    errors::register(module)?;
    pickle::register(module)?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("MAX_TEXT_BYTES", crate::text::MAX_TEXT_BYTES)?;
    module.add("CHILD_MAX_AGE", Rule::CHILD_MAX_AGE)?;
    module.add("ELDER_MIN_AGE", Rule::ELDER_MIN_AGE)?;
    module.add("GROUPS", Group::ALL.map(Group::name))?;
    module.add("STATES", State::NAMES)?;
    module.add("CATEGORIES", Traits::CATEGORIES)
}
