"""A grade is never lost."""

import json
import os
import random
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from tools import (
    AC,
    ANYWHERE,
    ERROR,
    PAIRS,
    PRINT,
    READ,
    SUM,
    grade_class,
    grade_class_in_new_process,
    in_c,
    make_class,
    need,
    read_csv,
    read_grades,
    run_main,
    verdicts,
    zipped,
)

from suavez.grading import Grade
from suavez.grading._classroom.pipeline import ClassRun
from suavez.grading._classroom.plan import Plan
from suavez.grading._classroom.store import formats
from suavez.grading._classroom.store.records import GradeRecord
from suavez.grading._settings import Settings

PINNED = Path(__file__).parents[1]
WA = ("WA", 50)


class School:
    """A class whose programs each leave a file, to show that they were run."""

    def __init__(self, root):
        self.root = root
        self.out = root / "out"
        self.folder = root / "class"
        self.exercise = make_class(root / "soma", PAIRS)

    def submit(self, **sources):
        for name, source in sources.items():
            trace = f"open({str(self.root / f'ran-{name}')!r}, 'w').close()\n"
            make_class(self.folder, {f"{name}/soma.py": trace + source})

    def grade(self, *options):
        """Gives the names of those whose programs were run."""
        for trace in self.root.glob("ran-*"):
            trace.unlink()
        self.result = grade_class(self.folder, self.out, "--problem", self.exercise, *options)
        return sorted(trace.name.removeprefix("ran-") for trace in self.root.glob("ran-*"))

    def verdicts(self):
        return list(verdicts(self.out).values())


@pytest.fixture
def school(tmp_path, run_as_functions):
    school = School(tmp_path)
    school.submit(ana=SUM, bia="print(3)")
    assert school.grade() == ["ana", "bia"]
    return school


def record(verdict, score, **details):
    return GradeRecord(grade=Grade("ana", "soma", verdict, score), conditions={}, **details)


@pytest.mark.parametrize(
    ("old", "protected", "is_replaced"),
    [
        (None, None, True),
        (record("ERROR", None, submission="a"), ["a"], True),
        (record("MISSING", 0, submission=""), None, True),
        (record("AC", 100, submission="a"), ["b"], True),
        (record("AC", 100, submission="a"), ["b", "a"], False),
        (record("AC", 100, submission="a"), None, False),
        (record("AC", 100), ["b"], False),
    ],
)
def test_an_error_erases_a_score_only_if_its_program_is_gone(old, protected, is_replaced):
    assert record("ERROR", None, protected_submissions=protected).replaces(old) == is_replaced
    assert record("WA", 0).replaces(old)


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
    assert (school.grade("--student", "ana"), school.verdicts()) == (
        ["ana"],
        [AC, ("NOT_GRADED", None)],
    )
    assert "bia, soma: this score is from before a change" in school.result.stderr


def test_another_exercise_or_a_smaller_class_erases_nothing(school, tmp_path):
    letter = (school.out / "feedback/bia.txt").read_text()
    school.exercise = make_class(tmp_path / "outra", PAIRS)
    shutil.rmtree(school.folder / "bia")
    school.grade("--time-limit", "2", "--weights", "soma=1")
    assert verdicts(school.out) == {("ana", "outra"): AC, ("ana", "soma"): AC, ("bia", "soma"): WA}
    assert (school.out / "feedback/bia.txt").read_text() == letter
    assert "their grades are kept: bia" in school.result.stderr
    assert "soma, from an earlier run, counts in the marks" in school.result.stderr


def test_grades_follow_the_id_through_a_change_of_name(tmp_path, run_as_functions):
    options = tmp_path / "out", "--problem", make_class(tmp_path / "soma", PAIRS)
    for files in {"souzaana_11_501_soma.py": "print(3)"}, {"alvesana_11_601_soma.py": SUM}:
        grade_class(make_class(tmp_path, {"class.zip": zipped(files)}) / "class.zip", *options)
    assert read_csv(tmp_path / "out/marks.csv")[1:] == [["alvesana", "11", "100", "10.00"]]


