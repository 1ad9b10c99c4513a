//! `suavez._core`: classes and conversions. No rule lives here.

mod ages;
mod array;
mod cell;
mod clinic_queue;
mod column;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod confinement;
mod container;
mod errors;
mod fields;
mod flags;
mod format;
mod lifeboat;
mod long_call;
mod moment;
mod pickle;
mod policy;
mod record;
mod roster;
mod sbc;
mod shared;
mod solve;
mod text;
mod ticket;
mod times;
mod visits;

use pyo3::prelude::*;

use crate::clinic_queue::{Policy, Rule, State};
use crate::lifeboat::Traits;

/// The compiled core of suavez. Private: import from `suavez` instead.
// `Shared` counts on the GIL, so a free-threaded Python must switch it on.
#[pymodule(gil_used = true)]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<sbc::PyEvent>()?;
    module.add_class::<sbc::PyNews>()?;
    module.add_class::<lifeboat::PyPerson>()?;
    module.add_class::<lifeboat::PyLifeboat>()?;
    module.add_class::<ticket::PyTicket>()?;
    module.add_class::<clinic_queue::PyQueue>()?;
    module.add_class::<policy::PyGroup>()?;
    module.add_class::<policy::PyPolicy>()?;
    module.add_class::<roster::PyDeskRoster>()?;
    module.add_class::<format::PyLogFormat>()?;
    ages::register(module)?;
    column::register(module)?;
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    confinement::register(module)?;
    flags::register(module)?;
    times::register(module)?;
    visits::register(module)?;
    errors::register(module)?;
    pickle::register(module)?;
    text::register(module)?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("MAX_TEXT_BYTES", crate::text::MAX_TEXT_BYTES)?;
    module.add("CHILD_MAX_AGE", Rule::CHILD_MAX_AGE)?;
    module.add("ELDER_MIN_AGE", Rule::ELDER_MIN_AGE)?;
    module.add("GROUPS", Policy::STATEMENT_GROUPS)?;
    module.add("STATES", State::NAMES)?;
    module.add("OUTCOMES", crate::simulation::Outcome::NAMES)?;
    module.add("WEEKDAYS", crate::calendar::Weekday::NAMES)?;
    module.add("UNKNOWN_AGE", crate::simulation::UNKNOWN_AGE)?;
    module.add("CATEGORIES", Traits::CATEGORIES)
}
