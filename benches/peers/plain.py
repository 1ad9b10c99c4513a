"""The peers in Python, with acl-cpp-python, sortedcontainers or only the standard library.

They are written for speed: methods are looked up before a loop, and a key and a ticket's number
share one integer, `key << 32 | number`, which sorts faster than a tuple.
"""

import heapq
from bisect import bisect_right
from collections.abc import Sequence
from datetime import date
from math import inf
from operator import itemgetter

from acl_cpp.fenwicktree import fenwick_tree
from inputs import CHILD_DAYS, DAY, KEYS
from sortedcontainers import SortedList


def acl_joins(births: Sequence[date]) -> list[int]:
    tree = fenwick_tree(KEYS)
    count, add = tree.sum, tree.add
    today, last, child_days = DAY.toordinal(), KEYS - 1, CHILD_DAYS
    ahead = []
    for born in births:
        old = today - born.toordinal()
        key = old if old < child_days else last - old
        ahead.append(count(0, key + 1))
        add(key, 1)
    return ahead


def _keys(births: Sequence[date]) -> list[int]:
    """The lowest is served first: children from the youngest, then the rest from the oldest."""
    today, last, child_days = DAY.toordinal(), KEYS - 1, CHILD_DAYS
    return [
        old if (old := today - born.toordinal()) < child_days else last - old for born in births
    ]


def sorted_list_joins(births: Sequence[date]) -> list[int]:
    waiting = SortedList()
    count, add = waiting.bisect_right, waiting.add
    ahead = []
    for key in _keys(births):
        ahead.append(count(key))
        add(key)
    return ahead


def mix(births: Sequence[date]) -> list[int]:
    return _mix(_keys(births))


def brazil_mix(people: Sequence[tuple[date, list[str] | None]]) -> list[int]:
    eighty, sixty = DAY.replace(year=DAY.year - 80), DAY.replace(year=DAY.year - 60)
    by_flag = {"pregnant": 1, "disability": 1, "blood_donor": 2}
    keys = []
    for born, flags in people:
        if born <= eighty:
            keys.append(0)
        elif born <= sixty:
            keys.append(1)
        elif flags:
            keys.append(min(map(by_flag.get, flags)))
        else:
            keys.append(3)
    return _mix(keys)


def _mix(keys: list[int]) -> list[int]:
    """Everyone joins a SortedList. For each four who do, one is served and one may leave."""
    waiting = SortedList()
    entries, results = [], []
    for number, key in enumerate(keys, 1):
        entry = key << 32 | number
        entries.append(entry)
        results.append(waiting.bisect_left(entry))
        waiting.add(entry)
        if number % 4 == 0:
            results.append(waiting.pop(0) & 0xFFFFFFFF)
        elif number % 4 == 2:
            waiting.discard(entries[number // 2 - 1])
    return results


def lifeboat_solve(text: bytes) -> str:
    people = []
    for line in text.decode().splitlines():
        name, sex, age, doctor, programmer = line.split(";")
        years = int(age)
        # One bit for each criterion that the person does not meet, and then the age.
        key = (sex != "F") * 8 + (years > 12) * 4 + (doctor != "S") * 2 + (programmer != "S")
        people.append((key * 256 + years, name.strip()))
    people.sort(key=itemgetter(0))
    return "".join([f"{position} {name}\n" for position, (_, name) in enumerate(people, 1)])


def sbc_solve(text: bytes) -> str:
    lines = iter(text.decode().splitlines())
    headlines = []
    for count in lines:
        highest = -1
        for _ in range(int(count)):
            cause = next(lines)
            deaths, shock = next(lines).split()
            shock = int(shock)
            if shock > highest:
                highest, best, dead = shock, cause, deaths
        verb = "pessoa morreu" if dead == "1" else "pessoas morreram"
        headlines.append(f"{dead} {verb} por {best}!!\n")
    return "".join(headlines)


def queue_table(births: Sequence[date]) -> dict[str, list]:
    """The columns of `to_dict()`, for a queue in which everyone still waits."""
    keys, ahead = _keys(births), sorted_list_joins(births)
    position = [0] * len(keys)
    for place, row in enumerate(sorted(range(len(keys)), key=keys.__getitem__)):
        position[row] = place
    today = DAY.month, DAY.day
    ages = [DAY.year - born.year - (today < (born.month, born.day)) for born in births]
    return {
        "number": list(range(1, len(keys) + 1)),
        "name": [None] * len(keys),
        "born": list(births),
        "age": ages,
        "group": ["child" if age <= 6 else "elder" if age >= 65 else "general" for age in ages],
        "ahead": ahead,
        "overtaken": [now - then for now, then in zip(position, ahead, strict=True)],
        "state": ["waiting"] * len(keys),
        "position": position,
    }


def queue_statistics(births: Sequence[date]) -> dict[str, tuple]:
    table = queue_table(births)
    groups = {"child": [], "elder": [], "general": []}
    columns = table["group"], table["age"], table["ahead"], table["overtaken"]
    for group, *row in zip(*columns, strict=True):
        groups[group].append(row)
    figures = {}
    for group, rows in groups.items():
        ages, ahead, overtaken = zip(*rows, strict=True)
        count = len(rows)
        figures[group] = (
            count,
            sum(ages) / count,
            sum(ahead) / count,
            max(ahead),
            sum(overtaken) / count,
            max(overtaken),
        )
    return figures


def heapq_waits(
    births: Sequence[date], arrivals: list[float], service: list[float], desks: int
) -> list[float]:
    people = len(births)
    keys = _keys(births)
    order = sorted(range(people), key=arrivals.__getitem__)
    free = [0.0] * desks  # a heap of the times at which the desks become free
    waiting = []
    waits = [0.0] * people
    joined = 0
    now = 0.0
    for _ in range(people):
        now = max(now, free[0]) if waiting else max(free[0], arrivals[order[joined]])
        while joined < people and arrivals[order[joined]] <= now:
            heapq.heappush(waiting, (keys[order[joined]], joined))
            joined += 1
        row = order[heapq.heappop(waiting)[1]]
        waits[row] = now - arrivals[row]
        heapq.heapreplace(free, now + service[row])
    return waits


def heapq_replay(
    arrivals: list[float],
    service: list[float],
    groups: list[int],
    shifts: dict[int, int],
    patience: float,
) -> list[float | None]:
    """Each one's wait, or None for those who gave up. The queue carries over from day to day.

    Arrivals are minutes from a midnight, in order. `shifts` gives the desks from each minute of
    the day on, starting at 0.
    """
    push, pop = heapq.heappush, heapq.heappop
    people = len(arrivals)
    starts, desks = [*shifts, 1440], list(shifts.values())
    waiting = []
    busy = []  # a heap of the times at which services end
    waits = [None] * people
    came = open_desks = 0
    now = next_shift = 0.0
    while came < people or waiting:
        if waiting:
            next_free = busy[0] if busy else inf
            now = min(next_shift, next_free)
        else:
            now = max(now, arrivals[came])
        if now >= next_shift:
            day, minute = divmod(now, 1440)
            shift = bisect_right(starts, minute)
            open_desks = desks[shift - 1]
            next_shift = day * 1440 + starts[shift]
        while came < people and arrivals[came] <= now:
            push(waiting, groups[came] << 32 | came)
            came += 1
        while busy and busy[0] <= now:
            pop(busy)
        while waiting and len(busy) < open_desks:
            row = pop(waiting) & 0xFFFFFFFF
            wait = now - arrivals[row]
            if wait <= patience:
                waits[row] = wait
                push(busy, now + service[row])
    return waits
