"""One colour for each group, everywhere. Mostly from Okabe and Ito's colour-blind-safe palette."""

from collections.abc import Iterable
from colorsys import hls_to_rgb
from zlib import crc32

COLOURS = {
    "child": "#E69F00",
    "elder": "#0072B2",
    "general": "#009E73",
    "woman": "#CC79A7",
    "doctor": "#56B4E9",
    "programmer": "#D55E00",
    "other": "#888888",
    "80+": "#882255",
    "priority": "#56B4E9",
    "donor": "#D55E00",
    "red": "#CC2222",
    "orange": "#F07F13",
    "yellow": "#E3C800",
    "green": "#009E73",
    "blue": "#0072B2",
}
_SPARE = ("#E69F00", "#0072B2", "#CC79A7", "#56B4E9", "#D55E00", "#882255", "#999933", "#332288")
_GOLDEN_ANGLE = 0.381966
"""The angle is a share of a full turn, as a hue is."""


def colours(names: Iterable[str]) -> dict[str, str]:
    """Give each name a different colour, and return them in the order of the names.

    A name's colour depends on the other names only where two of them would get the same.
    """
    distinct = list(dict.fromkeys(names))
    chosen: dict[str, str] = {}
    # The well-known names choose first.
    for name in distinct:
        if name in COLOURS and COLOURS[name] not in chosen.values():
            chosen[name] = COLOURS[name]
    for place, name in enumerate(distinct):
        if name not in chosen:
            free = [colour for colour in _spares_for(name) if colour not in chosen.values()]
            chosen[name] = free[0] if free else _by_hue(place)
    return {name: chosen[name] for name in distinct}


def _spares_for(name: str) -> tuple[str, ...]:
    """Return the spare colours, starting at one that follows from the name."""
    start = crc32(name.encode(errors="replace")) % len(_SPARE)
    return _SPARE[start:] + _SPARE[:start]


def _by_hue(place: int) -> str:
    """Steps of the golden angle, and three degrees of lightness, keep neighbours far apart."""
    hue = place * _GOLDEN_ANGLE % 1
    lightness = 0.35 + 0.12 * (place % 3)
    rgb = hls_to_rgb(hue, lightness, s=0.65)
    return "#" + "".join(f"{round(255 * part):02X}" for part in rgb)
