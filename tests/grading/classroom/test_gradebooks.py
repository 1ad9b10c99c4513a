"""Reading a gradebook, and filling it in."""

import pytest
from downloads import ENGLISH, EXPORT, PORTUGUESE, RESAVED

from suavez.grading._classroom.intake.gradebooks import (
    as_listed,
    check_same_class,
    read_gradebook,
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


def filled_in(gradebook, mark="7.50"):
    mark = mark.replace(".", gradebook.decimal_sign)
    return filled(gradebook, {Identity(gradebook.system, "11"): mark}).decode().splitlines()


IN_PORTUGUESE = "\ufeffIdentificador,Nome completo,Nota,Nota máxima"
CANVAS = ["Student,ID,Section,Lista 1 (77)", "Points Possible,,,20.00", '"Sá, Ana",11,A,7.50']
WITH_DATES = (
    "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
    "Participant 11,=Ana,Submitted,,10.00,-,Well done"
)


@pytest.mark.parametrize(
    ("form", "encoding", "column", "lines"),
    [
        (
            WITH_DATES,
            "utf-8",
            None,
            [
                "\ufeffIdentifier,Full name,Grade,Maximum Grade,Last modified (grade)",
                "Participant 11,'=Ana,7.50,10.00,-",
            ],
        ),
        (PORTUGUESE, "utf-8", None, [IN_PORTUGUESE, 'Participante11,Ana Sá,"7,50","10,00"']),
        (RESAVED, "cp1252", None, [IN_PORTUGUESE, 'Participante11,Ana Sá,"7,50",10']),
        (RESAVED, "utf-16", None, [IN_PORTUGUESE, 'Participante11,Ana Sá,"7,50",10']),
        (EXPORT, "utf-8", "lista 1", CANVAS),
        (EXPORT, "utf-8", "77", CANVAS),
        (
            'Lista 1 (77),Section,ID,Student\n20.00,,,Points Possible\n,A,11.0,"Sá, Ana"',
            "utf-8",
            None,
            CANVAS,
        ),
        (
            "Exported today\n" + EXPORT.replace(",", "\t").replace("\t ", ", "),
            "utf-16",
            "77",
            CANVAS,
        ),
        (
            "Student;ID;SIS User ID;Section;Notes;L (7)\n"
            "Points Possible;;;;;10,00\nAna;11;a1;A;Ill;",
            "utf-8",
            None,
            [
                "Student;ID;SIS User ID;Section;L (7)",
                "Points Possible;;;;10,00",
                "Ana;11;a1;A;7,50",
            ],
        ),
    ],
    ids=[
        "moodle",
        "portuguese",
        "saved again",
        "utf-16",
        "canvas",
        "by id",
        "moved",
        "tabs",
        "semicolons",
    ],
)
def test_an_upload_has_only_who_and_what_is_to_be_set(read, form, encoding, column, lines):
    assert filled_in(read(form, column, encoding)) == lines


def test_the_scale_and_who_is_excused(read):
    thousand = read(ENGLISH.replace("100.00", '"1,000.00"'))
    assert [line.maximum for line in thousand.lines.values()] == [1000] * 3
    lines = read(EXPORT, "prova").lines.values()
    assert [(line.maximum, line.is_locked) for line in lines] == [(5, False), (5, True)]


def test_a_long_online_text_is_no_obstacle(read):
    assert len(read(ENGLISH.replace("Two", "x" * 200_000)).lines) == 3


@pytest.mark.parametrize(
    ("status", "is_late"),
    [
        ("Submitted for grading - 2 days 3 hours late - Graded", True),
        ("Enviado para avaliação - 5 minutos atrasado - ", True),
        ("Submitted for grading", False),
        ("Draft (not submitted) - Assignment is overdue by: 2 days", False),
        ("Nenhum envio - A tarefa está atrasada há: 2 dias", False),
    ],
)
def test_moodles_worksheet_tells_who_is_late(read, status, is_late):
    student = ana("moodle", "=Ana")
    assert as_listed(student, read(WITH_DATES.replace("Submitted", status))).is_late is is_late


def test_only_canvas_lends_its_names(read):
    assert as_listed(ana("canvas", "sáana"), read(EXPORT, "prova")).name == "Sá, Ana"
    assert as_listed(ana("moodle", "Ana"), read(PORTUGUESE)).name == "Ana"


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
