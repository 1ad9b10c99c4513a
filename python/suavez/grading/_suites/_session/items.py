"""What a collected test is called and worth, by our marks or by gradescope-utils' decorators."""

import math
from collections import Counter, defaultdict
from typing import Any

import pytest
from _pytest.skipping import evaluate_xfail_marks

from .events import Failure, Listed, Request


def keyed(items: list[pytest.Item], request: Request) -> dict[str, list[pytest.Item]]:
    """Hidden cases are numbered apart, so that the others keep their keys without them."""
    by_key = defaultdict(list)
    cases: Counter[str] = Counter()
    for item in items:
        function = str(item.nodeid).partition("[")[0]
        if _is_hidden(item, request):
            function += "[hidden]"
        cases[function] += 1
        # The student's own values may be what a test is parametrised with.
        number = min(cases[function], request.case_counts.get(function, len(items)))
        by_key[f"{function}#{number}"].append(item)
    return dict(by_key)


def listed(key: str, item: pytest.Item, request: Request) -> Listed:
    is_marked = evaluate_xfail_marks(item) is not None
    return Listed(
        key=key,
        name=name_of(item),
        points=_points(item),
        is_hidden=_is_hidden(item, request),
        may_fail=is_marked or bool(_attribute(item, "__unittest_expecting_failure__")),
    )


def name_of(item: pytest.Item) -> str:
    if item.name == "runTest" and item.parent:  # the class is the test
        return item.parent.name
    return item.name


def globals_read_by(item: pytest.Item) -> list[object]:
    values = []
    for function in _wrappers(item):
        known = function.__globals__
        values += [known[name] for name in function.__code__.co_names if name in known]
    return values


def with_partial_credit(failure: Failure | None, item: pytest.Item) -> Failure | None:
    """As on Gradescope, a score that the test has set stands, however it then ends."""
    scores = [vars(function).pop("__score__", None) for function in _wrappers(item)]
    score = next((float(one) for one in scores if one is not None), None)
    if score is None:
        return failure
    if score >= _points(item):
        return None
    return (failure or Failure("partial"))._replace(credit=score if score > 0 else 0)


def test_that_must_fail(session: pytest.Session) -> pytest.Item:
    def fail() -> None:
        raise AssertionError

    item = pytest.Function.from_parent(session, name="test_it", callobj=fail)
    item.fixturenames.clear()
    return item


def _is_hidden(item: pytest.Item, request: Request) -> bool:
    return (
        item.get_closest_marker("hidden") is not None
        or _attribute(item, "__visibility__") not in (None, "visible")
        or str(item.nodeid).partition("::")[0] in request.hidden_files
    )


def _points(item: pytest.Item) -> float:
    if mark := item.get_closest_marker("points"):
        given = [*mark.args, *mark.kwargs.values()]
    else:
        weight = _attribute(item, "__weight__")
        given = [1 if weight is None else weight]
    match given:
        case [int() | float() as points] if 0 <= points < math.inf:
            return float(points)
    raise pytest.UsageError(
        f"{item.nodeid}: write its points as one number from 0, as in points(2)"
    )


def _attribute(item: pytest.Item, name: str) -> Any:
    of_its_class = getattr(getattr(item, "cls", None), name, None)
    return getattr(getattr(item, "function", None), name, of_its_class)


def _wrappers(item: pytest.Item) -> list[Any]:
    """The test's function, and each that it wraps."""
    functions = []
    function = getattr(item, "function", None)
    while hasattr(function, "__code__"):
        functions.append(function)
        function = getattr(function, "__wrapped__", None)
    return functions
