"""A teacher's folder: its layouts, its programs, and what happens when they are broken."""

import shutil
from pathlib import Path

import pytest
from tools import (
    PAIRS,
    SUM,
    grade_class,
    judge,
    make_class,
    need,
    need_sandbox,
    read_grades,
    run_main,
    unix,
    zipped,
)

from suavez.grading._catalog import Catalog
from suavez.grading._programs.audit import audited
from suavez.grading._programs.comparison import compare
from suavez.grading._programs.formats import teacher_folder
from suavez.grading._running.process import Limits
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings

slow = pytest.mark.slow
DOCS = Path(__file__).parents[3] / "docs"


def shell(script):
    """An exercise's own program may be a shell script, which starts far sooner than Python."""
    return f"#!/bin/sh\n{script}\n"


ADDS = shell("read a b; echo $((a + b))")
CRASHES = shell("echo it broke >&2; exit 1")
HANGS = shell("while :; do :; done")
ANY_SPLIT = """import sys
total, parts = int(open(sys.argv[1]).read()), sys.stdin.read().split()
if len(parts) != 2 or sum(map(int, parts)) != total:
    open(sys.argv[3] + "teammessage.txt", "w").write("They do not add up.")
    open(sys.argv[3] + "judgemessage.txt", "w").write("For staff.")
    sys.exit(43)
sys.exit(42)
"""


def adds(text):
    return str(sum(map(int, text.split())))


def printing(output):
    return lambda text: output


@pytest.fixture
def grade(tmp_path):
    """Grades a function, or the text of a Python program, on an exercise made of the files."""

    def run(files, solution=adds, **settings):
        shutil.rmtree(tmp_path / "soma", ignore_errors=True)
        if isinstance(solution, str):
            solution = make_class(tmp_path, {"main.py": solution}) / "main.py"
        return judge(make_class(tmp_path / "soma", files), solution, **settings)

    return run


@pytest.fixture
def short_limit(monkeypatch):
    """Files that give an exercise's own programs 0.2 s, which is below their usual least."""
    least = Limits(cpu=0.2, memory=1 << 30)
    monkeypatch.setattr(teacher_folder, "_LEAST_FOR_AUTHORS_PROGRAMS", least)
    return {"exercise.toml": "time_limit = 0.1"}


def seconds_allowed(folder, extension, **settings):
    with Runner(Settings(**settings)) as runner:
        (exercise,) = Catalog(runner, [folder]).asked
        return exercise.spec.limits(runner.languages[extension]).cpu


def verify(folder, *options):
    result = run_main("verify", folder, *options)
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
        pytest.param(
            {"tests/1.in": "1 2\n", "tests/2.in": "20 5\n", "solution.sh": ADDS}, marks=unix
        ),
        {name: text.replace("\n", "\r\n").encode("utf-16") for name, text in PAIRS.items()},
        PAIRS | {"tests/.DS_Store": b"\0", "statement.pdf": b"\0", "solution.md": "Add them."},
    ],
    ids=["tests", "bare", "nested", "no answers", "utf-16", "other files"],
)
def test_layouts(grade, files):
    right = grade(files)
    assert (right.problem, right.feedback) == ("soma", "Accepted: all 2 cases pass.")
    wrong = grade(files, printing("3"))
    assert (wrong.verdict, wrong.score, wrong.input.split()) == ("WA", 50, ["20", "5"])


@pytest.mark.parametrize("inside", ["", "soma/"])
def test_a_zip(tmp_path, inside):
    make_class(tmp_path, {"soma.zip": zipped({inside + name: t for name, t in PAIRS.items()})})
    grade = judge(str(tmp_path / "soma.zip"), adds)
    assert (grade.problem, grade.score) == ("soma", 100)


def test_a_teachers_exercise_hides_the_built_in_one_of_its_name(tmp_path):
    own = make_class(tmp_path / "sbc", PAIRS)
    with Runner(Settings()) as runner:
        alone = Catalog(runner, [own, own])
        assert alone.known == alone.asked
        assert [len(exercise.spec.cases()) for exercise in alone.asked] == [2]
        mixed = Catalog(runner, [own, "fila"])
        assert [exercise.name for exercise in mixed.asked] == ["clinic_queue", "sbc"]
        assert [exercise.name for exercise in mixed.known] == ["lifeboat", "clinic_queue", "sbc"]
        with pytest.raises(ValueError, match="two exercises are called sbc"):
            Catalog(runner, [own, "sbc"])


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
    [
        (b"0.3334 ok", "AC"),
        (b"3.333e-1 ok", "AC"),
        (b"0.3334\nok", "PE"),
        (b"0.34 ok", "WA"),
        (b"0.3333 OK", "WA"),
        (b"nan ok", "WA"),
        (b"0.3333", "WA"),
    ],
)
def test_tolerance(printed, verdict):
    assert compare(b"0.3333 ok\n", printed, tolerance=1e-3) == verdict


