"""Reading a label's markup into its plain text and the look of each stretch of that."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from logic_proc.base import arguments
from logic_proc.resources.texture import Texture, TextureSource, as_texture
from logic_proc.text.characters import cleaned
from shm.protocol.errors import AssetError

MAX_FONT_SIZE = 10_000
MAX_TAGS = 20_000
MAX_SIZES = 32  # different ones in a label
MAX_SHARE = 100  # of the label's own size

Images: TypeAlias = Mapping[str, TextureSource]
Size: TypeAlias = tuple[float, float]  # pixels, plus a share of the label's own size

OWN_SIZE = 0.0, 1.0
IMAGE = "\ufffc"  # Unicode's stand-in for an object among text

_SWITCHES = {"b": "is_bold", "i": "is_italic", "u": "is_underlined", "s": "is_struck"}
_FIELDS = {**_SWITCHES, "color": "color", "size": "size"}
_TAG = re.compile(r"\[(?:\[|([^\[\]]*)(\]?))")


class Look(NamedTuple):
    is_bold: bool = False
    is_italic: bool = False
    is_underlined: bool = False
    is_struck: bool = False
    color: bytes | None = None  # RGBA
    size: Size = OWN_SIZE
    image: Texture | None = None


class RichText(NamedTuple):
    """The spans lie end to end, and each has a length and a look. `look` is that of the text outside all tags."""

    text: str
    lengths: tuple[int, ...]
    looks: tuple[Look, ...]
    look: Look

    @property
    def other_sizes(self) -> tuple[Size, ...]:
        return tuple(sorted({look.size for look in self.looks} - {OWN_SIZE}))

    @property
    def is_translucent(self) -> bool:
        return any(look.color and look.color[3] < 255 for look in self.looks)


def escape(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"escape takes a str, not {text!r}")
    return text.replace("[", "[[")


def in_one_look(text: str, look: Look) -> RichText:
    text = cleaned(text)
    return RichText(text, (len(text),), (look,), look)


def parse(source: str, images: Images | None, base: Look) -> RichText:
    """Raises ValueError with the position of the first mistake."""
    spans: list[tuple[str, Look]] = []
    opened: list[tuple[str, re.Match[str], Look]] = []  # each tag's name, where it is, and the look before it
    look, start, sizes = base, 0, set()
    for tag in _TAG.finditer(source):
        if tag[1] is None:
            continue
        spans.append((source[start : tag.start()].replace("[[", "["), look))
        name, equals, value = tag[1].partition("=")
        start = tag.end()
        try:
            if len(spans) > MAX_TAGS:
                raise ValueError(f"there are more tags and images than the limit of {MAX_TAGS:,}")
            if not tag[2]:
                raise ValueError("it has no ]; write [[ for a bracket")
            if name.startswith("/") and name[1:] in _FIELDS and not equals:
                if not opened or opened[-1][0] != name[1:]:
                    raise ValueError(f"[/{opened[-1][0]}] must come first" if opened else "no tag is open")
                look = opened.pop()[2]
            elif name == "img":
                spans.append((IMAGE, look._replace(image=_image(value, images))))
            else:
                opened.append((name, tag, look))
                look = look._replace(**_change(name, value if equals else None, look))
                sizes.add(look.size)
                if len(sizes - {OWN_SIZE}) > MAX_SIZES:
                    raise ValueError(f"there are more different sizes than the limit of {MAX_SIZES}")
        except ValueError as error:
            raise _mistake(tag, str(error)) from None
    if opened:
        raise _mistake(opened[-1][1], f"it is never closed by [/{opened[-1][0]}]")
    spans.append((source[start:].replace("[[", "["), look))
    kept = [(text, look) for each, look in spans if (text := cleaned(each))]
    texts, looks = zip(*kept, strict=True) if kept else ((), ())
    return RichText("".join(texts), tuple(map(len, texts)), looks, base)


def _mistake(tag: re.Match[str], cause: str) -> ValueError:
    at, source = tag.start(), tag.string
    line, column = source.count("\n", 0, at) + 1, at - source.rfind("\n", 0, at)
    return ValueError(f"bad markup at index {at} (line {line}, column {column}), {tag[0][:40]!r}: {cause}")


def _change(name: str, value: str | None, look: Look) -> dict[str, Any]:
    if name not in _FIELDS:
        raise ValueError(f"the tags are {', '.join(_FIELDS)} and img; write [[ for a bracket, or use Label.escape")
    if (name in _SWITCHES) != (value is None):
        raise ValueError(f"[{name}] takes no value" if name in _SWITCHES else f"it needs a value: [{name}=...]")
    if value is None:
        return {_SWITCHES[name]: True}
    if name == "color":
        return {"color": bytes(arguments.rgba_bytes(value))}
    return {"size": _size(value, look.size)}


def _size(value: str, around: Size) -> Size:
    if match := re.fullmatch(r"([0-9]*\.?[0-9]+)(%?)", value):
        number = float(match[1])
        pixels, share = (around[0] * number / 100, around[1] * number / 100) if match[2] else (number, 0.0)
        if pixels + share >= 1e-3 and pixels <= MAX_FONT_SIZE and share <= MAX_SHARE:
            return pixels, share
    raise ValueError(f"a size is above 0: pixels up to {MAX_FONT_SIZE:,}, or a percentage up to {100 * MAX_SHARE:,}%")


def _image(name: str, images: Images | None) -> Texture:
    if not images:
        raise ValueError("the label has no images; give it images={name: texture}, or an Atlas")
    arguments.known_name(name, images, "image")
    try:
        texture = as_texture(images[name])
    except (AssetError, TypeError) as error:
        error.add_note(f"for the label's image {name!r}")
        raise
    if texture.t2d_image.target is not None:
        raise ValueError("the texture of a RenderTexture cannot go in a label")
    return texture
