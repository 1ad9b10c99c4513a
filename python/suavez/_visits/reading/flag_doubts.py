"""Doubts about a log's flags: those that its policy passes over, and those that it lacks.

A flag may be meant for a replay under another policy, so only one that looks mistaken is doubted.
"""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

import numpy as np

from suavez import _core
from suavez._columns.any_column import says
from suavez._core import InputError
from suavez._policy import Policy
from suavez._visits.reading.faults import FEW_ROWS, Fault, Scope, always
from suavez._visits.record import People

_YESES = {"s", "sim", "y", "yes", "true", "x"}
_DENIALS = {"nao", "sem", "no", "non", "not"}


def doubtful_flags(people: People, policy: Policy, other_flags: list[Any]) -> Iterator[Fault]:
    for words, bits in mistaken_flags(people.flag_names, policy, other_flags).items():
        rows = people.flags & np.uint64(bits) != 0
        # To drop the rows of a mistake that recurs would take out a group, however small it is.
        scope = Scope.COLUMN if np.count_nonzero(rows) > FEW_ROWS else Scope.DOUBTFUL
        reason, _, _ = words.partition(";")
        yield Fault(scope, reason, rows, always(words))


def mistaken_flags(names: list[str], policy: Policy, other_flags: list[Any]) -> dict[str, int]:
    """Return what is wrong, with the bits of the names that have it, as "a/b" and "a/c" may."""
    flag_of_spelling = {
        spelling: flag for flag in policy.flags for spelling in _core.flag_spellings(flag)
    }
    meant = {part for flag in other_flags for part in policy._unknown_parts(str(flag))}
    is_zeros_and_ones = set(names) == {"0", "1"}
    bits_of_fault: dict[str, int] = {}
    for bit, name in enumerate(names):
        for part in policy._unknown_parts(name):
            if part in meant:
                continue
            if part in _YESES or (part == "1" and is_zeros_and_ones):
                fault = (
                    f"{name!r} is an answer and not a flag; give a yes-or-no column with the flag "
                    'that it is about, as in flags={"pregnant": "gestante"}'
                )
            elif near := _nearest_flag(part, flag_of_spelling):
                fault = f"the policy has no flag {part!r}; if it is {near!r}, write that"
            else:
                continue
            fault += f", or pass other_flags=[{part!r}] if it is a flag of its own"
            bits_of_fault[fault] = bits_of_fault.get(fault, 0) | 1 << bit
    return bits_of_fault


def _nearest_flag(name: str, flag_of_spelling: dict[str, str]) -> str | None:
    """Return the flag that it misspells, or that it has among other words."""
    words = name.replace("-", " ").replace("_", " ").split()
    if _DENIALS.intersection(words):
        return None
    near = get_close_matches("_".join(words), flag_of_spelling, n=1, cutoff=0.8)
    near += [word for word in words if word in flag_of_spelling]
    return flag_of_spelling[near[0]] if near else None


def lost_flags(people: People, policy: Policy, groups: Any) -> Iterator[Fault]:
    """`groups` is the column of a log's own table that has no flags, or None."""
    if groups is None or not policy.flags:
        return
    try:
        places = people.groups(policy)
    except InputError:
        # Whoever has no group may lack one for this very reason.
        places = np.full(len(people.rows), len(policy.groups), np.uint8)
    has_lost_one = np.zeros(len(places), bool)
    for place, group in enumerate(policy.groups):
        if group.flags:
            has_lost_one |= says(groups, _core.folded(group.name)) & (places > place)
    words = (
        "`group` says that this person has a flag, but the table has no flags; add a column "
        "`flags`, or pass flags=None for them to count in a later group"
    )
    yield Fault(Scope.COLUMN, "the table has lost its flags", has_lost_one, always(words))
