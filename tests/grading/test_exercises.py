"""A teacher's folder: its layouts, its programs, and what happens when they are broken."""

import shutil
from pathlib import Path

import pytest
from support import run_command
from tools import (
    PAIRS,
    SUM,
    grade_class,
    linux,
    make_class,
    need,
    need_sandbox,
    read_grades,
    zipped,
)

from suavez.grading import judge

pytestmark = linux
DOCS = Path(__file__).parents[2] / "docs"
CRASHES, HANGS = "raise SystemExit('it broke')", "import time\ntime.sleep(600)"
ANY_SPLIT = """import sys
total, parts = int(open(sys.argv[1]).read()), sys.stdin.read().split()
if len(parts) != 2 or sum(map(int, parts)) != total:
    open(sys.argv[3] + "teammessage.txt", "w").write("They do not add up.")
    open(sys.argv[3] + "judgemessage.txt", "w").write("For staff.")
    sys.exit(43)
sys.exit(42)
"""


@pytest.fixture
def grade(tmp_path):
    def run(files, source=SUM, **settings):
        shutil.rmtree(tmp_path / "soma", ignore_errors=True)
        make_class(tmp_path, {"main.py": source})
        return judge(make_class(tmp_path / "soma", files), tmp_path / "main.py", **settings)

    return run


def verify(folder, *options):
    result = run_command("verify", folder, *options, encoding="utf-8")
    return result.returncode, result.stdout + result.stderr


@pytest.mark.parametrize(
    "files",
    [
        PAIRS,
        {"1.in": "1 2", "1.out": "3", "2.in": "20 5\n", "2.sol": "25\n"},
        {
            "tests/a/b/1.in": "1 2\n",
            "tests/a/b/1.ans": "3\n",
            "tests/2.IN": "20 5",
            "tests/2.OUT": "25",
        },
        {"tests/1.in": "1 2\n", "tests/2.in": "20 5\n", "solution.py": SUM},
        {name: text.replace("\n", "\r\n").encode("utf-16") for name, text in PAIRS.items()},
        PAIRS | {"tests/.DS_Store": b"\0", "statement.pdf": b"\0", "solution.md": "Add them."},
    ],
    ids=["tests", "bare", "nested", "no answers", "utf-16", "other files"],
)
def test_layouts(grade, files):
    assert (result := grade(files)).feedback == "Accepted: all 2 cases pass."
    assert result.problem == "soma"
    wrong = grade(files, "print(3)")
    assert (wrong.verdict, wrong.score, wrong.input.split()) == ("WA", 50, ["20", "5"])


@pytest.mark.parametrize("inside", ["", "soma/"])
def test_a_zip(tmp_path, inside):
    make_class(tmp_path, {"soma.zip": zipped({inside + name: t for name, t in PAIRS.items()})})
    grade = judge(str(tmp_path / "soma.zip"), lambda text: str(sum(map(int, text.split()))))
    assert (grade.problem, grade.score) == ("soma", 100)


def test_a_zip_cannot_write_outside_its_folder(tmp_path):
    make_class(tmp_path, {"soma.zip": zipped(PAIRS | {"../../planted": "x"})})
    with pytest.raises(ValueError, match=r"planted: its path leads outside"):
        judge(tmp_path / "soma.zip", str)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"notes.txt": ""}, "soma: an exercise needs tests"),
        ({"tests/1.in": "1 2"}, "1.in: it has no .ans"),
        (PAIRS | {"tests/3.ans": "1"}, "3.ans: this answer has no 3.in"),
        (PAIRS | {"tests/1.out": "4"}, "1.in: the answers beside it differ"),
        (PAIRS | {"exercise.toml": "timelimit = 1"}, "exercise.toml: there is no key timelimit"),
        (PAIRS | {"exercise.toml": "time_limit = '1'"}, "exercise.toml: time_limit must be"),
        (PAIRS | {"exercise.toml": "title = Soma"}, "exercise.toml: Invalid value"),
        (PAIRS | {"solution.py": SUM, "solution.c": ""}, "more than one solution"),
        (PAIRS | {"generator.py": "print(1, 2)"}, "a generator needs a solution"),
    ],
)
def test_a_broken_folder_is_refused_with_its_file(grade, files, words):
    with pytest.raises(ValueError, match=words):
        grade(files)


