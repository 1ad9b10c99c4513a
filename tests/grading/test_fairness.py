"""A right program is never marked down."""

import errno
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from tools import (
    CPP,
    PAIRS,
    PRINT,
    READ,
    SUM,
    grade_class,
    in_c,
    linux,
    make_class,
    need,
    need_sandbox,
    read_grades,
    verdicts,
)

from suavez import lifeboat
from suavez.cli import main
from suavez.grading import judge
from suavez.grading._exercises.comparison import compare
from suavez.grading._running.machine import cores

pytestmark = linux


@contextmanager
def one_crowded_core():
    """Each hog has its own session, or the kernel would give the nine one share between them."""
    before = os.sched_getaffinity(0)
    with ExitStack() as stack:
        os.sched_setaffinity(0, {min(before)})
        stack.callback(os.sched_setaffinity, 0, before)
        for _ in range(9):
            hog = ["sh", "-c", "while kill -0 $PPID; do :; done"]
            process = stack.enter_context(subprocess.Popen(hog, start_new_session=True))
            stack.callback(process.kill)
        yield


def test_waiting_for_a_core_is_not_the_programs_time(tmp_path):
    need(".c")
    # Ten times slower, it takes over twice the 1.45 s that the clock allows.
    works = in_c(
        f"while (clock() < CLOCKS_PER_SEC / 4); {READ} {PRINT}",
        "#include <stdio.h>\n#include <time.h>",
    )
    files = {"right/a.c": works, "sleeps/a.c": in_c("sleep(600);"), "loops/a.c": in_c("for (;;);")}
    exercise = make_class(tmp_path / "soma", {"1.in": "1 2\n", "1.ans": "3\n"})
    options = "--problem", exercise, "--time-limit", "0.3", "--jobs", "8"
    with one_crowded_core():
        grade_class(make_class(tmp_path / "class", files), tmp_path / "out", *options)
    assert [verdict for verdict, _ in verdicts(tmp_path / "out").values()] == ["TLE", "AC", "TLE"]


def test_nor_is_it_a_functions(tmp_path):
    def works(text):
        end = time.process_time() + 0.2
        while time.process_time() < end:
            pass
        return "3"

    with one_crowded_core():
        judge(
            make_class(tmp_path, {"1.in": "", "1.ans": "3"}), works, time_limit=0.08
        ).assert_accepted()


@pytest.mark.parametrize(
    "files",
    [
        {"sys/fs/cgroup/cpu.max": "50000 100000\n"},
        {
            "proc/self/cgroup": "0::/a/b\n",
            "sys/fs/cgroup/a/b/cpu.max": "max 100000\n",
            "sys/fs/cgroup/a/cpu.max": "100000 100000\n",
        },
        {
            "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "90000\n",
            "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
        },
    ],
)
def test_the_default_jobs_respect_a_quota(tmp_path, monkeypatch, files):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8))
    assert (cores(tmp_path), cores(make_class(tmp_path, files))) == (8, 1)


QSORT = "#include <stdio.h>\n#include <stdlib.h>\nint order(int *a, int *b) { return *a - *b; }"
NOT_CONST = "\n#include <set>\nstruct By { bool operator()(int a, int b) { return a < b; } };"
THREADS = """import threading
end = threading.Event()
for _ in range(40): threading.Thread(target=end.wait).start()
"""
RUST_2024 = """fn main() { let mut s = String::new(); std::io::stdin().read_line(&mut s).unwrap();
if let Some((a, b)) = s.trim().split_once(' ') && let Ok(a) = a.parse::<i32>() {
println!("{}", a + b.parse::<i32>().unwrap()); } }"""


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("no-header.c", in_c(f'{READ} a += strlen("");{PRINT}')),
        ("no-int.c", f"main() {{ int a, b; {READ} {PRINT} return 0; }}"),
        ("gets.c", in_c(f'char s[99]; gets(s); sscanf(s, "%d %d", &a, &b); {PRINT}')),
        ("qsort.c", in_c(f"{READ} qsort(&a, 1, 4, order); {PRINT}", QSORT)),
        (
            "own-bool.c",
            in_c(f"{READ} {PRINT}", "#include <stdio.h>\ntypedef enum { false, true } bool;"),
        ),
        ("c23.c", in_c(f"bool ok = true; int *p = nullptr; {READ} if (ok && !p) {PRINT}")),
        ("judge.c", in_c(f"{READ}\n#ifdef ONLINE_JUDGE\n{PRINT}\n#endif")),
        (
            "untouched.c",
            in_c(f"{READ} big[a] = 1; {PRINT}", "#include <stdio.h>\nvolatile char big[3L << 30];"),
        ),
        ("local.c", in_c(f"volatile char big[100 << 20]; {READ} big[a] = 1; {PRINT}")),
        ("old.cpp", in_c("cin >> a >> size; cout << a + size;", f"{CPP}\nint size;")),
        ("header.cpp", in_c("cin >> a >> b; memset(&a, 0, 0); cout << a + b;", CPP)),
        ("set.cpp", in_c("set<int, By> s{1, 2}; cin >> a >> b; cout << a + b;", CPP + NOT_CONST)),
        ("threads.py", f"{THREADS}{SUM}\nend.set()"),
        ("edition.rs", RUST_2024),
    ],
    ids=lambda value: value if len(value) < 16 else "",
)
def test_what_students_write(grade_sum, name, source):
    grade_sum(name, source).assert_accepted()


