"""Other elements for some batches, for one picture: labels whose glyphs suit a screenshot's resolution."""

import numpy as np

from render_proc.pipeline.mirror import Mirror, slots_of
from shm.protocol import rows
from shm.protocol.errors import ProtocolError
from shm.protocol.wire import Command, Frame, Rows


def swap_and_undo(mirror: Mirror, lettering: Frame) -> tuple[Frame, Frame]:
    """A frame that puts it in place, and one that takes it out. It lies past all that logic knows the renderer has."""
    first_id, base = max(mirror.catalog.fields, default=0) + 1, mirror.element_count
    ids = {0: 0} | {each.resource: first_id + number for number, each in enumerate(lettering.commands)}
    swap = Frame(0, mirror.slots, base + lettering.elements, mirror.root)
    undo = Frame(0, mirror.slots, base, mirror.root)
    try:
        for name, resource, fields, blob in lettering.commands:
            named = {"region": {"image": ids[fields.get("image", 0)]}, "image": {"target": 0}}[name]
            swap.commands.append(Command(name, ids[resource], fields | named, blob))
            undo.commands.insert(0, Command("release", ids[resource], {}))
        for record in lettering.rows:
            if record.table == rows.NODES:
                is_held = slots_of(record) < mirror.slots
                slots, given = slots_of(record)[is_held], record.values[is_held]
                held = mirror.nodes.take(slots)
                is_same = (held["generation"] == given["generation"]) & (held["kind"] == rows.BATCH)
                held["touched"] = rows.PLACES | rows.SIZES | rows.APPEARANCE
                swapped = held.take(np.arange(len(held)))
                swapped["first"], swapped["count"] = given["first"] + base, given["count"]
                if is_same.any():
                    swap.rows.append(Rows(rows.NODES, 0, slots[is_same], swapped[is_same]))
                    undo.rows.append(Rows(rows.NODES, 0, slots[is_same], held[is_same]))
            elif record.table in rows.ELEMENT_TABLES:
                values = record.values
                if record.table == rows.FRAMES:
                    values = np.array([ids[region] for region in values.tolist()], np.uint32)
                swap.rows.append(Rows(record.table, base, slots_of(record) + np.uint32(base), values))
    except KeyError as error:
        raise ProtocolError(f"malformed lettering: it cannot use {error}") from None
    return swap, undo
