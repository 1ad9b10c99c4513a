//! People in a pickle.

use super::{Lifeboat, Person, Traits};
use crate::calendar::completed_years;
use crate::error::Result;
use crate::memory::shared_str;
use crate::pace::Pace;
use crate::stored::{Each, Label, List, Storable, seal, unseal};
use crate::text::label;

/// Name, woman, age, doctor, programmer.
type Fields<'a> = (&'a str, bool, u8, bool, bool);

fn fields(Person { name, traits }: &Person) -> Fields<'_> {
    (name, traits.woman, traits.age, traits.doctor, traits.programmer)
}

fn person((name, woman, age, doctor, programmer): Fields) -> Result<Person> {
    let traits = Traits { woman, age: completed_years(age.into())?, doctor, programmer };
    Ok(Person { name: shared_str(label(name, "name")?)?, traits })
}

impl Storable for Person {
    fn store(&self) -> Result<Vec<u8>> {
        seal(Label::PERSON, &fields(self))
    }

    fn restore(bytes: &[u8], _: &Pace) -> Result<Self> {
        unseal(Label::PERSON, bytes, person)
    }
}

impl Storable for Lifeboat {
    fn store(&self) -> Result<Vec<u8>> {
        seal(Label::LIFEBOAT, &Each(self.unordered().iter().map(fields)))
    }

    fn restore(bytes: &[u8], pace: &Pace) -> Result<Self> {
        unseal(Label::LIFEBOAT, bytes, |List(all)| Ok(Self::new(pace.map(all, person)?)))
    }
}
