"""One program gets one grade: on any machine, through any interface, however it is started."""

import shutil
import subprocess
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import pytest
from built import grade_one_case
from shapes import RIGHT, TESTS, graded, half_that, result
from tools import (
    AC,
    CPP,
    ERROR,
    PAIRS,
    SUM,
    grade_class,
    in_c,
    judge,
    linux,
    make_class,
    need,
    run_main,
    verdicts,
)

from suavez.grading._errors import SetupError
from suavez.grading._programs.examining.prompts import out_of_sentences
from suavez.grading._running import system
from suavez.grading._running.building.forking import may_fork
from suavez.grading._running.languages import languages_by_extension
from suavez.grading._running.sources import Source

slow = pytest.mark.slow

AT_THE_EDGE = {
    "depth": """import sys
def down(n): return n and down(n - 1)
sys.setrecursionlimit(2000 + 5)
print(down(2000) + 3)""",
    "a stream kept in sys": "import sys\nsys.kept = open(1, 'w')\nsys.kept.write('3')",
    "a new print": """import builtins, functools
builtins.print = functools.partial(print, file=open(1, 'w'))
print(3)""",
    "a stream kept in a module": "import math\nmath.out = open(1, 'w')\nmath.out.write('3')",
}


@pytest.mark.parametrize("ending", ["", "\nclass Unused: pass"], ids=["alone", "with a class"])
@pytest.mark.parametrize("name", AT_THE_EDGE)
def test_python_does_what_a_new_interpreter_does(tmp_path, name, ending):
    grade_one_case(tmp_path, "a.py", AT_THE_EDGE[name] + ending).assert_accepted()


@pytest.mark.parametrize(
    ("source", "forks"),
    [
        (SUM, True),
        ("import sys, math as m\nfrom collections import deque\nsys.stdin.read()", True),
        ("if __name__ == '__main__':\n    path = 1", True),
        ("import math, atexit", False),
        ("if 1: from os import path", False),
        ("import sys as s\ns.modules", False),
        ("import sys\nsys.stdout = None", False),
        ("__import__('gc')", False),
        ("import collections\ncollections.abc", False),
    ],
)
def test_only_a_plain_program_runs_in_a_copy_of_the_launcher(source, forks):
    python = languages_by_extension(None)[".py"]
    assert may_fork(Source(python, {"a.py": source.encode()})) == forks


@pytest.mark.parametrize("helper", ["helper", "tools.sums.helper"])
def test_a_helper_goes_with_its_program_through_every_interface(tmp_path, helper):
    files = {
        "ana/soma.py": f"from {helper} import add\nprint(add(*map(int, input().split())))",
        f"ana/{helper.replace('.', '/')}.py": "def add(a, b): return a + b",
    }
    folder, exercise = make_class(tmp_path / "class", files), make_class(tmp_path / "soma", PAIRS)
    judge(exercise, folder / "ana/soma.py").assert_accepted()
    assert run_main("check", folder / "ana/soma.py", "--problem", exercise).returncode == 0
    grade_class(folder, tmp_path / "out", "--problem", exercise)
    assert verdicts(tmp_path / "out") == {("ana", "soma"): AC}


BRAZIL = '"pt_BR.UTF-8"'
IN_A_LOCALE = {
    "a.c": in_c(f'if (setlocale(LC_ALL, {BRAZIL})) printf("%.1f", 2.5);', "#include <locale.h>"),
    "a.cpp": in_c(
        f'if (std::setlocale(LC_ALL, {BRAZIL})) printf("%.1f", 2.5);', f"#include <clocale>\n{CPP}"
    ),
    "a.py": f"import locale\nlocale.setlocale(locale.LC_ALL, {BRAZIL})\nprint(locale.str(2.5))",
}


@slow
@pytest.mark.parametrize("is_isolated", [True, False])
@pytest.mark.parametrize("name", IN_A_LOCALE)
def test_every_locale_exists_and_is_the_plain_one(tmp_path, request, name, is_isolated):
    need(name)
    if not is_isolated:
        request.getfixturevalue("no_sandbox")
    make_class(tmp_path, {name: IN_A_LOCALE[name], "e/1.in": "", "e/1.ans": "2.5"})
    judge(tmp_path / "e", tmp_path / name).assert_accepted()


