"""Label: text as a batch of glyphs."""

import functools
import math
from collections.abc import Callable, Mapping
from numbers import Real
from types import NoneType
from typing import Any, Literal, TypeAlias, Unpack

from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.base.geometry import Point, Rect, Vec2
from logic_proc.base.interrupts import uninterrupted
from logic_proc.nodes.drawable import Anchored, AnchoredKeywords
from logic_proc.nodes.fields import Field, raise_flag, setting, store
from logic_proc.text.bitmap_font import BitmapFont
from logic_proc.text.characters import cleaned
from logic_proc.text.font import FontSource, font_for
from logic_proc.text.glyph_quads import pack_paint
from logic_proc.text.layout import ALIGNMENTS, Layout, Style, box_of, lay_out, measure
from logic_proc.text.markup import MAX_FONT_SIZE, Images, Look, RichText, escape, in_one_look, parse
from logic_proc.text.typesetter import typesetter
from shm.protocol import rows

MAX_CHARACTERS = 1_000_000

Align: TypeAlias = Literal["start", "left", "center", "right", "justify"]

_mark_stale = typesetter.stale.add


class LabelKeywords(AnchoredKeywords, total=False):
    font: FontSource
    font_size: float | None
    max_width: float | None
    align: Align
    line_spacing: float
    text_color: Color
    outline: float
    outline_color: Color
    shadow: Point | None
    shadow_color: Color
    markup: bool
    images: Images | None
    revealed: float | None


@functools.lru_cache(maxsize=256)
def _shared(style: Style) -> Style:
    """Labels are grouped by style, which is quicker when equal styles are one object."""
    return style


@functools.cache
def _usual_style() -> Style:
    return _shared(Style(font_for(None)))


@functools.lru_cache(maxsize=256)
def _changed(style: Style, **changes: Any) -> Style:
    style = _shared(style._replace(**changes))
    if style.outline and any(isinstance(face, BitmapFont) for face in style.font.chosen):
        raise ValueError("a BitmapFont cannot take an outline; add it in the tool that made the font")
    return style


def _length(value: float, name: str) -> float:
    if arguments.length(value, name) > MAX_FONT_SIZE:
        raise ValueError(f"{name} is {value}, past the limit of {MAX_FONT_SIZE:,}")
    return float(value)


def _font_size(value: float | None, name: str) -> float | None:
    # A size that is tweened down to nothing is no mistake.
    return None if value is None else max(_length(value, name), 1e-3)


def _max_width(value: float | None, name: str) -> float | None:
    return None if value is None else float(arguments.length(value, name))


def _align(value: Align, name: str) -> str:
    arguments.choice(value, name, [*ALIGNMENTS])
    return value


def _shadow(value: Point | None, name: str) -> Vec2 | None:
    return None if value is None else Vec2(*arguments.points([arguments.pair(value, name)], name)[0].tolist())


def _color(value: Color, name: str) -> tuple[int, ...]:
    return tuple(arguments.color_bytes(value))


def _check_text(value: str) -> None:
    if not isinstance(value, str):
        raise TypeError(f"text takes a str, not {value!r}")
    if len(value) > MAX_CHARACTERS:
        raise ValueError(f"the text has {len(value):,} characters; the limit is {MAX_CHARACTERS:,}")


def check_settings(text: str, font: FontSource, font_size: float | None) -> None:
    """Raises what a Label made of these would."""
    _check_text(text)
    _font_size(font_size, "font_size")
    font_for(font)


def _styled(name: str, check: Callable[[Any, str], Any], doc: str) -> "Field[Any, Any]":
    def read(label: "Label") -> Any:
        return getattr(label.t2d_style, "size" if name == "font_size" else name)

    def write(label: "Label", value: Any) -> None:
        label._t2d_restyle(**{name: check(value, name)})

    return Field(read, write, doc)


def _yielding(name: str, write: Callable[[Any, Any], None], read: Callable[[Any], Any], doc: str, *takes: type) -> Any:
    """A field whose name a subclass may have for a purpose of its own. There, a value of another type is only kept."""

    def write_or_keep(label: "Label", value: Any) -> None:
        if isinstance(value, takes) and isinstance(value, bool) == (bool in takes):
            write(label, value)
            vars(label).pop(name, None)
        elif type(label) is not Label:
            vars(label)[name] = value
        else:
            raise TypeError(f"{name} cannot be {value!r}. {doc}")

    return Field(lambda label: vars(label)[name] if name in vars(label) else read(label), write_or_keep, doc)


