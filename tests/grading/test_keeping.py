"""A grade is never lost."""

import json
import os
import random
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from tools import (
    PAIRS,
    PRINT,
    READ,
    SUM,
    grade_class,
    in_c,
    linux,
    make_class,
    need,
    read_grades,
    verdicts,
)

pytestmark = linux
HERE = Path(__file__).parent
AC, WA = ("AC", 100), ("WA", 50)


@pytest.fixture
def school(tmp_path):
    """Its programs are not isolated, so that each run of one can leave a mark."""

    class School:
        out, folder = tmp_path / "out", tmp_path / "class"
        exercise = make_class(tmp_path / "soma", PAIRS)

        def submit(self, **sources):
            for name, source in sources.items():
                mark = f"open({str(tmp_path / f'ran-{name}')!r}, 'w').close()\n"
                make_class(self.folder, {f"{name}/soma.py": mark + source})

        def grade(self, *options):
            """Who was run."""
            for mark in tmp_path.glob("ran-*"):
                mark.unlink()
            options = "--problem", self.exercise, *options
            self.result = grade_class(self.folder, self.out, *options, env={"PATH": ""})
            return sorted(mark.name.removeprefix("ran-") for mark in tmp_path.glob("ran-*"))

        def verdicts(self):
            return list(verdicts(self.out).values())

    (made := School()).submit(ana=SUM, bia="print(3)")
    assert made.grade() == ["ana", "bia"]
    return made


def test_a_rerun_grades_only_what_changed(school):
    before = (school.out / "grades.json").read_bytes()
    assert (school.grade(), (school.out / "grades.json").read_bytes()) == ([], before)
    school.submit(bia=SUM, caio="print(3)")
    assert (school.grade(), school.verdicts()) == (["bia", "caio"], [AC, AC, WA])
    assert school.grade("--student", "ana", "--student", "caio") == ["ana", "caio"]
    assert school.grade("--fresh") == ["ana", "bia", "caio"]
    make_class(school.exercise, {"tests/2.in": "2 1\n", "tests/2.ans": "3\n"})
    assert (school.grade(), school.verdicts()) == (["ana", "bia", "caio"], [AC] * 3)


def test_a_student_is_named_exactly(school):
    assert (school.grade("--student", "an"), school.result.returncode) == ([], 2)
    assert "there is ana" in school.result.stderr


def test_other_settings_are_named(school):
    assert (school.grade("--seed", "4", "--student", "ana"), school.result.returncode) == ([], 2)
    assert "--seed was 0 and is now 4" in school.result.stderr
    assert school.grade("--lenient") == ["ana", "bia"]
    assert "--lenient was False and is now True" in school.result.stderr


def test_a_change_that_was_not_graded_is_pointed_out(school):
    school.submit(bia=SUM)
    assert (school.grade("--student", "ana"), school.verdicts()) == (["ana"], [AC, WA])
    assert "bia, soma: this score is from before a change" in school.result.stderr


def test_another_exercise_or_a_smaller_class_erases_nothing(school, tmp_path):
    letter = (school.out / "feedback/bia.txt").read_text()
    school.exercise = make_class(tmp_path / "outra", PAIRS)
    shutil.rmtree(school.folder / "bia")
    school.grade("--time-limit", "2")
    assert verdicts(school.out) == {("ana", "outra"): AC, ("ana", "soma"): AC, ("bia", "soma"): WA}
    assert (school.out / "feedback/bia.txt").read_text() == letter
    assert "their grades are kept: bia" in school.result.stderr
    assert "soma, from an earlier run, counts in the marks" in school.result.stderr


def test_a_missing_compiler_replaces_only_the_score_of_a_changed_program(tmp_path):
    need(".c")
    source = in_c(READ + PRINT)
    folder = make_class(tmp_path / "class", {"ana/soma.c": source, "bia/soma.c": source})
    options = tmp_path / "out", "--problem", make_class(tmp_path / "soma", PAIRS)
    grade_class(folder, *options)
    make_class(folder, {"bia/soma.c": source + "\n"})
    said = grade_class(folder, *options, "--fresh", env={"PATH": ""}).stderr
    assert list(verdicts(tmp_path / "out").values()) == [AC, ("ERROR", None)]
    assert "ana, soma keeps its score" in said
    assert grade_class(folder, *options).returncode == 0


