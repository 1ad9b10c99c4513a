"""Kattis and BOCA packages, made here in their layouts."""

from pathlib import Path

import pytest
from test_exercises import ADDS, ANY_SPLIT, seconds_allowed, shell, verify
from tools import SUM, in_c, judge, make_class, need, unix, zipped

from suavez.grading._catalog import Catalog
from suavez.grading._programs.formats.kattis_files import Flags
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings

DATA = {"data/sample/1.in": "1 2\n", "data/sample/1.ans": "3\n"}
DATA |= {"data/secret/g/2.in": "20 5\n", "data/secret/g/2.ans": "25\n"}
NEW = "problem_format_version: 2025-09\n"
DRAFT = "problem_format_version: 2023-07-draft\n"
VALIDATOR = shell("read a b; [ $a -le {{most}} ] && exit 42\nexit 43")
SPLIT_IN_SHELL = shell('read a b; [ $((a + b)) = $(cat "$1") ] && exit 42\nexit 43')


def answering(package, output):
    return judge(package, lambda text: output)


@pytest.mark.parametrize(
    ("flags", "output", "is_right"),
    [
        ("", "yes\n100.0", True),
        ("", " YES 100.0 \n\n", True),
        ("", "Yes 100", False),
        ("", "Yes100.0", False),
        ("", "Yes 100.0 x", False),
        ("case_sensitive", "Yes\n100.0", True),
        ("case_sensitive", "yes 100.0\n", False),
        ("space_change_sensitive", "YES 100.0\n", True),
        ("space_change_sensitive", "Yes  100.0\n", False),
        ("space_change_sensitive", "Yes 100.0", False),
        ("float_absolute_tolerance 0.1", "Yes 1.0005e2", True),
        ("float_absolute_tolerance 0.1", "Yes 101", False),
        ("float_relative_tolerance 0.1", "Yes 109", True),
        ("float_relative_tolerance 0.1", "Yes 111", False),
        ("float_tolerance 0.1", "Yes 109", True),
        ("float_tolerance 0.1", "Yes 1_00", False),
        ("float_tolerance 0.1", "Yes nan", False),
    ],
)
def test_the_default_comparison_and_its_flags(tmp_path, flags, output, is_right):
    files = {"data/sample/1.in": "\n", "data/sample/1.ans": "Yes 100.0\n"}
    package = make_class(tmp_path, files | {"problem.yaml": f"validator_flags: {flags}"})
    grade = answering(package, output)
    assert grade.verdict == ("AC" if is_right else "WA")
    assert ("differ only in white space" in grade.feedback) == (output == "Yes 100.0")


@pytest.mark.parametrize(
    "files",
    [
        {
            "problem.yaml": "",
            "data/secret/testdata.yaml": "output_validator_flags: float_tolerance 1",
        },
        {
            "problem.yaml": NEW,
            "data/secret/test_group.yaml": "output_validator_args: [float_tolerance, 1]",
        },
        {
            "problem.yaml": DRAFT,
            "data/secret/testdata.yaml": "output_validator_flags: float_tolerance 1",
        },
        {
            "problem.yaml": DRAFT,
            "data/secret/testdata.yaml": "output_validator_args: [float_tolerance, 1]",
        },
        {
            "problem.yaml": NEW,
            "data/secret/g/2.yaml": "output_validator_args: [float_tolerance, '1']",
        },
    ],
)
def test_flags_hold_for_their_own_cases_alone(tmp_path, files):
    ignored = {"data/invalid_input/x.in": "x", "data/valid_output/y.in": "y"}
    grade = answering(make_class(tmp_path, DATA | files | ignored), "24.5")
    assert (grade.score, grade.input) == (50, "1 2\n")


@pytest.mark.parametrize(
    "files",
    [
        {"problem.yaml": "", "data/secret/g/2.hint": "Two digits."},
        {"problem.yaml": NEW, "data/secret/g/2.yaml": "hint: Two digits."},
    ],
)
def test_a_cases_hint(tmp_path, files):
    assert "Two digits." in answering(make_class(tmp_path, DATA | files), "3").feedback.split("\n")


