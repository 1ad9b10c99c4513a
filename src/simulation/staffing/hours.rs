//! The hours that a plan gives desks to, and the rule that desks work whole shifts.

use std::iter::successors;
use std::ops::Range;

use crate::calendar::{Day, Weekday};
use crate::clock::{Span, Time, WallClock};
use crate::error::{Result, refusal};
use crate::simulation::{DeskRoster, Plan, Shift};

/// When the clinic is open on one weekday, or on every day.
#[derive(Clone)]
pub struct Opening {
    pub weekday: Option<Weekday>,
    pub opens: Span,
    /// Without a closing time the desks stay until midnight, and the queue carries over.
    pub closes: Option<Span>,
    /// The periods after opening and before closing in which no desk is open, such as lunch.
    pub closures: Vec<Range<Span>>,
}

impl Opening {
    pub(super) fn is_on(&self, day: Day) -> bool {
        self.weekday.is_none_or(|weekday| weekday == day.weekday())
    }

    /// The time of day at which the last opening hour ends.
    pub(super) fn end(&self) -> Span {
        self.closes.unwrap_or(Span::DAY)
    }

    pub(super) fn closure_at(&self, time_of_day: Span) -> Option<&Range<Span>> {
        self.closures.iter().find(|closure| closure.contains(&time_of_day))
    }

    /// Whether the desks that are open at its end go straight on into `next`.
    fn runs_into(&self, next: &Self) -> bool {
        let is_next_day = self.weekday.map(Weekday::next) == next.weekday;
        is_next_day && self.end() == Span::DAY && next.opens == Span::ZERO
    }
}

/// The opening hours, numbered from 0 through all the openings.
pub struct Hours<'a> {
    pub openings: &'a [Opening],
    /// The hours of each opening.
    ranges: Vec<Range<usize>>,
    /// The time of day at which each hour starts.
    starts: Vec<Span>,
    /// The hour that comes straight before each, unless the clinic opens with it.
    previous: Vec<Option<usize>>,
    shift_hours: usize,
}

