"""The cases, the models, and `suavez cases` and `validate`."""

import re
from dataclasses import replace
from datetime import date
from hashlib import sha256
from pathlib import Path
from random import Random

import pytest
from support import CASES, PROBLEMS, run_command
from tools import BUILT_IN, built_in, need_sandbox, run_main

import suavez
from suavez import InputError
from suavez.grading._messages import Message, Writer, _messages
from suavez.grading._running import sandbox
from suavez.grading._settings import Settings

each_problem = pytest.mark.parametrize("problem", PROBLEMS)


def generated(problem, seed=0):
    return built_in(problem, seed=seed).cases()


def small_inputs(problem, seed):
    """The rows of the cases that come before the first of 1,000 rows. The rest are never made."""
    for _, rows in BUILT_IN[problem].cases(Random(f"{problem} {seed}")):
        if len(rows) >= 1000:
            return
        yield rows


@pytest.mark.parametrize(
    ("problem", "seed", "released"),
    [
        ("sbc", 0, "00c770708fb8"),
        ("sbc", 1, "fd4742a504b7"),
        ("lifeboat", 0, "398b993e71ab"),
        ("lifeboat", 1, "70be29282e3c"),
        ("clinic_queue", 0, "a2eca54d2aeb"),
    ],
)
def test_a_seed_gives_the_cases_that_it_always_gave(problem, seed, released):
    inputs = b"".join(case.input for case in generated(problem, seed))
    assert sha256(inputs).hexdigest()[:12] == released


@each_problem
def test_cases_are_valid_and_fair_and_the_model_is_right(problem):
    rules = BUILT_IN[problem]
    cases = generated(problem)
    assert (CASES / problem / "rules/sample.in").read_bytes() in [case.input for case in cases]
    sizes = [len(case.input) for case in cases]
    assert sizes == sorted(sizes)
    for case in cases:
        assert case.input.isascii()
        assert rules.is_fair(case.rows)
        if len(case.rows) < 20_000:
            assert rules.is_fair(rules.validate(case.input))
            assert rules.model(case.rows).encode() == case.answer
        else:
            # A crowd's lines are all written alike, and the test of bounds looks at every one.
            assert rules.is_fair(rules.validate(rules.render(case.rows[:2000]).encode()))


def test_the_model_is_right_on_a_crowd():
    (crowd,) = [case for case in generated("clinic_queue") if case.name == "largest-every-date"]
    # Nobody's answer depends on those who come later.
    output = BUILT_IN["clinic_queue"].model(crowd.rows[:30_000]).encode()
    assert output.count(b"\n") > 20_000
    assert crowd.answer.startswith(output)


@each_problem
def test_another_seeds_cases_are_valid_and_fair_too(problem):
    rules = BUILT_IN[problem]
    for rows in small_inputs(problem, seed=1):
        text = rules.render(rows).encode()
        assert text.isascii()
        assert rules.is_fair(rules.validate(text))
        assert rules.model(rows).encode() == rules.solve(text)


def test_kept_cases_are_not_made_again_unless_damaged_or_of_another_seed(tmp_path, monkeypatch):
    need_sandbox()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    made = []

    def counted(rng):
        made.append(rng)
        return BUILT_IN["lifeboat"].cases(rng)

    def contents(seed):
        exercise = replace(BUILT_IN["lifeboat"], cases=counted).spec(Settings(seed=seed))
        return [vars(case) for case in exercise.cases()]

    first = contents(5)
    assert (contents(5), len(made)) == (first, 1)
    (file,) = tmp_path.glob("suavez/*/*")
    file.write_bytes(file.read_bytes().replace(b";F;", b";M;"))
    assert (contents(5), len(made)) == (first, 2)
    assert contents(6) != first
    (file,) = tmp_path.glob("suavez/*/*")
    monkeypatch.setattr(sandbox, "why_no_sandbox", lambda: "turned off")
    assert contents(5) == first
    assert list(tmp_path.glob("suavez/*/*")) == [file]


def span_of_cases(problem, measure):
    values = [measure(case.rows) for case in generated(problem)]
    return min(values), max(values)


def span_of_rows(problem, measure):
    values = set()
    for case in generated(problem):
        values.update(map(measure, case.rows))
    return min(values), max(values)


