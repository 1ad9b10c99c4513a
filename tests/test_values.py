"""Dates, numbers and tables as other programs write them, wherever such a value is read."""

import calendar
import csv
import io
import itertools
import random
from datetime import date, datetime, timedelta, timezone

import numpy as np
import oracle
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import support
from hypothesis import given
from hypothesis import strategies as st
from support import DAY, PROBLEMS, solve

from suavez import InputError, Person, Policy, clinic_queue, lifeboat, sbc

BORN = date(1980, 2, 13)
TIMES = [
    " 12:00:00 AM",
    " 1:05 pm",
    " 11:59:59PM",
    ", 3:04:05\u202fPM",
    " 12:00 p. m.",
    " 12:00:00.000 a.m. -03:00",
    " 23:30:00 UTC",
    " 23:30:00 -0300",
    " 23:30 GMT-03",
    " 23:30:00 BRT",
    " 8h30",
    " 8h",
    " 8H30",
    " 8h30min",
    " 24:00",
    " 13:05 PM",
    " 8:05 GMT+1",
]
NAMED = ["13-fev-1980", "13/Fev./1980", "13FEB1980:10:30:00", "1980-Feb-13", "13.february.1980 8h"]


@pytest.mark.parametrize(
    "text",
    ["19800213", "13021980", "19800213 10:30", *NAMED, *("13/02/1980" + time for time in TIMES)],
)
def test_a_date_in_an_argument_a_column_and_a_text(text):
    assert clinic_queue(DAY).join(text).born == clinic_queue(text).day == BORN
    assert clinic_queue.from_frame({"born": np.array([text])}, DAY)[0].born == BORN
    for end in "\n", " ":
        rows = ["3 20181010 8:00 AM", "0 12/02/1980", f"1 {text}", f'1;"{text}"']
        assert clinic_queue.solve(end.join(rows)) == "#1: 1\n#2: 2\n"


@pytest.mark.parametrize(
    "form", ["1º de {} de 1980", "1 {:.3}. 1980 8:05", "{} 1, 1980", "01-{:.3}-1980"]
)
@pytest.mark.parametrize(
    "names",
    [
        "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
        " ".join(calendar.month_name).upper(),
    ],
)
def test_each_month_by_name(form, names):
    queue = clinic_queue.from_frame({"born": [form.format(name) for name in names.split()]}, DAY)
    assert queue.to_dict()["born"] == [date(1980, month, 1) for month in range(1, 13)]


def test_eight_digits_are_read_in_either_order_for_every_birth():
    births = [DAY - timedelta(days) for days in range(54_000)]
    year_first = [born.isoformat().replace("-", "") for born in births]
    day_first = [text[6:] + text[4:6] + text[:4] for text in year_first]
    for texts in year_first, day_first:
        queue = clinic_queue.from_frame({"born": texts}, DAY)
        assert queue.to_dict()["born"] == births


@pytest.mark.parametrize(
    ("day", "text", "words"),
    [
        ("01/01/1150", "11011102", "is ambiguous"),
        (DAY, "19800231", "does not exist"),
        (DAY, "02131980", "does not exist"),
        (DAY, "20190101", "after the service day"),
        (DAY, "800213", "is not a date"),
        (DAY, "13/02/1980 12:00 XM", "is not a date"),
        (DAY, "13/02/1980 13:00 AM", "is not a date"),
        (DAY, "13-fev-80", "four digits"),
        (DAY, "30-fev-1980", "does not exist"),
        (DAY, "13-ma-1980", "is not a date"),
        (DAY, "fev/1980", "is not a date"),
        (DAY, "fev mar 1980", "is not a date"),
    ],
)
def test_a_date_with_no_single_reading(day, text, words):
    with pytest.raises(InputError, match=words):
        clinic_queue(day).join(text)


@pytest.mark.parametrize("number", [19800213, 29264.0])
def test_a_number_is_no_date(number):
    with pytest.raises(TypeError, match="dtype=str"):
        clinic_queue.ranks(DAY, np.array([number]))


