"""What an isolated program cannot do, under bubblewrap and under each ABI of Landlock.

It is aimed only at files, processes and loopback sockets that the tests make. `.ci/run` runs these
as a second user too.
"""

import os
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from built import AMPLE, built, grade_one_case, run_once
from shapes import RIGHT, graded, half_that, result
from tools import (
    AC,
    ERROR,
    PAIRS,
    PRINT,
    READ,
    SUM,
    in_c,
    is_running,
    linux,
    make_class,
    need,
    run_main,
    verdicts,
)

import suavez
from suavez.grading._running import sandbox
from suavez.grading._running.sandbox import bubblewrap, landlock
from suavez.grading._running.sandbox.bubblewrap import BubblewrapRoom
from suavez.grading._running.sandbox.landlock import LandlockRoom
from suavez.grading._running.sandbox.trial import why_unfit

pytestmark = linux
slow = pytest.mark.slow
SOLUTIONS = Path(__file__).parents[1] / "solutions"


def use(monkeypatch, name):
    kind = BubblewrapRoom if name == "bubblewrap" else LandlockRoom
    monkeypatch.setattr(sandbox, "WAYS", [kind])
    if reason := sandbox.why_no_sandbox():
        pytest.skip(reason)
    if name[-1].isdigit():  # this kernel then acts as an older one
        abi = min(int(name[-1]), landlock.version())
        monkeypatch.setattr(landlock, "version", lambda: abi)


@pytest.fixture(params=["bubblewrap", "Landlock"])
def each_way(request, monkeypatch):
    use(monkeypatch, request.param)


@pytest.fixture(params=["bubblewrap", "Landlock", "Landlock 1", "Landlock 4"])
def each_kernel(request, monkeypatch):
    use(monkeypatch, request.param)


OPENING = """import ctypes, fcntl, os, resource, signal, socket, subprocess
libc = ctypes.CDLL(None)
def call(result):
    if result < 0:
        raise OSError
"""


def managed(attempts, setup=""):
    """Those of the statements that a program gets through."""
    source = OPENING + setup
    for attempt in attempts:
        source += f"\ntry:\n    {attempt}\n    print({attempt!r})\nexcept OSError:\n    pass"
    outcome = run_once("a.py", source)
    assert outcome.succeeded, outcome.complaint
    return outcome.stdout.decode().splitlines()


def state_of(folder):
    return {
        path: (path.is_file() and path.read_text(), path.stat().st_mode, path.stat().st_ctime_ns)
        for path in [folder, *folder.rglob("*")]
    }


@pytest.mark.usefixtures("each_kernel")
def test_it_can_neither_read_nor_change_the_teachers_files(tmp_path):
    make_class(tmp_path, {"answers": "42", "folder/notes": ""})
    before = state_of(tmp_path)
    setup = f"top = {str(tmp_path)!r}\nfile = top + '/answers'"
    refused = [
        "open(file)",
        "os.listdir(top)",
        "open(file, 'a')",
        "open(top + '/planted', 'w')",
        "os.remove(file)",
        "os.rename(file, 'mine')",
        "os.link(file, 'linked')",
        "os.symlink(file, 'pointer'); open('pointer')",
        "open('/proc/self/root' + file)",
        "os.mkdir(top + '/new')",
        "os.truncate(file, 0)",
        "os.open(file, os.O_RDONLY | os.O_TRUNC)",
        f"open({suavez.__file__!r})",
        f"open({pytest.__file__!r})",
    ]
    allowed = ["open('own', 'w')", "open(os.__file__)", "open('/dev/stdin')"]
    assert managed(refused + allowed, setup) == allowed
    # Under Landlock these seem to succeed.
    changes = "chmod(file, 0)", "utime(file, (7, 7))", "chown(file, -1, os.getgid())"
    managed([f"os.{change}" for change in (*changes, "setxattr(file, 'user.a', b'')")], setup)
    assert state_of(tmp_path) == before


