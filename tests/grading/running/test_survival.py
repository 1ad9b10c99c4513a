"""What programs do to graders. test_isolation.py has what they cannot do to anything else."""

import os
import sys
import uuid
from dataclasses import replace

import pytest
from built import AMPLE, assert_adds, built, grade_one_case, run_once, source_from
from tools import (
    PAIRS,
    PRINT,
    READ,
    SUM,
    in_c,
    is_running,
    judge,
    linux,
    make_class,
    need_sandbox,
    unix,
)

from suavez.grading._catalog import Catalog
from suavez.grading._programs.examining import Examiner
from suavez.grading._running import sandbox
from suavez.grading._running.building import build, compiling
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings

slow = pytest.mark.slow


@pytest.fixture(params=["bubblewrap", "Landlock", "limits only"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(sandbox, "WAYS", [way for way in sandbox.WAYS if way.name == request.param])
    if sandbox.WAYS:
        need_sandbox()


@pytest.fixture
def mark():
    """Python that gives a program's processes a name. None may be left after the test."""
    name = uuid.uuid4().hex[:15]
    yield f"import ctypes, os, time\nctypes.CDLL(None).prctl(15, b'{name}')\n"
    assert not is_running(name)


@slow
@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("body", ["time.sleep(600)", "os.fork()\nwhile True: pass"])
@linux
def test_sleeping_or_looping(mark, body):
    assert run_once("a.py", mark + body, limits=replace(AMPLE, cpu=0.3)).limit == "time"


@slow
@pytest.mark.usefixtures("either_way")
@linux
def test_a_child_that_keeps_the_output_open_and_leaves_the_session(mark):
    lingers = "if not os.fork():\n    os.setsid()\n    os.fork()\n    time.sleep(600)\n"
    with built("a.py", mark + lingers + SUM) as program:
        assert_adds(program)


@slow
@pytest.mark.usefixtures("either_way")
@unix
def test_too_many_processes(tmp_path):
    source = in_c(f"for (a = 0; a < {100 + os.cpu_count()} && fork(); a++); pause();")
    assert "too many processes" in grade_one_case(tmp_path, "a.c", source).feedback


def test_never_reading_the_input():
    outcome = run_once("a.py", "print(3)", input=b"more than a pipe holds\n" * 50_000)
    assert (outcome.succeeded, outcome.stdout) == (True, b"3\n")


@slow
@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
@unix
def test_endless_output(tmp_path, stream):
    source = f"""#include <signal.h>
#include <stdio.h>
char line[1 << 16];
int main() {{
    signal(SIGXFSZ, SIG_IGN);
    for (;;) fwrite(line, 1, sizeof line, {stream});
}}"""
    grade = grade_one_case(tmp_path, "a.c", source)
    assert grade.verdict == "OLE"
    assert len(grade.feedback) < 3000


def test_output_that_is_not_utf_8(tmp_path):
    writes = r"import os; os.write(1, b'tubar\343o\033[2J')"
    grade = judge(make_class(tmp_path, PAIRS), [sys.executable, "-c", writes])
    assert grade.verdict == "WA"
    assert r"tubar\xe3o\x1b[2J" in grade.feedback


@slow
def test_right_output_and_then_a_bad_exit(tmp_path):
    source = in_c(f"{READ} {PRINT} exit(41);").replace("int main", "void main")
    grade = grade_one_case(tmp_path, "a.c", source)
    assert (grade.verdict, grade.score) == ("RTE", 0)
    assert "exit status 41" in grade.feedback
    assert "The output was right, but `void main`" in grade.feedback


@slow
@unix
def test_a_signal_is_named(tmp_path):
    assert (
        "SIGABRT"
        in grade_one_case(tmp_path, "a.c", in_c("abort();", "#include <stdlib.h>")).feedback
    )


@slow
def test_a_compiler_that_hangs(tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "COMPILING", replace(compiling.COMPILING, cpu=0.5))
    doublings = "".join(f"#define A{i + 1} A{i}+A{i}\n" for i in range(60))
    grade = grade_one_case(tmp_path, "a.c", f"#define A0 1\n{doublings}#if A60\n#endif\n")
    assert grade.verdict == "CE"
    assert "went over its limit" in grade.feedback


@slow
@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("refused.py", "bytearray(1 << 40)"),
        ("used.py", "data = b'x' * (100 << 20)"),
        ("refused.cpp", "char *volatile p; int main() { p = new char[1LL << 40]; }"),
        (
            "used.c",
            "volatile char a[1 << 30]; int main() { for (int i = 0;; i += 4096) a[i] = 1; }",
        ),
        (
            "a.java",
            "class A { public static void main(String[] a) { var b = new long[1 << 28]; } }",
        ),
        ("refused.rs", "fn main() { std::hint::black_box(vec![1u8; 1 << 40]); }"),
    ],
    ids=lambda value: value[:12],
)
def test_too_much_memory(tmp_path, name, source):
    with Runner(Settings(memory_limit=32)) as runner:
        (exercise,) = Catalog(runner, [make_class(tmp_path, PAIRS)]).asked
        examiner = Examiner(exercise.spec, build(runner, source_from(runner, name, source)))
        assert examiner.run(exercise.spec.cases()[0]).verdict == "MLE"


@slow
def test_a_large_grader_does_not_count_against_a_program(tmp_path):
    ballast = b"x" * (400 << 20)
    grade_one_case(tmp_path, "a.c", in_c(READ + PRINT), memory_limit=32).assert_accepted()
    del ballast