def test_an_exercise_sets_its_tolerance(grade):
    files = {"1.in": "", "1.ans": "0.3333\n"}
    close = printing("0.3334")
    assert grade(files, close).verdict == "WA"
    assert grade(files | {"exercise.toml": "tolerance = 1e-3"}, close).verdict == "AC"


@slow
def test_the_exercises_memory_limit_holds_unless_the_settings_say_otherwise(grade):
    one_case = {"1.in": "1 2", "1.ans": "3"}
    little_memory = one_case | {"exercise.toml": "memory_limit = 16"}
    hungry = f"x = b'x' * (80 << 20)\n{SUM}"
    assert grade(little_memory, hungry).verdict == "MLE"
    assert grade(little_memory, hungry, memory_limit=256).verdict == "AC"


def test_the_exercises_time_limit_gets_the_languages_allowance(tmp_path):
    folder = make_class(tmp_path, PAIRS | {"exercise.toml": "time_limit = 0.5"})
    assert seconds_allowed(folder, ".c") == 0.5
    assert seconds_allowed(folder, ".py") == 1.5
    assert seconds_allowed(folder, ".py", time_limit=2) == 6


def test_a_checker_accepts_any_right_answer_and_speaks_to_the_student(grade):
    files = {"1.in": "10\n", "1.ans": "5 5\n", "checker.py": ANY_SPLIT}
    assert grade(files, printing("1 9")).verdict == "AC"
    feedback = grade(files, printing("1 1")).feedback
    assert "They do not add up." in feedback
    assert "For staff" not in feedback
    broken_by_the_output = grade(files, printing("a b"))
    assert (broken_by_the_output.verdict, broken_by_the_output.score) == ("ERROR", None)


@pytest.mark.parametrize("role", ["solution", "checker", "generator"])
@pytest.mark.parametrize(
    ("suffix", "source", "words"),
    [
        (".sh", CRASHES, "it broke"),
        pytest.param(".sh", HANGS, "time limit", marks=slow),
        (".py", "(", "does not compile"),
    ],
    ids=["crashes", "hangs", "does not compile"],
)
@unix
def test_a_program_of_the_exercises_that_fails_is_nobodys_zero(
    grade, short_limit, role, suffix, source, words
):
    files = PAIRS | short_limit | {role + suffix: source}
    if role != "solution":
        files["solution.sh"] = ADDS
    result = grade(files)
    assert (result.verdict, result.score) == ("ERROR", None)
    assert role + suffix in result.feedback
    assert words in result.feedback


@pytest.mark.parametrize(
    ("generator", "words"), [("true", "prints nothing"), ("echo 1", "prints a bad input")]
)
@unix
def test_a_generator_must_print_a_valid_input(grade, generator, words):
    files = {"solution.sh": ADDS, "generator.sh": shell(generator), "validator.sh": CRASHES}
    result = grade(files)
    assert result.verdict == "ERROR"
    assert f"generator.sh 0 1 {words}" in result.feedback


@pytest.mark.parametrize(
    "source", [CRASHES, pytest.param(HANGS, marks=slow)], ids=["crashes", "hangs"]
)
@unix
def test_a_validator_that_fails_costs_only_the_shrinking(grade, short_limit, tmp_path, source):
    files = PAIRS | short_limit | {"solution.sh": ADDS, "validator.sh": source}
    result = grade(files, printing("3"))
    assert (result.score, result.input) == (50, "20 5\n")
    status, said = verify(tmp_path / "soma")
    assert status == 1
    assert "validator.sh" in said


def test_a_program_that_cannot_run_and_that_no_score_needs_is_only_a_warning(tmp_path):
    files = {
        "1.in": "1 2",
        "1.ans": "3",
        "solution.cob": "",
        "validator.cob": "",
        "wrong/a.cob": "",
    }
    with Runner(Settings()) as runner:
        (exercise,) = Catalog(runner, [make_class(tmp_path, files)]).asked
        ready, warnings = audited(exercise.spec)
    assert (ready.solve, ready.refusal) == (None, None)
    assert [warning.rpartition("; ")[2] for warning in warnings] == [
        "failing inputs will not be shrunk",
        "failing inputs will not be shrunk",
        "that mistake will not be named",
    ]


@unix
def test_a_broken_exercise_stops_a_class_before_anyone_is_graded(tmp_path):
    exercise = make_class(tmp_path / "soma", PAIRS | {"solution.sh": shell("echo 3")})
    folder = make_class(tmp_path / "class", {"ana/soma.py": SUM})
    result = grade_class(folder, tmp_path / "out", "--problem", exercise)
    assert result.returncode == 2
    assert not (tmp_path / "out").exists()
    assert "solution.sh is judged wrong on" in result.stderr
    assert "2.in" in result.stderr


