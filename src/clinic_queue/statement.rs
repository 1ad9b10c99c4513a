//! The three groups of the exercise's statement, and how to recognise them.

use super::{Group, Order};

pub const GROUP_NAMES: [&str; 3] = ["child", "elder", "general"];

/// Children go first, from the youngest; then elders and then everyone else, from the oldest.
pub fn groups(child_max_age: u8, elder_min_age: u8) -> Vec<Group> {
    let [child, elder, general] = GROUP_NAMES.map(|name| Group::plain(name, &[]));
    vec![
        Group { max_age: Some(child_max_age), order: Order::Youngest, ..child },
        Group { min_age: Some(elder_min_age), order: Order::Oldest, ..elder },
        Group { order: Order::Oldest, ..general },
    ]
}

/// The two ages for which [`groups`] gives these very groups, if there are such ages.
pub fn thresholds(given: &[Group]) -> Option<(u8, u8)> {
    let child_max_age = given.first()?.max_age?;
    let elder_min_age = given.get(1)?.min_age?;
    let is_statement =
        child_max_age < elder_min_age && given == groups(child_max_age, elder_min_age);
    is_statement.then_some((child_max_age, elder_min_age))
}
