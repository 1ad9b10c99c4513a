"""`adjustments.csv` and `suavez adjust`."""

import json
import random
import re
import shutil
import subprocess
import sys
from fractions import Fraction
from html import unescape
from pathlib import Path

import pytest
from support import run_command
from tools import (
    PAIRS,
    PRODUCT,
    PRODUCTS,
    SUM,
    grade_class,
    make_class,
    read_csv,
    read_grades,
    run_main,
    unix,
)

from suavez.grading._classroom.intake.sheets import as_typed, never_a_formula
from suavez.grading._classroom.store.adjustments import AdjustmentsFile

PINNED = Path(__file__).parents[1]
HEADER = "student,problem,when,score,add,comment\n"
CLASS = {
    "ana_11_901_soma.py": SUM,
    "ana_11_902_produto.py": PRODUCT,
    "bia_LATE_12_903_soma.py": "print(3)",
    "caio_13_904_soma.py": "print(3) # too",
    "caio_13_905_produto.py": "print(1 // 0)",
    "joão_14_906_soma.pdf": "%PDF",
}


class Folder:
    def __init__(self, root):
        self.root = root
        self.out = root / "out"
        self.file = self.out / "adjustments.csv"
        make_class(root / "class", CLASS)
        make_class(root / "soma", PAIRS | {"wrong/three.py": "# It is not always 3.\nprint(3)"})
        make_class(root / "produto", PRODUCTS)

    def grade(self, *options, problems=("soma", "produto")):
        asked = [f"--problem={self.root / name}" for name in problems]
        return grade_class(self.root / "class", self.out, *asked, *options)

    def adjust(self, *options):
        return run_main("adjust", self.out, *options)

    def type_in(self, rows):
        self.file.write_text(HEADER + rows, encoding="utf-8")

    def scores(self, problem="soma"):
        return [one["score"] for (_, own), one in read_grades(self.out).items() if own == problem]

    def letter(self, key):
        return (self.out / f"feedback/{key}.txt").read_text(encoding="utf-8")

    def contents(self):
        return {file: file.read_bytes() for file in self.out.rglob("*") if file.is_file()}


@pytest.fixture
def folder(tmp_path, run_as_functions):
    folder = Folder(tmp_path)
    folder.grade()
    assert (folder.scores(), read_csv(folder.file)) == (
        [100, 50, 50, None],
        [HEADER[:-1].split(",")],
    )
    return folder


@pytest.mark.parametrize(
    ("rows", "scores"),
    [
        ("bia,soma,,80,,", [100, 80, 50, None]),
        ("bia_12,SOMA,,,7.25,\n013,,,,-60,", [100, 57.25, 0, None]),
        ("Jo'ao,soma,,70,,", [100, 50, 50, 70]),
        (",soma,,,10,", [100, 60, 60, None]),
        (",,three,75,,", [100, 75, 75, None]),
        (",,WA,0,,", [100, 0, 0, None]),
        (",,Late,,-10,\n,,three,75,,", [100, 65, 75, None]),
        ("bia,,,90,,\n,,three,75,,\n,,late,,-10,", [100, 90, 75, None]),
        (",,,,20,\nana,,,,-10,", [90, 70, 70, None]),
        ("bia,,three,,5,\nbia,,,60,,\nbia,,,,1,", [100, 61, 50, None]),
    ],
)
def test_what_rows_come_to(folder, rows, scores):
    folder.type_in(rows)
    assert (folder.adjust().returncode, folder.scores()) == (0, scores)
    adjusted = read_grades(folder.out)
    assert [one["graded_score"] for one in adjusted.values()][1::2] == [100, 50, 50, None]
    folder.grade("--fresh")
    assert read_grades(folder.out) == adjusted
    folder.type_in("")
    folder.adjust()
    assert folder.scores() == [100, 50, 50, None]


