"""`report.html`: what needs the teacher's eye, then the marks, then every program."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from hashlib import sha256
from pathlib import Path
from statistics import mean, median

from suavez._core import decode_lossy
from suavez._optional import needs
from suavez._printable import printable
from suavez.grading._classroom.matching.works import Entry
from suavez.grading._classroom.reports.marks import weight_of
from suavez.grading._classroom.reports.results import Results
from suavez.grading._classroom.reports.uploads import left_out_of_gradebook
from suavez.grading._classroom.store.records import Record
from suavez.grading._messages import Writer

with needs("grading"):
    import jinja2

_BARS = 10
_MOST_SOURCE_BYTES = 20_000
_HERE = Path(__file__).parent
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_HERE),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def page(results: Results) -> str:
    script = (_HERE / "report.js").read_text(encoding="utf-8")
    records = results.records
    shares = [row.share for row in results.rows if row.share is not None]
    alike = _groups(records, lambda record: record.grade.behaviour)
    return _TEMPLATES.get_template("report.html.jinja").render(
        results=results,
        records=records,
        say=results.writer.say,
        number=results.writer.number,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        anchors={record.entry: f"p{number}" for number, record in enumerate(records)},
        unscored=[record for record in records if not record.has_score],
        left_out=left_out_of_gradebook(results),
        alike=alike,
        group_of=_group_numbers(alike),
        mistakes=_groups(records, lambda record: record.grade.mistake, fewest=1),
        identical=_groups(records, lambda record: record.submission),
        mark=results.mark,
        weight_of=partial(weight_of, weights=results.weights),
        spread=_spread(results, shares),
        bars=_bars(shares, results.scale),
        sources=partial(_sources, results),
    )


def _groups(
    records: Sequence[Record], key: Callable[[Record], Hashable], fewest: int = 2
) -> list[list[Record]]:
    """The records that share a key within one exercise. The largest group comes first."""
    groups = defaultdict(list)
    for record in records:
        if key(record):
            groups[record.grade.problem, key(record)].append(record)
    large_enough = [group for group in groups.values() if len(group) >= fewest]
    return sorted(large_enough, key=len, reverse=True)


def _group_numbers(groups: Sequence[Sequence[Record]]) -> dict[Entry, int]:
    numbers = {}
    for number, group in enumerate(groups, 1):
        for record in group:
            numbers[record.entry] = number
    return numbers


def _spread(results: Results, shares: Sequence[Fraction]) -> dict[str, str] | None:
    if not shares:
        return None
    return {"mean": results.mark(mean(shares)), "median": results.mark(median(shares))}


def _bars(shares: Sequence[Fraction], scale: float) -> list[tuple[float, int]]:
    """The histogram: each bar's lowest mark, and its count. A full mark is in the last bar."""
    counts = Counter(min(int(share * _BARS), _BARS - 1) for share in shares)
    return [(scale * bar / _BARS, counts[bar]) for bar in range(_BARS)]


def _sources(results: Results, record: Record) -> Iterator[tuple[str, str]]:
    """The path and the listing of each file of the record's program."""
    work = results.roster.works.get(record.entry)
    if not work or not work.match:
        return
    for program in work.match.programs:
        for path, data in zip(program.paths, program.source.files.values(), strict=True):
            yield path, _listing(data, results.writer)


def _listing(data: bytes, writer: Writer) -> str:
    """The start of a source file, with line numbers."""
    text = decode_lossy(data)[:_MOST_SOURCE_BYTES].rstrip()
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        shown = printable(line.rstrip().expandtabs(4))
        lines.append(f"{number:3}  {shown}".rstrip())
    if len(data) > _MOST_SOURCE_BYTES:
        lines.append(writer.say("feedback.goes_on"))
    return "\n".join(lines)
