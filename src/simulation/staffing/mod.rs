//! The desks needed at each hour: a plan that meets a goal and can spare no desk.
//!
//! `hours` lays out the opening hours and keeps the rule of whole shifts, and `parts` counts who
//! may miss their target. `search` improves a `first_plan`, and tries each change on what it has
//! `played`.
//! Here a *plan* is the number of desks in each opening hour, one day after another.

mod first_plan;
mod hours;
mod parts;
mod played;
mod search;

use super::engine::Crowd;
use super::{Scenario, Shift};
use crate::calendar::Day;
use crate::error::{Result, refusal};
use crate::pace::Pace;
pub use hours::Opening;
pub use parts::Goal;
use search::Search;

/// Returns the shifts of each opening: one for each hour, and then one for closing, if any.
///
/// There is either one opening for every day, or one for each weekday on which someone comes.
/// The goal is met in each of them.
pub fn staffing(
    scenario: &Scenario,
    openings: &[Opening],
    goal: Goal,
    pace: &Pace,
) -> Result<Vec<Vec<Shift>>> {
    let is_share = goal.share > 0.0 && goal.share <= 1.0;
    if !is_share {
        return Err(refusal!("the share must be above 0 and at most 1, as in 0.9 for 90%"));
    }
    if scenario.size() == 0 {
        return Err(refusal!("there are no visits to staff for"));
    }
    // Rows from several zones are served by one clock, on which their weekday may be another.
    let is_planned = |&day: &Day| openings.iter().any(|opening| opening.is_on(day));
    let is_needed = |opening: &Opening| scenario.days.iter().any(|&day| opening.is_on(day));
    if !scenario.days.iter().all(is_planned) || !openings.iter().all(is_needed) {
        return Err(refusal!("the arrivals are in several time zones; convert them to one"));
    }
    let search = Search::new(scenario, openings, goal, pace)?;
    let start = match openings {
        [_] => search.rough_plan(pace)?,
        _ => each_weekday_alone(scenario, openings, goal, pace)?,
    };
    Ok(search.hours.shifts(&search.settle(start, pace)?))
}

/// Plans each weekday for its own visits, which is seven times as quick as planning them together.
/// The result needs settling only where one day's queue or shifts run into the next.
fn each_weekday_alone(
    scenario: &Scenario,
    openings: &[Opening],
    goal: Goal,
    pace: &Pace,
) -> Result<Vec<usize>> {
    let plans = pace.share(openings, scenario.size(), |opening, pace| {
        let visits = scenario.only(|day| opening.is_on(day), pace)?;
        let every_day = [Opening { weekday: None, ..opening.clone() }];
        let search = Search::new(&visits, &every_day, goal, pace)?;
        search.settle(search.rough_plan(pace)?, pace)
    })?;
    Ok(plans.concat())
}
