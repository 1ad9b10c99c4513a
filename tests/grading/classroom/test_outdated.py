"""No mark rests on an earlier run that no longer holds."""

import json
import shutil
import zipfile

import pytest
from downloads import ENGLISH
from tools import (
    AC,
    PAIRS,
    PRODUCT,
    PRODUCTS,
    SUM,
    grade_class,
    make_class,
    read_csv,
    verdicts,
)

pytestmark = pytest.mark.usefixtures("run_as_functions")

ANA, BIA = "Ana_11_assignsubmission_file", "Bia_12_assignsubmission_file"
NEW_TEST = {"tests/3.in": "0 0\n", "tests/3.ans": "0\n"}


@pytest.fixture
def grade(tmp_path, monkeypatch):
    """Grades the folder "class" into "out", where it has already graded `soma`."""
    monkeypatch.chdir(tmp_path)
    make_class(tmp_path / "soma", PAIRS)
    make_class(tmp_path / "produto", PRODUCTS)
    make_class(tmp_path / "class", {f"{ANA}/soma.py": SUM, f"{BIA}/soma.py": f"{SUM} # too"})

    def run(*options):
        return grade_class("class", tmp_path / "out", *options)

    assert run("--problem=soma").returncode == 0
    return run


def marks(tmp_path):
    return [row[-1] for row in read_csv(tmp_path / "out/marks.csv")[1:]]


@pytest.mark.parametrize("has_left", [False, True])
def test_no_file_shows_an_outdated_score(grade, tmp_path, has_left):
    out = tmp_path / "out"
    make_class(tmp_path / "soma", NEW_TEST)
    if has_left:
        shutil.rmtree(tmp_path / "class" / BIA)
    assert grade("--problem=soma", "--student=Ana").returncode == 1
    assert read_csv(out / "marks.csv")[1:] == [["Ana", "11", "100", "10.00"], ["Bia", "12", "", ""]]
    assert read_csv(out / "grades.csv")[2][2:4] == ["NOT_GRADED", ""]
    assert verdicts(out)[BIA, "soma"] == ("NOT_GRADED", None)
    letter = (out / f"feedback/{BIA}.txt").read_text()
    assert "has changed since" in letter
    assert "100" not in letter
    assert (out / "report.html").read_text(encoding="utf-8").count("Accepted: all") == 1
    with zipfile.ZipFile(out / "upload/feedback.zip") as letters:
        assert letters.namelist() == [f"{ANA}_/feedback.txt"]

    kept = json.loads((out / "grades.json").read_text())["kept"]["records"]
    assert kept[1]["outdated"]["score"] == 100
    for name in NEW_TEST:
        (tmp_path / "soma" / name).unlink()
    grade("--problem=soma", "--student=Ana")
    assert marks(tmp_path) == ["10.00", "10.00"]


def test_a_gradebook_that_is_not_filled_in_again_is_moved_once_the_marks_change(grade, tmp_path):
    make_class(tmp_path, {"notas.csv": ENGLISH.format("", "").replace("Ana Sá", "Ana")})
    assert grade("--problem=soma", "--gradebook=notas.csv").returncode == 0
    filled = (tmp_path / "out/upload/notas.csv").read_bytes()
    grade("--problem=soma")
    assert (tmp_path / "out/upload/notas.csv").exists()
    make_class(tmp_path, {f"class/{BIA}/soma.py": "print(3)", "out/outdated/notas.csv": "older"})
    assert "moved to" in grade("--problem=soma").stderr
    assert not (tmp_path / "out/upload/notas.csv").exists()
    assert (tmp_path / "out/outdated/notas-2.csv").read_bytes() == filled


def test_an_earlier_exercise_counts_while_the_download_holds_its_programs(grade, tmp_path):
    make_class(tmp_path / "class", {f"{ANA}/produto.py": PRODUCT, f"{BIA}/produto.py": "print(0)"})
    assert grade("--problem=produto").returncode == 0
    assert marks(tmp_path) == ["10.00", "5.00"]


def test_a_download_that_lacks_a_graded_program_does_not_zero_it(grade, tmp_path):
    program = tmp_path / "class" / BIA / "soma.py"
    program.rename(tmp_path / "away")
    assert "is not in this download" in grade("--problem=soma").stderr
    assert marks(tmp_path) == ["10.00", ""]
    assert json.loads((tmp_path / "out/grades.json").read_text())["kept"]["records"][1]["outdated"]
    grade("--problem=soma", "--student=Bia")
    assert marks(tmp_path) == ["10.00", "0.00"]


def test_a_renamed_exercise_is_not_counted_twice(grade, tmp_path):
    make_class(tmp_path, {"soma/exercise.toml": "aliases = ['soma']"})
    (tmp_path / "soma").rename(tmp_path / "lista1")
    before = (tmp_path / "out/grades.json").read_bytes()
    refused = grade("--problem=lista1")
    assert (refused.returncode, (tmp_path / "out/grades.json").read_bytes()) == (2, before)
    assert "is now taken for lista1" in refused.stderr
    assert "--weights soma=0" in refused.stderr
    assert grade("--problem=lista1", "--weights=soma=0").returncode == 0


@pytest.mark.parametrize("student", [ANA, "Caio_13_assignsubmission_file"])
def test_nor_is_last_weeks_list_averaged_in(grade, tmp_path, student):
    shutil.rmtree(tmp_path / "class")
    make_class(tmp_path / "class", {f"{student}/produto.py": "print(0)"})
    assert "has scores for soma from an earlier run" in grade("--problem=produto").stderr
    grade("--problem=produto", "--weights=soma=1")
    assert verdicts(tmp_path / "out")[ANA, "soma"] == AC


def test_an_earlier_zero_does_not_stand_for_a_late_program(grade, tmp_path):
    (tmp_path / "class" / BIA / "soma.py").rename(tmp_path / "late")
    grade("--problem=soma", "--fresh")
    (tmp_path / "late").rename(tmp_path / "class" / BIA / "soma.py")
    make_class(tmp_path / "class", {f"{ANA}/produto.py": PRODUCT, f"{BIA}/produto.py": PRODUCT})
    assert "seems to have sent it since" in grade("--problem=produto").stderr


def test_a_weight_for_an_earlier_built_in_exercise_does_not_zero_it(tmp_path):
    out = tmp_path / "out"
    grade_class(make_class(tmp_path / "first", {"ana/sbc.py": "print(0)"}), out)
    second = make_class(tmp_path / "second", {"ana/lifeboat.py": "print(0)"})
    assert grade_class(second, out).returncode == 2
    assert grade_class(second, out, "--weights=sbc=1").returncode == 0
    assert verdicts(out)["ana", "sbc"] == ("WA", 0)


def test_an_exercise_that_few_sent_needs_the_teachers_word(tmp_path):
    files = {f"{name}/sbc.py": "print(0)" for name in "abcde"} | {"a/lifeboat.py": "print(1)"}
    options = make_class(tmp_path / "class", files), tmp_path / "out"
    refused = grade_class(*options)
    assert (refused.returncode, "only 1 of 5 handed in lifeboat" in refused.stderr) == (2, True)
    assert grade_class(*options, "--weights=lifeboat=0").returncode == 0