def test_random_rows_against_a_naive_reading(folder):
    rng = random.Random(1)
    graded = {"ana": 100, "bia": 50, "caio": 50, "joão": None}
    groups = {"": graded, "three": ["bia", "caio"]}
    for _ in range(15):
        rows = []
        for _ in range(rng.randrange(1, 6)):
            student = rng.choice(["", "", *graded])
            when = "" if student else rng.choice(list(groups))
            points = (rng.randrange(101), "") if rng.random() < 0.4 else ("", rng.randint(-70, 70))
            rows.append((student, "soma", when, *points))
        expected = dict(graded)
        for student, _, when, score, add in sorted(rows, key=lambda row: row[0] != ""):
            for name in [student] if student else groups[when]:
                if score != "":
                    expected[name] = score
                elif expected[name] is not None:
                    expected[name] = min(100, max(0, expected[name] + add))
        folder.type_in("\n".join(",".join(map(str, row)) for row in rows))
        folder.adjust()
        assert folder.scores() == list(expected.values())


def test_what_a_letter_says(folder):
    folder.adjust("--student=bia", "--problem=soma", "--score=62.5", "--comment=Two\nlines\x1b")
    folder.adjust("--student=joão", "--problem=soma", "--score=70")
    folder.adjust("--student=joão", "--comment=See me.")
    assert (
        "== soma: WA, 62.5/100 ==\nYour teacher has changed the score from 50 to 62.5.\n\n"
        "Your teacher's comment:\n    Two\n    lines\\x1b\n\nWrong answer."
    ) in folder.letter("bia_12")
    letter = folder.letter("joão_14")
    assert letter.startswith("joão\n\nYour teacher's comment:\n    See me.\n\n==")
    assert letter.endswith("== soma: 70/100 ==\nYour teacher has marked this by hand.\n")
    assert letter.count("See me") == 1


def test_the_command_takes_a_decimal_comma(folder):
    folder.adjust("--add", "-2,5", "--student", "bia")
    assert folder.scores() == [100, 47.5, 50, None]


def test_a_score_settles_an_error(folder):
    assert folder.grade().returncode == 1
    folder.adjust("--student=joão", "--score=70")
    again = folder.grade()
    assert (again.returncode, "soma.pdf" in again.stderr) == (0, False)
    for file in folder.root.glob("class/joão*"):
        file.unlink()  # as in a download of only the late work
    assert (folder.grade().returncode, folder.scores()[-1]) == (0, 70)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("Zeca,soma,,80,,", "no student is called 'Zeca'"),
        ("bia,media,,80,,", "the exercise must be one of"),
        (",,four,80,,", "'four' selects nobody"),
        (",,ERROR,80,,", "'ERROR' selects nobody"),
        ("ana,,late,80,,", "'late' selects nobody"),
        ("bia,,,101,,", "`score` must be a number from 0 to 100"),
        ("bia,,,nan,,", "`score` must be"),
        ("bia,,,,1.000,", "`add` must be"),
        ("bia,,,87,5,", "not both"),
        ("bia,soma,,,,", "give a `score`"),
        ("bia,,,80,,Good, but slow", "under no title"),
        ('bia,,,80,,"Never closed\ncaio,,,70,,', "never closed"),
    ],
)
def test_a_bad_row_is_an_error_with_its_line_and_changes_nothing(folder, row, words):
    folder.type_in(f'caio,,,60,,"Two\nlines"\n\n{row}')
    before = folder.contents()
    for done in folder.adjust("--student=ana", "--add=-1"), folder.grade():
        assert (done.returncode, words in done.stderr) == (2, True)
        assert re.search(r"adjustments\.csv[,:] line 5: ", done.stderr)
        assert folder.contents().items() >= before.items()


@pytest.mark.parametrize("titles", ["student,scor", "nome;nota", "student,score,score"])
def test_other_titles_are_refused(folder, titles):
    folder.file.write_text(f"{titles}\nbia,80\n")
    assert "adjustments.csv: line 1: " in folder.adjust().stderr


@pytest.mark.parametrize(
    "options", [["--student=Zeca", "--add=1"], ["--when=x", "--add=1"], ["--student=ana"]]
)
def test_a_bad_command_adds_no_row(folder, options):
    before = folder.contents()
    assert (folder.adjust(*options).returncode, folder.contents()) == (2, before)


