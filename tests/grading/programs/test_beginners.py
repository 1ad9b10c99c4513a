"""Beginners' programs: what they are told, and what `--lenient` forgives."""

from pathlib import Path
from typing import NamedTuple

import pytest
import wrong_programs
from built import grade_one_case
from support import run_command
from tools import (
    CPP,
    PAIRS,
    PRINT,
    READ,
    SUM,
    grade_class,
    in_c,
    judge,
    linux,
    make_class,
    need,
    only,
    verdicts,
)
from wrong_programs import HINTED, LISTED, UNLISTED

from suavez.cli import main
from suavez.grading._catalog import Catalog
from suavez.grading._programs.examining import Examiner
from suavez.grading._programs.examining.prompts import Prompts
from suavez.grading._running.building import build
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import source_of
from suavez.grading._running.system import HERE
from suavez.grading._settings import Settings

slow = pytest.mark.slow
BEGINNERS = Path(__file__).with_name("beginners")


class Expected(NamedTuple):
    verdict: str
    lenient_verdict: str
    words: str = ""
    """Part of the feedback."""
    mistake: str | None = None


EXPECTED = {
    "gets": Expected("AC", "AC"),
    "online-judge": Expected("AC", "AC"),
    "overflow-by-one": Expected("AC", "AC"),
    "conio": Expected("CE", "AC", "Line 4: `conio.h` is Windows-only"),
    "scanf-s": Expected("CE", "AC", "Line 11: `scanf_s` is Windows-only"),
    "reads-past-the-end": Expected("RTE", "AC", "`except EOFError: break`"),
    "prompts": Expected("WA", "AC", 'also prints "Digite o número de eventos:"'),
    "no-ampersand": Expected("RTE", "RTE", "Line 11: scanf needs the address"),
    "uninitialised": Expected(
        "WA", "WA", "Line 11: `maior` may be used here before it is given a value", "maximum_kept"
    ),
    "fflush": Expected("WA", "WA", "Line 10: fflush(stdin) does not drop"),
    "fgets-newline": Expected("PE", "PE", "Line 10: fgets keeps the newline"),
    "opens-a-file": Expected("RTE", "RTE", "tries to open a file"),
    "two-mistakes": Expected("WA", "WA", "Twelve-year-olds", "child_under_12+ages_as_text"),
    "first-category": Expected(
        "WA", "WA", "within each sex only the first category", "only_first_category"
    ),
}


def test_every_beginner_has_an_expected_grade():
    assert {folder.name for folder in BEGINNERS.iterdir()} == EXPECTED.keys()


@slow
@pytest.mark.parametrize(
    "name", only(linux, ["conio", "scanf-s", "uninitialised", "no-ampersand"], among=EXPECTED)
)
def test_a_beginners_program(name):
    (file,) = (BEGINNERS / name).glob("*.*")
    need(file)
    expected = EXPECTED[name]
    strict, lenient = judge(file.stem, file), judge(file.stem, file, lenient=True)
    assert (strict.verdict, lenient.verdict) == (expected.verdict, expected.lenient_verdict)
    assert expected.words in strict.feedback
    assert "with a space" not in strict.feedback
    assert ("Forgiven" in lenient.feedback) == (strict.verdict != lenient.verdict)
    assert strict.mistake == expected.mistake
    if name == "no-ampersand":  # the compiler and the sanitizers both point at that line
        assert strict.feedback.count("Line ") == 1
    if name == "fgets-newline":
        assert "17 of 17 cases pass" in strict.feedback


@slow
def test_a_form_feed_does_not_move_the_line_of_a_hint(tmp_path):
    need(".c")
    file = tmp_path / "midia.c"
    file.write_bytes(b"\f" * 30 + (BEGINNERS / "fflush/midia.c").read_bytes())
    assert EXPECTED["fflush"].words in judge("midia", file).feedback


