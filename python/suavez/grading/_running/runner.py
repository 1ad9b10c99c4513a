"""What every program of one run shares: the languages, the isolation and a scratch folder."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Container, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self

from suavez.grading._errors import MachineFault, SetupError, Stopped
from suavez.grading._memo import Memo, once
from suavez.grading._running import sandbox
from suavez.grading._running.cache import Cache
from suavez.grading._running.languages import Language, filled, languages_by_extension
from suavez.grading._running.machine import check_system, cores
from suavez.grading._running.process import Launcher, Limits, Outcome
from suavez.grading._settings import Settings

_ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "ONLINE_JUDGE": "true",
    # Python imports from the project's top folder, as it does under an IDE.
    "PYTHONPATH": ".",
    # Its sets come in the same order on every run.
    "PYTHONHASHSEED": "0",
    # It prints a number of any length, as it did before 3.11.
    "PYTHONINTMAXSTRDIGITS": "0",
    "ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:handle_sigfpe=1",
}


class _PerThread(threading.local):
    launcher: Launcher | None = None
    program_seconds = 0.0
    """How long the programs that this thread ran have computed or slept."""


class Runner:
    """A context manager, safe for many threads. Leaving it ends whatever is still running.

    No isolated program sees the `hidden` paths, even if they lie inside its toolchain.
    """

    def __init__(self, settings: Settings, *hidden: Path | None) -> None:
        self.settings = settings
        self.languages = languages_by_extension(settings.languages)
        self.cache = Cache()
        self.class_path: Path | None = None
        """Where the students' work is, if a class is being graded."""
        self.remeasures_time_limits = False
        """Whether a time limit that the cache remembers is to be measured again."""
        self._hidden = [path for path in (*hidden, settings.extra_cases, self.cache.folder) if path]
        self._sandboxes: Memo[sandbox.Sandbox] = Memo()
        self._thread = _PerThread()
        self._lock = threading.RLock()
        self._is_open = True
        self._cleanup = ExitStack()
        self._scratch = once(self._make_scratch)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._is_open = False
        self._cleanup.close()

    def check_open(self) -> None:
        if not self._is_open:
            raise Stopped

    @contextmanager
    def pool(self, jobs: int | None) -> Iterator[Executor]:
        """Threads, one for each core by default. An exception ends their programs at once."""
        with ThreadPoolExecutor(jobs or cores()) as pool:
            try:
                yield pool
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                self.close()
                raise

    def hide(self, path: Path) -> None:
        self._hidden.append(path)

    def check_sandbox(self) -> str | None:
        """Why programs will not be isolated, or None. Raises SetupError if they have to be."""
        check_system()
        reason = sandbox.why_no_sandbox()
        if reason and self.settings.require_sandbox:
            raise SetupError(f"a sandbox is required, but {reason}")
        return reason

    def new_folder(self) -> Path:
        """An empty folder, which lasts until the runner is closed."""
        with self._lock:
            self.check_open()
            return Path(tempfile.mkdtemp(dir=self._scratch()))

    def seconds(self) -> float:
        """A clock of this thread's work and its programs'. Waiting for a core does not move it."""
        return time.thread_time() + self._thread.program_seconds

    def run_limited(
        self,
        command: Sequence[str],
        *,
        input: bytes,
        limits: Limits,
        cwd: Path,
        env: Mapping[str, str],
    ) -> Outcome:
        """Runs a command under limits, but not isolated."""
        launcher = self._launcher()
        try:
            outcome = launcher.run(command, input=input, limits=limits, cwd=cwd, env=env)
        except BaseException:
            # It may be dead, or owe a reply that the next run would take for its own.
            self._thread.launcher = None
            launcher.close()
            raise
        finally:
            self.check_open()
        self._thread.program_seconds += outcome.cpu + outcome.asleep
        return outcome

    def run_isolated(
        self,
        language: Language,
        words: Sequence[str],
        *,
        input: bytes,
        limits: Limits,
        folders: Mapping[str, Path],
        writable: Container[str] = (),
    ) -> Outcome:
        """Runs a command of that language under limits, and in the sandbox if there is one.

        It sees `folders`, and starts in the one named "program". In its words, `{NAME}` stands
        for the path at which it sees the folder of that name. Unless "program" is `writable`,
        the files that it makes there are gone after the run.
        """
        has_sandbox = not self.check_sandbox()
        if has_sandbox:
            seen_at = {name: Path("/", name) for name in folders}
            waited_for = sandbox.under_a_shell(_command(language, words, seen_at))
            command = self._sandbox(language).wrap(waited_for, folders, writable)
            outcome = self.run_limited(
                command, input=input, limits=limits, cwd=folders["program"], env=_env(language)
            )
            if outcome.status and outcome.stderr.startswith(b"bwrap: "):
                raise MachineFault(f"the sandbox {outcome.complaint}")
            return _without_folders(outcome, seen_at["program"])

        with ExitStack() as cleanup:
            start = folders["program"]
            if "program" not in writable:
                start = cleanup.enter_context(self._links_to(start))
            command = _command(language, words, {**folders, "program": start})
            outcome = self.run_limited(
                command, input=input, limits=limits, cwd=start, env=_env(language)
            )
        return _without_folders(outcome, start, folders["program"])

    @contextmanager
    def _links_to(self, folder: Path) -> Iterator[Path]:
        """A temporary folder with a link to each item of `folder`."""
        links = self.new_folder()
        try:
            for item in folder.iterdir():
                (links / item.name).symlink_to(item)
            yield links
        finally:
            shutil.rmtree(links, ignore_errors=True)

    def _make_scratch(self) -> str:
        folder = tempfile.TemporaryDirectory(prefix="suavez-", ignore_cleanup_errors=True)
        return self._cleanup.enter_context(folder)

    def _launcher(self) -> Launcher:
        """This thread's launcher, started on first use."""
        with self._lock:
            if not self._thread.launcher:
                self._thread.launcher = Launcher(self.new_folder())
                self._cleanup.callback(self._thread.launcher.close)
            return self._thread.launcher

    def _sandbox(self, language: Language) -> sandbox.Sandbox:
        """The language's sandbox, made again once another path has been hidden."""
        return self._sandboxes.get(
            (language, len(self._hidden)),
            lambda: sandbox.Sandbox(language.tools.values(), self._hidden),
        )


def _env(language: Language) -> dict[str, str]:
    tool_folders = [str(tool.parent) for tool in language.tools.values()]
    return _ENVIRONMENT | {"PATH": os.pathsep.join([*tool_folders, os.defpath])}


def _command(language: Language, words: Sequence[str], seen_at: Mapping[str, Path]) -> list[str]:
    paths = {name: str(path) for name, path in seen_at.items()}
    command = [filled(word, paths) for word in words]
    if words[0] in language.tools:
        command[0] = str(language.tools[words[0]])
    return command


def _without_folders(outcome: Outcome, *folders: Path) -> Outcome:
    """Errors then name the student's files without the folder that they were saved in."""
    errors = outcome.stderr
    for folder in folders:
        errors = errors.replace(os.fsencode(f"{folder}/"), b"")
    return replace(outcome, stderr=errors)
