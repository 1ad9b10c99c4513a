"""A smaller input, for an exercise whose format only its validator knows."""

import re
from collections.abc import Callable, Iterator

from suavez.grading._judging.budget import Budget
from suavez.grading._judging.listings import Listing, listings

_NUMBER = re.compile(r"(?<![\w.])-?\d{1,4000}(?:\.\d+)?(?![\w.])")
_MOST_NUMBERS, _MOST_PIECES = 60, 24


class TextShrinker:
    """`fails` is None for an input that is not valid."""

    def __init__(self, input: bytes, fails: Callable[[bytes], bool | None], budget: Budget) -> None:
        # Latin-1 keeps each byte as it is.
        self._lines = input.decode("latin-1").removesuffix("\n").split("\n")
        self._fails, self._budget = fails, budget
        self._wrong_guesses: set[tuple[object, ...]] = set()
        self._found_valid = False
        budget.spend(input)

    def shrink(self) -> None:
        """Drops items together with the count that announces them, then makes numbers smaller."""
        before = None
        while self._lines != before:
            before, done = self._lines, set(self._wrong_guesses)
            while self._budget.remains():
                listing = next((x for x in listings(self._lines) if x.guess not in done), None)
                if not listing:
                    break
                done.add(listing.guess)
                self._thin(listing)
            self._lower_numbers()

    def _adopt(self, lines: list[str]) -> bool:
        input = "".join(f"{line}\n" for line in lines).encode("latin-1")
        if not input.strip() or not self._budget.spend(input):
            return False
        fails = self._fails(input)
        self._found_valid |= fails is not None
        self._lines = lines if fails else self._lines
        return bool(fails)

    def _thin(self, listing: Listing) -> None:
        kept, self._found_valid = list(range(listing.size)), False

        def drop(start: int, end: int) -> None:
            nonlocal kept
            fewer = kept[: max(start, 0)] + kept[end:]
            kept = fewer if fewer and self._adopt(listing.keeping(fewer)) else kept

        # If no single item can go, and no half, this is not a list.
        size = len(kept)
        for start, end in (size // 2, size), (size - 1, size), (0, 1), (size // 2, size // 2 + 1):
            if not self._found_valid:
                drop(start, end)
        if not self._found_valid:
            self._wrong_guesses |= {listing.guess} if size > 2 else set()
            return
        while size > 1 and len(kept) <= size * _MOST_PIECES // 2:
            size, end = (min(size, len(kept)) + 1) // 2, len(kept)
            while end > 0 and self._budget.remains():
                drop(end - size, end)
                end -= size

    def _lower_numbers(self) -> None:
        def numbers() -> list[re.Match[str]]:
            return [*_NUMBER.finditer("\n".join(self._lines))]

        for place in range(count if (count := len(numbers())) <= _MOST_NUMBERS else 0):
            while any(self._adopt(text.split("\n")) for text in _lowered(numbers()[place])):
                pass


def _lowered(number: re.Match[str]) -> Iterator[str]:
    """The text with that number nearer to zero: alone, then wherever it stands."""
    text, written = number.string, number[0]
    whole = int(written.partition(".")[0])
    sign, size = (-1 if whole < 0 else 1), abs(whole)
    smaller = [0, 1, size // 10 ** (len(str(size)) // 2), size // 2, size - 1 if size < 20 else 0]
    values = [str(sign * value) for value in dict.fromkeys(smaller) if 0 <= value < size]
    for value in values + [str(whole)] * ("." in written):
        yield text[: number.start()] + value + text[number.end() :]
    for value in values[2:] or values[-1:]:
        yield re.sub(rf"(?<![\w.-]){re.escape(written)}(?![\w.])", value, text)
