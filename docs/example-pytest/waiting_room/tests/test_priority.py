from datetime import date

import pytest
from priority import is_child, precedence

TODAY = date(2018, 10, 10)


@pytest.mark.parametrize(
    ("birth", "expected"),
    [
        (date(2015, 10, 10), True),
        pytest.param(date(2011, 10, 10), False, marks=pytest.mark.hidden),
    ],
)
def test_who_is_a_child(birth, expected):
    assert is_child(birth, TODAY) == expected


def test_a_child_goes_before_an_elder():
    assert precedence(date(2015, 10, 10), TODAY) < precedence(date(1940, 1, 1), TODAY)
