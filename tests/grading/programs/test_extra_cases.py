"""The cases that a teacher adds with `--extra-cases`."""

import pytest
from test_exercises import ADDS, printing
from tools import PAIRS, judge, make_class, unix

from suavez.grading._catalog import Catalog
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings


@unix
def test_an_extra_case_takes_the_solutions_answer(tmp_path):
    extra = make_class(tmp_path / "extra", {"large.in": "100 200\n"})
    solved = make_class(tmp_path / "solved", {"1.in": "1 2\n", "solution.sh": ADDS})
    wrong = judge(solved, printing("3"), extra_cases=extra)
    assert (wrong.score, wrong.input, wrong.expected) == (50, "100 200\n", "300\n")
    with pytest.raises(ValueError, match=r"large\.in: it has no \.ans, and soma has no solution"):
        judge(make_class(tmp_path / "soma", PAIRS), str, extra_cases=extra)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"notes.txt": ""}, "there is no NAME.in file here"),
        ({"a.in": "???"}, "as sbc, line 1: .*; as lifeboat, line 1: .*; as clinic_queue"),
        ({"sbc/a.in": "\n"}, "neither empty nor above"),
    ],
)
def test_extra_cases_that_cannot_be_used_are_refused(tmp_path, files, words):
    with pytest.raises(ValueError, match=words):
        judge("sbc", str, extra_cases=make_class(tmp_path, files))


def test_an_extra_case_outside_the_statement_is_used_with_a_warning(tmp_path):
    extra = make_class(tmp_path, {"sbc/a.in": "1\na\n0 1\n"})
    with Runner(Settings(extra_cases=extra)) as runner:
        (exercise,) = Catalog(runner, ["sbc"]).asked
    assert b"1\na\n0 1\n" in [case.input for case in exercise.spec.cases()]
    (warning,) = exercise.warnings
    assert "a.in is outside the statement: line 3" in warning
