//! The policies that come with the package.

use super::flags::COLOURS;
use super::group::checked_age;
use super::{Group, Order, Policy};
use crate::error::{Result, refusal};

impl Policy {
    pub const STATEMENT_GROUPS: [&str; 3] = ["child", "elder", "general"];

    /// The statement's rule: children, youngest first; then everyone else, oldest first.
    pub fn exercise(child_max_age: i64, elder_min_age: i64) -> Result<Self> {
        let child = checked_age(child_max_age, "child_max_age")?;
        let elder = checked_age(elder_min_age, "elder_min_age")?;
        if child >= elder {
            return Err(refusal!(
                "the thresholds overlap: child_max_age ({child}) must be less than \
                 elder_min_age ({elder})"
            ));
        }
        Self::new(statement_groups(child, elder))
    }

    /// The arguments of [`Self::exercise`], if it gives these groups.
    pub fn thresholds(&self) -> Option<(u8, u8)> {
        let child_max_age = self.groups().first()?.max_age?;
        let elder_min_age = self.groups().get(1)?.min_age?;
        let is_statement = child_max_age < elder_min_age
            && self.groups() == statement_groups(child_max_age, elder_min_age);
        is_statement.then_some((child_max_age, elder_min_age))
    }

    pub fn fifo() -> Result<Self> {
        Self::new(vec![Group::plain("general", &[])])
    }

    /// Lei 10.048/2000 as amended by Lei 14.626/2023, and Lei 13.466/2017.
    pub fn brazil() -> Result<Self> {
        let conditions = [
            "pregnant",
            "lactating",
            "infant",
            "disability",
            "autism",
            "obesity",
            "reduced_mobility",
        ];
        Self::new(vec![
            Group { min_age: Some(80), ..Group::plain("80+", &[]) },
            Group { min_age: Some(60), ..Group::plain("priority", &conditions) },
            Group::plain("donor", &["blood_donor"]),
            Group::plain("general", &[]),
        ])
    }

    /// Manchester triage: a group for each colour, with its target in minutes.
    pub fn manchester() -> Result<Self> {
        let targets = [0.0, 10.0, 60.0, 120.0, 240.0];
        let mut groups = Vec::new();
        for (colour, target) in COLOURS.into_iter().zip(targets) {
            groups.push(Group { target: Some(target), ..Group::plain(colour, &[colour]) });
        }
        Self::new(groups)
    }
}

fn statement_groups(child_max_age: u8, elder_min_age: u8) -> Vec<Group> {
    let [child, elder, general] = Policy::STATEMENT_GROUPS.map(|name| Group::plain(name, &[]));
    vec![
        Group { max_age: Some(child_max_age), order: Order::Youngest, ..child },
        Group { min_age: Some(elder_min_age), order: Order::Oldest, ..elder },
        Group { order: Order::Oldest, ..general },
    ]
}
