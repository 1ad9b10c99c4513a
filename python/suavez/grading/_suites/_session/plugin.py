"""One pytest session on one student's files. It tells the grader of each test as it ends."""

import importlib
import json
import os
import random
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Generator
from contextlib import suppress
from types import FrameType
from typing import TYPE_CHECKING, Any

import pytest
from _pytest import runner
from _pytest.config import default_plugins

from .bytecode import reuse_compiled, tell_of_compiling
from .events import (
    Broken,
    Busy,
    Collected,
    Collecting,
    Died,
    Event,
    Failure,
    Finished,
    Opened,
    Request,
    Started,
    Tampered,
    TeachersCode,
    written,
)
from .explaining import Explainer
from .forbidden import first_use
from .guard import Guard
from .items import globals_read_by, keyed, listed, name_of, test_that_must_fail, with_partial_credit
from .student import StudentsFiles, names_used_by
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
_MUST_FAIL = "the test that must fail"
_CLOSED_STREAM = "I/O operation on closed file"
_UNRUN_ASYNC = "async def functions are not natively supported"


# pytest imports these as it starts. Here that is done once, ahead of every student.
for _module in "pdb", "unittest", *(f"_pytest.{name}" for name in default_plugins):
    with suppress(ImportError):
        importlib.import_module(_module)


