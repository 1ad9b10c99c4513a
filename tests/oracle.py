"""The three rules, written to be obviously right and nothing else."""

from bisect import bisect_right, insort

GROUPS = ("child", "elder", "general")


def headline(events):
    cause, deaths, _ = max(events, key=lambda event: event[2])
    return f"{deaths} {'pessoa morreu' if deaths == 1 else 'pessoas morreram'} por {cause}!!"


def boarding_order(people):
    def key(person):
        _, sex, age, doctor, programmer = person
        return sex != "F", age > 12, not doctor, not programmer, age

    return sorted(people, key=key)


def age(born, day):
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


def group(born, day, child_max_age=6, elder_min_age=65):
    if age(born, day) <= child_max_age:
        return "child"
    return "elder" if age(born, day) >= elder_min_age else "general"


def priority(born, day, **thresholds):
    name, days = group(born, day, **thresholds), (day - born).days
    return GROUPS.index(name), days if name == "child" else -days


def ranks(day, births, **thresholds):
    waiting, ahead = [], []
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


def placing(policy, years, days, flags):
    """A person's group, by its place, and their order within it; None if they match none."""
    for place, rule in enumerate(policy.groups):
        low, high = rule.min_age, rule.max_age
        if low is None and high is None:
            by_age = not rule.flags
        else:
            by_age = (low or 0) <= years <= (150 if high is None else high)
        if by_age or set(flags) & set(rule.flags):
            return place, {"arrival": 0, "oldest": -days, "youngest": days}[rule.order]
    return None


def next_call(policy, waiting, turn):
    """Of (group, order, arrival, ...) tuples: who is next, and the cycle's turn after that."""
    if not policy.alternation:
        return min(waiting), turn
    upper, lower = policy.alternation
    side = [each for each in waiting if (each[0] < len(policy.groups) - 1) == (turn < upper)]
    return (min(side), (turn + 1) % (upper + lower)) if side else (min(waiting), turn)


def call_order(policy, waiting, turn):
    last, order = len(policy.groups) - 1, []
    sides = [
        sorted((each for each in waiting if (each[0] == last) == is_last), reverse=True)
        for is_last in (False, True)
    ]
    while fronts := [side[-1] for side in sides if side]:
        person, turn = next_call(policy, fronts, turn)
        order.append(sides[person[0] == last].pop())
    return order


def replay(policy, people, desks):
    """Minute by minute. `people` are (arrival, service, patience, placing), and `desks` maps a
    minute of the day to a number. Returns each one's outcome and the minute their wait ended."""
    results, waiting, busy, turn = {}, [], [], 0
    closing = max(desks) if desks[max(desks)] == 0 else None
    arriving = {}
    for row, (arrival, _, _, place) in enumerate(people):
        arriving.setdefault(arrival, []).append((*place, arrival, row))
    now = -1
    while len(results) < len(people):
        now += 1
        if closing == 1440 and now % 1440 == 0:
            results |= {person[-1]: ("unserved", now) for person in waiting}
            waiting = []
        waiting += arriving.get(now, [])
        if not waiting:
            continue
        if closing is not None and now % 1440 >= closing:
            results |= {person[-1]: ("unserved", now) for person in waiting}
            waiting = []
        started = [start for start in desks if start <= now % 1440]
        open_desks = desks[max(started)] if started else 0
        while waiting and sum(end > now for end in busy) < open_desks:
            person, turn = next_call(policy, waiting, turn)
            waiting.remove(person)
            busy.append(now + people[person[-1]][1])
            results[person[-1]] = "served", now
        for person in list(waiting):
            arrival, _, patience, _ = people[person[-1]]
            if patience is not None and now >= arrival + patience:
                waiting.remove(person)
                results[person[-1]] = "left", now
    return [results[row] for row in range(len(people))]
