"""Builds an image's smaller levels, each from the one before."""

from typing import Any

from render_proc.backends.cpu.blending import lane_numbers, store_pixels
from render_proc.backends.cpu.layout import IMAGE_HEIGHT, IMAGE_LEVELS, IMAGE_WIDTH, Pixmap
from render_proc.backends.cpu.sampling import Level, bilinear, next_level
from render_proc.kernels.declare import Longs, kernel
from render_proc.kernels.simd import F32, F64, LANES, formula, splat


@formula
def _reduce(larger: Level, smaller: Level, x: Any, y: Any) -> None:
    u = (lane_numbers(F32) + (x + 0.5)) * (larger.width.to(F64) / smaller.width)
    v = splat((y + 0.5) * larger.height / smaller.height, F32)
    store_pixels(smaller.pixmap, x, y, bilinear(larger, u, v))


@kernel
def build_mipmaps(image: Longs) -> None:
    larger = Level(Pixmap(image[0], image[1], image[2], image[3]), image[IMAGE_WIDTH], image[IMAGE_HEIGHT])
    for _ in range(1, image[IMAGE_LEVELS]):
        smaller = next_level(larger)
        for y in range(smaller.height):
            for x in range(0, smaller.width, LANES):
                _reduce(larger, smaller, x, y)
        larger = smaller
