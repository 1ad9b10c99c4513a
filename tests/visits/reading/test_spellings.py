"""Headings, desks, durations and flags, as people and programs write them."""

from datetime import timedelta

import pandas as pd
import pytest
from doubting import DAY, column, doubted_column, doubted_rows

from suavez import Group, InputError, Policy, Visits, clinic_queue


def test_padded_headings_and_one_desk_in_several_spellings():
    desks = ["Guichê 1", "guiche\u0302\xa01", "GUICHE  1 "]
    frame = {"arrived ": ["8:00"] * 3, " called": ["8:05"] * 3, " desk": desks, "age": [30] * 3}
    frame["Flags"] = ["pcd"] * 3
    table = Visits.from_frame(frame, date=DAY, policy=Policy.brazil()).to_dict()
    assert (table["wait"], table["group"]) == ([5] * 3, ["priority"] * 3)
    assert (len(set(table["desk"])), table["desk"][0].lower()[:5]) == (1, "guich")


def test_durations_as_pandas_and_python_write_them():
    lengths = pd.Series([timedelta(minutes=120.5), timedelta(hours=26), None], dtype="m8[ns]")
    for texts in (
        lengths.astype(str),
        ["2:00:30", "1 day, 2:00:00", ""],
        ["2:00:30", "26:00:00", ""],
    ):
        frame = {"arrived": ["8:00"] * 3, "service": texts}
        assert column("service", frame, date=DAY) == [120.5, 1560, None]
    assert column("service", {"arrived": ["8:00"], "service": ["0 days 00:12:30"]}, date=DAY) == [
        12.5
    ]
    as_times_of_day = {"arrived": ["0 days 08:00:00"], "called": ["0 days 08:12:30"]}
    assert column("wait", as_times_of_day, date=DAY) == [12.5]


def test_headings_in_any_case():
    frame = {"CHEGADA": ["8:00"], "CALLED": ["8:05"], "Ended": ["8:09"], "GUICHÊ ": ["A"]}
    table = Visits.from_frame(frame, "chegada", desk="guiche", date=DAY).to_dict()
    assert (table["wait"], table["service"], table["desk"]) == ([5], [4], ["A"])
    assert column("wait", frame | {"called": ["8:07"]}, arrived="CHEGADA", date=DAY) == [7]
    with pytest.raises(InputError, match="more than one column 'called'"):
        Visits.from_frame(frame | {"Called": ["8:07"]}, "chegada", date=DAY)


@pytest.mark.parametrize(
    "written",
    [
        "gestante/pcd",
        "Gestante e PcD",
        "gestante + pcd",
        "pregnant and disability",
        "gestante pcd",
        "\uff30\uff43\uff24, gestante",
        "['gestante', 'pcd']",
        "['gestante' 'pcd']",
        '["grávida/pcd"]',
        "{gestante,pcd}",
        "('gestante', 'pcd')",
    ],
)
def test_flags_as_people_and_programs_join_them(written):
    frame = {"arrived": ["8:00"] * 2, "age": [30, 30], "flags": [written, "[]"]}
    assert column("group", frame, date=DAY, policy=Policy.brazil()) == ["priority", "general"]
    queue = clinic_queue(DAY, policy=Policy.brazil())
    queue.join(DAY, flags=written)
    queue.join_many([DAY], flags=[written])
    assert queue.to_dict()["flags"] == ["pregnant, disability"] * 2


def test_a_flag_may_have_a_connector_in_its_name_and_a_denial_is_none():
    policy = Policy(
        [Group("both", "dor e febre"), Group("one", ["dor", "pregnant"]), Group("rest")]
    )
    flags = ["dor e febre", "dor/tosse", "não gestante", "n/a"]
    frame = {"arrived": ["8:00"] * 4, "flags": flags}
    assert column("group", frame, date=DAY, policy=policy) == ["both", "one", "rest", "rest"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([None, "pcd/gestnte"], "no flag 'gestnte'.* if it is 'pregnant'"),
        ([None, "gestante 32 semanas"], "if it is 'pregnant'"),
        (["Não", "Sim"], "'Sim' is an answer and not a flag"),
        ([0, 1], "'1' is an answer"),
    ],
)
def test_flags_that_would_be_passed_over(flags, words):
    frame = {"arrived": ["8:00"] * 2, "age": [30, 30], "flags": flags}
    options = {"date": DAY, "policy": Policy.brazil()}
    assert doubted_rows(words, frame, **options) == [1]
    often = {name: values * 4 for name, values in frame.items()}
    assert doubted_column(words, often, **options) == [1, 3, 5, 7]
    assert len(Visits.from_frame(often, other_flags=[flags[1]], **options)) == 8


def test_a_flag_for_another_policy_is_kept_for_its_replay():
    frame = {"arrived": ["8:00"] * 2, "age": [30, 30], "flags": ["veterano", "gestantes-risco"]}
    log = Visits.from_frame(frame, date=DAY, policy=Policy.brazil(), other_flags="Gestantes-Risco")
    other = Policy([Group("risk", "gestantes-risco"), Group("veteran", "veterano"), Group("rest")])
    assert log.replay(1, policy=other, service=5).to_dict()["group"] == ["veteran", "risk"]


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_misspelt_flag_in_a_made_up_log(share):
    options = {"flags": {"pregnent": share}, "policy": Policy.brazil()}
    with pytest.raises(InputError, match=r"if it is 'pregnant'.* other_flags=\['pregnent'\]"):
        Visits.generate(1, 5, 10, **options)
    table = Visits.generate(1, 5, 10, other_flags=["pregnent"], **options).to_dict()
    assert ("flags" in table) == (share > 0)
