"""Right programs get 100; wrong ones are caught, shrunk and named."""

import sys
from pathlib import Path

import pytest
import wrong_programs
from support import PROBLEMS, solve
from tools import BUILT_IN as EXERCISES
from tools import linux, need
from wrong_programs import HINTED, LISTED, SOLUTIONS, UNLISTED

from suavez import lifeboat, sbc
from suavez.grading._judging.mistakes import MistakeMatcher


@linux
@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("extension", [".c", ".cpp", ".py", ".java", ".js", ".rs"])
def test_right_programs_get_100(judge, problem, extension):
    need(extension)
    grade = judge(problem, SOLUTIONS / problem / f"right{extension}")
    grade.assert_accepted()
    assert (grade.score, grade.mistake, grade.input) == (100, None, None)


def test_every_model_has_a_wrong_program():
    assert set(LISTED) == {m.name for exercise in EXERCISES.values() for m in exercise.mistakes}
    assert len(LISTED) == 38


@linux
@pytest.mark.parametrize("mistake", LISTED)
def test_listed_mistakes_are_caught_shrunk_and_named(judge, tmp_path, mistake):
    problem, file = wrong_programs.write(tmp_path, *LISTED[mistake])
    need(file)
    grade, exercise = judge(problem, file), EXERCISES[problem]
    assert (grade.verdict, grade.mistake) == ("WA", mistake), grade.feedback
    assert grade.score < 100
    rows = exercise.validate(grade.input.encode())
    assert exercise.is_fair(rows)
    assert len(rows) <= 3
    assert grade.expected == solve(problem, grade.input) != grade.got


@linux
@pytest.mark.parametrize("words", HINTED)
def test_mistakes_with_no_model_get_a_hint_and_no_name(judge, tmp_path, words):
    problem, file = wrong_programs.write(tmp_path, *HINTED[words])
    need(file)
    grade = judge(problem, file, time_limit=0.5)
    assert words in grade.feedback
    assert (grade.mistake, grade.score < 100) == (None, True)


@linux
@pytest.mark.parametrize("mistake", UNLISTED)
def test_unlisted_mistakes_are_caught_and_not_misnamed(judge, tmp_path, mistake):
    problem, file = wrong_programs.write(tmp_path, *UNLISTED[mistake])
    need(file)
    grade = judge(problem, file)
    assert (grade.verdict in ("WA", "RTE"), grade.mistake) == (True, None), grade.feedback
    assert EXERCISES[problem].is_fair(EXERCISES[problem].validate(grade.input.encode()))


def test_a_mistake_is_not_named_when_one_case_disagrees(judge):
    def almost_the_model(text):
        output = sbc.solve(text).replace("!!\n", "!\n")
        return output if len(text) < 50_000 else output + "bye"

    grade = judge("sbc", almost_the_model)
    assert (grade.verdict, grade.mistake, grade.input.count("\n")) == ("WA", None, 3)


def test_a_model_that_small_cases_clear_is_not_run_on_a_large_failure(judge, monkeypatch):
    tried, predict = [], MistakeMatcher.symptom

    def counted(self, suspect, case):
        tried.append(len(case.input))
        return predict(self, suspect, case)

    monkeypatch.setattr(MistakeMatcher, "symptom", counted)
    grade = judge("sbc", lambda text: sbc.solve(text) if len(text) < 50_000 else "bye")
    assert (grade.verdict, grade.mistake) == ("WA", None)
    assert 0 < max(tried) < 50_000


def test_a_failure_that_needs_a_large_input_is_cut_short(judge):
    grade = judge("lifeboat", lambda text: lifeboat.solve("\n".join(text.split("\n")[:400])))
    assert grade.input.count("\n") > 400
    assert Path(grade.input_file).read_text() == grade.input
    assert grade.input_file in grade.feedback
    assert grade.feedback.count("\n") < 60
    assert grade.score == 88  # 16 of 18, rounded down


@pytest.mark.parametrize(
    ("change", "verdict", "score"),
    [
        (lambda output: output.replace("\n", " \t\r\n") + "\n\n", "AC", 100),
        (str.rstrip, "AC", 100),
        (lambda output: output.replace(" ", "  "), "PE", 50),
        (lambda output: "\n" + output, "PE", 50),
        (str.upper, "WA", 0),
        (lambda output: "", "WA", 0),
        (lambda output: None, "RTE", 0),
        (lambda output: sys.exit(), "RTE", 0),
        (lambda output: bytearray(1 << 60), "MLE", 0),
    ],
)
def test_verdicts_of_a_function(judge, change, verdict, score):
    grade = judge("midia", lambda text: change(sbc.solve(text)), pe_credit=0.5)
    assert (grade.problem, grade.verdict, grade.score) == ("sbc", verdict, score)


def test_any_other_failure_comes_before_a_presentation_error(judge):
    grade = judge("sbc", lambda text: " " + sbc.solve(text) if len(text) < 50_000 else "")
    assert (grade.verdict, grade.score) == ("WA", 94)


@linux
def test_a_function_that_never_returns(judge):
    calls = []

    def loops(text):
        calls.append(text)
        while True:
            pass

    grade = judge("sbc", loops, time_limit=0.01)
    assert (grade.verdict, grade.score, len(calls)) == ("TLE", 0, 2)


@linux
def test_a_command(judge):
    judge("lifeboat", [sys.executable, "-m", "suavez", "solve", "lifeboat"]).assert_accepted()
    missing = judge("lifeboat", ["no-such-program"])
    assert (missing.verdict, missing.score) == ("ERROR", None)


def test_assert_accepted_fails_with_the_feedback_in_the_chosen_language(judge):
    with pytest.raises(AssertionError, match=r"(?s)Resposta errada.*São dois.*Entrada"):
        judge(
            "sbc", lambda text: sbc.solve(text).replace("!!\n", "!\n"), lang="pt"
        ).assert_accepted()


def test_a_teachers_case_accepts_any_order_within_a_full_tie(judge, tmp_path):
    (tmp_path / "ties.in").write_bytes(b"Zeca;M;20;N;N\r\nAbel;M;20;N;N\r\nEva;F;9;N;N")
    (tmp_path / "ties.ans").write_text("1 Eva\n2 Abel\n3 Zeca\n")

    def answering(output):
        def solution(text):
            return output if "Abel" in text else lifeboat.solve(text)

        return judge("lifeboat", solution, extra_cases=tmp_path).verdict

    assert answering("1 Eva\n2 Abel\n3 Zeca\n") == answering("1 Eva\n2 Zeca\n3 Abel\n") == "AC"
    assert answering("1 Eva\n2 Abel\n3 Abel\n") == answering("1 Abel\n2 Eva\n3 Zeca\n") == "WA"
    (tmp_path / "ties.ans").write_text("1 Zeca\n2 Abel\n3 Eva\n")
    with pytest.raises(ValueError, match=r"ties\.ans is not what"):
        answering("")


@pytest.mark.parametrize(
    ("problem", "solution", "settings"),
    [
        ("chess", str, {}),
        ("sbc", "main.cob", {}),
        ("sbc", str, {"time_limit": float("nan")}),
        ("sbc", str, {"pe_credit": 2}),
        ("sbc", str, {"lang": "fr"}),
        ("sbc", str, {"require_sandbox": True}),
    ],
)
def test_bad_requests(judge, problem, solution, settings):
    with pytest.raises(ValueError, match=r"must|no exercise|required"):
        judge(problem, solution, **settings)
