"""An exercise's own programs: references, validators, generators and checkers."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from suavez._core import decode_lossy
from suavez._optional import needs
from suavez.grading._errors import ExerciseFault, MachineFault
from suavez.grading._exercises.exercise import Case, Ruling
from suavez.grading._memo import once
from suavez.grading._running.building import CompileError, build
from suavez.grading._running.languages import SCRIPTS, Language
from suavez.grading._running.process import Limits, Outcome
from suavez.grading._running.programs import Program
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source, is_source, programs_in, source_of

VALID_EXITS = 0, 42
"""A validator's, where it need not keep to Kattis's 42."""


class CannotRun(ExerciseFault):
    """Its language is not known, or not installed here."""


class Helper:
    """Built on first use. Its failures are the exercise's, and name its file."""

    def __init__(
        self,
        runner: Runner,
        name: str,
        source: Callable[[], Source],
        limits: Callable[[Language | None], Limits],
    ) -> None:
        self.name, self._runner, self._limits = name, runner, limits
        self.program = once(lambda: self._build(source))

    def _build(self, source: Callable[[], Source]) -> Program:
        try:
            return build(self._runner, source())
        except CompileError as error:
            raise ExerciseFault(
                f"{self.name} does not compile: {error.outcome.complaint}"
            ) from None
        except (MachineFault, ValueError) as error:
            kind = type(error) if isinstance(error, ExerciseFault) else CannotRun
            raise kind(f"{self.name} cannot be run: {error}") from None

    def run(self, input: bytes, arguments: Sequence[str] = (), case: Path | None = None) -> Outcome:
        program = self.program()
        return program.run(input, self._limits(program.language), arguments, case)

    def output(self, input: bytes, *arguments: str) -> bytes:
        return self.expect(self.run(input, arguments), [0], " ".join(arguments)).stdout

    def expect(self, outcome: Outcome, statuses: Container[int], called: str = "") -> Outcome:
        if outcome.limit or outcome.status not in statuses:
            raise ExerciseFault(f"{self.name} {called}".rstrip() + f" {outcome.complaint}")
        return outcome

    def refusal(self, input: bytes, valid: Container[int], flags: Sequence[str] = ()) -> str | None:
        """As a validator. Any exit is its answer, since many refuse by failing an assertion."""
        outcome = self.expect(self.run(input, flags), range(256))
        return None if outcome.status in valid else f"{self.name} {outcome.complaint}"

    def ruling(self, case: Case, output: bytes, flags: Sequence[str] = ()) -> Ruling:
        """As a Kattis output validator."""
        with self.case_folder(case, output) as folder:
            (folder / "feedback").mkdir()
            paths = "{case}/input", "{case}/answer", "{case}/feedback/"
            outcome = self.expect(self.run(output, [*paths, *flags], folder), [42, 43])
            said = folder / "feedback/teammessage.txt"
            message = decode_lossy(said.read_bytes()[:1000]).strip() if said.is_file() else ""
        return Ruling("AC" if outcome.status == 42 else "WA", case.answer, message)

    @contextmanager
    def case_folder(self, case: Case, output: bytes) -> Iterator[Path]:
        folder = self._runner.new_folder()
        try:
            for name, data in ("input", case.input), ("answer", case.answer), ("output", output):
                (folder / name).write_bytes(data)
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def source_at(
    runner: Runner, path: Path, edit: Callable[[bytes], bytes] = lambda data: data
) -> Source:
    """The program that is this file, with what it imports from beside it, or this folder."""
    languages = runner.languages
    if path.suffix == ".ctd":
        script = _converted(runner, path.name, edit(path.read_bytes()))
        return Source(languages[".py"], {"main.py": script})
    if path.is_file():
        if is_source(path.name, languages):
            source = source_of(path, languages, with_neighbours=True)
            return Source(source.language, {n: edit(data) for n, data in source.files.items()})
        if (data := edit(path.read_bytes())).startswith(b"#!/bin/"):
            return Source(SCRIPTS, {"run": data})
        raise ValueError(f"no language has the extension {path.suffix}; see --languages")
    below = sorted(file for file in path.rglob("*") if file.is_file())
    files = {file.relative_to(path).as_posix(): edit(file.read_bytes()) for file in below}
    if files.keys() & {"build", "run"}:
        return Source(SCRIPTS, files)
    return _started(files, runner)


def _started(files: Mapping[str, bytes], runner: Runner) -> Source:
    sources = {name: data for name, data in files.items() if is_source(name, runner.languages)}
    found = programs_in(sources, runner.languages)
    if not found:
        raise ValueError("none of its files is in a known language; see --languages")
    best = min(found, key=lambda f: (Path(f.paths[0]).stem.strip("_") != "main", f.is_part))
    return Source(best.source.language, {best.paths[0]: b""} | dict(files))


def _converted(runner: Runner, name: str, script: bytes) -> bytes:
    """A checktestdata script as a Python program that needs no package."""
    try:
        with needs("grading"):
            import checktestdata  # noqa: F401
    except ModuleNotFoundError as error:
        raise ValueError(error) from None
    (file := runner.new_folder() / name).write_bytes(script)
    made = file.with_suffix(".py")
    command = [sys.executable, "-P", "-m", "checktestdata", "--convert", str(made), str(file)]
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        raise ExerciseFault(f"checktestdata says {done.stderr.decode(errors='replace').strip()}")
    return made.read_bytes()


def first_comment(source: bytes) -> str:
    """The first comment that is meant for people: a docstring, a block or a run of lines."""
    text = re.sub(r"(?m)\A#!.*|^#.*coding[:=].*", "", decode_lossy(source))
    directive = r"include\s*[<\"]|(?:define|pragma|ifn?def|endif|undef)\b|!?\["
    line = rf"(?://|\#(?!{directive})).*"
    forms = [
        r'^[ \t]*(?P<quotes>"{3}|\'{3})(?P<docstring>[\s\S]*?)(?P=quotes)',
        r"/\*(?P<block>[\s\S]*?)\*/",
        rf"(?P<lines>(?:^[ \t]*{line}\n?)+)",
    ]
    if not (found := re.search("|".join(forms), text, re.M)):
        return ""
    return " ".join(re.sub(r"(?m)^[ \t]*[#/*]+", "", found[found.lastgroup or 0]).split())
