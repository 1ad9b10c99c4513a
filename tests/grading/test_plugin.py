"""A class under pytest."""

import os
import re
import sys
from pathlib import Path

import pytest
from support import run_python
from tools import AC, PAIRS, PRODUCT, PRODUCTS, SUM, linux, make_class, verdicts

TRAP = "raise SystemExit('a file of the class was imported')"
# Other plugins, and rewriting the asserts in each, would only slow the start.
QUICK_START = "-p", "no:hypothesispytest", "-p", "no:anyio", "--assert=plain"
SOMA = "--grades=out", "--suavez-problem=soma"
NOT_GRADED = ("NOT_GRADED", None)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, run_as_functions):
    """Runs pytest in this process, by default on tmp_path / "class".

    Gives its exit status, and all that it said.
    """
    monkeypatch.chdir(tmp_path)
    make_class(tmp_path / "soma", PAIRS)

    def run_pytest(*options, submissions="class"):
        if sys.platform != "linux":
            options = "--suavez-no-require-sandbox", *options
        status = pytest.main([*QUICK_START, "--capture=no", "--submissions", submissions, *options])
        return status, "".join(capsys.readouterr())

    return run_pytest


def test_from_inside_the_class_it_imports_nothing_and_keeps_other_grades(
    run, tmp_path, monkeypatch
):
    files = {
        "teste/soma.py": SUM,
        "teste/conftest.py": TRAP,
        "teste/test_x.py": TRAP,
        "ana/soma.py": "",
        "bia/soma.py": SUM,
        "conftest.py": TRAP,
    }
    folder = make_class(tmp_path / "class", files)
    monkeypatch.chdir(folder)
    options = "--grades=out", "--suavez-problem=../soma"
    _, said = run(*options, "-k", "bia", submissions=".")
    assert "1 passed, 2 deselected" in said
    assert list(verdicts(folder / "out").values()) == [NOT_GRADED, AC, NOT_GRADED]
    # The workers grade, and the controller writes the reports.
    _, said = run(*options, "-k", "not bia", "--suavez-jobs", "2", submissions=".")
    assert "2 workers" in said
    assert "1 failed, 1 passed" in said
    assert list(verdicts(folder / "out").values()) == [("WA", 0), AC, AC]


@linux
def test_with_no_sandbox_it_refuses(run, tmp_path, no_sandbox):
    make_class(tmp_path / "class", {"ana/soma.py": SUM})
    status, said = run(*SOMA)
    assert (status, "--suavez-no-require-sandbox" in said) == (pytest.ExitCode.USAGE_ERROR, True)
    assert run(*SOMA, "--suavez-no-require-sandbox")[0] == 0


def test_a_refused_run_and_a_listing_change_no_grade(run, tmp_path):
    make_class(tmp_path / "class", {"ana/soma.py": SUM, "bia/soma.py": SUM})
    status, _ = run(*SOMA)
    assert status == 0
    _, said = run(*SOMA, "-k", "bia", "--suavez-seed=9")
    assert re.search(r"other settings \(--seed was \d{7,} and is now 9\)", said)
    _, said = run(*SOMA, "--collect-only", "-q")
    assert "ana::soma" in said
    assert list(verdicts(tmp_path / "out").values()) == [AC, AC]


def test_a_partial_run_keeps_other_exercises_and_notices_new_cases(run, tmp_path):
    make_class(tmp_path / "class", {"ana/soma.py": SUM, "ana/vezes.py": PRODUCT})
    make_class(tmp_path / "vezes", PRODUCTS)
    make_class(tmp_path, {"x/soma/a.in": "4 4\n", "x/soma/a.ans": "8\n"})
    options = *SOMA, "--suavez-extra-cases=x"
    run(*options, "--suavez-problem=vezes")
    status, _ = run(*options, "-k", "ana")
    assert status == 0
    assert list(verdicts(tmp_path / "out").values()) == [AC, AC]
    make_class(tmp_path, {"x/soma/b.in": "5 5\n", "x/soma/b.ans": "10\n"})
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
    assert not {"numpy", "jinja2", "rich", "suavez.grading._judge"} & set(sys.modules)
"""
    make_class(tmp_path, {"test_x.py": test})
    result = run_python("-m", "pytest", *QUICK_START, cwd=tmp_path, text=True)
    assert "1 passed" in result.stdout
    assert "suavez:" not in result.stdout