def test_every_bound_is_reached():
    assert span_of_rows("sbc", lambda row: len(row.cause)) == (1, 99)
    assert span_of_rows("sbc", lambda row: row.deaths) == (1, 999_999_999)
    assert span_of_rows("sbc", lambda row: row.shock) == (1, 99)
    assert span_of_cases("sbc", lambda rows: sum(row.case == 0 for row in rows)) == (1, 9)
    assert span_of_cases("lifeboat", len) == (1, 500)
    assert span_of_rows("lifeboat", lambda row: row.age) == (0, 120)
    assert span_of_cases("clinic_queue", len) == (1, 200_000)
    days = span_of_cases("clinic_queue", lambda rows: rows[0].day)
    assert days == (date(2018, 1, 1), date(2025, 12, 31))
    births = span_of_rows("clinic_queue", lambda row: row.born)
    assert births == (date(1901, 1, 1), date(2017, 12, 31))
    assert max(len(case.answer) for case in generated("clinic_queue")) == 2_977_785


@each_problem
@pytest.mark.parametrize("seed", range(2, 7))
def test_small_cases_catch_every_model_and_tell_them_apart(problem, seed):
    rules = BUILT_IN[problem]
    alike = [("right", {})]
    for mistake in rules.mistakes:
        alike += [(mistake.name, switches) for switches in mistake.ways]
    # Each case splits the groups of models that have printed the same so far.
    groups = [alike]
    for rows in small_inputs(problem, seed):
        by_output = {}
        for number, group in enumerate(groups):
            for name, switches in group:
                output = rules.model(rows, **switches)
                by_output.setdefault((number, output), []).append((name, switches))
        groups = [group for group in by_output.values() if len({name for name, _ in group}) > 1]
    assert groups == []


def test_every_message_is_in_both_languages():
    topics = {"en_topic", "pt_topic"}
    assert all(topics <= set(forms) for forms in _messages()["cause"].values())
    for section in _messages().values():
        for forms in section.values():
            assert ("en_topic" in forms) == ("pt_topic" in forms)
            assert {"en", "pt"} <= set(forms) <= {"en", "pt", "en_one", "pt_one", *topics}
            assert set(re.findall("{.*?}", forms["en"])) == set(re.findall("{.*?}", forms["pt"]))


def test_every_mistake_has_its_own_message():
    keys = []
    for rules in BUILT_IN.values():
        for mistake in rules.mistakes:
            english, portuguese = (Writer(lang).text(mistake.message) for lang in ("en", "pt"))
            assert "" != english != portuguese != ""
            keys.append(mistake.message.key.removeprefix("mistake."))
    assert sorted(keys) == sorted(_messages()["mistake"])


def test_a_message_is_worded_for_its_reader_and_other_words_stay_as_they_are():
    cause = Message("archive.large", {"megabytes": 1.5})
    doubt = Message("doubt.archive", {"file": "{a}.zip", "cause": cause})
    assert Writer("en").text(doubt) == "{a}.zip cannot be used: it is larger than 1.5 MB"
    assert Writer("pt").text(doubt) == "não é possível usar {a}.zip: tem mais de 1,5 MB"
    assert Writer("pt").text("Use {braces}.") == "Use {braces}."


def test_nothing_above_the_built_in_exercises_names_one():
    package = Path(suavez.__file__).parent
    files = [*(package / "grading").rglob("*.*"), *(package / "cli").rglob("*.*")]
    above = [
        file for file in files if "builtin" not in file.parts and "__pycache__" not in file.parts
    ]
    names = re.compile("|".join(PROBLEMS))
    assert len(above) > 40
    assert [file.name for file in above if names.search(file.read_text(encoding="utf-8"))] == []


def test_the_command_writes_the_same_cases_for_the_same_seed(tmp_path):
    def written(name, seed, run):
        assert run("cases", "Naufrágio", "--out", tmp_path / name, "--seed", seed).returncode == 0
        return {file.name: file.read_bytes() for file in sorted((tmp_path / name).iterdir())}

    in_a_new_process = written("a", "5", run_command)
    assert in_a_new_process == written("b", "5", run_main) != written("c", "6", run_main)
    expected = []
    for case in generated("lifeboat", 5):
        expected += [case.answer, case.input]
    assert list(in_a_new_process.values()) == expected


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
        BUILT_IN[problem].validate(text.encode())
    assert caught.value.line == line


@each_problem
def test_the_validate_command_accepts_the_sample(problem):
    assert run_main("validate", problem, CASES / problem / "rules/sample.in").returncode == 0


def test_the_validate_command_names_the_line_that_it_refuses():
    refused = run_command("validate", "lifeboat", input=b"Ana;F;30;N;N")
    assert refused.returncode == 1
    assert refused.stderr.startswith(b"suavez: <stdin>: line 1: ")
