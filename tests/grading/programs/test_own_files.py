"""What belongs to an exercise: nothing of a student's, and all that a grade rests on."""

import shutil
import zipfile
from pathlib import Path

import pytest
from downloads import ENGLISH, MOODLE
from test_exercises import ADDS, printing, verify
from tools import AC, PAIRS, SUM, grade_class, make_class, read_csv, read_grades, unix, verdicts

import suavez
from suavez.grading import _memo, judge
from suavez.grading._catalog import Catalog
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings

BARE = {"1.in": "1 2\n", "1.ans": "3\n"}
PLANTED = {"ana/soma.py": SUM, "bia/soma.py": "print(3)", "bia/meu.in": "0 0", "bia/meu.out": "3"}
FLAT = {f"{name[:3]}_{ord(name[0])}_900_{name[4:]}": text for name, text in PLANTED.items()}


@pytest.mark.parametrize(
    ("place", "files"),
    [
        ("turma", PLANTED),
        ("2026/turma", PLANTED),
        ("turma", FLAT),
        ("turma", {"ana/soma.py": SUM, "bia/meu.in": "0 0", "bia/meu.out": "3"}),
        (".", PLANTED),
        (".", FLAT),
    ],
    ids=["inside", "deeper", "flat", "no program", "the same folder", "the same and flat"],
)
def test_nothing_of_a_students_is_a_test(tmp_path, run_as_functions, place, files):
    exercise = make_class(tmp_path / "soma", BARE)
    grade_class(make_class(exercise / place, files), tmp_path / "out", "--problem", exercise)
    ana, _ = read_grades(tmp_path / "out").values()
    assert ana["feedback"] == "Accepted: the only case passes."


def test_nor_is_anything_of_a_download_that_is_not_being_graded(tmp_path):
    exercise = make_class(tmp_path / "soma", BARE)
    make_class(exercise / "turma", FLAT)
    assert "1 test" in verify(exercise)[1]


def test_inputs_that_may_be_either_the_teachers_or_a_students_stop_the_run(tmp_path):
    exercise = make_class(tmp_path / "soma", BARE)
    make_class(exercise / "turma", PLANTED)
    status, said = verify(exercise)
    assert (status, "has inputs, but looks like a student's work" in said) == (2, True)


def test_nor_an_extra_case(tmp_path, run_as_functions):
    extra = make_class(tmp_path / "extra", {"MORE.IN": "7 7", "MORE.OUT": "14"})
    options = "--problem", make_class(tmp_path / "soma", BARE), "--extra-cases", extra
    grade_class(make_class(extra / "turma", PLANTED), tmp_path / "out", *options)
    assert list(verdicts(tmp_path / "out").values()) == [AC, ("WA", 50)]


@pytest.mark.parametrize("script", ["casos/gerador.py", "casos/tools/gerador.py"])
def test_a_teachers_own_script_may_lie_among_the_tests(tmp_path, script):
    files = BARE | {"casos/2.in": "2 2", "casos/2.ans": "4", script: ""}
    assert judge(make_class(tmp_path, files), printing("3")).score == 50


def fingerprint(folder):
    with Runner(Settings()) as runner:
        (exercise,) = Catalog(runner, [folder]).asked
    return exercise.fingerprint


@pytest.mark.parametrize(
    ("changed", "matters"),
    [("util.hpp", True), ("deep.hh", True), ("wrong/aid.py", True), ("other.h", False)],
)
def test_what_an_exercises_programs_import_is_in_its_fingerprint(tmp_path, changed, matters):
    files = {
        "solution.cpp": '#include "util.hpp"\nint main() {}',
        "util.hpp": '#include "deep.hh"',
        "deep.hh": "",
        "wrong/a.py": "import aid",
        "wrong/aid.py": "",
        "other.h": "",
    }
    before = fingerprint(make_class(tmp_path, PAIRS | files))
    after = fingerprint(make_class(tmp_path, {changed: files[changed] + "\n\n"}))
    assert (before != after) == matters


def test_the_rust_core_is_in_the_graders_fingerprint(tmp_path, monkeypatch):
    package = shutil.copytree(
        Path(suavez.__file__).parent, tmp_path / "suavez", copy_function=shutil.copy
    )
    monkeypatch.setattr(_memo, "__file__", str(package / "grading/_memo.py"))
    assert _memo.own_code.__wrapped__() == _memo.own_code()
    (package / Path(suavez._core.__file__).name).write_bytes(b"mended")
    assert _memo.own_code.__wrapped__() != _memo.own_code()


@unix
def test_a_new_toolchain_grades_again_and_an_absent_one_does_not(tmp_path, no_sandbox):
    tool = tmp_path / "tool"
    make_class(tmp_path, {"x.toml": f"[x]\nextensions = ['.x']\nrun = ['{tool}']", "c/a/a.x": ""})
    options = "--problem", make_class(tmp_path / "soma", PAIRS), "--languages", tmp_path / "x.toml"

    def graded_by(script):
        tool.unlink(missing_ok=True)
        if script:
            tool.write_text(script)
            tool.chmod(0o755)
        said = grade_class(tmp_path / "c", tmp_path / "out", *options).stderr
        assert "before a change" not in said
        return verdicts(tmp_path / "out")["a", "soma"]

    assert [graded_by("#!/bin/sh\necho 3"), graded_by(ADDS), graded_by(None)] == [
        ("WA", 50),
        AC,
        AC,
    ]


def test_a_stale_mark_is_not_uploaded(tmp_path, run_as_functions):
    make_class(tmp_path, {"notas.csv": ENGLISH.format("", "")})
    options = [make_class(tmp_path / "class", MOODLE), tmp_path / "out"]
    options += ["--problem", make_class(tmp_path / "soma", BARE)]
    options += ["--gradebook", tmp_path / "notas.csv"]
    upload = tmp_path / "out/upload"
    grade_class(*options)
    assert [row[2] for row in read_csv(upload / "notas.csv")[1:]] == ["100.00", "100.00"]

    make_class(tmp_path / "soma", {"2.in": "2 2", "2.ans": "4"})
    said = grade_class(*options, "--student", "11").stderr
    assert "Not uploaded: 1 has a score from before a change: Ana Sá (12)" in said
    assert [row[0] for row in read_csv(upload / "notas.csv")[1:]] == ["Participant 11"]
    with zipfile.ZipFile(upload / "feedback.zip") as letters:
        assert letters.namelist() == ["Ana Sá_11_assignsubmission_file_/feedback.txt"]
