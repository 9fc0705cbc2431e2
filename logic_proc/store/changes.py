"""Finding what changed. There is a set of dirty things and no queue, so unsent changes coalesce."""

import weakref
from typing import Protocol

from logic_proc.store.element_pool import pool
from logic_proc.store.node_table import table
from logic_proc.store.registry import registry
from shm.protocol import rows
from shm.protocol.wire import Frame, decode


class Flushable(Protocol):
    def _flush(self) -> bool:
        """Write this object's state to the tables. Returns whether to be asked again at the next step."""


_to_flush: weakref.WeakValueDictionary[int, Flushable] = weakref.WeakValueDictionary()
_root = 0

# Targets that accumulate what is drawn into them. While there are any, frames do not coalesce.
canvases: weakref.WeakValueDictionary[int, object] = weakref.WeakValueDictionary()


def flush_at_next_step(thing: Flushable) -> None:
    _to_flush[id(thing)] = thing


def can_show(slot: int) -> bool:
    """While a frame is collected: whether the node is on the screen or in a target. If not, its faults can wait."""
    kinds, forms = table.fields["kind"], table.fields["form"]
    while slot and slot != _root and (kinds[slot], forms[slot]) != (rows.GROUP, rows.TARGET):
        slot = table.fields["parent"][slot]
    return bool(slot)


def resend_all() -> None:
    """Start over for a renderer that holds nothing."""
    registry.resend_all()
    table.resend_all()
    pool.resend_all()


def collect(number: int, root: int, sends_at_once: bool = False) -> Frame:
    """All that the renderer lacks. Until `mark_sent`, the next frame will hold it again."""
    global _root
    _root, pool.sends_at_once = root, sends_at_once
    if _to_flush:
        for key, thing in list(_to_flush.items()):
            if not thing._flush():
                del _to_flush[key]
    commands = registry.collect()
    changed = [each for each in table.collect() + pool.collect() if each is not None]
    return Frame(number, table.slots_sent, pool.top, root, bool(canvases), commands, changed)


def mark_sent(in_ring: memoryview | None = None) -> None:
    """The frame's bytes `in_ring` must last until the next `collect` or `leave_ring`."""
    registry.mark_sent()
    table.mark_sent()
    pool.mark_sent(lambda: [] if in_ring is None else decode(in_ring).rows)


def leave_ring() -> None:
    """Before the ring is closed, or lent for a capture."""
    pool.settle()
