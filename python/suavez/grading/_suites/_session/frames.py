"""Where each of the calls that led to an error, or to the running code, had got to."""

from itertools import islice
from types import FrameType
from typing import NamedTuple

_DEEPEST_STACK = 2000


class Frame(NamedTuple):
    frame: FrameType
    line: int
    column: int


def frames_of(error: BaseException) -> list[Frame]:
    frames = []
    trace = error.__traceback__
    while trace:
        frames.append(_at(trace.tb_frame, trace.tb_lasti))
        trace = trace.tb_next
    return frames


def frames_down_to(innermost: FrameType) -> list[Frame]:
    frames: list[Frame] = []
    frame: FrameType | None = innermost
    while frame and len(frames) < _DEEPEST_STACK:
        frames.append(_at(frame, frame.f_lasti))
        frame = frame.f_back
    return frames[::-1]


def _at(frame: FrameType, offset: int) -> Frame:
    code = frame.f_code
    # An instruction takes two bytes. Some, such as a loop's jump, have no line of their own.
    positions = list(islice(code.co_positions(), offset // 2 + 1))
    for line, _, column, _ in reversed(positions):
        if line:
            return Frame(frame, line, column or 0)
    return Frame(frame, code.co_firstlineno, 0)
