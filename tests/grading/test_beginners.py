"""Beginners' programs: what they are told, and what `--lenient` forgives."""

from pathlib import Path

import pytest
import wrong_programs
from support import run_command
from tools import CPP, PRINT, READ, SUM, grade_class, in_c, linux, make_class, need, read_grades
from wrong_programs import HINTED, LISTED, UNLISTED

from suavez import sbc
from suavez.grading import judge
from suavez.grading._exercises.catalog import Catalog
from suavez.grading._judging.attempt import Attempt
from suavez.grading._judging.prompts import Prompts
from suavez.grading._running.building import build
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import source_of
from suavez.grading._settings import Settings

pytestmark = linux
BEGINNERS = Path(__file__).with_name("beginners")

# The verdict, the verdict under --lenient, and words of the feedback.
EXPECTED = {
    "gets": ("AC", "AC", ""),
    "online-judge": ("AC", "AC", ""),
    "overflow-by-one": ("AC", "AC", ""),
    "conio": ("CE", "AC", "Line 4: `conio.h` is Windows-only"),
    "scanf-s": ("CE", "AC", "Line 11: `scanf_s` is Windows-only"),
    "reads-past-the-end": ("RTE", "AC", "`except EOFError: break`"),
    "prompts": ("WA", "AC", 'also prints "Digite o número de eventos:"'),
    "no-ampersand": ("RTE", "RTE", "Line 11: scanf needs the address"),
    "uninitialised": ("WA", "WA", "Line 11: `maior` may be used here before it is given a value"),
    "fflush": ("WA", "WA", "Line 10: fflush(stdin) does not drop"),
    "fgets-newline": ("PE", "PE", "Line 10: fgets keeps the newline"),
    "opens-a-file": ("RTE", "RTE", "tries to open a file"),
    "two-mistakes": ("WA", "WA", "Twelve-year-olds"),
    "first-category": ("WA", "WA", "within each sex only the first category"),
}


def test_the_class_of_beginners(tmp_path):
    need(".cpp")
    results = []
    for out, options in ("strict", []), ("lenient", ["--lenient"]):
        grade_class(BEGINNERS, tmp_path / out, *options)
        grades = read_grades(tmp_path / out).values()
        results.append({g["student"]: g for g in grades if g["verdict"] != "MISSING"})
    strict, lenient = results
    assert strict.keys() == EXPECTED.keys()
    for name, (verdict, lenient_verdict, words) in EXPECTED.items():
        assert (strict[name]["verdict"], lenient[name]["verdict"]) == (verdict, lenient_verdict), (
            name
        )
        assert words in strict[name]["feedback"]
        assert "with a space" not in strict[name]["feedback"]
        assert ("Forgiven" in lenient[name]["feedback"]) == (verdict != lenient_verdict)
    assert strict["no-ampersand"]["feedback"].count("Line ") == 1
    assert strict["two-mistakes"]["mistake"] == "child_under_12+ages_as_text"
    assert strict["first-category"]["mistake"] == "only_first_category"
    assert "17 of 17 cases pass" in strict["fgets-newline"]["feedback"]


def test_check_warns_of_an_overflow_that_passed_by_luck(tmp_path):
    need(".c")
    result = run_command("check", BEGINNERS / "overflow-by-one/midia.c", encoding="utf-8")
    assert (result.returncode, "passed by luck" in result.stdout) == (0, True)
    assert "Line 10: The program reaches outside an array" in result.stdout
    right = run_command("check", wrong_programs.SOLUTIONS / "sbc/right.c", encoding="utf-8")
    assert (right.returncode, right.stdout) == (
        0,
        "== sbc: AC, 100/100 ==\nAccepted: all 17 cases pass.\n",
    )
    make_class(tmp_path, {"x.py": "print('1 pessoa morreu por a!!')"})
    assert "with --problem" in run_command("check", tmp_path / "x.py", text=True).stderr
    options = "--problem", "midia", "--lang", "pt"
    wrong = run_command("check", tmp_path / "x.py", *options, encoding="utf-8")
    assert wrong.returncode == 1
    assert (
        "== Mídia: Resposta errada, 5/100 ==\nResposta errada. 1 de 17 casos passa." in wrong.stdout
    )


