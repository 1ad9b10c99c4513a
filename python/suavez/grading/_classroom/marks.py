"""From a student's scores to one mark."""

import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from suavez.grading._errors import SetupError
from suavez.grading._grade import Grade

_WEIGHT = re.compile(r"\s*([^=,]+?)\s*=\s*(\d+(?:[.,]\d+)?)\s*(?:[,;]|$)")


def read_weights(text: str, meant: Callable[[str], str | None]) -> dict[str, Fraction]:
    """By exercise. `meant` gives the exercise of a name or an alias."""
    if _WEIGHT.sub("", text):
        raise SetupError(f"the weights must read as NAME=1,NAME=2.5, not as {text!r}")
    weights: dict[str, Fraction] = {}
    for name, weight in _WEIGHT.findall(text):
        if not (problem := meant(name)) or problem in weights:
            fault = "twice" if problem else "which is no exercise of this class"
            raise SetupError(f"the weights name {name}, {fault}")
        weights[problem] = Fraction(weight.replace(",", "."))
    return weights


def share(grades: Sequence[Grade], weights: Mapping[str, Fraction]) -> Fraction | None:
    """Of the full mark, from 0 to 1. None if an exercise that counts has no score."""
    earned = total = Fraction()
    for grade in (grade for grade in grades if weights.get(grade.problem, 1)):
        if grade.score is None:
            return None
        earned += Fraction(str(grade.score)) * weights.get(grade.problem, 1)
        total += 100 * weights.get(grade.problem, 1)
    return earned / total if total else None


def written(share: Fraction, scale: float | Fraction, decimal_sign: str = ".") -> str:
    """To two places, with a half rounded up."""
    whole, cents = divmod(int(share * Fraction(str(scale)) * 100 + Fraction(1, 2)), 100)
    return f"{whole}{decimal_sign}{cents:02}"