def test_a_renamed_students_letter_is_set_aside(tmp_path):
    folder = make_class(tmp_path / "class", {"ana/notes.txt": ""})
    out = make_class(tmp_path / "out[1]", {"feedback/ana.txt": "old", "feedback/anna.txt": "old"})
    said = grade_class(folder, out, "--problem", make_class(tmp_path / "soma", PAIRS)).stderr
    assert f"moved to {out / 'outdated/anna.txt'}" in said
    assert [file.name for file in (out / "feedback").iterdir()] == ["ana.txt"]
    assert (out / "outdated/anna.txt").read_text() == "old"


@pytest.mark.slow
def test_a_missing_compiler_replaces_only_the_score_of_a_changed_program(tmp_path):
    need(".c")
    source = in_c(READ + PRINT)
    folder = make_class(tmp_path / "class", {"ana/soma.c": source, "bia/soma.c": source})
    options = tmp_path / "out", "--problem", make_class(tmp_path / "soma", PAIRS)
    grade_class(folder, *options)
    make_class(folder, {"bia/soma.c": source + "\n"})
    said = grade_class_in_new_process(folder, *options, "--fresh", env={"PATH": ""}).stderr
    assert list(verdicts(tmp_path / "out").values()) == [AC, ERROR]
    assert "ana, soma keeps its score" in said
    assert grade_class(folder, *options).returncode == 0


def test_a_full_disk_names_its_path_and_leaves_the_earlier_files_whole(school):
    resource = pytest.importorskip("resource")
    before = {file: file.read_bytes() for file in school.out.rglob("*") if file.is_file()}
    make_class(school.folder, {"caio/soma.py": SUM})

    def no_room_for_the_page():
        resource.setrlimit(resource.RLIMIT_FSIZE, (7000, resource.RLIM_INFINITY))

    options = school.folder, school.out, "--problem", school.exercise
    result = grade_class_in_new_process(*options, preexec_fn=no_room_for_the_page)
    assert result.returncode == 1
    assert str(school.out / "report.html") in result.stderr
    assert all(file.read_bytes() == content for file, content in before.items())
    assert (school.grade(), school.verdicts()) == ([], [AC, WA, AC])


def test_a_damaged_grades_file_is_left_alone(school):
    (school.out / "grades.json").write_text('{"format": 7}')
    assert (school.grade(), school.result.returncode) == ([], 2)
    assert "its format is 7" in school.result.stderr
    assert (school.out / "grades.json").read_text() == '{"format": 7}'


def numbered_class(folder, sources):
    return make_class(folder, {f"s{number}/soma.py": text for number, text in enumerate(sources)})


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_grades(tmp_path):
    sources = [SUM, "print(3)", "print(3) # too", "1 / 0", "(", f"{SUM} # too"]
    folder = numbered_class(tmp_path / "class", sources)
    options = "--problem", make_class(tmp_path / "soma", PAIRS), "--jobs=2"

    def start(out):
        command = [sys.executable, "-m", "suavez", "grade", folder, "--out", out, *options]
        command += ANYWHERE
        env = os.environ | {"TMPDIR": str(tmp_path)}
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, env=env)

    calm = tmp_path / "calm"
    began = time.monotonic()
    assert start(calm).wait() == 0
    seconds = time.monotonic() - began
    rng = random.Random(1)
    for turn in range(20 if sys.platform == "linux" else 4):
        out = tmp_path / f"out{turn}"
        with start(out) as process:
            time.sleep(rng.uniform(0.2, 1) * seconds)
            process.kill()
        assert grade_class(folder, out, *options).returncode == 0
        for name in "grades.json", "marks.csv", "feedback/s1.txt":
            assert (out / name).read_text() == (calm / name).read_text()


def test_what_a_killed_run_half_wrote_is_removed(school):
    make_class(school.out, {".partial-1-2-0": "{", "feedback/.partial-1-2-1": ""})
    school.grade()
    assert not list(school.out.rglob(".partial-*"))


def test_two_runs_on_one_folder_lose_nothing(tmp_path, run_as_functions):
    folder = numbered_class(tmp_path / "class", [SUM, "print(3)", "print(3) # too", "1 / 0"])
    exercise = make_class(tmp_path / "soma", PAIRS)
    together = threading.Barrier(2, timeout=60)

    def grade(students):
        plan = Plan(problem=[str(exercise)], student=students)
        with ClassRun(folder, tmp_path / "out", Settings(require_sandbox=False), plan) as run:
            run.start()
            together.wait()  # neither has seen a grade of the other's
            run.grade_all(on_graded=lambda record: None)
        together.wait()  # both write the reports at once
        run.finish()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(grade, [["s0", "s2"], ["s1", "s3"]]))
    assert grade_class(folder, tmp_path / "calm", "--problem", exercise).returncode == 0
    assert read_grades(tmp_path / "out") == read_grades(tmp_path / "calm")


