"""From a download to the students, and from a student's files to programs and doubts."""

import io
import os
import sys
import zipfile

import pytest
from downloads import LAYOUTS, MOODLE
from tools import PAIRS, SUM, grade_class_in_new_process, linux, make_class, unix, verdicts, zipped

from suavez.grading._archives import File
from suavez.grading._classroom.intake import read_download, with_namesakes_apart
from suavez.grading._classroom.intake.submissions import read_submission
from suavez.grading._errors import SetupError
from suavez.grading._messages import Writer
from suavez.grading._running.languages import languages_by_extension

LANGUAGES = languages_by_extension(None)


def download_of(tmp_path, files, *, as_zip):
    if as_zip:
        return read_download(make_class(tmp_path, {"class.zip": zipped(files)}) / "class.zip")
    return read_download(make_class(tmp_path / "class", files))


def reader_of(data):
    return lambda most=-1: io.BytesIO(data).read(most)


def submission_of(files):
    listed = [File((name,), len(data), reader_of(data)) for name, data in files.items()]
    return read_submission(listed, LANGUAGES)


def programs_of(student):
    return [program.source.text for program in read_submission(student.files, LANGUAGES).programs]


def causes(submission, lang="en"):
    return [Writer(lang).text(doubt.cause) for doubt in submission.doubts]


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_keeps_namesakes_apart(tmp_path, layout, as_zip):
    download = download_of(tmp_path, LAYOUTS[layout], as_zip=as_zip)
    first, second = with_namesakes_apart(download.students)
    assert (first.identity.id, programs_of(first)) == ("11", [SUM])
    assert (second.identity.id, programs_of(second)) == ("12", ["print(3)"])
    assert first.name in ("Ana Sá (11)", "Sá Ana (11)", "sáana (11)")


@pytest.mark.parametrize(
    ("files", "strays"),
    [
        ({f"turma/{name}.zip": zipped({"a.py": SUM}) for name in ("ana", "bia")}, []),
        ({"turma/ana/a.py": SUM, "turma/bia/a.py": SUM, "LEIAME.txt": ""}, ["LEIAME.txt"]),
    ],
    ids=["of zips", "of folders"],
)
def test_a_zipped_class(tmp_path, files, strays):
    download = download_of(tmp_path, files, as_zip=True)
    assert {student.key: programs_of(student) for student in download.students} == {
        "ana": [SUM],
        "bia": [SUM],
    }
    assert download.strays == strays


def test_the_folder_of_a_lone_student_is_not_taken_for_a_wrapping(tmp_path):
    files = {"Ana Sá_11_assignsubmission_file/src/a.py": SUM}
    (student,) = download_of(tmp_path, files, as_zip=True).students
    assert (student.name, programs_of(student)) == ("Ana Sá", [SUM])


@pytest.mark.parametrize("as_zip", [False, True])
def test_a_tools_folder_is_listed_once_and_litter_not_at_all(tmp_path, as_zip):
    names = ["a.py", ".git/b.py", ".git/c/d.py", "venv/e.py", ".DS_Store", "__MACOSX/._a.py"]
    files = {f"ana/{name}": SUM for name in names} | {"bia/a.py": SUM}
    ana, _ = download_of(tmp_path, files, as_zip=as_zip).students
    assert sorted(file.path for file in ana.files) == [".git", "a.py", "venv"]
    assert programs_of(ana) == [SUM]


@unix
def test_a_link_is_followed_only_within_the_students_folder(tmp_path):
    make_class(tmp_path, {"ana/a.py": SUM, "bia/code.txt": "print(3)"})
    (tmp_path / "bia/own.py").symlink_to("code.txt")
    (tmp_path / "bia/copied.py").symlink_to("../ana/a.py")
    (tmp_path / "bia/folder").symlink_to("../ana")
    _, bia = read_download(tmp_path).students
    assert [file.path for file in bia.files] == ["code.txt", "copied.py", "folder", "own.py"]
    assert programs_of(bia) == ["print(3)"]


@linux
def test_an_empty_folder_whose_name_is_not_utf_8_is_a_student(tmp_path):
    os.mkdir(os.fsencode(tmp_path) + b"/jo\xe3o")  # noqa: PTH102
    (student,) = read_download(tmp_path).students
    assert (student.key, student.files) == ("joão", [])


def test_what_cannot_be_listed_or_read_is_a_doubt(tmp_path, monkeypatch):
    make_class(tmp_path, {"ana/src/a.py": SUM, "bia/a.py": SUM})
    scandir = os.scandir

    def refusing(folder):
        if folder.name == "src":
            raise PermissionError("not yours")
        return scandir(folder)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        students = read_download(tmp_path).students
    (tmp_path / "bia/a.py").unlink()
    doubts = [read_submission(student.files, LANGUAGES).doubts for student in students]
    assert [(doubt.path, doubt.kind) for (doubt,) in doubts] == [
        ("src/*", "unreadable"),
        ("a.py", "unreadable"),
    ]


