"""Trimming an input of unknown format: dropping items from its lists, and lowering its numbers."""

import re
from collections.abc import Callable, Iterator

from suavez.grading._programs.budget import Budget
from suavez.grading._programs.shrinking import drop_pieces
from suavez.grading._programs.shrinking.listings import Guess, Listing, listings

# Such as 12, -7 or 3.25, but not the digits within a word. Python's `int` reads no longer one.
_NUMBER = re.compile(r"(?<![\w.])-?\d{1,4000}(?:\.\d+)?(?![\w.])")
_MOST_NUMBERS_TO_LOWER = 60
_MOST_PIECES = 24
_STEP_BY_ONE_BELOW = 20


class Trimmer:
    """Offers smaller and smaller inputs to `fails`, which returns None for one that is not valid.

    It goes on from the last that failed.
    """

    def __init__(self, input: bytes, fails: Callable[[bytes], bool | None], budget: Budget) -> None:
        # Latin-1 keeps each byte as it is.
        self._lines = input.decode("latin-1").removesuffix("\n").split("\n")
        self._fails = fails
        self._budget = budget
        self._wrong_guesses: set[Guess] = set()
        self._found_valid = False
        """Whether the listing at hand has given a valid input."""
        budget.spend(input)

    def trim(self) -> None:
        """Drops items together with the count that announces them, then makes numbers smaller."""
        before = None
        while self._lines != before:
            before = self._lines
            tried = set(self._wrong_guesses)
            while self._budget.remains() and (listing := self._next_listing(tried)):
                tried.add(listing.guess)
                self._drop_items(listing)
            self._lower_numbers()

    def _next_listing(self, tried: set[Guess]) -> Listing | None:
        for listing in listings(self._lines):
            if listing.guess not in tried:
                return listing
        return None

    def _adopt_if_failing(self, lines: list[str]) -> bool:
        input = "".join(f"{line}\n" for line in lines).encode("latin-1")
        if not input.strip() or not self._budget.spend(input):
            return False
        fails = self._fails(input)
        if fails is None:
            return False
        self._found_valid = True
        if fails:
            self._lines = lines
        return fails

    def _drop_items(self, listing: Listing) -> None:
        def still_fails(items: list[int]) -> bool:
            return self._adopt_if_failing(listing.keeping(items))

        # If this is a list, it stays valid without its second half, or its last, first or middle.
        size = listing.size
        middle = size // 2
        kept = list(range(size))
        self._found_valid = False
        for start, end in (middle, size), (size - 1, size), (0, 1), (middle, middle + 1):
            fewer = kept[:start] + kept[end:]
            if fewer and still_fails(fewer):
                kept = fewer
            if self._found_valid:
                drop_pieces(kept, still_fails, self._budget, _MOST_PIECES)
                return
        # A list of one or two may only be at its least allowed size.
        if size > 2:
            self._wrong_guesses.add(listing.guess)

    def _lower_numbers(self) -> None:
        count = len(self._numbers())
        if count > _MOST_NUMBERS_TO_LOWER:
            return
        for place in range(count):
            while self._lower_once(self._numbers()[place]):
                pass

    def _lower_once(self, number: re.Match[str]) -> bool:
        return any(self._adopt_if_failing(text.split("\n")) for text in _lowered(number))

    def _numbers(self) -> list[re.Match[str]]:
        return list(_NUMBER.finditer("\n".join(self._lines)))


def _lowered(number: re.Match[str]) -> Iterator[str]:
    """The text with that number nearer to zero: at first only there, then wherever it stands."""
    text = number.string
    written = number[0]
    whole_part = int(written.partition(".")[0])
    values = _nearer_to_zero(whole_part)
    in_place = [*values, whole_part] if "." in written else values
    for value in in_place:
        yield f"{text[: number.start()]}{value}{text[number.end() :]}"
    # Where it stands more than once, 0 and 1 are tried only if there is nothing else to try.
    everywhere = values[2:] if len(values) > 2 else values[-1:]
    for value in everywhere:
        yield re.sub(rf"(?<![\w.-]){re.escape(written)}(?![\w.])", str(value), text)


def _nearer_to_zero(number: int) -> list[int]:
    """Smaller numbers to try in its place: 0, 1, its leading digits, its half, and the next."""
    size = abs(number)
    leading_digits = size // 10 ** (len(str(size)) // 2)
    sizes = [0, 1, leading_digits, size // 2]
    if size < _STEP_BY_ONE_BELOW:
        sizes.append(size - 1)
    sign = -1 if number < 0 else 1
    return [sign * smaller for smaller in dict.fromkeys(sizes) if 0 <= smaller < size]