JAVA = "class A { public static void main(String[] x) throws Exception {\n%s\n} }"
JAVA_READS = """var s = new java.util.Scanner(System.in);
for (;;) System.out.println(s.nextInt() + s.nextInt());"""


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        (
            "a.c",
            in_c(f"{READ} int v[2];\nv[a + b] = 1; return v[0];"),
            "Line 5: The program reaches outside",
        ),
        ("a.c", in_c(f'{READ}\nprintf("%d", 1 / (a - a / 1));'), "Line 5: This divides by zero"),
        (
            "a.c",
            in_c(f'{READ}\nprintf("%d", (a + b) * 2000000000);'),
            "Line 5: The result does not fit",
        ),
        ("a.c", in_c(f"{READ}\nif (a = 7) {PRINT}"), "Line 5: This condition assigns"),
        ("a.c", in_c(f'{READ}\nprintf("%f", a + b);'), "Line 5: A % conversion"),
        ("a.c", in_c('while (scanf("%d %d", &a, &b)) {}'), "goes on reading"),
        (
            "a.c",
            in_c(f'freopen("in.txt", "r", stdin); a = b = 0; {READ} {PRINT}'),
            "Line 4: The program tries to open",
        ),
        (
            "a.cpp",
            in_c("for (;;) { cin >> a >> b; cout << a + b << endl; }", CPP),
            "goes on reading",
        ),
        (
            "a.cpp",
            in_c('ifstream f("in"); f >> a >> b; cout << a + b;', f"#include <fstream>\n{CPP}"),
            "tries to open",
        ),
        ("a.py", "import sys\nwhile sys.stdin.readline() != '0': pass", "goes on reading"),
        ("a.py", "import pandas", "Line 1: `pandas` is not available"),
        ("a.py", "def f():\n    return int(input())\nf()", "Line 2: This converts to a number"),
        ("a.java", JAVA % JAVA_READS, "Line 3: The program reads past the end"),
        ("a.java", JAVA % "new java.util.LinkedList<A>().remove();", "Line 2: The program stopped"),
        ("a.js", "\nrequire('prompt-sync')", "Line 2: `prompt-sync` is not available"),
        ("a.js", "\n\nnull.x", "Line 3: The program stopped with an error"),
    ],
    ids=lambda value: value[-30:],
)
def test_the_line_and_the_cause(grade_sum, name, source, words):
    assert words in grade_sum(name, source, time_limit=0.3).feedback


@pytest.mark.parametrize(
    "body",
    [
        f"{READ} for (volatile int i = 0;; i = 0);",
        f'{READ} fflush(stdin); printf("0");',
        f'FILE *f = fopen("in", "r"); if (!f) f = stdin; {READ} puts("0");',
        'long long c = 0; for (a = 0, a; a < 0; a++); printf("%ld", c);',
        'char s[9]; fgets(s, 9, stdin); puts("0");',
        f'{READ} if (a < 0) fopen("log", "w"); puts("0");',
        'int last; while (scanf("%d", &a) == 1) last = a;\nprintf("%d", last);',
    ],
)
def test_no_hint_without_evidence(grade_sum, body):
    summary = grade_sum("a.c", in_c(body), time_limit=0.3).feedback.partition("\n\n")[0]
    assert "\n" not in summary


