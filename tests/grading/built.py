"""Programs built straight from their text, and run with no exercise or with the smallest."""

from contextlib import contextmanager

from tools import as_bytes, judge, make_class, need

from suavez.grading._running.building import build
from suavez.grading._running.process import Limits
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import Source, extension
from suavez.grading._settings import Settings

AMPLE = Limits(cpu=10, memory=256 << 20)


def source_from(runner, name, text):
    need(name)
    return Source(runner.languages[extension(name)], {name: as_bytes(text)})


@contextmanager
def built(name, text, **settings):
    with Runner(Settings(**settings)) as runner:
        yield build(runner, source_from(runner, name, text))


def run_once(name, text, input=b"", limits=AMPLE):
    with built(name, text) as program:
        return program.run(input, limits)


def grade_one_case(folder, name, text, **settings):
    """Like the fixture `grade_sum`, but with one case, so that a limit runs out only once."""
    need(name)
    make_class(folder, {name: text, "soma/1.in": "1 2\n", "soma/1.ans": "3\n"})
    return judge(folder / "soma", folder / name, **settings)


def assert_adds(program):
    outcome = program.run(b"20 5\n", AMPLE)
    assert outcome.succeeded, outcome.complaint
    assert outcome.stdout.strip() == b"25"
