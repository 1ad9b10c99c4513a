//! Groups, policies and tickets in a pickle.

use super::{Group, Order, Policy, Ticket};
use crate::calendar::{Day, completed_years};
use crate::error::{Result, refusal};
use crate::memory::shared_str;
use crate::pace::Pace;
use crate::stored::{Label, List, Storable, format_of, seal, unseal};
use crate::text::label;

/// The item that a stored number stands for.
pub(super) fn numbered<T: Copy>(all: &[T], number: u8, what: &str) -> Result<T> {
    all.get(usize::from(number)).copied().ok_or_else(|| refusal!("no such {what}"))
}

/// Name, flags, least and greatest age, order, target.
type GroupBody<'a, Names> = (&'a str, Names, [Option<u8>; 2], u8, Option<f64>);

fn group_body(group: &Group) -> GroupBody<'_, Vec<&str>> {
    let Group { name, flags, min_age, max_age, order, target } = group;
    let flags = flags.iter().map(|flag| &**flag).collect();
    (name, flags, [*min_age, *max_age], *order as u8, *target)
}

fn group_from(body: GroupBody<List<&str>>) -> Result<Group> {
    let (name, List(flags), ages, order, target) = body;
    let order = numbered(&Order::ALL, order, "order")?;
    Group::new(name, &flags, ages.map(|age| age.map(i64::from)), order, target)
}

impl Storable for Group {
    fn store(&self) -> Result<Vec<u8>> {
        seal(Label::GROUP, &group_body(self))
    }

    fn restore(bytes: &[u8], _: &Pace) -> Result<Self> {
        unseal(Label::GROUP, bytes, group_from)
    }
}

/// The groups, and each side's calls if they alternate.
type PolicyBody<Groups> = (Groups, Option<(u32, u32)>);
pub(super) type ReadPolicy<'a> = PolicyBody<List<GroupBody<'a, List<&'a str>>>>;

pub(super) fn policy_body(policy: &Policy) -> PolicyBody<Vec<GroupBody<'_, Vec<&str>>>> {
    let groups = policy.groups().iter().map(group_body).collect();
    (groups, policy.cycle().map(|cycle| cycle.calls()))
}

pub(super) fn policy_from((List(groups), calls): ReadPolicy) -> Result<Policy> {
    let policy = Policy::new(Pace::uninterrupted().map(groups, group_from)?)?;
    match calls {
        Some((upper, lower)) => policy.alternating(upper.into(), lower.into()),
        None => Ok(policy),
    }
}

impl Storable for Policy {
    fn store(&self) -> Result<Vec<u8>> {
        seal(Label::POLICY, &policy_body(self))
    }

    fn restore(bytes: &[u8], _: &Pace) -> Result<Self> {
        unseal(Label::POLICY, bytes, policy_from)
    }
}

/// Number, name, birth in days since 1970, age, group, ahead. In format 1 the group is a number.
type TicketBody<'a, Group> = (u32, Option<&'a str>, i64, u8, Group, u32);

fn ticket_from((number, name, born, age, group, ahead): TicketBody<&str>) -> Result<Ticket> {
    Ok(Ticket {
        number,
        name: name.map(|name| shared_str(label(name, "name")?)).transpose()?,
        born: Day(born).date()?.into(),
        age: completed_years(age.into())?,
        group: shared_str(label(group, "group's name")?)?,
        ahead,
    })
}

impl Storable for Ticket {
    fn store(&self) -> Result<Vec<u8>> {
        let Self { number, name, born, age, group, ahead } = self;
        let body: TicketBody<&str> = (*number, name.as_deref(), born.0, *age, group, *ahead);
        seal(Label::TICKET, &body)
    }

    fn restore(bytes: &[u8], _: &Pace) -> Result<Self> {
        if format_of(bytes) != Some(1) {
            return unseal(Label::TICKET, bytes, ticket_from);
        }
        unseal(Label::FORMAT_1_TICKET, bytes, |(number, name, born, age, group, ahead)| {
            let group = numbered(&Policy::STATEMENT_GROUPS, group, "group")?;
            ticket_from((number, name, born, age, group, ahead))
        })
    }
}
