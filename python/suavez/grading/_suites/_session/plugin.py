"""One pytest session on one student's module. It tells the grader of each test as it ends."""

import importlib
import json
import math
import os
import random
import sys
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Generator
from contextlib import suppress
from types import FrameType
from typing import TYPE_CHECKING, Any

import pytest
from _pytest.config import default_plugins
from _pytest.skipping import evaluate_xfail_marks

from .events import (
    Broken,
    Busy,
    Collected,
    Died,
    Event,
    Failure,
    Finished,
    Listed,
    Request,
    Started,
    written,
)
from .explaining import Explainer
from .forbidden import first_use
from .student import StudentsModule
from .values import base_of_tmp_path, snapshots_of
from .workers import SESSION_IS_OVER, Workers

if TYPE_CHECKING:
    from suavez.grading._running._inside.alarm import Alarm
    from suavez.grading._running._inside.jobs import PERIOD_MARK
else:
    from _inside.alarm import Alarm
    from _inside.jobs import PERIOD_MARK

_PERIODS = 3
"""The descriptor on which Linux's launcher takes the mark of a new period of the time limit."""
_FIRST_LOOK = 0.01
"""The share of the time limit after which to see what a test is doing."""
_SOONEST_LOOK = 0.01
# None of these has a fixture that a test could ask for.
_UNUSED_PLUGINS = ["faulthandler", "pastebin", "setuponly", "setupplan", "stepwise"]
_OPTIONS = [
    "--rootdir=.",
    "--confcutdir=.",
    "--override-ini=addopts=",
    "--continue-on-collection-errors",
    # Nobody reads what pytest prints, and these make it cheap.
    "--tb=native",
    "--no-header",
    "-qq",
    # The name of a parametrised case keeps its accents.
    "--override-ini=disable_test_id_escaping_and_forfeit_all_rights_to_community_support=true",
]
# After one of these, the tests that are left need a new process.
_SPOILING = "memory", "output"
_CLOSED_STREAM = "I/O operation on closed file"
_UNRUN_ASYNC = "async def functions are not natively supported"


# pytest imports these as it starts. Here that is done once, ahead of every student.
for _module in "pdb", "unittest", *(f"_pytest.{name}" for name in default_plugins):
    with suppress(ImportError):
        importlib.import_module(_module)


def main() -> None:
    request = Request(**json.load(sys.stdin))
    plugin = _Plugin(request)
    if use := first_use(request.forbidden, request.files):
        plugin.tell(use)
        return
    plugin.student.install()
    random.seed(request.seed)
    if "hypothesis" in sys.modules:
        from .properties import make_repeatable

        make_repeatable(request.seed, plugin.student.is_teachers)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.dont_write_bytecode = True
    options = [*_OPTIONS, f"--basetemp={base_of_tmp_path()}"]
    for name in request.plugins:
        options += ["-p", name]
    for name in _UNUSED_PLUGINS:
        options += ["-p", f"no:{name}"]
    pytest.main([*options, "--", *request.test_files], plugins=[plugin])


