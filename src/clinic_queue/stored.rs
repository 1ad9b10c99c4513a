//! Policies, tickets and queues in a pickle. A queue stores what happened and is rebuilt from it.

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

/// The item that a stored number stands for.
fn numbered<T: Copy>(all: &[T], number: u8, what: &str) -> Result<T> {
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
    let groups = policy.groups().iter().map(group_body).collect();
    (groups, policy.cycle().map(|cycle| cycle.calls()))
}

fn policy_from((List(groups), calls): ReadPolicy) -> Result<Policy> {
    let policy = Policy::new(Pace::uninterrupted().map(groups, group_from)?)?;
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
        unseal(Kind::Format1Ticket, bytes, |(number, name, born, age, group, ahead)| {
            let group = numbered(&Policy::STATEMENT_GROUPS, group, "group")?;
            ticket_from((number, name, born, age, group, ahead))
        })
    }
}

/// Microseconds since 1970.
type Times = List<Option<f64>>;
type Names<'a> = List<(Row, &'a str)>;

/// A queue holds, in this order:
/// - the service day, in days since 1970, and the policy;
/// - by row, the ages in days, the names, the flags and the times of arrival;
/// - for each change, its row, how many had joined by then, and its kind;
/// - the times of the changes.
///
/// The lists of flags and of times may end early.
type QueueBody<'a> =
    (i64, ReadPolicy<'a>, List<u16>, Names<'a>, List<Flags>, Times, List<(Row, u32, u8)>, Times);

/// In format 1 it holds the day, the two thresholds, the ages, the names and the departures. Those
/// are in order of row, and each is a row, whether it was served, and how many had joined by then.
type Format1QueueBody<'a> = (i64, (u8, u8), List<u16>, Names<'a>, List<(Row, bool, u32)>);

impl Storable for Queue {
    fn store(&self) -> Result<Vec<u8>> {
        let history = &self.history;
        let micros = |time: &Option<Time>| time.map(Time::micros);
        let entry_body = |&Entry { row, joined, change }: &Entry| (row, joined, change as u8);
        let body = (
            self.ages().day().0,
            policy_body(self.policy()),
            &history.days,
            Each(history.names.iter().map(|(row, name)| (row, &**name))),
            &history.flags.cells,
            Each(history.arrivals.cells.iter().map(micros)),
            Each(history.diary.iter().map(entry_body)),
            Each(history.diary_times.cells.iter().map(micros)),
        );
        seal(Kind::Queue, &body)
    }

    fn restore(bytes: &[u8], pace: &Pace) -> Result<Self> {
        if is_format_1(bytes) {
            return unseal(Kind::Format1Queue, bytes, |body| format_1_queue_from(body, pace));
        }
        unseal(Kind::Queue, bytes, |body| queue_from(body, pace))
    }
}

fn times_from(List(times): Times, pace: &Pace) -> Result<Vec<Option<Time>>> {
    pace.map(times, |time| time.map(Time::from_micros).transpose())
}

fn queue_from(body: QueueBody, pace: &Pace) -> Result<Queue> {
    let (day, policy, List(days), List(names), List(flags), arrivals, List(diary), diary_times) =
        body;
    let queue = Queue::new(Day(day), Arc::new(policy_from(policy)?))?;
    let diary = pace.map(diary, |(row, joined, change)| {
        Ok(Entry { row, joined, change: numbered(&Change::ALL, change, "change")? })
    })?;
    let arrivals = times_from(arrivals, pace)?;
    let diary_times = times_from(diary_times, pace)?;
    let people = Batch { days: &days, names: &[], flags: &flags, times: &arrivals };
    StoredHistory { people, names, diary, diary_times }.rebuild(queue, pace)
}

fn format_1_queue_from(body: Format1QueueBody, pace: &Pace) -> Result<Queue> {
    let (day, (child, elder), List(days), List(names), List(departures)) = body;
    let queue = Queue::new(Day(day), Arc::new(Policy::exercise(child.into(), elder.into())?))?;
    // How many had joined by then is all that this format says of when someone went.
    let mut departures = pace.map(departures, |(row, served, joined)| Ok((joined, row, served)))?;
    pace.sort(&mut departures)?;
    let diary = pace.map(departures, |(joined, row, served)| {
        Ok(Entry { row, joined, change: if served { Change::Served } else { Change::Left } })
    })?;
    let people = Batch { days: &days, ..Batch::default() };
    StoredHistory { people, names, diary, diary_times: Vec::new() }.rebuild(queue, pace)
}

/// What a pickle says happened to a queue. None of it is trusted.
struct StoredHistory<'a> {
    /// Everyone who joined, without their names.
    people: Batch<'a>,
    names: Vec<(Row, &'a str)>,
    diary: Vec<Entry>,
    diary_times: Vec<Option<Time>>,
}

impl StoredHistory<'_> {
    /// Makes it all happen again to an empty queue, and refuses whatever could not have happened.
    fn rebuild(self, mut queue: Queue, pace: &Pace) -> Result<Queue> {
        if !self.columns_fit(&queue) {
            return Err(impossible());
        }
        let mut scratch = [0; BLOCK];
        for (index, &Entry { row, joined, change }) in self.diary.iter().enumerate() {
            self.join_up_to(joined as usize, &mut queue, &mut scratch, pace)?;
            if !is_possible(&mut queue, row, change)? {
                return Err(impossible());
            }
            let time = match self.diary_times.get(index) {
                Some(&Some(time)) => Some(queue.time(Moment::Stamp(time, None), queue.clock())?),
                _ => None,
            };
            queue.apply(row, change, time)?;
            pace.advance(1)?;
        }
        self.join_up_to(self.people.days.len(), &mut queue, &mut scratch, pace)?;
        queue.history.names =
            pace.map(self.names, |(row, name)| Ok((row, shared_str(label(name, "name")?)?)))?;
        Ok(queue)
    }

    /// Whether the columns agree with each other, and with the queue's day and policy.
    fn columns_fit(&self, queue: &Queue) -> bool {
        let Batch { days, flags, times, .. } = self.people;
        let known_flags = queue.policy().flag_names().len() as u32;
        self.names.is_sorted_by(|(row, _), (next, _)| row < next)
            && self.names.last().is_none_or(|&(row, _)| (row as usize) < days.len())
            && days.iter().all(|&age| age <= queue.ages().max_days)
            && flags.iter().all(|set| set.unbounded_shr(known_flags) == 0)
            && flags.len() <= days.len()
            && times.len() <= days.len()
            && self.diary_times.len() <= self.diary.len()
    }

    /// Joins people until `end` have joined. `scratch` takes the counts that nobody needs here.
    fn join_up_to(
        &self,
        end: usize,
        queue: &mut Queue,
        scratch: &mut [i64; BLOCK],
        pace: &Pace,
    ) -> Result<()> {
        if end < queue.joined() || end > self.people.days.len() {
            return Err(impossible());
        }
        for start in (queue.joined()..end).step_by(BLOCK) {
            let block = self.people.rows(start..end.min(start + BLOCK));
            queue.join_many(block, scratch, pace)?;
        }
        Ok(())
    }
}

/// Whether that change could be the next thing to happen to the queue.
fn is_possible(queue: &mut Queue, row: Row, change: Change) -> Result<bool> {
    if row as usize >= queue.joined() || queue.history.state(row) != change.before() {
        return Ok(false);
    }
    if change != Change::ServedInTurn {
        return Ok(true);
    }
    while !queue.is_caught_up() {
        queue.catch_up()?;
    }
    Ok(queue.next_call() == Some((row, change)))
}
