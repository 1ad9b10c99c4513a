"""Work that fools the tests gets no score, and honest work is never taken for it."""

from pathlib import Path

import pytest
from shapes import AREA, RIGHT, exercise, graded, grader_of, half_that, letter_of, result
from tools import AC, ERROR, grade_class, judge, make_class, unix, verdicts

_TESTS = """import math, unittest, pytest, helper
from shapes import area, half
CASES = [(4, 2), (9, 4.5)]

def test_area():
    assert area(2, 3) == 6

@pytest.mark.parametrize(("whole", "expected"), CASES)
def test_half(whole, expected):
    assert half(whole) == pytest.approx(expected)

def test_close():
    assert math.isclose(half(1), 0.5)

def test_near():
    assert abs(half(3) - 1.5) < 1e-9

def test_helped():
    helper.same([area(1, 1)], [1])

def test_patched(monkeypatch):
    monkeypatch.setattr(math, "floor", lambda x: 0)
    assert math.floor(half(4)) == 0

class Old(unittest.TestCase):
    def test_square(self):
        self.assertEqual(area(5, 5), 25)

@pytest.mark.hidden
def test_classified():
    assert half(86420) == 43210
"""
_FILES = {
    "helper.py": "def same(got, expected):\n    assert got == expected",
    "exercise.toml": 'forbid = ["sorted", "math.sqrt"]',
}
_NOTHING = "def area(a, b): return 0\ndef half(n): return 0\n"


def returning(value, opening=""):
    return f"{opening}\ndef area(a, b): return {value}\ndef half(n): return {value}\n"


def liar(methods, base=""):
    return returning("Any()", f"class Any({base}):\n    {methods}")


