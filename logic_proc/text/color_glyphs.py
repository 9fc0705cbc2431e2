"""Glyphs with colours of their own: PNG strikes (CBDT and sbix) by Pillow, and COLR by HarfBuzz's rasteriser."""

import math

import numpy as np
import uharfbuzz as hb
from numpy.typing import NDArray

from logic_proc.resources.texture import Texture
from logic_proc.text.face import Picture
from shm.assets import image_files
from shm.protocol.errors import AssetError

MAX_EMS = 8  # along a side of a glyph
MAX_STRIKE_SIDE = 2048

Pixels = NDArray[np.uint8]


def has_color(face: hb.Face) -> bool:
    return bool(face.has_color_png or face.has_color_layers or face.has_color_paint)


def picture(font: hb.Font, glyph: int, size: float, outline: float, stretch: float, plain_too: bool) -> Picture | None:
    """None for a glyph that has no colours, unless `plain_too`. With an outline, it is the fattened silhouette."""
    face = font.face
    is_painted = face.glyph_has_color_paint(glyph) or face.get_glyph_color_layers(glyph)
    png = b"" if is_painted or not face.has_color_png else font.get_glyph_color_png(glyph).data
    if (
        not (is_painted or png or plain_too)
        or not (box := font.get_glyph_extents(glyph))
        or not (box.width and box.height)
    ):
        return None
    if max(abs(box.width), abs(box.height)) > MAX_EMS * face.upem:
        raise AssetError(f"glyph {glyph} is larger than the limit of {MAX_EMS} ems")
    across, up = size * stretch / face.upem, size / face.upem
    (left, right), (bottom, top) = (
        sorted((start * scale, (start + length) * scale))
        for start, length, scale in ((box.x_bearing, box.width, across), (box.y_bearing, box.height, up))
    )
    if png:
        x, y = round(left), round(bottom)
        pixels = _resized(png, glyph, max(1, round(right - left)), max(1, round(top - bottom)))
    else:
        x, y = math.floor(left), math.floor(bottom)
        pixels = _painted(font, glyph, across, up, hb.RasterExtents(x, y, math.ceil(right) - x, math.ceil(top) - y, 0))
    # A clear border lets the edges fade when the label lies between pixels.
    margin_x, margin_y = 1 + math.ceil(outline * stretch), 1 + math.ceil(outline)
    pixels = np.pad(pixels, ((margin_y, margin_y), (margin_x, margin_x), (0, 0)))
    white = np.full_like(pixels, 255)
    white[..., 3] = _fattened(pixels[..., 3], outline * stretch, outline) if outline else pixels[..., 3]
    silhouette = Texture.from_array(white, filter="linear")
    if outline or not (is_painted or png):
        return Picture(silhouette, x - margin_x, y - margin_y, border=1)
    return Picture(Texture.from_array(pixels, filter="linear"), x - 1, y - 1, border=1, silhouette=silhouette)


def _resized(png: bytes, glyph: int, width: int, height: int) -> Pixels:
    from PIL import Image

    name = f"the image of glyph {glyph}"
    if max(image_files.read_size(png, name)) > MAX_STRIKE_SIDE:
        raise AssetError(f"{name} is past the limit of {MAX_STRIKE_SIDE:,} pixels a side")
    return np.asarray(Image.fromarray(image_files.decode(png, name)).resize((width, height), Image.Resampling.BICUBIC))


def _painted(font: hb.Font, glyph: int, across: float, up: float, area: hb.RasterExtents) -> Pixels:
    from PIL import Image

    painter = hb.RasterPaint()
    painter.transform, painter.extents = (across, 0, 0, up, 0, 0), area
    painter.foreground = hb.Color(255, 255, 255, 255)
    painter.paint_glyph(font, glyph)
    if (image := painter.render()) is None:
        raise AssetError(f"glyph {glyph} cannot be painted")
    # Premultiplied, and bottom row first.
    size, stride = (image.extents.width, image.extents.height), image.extents.stride
    return np.asarray(Image.frombytes("RGBA", size, image.buffer, "raw", "BGRa", stride, -1))


def _fattened(alpha: Pixels, across: float, up: float) -> Pixels:
    """The greatest alpha within an ellipse, a row of it at a time. `alpha` has clear margins of that size."""
    result, widened, reached = alpha.copy(), alpha.copy(), 0
    for down in range(math.ceil(up), -1, -1):
        # The last pixel of a radius that is not whole counts in part.
        reach = across * math.sqrt(max(0.0, 1 - (min(down, up) / up) ** 2))
        while reached < int(reach):
            widened, reached = _spread(widened), reached + 1
        row = (widened + (_spread(widened) - widened) * (reach - reached)) * min(1.0, up + 1 - down)
        for shift in {down, -down}:
            np.maximum(result, np.roll(row.astype(np.uint8), shift, axis=0), out=result)
    return result


def _spread(alpha: Pixels) -> Pixels:
    return np.maximum(alpha, np.maximum(np.roll(alpha, 1, axis=1), np.roll(alpha, -1, axis=1)))
