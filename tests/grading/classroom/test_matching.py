"""Which exercise each of a student's files is for, and the doubt where nothing tells."""

from types import SimpleNamespace

import pytest
from tools import (
    AC,
    ERROR,
    MISSING,
    PAIRS,
    PRODUCT,
    PRODUCTS,
    SUM,
    make_class,
    need,
    notebook,
    unix,
    zipped,
)

from suavez.grading._catalog import Catalog
from suavez.grading._classroom.matching.names import How, by_name
from suavez.grading._classroom.pipeline import ClassRun
from suavez.grading._classroom.plan import Plan
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings

as_functions = pytest.mark.usefixtures("run_as_functions")


@pytest.fixture
def grade(tmp_path):
    """Grades Ana's files. Gives her result in `soma` and in `vezes`, with how each was matched."""

    def run(files, exercises=(("soma", PAIRS), ("vezes", PRODUCTS)), **settings):
        make_class(tmp_path / "class/ana", files)
        plan = Plan([str(make_class(tmp_path / name, tests)) for name, tests in exercises])
        results = []
        anywhere = Settings(require_sandbox=False, **settings)
        with ClassRun(tmp_path / "class", None, anywhere, plan) as run:
            for work in run.chosen:
                grade = run.grader.grade(work).grade
                result = SimpleNamespace(verdict=(grade.verdict, grade.score), said=grade.feedback)
                result.how = work.match.how.key if work.match else None
                results.append(result)
        return results

    return run


def verdicts(results):
    return [result.verdict for result in results]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("Mídia.PY", ("sbc", How.EXACT_NAME)),
        ("NAUFRA\u0301GIO.py", ("lifeboat", How.EXACT_NAME)),
        ("src/fila.c.txt", ("clinic_queue", How.EXACT_NAME_IN_SUBFOLDER)),
        ("MidiaFinal_v02.py", ("sbc", How.PART_OF_NAME)),
        ("midia/fila 2/main.py", ("clinic_queue", How.FOLDER)),
        ("midia_e_fila.py", None),
        ("multimidia.py", None),
    ],
)
def test_a_name_in_any_case_and_with_or_without_accents(path, expected):
    naming = by_name(path, Catalog(Runner(Settings())).known)
    assert (naming and (naming.exercise.name, naming.how)) == expected


MAIN_C = """#include <stdio.h>
#include "add.h"
int main() { int a, b; scanf("%d %d", &a, &b); printf("%d", add(a, b)); }"""
ADD = {"add.h": "int add(int, int);", "add.c": "int add(int a, int b) { return a + b; }"}
MAIN_JAVA = """package p;
import q.Add;
public class Main { public static void main(String[] a) { Add.run(); } }"""
ADD_JAVA = """package q;
public class Add { public static void run() {
var s = new java.util.Scanner(System.in); System.out.println(s.nextInt() + s.nextInt()); } }"""
# By student: their files, and how the program for `soma` is matched.
WAYS = {
    "name": ({"SOMA.py": SUM, "old/soma.py": "", "soma_v1.py": ""}, "name"),
    "copy": ({"soma (1).py": SUM}, "name"),
    "longer": ({"SomaFinal_ana.py": SUM}, "name"),
    "notepad": ({"soma.py.txt": SUM}, "name"),
    "repository": (
        {"src/soma.py": SUM, ".git/x.py": "", "test_soma.py": "import pytest"},
        "name",
    ),
    "folder": ({"soma/main.py": SUM, "soma/draft.py": "print(3)"}, "folder"),
    "zip": ({"t.zip": zipped({"t/soma.py": SUM, "__MACOSX/t/._soma.py": "\0"})}, "name"),
    "zip-in-zip": ({"t.zip": zipped({"soma.zip": zipped({"a.py": SUM})})}, "folder"),
    "notebook": ({"Soma.ipynb": notebook("!pip install x\n%time 1", SUM)}, "name"),
    "colab": ({"x.ipynb": notebook(f"%%writefile soma.py\n{SUM}", "!python soma.py")}, "name"),
    "samples": ({"ex1.py": SUM}, "samples"),
    "module": ({"main.py": "import soma\nsoma.run()", "soma.py": f"def run(): {SUM}"}, "name"),
    "c": ({"main.c": MAIN_C, **ADD}, "samples"),
    "c-again": (
        {"soma.c": MAIN_C, "include/add-1.h": ADD["add.h"], "add (2).c": ADD["add.c"]},
        "name",
    ),
    "comment": (
        {"soma.c": MAIN_C, **ADD, "add.c": "// int main() {}\n" + ADD["add.c"]},
        "name",
    ),
    "backup": (
        {"soma.c": MAIN_C, **ADD, "old/add.c": ADD["add.c"], "b.c": ADD["add.c"]},
        "name",
    ),
    "no-header": (
        {"soma.c": MAIN_C.replace('#include "add.h"', ""), "b.c": ADD["add.c"]},
        "name",
    ),
    "package": ({"soma.py": "import util", "util/__init__.py": SUM}, "name"),
    "project": ({"src/soma.py": "import src.calc", "src/calc.py": SUM}, "name"),
    "cells": ({"soma.ipynb": notebook(f"%%writefile u.py\n{SUM}", "! ls\nimport u")}, "name"),
    "maven": (
        {"Soma.java": MAIN_JAVA, "Add.java": ADD_JAVA, "test/AddTest.java": "import org.junit.*;"},
        "name",
    ),
    "java": ({"src/p/Main.java": MAIN_JAVA, "src/q/Add.java": ADD_JAVA}, "samples"),
}


