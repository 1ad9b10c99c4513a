//! Tickets and queues in a pickle. A queue stores what happened and is replayed from it.

use std::sync::Arc;

use super::{BLOCK, Group, Key, Queue, Rule, State, Ticket};
use crate::calendar::{Day, completed_years};
use crate::error::{Result, refusal};
use crate::pace::Pace;
use crate::stored::{Kind, Stored, seal, unseal};
use crate::text::label;

/// Number, name, birth in days since 1970, age, group, ahead.
type TicketBody<'a> = (u32, Option<&'a str>, i64, u8, u8, u32);

impl Stored for Ticket {
    fn store(&self) -> Vec<u8> {
        let Self { number, ref name, born, age, group, ahead } = *self;
        let body: TicketBody = (number, name.as_deref(), born.0, age, group as u8, ahead);
        seal(Kind::Ticket, &body)
    }

    fn restore(bytes: &[u8], _: &Pace) -> Result<Self> {
        unseal(Kind::Ticket, bytes, |(number, name, born, age, group, ahead): TicketBody| {
            Ok(Self {
                number,
                name: name.map(|name| label(name, "name").map(Arc::from)).transpose()?,
                born: Day(born).date()?.into(),
                age: completed_years(age.into())?,
                group: *Group::ALL
                    .get(usize::from(group))
                    .ok_or_else(|| refusal!("no such group"))?,
                ahead,
            })
        })
    }
}

/// The service day in days since 1970; the two thresholds; each person's age in days; names by
/// ticket; and by ticket, each departure's ticket, whether served, and how many had joined.
type QueueBody<'a> = (i64, (u8, u8), Vec<u16>, Vec<(u32, &'a str)>, Vec<(u32, bool, u32)>);

impl Stored for Queue {
    fn store(&self) -> Vec<u8> {
        let (rule, history) = (self.rule(), &self.history);
        let body: QueueBody = (
            rule.day().0,
            rule.thresholds(),
            history.keys.iter().map(|&key| rule.scale().flip(key)).collect(),
            history.names.iter().map(|(ticket, name)| (*ticket, &**name)).collect(),
            history.departures().map(|d| (d.ticket, d.state == State::Served, d.joined)).collect(),
        );
        seal(Kind::Queue, &body)
    }

    fn restore(bytes: &[u8], pace: &Pace) -> Result<Self> {
        unseal(Kind::Queue, bytes, |body| replay(body, pace))
    }
}

fn replay(
    (day, (child, elder), ages, names, mut departures): QueueBody,
    pace: &Pace,
) -> Result<Queue> {
    let rule = Rule::new(Day(day), child.into(), elder.into())?;
    let keys = pace.map(ages, |days| rule.key(Day(day - i64::from(days))))?;
    let consistent = names.is_sorted_by(|a, b| a.0 < b.0)
        && names.last().is_none_or(|&(ticket, _)| (ticket as usize) < keys.len())
        && departures.is_sorted_by(|a, b| a.0 < b.0)
        && departures
            .iter()
            .all(|&(ticket, _, joined)| ticket < joined && joined as usize <= keys.len());
    if !consistent {
        return Err(refusal!("its history is impossible"));
    }
    let (mut queue, mut scratch) = (Queue::new(rule), [0; BLOCK]);
    let mut join = |queue: &mut Queue, keys: &[Key]| {
        keys.chunks(BLOCK).try_for_each(|keys| queue.join_many(keys, &[], &mut scratch, pace))
    };
    pace.sort_by_key(&mut departures, &|&(_, _, joined)| joined)?;
    for (ticket, served, joined) in departures {
        let newcomers = &keys[queue.joined()..joined as usize];
        join(&mut queue, newcomers)?;
        queue.depart(ticket, if served { State::Served } else { State::Left });
        pace.advance(1)?;
    }
    let newcomers = &keys[queue.joined()..];
    join(&mut queue, newcomers)?;
    queue.history.names =
        pace.map(names, |(ticket, name)| Ok((ticket, label(name, "name")?.into())))?;
    Ok(queue)
}
