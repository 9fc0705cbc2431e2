"""A map's tilesets, whether embedded or in files of their own."""

from pathlib import Path

from logic_proc.base import files
from logic_proc.base.geometry import Vec2
from logic_proc.maps.grids import Grid, Isometric, Orthogonal
from logic_proc.maps.tiled.documents import read_document
from logic_proc.maps.tiled.elements import Element
from logic_proc.maps.tiled.images import ImageFile, Images, MissingImage
from logic_proc.maps.tiled.object_reader import ALIGNMENTS, ObjectReader
from logic_proc.maps.tiled.properties import is_set, is_solid, properties_of
from logic_proc.maps.tiled.templates import Templates
from logic_proc.maps.tilesets import ID_MASK, SheetLayout, Tile, Tiles, Tileset
from logic_proc.resources.texture import Texture
from shm.protocol.errors import AssetNotFoundError


class TilesetReader:
    def __init__(self, images: Images) -> None:
        self.tiles = Tiles()
        self.objects = ObjectReader(self.tiles, Templates(self._first_id_of))
        self._images = images
        self.first_ids: dict[Path, int] = {}

    def add(self, reference: Element) -> None:
        first_id = reference.integer("firstgid")
        if not 0 < first_id <= ID_MASK or any(first_id == other.first_id for other in self.tiles.tilesets):
            raise ValueError(f"a tileset cannot start at id {first_id}")
        if "source" in reference.attributes:
            self._add_file(reference.path("source").resolve(), first_id)
        else:
            self._add(reference, first_id)

    def _first_id_of(self, reference: Element) -> int:
        """A template may use a tileset that the map does not list."""
        file = reference.path("source").resolve()
        if file not in self.first_ids:
            ends = (each.first_id + (each.indices[-1] if each.indices else 0) for each in self.tiles.tilesets)
            self._add_file(file, max(ends, default=0) + 1)
        return self.first_ids[file]

    def _add_file(self, file: Path, first_id: int) -> None:
        self.first_ids[file] = first_id
        with files.loading(file):
            self._add(read_document(file, "tileset"), first_id)

    def _add(self, element: Element, first_id: int) -> None:
        size = element.integer("tilewidth"), element.integer("tileheight")
        described = {tile.integer("id"): tile for tile in element.find_all("tile")}
        own_pictures = {
            index: (image, _source_rect(tile, image))
            for index, tile in described.items()
            if (image := self._images.of(tile))
        }
        if sheet := self._images.of(element):
            layout = SheetLayout(sheet.size, size, element.integer("margin", 0), element.integer("spacing", 0))
            indices = layout.indices
            if isinstance(sheet, MissingImage) and not (indices := indices or range(element.integer("tilecount", 0))):
                raise AssetNotFoundError(sheet.message)  # nothing tells which ids are its own

        def picture(index: int) -> Texture:
            if sheet and index not in own_pictures:
                return sheet.texture.region(*layout.rect(index))
            image, rect = own_pictures[index]
            return image.texture.region(*rect)

        alignment = element.choice("objectalignment", "unspecified", *ALIGNMENTS)
        offset = element.find("tileoffset")
        tileset = Tileset(
            element.text("name", ""),
            first_id,
            indices if sheet else sorted(own_pictures),
            {rect[2:] for image, rect in own_pictures.values() if isinstance(image, ImageFile)}
            | ({size} if sheet else set()),
            picture,
            self.tiles.clock,
            properties_of(element),
            Vec2(offset.number("x", 0), -offset.number("y", 0)) if offset else Vec2(0, 0),
            None if alignment == "unspecified" else alignment,
            fills_cell=element.text("tilerendersize", "tile") == "grid",
            keeps_aspect=element.text("fillmode", "stretch") == "preserve-aspect-fit",
        )
        self.tiles.add(tileset)
        isometric = _isometric_cell(element.find("grid"))
        for index, tile in described.items():
            tile_size = own_pictures[index][1][2:] if index in own_pictures else size
            tileset.tiles[index] = self._tile(tile, tileset, isometric or Orthogonal(range(1), range(1), tile_size))

    def _tile(self, element: Element, tileset: Tileset, cell: Grid) -> Tile:
        """`cell` is the map of one cell on which Tiled has a tile's collision shapes drawn."""
        index, properties = element.integer("id"), properties_of(element)
        groups = element.find_all("objectgroup")
        shapes = [self.objects.read(shape, cell) for group in groups for shape in group.find_all("object")]
        frames = [frame for animation in element.find_all("animation") for frame in animation.find_all("frame")]
        animation = [(frame.integer("tileid"), frame.integer("duration")) for frame in frames]
        if not all(tileset.has(shown) for shown, _ in animation):
            raise ValueError(f"tile {index} of {tileset.name!r} has a frame that is not in the tileset")
        solid, one_way = is_solid(properties, bool(shapes)), is_set(properties, "one_way")
        return Tile(tileset, index, element.text("type", ""), properties, shapes, solid, animation, one_way)


def _source_rect(tile: Element, image: ImageFile | MissingImage) -> tuple[int, int, int, int]:
    width, height = tile.integer("width", 0) or image.size[0], tile.integer("height", 0) or image.size[1]
    return tile.integer("x", 0), tile.integer("y", 0), width, height


def _isometric_cell(grid: Element | None) -> Grid | None:
    if grid is None or grid.text("orientation", "orthogonal") != "isometric":
        return None
    return Isometric(range(1), range(1), (grid.integer("width"), grid.integer("height")), 1)
