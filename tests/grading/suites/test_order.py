"""A score does not rest on the order of the tests, and one student's time is bounded."""

import random
from fractions import Fraction

import pytest
from shapes import graded, result
from tools import judge, linux, make_class

from suavez.grading._suites import sessions
from suavez.grading._suites._session.events import Failure
from suavez.grading._suites.pacing import run_paced
from suavez.grading._suites.suite import Suite

slow = pytest.mark.slow
LIMIT = 9


def paced(order, needs):
    """The names that pass, and the seconds that they all take. `needs` has what each would take."""
    tests = [sessions.Test(f"{name}#1", name, Fraction(1), False, None, 0, 0) for name in order]
    spent = []

    def run(batch):
        results = {}
        for test in batch.tests:
            allowed = batch.short_seconds.get(test.key, LIMIT)
            spent.append(min(allowed, needs[test.name]))
            if needs[test.name] <= allowed:
                results[test.key] = sessions.Result(None, needs[test.name])
                continue
            results[test.key] = sessions.Result(Failure("time"))
            if not batch.short_seconds:
                break
        return results

    results = run_paced(tests, LIMIT, run).results
    return {test.name for test in tests if not results[test.key].failure}, sum(spent)


@pytest.mark.parametrize("seed", range(40))
def test_any_order_gives_the_same_results(seed):
    rng = random.Random(seed)
    needs = {f"t{number}": rng.choice([0.01, 0.01, 2, 99]) for number in range(rng.randint(1, 12))}
    passing = [paced(rng.sample(list(needs), len(needs)), needs)[0] for _ in range(20)]
    assert all(passed == passing[0] for passed in passing)
    within = {name for name, seconds in needs.items() if seconds <= LIMIT}
    assert {name for name in needs if needs[name] < 1} <= passing[0] <= within
    if len(needs) - len(within) < 3:
        assert passing[0] == within


@pytest.mark.parametrize("count", [10, 200, 2000])
def test_endless_loops_take_bounded_time(count):
    needs = {f"t{number}": 99 for number in range(count)}
    _, seconds = paced(list(needs)[::-1], needs)
    assert seconds <= 6 * LIMIT + count * LIMIT / 100


def module(bodies):
    return "".join(f"def f{number}():\n    {body}\n" for number, body in enumerate(bodies))


def one_test_each(numbers):
    tests = [f"def test_{number}():\n    assert shapes.f{number}() == 1\n" for number in numbers]
    return "import shapes\n" + "".join(tests)


@slow
@pytest.mark.parametrize(("loops", "score"), [(2, 80), (5, 50)])
@pytest.mark.parametrize("step", [1, -1], ids=["first", "last"])
def test_endless_loops_cost_only_their_own_tests(tmp_path, loops, score, step):
    source = module(["while True: pass"] * loops + ["return 1"] * (10 - loops))
    grade = graded(tmp_path, source, one_test_each(range(10)[::step]), time_limit=0.15)
    assert result(grade) == ("TLE", score)


@pytest.mark.parametrize("step", [1, -1], ids=["first", "last"])
def test_so_does_closing_the_output(tmp_path, step):
    source = module(["import sys; sys.stdout.close()", "return 1", "print(); return 1", "return 1"])
    assert graded(tmp_path, source, one_test_each(range(4)[::step])).score == 75


@slow
@pytest.mark.parametrize("is_first", [True, False])
def test_and_only_their_own_cases(tmp_path, is_first):
    looping = range(4) if is_first else range(6, 10)
    files = {f"e/{number}.{end}": str(number) for number in range(10) for end in ("in", "ans")}
    files["a.py"] = f"n = int(input())\nwhile n in {list(looping)}: pass\nprint(n)"
    grade = judge(make_class(tmp_path, files) / "e", tmp_path / "a.py", time_limit=0.2)
    assert result(grade) == ("TLE", 60)
    assert "so 1 more had only a short time" in grade.feedback


MANY = """import pytest, shapes
@pytest.mark.parametrize("n", range(30))
def test_many(n): assert shapes.f0()
def test_other(): assert shapes.f1() == 1
"""


@slow
@linux
@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("import os; os.abort()", "RTE"),
        ("import os; os._exit(0)", "RTE"),
        ("kept = []\n    while True: kept.append(bytearray(9999))", "MLE"),
        ("while True: print('x' * 99999)", "OLE"),
        ("while True:\n        try: f0()\n        except BaseException: pass", "TLE"),
    ],
    ids=["crashes", "exits", "appends", "floods", "catches"],
)
def test_the_tests_are_not_collected_again_for_each_fault(tmp_path, monkeypatch, body, verdict):
    started = []
    real = Suite._session
    monkeypatch.setattr(Suite, "_session", lambda *both: started.append(1) or real(*both))
    grade = graded(tmp_path, module([body, "return 1"]), MANY, time_limit=0.4, memory_limit=16)
    assert result(grade) == (verdict, 3)
    assert len(started) < 15


def test_what_a_test_draws_rests_on_no_other_test(tmp_path):
    first = "def test_first(): shapes.f0()\n"
    drawing = "def test_drawing(): assert shapes.f1() == random.random()\n"

    def drawn(tests, body):
        source = f"import random\n{body}\n" + module([body, "return 1"])
        grade = graded(tmp_path, source, f"import random, shapes\n{tests}")
        return grade.feedback.partition("Expected:")[2]

    assert drawn(first + drawing, "random.random()") == drawn(drawing + first, "pass") != ""