def test_the_command_takes_lenient(tmp_path):
    folder = make_class(tmp_path / "class", {"ana/a.py": f"print('Digite:')\n{SUM}"})
    exercise, out = make_class(tmp_path / "soma", PAIRS), tmp_path / "out"
    assert grade_class(folder, out, f"--problem={exercise}", "--lenient").returncode == 0
    assert verdicts(out) == {("ana", "soma"): ("AC", 100)}


@slow
@linux
def test_check_warns_of_an_overflow_that_passed_by_luck():
    need(".c")
    result = run_command("check", BEGINNERS / "overflow-by-one/midia.c", encoding="utf-8")
    assert result.returncode == 0
    assert "passed by luck" in result.stdout
    assert "Line 10: The program reaches outside an array" in result.stdout


@slow
def test_check_says_no_more_of_a_right_program(tmp_path, capfd):
    need(".c")
    make_class(tmp_path, {"a.c": in_c(READ + PRINT)})
    exercise = make_class(tmp_path / "soma", PAIRS)
    assert main(["check", str(tmp_path / "a.c"), f"--problem={exercise}"]) == 0
    assert capfd.readouterr().out == "== soma: AC, 100/100 ==\nAccepted: all 2 cases pass.\n"


@slow
def test_check_must_be_told_the_exercise_of_a_program_that_fits_none(tmp_path, capfd):
    need(".c")
    make_class(tmp_path, {"x.c": in_c('puts("1 pessoa morreu por a!!");')})
    assert main(["check", str(tmp_path / "x.c")]) == 2
    assert "with --problem" in capfd.readouterr().err
    assert main(["check", str(tmp_path / "x.c"), "--problem=midia", "--lang=pt"]) == 1
    opening = "== Mídia: Resposta errada, 5/100 ==\nResposta errada. 1 de 17 casos passa."
    assert opening in capfd.readouterr().out


JAVA = "class A { public static void main(String[] x) throws Exception {\n%s\n} }"
JAVA_READS = """var s = new java.util.Scanner(System.in);
for (;;) System.out.println(s.nextInt() + s.nextInt());"""


# By a file's name: its source, and words of the feedback.
CAUSES = {
    "bounds.c": (
        in_c(f"{READ} int v[2];\nv[a + b] = 1; return v[0];"),
        "Line 5: The program reaches outside",
    ),
    "division.c": (in_c(f'{READ}\nprintf("%d", 1 / (a - a / 1));'), "Line 5: This divides by zero"),
    "overflow.c": (
        in_c(f'{READ}\nprintf("%d", (a + b) * 2000000000);'),
        "Line 5: The result does not fit",
    ),
    "assignment.c": (in_c(f"{READ}\nif (a = 7) {PRINT}"), "Line 5: This condition assigns"),
    "format.c": (in_c(f'{READ}\nprintf("%f", a + b);'), "Line 5: A % conversion"),
    "endless.c": (in_c('while (scanf("%d %d", &a, &b)) {}'), "goes on reading"),
    "opens.c": (
        in_c(f'freopen("in.txt", "r", stdin); a = b = 0; {READ} {PRINT}'),
        "Line 4: The program tries to open",
    ),
    "endless.cpp": (
        in_c("for (;;) { cin >> a >> b; cout << a + b << endl; }", CPP),
        "goes on reading",
    ),
    "opens.cpp": (
        in_c('ifstream f("in"); f >> a >> b; cout << a + b;', f"#include <fstream>\n{CPP}"),
        "tries to open",
    ),
    "endless.py": ("import sys\nwhile sys.stdin.readline() != '0': pass", "goes on reading"),
    "end.java": (JAVA % JAVA_READS, "Line 3: The program reads past the end"),
    "empty.java": (JAVA % "new java.util.LinkedList<A>().remove();", "Line 2: The program stopped"),
    "package.js": ("\nrequire('prompt-sync')", "Line 2: `prompt-sync` is not available"),
    "null.js": ("\n\nnull.x", "Line 3: The program stopped with an error"),
}