@pytest.mark.parametrize(
    "files",
    [
        {"problem.yaml": "validation: custom", "output_validators/v/check.py": ANY_SPLIT},
        {"problem.yaml": DRAFT, "output_validators/v/check.py": ANY_SPLIT},
        {
            "problem.yaml": NEW,
            "output_validator/__main__.py": "import a",
            "output_validator/a.py": ANY_SPLIT,
        },
        pytest.param(
            {
                "problem.yaml": NEW,
                "output_validator/build": "#!/bin/sh\ncp draft run",
                "output_validator/draft": SPLIT_IN_SHELL,
            },
            marks=unix,
        ),
    ],
    ids=["legacy", "draft", "a module", "scripts"],
)
def test_an_output_validator(tmp_path, files):
    package = make_class(
        tmp_path, files | {"data/secret/1.in": "10\n", "data/secret/1.ans": "5 5\n"}
    )
    assert [answering(package, output).verdict for output in ("1 9", "1 1")] == ["AC", "WA"]


@pytest.mark.parametrize(
    ("name", "english", "portuguese"),
    [
        ("Sum", "Sum", "Sum"),
        ("{en: Sum, pt-BR: Soma}", "Sum", "Soma"),
        ("{sv: Summa}", "Summa", "Summa"),
    ],
)
def test_a_packages_title_in_each_language(tmp_path, name, english, portuguese):
    package = make_class(tmp_path, DATA | {"problem.yaml": f"name: {name}"})
    with Runner(Settings()) as runner:
        (exercise,) = Catalog(runner, [package]).asked
    assert (exercise.title("en"), exercise.title("pt")) == (english, portuguese)


@pytest.mark.parametrize(
    ("given", "validator", "expected"),
    [
        ("-n 5", "v.py", ["-n", "5"]),
        ("-n 5", "v.ctd", []),
        ({"v": ["-n", 5]}, "v.py", ["-n", "5"]),
        ({"name": "v.py", "flags": "-n 5"}, "v.py", ["-n", "5"]),
        ({"name": "other", "flags": "-n 5"}, "v.py", []),
    ],
)
def test_flags_may_be_for_one_input_validator(given, validator, expected):
    assert Flags(for_output=[], for_input=given).for_input_validator(Path(validator)) == expected


def test_an_output_validator_that_exits_0_has_failed(tmp_path):
    files = {"problem.yaml": NEW, "output_validator/check.py": "pass"}
    assert answering(make_class(tmp_path, DATA | files), "3").verdict == "ERROR"


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"problem.yaml": "validation: custom interactive"}, "interactive"),
        ({"problem.yaml": "type: scoring"}, "scored"),
        ({"problem.yaml": NEW + "type: [pass-fail, multi-pass]"}, "multi-pass"),
        ({"problem.yaml": NEW, "data/secret/g/test_group.yaml": "max_score: 30"}, "scored groups"),
        ({"problem.yaml": NEW, "data/secret/g/2.yaml": "args: [-v]"}, "arguments"),
        ({"problem.yaml": "", "include/c/main.c": ""}, "included code"),
        ({"problem.yaml": "problem_format_version: 2031-01"}, "format 2031-01"),
        ({"problem.yaml": "validator_flags: exact"}, "exact is no flag"),
        ({"problem.yaml": "validation: custom"}, "no program here"),
        ({"problem.yaml": "a: [b"}, "problem.yaml: while parsing"),
        ({"problem.yaml": "", "data/secret/3.in": ""}, "no 3.ans"),
        ({"problem.yaml": "", ".timelimit": "soon"}, "timelimit: the time limit must be"),
        ({"problem.yaml": DRAFT, "data/testdata.yaml": "scoring: {score: 3}"}, "scored groups"),
        ({"problem.yaml": "- a"}, "expected lines such as"),
        ({"problem.yaml": "limits: 3"}, "limits must hold keys"),
        ({"problem.yaml": "limits: {memory: much}"}, "memory must be a number"),
        ({"problem.yaml": "validator_flags: float_tolerance"}, "needs a number after it"),
        ({"problem.yaml": NEW, "data/secret/g/2.files/a": ""}, "bring files"),
    ],
)
def test_what_cannot_be_graded_is_refused_by_name(tmp_path, files, words):
    with pytest.raises(ValueError, match=words):
        answering(make_class(tmp_path, DATA | files), "3")


