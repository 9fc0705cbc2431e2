"""Sends logic what uncleared targets hold, from a thread, so that it can restore them if this process dies."""

import threading

import numpy as np
from numpy.typing import NDArray

from render_proc.backends.interface import Surface
from render_proc.serving.outbox import Outbox

# A message this short is written in one piece, so a renderer that is stopped never leaves logic waiting for the rest.
_PART_BYTES = 16000


def send_snapshot(outbox: Outbox, client: int, frame_number: int, surfaces: dict[int, Surface]) -> None:
    pictures = {}
    for image_id, surface in surfaces.items():
        pictures[image_id] = np.empty(4 * surface.size[0] * surface.size[1], np.uint8)
        surface.read(pictures[image_id])
    threading.Thread(target=_send, args=(outbox, client, frame_number, pictures), name="snapshot", daemon=True).start()


def _send(outbox: Outbox, client: int, frame_number: int, pictures: dict[int, NDArray[np.uint8]]) -> None:
    import zstandard

    for image_id, pixels in pictures.items():
        packed = zstandard.compress(pixels.data, 1)
        for start in range(0, len(packed), _PART_BYTES):
            outbox.post_when_idle(client, "snapshot_part", image_id, packed[start : start + _PART_BYTES])
    outbox.post_when_idle(client, "snapshot", frame_number)
