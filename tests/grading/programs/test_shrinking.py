"""Small failing inputs: from rows, and from formats that only a validator or a generator knows."""

import random
import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import pytest
from support import PROBLEMS
from test_exercises import shell
from tools import BUILT_IN, built_in, judge, make_class, unix

from suavez.grading._programs.budget import Budget
from suavez.grading._programs.shrinking.text import TextShrinker
from suavez.grading._programs.shrinking.trimming import Trimmer
from suavez.grading._programs.spec import Case, Spec

POISON = 777


def row(values):
    return " ".join(map(str, values)) + "\n"


def column(values):
    return "".join(f"{value}\n" for value in values)


def table(text):
    return [line.split() for line in text.splitlines()]


def write_cases(values):
    groups = [values[i : i + 1 + i % 3] for i in range(0, len(values), 4)]
    groups.append([POISON])
    return f"{len(groups)}\n" + "".join(f"{len(group)}\n{column(group)}" for group in groups)


def are_cases(rows):
    end = 1
    for _ in range(int(rows[0][0])):
        end += 1 + int(rows[end][0])
    return end == len(rows)


def write_square(values):
    square = [[0] * 9 for _ in range(9)]
    square[7][7] = POISON
    return "9\n" + "".join(row(line) for line in square)


def widths(rows):
    return [len(words) for words in rows]


class Format(NamedTuple):
    write: Callable[[list[int]], str]
    is_valid: Callable[[list[list[str]]], bool]
    """Takes the words of each line."""
    fewest_words: int


FORMATS = {
    "a count of lines": Format(
        write=lambda values: f"{len(values)}\n{column(values)}",
        is_valid=lambda rows: len(rows) == 1 + int(rows[0][0]),
        fewest_words=2,
    ),
    "a count that is not the first number": Format(
        write=lambda values: f"5000 9 {len(values)}\n{column(values)}",
        is_valid=lambda rows: len(rows) == 1 + int(rows[0][2]),
        fewest_words=4,
    ),
    "a count on the third line": Format(
        write=lambda values: f"title\n8\n{len(values)}\n{column(values)}",
        is_valid=lambda rows: len(rows) == 3 + int(rows[2][0]),
        fewest_words=4,
    ),
    "values within a line": Format(
        write=lambda values: f"{len(values)} 3\n{row(values)}",
        is_valid=lambda rows: widths(rows) == [2, int(rows[0][0])],
        fewest_words=3,
    ),
    "a count before its values": Format(
        write=lambda values: row([len(values), *values]),
        is_valid=lambda rows: widths(rows) == [1 + int(rows[0][0])],
        fewest_words=2,
    ),
    "two parallel lines": Format(
        write=lambda values: f"{len(values)}\n{row(values)}{row(range(len(values)))}",
        is_valid=lambda rows: widths(rows[1:]) == [int(rows[0][0])] * 2,
        fewest_words=3,
    ),
    "two lines an item": Format(
        write=lambda values: f"{len(values)}\n" + "".join(f"name\n{x} 1\n" for x in values),
        is_valid=lambda rows: widths(rows[1:]) == [1, 2] * int(rows[0][0]),
        fewest_words=4,
    ),
    "two lists": Format(
        write=lambda values: f"70 {len(values)}\n{column(range(70))}{column(values)}",
        is_valid=lambda rows: (
            len(rows[0]) == 2 and "0" not in rows[0] and len(rows) == 1 + sum(map(int, rows[0]))
        ),
        fewest_words=4,
    ),
    "a square": Format(
        write=write_square,
        is_valid=lambda rows: widths(rows[1:]) == [int(rows[0][0])] * int(rows[0][0]),
        fewest_words=2,
    ),
    "cases of different lengths": Format(write=write_cases, is_valid=are_cases, fewest_words=3),
    "lines up to a sentinel": Format(
        write=lambda values: column([*values, -1]),
        is_valid=lambda rows: rows[-1] == ["-1"],
        fewest_words=2,
    ),
}


def runs(count):
    return Budget(count, clock=lambda: 0)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("seed", range(3))
