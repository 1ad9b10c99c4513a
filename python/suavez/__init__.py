"""Who goes first: three Brazilian programming exercises.

`sbc` picks the most shocking headline, `lifeboat` orders people for the boats, and
`clinic_queue` tells a patient how many are ahead, under any `Policy`. `Visits` studies a log.

>>> from suavez import clinic_queue
>>> queue = clinic_queue("10/10/2018")
>>> queue.join("11/10/1979").ahead, queue.join("21/10/2011").ahead
(0, 0)
>>> queue.position(1)
1
"""

from suavez._clinic_queue import clinic_queue
from suavez._core import VERSION as _VERSION
from suavez._core import Event, Group, InputError, Person, Ticket, restore
from suavez._lifeboat import lifeboat
from suavez._policy import Policy
from suavez._sbc import sbc

TYPE_CHECKING = False  # importing typing would slow the command's start
if TYPE_CHECKING:
    from suavez._visits.visits import Visits
else:

    def __getattr__(name: str) -> object:
        """`Visits` needs numpy, so it is imported on first use."""
        if name != "Visits":
            raise AttributeError(f"module 'suavez' has no attribute {name!r}")
        from suavez._visits.visits import Visits

        return Visits

    def __dir__() -> list[str]:
        return [*globals(), "Visits"]


del TYPE_CHECKING

__all__ = [
    "Event",
    "Group",
    "InputError",
    "Person",
    "Policy",
    "Ticket",
    "Visits",
    "clinic_queue",
    "lifeboat",
    "restore",
    "sbc",
]
__version__: str = _VERSION
