"""The two kinds of `Shrinker`: `rows` knows an input's format, and `text` has to guess it."""

import math
from collections.abc import Callable
from typing import TypeVar

from suavez.grading._programs.budget import Budget

_Item = TypeVar("_Item")


def drop_pieces(
    items: list[_Item],
    still_fails: Callable[[list[_Item]], bool],
    budget: Budget,
    most_pieces: float = math.inf,
) -> list[_Item]:
    """Tries the list without each half, then without each quarter, and so on to single items.

    Returns what is left, which is never empty. It stops sooner if that would have to be cut into
    more than `most_pieces`.
    """
    piece = len(items)
    while piece > 1 and 2 * len(items) <= piece * most_pieces:
        piece = (min(piece, len(items)) + 1) // 2
        # From the end, so that a piece that goes does not move those still to be tried.
        end = len(items)
        while end > 0 and budget.remains():
            start = max(end - piece, 0)
            fewer = items[:start] + items[end:]
            if fewer and still_fails(fewer):
                items = fewer
            end = start
    return items