@pytest.mark.parametrize(
    ("printed", "verdict"),
    [("0.3334 ok", "AC"), ("3.333e-1 ok", "AC"), ("0.3334\\nok", "PE"), ("0.34 ok", "WA"),
     ("0.3333 OK", "WA"), ("nan ok", "WA"), ("0.3333", "WA")],
)  # fmt: skip
def test_tolerance(grade, printed, verdict):
    files = {"1.in": "", "1.ans": "0.3333 ok\n", "exercise.toml": "tolerance = 1e-3"}
    assert grade(files, f"print('{printed}')").verdict == verdict


def test_the_exercises_limits_hold_unless_the_settings_say_otherwise(grade):
    files, hungry = PAIRS | {"exercise.toml": "memory_limit = 16"}, f"x = b'x' * (80 << 20)\n{SUM}"
    assert grade(files, hungry).verdict == "MLE"
    assert grade(files, hungry, memory_limit=256).verdict == "AC"
    assert "in 0.3 s" in grade(PAIRS | {"exercise.toml": "time_limit = 0.1"}, HANGS).feedback


def test_a_checker_accepts_any_right_answer_and_speaks_to_the_student(grade):
    files = {"1.in": "10\n", "1.ans": "5 5\n", "checker.py": ANY_SPLIT}
    assert grade(files, "print(1, 9)").verdict == "AC"
    feedback = grade(files, "print(1, 1)").feedback
    assert ("They do not add up." in feedback, "For staff" in feedback) == (True, False)
    broken_by_the_output = grade(files, "print('a b')")
    assert (broken_by_the_output.verdict, broken_by_the_output.score) == ("ERROR", None)


@pytest.mark.parametrize("role", ["solution", "checker", "generator"])
@pytest.mark.parametrize(
    ("source", "words"), [(CRASHES, "it broke"), (HANGS, "time limit"), ("(", "does not compile")]
)
def test_a_program_of_the_exercises_that_fails_is_nobodys_zero(grade, role, source, words):
    files = PAIRS | {"solution.py": SUM, f"{role}.py": source, "exercise.toml": "time_limit = 0.2"}
    result = grade(files)
    assert (result.verdict, result.score) == ("ERROR", None)
    assert (f"{role}.py" in result.feedback, words in result.feedback) == (True, True)


@pytest.mark.parametrize("source", [CRASHES, HANGS], ids=["crashes", "hangs"])
def test_a_validator_that_fails_costs_only_the_shrinking(grade, tmp_path, source):
    files = PAIRS | {
        "solution.py": SUM,
        "validator.py": source,
        "exercise.toml": "time_limit = 0.2",
    }
    result = grade(files, "print(3)")
    assert (result.score, result.input) == (50, "20 5\n")
    status, said = verify(tmp_path / "soma")
    assert (status, "validator.py" in said) == (1, True)


def test_a_broken_exercise_stops_a_class_before_anyone_is_graded(tmp_path):
    exercise = make_class(tmp_path / "soma", PAIRS | {"solution.py": "print(3)"})
    folder = make_class(tmp_path / "class", {"ana/soma.py": SUM})
    result = grade_class(folder, tmp_path / "out", "--problem", exercise)
    assert (result.returncode, (tmp_path / "out").exists()) == (2, False)
    assert "solution.py is judged wrong on" in result.stderr
    assert "2.in" in result.stderr


def test_no_program_sees_the_exercise(grade, tmp_path):
    need_sandbox()
    assert grade(PAIRS, f"print(open('{tmp_path}/soma/tests/1.ans').read())").score == 0


