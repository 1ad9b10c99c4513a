"""What the report counts and groups, and the terminal's table."""

import re
from collections import Counter
from html import unescape

import pytest
from tools import LONG_SUM, PAIRS, SUM, grade_class, in_c, make_class, need, read_grades

from suavez.grading import Grade
from suavez.grading._catalog import Catalog
from suavez.grading._classroom.reports.mistakes import mistakes_of
from suavez.grading._classroom.reports.page.patterns import behaviour_groups
from suavez.grading._classroom.store.records import GradeRecord
from suavez.grading._classroom.store.snapshot import HandIn
from suavez.grading._feedback.notes import Block, Feedback, Note
from suavez.grading._judge import Judge
from suavez.grading._messages import Writer
from suavez.grading._programs.builtin.exact import ExactReader
from suavez.grading._programs.builtin.lifeboat import mistakes, statement
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings

TALLY = re.compile(r"<summary><b>(\d+)</b> <span>(.*?)</span>")


def record(feedback=None, **grade):
    return GradeRecord(
        grade=Grade("ana", "soma", "WA", 0, **grade), conditions={}, feedback=feedback
    )


def counts(records, lang="en"):
    return Counter(
        one.phrase for each in records for one in mistakes_of(each, HandIn(), Writer(lang))
    )


def test_two_mistakes_at_once_count_for_both_in_the_reports_language():
    def making(**switches):
        return lambda text: mistakes.model(statement.parse(ExactReader(text.encode())), **switches)

    one = {"is_child": lambda age: age < 12}
    programs = making(**one), making(**one, children_first=True)
    with Runner(Settings(lang="pt")) as runner:
        (exercise,) = Catalog(runner, ["lifeboat"]).asked
        records = [record(Judge(runner).judge(exercise, each).feedback) for each in programs]
    assert counts(records, "pt") == {
        "Quem tem 12 anos é tratado como adulto": 2,
        "As crianças vêm antes das mulheres": 1,
    }


def test_a_mistake_that_was_kept_with_only_its_name_is_put_in_words():
    assert counts([record(mistake="off_by_one+plural")]) == {
        "The known mistake “off by one”": 1,
        "The known mistake “plural”": 1,
    }


def test_a_group_shows_only_what_all_its_members_share():
    def member(input, *topics):
        notes = [Note("", topic=topic) for topic in topics]
        return record(Feedback(notes, [Block("Input", input), Block("Got", "0")]), behaviour="x")

    (group,) = behaviour_groups([member("1", "a", "b"), member("1", "b")])
    assert (group.topics, len(group.blocks)) == (["b"], 2)
    (group,) = behaviour_groups([member("1", "a"), member("2")])
    assert (group.topics, group.blocks) == ([], [])


@pytest.fixture
def report(tmp_path):
    def grade(files, *options):
        options = "--problem", make_class(tmp_path / "soma", PAIRS), *options
        grade_class(make_class(tmp_path / "class", files), tmp_path / "out", *options)
        return (tmp_path / "out/report.html").read_text(encoding="utf-8")

    return grade


def test_hints_and_compile_errors_are_counted_and_their_lines_marked(report):
    sources = ["if 1:\npass", f"print('Digite:')\n{SUM}", f"print('Valor:')\n{SUM}"]
    html = report({f"{number}/a.py": text for number, text in enumerate(sources)})
    assert tallies(html) == [
        (2, "Prints prompts"),
        (1, "Does not compile: the indentation is wrong"),
    ]
    assert re.findall("<mark[^>]*>(.*?)</mark>", html) == ["pass"]


def tallies(html):
    return [(int(count), unescape(text)) for count, text in TALLY.findall(html)]


def test_every_failing_program_is_on_some_line(report, tmp_path):
    starter = "a, b = input().split()\n# your code here\n"
    make_class(tmp_path, {"soma/starter.py": starter})
    sources = ["print(0)", "print(7)", "while True: pass", starter, starter.replace("# y", "# Y")]
    files = {f"{number}/a.py": text for number, text in enumerate([*sources, SUM])}
    html = report(files, "--time-limit=0.2")
    assert tallies(html) == [
        (2, "Wrong answer; the cause was not recognised"),
        (2, "Not started"),
        (1, "Timed out"),
    ]


