//! The policies that come with the package.

use super::flags::COLOURS;
use super::group::checked_age;
use super::{Group, GroupName, Order, Policy};
use crate::error::{Result, refusal};

pub(super) static GROUP_NAMES: [&str; 11] = [
    "child", "elder", "general", "80+", "priority", "donor", "red", "orange", "yellow", "green",
    "blue",
];

fn group(name: &str, flags: &[&str]) -> Group {
    let flags = flags.iter().map(|&flag| flag.into()).collect();
    Group {
        name: GroupName::BuiltIn(
            GROUP_NAMES.iter().find(|known| **known == name).expect("it is listed"),
        ),
        flags,
        min_age: None,
        max_age: None,
        order: Order::Arrival,
        target: None,
    }
}

fn statement_groups(child_max_age: u8, elder_min_age: u8) -> Vec<Group> {
    let [child, elder, general] = Policy::STATEMENT_GROUPS.map(|name| group(name, &[]));
    vec![
        Group { max_age: Some(child_max_age), order: Order::Youngest, ..child },
        Group { min_age: Some(elder_min_age), order: Order::Oldest, ..elder },
        Group { order: Order::Oldest, ..general },
    ]
}

impl Policy {
    pub const STATEMENT_GROUPS: [&str; 3] = ["child", "elder", "general"];

    /// The statement's: children, youngest first; then everyone else, oldest first.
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
        let (child, elder) = (self.groups().first()?.max_age?, self.groups().get(1)?.min_age?);
        (child < elder && self.groups() == statement_groups(child, elder)).then_some((child, elder))
    }

    pub fn fifo() -> Result<Self> {
        Self::new(vec![group("general", &[])])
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
            Group { min_age: Some(80), ..group("80+", &[]) },
            Group { min_age: Some(60), ..group("priority", &conditions) },
            group("donor", &["blood_donor"]),
            group("general", &[]),
        ])
    }

    pub fn manchester() -> Result<Self> {
        let levels = COLOURS.into_iter().zip([0.0, 10.0, 60.0, 120.0, 240.0]);
        let level = |(colour, target)| Group { target: Some(target), ..group(colour, &[colour]) };
        Self::new(levels.map(level).collect())
    }
}
