"""The less usual downloads and gradebooks, and archives from other systems."""

import io
import struct
import tarfile
import zipfile
import zlib

import pytest
from downloads import ENGLISH, EXPORT
from test_intake import causes, download_of, programs_of, submission_of
from tools import AC, ERROR, PAIRS, SUM, grade_class, make_class, read_csv, verdicts

from suavez.grading._classroom.intake import read_download
from suavez.grading._classroom.intake.gradebooks import read_gradebook
from suavez.grading._classroom.intake.students import Identity


def zip_named(name, system, extra=b""):
    """A zip whose one member has those bytes as its name, unmarked."""
    stand_in = "x" * len(name)
    member = zipfile.ZipInfo(stand_in)
    member.create_system = system
    member.extra = extra
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(member, SUM)
    return data.getvalue().replace(stand_in.encode(), name)


def tarred(files, packing="gz"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{packing}") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


@pytest.mark.parametrize(
    ("system", "encoding"),
    [(0, "cp850"), (11, "cp850"), (3, "utf-8"), (3, "latin-1")],
    ids=["DOS", "NTFS", "macOS", "an old Linux"],
)
@pytest.mark.parametrize("has_unicode_path", [False, True])
def test_a_name_in_a_zip(system, encoding, has_unicode_path):
    name = "João/naufrágio.py"
    field = b"\x01" + struct.pack("<L", zlib.crc32(name.encode(encoding))) + name.encode()
    extra = struct.pack("<HH", 0x7075, len(field)) + field if has_unicode_path else b""
    assert submission_of({"t.zip": zip_named(name.encode(encoding), system, extra)}).paths == [
        f"t.zip/{name}"
    ]


@pytest.mark.parametrize(("name", "packing"), [("a.tar.gz", "gz"), ("a.TGZ", "gz"), ("a.tar", "")])
def test_a_tar_is_read_as_a_zip_is(tmp_path, name, packing):
    make_class(tmp_path, {name: tarred({"./src/soma.py": SUM}, packing)})
    (student,) = read_download(tmp_path).students
    assert (student.name, programs_of(student)) == ("a", [SUM])


@pytest.mark.parametrize(
    ("archive", "words"),
    [
        (lambda: tarred({"soma.py": SUM})[:60], "damaged"),
        (lambda: tarred({"../soma.py": SUM}), "leads outside"),
        (lambda: tarred(dict.fromkeys(map(str, range(2001)), "")), "2000 files"),
    ],
)
def test_a_bad_tar_is_a_doubt(archive, words):
    (cause,) = causes(submission_of({"t.tar.gz": archive()}))
    assert words in cause


@pytest.mark.parametrize(
    ("path", "name", "id", "file"),
    [
        ("Default group_assignsubmission_file_a.py", "Default group", None, "a.py"),
        ("Default group_assignsubmission_file/a.py", "Default group", None, "a.py"),
        ("lima_ana_101_9001_a.py", "lima_ana", "101", "a.py"),
        ("lima_ana_LATE_101_9001_1_a.py", "lima_ana", "101", "1_a.py"),
        ("limaana_101_9001_20261234_a.py", "limaana", "101", "20261234_a.py"),
        ("grupo_1_101_9001_a.py", "grupo_1", "101", "a.py"),
        ("grupo_1_LATE_101_9001_a.py", "grupo_1", "101", "a.py"),
        ("anon_x7Kq2_9001_a.py", "anon_x7Kq2", "x7Kq2", "a.py"),
        ("LATE_anon_x7Kq2_9001_a.py", "anon_x7Kq2", "x7Kq2", "a.py"),
        ("Equipe 3 Group 7/2026-10-09-08-00-00/a.py", "Equipe 3", "7", "a.py"),
        ("Sá Ana 11/2020-10-09-08-00-00/a.py", "Sá Ana", "11", "a.py"),
        ("Sá Ana 11 2026123/2026-10-09-08-00-00/a.py", "Sá Ana", "11", "a.py"),
    ],
)
def test_whose_a_file_is(tmp_path, path, name, id, file):
    earlier_attempt = {path.replace("-08-", "-07-"): "print(0)"}
    (student,) = download_of(tmp_path, earlier_attempt | {path: SUM}, as_zip=True).students
    assert (student.name, [own.path for own in student.files]) == (name, [file])
    assert programs_of(student) == [SUM]
    assert student.identity.id == id or (student.identity.system, id) == ("folder", None)


@pytest.mark.parametrize(("id", "name"), [("101", "turma"), ("5000", "turma_101")])
def test_the_gradebook_settles_an_ambiguous_name(tmp_path, id, name):
    make_class(tmp_path, {"turma_101_5000_9001_a.py": SUM})
    (student,) = read_download(tmp_path, listed={Identity("canvas", id)}).students
    assert (student.name, student.identity.id) == (name, id)


@pytest.mark.parametrize(
    ("page", "name", "code"),
    [
        ("<p>if 1 &lt; 2:</p>\n<p>&nbsp; print(3)</p>", "py", "if 1 < 2:\n  print(3)\n"),
        (
            "<title>L1</title><h1>L1: Ana</h1><div>a = 1<br>print(a)</div>",
            "py",
            "a = 1\nprint(a)\n",
        ),
        ("<pre>#include &lt;stdio.h&gt;\n\n  x</pre>", "c", "#include <stdio.h>\n\n  x\n"),
        (
            "#include &lt;math.h&gt;<br>using namespace s",
            "cpp",
            "#include <math.h>\nusing namespace s\n",
        ),
    ],
)
def test_code_pasted_as_online_text(page, name, code):
    submission = submission_of({"onlinetext.html": page.encode()})
    (program,) = submission.programs
    assert program.source.files == {f"onlinetext.html.{name}": code.encode()}
    assert not submission.doubts


def test_pasted_code_is_graded_unless_it_is_in_doubt(tmp_path):
    def typed(id, page):
        return {f"Ana_{id}_assignsubmission_onlinetext/onlinetext.html": page}

    files = typed(1, f"<p>{SUM}</p>") | typed(2, f"<p>Segue o código</p><p>{SUM}</p>")
    files |= typed(3, "<p>print(0) falhou</p>") | {"Ana_3_assignsubmission_file/a.py": SUM}
    options = "--problem", make_class(tmp_path / "soma", PAIRS)
    said = grade_class(make_class(tmp_path / "class", files), tmp_path / "out", *options).stderr
    assert list(verdicts(tmp_path / "out").values()) == [AC, ERROR, AC]
    assert "Ana_1_assignsubmission_file/onlinetext" not in said


def gradebook_of(tmp_path, text, column=None):
    return read_gradebook(make_class(tmp_path, {"notas.csv": text}) / "notas.csv", column)


def test_an_english_worksheet_never_gets_a_decimal_comma(tmp_path):
    text = "Identifier;Full name;Grade;Maximum Grade\nParticipant 11;Ana Sá;7,50;10,00"
    assert gradebook_of(tmp_path, text).decimal_sign == "."


def test_a_locked_grade_in_portugal(tmp_path):
    text = "Identificador,Nota,Nota máxima,A nota pode ser alterada.\nParticipante 11,,20,Não"
    (line,) = gradebook_of(tmp_path, text).lines.values()
    assert line.is_locked


def test_a_scale_is_refused_by_name(tmp_path):
    with pytest.raises(ValueError, match="scales cannot be filled in"):
        gradebook_of(tmp_path, ENGLISH.format("", "").replace("Maximum Grade", "Scale"))
    with pytest.raises(ValueError, match="scales cannot be filled in"):
        gradebook_of(tmp_path, "Scale,Identifier,Full name,Grade\r\nGood,Participant 11,Ana,\r\n")


def test_a_canvas_export_with_the_names_in_two_columns(tmp_path):
    text = EXPORT.format("", "").replace("Student,", "LastName,FirstName,")
    text = text.replace('"Sá, Ana"', "Sá,Ana").replace("Possible,", "Possible,,")
    lines = gradebook_of(tmp_path, text, "77").lines
    assert (lines["canvas", "11"].name, lines["canvas", "11"].maximum) == ("Sá, Ana", 20)


@pytest.mark.parametrize(
    ("in_download", "in_gradebook", "is_another"),
    [
        ("Grupo de Redes", "Ana de Lima", True),
        ("Ana", "Ana de Lima", True),
        ("Grupo da Ana Lima", "Ana da Silva Lima", True),
        ("Grupo 5", "Participant 5", True),
        ("Ana DAvila", "Ana D'Ávila", False),
        ("Lima Ana", "Ana de Lima", False),
        ("Grupo A-Ana Lima", "Ana Lima", False),
        ("Participant", "Ana de Lima", False),
    ],
)
def test_whose_row_has_a_folders_id(tmp_path, in_download, in_gradebook, is_another):
    text = f"Identifier,Full name,Grade,Maximum Grade\nParticipant 5,{in_gradebook},,10"
    gradebook = gradebook_of(tmp_path, text)
    assert gradebook.is_anothers_row(Identity("moodle", "5"), in_download) == is_another


def test_a_groups_mark_never_reaches_a_strangers_row(tmp_path, run_as_functions):
    names = "Ana Sá_11", "Grupo de Redes_13"
    folder = make_class(
        tmp_path / "c", {f"{name}_assignsubmission_file/a.py": SUM for name in names}
    )
    make_class(tmp_path, {"notas.csv": ENGLISH.format("", "")})
    options = (
        "--problem",
        make_class(tmp_path / "soma", PAIRS),
        "--gradebook",
        tmp_path / "notas.csv",
    )
    said = grade_class(folder, tmp_path / "out", *options).stderr
    assert "someone else's row: Grupo de Redes" in said
    assert [row[0] for row in read_csv(tmp_path / "out/upload/notas.csv")[1:]] == ["Participant 11"]
    with zipfile.ZipFile(tmp_path / "out/upload/feedback.zip") as letters:
        assert letters.namelist() == ["Ana Sá_11_assignsubmission_file_/feedback.txt"]
