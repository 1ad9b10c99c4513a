"""A mark is the program's own doing, and not the optimiser's, the sandbox's or the shell's."""

import os
import shutil
import subprocess
import sys

import pytest
from built import grade_one_case, run_once
from tools import (
    AC,
    ANYWHERE,
    CPP,
    ERROR,
    PAIRS,
    PRINT,
    READ,
    SUM,
    grade_class,
    grade_class_in_new_process,
    in_c,
    judge,
    lacking_windows_calls,
    linux,
    make_class,
    need,
    read_grades,
    unix,
    verdicts,
)

from suavez.grading._running import sandbox

slow = pytest.mark.slow
SMALLER = in_c(f'int m; {READ}\nif (a < b) m = a;\nelse if (b < a) m = b;\nprintf("%d\\n", m);')


def grade_on(folder, name, source, input, answer, **settings):
    need(name)
    make_class(folder, {name: source, "e/1.in": input, "e/1.ans": answer})
    return judge(folder / "e", folder / name, **settings)


@slow
@pytest.mark.parametrize("name", ["a.c", "a.cpp"])
@linux
def test_the_optimiser_hides_no_unset_variable(tmp_path, name):
    grade = grade_on(tmp_path, name, SMALLER, "5 5", "5")
    assert grade.verdict == "WA"
    assert "Line 7: `m` may be used here before it is given a value" in grade.feedback
    assert grade_on(tmp_path, name, SMALLER, "0 0", "0").mistake == "unset_variable"
    assert "\n" not in grade_on(tmp_path, name, SMALLER, "4 5", "4").feedback


INLINE = "#include <stdio.h>\ninline int same(int n) { return n; }"
CONSTANT = f"{CPP} struct A {{ static const int most = 9; }};"
NO_RETURN = f"{CPP} int show(int n) {{ cout << n; }}"
# By a file's name: its source, an input, and what it prints as it is written.
AS_WRITTEN = {
    "constant.c": (in_c(f'int m; {READ} if (a < b) m = 7; printf("%d", m == 7);'), "5 5", "0"),
    "overflow.c": (in_c(f'{READ} printf("%d", a + 1 > a);'), "2147483647 0", "0"),
    "inline.c": (in_c(f"{READ} a = same(a); {PRINT}", INLINE), "1 2", "3"),
    "constant.cpp": (in_c("cout << max(A::most, 1);", CONSTANT), "", "9"),
    "large.cpp": (in_c("show(3);", NO_RETURN), " " * (1 << 20), "3"),
    "no-return.cpp": (in_c("show(3);", NO_RETURN), "", "3"),
}


@slow
@pytest.mark.parametrize("name", AS_WRITTEN)
def test_a_program_does_what_it_says_and_not_what_the_optimiser_may_assume(tmp_path, name):
    grade_on(tmp_path, name, *AS_WRITTEN[name]).assert_accepted()


@slow
def test_the_time_that_zeroing_takes_costs_no_case(tmp_path):
    head = """#include <stdio.h>
__attribute__((noipa)) void use(int *spare) { spare[0] = 1; }
__attribute__((noipa)) void step(void) { int spare[1000000]; use(spare); }"""
    source = in_c(f"{READ} for (int i = 0; i < 1000000; i++) step(); {PRINT}", head)
    grade_one_case(tmp_path, "a.c", source, time_limit=0.3).assert_accepted()


@slow
def test_nor_does_the_stack_that_an_unoptimised_call_takes(tmp_path):
    head = "#include <stdio.h>\nint count(int n, int sum) { return n ? count(n - 1, sum) : sum; }"
    source = in_c(f"{READ} a = count(9000000, a); {PRINT}", head)
    grade_one_case(tmp_path, "a.c", source, memory_limit=80).assert_accepted()