@pytest.mark.usefixtures("each_kernel")
def test_it_cannot_change_a_file_that_it_may_read(tmp_path):
    """The teacher's toolchain is often the teacher's own."""
    tool = make_class(
        tmp_path / "tool", {"bin/run": f'#!/bin/sh\nexec {sys._base_executable} "$@"'}
    )
    (tool / "bin/run").chmod(0o755)
    names = "lib/data", "class/answer", "lib/python3.11/site-packages/answer"
    make_class(tool, dict.fromkeys(names, "text"))
    (tool / "lib/link").symlink_to(tool / "class")
    before = state_of(tool)
    source = f"""import os
top = {str(tool)!r}
for name in {(*names, "lib/link/answer")}:
    try:
        file = open(f"{{top}}/{{name}}")
        print(name)
        os.fchmod(file.fileno(), 0)
        os.open(file.name, os.O_RDONLY | os.O_TRUNC)
    except OSError:
        pass"""
    table = f"[own]\nextensions = ['.own']\nrun = ['{tool}/bin/run', '{{source}}']"
    languages = make_class(tmp_path, {"languages.toml": table}) / "languages.toml"
    with built("a.own", source, languages=languages, extra_cases=tool / "class") as program:
        assert program.run(b"", AMPLE).stdout == b"lib/data\n"
    assert state_of(tool) == before


@pytest.mark.usefixtures("each_kernel")
def test_it_has_no_network(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("s") / "s")
    name = f"\0{uuid.uuid4()}"
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as by_path,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as by_name,
    ):
        udp.bind(("127.0.0.1", 0))
        by_path.bind(path)
        by_name.bind(name)
        pair = "socket.socketpair(type=socket.SOCK_DGRAM)[0]"
        managed(
            [
                f"socket.create_connection({tcp.getsockname()})",
                f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'a', {udp.getsockname()})",
                f"{pair}.sendto(b'a', {path!r})",
                f"{pair}.sendto(b'a', {name!r})",
            ]
        )
        for listener in tcp, udp, by_path, by_name:
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                listener.accept() if listener is tcp else listener.recv(1)


@pytest.mark.usefixtures("each_kernel")
def test_it_can_neither_signal_nor_trace_nor_see_another_process():
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as other:
        try:
            refused = [
                "os.kill(other, 9)",
                "os.killpg(other, 9)",
                "call(libc.tgkill(other, other, 9))",
                "call(libc.sigqueue(other, 9, 0))",
                # pidfd_send_signal and pidfd_open, which conda's Python lacks.
                "call(libc.syscall(424, libc.syscall(434, other, 0), 9, None, 0))",
                "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, other)",
                "call(libc.ptrace(16, other, 0, 0))",
                "resource.prlimit(other, resource.RLIMIT_CPU, (0, 0))",
                "os.setpriority(os.PRIO_PROCESS, other, 19)",
                "os.sched_setaffinity(other, os.sched_getaffinity(0))",
                "open(f'/proc/{other}/cmdline')",
                "open(f'/proc/{os.getppid()}/mem')",
            ]
            allowed = ["os.kill(os.getpid(), 0)", "open('/proc/self/maps')"]
            assert managed(refused + allowed, f"other = {other.pid}") == allowed
            assert other.poll() is None
        finally:
            other.kill()


@pytest.mark.usefixtures("each_kernel")
def test_it_has_no_privilege_and_cannot_end_its_launcher():
    source = """import os
try:
    os.kill(os.getppid(), 9)
except OSError:
    pass
print(*[line.split()[1] for line in open('/proc/self/status') if line.startswith('CapPrm')])
print(len(os.listdir('/proc/self/fd')))"""
    for ending in "", "\nclass Unforked: pass":
        assert run_once("a.py", source + ending).stdout.split() == [b"0" * 16, b"4"]


@slow
@pytest.mark.usefixtures("each_kernel")
def test_it_leaves_nothing_running():
    name = uuid.uuid4().hex[:15]
    hops = f'prctl(15, "{name}"); for (a = 0; a < 20000 && !fork(); a++) setsid();'
    assert run_once("a.c", in_c(hops)).succeeded
    assert not is_running(name)


@pytest.mark.usefixtures("each_way")
def test_no_case_finds_what_another_left():
    source = """import os, tempfile
for folder in '.', tempfile.gettempdir(), os.path.expanduser('~'):
    print(os.path.exists(f'{folder}/note'))
for folder in '.', tempfile.gettempdir():
    os.mkdir(f'{folder}/note', 0o300)
    open(f'{folder}/note/inner', 'w')"""
    with built("a.py", source) as program:
        for _ in range(2):
            outcome = program.run(b"", AMPLE)
            assert (outcome.succeeded, outcome.stdout.split()) == (True, [b"False"] * 3)