class _Plugin:
    def __init__(self, request: Request) -> None:
        self.student = StudentsModule(
            request, on_import=self._start_period, on_failed_import=self._tell_of_import
        )
        self._request = request
        self._explainer = Explainer(self.student)
        self._process = os.getpid()
        self._keys: dict[pytest.Item, str] = {}
        self._failure: Failure | None = None
        self._skipped: str | None = None
        self._skipped_parts = 0
        self._seconds_to_look = 0.0
        self._seconds_allowed = request.seconds
        self._started_at = self._set_up_seconds = 0.0
        self._workers = Workers()
        self._ends: dict[str, int] = {}
        """Where among the items each key's tests end."""
        self._periods = _open_periods()
        # Standard output is for events alone.
        self._events = os.dup(1)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        self._alarm = Alarm(self._look, counts_sleep=False)
        self._start_period()

    def tell(self, event: Event) -> None:
        if os.getpid() == self._process:  # the student's code may fork
            os.write(self._events, written(event))

    def _tell_of_import(self, error: BaseException) -> None:
        self.tell(self._explainer.of_import(error))

    def _start_period(self, seconds: float | None = None) -> None:
        """Each test, each test file's import and the student's import has a time of its own."""
        self._seconds_allowed = seconds or self._request.seconds
        os.write(self._periods, PERIOD_MARK.pack(self._seconds_allowed))
        self._look_after(max(_SOONEST_LOOK, self._seconds_allowed * _FIRST_LOOK))

    def _start_test(self, item: pytest.Item, seconds: float | None) -> None:
        self._start_period(seconds)
        self.tell(Started(self._keys[item], self._seconds_allowed))

    def _look(self, frame: FrameType | None) -> None:
        """A test that runs out of time is killed, so what it is doing is told beforehand."""
        if frame and (busy := self._explainer.of_running(frame)):
            self.tell(Busy(*busy))
        self._look_after(2 * self._seconds_to_look)

    def _look_after(self, seconds: float) -> None:
        self._seconds_to_look = seconds
        self._alarm.set(seconds)

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "points(n)")
        config.addinivalue_line("markers", "hidden")

    def pytest_collectstart(self) -> None:
        self._start_period()

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.tell(Broken(excinfo.exconly()))

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            error = call.excinfo.value
            if isinstance(error, pytest.Collector.CollectError):
                error = error.__cause__ or error
            self.tell(Broken(self._explainer.for_the_teacher(error, node.nodeid)))
            failure = self._explainer.of_import(error)
            if node.nodeid.partition("::")[0] in self._request.hidden_files:
                failure = failure._replace(error=failure.error.partition(":")[0])
            self.tell(failure)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        yield
        by_key = defaultdict(list)
        cases: Counter[str] = Counter()
        for item in items:
            if not self.student.wrote(item):
                function = str(item.nodeid).partition("[")[0]
                cases[function] += 1
                # The student's own values may be what a test is parametrised with.
                number = min(cases[function], self._request.case_counts.get(function, len(items)))
                by_key[f"{function}#{number}"].append(item)
        keys = self._request.keys
        if keys is None:
            # What the student's code keeps of a hidden test must not show in one that is not.
            keys = sorted(by_key, key=lambda key: self._is_hidden(by_key[key][0]))
            for key in keys:
                self.tell(_listed(key, by_key[key][0], self._is_hidden(by_key[key][0])))
        self._keys = {item: key for key in keys for item in by_key[key]}
        items[:] = self._keys
        self._ends = {key: position for position, key in enumerate(self._keys.values(), 1)}
        self.tell(Collected())

    def _is_hidden(self, item: pytest.Item) -> bool:
        is_marked = item.get_closest_marker("hidden") is not None
        return is_marked or str(item.nodeid).partition("::")[0] in self._request.hidden_files

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        """Each worker goes on into pytest's own loop, with the tests that are left."""
        if not self._request.has_workers:
            return

        def on_death(death: Died) -> None:
            self.tell(death)
            self._start_period()
            if capture := session.config.pluginmanager.getplugin("capturemanager"):
                capture.read_global_capture()  # or the next test would be blamed for its output

        first = self._workers.fork_in_turn(len(session.items), on_death)
        self._process = os.getpid()
        del session.items[:first]

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_timeout_set_timer(self, item: pytest.Item, settings: Any) -> bool:
        """The launcher keeps pytest-timeout's limit, so that waiting for a core does not count."""
        self._start_test(item, min(self._seconds_allowed, settings.timeout))
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        """All is told, so it waits neither for pytest's tidying nor for a student's thread."""
        if exitstatus != pytest.ExitCode.USAGE_ERROR:  # pytest has yet to print that
            os._exit(0)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self._failure = self._skipped = None
        self._skipped_parts = 0
        self._explainer.start_test()
        self.student.start_test(item)
        key = self._keys[item]
        self._workers.reach(self._ends[key])
        if self._request.seeds_each_test:
            _seed_for(key, self._request.seed)
        self._started_at = _cpu_seconds()
        self._start_test(item, self._request.short_seconds.get(key))
        try:
            result = yield
        except BaseException as error:  # such as that of `pytest.exit`
            self._failure = self._failure or self._explainer.of_test(error)
            self._finish(item)
            os._exit(0)
        self._finish(item)
        return result

    def _finish(self, item: pytest.Item) -> None:
        failure = self._failure
        seconds = _cpu_seconds() - self._started_at
        is_spoilt = failure is not None and failure.kind in _SPOILING
        if unwritten := self.student.unwritten_in_use:
            failure = Failure("unwritten", name=unwritten)
        # The launcher looks only now and then, and would miss these or blame a later test.
        printed = [text for _, stream, text in item._report_sections if stream == "stdout"]
        if not failure and sum(map(len, printed)) > self._request.output:
            failure = Failure("output")
            is_spoilt = True
        if _peak_memory() > self._request.memory:
            failure = Failure("memory")
            is_spoilt = True
        if failure:
            self.tell(failure._replace(has_printed=any(printed), test=_name(item)))
        item._report_sections.clear()
        key = self._keys[item]
        self.tell(Finished(key, self._skipped, self._skipped_parts, seconds, self._set_up_seconds))
        if is_spoilt:
            os._exit(0 if self._request.short_seconds else SESSION_IS_OVER)
        if failure and _CLOSED_STREAM in failure.error:
            os._exit(0)  # it is pytest's own stream, without which every later test would fail

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        self._set_up_seconds = _cpu_seconds() - self._started_at
        self._explainer.snapshots = snapshots_of(getattr(item, "funcargs", {}).values())

    def pytest_assertrepr_compare(self, left: object, right: object) -> None:
        self._explainer.compared = left, right

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """It is called for a test's set-up, its call, each subtest and its teardown."""
        report = yield
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, pytest.FixtureLookupError):
            self.tell(Broken(f"{report.nodeid} asks for `{error.argname}`, which is no fixture"))
        if isinstance(error, pytest.fail.Exception) and _UNRUN_ASYNC in str(error.msg):
            advice = 'list a plugin in exercise.toml, as in packages = ["pytest-asyncio"]'
            self.tell(Broken(f"{report.nodeid} is async, and nothing runs it; {advice}"))
        if report.failed and not self._failure:
            self._failure = self._explainer.of_test(error) if error else Failure("wrong")
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self) -> tuple[str, str, str]:
        """pytest's dot for each subtest would pass for something that the student printed."""
        return "", "", ""

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not report.skipped:
            return
        if hasattr(report, "context"):  # only a subtest's report has one
            self._skipped_parts += 1
        else:
            reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "it may fail"
            self._skipped = reason.removeprefix("Skipped: ")


