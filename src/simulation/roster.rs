//! How many desks are open on each day, and the changes of shift that follow from that.

use std::collections::BTreeMap;

use super::plan::{Plan, Shift, UNLIMITED};
use crate::calendar::{Day, Weekday};
use crate::clock::{NEVER_CHANGED, Span, Time, WallClock};
use crate::error::{Result, refusal};

/// A plan for each day. A date's own beats its weekday's, and a day that has neither is closed.
#[derive(Clone, Debug, Default)]
pub struct DeskRoster {
    weekdays: [Option<Plan>; 7],
    dates: BTreeMap<Day, Plan>,
}

impl DeskRoster {
    pub fn every_day(plan: &Plan) -> Self {
        Self { weekdays: Weekday::ALL.map(|_| Some(plan.clone())), dates: BTreeMap::new() }
    }

    pub fn set_weekday(&mut self, weekday: Weekday, plan: Plan) -> Result<()> {
        match self.weekdays[weekday.index()].replace(plan) {
            Some(_) => Err(refusal!("the desks on {weekday} are given twice")),
            None => Ok(()),
        }
    }

    pub fn set_date(&mut self, day: Day, plan: Plan) -> Result<()> {
        match self.dates.insert(day, plan) {
            Some(_) => Err(refusal!("the desks on {day} are given twice")),
            None => Ok(()),
        }
    }

    /// Adds desks, or takes them away, at the times when some are open.
    pub fn plus(&self, extra: &Self) -> Self {
        let sum = |plan: Option<&Plan>, extra: Option<&Plan>| match (plan, extra) {
            (Some(plan), Some(extra)) => Some(plan.plus(extra)),
            _ => plan.cloned(),
        };
        let weekdays = Weekday::ALL.map(|weekday| sum(self.usual(weekday), extra.usual(weekday)));
        let mut dates = BTreeMap::new();
        for &day in self.dates.keys().chain(extra.dates.keys()) {
            if let Some(plan) = sum(self.plan(day), extra.plan(day)) {
                dates.insert(day, plan);
            }
        }
        Self { weekdays, dates }
    }

    pub fn usual(&self, weekday: Weekday) -> Option<&Plan> {
        self.weekdays[weekday.index()].as_ref()
    }

    /// The dates that have a plan of their own.
    pub fn dated(&self) -> impl Iterator<Item = (&Day, &Plan)> {
        self.dates.iter()
    }

    pub fn plan(&self, day: Day) -> Option<&Plan> {
        self.dates.get(&day).or_else(|| self.usual(day.weekday()))
    }

    /// Refuses a day that has no plan. It is for the days on which someone comes.
    pub fn required_plan(&self, day: Day) -> Result<&Plan> {
        self.plan(day).ok_or_else(|| {
            let weekday = day.weekday();
            refusal!("`desks` has no entry for {weekday} {day}; give 0 if that day is closed")
        })
    }

    /// Refuses a night shift that stops at midnight, if someone comes in the rest of that night.
    pub fn check_night_of(&self, arrival: Time) -> Result<()> {
        let (day, time_of_day) = (arrival.day(), arrival.since_midnight());
        if let Some(plan) = self.plan(day)
            && plan.leaves_out(time_of_day)
            && let Some(shift) = self.plan(Day(day.0 - 1)).unwrap_or(plan).night_shift()
        {
            return Err(refusal!(
                "in `desks`, the entry for {} lasts only until midnight, and someone comes at \
                 {time_of_day} on {} {day}, whose plan starts later; add \"00:00\": {} for a \
                 night shift, or else \"00:00\": 0",
                shift.start,
                day.weekday(),
                shift.count()
            ));
        }
        Ok(())
    }

    /// The fewest and the most desks that are ever open together. Refuses a roster with none.
    pub fn fewest_and_most(&self) -> Result<(i64, i64)> {
        let plans = self.weekdays.iter().flatten().chain(self.dates.values());
        let counts = plans.flat_map(Plan::shifts).map(|shift| shift.desks);
        let open = counts.filter(|&desks| desks > 0);
        let range = open.clone().min().zip(open.max());
        range.ok_or_else(|| refusal!("the number of desks must be at least 1 at some time"))
    }

    /// The most desks that are ever open together, if the weeks are all alike and never close.
    fn most_if_never_closed(&self) -> Option<usize> {
        if !self.dates.is_empty() {
            return None;
        }
        let mut most = 0;
        for weekday in Weekday::ALL {
            let plan = self.usual(weekday)?;
            if plan.closes_before(self.usual(weekday.next())) {
                return None;
            }
            most = plan.shifts().iter().fold(most, |most, shift| most.max(shift.desks));
        }
        Some(most as usize)
    }

    fn closes_on(&self, day: Day) -> bool {
        self.plan(day).is_none_or(|plan| plan.closes_before(self.plan(Day(day.0 + 1))))
    }