impl<'a> Hours<'a> {
    pub fn new(openings: &'a [Opening], shift_hours: usize) -> Result<Self> {
        let mut ranges = Vec::new();
        let mut starts = Vec::new();
        for opening in openings {
            let (opens, end) = (opening.opens, opening.end());
            if opens >= end {
                return Err(refusal!("opening, at {opens}, must be before closing, at {end}"));
            }
            let first = starts.len();
            let start_of = |hour: u8| opens + Span::HOUR.times(hour.into());
            starts.extend((0..24).map(start_of).take_while(|&start| start < end));
            ranges.push(first..starts.len());
        }
        let mut previous: Vec<_> = (0..starts.len()).map(|hour| hour.checked_sub(1)).collect();
        for (opening, range) in openings.iter().zip(&ranges) {
            let day_before = openings.iter().position(|other| other.runs_into(opening));
            previous[range.start] = day_before.map(|day| ranges[day].end - 1);
        }
        Ok(Self { openings, ranges, starts, previous, shift_hours })
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// The place among the openings of the one that is on that day.
    pub fn opening_on(&self, day: Day) -> Result<usize> {
        let place = self.openings.iter().position(|opening| opening.is_on(day));
        place.ok_or_else(|| refusal!("there are no opening hours for {}", day.weekday()))
    }

    /// The first hour in which someone who joins the line then can be called. A delay may end on a
    /// day that has none.
    pub fn hour_of(&self, arrival: Time) -> Option<usize> {
        let opening = self.opening_on(arrival.day()).ok()?;
        let time_of_day = arrival.since_midnight();
        let closure = self.openings[opening].closure_at(time_of_day);
        Some(self.hour_at(opening, closure.map_or(time_of_day, |closure| closure.end)))
    }

    /// A time before opening is in the first hour.
    fn hour_at(&self, opening: usize, time_of_day: Span) -> usize {
        let Range { start: first, end } = self.ranges[opening];
        first + self.starts[first + 1..end].partition_point(|&start| start <= time_of_day)
    }

    /// The shifts of each opening under a plan.
    pub fn shifts(&self, plan: &[usize]) -> Vec<Vec<Shift>> {
        let mut days = Vec::new();
        for (place, opening) in self.openings.iter().enumerate() {
            let shift = |start| Shift { start, desks: plan[self.hour_at(place, start)] as i64 };
            let starts = self.starts[self.ranges[place].clone()].iter().copied();
            let mut shifts: Vec<_> =
                starts.filter(|&start| opening.closure_at(start).is_none()).map(shift).collect();
            for closure in &opening.closures {
                shifts.extend([Shift { start: closure.start, desks: 0 }, shift(closure.end)]);
            }
            shifts.extend(opening.closes.map(|start| Shift { start, desks: 0 }));
            shifts.sort_by_key(|shift| Time::ZERO + shift.start);
            shifts.dedup();
            days.push(shifts);
        }
        days
    }

    pub fn roster(&self, plan: &[usize]) -> Result<DeskRoster> {
        let mut roster = DeskRoster::default();
        for (opening, shifts) in self.openings.iter().zip(self.shifts(plan)) {
            let day_plan = Plan::new(shifts)?;
            match opening.weekday {
                Some(weekday) => roster.set_weekday(weekday, day_plan)?,
                None => roster = DeskRoster::every_day(&day_plan),
            }
        }
        Ok(roster)
    }

    /// That hour and those before it, latest first, as far back as the clinic was open.
    fn back_from(&self, hour: usize) -> impl Iterator<Item = usize> {
        successors(Some(hour), |&hour| self.previous[hour])
    }

    /// How many desks opened so shortly before that hour that they must still be open in it.
    fn still_on_shift(&self, plan: &[usize], hour: usize) -> usize {
        let opened_at = |hour: usize| {
            let open_before = self.previous[hour].map_or(0, |previous| plan[previous]);
            plan[hour].saturating_sub(open_before)
        };
        self.back_from(hour).take(self.shift_hours).skip(1).map(opened_at).sum()
    }

    fn hour_that_cuts_a_shift_short(&self, plan: &[usize]) -> Option<usize> {
        (0..self.count()).find(|&hour| plan[hour] < self.still_on_shift(plan, hour))
    }

    /// Keeps desks open for longer, until all work whole shifts.
    pub fn lengthen_shifts(&self, plan: &mut [usize]) {
        while let Some(hour) = self.hour_that_cuts_a_shift_short(plan) {
            plan[hour] = self.still_on_shift(plan, hour);
        }
    }

    /// Every run of hours, from one hour to a whole shift. A longer stay is cut an hour at a time.
    pub fn stints(&self) -> Vec<Stint> {
        let mut stints = Vec::new();
        for last in 0..self.count() {
            let longest = self.back_from(last).take(self.shift_hours).count();
            stints.extend((1..=longest).map(|length| Stint { last, length }));
        }
        stints
    }

    /// The first time that a stint is worked and that ends after `time`. All are standard times.
    pub fn next_time_of(&self, stint: Stint, time: Time, clock: &WallClock) -> Range<Time> {
        let time = clock.shows(time);
        let first =
            self.back_from(stint.last).nth(stint.length - 1).expect("it has that many hours");
        let opening = &self.openings[self.ranges.partition_point(|range| range.end <= first)];
        // Yesterday's may not have ended.
        let mut day = Day(time.day().0 - 1);
        loop {
            let start = Time::midnight(day) + self.starts[first];
            let end = start + Span::HOUR.times(stint.length as f64);
            if opening.is_on(day) && time < end {
                return clock.reaches(start)..clock.reaches(end);
            }
            day = Day(day.0 + 1);
        }
    }

    /// The plan with `desks` fewer in a stint, unless that empties an hour or cuts a shift short.
    pub fn without(&self, plan: &[usize], stint: Stint, desks: usize) -> Option<Vec<usize>> {
        let mut fewer = plan.to_vec();
        for hour in self.back_from(stint.last).take(stint.length) {
            if fewer[hour] <= desks {
                return None;
            }
            fewer[hour] -= desks;
        }
        self.hour_that_cuts_a_shift_short(&fewer).is_none().then_some(fewer)
    }
}

/// Some hours in a row, for which one desk is open.
#[derive(Clone, Copy, PartialEq)]
pub struct Stint {
    last: usize,
    pub length: usize,
}
