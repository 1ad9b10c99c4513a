"""`solve` on canonical text: the case files and the oracle."""

import os
import random
from datetime import timedelta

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


@given(support.news_cases)
def test_sbc_agrees_with_the_oracle(cases):
    assert sbc.solve(support.sbc_input(cases)) == oracle.sbc_output(cases)


@given(st.lists(support.people, max_size=60))
def test_lifeboat_agrees_with_the_oracle(people):
    assert lifeboat.solve(support.lifeboat_input(people)) == oracle.lifeboat_output(people)


@given(support.clinics)
def test_clinic_queue_agrees_with_the_oracle(clinic):
    assert clinic_queue.solve(support.clinic_input(*clinic)) == oracle.clinic_output(*clinic)


def crowd(size):
    rng = random.Random(size)
    return [(rng.random() < 0.5, DAY - timedelta(rng.randrange(43_000))) for _ in range(size)]


@pytest.mark.parametrize("size", [1023, 1024, 1025, 2048, 2049])
def test_sizes_around_a_block(size):
    people = crowd(size)
    assert clinic_queue.solve(support.clinic_input(DAY, people)) == oracle.clinic_output(
        DAY, people
    )


def test_200_000_people_on_both_instruction_paths():
    people = crowd(200_000)
    text, expected = support.clinic_input(DAY, people), oracle.clinic_output(DAY, people)
    portable = run_command(
        "solve", "clinic_queue", input=text.encode(), env=os.environ | {"SUAVEZ_NO_AVX2": "1"}
    )
    assert [clinic_queue.solve(text), portable.stdout.decode()].count(expected) == 2


def test_an_output_that_grows_many_times_and_a_late_refusal():
    size = 1_200_000
    text = f"{size} 10/10/2018\n" + "1 01/01/2000\n" * size
    lines = clinic_queue.solve(text).split("\n")
    assert lines == [f"#{ahead + 1}: {ahead}" for ahead in range(size)] + [""]
    with pytest.raises(InputError, match=f"^line {size + 2}: .* more follow"):
        clinic_queue.solve(text + "1")
    with pytest.raises(InputError, match=f"^line {size + 1}: .* does not exist"):
        clinic_queue.solve(text.removesuffix("01/01/2000\n") + "31/02/2000\n")


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_many_batches_give_the_same_on_one_core_and_on_all():
    people = crowd(1000) * 1100
    text, cores = support.clinic_input(DAY, people), os.sched_getaffinity(0)
    ranks = clinic_queue(DAY).join_many([born for _, born in people]).tolist()
    answers = [ahead for ahead, (asks, _) in zip(ranks, people, strict=True) if asks]
    expected = "".join(f"#{number}: {ahead}\n" for number, ahead in enumerate(answers, 1))
    os.sched_setaffinity(0, {min(cores)})
    try:
        on_one = clinic_queue.solve(text)
    finally:
        os.sched_setaffinity(0, cores)
    assert [on_one, clinic_queue.solve(text)].count(expected) == 2


@pytest.mark.parametrize("convert", [bytes.decode, bytearray, memoryview])
def test_text_of_any_type(convert):
    assert sbc.solve(convert("1\ntubarão\n1 2\n".encode())) == "1 pessoa morreu por tubarão!!\n"


@pytest.mark.parametrize("value", [None, 3, ["1"], support.CASES])
def test_other_types_are_type_errors(value):
    with pytest.raises(TypeError, match="str or bytes"):
        sbc.solve(value)
