"""The three exercises by name."""

from suavez._core import clinic_queue, lifeboat, sbc

SOLVERS = {"sbc": sbc.solve, "lifeboat": lifeboat.solve, "clinic_queue": clinic_queue.solve}
