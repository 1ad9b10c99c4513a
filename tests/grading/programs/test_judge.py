"""Right programs get 100; wrong ones are caught, shrunk and named."""

import io
import re
import sys
import time
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest
import wrong_programs
from support import PROBLEMS, solve
from tools import BUILT_IN, PAIRS, built_in, make_class, need
from wrong_programs import HINTED, LISTED, SOLUTIONS, UNLISTED

from suavez import lifeboat, sbc
from suavez.grading._judge import Judge
from suavez.grading._programs.examining import Examiner
from suavez.grading._programs.exercise import ProgramExercise
from suavez.grading._programs.hints.mistakes import FailureSearch, MatchedMistake, MistakeMatcher
from suavez.grading._running.building import build
from suavez.grading._running.building.programs import Function
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import source_of
from suavez.grading._settings import Settings

slow = pytest.mark.slow


@pytest.fixture(scope="module")
def runner():
    with Runner(Settings(require_sandbox=False)) as runner:
        yield runner


def program_of(runner, file):
    """A Python file runs in this process, which is far quicker than starting Python."""
    if file.suffix != ".py":
        need(file)
        return build(runner, source_of(file, runner.languages))
    code = compile(file.read_text(), file, "exec")

    def solution(text):
        with patch("sys.stdin", io.StringIO(text)), redirect_stdout(io.StringIO()) as output:
            exec(code, {})
        return output.getvalue()

    return Function(solution, runner.languages[".py"])


def without_the_large_cases(problem):
    spec = built_in(problem, seed=0)
    small = [case for case in spec.cases() if len(case.rows) < 1000]
    return replace(spec, cases=lambda: small)


def each_wrong_program(table):
    """Its names as parameters. A program that needs a compiler or a runtime is slow."""
    return [
        pytest.param(name, marks=[] if right.endswith(".py") else [slow])
        for name, (right, *_) in table.items()
    ]


@slow
@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("extension", [".c", ".cpp", ".py", ".java", ".js", ".rs"])
def test_right_programs_get_100_in_every_language(runner, problem, extension):
    file = SOLUTIONS / problem / f"right{extension}"
    need(file)
    spec = built_in(problem, seed=0)
    if extension in (".java", ".js"):
        # These are slow to start. The largest cases hold the odd names and causes too.
        smallest, *others = spec.cases()
        spec = replace(spec, cases=lambda: [smallest, *others[-5:]])
    judgement = Judge(runner).judge(ProgramExercise(runner, spec), file)
    grade = judgement.grade("", problem)
    grade.assert_accepted()
    assert (grade.score, grade.mistake, grade.input) == (100, None, None)


def test_every_model_has_a_wrong_program():
    modelled = set()
    for rules in BUILT_IN.values():
        modelled |= {mistake.name for mistake in rules.mistakes}
    assert set(LISTED) == modelled
    assert len(LISTED) == 38


@pytest.mark.parametrize("name", each_wrong_program(LISTED))
def test_listed_mistakes_are_caught_shrunk_and_named(runner, tmp_path, name):
    problem, file = wrong_programs.write(tmp_path, *LISTED[name])
    spec = without_the_large_cases(problem)
    examiner = Examiner(spec, program_of(runner, file))
    examiner.run_all()
    first = next(trial for trial in examiner.trials if not trial.passed)
    shown, mistake = FailureSearch(spec, runner.seconds).explain(examiner, first)
    assert (shown.verdict, mistake.name) == ("WA", name)
    rows = BUILT_IN[problem].validate(shown.case.input)
    assert BUILT_IN[problem].is_fair(rows)
    assert len(rows) <= 3
    assert shown.answer.decode() == solve(problem, shown.case.input)
    assert shown.answer != shown.outcome.stdout


@slow
def test_a_compiled_programs_mistake_is_named_through_the_largest_cases(judge, tmp_path):
    problem, file = wrong_programs.write(tmp_path, *LISTED["ties_ignored"])
    need(file)
    grade = judge(problem, file)
    assert (grade.verdict, grade.mistake) == ("WA", "ties_ignored")
    assert grade.score < 100
    assert grade.input.count("\n") == 3
    assert grade.expected == solve(problem, grade.input) != grade.got


def test_two_mistakes_made_at_once_are_both_named(judge):
    def wrong(text):
        output = sbc.solve(text).replace("!!\n", "!\n")
        return re.sub("^1 pessoa morreu", "1 pessoas morreram", output, flags=re.MULTILINE)

    grade = judge("sbc", wrong)
    assert grade.mistake == "always_plural+one_exclamation_mark"
    assert '"1 pessoa morreu".\nThe headline ends with one' in grade.feedback