def _open_periods() -> int:
    if file := os.environ.pop("SUAVEZ_PERIODS", None):
        return os.open(file, os.O_WRONLY | getattr(os, "O_BINARY", 0))
    periods = os.dup(_PERIODS)
    os.close(_PERIODS)
    return periods


def _peak_memory() -> int:
    """Only Linux's launcher goes by a program's peak, so elsewhere it does not matter."""
    if sys.platform != "linux":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10


def _cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _name(item: pytest.Item) -> str:
    if item.name == "runTest" and item.parent:  # the class is the test
        return item.parent.name
    return item.name


def _listed(key: str, item: pytest.Item, is_hidden: bool) -> Listed:
    function = getattr(item, "function", None)
    is_marked = evaluate_xfail_marks(item) is not None
    return Listed(
        key=key,
        name=_name(item),
        points=_points(item),
        is_hidden=is_hidden,
        may_fail=is_marked or getattr(function, "__unittest_expecting_failure__", False),
    )


def _points(item: pytest.Item) -> float:
    mark = item.get_closest_marker("points")
    if not mark:
        return 1
    match [*mark.args, *mark.kwargs.values()]:
        case [int() | float() as points] if 0 <= points < math.inf:
            return float(points)
    raise pytest.UsageError(
        f"{item.nodeid}: write its points as one number from 0, as in points(2)"
    )


def _seed_for(test: str, seed: int) -> None:
    """What a test draws at random then rests on the seed and on that test alone."""
    own_seed = zlib.crc32(test.encode(errors="replace"), seed)
    random.seed(own_seed)
    if generator := getattr(sys.modules.get("numpy"), "random", None):
        generator.seed(own_seed)
