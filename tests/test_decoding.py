"""Bytes become text alike for the readers and for the Python side."""

import random
from itertools import product

import pytest
from support import case_files

from suavez import InputError, lifeboat
from suavez._core import decode, decode_lossy

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
ACCENTED = (
    "João Inês José JOSÉ CONCEIÇÃO Conceição é à às não Ângela Érica Müller Muñoz avô avó órgão "
    "1º 2ª nº 30° “aspas” d\N{RIGHT SINGLE QUOTATION MARK}Ávila R$\xa05 €3 média ÍNDIA Úrsula … ½"
)
WORDS = ACCENTED.split(" ")
TEMPLATES = ["{}", "{}.py", "// {}\r\nint main() {{}}\r\n", " {};F;30;N;N\n\n", "\x1b[0m {}\x1a"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_short_texts_come_back_whole(encoding):
    rng = random.Random(1)
    phrases = [*WORDS, *(" ".join(rng.sample(WORDS, rng.randint(2, 4))) for _ in range(300))]
    texts = [template.format(phrase) for phrase, template in product(phrases, TEMPLATES)]
    for text in ["", *texts]:
        assert decode(text.encode(encoding)) == decode_lossy(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("before", [0, 1, 4093, 4094, 65_535, 1_000_000])
def test_accents_far_in_and_across_the_pieces_read(encoding, before):
    for text in "x" * before + "Inês", "ção " + "x" * before + "ção " * 40_000:
        assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("data", "line", "lossy"),
    [
        (b"\xef\xbb\xbfa\nb\xff", 2, "a\nb\ufffd"),
        (b"\xfe\xff\0a\0\r\0\n\xd8\0\0b", 2, "a\r\n\ufffdb"),
        (b"a\n\nb\0", 3, "a\n\nb\0"),
    ],
)
def test_what_is_malformed_is_refused_or_replaced(data, line, lossy):
    with pytest.raises(InputError, match=f"^line {line}: "):
        decode(data)
    assert decode_lossy(data) == lossy


@pytest.mark.parametrize("encoding", ["cp850", "mac_roman"])
@pytest.mark.parametrize(
    "name", ["Conceição", "João", "José", "Inês", "Antônio", "Gonçalves", "CONCEIÇÃO"]
)
def test_a_wrong_guess_is_refused_but_has_a_lossy_reading(name, encoding):
    data = f"Ana;F;30;N;N\n{name};F;40;N;N\n".encode(encoding)
    with pytest.raises(InputError, match=r'^line 2: ".+" shows .* UTF-8; .*--encoding.*read_text'):
        lifeboat.solve(data)
    with pytest.raises(InputError, match=r"^line 2: .* in UTF-8$"):
        decode(data)
    assert decode_lossy(data).endswith(";F;40;N;N\n")


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "text",
    [
        "D\N{RIGHT SINGLE QUOTATION MARK}Ávila d\N{ACUTE ACCENT}Oeste nº7 1ªvia 30°C n°s m²s",
        "Rio\N{EN DASH}Niterói fome—e então…nada Gal·la m\N{MULTIPLICATION SIGN}n",
        "“João” «Inês» José† Marca™ ¿Qué? ¡Olé! São\xa0Paulo pa\xadlavra 5€ US£",
        "Ærø Žofia cœur Straße µg",
    ],
)
def test_clean_text_with_symbols_is_not_refused(text, encoding):
    text = f"Conceição: {text}\n"
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_symbol_inside_a_word_is_kept_where_nothing_was_guessed(encoding):
    assert decode("Concei‡Æo".encode(encoding)) == "Concei‡Æo"


def test_any_bytes_have_a_lossy_reading():
    rng = random.Random(2)
    for size in range(1, 500):
        assert decode_lossy(b"x" + rng.randbytes(size)).startswith("x")


@pytest.mark.parametrize("name", ["JoÃ£o", "PK\x03\x04", "ÿþ", "\ufffd", "Łukasz 山田"])
def test_a_str_is_taken_as_it_is(name):
    assert lifeboat.solve(f"{name};M;30;N;N") == f"1 {name}\n"


@pytest.mark.parametrize(("problem", "file"), case_files("rules", "forms", problem="lifeboat"))
def test_the_boat_of_a_text_is_the_one_that_solve_lists(problem, file):
    boat = lifeboat._from_text(file.read_bytes())
    listed = "".join(f"{place} {person.name}\n" for place, person in enumerate(boat, 1))
    assert (type(boat), listed.encode()) == (lifeboat, file.with_suffix(".ans").read_bytes())