def test_an_array_too_large_to_load_says_so(grade_sum):
    result = grade_sum("a.c", in_c(f"{READ} big[a] = 1; {PRINT}", "volatile char big[1L << 44];"))
    assert (result.verdict, "static arrays take 16384 GB" in result.feedback) == ("MLE", True)


def test_a_nearly_full_temporary_folder(grade_sum, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1 << 20))
    result = grade_sum("a.py", SUM)
    assert (result.verdict, tempfile.gettempdir() in result.feedback) == ("ERROR", True)


def test_an_unreadable_student_folder(tmp_path, monkeypatch):
    folder = make_class(tmp_path / "class", {"ana/a.py": SUM, "bia/a.py": SUM})
    exercise, scandir = make_class(tmp_path / "soma", PAIRS), os.scandir

    def refuses(path):  # permissions would not stop root
        if path == folder / "bia":
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuses)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    assert main(["grade", str(folder), f"--out={tmp_path / 'out'}", f"--problem={exercise}"]) == 1
    ana, bia = read_grades(tmp_path / "out").values()
    assert (ana["score"], bia["verdict"], str(folder / "bia") in bia["feedback"]) == (
        100,
        "ERROR",
        True,
    )


def test_a_bubblewrap_that_refuses_size_still_isolates(tmp_path):
    need_sandbox()
    script = f'#!/bin/sh\ncase "$*" in *--size*) exit 1;; esac\nexec {shutil.which("bwrap")} "$@"'
    make_class(tmp_path, {"bin/bwrap": script, "class/ana/a.py": SUM})
    (tmp_path / "bin/bwrap").chmod(0o755)
    options = "--problem", make_class(tmp_path / "soma", PAIRS), "--require-sandbox"
    env = os.environ | {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    assert grade_class(tmp_path / "class", tmp_path / "out", *options, env=env).returncode == 0
    assert list(verdicts(tmp_path / "out").values()) == [("AC", 100)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_an_extra_case_is_read_as_any_text_is(tmp_path, encoding):
    texts = {"a.in": "João;M;30;N;N\r\nInês;F;9;N;N\r\n", "a.out": "1 Inês\r\n2 João\r\n"}
    make_class(tmp_path, {name: text.encode(encoding) for name, text in texts.items()})
    assert "all 19 cases" in judge("lifeboat", lifeboat.solve, extra_cases=tmp_path).feedback
    make_class(tmp_path, {"a.out": "1 João\n2 Inês\n".encode(encoding)})
    with pytest.raises(ValueError, match=r"a\.out is not what"):
        judge("lifeboat", lifeboat.solve, extra_cases=tmp_path)


def test_any_order_of_a_tie_passes_in_any_form_of_the_input(tmp_path):
    make_class(
        tmp_path,
        {"a.in": 'Zeca,M,20,N,N\n"Vaz, Abel",M,20,N,N\n', "a.ans": "1 Vaz, Abel\n2 Zeca\n"},
    )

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


def test_the_precompiled_header_changes_no_verdict_and_cannot_be_written(tmp_path):
    need(".cpp")
    need_sandbox()
    cache = tmp_path / "cache"
    head = "#include <bits/stdc++.h>\nusing namespace std;"
    plants = f'ofstream("/header/x"); ofstream("{cache}/suavez/x");'
    source = in_c(f"{plants} cin >> a >> b; cout << a + b;", head)
    files = {"s0/a.cpp": source, "s1/a.cpp": f"{source} // another"}
    options = "--problem", make_class(tmp_path / "soma", PAIRS), "--jobs=1"
    folder, env = make_class(tmp_path / "class", files), os.environ | {"XDG_CACHE_HOME": str(cache)}
    grade_class(folder, tmp_path / "out", *options, env=env)
    (header,) = cache.rglob("*.gch")
    assert not list(cache.rglob("x"))
    os.truncate(header, 1 << 20)
    grade_class(folder, tmp_path / "again", *options, "--student=s0", env=env)
    assert list(verdicts(tmp_path / "out").values()) == [("AC", 100)] * 2
    assert verdicts(tmp_path / "again")["s0", "soma"] == ("AC", 100)
