//! A goal, the parts of a crowd that must meet it, and how many of each may miss their target.

use super::hours::Hours;
use crate::clock::Span;
use crate::error::{Result, shown};
use crate::pace::Pace;
use crate::simulation::Scenario;

#[derive(Clone, Copy)]
pub struct Goal {
    /// The longest acceptable wait, in minutes. Without it, each group's own target applies.
    pub within: Option<f64>,
    /// The share of those who came that must be called in time, above 0 and at most 1.
    pub share: f64,
    /// Whether every group must have that share too.
    pub in_each_group: bool,
    /// Whether every hour of arrival must.
    pub in_each_hour: bool,
    /// A desk that opens stays for at least so many hours, or until closing.
    pub shift_hours: usize,
}

/// Within each opening, the parts are everyone, each group, and each hour of arrival.
#[derive(Clone, Copy)]
enum Who {
    Everyone,
    Group(usize),
    Hour(usize),
}

pub struct Part {
    /// A place among the openings.
    pub opening: usize,
    who: Who,
    pub people: usize,
    /// As many as its people, if the goal asks nothing of this part.
    pub allowed_misses: usize,
}

pub struct Parts {
    pub all: Vec<Part>,
    /// The places in `all` of the three parts that each person is in.
    of_person: Vec<[u16; 3]>,
}

impl Parts {
    pub fn new(scenario: &Scenario, hours: &Hours, goal: Goal, pace: &Pace) -> Result<Self> {
        let groups = scenario.policy.groups().len();
        let mut kinds = vec![Who::Everyone];
        kinds.extend((0..groups).map(Who::Group));
        kinds.extend((0..24).map(Who::Hour));
        let mut all = Vec::new();
        for opening in 0..hours.openings.len() {
            all.extend(kinds.iter().map(|&who| Part {
                opening,
                who,
                people: 0,
                allowed_misses: 0,
            }));
        }

        let of_person = pace.map(scenario.groups.iter().enumerate(), |(row, &group)| {
            let arrival = scenario.shown_coming(row);
            let everyone = hours.opening_on(arrival.day())? * kinds.len();
            let hour = (arrival.since_midnight().micros() / Span::HOUR.micros()) as usize;
            let places =
                [everyone, everyone + 1 + usize::from(group), everyone + 1 + groups + hour];
            for place in places {
                all[place].people += 1;
            }
            Ok(places.map(|place| place as u16))
        })?;

        for part in &mut all {
            let is_asked = match part.who {
                Who::Everyone => true,
                Who::Group(_) => goal.in_each_group,
                Who::Hour(_) => goal.in_each_hour,
            };
            part.allowed_misses =
                if is_asked { allowed_misses(part.people, goal.share) } else { part.people };
        }
        Ok(Self { all, of_person })
    }

    #[inline]
    pub fn of(&self, row: usize) -> [usize; 3] {
        self.of_person[row].map(usize::from)
    }

    /// How many of these rows are in each part.
    pub fn count(&self, rows: &[usize]) -> Vec<usize> {
        let mut counts = vec![0; self.all.len()];
        for part in rows.iter().flat_map(|&row| self.of(row)) {
            counts[part] += 1;
        }
        counts
    }

    /// The places of the parts that have too many misses.
    pub fn failing(&self, misses: &[usize]) -> Vec<usize> {
        (0..misses.len()).filter(|&part| misses[part] > self.all[part].allowed_misses).collect()
    }
}

impl Part {
    /// Words such as ` in the group "red" on Monday`. They are empty if the part is everyone.
    pub fn in_words(&self, scenario: &Scenario, hours: &Hours) -> String {
        let mut words = match self.who {
            Who::Everyone => String::new(),
            Who::Group(group) => {
                format!(" in the group {}", shown(&scenario.policy.groups()[group].name))
            }
            Who::Hour(hour) => format!(" in the hour from {hour:02}:00"),
        };
        if let Some(weekday) = hours.openings[self.opening].weekday {
            words += &format!(" on {weekday}");
        }
        words
    }
}

/// How many of so many people may miss their target with the share still met.
fn allowed_misses(people: usize, share: f64) -> usize {
    // This is the very division that `stats` makes, so that the two agree at the edge.
    let is_met = |misses: usize| (people - misses) as f64 / people as f64 >= share;
    (1..people).take_while(|&misses| is_met(misses)).count()
}
