"""A whole list as a teacher would take it, against a made-up Moodle and a made-up Canvas."""

import csv
import io
import os
import re
import zipfile
from fractions import Fraction
from html import unescape

import pytest
from tools import SUM, grade_class, make_class, read_csv, read_grades, run_main, zipped

pytestmark = pytest.mark.usefixtures("run_as_functions")

NAMES = {
    11: "Ana Sá",
    12: "Bia Reis",
    13: "Caio Luz",
    14: "Davi Paz",
    15: "Eva Lins",
    16: "Rui Vaz",
}
ANA, BIA, CAIO, DAVI, EVA, RUI = NAMES
CASES = {"1 2": 3, "20 5": 25, "-4 1": -3, "7 7": 15}  # the last answer is the teacher's slip
NO_SIGNS = "print(sum(abs(int(word)) for word in input().split()))"


class CourseSystem:
    """It holds the live marks, and `other`: whatever else the teacher has typed into it."""

    def __init__(self):
        self.files = {}
        self.late = set()
        self.marks = {}
        self.other = {}


class Moodle(CourseSystem):
    options = ()

    def download(self):
        return {
            f"{NAMES[id]}_{id}_assignsubmission_file/{name}": data
            for id, (name, data) in self.files.items()
        }

    def gradebook(self):
        yield [
            *("Identifier", "Full name", "Status", "Grade", "Maximum Grade"),
            *("Last modified (grade)", "Feedback comments"),
        ]
        for id, name in NAMES.items():
            status = "Submitted for grading" + " - 2 days late" * (id in self.late)
            mark, comment = self.marks.get(id, ""), self.other.get(id, "")
            yield [f"Participant {id}", name, status, mark, "10.00", "-", comment]

    def take(self, rows):
        for row in rows:
            assert "Last modified (grade)" in row
            id = int(row["Identifier"].split()[1])
            if row["Grade"]:
                self.marks[id] = row["Grade"]
            if "Feedback comments" in row:
                self.other[id] = row["Feedback comments"]


class Canvas(CourseSystem):
    options = ("--column=Lista",)

    def download(self):
        return {
            f"student{'_LATE' * (id in self.late)}_{id}_90{id}_{name}": data
            for id, (name, data) in self.files.items()
        }

    def gradebook(self):
        yield ["Student", "ID", "Section", "Prova (5)", "Lista (77)"]
        yield ["    Points Possible", "", "", "10.00", "10.00"]
        for id, name in NAMES.items():
            yield [name, id, "A", self.other.get(id, ""), self.marks.get(id, "")]

    def take(self, rows):
        for row in rows:
            assert list(row)[:3] == ["Student", "ID", "Section"]
            if row["ID"]:
                self.marks[int(row["ID"])] = row["Lista (77)"]
                if "Prova (5)" in row:
                    self.other[int(row["ID"])] = row["Prova (5)"]


class Teacher:
    def __init__(self, root, system):
        self.root = root
        self.out = root / "out"
        self.system = system
        self.set_tests(CASES)

    def set_tests(self, cases):
        for number, (given, answer) in enumerate(cases.items()):
            files = {f"{number}.in": f"{given}\n", f"{number}.ans": f"{answer}\n"}
            make_class(self.root / "soma/tests", files)

    def export(self):
        text = io.StringIO()
        csv.writer(text).writerows(self.system.gradebook())
        make_class(self.root, {"notas.csv": text.getvalue()})

    def grade(self, *options):
        self.export()
        make_class(self.root, {"class.zip": zipped(self.system.download())})
        options += f"--problem={self.root / 'soma'}", f"--gradebook={self.root / 'notas.csv'}"
        return grade_class(self.root / "class.zip", self.out, *options, *self.system.options)

    def adjust(self, *options):
        done = run_main("adjust", self.out, *options)
        assert done.returncode == 0, done.stderr
        return done

    def letter(self, id):
        (file,) = self.out.glob(f"feedback/*_{id}*.txt")
        return file.read_text(encoding="utf-8")

    def page(self):
        return unescape((self.out / "report.html").read_text(encoding="utf-8"))

    def upload_and_check(self, scores, kept=(), waiting=()):
        """`kept` have a mark from the course system, and `waiting` an earlier one of ours."""
        system = self.system
        before, other = dict(system.marks), dict(system.other)
        with (self.out / "upload/notas.csv").open(encoding="utf-8-sig", newline="") as upload:
            system.take(csv.DictReader(upload))
        marks = {id: f"{score / 10:.2f}" for id, score in scores.items() if score is not None}
        assert system.marks == marks | {id: before[id] for id in [*kept, *waiting]}
        assert system.other == other

        in_csv = {int(row[1]): row[2:] for row in read_csv(self.out / "marks.csv")[1:]}
        assert in_csv == {id: [str(scores[id] or ""), marks.get(id, "")] for id in scores}
        assert sorted(one["score"] or 0 for one in read_grades(self.out).values()) == sorted(
            score or 0 for score in scores.values()
        )
        on_page = re.findall(r'data-search="[^"]* (\d+)".*?<b>(.*?)</b>', self.page(), re.DOTALL)
        assert {int(id): mark for id, mark in on_page} == dict.fromkeys(NAMES, "\u2013") | marks
        for id, score in scores.items():
            assert re.findall(r"(\d+)/100 ==", self.letter(id)) == [str(score)] * bool(score)
        if isinstance(system, Moodle):
            with zipfile.ZipFile(self.out / "upload/feedback.zip") as letters:
                sent = {int(name.split("_")[1]): letters.read(name) for name in letters.namelist()}
            ids = scores.keys() - {*kept, *waiting}
            assert sent == {id: self.letter(id).encode() for id in ids}


