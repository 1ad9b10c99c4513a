//! The simplest clinic: its numbered desks open once and never close, and nobody gives up.

use std::ops::ControlFlow;

use super::desks::Desks;
use super::engine::{Clinic, Crowd, Event};
use super::roster::ShiftChanges;
use crate::clinic_queue::{Policy, Precedence};
use crate::clock::{Span, Time};
use crate::error::Result;
use crate::memory::filled;
use crate::pace::Pace;

/// Each person's wait and desk, in the order of the input.
pub struct Schedule {
    /// In minutes.
    pub waits: Vec<f64>,
    /// Desks are numbered from 1.
    pub desks: Vec<u32>,
}

/// The three columns have one length, and their rows may be in any order. The minutes must have
/// passed [`crate::clock::checked_minutes`], and there must be at least one desk.
pub fn simulate(
    policy: &Policy,
    precedences: &[Precedence],
    [arrivals, services]: [&[f64]; 2],
    desks: usize,
    pace: &Pace,
) -> Result<Schedule> {
    if arrivals.is_sorted() {
        let crowd = Columns { precedences, arrivals, services };
        return serve(policy, &crowd, None, desks, pace);
    }
    let input_rows = rows_by_arrival(arrivals, pace)?;
    let crowd = Columns {
        precedences: &pace.map(&input_rows, |&row| Ok(precedences[row]))?,
        arrivals: &pace.map(&input_rows, |&row| Ok(arrivals[row]))?,
        services: &pace.map(&input_rows, |&row| Ok(services[row]))?,
    };
    serve(policy, &crowd, Some(&input_rows), desks, pace)
}

fn rows_by_arrival(arrivals: &[f64], pace: &Pace) -> Result<Vec<usize>> {
    // Floats from 0 up are in the same order as their bits.
    let mut keyed =
        pace.map(arrivals.iter().enumerate(), |(row, minutes)| Ok((minutes.to_bits(), row)))?;
    pace.sort(&mut keyed)?;
    pace.map(keyed, |(_, row)| Ok(row))
}

/// If the input had to be sorted, `input_rows` says where in it each of the crowd came from.
fn serve(
    policy: &Policy,
    crowd: &Columns,
    input_rows: Option<&[usize]>,
    desks: usize,
    pace: &Pace,
) -> Result<Schedule> {
    let people = crowd.size();
    let clinic = Clinic {
        policy,
        cycle: policy.cycle(),
        desks: Desks::numbered(desks.min(people))?,
        shift_changes: ShiftChanges::NONE,
    };
    let mut schedule = Schedule { waits: filled(0.0, people)?, desks: filled(0, people)? };
    clinic.run(crowd, pace, |row, time, event| {
        if let Event::Called { desk } = event {
            let input_row = input_rows.map_or(row, |input_rows| input_rows[row]);
            schedule.waits[input_row] = (time - crowd.arrival(row)).minutes();
            schedule.desks[input_row] = desk;
        }
        ControlFlow::Continue(())
    })?;
    Ok(schedule)
}

/// A crowd whose times are minutes since opening.
struct Columns<'a> {
    precedences: &'a [Precedence],
    arrivals: &'a [f64],
    services: &'a [f64],
}

impl Crowd for Columns<'_> {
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
