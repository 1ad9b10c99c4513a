"""What the report counts and groups, and the terminal's table."""

import re

import pytest
from tools import PAIRS, SUM, grade_class, make_class

from suavez import lifeboat
from suavez.grading import Grade
from suavez.grading._catalog import Catalog
from suavez.grading._classroom.reports.page.patterns import alike_groups, mistakes_in
from suavez.grading._classroom.store.records import GradeRecord
from suavez.grading._feedback.notes import Block, Feedback, Note
from suavez.grading._judge import Judge
from suavez.grading._messages import Writer
from suavez.grading._programs.builtin.exact import ExactReader
from suavez.grading._programs.builtin.lifeboat import mistakes, statement
from suavez.grading._running.runner import Runner
from suavez.grading._settings import Settings


def record(feedback=None, **grade):
    return GradeRecord(
        grade=Grade("ana", "soma", "WA", 0, **grade), conditions={}, feedback=feedback
    )


def counts(records, lang="en"):
    return {found.phrase: len(found.records) for found in mistakes_in(records, Writer(lang))}


def test_two_mistakes_at_once_count_for_both_in_the_reports_language():
    def making(**switches):
        return lambda text: mistakes.model(statement.parse(ExactReader(text.encode())), **switches)

    one = {"is_child": lambda age: age < 12}
    programs = making(**one), making(**one, children_first=True), lifeboat.solve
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

    (group,) = alike_groups([member("1", "a", "b"), member("1", "b")])
    assert (group.topics, len(group.blocks)) == (["b"], 2)
    (group,) = alike_groups([member("1", "a"), member("2")])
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
    assert re.findall(r"<summary><b>(\d+)</b> <span>(.*?)</span>", html) == [
        ("2", "Prints prompts"),
        ("1", "Does not compile: the indentation is wrong"),
    ]
    assert re.findall("<mark>(.*?)</mark>", html) == ["pass"]


def test_identical_files_are_found_whatever_their_extension(report, tmp_path):
    make_class(tmp_path, {"x.toml": "[x]\nextensions = ['.x']\nrun = ['true']"})
    options = "--languages", tmp_path / "x.toml"
    assert "sent identical files" not in report({"ana/a.py": SUM, "bia/b.x": "other"}, *options)
    assert "sent identical files" in report({"bia/b.x": f"{SUM}\r\n"}, *options)


def test_the_terminals_table_with_ten_exercises(tmp_path, monkeypatch, run_as_functions):
    monkeypatch.setenv("COLUMNS", "80")
    files = {"Maria Eduarda Albuquerque/lista0.py": SUM, "Rui/lista9.pdf": ""}
    options = [f"--problem={make_class(tmp_path / f'lista{n}', PAIRS)}" for n in range(10)]
    printed = grade_class(make_class(tmp_path / "c", files), tmp_path / "out", *options).stdout
    heading, maria, rui, *_ = (" ".join(line.split()) for line in printed.splitlines())
    assert heading == "student 1 2 3 4 5 6 7 8 9 10"
    assert (maria, rui) == ("Maria Eduarda Albuquerque 100" + " -" * 9, "Rui" + " ?" * 10)
    assert "10=lista9" in printed
