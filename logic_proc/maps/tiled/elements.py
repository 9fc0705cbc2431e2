"""The plain model of a Tiled file: a tree of elements, named as in the TMX reference whichever syntax was read.

It departs from TMX in three ways. A `property` is a direct child of its owner. The class of an object or a tile is
always under "type", although Tiled 1.9 called it "class". Points, and cells that are listed one by one, are lists.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from logic_proc.base import arguments, files

LAYER_KINDS = ("layer", "objectgroup", "imagelayer", "group")
_COLOR = re.compile("#?([0-9a-f]{2})?([0-9a-f]{6})", re.IGNORECASE)  # alpha comes first


class Rgba(NamedTuple):
    red: int
    green: int
    blue: int
    alpha: int


@dataclass(slots=True)
class Element:
    """Attributes stay as the file has them until a getter converts one. A getter given no default requires it."""

    kind: str
    file: Path
    attributes: dict[str, Any]
    children: Sequence["Element"] = field(default=(), repr=False)
    content: Any = field(default="", repr=False)  # text, or a list of cells or of points

    def __post_init__(self) -> None:
        if "class" in self.attributes and self.kind in ("object", "tile"):
            self.attributes["type"] = self.attributes.pop("class")

    def find_all(self, *kinds: str) -> list["Element"]:
        return [child for child in self.children if child.kind in kinds]

    def find(self, *kinds: str) -> "Element | None":
        for child in self.children:
            if child.kind in kinds:
                return child
        return None

    def text(self, name: str, default: str | None = None) -> str:
        value = self._value(name, default)
        return "" if value is None else str(value)

    def number(self, name: str, default: float | None = None) -> float:
        try:
            number = float(self._value(name, default))
        except (TypeError, ValueError):
            raise self._invalid(name, "not a number") from None
        if not math.isfinite(number):
            raise self._invalid(name, "which is not finite")
        return number

    def integer(self, name: str, default: int | None = None) -> int:
        """Scripts that write maps often leave a decimal point in whole numbers."""
        number = self.number(name, default)
        if not number.is_integer():
            raise self._invalid(name, "not a whole number")
        return int(number)

    def flag(self, name: str, default: bool = False) -> bool:
        try:
            return files.truth(self.attributes[name]) if name in self.attributes else default
        except ValueError:
            raise self._invalid(name, "not true or false") from None

    def choice(self, name: str, *options: str) -> str:
        """The first option is the default."""
        return options[arguments.choice(self.text(name, options[0]), name, options)]

    def color(self, name: str) -> Rgba | None:
        """None where it is absent or empty."""
        if not (text := self.text(name, "")):
            return None
        if not (match := _COLOR.fullmatch(text)):
            raise self._invalid(name, "not a colour such as #rrggbb or #aarrggbb")
        return Rgba(*bytes.fromhex(match[2] + (match[1] or "ff")))

    def path(self, name: str) -> Path:
        return files.beside(self.file, self.text(name))

    def _value(self, name: str, default: object) -> Any:
        if default is None and name not in self.attributes:
            raise LookupError(f"the {self.kind}'s {name!r} is missing{self._identity()}")
        return self.attributes.get(name, default)

    def _invalid(self, name: str, problem: str) -> ValueError:
        article = "an" if self.kind.startswith(tuple("aeiou")) else "a"
        value = self.attributes[name]
        return ValueError(f"the {name} of {article} {self.kind} is {value!r}, {problem}{self._identity()}")

    def _identity(self) -> str:
        known = [f"{key} {self.attributes[key]!r}" for key in ("name", "id") if self.attributes.get(key)]
        return f" ({', '.join(known)})" if known else ""
