"""The kinds of tile that a map can hold. Tiles and their regions are made when they are first wanted."""

import bisect
import functools
import math
import operator
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

from logic_proc.base.geometry import Vec2
from logic_proc.maps.animated_tiles import AnimatedTile
from logic_proc.resources.texture import Texture

if TYPE_CHECKING:
    from logic_proc.maps.objects import MapObject

ID_MASK = (1 << 28) - 1


class Solidity:
    version = 0
    """Rises when a tile or a layer changes what it blocks, or a layer gets a kind of tile that is new to it."""


solidity = Solidity()


@dataclass(eq=False, repr=False)
class Tile:
    """One kind of tile. A cell holds its `id`, plus any of the flags below."""

    FLIP_X: ClassVar[int] = 1 << 31
    FLIP_Y: ClassVar[int] = 1 << 30
    FLIP_DIAGONAL: ClassVar[int] = 1 << 29
    # On hexagonal maps, in place of FLIP_DIAGONAL.
    TURN_60: ClassVar[int] = 1 << 29
    TURN_120: ClassVar[int] = 1 << 28

    tileset: "Tileset"
    index: int
    type: str = ""
    properties: dict[str, Any] = field(default_factory=dict)
    shapes: Sequence["MapObject"] = ()
    solid: bool = False
    animation: Sequence[tuple[int, int]] = ()  # indices in the tileset, and milliseconds
    one_way: bool = False

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("solid", "one_way", "shapes") and name in vars(self):
            solidity.version += 1
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"<Tile {self.id}: number {self.index} of {self.tileset.name!r}>"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    @property
    def id(self) -> int:
        return self.tileset.first_id + self.index

    @property
    def texture(self) -> Texture:
        """Its picture. That of an animated tile plays wherever it is used, while the map is running."""
        return self._texture

    @functools.cached_property
    def _texture(self) -> Texture:
        still = self.tileset.picture(self.index)
        if not self.animation:
            return still
        indices, durations = zip(*self.animation, strict=True)
        frames = {index: self.tileset.picture(index) for index in indices}
        return self.tileset.clock.play(AnimatedTile([frames[index] for index in indices], durations, still.size))


class Clock:
    """The time of a map's animations, in milliseconds."""

    def __init__(self) -> None:
        self.time, self._next_change = 0.0, math.inf
        self._animated_tiles: list[AnimatedTile] = []

    def play(self, animated_tile: AnimatedTile) -> AnimatedTile:
        self._animated_tiles.append(animated_tile)
        self._next_change = min(self._next_change, animated_tile.show(self.time))
        return animated_tile

    def reach(self, time: float) -> None:
        """Never goes back: copies of a map share their clock, and each of them winds it."""
        self.time = max(self.time, round(time, 6))
        if self.time >= self._next_change:
            self._next_change = min(animated_tile.show(self.time) for animated_tile in self._animated_tiles)


@dataclass(eq=False, repr=False)
class Tileset:
    name: str
    first_id: int
    indices: Sequence[int]  # in rising order
    sizes: Collection[tuple[float, float]]  # each size that its tiles come in
    picture: Callable[[int], Texture]
    clock: Clock
    properties: dict[str, Any] = field(default_factory=dict)
    offset: Vec2 = Vec2(0, 0)  # noqa: RUF009
    alignment: str | None = None  # of its tile objects
    fills_cell: bool = False
    keeps_aspect: bool = False
    tiles: dict[int, Tile] = field(default_factory=dict)  # those described or asked for so far

    def has(self, index: int) -> bool:
        at = bisect.bisect_left(self.indices, index)
        return at < len(self.indices) and self.indices[at] == index


class SheetLayout:
    """Tiles of one size on one image, in rows from the top left."""

    def __init__(self, image_size: Sequence[float], tile_size: tuple[int, int], margin: int, spacing: int) -> None:
        if min(tile_size) < 1 or min(margin, spacing) < 0:
            raise ValueError(f"tiles cannot have size {tile_size}, margin {margin} and spacing {spacing}")
        self._size, self._margin = tile_size, margin
        self._step = tile_size[0] + spacing, tile_size[1] + spacing
        self._columns, rows = (max(0, int(image_size[at] - margin + spacing) // self._step[at]) for at in (0, 1))
        self.indices = range(self._columns * rows)

    def rect(self, index: int) -> tuple[int, int, int, int]:
        row, column = divmod(index, self._columns)
        return self._margin + column * self._step[0], self._margin + row * self._step[1], *self._size


class Tiles(Mapping[int, Tile]):
    """Every kind of tile of a map, by id. Flags in an id are ignored."""

    def __init__(self) -> None:
        self.clock = Clock()
        self.tilesets: list[Tileset] = []
        self._found: dict[int, Tile] = {}

    def add(self, tileset: Tileset) -> None:
        bisect.insort(self.tilesets, tileset, key=operator.attrgetter("first_id"))

    def __getitem__(self, tile_id: int) -> Tile:
        tile_id = operator.index(tile_id) & ID_MASK
        if tile_id not in self._found:
            at = bisect.bisect_right(self.tilesets, tile_id, key=operator.attrgetter("first_id")) - 1
            if at < 0 or not (tileset := self.tilesets[at]).has(index := tile_id - tileset.first_id):
                raise KeyError(tile_id)
            self._found[tile_id] = tileset.tiles.setdefault(index, Tile(tileset, index))
        return self._found[tile_id]

    def require(self, tile_id: int) -> Tile:
        if tile_id not in self:
            raise ValueError(f"no tileset has a tile with id {tile_id & ID_MASK}")
        return self[tile_id]

    def __iter__(self) -> Iterator[int]:
        return (tileset.first_id + index for tileset in self.tilesets for index in tileset.indices)

    def __len__(self) -> int:
        return sum(len(tileset.indices) for tileset in self.tilesets)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self
