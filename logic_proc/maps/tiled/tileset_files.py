"""A map's tilesets, whether embedded or in files of their own, and the images behind them."""

import functools
from pathlib import Path

import numpy as np
import pytiled_parser

from logic_proc.base import arguments, files
from logic_proc.base.geometry import Vec2
from logic_proc.maps.grids import Grid, Isometric, Orthogonal
from logic_proc.maps.tiled.object_reader import ALIGNMENTS, ObjectReader
from logic_proc.maps.tiled.parts import Part
from logic_proc.maps.tilesets import ID_MASK, SheetLayout, Tile, Tiles, Tileset
from logic_proc.resources.texture import Filter, Texture
from shm.assets import image_files


class ImageFile:
    """Checked at once, but sent to the renderer only when some of it is used."""

    def __init__(self, path: Path, key: pytiled_parser.Color | None, filter: Filter) -> None:
        self._path, self._key, self._filter = str(path.resolve()), key, filter
        self.size = image_files.read_size(self._path)

    @functools.cached_property
    def texture(self) -> Texture:
        if self._key is None:
            return Texture.load(self._path, filter=self._filter)
        pixels = np.array(image_files.decode(self._path))
        whole_pixels = pixels.view(np.uint32)
        whole_pixels[whole_pixels == np.frombuffer(bytes(self._key), np.uint32)] = 0
        return Texture.from_array(pixels, filter=self._filter)


class TilesetReader:
    def __init__(self, filter: Filter) -> None:
        self.tiles = Tiles()
        self.objects = ObjectReader(self.tiles, self._first_id_of)
        self.image = functools.cache(functools.partial(ImageFile, filter=filter))
        self._first_ids: dict[Path, int] = {}

    def add(self, reference: Part) -> None:
        first_id = reference.whole("firstgid")
        if not 0 < first_id <= ID_MASK or any(first_id == other.first_id for other in self.tiles.tilesets):
            raise ValueError(f"a tileset cannot start at id {first_id}")
        if "source" in reference.attributes:
            self._add_file(reference.neighbour(reference.attributes["source"]).resolve(), first_id)
        else:
            self._add(reference, first_id)

    def _first_id_of(self, reference: Part) -> int:
        """A template may use a tileset that the map does not list."""
        file = reference.neighbour(reference.attributes["source"]).resolve()
        if file not in self._first_ids:
            ends = (each.first_id + (each.indices[-1] if each.indices else 0) for each in self.tiles.tilesets)
            self._add_file(file, max(ends, default=0) + 1)
        return self._first_ids[file]

    def _add_file(self, file: Path, first_id: int) -> None:
        self._first_ids[file] = first_id
        with files.loading(file):
            self._add(Part.read(file, "tileset"), first_id)

    def _add(self, part: Part, first_id: int) -> None:
        parsed, size = part.as_tileset(), (part.whole("tilewidth"), part.whole("tileheight"))
        described = [(each, (parsed.tiles or {})[each.whole("id")]) for each in part.children("tile")]
        own_pictures = {}
        for each, tile in described:
            if named := each.image():
                image = self.image(*named)
                own_pictures[tile.id] = (
                    image,
                    (tile.x, tile.y, tile.width or image.size[0], tile.height or image.size[1]),
                )
        if named := part.image():
            sheet = self.image(*named)
            layout = SheetLayout(sheet.size, size, parsed.margin, parsed.spacing)

        def picture(index: int) -> Texture:
            image, rect = own_pictures.get(index) or (sheet, layout.rect(index))
            return image.texture.region(*rect)

        alignment = None if parsed.alignment == "unspecified" else parsed.alignment
        arguments.choice(alignment or "bottom", "objectalignment", list(ALIGNMENTS))
        offset = parsed.tile_offset or (0, 0)
        tileset = Tileset(
            parsed.name,
            first_id,
            layout.indices if named else sorted(own_pictures),
            {rect[2:] for _, rect in own_pictures.values()} | ({size} if named else set()),
            picture,
            self.tiles.clock,
            part.properties(),
            Vec2(offset[0], -offset[1]),
            alignment,
            fills_cell=parsed.tile_render_size == "grid",
            keeps_aspect=parsed.fill_mode == "preserve-aspect-fit",
        )
        self.tiles.add(tileset)
        for each, tile in described:
            tile_size = own_pictures[tile.id][1][2:] if tile.id in own_pictures else size
            tileset.tiles[tile.id] = self._tile(each, tile, tileset, _canvas(parsed.grid, tile_size))

    def _tile(self, part: Part, parsed: pytiled_parser.tileset.Tile, tileset: Tileset, canvas: Grid) -> Tile:
        groups, properties = part.children("objectgroup"), part.properties()
        shapes = [self.objects.read(shape, canvas) for group in groups for shape in group.children("object")]
        animation = [(frame.tile_id, frame.duration) for frame in parsed.animation or ()]
        if not all(tileset.has(index) for index, _ in animation):
            raise ValueError(f"tile {parsed.id} of {tileset.name!r} has a frame that is not in the tileset")
        solid = is_solid(properties, bool(shapes))
        return Tile(tileset, parsed.id, parsed.class_ or "", properties, shapes, solid, animation)


def _canvas(stated: pytiled_parser.tileset.Grid | None, tile_size: tuple[int, int]) -> Grid:
    """The map of one cell on which Tiled has a tile's collision shapes drawn."""
    if stated is not None and stated.orientation == "isometric":
        return Isometric(range(1), range(1), (stated.width, stated.height), 1)
    return Orthogonal(range(1), range(1), tile_size)


def is_solid(properties: dict[str, object], default: bool) -> bool:
    # Tiled's properties were all strings once.
    return properties.get("solid", default) in (True, "true")