    fn shifts(&self, day: Day) -> &[Shift] {
        const CLOSED: &[Shift] = &[Shift { start: Span::ZERO, desks: 0 }];
        self.plan(day).map_or(CLOSED, Plan::shifts)
    }

    /// Whether the same number of desks is open at all times.
    fn is_constant(&self) -> bool {
        let [monday, others @ ..] = &self.weekdays;
        self.dates.is_empty()
            && monday.as_ref().is_some_and(|plan| plan.shifts().len() == 1)
            && others.iter().all(|other| other == monday)
    }

    /// How many desks are open in the instant before `time`. Unlimited ones count as none, since
    /// however many of them are busy, they keep nobody waiting.
    pub fn open_just_before(&self, time: Time) -> usize {
        let mut day = time.day();
        let mut time_of_day = time.since_midnight();
        if time_of_day <= Span::ZERO {
            // The instant before midnight is the end of the day before.
            day = Day(day.0 - 1);
            time_of_day = Span::DAY;
        }
        let shifts = self.shifts(day);
        let started = shifts.partition_point(|shift| shift.start < time_of_day);
        let desks = shifts[started - 1].desks;
        if desks == UNLIMITED { 0 } else { desks as usize }
    }

    /// How long it is from `time` until a desk is open, or a day if it is longer than that.
    pub(super) fn until_open(&self, time: Time) -> Span {
        let mut changes = self.changes_from(time, &NEVER_CHANGED);
        while let Some(change) = changes.next_by(time + Span::DAY) {
            if change.desks > 0 {
                return change.at.max(time) - time;
            }
        }
        Span::DAY
    }

    /// The changes of shift, from the start of the shift that is under way at `time`. That and
    /// their own times are standard ones.
    pub(super) fn changes_from<'a>(&'a self, time: Time, clock: &'a WallClock) -> ShiftChanges<'a> {
        let shown = clock.shows(time);
        let day = shown.day();
        let shifts = self.shifts(day);
        let next_shift = self.plan(day).map_or(0, |plan| plan.shift_at(shown.since_midnight()));
        ShiftChanges {
            later_days: if self.is_constant() { None } else { Some(self) },
            clock,
            day,
            shifts,
            next_shift,
            next_at: clock.reaches(Time::midnight(day) + shifts[next_shift].start),
        }
    }
}

/// The start of a shift on one day.
pub(super) struct ShiftChange {
    pub at: Time,
    pub desks: usize,
    /// If the clinic closes with this change, the midnight that ends its day.
    pub closed_until: Option<Time>,
}

/// A roster's changes of shift, day after day.
pub(super) struct ShiftChanges<'a> {
    /// None if nothing changes after `day`.
    later_days: Option<&'a DeskRoster>,
    clock: &'a WallClock,
    /// The day that the next change is in.
    day: Day,
    /// That day's shifts.
    shifts: &'a [Shift],
    next_shift: usize,
    next_at: Time,
}

impl ShiftChanges<'_> {
    /// Takes the next change if it comes by `time`.
    #[inline]
    pub fn next_by(&mut self, time: Time) -> Option<ShiftChange> {
        if self.next_at <= time && self.next_at < Time::NEVER { Some(self.take()) } else { None }
    }

    /// Leaps over whole days in which nobody waits, so that work follows visits and not dates.
    pub fn skip_to(&mut self, next_arrival: Time) {
        if let Some(roster) = self.later_days
            && self.next_at + Span::DAY < next_arrival
        {
            *self = roster.changes_from(next_arrival, self.clock);
        }
    }

    /// Leaps over whole weeks in which nobody can be called, since so many desks are busy `until`.
    #[inline]
    pub fn skip_while_busy(&mut self, busy: usize, until: Time) {
        let is_weeks_away = self.next_at + Span::DAY.times(7.0) < until && until < Time::NEVER;
        if is_weeks_away
            && let Some(roster) = self.later_days
            && roster.most_if_never_closed().is_some_and(|most| most <= busy)
        {
            *self = roster.changes_from(until, self.clock);
        }
    }

    fn take(&mut self) -> ShiftChange {
        let at = self.next_at;
        let desks = self.shifts[self.next_shift].desks as usize;
        let mut closed_until = None;
        self.next_shift += 1;
        if self.next_shift == self.shifts.len() {
            let closes = desks == 0 && self.later_days.is_none_or(|days| days.closes_on(self.day));
            self.day = Day(self.day.0 + 1);
            if closes {
                closed_until = Some(self.clock.reaches(Time::midnight(self.day)));
            }
            let Some(roster) = self.later_days else {
                self.next_at = Time::NEVER;
                return ShiftChange { at, desks, closed_until };
            };
            self.shifts = roster.shifts(self.day);
            self.next_shift = 0;
        }
        let start = Time::midnight(self.day) + self.shifts[self.next_shift].start;
        self.next_at = self.clock.reaches(start);
        ShiftChange { at, desks, closed_until }
    }
}