def test_items_go_together_with_their_count(name, seed):
    form = FORMATS[name]
    rng = random.Random(seed)
    values = [rng.randrange(100, 700) for _ in range(rng.randrange(200, 1000))]
    values[rng.randrange(len(values))] = POISON
    smallest = form.write(values)

    def fails(input):
        nonlocal smallest
        text = input.decode()
        try:
            if not form.is_valid(table(text)):
                return None
        except (IndexError, ValueError):
            return None
        if str(POISON) not in text.split():
            return False
        smallest = text
        return True

    assert fails(smallest.encode())
    Trimmer(smallest.encode(), fails, runs(300)).trim()
    assert len(smallest.split()) == form.fewest_words, smallest


@pytest.mark.parametrize("problem", PROBLEMS)
def test_every_input_that_is_made_of_rows_is_valid_and_fair(problem):
    rules = BUILT_IN[problem]
    spec = built_in(problem, seed=0)
    tried = []

    def fails_by_chance(case):
        tried.append(case)
        return zlib.crc32(case.input) % 3 == 0

    for case in spec.cases():
        if len(case.rows) < 200:
            spec.shrinker.shrink(spec, [case], fails_by_chance, runs(30))
    assert len(tried) > 100
    for case in tried:
        assert rules.is_fair(rules.validate(case.input))
        assert case.answer == rules.solve(case.input)


def shrunk(spec, input, solution):
    """The smallest input found on which `solution` differs from the exercise's own."""

    def fails(case):
        return solution(case.input) != case.answer

    failed = Case("failed", input, spec.solve(input))
    assert fails(failed)
    return spec.shrinker.shrink(spec, [failed], fails, runs(600))


def text_spec(**parts):
    """Only what shrinking uses."""
    unused = {"titles": {}, "fingerprint": "", "cases": None, "check": None, "limits": None}
    return Spec(name="text", shrinker=TextShrinker(seed=0), **unused, **parts)


LIST = f"9 60\n{column(range(100, 160))}".encode()
"""A bound above 2, the number of values, and the values."""


def largest(input):
    return max(input.split()[2:], key=int)


def first(input):
    return input.split()[2]


def refusal_of_a_list(input, options):
    numbers = [int(word) for word in input.split()]
    is_valid = len(numbers) > 2 and len(numbers) == 2 + numbers[1] and numbers[0] > 2
    return None if is_valid else "not a list"


def test_a_shown_input_is_valid_small_and_answered_by_the_reference():
    case = shrunk(text_spec(solve=largest, refusal=refusal_of_a_list), LIST, first)
    bound, count, lower, higher = map(int, case.input.split())
    assert (bound, count) == (3, 2)
    assert lower < higher < 4
    assert int(case.answer) == higher


def test_with_no_validator_the_test_is_shown_whole():
    assert shrunk(text_spec(solve=largest), LIST, first).input == LIST


def test_a_structure_that_only_a_generator_can_shrink():
    # One cycle through 1..n, as each one's successor: no value can be dropped or lowered.
    def generate(seed, size):
        order = random.Random(seed).sample(range(1, size + 1), size)
        successors = dict(zip(order, order[1:] + order[:1], strict=True))
        return row(successors[number] for number in sorted(order)).encode()

    def refusal(input, options):
        successors = dict(enumerate(map(int, input.split()), 1))
        seen = set()
        number = 1
        while number in successors and number not in seen:
            seen.add(number)
            number = successors[number]
        return None if number == 1 and seen == set(successors) else "not one cycle"

    def wrong(input):
        return input.split()[0] if len(input.split()) < 4 else b"2"

    cycle = row([31, 1, *range(4, 31), 2, 3]).encode()
    spec = text_spec(solve=lambda input: input.split()[0], refusal=refusal)
    assert shrunk(spec, cycle, wrong).input == cycle
    found = shrunk(replace(spec, generate=generate), cycle, wrong)
    assert sorted(found.input.split()) == [b"1", b"2", b"3", b"4"]


@unix
def test_a_folders_own_programs_shrink_a_failure(tmp_path):
    files = {
        "tests/1.in": "3\n50\n60\n70\n",
        "solution.sh": shell("read count; read first; echo $first"),
        "validator.sh": shell("read count; [ $count -gt 0 ] && [ $count = $(wc -l) ]"),
    }
    grade = judge(make_class(tmp_path, files), lambda text: "0")
    assert (grade.input, grade.expected, grade.got) == ("1\n1\n", "1\n", "0")
