"""A whole class, by command and under pytest, and its reports."""

import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest
from support import run_python
from tools import grade_class, is_running, linux, make_class, need, read_grades, verdicts
from wrong_programs import SOLUTIONS

pytestmark = linux
SBC, LIFEBOAT = ((SOLUTIONS / name / "right.py").read_text() for name in ("sbc", "lifeboat"))
TRAP = "raise SystemExit('a file of the class was imported')"
HOSTILE = "=cmd|<img src=x>;@a"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("graded")
    folder = make_class(
        root / "class",
        {
            "Inês Luz/Mídia.PY": SBC,
            "Inês Luz/NAUFRA\u0301GIO.py": LIFEBOAT.replace("<= 12", "< 12"),
            "-bia/sbc.py": SBC.replace("!!", "!"),
            "-bia/trabalho.py": LIFEBOAT,
            "-bia/src/lifeboat.py": LIFEBOAT,
            f"{HOSTILE}/sbc.py": "print('<script>alert(1)</script>\\n\\nInput:\\n{0}')",
            "teste/conftest.py": TRAP,
            "conftest.py": TRAP,
            "pytest.ini": "[pytest]\naddopts = --no-such-option",
        },
    )
    (folder / "teste/sbc.py").symlink_to(folder / "Inês Luz/Mídia.PY")
    script = Path(sys.executable).with_name("suavez")
    command = [script, "grade", ".", "--out", "../out", "--jobs", "2", "--seed", "3"]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8"), root / "out"


def test_everyone_has_a_row_and_the_command_succeeds(graded):
    result, out = graded
    assert result.returncode == 0, result.stderr
    found = {
        entry: verdict for entry, (verdict, _) in verdicts(out).items() if verdict != "MISSING"
    }
    assert len(verdicts(out)) == 8
    assert found == {
        ("Inês Luz", "sbc"): "AC",
        ("Inês Luz", "lifeboat"): "WA",
        ("-bia", "sbc"): "WA",
        ("-bia", "lifeboat"): "AC",
        (HOSTILE, "sbc"): "WA",
    }
    assert verdicts(out)["teste", "sbc"] == ("MISSING", 0)
    assert "child_under_12" in result.stdout


def test_files_that_match_nothing_are_listed(graded):
    result, out = graded
    for path in "-bia/trabalho.py", "teste/sbc.py", "pytest.ini":
        assert path in result.stderr
        assert path in (out / "report.html").read_text(encoding="utf-8")


def test_the_json_and_the_letters(graded):
    _, out = graded
    content = json.loads((out / "grades.json").read_text(encoding="utf-8"))
    assert (content["format"], content["seed"], type(content["sandboxed"])) == (1, 3, bool)
    grade = read_grades(out)["-bia", "sbc"]
    assert (grade["input"], grade["expected"], grade["got"]) == (
        "1\na\n1 1\n",
        "1 pessoa morreu por a!!\n",
        "1 pessoa morreu por a!\n",
    )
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
        cells = [
            cell for row in csv.reader(table.splitlines(), delimiter=delimiter) for cell in row
        ]
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert "Inês Luz,sbc,AC,100,\n" in table