@pytest.mark.parametrize("kind", [Moodle, Canvas])
def test_nothing_that_the_teacher_enters_is_lost(tmp_path, kind):
    system = kind()
    teacher = Teacher(tmp_path, system)
    system.files = {
        ANA: ("soma.py", "print(3)"),
        BIA: ("soma.py", NO_SIGNS),
        CAIO: ("soma.py", f"{NO_SIGNS} # too"),
        DAVI: ("soma.pdf", "%PDF" + "a" * 100_000),
    }
    assert teacher.grade().returncode == 1
    scores = {ANA: 25, BIA: 50, CAIO: 50, DAVI: None}
    system.other[BIA] = "7.00"  # typed in between the download and the upload
    teacher.upload_and_check(scores)

    # An appeal is granted in the course system itself.
    system.marks[ANA] = "9.5"
    assert "which is kept: Ana Sá (9.5)" in teacher.grade().stderr
    teacher.upload_and_check(scores, kept=[ANA])
    teacher.adjust("--student", "Ana Sá", "--score", "95", "--comment", "Appeal granted.")
    scores[ANA] = 95
    assert Fraction(system.marks[ANA]) == Fraction("9.50")
    system.marks[ANA] = "9.50"
    teacher.upload_and_check(scores)

    # One row serves a group, and another a PDF.
    (behaviour,) = re.findall(r"--when (b\w+)", teacher.page())
    teacher.adjust("--when", behaviour, "--add", "10", "--comment", "Mind the signs.")
    teacher.adjust("--student", str(DAVI), "--score", "70")
    scores |= {BIA: 60, CAIO: 60, DAVI: 70}
    teacher.upload_and_check(scores)

    # A late program makes the group's mistake, and costs nothing more until a row says so.
    system.files[EVA] = "soma.py", f"{NO_SIGNS} # late"
    system.late.add(EVA)
    assert teacher.grade().returncode == 0
    teacher.upload_and_check(scores | {EVA: 60})
    teacher.adjust("--when", "late", "--add", "-20")
    scores[EVA] = 40
    teacher.upload_and_check(scores)

    # Mending a test gives the group another behaviour.
    teacher.set_tests(CASES | {"7 7": 14})
    assert teacher.grade().returncode == 0
    assert behaviour not in teacher.page()
    scores |= {BIA: 85, CAIO: 85, EVA: 65}
    teacher.upload_and_check(scores)

    # The PDF that was marked is replaced, and Caio mends his program.
    system.files[DAVI] = "soma.pdf", "%PDF" + "a" * 99_999 + "b"
    system.files[CAIO] = "soma.py", SUM
    regraded = teacher.grade("--fresh")
    assert (regraded.returncode, "not the work that you gave 70" in regraded.stderr) == (1, True)
    scores |= {CAIO: 100, DAVI: None}
    teacher.upload_and_check(scores, waiting=[DAVI])
    teacher.adjust("--student", str(DAVI), "--score", "70")
    teacher.adjust("--student", "Rui Vaz", "--score", "30", "--comment", "Oral exam.")
    scores |= {DAVI: 70, RUI: 30}
    teacher.upload_and_check(scores)

    assert teacher.grade("--fresh").returncode == 0
    teacher.upload_and_check(scores)
    comments = {id: re.findall(r"comment:\n +(.*)", teacher.letter(id)) for id in NAMES}
    assert comments == {
        ANA: ["Appeal granted."],
        BIA: ["Mind the signs."],
        CAIO: [],
        DAVI: [],
        EVA: ["Mind the signs."],
        RUI: ["Oral exam."],
    }
    assert not (teacher.out / "edited").exists()