def event(deaths, shock):
    return sbc.from_frame({"cause": ["a"], "deaths": [deaths], "shock": [shock]})[0]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,001.30", 1001.3),
        ("1.001,30", 1001.3),
        ("1 001,30", 1001.3),
        ("1\u202f001.3", 1001.3),
        ("-1,234,567", -1234567),
        ("1.234.567", 1234567),
        ("1,234", 1.234),
        ("1,00E+03", 1000),
        ("1e-04", 0.0001),
        ("\N{MINUS SIGN},5", -0.5),
    ],
)
def test_a_shock_in_a_column_and_a_text(text, value):
    assert event(1, text).shock == value
    # Beside a decimal point, a lone comma would be in doubt.
    mark = "," if text == "1,234" else "."
    same, higher = (str(each).replace(".", mark) for each in (value, np.nextafter(value, np.inf)))
    for rival, winner in (same, "a"), (higher, "b"):
        for first in f"1;{text}", f'1\t"{text}"':
            assert sbc.solve(f"2\na\n{first}\nb\n1 {rival}") == f"1 pessoa morreu por {winner}!!\n"
    assert sbc.solve(f"2\nb\n1 {same}\na\n1;{text}") == "1 pessoa morreu por b!!\n"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e+05", 100_000),
        ("3.1e+06", 3_100_000),
        ("3,100E+06", 3_100_000),
        ("2.000", 2000),
        ("2,000.00", 2000),
        ("2.000,000", 2000),
        ("6.000000", 6),
        ("1000.000", 1000),
        ("0,000", 0),
        ("9.223372036854775807e+18", 2**63 - 1),
    ],
)
def test_deaths_in_a_column_and_a_text(text, value):
    assert event(text, 1).deaths == value
    for gap in "\n", " ":
        assert sbc.solve(f"1{gap}a{gap}{text} 1") == f"{value} pessoas morreram por a!!\n"


def test_counts_ages_and_flags_are_numbers_too():
    assert clinic_queue.solve("1e+01 10/10/2018\n" + "0.0 1/1/2000\n" * 9 + "1.0 1/1/2000") == (
        "#1: 9\n"
    )
    assert sbc.solve("1e+01\n" + "a\n2 3\n" * 10) == "2 pessoas morreram por a!!\n"
    assert list(lifeboat._from_text("A;F;1,25E+01;1,00;0.00")) == [Person("A", "F", 12, True)]


@pytest.mark.parametrize(
    "text", ["1,00.5", "1.2.3", "1,234.567,8", "12,34,567", "0,001.5", "1 2", "1e", "e5", ".", "-"]
)
def test_what_is_no_number(text):
    with pytest.raises(InputError, match="is not a number"):
        event(1, text)
    with pytest.raises(InputError, match="is not a whole number"):
        event(text, 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [("1.5e0", "not a whole"), ("1e-1", "not a whole"), ("-1e+05", "negative"), ("1e19", "limit")],
)
def test_what_is_no_number_of_deaths(text, words):
    with pytest.raises(InputError, match=words):
        event(text, 1)


def test_numbers_agree_with_those_that_python_formats():
    rng = random.Random(5)
    for group, point in [",.", ".,", " ,", "\xa0."]:
        marks = str.maketrans(",.", group + point)
        for _ in range(500):
            deaths = rng.randrange(10 ** rng.randint(1, 18))
            fraction = rng.choice(["", ".0", ".00", ".0000"])
            shock = format(rng.uniform(-1, 1) * 10 ** rng.randint(0, 12), rng.choice([",.2f", "E"]))
            read = event(f"{deaths:,}{fraction}".translate(marks), shock.translate(marks))
            assert (read.deaths, read.shock) == (deaths, float(shock.replace(",", "")))


notes = st.text('ab;,\t" \n\r', max_size=8)


