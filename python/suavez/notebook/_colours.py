"""One colour for each group, everywhere. From Okabe and Ito's colour-blind-safe palette."""

COLOURS = {
    "child": "#E69F00",
    "elder": "#0072B2",
    "general": "#009E73",
    "woman": "#CC79A7",
    "doctor": "#56B4E9",
    "programmer": "#D55E00",
    "other": "#888888",
}
