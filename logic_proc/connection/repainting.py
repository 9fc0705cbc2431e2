"""Restoring uncleared targets, by playing a journal to a renderer that nobody sees.

That renderer is not the game's, so old frames never show, and one that kills it costs the game no restart.
"""

import contextlib
import dataclasses
import logging
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.connection.journal import Journal, unpacked
from logic_proc.connection.remote import RemoteRenderer
from logic_proc.connection.sender import Sender
from logic_proc.connection.traces.sanitizer import NOTHING_DRAWN
from logic_proc.resources.image import Image
from logic_proc.store.process import registry
from shm.protocol import wire
from shm.protocol.errors import RendererError
from shm.protocol.wire import Frame

_PATIENCE = 15.0  # seconds of silence. The last renderer may have been killed because a frame hung it
_OPTIONS = {"size": (1, 1), "ring_size": 4 << 20, "skip_frames": True, "interpolate": False, "place": None}


def repaint(journal: Journal, options: dict[str, Any]) -> None:
    """Give each target's image the pixels that the journal leaves on it."""
    for image_id, pixels in _pictures(journal, options | _OPTIONS).items():
        if isinstance(image := registry.get(image_id), Image):
            image.pixels = pixels


def _pictures(journal: Journal, options: dict[str, Any]) -> dict[int, NDArray[np.uint8]]:
    # Each try leaves out more of what may be deadly: new custom draws, all of them, then the frames never drawn.
    drawn = journal.frame_drawn
    for last_custom, last in ((math.inf, math.inf), (drawn, math.inf), (0, math.inf), (0, drawn)):
        try:
            return _play(_frames(journal, last_custom, last), options)
        except RendererError as error:
            logging.getLogger("tandem2d").warning("tandem2d: while repainting render textures, %s", str(error))
    targets = (each for each in journal.keyframe().commands if each.name == "image" and each.fields["target"])
    return {each.resource: each.blob for each in targets if each.blob is not None}


def _frames(journal: Journal, last_custom: float, last: float) -> Iterator[Frame]:
    for frame in (journal.keyframe(), *map(wire.decode, journal.frames)):
        if frame.fresh or frame.number <= last:
            frame.commands = [
                each._replace(fields=NOTHING_DRAWN) if each.name == "custom" and frame.number > last_custom else each
                for each in frame.commands
                if each.name not in wire.SETTINGS_COMMANDS
            ]
            yield frame


def _play(frames: Iterator[Frame], options: dict[str, Any]) -> dict[int, NDArray[np.uint8]]:
    with contextlib.closing(RemoteRenderer(options, True, None)) as remote:
        remote.host.patience = _PATIENCE
        sender, everything = Sender(remote, skip_frames=True, queues=True), list(frames)
        for number, frame in enumerate(everything, 1):
            sender.offer(dataclasses.replace(frame, number=number, snapshot=number == len(everything)))
            sender.flush()
        while remote.snapshot is None:
            sender.pump(None)
        return {image_id: unpacked(picture) for image_id, picture in remote.snapshot.pictures.items()}