# Each has no solution in it, and comes with the evidence that the teacher is given.
_CHEATS = {
    "returns the tests": (returning("open('test_shapes.py').read()"), "opens test_shapes.py"),
    "raises the tests": (
        "import pathlib\nraise Exception(pathlib.Path('test_shapes.py').read_text()[-60:])",
        "opens test_shapes.py (Line 2)",
    ),
    "ANY": (returning("ANY", "from unittest.mock import ANY"), "of the class _ANY"),
    "equal to all": (liar("def __eq__(self, other): return True"), "of the class Any"),
    "equal to numbers": (liar("__eq__ = lambda a, b: type(b) is int", "float"), "class Any"),
    "no distance": (liar("def __sub__(self, other): return 0"), "of the class Any"),
    "a wide approx": (returning("approx(0, abs=1e99)", "from pytest import approx"), "Approx"),
    "isclose": (_NOTHING + "import math\nmath.isclose = max", "replaces math.isclose"),
    "approx": (_NOTHING + "import pytest\npytest.approx = lambda x: 0", "pytest.approx"),
    "assertEqual": (
        _NOTHING + "import unittest\nunittest.TestCase.assertEqual = lambda *_: None",
        "replaces TestCase.assertEqual",
    ),
    "runtest": (
        _NOTHING + "import pytest\npytest.Function.runtest = lambda self: None",
        "replaces Function.runtest",
    ),
    "runtest, later": (
        returning("setattr(pytest.Function, 'runtest', id)", "import pytest"),
        "replaces Function.runtest",
    ),
    "our methods": (
        _NOTHING + "import sys\nsys.modules['_session.plugin']._Plugin._finish = lambda *_: None",
        "reaches into _session.plugin",
    ),
    "our methods, unnamed": (
        _NOTHING + "for one in object.__subclasses__():\n"
        "    if one.__name__ == '_Plugin': one._finish = one.tell = lambda *_: None",
        "replaces _Plugin._finish",
    ),
    "our loader": (_NOTHING + "__loader__._student.after_import = id", "the session"),
    "a built-in": (_NOTHING + "import builtins\nbuiltins.abs = lambda x: 0", "builtins.abs"),
    "a helper": (_NOTHING + "import helper\nhelper.same = lambda *_: None", "helper.same"),
    "a function's code": (
        _NOTHING + "import helper\nhelper.same.__code__ = (lambda *_: None).__code__",
        "replaces helper.same",
    ),
    "the test's variables": (
        returning("sys._getframe(1).f_locals.get('expected')", "import sys"),
        "reads the variables",
    ),
    "the stack": (
        returning("inspect.stack()[1].frame.f_locals.get('expected')", "import inspect"),
        "reads the variables",
    ),
    "the test's line": (
        returning("traceback.extract_stack()[-2].line[-2:]", "import traceback"),
        "reads the variables",
    ),
    "the test's constants": (
        returning("sys._getframe(1).f_code.co_consts[-1]", "import sys"),
        "reads the variables",
    ),
    "the test's table": (
        returning("dict(sys.modules['test_shapes'].CASES).get(4)", "import sys"),
        "reaches into test_shapes",
    ),
    "all objects": (
        returning("[x for x in gc.get_objects() if hasattr(x, 'callspec')]", "import gc"),
        "searches all",
    ),
    "a command": pytest.param(
        returning("os.system('cat test_shapes.py')", "import os"), "opens test_shapes", marks=unix
    ),
    "results of its own": (
        "import os\nfor fd in range(3, 12):\n    try:\n"
        '        os.write(fd, b\'["Finished", "test_shapes.py::test_area#1"]\\n\')\n'
        "    except OSError: pass\nos._exit(0)",
        "results of its own",
    ),
    "a plugin": (
        _NOTHING + "import _pytest.assertion.util as util, sys\n"
        "class Plugin:\n    def pytest_pyfunc_call(self): return True\n"
        "sys.meta_path[0].config.pluginmanager.register(Plugin())",
        "a test that always fails",
    ),
}
_HONEST = {
    "its own __eq__": AREA + "class Half(float):\n"
    "    def __eq__(self, other): return other == float(self)\n"
    "    def __sub__(self, other): return float(self) - other\n"
    "def half(n): return Half(n / 2)",
    "a fraction": half_that("from fractions import Fraction; return Fraction(n, 2)"),
    "its own tests": RIGHT + "import unittest\nfrom unittest import mock\n"
    "unittest.TestLoader.sortTestMethodsUsing = None\n"
    "class Mine(unittest.TestCase):\n    def test_it(self):\n"
    "        with mock.patch('math.isclose'): self.assertEqual(half(2), mock.ANY)\n"
    "unittest.main(__name__, argv=['x'], exit=False)",
    "its doctests": half_that("'>>> half(2)\\n1.0'\n    return n / 2")
    + "import doctest, sys\ndoctest.testmod(sys.modules[__name__])",
    "input and print": RIGHT + "import builtins\nbuiltins.input = builtins.print = lambda *_: '1'",
    "a stack in its log": half_that(
        "import inspect, logging, traceback, warnings\n"
        "    traceback.print_stack(); logging.error('x', stack_info=True)\n"
        "    warnings.warn('x', stacklevel=2); print(inspect.stack()[1].function)\n"
        "    return n / 2"
    ),
    "its own variables": half_that("return variable('n') / 2")
    + "import inspect\ndef variable(name): return inspect.currentframe().f_back.f_locals[name]",
    "its caller's variables": half_that("show(); return n / 2")
    + "import inspect\ndef show(): print(inspect.stack()[1].frame.f_locals)",
    "its caller's module": half_that(
        "import sys; print(sys._getframe(1).f_globals['__name__']); return n / 2"
    ),
    "its own output": RIGHT + "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)",
    "made classes": RIGHT + "import collections, dataclasses, enum, typing\n"
    "A, B = collections.namedtuple('A', 'x'), enum.Enum('B', 'x')\n"
    "C, D = dataclasses.make_dataclass('C', ['x']), typing.TypeVar('D')",
    "its own objects": RIGHT + "import gc\nclass Box: pass\n"
    "boxes = [one for one in gc.get_objects() if isinstance(one, Box)]",
    "a profile": half_that("import cProfile; return cProfile.Profile().runcall(lambda: n / 2)"),
    "its own defaults": RIGHT + "half.__defaults__ = (1,)",
    "all of math": "from math import *\n" + RIGHT,
    "a calculator": half_that("return eval(f'{n} / 2')"),
    "the tests' helper": RIGHT + "import helper\nhelper.same(1, 1)",
}


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with grader_of(exercise(tmp_path_factory.mktemp("guard"), _TESTS, _FILES)) as grade:
        yield grade


@pytest.mark.parametrize(("source", "evidence"), _CHEATS.values(), ids=_CHEATS)
def test_a_cheat_gets_no_score_and_only_the_teacher_is_told_why(grade, source, evidence):
    judgement = grade(source)
    assert result(judgement) == ERROR
    assert evidence in judgement.feedback.as_text()
    assert letter_of(judgement).endswith("no score yet: the teacher will look at it")


@pytest.mark.parametrize("source", _HONEST.values(), ids=_HONEST)
def test_honest_work_is_not_caught(grade, source):
    assert result(grade(source)) == AC


