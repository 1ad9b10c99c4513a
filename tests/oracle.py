"""The three rules, written to be obviously right and nothing else."""

from bisect import bisect_right, insort
from typing import NamedTuple

GROUPS = ("child", "elder", "general")
MINUTES_IN_A_DAY = 1440


def headline(events):
    cause, deaths, _ = max(events, key=lambda event: event[2])
    return f"{deaths} {'pessoa morreu' if deaths == 1 else 'pessoas morreram'} por {cause}!!"


def boarding_order(people):
    def key(person):
        _, sex, age, doctor, programmer = person
        return sex != "F", age > 12, not doctor, not programmer, age

    return sorted(people, key=key)


def age(born, day):
    years = day.year - born.year
    had_birthday = (day.month, day.day) >= (born.month, born.day)
    return years if had_birthday else years - 1


def group(born, day, child_max_age=6, elder_min_age=65):
    if age(born, day) <= child_max_age:
        return "child"
    return "elder" if age(born, day) >= elder_min_age else "general"


def priority(born, day, **thresholds):
    name = group(born, day, **thresholds)
    days = (day - born).days
    return GROUPS.index(name), days if name == "child" else -days


def ranks(day, births, **thresholds):
    waiting = []
    ahead = []
    for born in births:
        key = priority(born, day, **thresholds)
        ahead.append(bisect_right(waiting, key))
        insort(waiting, key)
    return ahead


def sbc_output(cases):
    return "".join(f"{headline(events)}\n" for events in cases)


def lifeboat_output(people):
    return "".join(f"{i} {person[0]}\n" for i, person in enumerate(boarding_order(people), 1))


def clinic_output(day, people):
    ahead = ranks(day, [born for _, born in people])
    asked = [count for (asks, _), count in zip(people, ahead, strict=True) if asks]
    return "".join(f"#{i}: {count}\n" for i, count in enumerate(asked, 1))


class Entry(NamedTuple):
    """Someone who waits. Entries sort in the order of service, alternation aside."""

    group: int
    within_group: int
    arrival: int
    row: int


def placing(policy, years, days, flags):
    """Return the place of a person's group and their order within it, or None if none matches."""
    for place, rule in enumerate(policy.groups):
        if matches(rule, years, flags):
            return place, {"arrival": 0, "oldest": -days, "youngest": days}[rule.order]
    return None


def matches(rule, years, flags):
    if any(flag in rule.flags for flag in flags):
        return True
    if rule.min_age is None and rule.max_age is None:
        return not rule.flags
    is_too_young = rule.min_age is not None and years < rule.min_age
    is_too_old = rule.max_age is not None and years > rule.max_age
    return not is_too_young and not is_too_old


def call_order(policy, waiting, turn):
    """Yield each entry as it is called, with the turn that the cycle of calls is then at."""
    if not policy.alternation:
        for entry in sorted(waiting):
            yield entry, turn
        return
    upper_calls, lower_calls = policy.alternation
    last_group = len(policy.groups) - 1
    upper = sorted(entry for entry in waiting if entry.group < last_group)
    lower = sorted(entry for entry in waiting if entry.group == last_group)
    while upper or lower:
        due, other = (upper, lower) if turn < upper_calls else (lower, upper)
        if due:
            turn = (turn + 1) % (upper_calls + lower_calls)
            yield due.pop(0), turn
        else:
            yield other.pop(0), turn


def next_call(policy, waiting, turn):
    return next(call_order(policy, waiting, turn))


class Visitor(NamedTuple):
    """Times are whole minutes."""

    arrival: int
    service: int
    patience: int | None
    placing: tuple[int, int]


def replay(policy, people, plan_of_day, step=1, pause=0, extra=None):
    """Return each visitor's outcome and the minute at which their wait ended.

    `plan_of_day` gives, for a day from 0, a dict from minutes of that day to numbers of desks.
    `extra` is one more such dict. The clock moves `step` minutes at a time, of which every time
    that is given must be a multiple.
    """

    def desks_at(plan, minute):
        started = [start for start in plan if start <= minute]
        return plan[max(started)] if started else 0

    def closing_of(day):
        plan = plan_of_day(day)
        return max(plan) if plan[max(plan)] == 0 else None

    def stays_open_into(day):
        last_minute = MINUTES_IN_A_DAY - 1
        return open_at(day - 1, last_minute) > 0 and open_at(day, 0) > 0

    def open_at(day, minute):
        desks = desks_at(plan_of_day(day), minute)
        return desks + desks_at(extra, minute) if desks and extra else desks

    arriving = {}
    for row, person in enumerate(people):
        arriving.setdefault(person.arrival, []).append(Entry(*person.placing, person.arrival, row))
    results = {}
    waiting = []
    ends_of_service = []
    turn = 0
    now = -step

    def end_wait(entry, outcome):
        waiting.remove(entry)
        results[entry.row] = outcome, now

    def close():
        for entry in list(waiting):
            end_wait(entry, "unserved")

    while len(results) < len(people):
        now += step
        day, minute = divmod(now, MINUTES_IN_A_DAY)
        if minute == 0 and closing_of(day - 1) == MINUTES_IN_A_DAY and not stays_open_into(day):
            close()
        waiting += arriving.get(now, [])
        if not waiting:
            continue
        closing = closing_of(day)
        if closing is not None and minute >= closing:
            close()
        open_desks = open_at(day, minute)
        while waiting and sum(end > now for end in ends_of_service) < open_desks:
            entry, turn = next_call(policy, waiting, turn)
            ends_of_service.append(now + people[entry.row].service + pause)
            end_wait(entry, "served")
        for entry in list(waiting):
            patience = people[entry.row].patience
            if patience is not None and now >= entry.arrival + patience:
                end_wait(entry, "left")
    return [results[row] for row in range(len(people))]
