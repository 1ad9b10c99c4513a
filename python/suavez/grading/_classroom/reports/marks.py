"""From a student's scores to one mark."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction

from suavez.grading._grade import Grade

Weights = Mapping[str, Fraction]
"""The weights that the teacher gave, by the exercise's name."""


def weight_of(problem: str, weights: Weights) -> Fraction:
    return weights.get(problem, Fraction(1))


def share_earned(grades: Iterable[Grade], weights: Weights) -> Fraction | None:
    """The share of the full mark, from 0 to 1. None if an exercise that counts has no score."""
    earned = Fraction(0)
    possible = Fraction(0)
    for grade in grades:
        weight = weight_of(grade.problem, weights)
        if weight == 0:
            continue
        if grade.score is None:
            return None
        earned += weight * _exact(grade.score)
        possible += weight * 100
    return earned / possible if possible else None


def written(share: Fraction, scale: float | Fraction, decimal_sign: str) -> str:
    """The mark on that scale, to two places, with a half rounded up."""
    hundredths = math.floor(share * _exact(scale) * 100 + Fraction(1, 2))
    return f"{hundredths // 100}{decimal_sign}{hundredths % 100:02}"


def _exact(number: float | Fraction) -> Fraction:
    """The number as it is written: 0.1 is a tenth, and not the float nearest to it."""
    return Fraction(str(number))
