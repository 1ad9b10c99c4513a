"""The commands that work on one exercise: `validate`, `cases`, `verify` and `check`."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from pathlib import PurePosixPath

from suavez._printable import printable
from suavez.grading._classroom.check import check
from suavez.grading._classroom.plan import Plan
from suavez.grading._errors import SetupError
from suavez.grading._exercises.catalog import Catalog
from suavez.grading._judging.verify import verify
from suavez.grading._options import from_options
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings


def refusal(arguments: Namespace, read: Callable[[], bytes]) -> str | None:
    """Why the input that `read` gives is not valid, or None if it is."""
    with Runner(from_options(Settings, arguments)) as runner:
        (exercise,) = Catalog(runner, [arguments.problem]).asked
        if not exercise.refusal:
            raise SetupError(f"{arguments.problem} has no validator")
        return exercise.refusal(read(), None)


def write_cases(arguments: Namespace) -> int:
    settings = from_options(Settings, arguments)
    with Runner(settings) as runner:
        (exercise,) = Catalog(runner, [arguments.problem]).asked
        if exercise.suite:
            raise SetupError(f"{arguments.problem} has pytest files, and no inputs to write")
        cases = exercise.cases()
    arguments.out.mkdir(parents=True, exist_ok=True)
    digits = max(2, len(str(len(cases))))
    for number, case in enumerate(cases, 1):
        name = PurePosixPath(case.name).name.removesuffix(".in")
        stem = f"{number:0{digits}}-{name}"
        (arguments.out / f"{stem}.in").write_bytes(case.input)
        (arguments.out / f"{stem}.ans").write_bytes(case.answer)
    _print(f"Wrote {len(cases)} cases of {exercise.name}, with seed {settings.seed}.")
    return 0


def verify_exercise(arguments: Namespace) -> int:
    plan = Plan(jobs=arguments.jobs)
    counts: Counter[str] = Counter()
    with Runner(from_options(Settings, arguments)) as runner:
        runner.remeasures_time_limits = True
        (exercise,) = Catalog(runner, [arguments.problem]).asked
        if reason := runner.check_sandbox():
            _print(f"note     {reason}, so programs are not isolated")
        with runner.pool(plan.jobs) as pool:
            for kind, text in verify(exercise, pool):
                counts[kind] += 1
                _print(f"{kind:8} {printable(text)}")
    _print(f"{counts['ok']} ok, {counts['FAILED']} failed, {counts['not run']} not run")
    return 1 if counts["FAILED"] else 0


def check_program(arguments: Namespace) -> int:
    plan = from_options(Plan, arguments)
    grade, text = check(arguments.file, plan.problems, from_options(Settings, arguments))
    _print(text)
    return 0 if grade.verdict == "AC" else 1


def _print(text: str) -> None:
    """Writes UTF-8 whatever the locale, and at once."""
    sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
    sys.stdout.flush()
