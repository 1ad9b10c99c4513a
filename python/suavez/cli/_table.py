"""A class's grades as a table for the terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from suavez._printable import printable
from suavez.grading._classroom.reports.results import Results
from suavez.grading._grade import Grade

_COLOURS = {
    "AC": "green",
    "PE": "yellow",
    "MISSING": "dim",
    "ERROR": "magenta",
    "NOT_GRADED": "dim",
}
_NAME_WIDTH = 24
_SCORE_WIDTH = 4
_ANY_WIDTH = 10_000


def print_table(console: Console, results: Results) -> None:
    """Where verdicts and mistakes do not fit, it numbers the exercises and gives only scores."""
    full = _full_table(results)
    width = console.measure(full, options=console.options.update_width(_ANY_WIDTH)).maximum
    if width <= console.width or len(results.titles) == 1:
        console.print(full)
        return
    numbered = list(enumerate(results.titles, 1))
    most_columns = max(1, (console.width - _NAME_WIDTH) // _SCORE_WIDTH)
    for start in range(0, len(numbered), most_columns):
        console.print(_scores_table(results, numbered[start : start + most_columns]))
    console.print(", ".join(f"{number}={printable(problem)}" for number, problem in numbered))
    console.print("A - means that nothing was sent, and a ? that there is no score.")


def _full_table(results: Results) -> Table:
    table = Table(box=None)
    for heading in "student", *results.titles:
        table.add_column(Text(heading), overflow="fold")
    for row in results.rows:
        cell_of = {record.grade.problem: _cell(record.grade) for record in row.records}
        cells = [cell_of.get(problem) for problem in results.titles]
        table.add_row(Text(row.student.name), *cells)
    return table


def _scores_table(results: Results, numbered: Sequence[tuple[int, str]]) -> Table:
    table = Table(box=None, padding=0)
    table.add_column("student", overflow="fold")
    for number, _ in numbered:
        table.add_column(str(number), justify="right", width=_SCORE_WIDTH, no_wrap=True)
    for row in results.rows:
        cell_of = {record.grade.problem: _score(record.grade) for record in row.records}
        table.add_row(Text(row.student.name), *(cell_of.get(problem) for _, problem in numbered))
    return table


def _cell(grade: Grade) -> Text:
    cell = Text()
    cell.append(f"{grade.verdict:3}", style=_colour(grade))
    if grade.score is not None:
        cell.append(f" {grade.score:3}")
    if grade.mistake:
        cell.append(f"\n{printable(grade.mistake)}", style="dim")
    return cell


def _score(grade: Grade) -> Text:
    if grade.verdict == "MISSING":
        return Text("-", style=_colour(grade))
    return Text("?" if grade.score is None else str(grade.score), style=_colour(grade))


def _colour(grade: Grade) -> str:
    return _COLOURS.get(grade.verdict, "red")
