"""From a download to the upload."""

import csv
import io
import json
import resource
import zipfile

import pytest
from tools import PAIRS, SUM, grade_class, linux, make_class, need, read_grades, verdicts, zipped
from wrong_programs import SOLUTIONS

pytestmark = linux
PRODUCT = "a, b = map(int, input().split())\nprint(a * b)"
PRODUCTS = {"1.in": "3 2\n", "1.ans": "6\n", "2.in": "20 5\n", "2.ans": "100\n"}
AC, MISSING, ERROR = ("AC", 100), ("MISSING", 0), ("ERROR", None)
MOODLE = {
    "Ana Sá_11_assignsubmission_file/main.py": SUM,
    "Ana Sá_11_assignsubmission_onlinetext/onlinetext.html": "Segue.",
    "Ana Sá_12_assignsubmission_file/main.py": "print(3)",
}
CANVAS = {"sáana_11_901_main.py": SUM, "sáana_LATE_12_902_main-1.py": "print(3)"}
LAYOUTS = {
    "moodle": MOODLE,
    "old moodle": {name.replace("/", "_/"): text for name, text in MOODLE.items()},
    "flat moodle": {name.replace("/", "_"): text for name, text in MOODLE.items()},
    "in a folder": {f"Lista 1/{name}": text for name, text in MOODLE.items()},
    "canvas": CANVAS,
    "vpl": {
        "Report.txt": "",
        "Sá Ana 11 ana/2026-10-09-08-00-00/main.py": "print(0)",
        "Sá Ana 11 ana/2026-10-10-07-00-00/main.py": SUM,
        "Sá Ana 11 ana/2026-10-10-07-00-00.ceg/execution.py": "",
        "Sá Ana 12 ana2/2026-10-10-07-00-00/main.py": "print(3)",
    },
}


@pytest.fixture
def run(tmp_path):
    def grade(files, *options, both=False, as_zip=False, **more):
        place = tmp_path / ("class.zip" if as_zip else "class")
        make_class(tmp_path, {"class.zip": zipped(files)}) if as_zip else make_class(place, files)
        problems = [f"--problem={make_class(tmp_path / 'soma', PAIRS)}"]
        problems += [f"--problem={make_class(tmp_path / 'vezes', PRODUCTS)}"] * both
        return grade_class(place, tmp_path / "out", *problems, *options, **more)

    return grade


