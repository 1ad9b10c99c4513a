"""The peers in Python, with acl-cpp-python, sortedcontainers or only the standard library."""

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
    tree, today, last = fenwick_tree(KEYS), DAY.toordinal(), KEYS - 1
    count, add, child_days, ahead = tree.sum, tree.add, CHILD_DAYS, []
    for born in births:
        old = today - born.toordinal()
        key = old if old < child_days else last - old
        ahead.append(count(0, key + 1))
        add(key, 1)
    return ahead


def _keys(births: Sequence[date]) -> list[int]:
    today, last, child_days = DAY.toordinal(), KEYS - 1, CHILD_DAYS
    return [
        old if (old := today - born.toordinal()) < child_days else last - old for born in births
    ]


def sorted_list_joins(births: Sequence[date]) -> list[int]:
    waiting, ahead = SortedList(), []
    count, add = waiting.bisect_right, waiting.add
    for key in _keys(births):
        ahead.append(count(key))
        add(key)
    return ahead


def sorted_list_mix(births: Sequence[date]) -> list[int]:
    return _mix(_keys(births))


def sorted_list_brazil(people: Sequence[tuple[date, list[str] | None]]) -> list[int]:
    eighty, sixty = DAY.replace(year=DAY.year - 80), DAY.replace(year=DAY.year - 60)
    by_flag = {"pregnant": 1, "disability": 1, "blood_donor": 2}
    return _mix(
        [
            0
            if born <= eighty
            else 1
            if born <= sixty
            else min(map(by_flag.get, flags))
            if flags
            else 3
            for born, flags in people
        ]
    )


def _mix(keys: list[int]) -> list[int]:
    """Everyone joins; of each four, one leaves later and one turn is served."""
    waiting, entries, results = SortedList(), [], []
    for number, key in enumerate(keys, 1):
        entries.append(entry := key << 32 | number)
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
        key = (sex != "F") * 8 + (years > 12) * 4 + (doctor != "S") * 2 + (programmer != "S")
        people.append((key * 256 + years, name.strip()))
    people.sort(key=itemgetter(0))
    return "".join([f"{position} {name}\n" for position, (_, name) in enumerate(people, 1)])


def sbc_solve(text: bytes) -> str:
    lines, headlines = iter(text.decode().splitlines()), []
    for count in lines:
        highest = -1
        for _ in range(int(count)):
            cause = next(lines)
            deaths, shock = next(lines).split()
            if (shock := int(shock)) > highest:
                highest, best, dead = shock, cause, deaths
        verb = "pessoa morreu" if dead == "1" else "pessoas morreram"
        headlines.append(f"{dead} {verb} por {best}!!\n")
    return "".join(headlines)


def queue_table(births: Sequence[date]) -> dict[str, list]:
    """For a queue in which everyone still waits."""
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
    table, groups = queue_table(births), {"child": [], "elder": [], "general": []}
    for group, *row in zip(*itemgetter("group", "age", "ahead", "overtaken")(table), strict=True):
        groups[group].append(row)
    figures = {}
    for group, rows in groups.items():
        (ages, ahead, overtaken), n = zip(*rows, strict=True), len(rows)
        figures[group] = (
            n,
            sum(ages) / n,
            sum(ahead) / n,
            max(ahead),
            sum(overtaken) / n,
            max(overtaken),
        )
    return figures


def heapq_waits(
    births: Sequence[date], arrivals: list[float], service: list[float], desks: int
) -> list[float]:
    keys, order = _keys(births), sorted(range(len(births)), key=arrivals.__getitem__)
    free, waiting, waits = [0.0] * desks, [], [0.0] * len(births)
    joined, now, people = 0, 0.0, len(births)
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
    """Minutes from a midnight, in order. `shifts` starts at 0, and the queue carries over."""
    starts, desks = [*shifts, 1440], list(shifts.values())
    waiting, busy, waits = [], [], [None] * len(arrivals)
    push, pop, came, people = heapq.heappush, heapq.heappop, 0, len(arrivals)
    now, change, open_desks = 0.0, 0.0, 0
    while came < people or waiting:
        now = min(change, busy[0] if busy else inf) if waiting else max(now, arrivals[came])
        if now >= change:
            midnight, minute = divmod(now, 1440)
            shift = bisect_right(starts, minute)
            open_desks, change = desks[shift - 1], midnight * 1440 + starts[shift]
        while came < people and arrivals[came] <= now:
            push(waiting, groups[came] << 32 | came)
            came += 1
        while busy and busy[0] <= now:
            pop(busy)
        while waiting and len(busy) < open_desks:
            row = pop(waiting) & 0xFFFFFFFF
            if (wait := now - arrivals[row]) <= patience:
                waits[row] = wait
                push(busy, now + service[row])
    return waits
