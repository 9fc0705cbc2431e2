"""Surfaces that groups borrow for the length of a draw, each about the size of what it must hold."""

from collections import defaultdict

from render_proc.backends.gl.surface import DEEP, Storage, Surface
from render_proc.pipeline.memory_limit import MemoryLimit
from render_proc.pipeline.viewport import Pixels

_LEAST_SIDE = 64
_Kind = tuple[tuple[int, int], Storage]


def _rounded_up(side: int) -> int:
    """To a power of two, so that groups share surfaces, and one that moves or grows seldom needs another."""
    return _LEAST_SIDE if side <= _LEAST_SIDE else 1 << (side - 1).bit_length()


class SurfacePool:
    def __init__(self, memory: MemoryLimit) -> None:
        self._memory = memory
        self._spare: defaultdict[_Kind, list[Surface]] = defaultdict(list)
        self._idle_frames: dict[_Kind, int] = {}

    def borrow(self, like: Surface, box: Pixels) -> Surface:
        """One with the coordinates of `like`. If `box` is all of that, it stores exactly that."""
        (left, bottom, right, top), (width, height) = box, like.size
        stored = min(_rounded_up(right - left), width), min(_rounded_up(top - bottom), height)
        surface = self._take((stored, like.storage))
        surface.size, surface.origin = like.size, (min(left, width - stored[0]), min(bottom, height - stored[1]))
        return surface

    def borrow_for_filter(self, box: Pixels) -> Surface:
        """One for `fill_next` alone, whose box may lie anywhere."""
        left, bottom, right, top = box
        surface = self._take(((_rounded_up(right - left), _rounded_up(top - bottom)), DEEP))
        surface.origin = left, bottom
        return surface

    def _take(self, kind: _Kind) -> Surface:
        self._idle_frames[kind] = 0
        spare = self._spare[kind]
        return spare.pop() if spare else Surface(kind[0], self._memory, storage=kind[1])

    def give_back(self, surface: Surface) -> None:
        self._spare[surface.stored, surface.storage].append(surface)

    def age(self, patience: int = 8) -> None:
        """Call once a frame. Frees the kinds that nobody has asked for lately."""
        for kind, frames in list(self._idle_frames.items()):
            self._idle_frames[kind] += 1
            if frames >= patience:
                del self._idle_frames[kind]
                for surface in self._spare.pop(kind):
                    surface.close()

    def close(self) -> None:
        self.age(0)