def test_a_name_of_two_students_is_refused_and_an_earlier_name_is_known(folder):
    folder.adjust("--student=caio", "--problem=soma", "--score=60")
    for file in folder.root.glob("class/caio*"):
        file.rename(file.with_name(file.name.replace("caio", "luzcaio")))
    make_class(folder.root / "class", {"bia_15_907_soma.py": SUM})
    folder.grade()
    assert read_grades(folder.out)["luzcaio_13", "soma"]["score"] == 60
    assert "may be bia_12 or bia_15" in folder.adjust("--student=bia", "--score=1").stderr


def test_a_name_does_not_pass_to_a_newcomer(folder):
    folder.adjust("--student=caio", "--score=60")
    for file in list(folder.root.glob("class/caio*")):
        file.rename(file.with_name(file.name.replace("caio", "luzcaio")))
    make_class(folder.root / "class", {"caio_15_907_soma.py": SUM})
    assert "line 2: 'caio' may be caio_15 or luzcaio_13" in folder.grade().stderr


@pytest.mark.parametrize(("is_typed", "score"), [(False, 0), (True, None)])
def test_a_score_never_reaches_an_exercise_that_is_added_later(
    tmp_path, run_as_functions, is_typed, score
):
    folder = Folder(tmp_path)
    folder.grade(problems=["soma"])
    if is_typed:
        folder.type_in("caio,,,95,,")
    else:
        folder.adjust("--student=caio", "--score=95")
    folder.grade()
    assert (folder.scores()[2], folder.scores("produto")[2]) == (95, score)


def test_an_appeal_about_one_exercise_does_not_lower_another(folder):
    make_class(folder.root / "class", {"caio_13_905_produto.py": PRODUCT})
    folder.grade()
    before = folder.contents()
    assert "would also lower produto" in folder.adjust("--student=caio", "--score=80").stderr
    assert folder.contents() == before
    folder.adjust("--student=caio", "--score=80", "--problem=soma")
    assert (folder.scores()[2], folder.scores("produto")[2]) == (80, 100)


def test_a_mistyped_name_gets_a_suggestion(folder):
    assert "there is caio" in folder.adjust("--student=caiio", "--add=5").stderr


def test_a_document_of_any_name_counts_as_the_work_that_was_marked(folder):
    make_class(folder.root / "class", {"bia_12_908_answers.pdf": "%PDF"})
    folder.grade()
    folder.adjust("--student=bia", "--problem=produto", "--score=40")
    make_class(folder.root / "class", {"bia_12_908_answers.pdf": "%PDF, changed"})
    folder.grade()
    assert folder.scores("produto")[1] is None