def test_a_damaged_or_absent_download_is_refused(tmp_path):
    make_class(tmp_path, {"class.zip": zipped(MOODLE)[:-9]})
    with pytest.raises(SetupError, match=r"class\.zip: it is damaged"):
        read_download(tmp_path / "class.zip")
    with pytest.raises(SetupError, match="no such folder"):
        read_download(tmp_path / "nowhere")


def nested(depth):
    if depth == 1:
        return zipped({"soma.py": SUM})
    return zipped({"a.zip": nested(depth - 1)})


def crowded(files):
    return zipped({str(number): "" for number in range(files - 1)} | {"soma.py": SUM})


def bomb(megabytes):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("soma.py", SUM)
        with archive.open("zeros", "w") as member:
            for _ in range(megabytes):
                member.write(bytes(1 << 20))
    return data.getvalue()


def listing_only(**fields):
    """A zip whose table of contents says that of its one member."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("soma.py", SUM)
        for field, value in fields.items():
            setattr(archive.getinfo("soma.py"), field, value)
    return data.getvalue()


GOOD = zipped({"soma.py": SUM + "\n#" + "x" * 500})
# How to make each archive, and what is said of it.
BAD_ARCHIVES = {
    "cut": (lambda: GOOD[:-30], "damaged"),
    "flipped": (lambda: GOOD[:45] + bytes(8) + GOOD[53:], "damaged"),
    "many": (lambda: crowded(2001), "2000 files"),
    "unpacks": (lambda: listing_only(file_size=(256 << 20) + 1), "256 MB"),
    "large": (lambda: GOOD.rjust((64 << 20) + 1), "64 MB"),
    "deep": (lambda: nested(4), "nested"),
    "outside": (lambda: zipped({"../../soma.py": SUM}), "leads outside"),
    "absolute": (lambda: zipped({"/planted/soma.py": SUM}), "leads outside"),
    "password": (lambda: listing_only(flag_bits=1), "password"),
    "bzip2": (lambda: listing_only(compress_type=zipfile.ZIP_BZIP2), "deflate"),
}


@pytest.mark.parametrize("name", BAD_ARCHIVES)
def test_a_bad_archive_is_a_doubt_with_its_cause(name):
    make, words = BAD_ARCHIVES[name]
    submission = submission_of({"t.zip": make()})
    (cause,) = causes(submission)
    assert words in cause
    assert not submission.programs


@pytest.mark.parametrize("archive", [lambda: crowded(2000), lambda: nested(3)])
def test_an_archive_just_within_a_limit_is_read(archive):
    (program,) = submission_of({"t.zip": archive()}).programs
    assert program.source.text == SUM


def test_the_limits_hold_for_all_of_a_students_files_together():
    (cause,) = causes(submission_of({"a.zip": crowded(1001), "b.zip": crowded(1000)}))
    assert cause == "the zips hold more than 2000 files or 256 MB"
    submission = submission_of({f"{number}.py": b"" for number in range(501)})
    assert causes(submission) == ["there are more than 500 sources, or 64 MB"]
    assert not submission.programs


def test_two_files_of_one_name_are_both_kept(tmp_path):
    files = {"ana_11_901_soma.py": SUM, "ana_11_902_soma.py": "print(3)"}
    (student,) = download_of(tmp_path, files, as_zip=True).students
    assert programs_of(student) == [SUM, "print(3)"]


@pytest.mark.slow
def test_a_bad_archive_costs_one_student_an_error_and_the_grader_little(tmp_path):
    archives = {
        "255": bomb(255),
        "256": bomb(256),
        "absolute": zipped({f"{tmp_path}/planted/soma.py": SUM}),
        "drive": zipped({"C:/planted/soma.py": SUM}),
        "large": GOOD.rjust((64 << 20) + 1),
        "outside": zipped({"../../soma.py": SUM}),
    }
    folder = make_class(tmp_path / "class", {f"{who}/t.zip": archives[who] for who in archives})

    def capped():
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (250 << 20, 250 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    options = "--problem", make_class(tmp_path / "soma", PAIRS), "--jobs=1"
    cap = capped if sys.platform == "linux" else None
    grade_class_in_new_process(folder, tmp_path / "out", *options, preexec_fn=cap)
    assert list(verdicts(tmp_path / "out").values()) == [("AC", 100), *[("ERROR", None)] * 5]
    assert not list(tmp_path.rglob("soma.py"))


@pytest.mark.parametrize("is_zipped", [False, True])
def test_only_the_start_of_a_source_that_is_too_large_is_read(tmp_path, is_zipped):
    files = {f"{name}/soma.py": f"# {name}\n" * (1 << 19) for name in ("ana", "bia")}
    place = make_class(tmp_path, {"a.zip": zipped(files)} if is_zipped else files)
    ana, bia = (
        programs_of(student)
        for student in read_download(place / "a.zip" if is_zipped else place).students
    )
    assert ana == [files["ana/soma.py"][: (1 << 20) + 1]]
    assert ana != bia