def main() -> None:
    request = Request(**json.load(sys.stdin))
    request = request._replace(teachers=TeachersCode(*request.teachers))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # it holds the signature
    plugin = _Plugin(request)
    if use := first_use(request.forbidden, plugin.student.texts):
        plugin.tell(use)
        return
    plugin.student.install()
    _provide_python()
    reuse_compiled(request.compiled)
    if request.keys is None:
        tell_of_compiling(plugin.tell, room=request.output // 4)
    if not request.is_students:
        sys.addaudithook(plugin.tell_of_opening)
    random.seed(request.seed)
    if "hypothesis" in sys.modules:
        from .properties import guard_examples, make_repeatable

        make_repeatable(request.seed, plugin.student.is_teachers)
        guard_examples(plugin.student)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    # pytest would keep the name of the running case there, with its expected value.
    os.environ["PYTEST_CURRENT_TEST"] = "a test"
    vars(runner)["_update_current_test_var"] = lambda item, when: None
    sys.dont_write_bytecode = True
    options = [*_OPTIONS, f"--basetemp={base_of_tmp_path()}", *request.options]
    for name in _UNUSED_PLUGINS:
        options += ["-p", f"no:{name}"]
    pytest.main([*options, "--", *request.test_files], plugins=[plugin])


def _provide_python() -> None:
    """Tests start scripts with the command `python`, which some systems lack."""
    if not shutil.which("python"):
        folder = tempfile.mkdtemp()
        os.symlink(sys.executable, os.path.join(folder, "python"))
        os.environ["PATH"] += os.pathsep + folder


class _Plugin:
    def __init__(self, request: Request) -> None:
        self.student = StudentsFiles(
            request,
            on_import=self._before_import,
            after_import=self._after_import,
            on_statement=self._on_statement,
        )
        self._request = request
        self._explainer = Explainer(self.student)
        self._guard = Guard(request, self.student, self.tell)
        self._process = os.getpid()
        self._root = os.getcwd() + os.sep
        self._keys: dict[pytest.Item, str] = {}
        self._failure: Failure | None = None
        self._skipped: str | None = None
        self._skipped_parts = 0
        self._seconds_to_look = 0.0
        self._seconds_allowed = request.seconds
        self._started_at = self._set_up_seconds = 0.0
        self._streams: list[object] = []
        """One that the student has wrapped around pytest's would close that as it is dropped."""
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
            os.write(self._events, written(event, self._request.signature))

    def tell_of_opening(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            path = os.path.abspath(arguments[0])
            if path.startswith(self._root) and not path.endswith((".py", ".pyc")):
                self.tell(Opened(path.removeprefix(self._root).replace(os.sep, "/")))

    def _before_import(self) -> None:
        self._guard.look_around()
        if not self.student.is_testing:
            self._start_period()

    def _on_statement(self, file: str, line: int) -> None:
        """Each of a notebook's has a time of its own. Should it end the session, it is known."""
        statement = (file, self.student.statement_at(file, line)) if file else None
        self.tell(Busy("time", file=file, line=line, importing=statement))
        self._start_period(self._seconds_allowed)

    def _after_import(self, error: BaseException | None) -> None:
        self._guard.check()
        self._streams += sys.stdout, sys.stderr
        if error:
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

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if not isinstance(collector, pytest.Session):
            self.tell(Collecting(str(collector.nodeid)))
            self.student.start_collecting(str(collector.nodeid))
        self._start_period()

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.tell(Broken(excinfo.exconly()))

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            error = call.excinfo.value
            if isinstance(error, pytest.Collector.CollectError):
                error = error.__cause__ or error
            self.tell(Broken(self._explainer.for_the_teacher(error, node.nodeid)))
            self.tell(self._with_stumbles(self._explainer.of_import(error), names=set()))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None]:
        yield
        request = self._request
        by_key = keyed([item for item in items if not self.student.wrote(item)], request)
        if request.keys is None:
            for key, (first, *_) in by_key.items():
                self.tell(listed(key, first, request))
        keys = list(by_key) if request.keys is None else request.keys
        self._keys = {item: key for key in keys for item in by_key.get(key, ())}
        self._keys[test_that_must_fail(session)] = _MUST_FAIL
        items[:] = self._keys
        self._ends = {key: position for position, key in enumerate(self._keys.values(), 1)}
        self._guard.check_files()
        self.tell(Collected(lacking=[key for key in keys if key not in by_key]))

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
        self._guard.start_test()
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
        self._guard.check()
        key = self._keys[item]
        failure = self._failure
        if key == _MUST_FAIL:
            if not failure and self._skipped is None:
                self.tell(Tampered("passes_anything"))
            return
        self._guard.finish_test(has_passed=not failure)
        failure = with_partial_credit(failure, item)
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
            failure = failure if failure and failure.kind == "memory" else Failure("memory")
            is_spoilt = True
        if failure:
            errors = [text for _, stream, text in item._report_sections if stream == "stderr"]
            failure = self._explainer.with_scripts_error(failure, "".join(errors))
            failure = self._with_stumbles(failure, names_used_by(item))
            self.tell(failure._replace(has_printed=any(printed), test=name_of(item)))
        item._report_sections.clear()
        times = seconds, self._set_up_seconds
        self.tell(Finished(key, self._skipped, self._skipped_parts, *times, bool(failure)))
        if is_spoilt:
            os._exit(0 if self._request.short_seconds else SESSION_IS_OVER)
        if failure and _CLOSED_STREAM in failure.error:
            os._exit(0)  # it is pytest's own stream, without which every later test would fail

    def _with_stumbles(self, failure: Failure, names: set[str]) -> Failure:
        names = {failure.name} if failure.kind == "unwritten" else names
        notebooks = self.student.notebooks.values()
        return failure._replace(stumbles=[one for each in notebooks for one in each.behind(names)])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        self._set_up_seconds = _cpu_seconds() - self._started_at
        arguments = getattr(item, "funcargs", {}).values()
        self._explainer.snapshots = snapshots_of([*arguments, *globals_read_by(item)])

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
            explain = self._explainer.of_set_up if call.when == "setup" else self._explainer.of_test
            self._failure = explain(error) if error else Failure("wrong")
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


def _seed_for(test: str, seed: int) -> None:
    """What a test draws at random then rests on the seed and on that test alone."""
    own_seed = zlib.crc32(test.encode(errors="replace"), seed)
    random.seed(own_seed)
    if generator := getattr(sys.modules.get("numpy"), "random", None):
        generator.seed(own_seed)
