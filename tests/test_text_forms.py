"""Text as people save it gives the answer of the clean text."""

import oracle
import pytest
import support
from hypothesis import given
from hypothesis import strategies as st
from support import solve

from suavez import clinic_queue, lifeboat, sbc

ENCODINGS = [("", "utf-8"), ("", "cp1252")] + [
    ("\ufeff", name) for name in ("utf-8", "utf-16-le", "utf-16-be")
]
padding = st.sampled_from(["", "", " ", "  ", "\xa0"])


@st.composite
def saved(draw, lines):
    """The lines in any encoding, with any line ends, padding and blank lines."""
    end = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    lines = [
        draw(padding) + line + draw(padding) + draw(st.sampled_from(["", end])) for line in lines
    ]
    mark, encoding = draw(st.sampled_from(ENCODINGS))
    closing = draw(st.sampled_from(["", end, end + "\x1a"]))
    text = mark + end.join(lines) + closing
    return text.encode(encoding) if draw(st.booleans()) else text


@given(support.news_cases, st.data())
def test_sbc_saved_in_any_form(cases, data):
    lines = []
    for case in cases:
        lines.append(str(len(case)))
        for cause, deaths, shock in case:
            deaths = f"{deaths:,}".replace(",", data.draw(st.sampled_from(["", ",", "."])))
            gap, fraction = (
                data.draw(st.sampled_from(" \t\xa0")),
                data.draw(st.sampled_from(["", ".0", ",00"])),
            )
            lines += [cause, f"{deaths}{gap}{shock}{fraction}"]
    assert sbc.solve(data.draw(saved(lines))) == oracle.sbc_output(cases)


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


@given(st.lists(support.people, max_size=6), st.data())
def test_lifeboat_saved_in_any_form(people, data):
    def choose(options):
        return data.draw(st.sampled_from(options))

    separator, order, rows = choose(";\t,"), range(5), []
    if choose([False, True]):
        order = data.draw(st.permutations(order))
        rows = [*choose([[], [["Tripulação", "", "", "", ""]]]), choose(HEADERS)]
    for name, sex, age, doctor, programmer in people:
        age = f"{age}{choose(['', '.0', ',92'])}"
        rows.append(
            [name, choose(WORDS[sex]), age, choose(WORDS[doctor]), choose(WORDS[programmer])]
        )
        rows += choose([[], [[""] * 5]])
    closing = choose(["", separator])
    lines = choose([[], [f"sep={separator}"]]) + [
        separator.join(support.quoted(row[i], choose([separator, ""])) for i in order) + closing
        for row in rows
    ]
    assert lifeboat.solve(data.draw(saved(lines))) == oracle.lifeboat_output(people)


DATES = ["{:%d/%m/%Y}", "{:%d-%m-%Y}", "{:%d.%m.%Y}", "{0.day}/{0.month}/{0.year}", "{}"]


@given(support.clinics, st.data())
def test_clinic_queue_saved_in_any_form(clinic, data):
    day, people = clinic
    forms = st.sampled_from([*DATES, "{:%d/%m/%Y} 00:00", "{}T08:30:00"])
    lines = [
        f"{first:d}{data.draw(st.sampled_from(' ;,' + chr(9)))}{data.draw(forms).format(when)}"
        for first, when in [(len(people), day), *people]
    ]
    lines = data.draw(st.sampled_from([lines, [" ".join(lines)]]))
    assert clinic_queue.solve(data.draw(saved(lines))) == oracle.clinic_output(day, people)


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
