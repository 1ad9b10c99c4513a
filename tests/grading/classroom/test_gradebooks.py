"""Reading a gradebook, and filling it in."""

from fractions import Fraction

import pytest
from downloads import ENGLISH, EXPORT, PORTUGUESE, RESAVED

from suavez.grading._classroom.intake.gradebooks import (
    check_same_class,
    read_gradebook,
    with_full_name,
)
from suavez.grading._classroom.intake.students import Identity, Student
from suavez.grading._classroom.reports.uploads import filled
from suavez.grading._errors import SetupError


@pytest.fixture
def read(tmp_path):
    def gradebook(form, column=None, encoding="utf-8"):
        (tmp_path / "notas.csv").write_bytes(form.format("", '"1"').encode(encoding))
        return read_gradebook(tmp_path / "notas.csv", column)

    return gradebook


def ana(system, name="Ana Sá"):
    return Student("key", name, Identity(system, "11"))


def filled_in(gradebook):
    system = gradebook.system
    return filled(gradebook, {Identity(system, "11"): 1, Identity(system, "12"): Fraction(1, 2)})


@pytest.mark.parametrize(
    ("form", "encoding", "column", "marks"),
    [
        (ENGLISH, "utf-8", None, ("100.00", "50.00")),
        (ENGLISH.replace("100.00", '"1,000.00"'), "utf-8", None, ("1000.00", "500.00")),
        (PORTUGUESE, "utf-8", None, ('"10,00"', '"5,00"')),
        (RESAVED, "cp1252", None, ("10,00", "5,00")),
        (EXPORT, "utf-8", "lista 1", ("20.00", "10.00")),
        (EXPORT, "utf-8", "77", ("20.00", "10.00")),
    ],
    ids=["moodle", "thousands", "portuguese", "saved again", "canvas", "canvas by id"],
)
def test_a_gradebook_comes_back_with_only_the_marks_changed(read, form, encoding, column, marks):
    assert filled_in(read(form, column, encoding)) == form.format(*marks).encode(encoding)


def test_utf_16_comes_back_as_utf_8(read):
    expected = RESAVED.format("10,00", "5,00").encode("utf-8-sig")
    assert filled_in(read(RESAVED, encoding="utf-16")) == expected


def test_an_excused_student_keeps_the_cell(read):
    assert (
        filled_in(read(EXPORT, "prova"))
        == EXPORT.format("", '"1"').replace("4.50", "5.00").encode()
    )


def test_only_canvas_lends_its_names(read):
    assert with_full_name(ana("canvas", "sáana"), read(EXPORT, "prova")).name == "Sá, Ana"
    assert with_full_name(ana("moodle", "Ana"), read(PORTUGUESE)).name == "Ana"


@pytest.mark.parametrize(
    ("form", "column", "words"),
    [
        (EXPORT, None, "--column: Prova (5); Lista 1 (77)"),
        ("Student,ID,Section\nAna,11,A", None, "no assignment's column"),
        ("Student,ID,Prova (5)\nAna,11,", None, "no Points Possible"),
        (PORTUGUESE, "prova", "takes no column"),
        ("nome,nota\nAna,1", None, "expected a Moodle worksheet"),
        (PORTUGUESE.replace(",Nota,", ",Conceito,"), None, "no column called grade or nota"),
        (PORTUGUESE.replace("10,00", "1.000"), None, "not plainly a number"),
        (PORTUGUESE.replace("12", "11"), None, "stands twice"),
        (PORTUGUESE.replace("Participante12", "1.2E+5"), None, "was changed"),
        (PORTUGUESE + ",x", None, "does not fit the header"),
    ],
)
def test_a_gradebook_that_cannot_be_filled_is_refused(read, form, column, words):
    with pytest.raises(SetupError, match=r"notas\.csv: ") as refusal:
        read(form, column)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("form", "student", "words"),
    [
        (PORTUGUESE.replace("Participante1", "Participante9"), ana("moodle"), "none of its ids"),
        (PORTUGUESE.replace("Ana Sá", "Rui Vaz"), ana("moodle"), "the marks of groups"),
        (PORTUGUESE, ana("vpl"), "from a Moodle download"),
    ],
)
def test_a_gradebook_of_another_class_is_refused(read, form, student, words):
    with pytest.raises(SetupError, match=f"matches nobody: .*{words}"):
        check_same_class(read(form), [student])
