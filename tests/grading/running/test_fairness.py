"""A right program is never marked down."""

import errno
import os
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import pytest
from built import AMPLE, assert_adds, built, source_from
from support import needs_affinity, on_one_core
from tools import (
    PAIRS,
    PRINT,
    READ,
    SUM,
    grade_class,
    in_c,
    judge,
    linux,
    make_class,
    need_bubblewrap,
    only,
    read_grades,
)

from suavez import lifeboat
from suavez.grading._programs.comparison import compare
from suavez.grading._running._inside.jobs import SCRATCH_BYTES
from suavez.grading._running.building import build
from suavez.grading._running.runner import Runner
from suavez.grading._running.sandbox import bubblewrap
from suavez.grading._settings import Settings

slow = pytest.mark.slow


@contextmanager
def one_crowded_core():
    """Makes this thread, and whatever it starts, share one core with nine busy processes."""
    before = os.sched_getaffinity(0)
    with ExitStack() as stack:
        os.sched_setaffinity(0, {min(before)})
        stack.callback(os.sched_setaffinity, 0, before)
        for _ in range(9):
            hog = ["sh", "-c", "while kill -0 $PPID; do :; done"]
            # In one session, the kernel would give the nine one share between them.
            process = stack.enter_context(subprocess.Popen(hog, start_new_session=True))
            stack.callback(process.kill)
        yield


@slow
@linux
def test_waiting_for_a_core_is_not_the_programs_time():
    limits = replace(AMPLE, cpu=0.3)
    # Ten times slower, 0.25 s of work takes far longer than the 1.45 s of `limits.wall`.
    works = in_c("while (clock() < CLOCKS_PER_SEC / 4);", "#include <time.h>")
    texts = [works, in_c("sleep(600);"), in_c("for (;;);")]
    with Runner(Settings()) as runner:
        programs = [build(runner, source_from(runner, "a.c", text)) for text in texts]
        with one_crowded_core(), runner.pool(len(programs)) as pool:
            outcomes = list(pool.map(lambda program: program.run(b"", limits), programs))
    assert outcomes[0].succeeded
    assert [outcome.limit for outcome in outcomes] == [None, "time", "time"]


@slow
@linux
def test_nor_is_it_a_functions(tmp_path):
    def works(text):
        end = time.process_time() + 0.2
        while time.process_time() < end:
            pass
        return "3"

    exercise = make_class(tmp_path, {"1.in": "", "1.ans": "3"})
    with one_crowded_core():
        # Python's allowance makes this 0.24 s.
        judge(exercise, works, time_limit=0.08).assert_accepted()


@needs_affinity
def test_by_default_there_are_only_as_many_jobs_as_cores_that_may_be_used():
    def thread(_):
        time.sleep(0.01)
        return threading.get_ident()

    with on_one_core(), Runner(Settings()) as runner, runner.pool(None) as pool:
        assert len(set(pool.map(thread, range(4)))) == 1


STDIO = "#include <stdio.h>\n"
ADD = READ + PRINT
QSORT = STDIO + "#include <stdlib.h>\nint order(int *a, int *b) { return *a - *b; }"
NOT_CONST = STDIO + "#include <set>\nstruct By { bool operator()(int a, int b) { return a < b; } };"
OWN_SIZE = STDIO + "#include <array>\nusing namespace std;\nint size;"
RUST_2024 = """fn main() { let mut s = String::new(); std::io::stdin().read_line(&mut s).unwrap();
if let Some((a, b)) = s.trim().split_once(' ') && let Ok(a) = a.parse::<i32>() {
println!("{}", a + b.parse::<i32>().unwrap()); } }"""

WHAT_STUDENTS_WRITE = {
    "no-header.c": in_c(f'{READ} a += strlen("");{PRINT}'),
    "no-int.c": f"main() {{ int a, b; {ADD} return 0; }}",
    "gets.c": in_c(f'char s[99]; gets(s); sscanf(s, "%d %d", &a, &b); {PRINT}'),
    "qsort.c": in_c(f"{READ} qsort(&a, 1, 4, order); {PRINT}", QSORT),
    "own-bool.c": in_c(ADD, STDIO + "typedef enum { false, true } bool;"),
    "c23.c": in_c(f"bool ok = true; int *p = nullptr; {READ} if (ok && !p) {PRINT}"),
    "judge.c": in_c(f"{READ}\n#ifdef ONLINE_JUDGE\n{PRINT}\n#endif"),
    "untouched.c": in_c(f"{READ} big[a] = 1; {PRINT}", STDIO + "volatile char big[3L << 30];"),
    "local.c": in_c(f"volatile char big[100 << 20]; {READ} big[a] = 1; {PRINT}"),
    "c++14.cpp": in_c(f"size = 0; {ADD}", OWN_SIZE),
    "c++20.cpp": in_c(f"if (!std::set<int>().contains(1)) {{ {ADD} }}", STDIO + "#include <set>"),
    "no-header.cpp": in_c(f"{READ} memset(&a, 0, 0); {PRINT}", "#include <cstdio>"),
    "set.cpp": in_c(f"std::set<int, By> s{{1, 2}}; {ADD}", NOT_CONST),
    "edition.rs": RUST_2024,
}
NEED_LINUX_GCC = ["untouched.c", "c++20.cpp", "no-header.cpp"]


