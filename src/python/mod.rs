//! `suavez._core`: classes and conversions. No rule lives here.

mod ages;
mod array;
mod cell;
mod clinic_queue;
mod column;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod confinement;
mod container;
mod doubts;
mod errors;
mod fields;
mod figures;
mod flags;
mod format;
mod lifeboat;
mod long_call;
mod moment;
mod numbering;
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

/// The compiled core of suavez. Private: import from `suavez` instead.
// `Shared` counts on the GIL, so a free-threaded Python must switch it on.
#[pyo3::pymodule(gil_used = true)]
mod _core {
    use pyo3::prelude::*;

    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    #[pymodule_export]
    use super::confinement::{
        job_filter, landlock_ruleset, landlock_version, launcher_filters, spawn_confined,
    };
    #[pymodule_export]
    use super::{
        ages::{ages_on_arrival, read_ages},
        clinic_queue::PyQueue,
        column::{check_lengths_of, check_rows, refuse_any},
        doubts::{are_ever_apart, near_midnight, repeated_visits, to_the_next_call},
        figures::{divide, hours_of_arrival, sum_up},
        flags::{flag_spellings, read_answers, read_flags},
        format::PyLogFormat,
        lifeboat::{PyLifeboat, PyPerson},
        long_call::cores,
        numbering::{number_keys, number_objects},
        policy::{PyGroup, PyPolicy},
        roster::PyDeskRoster,
        sbc::{PyEvent, PyNews},
        text::{decode, decode_lossy, folded},
        ticket::PyTicket,
        times::{
            place_times, read_arrivals, read_date, read_dates, read_minutes, read_times,
            time_of_day,
        },
        visits::{
            classify, fit_correction, fit_pauses, overtaken, overtaking, replay, rows_by_arrival,
            staffing,
        },
    };
    use crate::clinic_queue::{Policy, Rule, State};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        super::errors::register(module)?;
        super::pickle::register(module)?;
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        module.add("MAX_TEXT_BYTES", crate::text::MAX_TEXT_BYTES)?;
        module.add("CHILD_MAX_AGE", Rule::CHILD_MAX_AGE)?;
        module.add("ELDER_MIN_AGE", Rule::ELDER_MIN_AGE)?;
        module.add("GROUPS", Policy::STATEMENT_GROUPS)?;
        module.add("SOME_FLAG_OF", crate::clinic_queue::flags::SOME_FLAG_OF)?;
        module.add("STATES", State::NAMES)?;
        module.add("OUTCOMES", crate::simulation::Outcome::NAMES)?;
        module.add("WEEKDAYS", crate::calendar::Weekday::NAMES)?;
        module.add("UNKNOWN_AGE", crate::simulation::UNKNOWN_AGE)?;
        module.add("CATEGORIES", crate::lifeboat::Traits::CATEGORIES)?;
        // Nothing imports `*` from here, and the stub would have to list every name twice.
        module.delattr("__all__")
    }
}
