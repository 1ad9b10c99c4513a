//! One opening with no end: so many numbered desks, and everyone stays until served.

use std::iter::repeat_n;
use std::ops::ControlFlow;

use super::desks::Desks;
use super::engine::{Clinic, Crowd, Event};
use super::roster::Changes;
use crate::clinic_queue::{Policy, Precedence};
use crate::clock::{Span, Time};
use crate::error::Result;
use crate::memory::collected;
use crate::pace::Pace;

/// Columns in the order of the input.
pub struct Schedule {
    /// In minutes.
    pub waits: Vec<f64>,
    /// From 1.
    pub desks: Vec<u32>,
}

/// The columns have one length, in any order. Their minutes come from
/// [`crate::clock::checked_minutes`], and there is at least one desk.
pub fn simulate(
    policy: &Policy,
    precedences: &[Precedence],
    [arrivals, services]: [&[f64]; 2],
    desks: usize,
    pace: &Pace,
) -> Result<Schedule> {
    let mut order = Vec::new();
    let in_order: (Vec<_>, Vec<_>, Vec<_>);
    let mut crowd = Minutes { precedences, arrivals, services };
    if !arrivals.is_sorted() {
        // Minutes from 0 up are in the order of their bits.
        order = pace.map(arrivals.iter().enumerate(), |(row, &at)| Ok((at.to_bits(), row)))?;
        pace.sort(&mut order)?;
        in_order = (
            pace.map(&order, |&(_, row)| Ok(precedences[row]))?,
            pace.map(&order, |&(at, _)| Ok(f64::from_bits(at)))?,
            pace.map(&order, |&(_, row)| Ok(services[row]))?,
        );
        crowd = Minutes { precedences: &in_order.0, arrivals: &in_order.1, services: &in_order.2 };
    }
    let (people, desks) = (crowd.size(), Desks::numbered(desks.min(crowd.size()))?);
    let clinic = Clinic { policy, cycle: policy.cycle(), desks, changes: Changes::NONE };
    let (mut waits, mut desks) =
        (collected(repeat_n(0.0, people))?, collected(repeat_n(0, people))?);
    clinic.run(&crowd, pace, |at, time, event| {
        if let Event::Called { desk } = event {
            let row = order.get(at).map_or(at, |&(_, row)| row);
            (waits[row], desks[row]) = ((time - crowd.arrival(at)).minutes(), desk);
        }
        ControlFlow::Continue(())
    })?;
    Ok(Schedule { waits, desks })
}

struct Minutes<'a> {
    precedences: &'a [Precedence],
    arrivals: &'a [f64],
    services: &'a [f64],
}

impl Crowd for Minutes<'_> {
    fn size(&self) -> usize {
        self.arrivals.len()
    }

    fn arrival(&self, row: usize) -> Time {
        Time::ZERO + Span::from_minutes(self.arrivals[row])
    }

    fn service(&self, row: usize) -> Span {
        Span::from_minutes(self.services[row])
    }

    fn precedence(&self, row: usize) -> Precedence {
        self.precedences[row]
    }
}
