"""What has no model, but shows in which causes fail."""

from suavez.grading._exercises.exercise import Case, Evidence
from suavez.grading._messages import Phrase

# The sample's own cause needs about this much.
_SMALLEST_BUFFER = 18
_LONG_CAUSE = Phrase(
    en="This cause has {failed} characters, and the longest that passed has {passed}. Check the "
    "buffer: a cause may have 99, plus the line end and the terminator.",
    pt="Esta causa tem {failed} caracteres, e a mais longa que passou tem {passed}. Confira o "
    "buffer: uma causa pode ter 99, mais o fim de linha e o terminador.",
)
_SPACES = Phrase(
    en="Every failing input has a cause with a space in it. Read the cause as a whole line; %s "
    "and cin >> stop at a space.",
    pt="Toda entrada que falha tem uma causa com espaço. Leia a causa como uma linha inteira; %s"
    " e cin >> param no espaço.",
)


def hint(evidence: Evidence) -> Phrase | None:
    if not evidence.passed:
        return None
    shown = _causes(evidence.shown)
    failed, passed = max(map(len, shown)), max(map(len, _causes(*evidence.passed)))
    if failed > max(passed, _SMALLEST_BUFFER):
        return Phrase(*(text.format(failed=failed, passed=passed) for text in _LONG_CAUSE))
    # Shrinking cuts each cause to one word if it can, so a space left in a short case matters.
    cases = [evidence.shown, *evidence.failed]
    have_spaces = all(any(" " in cause for cause in _causes(case)) for case in cases)
    return _SPACES if have_spaces and len(shown) <= 3 else None


def _causes(*cases: Case) -> list[str]:
    return [row.cause for case in cases for row in case.rows or []] or [""]
