//! The simulator. At one instant: arrivals, ends of service and changes of shift; then calls; then
//! leaving. Service is never interrupted.

use std::ops::ControlFlow;

use super::desks::Desks;
use super::room::{Files, Heap, Room};
use super::roster::Changes;
use crate::clinic_queue::{Cycle, MAX_GROUPS, Policy, Precedence, Side};
use crate::clock::{Span, Time};
use crate::error::Result;
use crate::pace::Pace;

/// People by row, in order of arrival.
pub trait Crowd {
    fn size(&self) -> usize;

    fn arrival(&self, row: usize) -> Time;

    /// Finite.
    fn service(&self, row: usize) -> Span;

    fn precedence(&self, row: usize) -> Precedence;

    /// The last instant at which they can be called.
    #[inline]
    fn deadline(&self, _row: usize) -> Time {
        Time::NEVER
    }
}

/// How one person's wait ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    Called {
        desk: u32,
    },
    Left,
    /// The clinic closed.
    Unserved,
}

pub struct Clinic<'a> {
    pub policy: &'a Policy,
    pub cycle: Option<Cycle>,
    pub desks: Desks,
    pub changes: Changes<'a>,
}

impl Clinic<'_> {
    /// Tells `listen` the row, time and event that end each person's wait, until it breaks off.
    /// Calls are told in order of time; someone who left is noticed only when their turn comes.
    #[inline]
    pub fn run(
        self,
        crowd: &impl Crowd,
        pace: &Pace,
        listen: impl FnMut(usize, Time, Event) -> ControlFlow<()>,
    ) -> Result<()> {
        if self.policy.precedences() as usize <= MAX_GROUPS {
            self.run_in::<Files>(crowd, pace, listen)
        } else {
            self.run_in::<Heap>(crowd, pace, listen)
        }
    }

    fn run_in<R: Room>(
        self,
        crowd: &impl Crowd,
        pace: &Pace,
        mut listen: impl FnMut(usize, Time, Event) -> ControlFlow<()>,
    ) -> Result<()> {
        let Self { policy, cycle, mut desks, mut changes } = self;
        let mut waiting = Waiting::<R> { policy, cycle, rooms: Default::default() };
        // Then nobody needs a room: the next to be called is the next who came.
        let is_first_come = policy.precedences() == 1;
        // Everyone before `came` has joined, and the waits of `told` of them have ended.
        let (mut came, mut told, mut now) = (0, 0, Time::ALWAYS);
        let arrival = |row| if row < crowd.size() { crowd.arrival(row) } else { Time::NEVER };
        let mut next_arrival = arrival(0);
        while told < crowd.size() {
            pace.advance(1)?;
            if told == came {
                now = now.max(next_arrival);
            }
            let call = now.max(desks.next_free());
            if let Some(shift) = changes.next_by(call) {
                now = now.max(shift.at);
                desks.set_open(shift.desks, shift.at, pace)?;
                let Some(midnight) = shift.closed_until else { continue };
                let late =
                    (came..crowd.size()).take_while(|&row| crowd.arrival(row) < midnight).count();
                for row in std::iter::from_fn(|| Some(waiting.pop()?.0)).chain(came..came + late) {
                    let (closing, deadline) =
                        (shift.at.max(crowd.arrival(row)), crowd.deadline(row));
                    let event = if deadline < closing { Event::Left } else { Event::Unserved };
                    if listen(row, closing.min(deadline), event).is_break() {
                        return Ok(());
                    }
                    pace.advance(1)?;
                }
                came += late;
                (told, next_arrival) = (came, arrival(came));
                continue;
            }
            now = call;
            let (row, is_in_turn) = if is_first_come {
                (came, next_arrival) = (came + 1, arrival(came + 1));
                (told, false)
            } else {
                while next_arrival <= now {
                    waiting.push(crowd.precedence(came), came)?;
                    (came, next_arrival) = (came + 1, arrival(came + 1));
                    pace.advance(1)?;
                }
                waiting.pop().expect("someone has come and not been told")
            };
            let flow = match crowd.deadline(row) {
                deadline if deadline < now => listen(row, deadline, Event::Left),
                _ => {
                    waiting.cycle.iter_mut().filter(|_| is_in_turn).for_each(Cycle::advance);
                    let desk = desks.occupy(now, now + crowd.service(row))?;
                    listen(row, now, Event::Called { desk })
                }
            };
            if flow.is_break() {
                break;
            }
            told += 1;
        }
        Ok(())
    }
}

/// A room for each [`Side`]. Without alternation, everyone is in the first.
struct Waiting<'a, R> {
    policy: &'a Policy,
    cycle: Option<Cycle>,
    rooms: [R; 2],
}

impl<R: Room> Waiting<'_, R> {
    #[inline(always)]
    fn push(&mut self, precedence: Precedence, row: usize) -> Result<()> {
        let side = self.cycle.map_or(Side::Upper, |_| self.policy.side(precedence));
        self.rooms[side as usize].push(precedence, row)
    }

    /// The next, and whether it was their side's turn.
    #[inline(always)]
    fn pop(&mut self) -> Option<(usize, bool)> {
        let side = self.cycle.map_or(Side::Upper, Cycle::side);
        let in_turn = self.rooms[side as usize].pop().map(|row| (row, true));
        in_turn.or_else(|| Some((self.rooms[side.other() as usize].pop()?, false)))
    }
}
