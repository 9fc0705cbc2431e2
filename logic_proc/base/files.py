"""Reading the files that tools make: what every loader shares."""

import contextlib
import os
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shm.protocol.errors import AssetError, AssetNotFoundError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_FILE_BYTES = 256 << 20
MAX_ENTITY_BYTES = 32 << 20


@contextlib.contextmanager
def loading(path: Path) -> Iterator[None]:
    """Whatever a parser raises on a damaged file becomes an AssetError that names the file and the cause."""
    try:
        yield
    except AssetError as error:
        if str(path) in str(error):
            raise
        raise type(error)(f"{path}: {error}") from error
    except FileNotFoundError as error:
        missing = "" if error.filename == str(path) else f": {error.filename}"
        raise AssetNotFoundError(f"{path}: no such file{missing}") from None
    except KeyError as error:
        raise AssetError(f"{path}: {error} is missing") from error
    except Exception as error:
        raise AssetError(f"{path}: {error}") from error


def read(path: Path, most_bytes: int = MAX_FILE_BYTES) -> bytes:
    if not path.is_file() and path.exists():
        raise AssetError(f"{path}: not a file")
    if path.stat().st_size > most_bytes:
        raise AssetError(f"{path}: larger than the limit of {most_bytes >> 20} MB")
    return path.read_bytes()


def beside(file: Path, name: str) -> Path:
    """The file that `file` refers to as `name`, which may have backslashes, another letter case or form of accents."""
    found = file.parent
    for part in Path(name.replace("\\", "/")).parts:
        if not (found / part).exists() and found.is_dir():
            part = next((other for other in sorted(os.listdir(found)) if _folded(other) == _folded(part)), part)
        found /= part
    return found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()  # macOS takes é and e with an accent for one letter


def inflate(data: bytes, limit: int) -> bytes:
    """zlib or gzip data, refused as soon as it passes `limit` bytes."""
    stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
    content = stream.decompress(data, limit + 1)
    if len(content) > limit:
        raise AssetError(f"compressed data unpacks to more than the limit of {limit:,} bytes")
    if not stream.eof:
        raise AssetError("compressed data is cut short")
    return content


def image_beside(file: Path, name: str) -> Path:
    """As `beside`. Tools often record the folder of the artist's machine, so the bare name is tried too."""
    named = beside(file, name)
    bare = beside(file, name.replace("\\", "/").rpartition("/")[2])
    return bare if bare.is_file() and not named.exists() else named


def property_list(content: bytes) -> dict[str, Any]:
    """An XML or binary plist that holds a dictionary."""
    import plistlib

    try:
        document = plistlib.loads(content)
    except Exception as error:  # expat's, plistlib's own, and those of int() and float()
        raise AssetError(f"not a valid property list: {error}") from error
    if not isinstance(document, dict):
        raise AssetError("the property list holds no dictionary")
    return document


def xml_root(content: bytes, most_elements: int | None = None) -> "Element":
    """Expat reads no external entity. It lets internal ones multiply a file by 100, so those are checked first."""
    from xml.etree import ElementTree
    from xml.parsers import expat

    content = content.lstrip()
    if (
        most_elements is not None
        and content.count(b"<") - content.count(b"</") - content.count(b"<\0/") > most_elements
    ):
        raise AssetError(f"more than the limit of {most_elements:,} elements")
    references = content.count(b"&")

    def check_entity(name: str, _: bool, value: str | None, *rest: object) -> None:
        if value and (set(value) & set("&<") or len(value) * references > MAX_ENTITY_BYTES):
            limit = f"plain text, up to {MAX_ENTITY_BYTES >> 20} MB in all"
            raise AssetError(f"the entity {name!r} could multiply the file; the limit is {limit}")

    try:
        if references:
            scout = expat.ParserCreate()
            scout.EntityDeclHandler = check_entity
            scout.Parse(content, True)
        return ElementTree.fromstring(content)
    except (ElementTree.ParseError, expat.ExpatError) as error:
        raise AssetError(f"not valid XML: {error}") from error


def truth(value: object) -> bool:
    """A yes or no, which tools also write as a number or a word."""
    word = str(value).strip().lower()
    if word not in ("true", "yes", "1", "1.0", "false", "no", "0", "0.0", "none", ""):
        raise ValueError(f"expected true or false, not {value!r}")
    return word in ("true", "yes", "1", "1.0")