def test_mistakes_are_named_and_wrong_programs_grouped(tmp_path):
    subtracts = "a, b = map(int, input().split())\nprint(a - b)"
    wrong = {"wrong/minus.py": f"#!/usr/bin/env python3\n# You subtract.\n# Add.\n{subtracts}"}
    exercise = make_class(tmp_path / "soma", PAIRS | wrong)
    sources = [SUM, subtracts, subtracts + " # mine", "print(0)", "print(1 - 1)", "print(7)"]
    folder = make_class(tmp_path / "class", {f"s{i}/x.py": text for i, text in enumerate(sources)})
    assert grade_class(folder, tmp_path / "out", "--problem", exercise).returncode == 0
    grades = list(read_grades(tmp_path / "out").values())
    assert [grade["mistake"] for grade in grades] == [None, "minus", "minus", None, None, None]
    assert "\nYou subtract. Add.\n" in grades[1]["feedback"]
    right, a, also_a, b, also_b, alone = (grade["behaviour"] for grade in grades)
    assert (right, alone, also_a, also_b) == (None, None, a, b)
    assert None != a != b != None  # noqa: E711


def test_a_crash_is_not_named_after_another_kind_of_crash(grade):
    files = PAIRS | {"wrong/one_a_line.py": "# Use split().\nint(input())"}
    assert [grade(files, s).mistake for s in ("x = int(input())", "pritn()")] == [
        "one_a_line",
        None,
    ]


def test_the_reports_may_lie_in_a_bare_exercise(grade):
    files = {"1.in": "1 2", "1.ans": "3", "out/grades.json": "", "out/inputs/ana/soma.in": "1"}
    assert grade(files).score == 100


def test_verify(tmp_path):
    folder = make_class(tmp_path / "soma", PAIRS)
    status, said = verify(folder)
    assert (status, "no validator" in said, "no generator" in said) == (0, True, True)
    make_class(folder, {"solution.py": SUM, "wrong/a.py": "print(3)", "wrong/b.cob": ""})
    status, said = verify(folder)
    assert (status, "3 ok, 0 failed, 1 not run" in said) == (0, True)
    make_class(folder, {"wrong/c.py": SUM, "validator.ctd": "INT(0,9) SPACE INT(0,9) NEWLINE"})
    status, said = verify(folder)
    assert (status, "c.py: only AC" in said, "2.in is not a valid input" in said) == (1, True, True)


def test_cases_and_validate_take_a_folder(tmp_path):
    generator = (
        "import random, sys\nrandom.seed(sys.argv[1])\nprint(sys.argv[2], random.randrange(99))"
    )
    files = {"solution.py": SUM, "generator.py": generator, "exercise.toml": "max_size = 50"}
    folder = make_class(tmp_path / "soma", files | {"validator.py": "a, b = input().split()"})

    def written(seed):
        run_command("cases", folder, "--out", tmp_path / seed, "--seed", seed, check=True)
        return [
            [*map(int, file.read_text().split())] for file in sorted((tmp_path / seed).iterdir())
        ]

    answers, inputs = (texts := written("1"))[::2], texts[1::2]
    assert answers == [[a + b] for a, b in inputs]
    assert (min(inputs)[0], max(inputs)[0]) == (1, 50)
    assert texts != written("2")
    assert run_command("validate", folder, input=b"1 2\n").returncode == 0
    assert run_command("validate", folder, input=b"1\n").returncode == 1


def test_the_example_exercise_gives_the_table_in_its_guide(tmp_path):
    need(".c")
    assert verify(DOCS / "example-exercise/saldo")[0] == 0
    options = "--problem", DOCS / "example-exercise/saldo"
    table = grade_class(DOCS / "example-exercise/class", tmp_path, *options).stdout
    guide = " ".join((DOCS / "exercises.md").read_text(encoding="utf-8").split())
    assert "starts_at_zero" in table
    assert " ".join(table.partition("Reports:")[0].split()) in guide
    assert " ".join(read_grades(tmp_path)["student-b", "saldo"]["feedback"].split()) in guide
