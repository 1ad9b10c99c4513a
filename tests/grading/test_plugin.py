"""A class under pytest."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from tools import AC, PAIRS, PRODUCT, PRODUCTS, SUM, linux, make_class, verdicts

pytestmark = linux
TRAP = "raise SystemExit('a file of the class was imported')"
# Other plugins, and rewriting the asserts in each, would only slow the start.
QUICK_START = "-p", "no:hypothesispytest", "-p", "no:anyio", "--assert=plain"


def start_pytest(cwd, *options):
    command = [Path(sys.executable).with_name("pytest"), *QUICK_START, *options]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, run_as_functions):
    """Runs pytest in this process, on the class in tmp_path. Gives its status and all it said."""
    monkeypatch.chdir(tmp_path)
    make_class(tmp_path / "soma", PAIRS)

    def run_pytest(*options):
        status = pytest.main([*QUICK_START, "--capture=no", "--submissions=class", *options])
        return status, "".join(capsys.readouterr())

    return run_pytest


SOMA = "--grades=out", "--suavez-problem=soma"


@pytest.mark.parametrize("parallel", [[], ["--suavez-jobs", "2"]], ids=["alone", "xdist"])
def test_pytest_from_inside_the_class_imports_none_of_it(tmp_path, parallel):
    files = {
        "teste/soma.py": SUM,
        "teste/conftest.py": TRAP,
        "teste/test_x.py": TRAP,
        "ana/soma.py": "",
        "conftest.py": TRAP,
    }
    folder = make_class(tmp_path / "class", files)
    make_class(tmp_path / "soma", PAIRS)
    options = "--submissions", ".", "--grades", "out", "--suavez-problem=../soma"
    result = start_pytest(folder, *options, *parallel)
    assert "1 failed, 1 passed" in result.stdout, result.stdout + result.stderr
    assert ("2 workers" in result.stdout) == bool(parallel)
    assert verdicts(folder / "out") == {("ana", "soma"): ("WA", 0), ("teste", "soma"): AC}


def test_regrading_one_student_keeps_the_others(run, tmp_path):
    make_class(tmp_path / "class", {"ana/soma.py": SUM, "bia/soma.py": SUM})
    status, _ = run(*SOMA, "-k", "ana")
    assert status == 0
    assert list(verdicts(tmp_path / "out").values()) == [AC, ("NOT_GRADED", None)]
    # The worker grades, and the controller writes the reports.
    status, _ = run(*SOMA, "-k", "bia", "-n", "1")
    assert status == 0
    _, said = run(*SOMA, "-k", "bia", "--suavez-seed=9")
    assert "other settings (--seed was 0 and is now 9)" in said
    _, said = run(*SOMA, "--collect-only", "-q")
    assert "ana::soma" in said
    assert list(verdicts(tmp_path / "out").values()) == [AC, AC]


def test_a_partial_run_keeps_other_exercises_and_notices_new_cases(run, tmp_path):
    make_class(tmp_path / "class", {"ana/soma.py": SUM, "ana/vezes.py": PRODUCT})
    make_class(tmp_path / "vezes", PRODUCTS)
    make_class(tmp_path, {"soma/solution.py": SUM, "x/soma/a.in": "4 4\n"})
    options = *SOMA, "--suavez-extra-cases=x"
    run(*options, "--suavez-problem=vezes")
    status, _ = run(*options, "-k", "ana")
    assert status == 0
    assert list(verdicts(tmp_path / "out").values()) == [AC, AC]
    make_class(tmp_path, {"x/soma/b.in": "5 5\n"})
    _, said = run(*options, "-k", "ana")
    assert "other settings (--extra-cases changed)" in said


def test_an_extra_case_outside_the_statement_is_warned_of(run, tmp_path):
    cases = {"x/lifeboat/a.in": "\ufeffAna;F;30;N;N\r\n\r\n", "x/sbc/b.in": "1\nraio\n0 5\n"}
    make_class(tmp_path, cases | {"class/ana/notes.txt": ""})
    _, said = run("--suavez-problem=sbc,lifeboat", "--suavez-extra-cases=x")
    assert "b.in is outside the statement: line 3" in said
    assert "a.in" not in said


def test_without_a_folder_of_grades_a_long_input_is_still_saved(run, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", os.fspath(tmp_path))
    long = "1 1\n" * 20
    make_class(tmp_path, {"class/ana/soma.py": SUM, "soma/tests/3.in": long})
    make_class(tmp_path, {"soma/tests/3.ans": "40\n"})
    _, said = run("--suavez-problem=soma")
    assert Path(re.search("The whole input is in (.*)", said)[1]).read_text() == long


def test_a_path_given_to_pytest_is_not_ignored_silently(run, tmp_path):
    make_class(tmp_path / "class", {"ana/soma.py": SUM})
    _, said = run(*SOMA, "--collect-only")
    assert "selects nothing" not in said
    _, said = run(*SOMA, "--collect-only", "class/ana")
    assert "class/ana selects nothing" in said


def test_the_plugin_is_inert_unless_asked(tmp_path):
    test = """
import sys
def test_little_is_imported():
    assert "suavez.grading._plugin" in sys.modules
    assert not {"numpy", "jinja2", "rich", "suavez.grading._judging"} & set(sys.modules)
"""
    result = start_pytest(make_class(tmp_path, {"test_x.py": test}))
    assert "1 passed" in result.stdout
    assert "suavez:" not in result.stdout
