"""The edges of the renderer. Outside, rows run top down and alpha is straight; inside, neither."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from render_proc.kernels.declare import WordRows, array_of, kernel

_GivenPixels: TypeAlias = Annotated[NDArray[np.uint32], array_of(np.uint32, 2, readonly=True)]


@kernel
def _premultiply(source: _GivenPixels, result: WordRows) -> None:
    height, width = source.shape
    pair_mask, half = np.uint32(0x00FF00FF), np.uint32(0x00800080)
    for y in range(height):
        line, out = source[y], result[height - 1 - y]
        for x in range(width):
            # Two channels at once, each rounded exactly: t / 255 is (t + t / 256) / 256.
            pixel = line[x]
            alpha = np.uint32(pixel >> 24)
            red_blue = np.uint32(np.uint32(pixel & pair_mask) * alpha + half)
            green = np.uint32(np.uint32(pixel >> 8 & 255) * alpha + 128)
            red_blue = np.uint32(red_blue + np.uint32(red_blue >> 8 & pair_mask)) >> 8 & pair_mask
            out[x] = red_blue | np.uint32(green + np.uint32(green >> 8)) & 0xFF00 | alpha << 24


@kernel
def _unpremultiply(source: _GivenPixels, result: WordRows) -> None:
    height, width = source.shape
    for y in range(height):
        line, out = source[y], result[height - 1 - y]
        common = np.uint32(0xFFFFFFFF)
        for x in range(width):  # this loop has no branch, and for an opaque line it is all
            out[x] = line[x]
            common = np.uint32(common & line[x])
        for x in range(width if common >> 24 != 255 else 0):
            pixel = np.int64(line[x])
            alpha = pixel >> 24
            if 0 < alpha < 255:
                straight = alpha << 24
                for shift in range(0, 24, 8):
                    straight |= min(((pixel >> shift & 255) * 255 + alpha // 2) // alpha, 255) << shift
                pixel = straight
            out[x] = pixel


def _converted(convert: Any, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    result = np.empty_like(pixels)
    convert(*(array.view(np.uint32).reshape(pixels.shape[:2]) for array in (pixels, result)))
    return result


def inward(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return _converted(_premultiply, pixels)


def outward(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return _converted(_unpremultiply, pixels)
