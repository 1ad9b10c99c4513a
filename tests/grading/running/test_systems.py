"""The same grades on every system. Linux runs these with the portable launcher too."""

import itertools
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest
from built import AMPLE, built, grade_one_case, run_once
from tools import (
    AC,
    ANYWHERE,
    PAIRS,
    SUM,
    grade_class,
    in_c,
    judge,
    make_class,
    need,
    read_grades,
    run_main,
    verdicts,
)

from suavez._files import replace_files
from suavez.grading._errors import SetupError
from suavez.grading._running import system
from suavez.grading._running._inside.paths import without_folder
from suavez.grading._running.languages import languages_by_extension
from suavez.grading._running.machine import check_names

slow = pytest.mark.slow
windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows has this")


@pytest.fixture
def portable(monkeypatch):
    monkeypatch.setattr(system, "HERE", replace(system.HERE, has_own_launcher=False))


@pytest.fixture(params=["own", "portable"] if sys.platform == "linux" else ["portable"])
def each_launcher(request):
    if request.param == "portable":
        request.getfixturevalue("portable")


@pytest.fixture
def grades_of(tmp_path, monkeypatch, each_launcher):
    """Holds a class to its grades, in folders whose names have accents, and gives the feedback."""
    temporary = tmp_path / "temporária"
    temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))

    def check(exercise, file, programs):
        files = {f"{student}/{file}": source for student, (source, _) in programs.items()}
        folder = make_class(tmp_path / "turma de programação", files)
        problem = make_class(tmp_path / "adição", exercise)
        out = tmp_path / "saída"
        table = grade_class(folder, out, "--problem", problem, "--time-limit=0.5").stdout
        assert verdicts(out) == {
            (student, "adição"): grade for student, (_, grade) in programs.items()
        }
        for student in programs:
            assert student in table
            assert "suavez-" not in (out / f"feedback/{student}.txt").read_text(encoding="utf-8")
        assert not list(temporary.iterdir())
        return {student: grade["feedback"] for (student, _), grade in read_grades(out).items()}

    return check


GREETING = {"1.in": "Inês\n1.5 2\n", "1.ans": "Solução de Inês: 3.5\n"}
GREETS = "name = input()\nprint(f'Solução de {name}:', sum(map(float, input().split())))\n"


@slow
def test_a_class_in_python(grades_of):
    programs = {
        "Łukasz": (GREETS, AC),
        "clears": (f"import os\nos.system('cls')\n{GREETS}os.system('pause')", AC),
        "secret": (GREETS.replace("= input()", "= __import__('getpass').getpass()"), AC),
        "José": (GREETS.replace("çã", "ca"), ("WA", 0)),
        "loops": ("while True: pass", ("TLE", 0)),
        "sleeps": ("import time\ntime.sleep(600)", ("TLE", 0)),
        "floods": ("while True: print('é' * 9999)", ("OLE", 0)),
        "hoards": ("import time\nx = b'x' * (400 << 20)\ntime.sleep(9)", ("MLE", 0)),
        "opens": ("open(__file__ + 'ção')", ("RTE", 0)),
        "cheats": (f"import suavez\n{GREETS}", ("RTE", 0)),
        "typo": ("print('ç'", ("CE", 0)),
    }
    feedback = grades_of(GREETING, "adição.py", programs)
    assert "No such file or directory: 'main.pyção'" in feedback["opens"]
    assert "`suavez` is not available" in feedback["cheats"]


OWN_NAMES = "void itoa(int n) {} void mergesort(int n) {} typedef int stack_t;"


