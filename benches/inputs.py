"""Seeded inputs."""

import random
from datetime import date

import numpy as np

DAY = date(2018, 10, 10)
CHILD_DAYS = (DAY - date(2011, 10, 10)).days
KEYS = 1 << 16
_DATES = np.arange("1901-01-01", "2018-01-01", dtype="datetime64[D]")


def births(size: int, shape: str = "uniform") -> np.ndarray:
    drawn = np.random.default_rng(1).choice(_DATES, size)
    if shape == "all equal":
        return np.full(size, drawn[0])
    if shape in ("sorted", "reversed"):
        return np.sort(drawn)[:: 1 if shape == "sorted" else -1].copy()
    return drawn


def flags(size: int) -> list[list[str] | None]:
    """One in ten has a flag of Brazil's law."""
    choices = [["pregnant"], ["disability"], ["blood_donor"], None]
    return random.Random(6).choices(choices, [5, 3, 2, 90], k=size)


def clinic_text(births: np.ndarray, end: str = "\n") -> bytes:
    """Half of the people ask."""
    every_line = np.array([f"0 {born:%d/%m/%Y}{end}" for born in _DATES.tolist()], "S")
    lines = every_line[(births - _DATES[0]).view(np.int64)].view(np.uint8).reshape(len(births), -1)
    lines[:, 0] += np.random.default_rng(2).integers(0, 2, len(births), np.uint8)
    return f"{len(births)} {DAY:%d/%m/%Y}{end}".encode() + lines.tobytes()


def _words(rng: random.Random) -> str:
    words = (
        "".join(rng.choices("aeioubcdlmnrst", k=rng.randint(3, 9)))
        for _ in range(rng.randint(1, 3))
    )
    return " ".join(words)


def lifeboat_text(size: int) -> bytes:
    rng = random.Random(3)
    return "".join(
        f"{_words(rng)};{rng.choice('FM')};{rng.randrange(100)};{rng.choice('SN')};{rng.choice('SN')}\n"
        for _ in range(size)
    ).encode()


def sbc_text(size: int) -> bytes:
    rng, lines = random.Random(4), []
    while size:
        size -= (count := min(size, rng.randint(1, 9)))
        lines.append(f"{count}\n")
        for shock in rng.sample(range(1, 100), count):
            lines.append(f"{_words(rng)}\n{rng.randrange(1, 10 ** rng.randint(1, 9))} {shock}\n")
    return "".join(lines).encode()