@unix
def test_a_compiler_that_refuses_a_steady_option_goes_without_it(grade_sum, tmp_path):
    table = """[python]
compile = ["sh", "-c", '[ "$1" != -new ] || ! echo unknown -new >&2', "sh", "{source}"]
steady = ["-new"]"""
    make_class(tmp_path, {"languages.toml": table})
    grade_sum("a.py", SUM, languages=tmp_path / "languages.toml").assert_accepted()


SOMA = """public class Soma { public static void main(String[] a) {
var s = new java.util.Scanner(System.in);
System.out.println(Conta.add(s.nextInt(), s.nextInt())); } }"""
CONTA = """public class Conta { static int add(int a, int b) { return a + b; }
public static void main(String[] a) { System.out.println("a try"); } }"""


@slow
def test_the_matched_file_runs_and_not_a_helper_with_a_main(tmp_path):
    need(".java")
    folder = make_class(tmp_path / "class", {"ana/Soma.java": SOMA, "ana/Conta.java": CONTA})
    grade_class(folder, tmp_path / "out", "--problem", make_class(tmp_path / "soma", PAIRS))
    assert verdicts(tmp_path / "out") == {("ana", "soma"): AC}


@slow
def test_a_java_string_is_never_rewritten():
    source = '''// "a quote, in a comment
public class A { public static void main(String[] a) {
    char quote = '"';
    System.out.print("public class A\\n" + """
        public enum "B" """); } }'''
    assert run_once("a.java", source).stdout == b'public class A\npublic enum "B"'


def test_a_python_string_is_never_rewritten():
    source = "#!/bin/python\n# coding: cp1252\nprint('''\n# coding: é''')"
    assert run_once("a.py", source).stdout.decode() == "\n# coding: é\n"


RIGHT = {
    "scratch file": "open('t', 'a').write(input())\nprint(sum(map(int, open('t').read().split())))",
    "scratch folder": f"import os\nos.mkdir('work')\n{SUM}",
    "processes": """import multiprocessing
if __name__ == '__main__':
    with multiprocessing.Pool() as pool:
        print(sum(pool.map(int, input().split())))""",
    "stack": f"import resource\nresource.setrlimit(resource.RLIMIT_STACK, (-1, -1))\n{SUM}",
    "long number": f"import math\nstr(math.factorial(2000))\n{SUM}",
}


@pytest.mark.parametrize("is_isolated", [True, False])
@pytest.mark.parametrize("name", RIGHT)
def test_what_a_right_program_may_do(grade_sum, monkeypatch, name, is_isolated):
    if not is_isolated:
        monkeypatch.setattr(sandbox, "why_no_sandbox", lambda: "turned off")
    if name == "stack":
        resource = pytest.importorskip("resource")
        if resource.getrlimit(resource.RLIMIT_STACK)[1] != resource.RLIM_INFINITY:
            pytest.skip("this shell limits the stack")
    grade_sum("a.py", RIGHT[name]).assert_accepted()


@slow
@linux
def test_memory_that_processes_share_counts_once(tmp_path):
    source = f"""import os, time
data = b'x' * (20 << 20)
for _ in range(8):
    if not os.fork():
        time.sleep(9)
time.sleep(0.1)
{SUM}"""
    grade_one_case(tmp_path, "a.py", source, memory_limit=32).assert_accepted()


@pytest.mark.parametrize("is_isolated", [True, False])
@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ("exit(137)", "exit status 137"),
        ("exit(139)", "exit status 139"),
        pytest.param("import os; os.kill(os.getpid(), 11)", "signal SIGSEGV", marks=unix),
    ],
)
def test_an_exit_status_is_no_signal(tmp_path, monkeypatch, ending, words, is_isolated):
    if not is_isolated:
        monkeypatch.setattr(sandbox, "why_no_sandbox", lambda: "turned off")
    grade = grade_one_case(tmp_path, "a.py", ending)
    assert grade.verdict == "RTE"
    assert words in grade.feedback


DEEP = in_c(f"volatile char big[20 << 20]; {READ} big[0] = big[a << 10] = 1; {PRINT}")
RESERVES = f"import mmap\nmmap.mmap(-1, 8 << 30, prot=0)\n{SUM}"


