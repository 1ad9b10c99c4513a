"""What a student is told of a teacher's pytest files."""

import zipfile

import pytest
from shapes import AREA, RIGHT, TESTS, exercise, graded, half_that, result
from tools import AC, grade_class, make_class

from suavez.grading._messages import Writer
from suavez.grading._suites.clues import unseen_difference

_SOURCE = """def drain(items):
    items.clear()
    return 0
def divide(a, b):
    return a / b
def show(x):
    print(x)
class Stack:
    def __init__(self):
        self.items = []
    def push(self, item):
        self.items.append(item)
    def pop(self):
        return self.items.pop(0)
"""
_OPENING = "import pytest, unittest\nfrom shapes import Stack, divide, drain, show\n"
# Each test's name, its source, and what is shown under that name.
_SHOWN = {
    "test_plain": ("def test_plain(): assert divide(6, 2) == 4", "divide(6, 2) | 4 | 3.0"),
    "test_turned": ("def test_turned(): assert 4 == divide(6, 2)", "divide(6, 2) | 4 | 3.0"),
    "test_named": (
        "def test_named():\n    a = 6\n    got = divide(a, 2)\n    assert got == a - 2, 'Think.'",
        "divide(6, 2) | 4 | 3.0 | Think.",
    ),
    "test_changed[items0]": (
        "@pytest.mark.parametrize('items', [[1, 2]])\n"
        "def test_changed(items):\n    assert drain(items) == 2",
        "drain([1, 2]) | 2 | 0",
    ),
    "test_loop": (
        "def test_loop():\n    for items in [[1]]:\n        assert drain(items) == 1",
        "drain(items) | 1 | 0 | items = []",
    ),
    "test_error": (
        "def test_error():\n    got = divide(1, 0)\n    assert got == 0",
        "divide(1, 0) | 0 | ZeroDivisionError: division by zero (line 5)",
    ),
    "test_raises": (
        "def test_raises():\n    with pytest.raises(ValueError):\n        divide(1, 1)",
        "divide(1, 1) | an error, ValueError | no error",
    ),
    "test_true": ("def test_true():\n    assert drain([])", "drain([]) | True | 0"),
    "test_less": (
        "def test_less():\n    assert divide(4, 1) < 2",
        "divide(4, 1) | that divide(4, 1) < 2 | 4.0",
    ),
    "test_steps": (
        "def test_steps():\n    s = Stack()\n    other = 0\n"
        "    s.push(1)\n    s.push(2)\n    assert s.pop() == 2",
        "s = Stack() | s.push(1) | s.push(2) | s.pop() | 2 | 1",
    ),
    "test_helped": (
        "def same(a, b):\n    assert a == b\ndef test_helped():\n    same(divide(6, 2), 4)",
        "divide(6, 2) | 4 | 3.0",
    ),
    "test_reused": (
        "def test_reused():\n    a = 6\n    got = divide(a, 2)\n    a = 0\n    assert got == 4",
        "a = 6 | got = divide(a, 2) | got | 4 | 3.0",
    ),
    "test_each[é]": (
        "@pytest.mark.parametrize('items', [(2, 0)], ids=['é'])\n"
        "def test_each(items): assert [divide(2, a) for a in items] == [1, 0]",
        "[divide(2, a) for a in (2, 0)] | [1, 0] | ZeroDivisionError: division by zero (line 5)",
    ),
    "test_second": (
        "def test_second(): divide(1, 1); assert divide(1, 0) == 0",
        "divide(1, 0) | 0 | ZeroDivisionError: division by zero (line 5)",
    ),
    "test_printed": (
        "def test_printed(capsys):\n    show(1)\n    out, _ = capsys.readouterr()\n"
        "    assert out == '2'",
        "show(1) | out, _ = capsys.readouterr() | out | '2' | '1\\n'",
    ),
    "test_old": (
        "class Old(unittest.TestCase):\n    def test_old(self):\n"
        "        self.assertEqual(1, show(1), 'Return it.')",
        "show(1) | 1 | None | Return it.",
    ),
}


def test_each_failure_is_a_call_what_was_expected_and_what_came_back(tmp_path):
    tests = _OPENING + "\n".join(source for source, _ in _SHOWN.values())
    notes, *blocks = graded(tmp_path, _SOURCE, tests).feedback.split("\n\n")
    shown = {}
    for block in blocks:
        heading, *rows = block.splitlines()
        shown[heading.removesuffix(":")] = " | ".join(row[len("    Expected: ") :] for row in rows)
    assert shown == {name: expected for name, (_, expected) in _SHOWN.items()}
    assert notes.splitlines() == [
        "0 of 16 tests pass.",
        "Line 5: This divides by zero.",
        "    return a / b",
        "A function prints, and gives back None. "
        "The tests see only what it gives back with `return`.",
    ]


