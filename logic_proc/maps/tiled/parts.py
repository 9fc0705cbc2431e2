"""Tiled's two formats behind one face: a Part is a map, layer, tileset, tile or object of either.

pytiled-parser reads the parts one at a time. It is not given whole files, as it would unpack tile data slowly
and without a limit, open other files by itself, and refuse what older versions of Tiled leave out.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self
from xml.etree import ElementTree

from pytiled_parser import Color, Layer, Tileset
from pytiled_parser.parsers.json import layer as json_layer
from pytiled_parser.parsers.json import tiled_object as json_object
from pytiled_parser.parsers.json import tileset as json_tileset
from pytiled_parser.parsers.tmx import layer as xml_layer
from pytiled_parser.parsers.tmx import tiled_object as xml_object
from pytiled_parser.parsers.tmx import tileset as xml_tileset
from pytiled_parser.tiled_object import TiledObject
from pytiled_parser.util import parse_color

from logic_proc.base import files

_LAYER_DEFAULTS = {"name": "", "opacity": 1, "visible": 1, "offsetx": 0, "offsety": 0}
_OBJECT_DEFAULTS = {"id": 0, "name": "", "x": 0, "y": 0, "width": 0, "height": 0, "rotation": 0, "visible": 1}
_TILESET_DEFAULTS = {"name": "", "tilecount": 0, "columns": 0, "margin": 0, "spacing": 0}
_NUMBERS = {"id", "gid", "x", "y", "width", "height", "rotation", "opacity", "offsetx", "offsety", "margin", "spacing"}
_LAYER_TAGS = ("layer", "objectgroup", "imagelayer", "group")
_BEFORE_TEXT = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"  # byte-order marks and blanks


def color(text: str | None) -> Color | None:
    return parse_color(text) if text else None


def _plain_number(text: str) -> float:
    """Scripts that write maps often leave a point in whole numbers."""
    number = float(text)
    return int(number) if number.is_integer() else number


_PROPERTY_TYPES: dict[str, Callable[[Any], Any]] = {
    "int": int,
    "object": int,
    "float": float,
    "bool": files.truth,
    "color": color,
}


class Part(ABC):
    def __init__(self, raw: Any, file: Path, kind: str, attributes: dict[str, Any]) -> None:
        self._raw, self.file, self.kind, self.attributes = raw, file, kind, attributes

    @staticmethod
    def read(file: Path, kind: str) -> "Part":
        """The map, tileset or template that is the whole of `file`."""
        data = files.read(file)
        is_xml = data.lstrip(_BEFORE_TEXT).startswith(b"<")
        try:
            raw: Any = ElementTree.fromstring(data) if is_xml else json.loads(data, parse_float=_plain_number)
        except (ElementTree.ParseError, ValueError) as error:
            raise ValueError(f"not a Tiled {kind}, or damaged: {error}") from None
        if not is_xml and not isinstance(raw, dict):
            raise ValueError(f"not a Tiled {kind}")
        part = XmlPart(raw, file) if is_xml else JsonPart(raw, file, raw.get("type", kind))
        if part.kind != kind:
            raise ValueError(f"not a Tiled {kind}, but a {part.kind!r}")
        return part

    def neighbour(self, name: str) -> Path:
        return files.beside(self.file, name)

    def whole(self, name: str, default: int | None = None) -> int:
        value = self.attributes[name] if default is None else self.attributes.get(name, default)
        try:
            return int(str(value))
        except ValueError:
            raise ValueError(f"the {name} of a {self.kind} is {value!r}, not a whole number") from None

    def properties(self) -> dict[str, Any]:
        """Read here because pytiled-parser drops those of a class, and fails on a colour that is not set."""
        return {each.attributes["name"]: each._value() for each in self.children("property")}

    def _value(self) -> Any:
        kind, value = self.attributes.get("type", "string"), self._stated_value()
        if kind == "file":
            return self.neighbour(value) if value else None
        try:
            return _PROPERTY_TYPES[kind](value) if kind in _PROPERTY_TYPES else value
        except ValueError:
            raise ValueError(f"the {kind} property {self.attributes['name']!r} cannot be {value!r}") from None

    @abstractmethod
    def _stated_value(self) -> Any: ...

    @abstractmethod
    def children(self, kind: str) -> list[Self]:
        """By the name of their XML element. "layer" stands for layers of every kind, in their order."""

    @abstractmethod
    def image(self) -> tuple[Path, Color | None] | None:
        """Its image file, and the colour in it that stands for transparent."""

    @abstractmethod
    def patches(self) -> list[tuple["Part", Any]]:
        """A tile layer's rectangles of cells, each with its text or list: itself, or its chunks."""

    @abstractmethod
    def coding(self) -> tuple[str, str]:
        """The encoding and the compression of a tile layer's text."""

    @abstractmethod
    def as_layer(self) -> Layer:
        """What layers of every kind have."""

    @abstractmethod
    def as_object(self) -> TiledObject:
        """Without its template and its properties."""

    @abstractmethod
    def as_tileset(self) -> Tileset:
        """Without images, properties and collision shapes."""


