"""Tiled's JSON files (.tmj, .tsj, .tj and .world) as elements. Keys that TMX has as child elements become children."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from logic_proc.maps.tiled.elements import LAYER_KINDS, Element

_Record = dict[str, Any]


def to_element(record: _Record, file: Path, kind: str) -> Element:
    """Takes `record` apart: the keys that are left in it are the element's attributes."""
    if not isinstance(record, dict):
        raise ValueError(f"expected a JSON object for the {kind}, not {record!r:.40}")
    children = _properties(record, file) if "properties" in record else []
    if kind in _CHILDREN:
        children += _CHILDREN[kind](record, file)
    return Element(kind, file, record, children)


def _listed(record: _Record, file: Path, key: str, kind: str) -> list[Element]:
    return [to_element(each, file, kind) for each in record.pop(key, None) or ()]


def _nested(record: _Record, file: Path, *kinds: str) -> list[Element]:
    return [to_element(record.pop(kind), file, kind) for kind in kinds if record.get(kind)]


def _properties(record: _Record, file: Path) -> list[Element]:
    if isinstance(by_name := record["properties"], dict):  # before Tiled 1.2
        types = record.pop("propertytypes", {})
        record["properties"] = [{"name": name, "value": by_name[name], "type": types.get(name)} for name in by_name]
    return _listed(record, file, "properties", "property")


def _list_items(record: _Record, file: Path) -> list[Element]:
    return _listed(record, file, "value", "item") if record.get("type") == "list" else []


def _image(record: _Record, file: Path) -> Iterator[Element]:
    if source := record.pop("image", None):
        size = {side: record.pop(f"image{side}", 0) for side in ("width", "height")}
        yield Element("image", file, {"source": source, "trans": record.pop("transparentcolor", ""), **size})


def _layers(record: _Record, file: Path) -> Iterator[Element]:
    for layer in record.pop("layers", None) or ():
        kind = "layer" if layer["type"] == "tilelayer" else layer["type"]
        if kind not in LAYER_KINDS:
            raise ValueError(f"layer {layer.get('name', '')!r} is of the unknown kind {kind!r}")
        yield to_element(layer, file, kind)


def _tile_data(record: _Record, file: Path) -> Iterator[Element]:
    coding: _Record = {key: record.pop(key) for key in ("encoding", "compression") if key in record}
    if "data" in record and "startx" in record:  # an infinite map's layer in one piece
        area = {
            "x": record["startx"],
            "y": record.get("starty", 0),
            "width": record["width"],
            "height": record["height"],
        }
        record["chunks"] = [area | {"data": record.pop("data")}]
    if "chunks" not in record:
        yield Element("data", file, coding, content=record.pop("data"))
    elif chunks := record.pop("chunks"):
        yield Element("data", file, coding, [Element("chunk", file, each, content=each.pop("data")) for each in chunks])


def _object_shape(record: _Record, file: Path) -> Iterator[Element]:
    for kind in ("ellipse", "capsule", "point"):
        if record.pop(kind, False):
            yield Element(kind, file, {})
    for kind in ("polygon", "polyline"):
        if points := record.pop(kind, None):
            yield Element(kind, file, {}, content=[(point["x"], point["y"]) for point in points])
    if text := record.pop("text", None):
        yield Element("text", file, text, content=text.pop("text", None) or "")


def _tileset_children(record: _Record, file: Path) -> list[Element]:
    if isinstance(record.get("tiles"), dict) or "tileproperties" in record:  # before Tiled 1.2, both were kept by id
        tiles, properties = record.get("tiles") or {}, record.pop("tileproperties", {})
        types = record.pop("tilepropertytypes", {})
        record["tiles"] = [
            {**tiles.get(key, {}), "id": key, "properties": properties.get(key), "propertytypes": types.get(key, {})}
            for key in tiles | properties
        ]
    return [
        *_image(record, file),
        *_nested(record, file, "tileoffset", "grid"),
        *_listed(record, file, "tiles", "tile"),
    ]


def _tile_children(record: _Record, file: Path) -> Iterator[Element]:
    yield from _image(record, file)
    yield from _nested(record, file, "objectgroup")
    if frames := _listed(record, file, "animation", "frame"):
        yield Element("animation", file, {}, frames)


_CHILDREN: dict[str, Callable[[_Record, Path], Iterable[Element]]] = {
    "world": lambda record, file: (
        _listed(record, file, "maps", "member") + _listed(record, file, "patterns", "pattern")
    ),
    "map": lambda record, file: [*_listed(record, file, "tilesets", "tileset"), *_layers(record, file)],
    "template": lambda record, file: _nested(record, file, "tileset", "object"),
    "tileset": _tileset_children,
    "tile": _tile_children,
    "group": _layers,
    "layer": _tile_data,
    "imagelayer": _image,
    "objectgroup": lambda record, file: _listed(record, file, "objects", "object"),
    "object": _object_shape,
    "property": _list_items,
    "item": _list_items,
}