def test_adjust_needs_a_finished_run(tmp_path):
    done = run_main("adjust", tmp_path / "out", "--score=1")
    assert (done.returncode, "run `suavez grade`" in done.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_adjust_starts_no_process_and_needs_neither_the_class_nor_the_exercises(folder):
    for name in "class", "soma", "produto":
        shutil.rmtree(folder.root / name)
    page = (folder.out / "report.html").read_bytes()
    script = """if True:
        import sys
        from suavez.cli import main
        starts = "subprocess.Popen", "os.fork", "os.exec", "os.posix_spawn", "os.system"
        sys.addaudithook(lambda event, _: event in starts and sys.exit(event))
        sys.exit(main(sys.argv[1:]))
    """
    command = [sys.executable, "-c", script, "adjust", folder.out]
    subprocess.run(command, check=True, capture_output=True)
    assert (folder.out / "report.html").read_bytes() == page
    subprocess.run([*command, "--when=three", "--add=5"], check=True, capture_output=True)
    assert folder.scores() == [100, 55, 55, None]


@pytest.mark.parametrize("is_typed", [False, True])
def test_a_score_is_withheld_while_its_program_is_another(folder, is_typed):
    if is_typed:  # and no run sees the row before the program changes
        folder.type_in("caio,soma,,80,,")
    else:
        folder.adjust("--student=caio", "--problem=soma", "--score=80")
    for program, score in (SUM, None), (CLASS["caio_13_904_soma.py"], 80), (SUM, None):
        make_class(folder.root / "class", {"caio_13_904_soma.py": program})
        folder.grade()
        assert folder.scores()[2] == score
    folder.grade(problems=["produto"])
    assert read_grades(folder.out)["caio_13", "soma"]["verdict"] == "NOT_GRADED"
    assert "not the work that your teacher marked" in folder.letter("caio_13")
    folder.type_in("")
    folder.adjust("--student=caio", "--problem=soma", "--score=80")
    assert folder.scores()[2] == 80


TESTS = """from area import half
import pytest
def test_even(): assert half(4) == 2
@pytest.mark.parametrize("n", [1, 3])
def test_odd(n): assert half(n) == n / 2
def test_slip(): assert half(8) == 3
"""


def test_rows_for_failing_tests_through_changes_to_them(tmp_path):
    programs = {"ana": "n / 2", "bia": "n // 2", "caio": "min(n / 2, 1)"}
    files = {f"{name}/area.py": f"def half(n): return {one}" for name, one in programs.items()}
    out = tmp_path / "out"

    def grade(tests):
        exercise = make_class(tmp_path / "area", {"test_area.py": tests})
        return grade_class(make_class(tmp_path / "class", files), out, "--problem", exercise)

    def gains():
        return [one["score"] - one["graded_score"] for one in read_grades(out).values()]

    grade(TESTS)
    for when, points in ("test_odd", 1), ("test_area.py::test_odd[1]", 2), ("test_slip", 4):
        run_main("adjust", out, "--when", when, "--add", points)
    assert gains() == [4, 7, 5]
    mended = TESTS.replace("half(8) == 3", "half(2) == 1")
    assert "line 4: 'test_slip' no longer selects anyone" in grade(mended).stderr
    assert gains() == [0, 3, 1]
    for _ in range(2):
        renamed = grade(mended.replace("test_odd", "test_uneven"))
        assert (renamed.returncode, "line 2: 'test_odd' selects" in renamed.stderr) == (2, True)


def test_a_generated_file_that_was_edited_is_set_aside(folder):
    scores = {"marks.csv": b",50", "feedback/bia_12.txt": b" 50", "grades.json": b'"score": 50'}
    edits = {
        name: (folder.out / name).read_bytes().replace(text, text[:-2] + b"95")
        for name, text in scores.items()
    }
    make_class(folder.out, edits)
    assert f"a copy is in {folder.out / 'edited'}: grades.json, marks" in folder.grade().stderr
    copies = {file.name: file.read_bytes() for file in (folder.out / "edited").iterdir()}
    assert copies == {Path(name).name: data for name, data in edits.items()}
    assert folder.scores() == [100, 50, 50, None]
    assert "a copy is in" not in folder.adjust("--add=1").stderr


ROWS = [
    ("João", "soma", "", Fraction("87.5"), None, 'Disse "olá"; bem,\nmuito bem'),
    ("", "", "late", None, -10, "=1+1"),
]
IN_ENGLISH = (
    HEADER + 'João,soma,,87.5,,"Disse ""olá""; bem,\nmuito bem"\r\n,,late,,-10,\'=1+1\r\n,,,,,\r\n'
)
IN_PORTUGUESE = (
    "student;problem;when;score;add;comment\r\n"
    'João;soma;;87,5;;"Disse ""olá""; bem,\nmuito bem"\r\n;;late;;-10;\'=1+1\r\n;;;;;\r\n'
)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        IN_ENGLISH,
        IN_PORTUGUESE,
        f"sep=;\r\n{IN_PORTUGUESE}",
        IN_PORTUGUESE.replace(";", "\t").replace("\t bem", "; bem"),
        IN_ENGLISH.replace("comment", "Comment,Seen by"),
    ],
    ids=["en", "pt", "sep", "tabs", "own column"],
)
def test_the_file_is_read_and_added_to_as_excel_saves_it(tmp_path, text, encoding):
    path = make_class(tmp_path, {"a.csv": text.encode(encoding)}) / "a.csv"
    file = AdjustmentsFile(path, "en")
    assert ([row[1:7] for row in file.rows], file.changes()) == (ROWS, {})
    cells = {"student": "Zoë", "problem": "", "when": "", "score": "", "add": "0.5"}
    file.add(cells | {"comment": "- 日本; =x"})
    path.write_bytes(file.changes()[path])
    added = ("Zoë", "", "", None, Fraction(1, 2), "- 日本; =x")
    assert [row[1:7] for row in AdjustmentsFile(path, "en").rows] == [*ROWS, added]


