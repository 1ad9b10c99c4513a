//! A queue in a pickle. It stores what happened, and is rebuilt from that.

use std::sync::Arc;

use super::history::Entry;
use super::stored::{ReadPolicy, numbered, policy_body, policy_from};
use super::{BLOCK, Batch, Change, Cycle, Desk, Flags, Policy, Queue, Row, State};
use crate::calendar::Day;
use crate::clock::{Span, Time};
use crate::error::{Error, Result, refusal};
use crate::memory::shared_str;
use crate::pace::Pace;
use crate::ranked::InOrder;
use crate::stored::{Each, Label, List, Storable, format_of, seal, unseal};
use crate::text::label;

fn impossible() -> Error {
    refusal!("its history is impossible")
}

/// Microseconds since 1970.
type Times = List<Option<f64>>;
type Names<'a> = List<(Row, &'a str)>;

/// In format 2 a queue holds, in this order:
/// - the service day, in days since 1970, and the policy;
/// - by row, the ages in days, the names, the flags on joining and the times of arrival;
/// - for each change, its row, how many had joined by then, and its kind;
/// - the times of the changes.
///
/// The lists of flags and of times may end early.
type Format2QueueBody<'a> =
    (i64, ReadPolicy<'a>, List<u16>, Names<'a>, List<Flags>, Times, List<(Row, u32, u8)>, Times);

/// Format 3 holds all that, and then:
/// - the new flags of each update;
/// - for each call to a desk, its index among the changes, and the desk's number or else its name;
/// - the turn at which the cycle of calls started;
/// - how many of the first changes came from format 1, in no known order.
type Format3QueueBody<'a> = (Format2QueueBody<'a>, List<Flags>, List<DeskBody<'a>>, u32, usize);
type DeskBody<'a> = (usize, Option<i64>, Option<&'a str>);

/// Format 4 adds the times' offset from UTC in microseconds, if they have a zone.
type QueueBody<'a> = (Format3QueueBody<'a>, Option<i64>);

/// In format 1 it holds the day, the two thresholds, the ages, the names and the departures. Those
/// are in order of row, and each is a row, whether it was served, and how many had joined by then.
type Format1QueueBody<'a> = (i64, (u8, u8), List<u16>, Names<'a>, List<(Row, bool, u32)>);

impl Storable for Queue {
    fn store(&self) -> Result<Vec<u8>> {
        let history = &self.opened()?.history;
        let micros = |time: &Option<Time>| time.map(Time::micros);
        let entry_body = |&Entry { row, joined, change }: &Entry| (row, joined, change as u8);
        let as_in_format_2 = (
            self.ages().day().0,
            policy_body(self.policy()),
            &history.days,
            Each(history.names.iter().map(|(row, name)| (row, &**name))),
            Each(history.flags.iter()),
            Each(history.arrivals.cells.iter().map(micros)),
            Each(history.diary.iter().map(entry_body)),
            Each(history.diary_times.cells.iter().map(micros)),
        );
        let desks = Each(history.desks.iter().map(desk_body));
        let first_turn = self.first_cycle.map_or(0, Cycle::turn);
        let as_in_format_3 =
            (as_in_format_2, &history.updates, desks, first_turn, history.unordered);
        seal(Label::QUEUE, &(as_in_format_3, self.zone.map(|offset| offset.micros() as i64)))
    }

    fn restore(bytes: &[u8], pace: &Pace) -> Result<Self> {
        match format_of(bytes) {
            Some(1) => unseal(Label::FORMAT_1_QUEUE, bytes, |body| format_1_queue_from(body, pace)),
            Some(2) => unseal(Label::FORMAT_2_QUEUE, bytes, |body| {
                queue_from(((body, List(Vec::new()), List(Vec::new()), 0, 0), None), pace)
            }),
            Some(3) => unseal(Label::FORMAT_3_QUEUE, bytes, |body| queue_from((body, None), pace)),
            _ => unseal(Label::QUEUE, bytes, |body| queue_from(body, pace)),
        }
    }
}

fn desk_body((entry, desk): &(usize, Desk)) -> DeskBody<'_> {
    match desk {
        Desk::Number(number) => (*entry, Some(*number), None),
        Desk::Name(name) => (*entry, None, Some(name)),
    }
}

fn desk_from(body: DeskBody) -> Result<(usize, Desk)> {
    match body {
        (entry, Some(number), None) => Ok((entry, Desk::Number(number))),
        (entry, None, Some(name)) => Ok((entry, Desk::Name(shared_str(label(name, "desk")?)?))),
        _ => Err(impossible()),
    }
}