def run_pytest(cwd, *options):
    script = Path(sys.executable).with_name("pytest")
    return subprocess.run([script, *options], cwd=cwd, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("parallel", [[], ["-n", "2"], ["--suavez-jobs", "2"]])
def test_pytest_from_inside_the_class_imports_none_of_it(tmp_path, parallel):
    files = {
        "teste/sbc.py": SBC,
        "teste/conftest.py": TRAP,
        "teste/test_x.py": TRAP,
        "ana/sbc.py": "",
    }
    folder = make_class(tmp_path / "class", files | {"conftest.py": TRAP})
    result = run_pytest(folder, "--submissions", ".", "--grades", "out", *parallel)
    assert "1 failed, 1 passed" in result.stdout, result.stdout + result.stderr
    assert verdicts(folder / "out") == {("ana", "sbc"): ("WA", 0), ("teste", "sbc"): ("AC", 100)}


def test_regrading_one_student_keeps_the_others(tmp_path):
    make_class(tmp_path / "class", {"ana/sbc.py": SBC, "bia/sbc.py": SBC})
    options = "--submissions=class", "--grades=out"
    assert run_pytest(tmp_path, *options, "-k", "ana").returncode == 0
    assert list(verdicts(tmp_path / "out").values()) == [("AC", 100), ("NOT_GRADED", None)]
    assert run_pytest(tmp_path, *options, "-k", "bia", "-n", "2").returncode == 0
    refused = run_pytest(tmp_path, *options, "-k", "bia", "--suavez-seed=9")
    assert "other settings (--seed was 0 and is now 9)" in refused.stderr
    assert "ana::sbc" in run_pytest(tmp_path, *options, "--collect-only", "-q").stdout
    assert list(verdicts(tmp_path / "out").values()) == [("AC", 100)] * 2


def test_a_partial_run_keeps_other_exercises_and_notices_new_cases(tmp_path):
    files = {"class/ana/sbc.py": SBC, "class/ana/lifeboat.py": LIFEBOAT}
    cases = {"x/lifeboat/a.in": "\ufeffAna;F;30;N;N\r\n\r\n", "x/sbc/b.in": "1\nraio\n0 5\n"}
    make_class(tmp_path, files | cases)
    options = "--submissions=class", "--grades=out", "--suavez-extra-cases=x"
    assert "b.in is outside the statement: line 3" in run_pytest(tmp_path, *options).stdout
    assert run_pytest(tmp_path, *options, "--suavez-problem=sbc", "-k", "ana").returncode == 0
    assert list(verdicts(tmp_path / "out").values()) == [("AC", 100)] * 2
    make_class(tmp_path, {"x/sbc/c.in": "1\nraio\n2 5\n"})
    assert "other settings" in run_pytest(tmp_path, *options, "-k", "ana").stderr


def test_a_renamed_students_letter_is_kept_and_pointed_out(tmp_path):
    folder, out = make_class(tmp_path / "class", {"ana/sbc.py": SBC}), tmp_path / "out[1]"
    make_class(out, {"feedback/ana.txt": "old", "feedback/anna.txt": "old"})
    said = grade_class(folder, out).stderr
    assert f"matches no student: {out / 'feedback/anna.txt'}" in said
    assert said.count("matches no student") == 1
    assert (out / "feedback/anna.txt").read_text() == "old"


def test_a_path_given_to_pytest_is_not_ignored_silently(tmp_path):
    make_class(tmp_path / "class", {"ana/sbc.py": SBC})
    options = "--submissions", "class", "--collect-only"
    assert "selects nothing" not in run_pytest(tmp_path, *options).stdout
    assert "class/ana selects nothing" in run_pytest(tmp_path, *options, "class/ana").stdout


def test_reports_cannot_hide_a_student(tmp_path):
    make_class(tmp_path, {"ana/sbc.py": SBC, "bia/sbc.py": SBC})
    assert "a student's folder" in grade_class(tmp_path, tmp_path / "bia/out").stderr


def test_a_grade_file_of_format_1_opens_whole(tmp_path):
    pinned = Path(__file__).with_name("grades-1.json")
    make_class(tmp_path / "class", {"ana/sbc.py": SBC, "bia/sbc.py": ""})
    (tmp_path / "out").mkdir()
    shutil.copy(pinned, tmp_path / "out/grades.json")
    run = [sys.executable, "-m", "pytest", "--submissions=class", "--grades=out", "-k", "ana"]
    subprocess.run(run, cwd=tmp_path, env={"PATH": ""}, check=True, capture_output=True)
    kept = json.loads(pinned.read_text())["grades"][1]
    assert read_grades(tmp_path / "out")["bia", "sbc"] == kept | {"behaviour": None}


def test_the_plugin_is_inert_unless_asked(tmp_path):
    test = """
import sys
def test_little_is_imported():
    assert not {"numpy", "jinja2", "rich", "suavez.grading._judge"} & set(sys.modules)
"""
    result = run_python("-m", "pytest", cwd=make_class(tmp_path, {"test_x.py": test}), text=True)
    assert "1 passed" in result.stdout
    assert "suavez:" not in result.stdout


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_writes_the_grades_so_far_and_leaves_nothing_running(tmp_path, jobs):
    name = f"stuck{os.getpid()}"
    stuck = f"import ctypes, time\nctypes.CDLL(None).prctl(15, b'{name}')\ntime.sleep(600)"
    files = {"ana/sbc.py": SBC, "bia/sbc.py": stuck, "caio/sbc.py": SBC, "davi/sbc.py": stuck}
    command = [sys.executable, "-m", "suavez", "grade", make_class(tmp_path / "class", files)]
    command += ["--out", tmp_path / "out", "--jobs", jobs, "--time-limit", "100"]
    # A shell's background job inherits an ignored Ctrl-C.
    heeds = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, start_new_session=True, stdout=subprocess.DEVNULL, preexec_fn=heeds
    ) as process:
        saved = tmp_path / "out/.unmerged"
        while not (is_running(name) and any(saved.glob("*.json"))) and process.poll() is None:
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
    found = verdicts(tmp_path / "out")
    assert (process.returncode, len(found)) == (130, 4)
    assert set(found.values()) == {("AC", 100), ("NOT_GRADED", None)}
    for _ in range(200):
        time.sleep(0.05 * is_running(name))
    assert not is_running(name)


