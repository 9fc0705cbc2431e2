"""Culling results that last from one frame to the next.

Each quad's last result is cached in the top bits of its style word, until the transform stage writes that word again.
So a still quad is not tested twice in a still view, and is not even visited while the view stays far from it. The
planner gives a group one cache at a time, and a new one whenever another view has culled the group since.
"""

import numpy as np
from numpy.typing import NDArray

from render_proc.kernels.declare import Ints, Longs, kernel
from render_proc.pipeline.viewport import Box

# Bits of `mirror.packed_styles`, whose high half is the style word.
VISIBLE, NEAR, FAR = 1 << 60, 1 << 61, 1 << 62
CULL_RESULTS = VISIBLE | NEAR | FAR

_NOWHERE = (np.nan,) * 4


@kernel
def _drop_far(queue: Ints, packed_styles: Longs, nearby: Ints) -> int:
    count = 0
    for slot in queue:
        nearby[np.uint64(count)] = slot
        count += packed_styles[np.uint32(slot)] & FAR == 0
    return count


class VisibilityCache:
    """VISIBLE is inside `box`, NEAR inside `near`, which is twice as wide and high, and FAR outside both."""

    def __init__(self) -> None:
        self.box: Box = _NOWHERE
        self.near: Box = _NOWHERE
        self.valid = 0  # the results that still hold
        self._queue: NDArray[np.int32] | None = None
        self._nearby: NDArray[np.int32] | None = None

    def forget_nearby(self) -> None:
        """A node that was far has changed."""
        self._queue = None

    def move_to(self, box: Box, queue: NDArray[np.int32], packed_styles: NDArray[np.int64]) -> NDArray[np.int32]:
        """Returns the queue, perhaps without the quads that are far."""
        left, bottom, right, top = box
        wide, high = (right - left) / 2, (top - bottom) / 2
        x0, y0, x1, y1 = self.near
        if box == self.box:
            self.valid = CULL_RESULTS
        elif x0 <= left and y0 <= bottom and right <= x1 and top <= y1 and x1 - x0 < 8 * wide:  # nor zoomed in 2x
            self.valid = FAR
        else:
            self.valid, self.near = 0, (left - wide, bottom - high, right + wide, top + high)
        self.box = box
        if queue is not self._queue or not self.valid:
            self._queue, self._nearby = queue, None
        elif self._nearby is None:  # built on the second quiet frame, so that a busy scene never pays for it
            nearby = np.empty_like(queue)
            count = _drop_far(queue, packed_styles, nearby)
            self._nearby = queue if count == len(queue) else nearby[:count].copy()
        return queue if self._nearby is None else self._nearby
