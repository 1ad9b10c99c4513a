//! Policies, tickets and queues in a pickle. A queue stores what happened and is replayed from it.

use std::sync::Arc;

use super::history::Entry;
use super::{BLOCK, Batch, Change, Flags, Group, GroupName, Order, Policy, Queue, Row, Ticket};
use crate::calendar::{Day, completed_years};
use crate::clock::{Moment, Time};
use crate::error::{Error, Result, refusal};
use crate::memory::shared_str;
use crate::pace::Pace;
use crate::ranked::InOrder;
use crate::stored::{Each, Kind, List, Storable, is_format_1, seal, unseal};
use crate::text::label;

fn impossible() -> Error {
    refusal!("its history is impossible")
}

fn numbered<T: Copy>(all: &[T], number: u8, what: &str) -> Result<T> {
    all.get(usize::from(number)).copied().ok_or_else(|| refusal!("no such {what}"))
}

/// Name, flags, least and greatest age, order, target.
type GroupBody<'a, Names> = (&'a str, Names, [Option<u8>; 2], u8, Option<f64>);

fn group_body(group: &Group) -> GroupBody<'_, Vec<&str>> {
    let Group { name, flags, min_age, max_age, order, target } = group;
    (name, flags.iter().map(|flag| &**flag).collect(), [*min_age, *max_age], *order as u8, *target)
}

fn group_from((name, flags, ages, order, target): GroupBody<List<&str>>) -> Result<Group> {
    let order = numbered(&Order::ALL, order, "order")?;
    Group::new(name, &flags.0, ages.map(|age| age.map(i64::from)), order, target)
}

impl Storable for Group {
    fn store(&self) -> Result<Vec<u8>> {
        seal(Kind::Group, &group_body(self))
    }

    fn restore(bytes: &[u8], _: &Pace) -> Result<Self> {
        unseal(Kind::Group, bytes, group_from)
    }
}

/// The groups, and each side's calls if they alternate.
type PolicyBody<Groups> = (Groups, Option<(u32, u32)>);
type ReadPolicy<'a> = PolicyBody<List<GroupBody<'a, List<&'a str>>>>;

fn policy_body(policy: &Policy) -> PolicyBody<Vec<GroupBody<'_, Vec<&str>>>> {
    (policy.groups().iter().map(group_body).collect(), policy.cycle().map(|cycle| cycle.calls()))
}

fn policy_from((groups, calls): ReadPolicy) -> Result<Policy> {
    let policy = Policy::new(Pace::uninterrupted().map(groups.0, group_from)?)?;
    match calls {
        Some((upper, lower)) => policy.alternating(upper.into(), lower.into()),
        None => Ok(policy),
    }
}

impl Storable for Policy {
    fn store(&self) -> Result<Vec<u8>> {
        seal(Kind::Policy, &policy_body(self))
    }

    fn restore(bytes: &[u8], _: &Pace) -> Result<Self> {
        unseal(Kind::Policy, bytes, policy_from)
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
        group: GroupName::new(group)?,
        ahead,
    })
}

impl Storable for Ticket {
    fn store(&self) -> Result<Vec<u8>> {
        let Self { number, name, born, age, group, ahead } = self;
        let body: TicketBody<&str> = (*number, name.as_deref(), born.0, *age, group, *ahead);
        seal(Kind::Ticket, &body)
    }

    fn restore(bytes: &[u8], _: &Pace) -> Result<Self> {
        if !is_format_1(bytes) {
            return unseal(Kind::Ticket, bytes, ticket_from);
        }
        unseal(Kind::FirstTicket, bytes, |(number, name, born, age, group, ahead)| {
            let group = numbered(&Policy::STATEMENT_GROUPS, group, "group")?;
            ticket_from((number, name, born, age, group, ahead))
        })
    }
}

/// Microseconds since 1970.
type Times = List<Option<f64>>;
type Names<'a> = List<(Row, &'a str)>;

/// The service day in days since 1970; the policy; by row, ages in days, names, flags and times
/// of arrival; then each change's row, how many had joined, and its kind; and the changes' times.
/// The lists of flags and times may end early.
type QueueBody<'a> =
    (i64, ReadPolicy<'a>, List<u16>, Names<'a>, List<Flags>, Times, List<(Row, u32, u8)>, Times);

/// The day; the two thresholds; ages; names; and by row, each departure's row, whether served,
/// and how many had joined.
type FirstQueueBody<'a> = (i64, (u8, u8), List<u16>, Names<'a>, List<(Row, bool, u32)>);