def test_long_values_are_shown_where_they_differ(tmp_path):
    tests = "import shapes\ndef test_it():\n    assert shapes.count() == [*range(500), 'right']"
    feedback = graded(tmp_path, "def count(): return [*range(500), 'wrong']", tests).feedback
    assert "499, 'right']" in feedback
    assert "499, 'wrong']" in feedback
    assert len(feedback) < 400


def test_texts_that_only_look_alike_are_spelt_out(tmp_path):
    tests = "import shapes\ndef test_it():\n    assert shapes.NAME == '\xe1'"
    assert "Got:      'a\\u0301'" in graded(tmp_path, "NAME = 'a\u0301'", tests).feedback


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_line_is_quoted_as_it_was_typed(tmp_path, encoding):
    source = half_that("return 1 / 0  # divisão não é adição").encode(encoding)
    assert "    return 1 / 0  # divisão não é adição\n" in graded(tmp_path, source).feedback


def test_an_unwritten_function_is_named_once(tmp_path):
    assert graded(tmp_path, AREA, lang="pt").feedback.splitlines() == [
        "2 de 4 testes passam.",
        "Seu arquivo não tem `half`. Escreva-o com exatamente esse nome, para estes testes:",
        "    test_half[4-2]",
        "    test_half[0-0]",
    ]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def Half(n): pass", "Line 3: Was this meant to be `half`?"),
        ("if __name__ == '__main__':\n  def half(n): pass", "Line 4: This is inside another block"),
    ],
)
def test_a_near_miss_is_pointed_out(tmp_path, source, said):
    assert said in graded(tmp_path, AREA + source).feedback


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ("a\xa0b", "your value has the character U+00A0 NO-BREAK SPACE"),
        ("a b\ufe0f", "U+FE0F VARIATION SELECTOR-16"),
        ("\u0430 b", "U+0430 CYRILLIC SMALL LETTER A"),
        ("a  b\n", "only in its spaces or line ends"),
        ("á b", None),
        ("a c", None),
    ],
)
def test_a_difference_that_is_hard_to_see_is_named(value, said):
    found = unseen_difference(repr("a b"), repr(value))
    assert said in Writer("en").text(found) if said else found is None


def test_a_global_is_shown_only_if_the_students_code_was_given_it(tmp_path):
    tests = """from shapes import find
GRID = ["abc", "def"]
CASES = [["x"], ["a hidden case"]]
def test_whole(): assert find("def", GRID) == 1
def test_part(): assert find("x", CASES[0]) == 1"""
    feedback = graded(tmp_path, "def find(word, grid): return len(grid.pop()) + 1", tests).feedback
    assert "Call:     GRID = ['abc', 'def']\n              find('def', GRID)" in feedback
    assert "a hidden case" not in feedback


@pytest.mark.parametrize("mark", ["", "@pytest.mark.hidden"])
def test_a_failure_that_rests_on_earlier_tests_says_so(tmp_path, mark):
    tests = f"""import pytest
from shapes import add
{mark}
def test_first(): assert add(1) == [1]
def test_second(): assert add(2) == [2]
def test_wrong(): assert add(None) == []"""
    source = "def add(item, seen=[]):\n    seen.append(item)\n    return seen"
    feedback = graded(tmp_path, source, tests).feedback
    assert "or a change to an argument.\n    test_second\n\n" in feedback
    assert "hidden" not in feedback


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("best = None\n    return best", "though it has a `return`"),
        ("n / 2", "ends without `return`"),
    ],
)
def test_none_is_explained_by_whether_there_is_a_return(tmp_path, body, said):
    assert said in graded(tmp_path, half_that(body)).feedback


def test_each_test_after_a_failed_set_up_shows_its_values(tmp_path):
    tests = """import unittest
from shapes import half
class Halves(unittest.TestCase):
    @classmethod
    def setUpClass(cls): assert half(2) == 2
    def test_a(self): pass
    def test_b(self): pass"""
    feedback = graded(tmp_path, RIGHT, tests).feedback
    assert "what prepares them failed" in feedback
    assert [line.split() for line in feedback.splitlines() if "Got" in line] == [
        ["Got:", "1.0"]
    ] * 2