@slow
@linux
def test_cpps_own_locales_too(tmp_path):
    source = in_c(f"locale::global(locale({BRAZIL})); cout.imbue(locale()); cout << 3;", CPP)
    grade_one_case(tmp_path, "a.cpp", source).assert_accepted()


def test_under_pytest_too(tmp_path):
    source = f"import locale\nlocale.setlocale(locale.LC_ALL, {BRAZIL})\n{RIGHT}"
    assert result(graded(tmp_path, source)) == AC


@slow
@linux
def test_even_where_the_locale_is_installed(tmp_path, no_sandbox):
    need(".c")
    made = ["localedef", "-i", "pt_BR", "-f", "UTF-8", tmp_path / "pt_BR.UTF-8"]
    if not shutil.which("localedef") or subprocess.run(made, capture_output=True).returncode:
        pytest.skip("the locales' sources are not installed")
    source = IN_A_LOCALE["a.c"].replace("if (", f'setenv("LOCPATH", "{tmp_path}", 1); if (')
    make_class(tmp_path, {"a.c": source, "e/1.in": "", "e/1.ans": "2.5"})
    subprocess.run(["gcc", "-w", "-fpermissive", "a.c"], cwd=tmp_path, capture_output=True)
    assert subprocess.check_output([tmp_path / "a.out"]) == b"2,5"
    judge(tmp_path / "e", tmp_path / "a.c").assert_accepted()


@slow
@linux
def test_on_arm_a_division_by_zero_is_made_to_crash(tmp_path, monkeypatch):
    # A compiler works this one out with no division, so that no processor would object.
    source = in_c('scanf("%d", &a); a--; printf("%d", 3 + 0 / a);')
    monkeypatch.setattr(system, "HERE", replace(system.HERE, is_arm=True))
    grade = grade_one_case(tmp_path, "a.c", source)
    assert grade.verdict == "RTE"
    assert "This divides by zero" in grade.feedback


# By a file's name: what comes before its `main`.
FOR_X86 = {
    "pragma.cpp": '#pragma GCC target("avx2,bmi2")',
    "attribute.c": '__attribute__((target("sse4.2"))) void fast(void) {}',
    "header.c": "#include <xmmintrin.h>",
    "built-in.c": "long ticks(void) { return __builtin_ia32_rdtsc(); }",
    "type.cpp": "__float128 wide;",
    "instruction.c": 'void rest(void) { asm("pause"); }',
    "register.c": 'void fill(int n) { asm("" : "=a"(n)); }',
}


@slow
@linux
@pytest.mark.parametrize("name", FOR_X86)
def test_what_only_x86_compiles_is_never_a_zero(tmp_path, name):
    source = in_c('puts("3");', f"#include <stdio.h>\n{FOR_X86[name]}")
    grade = grade_one_case(tmp_path, name, source)
    assert result(grade) == (ERROR if system.HERE.is_arm else AC)
    assert ("for an x86 processor" in grade.feedback) == system.HERE.is_arm


@slow
@linux
def test_but_a_header_that_no_processor_has_is(tmp_path):
    assert result(grade_one_case(tmp_path, "a.c", "#include <studio.h>")) == ("CE", 0)


@pytest.mark.parametrize(
    ("answer", "output", "numbers"),
    [
        ("55", "A soma é 55", "55\n"),
        ("55", "A soma é 55.", "55\n"),
        ("5\n-1.5", "Soma 5\n\nMédia -1.5 kg", "5\n-1.5\n"),
        ("55", "A soma é-55", "-55\n"),
        ("55", "A soma de 10 é 55", None),
        ("55", "55\nNone", None),
        ("55", "menos 55", None),
        ("55", "55f", None),
        ("55", "soma 55\x0e", None),
        ("55", "A soma é \N{MINUS SIGN}55", None),
        ("55", "A soma é - 55", None),
        ("55", "A soma é\n55", "55\n"),
        ("1 5", "Média 1,5", None),
        ("1 2", "[1, 2]", None),
        ("R 55", "A soma R 55", None),
    ],
)
def test_a_sentence_with_just_the_numbers(answer, output, numbers):
    bare = out_of_sentences(output.encode(), answer.encode())
    assert (bare and bare.numbers.decode()) == numbers


