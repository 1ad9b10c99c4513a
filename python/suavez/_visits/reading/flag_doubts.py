"""Warnings about a log's flags: those that its policy passes over, and those that it lacks.

A flag may be meant for a replay under another policy, so only one that looks mistaken is doubted.
"""

from difflib import get_close_matches
from typing import Any

import numpy as np

from suavez import _core
from suavez._columns.any_column import says
from suavez._columns.frames import Labels
from suavez._policy import Policy
from suavez._visits.record import People, Record
from suavez._warning import warn

_YESES = {"s", "sim", "y", "yes", "true", "x"}
_DENIALS = {"nao", "sem", "no", "non", "not"}


def warn_of_unknown_flags(people: People, policy: Policy) -> None:
    """The people are in the order of the input."""
    flag_of_spelling = {
        spelling: flag for flag in policy.flags for spelling in _core.flag_spellings(flag)
    }
    is_zeros_and_ones = set(people.flag_names) == {"0", "1"}
    # Several names, such as "a/b" and "a/c", may have the same fault.
    bits_of_fault: dict[str, int] = {}
    for bit, name in enumerate(people.flag_names):
        for part in policy._unknown_parts(name):
            if part in _YESES or (part == "1" and is_zeros_and_ones):
                fault = (
                    f"{name!r} is an answer and not a flag; give a yes-or-no column with the flag "
                    'that it is about, as in flags={"pregnant": "gestante"}'
                )
            elif near := _nearest_flag(part, flag_of_spelling):
                fault = f"the policy has no flag {part!r} and passes over it; is it {near!r}?"
            else:
                continue
            bits_of_fault[fault] = bits_of_fault.get(fault, 0) | 1 << bit
    for fault, bits in bits_of_fault.items():
        warn(fault, people.rows[people.flags & np.uint64(bits) != 0].tolist())


def _nearest_flag(name: str, flag_of_spelling: dict[str, str]) -> str | None:
    """Return the flag that it misspells, or that it has among other words."""
    words = name.replace("-", " ").replace("_", " ").split()
    if _DENIALS.intersection(words):
        return None
    near = get_close_matches("_".join(words), flag_of_spelling, n=1, cutoff=0.8)
    near += [word for word in words if word in flag_of_spelling]
    return flag_of_spelling[near[0]] if near else None


def warn_of_lost_flags(record: Record, groups: Any) -> None:
    """`groups` is the column of a log's own table that has no flags, in the order of `record`."""
    if not isinstance(groups, Labels) or len(groups.codes) != len(record):
        return
    has_lost_one = np.zeros(len(record), bool)
    for place, group in enumerate(record.policy.groups):
        if group.flags:
            has_lost_one |= says(groups, _core.folded(group.name)) & (record.groups > place)
    if has_lost_one.any():
        warn(
            "`group` says that this person has a flag, but the table has no flags, so they count "
            "in a later group; add a column `flags`, or pass flags=None",
            np.flatnonzero(has_lost_one).tolist(),
        )
