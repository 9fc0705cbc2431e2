"""Where a map's cells lie, in each of Tiled's four orientations.

Tiled measures y down from the top, and so do the private methods here. It draws *line* after line of cells
across the screen, and a cell's *place* counts along its line. Cell numbers may be ints or arrays of them.
"""

import math
from typing import Any

from logic_proc.base.geometry import Rect, Vec2

Cell = tuple[int, int]


class Grid:
    orientation: str
    turns_by_sixths = False
    default_alignment = "bottomleft"
    pitch: float  # pixels from one place to the next
    wobble = 0.0  # how far every other line is shifted
    _flat: tuple[float, float]  # the lengths of a cell's level and upright sides

    def __init__(self, columns: range, rows: range, tile_size: tuple[int, int]) -> None:
        self.columns, self.rows, self.tile_size = columns, rows, tile_size
        self._left, top, width, height = self._bounds()
        self._bottom, self.size = top + height, Vec2(width, height)

    def _bounds(self) -> tuple[int, int, int, int]:
        columns, rows = ((*numbers[:2], *numbers[-2:]) for numbers in (self.columns, self.rows))
        xs, ys = zip(*(self._top_left(column, row) for column in columns for row in rows), strict=True)
        return min(xs), min(ys), max(xs) - min(xs) + self.tile_size[0], max(ys) - min(ys) + self.tile_size[1]

    def _top_left(self, column: Any, row: Any) -> tuple[Any, Any]:
        raise NotImplementedError

    def _cell_at(self, x: float, y: float) -> Cell:
        raise NotImplementedError

    def to_order(self, column: Any, row: Any) -> tuple[Any, Any]:
        """A cell's line and place."""
        raise NotImplementedError

    def from_order(self, line: Any, place: Any) -> tuple[Any, Any]:
        raise NotImplementedError

    def project(self, x: float, y: float) -> tuple[float, float]:
        """From the units in which Tiled saves objects to its pixels."""
        return x, y

    def from_tiled(self, x: Any, y: Any) -> tuple[Any, Any]:
        return x - self._left, self._bottom - y

    def bottom_left(self, column: Any, row: Any) -> tuple[Any, Any]:
        x, y = self._top_left(column, row)
        return self.from_tiled(x, y + self.tile_size[1])

    def box(self, column: int, row: int) -> Rect:
        return Rect(*self.bottom_left(column, row), *self.tile_size)

    def cell_at(self, x: float, y: float) -> Cell:
        """May lie outside the map. Like a rectangle, a cell has its left and bottom edges."""
        return self._cell_at(x + self._left, self._bottom - y)

    def holds(self, column: int, row: int) -> bool:
        return column in self.columns and row in self.rows

    def held_cell_at(self, x: float, y: float) -> Cell | None:
        cell = self.cell_at(x, y) if math.isfinite(x + y) else None
        return cell if cell is not None and self.holds(*cell) else None

    def around(self, rect: Rect) -> tuple[range, range]:
        """Columns and rows of the map that take in every cell that `rect` overlaps."""
        width, height = self.size
        corners = [self.cell_at(min(max(x, 0), width), min(max(y, 0), height)) for x, y in rect.corners]
        columns, rows = (
            range(max(min(found) - 1, known.start), max(min(max(found) + 2, known.stop), known.start))
            for found, known in zip(zip(*corners, strict=True), (self.columns, self.rows), strict=True)
        )
        return columns, rows

    def overlaps(self, column: int, row: int, rect: Rect) -> bool:
        """Whether `rect` reaches into the cell's own outline; touching is not enough."""
        (width, height), (level, upright), (x, y) = self.tile_size, self._flat, self.box(column, row).center
        across, up = 2 * max(rect.left - x, x - rect.right, 0), 2 * max(rect.bottom - y, y - rect.top, 0)
        if across >= width or up >= height:
            return False
        if across <= level or up <= upright:
            return True
        return (across - level) / (width - level) + (up - upright) / (height - upright) < 1


class Orthogonal(Grid):
    orientation = "orthogonal"

    def __init__(self, columns: range, rows: range, tile_size: tuple[int, int], order: str = "right-down") -> None:
        self._rightward, self._downward = 1 if "right" in order else -1, 1 if "down" in order else -1
        self.pitch, self._flat = tile_size[0], tile_size
        super().__init__(columns, rows, tile_size)

    def _top_left(self, column: Any, row: Any) -> tuple[Any, Any]:
        return column * self.tile_size[0], row * self.tile_size[1]

    def _cell_at(self, x: float, y: float) -> Cell:
        return math.floor(x / self.tile_size[0]), math.ceil(y / self.tile_size[1]) - 1

    def to_order(self, column: Any, row: Any) -> tuple[Any, Any]:
        return row * self._downward, column * self._rightward

    def from_order(self, line: Any, place: Any) -> tuple[Any, Any]:
        return place * self._rightward, line * self._downward


