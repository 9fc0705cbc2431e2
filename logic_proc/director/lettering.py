"""A Director's labels, set for a screenshot at another resolution. The renderer uses them for that picture alone."""

import dataclasses

import numpy as np

from logic_proc.base.interrupts import Uninterrupted
from logic_proc.store.forest import forest
from logic_proc.store.holdings import Holdings
from logic_proc.store.interfaces import DirectorState
from logic_proc.store.process import pool, process, table
from logic_proc.text.typesetter import typesetter
from shm.protocol import rows
from shm.protocol.tables import opaque
from shm.protocol.wire import EncodedFrame, Frame, Rows


def lettering_for(director: DirectorState, scale: float) -> bytes:
    """A frame with their rows, their elements end to end, and their glyphs. Call it with no frame waiting."""
    with Uninterrupted():
        process.collecting = dataclasses.replace(director, pixel_ratio=scale)
        process.make_current(director)
        forest.refresh(director)
        slots = np.intersect1d(typesetter.set_unchanged(), forest.members([director.root])).astype(np.uint32)
        nodes = table.rows.take(slots)
        if not (counts := nodes["count"].astype(np.intp)).any():
            return b""
        firsts = counts.cumsum() - counts
        elements = np.repeat(nodes["first"] - firsts, counts) + np.arange(counts.sum())
        nodes["first"] = firsts
        records = [Rows(name, 0, None, opaque(shadow.values).take(elements)) for name, shadow in pool.tables.items()]
        regions = np.unique(pool.tables[rows.FRAMES].values.take(elements))
        commands, _ = Holdings().collect(regions[regions != 0].tolist())
        records.append(Rows(rows.NODES, 0, slots, opaque(nodes)))
        frame = Frame(0, table.slots_sent, len(elements), director.root, False, commands, records)
        return EncodedFrame(frame).to_bytes().tobytes()
