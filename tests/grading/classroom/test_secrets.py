"""With no option, no letter gives away a secret test or the seed."""

import json
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from shapes import RIGHT, TESTS, exercise, graded, half_that
from tools import PAIRS, SUM, judge, make_class, read_grades, run_main, unix

from suavez.grading._classroom.store.folder import GradesFolder
from suavez.grading._folders.files import is_named_secret

SAMPLE = {"in": "1 2\n", "ans": "3\n"}
SECRET = {"in": "7001 7002\n", "ans": "14003\n"}


def pair(stem, case):
    return {f"{stem}.{end}": text for end, text in case.items()}


KATTIS = pair("data/sample/1", SAMPLE) | pair("data/secret/1", SECRET)
BOCA = {
    "description/problem.info": "basename=soma",
    "compare/c": '#!/bin/sh\ncmp -s "$1" "$2" && exit 4\nexit 6',
    "limits/c": "#!/bin/sh\necho 1 1 256 1024",
    "input/1": SAMPLE["in"],
    "output/1": SAMPLE["ans"],
    "input/2": SECRET["in"],
    "output/2": SECRET["ans"],
}
EXERCISES = [
    pytest.param(KATTIS, id="Kattis"),
    pytest.param(BOCA, id="BOCA", marks=unix),
    *(
        pytest.param(pair("tests/1", SAMPLE) | pair(stem, SECRET), id=stem)
        for stem in ("tests/secret1", "tests/Hidden/1", "tests/a/ocultos/sample")
    ),
]


def grade(tmp_path, files, source, *options):
    """The short command, on one student from Moodle."""
    folder = make_class(tmp_path / "class", {"Ana_7_assignsubmission_file/soma.py": source})
    words = "--out", tmp_path / "out", "--problem", make_class(tmp_path / "soma", files)
    return run_main("grade", folder, *words, "--no-require-sandbox", *options)


def sent(out):
    """All that the student is sent."""
    with zipfile.ZipFile(out / "upload/feedback.zip") as archive:
        texts = [archive.read(name) for name in archive.namelist()]
    texts += [file.read_bytes() for file in [*out.glob("feedback/*"), *out.glob("inputs/*/*")]]
    return b"".join(texts).decode()


def seed_of(out):
    return json.loads((out / "grades.json").read_text(encoding="utf-8"))["seed"]


@pytest.mark.parametrize("files", EXERCISES)
def test_what_the_author_marks_as_secret_is_hidden(tmp_path, files):
    out = tmp_path / "out"
    grade(tmp_path, files, "print(3)")
    assert "1 hidden test fails" in sent(out)
    assert "700" not in sent(out)
    assert "14003" not in sent(out)
    assert "7001 7002" in (out / "report.html").read_text(encoding="utf-8")
    grade(tmp_path, files, "print(3)", "--no-hide-tests")
    assert "7001 7002" in sent(out)


@pytest.mark.parametrize(("hide_tests", "is_shown"), [(None, True), (False, True), (True, False)])
def test_only_the_option_hides_an_ordinary_test(tmp_path, hide_tests, is_shown):
    feedback = judge(make_class(tmp_path, PAIRS), lambda _: "3", hide_tests=hide_tests).feedback
    assert ("20 5" in feedback) == is_shown


@pytest.mark.parametrize(
    ("path", "subject", "is_secret"),
    [
        ("tests/test_hidden.py", "area", True),
        ("secret/secret1.in", "secret", True),
        ("secreto/1.in", "soma", True),
        ("tests/not_secret.in", "soma", False),
        ("secret_santa_test.py", "secret_santa", False),
        ("test_secret_santa.py", "secret_santa", False),
        ("hidden/test_secret_santa.py", "secret_santa", True),
    ],
)
def test_the_names_that_mark_a_secret(path, subject, is_secret):
    assert is_named_secret(path.split("/"), subject=subject) == is_secret


def test_an_extra_case_may_be_secret(tmp_path):
    exercise = make_class(tmp_path / "soma", pair("1", SAMPLE))
    extra = make_class(tmp_path / "extra", pair("soma/secret1", SECRET))
    assert "700" not in judge(exercise, lambda _: "3", extra_cases=extra).feedback