fn times_from(List(times): Times, pace: &Pace) -> Result<Vec<Option<Time>>> {
    pace.map(times, |time| time.map(Time::from_micros).transpose())
}

fn queue_from(body: QueueBody, pace: &Pace) -> Result<Queue> {
    let ((as_in_format_2, List(updates), List(desks), first_turn, unordered), zone) = body;
    let (day, policy, List(days), List(names), List(flags), arrivals, List(diary), diary_times) =
        as_in_format_2;
    let mut queue = Queue::new(Day(day), Arc::new(policy_from(policy)?))?;
    if first_turn > 0 {
        queue.start_at_turn(first_turn)?;
    }
    let desks = pace.map(desks, desk_from)?;
    let diary = pace.map(diary, |(row, joined, change)| {
        Ok(Entry { row, joined, change: numbered(&Change::ALL, change, "change")? })
    })?;
    let arrivals = times_from(arrivals, pace)?;
    let diary_times = times_from(diary_times, pace)?;
    let zone = zone.map(|micros| Span::of(0, micros));
    let people = Batch { days: &days, names: &[], flags: &flags, times: &arrivals, zone };
    StoredHistory { people, names, diary, diary_times, updates, desks, unordered }
        .rebuild(queue, pace)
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
    let unordered = diary.len();
    StoredHistory { people, names, diary, unordered, ..StoredHistory::default() }
        .rebuild(queue, pace)
}

/// What a pickle says happened to a queue. None of it is trusted.
#[derive(Default)]
struct StoredHistory<'a> {
    /// Everyone who joined, without their names.
    people: Batch<'a>,
    names: Vec<(Row, &'a str)>,
    diary: Vec<Entry>,
    diary_times: Vec<Option<Time>>,
    updates: Vec<Flags>,
    desks: Vec<(usize, Desk)>,
    unordered: usize,
}

impl StoredHistory<'_> {
    /// Makes it all happen again to an empty queue, and refuses whatever could not have happened.
    fn rebuild(self, mut queue: Queue, pace: &Pace) -> Result<Queue> {
        if !self.columns_fit(&queue) {
            return Err(impossible());
        }
        let mut scratch = [0; BLOCK];
        let mut updates = self.updates.iter();
        for (index, &Entry { row, joined, change }) in self.diary.iter().enumerate() {
            self.join_up_to(joined as usize, &mut queue, &mut scratch, pace)?;
            if !is_possible(&mut queue, row, change)? {
                return Err(impossible());
            }
            let time = match self.diary_times.get(index) {
                Some(&Some(time)) => Some(queue.checked_time(time, queue.clock())?),
                _ => None,
            };
            if change == Change::Updated {
                let &flags = updates.next().ok_or_else(impossible)?;
                queue.update(row, queue.with_flags(row, flags)?, time)?;
            } else {
                queue.apply(row, change, time)?;
            }
            pace.advance(1)?;
        }
        self.join_up_to(self.people.days.len(), &mut queue, &mut scratch, pace)?;
        if updates.next().is_some() {
            return Err(impossible());
        }
        queue.history.desks = self.desks;
        queue.history.unordered = self.unordered;
        queue.history.names =
            pace.map(self.names, |(row, name)| Ok((row, shared_str(label(name, "name")?)?)))?;
        Ok(queue)
    }

    /// Whether the columns agree with each other, and with the queue's day and policy.
    fn columns_fit(&self, queue: &Queue) -> bool {
        let Batch { days, flags, times, .. } = self.people;
        let known_flags = queue.policy().flag_names().len() as u32;
        let is_call = |&(index, _): &(usize, Desk)| {
            self.diary.get(index).is_some_and(|entry| entry.change.after() == State::Served)
        };
        self.names.is_sorted_by(|(row, _), (next, _)| row < next)
            && self.names.last().is_none_or(|&(row, _)| (row as usize) < days.len())
            && days.iter().all(|&age| age <= queue.ages().max_days)
            && flags.iter().chain(&self.updates).all(|set| set.unbounded_shr(known_flags) == 0)
            && flags.len() <= days.len()
            && times.len() <= days.len()
            && self.diary_times.len() <= self.diary.len()
            && self.unordered <= self.diary.len()
            && self.desks.is_sorted_by(|(index, _), (next, _)| index < next)
            && self.desks.iter().all(is_call)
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
