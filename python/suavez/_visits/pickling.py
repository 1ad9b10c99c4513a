"""A `Record` in a pickle. Old pickles must keep opening, so a new array is optional here."""

import re
from datetime import date
from typing import Any

import numpy as np

from suavez import _core
from suavez._columns.any_column import gaps
from suavez._columns.packing import pack, pack_table, unpack, unpack_table
from suavez._columns.times import DAY
from suavez._core import OUTCOMES, UNKNOWN_AGE, check_lengths
from suavez._visits.model import Behaviour, Model
from suavez._visits.record import MINUTES_IN_A_LEAP_YEAR, Origin, People, Record
from suavez._visits.skipped import Skipped
from suavez._visits.titles import setting
from suavez.notebook._basis import Basis
from suavez.notebook._words import UNLIMITED_DESKS
from suavez.notebook.figures import Fit

_OLDEST = 150
_DTYPES = {
    "rows": np.uint32,
    "years": np.uint8,
    "days": np.uint16,
    "flags": np.uint64,
    "outcomes": np.uint8,
    "no_shows": np.bool_,
}
"""Every other array is of floats."""
# The stored format has a record's origin only in the words of its title.
_ORIGINS = {"as recorded": Origin.RECORDED, "generated": Origin.GENERATED}
_DESKS_OF_A_REPLAY = re.compile(r"(?:(?P<fewest>[\d,]+) to )?(?P<most>[\d,]+) desks?, ")
# A model that has only a pause and a patience has its error only in the words of its verdict.
_TRUSTED = re.compile(r"Trust the what-ifs to about (\d+) points")


def store(record: Record) -> dict[str, Any]:
    """The groups are left out, since they follow from the people and the policy."""
    people = record.people
    arrays: dict[str, Any] = {
        "rows": people.rows,
        "arrived": people.arrived,
        "years": people.years,
        "days": people.days,
        "flags": people.flags,
        "outcomes": record.outcomes,
        "until": record.until,
        "services": record.services,
        "ended": record.ended,
        "no_shows": record.no_shows,
        "clock_shifts": people.clock_shifts,
    }
    state = {
        "columns": {name: pack(array) for name, array in arrays.items() if array is not None},
        "flags": people.flag_names,
        "policy": record.policy,
        "setting": setting(record),
    }
    if record.kept:
        state["own"] = pack_table(record.kept)
    if len(record.skipped.rows) > 0:
        state["skipped"] = pack_table(record.skipped._asdict())
    if record.model is not None:
        model = record.model
        state["model"] = {
            "desks": _packed_desks(model.desks),
            "usual_desks": _packed_desks(model.usual_desks),
            "behaviours": [each._asdict() for each in (model.behaviour, *model.rivals)],
            "stretch": model.correction,
            "within": model.within,
            "error": model.error,
            "check_error": model.check_error,
            "loads": model.loads,
            "fit": model.fit,
        }
    if record.shares_desks:
        state["shares_desks"] = True
    if record.roster is not None:
        state["roster"] = record.roster.plans()
    if record.basis is not None:
        state["basis"] = record.basis.stored()
    return state


def _packed_desks(desks: Any) -> Any:
    """A date is stored as its ordinal, so that a pickle names no class but this package's."""
    if not isinstance(desks, dict):
        return desks
    return {key.toordinal() if isinstance(key, date) else key: day for key, day in desks.items()}


def _unpacked_desks(desks: Any) -> Any:
    if isinstance(desks, dict):
        desks = {
            date.fromordinal(key) if isinstance(key, int) else key: day
            for key, day in desks.items()
        }
    _core.DeskRoster(desks)  # refuses impossible ones
    return desks


