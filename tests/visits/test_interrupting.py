"""Long work on a log of visits answers Ctrl-C."""

import os

import pytest
from support import run_python

# One service a year, under a change of shift every minute. The timer stands for Ctrl-C.
SCRIPT = """
import signal, suavez
log = suavez.Visits.generate(100, 200, 10)
every_minute = [f"{minute // 60}:{minute % 60:02}" for minute in range(1440)]
settings = dict(desks=dict.fromkeys(every_minute, 1), service=5e5)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.3)
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs interval timers")
@pytest.mark.parametrize(
    "call",
    [
        "log.replay(**settings)",
        "log.compare({'a': settings, 'b': settings})",
        "log.staffing(1e12, service=5e5)",
        "log.staffing(1e12, service=5e5, by='weekday', each='hour')",
        "log.replay(10**6, service=5e5).calibrate(1, desks=settings['desks'])",
    ],
)
def test_ctrl_c_stops_work_that_would_take_an_hour(call):
    assert run_python("-c", SCRIPT + call, text=True).stderr.endswith("KeyboardInterrupt\n")