def test_no_text_starts_a_formula_and_each_comes_back():
    rng = random.Random(2)
    for _ in range(3000):
        text = "".join(rng.choices("=+-@',;\n \"a", k=rng.randrange(7)))
        cell = never_a_formula(text)
        assert as_typed(cell) == text
        for part in re.split("[,;\n]", cell):
            assert not part.lstrip(' "').startswith(tuple("=+-@"))


def test_format_1_of_the_adjustments_with_kept_grades_of_format_5(tmp_path):
    out = Path(shutil.copytree(PINNED / "kept-5", tmp_path / "out", copy_function=shutil.copy))
    (out / "class.json").rename(out / ".class.json")
    pinned = json.loads((out / "grades.json").read_text(encoding="utf-8"))
    assert run_main("adjust", out).returncode == 0
    now = json.loads((out / "grades.json").read_text(encoding="utf-8"))
    assert (now["kept"], now["grades"][1:]) == (pinned["kept"], pinned["grades"][1:])
    assert (out / "adjustments.csv").read_bytes() == (
        PINNED / "kept-5/adjustments.csv"
    ).read_bytes()
    assert [row[2] for row in read_csv(out / "marks.csv")[1:]] == ["", "65", "77.5", "70"]
    assert read_csv(out / "upload/notas.csv")[2:] == [
        ["Bia", "12", "A", "6.50"],
        ["João", "14", "A", "7.00"],
    ]
    assert "print(3) # too" in (out / "report.html").read_text(encoding="utf-8")


@unix
@pytest.mark.slow
def test_each_command_that_the_page_offers_works_in_a_shell(tmp_path, run_as_functions):
    names = ["$(touch ran) `touch ran`", '-D\'Ávila; "x"', "Ana D'Ávila"]
    folder = make_class(tmp_path / "class", {f"{name}/soma.py": "print(3)" for name in names})
    out = tmp_path / "the 'grades' $HOME"
    grade_class(folder, out, "--problem", make_class(tmp_path / "soma", PAIRS))
    html = (out / "report.html").read_text(encoding="utf-8")
    commands = [unescape(text) for text in re.findall("<code>(.*?)</code>", html)]
    for command in commands:
        line = f"{sys.executable} -m {command} --add 1"
        subprocess.run(line, shell=True, check=True, cwd=tmp_path, capture_output=True)
    assert [one["score"] for one in read_grades(out).values()] == [53] * 3
    assert (len(commands), (tmp_path / "ran").exists()) == (5, False)


def test_a_full_disk_changes_nothing(folder):
    resource = pytest.importorskip("resource")
    folder.adjust("--student=bia", "--score=80")
    before = folder.contents()

    def no_room_for_the_page():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, resource.RLIM_INFINITY))

    done = run_command("adjust", folder.out, "--add=5", preexec_fn=no_room_for_the_page, text=True)
    assert (done.returncode, "report.html" in done.stderr) == (1, True)
    assert folder.contents() == before


_KILLED_AT_A_RENAME = """
import os, sys
from suavez.cli import main
left = [int(sys.argv[1])]
def count(event, arguments):
    if event == "os.rename" and arguments[0] != arguments[1]:
        left[0] -= 1
        if left[0] < 0:
            os._exit(9)
sys.addaudithook(count)
sys.exit(main(sys.argv[2:]))
"""


@pytest.mark.slow
def test_a_kill_between_any_two_files_loses_nothing(folder):
    folder.adjust("--student=bia", "--problem=soma", "--score=80")
    before = folder.contents()
    for renames in range(20):
        shutil.rmtree(folder.out)
        make_class(folder.out, before)
        words = "adjust", folder.out, "--student=caio", "--problem=soma", "--score=60"
        command = [sys.executable, "-c", _KILLED_AT_A_RENAME, str(renames), *words]
        status = subprocess.run(command, capture_output=True, check=False).returncode
        folder.adjust()
        assert folder.scores() == [100, 80, 60 if renames else 50, None]
        assert f"{folder.scores()[2]}/100" in folder.letter("caio_13")
        assert not [*folder.out.glob("edited"), *folder.out.rglob(".partial*")]
        if status == 0:
            break
    assert 5 < renames < 19
