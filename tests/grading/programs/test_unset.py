"""A C or C++ program earns nothing by a variable that it never sets."""

import os
import shutil

import pytest
from built import grade_one_case
from tools import AC, CPP, READ, in_c, judge, linux, make_class, need, unix

from suavez.grading._running.building.variables import with_fills, without_values

slow = pytest.mark.slow

EACH = 'while (scanf("%d", &a) == 1)'
# Each prints 3 for "1 2" if its variables start at zero. With it: the variable, and the lines on
# which it is declared and read.
NEEDING_ZEROS = {
    "sum": (f'int s;\n{EACH} s += a;\nprintf("%d", s);', "s", (4, 5)),
    "counts": (f'int c[200], n = 1;\n{EACH} c[a]++;\nprintf("%d", n + c[1] + c[2]);', "c", (4, 5)),
    "string": ("char t[9];\na = getchar(); t[0] = a + 2;\nputs(t);", "t", (4,)),
    "index": (f'int v[9] = {{0}}, i;\n{EACH} v[i++] = a;\nprintf("%d", v[0] + v[1]);', "i", (4, 5)),
    "loop": (f'long n;\n{READ} while (n) n--;\nprintf("%d", a + b);', "n", (4, 5)),
    "flag": (f'_Bool f;\n{EACH} if (a > 5) f = 1;\nprintf("%d", f ? 0 : 3);', "f", (4, 6)),
    "counter": (f'{READ}\nfor (int i; i < b; i++) a++;\nprintf("%d", a);', "i", (5,)),
    "second": (f'int x, y;\n{READ} if (a) x = a; y += b;\nprintf("%d", x + y);', "y", (4, 5)),
}


def assert_blames(grade, variable, lines):
    assert (grade.verdict, grade.score, grade.mistake) == ("WA", 0, "unset_variable")
    assert any(f"Line {line}: `{variable}`" in grade.feedback for line in lines), grade.feedback


@slow
@pytest.mark.parametrize("name", NEEDING_ZEROS)
def test_what_passes_only_with_zeros_is_wrong_unless_lenient(tmp_path, name):
    body, variable, lines = NEEDING_ZEROS[name]
    assert_blames(grade_one_case(tmp_path, "a.c", in_c(body), time_limit=1), variable, lines)
    forgiven = grade_one_case(tmp_path, "a.c", in_c(body), time_limit=1, lenient=True)
    assert (forgiven.verdict, forgiven.score) == AC
    assert "Forgiven: a case passes only by what a variable holds" in forgiven.feedback


@slow
def test_nor_does_the_optimised_build_pass_it_on_large_inputs(tmp_path):
    need(".c")
    files = {"a.c": in_c(NEEDING_ZEROS["sum"][0])}
    for size in 1 << 20, 1 << 21:
        files |= {f"e/{size}.in": "1 2".ljust(size), f"e/{size}.ans": "3"}
    assert_blames(judge(make_class(tmp_path, files) / "e", tmp_path / "a.c"), "s", [4, 5])


@slow
def test_in_cpp_too(tmp_path):
    body = 'string name = "";\nint s;\nwhile (cin >> a) s += a;\ncout << s << name;'
    assert_blames(grade_one_case(tmp_path, "a.cpp", in_c(body, CPP)), "s", [7])


@slow
@linux
def test_what_passes_only_with_garbage_is_wrong_too(tmp_path):
    need(".c")
    source = in_c(f'int most;\n{EACH} if (a > most) most = a;\nprintf("%d", most);')
    files = {"e/1.in": "-4 -3", "e/1.ans": "-3", "e/secret.in": "4 9", "e/secret.ans": "9"}
    make_class(tmp_path, files | {"a.c": source})
    grade = judge(tmp_path / "e", tmp_path / "a.c")
    assert (grade.verdict, grade.score, grade.mistake) == ("WA", 50, "unset_variable")
    assert "Line 5: `most`" in grade.feedback


@slow
def test_variables_whose_garbage_shows_only_together(tmp_path):
    body = 'int x, y;\nsscanf("", "%d %d", &x, &y);\nprintf("%d", x && y ? 0 : 3);'
    assert_blames(grade_one_case(tmp_path, "a.c", in_c(body)), "x", [4])


@slow
def test_even_where_the_compiler_has_no_doubt(tmp_path):
    head = "#include <stdio.h>\n#include <string.h>\n"
    head += "__attribute__((noinline)) int room(char *t) { return memchr(t, 0, 3) ? 0 : 3; }"
    source = in_c('char t[9];\nprintf("%d", room(t));', head)
    assert_blames(grade_one_case(tmp_path, "a.c", source), "t", [6, 7])


@slow
def test_a_variable_that_is_doubted_but_always_set_costs_nothing(tmp_path):
    source = in_c(f'int last;\n{EACH} last = a;\nprintf("%d", last + 1);')
    assert grade_one_case(tmp_path, "a.c", source).feedback == "Accepted: the only case passes."


@slow
def test_a_letter_that_hides_the_case_still_names_the_line(tmp_path):
    source = in_c(NEEDING_ZEROS["sum"][0])
    assert_blames(grade_one_case(tmp_path, "a.c", source, hide_tests=True), "s", [4, 5])


@slow
@unix
@pytest.mark.parametrize("name", ["sum", "counts", "counter"])
def test_a_compiler_that_cannot_fill_variables_gives_the_same_grade(tmp_path, monkeypatch, name):
    need(".c")
    refuses = 'for word; do case $word in -ftrivial*) echo "unknown $word" >&2; exit 1;; esac; done'
    make_class(tmp_path, {"old/bin/gcc": f'#!/bin/sh\n{refuses}\nexec {shutil.which("gcc")} "$@"'})
    (tmp_path / "old/bin/gcc").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "old/bin"), prepend=os.pathsep)
    body, variable, lines = NEEDING_ZEROS[name]
    assert_blames(grade_one_case(tmp_path, "a.c", in_c(body)), variable, lines)
    grade_one_case(tmp_path, "a.c", in_c(body), lenient=True).assert_accepted()


SOURCE = """#define LOCAL int macro;
int global;
struct pair { int member; };
int f(int parameter) {
    static int kept; struct { int field; } own;
    unsigned long read, set, given = 1, *pointer, grid[2][N], list[] = {1, 2}, maybe;
    struct pair whole; char text[9] = "a; int quoted;"; /* int comment; */
    int early, count = scanf("%d", &early);
    for (set = 0; set < 9; set++) { int inner; scanf("%d", &inner); read += set; }
    if (given) maybe = 1; else return parameter;
    whole.member = grid[0][0] = *pointer;
}"""


def test_the_variables_that_a_text_declares_with_no_value():
    found = without_values({"a.c": SOURCE.encode()})
    assert [(one.name, one.line, one.is_set_first) for one in found] == [
        ("read", 6, False),
        ("set", 6, True),
        ("pointer", 6, False),
        ("grid", 6, False),
        ("maybe", 6, False),
        ("whole", 7, False),
        ("inner", 9, True),
    ]
    assert (found[0].first_read, found[4].first_read) == (9, None)


def test_a_fill_follows_its_declaration_on_the_same_line():
    files = {"a.c": 'void f() {\nputs("é"); int a, b;\nint c;\n}'.encode()}
    is_zero = {one: one.name == "a" for one in without_values(files) if one.name != "b"}
    expected = 'void f() {\nputs("é"); int a, b; a=0;\nint c; c=254;\n}'
    assert with_fills(files, "{name}={byte};", is_zero) == {"a.c": expected.encode()}
