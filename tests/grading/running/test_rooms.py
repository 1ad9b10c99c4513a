"""Runs take turns in one sandbox, and Python programs run in copies of its launcher."""

import subprocess
import sys
from dataclasses import replace

import pytest
from built import AMPLE, built, run_once, source_from
from tools import PRINT, READ, in_c, linux, need_bubblewrap

from suavez.grading._running.building import build
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings

pytestmark = linux

_OPENING = "import ctypes, os, resource, socket\nlibc = ctypes.CDLL(None)\n"
_LEFTOVERS = {
    "a file": ("open('note', 'w')", "os.path.exists('note')"),
    "a temporary file": ("open('/tmp/note', 'w')", "os.path.exists('/tmp/note')"),
    "shared memory": ("open('/dev/shm/note', 'w')", "os.path.exists('/dev/shm/note')"),
    "a locked folder": (
        "os.makedirs('/tmp/a/b'); os.chmod('/tmp/a', 0)",
        "os.path.exists('/tmp/a')",
    ),
    "a folder's mode": ("os.chmod('/tmp', 0o711)", "os.stat('/tmp').st_mode & 0o777 == 0o711"),
    "a folder's date": ("os.utime('/tmp', (7, 7))", "os.stat('/tmp').st_mtime == 7"),
    "its own source": ("os.chmod('main.py', 0o700)", "os.stat('main.py').st_mode & 0o77 == 0"),
    "a segment": ("libc.shmget(7, 1, 0o1600)", "libc.shmget(7, 1, 0) >= 0"),
    "a queue": ("libc.mq_open(b'/q', 0o102, 0o600, None)", "libc.mq_open(b'/q', 0) >= 0"),
    "the launcher's priority": ("os.setpriority(0, 1, 19)", "os.getpriority(0, 1) == 19"),
    "the launcher's limits": (
        "resource.prlimit(1, resource.RLIMIT_NOFILE, (77, 77))",
        "resource.prlimit(1, resource.RLIMIT_NOFILE) == (77, 77)",
    ),
}


@pytest.mark.parametrize(("leave", "is_seen"), _LEFTOVERS.values(), ids=_LEFTOVERS)
def test_no_case_sees_what_another_left(leave, is_seen):
    need_bubblewrap()
    with built("a.py", f"{_OPENING}print({is_seen})\n{leave}\nprint({is_seen})") as program:
        for _ in range(2):
            assert program.run(b"", AMPLE).stdout.split() == [b"False", b"True"]


def test_programs_share_a_sandbox_but_never_see_each_other():
    need_bubblewrap()
    looks = """import glob, os
open('/tmp/scratch', 'w').close()
print(os.getpid())
for name in glob.glob('/given/*') + glob.glob('*'):
    print(open(name).read()[-3:])
#"""
    with Runner(Settings()) as runner:
        programs = [
            build(runner, source_from(runner, "a.py", looks + end)) for end in ("one", "two")
        ]
        first, second = (program.run(b"", AMPLE).stdout.split() for program in programs)
    assert first == [b"2", b"one", b"one"]
    assert second == [b"3", b"two", b"two"]


def test_a_program_can_neither_end_nor_open_its_launcher():
    need_bubblewrap()
    source = """import os
for number in 2, 9, 15, 19:
    os.kill(1, number)
for name in '/proc/1/mem', '/proc/1/fd/1':
    try:
        open(name, 'rb')
    except PermissionError:
        print('refused')
print(len(os.listdir('/proc/self/fd')))"""
    assert run_once("a.py", source).stdout.split() == [b"refused", b"refused", b"4"]


_HABITS = {
    "names": "print(__name__, __file__[-8:], __spec__, __builtins__, __doc__)",
    "an exit with words": "exit('bad')",
    "a large status": "raise SystemExit(258)",
    "an open file": "out = open(1, 'w')\nout.write('late')",
    "a wrapped stream": "import io, sys\nprint(1, file=io.TextIOWrapper(sys.stdout.buffer))",
    "a closed stream": "import sys\nprint(1)\nsys.stdout.close()",
    "a last word": "import atexit\natexit.register(print, 'bye')",
    "a thread": "import threading\nthreading.Timer(0.02, print, ['late']).start()",
    "depth": "def f(n):\n try: return f(n + 1)\n except RecursionError: return n\nprint(f(0))",
    "an error": "def f():\n    return 1 / 0\nf()",
    "chance": "import sys\nprint(input(), sys.stdin.buffer.seekable(), list({'a', 'b', 'c'}))",
}


@pytest.mark.parametrize("source", _HABITS.values(), ids=_HABITS)
def test_a_copy_of_the_launcher_does_what_python_does(tmp_path, source):
    (tmp_path / "main.py").write_text(source)
    (tmp_path / "input").write_bytes("olá\r\n".encode())
    with (tmp_path / "input").open() as input:
        plain = subprocess.run(
            [sys.executable, "main.py"],
            stdin=input,
            capture_output=True,
            cwd=tmp_path,
            env={"LANG": "C.UTF-8", "PYTHONHASHSEED": "0"},
        )
    ours = run_once("a.py", source, input="olá\r\n".encode())
    errors = plain.stderr.replace(f"{tmp_path}/".encode(), b"")
    assert (ours.status, ours.stdout, ours.stderr) == (plain.returncode, plain.stdout, errors)


def test_each_case_of_a_python_program_starts_afresh():
    source = "import json, random\nprint(hasattr(json, 'seen'), random.random())\njson.seen = 1"
    with built("a.py", source) as program:
        first, second = (program.run(b"", AMPLE).stdout.split() for _ in range(2))
    assert first[0] == second[0] == b"False"
    assert first[1] != second[1]


@pytest.mark.slow
def test_the_launchers_size_does_not_count_against_a_program():
    outcome = run_once("a.c", in_c(READ + PRINT), b"1 2", replace(AMPLE, memory=4 << 20))
    assert outcome.succeeded
