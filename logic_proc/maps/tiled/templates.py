"""Object templates: an object takes from its template whatever it does not state."""

from collections.abc import Callable
from pathlib import Path

from logic_proc.base import files
from logic_proc.maps.tiled.documents import read_document
from logic_proc.maps.tiled.elements import Element

SHAPES = ("ellipse", "capsule", "point", "polygon", "polyline", "text")


class Templates:
    def __init__(self, first_id_of: Callable[[Element], int]) -> None:
        """`first_id_of` tells where the map has the tileset that a template refers to."""
        self._first_id_of = first_id_of
        self._objects: dict[tuple[Path, str], Element] = {}

    def apply(self, instance: Element) -> Element:
        if not (name := instance.text("template", "")):
            return instance
        if (base := self._objects.get((instance.file, name))) is None:
            base = self._objects[instance.file, name] = self._read(instance.path("template"))
        attributes = base.attributes | instance.attributes
        if instance.find(*SHAPES):
            attributes["gid"] = instance.attributes.get("gid", 0)
        # The first shape counts, and the last property of a name.
        children = [*instance.find_all(*SHAPES), *base.children, *instance.find_all("property")]
        return Element("object", instance.file, attributes, children)

    def _read(self, file: Path) -> Element:
        with files.loading(file):
            template = read_document(file, "template")
            if len(objects := template.find_all("object")) != 1:
                raise ValueError("a template holds one object")
            base = objects[0]
            for name in ("id", "x", "y"):
                base.attributes.pop(name, None)
            if (gid := base.integer("gid", 0)) and (tileset := template.find("tileset")):
                base.attributes["gid"] = gid - tileset.integer("firstgid") + self._first_id_of(tileset)
            return base
