"""What every program of one run shares: the languages, the isolation and a scratch folder."""

import os
import re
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
from suavez.grading._running.languages import Language, languages_by_extension
from suavez.grading._running.process import Launcher, Limits, Outcome, check_system, cores
from suavez.grading._settings import Settings

_ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "ONLINE_JUDGE": "true",
    # As an IDE runs a project, and with sets in the same order each time.
    "PYTHONPATH": ".",
    "PYTHONHASHSEED": "0",
    "ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:handle_sigfpe=1",
}


class Runner:
    """A context manager, safe for many threads. Leaving it ends whatever is still running."""

    def __init__(self, settings: Settings, *secrets: Path | None) -> None:
        self.settings, self.languages = settings, languages_by_extension(settings.languages)
        self.cache = Cache()
        self.measures_anew = False
        """Whether a time limit that the cache remembers is to be measured again."""
        self._secrets = [*filter(None, [*secrets, settings.extra_cases, self.cache.folder])]
        self._sandboxes: Memo[sandbox.Sandbox] = Memo()
        self._lock, self._own, self._is_open = threading.RLock(), threading.local(), True
        self._cleanup = ExitStack()
        self._scratch = once(
            lambda: self._cleanup.enter_context(
                tempfile.TemporaryDirectory(prefix="suavez-", ignore_cleanup_errors=True)
            )
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._is_open = False
        self._cleanup.close()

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

    def hide(self, secret: Path) -> None:
        self._secrets.append(secret)

    def check_sandbox(self) -> str | None:
        """Why programs will not be isolated, unless that is reason to stop."""
        check_system()
        if (reason := sandbox.why_no_sandbox()) and self.settings.require_sandbox:
            raise SetupError(f"a sandbox is required, but {reason}")
        return reason

    def new_folder(self) -> Path:
        with self._lock:
            self.check_open()
            return Path(tempfile.mkdtemp(dir=self._scratch()))

    def launch(
        self,
        command: Sequence[str],
        input: bytes,
        limits: Limits,
        cwd: Path,
        env: Mapping[str, str],
    ) -> Outcome:
        """Under limits, but not isolated."""
        with self._lock:
            if not hasattr(self._own, "launcher"):
                self._own.launcher = Launcher(self.new_folder())
                self._cleanup.callback(self._own.launcher.close)
        launcher: Launcher = self._own.launcher
        try:
            outcome = launcher.run(command, input, limits, cwd, env)
        except BaseException:
            # It may be dead, or owe a reply that the next run would take for its own.
            del self._own.launcher
            launcher.close()
            raise
        finally:
            self.check_open()
        self._own.seconds = getattr(self._own, "seconds", 0) + outcome.cpu + outcome.asleep
        return outcome

    def seconds(self) -> float:
        """A clock of this thread's work and its programs', which a busy machine does not hurry."""
        return time.thread_time() + float(getattr(self._own, "seconds", 0))

    def isolate(
        self,
        language: Language,
        words: Sequence[str],
        input: bytes,
        limits: Limits,
        folders: Mapping[str, Path],
        writable: Container[str] = (),
    ) -> Outcome:
        """Runs in `folders["program"]`. In a word, `{NAME}` is where that folder is seen."""
        tools, is_isolated = language.tools, not self.check_sandbox()
        seen = {name: f"/{name}" if is_isolated else str(path) for name, path in folders.items()}
        command = [re.sub(r"\{(\w+)\}", lambda m: seen.get(m[1], m[0]), word) for word in words]
        command[0] = str(tools.get(words[0], command[0]))
        if is_isolated:
            box = self._sandboxes.get(
                (language, len(self._secrets)),
                lambda: sandbox.Sandbox(tools.values(), self._secrets),
            )
            command = box.wrap(command, folders, writable)
        path = os.pathsep.join([*(str(tool.parent) for tool in tools.values()), os.defpath])
        env = _ENVIRONMENT | {"PATH": path}
        outcome = self.launch(command, input, limits, folders["program"], env)
        if outcome.status and outcome.stderr.startswith(b"bwrap: "):
            raise MachineFault(f"the sandbox {outcome.complaint}")
        here = os.fsencode(seen["program"] + "/")
        return replace(outcome, stderr=outcome.stderr.replace(here, b""))

    def check_open(self) -> None:
        if not self._is_open:
            raise Stopped
