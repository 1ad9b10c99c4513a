"""Wrong text gets an InputError that is enough to mend it."""

import pickle
import random
import re

import pytest
from support import CASES, PROBLEMS, solve

from suavez import InputError

ONE = "1 10/10/2018\n"
ANA = "Ana;F;30;N;N\n"
NOTES = "nome;sexo;idade;medico;programador;notas\n"
REFUSALS = [
    ("clinic_queue", "", 1, "the text is empty"),
    ("clinic_queue", "\nFila do posto\n" + ONE, 2, '"Fila do posto" looks like a title'),
    ("clinic_queue", "1\n1 01/01/1990", 1, "the service day is missing"),
    ("clinic_queue", "-1 10/10/2018", 1, "negative"),
    ("clinic_queue", "9" * 30 + " 10/10/2018", 1, "past the limit"),
    ("clinic_queue", "4294967295 10/10/2018\n1 1/1/1990", 1, "4294967295 people and 1 follows"),
    ("clinic_queue", "2 10/10/2018\r1\r1 01/01/1990", 2, "the birth date is missing"),
    ("clinic_queue", ONE + "2 01/01/1990", 2, '"2" is neither 0 nor 1'),
    ("clinic_queue", ONE + "1 29/02/1900", 2, '"29/02/1900" does not exist'),
    ("clinic_queue", ONE + "1 10/21/2011", 2, "no month 21, and dates are day first"),
    ("clinic_queue", ONE + "1 10/10/18", 2, "four digits"),
    ("clinic_queue", ONE + "1 10/10-2011", 2, "expected dd/mm/yyyy"),
    ("clinic_queue", ONE + "1 09/10/1868\n", 2, "more than 150 years before"),
    ("clinic_queue", ONE + "1 11/10/2018\n", 2, "after the service day, 10/10/2018"),
    ("clinic_queue", ONE + "1" + " " * 70_000 + "01/01/1990", 2, "64 KiB"),
    ("clinic_queue", ONE + "1 \x1b[31m", 2, r'"\u{1b}[31m"'),
    ("lifeboat", "Tripulação\n" + ANA, 1, "looks like a title"),
    ("lifeboat", "Ana;F\nnome;sexo;idade;medico;programador\n", 1, "2 fields where 5"),
    ("lifeboat", "nome;sexo;idade;medico\nAna;F;30;N", 1, 'no column "programmer"'),
    ("lifeboat", "Passageiro;Nome completo;sex;age;doctor;programmer", 1, "could be the name"),
    ("lifeboat", "nome;sexo;idade em meses;medico;programador", 1, 'no column "age"'),
    ("lifeboat", "nome;sexo;idade;nao medico;programador", 1, 'no column "doctor"'),
    ("lifeboat", "Ana F 30 N N\nnome;sexo;idade;medico;programador\n", 1, "1 field where 5"),
    ("clinic_queue", "2018 - Fila\n" + ONE, 1, '"2018 - Fila" looks like a title'),
    ("sbc", "2018 noticias\n1\nraio\n2 10", 1, "like a title or"),
    ("lifeboat", ANA + "Silva;Bia;F;30;N;N", 2, "6 fields where 5"),
    ("lifeboat", ";" + ANA + "Luz;" + ANA, 2, "a column that the first row leaves empty"),
    ("lifeboat", ANA + " ;F;30;N;N", 2, "the name is empty"),
    ("lifeboat", ANA + '"Bia\nLuz";F;30;N;N', 2, "line break"),
    ("lifeboat", ANA + '"Bia;F;30;N;N\n' + ANA, 2, 'opens ""Bia;F;30;N;N" is not closed'),
    ("lifeboat", NOTES + 'Ana;F;3;N;N;"a\nBia;F;3;N;N;"b"', 2, "is not closed"),
    ("lifeboat", NOTES + 'Ana;F;3;N;N;"a\r\n\r\nb"\nBia;X;3;N;N;', 5, 'the sex "X"'),
    ("lifeboat", NOTES + 'Ana;F;3;N;N;"' + "a\n" * 40_000 + '"', 2, "64 KiB"),
    ("lifeboat", '"Lista de\nbordo"\n' + ANA, 1, "looks like a title"),
    ("lifeboat", ANA + "Bia\u2028Luz;F;30;N;N", 2, "line break"),
    ("lifeboat", ANA + "Bia;F;151;N;N", 2, "151 is too large"),
    ("lifeboat", ANA + "Bia;F;-0,5;N;N", 2, "negative"),
    ("lifeboat", ANA + "Bia;F;nan;N;N", 2, "not a finite number"),
    ("lifeboat", ANA + "Bia;F;30;talvez;N", 2, 'doctor field "talvez"'),
    ("lifeboat", ANA + "x" * 65_536 + ";F;30;N;N", 2, "64 KiB"),
    ("lifeboat", ANA.encode("utf-8-sig") + b"In\xeas;F;3;N;N", 2, "damaged or cut-off UTF-8"),
    ("lifeboat", "João;M;3;N;N\n".encode() * 999 + b"In\xeas;F;3;N;N", 1000, "damaged"),
    ("lifeboat", ANA.encode("utf-32"), 1, "zero byte"),
    ("lifeboat", ANA + "\0", 2, "zero byte"),
    ("lifeboat", ANA + "Jos\udce9;M;3;N;N", 2, "not valid Unicode"),
    ("lifeboat", (ANA * 2).encode("utf-16")[:-1], 2, "cut-off UTF-16"),
    ("lifeboat", ANA.encode("utf-16-le"), 1, "no byte-order mark"),
    ("lifeboat", b"PK\x03\x04\x14\x00", 1, "workbook"),
    ("lifeboat", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", 1, "workbook"),
    ("sbc", "Exemplo de entrada\n1\nraio\n2 10", 1, "looks like a title"),
    ("sbc", "1;\nraio;\n2;10", 1, "closing separator"),
    ("sbc", "1,,\nraio,,\n2,10,", 1, "closing separator"),
    ("sbc", "0\n", 1, "at least 1"),
    ("sbc", "999999999999\nraio\n2 10", 1, "999999999999 events and holds 1"),
    ("sbc", "1\nraio\n2 10\nqueda\n3 20", 4, "the one on line 1 announces 1 event"),
    ("sbc", "2\nraio\n2 10\n1\nqueda\n3 20", 5, "line 4 was read as the cause"),
    ("sbc", "1\n\n2 10", 3, "the cause is empty"),
    ("sbc", "1\nraio", 2, "not followed by its deaths and shock"),
    ("sbc", "1\nraio\n2,5 10", 3, "not a whole number"),
    ("sbc", "1\nraio\n1.000,001 10", 3, "not a whole number"),
    ("sbc", "1\nraio\n9223372036854775808 1", 3, "past the limit"),
    ("sbc", "1\nraio\n2 inf", 3, "not a finite number"),
    ("sbc", "1\nraio\n2 10 3", 3, "more than two values"),
    ("sbc", "1 covid 19 6 10", 1, "missing its line breaks"),
    ("sbc", "1 2020 6 10", 1, "missing its line breaks"),
]


@pytest.mark.parametrize(
    ("problem", "text", "line", "words"), REFUSALS, ids=[ascii(words) for *_, words in REFUSALS]
)
def test_refusal_names_the_line_and_the_cause(problem, text, line, words):
    with pytest.raises(InputError) as caught:
        solve(problem, text)
    assert words in str(caught.value)
    assert caught.value.line == line
    assert len(str(caught.value)) < 300


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_counted_across_blocks(end):
    lines = ["3001 10/10/2018", *["1 01/01/1990"] * 3000, "", "1 31/04/1990", ""]
    with pytest.raises(InputError, match=r"^line 3003: "):
        solve("clinic_queue", end.join(lines))


def test_the_error_is_a_value_error_that_pickles():
    with pytest.raises(ValueError, match="line 2") as caught:
        solve("sbc", "1\nraio")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.line, copy.row, str(copy)) == (InputError, 2, None, str(caught.value))


CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def check_answer_or_refusal(problem, data):
    try:
        output = solve(problem, data)
    except InputError as error:
        line = error.line
        message = str(error)
    else:
        assert output == "" or output.endswith("\n")
        return
    assert 1 <= line <= len(data) + 1
    assert not CONTROL_CHARACTER.search(message)


def random_text(rng):
    """Return ASCII, or Latin-1, or any characters at all."""
    code_points = rng.choice([0x80, 0x100, 0x110000])
    return "".join(chr(rng.randrange(code_points)) for _ in range(rng.randrange(20)))


@pytest.mark.parametrize("problem", PROBLEMS)
def test_any_input_gives_an_answer_or_a_refusal(problem):
    rng = random.Random(1)
    for _ in range(300):
        check_answer_or_refusal(problem, rng.randbytes(rng.randrange(20)))
        check_answer_or_refusal(problem, random_text(rng))


MEANINGFUL_BYTES = [b";", b'"', b",", b"\r", b"\n", b"0", b"9", b"/", b"-", b"\xc2\xa0", b""]


def damaged(original, rng):
    """Replace from one to three short stretches."""
    data = bytearray(original)
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(data))
        replacement = rng.choice([rng.randbytes(1), *MEANINGFUL_BYTES])
        data[start : start + rng.randint(0, 3)] = replacement
    return data


@pytest.mark.parametrize("problem", PROBLEMS)
def test_damaged_cases_give_an_answer_or_a_refusal(problem):
    rng = random.Random(1)
    for file in sorted(CASES.glob(f"{problem}/*/*.in")):
        original = file.read_bytes()
        for _ in range(300):
            check_answer_or_refusal(problem, damaged(original, rng))
