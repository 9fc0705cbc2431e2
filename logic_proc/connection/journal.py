"""What uncleared targets have accumulated is the one thing that logic cannot send again. This keeps it.

A journal is a keyframe, the targets' pixels as of that frame, and the frames since. Now and then the renderer is
asked for newer pixels, and once they have come, all that went before them is dropped.
"""

import weakref
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic_proc.connection.remote import Snapshot
from logic_proc.resources.image import Image
from logic_proc.store.process import process, registry
from shm.protocol.wire import EncodedFrame, Frame

# Past either, a snapshot is asked for.
MOST_FRAMES = 512
MOST_BYTES = 64 << 20


class _Keyframe(NamedTuple):
    frame: Frame
    pictures: dict[int, bytearray]  # by image id, compressed


class Journal:
    def __init__(self) -> None:
        self.is_left_behind = False  # the next changes to the store do not follow on from its last frame
        self.clear()

    def clear(self) -> None:
        self._start: _Keyframe | None = None
        self._awaiting: tuple[Frame, int] | None = None  # a keyframe without its pixels, and the frames that it covers
        self.frames: list[memoryview] = []
        self.frame_drawn = 0  # the last that a renderer is known to have survived
        self._bytes = 0

    @property
    def is_empty(self) -> bool:
        return self._start is None

    def wants_keyframe(self, paints: bool) -> bool:
        if self._start is None:
            return paints
        return self._awaiting is None and (len(self.frames) >= MOST_FRAMES or self._bytes >= MOST_BYTES)

    def add(self, frame: Frame, keyframe: Frame | None = None) -> None:
        """`keyframe` is the whole scene as `frame` leaves it."""
        if not frame.paints:
            if self._start is not None:
                self.clear()
        elif self._start is None:
            self._start = None if keyframe is None else _Keyframe(keyframe, {})
        else:
            self.frames.append(EncodedFrame(frame).to_bytes())
            self._bytes += len(self.frames[-1])
            if keyframe is not None:
                self._awaiting = keyframe, len(self.frames)

    def advance_to(self, snapshot: Snapshot) -> None:
        if self._awaiting is not None and self._awaiting[0].number == snapshot.frame:
            (keyframe, covered), self._awaiting = self._awaiting, None
            self._start = _Keyframe(keyframe, snapshot.pictures)
            del self.frames[:covered]
            self._bytes = sum(map(len, self.frames))

    def keyframe(self) -> Frame:
        """With the targets' pixels in it."""
        assert self._start is not None
        frame, pictures = self._start
        commands = [
            each._replace(blob=unpacked(pictures[each.resource])) if each.resource in pictures else each
            for each in frame.commands
        ]
        return Frame(frame.number, frame.node_slots, frame.elements, frame.root, True, commands, frame.rows, True)

    def leave_to_targets(self) -> None:
        """It lives for as long as one of them does, so that the next Director can restore them."""
        if self._start is not None:
            mine = {each.resource for each in self._start.frame.commands} if self.is_left_behind else None
            for resource in registry.living():
                if isinstance(resource, Image) and id(resource.target) in process.uncleared_targets:
                    _left.update({resource: self} if mine is None or resource.t2d_id in mine else {})


_left: weakref.WeakKeyDictionary[Image, Journal] = weakref.WeakKeyDictionary()


def inherited() -> Journal:
    """One that a closed Director left, which no other then gets."""
    journal = next(iter(_left.values()), None) or Journal()
    for image in [image for image, each in _left.items() if each is journal]:
        del _left[image]
    return journal


def unpacked(picture: bytearray) -> NDArray[np.uint8]:
    import zstandard

    return np.frombuffer(zstandard.decompress(picture), np.uint8)