@slow
def test_a_class_in_c(grades_of):
    need(".c")

    def program(body):
        head = "".join(f"#include <{name}.h>\n" for name in ("locale", "stdio", "stdlib"))
        head += "int deep(int n) { volatile char a[99] = {1}; return n ? deep(n - 1) + a[0] : 0; }"
        return in_c(f"char name[99], c; double x, y; {body}", head)

    name, numbers = 'scanf("%s", name);', 'scanf("%lf %lf", &x, &y);'
    answer = 'printf("Solução de %s: %.1Lf\\n", name, (long double)x + y);'
    greets = name + numbers + answer
    programs = {
        "Łukasz": (program(greets), AC),
        "clears": (program(f'system("cls"); {greets} system("pause");'), AC),
        "flushes": (program(f"{name} fflush(stdin); {numbers} {answer}"), AC),
        "portuguese": (program(f'setlocale(LC_ALL, "Portuguese"); {greets}'), AC),
        "recurses": (program(f"deep(300000); {greets}"), AC),
        "unset": (
            program(f"for (a = 0; a < 99; a++) b += name[a]; if (!b) {{ {greets} }}"),
            ("WA", 0),
        ),
        "signed": (program(f"{greets} while ((c = getchar()) != EOF);"), AC),
        "names": (program(greets) + OWN_NAMES, AC),
        "divides": (program(f"{greets} volatile int zero = 0; zero = 7 / zero;"), ("RTE", 0)),
        "loops": (program("for (;;);"), ("TLE", 0)),
        "floods": (program('for (;;) printf("%9999d", 1);'), ("OLE", 0)),
        "crashes": (program("*(volatile int *)0 = 1;"), ("RTE", 0)),
        "fails": (program(f"{greets} return -1;"), ("RTE", 0)),
        "unlinked": (program("void absent(void); absent();"), ("CE", 0)),
    }
    feedback = grades_of(GREETING, "adição.c", programs)
    assert "signal SIGSEGV" in feedback["crashes"]
    assert "exit status 255" in feedback["fails"]


@slow
@pytest.mark.usefixtures("portable")
def test_reading_dev_stdin_is_never_a_zero(tmp_path):
    as_on_windows = "raise OSError(2, 'No such file or directory', '/dev/stdin')"
    assert grade_one_case(tmp_path, "a.py", as_on_windows).verdict == "ERROR"
    source = "console.log(eval(require('fs').readFileSync('/dev/stdin', 'utf8').replace(' ', '+')))"
    grade_one_case(tmp_path, "a.js", source).assert_accepted()


@slow
def test_the_helpers_of_gccs_library(tmp_path):
    head = "#include <bits/stdc++.h>\nusing namespace std;"
    source = in_c("cout << __gcd(6, 4) + __lg(3);", head)
    grade_one_case(tmp_path, "a.cpp", source).assert_accepted()


SUITE = """from saudacao import greet
def test_first(): assert greet("Inês") == "Olá, Inês"
def test_second(): assert greet("João") == "Olá, João"
def test_file(tmp_path):
    (tmp_path / "a").write_text("Łódź")
    assert greet((tmp_path / "a").read_text()) == "Olá, Łódź"
def test_last(): assert greet("") == "Olá, "
"""


@slow
def test_a_class_with_a_pytest_file(grades_of):
    def module(fault):
        return (
            f"def greet(name):\n    if name == 'João':\n        {fault}\n    return 'Olá, ' + name"
        )

    programs = {
        "Łukasz": (module("print('ç')"), AC),
        "José": (module("return object()"), ("WA", 75)),
        "loops": (module("while True: pass"), ("TLE", 75)),
        "floods": (module("while True: print('é' * 9999)"), ("OLE", 75)),
        "bursts": (module("print('x' * (17 << 20))"), ("OLE", 75)),
        "opens": (module("open(__file__ + 'ção')"), ("RTE", 75)),
        "cheats": (module("import suavez"), ("RTE", 75)),
    }
    exercise = {"test_saudacao.py": SUITE, "exercise.toml": "module = 'saudacao'"}
    feedback = grades_of(exercise, "saudacao.py", programs)
    assert "<object object>" in feedback["José"]
    assert "greet('João')" in feedback["loops"]
    assert "'saudacao.pyção'" in feedback["opens"]


@pytest.mark.usefixtures("portable")
def test_a_generator_writes_the_same_cases(tmp_path):
    files = {"solution.py": SUM, "generator.py": "print(1, 2)", "exercise.toml": "max_size = 1"}
    run_main("cases", make_class(tmp_path / "soma", files), "--out", tmp_path / "out")
    assert [file.read_bytes() for file in sorted(tmp_path.glob("out/*"))] == [b"3\n", b"1 2\n"]