def test_two_known_mistakes_that_begin_alike_stay_two(report, tmp_path, run_as_functions):
    wrong = {"three": "# Look again. It is not always 3.\nprint(3)"}
    wrong["many"] = "# Look again. It is not always 25.\nprint(25)"
    make_class(tmp_path / "soma/wrong", {f"{name}.py": text for name, text in wrong.items()})
    assert tallies(report({"ana/a.py": "print(3)", "bia/a.py": "print(25)"})) == [
        (1, "Look again. It is not always 3. (three)"),
        (1, "Look again. It is not always 25. (many)"),
    ]


@pytest.mark.slow
def test_crashes_that_print_nothing_are_grouped_only_by_their_cause(report, tmp_path):
    need(".c")
    abort = "#include <stdlib.h>"
    programs = {
        "a.py": "[][0]",
        "b.py": "\n[1][2]",
        "c.py": "int('x')",
        "d.py": "a, b = [1]",
        "e.c": in_c("abort();", abort),
        "f.c": in_c("exit(3);", abort),
    }
    report({f"{name[0]}/{name}": text for name, text in programs.items()})
    first, second, *others = (one["behaviour"] for one in read_grades(tmp_path / "out").values())
    assert (first, others) == (second, [None] * 4)
    assert re.fullmatch("b[0-9a-f]{8}", first)


RENAMED = "# mine\n" + LONG_SUM.replace("total", "soma").replace("    ", "\t").replace(" = ", "=")


@pytest.mark.parametrize(
    ("sources", "remarks"),
    [
        ([LONG_SUM, LONG_SUM.replace("\n", "\r\n")], ["identical"]),
        ([LONG_SUM, RENAMED], ["the same but for names, comments or layout"]),
        ([LONG_SUM, LONG_SUM.replace("total + ", "0 + total + ")], []),
        ([SUM, SUM], []),
        ([LONG_SUM] * 6, []),
        ([LONG_SUM] * 6 + [SUM] * 12, ["identical"]),
    ],
    ids=["copy", "renamed", "other code", "too short", "too common", "rare"],
)
def test_programs_that_look_alike(report, run_as_functions, sources, remarks):
    html = report({f"{number}/p{number}.py": text for number, text in enumerate(sources)})
    assert re.findall('<b>soma</b> <span class="faint">(.*?)</span>', html) == remarks


def test_what_the_starter_gave_is_no_likeness(report, tmp_path, run_as_functions):
    starter = LONG_SUM.replace("print(", "(")
    make_class(tmp_path, {"soma/starter.py": starter})
    sources = [starter, starter, LONG_SUM, LONG_SUM]
    html = report({f"{number}/a.py": text for number, text in enumerate(sources)})
    assert (tallies(html), "sent programs that look alike" in html) == ([(2, "Not started")], False)


def test_a_quoted_line_is_listed_however_far_down(report):
    html = report({"ana/a.py": "x = 1  # filler\n" * 3000 + "print(x // 0)\n" + "x = 2\n" * 50})
    links = re.findall('<a href="#(p0-0-[0-9]+)">(.*?)</a>', unescape(html))
    assert links == [("p0-0-3001", "Line 3001"), ("p0-0-3001", 'a.py", line 3001')]
    assert '<mark id="p0-0-3001">print(x // 0)</mark>' in html
    assert html.count("# filler") < 1500


def test_one_file_that_cannot_be_graded_is_one_entry(tmp_path, run_as_functions):
    options = [f"--problem={make_class(tmp_path / name, PAIRS)}" for name in ("a", "b", "c")]
    folder = make_class(tmp_path / "class", {"ana/lista.rar": "", "bia/a.py": SUM})
    said = grade_class(folder, tmp_path / "out", *options).stderr
    html = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    tasks = html[html.index('id="tasks"') : html.index('id="mistakes"')]
    assert (said.count("lista.rar"), tasks.count("lista.rar")) == (1, 1)


def test_the_terminals_table_with_ten_exercises(tmp_path, monkeypatch, run_as_functions):
    monkeypatch.setenv("COLUMNS", "80")
    files = {"Maria Eduarda Albuquerque/lista0.py": SUM, "Rui/lista9.pdf": ""}
    options = [f"--problem={make_class(tmp_path / f'lista{n}', PAIRS)}" for n in range(10)]
    printed = grade_class(make_class(tmp_path / "c", files), tmp_path / "out", *options).stdout
    heading, maria, rui, *_ = (" ".join(line.split()) for line in printed.splitlines())
    assert heading == "student 1 2 3 4 5 6 7 8 9 10"
    assert (maria, rui) == ("Maria Eduarda Albuquerque 100" + " -" * 9, "Rui" + " ?" * 10)
    assert "10=lista9" in printed
