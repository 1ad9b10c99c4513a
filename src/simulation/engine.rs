//! The simulator: it plays a crowd through a clinic, and reports how each person's wait ends.
//!
//! At one instant, arrivals, ends of service and changes of shift come first, then calls, and then
//! people give up. A service is never interrupted.

use std::ops::{ControlFlow, Range};

use super::Outcome;
use super::desks::{Desks, UNNUMBERED};
use super::roster::ShiftChanges;
use super::waiting::{Buckets, Heap, Next, Waiting, WaitingList};
use crate::clinic_queue::{Cycle, Policy, Precedence};
use crate::clock::{Span, Time};
use crate::error::Result;
use crate::pace::Pace;

/// The people who come. Their rows count from 0, in order of arrival.
pub trait Crowd {
    fn size(&self) -> usize;

    fn arrival(&self, row: usize) -> Time;

    /// How long the person keeps a desk busy. It must be finite.
    fn service(&self, row: usize) -> Span;

    fn precedence(&self, row: usize) -> Precedence;

    /// The last instant at which the person can be called, before they give up.
    fn deadline(&self, row: usize) -> Time;
}

/// A clinic as it stands when a run starts.
pub struct Clinic<'a> {
    pub policy: &'a Policy,
    /// Whose turn it is, if calls alternate.
    pub cycle: Option<Cycle>,
    pub desks: Desks,
    pub shift_changes: ShiftChanges<'a>,
    /// The next of the crowd to come. The waits of those before have ended.
    pub first_row: usize,
}

impl Clinic<'_> {
    /// Gives `listen` each wait's row, end and outcome, and the calling desk, until it breaks off.
    /// Calls come in order of time, but someone who left is noticed only when their turn comes.
    #[inline]
    pub fn run(
        self,
        crowd: &impl Crowd,
        pace: &Pace,
        listen: impl FnMut(usize, Time, Outcome, u32) -> ControlFlow<()>,
    ) -> Result<()> {
        if self.policy.precedences() as usize <= Buckets::COUNT {
            self.run_in::<Buckets>(crowd, pace, listen)
        } else {
            self.run_in::<Heap>(crowd, pace, listen)
        }
    }

    /// Each pass of the loop changes the shift, closes a desk, or else ends one person's wait.
    fn run_in<List: WaitingList>(
        self,
        crowd: &impl Crowd,
        pace: &Pace,
        mut listen: impl FnMut(usize, Time, Outcome, u32) -> ControlFlow<()>,
    ) -> Result<()> {
        let Self { policy, cycle, mut desks, mut shift_changes, first_row } = self;
        let is_first_come_first_served = policy.precedences() == 1;
        let mut door = Door::new(crowd, first_row);
        let mut waiting = Waiting::<List>::new(policy, cycle);
        let mut waits_ended = first_row;
        let mut now = Time::ALWAYS;

        while waits_ended < crowd.size() {
            pace.advance(1)?;
            let nobody_waits = waits_ended == door.entered;
            if nobody_waits {
                now = now.max(door.next_arrival);
            }
            let next_call = now.max(desks.next_free());

            if let Some(change) = shift_changes.next_by(next_call) {
                now = now.max(change.at);
                desks.set_open(change.desks);
                if let Some(midnight) = change.closed_until {
                    let closed = change.at..midnight;
                    if turn_away(&mut waiting, &mut door, closed, pace, &mut listen)?.is_break() {
                        break;
                    }
                    waits_ended = door.entered;
                }
                if waits_ended == door.entered && waits_ended < crowd.size() {
                    shift_changes.skip_to(door.next_arrival);
                }
                shift_changes.skip_while_busy(desks.busy(), desks.next_free());
                continue;
            }

            now = next_call;
            if desks.close_one_too_many() {
                continue;
            }
            let Next { row, is_in_turn } = if is_first_come_first_served {
                // The next to be called is the next to have come, so no list is needed.
                Next { row: door.let_in(), is_in_turn: false }
            } else {
                while door.next_arrival <= now {
                    let row = door.entered;
                    waiting.push(crowd.precedence(row), row)?;
                    door.let_in();
                    pace.advance(1)?;
                }
                waiting.pop().expect("someone has come whose wait has not ended")
            };

            let deadline = crowd.deadline(row);
            let flow = if deadline < now {
                listen(row, deadline, Outcome::Left, UNNUMBERED)
            } else {
                if is_in_turn {
                    waiting.advance_cycle();
                }
                let desk = desks.occupy(now, now + crowd.service(row))?;
                listen(row, now, Outcome::Served, desk)
            };
            if flow.is_break() {
                break;
            }
            waits_ended += 1;
        }
        Ok(())
    }
}

/// Lets a crowd in, one person at a time.
struct Door<'a, C> {
    crowd: &'a C,
    /// How many have been let in, which is also the next person's row.
    entered: usize,
    /// [`Time::NEVER`] once everyone is in.
    next_arrival: Time,
}

impl<'a, C: Crowd> Door<'a, C> {
    #[inline(always)]
    fn new(crowd: &'a C, entered: usize) -> Self {
        Self { crowd, entered, next_arrival: Self::arrival(crowd, entered) }
    }

    /// Returns the row of the person let in.
    #[inline(always)]
    fn let_in(&mut self) -> usize {
        let row = self.entered;
        self.entered += 1;
        self.next_arrival = Self::arrival(self.crowd, self.entered);
        row
    }

    #[inline(always)]
    fn arrival(crowd: &C, row: usize) -> Time {
        if row < crowd.size() { crowd.arrival(row) } else { Time::NEVER }
    }
}

/// Ends the wait of everyone who waits at closing, and of everyone who comes while it is closed.
#[inline(never)]
fn turn_away(
    waiting: &mut Waiting<impl WaitingList>,
    door: &mut Door<impl Crowd>,
    closed: Range<Time>,
    pace: &Pace,
    listen: &mut impl FnMut(usize, Time, Outcome, u32) -> ControlFlow<()>,
) -> Result<ControlFlow<()>> {
    loop {
        let row = match waiting.pop() {
            Some(next) => next.row,
            None if door.next_arrival < closed.end => door.let_in(),
            None => return Ok(ControlFlow::Continue(())),
        };
        let turned_away = closed.start.max(door.crowd.arrival(row));
        let deadline = door.crowd.deadline(row);
        let flow = if deadline < turned_away {
            listen(row, deadline, Outcome::Left, UNNUMBERED)
        } else {
            listen(row, turned_away, Outcome::Unserved, UNNUMBERED)
        };
        if flow.is_break() {
            return Ok(flow);
        }
        pace.advance(1)?;
    }
}
