"""Finding what changed. There is a set of dirty things and no queue, so unsent changes coalesce."""

from collections.abc import Callable

from logic_proc.base.interrupts import Uninterrupted
from logic_proc.store.forest import forest
from logic_proc.store.interfaces import DirectorState, Flushable, Presentable
from logic_proc.store.process import pool, process, registry, table
from shm.protocol import rows
from shm.protocol.tables import opaque
from shm.protocol.wire import Frame, Rows, decode


def flush_at_next_step(thing: Flushable) -> None:
    process.pending_flushes[id(thing)] = thing


def flush_last(thing: Flushable) -> None:
    """From the next step on, after all that is waiting now."""
    process.pending_flushes.pop(id(thing), None)
    flush_at_next_step(thing)


def present_at_every_step(thing: Presentable) -> None:
    process.presentables[id(thing)] = thing


def present(director: DirectorState, is_running: Callable[[int], bool]) -> None:
    """What is in another Director's trees waits for that one's step."""
    if process.presentables:
        things = list(process.presentables.values())
        if len(process.director_states) > 1:
            forest.refresh(director)
            things = [thing for thing in things if forest.owner_of(thing.t2d_slot) in (None, director)]
        for thing in things:
            thing.t2d_present(director.size[1], is_running)


def can_show(slot: int) -> bool:
    """While a frame is collected: whether the node is on the screen or in a target. If not, its faults can wait."""
    kinds, forms = table.fields["kind"], table.fields["form"]
    while slot and slot != process.collecting.root and (kinds[slot], forms[slot]) != (rows.GROUP, rows.TARGET):
        if any(view.world.t2d_slot == slot and can_show(view.t2d_slot) for view in process.views.values()):
            break
        slot = table.fields["parent"][slot]
    return bool(slot)


def resend_all() -> None:
    """Start over for a renderer that holds nothing."""
    with Uninterrupted():
        registry.resend_all()
        table.resend_all()
        pool.resend_all()


def collect(
    number: int,
    director: DirectorState,
    sends_at_once: bool = False,
    director_of: Callable[[Flushable], DirectorState | None] | None = None,
) -> Frame:
    """All that the renderer lacks. Until `mark_sent`, the next frame will hold it again.

    Among several Directors, `director_of` says for which to flush each thing, if for any.
    """
    process.collecting, pool.sends_at_once = director, sends_at_once
    if process.pending_flushes:
        for key, thing in list(process.pending_flushes.items()):
            if director_of is not None:
                if (owner := director_of(thing)) is None:
                    continue
                process.collecting = owner
            if not thing.t2d_flush():
                del process.pending_flushes[key]
    commands = registry.collect()
    pool.pack_if_wasteful()
    changed = [each for each in table.collect() + pool.collect() if each is not None]
    return Frame(number, table.slots_sent, pool.top, director.root, bool(process.uncleared_targets), commands, changed)


def collect_with_keyframe(number: int, director: DirectorState) -> tuple[Frame, Frame]:
    """As `collect`, along with a copy of all that the renderer will hold once it has that frame."""
    held = registry.living()  # one that died from here on would be in the renderer and not in the keyframe
    frame = collect(number, director)
    commands = [each.t2d_definition() for each in registry.living()]
    del held
    pool.copy_borrowed()
    parts = [(rows.NODES, 1, table.rows[1 : table.top]), (rows.POSES, 0, table.poses[: table.top])]
    parts += [(name, 0, shadow.values[: pool.top]) for name, shadow in pool.tables.items()]
    copies = [Rows(name, first, None, opaque(values).copy()) for name, first, values in parts if len(values)]
    return frame, Frame(number, frame.node_slots, frame.elements, frame.root, True, commands, copies, fresh=True)


def mark_sent(in_ring: memoryview | None = None) -> None:
    """The frame's bytes `in_ring` must last until the next `collect` or `leave_ring`."""
    registry.mark_sent()
    table.mark_sent()
    pool.mark_sent(lambda: [] if in_ring is None else decode(in_ring).rows)


def leave_ring() -> None:
    """Before the ring is closed, or used for a capture."""
    pool.copy_borrowed()
