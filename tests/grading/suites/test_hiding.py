"""Nothing of a hidden test reaches a letter, an upload or a handout."""

import zipfile

import pytest
from shapes import AREA, HALF, RIGHT, exercise, graded, half_that, result
from tools import PAIRS, SUM, grade_class, make_class, run_main, verdicts

_OPENING = "import json, unittest, pytest\nfrom shapes import area, half\n"
_SHOWN = "def test_area(): assert area(2, 3) == 6\n"
_CHECK = "def test_half(n): assert half(n) == n / 2\n"
_HIDDEN_CASE = "pytest.param(86420, marks=pytest.mark.hidden)"
# In each, a hidden test knows 86420.
_SHAPES = {
    "a function": "# 86420\n@pytest.mark.hidden\ndef test_x(): assert half(86420) == 43210\n",
    "a method": "class TestIt:\n    N = 86420\n    def test_y(self): assert half(2) == 1\n"
    "    @pytest.mark.hidden\n    def test_x(self): assert half(self.N) == 43210\n",
    "a class": "@pytest.mark.hidden\nclass Mine(unittest.TestCase):\n"
    "    def setUp(self): self.n = 86420\n"
    "    def test_x(self): self.assertEqual(half(self.n), 43210)\n",
    "an inherited method": "class Base:\n    @pytest.mark.hidden\n"
    "    def test_x(self): assert half(86420) == 43210\nclass TestIt(Base): pass\n",
    "a case": f"@pytest.mark.parametrize('n', [{_HIDDEN_CASE}, 2])\n{_CHECK}",
    "a case with an id": f"@pytest.mark.parametrize('n', [2, {_HIDDEN_CASE}], ids=['a', '86420'])\n"
    + _CHECK,
    "a table of cases": "MORE = [86420]\n@pytest.mark.parametrize('n', [2] + "
    f"[pytest.param(n, marks=pytest.mark.hidden) for n in MORE])\n{_CHECK}",
    "a fixture's case": f"@pytest.fixture(params=[2, {_HIDDEN_CASE}])\n"
    f"def n(request): return request.param\n{_CHECK}",
    "cases in a file": "MARKS = [[], [pytest.mark.hidden]]\n@pytest.mark.parametrize('n', ["
    f"pytest.param(n, marks=MARKS[n > 9]) for n in json.load(open('cases.json'))])\n{_CHECK}",
    "its own helpers": "from tables import big\n@pytest.fixture\ndef n(): return big()\n"
    f"@pytest.mark.hidden\n{_CHECK}",
    "a made test": "def check(): assert half(86420) == 43210\n"
    "globals()['test_x'] = pytest.mark.hidden(check)\n",
    "a file of each case": "CASES = [1, pytest.param(2, marks=pytest.mark.hidden)]\n"
    "@pytest.mark.parametrize('n', CASES)\ndef test_x(n):\n"
    "    side = int(open(f'case{n}.txt').read())\n    assert half(side) == side / 2\n",
    "its traces": "@pytest.mark.hidden\ndef test_x(): assert half(86420) == 43210\n",
    "one that is left out": "@pytest.mark.hidden\ndef test_x(): assert half(86420) == 43210\n"
    "@pytest.mark.hidden\ndef test_slow(): assert half(86422) == 43211\n",
    "gradescope's": "from gradescope_utils.autograder_utils.decorators import visibility\n"
    "@visibility('after_due_date')\ndef test_x(): assert half(86420) == 43210\n",
}
_BESIDE = {
    "cases in a file": {"cases.json": "[2, 86420]"},
    "a file of each case": {"case1.txt": "2", "case2.txt": "86420"},
    "one that is left out": {"pytest.ini": "[pytest]\naddopts = -k 'not slow'"},
    "its traces": {"test_shapes.py.bak": "86420", "answers/test_x.txt": "43210"},
    "its own helpers": {"tables.py": "N = 86420\ndef big(): return N"},
}
# It gives back all that it has been asked, and every file that it can get at without being seen.
_SPY = """import subprocess
seen = []
def half(n):
    seen.append(n)
    return seen
def area(a, b):
    return subprocess.getoutput("grep -rhoE '8642[0-9]' . ../given"), seen
"""


@pytest.mark.parametrize("shape", _SHAPES)
def test_no_shape_of_hidden_test_leaks(tmp_path, shape):
    files = {"test_more.py": _OPENING + _SHOWN, "solution.py": RIGHT, **_BESIDE.get(shape, {})}
    folder = exercise(tmp_path, _OPENING + _SHAPES[shape] + _SHOWN, files)
    work = {"Ana_1_assignsubmission_file_/a.py": _SPY, "Bia_2_assignsubmission_file_/a.py": RIGHT}
    out, handout = tmp_path / "out", tmp_path / "handout"
    grade_class(make_class(tmp_path / "class", work), out, "--problem", folder)
    assert list(verdicts(out).values()) == [("WA", 0), ("AC", 100)]
    assert "86420" in (out / "report.html").read_text(encoding="utf-8")
    assert run_main("handout", folder, "--out", handout).returncode == 0

    with zipfile.ZipFile(out / "upload/feedback.zip") as archive:
        texts = [archive.read(name).decode() for name in archive.namelist()]
    files = [*out.glob("feedback/*"), *filter(lambda path: path.is_file(), handout.rglob("*"))]
    texts += [file.read_text() for file in files]
    assert not [text for text in texts if "8642" in text or "43210" in text]
    assert "area(2, 3)" in texts[0]
    assert "hidden test" in texts[0]
    right = tmp_path / "class/Bia_2_assignsubmission_file_/a.py"
    assert run_main("check", right, "--problem", handout).returncode == 0


