"""Reads an SVG, and makes it self-contained, so that what draws it has nothing to look up."""

import base64
import io
import json
import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from logic_proc.base import files
from shm.assets import image_files, unsupported
from shm.protocol.errors import AssetError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_BYTES = 32 << 20
MAX_DEPTH = 256
MAX_ELEMENTS = 1_000_000  # each counted as often as it is referred to
_MAX_NESTING = 4
_NAMESPACE = "http://www.w3.org/2000/svg"
_REFERENCE = re.compile(r"""url\(\s*["']?#([^"')\s]+)""")
_DRAWN_FOR_EACH_USE = "pattern", "mask", "marker", "clipPath"

# Each is given the path of a linked image, just before it is read, and that of the SVG.
on_link: list[Callable[[str, str], None]] = []


def is_one(content: bytes) -> bool:
    """No other image format that we read starts as XML does."""
    head = unsupported.head_of(content)
    return bool(re.match(r"\s*<[?!a-zA-Z]", head.decode(json.detect_encoding(head), "ignore")))


def root_of(content: bytes) -> "Element":
    if len(content) > MAX_BYTES:
        raise AssetError(f"an SVG larger than the limit of {MAX_BYTES >> 20} MB")
    try:
        plain = files.inflate(content, MAX_BYTES) if content.startswith(unsupported.GZIP) else content
        root = files.xml_root(plain, MAX_ELEMENTS)
    except AssetError as error:
        raise AssetError(f"cannot be read as an SVG: {error}") from error
    if root.tag == "svg":  # as copied out of a web page
        root.set("xmlns", _NAMESPACE)
    elif root.tag != f"{{{_NAMESPACE}}}svg":
        raise AssetError(f"not an image, but XML whose root is <{root.tag}>")
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
    if level:
        raise AssetError(f"its elements are nested deeper than the limit of {MAX_DEPTH}")
    return root


def pixel_size(root: "Element") -> tuple[int, int] | None:
    """None unless it states both sides in pixels."""
    width, height = (re.fullmatch(r"(\d+\.?\d*)(px)?", root.get(key, "")) for key in ("width", "height"))
    return (math.ceil(float(width[1])), math.ceil(float(height[1]))) if width and height else None


def _check_references(root: "Element") -> None:
    """Ten elements that each refer ten times to the one before stand for ten billion."""
    by_id = {element.get("id"): element for element in root.iter() if "id" in element.attrib}
    counts: dict[Element, int] = {}

    def count(element: "Element", depth: int) -> int:
        if element not in counts:
            if depth > MAX_DEPTH + 1:
                raise AssetError(f"its references lead deeper than the limit of {MAX_DEPTH}")
            counts[element], parts = 0, [*element]  # a loop is left out when it is drawn
            for key, value in element.items():
                if _local(key) == "href" and _local(element.tag) == "use" and value[1:] in by_id:
                    parts.append(by_id[value[1:]])
                elif "url(" in value:
                    named = (by_id[name] for name in _REFERENCE.findall(value) if name in by_id)
                    parts += [each for each in named if _local(each.tag) in _DRAWN_FOR_EACH_USE]
            counts[element] = 1 + sum([count(part, depth + 1) for part in parts])
        return counts[element]

    if count(root, 0) > MAX_ELEMENTS:
        raise AssetError(f"its references multiply it past the limit of {MAX_ELEMENTS:,} elements")


def _local(name: str) -> str:
    return name.rpartition("}")[2]


class Embedder:
    """Puts each image that an SVG links to into it."""

    def __init__(self, file: Path) -> None:
        self._file, self._folder = file, file.parent.resolve()
        self._bytes = self._pixels = 0
        self.has_text = False

    def text_of(self, root: "Element", file: Path, nesting: int = 0) -> str:
        from xml.etree import ElementTree

        if nesting > _MAX_NESTING:
            raise AssetError(f"SVG images lie inside each other deeper than the limit of {_MAX_NESTING}")
        _check_references(root)
        ids = {f"#{name}" for element in root.iter() if re.fullmatch(r"[^/\\]+", name := element.get("id", ""))}
        for element in root.iter():
            tag = _local(element.tag)
            self.has_text |= tag == "text"
            for key, link in [(key, link.strip()) for key, link in element.items() if _local(key) == "href"]:
                if tag == "image" or (tag == "feImage" and link not in ids):
                    element.set(key, link and self._embedded(link, file, nesting))
                elif tag == "use" and link and not link.startswith("#"):
                    raise AssetError(f"<use> of another file, {link[:200]!r}, is not supported; embed the shape")
        return ElementTree.tostring(root, "unicode")

    def _embedded(self, link: str, file: Path, nesting: int) -> str:
        from urllib.parse import unquote_to_bytes

        from PIL import Image

        if link[:5].lower() == "data:":
            header, _, data = link.partition(",")
            name, content = "an embedded image", unquote_to_bytes(data)
            if header.lower().endswith("base64"):
                content = base64.b64decode(content + b"==")
        else:
            name, file = link, self._linked(link, file)
            for notify in on_link:
                notify(str(file), str(self._file))
            content = files.read(file, MAX_BYTES)
        self._spend(len(content), 0)
        if is_one(content):
            kind, content = "svg+xml", self.text_of(root_of(content), file, nesting + 1).encode()
            self._spend(len(content), 0)
        else:
            width, height = image_files.read_size(content, name)
            self._spend(0, width * height)
            Image.fromarray(image_files.decode(content, name)).save(saved := io.BytesIO(), "PNG", compress_level=1)
            kind, content = "png", saved.getvalue()
        return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"

    def _spend(self, size: int, pixels: int) -> None:
        self._bytes += max(size, 4096) if size else 0  # which bounds their number too
        self._pixels += pixels
        if self._bytes > MAX_BYTES or self._pixels > image_files.MAX_PIXELS:
            raise AssetError(f"its images pass the limit of {MAX_BYTES >> 20} MB or {image_files.MAX_PIXELS:,} pixels")

    def _linked(self, link: str, file: Path) -> Path:
        from urllib.parse import unquote

        name = unquote(link).replace("\\", "/")
        # By its spelling first: on Windows, merely asking about //host/share reaches the network.
        if not re.match(r"/|[^/]*:", name):
            start = file.parent.resolve()
            if (spelt := Path(os.path.normpath(start / name))).is_relative_to(self._folder):
                found = files.beside(self._folder / file.name, str(spelt.relative_to(self._folder))).resolve()
                if found.is_relative_to(self._folder):
                    return found
        raise AssetError(f"it links to {link[:200]!r}, outside its own folder; embed the image, or link it from there")
