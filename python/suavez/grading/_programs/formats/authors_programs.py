"""Running the author's references, validators, generators, checkers and known mistakes."""

import shutil
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from suavez._core import decode_lossy
from suavez.grading._errors import CannotRun, ExerciseFault, MachineFault
from suavez.grading._folders.files import ExerciseFolder
from suavez.grading._folders.roles import source_at
from suavez.grading._memo import once
from suavez.grading._programs.spec import Case, CheckResult, Mistake
from suavez.grading._running import sandbox
from suavez.grading._running.building import build
from suavez.grading._running.building.built import BuiltProgram
from suavez.grading._running.building.recipes import CompileError
from suavez.grading._running.languages import Language
from suavez.grading._running.process import Limits, Outcome
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source

KATTIS_YES = 42
KATTIS_NO = 43
VALID_EXITS = 0, KATTIS_YES
"""How a validator may accept an input, where it need not keep to the Kattis format."""
_ANY_EXIT = range(256)
_MOST_MESSAGE_BYTES = 1000


class AuthorsProgram:
    """It is built on first use. Its failures are raised as ExerciseFault, and name its file."""

    def __init__(
        self,
        runner: Runner,
        folder: ExerciseFolder,
        path: Path,
        limits: Callable[[Language | None], Limits],
        read: Callable[[Runner, Path], Source] = source_at,
    ) -> None:
        self.name = folder.shown(path)
        self.program = once(lambda: self._build(lambda: read(runner, path)))
        self._runner = runner
        self._limits = limits

    def _build(self, source: Callable[[], Source]) -> BuiltProgram:
        try:
            return build(self._runner, source(), steady=False)
        except CompileError as error:
            complaint = error.outcome.complaint
            raise ExerciseFault(f"{self.name} does not compile: {complaint}") from None
        except (MachineFault, ValueError) as error:
            kind = type(error) if isinstance(error, ExerciseFault) else CannotRun
            raise kind(f"{self.name} cannot be run: {error}") from None

    def run(
        self, input: bytes, arguments: Sequence[str] = (), case_folder: Path | None = None
    ) -> Outcome:
        program = self.program()
        outcome = program.run(input, self._limits(program.language), arguments, case_folder)
        try:
            # A script goes on after a command has failed, and may then give a wrong verdict.
            sandbox.check_blameless(code="", errors=decode_lossy(outcome.stderr))
        except MachineFault as error:
            raise ExerciseFault(f"{self.name}: {error}") from None
        return outcome

    def output(self, input: bytes, *arguments: str) -> bytes:
        outcome = self.run(input, arguments)
        self.require_exit(outcome, [0], detail=" ".join(arguments))
        return outcome.stdout

    def require_exit(self, outcome: Outcome, statuses: Container[int], detail: str = "") -> None:
        """Raises unless it ended with one of those. `detail` says which run this was."""
        if outcome.limit or outcome.status not in statuses:
            this_run = f"{self.name} {detail}".rstrip()
            raise ExerciseFault(f"{this_run} {outcome.complaint}")

    def refusal(self, input: bytes, valid: Container[int], flags: Sequence[str] = ()) -> str | None:
        """Runs it as a validator. Any exit is an answer, since many refuse by an assertion."""
        outcome = self.run(input, flags)
        self.require_exit(outcome, _ANY_EXIT)
        return None if outcome.status in valid else f"{self.name} {outcome.complaint}"

    def check(self, case: Case, output: bytes, flags: Sequence[str] = ()) -> CheckResult:
        """Runs it as a Kattis output validator."""
        message = ""
        with self.case_folder(case, output) as folder:
            (folder / "feedback").mkdir()
            arguments = ["{case}/input", "{case}/answer", "{case}/feedback/", *flags]
            outcome = self.run(output, arguments, folder)
            self.require_exit(outcome, [KATTIS_YES, KATTIS_NO])
            message_file = folder / "feedback/teammessage.txt"
            if message_file.is_file():
                message = decode_lossy(message_file.read_bytes()[:_MOST_MESSAGE_BYTES]).strip()
        return CheckResult("AC" if outcome.status == KATTIS_YES else "WA", case.answer, message)

    @contextmanager
    def case_folder(self, case: Case, output: bytes) -> Iterator[Path]:
        """A temporary folder with the three files that a checker reads."""
        folder = self._runner.new_folder()
        try:
            (folder / "input").write_bytes(case.input)
            (folder / "answer").write_bytes(case.answer)
            (folder / "output").write_bytes(output)
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def as_mistake(self, name: str, explanation: str = "") -> Mistake:
        return Mistake(name, explanations=[explanation], ways=[lambda case: self.run(case.input)])