@pytest.mark.slow
@unix
def test_verify_holds_each_solution_to_its_label(tmp_path):
    files = {
        "problem.yaml": NEW + "constants: {most: 20}\nlimits: {time_limit: 0.3}",
        "input_validators/v.sh": VALIDATOR,
        "submissions/accepted/a.sh": ADDS,
        "submissions/accepted/a.kt": "",
        "submissions/wrong_answer/three.sh": shell("echo 3"),
        # The label is about some case, not the first that fails.
        "submissions/time_limit_exceeded/t.sh": shell("read a b; while [ $a = 20 ]; do :; done"),
        "submissions/run_time_error/r.sh": shell("exit 1"),
    }
    package = make_class(tmp_path, DATA | files)
    status, said = verify(package)
    assert status == 0, said
    assert "5 ok, 0 failed, 1 not run" in said
    assert "a.kt" in said
    assert answering(package, "3").mistake == "three"

    mislabelled = {
        "submissions/accepted/b.sh": shell("echo 3"),
        "submissions/wrong_answer/c.sh": ADDS,
    }
    status, said = verify(make_class(package, mislabelled))
    assert status == 1
    assert "5 ok, 2 failed" in said


def test_a_legacy_package_derives_its_limit_and_knows_python_2(tmp_path):
    burns = "import time\nwhile time.process_time() < 0.25: pass\n"
    files = {
        "problem.yaml": "limits: {time_multiplier: 5}",
        "data/secret/1.in": "1 2\n",
        "data/secret/1.ans": "3\n",
        "input_format_validators/v.ctd": "INT(0,99) SPACE INT(0,99) NEWLINE",
        "submissions/accepted/slow.py": burns + SUM,
        "submissions/accepted/old.py": "print sum(map(int, raw_input().split()))",
        "languages.toml": "[python2]\nrun = ['no-such-python', '{source}']",
    }
    package = make_class(tmp_path, files)
    status, said = verify(package, "--languages", tmp_path / "languages.toml")
    assert status == 0, said
    assert "may take 2 s" in said
    assert "it is Python 2" in said


@pytest.mark.parametrize(
    ("files", "seconds"),
    [
        ({".timelimit": "2.5\n"}, 2.5),
        ({"domjudge-problem.ini": "color = 'red'\ntimelimit = '7'\n"}, 7),
        ({"problem.yaml": NEW + "limits: {time_limit: 4}", ".timelimit": "2"}, 4),
    ],
)
def test_a_time_limit_beside_the_package(tmp_path, files, seconds):
    assert seconds_allowed(make_class(tmp_path, DATA | files), ".py") == seconds


@pytest.mark.slow
@pytest.mark.parametrize("label", ["wrong_answer", "run_time_error"])
@pytest.mark.parametrize(("version", "is_bound"), [(NEW, True), ("", False)])
@unix
def test_a_slow_wrong_solution_bounds_the_limit_in_the_new_format(
    tmp_path, label, version, is_bound
):
    burns = "import time\nwhile time.process_time() < 0.55: pass\n"
    files = {
        "problem.yaml": version,
        "data/secret/1.in": "1 2\n",
        "data/secret/1.ans": "3\n",
        "submissions/accepted/a.sh": ADDS,
        f"submissions/{label}/b.py": burns + ("1 / 0" if label == "run_time_error" else ""),
    }
    assert seconds_allowed(make_class(tmp_path, files), ".py") == (2 if is_bound else 1)


@pytest.mark.slow
@unix
def test_verify_knows_the_formats_extensions_and_names_what_it_skips(tmp_path):
    need(".cpp")
    with_a_reference = in_c('int &c = a; scanf("%d %d", &c, &b); printf("%d", a + b);')
    files = {
        "problem.yaml": "limits: {time_limit: 5}",
        "submissions/accepted/a.py3": f"# not raw_input\n{SUM}",
        "submissions/accepted/b.C": with_a_reference,
        "submissions/time_limit_exceeded/prints.sh": shell("yes"),
        "submissions/slow/c.py": SUM,
    }
    status, said = verify(make_class(tmp_path, DATA | files))
    assert status == 0, said
    assert "4 ok, 0 failed, 1 not run" in said
    assert "submissions/slow is skipped" in said