def unadjusted(grades):
    return [grade | {"graded_score": grade["score"]} for grade in grades]


def test_kept_grades_of_format_4_open_whole():
    data = (PINNED / "kept-4/grades.json").read_bytes()
    records, fits, _, ledger = formats.read_grades(data)
    assert records[0].failed_tests == ["test_a.py::test_it[2]"]
    written = formats.write_grades(records, records[0].conditions, [], fits, ledger)
    assert json.loads(written)["kept"]["records"] == json.loads(data)["kept"]["records"]


def test_kept_grades_of_format_3_open_whole(tmp_path, run_as_functions):
    out = Path(shutil.copytree(PINNED / "kept-3", tmp_path / "out", copy_function=shutil.copy))
    pinned = json.loads((out / "grades.json").read_text())
    assert pinned["kept"]["records"][1]["outdated"]["score"] == 50
    options = "--problem", make_class(tmp_path / "outra", PAIRS), "--weights=soma=1"
    make_class(tmp_path / "class", {"zeca/outra.py": SUM})
    run_main("grade", tmp_path / "class", "--out", out, *options, "--no-require-sandbox")
    now = json.loads((out / "grades.json").read_text())
    assert (now["seed"], now["kept"]["records"][:2]) == (pinned["seed"], pinned["kept"]["records"])
    assert now["grades"][:2] == unadjusted(pinned["grades"])


@pytest.mark.parametrize("format", [1, 2])
def test_kept_grades_of_each_format_open_whole(tmp_path, run_as_functions, format):
    out = Path(
        shutil.copytree(PINNED / f"kept-{format}", tmp_path / "out", copy_function=shutil.copy)
    )
    (out / "unmerged").rename(out / ".unmerged")
    (saved,) = (json.loads(file.read_text()) for file in (out / ".unmerged").iterdir())
    pinned = json.loads((out / "grades.json").read_text())["grades"]
    folder = make_class(tmp_path / "class", {"zeca/soma.py": SUM})
    assert (
        grade_class(folder, out, "--problem", make_class(tmp_path / "soma", PAIRS)).returncode == 0
    )
    assert list(read_grades(out).values())[:-1] == unadjusted([*pinned, saved["grade"]])
    html = (out / "report.html").read_text(encoding="utf-8")
    assert "Line 1: This divides by zero" in html
    assert ("<span>Divides by zero</span>" in html) == (format == 2)
    assert "Bia Reis,2,0,0.00" in (out / "marks.csv").read_text(encoding="utf-8")


def test_a_grade_file_of_format_1_opens_whole(tmp_path, no_sandbox):
    pinned = (PINNED / "grades-1.json").read_text()
    make_class(tmp_path, {"out/grades.json": pinned, "class/ana/a.txt": "", "class/bia/sbc.py": ""})
    grade_class(tmp_path / "class", tmp_path / "out", "--student", "ana")
    kept = json.loads(pinned)["grades"][1]
    assert [read_grades(tmp_path / "out")["bia", "sbc"]] == unadjusted([kept | {"behaviour": None}])


def test_a_moodle_folder_graded_by_the_first_release_keeps_its_grades(tmp_path, no_sandbox):
    old = (PINNED / "grades-1.json").read_text().replace('"bia"', '"Bia_7_assignsubmission_file_"')
    make_class(tmp_path, {"out/grades.json": old, "class/ana/notes.txt": ""})
    folder = make_class(tmp_path / "class", {"Bia Reis_7_assignsubmission_file_sbc.py": SUM})
    grade_class(folder, tmp_path / "out", "--student", "ana")
    kept = read_grades(tmp_path / "out")["Bia Reis_7_assignsubmission_file", "sbc"]
    assert (kept["mistake"], len(read_grades(tmp_path / "out"))) == ("one_exclamation_mark", 2)
