//! People arrive, wait in the order of a policy, and are served at desks.
//!
//! `engine` plays that out, with `room` for who waits, `desks` for who is being served and `roster`
//! for how many desks are open. `simulate`, `replay`, `staffing` and `estimate` each put one
//! question to it. The last three start from a `scenario`, which is a `log` under one policy.

mod desks;
mod engine;
mod estimate;
mod log;
mod overtaking;
mod replay;
mod room;
mod roster;
mod scenario;
mod simulate;
mod staffing;

pub use estimate::{Quote, estimate};
pub use log::{Log, Outcome, UNKNOWN_AGE};
pub use overtaking::{Overtaking, overtaking};
pub use replay::Replay;
pub use roster::Roster;
pub use scenario::Scenario;
pub use simulate::{Schedule, simulate};
pub use staffing::{Goal, staffing};
