//! People arrive, wait in the order of a policy, and are served at desks.
//!
//! `engine` plays that out, with `room` for who waits, `desks` for who is being served, and
//! `roster` and `plan` for how many desks are open. `simulate`, `replay`, `staffing`, `fitting` and
//! `estimate` each put one question to it. The last four start from a `scenario`, which is a `log`
//! under one policy.

mod desks;
mod engine;
mod estimate;
mod fitting;
mod forecast;
mod log;
mod overtaking;
mod plan;
mod replay;
mod room;
mod roster;
mod scenario;
mod simulate;
mod staffing;

pub use estimate::{Quote, Stretch, estimate, fit_stretch};
pub use fitting::{Recorded, fit_pause};
pub use log::{Log, Outcome, UNKNOWN_AGE};
pub use overtaking::{Overtaking, overtaking};
pub use plan::{Plan, Shift};
pub use replay::Replay;
pub use roster::Roster;
pub use scenario::{Lengths, Scenario};
pub use simulate::{Schedule, simulate};
pub use staffing::{Goal, Opening, staffing};