@support.fewer_examples
@given(
    st.lists(st.tuples(support.people, notes), max_size=5),
    st.sampled_from(";,\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([[], [["Lista de\nbordo"]], [["", "Navio\r\n\r\nNovotanic", ""]]]),
    st.permutations(range(6)),
)
def test_quoted_line_breaks_in_titles_headers_and_notes(rows, separator, quoting, titles, order):
    header = ["Nome\ncompleto", "Sexo", "Idade\r\n(anos)", "Médico", "Programador", "Obs.\n1"]
    table = [header, *([*person, note] for person, note in rows)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerows(titles + [[row[column] for column in order] for row in table])
    assert lifeboat.solve(text.getvalue()) == oracle.lifeboat_output([row[0] for row in rows])


@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize(
    "name", ["crew.csv", b"1.in", "2018 fila do posto.txt", "/tmp/input", r"C:\dados\Lista.XLSX"]
)
def test_a_file_name_in_place_of_the_text(problem, name):
    with pytest.raises(InputError, match=r"^line 1: solve takes the text, not a file's name"):
        solve(problem, name)


@pytest.mark.parametrize("way_out", ["to_pandas", "to_polars", "to_dict"])
def test_a_table_gives_back_its_container(way_out):
    boat = lifeboat()
    news = sbc()
    for age, (doctor, programmer) in enumerate(itertools.product([False, True], repeat=2), 30):
        boat.add(f"Zé {age}", "M", age, doctor, programmer)
        news.add(f"raio {age}", age, age % 2)
    table = getattr(boat, way_out)()
    assert lifeboat.from_frame(table) == boat
    assert lifeboat.from_frame(pa.table(boat.to_dict())) == boat
    assert sbc.from_frame(getattr(news, way_out)()) == news
    assert [p.age for p in lifeboat.from_frame(table, doctor=None)] == [31, 33, 30, 32]
    swapped = lifeboat.from_frame(table, doctor="programmer", programmer="doctor")
    assert [person.age for person in swapped] == [33, 31, 32, 30]


@pytest.mark.parametrize("way_out", ["to_pandas", "to_polars", "to_dict"])
def test_a_queues_table_gives_back_its_order(way_out):
    queue = clinic_queue(DAY, policy=Policy.brazil())
    queue.join_many([BORN] * 3, flags=[None, "blood_donor", "pregnant, autism"])
    table = getattr(queue, way_out)()
    assert clinic_queue.from_frame(table, DAY, policy=queue.policy) == queue
    for options in {"policy": queue.policy, "flags": None}, {}:
        assert [t.number for t in clinic_queue.from_frame(table, DAY, **options)] == [1, 2, 3]


ANA = {"name": ["Ana"], "sex": ["F"], "age": [30]}


TWO = {"name": ["Bia", "Ana"], "sex": ["F", "F"], "age": [20, 30]}


@pytest.mark.parametrize("name", ["doctor", " Programmer"])
@pytest.mark.parametrize(
    "answers", [np.array([0, 1]), [0.0, 1.0], ["N", "S"], pd.Series(["não", "Sim"]), [None, "x"]]
)
def test_a_column_of_yes_and_no_is_used_unnamed(name, answers):
    assert [person.name for person in lifeboat.from_frame(TWO | {name: answers})] == ["Ana", "Bia"]


@pytest.mark.parametrize("heading", ["doctor", "Médico"])
@pytest.mark.parametrize("answers", [["S", "?"], ["S", "Dr. Luz"], [1, 7], ["N", None], ["N", "-"]])
def test_a_column_that_is_not_yes_and_no_is_refused(heading, answers):
    frame = TWO | {heading: answers}
    with pytest.raises(InputError, match=f"^row 1: .*'{heading}', or pass doctor=None") as caught:
        lifeboat.from_frame(frame)
    assert caught.value.rows == [1]
    assert not any(person.doctor for person in lifeboat.from_frame(frame, doctor=None))


@pytest.mark.parametrize("library", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize(
    "header",
    [
        "nome;sexo;idade;medico;programador",
        "NAME;Gender;Age in years;is_doctor;Programmer?",
        "Nome completo;Gênero;Idade (anos);É médico?;Programador(a)",
    ],
)
def test_a_frames_headings_are_known_as_a_texts_are(header, library):
    rows = ["Rui;M;20;N;N", "Ivo;M;30;N;S", "Gil;M;40;S;N"]
    cells = zip(*(row.split(";") for row in rows), strict=True)
    frame = dict(zip(header.split(";"), map(list, cells), strict=True))
    boat = lifeboat.from_frame(library(frame))
    assert [person.name for person in boat] == ["Gil", "Ivo", "Rui"]
    assert boat == lifeboat._from_text("\n".join([header, *rows]))


def test_two_columns_for_one_field_are_refused_until_one_is_named():
    frame = ANA | {"idade": [31]}
    with pytest.raises(InputError, match="both 'age' and 'idade' could be the age; choose one"):
        lifeboat.from_frame(frame)
    assert lifeboat.from_frame(frame, age="idade")[0].age == 31
    with pytest.raises(InputError, match="no column 'age'"):
        lifeboat.from_frame({"nome": ["Ana"], "sexo": ["F"], "idade em meses": [30]})


@pytest.mark.parametrize("heading", ["medico_de_bordo", "Doctors"])
def test_a_column_that_may_mean_doctor_is_refused_if_it_says_yes(heading):
    with pytest.raises(
        InputError, match=f"pass doctor='{heading}' if it does, or else doctor=None"
    ):
        lifeboat.from_frame(ANA | {heading: ["S"]})
    assert lifeboat.from_frame(ANA | {heading: ["S"]}, doctor=heading)[0].doctor
    assert not lifeboat.from_frame(ANA | {heading: ["Dr. Luz"], 7: [1]})[0].doctor


def headlines_of(shocks, deaths="2"):
    """Return three ways to the headline. Each event's cause is a letter, from "a" on."""
    causes = list("abc"[: len(shocks)])
    lines = [str(len(shocks))]
    for cause, shock in zip(causes, shocks, strict=True):
        lines += [cause, f"{deaths} {shock}"]
    frame = {"cause": causes, "deaths": [deaths] * len(shocks), "shock": shocks}
    return [
        lambda: sbc.solve("\n".join(lines)).strip(),
        lambda: sbc.from_frame(frame).headline(),
        lambda: sbc.from_frame(pl.DataFrame(frame)).headline(),
    ]


@pytest.mark.parametrize("mirror", [{}, str.maketrans(".,", ",.")])
@pytest.mark.parametrize(
    ("shocks", "deaths"),
    [
        (["999,50", "1.234", "1.001,30"], "2"),
        (["5", "1.234", "0,5"], "2"),
        (["1.000.000", "-1.234"], "2"),
        (["999", "1.234"], "2"),
        (["5", "1.234"], "3.100.000"),
        (["5", "1.234"], "2.000"),
    ],
)
def test_a_shock_that_its_neighbours_put_in_doubt_is_refused(shocks, deaths, mirror):
    for headline in headlines_of(
        [each.translate(mirror) for each in shocks], deaths.translate(mirror)
    ):
        with pytest.raises(InputError, match=r"^(line 5|row 1): .* be -?1\.234 or -?1234; write"):
            headline()


@pytest.mark.parametrize("mirror", [{}, str.maketrans(".,", ",.")])
@pytest.mark.parametrize(
    ("shocks", "winner"),
    [
        (["999.50", "1.234", "1,001.30"], "c"),
        (["999,50", "1234", "1.001,30"], "b"),
        (["999,50", "1.2340"], "a"),
        (["999", "1.234", "0.125"], "a"),
        (["99", "1.234"], "a"),
        (["9.125", "250.000"], "b"),
        (["1.5", "2,5"], "b"),
    ],
)
def test_a_shock_that_agrees_with_its_neighbours_is_read(shocks, winner, mirror):
    for headline in headlines_of([each.translate(mirror) for each in shocks]):
        assert headline() == f"2 pessoas morreram por {winner}!!"


def test_a_shock_is_put_in_doubt_by_a_later_case():
    with pytest.raises(InputError, match=r"^line 3: .* 1\.234 or 1234"):
        sbc.solve("1\na\n2 1.234\n1\nb\n2 999,50\n")


@pytest.mark.parametrize("other", [[None], "Luz", itertools.count()])
def test_a_doctor_column_that_is_empty_or_none_at_all_is_left_alone(other):
    assert list(lifeboat.from_frame(ANA | {"doctor": other})) == [Person("Ana", "F", 30)]


def test_a_gap_in_a_boolean_column_is_not_taken_for_a_no():
    with pytest.raises(InputError, match="row 0: the doctor field is missing"):
        lifeboat.from_frame(ANA | {"doctor": pd.array([None], "boolean")})


@pytest.mark.parametrize(("zone", "minutes"), [("-03:00", -180), ("+05:30", 330), ("-00:30", -30)])
@pytest.mark.parametrize("unit", ["s", "ns"])
def test_an_arrow_column_at_a_fixed_offset_gives_local_dates(zone, minutes, unit):
    local = timezone(timedelta(minutes=minutes))
    times = [datetime(1980, 2, 13, *clock, tzinfo=local) for clock in [(0, 0), (23, 59)]]
    array = pa.array(times, pa.timestamp(unit, zone))
    for born in array, pa.chunked_array([array]), pd.arrays.ArrowExtensionArray(array):
        assert [t.born for t in clinic_queue.from_frame({"born": born}, DAY)] == [BORN] * 2
    with pytest.raises(InputError, match="row 1: the birth date is missing"):
        clinic_queue.ranks(DAY, pa.array([times[0], None], array.type))
