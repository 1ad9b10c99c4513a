"""Text as people save it gives the answer of the clean text."""

import oracle
import pytest
import support
from hypothesis import given
from hypothesis import strategies as st
from support import solve

from suavez import clinic_queue, lifeboat, sbc

ENCODINGS = [
    ("", "utf-8"),
    ("", "cp1252"),
    ("\ufeff", "utf-8"),
    ("\ufeff", "utf-16-le"),
    ("\ufeff", "utf-16-be"),
]
"""Each with its byte-order mark."""
PADDINGS = ["", "", " ", "  ", "\xa0"]

# Hypothesis draws what a text says, and then a seed for the many small choices of how it is saved.
rngs = st.randoms(use_true_random=True)
FORMS_OF_EACH = 10


def saved(lines, rng):
    """Return the lines in any encoding, with any line ends, padding and blank lines."""
    end = rng.choice(["\n", "\r\n", "\r"])
    padded = [
        rng.choice(PADDINGS) + line + rng.choice(PADDINGS) + rng.choice(["", end]) for line in lines
    ]
    mark, encoding = rng.choice(ENCODINGS)
    text = mark + end.join(padded) + rng.choice(["", end, end + "\x1a"])
    return rng.choice([text, text.encode(encoding)])


def sbc_lines(cases, rng):
    lines = []
    for events in cases:
        lines.append(str(len(events)))
        for cause, deaths, shock in events:
            grouped = f"{deaths:,}".replace(",", rng.choice(["", ",", "."]))
            gap = rng.choice(" \t\xa0")
            fraction = rng.choice(["", ".0", ",00"])
            lines += [cause, f"{grouped}{gap}{shock}{fraction}"]
    return lines


@support.fewer_examples
@given(support.news_cases, rngs)
def test_sbc_saved_in_any_form(cases, rng):
    for _ in range(FORMS_OF_EACH):
        assert sbc.solve(saved(sbc_lines(cases, rng), rng)) == oracle.sbc_output(cases)


HEADERS = [
    ["Nome", "Sexo", "Idade (anos)", "É médico?", "PROGRAMADOR"],
    ["name", "gender", "age", "doctor", "programmer"],
]
WORDS = {
    "F": ["F", "f", "Feminino", "FEMALE"],
    "M": ["M", "m", "masculino", "Male"],
    True: ["S", "s", "Sim", "yes", "TRUE", "VERDADEIRO", "1"],
    False: ["N", "n", "NÃO", "nao", "No", "false", "FALSO", "0"],
}


def lifeboat_lines(people, rng):
    def word(value):
        return rng.choice(WORDS[value])

    rows = []
    order = list(range(5))
    if rng.random() < 0.5:
        # Under a header the columns may be in any order, and a title may come first.
        rng.shuffle(order)
        if rng.random() < 0.5:
            rows.append(["Tripulação", "", "", "", ""])
        rows.append(rng.choice(HEADERS))
    for name, sex, age, doctor, programmer in people:
        fraction = rng.choice(["", ".0", ",92"])
        rows.append([name, word(sex), f"{age}{fraction}", word(doctor), word(programmer)])
        if rng.random() < 0.5:
            rows.append([""] * 5)

    separator = rng.choice(";\t,")
    closing = rng.choice(["", separator])
    lines = rng.choice([[], [f"sep={separator}"]])
    for row in rows:
        # Every field holds "", so that choice quotes a field that does not need it.
        fields = [support.quoted(row[column], rng.choice([separator, ""])) for column in order]
        lines.append(separator.join(fields) + closing)
    return lines


@support.fewer_examples
@given(st.lists(support.people, max_size=6), rngs)
def test_lifeboat_saved_in_any_form(people, rng):
    for _ in range(FORMS_OF_EACH):
        text = saved(lifeboat_lines(people, rng), rng)
        assert lifeboat.solve(text) == oracle.lifeboat_output(people)


DATES = [
    "{:%d/%m/%Y}",
    "{:%d-%m-%Y}",
    "{:%d.%m.%Y}",
    "{0.day}/{0.month}/{0.year}",
    "{}",
    "{:%d/%m/%Y} 00:00",
    "{}T08:30:00",
]


def clinic_lines(day, people, rng):
    lines = []
    for number, date in [(len(people), day), *people]:
        separator = rng.choice(" ;,\t")
        lines.append(f"{number:d}{separator}{rng.choice(DATES).format(date)}")
    all_on_one_line = [" ".join(lines)]
    return rng.choice([lines, all_on_one_line])


@support.fewer_examples
@given(support.clinics(), rngs)
def test_clinic_queue_saved_in_any_form(clinic, rng):
    day, people = clinic
    for _ in range(FORMS_OF_EACH):
        text = saved(clinic_lines(day, people, rng), rng)
        assert clinic_queue.solve(text) == oracle.clinic_output(day, people)


@pytest.mark.parametrize(
    ("problem", "text", "expected"),
    [
        ("lifeboat", '"Zeca" Silva;M;30;N;N', '1 "Zeca" Silva\n'),
        ("lifeboat", 'Ana  "Nina" Luz, Jr.;F;30;N;N', '1 Ana  "Nina" Luz, Jr.\n'),
        ("lifeboat", '"a;b;c;d;e",M,40,N,S', "1 a;b;c;d;e\n"),
        ("lifeboat", "Nome;F;30;N;N\nsep=;F;31;N;N", "1 Nome\n2 sep=\n"),
        ("lifeboat", ",name,cabin,sex,age,doctor,programmer\n0,Ana,B5,F,3,no,no", "1 Ana\n"),
        ("lifeboat", "Lista\nData:;10/10/2018\nnome;sexo;idade;medico;programador", ""),
        ("lifeboat", "Novotanic, deck 2, 2018\nname;sex;age;doctor;programmer\nA;F;3;N;N", "1 A\n"),
        ("lifeboat", ";Ana;F;30;N;N\n;Bia;F;3;N;N", "1 Bia\n2 Ana\n"),
        ("lifeboat", "Turma;1\nLista: nome, sexo, idade\nname;sex;age;doctor;programmer", ""),
        ("lifeboat", "A;M;150;N;N\nB;M;13,0;N;N\nC;M;12.99;N;N", "1 C\n2 B\n3 A\n"),
        ("lifeboat", "x" * 65_526 + ";F;100;N;N", f"1 {'x' * 65_526}\n"),
        ("sbc", "2\na\n0 -2\nb\n0 -1,5", "0 pessoas morreram por b!!\n"),
        ("sbc", "2\na\n1.0 -0\nb\n2 0", "1 pessoa morreu por a!!\n"),
        ("sbc", "1\na\n9223372036854775807 1", "9223372036854775807 pessoas morreram por a!!\n"),
        ("sbc", "1 raio 2 3 " * 10_000, "2 pessoas morreram por raio!!\n" * 10_000),
        ("clinic_queue", "0 10/10/2018", ""),
        ("clinic_queue", "1 10/10/2018\n1 10/10/1868", "#1: 0\n"),
        ("clinic_queue", "9000 10/10/2018 " + "0 1/1/2000 " * 8999 + "1 1/1/2000", "#1: 8999\n"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_unusual_but_right(problem, text, expected):
    assert solve(problem, text) == expected
