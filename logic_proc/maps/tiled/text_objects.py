"""Tiled's text objects as labels."""

import contextlib
import functools

from logic_proc.base.geometry import Vec2, placement
from logic_proc.maps.tiled.elements import Element
from logic_proc.text.font import font_for
from logic_proc.text.label import Align, Label
from logic_proc.text.markup import Look
from shm.protocol.errors import AssetNotFoundError

_ALIGNMENTS: dict[str, Align] = {"left": "left", "center": "center", "right": "right", "justify": "justify"}
_USUAL_SIZE, _MAX_SIDE = 16, 1 << 23
# The first that is installed stands for a generic family.
_FAMILIES = {
    "": (),
    "sans-serif": (),
    "serif": ("DejaVu Serif", "Noto Serif", "Times New Roman"),
    "monospace": ("DejaVu Sans Mono", "Noto Sans Mono", "Menlo", "Courier New"),
}


def label_of(text: Element, top_left: Vec2, rotation: float, box: Vec2) -> Label:
    halign = text.choice("halign", *_ALIGNMENTS)
    across = {"center": 0.5, "right": 1}.get(halign, 0)
    down = {"top": 0, "center": 0.5, "bottom": 1}[text.choice("valign", "top", "center", "bottom")]
    if max(box) > _MAX_SIDE:
        raise ValueError(f"a text's box of {box.x:g}x{box.y:g} is past the limit of {_MAX_SIDE:,} pixels a side")
    size = text.number("pixelsize", _USUAL_SIZE)
    label = Label(
        text.content.replace("\t", " "),  # as Tiled shows it
        font=_font(text.text("fontfamily", "sans-serif"), text.flag("kerning", True)),
        font_size=size if size > 0 else _USUAL_SIZE,
        text_color=text.color("color") or (0, 0, 0, 255),
        max_width=max(box.x, 0) if text.flag("wrap") else None,
        align=_ALIGNMENTS[halign],
        anchor=(across, 1 - down),
        position=placement(*top_left, rotation, 1, 1).apply(across * box.x, -down * box.y),
        rotation=rotation,
    )
    look = Look(text.flag("bold"), text.flag("italic"), text.flag("underline"), text.flag("strikeout"))
    label.t2d_frame(look, (max(box.x, 0), max(box.y, 0)))
    return label


@functools.lru_cache(maxsize=256)
def _font(family: str, has_kerning: bool) -> str | None:
    """Tiled, too, stands in for a font that is not installed."""
    settings = "" if has_kerning else "#kern=0"
    for name in _FAMILIES.get(family.strip().lower(), (family,)):
        if not set(name) & set("/\\#."):  # never a path or settings
            with contextlib.suppress(AssetNotFoundError):
                font_for(name)
                return name + settings
    return settings or None