def test_a_pytest_file_may_be_secret(tmp_path):
    secret = "from shapes import half\ndef test_odd(): assert half(7001) == 3500.5"
    files = {"tests/hidden/test_more.py": secret}
    feedback = graded(tmp_path, half_that("return n // 2"), files=files).feedback
    assert "1 hidden test fails" in feedback
    assert "7001" not in feedback
    shown = graded(tmp_path, half_that("return n // 2"), files=files, hide_tests=False).feedback
    assert "7001" in shown


def test_even_if_it_fails_as_it_is_collected(tmp_path):
    files = {"test_hidden.py": "from shapes import half\nODD = half(7001)\ndef test_odd(): pass"}
    grade = graded(tmp_path, half_that("return {4: 2, 0: 0}[n]"), files=files)
    assert (grade.score, "7001" in grade.feedback) == (80, False)


def test_a_secret_test_that_hardly_shrinks_stays_hidden(tmp_path):
    numbers = "".join(f"{number}\n" for number in range(7001, 7041))
    files = {
        "secret.in": numbers,
        "solution.py": "print(3)",
        "validator.py": "import sys\nsys.exit(any(len(line) != 5 for line in sys.stdin))",
    }
    failed = judge(make_class(tmp_path, files), lambda text: "3" if len(text) < 190 else "4")
    assert (failed.verdict, failed.input, failed.input_file) == ("WA", None, None)


def test_a_checker_that_fails_tells_only_the_teacher(tmp_path):
    checker = "import sys\nanswer = open(sys.argv[2]).read()\n"
    checker += "assert input() != 'x', answer\nsys.exit(42)"
    said = grade(tmp_path, pair("secret", SECRET) | {"checker.py": checker}, "print('x')").stderr
    assert "14003" in said
    assert "14003" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "14003" not in sent(tmp_path / "out")


GENERATED = {
    "solution.py": SUM,
    "generator.py": "import random, sys\nprint(random.Random(sys.argv[1]).getrandbits(40), 1)",
}


def test_a_new_folder_draws_a_seed_and_keeps_it(tmp_path):
    out = tmp_path / "out"
    cases = tmp_path / "cases"
    run_main("cases", make_class(tmp_path / "soma", GENERATED), "--out", cases)
    table = {file.read_text(): file.with_suffix(".ans").read_text() for file in cases.glob("*.in")}
    cheat = f"print({table}.get(input() + chr(10)))"
    grade(tmp_path, GENERATED, cheat, "--seed=0")
    assert [one["score"] for one in read_grades(out).values()] == [100]
    grade(tmp_path, GENERATED, cheat)
    assert seed_of(out) == 0

    out.rename(tmp_path / "earlier")
    grade(tmp_path, GENERATED, cheat)
    seed = seed_of(out)
    assert [one["score"] for one in read_grades(out).values()] == [0]
    assert seed > 2**20
    assert str(seed) not in sent(out)
    assert "other settings" not in grade(tmp_path, GENERATED, SUM).stderr
    assert seed_of(out) == seed


def test_two_first_runs_share_their_seed(tmp_path):
    together = threading.Barrier(2, timeout=60)

    def drawn(out):
        with GradesFolder(out, []).own_seed() as seed:
            together.wait()
            return seed

    with ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(drawn, [tmp_path / "a"] * 2))) == 1
        assert len(set(pool.map(drawn, [tmp_path / "b", tmp_path / "c"]))) == 2


def test_a_refused_run_leaves_no_folder(tmp_path):
    assert grade(tmp_path, PAIRS, SUM, "--weights=other=1").returncode == 2
    assert not (tmp_path / "out").exists()


def test_code_under_pytest_cannot_read_the_seed(tmp_path):
    tests = f"import hypothesis\n{TESTS}"
    peeks = half_that("import hypothesis; return hypothesis.core.global_force_seed")
    make_class(tmp_path, {"mine.py": peeks, "right.py": RIGHT})
    feedback = judge(exercise(tmp_path, tests), tmp_path / "mine.py", seed=987654321).feedback
    assert "Got:" in feedback
    assert "987654321" not in feedback