def test_one_broken_submission_costs_nobody_else(tmp_path):
    files = {"ana/sbc.py": SBC, "ana/midia.py": SBC + "#", "bia/sbc.py": SBC, "bia/fila.py": ""}
    folder = make_class(tmp_path / "class", files | {"caio/sbc.py": "#" * (2 << 20)})
    os.mkdir(os.fsencode(folder) + b"/jo\xe3o")  # noqa: PTH102
    result = grade_class(folder, tmp_path / "out", "--problem", "mídia", "--lang", "pt")
    assert result.returncode == 1
    assert "midia.py, sbc.py" in result.stderr
    assert verdicts(tmp_path / "out") == {
        ("ana", "sbc"): ("ERROR", None),
        ("bia", "sbc"): ("AC", 100),
        ("caio", "sbc"): ("CE", 0),
        ("joão", "sbc"): ("MISSING", 0),
    }
    assert "ana;sbc;ERROR;;\n" in (tmp_path / "out/grades.csv").read_text(encoding="utf-8")


def test_a_large_failing_input_is_only_in_its_file(tmp_path):
    source = SBC.replace("splitlines())", "splitlines()[:20_000])")
    grade_class(
        make_class(tmp_path / "class", {"ana/sbc.py": source}), tmp_path / "out", "--jobs=1"
    )
    grade = read_grades(tmp_path / "out")["ana", "sbc"]
    assert (grade["input"], grade["input_file"]) == (None, "inputs/ana/sbc.in")
    assert (tmp_path / "out" / grade["input_file"]).read_text().count("\n") > 20_000
    assert (tmp_path / "out/report.html").stat().st_size < 20_000


def test_without_bubblewrap(tmp_path):
    folder, out, env = (
        make_class(tmp_path / "class", {"ana/sbc.py": SBC}),
        tmp_path / "out",
        {"PATH": ""},
    )
    refused = grade_class(folder, out, "--require-sandbox", env=env)
    assert (refused.returncode, out.exists()) == (2, False)
    assert "bubblewrap is not installed" in refused.stderr
    assert "not isolated" in grade_class(folder, out, env=env).stderr
    assert "not isolated" in (out / "report.html").read_text(encoding="utf-8")
    assert verdicts(out) == {("ana", "sbc"): ("AC", 100)}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--problem", "chess"], "no exercise 'chess'"),
        (["--time-limit", "0"], "time limit"),
        (["--jobs", "0"], "at least 1"),
        (["--extra-cases", "nowhere"], "no NAME.in"),
        (["--languages", "nowhere.toml"], "nowhere.toml"),
    ],
)
def test_bad_options_stop_the_run_before_it_starts(tmp_path, options, words):
    result = grade_class(
        make_class(tmp_path / "class", {"ana/sbc.py": SBC}), tmp_path / "out", *options
    )
    assert (result.returncode, result.stderr.count("\n"), (tmp_path / "out").exists()) == (
        2,
        1,
        False,
    )
    assert words in result.stderr


def test_the_example_class_gives_the_table_in_the_guide(tmp_path):
    need(".c")
    docs = Path(__file__).parents[2] / "docs"
    result = grade_class(docs / "example-class", tmp_path, env=os.environ | {"COLUMNS": "100"})
    table = " ".join(result.stdout.partition("Reports:")[0].split())
    assert "child_under_12" in table
    assert table in " ".join((docs / "grading.md").read_text(encoding="utf-8").split())
