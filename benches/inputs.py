"""Seeded inputs."""

import random
from datetime import date

import numpy as np

DAY = date(2018, 10, 10)
CHILD_DAYS = (DAY - date(2011, 10, 10)).days
"""A child is younger than this many days."""
KEYS = 1 << 16
"""How many places the peers' trees have: one for each age in days."""
_DATES = np.arange("1901-01-01", "2018-01-01", dtype="datetime64[D]")


def births(size: int, shape: str = "uniform") -> np.ndarray:
    drawn = np.random.default_rng(1).choice(_DATES, size)
    if shape == "all equal":
        return np.full(size, drawn[0])
    if shape == "sorted":
        return np.sort(drawn)
    if shape == "reversed":
        return np.sort(drawn)[::-1].copy()
    return drawn


def flags(size: int) -> list[list[str] | None]:
    """One in ten has a flag of Brazil's law."""
    choices = [["pregnant"], ["disability"], ["blood_donor"], None]
    return random.Random(6).choices(choices, weights=[5, 3, 2, 90], k=size)


def clinic_text(births: np.ndarray, end: str = "\n") -> bytes:
    """Half of the people ask."""
    # Each date is formatted once, since formatting millions of lines would take minutes.
    line_of_each_date = np.array([f"0 {born:%d/%m/%Y}{end}" for born in _DATES.tolist()], "S")
    lines = line_of_each_date[(births - _DATES[0]).view(np.int64)]
    characters = lines.view(np.uint8).reshape(len(births), -1)
    asks = np.random.default_rng(2).integers(0, 2, len(births), np.uint8)
    characters[:, 0] += asks  # turns "0" into "1"
    return f"{len(births)} {DAY:%d/%m/%Y}{end}".encode() + characters.tobytes()


def _words(rng: random.Random) -> str:
    words = (
        "".join(rng.choices("aeioubcdlmnrst", k=rng.randint(3, 9)))
        for _ in range(rng.randint(1, 3))
    )
    return " ".join(words)


def lifeboat_text(size: int) -> bytes:
    rng = random.Random(3)
    lines = []
    for _ in range(size):
        name, sex, age = _words(rng), rng.choice("FM"), rng.randrange(100)
        doctor, programmer = rng.choice("SN"), rng.choice("SN")
        lines.append(f"{name};{sex};{age};{doctor};{programmer}\n")
    return "".join(lines).encode()


def sbc_text(size: int) -> bytes:
    """`size` events, in cases of up to nine."""
    rng = random.Random(4)
    lines = []
    left = size
    while left:
        count = min(left, rng.randint(1, 9))
        left -= count
        lines.append(f"{count}\n")
        for shock in rng.sample(range(1, 100), count):
            cause = _words(rng)
            deaths = rng.randrange(1, 10 ** rng.randint(1, 9))
            lines.append(f"{cause}\n{deaths} {shock}\n")
    return "".join(lines).encode()
