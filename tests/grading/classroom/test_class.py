"""A whole class by the command, and its reports."""

import csv
import json
import os
import signal
import subprocess
import sys
import sysconfig
import time
import zipfile
from functools import partial
from pathlib import Path

import pytest
from downloads import ENGLISH, MOODLE
from tools import (
    AC,
    ANYWHERE,
    ERROR,
    MISSING,
    PAIRS,
    PRODUCT,
    PRODUCTS,
    SUM,
    grade_class,
    is_running,
    linux,
    make_class,
    need,
    read_csv,
    read_grades,
    run_main,
    verdicts,
    zipped,
)

from suavez import grading
from suavez.grading._judge import Judge

TRAP = "raise SystemExit('a file of the class was imported')"
HOSTILE = "=cmd;@a" if sys.platform == "win32" else "=cmd|<img src=x>;@a"
ADDS = {"wrong/adds.py": SUM}


@pytest.fixture
def grade(tmp_path, run_as_functions):
    """Grades those files, as a class, on `soma`. The reports are in tmp_path / "out"."""

    def run(files, *options):
        exercise = make_class(tmp_path / "soma", PAIRS)
        folder = make_class(tmp_path / "class", files)
        return grade_class(folder, tmp_path / "out", "--problem", exercise, *options)

    return run


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """One run of the installed command, from inside the class."""
    root = tmp_path_factory.mktemp("graded")
    files = {
        "Inês Luz/Soma.PY": SUM,
        "Inês Luz/VEZES.py": SUM,
        "-bia/soma.py": "print(3)",
        "-bia/trabalho.py": PRODUCT,
        "-bia/src/vezes.py": PRODUCT,
        f"{HOSTILE}/soma.py": "print('<script>alert(1)</script>\\n\\nInput:\\n{0}')",
        "teste/conftest.py": TRAP,
        "conftest.py": TRAP,
        "pytest.ini": "[pytest]\naddopts = --no-such-option",
    }
    folder = make_class(root / "class", files)
    if sys.platform != "win32":
        (folder / "teste/soma.py").symlink_to(folder / "Inês Luz/Soma.PY")
    make_class(root / "soma", PAIRS)
    make_class(root / "vezes", PRODUCTS | ADDS)
    script = Path(sysconfig.get_path("scripts"), "suavez")
    command = [script, "grade", ".", "--out", "../out", "--problem", "../soma,../vezes"]
    command += ["--jobs", "2", "--seed", "3", "--weights", "SOMA=1,vezes=2", "--scale", "20"]
    command += ["--no-require-sandbox"]
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    return result, root / "out"


def test_everyone_has_a_row_and_the_command_succeeds(graded):
    result, out = graded
    assert result.returncode == 0, result.stderr
    assert verdicts(out) == {
        ("Inês Luz", "soma"): AC,
        ("Inês Luz", "vezes"): ("WA", 0),
        ("-bia", "soma"): ("WA", 50),
        ("-bia", "vezes"): AC,
        (HOSTILE, "soma"): ("WA", 0),
        (HOSTILE, "vezes"): MISSING,
        ("teste", "soma"): MISSING,
        ("teste", "vezes"): MISSING,
    }
    assert "adds" in result.stdout


def test_the_mark_has_its_weights_and_scale(graded):
    _, out = graded
    header, bia, _, ines, _ = read_csv(out / "marks.csv")
    assert header == ["student", "id", "soma", "vezes", "mark"]
    assert bia == ["'-bia", "", "50", "100", "16.67"]
    assert ines == ["Inês Luz", "", "100", "0", "6.67"]


def test_files_that_match_nothing_are_listed(graded):
    result, out = graded
    html = (out / "report.html").read_text(encoding="utf-8")
    links = [] if sys.platform == "win32" else ["teste/soma.py"]
    for path in "-bia/trabalho.py", *links, "pytest.ini":
        assert path in result.stderr
        assert path in html
    assert "src/vezes.py, matched by its name" in html


def test_the_json_and_the_letters(graded):
    _, out = graded
    content = json.loads((out / "grades.json").read_text(encoding="utf-8"))
    assert (content["format"], content["seed"], type(content["sandboxed"])) == (1, 3, bool)
    grade = read_grades(out)["-bia", "soma"]
    assert (grade["input"], grade["expected"], grade["got"]) == ("20 5\n", "25\n", "3\n")
    letter = (out / "feedback/-bia.txt").read_text(encoding="utf-8")
    assert grade["feedback"] in letter
    assert "trabalho.py" in letter
    assert "Inês" not in letter


