"""`report.html`: what needs the teacher's eye, then the marks, then every program."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from hashlib import sha256
from pathlib import Path
from statistics import mean, median

from suavez._core import decode_lossy
from suavez._optional import needs
from suavez._printable import printable
from suavez.grading._classroom.book import Book
from suavez.grading._classroom.kept import Record
from suavez.grading._classroom.marks import written
from suavez.grading._messages import Writer

with needs("grading"):
    import jinja2

_BANDS, _MOST_SOURCE_BYTES = 10, 20_000


def page(book: Book, writer: Writer) -> str:
    here = Path(__file__).parent
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(here),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = (here / "report.js").read_text(encoding="utf-8")
    shares = [row.share for row in book.rows if row.share is not None]
    bands = Counter(min(int(share * _BANDS), _BANDS - 1) for share in shares)
    alike = _groups(book, lambda record: record.grade.behaviour)
    mistakes = _groups(book, lambda record: record.grade.mistake, fewest=1)

    def mark(share: Fraction | None) -> str:
        return "" if share is None else written(share, book.scale, writer.decimal_sign)

    return environment.get_template("report.html.jinja").render(
        book=book,
        say=writer.say,
        number=writer.number,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        mark=mark,
        names={row.key: row.name for row in book.rows},
        anchors={record.entry: f"p{number}" for number, record in enumerate(book.records)},
        unscored=[record for record in book.records if record.grade.score is None],
        alike=alike,
        group_of={record.entry: at for at, group in enumerate(alike, 1) for record in group},
        mistakes=mistakes,
        identical=_groups(book, lambda record: record.submission),
        spread=shares and {"mean": mark(mean(shares)), "median": mark(median(shares))},
        bands=[(book.scale * band / _BANDS, bands[band]) for band in range(_BANDS)],
        sources=lambda record: list(_sources(book, record, writer)),
    )


def _groups(book: Book, key: Callable[[Record], Hashable], fewest: int = 2) -> list[list[Record]]:
    """Within each exercise, the largest first."""
    groups = defaultdict(list)
    for record in filter(key, book.records):
        groups[record.grade.problem, key(record)].append(record)
    return sorted(
        (group for group in groups.values() if len(group) >= fewest), key=len, reverse=True
    )


def _sources(book: Book, record: Record, writer: Writer) -> Iterator[tuple[str, str]]:
    """Each file's path, and its text with line numbers."""
    work = book.works.get(record.entry)
    for found in work.match.programs if work and work.match else []:
        for path, data in zip(found.paths, found.source.files.values(), strict=True):
            lines = decode_lossy(data)[:_MOST_SOURCE_BYTES].rstrip().split("\n")
            shown = [f"{n:3}  {_plain(line)}".rstrip() for n, line in enumerate(lines, 1)]
            shown += [writer.say("feedback.goes_on")] * (len(data) > _MOST_SOURCE_BYTES)
            yield path, "\n".join(shown)


def _plain(line: str) -> str:
    line = line.rstrip().expandtabs(4)
    return line if line.isprintable() else printable(line)
