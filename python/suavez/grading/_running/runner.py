"""What every program of one run shares: the languages, the isolation and a scratch folder."""

import os
import tempfile
import threading
import time
from collections.abc import Container, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from suavez._core import cores
from suavez.grading._errors import Stopped
from suavez.grading._memo import once
from suavez.grading._running import sandbox, system
from suavez.grading._running._inside.paths import without_folder
from suavez.grading._running.cache import Cache
from suavez.grading._running.languages import Language, filled, languages_by_extension
from suavez.grading._running.launchers import ENVIRONMENT, Needs
from suavez.grading._running.machine import check_system
from suavez.grading._running.pool import Pool
from suavez.grading._running.process import Limits, Outcome
from suavez.grading._running.sandbox.rooms import BareRoom, Room
from suavez.grading._running.sandbox.view import view_of
from suavez.grading._settings import Settings

_FORKABLE = ["{python}", "-s"]
"""How a command starts that a copy of the launcher can stand in for."""
_CHANGING = "program", "case"
"""The folders whose files differ from one run to the next."""
_MOST_IDLE_LARGE_ROOMS = 4
"""Each keeps its modules in memory, and students may need any choice of those."""


class Python(NamedTuple):
    """What a Python program has beyond the standard library."""

    packages: tuple[Path, ...] = ()
    preload: tuple[str, ...] = ()
    """The modules that are imported once, ahead of all the runs."""


_PLAIN_PYTHON = Python()


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.rooms: dict[tuple[Needs, bool, int], Room] = {}
        self.program_seconds = 0.0
        """How long the programs that this thread ran have computed or slept."""


