"""How a logical size fills a window."""

import math
from typing import NamedTuple


class Fit(NamedTuple):
    size: tuple[int, int]  # logical pixels; only "expand" changes it
    corner: tuple[int, int]  # of the picture in the framebuffer, from the bottom left
    pixels: tuple[int, int]

    def to_logical(self, x: float, y: float) -> tuple[float, float]:
        """A point of the framebuffer, y up."""
        (width, height), (left, bottom), (wide, high) = self
        return (x - left) * width / wide, (y - bottom) * height / high


def fit(policy: str, size: tuple[int, int], framebuffer: tuple[int, int], content_scale: float) -> Fit:
    (width, height), (wide, high) = size, framebuffer
    if policy == "expand":
        return Fit((max(1, round(wide / content_scale)), max(1, round(high / content_scale))), (0, 0), framebuffer)
    scale = min(wide / width, high / height)
    if policy == "integer" and scale >= 1:
        scale = math.floor(scale)
    pixels = max(1, round(width * scale)), max(1, round(height * scale))
    return Fit(size, ((wide - pixels[0]) // 2, (high - pixels[1]) // 2), pixels)
