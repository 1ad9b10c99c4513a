"""Under a cap on memory, absurd input is refused and large input raises MemoryError."""

import os
import sys
from pathlib import Path

import pytest
from support import run_command, run_python

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS and /dev/zero"),
]
GIB = 1 << 30


def cap_memory():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (4 * GIB, 4 * GIB))


@pytest.mark.parametrize("options", [[], ["--encoding=utf-16"]], ids=repr)
def test_endless_input(options):
    with Path("/dev/zero").open("rb") as endless:
        result = run_command("solve", "lifeboat", *options, stdin=endless, preexec_fn=cap_memory)
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"past the limit of 1 GiB" in result.stderr


@pytest.mark.parametrize("problem", ["sbc", "clinic_queue"])
@pytest.mark.parametrize("count", [2**32 - 1, 2**62, 10**40])
def test_an_absurd_count(problem, count):
    rest = {"sbc": "\nraio\n2 10\n", "clinic_queue": " 10/10/2018\n1 01/01/1990\n"}[problem]
    result = run_command("solve", problem, input=f"{count}{rest}".encode(), preexec_fn=cap_memory)
    assert (result.returncode, result.stdout) == (1, b"")
    assert result.stderr.startswith(b"suavez: <stdin>: line 1: ")


@pytest.mark.parametrize(
    ("births", "error"),
    [
        ("np.broadcast_to(np.datetime64('1990-01-01'), 2**32)", "InputError: 4294967296 rows"),
        ("itertools.repeat('01/01/1990', 2**40)", "past the limit of 4294967295"),
        ("np.broadcast_to(np.datetime64('1990-01-01'), 2**31)", "MemoryError"),
    ],
)
def test_a_column_too_long(births, error):
    script = (
        f"import itertools, numpy as np, suavez; suavez.clinic_queue.ranks('1/1/2000', {births})"
    )
    assert error in run_python("-c", script, text=True, preexec_fn=cap_memory).stderr


@pytest.mark.parametrize(("subjects", "count"), [("records", 19), ("queues", 27)])
def test_a_call_short_of_memory_raises_and_changes_nothing(subjects, count):
    env = os.environ | {
        # Large blocks go back to the system when freed, or they would serve a call despite the cap.
        "MALLOC_MMAP_THRESHOLD_": "65536",
        "MALLOC_ARENA_MAX": "1",
        # The script forks, which is safe only with one thread.
        "OPENBLAS_NUM_THREADS": "1",
    }
    script = Path(__file__).with_name("short_of_memory.py")
    result = run_python(script, subjects, text=True, env=env)
    assert (result.returncode, result.stdout, result.stderr) == (0, f"{count} calls\n", "")