def test_students_text_stays_text(graded):
    _, out = graded
    html = (out / "report.html").read_text(encoding="utf-8")
    assert html.count("<script") == 1  # the page's own
    assert not any(markup in html for markup in ("<script>alert", "<img", "http:", "https:"))
    assert "&lt;script&gt;" in html
    table = (out / "grades.csv").read_text(encoding="utf-8")
    assert table.startswith("\ufeffstudent,problem,verdict,score,mistake\n")
    for delimiter in ",;":
        for row in csv.reader(table.splitlines(), delimiter=delimiter):
            assert not any(cell.startswith(tuple("=+-@")) for cell in row)
    assert "Inês Luz,soma,AC,100,\n" in table


def test_reports_cannot_hide_a_student(tmp_path):
    make_class(tmp_path, {"ana/sbc.py": "", "bia/sbc.py": ""})
    assert "a student's folder" in grade_class(tmp_path, tmp_path / "bia/out").stderr
    assert "other than the class's" in grade_class(tmp_path, tmp_path).stderr


def test_a_class_with_nothing_to_grade_is_refused(tmp_path):
    result = grade_class(make_class(tmp_path / "class", {"ana/notes.txt": ""}), tmp_path / "out")
    assert result.returncode == 2
    assert "these match nothing: ana/notes.txt" in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("jobs", ["1", "2"])
@linux
def test_ctrl_c_writes_the_grades_so_far_and_leaves_nothing_running(tmp_path, jobs):
    name = f"stuck{os.getpid()}"
    stuck = f"import ctypes, time\nctypes.CDLL(None).prctl(15, b'{name}')\ntime.sleep(600)"
    files = {"ana/soma.py": SUM, "bia/soma.py": stuck, "caio/soma.py": SUM, "davi/soma.py": stuck}
    command = [sys.executable, "-m", "suavez", "grade", make_class(tmp_path / "class", files)]
    command += ANYWHERE
    command += ["--problem", make_class(tmp_path / "soma", PAIRS), "--out", tmp_path / "out"]
    command += ["--jobs", jobs, "--time-limit", "100"]
    # A shell's background job inherits an ignored Ctrl-C.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, start_new_session=True, stdout=subprocess.DEVNULL, preexec_fn=heed_ctrl_c
    ) as process:
        saved = tmp_path / "out/.unmerged"
        while not (is_running(name) and any(saved.glob("*.json"))) and process.poll() is None:
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
    found = verdicts(tmp_path / "out")
    assert (process.returncode, len(found)) == (130, 4)
    assert set(found.values()) == {AC, ("NOT_GRADED", None)}
    deadline = time.monotonic() + 10
    while is_running(name) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(name)


def test_one_broken_submission_costs_nobody_else(tmp_path, monkeypatch):
    judge_source = Judge.judge_source

    def breaking(judge, exercise, source):
        if "breaks" in source.text:
            raise RuntimeError("a fault of the grader's own")
        return judge_source(judge, exercise, source)

    monkeypatch.setattr(Judge, "judge_source", breaking)
    files = {
        "ana/soma.py": SUM,
        "ana/soma.py3": SUM + "#",
        "bia/soma.py": SUM,
        "caio/soma.py": "#" * (2 << 20),
        "davi/soma.py": "# breaks",
        "eva/notes.txt": "",
    }
    options = "--problem", make_class(tmp_path / "soma", PAIRS), "--lang", "pt"
    result = grade_class(make_class(tmp_path / "class", files), tmp_path / "out", *options)
    assert result.returncode == 1
    assert "soma.py, soma.py3" in result.stderr
    assert "RuntimeError: a fault of the grader's own" in result.stderr
    assert list(verdicts(tmp_path / "out").values()) == [ERROR, AC, ("CE", 0), ERROR, MISSING]
    assert "ana;soma;ERROR;;\n" in (tmp_path / "out/grades.csv").read_text(encoding="utf-8")
    marks = (tmp_path / "out/marks.csv").read_text(encoding="utf-8").splitlines()[1:]
    assert marks == ["ana;;;", "bia;;100;10,00", "caio;;0;0,00", "davi;;;", "eva;;0;0,00"]


def test_a_large_failing_input_is_only_in_its_file(grade, tmp_path):
    large = "1 1\n" * 20_000
    make_class(tmp_path / "soma", {"tests/3.in": large, "tests/3.ans": "40000\n"})
    key = "Ana_1_assignsubmission_file"
    grade({f"{key}/soma.py": SUM})
    result = read_grades(tmp_path / "out")[key, "soma"]
    assert (result["input"], result["input_file"]) == (None, f"inputs/{key}/soma.in")
    assert (tmp_path / "out" / result["input_file"]).read_text() == large
    assert (tmp_path / "out/report.html").stat().st_size < len(large) / 2
    with zipfile.ZipFile(tmp_path / "out/upload/feedback.zip") as letters:
        assert letters.read(f"{key}_/soma.in").decode() == large