@pytest.mark.usefixtures("each_way")
@pytest.mark.parametrize("temporary", [None, "/dev/shm"], ids=["on disk", "in memory"])
def test_nor_can_it_keep_a_secret_input_for_a_later_case(monkeypatch, temporary):
    monkeypatch.setattr("tempfile.tempdir", temporary)
    source = """#?
import contextlib, mmap
for name in 'main.py', '../launcher-errors', '../streams/launcher-errors':
    with contextlib.suppress(OSError), open(name, 'r+b', buffering=0) as file:
        print(file.read(2))
        if name != 'main.py':
            file.write(b'#!')
            continue
        with mmap.mmap(file.fileno(), 2) as memory:
            memory[1] = memory[0]"""
    with built("a.py", source) as program:
        for _ in range(2):
            assert program.run(b"", AMPLE).stdout == b"b'#?'\n"


@slow
@pytest.mark.usefixtures("each_way")
def test_the_compiler_is_isolated_too(tmp_path):
    (tmp_path / "classmate.c").write_text(in_c(READ + PRINT))
    assert grade_one_case(tmp_path, "a.c", f'#include "{tmp_path}/classmate.c"').verdict == "CE"


@slow
@pytest.mark.usefixtures("each_way")
@pytest.mark.parametrize("extension", [".c", ".cpp", ".py", ".java", ".js", ".rs"])
def test_each_language_works(tmp_path, extension):
    file = SOLUTIONS / f"sbc/right{extension}"
    need(file)
    sample = {"e/1.in": "1\nraio\n2 3\n", "e/1.ans": suavez.sbc.solve("1\nraio\n2 3\n")}
    suavez.grading.judge(make_class(tmp_path, sample) / "e", file).assert_accepted()


SAME = {
    "aborts.c": (in_c("abort();", "#include <stdlib.h>"), "signal SIGABRT"),
    "overflows.c": (in_c('int v[2] = {0}; a = 2; printf("%d", v[a]);'), "outside an array"),
    "imports.py": (f"try:\n    import pytest\nexcept ImportError:\n    {SUM}", "Accepted"),
    "guesses.py": (f"import mimetypes\nmimetypes.guess_type('a.b')\n{SUM}", "Accepted"),
    "copies.py": (f"import shutil\nshutil.copy2(__file__, 'b')\n{SUM}", "Accepted"),
    "awaits.py": (f"import asyncio\nasyncio.run(asyncio.sleep(0))\n{SUM}", "Accepted"),
    "starts.py": ("import subprocess\nsubprocess.run(['echo', '3'])", "Accepted"),
    "comments.py": ("print(4)  # no multiprocessing", "Wrong answer"),
    "opens.py": ("open('entrada.txt')", "tries to open a file"),
}


@slow
@pytest.mark.usefixtures("each_kernel")
@pytest.mark.parametrize("name", SAME)
def test_a_program_gets_the_same_letter(tmp_path, name):
    source, words = SAME[name]
    assert words in grade_one_case(tmp_path, name, source).feedback


UNUSED_NAME = uuid.uuid4().hex
NEEDS_BUBBLEWRAP = {
    "tmp.py": f"open('/tmp/{UNUSED_NAME}', 'w')\n{SUM}",
    "tmpfile.c": in_c(f"{READ} if (tmpfile()) {PRINT}"),
    "lock.py": f"import multiprocessing\nmultiprocessing.Lock()\n{SUM}",
    "socket.py": f"import socket\nsocket.create_server(('127.0.0.1', 0))\n{SUM}",
    "mode.py": f"import os\nos.chmod(__file__, 0)\nif os.stat(__file__).st_mode & 1 == 0: {SUM}",
}


@slow
@pytest.mark.parametrize(("way", "expected"), [("bubblewrap", AC), ("Landlock", ERROR)])
@pytest.mark.parametrize("name", NEEDS_BUBBLEWRAP)
def test_what_only_landlock_denies_gives_no_score(tmp_path, monkeypatch, name, way, expected):
    use(monkeypatch, way)
    grade = grade_one_case(tmp_path, name, NEEDS_BUBBLEWRAP[name])
    assert result(grade) == expected
    assert ("where bubblewrap works" in grade.feedback) == (expected == ERROR)


