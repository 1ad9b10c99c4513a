//! People in a pickle.

use super::{Lifeboat, Person, Traits};
use crate::calendar::completed_years;
use crate::error::Result;
use crate::pace::Pace;
use crate::stored::{Kind, Stored, seal, unseal};
use crate::text::label;

type Fields<'a> = (&'a str, bool, u8, bool, bool);

fn fields(Person { name, traits }: &Person) -> Fields<'_> {
    (name, traits.woman, traits.age, traits.doctor, traits.programmer)
}

fn person((name, woman, age, doctor, programmer): Fields) -> Result<Person> {
    let traits = Traits { woman, age: completed_years(age.into())?, doctor, programmer };
    Ok(Person { name: label(name, "name")?.into(), traits })
}

impl Stored for Person {
    fn store(&self) -> Vec<u8> {
        seal(Kind::Person, &fields(self))
    }

    fn restore(bytes: &[u8], _: &Pace) -> Result<Self> {
        unseal(Kind::Person, bytes, person)
    }
}

impl Stored for Lifeboat {
    fn store(&self) -> Vec<u8> {
        seal(Kind::Lifeboat, &self.records().iter().map(fields).collect::<Vec<_>>())
    }

    fn restore(bytes: &[u8], pace: &Pace) -> Result<Self> {
        unseal(Kind::Lifeboat, bytes, |all: Vec<Fields>| pace.map(all, person).map(Self::new))
    }
}