def load(state: dict[str, Any]) -> Record:
    arrays = {name: unpack(packed) for name, packed in state["columns"].items()}
    for name, array in arrays.items():
        if array.dtype != _DTYPES.get(name, np.float64):
            raise ValueError(f"its column {name!r} is of the wrong type")
    kept = unpack_table(state.get("own", {}))
    check_lengths(arrays | {name: gaps(column) for name, column in kept.items()})
    people = People(
        rows=arrays["rows"],
        arrived=arrays["arrived"],
        years=arrays["years"],
        days=arrays["days"],
        flags=arrays["flags"],
        flag_names=state["flags"],
        clock_shifts=arrays.get("clock_shifts"),
    )
    origin = _ORIGINS.get(state["setting"], Origin.REPLAYED)
    record = Record(
        people=people,
        policy=state["policy"],
        groups=people.groups(state["policy"]),
        outcomes=arrays["outcomes"],
        until=arrays["until"],
        services=arrays["services"],
        ended=arrays.get("ended"),
        no_shows=arrays.get("no_shows"),
        kept=kept,
        shares_desks=bool(state.get("shares_desks")),
        origin=origin,
        desks_open=_desks_open(state["setting"]) if origin is Origin.REPLAYED else (0, 0),
        roster=_core.DeskRoster(state["roster"]) if "roster" in state else None,
        model=_unpacked_model(state["model"]) if "model" in state else None,
        basis=Basis.loaded(state["basis"]) if "basis" in state else None,
    )
    if "skipped" in state:
        record.skipped = Skipped(**unpack_table(state["skipped"]))
    _check_possible(record)
    return record


def _desks_open(title: str) -> tuple[int, int]:
    desks = _DESKS_OF_A_REPLAY.match(title.replace("unlimited", str(UNLIMITED_DESKS), 1))
    if desks is None:
        raise ValueError("its title is impossible")
    fewest = desks["fewest"] or desks["most"]
    return int(fewest.replace(",", "")), int(desks["most"].replace(",", ""))


def _unpacked_model(stored: dict[str, Any]) -> Model:
    if "pause" in stored:
        trusted = _TRUSTED.search(stored["fit"].verdict)
        error = None if trusted is None else int(trusted[1]) / 100
        stored = stored | {
            "behaviours": [{"pause": stored["pause"], "mean_patience": stored["mean_patience"]}],
            "within": stored["fit"]._within,
            "error": error,
            "check_error": error or 0.0,
            "loads": (0.0, np.inf),
        }
    behaviour, *rivals = behaviours = [Behaviour(**each) for each in stored["behaviours"]]
    median, p90 = stored["stretch"]
    lightest, heaviest = stored["loads"]
    numbers = [median, p90, stored["error"] or 0, stored["check_error"]]
    is_possible = (
        all(0 <= number < np.inf for number in numbers)
        and (stored["within"] or 0) >= 0
        and 0 <= lightest <= heaviest
        and all(each.is_possible() for each in behaviours)
        and isinstance(stored["fit"], Fit)
    )
    if not is_possible:
        raise ValueError("its calibration is impossible")
    return Model(
        desks=_unpacked_desks(stored["desks"]),
        usual_desks=_unpacked_desks(stored["usual_desks"]),
        behaviour=behaviour,
        rivals=tuple(rivals),
        correction=(median, p90),
        within=stored["within"],
        error=stored["error"],
        check_error=stored["check_error"],
        loads=(lightest, heaviest),
        fit=stored["fit"],
    )


def _check_possible(record: Record) -> None:
    people = record.people
    arrived, until, services = people.arrived, record.until, record.services
    ended = until if record.ended is None else record.ended
    skipped = record.skipped.rows
    holds = {
        "rows": np.sort(people.rows) == np.arange(len(record), dtype=np.uint32),
        "dropped rows": np.diff(skipped, prepend=-1, append=len(record) + len(skipped)) > 0,
        "arrivals": _core.rows_by_arrival(arrived) is None,
        "ages": (people.years <= _OLDEST) | (people.years == UNKNOWN_AGE),
        "outcomes": record.outcomes < len(OUTCOMES),
        "waits": (arrived <= until) & (until < np.inf),
        "services": np.isnan(services) | ((services >= 0) & (services <= MINUTES_IN_A_LEAP_YEAR)),
        "ends": np.isnan(ended) | ((ended >= until) & (ended < np.inf)),
        "clocks": np.abs(record.shown_arrivals() - arrived) < 2 * DAY,
    }
    for what, is_possible in holds.items():
        if not np.all(is_possible):
            raise ValueError(f"its {what} are impossible")