@slow
@pytest.mark.parametrize(
    ("limit", "most", "name", "source", "option"),
    [
        ("RLIMIT_STACK", 8 << 20, "soma.c", DEEP, "-s"),
        ("RLIMIT_AS", 4 << 30, "soma.py", RESERVES, "-v"),
    ],
    ids=["stack", "address space"],
)
@linux
def test_a_limit_of_the_teachers_shell_is_named(tmp_path, limit, most, name, source, option):
    import resource

    limit = getattr(resource, limit)
    need(".c")
    files = {f"ana/{name}": source, "bia/soma.py": "1 / 0", "caio/soma.c": in_c('puts("3");')}
    options = make_class(tmp_path / "class", files), tmp_path / "out"
    options += "--problem", make_class(tmp_path / "soma", PAIRS)
    others = [("RTE", 0), ("WA", 50)]

    def graded_under(hard):
        grade_class_in_new_process(
            *options, preexec_fn=lambda: resource.setrlimit(limit, (most, hard))
        )
        return list(verdicts(tmp_path / "out").values())

    assert graded_under(most) == [ERROR, *others]
    assert f"`ulimit {option}`" in read_grades(tmp_path / "out")["ana", "soma"]["feedback"]
    assert graded_under(resource.getrlimit(limit)[1]) == [AC, *others]


OWN_ITOA = "#include <stdio.h>\n#include <string.h>\nint itoa(int n) { return n; }"
KIN = {
    "strrev.c": ('char s[] = "abc"; printf("%s %d", strupr(strrev(s)), itoa(1));', OWN_ITOA),
    "itoa.cpp": (
        'char s[9]; printf("%s %d", _strupr(itoa(0xcba, s, 16)), !strnicmp("CBA", "cbx", 2));',
        "#include <cstdio>",
    ),
}


@slow
@pytest.mark.parametrize("name", KIN)
@lacking_windows_calls
def test_strrev_and_its_kin(tmp_path, name):
    strict = grade_on(tmp_path, name, in_c(*KIN[name]), "", "CBA 1")
    assert strict.verdict == "CE"
    assert "is Windows-only" in strict.feedback
    grade_on(tmp_path, name, in_c(*KIN[name]), "", "CBA 1", lenient=True).assert_accepted()


@pytest.fixture
def one_student(tmp_path):
    def grade(student, command=(), **env):
        folder = make_class(tmp_path / "class", {f"{student}/soma.py": SUM})
        words = [*command, sys.executable, "-m", "suavez", "grade", folder, "--lang=pt", *ANYWHERE]
        words += ["--out", tmp_path / "out", "--problem", make_class(tmp_path / "soma", PAIRS)]
        return subprocess.run(words, env=os.environ | env, capture_output=True, encoding="utf-8")

    return grade


@linux
def test_an_unreadable_home(one_student, tmp_path):
    home = tmp_path / "locked/home"
    home.mkdir(parents=True)
    home.parent.chmod(0)
    command = []
    if os.geteuid() == 0:  # permissions stop root only without these two capabilities
        if not shutil.which("setpriv"):
            pytest.skip("setpriv is not installed")
        command = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    result = one_student("ana", command, HOME=str(home), XDG_CACHE_HOME="")
    home.parent.chmod(0o700)
    assert (result.returncode, verdicts(tmp_path / "out")) == (0, {("ana", "soma"): AC})


@linux
def test_a_locale_that_cannot_spell_a_name_is_refused_before_starting(one_student, tmp_path):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0"}
    assert one_student("ana", **ascii_only).returncode == 0
    shutil.rmtree(tmp_path / "out")
    refused = one_student("João", **ascii_only)
    assert (refused.returncode, (tmp_path / "out").exists()) == (2, False)
    assert "cannot spell João; set PYTHONUTF8=1" in refused.stderr
    assert one_student("João", LC_ALL="C", PYTHONUTF8="1").returncode == 0
