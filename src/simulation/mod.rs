//! People arrive, wait in the order of a policy, and are served at desks.
//!
//! `engine` plays that; the other public parts are questions put to it.

mod desks;
mod engine;
mod estimate;
mod passing;
mod replay;
mod room;
mod roster;
mod staffing;
mod waits;

pub use estimate::{Quote, estimate};
pub use passing::{Passing, passing};
pub use replay::{Log, Outcome, Replay, Scenario, UNKNOWN_AGE};
pub use roster::Roster;
pub use staffing::{Goal, staffing};
pub use waits::{Schedule, simulate};
