"""Shared by the tests: the case files, strategies, and the exercises' input formats."""

import subprocess
import sys
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import strategies as st

import suavez
from suavez import Group, InputError, Policy

CASES = Path(__file__).parent / "cases"
PROBLEMS = ("sbc", "lifeboat", "clinic_queue")
DAY = date(2018, 10, 10)

labels = st.text("abcXYZ éãç,'\"-7", min_size=1, max_size=12).map(str.strip).filter(bool)
events = st.tuples(labels, st.sampled_from([0, 1, 2, 11, 3_100_000]), st.integers(1, 5))
news_cases = st.lists(st.lists(events, min_size=1, max_size=5), max_size=4)
ages = st.integers(11, 14) | st.integers(0, 150)
people = st.tuples(labels, st.sampled_from("FM"), ages, st.booleans(), st.booleans())
days = st.dates(date(1900, 1, 1), date(2200, 1, 1)) | st.sampled_from(
    [date(2019, 2, 28), date(2019, 3, 1), date(2020, 2, 29), date(2020, 1, 1)]
)


def births(day):
    """Crowded around birth, the seventh birthday and the sixty-fifth."""
    spans = (0, 3), (2554, 2559), (23739, 23743), (0, 54_780)
    return st.one_of(st.integers(*span) for span in spans).map(lambda old: day - timedelta(old))


clinics = days.flatmap(
    lambda day: st.tuples(st.just(day), st.lists(st.tuples(st.booleans(), births(day))))
)


FLAGS = ("pregnant", "autism", "blood_donor")


def random_policy(rng):
    """Presets, or groups by any mix of flags and ages; half of them alternate."""
    policy = None
    if rng.random() < 0.3:
        policy = rng.choice(
            [Policy.exercise(), Policy.exercise(0, 1), Policy.brazil(), Policy.fifo()]
        )
    ages = (None, None), (None, None), (None, 6), (7, 17), (7, 64), (60, None), (65, None)
    while policy is None:
        kinds = [(rng.sample(FLAGS, rng.choice([0, 1, 1, 2])), *rng.choice(ages)) for _ in range(4)]
        kinds = kinds[: rng.randint(1, 4)] + [()] * (rng.random() < 0.8)
        orders = rng.choice([["arrival"], ["arrival", "oldest", "youngest"]])
        with suppress(InputError):  # some group is out of reach
            policy = Policy(
                Group(f"g{at}", *kind, order=rng.choice(orders)) for at, kind in enumerate(kinds)
            )
    if len(policy.groups) > 1 and rng.random() < 0.5:
        return policy.alternating(rng.randint(1, 3), rng.randint(1, 3))
    return policy


def case_files(*kinds):
    files = [file for kind in kinds for file in sorted(CASES.glob(f"*/{kind}/*.in"))]
    assert files
    return [pytest.param(file.parts[-3], file, id="/".join(file.parts[-3:])) for file in files]


def solve(problem, text):
    return getattr(suavez, problem).solve(text)


def sbc_input(cases):
    return "".join(
        f"{len(case)}\n" + "".join(f"{cause}\n{deaths} {shock}\n" for cause, deaths, shock in case)
        for case in cases
    )


def quoted(field, separator=";"):
    needs_quotes = field.startswith('"') or separator in field
    return '"' + field.replace('"', '""') + '"' if needs_quotes else field


def lifeboat_input(people):
    return "".join(
        f"{quoted(name)};{sex};{age};{'NS'[doctor]};{'NS'[programmer]}\n"
        for name, sex, age, doctor, programmer in people
    )


def clinic_input(day, people):
    rows = [(len(people), day), *people]
    return "".join(f"{first:d} {when:%d/%m/%Y}\n" for first, when in rows)


def run_python(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.run([sys.executable, *arguments], timeout=300, **pipes | options)


def run_command(*arguments, **options):
    return run_python("-m", "suavez", *arguments, **options)