@slow
@pytest.mark.parametrize("words", HINTED)
def test_mistakes_with_no_model_get_a_hint_and_no_name(judge, tmp_path, words):
    problem, file = wrong_programs.write(tmp_path, *HINTED[words])
    need(file)
    grade = judge(problem, file, time_limit=0.5)
    assert words in grade.feedback
    assert grade.mistake is None
    assert grade.score < 100


@pytest.mark.parametrize("name", each_wrong_program(UNLISTED))
def test_unlisted_mistakes_are_caught_and_not_misnamed(runner, tmp_path, name):
    problem, file = wrong_programs.write(tmp_path, *UNLISTED[name])
    spec = built_in(problem, seed=0)
    examiner = Examiner(spec, program_of(runner, file))
    matcher = MistakeMatcher(spec)
    possible = []
    for mistake in [*spec.mistakes, *spec.pairs()]:
        possible += [MatchedMistake(mistake, way) for way in mistake.ways]
    # Once it has failed and no model can be it, later cases could change nothing.
    failures = []
    for case in spec.cases():
        trial = examiner.run(case)
        if not trial.passed:
            failures.append(trial)
        possible = [match for match in possible if matcher.symptom(match, case) == trial.symptom]
        if failures and not possible:
            break
    assert failures[0].verdict in ("WA", "RTE")
    assert [match.mistake.name for match in possible] == []


def test_a_mistake_is_not_named_when_one_case_disagrees(judge):
    def almost_the_model(text):
        output = sbc.solve(text).replace("!!\n", "!\n")
        return output if len(text) < 50_000 else output + "bye"

    grade = judge("sbc", almost_the_model)
    assert (grade.verdict, grade.mistake, grade.input.count("\n")) == ("WA", None, 3)


def test_a_mistake_is_not_named_when_the_shrunk_case_disagrees(judge):
    scored = {case.input.decode() for case in built_in("sbc", seed=0).cases()}

    def the_model_only_on_the_scored_cases(text):
        output = sbc.solve(text)
        return output.splitlines()[0] if text in scored else "bye"  # one_case_only

    grade = judge("sbc", the_model_only_on_the_scored_cases)
    assert (grade.verdict, grade.mistake) == ("WA", None)


def test_a_model_that_small_cases_clear_is_not_run_on_a_large_failure(runner, monkeypatch):
    tried = []
    symptom = MistakeMatcher.symptom

    def wrong_when_large(text):
        return sbc.solve(text) if len(text) < 50_000 else "bye"

    def counted(self, match, case):
        tried.append(len(case.input))
        return symptom(self, match, case)

    monkeypatch.setattr(MistakeMatcher, "symptom", counted)
    spec = built_in("sbc", seed=0)
    examiner = Examiner(spec, Function(wrong_when_large, runner.languages[".py"]))
    examiner.run_all()
    assert examiner.count("WA") == 1
    assert MistakeMatcher(spec).match(examiner.trials) is None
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


def test_any_other_failure_comes_before_a_presentation_error(judge, tmp_path):
    grade = judge(make_class(tmp_path, PAIRS), lambda text: " 3" if text == "1 2\n" else "")
    assert (grade.verdict, grade.score, grade.input) == ("WA", 50, "20 5\n")


@slow
def test_a_function_that_never_returns(judge, tmp_path):
    calls = []

    def loops(text):
        calls.append(text)
        while True:
            time.sleep(0.01)

    grade = judge(make_class(tmp_path, PAIRS), loops, time_limit=0.01)
    assert (grade.verdict, grade.score, len(calls)) == ("TLE", 0, 2)


def test_a_command(judge, tmp_path):
    spec = make_class(tmp_path, {"1.in": "Ana;F;30;N;N\n", "1.ans": "1 Ana\n"})
    judge(spec, [sys.executable, "-m", "suavez", "solve", "lifeboat"]).assert_accepted()
    missing = judge("lifeboat", ["no-such-program"])
    assert (missing.verdict, missing.score) == ("ERROR", None)


def test_assert_accepted_fails_with_the_feedback_in_the_chosen_language(judge):
    grade = judge("sbc", lambda text: sbc.solve(text).replace("!!\n", "!\n"), lang="pt")
    with pytest.raises(AssertionError, match=r"(?s)Resposta errada.*São dois.*Entrada"):
        grade.assert_accepted()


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