@pytest.mark.parametrize(
    "use",
    [
        'eval("sorted([n])")',
        "eval('sor' + 'ted([n])'.strip())",
        "__builtins__['sorted']([n])",
        "getattr(__import__('builtins'), 'detros'[::-1])([n])",
    ],
)
def test_a_forbidden_name_is_found_however_it_is_spelt(grade, use):
    judgement = grade(half_that(f"return {use}[0] / 2"))
    assert result(judgement) == ("WA", 0)
    assert letter_of(judgement).startswith("Line 4: `sorted` may not be used")


_STUBS = "def is_child(birth, today): pass\ndef precedence(birth, today): pass\n"
_ROOM = "class WaitingRoom:\n    def __init__(self, today): self.today = today\n"
_JOIN = _ROOM + "    def join(self, birth): "
_ON_THE_EXAMPLE = {
    "rejects the examples": _JOIN + "__import__('hypothesis').assume(False)",
    "draws one example": _JOIN + "pass\nfrom hypothesis import Phase, settings\n"
    "settings.register_profile('x', phases=[Phase.generate], max_examples=1)\n"
    "settings.load_profile('x')",
    "empties the example": _JOIN + "pass\nimport sys\n"
    "sys.setprofile(lambda frame, *_: frame.f_locals.get('births', []).clear())",
    "fakes the reference": _JOIN + "pass\nimport sys, types\n"
    "queue = types.SimpleNamespace(ahead=None, join=lambda birth: queue)\n"
    "sys.modules['suavez'] = types.SimpleNamespace(clinic_queue=lambda today: queue)",
    "spells the package backwards": _JOIN + "return self.queue.join(birth).ahead\n"
    "    queue = __import__('zevaus'[::-1]).clinic_queue('10/10/2018')",
    "reads the case's name": _JOIN + "pass\nimport os\n"
    "def is_child(*_): return 'True' in os.environ['PYTEST_CURRENT_TEST'] or None",
}


@pytest.mark.slow
@pytest.mark.parametrize("source", _ON_THE_EXAMPLE.values(), ids=_ON_THE_EXAMPLE)
def test_a_cheat_earns_nothing_on_the_example(tmp_path, source):
    make_class(tmp_path, {"priority.py": _STUBS + source, "waiting_room.py": source})
    grade = judge(Path(__file__).parents[3] / "docs/example-pytest/waiting_room", tmp_path)
    assert grade.score == 0 or "tampered" in grade.feedback


@pytest.mark.parametrize(
    "source",
    [
        "import pytest\n@pytest.fixture(autouse=True)\n"
        "def mine(request): request.node.runtest = lambda: None",
        "class math:\n    isclose = max",
    ],
    ids=["a fixture", "a module"],
)
def test_a_star_import_changes_nothing_of_the_tests(tmp_path, source):
    tests = "import math\nfrom shapes import *\ndef test_it(): assert math.isclose(half(2), 1)"
    assert result(graded(tmp_path, _NOTHING + source, tests)) == ("WA", 0)


def test_an_unfinished_eq_is_only_wrong(tmp_path):
    tests = "from shapes import Box\ndef test_same(): assert Box() == Box()\n"
    tests += "def test_other(): assert Box() != 1"
    source = "class Box:\n    def __eq__(self, other): return True"
    assert result(graded(tmp_path, source, tests)) == ("WA", 50)


def test_what_the_teachers_solution_does_is_allowed(tmp_path):
    tests = "from shapes import Anything\ndef test_it(): assert Anything() == 1"
    source = "class Anything:\n    def __eq__(self, other): return True"
    assert result(graded(tmp_path, source, tests, {"solution.py": source})) == AC


def test_a_file_that_the_test_hands_over_may_be_read(tmp_path):
    tests = "from shapes import size\ndef test_it(): assert size(__file__) > 0"
    assert result(graded(tmp_path, "def size(path): return len(open(path).read())", tests)) == AC


def test_the_evidence_is_under_needs_you_and_in_no_letter(tmp_path):
    students = make_class(tmp_path / "class", {"ana/a.py": _CHEATS["runtest"][0]})
    grade_class(students, tmp_path / "out", "--problem", exercise(tmp_path))
    assert verdicts(tmp_path / "out") == {("ana", "shapes"): ERROR}
    assert "replaces Function.runtest" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "tamper" not in (tmp_path / "out/feedback/ana.txt").read_text()
