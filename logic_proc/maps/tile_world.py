"""TileWorld: several maps, side by side as a Tiled world has them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Self, Unpack

from logic_proc.base import arguments, files
from logic_proc.base.geometry import Point, Vec2
from logic_proc.maps.layers import MapPart
from logic_proc.maps.tile_map import TileMap
from logic_proc.nodes.node import NodeKeywords
from logic_proc.resources.texture import Filter, resolved_filter


class TileWorld(MapPart):
    """Made by `load`. Its origin is the bottom left of the box around its maps, which are its children."""

    def __init__(self, maps: Iterable[TileMap], **attributes: Unpack[NodeKeywords]) -> None:
        super().__init__(**attributes)
        self.maps = [self.add(each) for each in maps]
        """In the order of drawing. Each has its file's stem as its `name`."""

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        filter: Filter | None = None,
        show_shapes: bool = False,
        **attributes: Unpack[NodeKeywords],
    ) -> Self:
        """A .world file saved by Tiled, with all its maps."""
        from logic_proc.maps.tiled import world_file
        from logic_proc.maps.tiled.documents import read_document

        file, filter = Path(os.path.abspath(path)), resolved_filter(filter)
        with files.loading(file):
            members = world_file.members(read_document(file, "world"), filter, show_shapes)
        origin = Vec2(min(each.corner.x for each in members), min(each.corner.y for each in members))
        maps = (TileMap.t2d_of(each.content, name=each.file.stem, position=each.corner - origin) for each in members)
        return cls(maps, **attributes)

    def map_at(self, point: Point) -> TileMap | None:
        """The highest map that has a cell at a point of the world's own space."""
        x, y = arguments.pair(point, "point")
        for each in reversed(self.maps):
            if each.cell_at(each.t2d_local_transform().unapply(x, y)) is not None:
                return each
        return None
