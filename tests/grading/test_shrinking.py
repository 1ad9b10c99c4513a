"""Small failing inputs for exercises whose format only a validator or a generator knows."""

import random

import pytest
from tools import linux, make_class

from suavez.grading import judge
from suavez.grading._exercises.shrinking.budget import Budget
from suavez.grading._exercises.shrinking.trimming import Trimmer

POISON = 777


def row(values):
    return " ".join(map(str, values)) + "\n"


def column(values):
    return "".join(f"{value}\n" for value in values)


def table(text):
    return [line.split() for line in text.splitlines()]


def cases_of(values):
    groups = [values[i : i + 1 + i % 3] for i in range(0, len(values), 1)][::4]
    return f"{len(groups) + 1}\n" + "".join(f"{len(g)}\n{column(g)}" for g in [*groups, [POISON]])


def are_cases(rows):
    at = 1
    for _ in range(int(rows[0][0])):
        at += 1 + int(rows[at][0])
    return at == len(rows)


# How to write the values, whether a table of words is valid, and the fewest words that can fail.
FORMATS = {
    "a count of lines": (
        lambda v: f"{len(v)}\n{column(v)}", lambda r: len(r) == 1 + int(r[0][0]), 2
    ),
    "a count that is not the first number": (
        lambda v: f"5000 9 {len(v)}\n{column(v)}",
        lambda r: len(r) == 1 + int(r[0][2]),
        4,
    ),
    "a count on the third line": (
        lambda v: f"title\n8\n{len(v)}\n{column(v)}",
        lambda r: len(r) == 3 + int(r[2][0]),
        4,
    ),
    "values within a line": (
        lambda v: f"{len(v)} 3\n{row(v)}",
        lambda r: len(r) == 2 and len(r[0]) == 2 and len(r[1]) == int(r[0][0]),
        3,
    ),
    "a count before its values": (
        lambda v: row([len(v), *v]),
        lambda r: len(r) == 1 and len(r[0]) == 1 + int(r[0][0]),
        2,
    ),
    "two parallel lines": (
        lambda v: f"{len(v)}\n{row(v)}{row(range(len(v)))}",
        lambda r: len(r) == 3 and len(r[1]) == len(r[2]) == int(r[0][0]),
        3,
    ),
    "two lines an item": (
        lambda v: f"{len(v)}\n" + "".join(f"name\n{x} 1\n" for x in v),
        lambda r: [len(x) for x in r[1:]] == [1, 2] * int(r[0][0]),
        4,
    ),
    "two lists": (
        lambda v: f"70 {len(v)}\n{column(range(70))}{column(v)}",
        lambda r: len(r) == 1 + sum(map(int, r[0])) and len(r[0]) == 2 and "0" not in r[0],
        4,
    ),
    "a square": (
        lambda v: "9\n" + "".join(row(POISON * (i == j == 7) for j in range(9)) for i in range(9)),
        lambda r: [len(x) for x in r[1:]] == [int(r[0][0])] * int(r[0][0]),
        2,
    ),
    "cases of different lengths": (cases_of, are_cases, 3),
    "lines up to a sentinel": (lambda v: column([*v, -1]), lambda r: r[-1] == ["-1"], 2),
}  # fmt: skip


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("seed", range(3))
def test_items_go_together_with_their_count(name, seed):
    write, is_valid, fewest = FORMATS[name]
    rng = random.Random(seed)
    values = [rng.randrange(100, 700) for _ in range(rng.randrange(200, 1000))]
    values[rng.randrange(len(values))] = POISON
    failing = [write(values)]

    def fails(input):
        try:
            assert is_valid(table(input.decode()))
        except (AssertionError, IndexError, ValueError):
            return None
        failing.extend([input.decode()] * (str(POISON) in input.decode().split()))
        return failing[-1] == input.decode()

    assert fails(failing[0].encode())
    Trimmer(failing[0].encode(), fails, Budget(300, lambda: 0)).trim()
    assert len(failing[-1].split()) == fewest, failing[-1]


LIST = {
    "tests/big.in": f"9 60\n{column(range(100, 160))}",
    "solution.py": "print(max(map(int, open(0).read().split()[2:])))",
    "validator.py": "w = [*map(int, open(0).read().split())]\n"
    "assert len(w) == 2 + w[1] > 2 and w[0] > 2",
}


def first_of(text):
    return text.split()[2]


@linux
def test_a_shown_input_is_valid_small_and_answered_by_the_reference(tmp_path):
    grade = judge(make_class(tmp_path, LIST), first_of)
    size, count, first, second = map(int, grade.input.split())
    assert (size, count, first < second < 4, grade.expected) == (3, 2, True, f"{second}\n")


@linux
def test_with_nothing_to_vouch_for_it_the_test_is_shown_whole(tmp_path):
    files = {name: text for name, text in LIST.items() if name != "validator.py"}
    assert judge(make_class(tmp_path, files), first_of).input == LIST["tests/big.in"]


@linux
def test_a_structure_that_only_a_generator_can_shrink(tmp_path):
    # One cycle through 1..n, as each one's successor: no value can be dropped or lowered.
    generator = """import random, sys
order = random.Random(sys.argv[1]).sample(range(1, int(sys.argv[2]) + 1), int(sys.argv[2]))
print(*(after for _, after in sorted(zip(order, order[1:] + order[:1]))))"""
    validator = """after, at, seen = [0, *map(int, input().split())], 1, set()
while at not in seen:
    seen.add(at)
    at = after[at]
assert at == 1 and seen == set(range(1, len(after)))"""
    files = {"tests/1.in": row([31, 1, *range(4, 31), 2, 3]), "validator.py": validator}
    files["solution.py"] = "print(input().split()[0])"

    def wrong(text):
        return text.split()[0] if len(text.split()) < 4 else "2"

    assert len(judge(make_class(tmp_path, files), wrong).input.split()) == 31
    make_class(tmp_path, {"generator.py": generator, "exercise.toml": "max_size = 100000"})
    # The scored cases jump from size 3 to size 6.
    assert sorted(judge(tmp_path, wrong).input.split()) == ["1", "2", "3", "4"]