@slow
@pytest.mark.parametrize("step", [lambda: None, lambda: time.sleep(600)], ids=["loops", "sleeps"])
def test_a_function_that_never_returns_is_stopped(tmp_path, step):
    def endless(text):
        while True:
            step()

    on_ctrl_c = signal.getsignal(signal.SIGINT)
    exercise = make_class(tmp_path, {"1.in": "", "1.ans": "3"})
    assert judge(exercise, endless, time_limit=0.01).verdict == "TLE"
    assert signal.getsignal(signal.SIGINT) == on_ctrl_c


def marked(file):
    """A program that leaves a child which sleeps, after writing both their ids to the file."""
    return f"""import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
with open({f"{file}.new"!r}, "w") as ids:
    print(os.getpid(), child.pid, os.getppid(), file=ids)
os.rename(ids.name, {str(file)!r})
"""


def assert_ended(ids):
    for number in ids:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(int(number))
            deadline = time.monotonic() + 30
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.05)


@pytest.mark.usefixtures("portable")
def test_what_a_program_starts_ends_with_it(tmp_path):
    with built("a.py", marked(tmp_path / "ids")) as program:
        assert program.run(b"", AMPLE).succeeded
        assert_ended((tmp_path / "ids").read_text().split()[:2])


# It is its own Ctrl-C, since Windows can send one only to a whole console.
GRADER = """import dataclasses, os, signal, sys, threading, time
from suavez.cli import main
from suavez.grading._running import system
system.HERE = dataclasses.replace(system.HERE, has_own_launcher=False)
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt():
    while not os.path.exists(sys.argv[1]):
        time.sleep(0.05)
    signal.raise_signal(signal.SIGINT)
threading.Thread(target=interrupt, daemon=True).start()
sys.exit(main(sys.argv[2:]))
"""


@slow
@pytest.mark.parametrize("ending", ["ctrl-c", "kill"])
def test_an_interrupted_run_leaves_no_process_and_loses_no_grade(tmp_path, ending):
    ids, button, out = tmp_path / "ids", tmp_path / "button", tmp_path / "out"
    files = {"ana/soma.py": SUM, "bia/soma.py": marked(ids) + "time.sleep(600)"}
    folder = make_class(tmp_path / "class", files)
    options = ["--problem", make_class(tmp_path / "soma", PAIRS), "--time-limit=100", "--jobs=1"]
    options += ANYWHERE
    command = [sys.executable, "-c", GRADER, button, "grade", folder, "--out", out, *options]
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=env) as grader:
        while not ids.exists() and grader.poll() is None:
            time.sleep(0.05)
        if ending == "kill":
            grader.kill()
        else:
            button.touch()
            assert grader.wait(60) == 130
    assert_ended(ids.read_text().split())
    # With her program gone, Ana's grade can only be the one that was kept.
    (folder / "ana/soma.py").unlink()
    (folder / "ana").rmdir()
    make_class(folder, {"bia/soma.py": SUM})
    grade_class(folder, out, *options)
    assert verdicts(out) == {("ana", "soma"): AC, ("bia", "soma"): AC}


@pytest.mark.usefixtures("portable")
def test_without_a_sandbox_it_says_so_or_refuses(tmp_path):
    options = make_class(tmp_path / "class", {"ana/soma.py": SUM}), tmp_path / "out"
    options += "--problem", make_class(tmp_path / "soma", PAIRS)
    assert "no sandbox: isolation needs Linux" in grade_class(*options).stderr
    refused = run_main("grade", options[0], "--out", *options[1:])
    assert (refused.returncode, "--no-require-sandbox" in refused.stderr) == (2, True)


@pytest.mark.usefixtures("portable")
def test_without_psutil_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "psutil", None)
    with pytest.raises(ModuleNotFoundError, match=r"needs psutil.*suavez\[grading\]"):
        grade_one_case(tmp_path, "a.py", SUM)


@pytest.mark.usefixtures("portable")
def test_a_program_that_the_system_will_not_start_has_no_score(tmp_path):
    table = "[python]\ncompile = []\nrun = ['./quarantined']\n"
    languages = make_class(tmp_path, {"languages.toml": table}) / "languages.toml"
    grade = grade_one_case(tmp_path, "a.py", SUM, languages=languages)
    assert (grade.verdict, grade.score) == ("ERROR", None)
    assert "quarantined cannot start" in grade.feedback


