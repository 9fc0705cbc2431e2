"""Opening a world, map, tileset or template. Its content tells its syntax, whatever the file is called."""

import json
from pathlib import Path
from typing import Any

from logic_proc.base import files
from logic_proc.maps.tiled import json_syntax, xml_syntax
from logic_proc.maps.tiled.elements import Element
from shm.assets import unsupported
from shm.protocol.errors import AssetError

MAX_DEPTH = 100
_BEFORE_TEXT = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"  # byte-order marks and blanks


def read_document(file: Path, kind: str, *others: str) -> Element:
    """The file must be of that kind, or of one of the others."""
    try:
        return _root(files.read(file), file, kind, others)
    except RecursionError:
        raise ValueError(f"groups or properties are nested past the limit of {MAX_DEPTH}") from None


def _root(data: bytes, file: Path, kind: str, others: tuple[str, ...]) -> Element:
    if (start := data.lstrip(_BEFORE_TEXT)[:1]) not in (b"<", b"{"):
        unsupported.refuse_known(data, str(file))
        raise ValueError(f"not a Tiled {kind}: it is neither XML nor a JSON object")
    try:
        root = files.xml_root(data) if start == b"<" else json.loads(data)
    except (AssetError, ValueError) as error:
        raise ValueError(f"not a Tiled {kind}, or damaged: {error}") from None
    found = _json_kind(root, kind) if isinstance(root, dict) else root.tag
    if found not in (kind, *others):
        raise ValueError(f"not a Tiled {kind}, but a {found!r}")
    return json_syntax.to_element(root, file, found) if isinstance(root, dict) else xml_syntax.to_element(root, file)


def _json_kind(root: dict[str, Any], expected: str) -> Any:
    if not root.keys().isdisjoint(("__header__", "jsonVersion", "layerInstances")):
        raise ValueError(
            'LDtk files are not supported; turn on "Export as Tiled TMX files" in its project settings, and load those'
        )
    if root.keys().isdisjoint(("type", "maps", "patterns", "layers", "tilewidth", "object")):
        raise ValueError(f"not a Tiled {expected}, but other JSON")
    # Files that are old or written by hand do not state their type.
    return root.get(
        "type", "world" if "maps" in root or "patterns" in root else "map" if "layers" in root else expected
    )