@pytest.mark.parametrize(("way", "expected"), [("bubblewrap", AC), ("Landlock", ERROR)])
def test_nor_does_a_checker_that_it_hinders_give_a_verdict(tmp_path, monkeypatch, way, expected):
    use(monkeypatch, way)
    kept = f"/tmp/{UNUSED_NAME}"
    checker = f'#!/bin/sh\ncat >{kept}\ncmp -s {kept} "$2" && exit 42\nexit 43'
    make_class(tmp_path / "soma", {"checker.sh": checker})
    assert result(grade_one_case(tmp_path, "a.py", SUM)) == expected


@pytest.mark.parametrize(("way", "expected"), [("bubblewrap", AC), ("Landlock", ERROR)])
def test_nor_does_a_test_that_names_such_a_place(tmp_path, monkeypatch, way, expected):
    use(monkeypatch, way)
    saves = "def saves(file):\n try: return bool(open(file, 'w'))\n except OSError: return False"
    tests = f"from shapes import saves\ndef test_it(): assert saves('/tmp/{UNUSED_NAME}')"
    assert result(graded(tmp_path, saves, tests)) == expected


@slow
@pytest.mark.parametrize(("way", "verdict"), [("bubblewrap", "RTE"), ("Landlock", "ERROR")])
def test_it_cannot_fill_the_disk(tmp_path, monkeypatch, way, verdict):
    use(monkeypatch, way)
    source = f"for n in range(9):\n    open(str(n), 'wb').write(bytes(10 << 20))\n{SUM}"
    assert grade_one_case(tmp_path, "a.py", source).verdict == verdict


@slow
@pytest.mark.usefixtures("each_kernel")
def test_a_pytest_file(tmp_path):
    assert result(graded(tmp_path, RIGHT)) == AC
    assert result(graded(tmp_path, half_that("import os; os.abort()"))) == ("RTE", 50)
    assert result(graded(tmp_path, half_that("while 1: pass"), time_limit=0.1)) == ("TLE", 50)


@pytest.mark.usefixtures("each_way")
def test_the_short_command_isolates(tmp_path):
    exercise = make_class(tmp_path / "soma", PAIRS)
    peeks = f"print(open({str(exercise / 'tests/1.ans')!r}).read())"
    folder = make_class(tmp_path / "class", {"ana/soma.py": SUM, "bia/soma.py": peeks})
    run_main("grade", folder, "--out", tmp_path / "out", "--problem", exercise)
    ana, (_, bias_score) = verdicts(tmp_path / "out").values()
    assert (ana, bias_score or 0) == (AC, 0)


def test_landlock_takes_over_from_a_bubblewrap_that_is_blocked(tmp_path):
    if why_unfit(LandlockRoom):
        pytest.skip("Landlock is off")
    make_class(tmp_path, {"bwrap": "#!/bin/sh\necho 'No permissions' >&2\nexit 1"})
    (tmp_path / "bwrap").chmod(0o755)
    code = "from suavez.grading._running import sandbox; print(sandbox.way().name)"
    for path in tmp_path, "":
        env = os.environ | {"PATH": str(path)}
        assert subprocess.check_output([sys.executable, "-c", code], env=env) == b"Landlock\n"


@pytest.mark.parametrize(
    ("leak", "deed"),
    [("--share-net", "reach the network"), ("--ro-bind {tmp} {tmp}", "read a file")],
)
def test_a_bubblewrap_that_does_not_confine_fails_its_trial(tmp_path, monkeypatch, leak, deed):
    use(monkeypatch, "bubblewrap")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    real = bubblewrap.wrapper

    def leaky(*arguments):
        words = real(*arguments)
        place = words.index("--chdir")
        return words[:place] + leak.format(tmp=tmp_path).split() + words[place:]

    monkeypatch.setattr(bubblewrap, "wrapper", leaky)
    assert why_unfit(BubblewrapRoom) == f"it lets a program {deed}"


@pytest.mark.parametrize(
    ("rule", "replacement", "deed"),
    [
        ("launcher_filters", lambda real: lambda abi: real(abi)[1:], "reach the network"),
        ("job_filter", lambda real: lambda abi, process: real(6, process), "signal a process"),
    ],
)
def test_a_landlock_that_does_not_confine_fails_its_trial(monkeypatch, rule, replacement, deed):
    use(monkeypatch, "Landlock 4")
    monkeypatch.setattr(suavez._core, rule, replacement(getattr(suavez._core, rule)))
    assert why_unfit(LandlockRoom) == f"it lets a program {deed}"
