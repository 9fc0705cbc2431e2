"""Packs rectangles into square layers, on shelves of similar height, and takes them back."""

import bisect
from dataclasses import dataclass
from typing import NamedTuple


class _Line:
    """The free stretches of a line, in order."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._free = [(0, length)]

    @property
    def is_empty(self) -> bool:
        return self._free == [(0, self._length)]

    def take(self, size: int) -> int | None:
        for at, (start, end) in enumerate(self._free):
            if end - start >= size:
                self._free[at : at + 1] = [(start + size, end)] if end - start > size else []
                return start
        return None

    def give_back(self, start: int, end: int) -> None:
        low = high = bisect.bisect(self._free, (start, end))
        if low and self._free[low - 1][1] == start:
            low -= 1
            start = self._free[low][0]
        if high < len(self._free) and self._free[high][0] == end:
            end = self._free[high][1]
            high += 1
        self._free[low:high] = [(start, end)]


@dataclass(eq=False)
class _Shelf:
    layer: int
    y: int
    height: int
    line: _Line


class Spot(NamedTuple):
    layer: int
    x: int
    y: int
    width: int
    shelf: _Shelf


class ShelfPacker:
    def __init__(self, side: int, most_layers: int) -> None:
        self._side = side
        self._layers = [_Line(side) for _ in range(most_layers)]
        self._by_height: dict[int, list[_Shelf]] = {}

    @property
    def is_empty(self) -> bool:
        return not any(self._by_height.values())

    def take(self, width: int, height: int) -> Spot | None:
        step = 1 << max(3, height.bit_length() - 3)
        height = -(-height // step) * step
        shelves = self._by_height.setdefault(height, [])
        for shelf in reversed(shelves):
            if (x := shelf.line.take(width)) is not None:
                return Spot(shelf.layer, x, shelf.y, width, shelf)
        for layer, line in enumerate(self._layers):
            if (y := line.take(height)) is not None:
                shelves.append(_Shelf(layer, y, height, _Line(self._side)))
                return self.take(width, height)
        return None

    def give_back(self, spot: Spot) -> None:
        shelf = spot.shelf
        shelf.line.give_back(spot.x, spot.x + spot.width)
        if shelf.line.is_empty:
            self._by_height[shelf.height].remove(shelf)
            self._layers[shelf.layer].give_back(shelf.y, shelf.y + shelf.height)
