"""A hint is true, and it is about the failure."""

import pytest
from built import grade_one_case
from tools import PRINT, READ, in_c, judge, linux, make_class, need

from suavez.grading._programs.comparison import differs_only_in_form

slow = pytest.mark.slow


def summary(grade):
    """The lines of the feedback between its verdict and the failing case."""
    return grade.feedback.partition("\n\n")[0].splitlines()[1:]


@slow
def test_a_stray_full_stop_is_not_blamed_on_a_warning(tmp_path):
    need(".c")
    body = f'{READ} if (b = 2) a = 1;\nif (a < 0)\n  a++;\n  printf("Soma %d.", a + b);'
    make_class(tmp_path, {"a.c": in_c(body), "e/1.in": "1 2", "e/1.ans": "Soma 3"})
    hint, *mark = summary(judge(tmp_path / "e", tmp_path / "a.c"))
    assert "differs only in capitals, accents, punctuation or spacing" in hint
    assert mark == [
        "The first difference is on line 1 of the output:",
        "    Expected: Soma 3",
        "    Got:      Soma 3.",
        "                    ^",
    ]


@pytest.mark.parametrize(
    ("answer", "output", "is_alike"),
    [
        ("Média: 7.5", "media 7.5!", True),
        ("Média: 7.5", "Média: 75", False),
        ("Total -3", "Total 3", False),
        ("a < b", "a > b", False),
        ("1:02", "1 02", False),
        ("..\n.", ".\n..", False),
    ],
)
def test_what_is_only_a_matter_of_form(answer, output, is_alike):
    assert differs_only_in_form(answer.encode(), output.encode()) == is_alike


@slow
@linux
def test_a_warning_that_nothing_ties_to_the_failure_says_so(tmp_path):
    indented = f"{READ}\nif (a < 0)\n  a++;\n  b++;\n{PRINT}"
    assert summary(grade_one_case(tmp_path, "a.c", in_c(indented))) == []
    stray = f"{READ}\nif (a < 0);\n  b++;\n{PRINT}"
    opening, warning, *_ = summary(grade_one_case(tmp_path, "a.c", in_c(stray)))
    assert opening.startswith("The cause was not found.")
    assert warning.startswith("Line 5: A ; ends this if")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("[][0]", "Line 1: This asks for a position that does not exist."),
        ("def f(): f()\nf()", "Line 1: A recursion is endless, or too deep."),
        ("open('saida.txt', 'w').write('3')", "Line 1: The program tries to open a file"),
    ],
)
def test_python_gets_no_advice_about_c(tmp_path, source, words):
    grade = grade_one_case(tmp_path, "a.py", source)
    assert summary(grade)[0].startswith(words)
    assert not any(word in summary(grade)[0] for word in ("string", "array"))


def test_an_endless_print_is_not_shown_the_graders_own_error(tmp_path):
    grade = grade_one_case(tmp_path, "a.py", "while True: print('x' * 100_000)")
    assert (grade.verdict, summary(grade)) == ("OLE", [])
    assert "OSError" not in grade.feedback


def test_errors_call_a_file_by_its_own_name(tmp_path):
    feedback = grade_one_case(tmp_path, "minha soma.py", "print('main.py')\n1 / 0").feedback
    assert 'File "minha soma.py", line 2' in feedback
    assert "The program's output:\n    main.py" in feedback


@slow
@pytest.mark.parametrize("step", ["t += a", "t *= a"])
@linux
def test_an_unset_variable_is_named_even_where_zeros_would_not_help(tmp_path, step):
    body = f'int t;\nwhile (scanf("%d", &a) == 1) {step};\nprintf("%d.0", t);'
    feedback = grade_one_case(tmp_path, "a.c", in_c(body)).feedback
    assert feedback.startswith("Wrong answer.")
    assert "Line 5: `t`" in feedback