def test_no_program_sees_the_exercise(grade, tmp_path):
    need_sandbox()
    copies = f"print(open('{tmp_path}/soma/1.ans').read())"
    assert grade({"1.in": "1 2", "1.ans": "3"}, copies).score == 0


@unix
def test_mistakes_are_named_and_wrong_programs_grouped(tmp_path, run_as_functions):
    subtracts = "a, b = map(int, input().split())\nprint(a - b)"
    minus = shell("# You subtract.\n# Add.\nread a b; echo $((a - b))")
    files = {"1.in": "1 2\n", "1.ans": "3\n", "wrong/minus.sh": minus}
    exercise = make_class(tmp_path / "soma", files)
    sources = [SUM, subtracts, subtracts + " # mine", "print(0)", "print(1 - 1)", "print(7)"]
    folder = make_class(tmp_path / "class", {f"s{i}/x.py": text for i, text in enumerate(sources)})
    assert grade_class(folder, tmp_path / "out", "--problem", exercise).returncode == 0
    grades = list(read_grades(tmp_path / "out").values())
    assert [grade["mistake"] for grade in grades] == [None, "minus", "minus", None, None, None]
    assert "\nYou subtract. Add.\n" in grades[1]["feedback"]
    right, minus, also_minus, zero, also_zero, alone = (grade["behaviour"] for grade in grades)
    assert (right, alone) == (None, None)
    assert (also_minus, also_zero) == (minus, zero)
    assert None not in (minus, zero)
    assert minus != zero


def test_a_crash_is_not_named_after_another_kind_of_crash(grade):
    files = {"1.in": "1 2", "1.ans": "3", "wrong/one_a_line.py": "# Use split().\nint(input())"}
    assert grade(files, lambda text: int(text)).mistake == "one_a_line"
    assert grade(files, lambda text: text.spilt()).mistake is None


def test_the_reports_may_lie_in_a_bare_exercise(grade):
    files = {"1.in": "1 2", "1.ans": "3", "out/grades.json": "", "out/inputs/ana/soma.in": "1"}
    assert grade(files).score == 100


@unix
def test_verify(tmp_path):
    folder = make_class(tmp_path / "soma", PAIRS)
    status, said = verify(folder)
    assert status == 0
    assert "no validator" in said
    assert "no generator" in said

    make_class(folder, {"solution.sh": ADDS, "wrong/a.sh": shell("echo 3"), "wrong/b.cob": ""})
    status, said = verify(folder)
    assert status == 0
    assert "3 ok, 0 failed, 1 not run" in said

    make_class(folder, {"wrong/c.sh": ADDS, "validator.ctd": "INT(0,9) SPACE INT(0,9) NEWLINE"})
    status, said = verify(folder)
    assert status == 1
    assert "c.sh: only AC" in said
    assert "2.in is not a valid input" in said


def test_verify_asks_nothing_more_of_a_built_in_exercise():
    status, said = verify("lifeboat")
    assert status == 0
    assert "18 tests; valid; the reference agrees" in said
    assert "there is no" not in said


@unix
def test_cases_takes_a_folder(tmp_path):
    # Its input is the size and the thousands of the seed, so the smallest sizes repeat.
    generator = shell("echo $2 $(($1 / 1000))")
    files = {"solution.sh": ADDS, "generator.sh": generator, "exercise.toml": "max_size = 3"}
    folder = make_class(tmp_path / "soma", files)

    def written(seed):
        assert run_main("cases", folder, "--out", tmp_path / seed, "--seed", seed).returncode == 0
        return [file.read_text() for file in sorted((tmp_path / seed).iterdir())]

    assert written("1") == ["2\n", "1 1\n", "3\n", "2 1\n", "4\n", "3 1\n"]
    assert written("2") == ["3\n", "1 2\n", "4\n", "2 2\n", "5\n", "3 2\n"]


@unix
def test_validate_takes_a_folder(tmp_path):
    folder = make_class(tmp_path / "soma", PAIRS | {"validator.sh": shell('read a b; [ "$b" ]')})
    make_class(tmp_path, {"two.in": "1 2\n", "one.in": "1\n"})
    assert run_main("validate", folder, tmp_path / "two.in").returncode == 0
    assert run_main("validate", folder, tmp_path / "one.in").returncode == 1


@slow
def test_the_example_exercise_gives_the_table_in_its_guide(tmp_path):
    need(".c")
    assert verify(DOCS / "example-exercise/saldo")[0] == 0
    options = "--problem", DOCS / "example-exercise/saldo"
    table = grade_class(DOCS / "example-exercise/class", tmp_path, *options).stdout
    guide = " ".join((DOCS / "exercises.md").read_text(encoding="utf-8").split())
    assert "starts_at_zero" in table
    assert " ".join(table.partition("Reports:")[0].split()) in guide
    readme = " ".join((DOCS.parent / "README.md").read_text(encoding="utf-8").split())
    assert " ".join(read_grades(tmp_path)["student-b", "saldo"]["feedback"].split()) in readme
