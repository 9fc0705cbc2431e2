"""Surfaces that groups borrow for the length of a draw, each about the size of what it must hold.

Small ones are cells of one sheet, so that many groups can be drawn with no change of framebuffer.
"""

import copy
from collections import defaultdict

from render_proc.backends.gl.surface import DEEP, Storage, Surface
from render_proc.pipeline.memory_limit import MemoryLimit
from render_proc.pipeline.viewport import Pixels

_LEAST_SIDE = 64
_SHEET_SIDE, _LARGEST_CELL = 512, 128
_Kind = tuple[tuple[int, int], Storage]


def _rounded_up(side: int) -> int:
    """To a power of two, so that groups share surfaces, and one that moves or grows seldom needs another."""
    return _LEAST_SIDE if side <= _LEAST_SIDE else 1 << (side - 1).bit_length()


class SurfacePool:
    def __init__(self, memory: MemoryLimit) -> None:
        self._memory = memory
        self._spare: defaultdict[_Kind, list[Surface]] = defaultdict(list)
        self._idle_frames: dict[_Kind, int] = {}
        self._sheet: Surface | None = None
        self._cells: set[Surface] = set()
        self._open_cell: Surface | None = None  # one at a time, or a draw might read the texture that it writes
        self._row_left = self._row_bottom = self._row_top = 0

    def borrow(self, like: Surface, box: Pixels) -> Surface:
        """One with the coordinates of `like`. If `box` is all of that, it stores exactly that."""
        (left, bottom, right, top), (width, height) = box, like.size
        part = None if box == (0, 0, width, height) else box
        if part and max(right - left, top - bottom) <= _LARGEST_CELL and self._has_a_cell_for(like):
            surface = self._cell(like.storage, box)
        else:
            stored = min(_rounded_up(right - left), width), min(_rounded_up(top - bottom), height)
            surface = self._take((stored, like.storage))
            surface.origin = min(left, width - stored[0]), min(bottom, height - stored[1])
        surface.size, surface.part = like.size, part
        return surface

    def _has_a_cell_for(self, like: Surface) -> bool:
        if like.is_borrowed or self._open_cell or self.is_sheet_full:
            return False
        return self._sheet is None or self._sheet.storage is like.storage

    def _cell(self, storage: Storage, box: Pixels) -> Surface:
        left, bottom, right, top = box
        if self._sheet is None:
            self._sheet = self._take(((_SHEET_SIDE, _SHEET_SIDE), storage))
            self._sheet.bind()  # so that its cells share one framebuffer
        if self._row_left + right - left > _SHEET_SIDE:
            self._row_left, self._row_bottom = 0, self._row_top
        cell = self._open_cell = copy.copy(self._sheet)
        cell.origin = left - self._row_left, bottom - self._row_bottom
        self._row_left += right - left
        self._row_top = max(self._row_top, self._row_bottom + top - bottom)
        self._cells.add(cell)
        return cell

    @property
    def is_sheet_full(self) -> bool:
        """It is empty again once every cell has been given back."""
        return self._row_top + _LARGEST_CELL > _SHEET_SIDE

    def is_on_sheet(self, surface: Surface) -> bool:
        return surface in self._cells

    def close_cell(self) -> None:
        """The latest cell is finished, and will only be read, onto a surface that is not borrowed."""
        self._open_cell = None

    def borrow_for_filter(self, box: Pixels) -> Surface:
        """One for `fill_next` alone, whose box may lie anywhere."""
        left, bottom, right, top = box
        surface = self._take(((_rounded_up(right - left), _rounded_up(top - bottom)), DEEP))
        surface.origin = left, bottom
        return surface

    def _take(self, kind: _Kind) -> Surface:
        self._idle_frames[kind] = 0
        spare = self._spare[kind]
        surface = spare.pop() if spare else Surface(kind[0], self._memory, storage=kind[1])
        surface.is_borrowed = True
        return surface

    def give_back(self, surface: Surface) -> None:
        if surface not in self._cells:
            self._spare[surface.stored, surface.storage].append(surface)
            return
        self._cells.remove(surface)
        if surface is self._open_cell:
            self._open_cell = None
        if self._sheet and not self._cells:
            self.give_back(self._sheet)
            self._sheet, self._row_left, self._row_bottom, self._row_top = None, 0, 0, 0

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
