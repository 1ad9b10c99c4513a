"""Which tests stay out of the letters."""

import re
from collections.abc import Iterable

from suavez.grading._exercises.exercise import Case

_SECRET = re.compile(r"(?i)(?:test_)?(?:secret|hidden|ocult[oa])")


def is_named_secret(names: Iterable[str], *, subjects: Iterable[str]) -> bool:
    """Whether one of the names in a test's path says so.

    `subjects` are what is being tested: secret_santa_test.py is no secret of secret_santa.
    """
    own = [subject for subject in subjects if _SECRET.match(subject)]
    for name in names:
        for subject in own:
            name = name.replace(subject, "")
        if _SECRET.match(name):
            return True
    return False


def hidden_among(cases: Iterable[Case], hide_tests: bool | None) -> list[Case]:
    """Those to hide under that setting."""
    if hide_tests is None:
        return [case for case in cases if case.is_secret]
    if not hide_tests:
        return []
    return [case for case in cases if case.is_secret or not (case.is_public or case.is_generated)]
