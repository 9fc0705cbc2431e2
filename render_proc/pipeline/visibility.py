"""What culling remembers of a group from one frame to the next.

What a test finds of a quad node is kept in its look, until the transform stage writes that again. So a still quad
is not tested twice in a still view, and is not even visited while the view stays far from it. The planner sees to it
that a group has one Sight at a time, and that a new one starts with all its nodes transformed.
"""

import numpy as np
from numpy.typing import NDArray

from render_proc.kernels.declare import Ints, Longs, kernel
from render_proc.pipeline.viewport import Box

# Findings, in a look that is read as one number, whose high half is the style.
SEEN, UNSEEN, FAR = 1 << 60, 1 << 61, 1 << 62
FINDINGS = SEEN | UNSEEN | FAR

_NOWHERE = (np.nan,) * 4


@kernel
def _drop_far(queue: Ints, whole_looks: Longs, nearby: Ints) -> int:
    count = 0
    for slot in queue:
        nearby[np.uint64(count)] = slot
        count += whole_looks[np.uint32(slot)] & FAR == 0
    return count


class Sight:
    """SEEN and UNSEEN refer to `box`. FAR means outside `near`, which is twice as wide and high."""

    def __init__(self) -> None:
        self.box: Box = _NOWHERE
        self.near: Box = _NOWHERE
        self.trusted = 0  # the findings that still hold
        self._queue: NDArray[np.int32] | None = None
        self._nearby: NDArray[np.int32] | None = None

    def forget_nearby(self) -> None:
        """A node that was far has changed."""
        self._queue = None

    def move_to(self, box: Box, queue: NDArray[np.int32], whole_looks: NDArray[np.int64]) -> NDArray[np.int32]:
        """Returns the queue, perhaps without the quads that are far."""
        left, bottom, right, top = box
        wide, high = (right - left) / 2, (top - bottom) / 2
        x0, y0, x1, y1 = self.near
        if box == self.box:
            self.trusted = FINDINGS
        elif x0 <= left and y0 <= bottom and right <= x1 and top <= y1 and x1 - x0 < 8 * wide:  # nor zoomed in 2x
            self.trusted = FAR
        else:
            self.trusted, self.near = 0, (left - wide, bottom - high, right + wide, top + high)
        self.box = box
        if queue is not self._queue or not self.trusted:
            self._queue, self._nearby = queue, None
        elif self._nearby is None:  # built on the second quiet frame, so that a busy scene never pays for it
            nearby = np.empty_like(queue)
            count = _drop_far(queue, whole_looks, nearby)
            self._nearby = queue if count == len(queue) else nearby[:count].copy()
        return queue if self._nearby is None else self._nearby
