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