COMPILED = ["c", "c-again", "comment", "backup", "no-header", "maven", "java"]
WITH_MODULES = ["module", "package", "project", "cells"]


@pytest.mark.parametrize(
    "way", [pytest.param(way, marks=pytest.mark.slow) if way in COMPILED else way for way in WAYS]
)
def test_each_way_of_matching_a_file(grade, request, way):
    if way not in COMPILED + WITH_MODULES:
        request.getfixturevalue("run_as_functions")
    files, how = WAYS[way]
    for name in files:
        need(name)
    soma, vezes = grade(files)
    assert (soma.verdict, soma.how, vezes.verdict) == (AC, how, MISSING)


def test_the_only_program_is_for_the_only_exercise(grade):
    (soma,) = grade({"x.py": "("}, [("soma", PAIRS)])
    assert (soma.verdict, soma.how) == (("CE", 0), "only")


@pytest.mark.parametrize(
    "files",
    [
        {"ex1.py": SUM, "ex2.py": PRODUCT},
        {"soma.zip": zipped({"1.py": SUM, "2.py": PRODUCT})},
        {"soma.py": SUM, "soma2.py": PRODUCT},
    ],
    ids=["no names", "one folder", "one name"],
)
@as_functions
def test_a_program_that_loses_one_exercise_may_be_for_another(grade, files):
    assert verdicts(grade(files)) == [AC, AC]


def test_a_program_that_another_imports_may_be_for_an_exercise_of_its_own(grade):
    guarded = f"def read(): pass\nif __name__ == '__main__': {SUM}"
    files = {"ex1.py": guarded, "ex2.py": f"from ex1 import read\n{PRODUCT}"}
    assert verdicts(grade(files)) == [AC, AC]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"1.py": "print('?')"}, ERROR),
        ({"soma.py": "assert input() == '1 2'\nprint(3)"}, ("RTE", 50)),
        ({"soma.py": f"print(end='N: ')\n{SUM}"}, AC),
    ],
)
@as_functions
@unix
def test_a_frail_checker_costs_nothing_on_output_not_meant_for_it(grade, tmp_path, files, expected):
    checker = """#!/bin/sh
read output
case $output in *[!0-9]*) exit 1 ;; esac
[ "$output" = "$(cat "$2")" ] && exit 42
exit 43
"""
    make_class(tmp_path, {"soma/checker.sh": checker})
    soma, _ = grade(files, lenient=True)
    assert soma.verdict == expected


@as_functions
def test_a_wrong_program_is_placed_by_what_it_resembles(grade):
    news = {"1.in": "", "1.ans": "2 pessoas morreram por raio!!\n"}
    boats = {"1.in": "", "1.ans": "1 Ana\n2 Beatriz\n3 Carlos\n"}
    files = {"main.py": "print('2 pessoas morreram por raio!')"}
    results = grade(files, [("news", news), ("boats", boats)])
    assert verdicts(results) == [("WA", 0), MISSING]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"soma.py": SUM, "main.py": "print('?')"}, [AC, ERROR]),
        ({"trabalho.rar": b"Rar!"}, [ERROR, ERROR]),
        ({"Main.kt": ""}, [ERROR, ERROR]),
        ({"foto.jpg": ""}, [ERROR, ERROR]),
        ({"soma.pdf": "", "vezes.py": PRODUCT}, [ERROR, AC]),
        ({"x.ipynb": "{"}, [ERROR, ERROR]),
        ({"soma.py": SUM, "lista 1.2.txt": PRODUCT}, [AC, ERROR]),
        ({"soma.zip": zipped({"1.py": SUM, "2.py": PRODUCT + ")"})}, [AC, ERROR]),
        ({"soma/soma.py": SUM, "soma/ex2.py": "print(0)"}, [AC, ERROR]),
    ],
)
@as_functions
def test_what_cannot_be_placed_is_unscored_and_never_zero(grade, files, expected):
    assert verdicts(grade(files)) == expected


def test_a_note_or_a_test_case_raises_no_doubt(grade):
    assert verdicts(grade({"notes.txt": "Sorry.", "soma.in": "1 2"})) == [MISSING, MISSING]


@as_functions
def test_a_zipped_copy_of_a_wrong_program_raises_no_doubt(grade):
    files = {"soma.py": "print(0)", "soma.zip": zipped({"main.py": "print(0)"})}
    assert verdicts(grade(files)) == [("WA", 0), MISSING]


def test_a_program_that_the_machine_could_not_try_says_why(grade, tmp_path):
    make_class(tmp_path, {"languages.toml": '[c]\ncompile = ["no-such-compiler"]'})
    soma, _ = grade({"main.c": "int main() {}"}, languages=tmp_path / "languages.toml")
    assert soma.verdict == ERROR
    assert "main.c could not be tried on the samples (no-such-compiler" in soma.said


@pytest.mark.parametrize(
    ("files", "ending"),
    [
        (
            {"t.zip": zipped({"2.zip": zipped({"3.zip": zipped({"4.zip": zipped({})})})})},
            "há zips aninhados em mais de 3 níveis",
        ),
        ({"soma.ipynb": "{"}, "não é um notebook legível"),
        ({"t.zip": "PK"}, "está danificado, ou não é um zip"),
    ],
)
def test_a_bad_archive_is_told_of_in_the_letters_language(grade, files, ending):
    soma, _ = grade(files, lang="pt")
    assert (soma.verdict, soma.said.rpartition(": ")[2]) == (ERROR, ending)