@slow
@pytest.mark.parametrize(
    "name",
    only(linux, ["bounds.c", "division.c", "overflow.c", "assignment.c", "format.c"], among=CAUSES),
)
def test_the_line_and_the_cause(tmp_path, name):
    source, words = CAUSES[name]
    # Only a program that never ends needs a short limit, which Java could meet as it starts.
    time_limit = 0.2 if name.startswith("endless") else None
    assert words in grade_one_case(tmp_path, name, source, time_limit=time_limit).feedback


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import pandas", "Line 1: `pandas` is not available"),
        ("def f():\n    return int(input())\nf()", "Line 2: This converts to a number"),
    ],
)
def test_the_line_and_the_cause_of_a_python_error(tmp_path, source, words):
    assert words in grade_one_case(tmp_path, "a.py", source).feedback


@slow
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
def test_no_hint_without_evidence(tmp_path, body):
    summary = grade_one_case(tmp_path, "a.c", in_c(body), time_limit=0.2).feedback.partition(
        "\n\n"
    )[0]
    assert "\n" not in summary


FORGIVEN = {
    "console.c": in_c(
        f"SetConsoleOutputCP(65001); {READ} Sleep(9); {PRINT}",
        "#include <stdio.h>\n#include <Windows.h>",
    ),
    "secure-calls.c": in_c(
        'char s[9], t[9]; scanf_s("%s %d", s, 9, &b); strcpy_s(t, 9, s); a = atoi(t);' + PRINT
    ),
    "set.c": in_c('char s[9]; scanf_s("%[^]%c ] %d", s, 9, &b); a = atoi(s);' + PRINT),
    "conio.cpp": in_c("cin >> a >> b; cout << a + b; _getch();", f"#include <conio.h>\n{CPP}"),
    "prompts-and-exit.c": in_c(
        f'puts("Digite dois numeros"); {READ} printf("\\nSoma: "); {PRINT} return 1;'
    ),
    "title-and-pause.py": f"print('=== Soma ===')\n{SUM}\ninput('Pressione Enter para sair')",
}


@pytest.mark.parametrize(
    "name", [name if name.endswith(".py") else pytest.param(name, marks=slow) for name in FORGIVEN]
)
def test_what_lenient_forgives(tmp_path, name):
    if HERE.name == "windows" and not name.startswith(("prompts", "title")):
        grade_one_case(tmp_path, name, FORGIVEN[name]).assert_accepted()  # its calls are there
        return
    assert grade_one_case(tmp_path, name, FORGIVEN[name]).score == 0
    forgiven = grade_one_case(tmp_path, name, FORGIVEN[name], lenient=True)
    assert forgiven.verdict == "AC"
    assert "Forgiven" in forgiven.feedback


@pytest.mark.parametrize(
    "output", ["Digite: 1\n2\n", "Digite: 1\nDigite: 2\nDigite: "], ids=["once", "every line"]
)
def test_a_prompt_is_pointed_out(tmp_path, output):
    grade = judge(make_class(tmp_path, {"1.in": "1\n2\n", "1.ans": "1\n2\n"}), lambda text: output)
    assert grade.verdict == "WA"
    assert 'also prints "Digite:"' in grade.feedback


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


@pytest.fixture(scope="module")
def lenient_runner():
    with Runner(Settings(lenient=True, time_limit=1)) as runner:
        yield runner


WRONG = LISTED | HINTED | UNLISTED


@slow
@pytest.mark.parametrize("name", WRONG)
def test_lenient_lifts_no_wrong_program(lenient_runner, tmp_path, name):
    problem, file = wrong_programs.write(tmp_path, *WRONG[name])
    need(file)
    (exercise,) = Catalog(lenient_runner, [problem]).asked
    program = build(lenient_runner, source_of(file, lenient_runner.languages), lenient=True)
    examiner = Examiner(exercise.spec, program, lenient=True)
    assert not all(examiner.run(case).passed for case in exercise.spec.cases())


def test_an_output_that_the_grader_cut_says_so(tmp_path):
    grade = judge(make_class(tmp_path, PAIRS), lambda text: "3\n" + "x" * 200_000 + "\n")
    assert grade.got.endswith("the grader kept only the start]")
    assert grade.feedback.endswith("the grader kept only the start]")