impl Storable for Queue {
    fn store(&self) -> Result<Vec<u8>> {
        let (history, micros) = (&self.history, |time: &Option<Time>| time.map(Time::micros));
        let body = (
            self.ages().day().0,
            policy_body(self.policy()),
            &history.days,
            Each(history.names.iter().map(|(row, name)| (row, &**name))),
            &history.flags.0,
            Each(history.arrivals.0.iter().map(micros)),
            Each(
                history
                    .diary
                    .iter()
                    .map(|&Entry { row, joined, change }| (row, joined, change as u8)),
            ),
            Each(history.diary_times.0.iter().map(micros)),
        );
        seal(Kind::Queue, &body)
    }

    fn restore(bytes: &[u8], pace: &Pace) -> Result<Self> {
        if is_format_1(bytes) {
            return unseal(Kind::FirstQueue, bytes, |body| first_queue_from(body, pace));
        }
        unseal(Kind::Queue, bytes, |body| queue_from(body, pace))
    }
}

fn queue_from(body: QueueBody, pace: &Pace) -> Result<Queue> {
    let (day, policy, days, names, flags, arrivals, diary, diary_times) = body;
    let queue = Queue::new(Day(day), Arc::new(policy_from(policy)?))?;
    let [arrivals, diary_times] = [arrivals, diary_times]
        .map(|times| pace.map(times.0, |time| time.map(Time::from_micros).transpose()));
    let diary = pace.map(diary.0, |(row, joined, change)| {
        Ok(Entry { row, joined, change: numbered(&Change::ALL, change, "change")? })
    })?;
    let people = Batch { days: &days.0, names: &[], flags: &flags.0, times: &arrivals? };
    replay(queue, people, names, (&diary, &diary_times?), pace)
}

fn first_queue_from(body: FirstQueueBody, pace: &Pace) -> Result<Queue> {
    let (day, (child, elder), days, names, departures) = body;
    let queue = Queue::new(Day(day), Arc::new(Policy::exercise(child.into(), elder.into())?))?;
    let mut departures =
        pace.map(departures.0, |(row, served, joined)| Ok((joined, row, served)))?;
    pace.sort(&mut departures)?;
    let diary = pace.map(departures, |(joined, row, served)| {
        Ok(Entry { row, joined, change: if served { Change::Served } else { Change::Left } })
    })?;
    replay(queue, Batch { days: &days.0, ..Batch::default() }, names, (&diary, &[]), pace)
}

fn replay(
    mut queue: Queue,
    people: Batch,
    List(names): Names,
    (diary, diary_times): (&[Entry], &[Option<Time>]),
    pace: &Pace,
) -> Result<Queue> {
    let (count, known_flags) = (people.days.len(), queue.policy().flag_names().len() as u32);
    let consistent = names.is_sorted_by(|a, b| a.0 < b.0)
        && names.last().is_none_or(|&(row, _)| (row as usize) < count)
        && people.days.iter().all(|&days| days <= queue.ages().max_days)
        && people.flags.iter().all(|flags| flags.unbounded_shr(known_flags) == 0)
        && people.flags.len().max(people.times.len()) <= count
        && diary_times.len() <= diary.len();
    if !consistent {
        return Err(impossible());
    }
    let mut scratch = [0; BLOCK];
    let mut join_up_to = |queue: &mut Queue, end: usize| {
        if !(queue.joined()..=count).contains(&end) {
            return Err(impossible());
        }
        (queue.joined()..end).step_by(BLOCK).try_for_each(|start| {
            queue.join_many(people.rows(start..end.min(start + BLOCK)), &mut scratch, pace)
        })
    };
    for (at, &Entry { row, joined, change }) in diary.iter().enumerate() {
        join_up_to(&mut queue, joined as usize)?;
        if row >= joined || queue.history.state(row) != change.states().0 {
            return Err(impossible());
        }
        if change == Change::ServedInTurn {
            while !queue.is_caught_up() {
                queue.catch_up()?;
            }
            if queue.next_call() != Some((row, change)) {
                return Err(impossible());
            }
        }
        let time = diary_times.get(at).copied().flatten();
        let time = time.map(|time| queue.time(Moment::Stamp(time, None), queue.clock()));
        queue.apply(row, change, time.transpose()?)?;
        pace.advance(1)?;
    }
    join_up_to(&mut queue, count)?;
    queue.history.names =
        pace.map(names, |(row, name)| Ok((row, shared_str(label(name, "name")?)?)))?;
    Ok(queue)
}