class _PlainText:
    """Read-only, but not a property, so that a subclass can still assign an attribute of this name."""

    def __get__(self, label: "Label | None", owner: type | None = None) -> str:
        return "" if label is None else label._t2d_plain_text()


class Label(Anchored):
    """Text, in the bundled font at 16 pixels unless told otherwise. Every attribute can be changed later."""

    __slots__ = ("_t2d_is_begun", "t2d_paint", "t2d_sheets", "t2d_style", "t2d_text")
    _t2d_is_begun: bool  # the constructor has taken all its keywords, so the markup can be read
    t2d_paint: bytes
    t2d_sheets: object  # keeps the textures alive that its elements name
    t2d_style: Style
    t2d_text: str
    _t2d_kind = rows.BATCH
    _t2d_font: FontSource = None
    _t2d_measured: tuple[str, Style, Vec2] | None = None
    _t2d_laid_out: tuple[object, Style, Layout] | None = None
    t2d_rich = in_one_look("", Look())  # if its style `is_rich`
    _t2d_is_markup = False
    _t2d_images: Images | None = None
    _t2d_revealed: float | None = None
    _t2d_text_color, _t2d_outline_color, _t2d_shadow_color = (255, 255, 255), (0, 0, 0), (0, 0, 0, 160)

    font_size: Any = _styled("font_size", _font_size, "Pixels to the em. None is 16, or a BitmapFont's own size.")
    max_width = _styled("max_width", _max_width, "Longer lines wrap. None never wraps.")
    align = _styled(
        "align", _align, 'Of lines: "left", "center", "right", "justify", or "start", which follows the script.'
    )
    line_spacing = _styled("line_spacing", _length, "Multiplies the font's distance between lines.")
    outline = _styled("outline", _length, "The width of a border around the glyphs, in pixels.")
    shadow = _styled("shadow", _shadow, "The offset of a shadow, y up; or None.")
    text_color = setting("text_color", _color, "Of the glyphs alone. `color` tints outline and shadow too.")
    outline_color = setting("outline_color", _color, "RGB or RGBA.")
    shadow_color = setting("shadow_color", _color, "RGB or RGBA.")

    def __init__(self, text: str = "", **attributes: Unpack[LabelKeywords]) -> None:
        self.t2d_text, self.t2d_style = "", _usual_style()
        self.t2d_sheets, self._t2d_is_begun = None, False
        self.t2d_changed()
        typesetter.enrol(self)
        raise_flag(self, rows.ON_GRID)
        super().__init__(**attributes if text == "" else {"text": text, **attributes})
        self._t2d_is_begun = True
        if self._t2d_is_markup:
            self._t2d_read(self.t2d_text, True, self._t2d_images)

    @staticmethod
    def escape(text: str) -> str:
        """The markup that shows just this text, whatever it holds."""
        return escape(text)

    @property
    def text(self) -> str:
        return self.t2d_text

    @text.setter
    def text(self, value: str) -> None:
        if not isinstance(value, str) or len(value) > MAX_CHARACTERS:
            _check_text(value)
        if value != self.t2d_text:
            if self.t2d_style.is_rich:
                self._t2d_read(value, self._t2d_is_markup, self._t2d_images)
            else:
                _mark_stale(self.t2d_slot)
                self.t2d_text = value

    def _t2d_plain_text(self) -> str:
        return self.t2d_rich.text if self._t2d_is_markup else self.t2d_text

    @uninterrupted
    def _t2d_reveal(self, value: float | None) -> None:
        if value is not None and value != math.inf:
            arguments.length(value, "revealed")
        before, self._t2d_revealed = self.t2d_revealed_count(), value
        if self.t2d_revealed_count() != before:
            _mark_stale(self.t2d_slot)
            if not self.t2d_style.is_revealing:
                self._t2d_restyle(is_revealing=True)

    plain_text = _PlainText()
    """The text without its tags. An image is one character."""
    markup: bool = _yielding(
        "markup",
        lambda label, value: label._t2d_read(label.t2d_text, value, label._t2d_images),
        lambda label: label._t2d_is_markup,
        "True if `text` has tags such as [b], else False.",
        bool,
    )
    images: Images | None = _yielding(
        "images",
        lambda label, value: label._t2d_read(label.t2d_text, label._t2d_is_markup, value),
        lambda label: label._t2d_images,
        "The textures that [img=name] can show: a dict by name, an Atlas, or None.",
        *(Mapping, NoneType),
    )
    revealed: Any = _yielding(
        "revealed",
        _t2d_reveal,
        lambda label: len(label._t2d_plain_text()) if label._t2d_revealed is None else label._t2d_revealed,
        "The number of characters of `plain_text` that show, or None for all.",
        *(Real, NoneType),
    )

    def t2d_revealed_count(self) -> float:
        """Of the characters as they are laid out."""
        if self._t2d_revealed is None or self._t2d_revealed >= MAX_CHARACTERS:
            return math.inf
        count = int(self._t2d_revealed)
        if self._t2d_is_markup:
            return count
        return len(cleaned(self.t2d_text[:count])) + max(0, count - len(self.t2d_text))

    def t2d_frame(self, look: Look, box: tuple[float, float] | None) -> None:
        """Give all its text this look, now and later, and cut off what passes a box with the label's anchor."""
        self._t2d_restyle(box=box)
        self._t2d_read(self.t2d_text, self._t2d_is_markup, self._t2d_images, look)

    @uninterrupted
    def _t2d_read(self, text: str, is_markup: bool, images: Images | None, look: Look | None = None) -> None:
        look = look or self.t2d_rich.look
        if self._t2d_is_begun:
            is_rich = is_markup or look != Look()
            rich = parse(text, images, look) if is_markup else in_one_look(text if is_rich else "", look)
            was_translucent, self.t2d_rich = self.t2d_rich.is_translucent, rich
            if (is_rich, rich.other_sizes) != (self.t2d_style.is_rich, self.t2d_style.other_sizes):
                self._t2d_restyle(is_rich=is_rich, other_sizes=rich.other_sizes)
            if rich.is_translucent != was_translucent:
                self.t2d_changed()
            _mark_stale(self.t2d_slot)
        self.t2d_text, self._t2d_is_markup, self._t2d_images = text, is_markup, images

    def t2d_layout(self) -> Layout:
        """Of this label alone. It is kept until the text or the style changes."""
        style = self.t2d_style
        content: RichText | str = self.t2d_rich if style.is_rich else self.t2d_text
        key = content, style._replace(is_revealing=False, is_translucent=False)
        if self._t2d_laid_out is None or self._t2d_laid_out[:2] != key:
            texts, rich = ([content], []) if isinstance(content, str) else ([content.text], [content])
            self._t2d_laid_out = *key, lay_out([style], [1], texts, rich)
        return self._t2d_laid_out[2]

    @property
    def font(self) -> FontSource:
        """A path, an installed font's name, a BitmapFont, or a list of these to try in turn."""
        return self._t2d_font

    @font.setter
    def font(self, value: FontSource) -> None:
        self._t2d_restyle(font=font_for(value))
        self._t2d_font = value

    @property
    def size(self) -> Vec2:
        """The box of the lines without outline or shadow: unscaled, and known at once."""
        if self.t2d_style.is_rich or self.t2d_style.is_revealing:
            return Vec2(*box_of(self.t2d_style, self.t2d_layout()))
        if self._t2d_measured is None or self._t2d_measured[:2] != (self.t2d_text, self.t2d_style):
            self._t2d_measured = self.t2d_text, self.t2d_style, Vec2(*measure(self.t2d_style, self.t2d_text))
        return self._t2d_measured[2]

    def t2d_local_bounds(self) -> Rect:
        return self._t2d_anchored(*self.size)

    def _t2d_restyle(self, **changes: Any) -> None:
        style = _changed(self.t2d_style, **changes)
        if style != self.t2d_style:
            _mark_stale(self.t2d_slot)
            self.t2d_style = style

    def t2d_changed(self) -> None:
        # The row's anchor would apply to each glyph, so the label's own is worked into their places.
        store(self, "anchor_x", 0)
        store(self, "anchor_y", 0)
        colors = [*map(arguments.rgba_bytes, (self._t2d_shadow_color, self._t2d_outline_color, self._t2d_text_color))]
        is_translucent = colors[2][3] < 255 or (self.t2d_style.is_rich and self.t2d_rich.is_translucent)
        self.t2d_paint = pack_paint(*self._t2d_anchor, *colors, is_translucent or colors[1][3] < 255)
        if is_translucent != self.t2d_style.is_translucent:
            self._t2d_restyle(is_translucent=is_translucent)
        _mark_stale(self.t2d_slot)

    def _t2d_stop_sharing(self) -> None:
        typesetter.enrol(self)