@slow
@pytest.mark.parametrize("name", only(linux, NEED_LINUX_GCC, among=WHAT_STUDENTS_WRITE))
def test_what_students_write(grade_sum, name):
    grade_sum(name, WHAT_STUDENTS_WRITE[name]).assert_accepted()


def test_a_program_with_many_threads(grade_sum):
    source = f"""import threading, time
end = threading.Event()
for _ in range(40): threading.Thread(target=end.wait).start()
time.sleep(0.06)
{SUM}
end.set()"""
    grade_sum("a.py", source).assert_accepted()


@slow
@linux
def test_an_array_too_large_to_load_is_a_crash(grade_sum):
    grade = grade_sum("a.c", in_c(f"{READ} big[a] = 1; {PRINT}", "volatile char big[1L << 44];"))
    assert (grade.verdict, grade.score) == ("RTE", 0)
    assert "SIGSEGV" in grade.feedback


def test_a_nearly_full_temporary_folder(grade_sum, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1 << 20))
    grade = grade_sum("a.py", SUM)
    assert grade.verdict == "ERROR"
    assert tempfile.gettempdir() in grade.feedback


def test_an_unreadable_student_folder(tmp_path, monkeypatch):
    folder = make_class(tmp_path / "class", {"ana/a.py": SUM, "bia/a.py": SUM})
    exercise = make_class(tmp_path / "soma", PAIRS)
    scandir = os.scandir

    def refuses(path):  # permissions would not stop root
        if path == folder / "bia":
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuses)
    assert grade_class(folder, tmp_path / "out", f"--problem={exercise}").returncode == 1
    ana, bia = read_grades(tmp_path / "out").values()
    assert (ana["score"], bia["verdict"]) == (100, "ERROR")
    assert str(folder / "bia") in bia["feedback"]


@pytest.fixture
def bubblewrap_without_size(tmp_path, monkeypatch):
    need_bubblewrap()
    script = f'#!/bin/sh\ncase "$*" in *--size*) exit 1;; esac\nexec {shutil.which("bwrap")} "$@"'
    make_class(tmp_path, {"bin/bwrap": script})
    (tmp_path / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    # It remembers what the real bubblewrap can do.
    monkeypatch.setattr(bubblewrap, "_can_bound_tmp", cache(bubblewrap._can_bound_tmp.__wrapped__))


@pytest.mark.usefixtures("bubblewrap_without_size")
def test_a_bubblewrap_that_refuses_size_still_isolates():
    with built("a.py", SUM, require_sandbox=True) as program:
        assert_adds(program)


@pytest.mark.usefixtures("bubblewrap_without_size")
def test_a_toolchain_under_tmp_is_not_what_a_program_wrote(tmp_path):
    files = {"bin/run": "#!/bin/sh\nsleep 0.2\necho 25", "lib/large": b"x" * (SCRATCH_BYTES + 1)}
    tool = make_class(tmp_path / "tool", files) / "bin/run"
    tool.chmod(0o755)
    table = f"[own]\nextensions = ['.own']\nrun = ['{tool}', '{{source}}']"
    languages = make_class(tmp_path, {"languages.toml": table}) / "languages.toml"
    with built("a.own", "", languages=languages) as program:
        assert_adds(program)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_an_extra_case_is_read_as_any_text_is(tmp_path, encoding):
    texts = {"a.in": "João;M;30;N;N\r\nInês;F;9;N;N\r\n", "a.out": "1 Inês\r\n2 João\r\n"}
    make_class(tmp_path, {name: text.encode(encoding) for name, text in texts.items()})
    assert "all 19 cases" in judge("lifeboat", lifeboat.solve, extra_cases=tmp_path).feedback
    make_class(tmp_path, {"a.out": "1 João\n2 Inês\n".encode(encoding)})
    with pytest.raises(ValueError, match=r"a\.out is not what"):
        judge("lifeboat", lifeboat.solve, extra_cases=tmp_path)


def test_any_order_of_a_tie_passes_in_any_form_of_the_input(tmp_path):
    texts = {"a.in": 'Zeca,M,20,N,N\n"Vaz, Abel",M,20,N,N\n', "a.ans": "1 Vaz, Abel\n2 Zeca\n"}
    make_class(tmp_path, texts)

    def other_order(text):
        return "1 Vaz, Abel\n2 Zeca\n" if "Abel" in text else lifeboat.solve(text)

    judge("lifeboat", other_order, extra_cases=tmp_path).assert_accepted()


@pytest.mark.parametrize(
    ("answer", "output", "verdict"),
    [("12", "1 2", "WA"), ("1 2", "12", "WA"), ("1\n2", "12", "WA"), ("1.5", "1. 5", "WA"),
     ("-1", "- 1", "WA"), ("3 -1", "3-1", "WA"), ("1 2", "1\n2", "PE"), ("3 - 1", "3-1", "PE"),
     ("[1, 2]", "[1,2]", "PE"), ("#1: 2", "#1:2", "PE")],
)  # fmt: skip
def test_spacing_that_joins_or_splits_numbers_is_wrong(answer, output, verdict):
    assert compare(answer.encode(), output.encode()) == verdict