class XmlPart(Part):
    def __init__(self, raw: ElementTree.Element, file: Path) -> None:
        super().__init__(raw, file, raw.tag, raw.attrib)

    def children(self, kind: str) -> list[Self]:
        found = self._raw.iterfind({"layer": "*", "property": "properties/property"}.get(kind, kind))
        return [type(self)(each, self.file) for each in found if kind != "layer" or each.tag in _LAYER_TAGS]

    def _stated_value(self) -> Any:
        if self.attributes.get("type") == "list":
            return [item._value() for item in self.children("item")]
        is_class = self.attributes.get("type") == "class"
        return self.properties() if is_class else self.attributes.get("value", self._raw.text or "")

    def image(self) -> tuple[Path, Color | None] | None:
        image = self._raw.find("image")
        if image is not None and image.find("data") is not None:
            raise ValueError("images that are embedded in the file are not supported")
        if image is None or not image.get("source"):
            return None
        return files.image_beside(self.file, image.get("source")), color(image.get("trans"))

    def patches(self) -> list[tuple[Part, Any]]:
        return [
            (self if holder.kind == "data" else holder, holder._cells())
            for holder in self.children("data/chunk") or self.children("data")
        ]

    def _cells(self) -> Any:
        return [int(tile.get("gid", 0)) for tile in self._raw.iterfind("tile")] or self._raw.text or ""

    def coding(self) -> tuple[str, str]:
        data = self._raw.find("data")
        return data.get("encoding", "csv"), data.get("compression", "")

    def _with_only(self, tags: tuple[str, ...], defaults: dict[str, Any], tag: str = "") -> ElementTree.Element:
        element = ElementTree.Element(tag or self.kind, {**defaults, **self.attributes, "template": ""})
        element.extend(child for child in self._raw if child.tag in tags)
        return element

    def as_layer(self) -> Layer:
        return xml_layer.parse(self._with_only((), _LAYER_DEFAULTS, "group"), "utf-8")

    def as_object(self) -> TiledObject:
        shapes = ("ellipse", "point", "polygon", "polyline", "text")
        return xml_object.parse(self._with_only(shapes, _OBJECT_DEFAULTS), "utf-8")

    def as_tileset(self) -> Tileset:
        element = self._with_only(("tileoffset", "grid"), _TILESET_DEFAULTS)
        element.extend(tile._with_only(("animation",), {}) for tile in self.children("tile"))
        return xml_tileset.parse(element, 1, "utf-8")


class JsonPart(Part):
    def __init__(self, raw: dict[str, Any], file: Path, kind: str) -> None:
        super().__init__(raw, file, "layer" if kind == "tilelayer" else kind, raw)

    def children(self, kind: str) -> list[Self]:
        found = self._raw.get("properties" if kind == "property" else f"{kind}s")
        if found is None:
            found = [self._raw[kind]] if self._raw.get(kind) else []
        # Before version 1.2, Tiled kept these by name and by number.
        if isinstance(found, dict) and kind == "property":
            types = self._raw.get("propertytypes", {})
            found = [{"name": name, "value": value, "type": types.get(name)} for name, value in found.items()]
        elif kind == "tile" and (isinstance(found, dict) or "tileproperties" in self._raw):
            tiles, properties = found or {}, self._raw.get("tileproperties", {})
            found = [
                {**tiles.get(key, {}), "id": int(key), "properties": properties.get(key)} for key in tiles | properties
            ]
        return [type(self)(each, self.file, each["type"] if kind == "layer" else kind) for each in found]

    def _stated_value(self) -> Any:
        value = self._raw["value"]
        if self._raw.get("type") == "list":
            return [JsonPart(item, self.file, "item")._value() for item in value]
        return value

    def image(self) -> tuple[Path, Color | None] | None:
        name = self._raw.get("image")
        return (files.image_beside(self.file, name), color(self._raw.get("transparentcolor"))) if name else None

    def patches(self) -> list[tuple[Part, Any]]:
        return [
            (holder, holder._raw["data"]) for holder in (self.children("chunk") if "chunks" in self._raw else [self])
        ]

    def coding(self) -> tuple[str, str]:
        return self._raw.get("encoding", "csv"), self._raw.get("compression", "")

    def _without(self, *keys: str) -> Any:
        for key in _NUMBERS & self._raw.keys():  # pytiled-parser passes on whatever it finds
            if not isinstance(self._raw[key], int | float):
                raise ValueError(f"the {key} of a {self.kind} is {self._raw[key]!r}, not a number")
        return {key: value for key, value in self._raw.items() if key not in (*keys, "properties")}

    def as_layer(self) -> Layer:
        return json_layer.parse(_LAYER_DEFAULTS | self._without("width") | {"type": "group", "layers": []}, "utf-8")

    def as_object(self) -> TiledObject:
        return json_object.parse(_OBJECT_DEFAULTS | self._without("template"), "utf-8")

    def as_tileset(self) -> Tileset:
        tiles = [tile._without("objectgroup", "imagewidth", "imageheight") for tile in self.children("tile")]
        return json_tileset.parse(_TILESET_DEFAULTS | self._without("wangsets") | {"tiles": tiles}, 1, "utf-8")
