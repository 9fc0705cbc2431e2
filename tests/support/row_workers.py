"""What workers do with shared rows. It imports nothing of the library, as a light worker would not."""

import contextlib
import itertools
import sys
import time


def shift(handle):
    with handle as rows:
        rows.positions += (0, 8)
        rows.colors = (255, 0, 0)
    return [name for name in sys.modules if name.startswith(("tandem2d", "logic_proc.nodes", "PIL", "msgpack"))]


def count_up(handle):
    """In each block, every row gets the same number, and the same parity as its colour. Every third is given up."""
    with contextlib.suppress(RuntimeError):
        for turn in itertools.count():
            with contextlib.suppress(ZeroDivisionError), handle as rows:
                rows.positions[:, 1] += 1
                1 / (turn % 3)
                rows.colors[:, 0] = rows.positions[:, 1] % 2 * 255


def hang_in_a_block(handle, pipe):
    with handle as rows:
        rows.positions[:] = -99
        pipe.send("inside")
        time.sleep(100)