def test_the_other_cases_of_a_test_are_still_shown(tmp_path):
    grade = graded(tmp_path, half_that("return 0"), _OPENING + _SHAPES["a case"])
    assert grade.feedback.splitlines()[1:5] == [
        "1 hidden test fails.",
        "",
        "test_half[2]:",
        "    Call:     half(2)",
    ]


def test_hidden_tests_run_in_their_place(tmp_path):
    tests = "import pytest, shapes\n@pytest.mark.hidden\ndef test_first(): shapes.seen.append(1)\n"
    tests += "def test_second(): assert shapes.seen == [1]"
    assert result(graded(tmp_path, "seen = []", tests)) == ("AC", 100)


def test_a_failed_import_is_told_though_every_test_is_hidden(tmp_path):
    files = {"test_utils.py": "class Helper: pass"}
    feedback = graded(tmp_path, RIGHT + "1 / 0", files=files, hide_tests=True).feedback
    assert "Line 5: This divides by zero" in feedback


def test_what_a_hidden_file_gives_as_it_is_collected_is_not_told(tmp_path):
    hidden = {"test_hidden.py": "import shapes\nN = shapes.half(86420)\ndef test_it(): assert N"}
    feedback = graded(tmp_path, half_that("return {0: 0, 4: 2}[n]"), files=hidden).feedback
    assert feedback == "4 of 5 tests pass.\n1 hidden test fails."


def test_a_handout_has_nothing_of_the_authors(tmp_path):
    files = {
        "shapes.py": "def area(a, b): ...",
        "README.md": "Write it.",
        "data/sides.csv": "2,3",
        "data/secret/sides.csv": "9,9",
        "solution.py": RIGHT,
        "last_year.py": RIGHT,
        "gabarito.pdf": "",
        "wrong/half.py": HALF,
        "other class/ana/work.py": AREA,
        "tests/hidden/test_more.py": "import shapes\ndef test_it(): assert shapes.half(2) == 1",
    }
    done = run_main("handout", exercise(tmp_path, files=files), "--out", tmp_path / "out")
    handed = ["README.md", "data/sides.csv", "exercise.toml", "shapes.py", "test_shapes.py"]
    assert done.stdout.split()[4:] == handed
    again = run_main("handout", tmp_path / "shapes", "--out", tmp_path / "out")
    assert "it is not empty" in again.stderr


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"test_a.py": "import a\ndef test_it(): a.f", "a.py": "f = 1"}, "a.py passes its tests"),
        ({"test_hidden.py": "import a\ndef test_it(): a.f"}, "no test that students may see"),
        (
            {"test_1.py": "import a, b\ndef test_it(): assert a.f() == b.f()"}
            | {
                "a.py": "def f(): return 1",
                "b.py": "def f(): ...",
                "exercise.toml": "module = ['a', 'b']",
            },
            "a.py passes its tests",
        ),
        (
            {"test_a.py": "import a\ndef test_it(): a.g", "a.py": "f = 1 # SOLUTION"},
            "holds answers",
        ),
        (PAIRS | {"starter.py": SUM}, "it passes every test"),
        ({"secret.in": "1", "secret.ans": "1"}, "no test that students may see"),
    ],
)
def test_a_handout_is_refused(tmp_path, files, said):
    done = run_main("handout", make_class(tmp_path / "e", files), "--out", tmp_path / "out")
    assert (done.returncode, said in done.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("files", "handed"),
    [
        (
            {"tests/1.in": "1 2\n", "tests/secret.in": "7 7\n", "solution.py": SUM}
            | {"generator.py": "print(1, 1)", "starter.py": "", "wrong/a.py": "print(0)"},
            ["starter.py", "tests/1.ans", "tests/1.in"],
        ),
        (
            {"problem.yaml": "name: Sum", "submissions/accepted/a.py": SUM}
            | {"data/sample/1.in": "1 2\n", "data/sample/1.ans": "3\n"}
            | {"data/secret/1.in": "7 7\n", "data/secret/1.ans": "14\n"},
            [".timelimit", "data/sample/1.ans", "data/sample/1.in", "problem.yaml"],
        ),
    ],
    ids=["a folder", "a Kattis package"],
)
def test_the_handout_of_an_exercise_with_inputs(tmp_path, files, handed):
    done = run_main("handout", make_class(tmp_path / "e", files), "--out", tmp_path / "out")
    assert done.stdout.split()[4:] == handed
    mine = make_class(tmp_path, {"mine.py": SUM}) / "mine.py"
    assert run_main("check", mine, "--problem", tmp_path / "out").returncode == 0
