"""Running all of a suite's tests in bounded time, to results that do not rest on their order.

Once a test has gone over a limit, the rest get only a short time. Then the slow tests, wherever
they came, get the whole limit in the order of their names, until three have gone over it.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from suavez.grading._running.process import MOST_OVERRUNS
from suavez.grading._suites._session.events import Failure
from suavez.grading._suites.sessions import Result, Test

_LONGEST_SHARE = 0.1
_SHORTEST_SHARE = 0.01
_WHOLE_LIMITS_FOR_ALL = 2
_LEAST_SECONDS = 0.05
_TIMES_THE_TEACHERS = 3


class Batch(NamedTuple):
    """What to ask of one session."""

    tests: Sequence[Test]
    short_seconds: Mapping[str, float]
    """Each test's time, by its key. With none, each has the whole limit and an overrun ends it."""
    has_workers: bool
    """Whether to run them in copies of the session, so that it outlives a crash."""


RunBatch = Callable[[Batch], Mapping[str, Result]]
"""It settles some of the tests, and always the first."""


class Paced(NamedTuple):
    results: Mapping[str, Result]
    hurried: int
    """How many tests fail for not ending in the short time."""


def run_paced(tests: Sequence[Test], seconds: float, run: RunBatch) -> Paced:
    results = _until_an_overrun(tests, run)
    if not any(result.is_overrun for result in results.values()):
        return Paced(results, hurried=0)

    short = _short_seconds(tests, seconds)
    cut_short = set()
    while waiting := [test for test in tests if test.key not in results]:
        done = run(Batch(waiting, short, has_workers=True))
        results |= done
        cut_short |= {key for key, result in done.items() if result.is_out_of_time}

    def is_slow(test: Test) -> bool:
        result = results[test.key]
        return result.is_overrun or result.seconds > short[test.key]

    slow = _by_name([test for test in tests if is_slow(test)])
    overruns = 0
    while slow and overruns < MOST_OVERRUNS:
        if slow[0].key in cut_short:
            done = _until_an_overrun([test for test in slow if test.key in cut_short], run)
            results |= done
            cut_short -= done.keys()
        if results[slow.pop(0).key].is_overrun:
            overruns += 1

    # One that had the whole limit only by coming early must fare as if it had come late.
    for test in slow:
        if not results[test.key].failure:
            results[test.key] = Result(Failure("time", seconds=short[test.key]))
            cut_short.add(test.key)
    return Paced(results, hurried=len(cut_short))


def _until_an_overrun(tests: Sequence[Test], run: RunBatch) -> dict[str, Result]:
    results: dict[str, Result] = {}
    while waiting := [test for test in tests if test.key not in results]:
        results |= run(Batch(waiting, short_seconds={}, has_workers=bool(results)))
        if any(result.is_overrun for result in results.values()):
            break
    return results


def _short_seconds(tests: Sequence[Test], seconds: float) -> dict[str, float]:
    share = min(_LONGEST_SHARE, max(_SHORTEST_SHARE, _WHOLE_LIMITS_FOR_ALL / len(tests)))
    least = max(_LEAST_SECONDS, share * seconds)
    return {test.key: min(seconds, least + _TIMES_THE_TEACHERS * test.seconds) for test in tests}


def _by_name(tests: Sequence[Test]) -> list[Test]:
    """Each test function has a turn before any has a second."""
    turns: Counter[str] = Counter()
    ranks = {}
    for test in sorted(tests, key=lambda test: (test.name, test.key)):
        turns[test.function] += 1
        ranks[test.key] = turns[test.function], test.function
    return sorted(tests, key=lambda test: ranks[test.key])