@pytest.mark.slow
def test_a_loop_that_fills_the_memory_is_told_that_it_may_be_endless(tmp_path):
    source = half_that("out = []\n    while n: out.append([n] * 1000)\n    return 0")
    assert "look for a loop that never ends" in graded(tmp_path, source, memory_limit=64).feedback


def test_a_line_of_a_script_that_the_test_runs_is_the_students(tmp_path):
    tests = "import runpy\ndef test_it():\n    runpy.run_path('shapes.py')"
    assert "Line 2: This divides by zero." in graded(tmp_path, "\n1 / 0", tests).feedback


@pytest.mark.slow
def test_an_endless_call_is_shown(tmp_path):
    feedback = graded(tmp_path, half_that("while n: pass"), time_limit=0.2).feedback
    assert "half(4)\n    Expected: 2\n    Got:      no answer in 0.6 s" in feedback


def test_input_at_the_top_is_told_its_line_and_lenience_passes_over_it(tmp_path):
    source = AREA + "n = int(input('N? '))\nfor i in range(n):\n    print(i)\n" + RIGHT
    strict = graded(tmp_path, source)
    assert result(strict) == ("RTE", 0)
    assert "Line 3: This waits for the keyboard" in strict.feedback
    assert 'if __name__ == "__main__":' in strict.feedback
    lenient = graded(tmp_path, source, lenient=True)
    assert result(lenient) == AC
    assert "Line 3: Forgiven" in lenient.feedback
    assert "Line 4: Forgiven" in lenient.feedback


def test_an_error_under_a_top_level_call_is_told_both_lines(tmp_path):
    feedback = graded(tmp_path, half_that("return 1 / n") + "print(half(0))").feedback
    assert "Line 4: This divides by zero." in feedback
    assert "Line 5: This is outside any function" in feedback


@pytest.mark.slow
def test_lenience_passes_over_a_menu_that_never_ends(tmp_path):
    source = RIGHT + "while True:\n    try:\n        input()\n    except:\n        pass"
    assert result(graded(tmp_path, source, lenient=True, time_limit=0.2)) == AC


@pytest.mark.slow
def test_hypothesis_shows_its_smallest_example_whatever_the_sandbox(tmp_path, request):
    tests = """from hypothesis import given, strategies as st
from shapes import half
@given(st.integers(0))
def test_half(n):
    assert half(2 * n) == n"""
    source = half_that("return n // 2 if n < 200 else 0")
    isolated = graded(tmp_path, source, tests, seed=3).feedback
    assert "n=100" in isolated
    assert "half(2 * 100)" in isolated
    request.getfixturevalue("no_sandbox")
    assert graded(tmp_path, source, tests, seed=3).feedback == isolated


@pytest.mark.slow
def test_no_student_pays_for_the_alphabet_of_hypothesis(tmp_path):
    tests = """from hypothesis import given, strategies as st
from hypothesis.internal import charmap
import shapes
is_ready = charmap._charmap is not None
@given(st.text())
def test_it(text):
    assert is_ready and shapes.area(text, 1) == text"""
    assert result(graded(tmp_path, AREA, tests)) == AC


_SECRET = """@pytest.mark.hidden
def test_classified():
    x = 86420
    assert half(x) == 43210, "confidential"
"""


def test_nothing_of_a_hidden_test_reaches_a_letter_or_an_upload(tmp_path):
    tests = TESTS.replace("def test_area", _SECRET + "def test_area")
    tests += "@pytest.mark.parametrize('x', [[2]])\ndef test_short(x): assert half(*x) == x.pop()/2"
    work = {
        "Ana_1_assignsubmission_file_/a.py": half_that("return n // 2 if n < 9 else {}[n]"),
        "Bia_2_assignsubmission_file_/a.py": "seen = []\n"
        + half_that("seen.append(n); return seen"),
    }
    out = tmp_path / "out"
    grade_class(make_class(tmp_path / "class", work), out, "--problem", exercise(tmp_path, tests))
    with zipfile.ZipFile(out / "upload/feedback.zip") as archive:
        letters = [archive.read(name).decode() for name in archive.namelist()]
    letters += [file.read_text() for file in out.glob("feedback/*")]
    assert len(letters) == 4
    for secret in "classified", "86420", "43210", "confidential":
        assert all(secret not in letter and "1 hidden test fails." in letter for letter in letters)
        assert secret in (out / "report.html").read_text(encoding="utf-8")


def test_hiding_the_tests_leaves_only_their_count(tmp_path):
    feedback = graded(tmp_path, half_that("return 1 / 0"), hide_tests=True).feedback
    assert feedback == "2 of 4 tests pass.\n2 hidden tests fail."
