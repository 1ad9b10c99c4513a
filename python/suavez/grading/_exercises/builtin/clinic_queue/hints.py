"""What has no model, but shows in which dates fail."""

import re

from suavez.grading._exercises.exercise import Evidence
from suavez.grading._messages import Phrase

_OCTAL = Phrase(
    en="Every failing input has an 08 or 09 in a date, and scanf's %i reads a leading zero as "
    "octal. Use %d.",
    pt="Toda entrada que falha tem 08 ou 09 em uma data, e o %i do scanf lê o zero à esquerda "
    "como octal. Use %d.",
)


def hint(evidence: Evidence) -> Phrase | None:
    reads_octal = re.search(r"scanf\w*\s*\([^;]*%\d*l*i", evidence.source)
    have_08 = all(re.search(rb"[ /]0[89]/", case.input) for case in evidence.failed)
    return _OCTAL if reads_octal and have_08 else None