def test_from_a_moodle_download_to_its_uploads(tmp_path, run_as_functions):
    locked = ENGLISH.replace("{},100.00,Yes,\r\n", "{},100.00,No,\r\n")
    download = zipped(MOODLE | {"Eva_14_assignsubmission_file/a.py": SUM})
    make_class(tmp_path, {"notas.csv": locked.format("", "7"), "class.zip": download})
    exercise = make_class(tmp_path / "soma", PAIRS)
    options = tmp_path / "class.zip", tmp_path / "out", "--problem", exercise
    result = grade_class(*options, "--gradebook", tmp_path / "notas.csv")
    assert result.returncode == 0
    assert "sent nothing: Rui Vaz" in result.stderr
    assert "no row in the gradebook: Eva" in result.stderr
    assert "locked in the gradebook: Ana Sá (12)" in result.stderr
    assert read_csv(tmp_path / "out/upload/notas.csv")[1:] == [
        ["Participant 11", "Ana Sá", "100.00", "100.00"]
    ]
    assert read_csv(tmp_path / "out/marks.csv")[1:3] == [
        ["Ana Sá (11)", "11", "100", "10.00"],
        ["Ana Sá (12)", "12", "50", "5.00"],
    ]
    with zipfile.ZipFile(tmp_path / "out/upload/feedback.zip") as letters:
        assert b"WA, 50/100" in letters.read("Ana Sá_12_assignsubmission_file_/feedback.txt")
    for step in "enable the feedback types", "the worksheet first", "Allow updating records":
        assert step in result.stdout


@linux
def test_with_no_sandbox_it_refuses_until_the_code_is_trusted(tmp_path, no_sandbox):
    out = tmp_path / "out"
    folder = make_class(tmp_path / "class", {"ana/soma.py": SUM})
    exercise = make_class(tmp_path / "soma", PAIRS | {"solution.py": SUM})
    command = "grade", folder, "--out", out, "--problem", exercise
    refused = run_main(*command)
    assert (refused.returncode, out.exists()) == (2, False)
    for advice in "WSL", "Docker", "--no-require-sandbox":
        assert advice in refused.stderr
    with pytest.raises(ValueError, match="require_sandbox=False"):
        grading.judge(exercise, folder / "ana/soma.py")

    # These run the user's own code.
    grading.judge(exercise, lambda text: str(sum(map(int, text.split())))).assert_accepted()
    check = "check", folder / "ana/soma.py", "--problem", exercise
    for own in check, ["verify", exercise], ["cases", exercise, "--out", tmp_path / "cases"]:
        assert run_main(*own).returncode == 0
    assert run_main(*check, "--require-sandbox").returncode == 2

    assert "not isolated" in run_main(*command, "--no-require-sandbox").stderr
    assert "not isolated" in (out / "report.html").read_text(encoding="utf-8")
    assert verdicts(out) == {("ana", "soma"): AC}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--problem", "chess"], "no exercise 'chess'"),
        (["--time-limit", "0"], "time limit"),
        (["--memory-limit", "15"], "memory limit"),
        (["--pe-credit", "2"], "credit for PE"),
        (["--lang", "fr"], "language of the feedback"),
        (["--jobs", "0"], "at least 1"),
        (["--scale", "0"], "above 0"),
        (["--extra-cases", "nowhere"], "no NAME.in"),
        (["--languages", "nowhere.toml"], "nowhere.toml"),
        (["--column", "prova"], "none was given"),
        (["--gradebook", "nowhere.csv"], "nowhere.csv"),
        (["--gradebook", "notas.csv"], "matches nobody"),
        (["--weights", "soma"], "must read as"),
        (["--weights", "soma=-1"], "must read as"),
        (["--weights", "fila=1"], "no exercise of this class"),
        (["--weights", "soma=1,Soma=2"], "twice"),
        (["--weights", "soma=0"], "cannot all be 0"),
    ],
)
def test_bad_options_stop_the_run_before_it_starts(grade, tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(make_class(tmp_path, {"notas.csv": ENGLISH.format("", "")}))
    result = grade({"ana/soma.py": SUM}, *options)
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    assert words in line
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_the_example_class_gives_the_table_in_the_guide(tmp_path, monkeypatch):
    need(".c")
    monkeypatch.setenv("COLUMNS", "100")
    docs = Path(__file__).parents[3] / "docs"
    result = grade_class(docs / "example-class", tmp_path)
    table = " ".join(result.stdout.partition("Reports:")[0].split())
    assert "child_under_12" in table
    assert table in " ".join((docs / "grading.md").read_text(encoding="utf-8").split())