def table(file):
    return list(csv.reader(file.read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_keeps_namesakes_apart(run, tmp_path, layout, as_zip):
    assert run(LAYOUTS[layout], as_zip=as_zip).returncode == 0
    header, first, second = table(tmp_path / "out/marks.csv")
    assert header == ["student", "id", "soma", "mark"]
    assert (first[1:], second[1:]) == (["11", "100", "10.00"], ["12", "50", "5.00"])
    assert first[0] in ("Ana Sá (11)", "Sá Ana (11)", "sáana (11)")


def notebook(*cells):
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    text = {"cell_type": "markdown", "metadata": {}, "source": "print(0)"}
    cells = [text, *(code | {"source": cell} for cell in cells)]
    return json.dumps({"nbformat": 4, "nbformat_minor": 0, "metadata": {}, "cells": cells})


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
    "name": ({"SOMA.py": SUM, "old/soma.py": "", "soma_v1.py": ""}, "its name"),
    "copy": ({"soma (1).py": SUM}, "its name"),
    "longer": ({"SomaFinal_ana.py": SUM}, "its name"),
    "notepad": ({"soma.py.txt": SUM}, "its name"),
    "repository": (
        {"src/soma.py": SUM, ".git/x.py": "", "test_soma.py": "import pytest"},
        "its name",
    ),
    "folder": ({"soma/main.py": SUM, "soma/draft.py": "print(3)"}, "its folder"),
    "zip": ({"t.zip": zipped({"t/soma.py": SUM, "__MACOSX/t/._soma.py": "\0"})}, "its name"),
    "zip-in-zip": ({"t.zip": zipped({"soma.zip": zipped({"a.py": SUM})})}, "its folder"),
    "notebook": ({"Soma.ipynb": notebook("!pip install x\n%time 1", SUM)}, "its name"),
    "colab": ({"x.ipynb": notebook(f"%%writefile soma.py\n{SUM}", "!python soma.py")}, "its name"),
    "samples": ({"ex1.py": SUM}, "what it does"),
    "module": ({"main.py": "import soma\nsoma.run()", "soma.py": f"def run(): {SUM}"}, "its name"),
    "c": ({"main.c": MAIN_C, **ADD}, "what it does"),
    "c-again": (
        {"soma.c": MAIN_C, "include/add-1.h": ADD["add.h"], "add (2).c": ADD["add.c"]},
        "its name",
    ),
    "comment": (
        {"soma.c": MAIN_C, **ADD, "add.c": "// int main() {}\n" + ADD["add.c"]},
        "its name",
    ),
    "backup": (
        {"soma.c": MAIN_C, **ADD, "old/add.c": ADD["add.c"], "b.c": ADD["add.c"]},
        "its name",
    ),
    "no-header": (
        {"soma.c": MAIN_C.replace('#include "add.h"', ""), "b.c": ADD["add.c"]},
        "its name",
    ),
    "package": ({"soma.py": "import util", "util/__init__.py": SUM}, "its name"),
    "project": ({"src/soma.py": "import src.calc", "src/calc.py": SUM}, "its name"),
    "cells": ({"soma.ipynb": notebook(f"%%writefile u.py\n{SUM}", "! ls\nimport u")}, "its folder"),
    "maven": (
        {"Soma.java": MAIN_JAVA, "Add.java": ADD_JAVA, "test/AddTest.java": "import org.junit.*;"},
        "its name",
    ),
    "java": ({"src/p/Main.java": MAIN_JAVA, "src/q/Add.java": ADD_JAVA}, "what it does"),
}


def test_each_way_of_matching_a_file(run, tmp_path):
    need(".c")
    need(".java")
    files = {f"{who}/{name}": text for who, (own, _) in WAYS.items() for name, text in own.items()}
    run(files | {"samples/ex2.py": PRODUCT}, both=True)
    found, page = verdicts(tmp_path / "out"), (tmp_path / "out/report.html").read_text()
    for who, (_, how) in WAYS.items():
        assert (found[who, "soma"], found[who, "vezes"]) == (
            AC,
            AC if who == "samples" else MISSING,
        ), who
        assert (
            f"matched by {how}" in page.partition(f"<h3>{who}</h3>")[2].partition("</summary>")[0]
        )


def test_a_program_that_loses_one_exercise_may_be_for_another(run, tmp_path):
    guarded = f"def read(): pass\nif __name__ == '__main__': {SUM}"
    files = {"a/soma.zip": zipped({"1.py": SUM, "2.py": PRODUCT})}
    files |= {"b/soma.py": SUM, "b/soma2.py": PRODUCT}
    run(files | {"c/ex1.py": guarded, "c/ex2.py": f"from ex1 import read\n{PRODUCT}"}, both=True)
    assert list(verdicts(tmp_path / "out").values()) == [AC] * 6


@pytest.mark.parametrize(
    "files",
    [
        {f"turma/{name}.zip": zipped({"a.py": SUM}) for name in ("ana", "bia")},
        {"turma/ana/a.py": SUM, "turma/bia/a.py": SUM, "LEIAME.txt": ""},
    ],
)
def test_a_zipped_class(run, tmp_path, files):
    run(files, as_zip=True)
    assert verdicts(tmp_path / "out") == {("ana", "soma"): AC, ("bia", "soma"): AC}


def test_grades_follow_the_id_through_a_change_of_name(run, tmp_path):
    run({"souzaana_11_501_soma.py": "print(3)"}, as_zip=True)
    run({"alvesana_11_601_soma.py": SUM}, as_zip=True)
    assert table(tmp_path / "out/marks.csv")[1:] == [["alvesana", "11", "100", "10.00"]]


def test_a_frail_checker_costs_nothing_on_output_that_was_not_meant_for_it(run, tmp_path):
    checker = "import sys\nsys.exit(43 - (int(input()) == int(open(sys.argv[2]).read())))"
    make_class(tmp_path, {"soma/checker.py": checker})
    files = {"ana/1.py": "print('?')", "bia/soma.py": "assert input() == '1 2'\nprint(3)"}
    run(files | {"caio/soma.py": f"print(end='N: ')\n{SUM}"}, "--lenient", both=True)
    assert list(verdicts(tmp_path / "out").values())[::2] == [ERROR, ("RTE", 50), AC]


def test_a_wrong_program_is_placed_by_what_it_resembles(tmp_path):
    source = (SOLUTIONS / "sbc/right.py").read_text().replace("!!", "!")
    grade_class(make_class(tmp_path / "class", {"ana/main.py": source}), tmp_path / "out")
    assert read_grades(tmp_path / "out")["ana", "sbc"]["mistake"] == "one_exclamation_mark"


def test_what_cannot_be_placed_is_unscored_and_never_zero(run, tmp_path):
    files = {
        "a/soma.py": SUM, "a/main.py": "print('?')",
        "b/trabalho.rar": b"Rar!", "c/Main.kt": "", "d/soma.pdf": "", "d/vezes.py": PRODUCT,
        "e/x.ipynb": "{", "f/notes.txt": "Sorry.",
        "g/soma.py": SUM, "g/lista 1.2.txt": PRODUCT,
        "h/soma.zip": zipped({"1.py": SUM, "2.py": PRODUCT + ")"}),
        "i/soma/soma.py": SUM, "i/soma/ex2.py": "print(0)",
    }  # fmt: skip
    assert run(files, both=True).returncode == 1
    expected = [
        AC,
        ERROR,
        *[ERROR] * 4,
        ERROR,
        AC,
        ERROR,
        ERROR,
        MISSING,
        MISSING,
        *[AC, ERROR] * 3,
    ]
    assert list(verdicts(tmp_path / "out").values()) == expected
    assert [row[-1] for row in table(tmp_path / "out/marks.csv")[1:]] == [
        *[""] * 5,
        "0.00",
        *[""] * 3,
    ]


def test_a_zipped_copy_of_a_wrong_program_raises_no_doubt(run, tmp_path):
    run({"a/soma.py": "print(0)", "a/soma.zip": zipped({"main.py": "print(0)"})}, both=True)
    assert list(verdicts(tmp_path / "out").values()) == [("WA", 0), MISSING]


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"soma.py": SUM})


