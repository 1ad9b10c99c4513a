"""Shared by the tests: the case files, strategies, and the exercises' input formats."""

import os
import pickle
import subprocess
import sys
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st

import suavez
from suavez import Group, InputError, Policy

CASES = Path(__file__).parent / "cases"
PROBLEMS = ("sbc", "lifeboat", "clinic_queue")
DAY = date(2018, 10, 10)

fewer_examples = settings(max_examples=40)
"""For a test whose examples are long lists, or that tries many things with each."""
labels = st.text("abcXYZ éãç,'\"-7", min_size=1, max_size=12).map(str.strip).filter(bool)
events = st.tuples(labels, st.sampled_from([0, 1, 2, 11, 3_100_000]), st.integers(1, 5))
news_cases = st.lists(st.lists(events, min_size=1, max_size=5), max_size=4)
ages = st.integers(11, 14) | st.integers(0, 150)
people = st.tuples(labels, st.sampled_from("FM"), ages, st.booleans(), st.booleans())
days = st.dates(date(1900, 1, 1), date(2200, 1, 1)) | st.sampled_from(
    [date(2019, 2, 28), date(2019, 3, 1), date(2020, 2, 29), date(2020, 1, 1)]
)


AGES_IN_DAYS = [(0, 3), (2554, 2559), (23_739, 23_743), (0, 54_780)]
"""Ranges that crowd people around birth, the seventh birthday and the sixty-fifth; then any age."""
ages_in_days = st.one_of(st.integers(low, high) for low, high in AGES_IN_DAYS)


@st.composite
def clinics(draw):
    """Draw a service day, and for each person whether they ask and their birth date."""
    day = draw(days)
    rows = draw(st.lists(st.tuples(st.booleans(), ages_in_days)))
    return day, [(asks, day - timedelta(age)) for asks, age in rows]


def days_before(counts):
    """The dates that lie so many days before DAY."""
    return np.datetime64(DAY) - counts.astype("m8[D]")


def random_birth(rng, day):
    low, high = rng.choice(AGES_IN_DAYS)
    return day - timedelta(rng.randint(low, high))


FLAGS = ("pregnant", "autism", "blood_donor")
PRESETS = [Policy.exercise(), Policy.exercise(0, 1), Policy.brazil(), Policy.fifo()]
AGE_RANGES = [(None, None), (None, None), (None, 6), (7, 17), (7, 64), (60, None), (65, None)]


def random_policy(rng):
    """Return a preset, or groups by any mix of flags and ages. Half of them alternate."""
    policy = rng.choice(PRESETS) if rng.random() < 0.3 else None
    while policy is None:
        with suppress(InputError):  # some group is out of reach
            policy = Policy(random_groups(rng))
    if len(policy.groups) > 1 and rng.random() < 0.5:
        return policy.alternating(rng.randint(1, 3), rng.randint(1, 3))
    return policy


def random_groups(rng):
    orders = rng.choice([["arrival"], ["arrival", "oldest", "youngest"]])
    groups = []
    for place in range(rng.randint(1, 4)):
        flags = rng.sample(FLAGS, rng.choice([0, 1, 1, 2]))
        min_age, max_age = rng.choice(AGE_RANGES)
        groups.append(Group(f"g{place}", flags, min_age, max_age, order=rng.choice(orders)))
    if rng.random() < 0.8:
        groups.append(Group("rest", order=rng.choice(orders)))
    return groups


def case_files(*kinds, problem="*"):
    """Return parameters of a problem's name and an input file, for the cases of those kinds."""
    cases = []
    for kind in kinds:
        for file in sorted(CASES.glob(f"{problem}/{kind}/*.in")):
            relative = file.relative_to(CASES)
            cases.append(pytest.param(relative.parts[0], file, id=relative.as_posix()))
    assert cases
    return cases


def through_a_pickle(value, protocol=None):
    return pickle.loads(pickle.dumps(value, protocol))


def solve(problem, text):
    return getattr(suavez, problem).solve(text)


def sbc_input(cases):
    lines = []
    for events in cases:
        lines.append(str(len(events)))
        for cause, deaths, shock in events:
            lines += [cause, f"{deaths} {shock}"]
    return "".join(f"{line}\n" for line in lines)


def quoted(field, separator=";"):
    needs_quotes = field.startswith('"') or separator in field
    return '"' + field.replace('"', '""') + '"' if needs_quotes else field


def lifeboat_input(people):
    letter = {True: "S", False: "N"}
    return "".join(
        f"{quoted(name)};{sex};{age};{letter[doctor]};{letter[programmer]}\n"
        for name, sex, age, doctor, programmer in people
    )


def clinic_input(day, people):
    rows = "".join(f"{asks:d} {born:%d/%m/%Y}\n" for asks, born in people)
    return f"{len(people)} {day:%d/%m/%Y}\n{rows}"


needs_affinity = pytest.mark.skipif(
    not hasattr(os, "sched_setaffinity"), reason="needs to choose its cores"
)


@contextmanager
def on_one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def run_python(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([sys.executable, *arguments], timeout=300, **options)


def run_command(*arguments, **options):
    return run_python("-m", "suavez", *arguments, **options)
