"""What programs do to graders. Isolation is tried only on files and listeners made here."""

import socket
import subprocess
import sys
import uuid
from dataclasses import replace

import pytest
from tools import is_running, linux, need, need_sandbox
from wrong_programs import SOLUTIONS

import suavez
from suavez.grading import judge
from suavez.grading._running import building, sandbox

pytestmark = linux
RIGHT = {file.suffix: file.read_text() for file in (SOLUTIONS / "sbc").glob("right.*")}


@pytest.fixture
def grade(tmp_path):
    def run(source, name="sbc.py", encoding="utf-8", **settings):
        need(name)
        (tmp_path / name).write_bytes(source.encode(encoding))
        return judge("sbc", tmp_path / name, **settings)

    return run


@pytest.fixture(params=["isolated", "limits only"])
def either_way(request, monkeypatch):
    if request.param == "isolated":
        need_sandbox()
    else:
        monkeypatch.setattr(sandbox, "why_no_sandbox", lambda: "turned off")


@pytest.fixture
def mark():
    """A name for a program's processes to take; none may be left after the test."""
    name = uuid.uuid4().hex[:15]
    yield f"import ctypes, os, time\nctypes.CDLL(None).prctl(15, b'{name}')\n"
    assert not is_running(name)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("body", ["time.sleep(600)", "os.fork()\nwhile True: pass"])
def test_sleeping_or_looping(grade, mark, body):
    result = grade(mark + body, time_limit=0.1)
    assert (result.verdict, result.score) == ("TLE", 0)
    assert "remaining 15 were not run" in result.feedback


@pytest.mark.usefixtures("either_way")
def test_a_child_that_keeps_the_output_open_and_leaves_the_session(grade, mark):
    lingers = "if not os.fork():\n    os.setsid()\n    os.fork()\n    time.sleep(600)\n"
    grade(mark + lingers + RIGHT[".py"]).assert_accepted()


@pytest.mark.usefixtures("either_way")
def test_too_many_processes(grade):
    source = "#include <unistd.h>\nint main() { for (int i = 0; i < 100 && fork(); i++); pause(); }"
    assert "too many processes" in grade(source, "sbc.c").feedback


def test_never_reading_the_input(grade):
    result = grade("print('1 pessoa morreu por a!!')")
    assert (result.verdict, result.score) == ("WA", 5)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_endless_output(grade, stream):
    source = f"""#include <signal.h>
#include <stdio.h>
char line[1 << 16];
int main() {{
    signal(SIGXFSZ, SIG_IGN);
    for (;;) fwrite(line, 1, sizeof line, {stream});
}}"""
    result = grade(source, "sbc.c")
    assert (result.verdict, len(result.feedback) < 3000) == ("OLE", True)


def test_output_that_is_not_utf_8(grade):
    result = grade(r"import os; os.write(1, b'tubar\xe3o\x1b[2J')")
    assert result.verdict == "WA"
    assert r"tubar\xe3o\x1b[2J" in result.feedback


@pytest.mark.parametrize(
    "source",
    [
        'print(end="Digite: ")\n' + RIGHT[".py"],
        'def ask():\n try: return input("Digite: ")\n except EOFError: pass\n'
        + RIGHT[".py"].replace("iter(sys.stdin.read().splitlines())", "iter(ask, None)"),
    ],
    ids=["once", "every line"],
)
def test_a_prompt(grade, source):
    result = grade(source)
    assert result.verdict == "WA"
    assert 'also prints "Digite:"' in result.feedback


def test_right_output_and_then_a_bad_exit(grade):
    source = RIGHT[".c"].replace("int main", "void main").replace("return 0", "__builtin_exit(41)")
    result = grade(source, "sbc.c")
    assert (result.verdict, result.score) == ("RTE", 0)
    assert "exit status 41" in result.feedback
    assert "The output was right, but `void main`" in result.feedback


def test_a_signal_is_named(grade):
    assert "SIGABRT" in grade("#include <stdlib.h>\nint main() { abort(); }", "sbc.c").feedback


def test_an_awkward_file_name(grade):
    grade(RIGHT[".c"], "-o mídia $(x); y.c").assert_accepted()


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "utf-16"])
def test_a_source_in_another_encoding(grade, encoding):
    grade("# coding: cp1252\n# MÍDIA\n" + RIGHT[".py"], encoding=encoding).assert_accepted()


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig"])
def test_java_with_any_class_name_under_a_small_memory_limit(grade, encoding):
    source = (
        RIGHT[".java"].replace("Midia", "Mídia") + "class Ajuda { String main; } // Conceição\n"
    )
    source += "class Demo { public static void main(String[] arguments) {} }"
    grade(source, "sbc.java", encoding, memory_limit=64).assert_accepted()