def bomb(megabytes):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("soma.py", SUM)
        with archive.open("zeros", "w") as member:
            for _ in range(megabytes):
                member.write(bytes(1 << 20))
    return data.getvalue()


def test_one_bad_archive_costs_one_student_an_error(run, tmp_path):
    good = zipped({"soma.py": SUM + "\n#" + "x" * 500})
    archives = {
        "cut": (good[:-30], "damaged"),
        "flipped": (good[:45] + bytes(8) + good[53:], "damaged"),
        "many": (zipped({f"{i}": "" for i in range(2000)} | {"soma.py": SUM}), "2000 files"),
        "unpacks": (bomb(256), "256 MB"),
        "large": (good.rjust((64 << 20) + 1), "64 MB"),
        "deep": (nested(4), "nested"),
        "outside": (zipped({"../../soma.py": SUM}), "leads outside"),
        "absolute": (zipped({f"{tmp_path}/planted/soma.py": SUM}), "leads outside"),
    }
    within = {
        "1999": zipped({f"{i}": "" for i in range(1999)} | {"soma.py": SUM}),
        "255": bomb(255),
        "3": nested(3),
    }
    files = {f"{who}/t.zip": data for who, (data, _) in archives.items()}

    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (250 << 20, 250 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    run(
        files | {f"{who}/t.zip": data for who, data in within.items()},
        "--jobs=1",
        preexec_fn=capped,
    )
    grades = read_grades(tmp_path / "out")
    for who, (_, words) in archives.items():
        assert (grades[who, "soma"]["verdict"], words in grades[who, "soma"]["feedback"]) == (
            "ERROR",
            True,
        ), who
    assert [grades[who, "soma"]["score"] for who in within] == [100] * 3
    assert not list(tmp_path.rglob("soma.py"))


def test_a_letter_tells_of_a_bad_archive_in_its_own_language(run, tmp_path):
    run({"ana/t.zip": nested(4), "bia/soma.ipynb": "{", "caio/t.zip": "PK"}, "--lang=pt")
    endings = [g["feedback"].rpartition(": ")[2] for g in read_grades(tmp_path / "out").values()]
    assert endings == [
        "há zips aninhados em mais de 3 níveis",
        "não é um notebook legível",
        "está danificado, ou não é um zip",
    ]


def test_a_damaged_download_is_refused(tmp_path):
    make_class(tmp_path, {"class.zip": zipped(MOODLE)[:-9]})
    result = grade_class(tmp_path / "class.zip", tmp_path / "out")
    assert (result.returncode, "class.zip: it is damaged" in result.stderr) == (2, True)


def test_weights_and_scale(run, tmp_path):
    files = {"ana/soma.py": SUM, "ana/vezes.py": "print(6)"}
    run(files, "--weights", "SOMA=1,vezes=2", "--scale", "20", both=True)
    assert table(tmp_path / "out/marks.csv")[1] == ["ana", "", "100", "50", "13.33"]
    for weights in "soma", "fila=1", "soma=0,vezes=0", "soma=-1":
        assert run(files, "--weights", weights, both=True).returncode == 2


ENGLISH = (
    '\ufeffIdentifier,"Full name",Grade,"Maximum Grade","Grade can be changed",'
    '"Feedback comments"\r\n'
    '"Participant 11","Ana Sá",{},100.00,Yes,"Two\r\nlines, ""quoted"""\r\n'
    '"Participant 12","Ana Sá",{},100.00,Yes,\r\n"Participant 13","Rui Vaz",,100.00,Yes,\r\n'
)
PORTUGUESE = (
    'Identificador,"Nome completo",Nota,"Nota máxima"\n'
    'Participante11,"Ana Sá",{},"10,00"\nParticipante12,"Ana Sá",{},"10,00"'
)
RESAVED = PORTUGUESE.replace('"10,00"', "10").replace(",", ";").replace('"', "")
EXPORT = (
    "Student,ID,Section,Prova (5),Lista 1 (77),Current Score\n,,,Manual Posting,,\n"
    "    Points Possible,,,5.00,20.00,(read only)\n"
    '"Sá, Ana",11,A,4.50,{},9\n"Sá, Ana",12,A,EX,{},\n'
)


@pytest.mark.parametrize(
    ("files", "form", "encoding", "marks", "options"),
    [
        (MOODLE, ENGLISH, "utf-8", ("100.00", "50.00"), []),
        (MOODLE, PORTUGUESE, "utf-8", ('"10,00"', '"5,00"'), []),
        (MOODLE, RESAVED, "cp1252", ("10,00", "5,00"), []),
        (CANVAS, EXPORT, "utf-8", ("20.00", "10.00"), ["--column", "lista 1"]),
    ],
    ids=["moodle", "portuguese", "saved again", "canvas"],
)
def test_a_gradebook_comes_back_with_only_the_marks_changed(
    run, tmp_path, files, form, encoding, marks, options
):
    make_class(tmp_path, {"notas.csv": form.format("", '"1"').encode(encoding)})
    assert run(files, "--gradebook", tmp_path / "notas.csv", *options, as_zip=True).returncode == 0
    assert (tmp_path / "out/upload/notas.csv").read_bytes() == form.format(*marks).encode(encoding)


def test_who_is_left_out_is_listed_and_moodle_gets_its_letters(run, tmp_path):
    make_class(
        tmp_path, {"notas.csv": ENGLISH.format("", "7").replace("7,100.00,Yes", "7,100.00,No")}
    )
    files = MOODLE | {"Eva_14_assignsubmission_file/a.py": SUM}
    said = run(files, "--gradebook", tmp_path / "notas.csv").stderr
    for words in (
        "sent nothing: Rui Vaz",
        "no row in the gradebook: Eva",
        "locked in the gradebook: Ana Sá (12)",
    ):
        assert words in said
    assert b",7,100.00,No" in (tmp_path / "out/upload/notas.csv").read_bytes()
    assert "notas.csv is not filled in again" in run(files).stderr
    with zipfile.ZipFile(tmp_path / "out/upload/feedback.zip") as letters:
        assert "WA, 50/100" in letters.read("Ana Sá_12_assignsubmission_file/feedback.txt").decode()


@pytest.mark.parametrize(
    ("layout", "text", "words"),
    [
        ("moodle", PORTUGUESE.replace("Participante1", "Participante9"), "matches nobody"),
        ("moodle", PORTUGUESE.replace("Ana Sá", "Rui Vaz"), "the marks of groups"),
        ("vpl", PORTUGUESE, "from a Moodle download"),
        ("canvas", EXPORT, "--column: Prova (5); Lista 1 (77)"),
        ("moodle", "nome,nota\nAna,1", "expected a Moodle worksheet"),
        ("moodle", PORTUGUESE.replace("10,00", "1.000"), "not plainly a number"),
        ("moodle", PORTUGUESE.replace("12", "11"), "stands twice"),
    ],
)
def test_a_gradebook_that_cannot_be_filled_is_refused_before_grading(
    run, tmp_path, layout, text, words
):
    make_class(tmp_path, {"notas.csv": text.format("", "")})
    result = run(LAYOUTS[layout], "--gradebook", tmp_path / "notas.csv")
    assert (result.returncode, words in result.stderr, (tmp_path / "out").exists()) == (
        2,
        True,
        False,
    )