@pytest.mark.parametrize("sentence", ["A soma é: {}", "A soma é {}", "Digite: {} é a soma"])
def test_lenience_does_not_turn_on_a_colon(tmp_path, sentence):
    exercise = make_class(tmp_path, PAIRS)

    def score(offset, lenient):
        def solve(text):
            return sentence.format(sum(map(int, text.split())) + offset)

        return judge(exercise, solve, lenient=lenient).score

    assert [score(0, True), score(1, True), score(0, False)] == [100, 0, 0]


YEARS = """from hypothesis import given, settings, strategies as st
import shapes
@settings(max_examples=300)
@given(st.integers(1, 10**9))
def test_years(year):
    assert not shapes.is_rare(year)
"""


@slow
def test_hypothesis_takes_no_example_from_the_students_file(tmp_path):
    source = "def is_rare(year): return str(year) == '123456'[::-1]\n"
    for unused in "", "EXEMPLO = 654321":
        assert result(graded(tmp_path, source + unused, YEARS)) == AC


@slow
def test_nor_does_it_fail_a_test_by_the_clock(tmp_path):
    tests = YEARS.replace("max_examples=300", "max_examples=3, deadline=1")
    assert result(graded(tmp_path, "import time\ndef is_rare(year): time.sleep(0.02)", tests)) == AC


def test_no_score_rests_on_a_test_that_the_validator_refuses(tmp_path):
    exercise = make_class(tmp_path, PAIRS | {"validator.py": "assert len(input()) == 3"})
    judge(exercise, lambda text: str(sum(map(int, text.split())))).assert_accepted()
    by_digit = judge(exercise, lambda text: str(int(text[0]) + int(text[-2])))
    assert (by_digit.score, "2.in is not a valid input" in by_digit.feedback) == (None, True)


@slow
def test_a_package_finds_a_home_folder(tmp_path):
    tests = f"""{TESTS}
def test_plot():
    import pathlib, matplotlib.pyplot
    (pathlib.Path.home() / "note").touch()
    assert str(pathlib.Path.home()) != {str(Path.home())!r}
    matplotlib.pyplot.plot([half(4)])"""
    files = {"exercise.toml": 'packages = ["matplotlib"]\ntime_limit = 20'}
    assert result(graded(tmp_path, RIGHT, tests, files)) == AC


@pytest.mark.parametrize("fixture", ["cache", "record_property", "doctest_namespace"])
def test_each_of_pytests_fixtures_works(tmp_path, fixture):
    use = "cache.set('a/b', 1); assert cache.get('a/b', 0)" if fixture == "cache" else "pass"
    assert result(graded(tmp_path, RIGHT, f"{TESTS}def test_it({fixture}): {use}")) == AC


def test_tmp_path_lies_outside_the_exercise(tmp_path):
    # The usual `copy2` makes a call that Wine lacks.
    copies = "import shutil\ndef test_copy(tmp_path):\n"
    copies += "    shutil.copytree('.', tmp_path / 'copy', copy_function=shutil.copy)"
    assert result(graded(tmp_path, RIGHT, TESTS + copies)) == AC


@slow
def test_an_endless_loop_under_pytest_timeout(tmp_path):
    tests = f"{TESTS}pytestmark = pytest.mark.timeout(0.3)"
    files = {"exercise.toml": 'packages = ["pytest-timeout"]'}
    grade = graded(tmp_path, half_that("while n: pass\n    return 0"), tests, files)
    assert result(grade) == ("TLE", 75)
    assert "no answer in 0.3 s" in grade.feedback


def test_an_older_pytest_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(metadata, "version", lambda name: "8.4.2")
    with pytest.raises(SetupError, match=r"pytest 8\.4\.2 is too old"):
        graded(tmp_path, RIGHT)


def test_a_test_that_nothing_can_run_costs_nobody_a_mark(tmp_path):
    grade = graded(tmp_path, RIGHT, f"{TESTS}async def test_later(): assert half(2) == 1")
    assert grade.score is None
    assert "test_later is async, and nothing runs it" in grade.feedback
