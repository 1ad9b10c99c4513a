//! People arrive, wait in the order of a policy, and are served at desks.
//!
//! `engine` plays that out, with `waiting` for who waits, `desks` for who is being served, and
//! `roster` and `plan` for how many desks are open. `replay`, `staffing`, `pause` and `estimate`
//! each put one question to it. They start from a `scenario`, which is a `log` under one policy.

mod desks;
mod engine;
mod estimate;
mod forecast;
mod log;
mod overtaking;
mod pause;
mod plan;
mod replay;
mod roster;
mod scenario;
mod staffing;
mod waiting;

pub use estimate::{Correction, Quote, Recorded, estimate, fit_correction};
pub use forecast::Forecaster;
pub(crate) use log::damaged;
pub use log::{Log, Outcome, UNKNOWN_AGE, rows_by_arrival};
pub use overtaking::{Overtaking, overtaken, overtaking};
pub use pause::{Counting, FittedPause, fit_pause};
pub use plan::{Plan, Shift};
pub use replay::{Replay, Schedule};
pub use roster::DeskRoster;
pub use scenario::{Scenario, Workload};
pub use staffing::{Goal, Opening, staffing};