@pytest.mark.parametrize(
    ("name", "source"),
    [
        (
            "a.c",
            in_c(
                f"SetConsoleOutputCP(65001); {READ} Sleep(9); {PRINT}",
                "#include <stdio.h>\n#include <Windows.h>",
            ),
        ),
        (
            "a.c",
            in_c(
                'char s[9], t[9]; scanf_s("%s %d", s, 9, &b); strcpy_s(t, 9, s); a = atoi(t);'
                + PRINT
            ),
        ),
        ("a.cpp", in_c("cin >> a >> b; cout << a + b; _getch();", f"#include <conio.h>\n{CPP}")),
        (
            "a.c",
            in_c(f'puts("Digite dois numeros"); {READ} printf("\\nSoma: "); {PRINT} return 1;'),
        ),
        ("a.py", f"print('=== Soma ===')\n{SUM}\ninput('Pressione Enter para sair')"),
    ],
    ids=range(5),
)
def test_what_lenient_forgives(grade_sum, name, source):
    assert grade_sum(name, source).score == 0
    forgiven = grade_sum(name, source, lenient=True)
    assert (forgiven.verdict, "Forgiven" in forgiven.feedback) == ("AC", True)


@pytest.mark.parametrize(
    ("answer", "output"),
    [
        ("5\n", "Digite: 15\n"),
        ("5\n", "Digite: -5\n"),
        ("5\n", "Digite: 4\nDigite: 5\n"),
        ("5\n", "Total: 4 Total: 5\n"),
        ("5\n", "Digite: 5\n5\n"),
        ("primo\n", "Digite: nao primo\n"),
        ("primo\n", "Digite um numero nao primo\n"),
        ("3\n", "Digite um numero -1 2 3\n"),
        ("10\n", "Tempo 2:10\n"),
        ("7\n", "Resposta -1 ou 12? 7\n"),
        ("YES\n", "NO\nYES\n"),
        ("Case 1: 5\n", "Case 2: Case 1: 5\n"),
        ("Lista:\n1\n", "Lista:\nLista:\n1\n"),
        ("*\n", "*****\n*\n"),
    ],
)
def test_a_wrong_answer_is_no_prompt(answer, output):
    for source in b"", b'input("Digite um numero ")':
        left, _ = Prompts(source).removed(output.encode(), answer.encode())
        assert left.split() != answer.encode().split()


@pytest.mark.parametrize(
    "prompt", ["Digite um numero ", "Digite (a > 0, ex: 1 2): ", "a,b=", "Digite...", "Valor 2: "]
)
def test_a_prompt_ends_where_its_source_ends_it(prompt):
    prompts = Prompts(f'input("{prompt}")'.encode())
    assert prompts.removed(f"{prompt}5\n".encode(), b"5\n") == (b"5\n", prompt.strip().encode())


@pytest.mark.parametrize(
    "program",
    [*LISTED.values(), *HINTED.values(), *UNLISTED.values()],
    ids=[*LISTED, *HINTED, *UNLISTED],
)
def test_lenient_lifts_no_wrong_program(tmp_path, program):
    problem, file = wrong_programs.write(tmp_path, *program)
    need(file)
    with Runner(Settings(lenient=True, time_limit=1)) as runner:
        (exercise,) = Catalog(runner, [problem]).asked
        built = build(runner, source_of(file, runner.languages), lenient=True)
        attempt = Attempt(exercise, built, lenient=True)
        assert not all(attempt.run(case).passed for case in exercise.cases())


def test_chance_does_not_grade_a_variable_that_was_never_set(grade_sum):
    body = 'int total;\nwhile (scanf("%d", &a) == 1)\ntotal += a;\nprintf("%d", total);'
    grade = grade_sum("a.c", in_c(body))
    assert (grade.verdict, "by luck" in grade.feedback) == ("AC", True)
    assert "Line 6: `total`" in grade.feedback


def test_an_output_that_the_grader_cut_says_so():
    grade = judge("sbc", lambda text: sbc.solve(text) + "x" * 200_000 + "\n")
    assert grade.got.endswith("the grader kept only the start]")
    assert grade.feedback.endswith("the grader kept only the start]")
