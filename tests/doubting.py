"""For tests of logs that could be read wrongly: each is read rightly, or refused for one fault."""

from datetime import date, timedelta

import pytest

from suavez import InputError, Visits

DAY = date(2024, 10, 1)
MINUTE = timedelta(minutes=1)


def doubted(words, frame, **options):
    """Return the rows of the error, which must tell of only one fault."""
    with pytest.raises(InputError, match=words) as caught:
        Visits.from_frame(frame, **options)
    assert str(caught.value).count("\n- ") == 1
    return caught.value.rows


def doubted_column(words, frame, **options):
    """Neither dropping its rows nor keeping them settles a doubt about a column."""
    rows = doubted(words, frame, **options)
    for errors in "drop", "keep":
        assert doubted(words, frame, errors=errors, **options) == rows
    return rows


def doubted_rows(words, frame, **options):
    rows = doubted(words, frame, **options)
    log = Visits.from_frame(frame, errors="drop", **options)
    assert log.dropped.to_dict()["row"] == rows
    assert len(Visits.from_frame(frame, errors="keep", **options)) == len(log) + len(rows)
    return rows


def column(name, frame, **options):
    return Visits.from_frame(frame, **options).to_dict()[name]


def month():
    """A clean log of 30 days, with waits of up to two hours."""
    log = Visits.generate(30, {"08:00": 5, "12:00": 0}, service=10, start=DAY, seed=2)
    return (
        log.replay({"08:00": 1})
        .to_pandas()[["arrived", "called", "ended"]]
        .map(lambda instant: instant.floor("s"))
    )
