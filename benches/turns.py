"""Adding and reading in turn: a call must cost about the same in a large container."""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from race import Board, medians

from suavez import lifeboat, sbc

SMALL, LARGE = 20_000, 200_000
Rows = list[tuple[Any, ...]]


def events(size: int, rising: bool = False) -> Rows:
    """Causes, deaths and shocks. If `rising`, each shock is the highest yet."""
    rng = random.Random(5)
    return [(f"cause {i}", i, i if rising else rng.random()) for i in range(size)]


def people(size: int) -> Rows:
    rng = random.Random(6)
    return [
        (f"name {i}", rng.choice("FM"), rng.randrange(100), rng.random() < 0.5, rng.random() < 0.5)
        for i in range(size)
    ]


def in_turn(cls: Any, read: Callable[[Any], Any], rows: Rows) -> Any:
    """Reads after each row that it adds, and returns the last reading."""
    container = cls()
    last = None
    for row in rows:
        container.add(*row)
        last = read(container)
    return last


def turns(board: Board, _: Path) -> None:
    board.table_of_bounds("Adding and reading in turn")
    for work, cls, read, make in [
        ("`headline()`", sbc, sbc.headline, events),
        ("`headline()`, each event the worst yet", sbc, sbc.headline, partial(events, rising=True)),
        ("`boat[0]`", lifeboat, lambda boat: boat[0], people),
        ("`boat[len(boat) // 2]`", lifeboat, lambda boat: boat[len(boat) // 2], people),
    ]:
        few, many = make(SMALL), make(LARGE)
        at_once = cls()
        for row in few:
            at_once.add(*row)
        if in_turn(cls, read, few) != read(at_once):
            raise SystemExit(f"{work} differs when read in turn")
        small, large = medians(partial(in_turn, cls, read, few), partial(in_turn, cls, read, many))
        what = f"`add` then {work}: time a call at {LARGE:,} over that at {SMALL:,}"
        board.at_most(what, (large / LARGE) / (small / SMALL), 2)
