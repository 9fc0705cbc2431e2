"""A joint frame: one step of many clients, in which their rows changed and nothing else did.

Its span holds a frame of `wire` with no commands, whose rows are those that changed in all of logic's tables. Two
tables of int64 follow. Each of the *members* is a client's number and the number of its frame. Each of the *runs* gives
one member some rows: a ROWS record's place in the frame, the member's place, and where they start and end in that
record. Runs are in the order of their records. No row makes a member's tables longer.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shm.protocol import wire
from shm.protocol.errors import ProtocolError

RECORD, MEMBER, START, END = range(4)

# The statistics that can differ between two such frames of a client.
COUNTS = "draw_calls", "quads_drawn", "quads_culled", "nodes_transformed"


class JointFrame(NamedTuple):
    rows: list[wire.Rows]
    members: NDArray[np.int64]
    runs: NDArray[np.int64]


def size_of(frame_size: int, members: int, runs: int) -> int:
    return frame_size + 16 * members + 32 * runs


def tables_in(span: memoryview, frame_size: int, members: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    words = np.frombuffer(span, np.int64, offset=frame_size)
    return words[: 2 * members].reshape(-1, 2), words[2 * members :].reshape(-1, 4)


def decode(span: memoryview, frame_size: int, member_count: int) -> JointFrame:
    """As `wire.decode`. Whether each run lies in its record and in its member's tables is left to check."""
    rest = len(span) - size_of(frame_size, member_count, 0)
    if frame_size <= 0 or frame_size % 16 or member_count <= 0 or rest < 0 or rest % 32:
        raise ProtocolError("malformed joint frame: its lengths disagree")
    if (frame := wire.decode(span[:frame_size])).commands:
        raise ProtocolError("malformed joint frame: it has commands")
    return JointFrame(frame.rows, *tables_in(span, frame_size, member_count))


def statistics(frames_drawn: int, counts: list[int], milliseconds: dict[str, float]) -> dict[str, object]:
    """What a member's last statistics lack, once its part of a joint frame has been redrawn."""
    return dict(zip(COUNTS, counts, strict=True), reorders=0, frames_drawn=frames_drawn, render_ms=milliseconds)
