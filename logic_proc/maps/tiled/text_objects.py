"""Tiled's text objects as labels."""

import contextlib
import functools
from collections.abc import Iterator

from logic_proc.base.geometry import Vec2, placement
from logic_proc.maps.tiled.elements import Element
from logic_proc.nodes.shapes import Rectangle
from logic_proc.text.font import font_for
from logic_proc.text.label import Label
from logic_proc.text.layout import lay_out
from shm.protocol.errors import AssetNotFoundError

# The bundled font has no bold and no italic, so these stand in for a family that lacks them.
_USUAL_FAMILIES = ("Noto Sans", "Arial", "DejaVu Sans", "Liberation Sans")


def label_of(text: Element, top_left: Vec2, rotation: float, box: Vec2) -> Label:
    halign = text.choice("halign", "left", "center", "right", "justify")
    if halign == "justify" and text.flag("wrap"):  # lines that do not wrap are never stretched
        raise ValueError(f"the text {text.content!r:.40} is justified, which is not supported; align it otherwise")
    if not text.flag("kerning", True):
        raise ValueError(f"the text {text.content!r:.40} has kerning turned off, which is not supported; turn it on")
    across = {"center": 0.5, "right": 1}.get(halign, 0)
    down = {"top": 0, "center": 0.5, "bottom": 1}[text.choice("valign", "top", "center", "bottom")]
    label = Label(
        text.content,
        font=_font(text.text("fontfamily", "sans-serif"), text.flag("bold"), text.flag("italic")),
        font_size=text.number("pixelsize", 16),
        text_color=text.color("color") or (0, 0, 0, 255),
        max_width=box.x if text.flag("wrap") else None,
        align="center" if across == 0.5 else "right" if across else "left",
        anchor=(across, 1 - down),
        position=placement(*top_left, rotation, 1, 1).apply(across * box.x, -down * box.y),
        rotation=rotation,
    )
    for style, ems_up in (("underline", -0.11), ("strikeout", 0.3)):
        if text.flag(style):
            for rule in _rules(label, ems_up):
                label.add(rule)
    return label


@functools.lru_cache(maxsize=256)
def _font(family: str, bold: bool, italic: bool) -> str | None:
    """Tiled, too, stands in for a font that is not installed."""
    own = [] if family == "sans-serif" else [family]
    styles = ["Bold " * bold + slant for slant in ("Italic", "Oblique")] if italic else ["Bold"] * bold
    for name in [f"{each} {style}" for each in (*own, *_USUAL_FAMILIES) for style in styles] + own:
        with contextlib.suppress(AssetNotFoundError):
            font_for(name)
            return name
    return None


def _rules(label: Label, ems_up: float) -> Iterator[Rectangle]:
    """A line along each line of the label, this far above its baseline."""
    style, (width, height), (across, up) = label.t2d_style, label.size, label.anchor
    lines = lay_out([style._replace(align="right")], [1], [label.text])
    thickness = max(1, round(style.size / 16))
    for spare, baseline in zip(lines.line_x.tolist(), lines.line_y.tolist(), strict=True):
        if width - spare >= 1:
            y = round((1 - up) * height + baseline + ems_up * style.size - thickness / 2)
            yield Rectangle(
                (round(width - spare), thickness),
                position=(round(-across * (width - spare)), y),
                anchor=(0, 0),
                color=label.text_color,
            )