class Runner(AbstractContextManager["Runner"]):
    """Safe for many threads. Leaving it ends whatever is still running.

    No isolated program sees the `hidden` paths, even if they lie inside its toolchain.
    """

    def __init__(self, settings: Settings, *hidden: Path | None) -> None:
        self.settings = settings
        self.languages = languages_by_extension(settings.languages)
        self.cache = Cache()
        self._hidden = [path for path in (*hidden, settings.extra_cases, self.cache.folder) if path]
        self._thread = _PerThread()
        self._lock = threading.RLock()
        self._is_open = True
        self._cleanup = ExitStack()
        self._scratch = once(self._make_scratch)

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
    def pool(self, jobs: int | None) -> Iterator[Pool]:
        """Threads, one for each core by default. An exception ends their programs at once."""
        with ThreadPoolExecutor(jobs or cores()) as threads:
            try:
                yield Pool(threads)
            except BaseException:
                threads.shutdown(wait=False, cancel_futures=True)
                self.close()
                raise

    def hide(self, path: Path) -> None:
        """No isolated program will see it."""
        self._hidden.append(path)

    def hidden_paths(self) -> set[Path]:
        return {path.resolve() for path in self._hidden}

    def check_sandbox(self) -> str | None:
        """Why programs will not be isolated, or None. Raises if the settings forbid that."""
        return sandbox.check(is_required=bool(self.settings.require_sandbox))

    def new_folder(self) -> Path:
        """An empty folder, which lasts until the runner is closed."""
        with self._lock:
            self.check_open()
            return Path(tempfile.mkdtemp(dir=self._scratch()))

    def seconds(self) -> float:
        """A clock of this thread's work and its programs'. Waiting for a core does not move it."""
        return time.thread_time() + self._thread.program_seconds

    def run_limited(self, command: Sequence[str], *, input: bytes, limits: Limits) -> Outcome:
        """Runs a command under limits, in the caller's folder and environment, not isolated."""
        check_system()
        with self._room(Needs(), is_isolated=False) as room:
            return self._timed(
                room.launcher.run(
                    command, input=input, limits=limits, cwd=Path.cwd(), env=os.environ
                )
            )

    def run_isolated(
        self,
        language: Language,
        words: Sequence[str],
        *,
        input: bytes,
        limits: Limits,
        folders: Mapping[str, Path],
        writable: Container[str] = (),
        python: Python | None = _PLAIN_PYTHON,
    ) -> Outcome:
        """Runs a command of that language under limits, and in the sandbox if there is one.

        It sees `folders`, and starts in the one named "program". In its words, `{NAME}` stands
        for the path at which it sees the folder of that name. Unless "program" is `writable`,
        the files that it makes there are gone after the run.

        Unless `python` is None, a command for Python runs in a copy of Linux's launcher.
        """
        needs = Needs(
            language=language,
            fixed=tuple((name, path) for name, path in folders.items() if name not in _CHANGING),
            writable=tuple(name for name in folders if name in writable),
        )
        if python and words[:2] == _FORKABLE:
            needs = needs._replace(stack=limits.stack, **python._asdict())
        env = _env(language)
        room_is_isolated = not self.check_sandbox()
        with (
            self._room(needs, is_isolated=room_is_isolated) as room,
            room.showing(folders) as seen_at,
        ):
            command = _command(language, words, seen_at)
            start = seen_at["program"]
            outcome = room.launcher.run(command, input=input, limits=limits, cwd=start, env=env)
        # A large file is only linked to, in the folder "given".
        places = start, start.with_name("given"), folders["program"]
        return _without_folders(self._timed(outcome), *places)

    def _timed(self, outcome: Outcome) -> Outcome:
        self._thread.program_seconds += outcome.cpu + outcome.asleep
        return outcome

    @contextmanager
    def _room(self, needs: Needs, *, is_isolated: bool) -> Iterator[Room]:
        """This thread's room for those needs, made again once another path has been hidden."""
        key = needs, is_isolated, len(self._hidden)
        room = self._thread.rooms.pop(key, None) or self._new_room(needs, is_isolated)
        large = [other for other in self._thread.rooms if other[0].preload]
        for oldest in large[:-_MOST_IDLE_LARGE_ROOMS]:
            self._thread.rooms.pop(oldest).launcher.close()
        try:
            yield room
        except BaseException:
            # Its launcher may be dead, or owe a reply that the next run would take for its own.
            room.launcher.close()
            raise
        finally:
            self.check_open()
        if room.launcher.is_clean:
            self._thread.rooms[key] = room
        else:
            room.launcher.close()

    def _new_room(self, needs: Needs, is_isolated: bool) -> Room:
        with self._lock:
            room: Room
            if is_isolated and needs.language and (kind := sandbox.way()):
                view = view_of(needs.language.tools.values(), self._hidden)
                room = kind(self.new_folder(), needs, view)
            else:
                room = BareRoom(self.new_folder(), needs)
            self._cleanup.callback(room.launcher.close)
            return room

    def _make_scratch(self) -> Path:
        """Its path is the real one, by which programs will name their files."""
        folder = tempfile.TemporaryDirectory(prefix="suavez-", ignore_cleanup_errors=True)
        return Path(self._cleanup.enter_context(folder)).resolve()


def _env(language: Language) -> dict[str, str]:
    tool_folders = [str(tool.parent) for tool in language.tools.values()]
    env = ENVIRONMENT | system.HERE.environment()
    env["PATH"] = os.pathsep.join([*tool_folders, env["PATH"]])
    return env


def _command(language: Language, words: Sequence[str], seen_at: Mapping[str, Path]) -> list[str]:
    paths = {name: str(path) for name, path in seen_at.items()}
    command = [filled(word, paths) for word in words]
    if words[0] in language.tools:
        command[0] = str(language.tools[words[0]])
    return command


def _without_folders(outcome: Outcome, *folders: Path) -> Outcome:
    """Errors then name the student's files without the folder that they were saved in."""
    errors = outcome.stderr.decode(errors="surrogateescape")
    for folder in folders:
        errors = without_folder(errors, str(folder))
    return replace(outcome, stderr=errors.encode(errors="surrogateescape"))