def test_cpp_20(grade):
    source = RIGHT[".cpp"].replace(
        "events[shock] =", "if (!events.contains(shock)) events[shock] ="
    )
    grade(source, "sbc.cpp").assert_accepted()


@pytest.mark.parametrize("name", ["sbc.c", "sbc.py", "sbc.js"])
def test_a_compilation_error(grade, name):
    result = grade("not ( code", name)
    assert (result.verdict, result.score, result.input) == ("CE", 0, None)
    assert "not ( code" in result.feedback


def test_a_compiler_that_hangs(grade, monkeypatch):
    monkeypatch.setattr(building, "COMPILING", replace(building.COMPILING, cpu=1))
    doublings = "".join(f"#define A{i + 1} A{i}+A{i}\n" for i in range(60))
    result = grade(f"#define A0 1\n{doublings}#if A60\n#endif\n", "sbc.c")
    assert result.verdict == "CE"
    assert "went over its limit" in result.feedback


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("sbc.py", "bytearray(1 << 40)"),
        ("sbc.py", "data = b'x' * (100 << 20)"),
        ("sbc.cpp", "char *volatile p; int main() { p = new char[1L << 40]; }"),
        (
            "sbc.c",
            "volatile char data[1 << 30]; int main() { for (int i = 0;; i += 4096) data[i] = 1; }",
        ),
        (
            "sbc.java",
            "class A { public static void main(String[] a) { var b = new long[1 << 28]; } }",
        ),
        ("sbc.rs", "fn main() { std::hint::black_box(vec![1u8; 1 << 40]); }"),
    ],
)
def test_too_much_memory(grade, name, source):
    assert grade(source, name, memory_limit=32).verdict == "MLE"


def test_a_large_grader_does_not_count_against_a_program(grade):
    ballast = b"x" * (400 << 20)
    grade(RIGHT[".c"], "sbc.c", memory_limit=32).assert_accepted()
    del ballast


@pytest.mark.parametrize("command", ["no-such-compiler", "false"])
def test_a_missing_or_broken_compiler_is_nobodys_zero(grade, tmp_path, command):
    (tmp_path / "languages.toml").write_text(f'[c]\ncompile = ["{command}"]')
    result = grade(RIGHT[".c"], "sbc.c", languages=tmp_path / "languages.toml")
    assert (result.verdict, result.score) == ("ERROR", None)


def test_a_teacher_adds_a_language(grade, tmp_path):
    (tmp_path / "languages.toml").write_text('[sh]\nextensions = [".sh"]\nrun = ["sh", "{source}"]')
    result = grade(
        "echo '1 pessoa morreu por a!!'", "sbc.sh", languages=tmp_path / "languages.toml"
    )
    assert (result.verdict, result.score) == ("WA", 5)


def test_a_system_where_the_runner_cannot_work(grade, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(ValueError, match="needs Linux"):
        grade(RIGHT[".py"])
    judge("sbc", suavez.sbc.solve).assert_accepted()


@pytest.mark.usefixtures("either_way")
def test_what_a_program_can_reach(grade, tmp_path):
    (tmp_path / "secret").write_text("answers")
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        attempts = [
            f"open({str(tmp_path / 'secret')!r})",
            f"open({suavez.__file__!r})",
            f"open({str(tmp_path / 'planted')!r}, 'w')",
            "open('main.py', 'a')",
            f"socket.create_connection({listener.getsockname()})",
        ]
        source = "import socket\n" + "".join(
            f"try:\n    {attempt}\n    print(end='y')\nexcept OSError:\n    print(end='n')\n"
            for attempt in attempts
        )
        assert grade(source).got == ("y" if sandbox.why_no_sandbox() else "n") * len(attempts)


def test_the_compiler_is_isolated_too(grade, tmp_path):
    need_sandbox()
    (tmp_path / "classmate.c").write_text(RIGHT[".c"])
    assert grade(f'#include "{tmp_path}/classmate.c"', "sbc.c").verdict == "CE"


def test_secrets_inside_a_toolchain_stay_hidden(tmp_path):
    need_sandbox()
    for name in "bin/tool", "class/answer", "lib/python3.11/site-packages/answer":
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    box = sandbox.Sandbox([tmp_path / "bin/tool"], [tmp_path / "class"])
    command = box.wrap(["find", str(tmp_path), "-type", "f"], {"program": tmp_path / "bin"})
    assert subprocess.check_output(command, text=True) == f"{tmp_path}/bin/tool\n"
