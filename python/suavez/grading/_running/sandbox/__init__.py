"""Which way of isolating programs this machine has: bubblewrap, or else Landlock."""

from functools import cache

from suavez.grading._errors import MachineFault, SetupError
from suavez.grading._running import system
from suavez.grading._running.machine import check_system
from suavez.grading._running.sandbox.bubblewrap import BubblewrapRoom
from suavez.grading._running.sandbox.landlock import LandlockRoom
from suavez.grading._running.sandbox.rooms import IsolatedRoom
from suavez.grading._running.sandbox.trial import why_unfit

WAYS: list[type[IsolatedRoom]] = [BubblewrapRoom, LandlockRoom]
"""The best comes first."""

_why_unfit = cache(why_unfit)


def way() -> type[IsolatedRoom] | None:
    """The first that passes its trial."""
    if not system.HERE.has_own_launcher:
        return None
    return next((kind for kind in WAYS if not _why_unfit(kind)), None)


def why_no_sandbox() -> str | None:
    """Why programs cannot be isolated here, or None if they can."""
    if way():
        return None
    if not system.HERE.has_own_launcher:
        return "isolation needs Linux"
    causes = [f"{kind.name}: {_why_unfit(kind)}" for kind in WAYS]
    return f"no way of isolating works ({'; '.join(causes)})"


def check(*, is_required: bool) -> str | None:
    """Why programs will not be isolated, or None. Raises SetupError if they have to be."""
    check_system()
    reason = why_no_sandbox()
    if reason and is_required:
        raise SetupError(
            f"a sandbox is required, but {reason}. Without one, a program could read the answers "
            "and change your files. Grade under WSL or Docker; or, for code that you trust, give "
            "--no-require-sandbox (require_sandbox=False in Python, --suavez-no-require-sandbox "
            "under pytest)"
        )
    return reason


def check_blameless(code: str, *, errors: str) -> None:
    """Raises MachineFault if a program that failed might have passed under bubblewrap."""
    kind = way()
    if kind and (obstacle := kind.obstacle(code, errors)):
        raise MachineFault(
            f"it may have failed only because of what {kind.name} denies ({obstacle}); "
            "grade it where bubblewrap works"
        )
