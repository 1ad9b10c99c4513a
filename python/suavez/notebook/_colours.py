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
_SPARE = "#E69F00", "#0072B2", "#CC79A7", "#56B4E9", "#D55E00", "#882255", "#999933", "#332288"


def colours(names: Iterable[str]) -> dict[str, str]:
    """A different one for each of a policy's groups. It follows from the name, unless taken."""
    chosen = dict.fromkeys(names, "")
    for name in chosen:
        if name in COLOURS and COLOURS[name] not in chosen.values():
            chosen[name] = COLOURS[name]
    for place, name in enumerate(chosen):
        start = crc32(name.encode(errors="replace")) % len(_SPARE)
        free = (each for each in _SPARE[start:] + _SPARE[:start] if each not in chosen.values())
        chosen[name] = chosen[name] or next(free, "") or _by_hue(place)
    return chosen


def _by_hue(place: int) -> str:
    """Steps of the golden angle keep neighbours far apart."""
    shade = hls_to_rgb(place * 0.381966 % 1, 0.35 + 0.12 * (place % 3), 0.65)
    return "#" + "".join(f"{round(255 * part):02X}" for part in shade)
