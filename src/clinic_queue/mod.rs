//! Faltam quantos ainda?: how many patients are ahead in a clinic's queue.

mod answers;
mod canonical;
mod history;
mod index;
mod queue;
mod rule;
mod simulate;
mod stored;
mod table;
mod text;

pub use history::{State, Ticket};
pub use queue::{MAX_TICKETS, Queue, check_room, ranks};
pub use rule::{Group, Key, Rule};
pub use simulate::{Order, Schedule, checked_minutes, simulate};
pub use table::{GroupTotals, Table};
pub use text::solve;

/// People handled at a time by each stage of a bulk operation, so that they stay in cache.
const BLOCK: usize = 1024;
