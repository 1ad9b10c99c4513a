//! Events in a pickle.

use super::{Event, News, checked_deaths, checked_shock};
use crate::error::Result;
use crate::memory::shared_str;
use crate::pace::Pace;
use crate::stored::{Each, Label, List, Storable, seal, unseal};
use crate::text::label;

/// Cause, deaths, shock.
type Fields<'a> = (&'a str, u64, f64);

fn fields(event: &Event) -> Fields<'_> {
    (&event.cause, event.deaths, event.shock)
}

fn event((cause, deaths, shock): Fields) -> Result<Event> {
    let cause = shared_str(label(cause, "cause")?)?;
    Ok(Event { cause, deaths: checked_deaths(deaths.into())?, shock: checked_shock(shock)? })
}

impl Storable for Event {
    fn store(&self) -> Result<Vec<u8>> {
        seal(Label::EVENT, &fields(self))
    }

    fn restore(bytes: &[u8], _: &Pace) -> Result<Self> {
        unseal(Label::EVENT, bytes, event)
    }
}

impl Storable for News {
    fn store(&self) -> Result<Vec<u8>> {
        seal(Label::SBC, &Each(self.unordered().iter().map(fields)))
    }

    fn restore(bytes: &[u8], pace: &Pace) -> Result<Self> {
        unseal(Label::SBC, bytes, |List(all)| Ok(Self::new(pace.map(all, event)?)))
    }
}
