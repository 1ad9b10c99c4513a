"""A hint for a mistake that has no model, but shows in which dates fail."""

import re

from suavez.grading._exercises.exercise import Evidence
from suavez.grading._messages import Message

# As in scanf("%i", &day) or scanf_s("%2li", &day).
_SCANF_WITH_PERCENT_I = re.compile(r"scanf\w*\s*\([^;]*%\d*l*i")
_DAY_OR_MONTH_08_OR_09 = re.compile(rb"[ /]0[89]/")


def hint(evidence: Evidence) -> Message | None:
    reads_octal = _SCANF_WITH_PERCENT_I.search(evidence.source)
    if reads_octal and all(_DAY_OR_MONTH_08_OR_09.search(case.input) for case in evidence.failed):
        return Message("hint.octal_date")
    return None
