"""The commands that work on one exercise: `validate`, `cases`, `handout`, `verify` and `check`."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from suavez._files import replace_files
from suavez._printable import printable
from suavez.grading._catalog import Catalog
from suavez.grading._classroom.check import check
from suavez.grading._classroom.plan import Plan
from suavez.grading._errors import ExerciseFault, SetupError
from suavez.grading._exercise import Exercise, Remark
from suavez.grading._options import from_options
from suavez.grading._running.pool import Pool
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings


def refusal(arguments: Namespace, read: Callable[[], bytes]) -> str | None:
    """Why the input that `read` gives is not valid, or None if it is."""
    with Runner(from_options(Settings, arguments)) as runner:
        (exercise,) = Catalog(runner, [arguments.problem]).asked
        validator = exercise.validator()
        if not validator:
            raise SetupError(f"{arguments.problem} has no validator")
        return validator(read())


def write_cases(arguments: Namespace) -> int:
    settings = from_options(Settings, arguments)
    with Runner(settings) as runner:
        (exercise,) = Catalog(runner, [arguments.problem]).asked
        count = exercise.write_cases(arguments.out)
    _print(f"Wrote {count} cases of {exercise.name}, with seed {settings.seed}.")
    return 0


def write_handout(arguments: Namespace) -> int:
    out: Path = arguments.out
    # Whatever is there might be handed out too, such as a test that has since been hidden.
    if out.exists() and any(out.iterdir()):
        raise SetupError(f"{out}: it is not empty; give a new folder")
    with Runner(from_options(Settings, arguments)) as runner:
        (exercise,) = Catalog(runner, [arguments.problem]).asked
        files = exercise.handout()
    replace_files({out / name: content for name, content in files.items()})
    _print(
        "\n".join([f"Wrote these to {out}:", *(f"  {printable(name)}" for name in sorted(files))])
    )
    for warning in exercise.warnings:
        _print(f"note: {printable(warning)}")
    return 0


def verify_exercise(arguments: Namespace) -> int:
    plan = Plan(jobs=arguments.jobs)
    counts: Counter[str] = Counter()
    with Runner(from_options(Settings, arguments)) as runner:
        (exercise,) = Catalog(runner, [arguments.problem]).asked
        if reason := runner.check_sandbox():
            _print(f"note     {reason}, so programs are not isolated")
        with runner.pool(plan.jobs) as pool:
            for kind, text in _remarks(exercise, pool):
                counts[kind] += 1
                _print(f"{kind:8} {printable(text)}")
    _print(f"{counts['ok']} ok, {counts['FAILED']} failed, {counts['not run']} not run")
    return 1 if counts["FAILED"] else 0


def _remarks(exercise: Exercise, pool: Pool) -> Iterator[Remark]:
    yield from (Remark("note", warning) for warning in exercise.warnings)
    try:
        yield from exercise.verify(pool)
    except ExerciseFault as error:
        yield Remark("FAILED", str(error))


def check_program(arguments: Namespace) -> int:
    plan = from_options(Plan, arguments)
    grade, text = check(arguments.file, plan.problems, from_options(Settings, arguments))
    _print(text)
    return 0 if grade.verdict == "AC" else 1


def _print(text: str) -> None:
    """Writes UTF-8 whatever the locale, and at once."""
    sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
    sys.stdout.flush()