BOCA = {
    "description/problem.info": 'basename=add\nfullname="A Soma"\n',
    "input/a": "1 2\n",
    "output/a": "Sum 3\n",
    "limits/c": "#!/bin/sh\necho 4; echo 10; echo 64; echo 1024",
    "limits/py3": "#!/bin/sh\necho 1; echo 5; echo 64; echo 1024",
    "compare/c": '#!/bin/sh\ncmp -s "$1" "$2" && exit 4\ndiff -qiw "$1" "$2" && exit 5\nexit 6',
}


@pytest.mark.parametrize(
    ("output", "verdict"), [("Sum 3\n", "AC"), ("SUM  3\n", "PE"), ("3\n", "WA")]
)
@unix
def test_a_boca_zip_compares_by_its_own_script(tmp_path, output, verdict):
    grade = answering(make_class(tmp_path, {"p1.zip": zipped(BOCA)}) / "p1.zip", output)
    assert (grade.problem, grade.verdict) == ("p1", verdict)


@unix
def test_boca_limits_are_by_language_and_repetition(tmp_path):
    package = make_class(tmp_path, BOCA)
    assert seconds_allowed(package, ".py") == 0.2
    assert seconds_allowed(package, ".c") == 0.4
    # Java has no script here, so it takes C's limit with its own allowance.
    assert seconds_allowed(package, ".java") == 0.8


@unix
def test_a_boca_script_that_exits_with_no_verdict_has_failed(tmp_path):
    package = make_class(tmp_path, BOCA | {"compare/c": shell("exit 43")})
    assert answering(package, "Sum 3\n").verdict == "ERROR"
    status, _ = verify(package)
    assert status == 1


@pytest.mark.parametrize("printed", ["4 10 64", "4 0 64 1024", "four 10 64 1024"])
@unix
def test_a_boca_script_must_print_four_limits(tmp_path, printed):
    package = make_class(tmp_path, BOCA | {"limits/c": shell(f"echo {printed}")})
    assert "must print seconds, repetitions" in answering(package, "Sum 3\n").feedback


@pytest.mark.parametrize(
    ("on_failure", "ending", "verdict"),
    [("ret=0", "exit(6)", "AC"), ("ret=0", "os.abort()", "RTE"), ("ret=9", "exit(6)", "RTE")],
)
@unix
def test_bocas_run_script_may_forgive_an_exit_status(tmp_path, on_failure, ending, verdict):
    script = f"if [ $ret -gt 10 ]; then\n\t{on_failure}\nfi"
    package = make_class(tmp_path / "p", BOCA | {"run/py3": script, "limits/py3": BOCA["limits/c"]})
    make_class(tmp_path, {"a.py": f"import os\nprint('Sum 3', flush=True)\n{ending}"})
    assert judge(package, tmp_path / "a.py").verdict == verdict


def rbx_compile(checker):
    return f"""exit 1
### START OF CHECKER COMPILATION
cp /bin/cmp "{checker}"
### END OF CHECKER COMPILATION"""


@unix
def test_a_checker_that_rbx_builds_in_compile(tmp_path):
    compare = shell('./checker.exe "$1" "$2" && exit 4\nexit 6')
    files = {"compile/c": rbx_compile("checker.exe"), "compare/c": compare}
    package = make_class(tmp_path, BOCA | files)
    assert [answering(package, output).verdict for output in ("Sum 3\n", "3\n")] == ["AC", "WA"]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (rbx_compile("../checker.exe"), "this version of rbx"),
        ("import rbx_boca", "this version of rbx"),
        ("### START OF INTERACTOR COMPILATION", "interactive"),
    ],
)
def test_other_packages_of_rbx_are_refused_by_name(tmp_path, script, words):
    with pytest.raises(ValueError, match=words):
        answering(make_class(tmp_path, BOCA | {"compile/c": script}), "3")
