//! Naufrágio: who boards the lifeboats first.

pub mod fields;
pub mod header;
mod layout;
mod stored;
mod text;

use smol_str::SmolStr;

use crate::calendar::MAX_AGE;
use crate::ranked::{Priority, Ranked};
pub use text::{read, solve};

const CHILD_MAX_AGE: u8 = 12;

pub type Lifeboat = Ranked<Person>;

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Person {
    pub name: SmolStr,
    pub traits: Traits,
}

/// All that decides a person's place.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Traits {
    pub woman: bool,
    /// At most [`MAX_AGE`].
    pub age: u8,
    pub doctor: bool,
    pub programmer: bool,
}

impl Traits {
    const AGES: usize = MAX_AGE as usize + 1;
    /// Every key is less than this, since four criteria can be met in 16 ways.
    const KEYS: usize = 16 * Self::AGES;
    /// The criteria by name, in order, and then those who meet none.
    pub const CATEGORIES: [&str; 5] = ["woman", "child", "doctor", "programmer", "other"];

    #[inline]
    fn criteria(self) -> [bool; 4] {
        [self.woman, self.age <= CHILD_MAX_AGE, self.doctor, self.programmer]
    }

    /// Lower boards first. Each criterion breaks the ties of the one before, and age comes last.
    #[inline]
    fn key(self) -> usize {
        // This has a binary digit for each criterion, which is 1 if it is not met. Sorting works
        // out a key at every comparison, so there is no branch.
        let push_digit = |digits, &is_met: &bool| 2 * digits + usize::from(!is_met);
        let unmet = self.criteria().iter().fold(0, push_digit);
        unmet * Self::AGES + usize::from(self.age)
    }

    /// The first criterion met, as an index into [`Self::CATEGORIES`].
    pub fn category(self) -> usize {
        self.criteria().iter().take_while(|&&met| !met).count()
    }
}

impl Priority for Person {
    fn priority(&self) -> u64 {
        self.traits.key() as u64
    }
}