class Isometric(Grid):
    orientation = "isometric"
    default_alignment = "bottom"

    def __init__(self, columns: range, rows: range, tile_size: tuple[int, int], stated_rows: int) -> None:
        self._apex = stated_rows * tile_size[0] // 2  # the x of the top corner of cell (0, 0)
        self.pitch, self.wobble, self._flat = tile_size[0], (tile_size[0] + 1) // 2, (0, 0)
        super().__init__(columns, rows, tile_size)

    def _top_left(self, column: Any, row: Any) -> tuple[Any, Any]:
        width, height = self.tile_size
        # Cells of odd sizes are rounded as Tiled rounds them.
        return self._apex + (column - row) * width // 2 - width // 2, (column + row) * height // 2 + height % 2

    def _bounds(self) -> tuple[int, int, int, int]:
        (width, height), side = self.tile_size, len(self.columns) + len(self.rows)
        left, _ = self._top_left(self.columns[0], self.rows[-1])
        return left, (self.columns[0] + self.rows[0]) * height // 2, side * width // 2, side * height // 2

    def _cell_at(self, x: float, y: float) -> Cell:
        across, down = (x - self._apex) / self.tile_size[0], (y - self.tile_size[1] % 2) / self.tile_size[1]
        return math.floor(down + across), math.floor(down - across)

    def to_order(self, column: Any, row: Any) -> tuple[Any, Any]:
        return column + row, (column - row) >> 1

    def from_order(self, line: Any, place: Any) -> tuple[Any, Any]:
        column = place + ((line + 1) >> 1)
        return column, line - column

    def project(self, x: float, y: float) -> tuple[float, float]:
        width, height = self.tile_size
        return self._apex + (x - y) * width / (2 * height), (x + y) / 2


class Staggered(Grid):
    """Hexagons with sides of length `side`, or diamonds if it is None. Every other row or column is shifted."""

    def __init__(
        self, columns: range, rows: range, tile_size: tuple[int, int], side: int | None, axis: str, index: str
    ) -> None:
        self.orientation, self.turns_by_sixths = "staggered" if side is None else "hexagonal", side is not None
        self._shifts_columns, self._is_even = axis == "x", int(index == "even")
        side = side or 0
        # Tiled rounds a cell down to where its halves and its slopes are whole pixels.
        breadth, length = self._swapped(*tile_size)
        self._half, self._slope = breadth // 2, (length - side) // 2
        self._step = self._slope + side
        if min(self._half, self._step) < 1 or min(self._slope, side) < 0:
            raise ValueError(f"{self.orientation} cells of {tile_size[0]}x{tile_size[1]} cannot have sides of {side}")
        self._flat = self._swapped(0, side)
        self.wobble = self._step if self._shifts_columns else self._half
        self.pitch = 2 * self.wobble
        super().__init__(columns, rows, self._swapped(2 * self._half, self._step + self._slope))

    def _swapped(self, first: Any, second: Any) -> tuple[Any, Any]:
        """The formulas are for shifted rows; shifted columns are their mirror image."""
        return (second, first) if self._shifts_columns else (first, second)

    def _is_shifted(self, number: Any) -> Any:
        return (number & 1) ^ self._is_even

    def _top_left(self, column: Any, row: Any) -> tuple[Any, Any]:
        column, row = self._swapped(column, row)
        return self._swapped((2 * column + self._is_shifted(row)) * self._half, row * self._step)

    def _cell_at(self, x: float, y: float) -> Cell:
        x, y = self._swapped(x, y)
        row = math.floor(y / self._step)
        from_middle = abs((x / self._half - self._is_shifted(row)) % 2 - 1)
        row -= y - row * self._step < self._slope * from_middle
        return self._swapped(math.floor((x / self._half - self._is_shifted(row)) / 2), row)

    def to_order(self, column: Any, row: Any) -> tuple[Any, Any]:
        return (2 * row + self._is_shifted(column), column >> 1) if self._shifts_columns else (row, column)

    def from_order(self, line: Any, place: Any) -> tuple[Any, Any]:
        return (2 * place + self._is_shifted(line), line >> 1) if self._shifts_columns else (place, line)