@pytest.mark.parametrize("kind", [Moodle, Canvas])
def test_an_upload_undoes_no_mark_that_it_need_not_set(tmp_path, kind):
    system = kind()
    teacher = Teacher(tmp_path, system)
    system.files = {ANA: ("soma.py", "print(3)"), BIA: ("soma.py", NO_SIGNS)}
    teacher.grade()
    teacher.upload_and_check({ANA: 25, BIA: 50})
    teacher.export()  # `adjust` reads it again
    system.marks[ANA] = "9.50"
    assert "Bia Reis (5.00 → 8.00)" in teacher.adjust(f"--student={BIA}", "--score=80").stderr
    with (teacher.out / "upload/notas.csv").open(encoding="utf-8-sig") as upload:
        system.take(csv.DictReader(upload))
    assert system.marks == {ANA: "9.50", BIA: "8.00"}

    # The gradebook at hand has Bia's first mark, which is no longer the live one.
    system.marks[ANA] = "2.50"
    teacher.adjust(f"--student={BIA}", "--score=50")
    teacher.upload_and_check({ANA: 25, BIA: 50})


def test_a_mark_of_ours_that_was_replaced_is_the_teachers_if_it_comes_back(tmp_path):
    system = Canvas()
    teacher = Teacher(tmp_path, system)
    for program, score in (NO_SIGNS, 50), ("print(3)", 25), ("print(3)", 25):
        system.files = {ANA: ("soma.py", program)}
        teacher.grade()
        teacher.upload_and_check({ANA: score})
    system.marks[ANA] = "5.00"
    teacher.grade()
    teacher.upload_and_check({ANA: 25}, kept=[ANA])


def test_a_0_for_moodle_is_listed(tmp_path):
    system = Moodle()
    system.files = {ANA: ("soma.py", "print(0)")}
    assert "1 has a mark of 0: Ana Sá" in Teacher(tmp_path, system).grade().stderr


def test_who_has_a_mark_only_in_the_gradebook_gets_no_letter_that_denies_it(tmp_path):
    system = Moodle()
    system.files = {ANA: ("soma.py", SUM), DAVI: ("soma.pdf", "%PDF")}
    system.marks = {DAVI: "8.00", RUI: "7.00"}
    teacher = Teacher(tmp_path, system)
    assert "which is kept: Davi Paz (8.00); Rui Vaz (7.00)" in teacher.grade().stderr
    with zipfile.ZipFile(teacher.out / "upload/feedback.zip") as letters:
        assert [name.partition("_")[0] for name in letters.namelist()] == ["Ana Sá"]


def test_an_older_gradebook_is_refused_and_one_that_is_gone_is_pointed_out(tmp_path):
    system = Moodle()
    system.files = {ANA: ("soma.py", NO_SIGNS)}
    teacher = Teacher(tmp_path, system)
    teacher.export()
    older = (tmp_path / "notas.csv").rename(tmp_path / "older.csv")
    os.utime(older, (1e9, 1e9))
    system.marks[ANA] = "9.50"
    teacher.grade()
    given = f"--gradebook={older}", f"--problem={tmp_path / 'soma'}"
    assert "is older than" in grade_class(tmp_path / "class.zip", teacher.out, *given).stderr
    assert "is older than" in run_main("adjust", teacher.out, given[0]).stderr
    (tmp_path / "notas.csv").unlink()
    assert "notas.csv is gone" in teacher.adjust().stdout


def test_adjust_takes_lateness_from_a_newer_worksheet(tmp_path):
    system = Moodle()
    system.files = {ANA: ("soma.py", NO_SIGNS), BIA: ("soma.py", NO_SIGNS)}
    system.late = {ANA, BIA}
    teacher = Teacher(tmp_path, system)
    teacher.grade()
    teacher.adjust("--when=late", "--add=-20")
    system.late = {BIA}  # Ana is given an extension
    teacher.export()
    teacher.adjust()
    teacher.upload_and_check({ANA: 50, BIA: 30})


def test_a_download_of_only_the_late_work_drops_no_pdf(tmp_path):
    system = Canvas()
    teacher = Teacher(tmp_path, system)
    for files in {DAVI: ("soma.pdf", "%PDF")}, {EVA: ("soma.py", NO_SIGNS)}:
        system.files = files
        assert teacher.grade().returncode == 1
    teacher.adjust(f"--student={DAVI}", "--score=70")
    assert teacher.grade().returncode == 0
    teacher.upload_and_check({DAVI: 70, EVA: 50})


def test_whoever_sent_nothing_gets_only_points_of_their_own(tmp_path):
    system = Canvas()
    system.files = {ANA: ("soma.py", NO_SIGNS)}
    teacher = Teacher(tmp_path, system)
    teacher.grade()
    teacher.adjust("--add=10")
    teacher.adjust("--student=Vaz, Rui", "--comment=Come and see me.")
    assert read_csv(teacher.out / "marks.csv")[1] == ["Rui Vaz", "16", "0", "0.00"]
    teacher.adjust("--student=Rui Vaz", "--score=80")
    make_class(tmp_path, {"dobro/1.in": "2", "dobro/1.ans": "4"})
    teacher.grade(f"--problem={tmp_path / 'dobro'}")
    assert read_csv(teacher.out / "marks.csv")[1] == ["Rui Vaz", "16", "10", "80", "4.50"]