def test_a_full_disk_names_its_path_and_leaves_the_earlier_files_whole(school):
    before = {file: file.read_bytes() for file in school.out.rglob("*") if file.is_file()}
    school.submit(caio=SUM)

    def no_room_for_the_page():
        resource.setrlimit(resource.RLIMIT_FSIZE, (7000, resource.RLIM_INFINITY))

    options = {"env": {"PATH": ""}, "preexec_fn": no_room_for_the_page}
    result = grade_class(school.folder, school.out, "--problem", school.exercise, **options)
    assert (result.returncode, str(school.out / "report.html") in result.stderr) == (1, True)
    assert all(file.read_bytes() == content for file, content in before.items())
    assert (school.grade(), school.verdicts()) == ([], [AC, WA, AC])


def test_a_damaged_grades_file_is_left_alone(school):
    (school.out / "grades.json").write_text('{"format": 7}')
    assert (school.grade(), school.result.returncode) == ([], 2)
    assert "its format is 7" in school.result.stderr
    assert (school.out / "grades.json").read_text() == '{"format": 7}'


@pytest.fixture
def start(tmp_path):
    sources = [SUM, "print(3)", "print(3) # too", "1 / 0", "("]
    files = {f"s{i}/soma.py": f"{sources[i % 5]}\n# {i}" for i in range(10)}
    command = [sys.executable, "-m", "suavez", "grade", make_class(tmp_path / "class", files)]
    command += ["--problem", make_class(tmp_path / "soma", PAIRS), "--jobs=2", "--out"]
    quiet = {"stdout": subprocess.DEVNULL, "env": os.environ | {"TMPDIR": str(tmp_path)}}
    return lambda out, *options: subprocess.Popen([*command, tmp_path / out, *options], **quiet)


def test_a_killed_run_resumes_to_the_same_grades(start, tmp_path):
    began = time.monotonic()
    assert start("calm").wait() == 0
    seconds, rng = time.monotonic() - began, random.Random(1)
    for turn in range(20):
        with start(f"out{turn}") as process:
            time.sleep(rng.uniform(0.2, 1) * seconds)
            process.kill()
        assert start(f"out{turn}").wait() == 0
        for name in "grades.json", "marks.csv", "feedback/s1.txt":
            assert (tmp_path / f"out{turn}" / name).read_text() == (
                tmp_path / "calm" / name
            ).read_text()


def test_two_runs_on_one_folder_lose_nothing(start, tmp_path):
    halves = [start("out", *(f"--student=s{i}" for i in range(half, 10, 2))) for half in (0, 1)]
    assert min(process.wait() for process in halves) == 0
    assert start("calm").wait() == 0
    assert read_grades(tmp_path / "out") == read_grades(tmp_path / "calm")


def test_kept_grades_of_format_1_open_whole(tmp_path):
    out = Path(shutil.copytree(HERE / "kept-1", tmp_path / "out"))
    (out / "unmerged").rename(out / ".unmerged")
    (saved,) = (json.loads(file.read_text()) for file in (out / ".unmerged").iterdir())
    pinned = json.loads((out / "grades.json").read_text())["grades"]
    folder = make_class(tmp_path / "class", {"zeca/soma.py": SUM})
    assert (
        grade_class(folder, out, "--problem", make_class(tmp_path / "soma", PAIRS)).returncode == 0
    )
    assert list(read_grades(out).values())[:-1] == [*pinned, saved["grade"]]
    assert "Line 1: This divides by zero" in (out / "report.html").read_text()
    assert "Bia Reis,2,0,0.00" in (out / "marks.csv").read_text(encoding="utf-8")


def test_a_moodle_folder_graded_by_the_first_release_keeps_its_grades(tmp_path):
    old = (HERE / "grades-1.json").read_text().replace('"bia"', '"Bia_7_assignsubmission_file_"')
    make_class(tmp_path, {"out/grades.json": old, "class/ana/notes.txt": ""})
    folder = make_class(tmp_path / "class", {"Bia Reis_7_assignsubmission_file_sbc.py": SUM})
    grade_class(folder, tmp_path / "out", "--student", "ana", env={"PATH": ""})
    kept = read_grades(tmp_path / "out")["Bia Reis_7_assignsubmission_file", "sbc"]
    assert (kept["mistake"], len(read_grades(tmp_path / "out"))) == ("one_exclamation_mark", 2)
