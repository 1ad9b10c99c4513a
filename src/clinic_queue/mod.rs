//! Faltam quantos ainda?: how many patients are ahead in a clinic's queue, under any policy.

mod ages;
mod answers;
mod batch;
mod canonical;
mod cycle;
pub mod flags;
mod group;
mod history;
mod lane;
mod line;
mod overtaken;
mod policy;
mod presets;
mod queue;
mod rule;
mod statement;
mod stored;
mod table;
mod text;

pub use ages::Ages;
pub use batch::Batch;
pub use cycle::{Cycle, Side};
pub use flags::Flags;
pub use group::{Group, GroupName, Order};
pub use history::{Change, Row, State, Ticket};
pub use policy::{MAX_GROUPS, Policy, Precedence};
pub use queue::{MAX_TICKETS, Patient, Queue};
pub use rule::{Key, Rule, ranks};
pub use table::{GroupTotals, Table};
pub use text::solve;

/// People handled at a time by each stage of a bulk operation, so that they stay in cache.
const BLOCK: usize = 1024;
