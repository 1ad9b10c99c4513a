"""Who goes first: three Brazilian programming exercises.

`sbc` picks the most shocking headline, `lifeboat` orders people for the boats, and
`clinic_queue` tells a patient how many are ahead.

>>> from suavez import clinic_queue
>>> queue = clinic_queue("10/10/2018")
>>> queue.join("11/10/1979").ahead, queue.join("21/10/2011").ahead
(0, 0)
>>> queue.position(1)
1
"""

from suavez._clinic_queue import clinic_queue
from suavez._core import VERSION as _VERSION
from suavez._core import Event, InputError, Person, Ticket, restore
from suavez._lifeboat import lifeboat
from suavez._sbc import sbc

__all__ = ["Event", "InputError", "Person", "Ticket", "clinic_queue", "lifeboat", "restore", "sbc"]
__version__: str = _VERSION
