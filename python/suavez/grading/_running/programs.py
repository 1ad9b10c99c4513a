"""A solution of any kind as one thing: a function from input to outcome."""

import codecs
import os
import re
import shutil
import signal
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from suavez.grading._running.languages import Language, MissingTool
from suavez.grading._running.process import OUTPUT_BYTES, Launcher, Limits, Outcome
from suavez.grading._running.sandbox import Sandbox, why_no_sandbox
from suavez.grading._settings import Settings

COMPILING = Limits(cpu=20, memory=2 << 30, file=256 << 20)
_SOURCE_BYTES = 1 << 20


@dataclass(frozen=True)
class Program:
    run: Callable[[bytes], Outcome]
    limits: Limits
    source: str = ""


class CompileError(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def read_source(path: Path) -> str:
    """In whatever encoding the student's editor chose."""
    with path.open("rb") as file:
        data = file.read(_SOURCE_BYTES + 1)
    if len(data) > _SOURCE_BYTES:
        raise CompileError(Outcome(b"", b"source file > 1 MiB", status=1))
    is_utf_16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if is_utf_16 else "utf-8-sig")
    except UnicodeDecodeError:
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")


@contextmanager
def compiled(
    source: str, language: Language, settings: Settings, secrets: Sequence[Path]
) -> Iterator[Program]:
    """Builds the source under a safe name, in a folder of its own."""
    tools = language.tools
    sandbox = None if why_no_sandbox() else Sandbox(tools.values(), secrets)
    path = os.pathsep.join([*(str(tool.parent) for tool in tools.values()), os.defpath])
    env = {"PATH": path, "LANG": "C.UTF-8"}
    memory = (settings.memory_limit + language.extra_memory) << 20
    limits = Limits(settings.time_limit * language.time_factor, memory)
    values = {"memory": str(settings.memory_limit)}

    with tempfile.TemporaryDirectory(prefix="suavez-") as name, Launcher() as launcher:
        folder = Path(name)

        def run(words: list[str], input: bytes, limits: Limits, writable: bool = False) -> Outcome:
            command = [re.sub(r"\{(\w+)\}", lambda m: values.get(m[1], m[0]), w) for w in words]
            command[0] = str(tools.get(words[0], command[0]))
            command = sandbox.wrap(command, folder, writable=writable) if sandbox else command
            return launcher.run(command, input, limits, folder, env)

        failures = []
        names = language.sources or [f"main.{language.extensions[0].lstrip('.')}"]
        for values["source"], values["standard"] in product(names, language.standards or [""]):
            (folder / values["source"]).write_bytes(re.sub(language.remove, "", source).encode())
            built = run(language.compile, b"", COMPILING, True) if language.compile else None
            if built is None or built.succeeded:
                break
            if built.limit:
                raise CompileError(built)
            failures.append(built)
        else:
            # The fewest complaints come from the reading that the student meant.
            raise CompileError(min(failures, key=lambda failure: len(failure.stderr)))
        values["main_class"] = _main_class(folder, source)
        yield Program(lambda input: run(language.run, input, limits), limits, source)


def _main_class(folder: Path, source: str) -> str:
    """The Java class to start, with its package: the public one, of those with a `main`."""

    def unlikeliness(file: Path) -> tuple[bool, ...]:
        # How a class file spells the method's name and its parameters.
        has_name, has_parameters = (
            mark in file.read_bytes() for mark in (b"\x01\x00\x04main", b"([Ljava/lang/String;)V")
        )
        is_public = re.search(rf"\bpublic\s+(final\s+)?class\s+{re.escape(file.stem)}\b", source)
        return not has_name, not has_parameters, not is_public, file.stem != "Main"

    files = [file for file in sorted(folder.rglob("*.class")) if not file.is_symlink()]
    best = min(files, key=unlikeliness, default=None)
    return ".".join(best.relative_to(folder).with_suffix("").parts) if best else "Main"


def check_toolchain(language: Language, settings: Settings, secrets: Sequence[Path]) -> None:
    """Raises MissingTool unless a program that does nothing builds and runs."""
    if language.empty_program is None:
        return
    try:
        with compiled(language.empty_program, language, settings, secrets) as program:
            outcome = program.run(b"")
    except CompileError as error:
        outcome = error.outcome
    if not outcome.succeeded:
        said = (outcome.stderr + outcome.stdout).decode(errors="replace").strip()[:300]
        why = f"over the {outcome.limit} limit" if outcome.limit else said
        raise MissingTool(f"even an empty {language.name} program fails here: {why}")


@contextmanager
def command(words: list[str], settings: Settings) -> Iterator[Program]:
    """The caller's own command, in the caller's folder and environment: limits only."""
    if not shutil.which(words[0]):
        raise MissingTool(f"{words[0]} is not installed")
    limits = Limits(settings.time_limit, settings.memory_limit << 20)
    with Launcher() as launcher:
        yield Program(
            lambda input: launcher.run(words, input, limits, Path.cwd(), os.environ), limits
        )


def function(solve: Callable[[str], str], settings: Settings, python: Language) -> Program:
    """Runs in this process, where only time can be limited."""
    limits = Limits(settings.time_limit * python.time_factor, settings.memory_limit << 20)

    def run(input: bytes) -> Outcome:
        started = time.process_time()
        try:
            with _deadline(limits.wall):
                output = solve(input.decode(errors="replace"))
            if not isinstance(output, str):
                raise TypeError(f"the function returned {type(output).__name__}, not str")
        except _Late:
            return Outcome(b"", limit="time")
        except (Exception, SystemExit):
            return Outcome(b"", traceback.format_exc(limit=-1).encode(errors="replace"), status=1)
        is_slow, is_long = time.process_time() - started > limits.cpu, len(output) > OUTPUT_BYTES
        limit = "output" if is_long else "time" if is_slow else None
        return Outcome(output[:OUTPUT_BYTES].encode(errors="backslashreplace"), limit=limit)

    return Program(run, limits)


class _Late(BaseException):
    """Not an Exception, which the function might catch."""


@contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def ring(*_: object) -> None:
        raise _Late

    handler, timer = (
        signal.signal(signal.SIGALRM, ring),
        signal.setitimer(signal.ITIMER_REAL, seconds),
    )
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
