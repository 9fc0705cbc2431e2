"""What an artist placed on an object layer, or drew as a tile's collision shape."""

from dataclasses import dataclass, field
from typing import Any

from logic_proc.base.geometry import Rect, Vec2, rect_around
from logic_proc.maps.tilesets import Tile


@dataclass(eq=False)
class MapObject:
    """In the map's space, y up, as the file had it: moving its layer or its node changes nothing here."""

    id: int
    name: str
    type: str
    shape: str
    """One of "rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "text" and "tile"."""
    position: Vec2
    """The bottom left corner of a box, a tile's alignment point, or what a polygon was drawn from."""
    size: Vec2
    rotation: float
    visible: bool
    points: tuple[Vec2, ...] = field(repr=False)
    """Its outline, rotation included: the corners of a box, anticlockwise from its bottom left."""
    properties: dict[str, Any] = field(repr=False)
    text: str | None = field(default=None, repr=False)
    tile: Tile | None = field(default=None, repr=False)
    node: Any = field(default=None, repr=False)
    """The Sprite that shows a tile object, or the Label of a text; None for the rest, without `show_shapes`."""

    @property
    def rect(self) -> Rect:
        """The upright box around its outline."""
        return rect_around(self.points) or Rect(*self.position, 0, 0)
