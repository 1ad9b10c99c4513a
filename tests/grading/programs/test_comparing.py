"""Hidden tests, looser comparisons and prompts in the answers, for exercises with inputs."""

import zipfile

import pytest
from tools import SUM, grade_class, judge, make_class, read_grades

from suavez.grading._programs.comparison import OutputComparison


def exercise(folder, pairs, files=None):
    for name, (input, answer) in pairs.items():
        make_class(folder / "soma", {f"{name}.in": input, f"{name}.ans": answer})
    return make_class(folder / "soma", files or {})


@pytest.mark.parametrize(
    ("keys", "answer", "output", "verdict"),
    [
        ({"ignored": ["case"]}, "Média: 5", "MÉDIA: 5", "AC"),
        ({"ignored": ["case"]}, "Média: 5", "Media: 5", "WA"),
        ({"ignored": ["accents"]}, "Ação", "Acao", "AC"),
        ({"ignored": ["accents"]}, "Ação", "acao", "WA"),
        ({"ignored": ["punctuation"]}, "Soma: 5, e só.", "Soma 5 e só!", "AC"),
        ({"ignored": ["punctuation"]}, "- a - b", "a b", "AC"),
        ({"ignored": ["punctuation"]}, "-5", "5", "WA"),
        ({"ignored": ["punctuation"]}, "1.5", "1 5", "WA"),
        ({"ignored": ["punctuation"]}, "1,5", "15", "WA"),
        ({"ignored": ["punctuation"]}, ".5", "5", "WA"),
        ({"pattern": r"-?\d+"}, "A soma é 5\n", "Resultado:\n5!", "AC"),
        ({"pattern": r"-?\d+"}, "5", "5 5", "WA"),
        ({"pattern": r"-?\d+"}, "12 3", "1 23", "WA"),
        ({"pattern": r"= *(\d+)$"}, "1 + 2 = 3\r\n", "x=3", "AC"),
        ({"pattern": r"\d+|(ok)"}, "7 ok", "1 ok", "WA"),
        ({"pattern": "SIM|NÃO", "ignored": ["case", "accents"]}, "NÃO", "Eu digo nao", "AC"),
        ({"pattern": r"[\d.]+", "tolerance": 0.01}, "x 3.14", "pi = 3.1416", "AC"),
    ],
)
def test_what_is_compared(keys, answer, output, verdict):
    assert OutputComparison(**keys).verdict(answer.encode(), output.encode()) == verdict


def test_the_keys_of_the_exercise(tmp_path):
    folder = exercise(tmp_path, {"1": ("", "Soma: 3")}, {"exercise.toml": "match = '\\d+'"})
    judge(folder, lambda text: "3").assert_accepted()
    make_class(folder, {"exercise.toml": "match = 'x'"})
    assert "`match` finds nothing in any answer" in judge(folder, lambda text: "").feedback
    for keys in "match = '('", "ignore = ['colour']", "forbid = ['sum']":
        make_class(folder, {"exercise.toml": keys})
        with pytest.raises(ValueError, match=keys.split()[0]):
            judge(folder, lambda text: "")


@pytest.mark.parametrize(
    ("keys", "marked"),
    [("", "       ^"), ("ignore = ['case']", "           ^")],
    ids=["exact", "any case"],
)
def test_the_first_difference_that_counts_is_marked(tmp_path, keys, marked):
    folder = exercise(tmp_path, {"1": ("", "1\nSoma: 3\n")}, {"exercise.toml": keys})
    feedback = judge(folder, lambda text: "1\nsoma 3").feedback
    assert "differs only in capitals" in feedback
    assert "on line 2 of the output:\n    Expected: Soma: 3\n    Got:      soma 3\n" in feedback
    assert f"soma 3\n       {marked}\n" in feedback


_ASKING = {
    "1": ("1", "Introduza um valor\nNome:\nDobro: 2\n"),
    "2": ("0", "Introduza um valor\nNome:\nDigite um valor maior\n"),
}


@pytest.mark.parametrize(
    ("opening", "label", "refusal", "score"),
    [
        ("Introduza um valro\nNome:\n", "Dobro", "Digite um valor maior", 100),
        ("Intoduza um valor\nNmoe: ", "Dobro", "Digite um valor maior", 100),
        ("", "Dobro", "Digite um valor maior", 100),
        ("", "Metade", "Digite um valor maior", 50),
        ("", "Dobro", "Digite um valor menor", 50),
    ],
)
def test_lenience_forgives_prompts_on_both_sides(tmp_path, opening, label, refusal, score):
    def program(text):
        return opening + (f"{label}: 2" if text == "1" else refusal)

    folder = exercise(tmp_path, _ASKING)
    grade = judge(folder, program, lenient=True)
    assert grade.score == score
    assert "Forgiven: the prompts are not those" in grade.feedback
    assert judge(folder, program).score == 0


def test_a_question_with_its_answer_is_no_prompt(tmp_path):
    folder = exercise(tmp_path, {"1": ("5", "Par? no")})
    assert judge(folder, lambda text: "Impar? no", lenient=True).verdict == "WA"


def test_a_program_that_only_defines_functions_is_told_so(grade_sum):
    defines = '"""My\nwork"""\nimport math\nTWO = 2\ndef soma(a, b):\n    print(a + b)\n'
    assert "only defines functions" in grade_sum("a.py", defines).feedback
    assert "only defines" not in grade_sum("a.py", defines + "x = input()").feedback


_SECRETS = {"sample": ("1 2\n", "3\n"), "big": ("7001 1000\n" + "0\n" * 20, "8001\n")}


def test_hidden_tests_reach_only_the_report(tmp_path):
    echoes = "t = input()\nif t[4:]: print(f'Valor {t[:4]}:')\nprint(sum(map(int, t.split())))"
    work = {
        "Ana_1_assignsubmission_file_/a.py": "print({'1 2': 3}[input()])",
        "Bia_2_assignsubmission_file_/a.py": "print(input())",
        "Caio_3_assignsubmission_file_/a.py": echoes,
    }
    out = tmp_path / "out"
    options = ["--problem", exercise(tmp_path, _SECRETS), "--lenient"]
    grade_class(make_class(tmp_path / "class", work), out, *options)
    shown = read_grades(out)
    done = grade_class(tmp_path / "class", out, *options, "--hide-tests")
    assert "--hide-tests was False and is now True" in done.stderr
    assert [grade["score"] for grade in read_grades(out).values()] == [
        grade["score"] for grade in shown.values()
    ]
    with zipfile.ZipFile(out / "upload/feedback.zip") as archive:
        ana, bia, caio = (archive.read(name).decode() for name in archive.namelist())
    assert "1 hidden test fails." in ana
    assert "Input:\n    1 2" in bia
    assert "7001" not in ana + bia + caio
    assert "7001" in (out / "report.html").read_text(encoding="utf-8")


def test_a_shrunk_input_is_no_test_and_is_shown(tmp_path):
    files = {"solution.py": SUM, "validator.py": "a, b = map(int, input().split())"}
    folder = exercise(tmp_path, {"big": ("7001 1000\n", "8001\n")}, files)
    grade = judge(folder, lambda text: "-1", hide_tests=True)
    assert "Input:" in grade.feedback
    assert "7001" not in grade.feedback + grade.input
