"""`solve` on canonical text: the case files and the oracle."""

import os
import random
from datetime import timedelta

import numpy as np
import oracle
import pytest
import support
from hypothesis import given
from hypothesis import strategies as st
from support import DAY, case_files, run_command, solve

from suavez import InputError, clinic_queue, lifeboat, sbc


@pytest.mark.parametrize(("problem", "file"), case_files("rules", "forms"))
def test_case_gives_its_answer(problem, file):
    assert solve(problem, file.read_bytes()).encode() == file.with_suffix(".ans").read_bytes()


@pytest.mark.parametrize(("problem", "file"), case_files("refused"))
def test_case_is_refused_at_its_line(problem, file):
    line = int(file.with_suffix(".err").read_text().split()[0])
    with pytest.raises(InputError, match=f"^line {line}: ") as caught:
        solve(problem, file.read_bytes())
    assert (caught.value.line, caught.value.row) == (line, None)


@support.fewer_examples
@given(support.news_cases)
def test_sbc_agrees_with_the_oracle(cases):
    assert sbc.solve(support.sbc_input(cases)) == oracle.sbc_output(cases)


@support.fewer_examples
@given(st.lists(support.people, max_size=60))
def test_lifeboat_agrees_with_the_oracle(people):
    assert lifeboat.solve(support.lifeboat_input(people)) == oracle.lifeboat_output(people)


@support.fewer_examples
@given(support.clinics())
def test_clinic_queue_agrees_with_the_oracle(clinic):
    assert clinic_queue.solve(support.clinic_input(*clinic)) == oracle.clinic_output(*clinic)


def crowd(size):
    """Ages are spread evenly, but for one in ten that may be at the edge of a group."""
    rng = random.Random(size)
    people = []
    for _ in range(size):
        if rng.random() < 0.1:
            born = support.random_birth(rng, DAY)
        else:
            born = DAY - timedelta(rng.randrange(43_000))
        people.append((rng.random() < 0.5, born))
    return people


@pytest.mark.parametrize("size", [1023, 1024, 1025, 2048, 2049])
def test_sizes_around_a_block(size):
    people = crowd(size)
    text = support.clinic_input(DAY, people)
    assert clinic_queue.solve(text) == oracle.clinic_output(DAY, people)


def crowd_that_comes_again(size, rounds):
    """Return an input and its output, which the oracle would be slow to work out in full.

    Each round puts the same number of people more ahead of a person, so two rounds tell them all.
    """
    people = crowd(size)
    _, rows = support.clinic_input(DAY, people).split("\n", 1)
    text = f"{size * rounds} {DAY:%d/%m/%Y}\n" + rows * rounds
    who_asks = [asks for asks, _ in people]
    ranks = np.array(oracle.ranks(DAY, [born for _, born in people] * 2))
    first = ranks[:size][who_asks]
    second = ranks[size:][who_asks]
    answers = np.concatenate([first + (second - first) * past for past in range(rounds)])
    lines = [f"#{number}: {ahead}\n" for number, ahead in enumerate(answers.tolist(), 1)]
    return text, "".join(lines)


def check_same_long_text(output, expected):
    """pytest would take minutes to show how such texts differ."""
    is_same = output == expected
    assert is_same


def test_200_000_people_on_both_instruction_paths():
    text, expected = crowd_that_comes_again(10_000, rounds=20)
    check_same_long_text(clinic_queue.solve(text), expected)
    env = os.environ | {"SUAVEZ_NO_AVX2": "1"}
    portable = run_command("solve", "clinic_queue", input=text.encode(), env=env)
    check_same_long_text(portable.stdout.decode(), expected)


def test_an_output_that_grows_many_times_and_a_late_refusal():
    size = 1_200_000
    text = f"{size} 10/10/2018\n" + "1 01/01/2000\n" * size
    expected = "".join([f"#{ahead + 1}: {ahead}\n" for ahead in range(size)])
    check_same_long_text(clinic_queue.solve(text), expected)
    with pytest.raises(InputError, match=f"^line {size + 2}: .* more follow"):
        clinic_queue.solve(text + "1")
    with pytest.raises(InputError, match=f"^line {size + 1}: .* does not exist"):
        clinic_queue.solve(text.removesuffix("01/01/2000\n") + "31/02/2000\n")


@support.needs_affinity
def test_many_batches_give_the_same_on_one_core_and_on_all():
    text, expected = crowd_that_comes_again(1000, rounds=1100)
    with support.on_one_core():
        check_same_long_text(clinic_queue.solve(text), expected)
    check_same_long_text(clinic_queue.solve(text), expected)


@pytest.mark.parametrize("convert", [bytes.decode, bytearray, memoryview])
def test_text_of_any_type(convert):
    assert sbc.solve(convert("1\ntubarão\n1 2\n".encode())) == "1 pessoa morreu por tubarão!!\n"


@pytest.mark.parametrize("value", [None, 3, ["1"], support.CASES])
def test_other_types_are_type_errors(value):
    with pytest.raises(TypeError, match="str or bytes"):
        sbc.solve(value)
