"""One command under limits, and what is said when the machine is at fault."""

import sys
from contextlib import chdir
from dataclasses import replace

import pytest
from built import AMPLE
from tools import linux, unix

from suavez.grading._errors import MachineFault, Stopped
from suavez.grading._running.building.programs import Function
from suavez.grading._running.process import Outcome
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings

ECHOES = "import sys; print(end=input()); print('err', file=sys.stderr); exit(3)"


@pytest.fixture(scope="module")
def runner():
    with Runner(Settings()) as runner:
        yield runner


def run(runner, *command):
    folder = runner.new_folder()
    with chdir(folder):
        return runner.run_limited(command, input=b"in", limits=AMPLE)


def test_the_streams_and_the_status(runner):
    outcome = run(runner, sys.executable, "-c", ECHOES)
    assert (outcome.stdout, outcome.stderr, outcome.status) == (b"in", b"err\n", 3)


@unix
def test_death_by_a_signal_is_told_as_a_shell_tells_it(runner):
    assert run(runner, "sh", "-c", "kill -TERM $$").status == 128 + 15


@linux
def test_a_command_that_cannot_start(runner):
    outcome = run(runner, "./absent")
    assert outcome.status == 127
    assert outcome.stderr.startswith(b"cannot start ./absent")


@unix
def test_a_kill_that_no_limit_explains_is_the_machines_fault(runner):
    with pytest.raises(MachineFault, match="killed from outside"):
        run(runner, "sh", "-c", "kill -KILL $$")
    assert run(runner, "true").succeeded


def test_a_closed_runner_starts_nothing():
    with Runner(Settings()) as runner:
        pass
    with pytest.raises(Stopped):
        run(runner, "true")


@pytest.mark.parametrize(
    ("outcome", "complaint"),
    [
        (Outcome(b"", limit="time"), "went over the time limit"),
        (Outcome(b"only\noutput", status=2), "exited 2: only output"),
        (Outcome(b"output", stderr=b"Error\n\tat A.main\n", status=1), "exited 1: Error"),
        (Outcome(b"a" + b"b" * 400, status=1), "exited 1: ..." + "b" * 400),
    ],
    ids=["a limit", "no errors", "a stack of calls", "long"],
)
def test_a_complaint_is_one_short_line(outcome, complaint):
    assert outcome.complaint == complaint


@pytest.mark.parametrize(
    ("limits", "passed"), [(replace(AMPLE, output=2), "output"), (replace(AMPLE, cpu=0), "time")]
)
def test_a_function_that_returns_is_still_held_to_its_limits(runner, limits, passed):
    program = Function(lambda text: str(sum(range(10**6))), runner.languages[".py"])
    assert program.run(b"", limits).limit == passed
