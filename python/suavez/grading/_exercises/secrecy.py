"""Which tests stay out of the letters."""

import re
from collections.abc import Iterable

from suavez.grading._exercises.exercise import Case

_SECRET = re.compile(r"(?i)(?:test_)?(?:secret|hidden|ocult[oa])")


def is_named_secret(names: Iterable[str], *, subject: str = "") -> bool:
    """Whether one of the names in a test's path says so.

    A name that only tells the `subject` does not: secret_santa_test.py is no secret.
    """
    plain = subject, f"test_{subject}.py", f"{subject}_test.py"
    return any(_SECRET.match(name) for name in names if name not in plain)


def hidden_among(cases: Iterable[Case], hide_tests: bool | None) -> list[Case]:
    """Those to hide under that setting."""
    if hide_tests is None:
        return [case for case in cases if case.is_secret]
    if not hide_tests:
        return []
    return [case for case in cases if case.is_secret or not (case.is_public or case.is_generated)]
