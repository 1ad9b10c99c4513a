"""The cases, the models, and `suavez cases` and `validate`."""

import re
from datetime import date
from hashlib import sha256
from pathlib import Path

import pytest
from support import CASES, PROBLEMS, run_command
from tools import BUILT_IN as EXERCISES

import suavez
from suavez import InputError
from suavez.grading._messages import Writer, _messages
from suavez.grading._settings import Settings

each_problem = pytest.mark.parametrize("problem", PROBLEMS)


def generated(problem, seed):
    return EXERCISES[problem].exercise(Settings(seed=seed)).cases()


@pytest.mark.parametrize(
    ("problem", "released"),
    [("sbc", "fd4742a504b7"), ("lifeboat", "70be29282e3c"), ("clinic_queue", "5d1abfa179ff")],
)
def test_a_seed_gives_the_cases_that_it_always_gave(problem, released):
    inputs = b"".join(case.input for case in generated(problem, 1))
    assert sha256(inputs).hexdigest()[:12] == released


@each_problem
@pytest.mark.parametrize("seed", [0, 1])
def test_cases_are_valid_and_fair_and_the_model_is_right(problem, seed):
    exercise, cases = EXERCISES[problem], generated(problem, seed)
    assert (CASES / problem / "rules/sample.in").read_bytes() in [case.input for case in cases]
    assert [len(case.input) for case in cases] == sorted(len(case.input) for case in cases)
    for case in cases:
        assert case.input.isascii()
        assert exercise.is_fair(exercise.validate(case.input))
        assert exercise.model(case.rows).encode() == case.answer


def test_the_cases_of_the_latest_seed_are_made_only_once():
    first = generated("lifeboat", 5)
    assert generated("lifeboat", 5) is first
    assert generated("lifeboat", 6) is not first
    again = generated("lifeboat", 5)
    assert again is not first
    assert [case.input for case in again] == [case.input for case in first]


def span(problem, measure):
    values = [value for case in generated(problem, 0) for value in measure(case.rows)]
    return min(values), max(values)


def test_every_bound_is_reached():
    assert span("sbc", lambda rows: (len(row.cause) for row in rows)) == (1, 99)
    assert span("sbc", lambda rows: (row.deaths for row in rows)) == (1, 999_999_999)
    assert span("sbc", lambda rows: (row.shock for row in rows)) == (1, 99)
    assert span("sbc", lambda rows: [sum(row.case == 0 for row in rows)]) == (1, 9)
    assert span("lifeboat", lambda rows: [len(rows)]) == (1, 500)
    assert span("lifeboat", lambda rows: (row.age for row in rows)) == (0, 120)
    assert span("clinic_queue", lambda rows: [len(rows)]) == (1, 200_000)
    assert span("clinic_queue", lambda rows: [rows[0].day]) == (
        date(2018, 1, 1),
        date(2025, 12, 31),
    )
    births = span("clinic_queue", lambda rows: (row.born for row in rows))
    assert births == (date(1901, 1, 1), date(2017, 12, 31))
    assert max(len(case.answer) for case in generated("clinic_queue", 0)) == 2_977_785


@each_problem
@pytest.mark.parametrize("seed", range(2, 7))
def test_small_cases_catch_every_model_and_tell_them_apart(problem, seed):
    exercise, seen = EXERCISES[problem], {}
    cases = [case for case in generated(problem, seed) if len(case.rows) < 1000]
    for mistake, variants in [(None, [{}]), *(m[:2] for m in exercise.mistakes)]:
        for switches in variants:
            outputs = tuple(exercise.model(case.rows, **switches) for case in cases)
            assert seen.setdefault(outputs, mistake) == mistake


def test_every_message_is_in_both_languages():
    for mistake in (mistake for exercise in EXERCISES.values() for mistake in exercise.mistakes):
        assert "" != Writer("en").text(mistake.message) != Writer("pt").text(mistake.message) != ""
    for section in _messages().values():
        for message in section.values():
            assert {"en", "pt"} <= set(message) <= {"en", "pt", "en_one", "pt_one"}
            assert set(re.findall("{.*?}", message["en"])) == set(
                re.findall("{.*?}", message["pt"])
            )


def test_nothing_above_the_built_in_exercises_names_one():
    package = Path(suavez.__file__).parent
    files = [f for top in ("grading", "cli") for f in (package / top).rglob("*.*")]
    above = [f for f in files if "builtin" not in f.parts and f.suffix != ".pyc"]
    names = re.compile("|".join(PROBLEMS))
    assert len(above) > 40
    assert [file.name for file in above if names.search(file.read_text(encoding="utf-8"))] == []


def test_the_command_writes_the_same_cases_for_the_same_seed(tmp_path):
    def written(name, seed):
        assert (
            run_command("cases", "Naufrágio", "--out", tmp_path / name, "--seed", seed).returncode
            == 0
        )
        return {file.name: file.read_bytes() for file in sorted((tmp_path / name).iterdir())}

    first = written("a", "5")
    assert first == written("b", "5") != written("c", "6")
    expected = [text for case in generated("lifeboat", 5) for text in (case.answer, case.input)]
    assert list(first.values()) == expected


@pytest.mark.parametrize(
    ("problem", "text", "line"),
    [
        ("sbc", "", 1),
        ("sbc", "1\nraio\n2 10", 3),
        ("sbc", "1\r\nraio\r\n2 10\r\n", 1),
        ("sbc", "1\nraio\n2 10\n\n", 4),
        ("sbc", "1\nraio\n0 10\n", 3),
        ("sbc", "1\nraio\n02 10\n", 3),
        ("sbc", "1\nraio\n1000000000 10\n", 3),
        ("sbc", "1\nraio\n2 100\n", 3),
        ("sbc", "1\nraio\n2 10.5\n", 3),
        ("sbc", "2\nraio\n2 10\nfome\n2 10\n", 5),
        ("sbc", f"1\n{'x' * 100}\n2 10\n", 2),
        ("sbc", "10\n" + "".join(f"x\n1 {shock}\n" for shock in range(1, 11)), 1),
        ("lifeboat", "\ufeffAna;F;30;N;N\n", 1),
        ("lifeboat", "Ana;F;30;N;N;\n", 1),
        ("lifeboat", "Ana;f;30;N;N\n", 1),
        ("lifeboat", "Ana;F;30;N;N\n" * 501, 501),
        ("clinic_queue", "1 10/10/2026\n1 01/01/1990\n", 1),
        ("clinic_queue", "1 10/10/2018\n1 31/12/1900\n", 2),
        ("clinic_queue", "1 10/10/2018\n1 01/01/2018\n", 2),
        ("clinic_queue", "1 10/10/2018\n1 1/1/1990\n", 2),
        ("clinic_queue", "1 10/10/2018\n0 01/01/1990\n", 2),
        ("clinic_queue", "1 10/10/2018\n1 30/02/1990\n", 2),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_validation_is_exact(problem, text, line):
    with pytest.raises(InputError) as caught:
        EXERCISES[problem].validate(text.encode())
    assert caught.value.line == line


@each_problem
def test_the_validate_command(problem):
    sample = CASES / problem / "rules/sample.in"
    assert run_command("validate", problem, sample).returncode == 0
    refused = run_command("validate", problem, input=sample.read_bytes().rstrip())
    assert (refused.returncode, refused.stderr[:22]) == (1, b"suavez: <stdin>: line ")
