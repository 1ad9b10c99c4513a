"""The commands that work on one exercise: `validate`, `cases`, `verify` and `check`."""

import re
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from suavez._printable import printable
from suavez.grading._classroom.check import check
from suavez.grading._classroom.plan import Plan
from suavez.grading._errors import SetupError
from suavez.grading._exercises.catalog import Catalog
from suavez.grading._exercises.exercise import Exercise
from suavez.grading._judging.verify import verify
from suavez.grading._options import from_options
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings


@contextmanager
def _opened(arguments: Namespace, *, fresh: bool = False) -> Iterator[tuple[Runner, Exercise]]:
    with Runner(from_options(Settings, arguments)) as runner:
        runner.measures_anew = fresh
        yield runner, Catalog(runner, [arguments.problem]).asked[0]


def refusal(arguments: Namespace, read: Callable[[], bytes]) -> str | None:
    with _opened(arguments) as (_, exercise):
        if not exercise.refusal:
            raise SetupError(f"{arguments.problem} has no validator")
        return exercise.refusal(read(), None)


def _cases(arguments: Namespace) -> int:
    with _opened(arguments) as (_, exercise):
        cases = exercise.cases()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for number, case in enumerate(cases, 1):
        name = f"{number:0{max(2, len(str(len(cases))))}}-{re.sub('.*/', '', case.name)}"
        for suffix, text in (".in", case.input), (".ans", case.answer):
            Path(arguments.out, name.removesuffix(".in") + suffix).write_bytes(text)
    _print(f"Wrote {len(cases)} cases of {exercise.name}, with seed {arguments.seed}.")
    return 0


def _verify(arguments: Namespace) -> int:
    counts: Counter[str] = Counter()
    jobs = Plan(jobs=arguments.jobs).jobs
    with _opened(arguments, fresh=True) as (runner, exercise), runner.pool(jobs) as pool:
        if reason := runner.check_sandbox():
            _print(f"note     {reason}, so programs are not isolated")
        for kind, text in verify(exercise, pool):
            counts[kind] += 1
            _print(f"{kind:8} {printable(text)}")
    _print(f"{counts['ok']} ok, {counts['FAILED']} failed, {counts['not run']} not run")
    return int(counts["FAILED"] > 0)


def _check(arguments: Namespace) -> int:
    grade, text = check(
        arguments.file, from_options(Plan, arguments).problems, from_options(Settings, arguments)
    )
    _print(text)
    return int(grade.verdict != "AC")


def _print(text: str) -> None:
    sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
    sys.stdout.flush()


COMMANDS = {"cases": _cases, "verify": _verify, "check": _check}