@pytest.mark.usefixtures("each_launcher", "no_sandbox")
def test_no_case_finds_the_files_of_another():
    source = "import os\nprint(os.listdir())\nopen('note', 'w')\nopen('main.py', 'w')"
    with built("a.py", source) as program:
        for _ in range(2):
            assert program.run(b"", AMPLE).stdout == b"['main.py']\n"


@slow
@pytest.mark.usefixtures("each_launcher")
@pytest.mark.parametrize(("periods", "limit"), [(6, None), (2, "time")])
def test_each_period_gets_the_time_again(periods, limit):
    source = """import os, struct, time
marks = open(os.environ.get('SUAVEZ_PERIODS', 3), 'wb', buffering=0)
for period in range(5):
    marks.write(struct.pack('d', 9))
    end = time.process_time() + 0.12
    while time.process_time() < end:
        pass"""
    outcome = run_once("a.py", source, limits=replace(AMPLE, cpu=0.3, periods=periods))
    assert (outcome.limit, outcome.crashed) == (limit, False)


def test_a_coarse_clock_loses_no_grade(tmp_path, monkeypatch, run_as_functions):
    monkeypatch.setattr(time, "time_ns", lambda: 7)
    folder = make_class(tmp_path / "class", {"ana/soma.py": SUM, "bia/soma.py": SUM})
    options = "--problem", make_class(tmp_path / "soma", PAIRS), "--jobs=1"
    grade_class(folder, tmp_path / "out", *options)
    assert list(verdicts(tmp_path / "out").values()) == [AC, AC]


# Microsoft Store's Python starts its children outside its job, which then lists none of them.
OUTSIDE_THE_JOB = """import subprocess, sys
from suavez.grading._running._inside.portable import windows
family = windows.Family()
family._job = windows.wintypes.HANDLE(windows._KERNEL.CreateJobObjectW(None, None))
child = subprocess.Popen([sys._base_executable, "-c", "import time; time.sleep(600)"])
print(child.pid in [member.pid for member in family.members(child)])
family.end(child)
"""


@windows
def test_a_child_that_is_born_outside_the_job_is_measured():
    done = subprocess.run([sys.executable, "-c", OUTSIDE_THE_JOB], capture_output=True)
    assert (done.stdout.strip(), done.returncode) == (b"True", 0)


@windows
def test_a_report_that_is_open_in_excel_leaves_the_others_as_they_were(tmp_path):
    make_class(tmp_path, {"a.csv": "old", "b.csv": "old"})
    with (tmp_path / "b.csv").open(), pytest.raises(OSError, match=r"b\.csv"):
        replace_files({tmp_path / "a.csv": b"new", tmp_path / "b.csv": b"new"})
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old", "old"]


@pytest.mark.parametrize(
    ("names", "refusers"),
    [
        (["auxiliar.c", "com/João Jr..c", "console.h"], []),
        (["lib/aux.h"], ["windows"]),
        (["C:/a.py"], ["windows"]),
        (["..\\a.py"], ["windows"]),
        (["Ana", "ana"], ["windows", "macos"]),
    ],
)
def test_a_name_that_no_file_can_have_is_refused(monkeypatch, names, refusers):
    for here in system.LINUX, system.MACOS, system.WINDOWS:
        monkeypatch.setattr(system, "HERE", here)
        if here.name in refusers:
            with pytest.raises(SetupError, match="rename"):
                check_names(names)
        else:
            check_names(names)


def test_each_system_gets_only_its_own_options(monkeypatch):
    stack_options = {"linux": [], "macos": ["-Wl,-stack_size"], "windows": ["-Wl,--stack"]}
    for here, extension in itertools.product(
        [system.LINUX, system.MACOS, system.WINDOWS], [".c", ".cpp"]
    ):
        monkeypatch.setattr(system, "HERE", here)
        words = languages_by_extension(None)[extension].compile
        found = [word.rpartition(",")[0] for word in words if word.endswith("0xe000000")]
        assert found == stack_options[here.name]


def test_a_folder_is_left_out_however_windows_spells_it(monkeypatch):
    monkeypatch.setattr(os, "sep", "\\")
    text = r"C:\t\a.py 'C:\\t\\b.py' file:///C:/t/c.js"
    assert without_folder(text, r"C:\t") == "a.py 'b.py' file:///c.js"
