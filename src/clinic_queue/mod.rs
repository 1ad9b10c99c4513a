//! Faltam quantos ainda?: how many patients are ahead in a clinic's queue, under any policy.
//!
//! A `policy` turns a person into a precedence. The live `queue` keeps a `line` of who waits and a
//! `history` of what happened. `text` solves the exercise, which needs only the simpler `rule`.

mod ages;
mod answers;
mod batch;
mod canonical;
mod changes;
mod cycle;
pub mod flags;
mod group;
mod history;
mod lane;
mod lanes;
mod line;
mod policy;
mod presets;
mod pushed_back;
mod queue;
mod resuming;
mod rule;
mod stored;
mod stored_queue;
mod table;
mod text;
mod tolerant;

pub use ages::Ages;
pub use batch::Batch;
pub use cycle::{Cycle, Side};
pub use flags::Flags;
pub use group::{Group, Order};
pub use history::{Change, Desk, Row, State, Ticket};
pub use policy::{MAX_GROUPS, Policy, Precedence};
pub use queue::{MAX_TICKETS, Patient, Queue};
pub use resuming::Fate;
pub use rule::{Key, Rule, ranks};
pub use table::{GroupTotals, Table, TimeColumns};
pub use text::solve;

/// People handled at a time by each stage of a bulk operation, so that they stay in cache.
const BLOCK: usize = 1024;
