"""Pixels at the renderer's edges.

Outside they are RGBA with straight alpha, top row first. Inside they are premultiplied words with blue in the low
byte, bottom row first. That is the byte order of nearly every display, so showing them is a plain copy.
"""

import numpy as np
from numpy.typing import NDArray

from render_proc.kernels.declare import Bytes, Words, helper, kernel


@helper
def swap_red_and_blue(pixel: np.uint32) -> np.uint32:
    return np.uint32(pixel & 0xFF00FF00 | (pixel & 255) << 16 | pixel >> 16 & 255)


@kernel
def _premultiply(source: Words, width: int, height: int, result: Words) -> None:
    pair_mask, half = np.uint32(0x00FF00FF), np.uint32(0x00800080)
    for y in range(height):
        line, out = y * width, (height - 1 - y) * width
        for x in range(width):
            # Two channels at once, each rounded exactly: t / 255 is (t + t / 256) / 256.
            pixel = swap_red_and_blue(source[np.uint64(line + x)])
            alpha = np.uint32(pixel >> 24)
            pair = np.uint32(np.uint32(pixel & pair_mask) * alpha + half)
            green = np.uint32(np.uint32(pixel >> 8 & 255) * alpha + 128)
            pair = np.uint32(pair + np.uint32(pair >> 8 & pair_mask)) >> 8 & pair_mask
            result[np.uint64(out + x)] = pair | np.uint32(green + np.uint32(green >> 8)) & 0xFF00 | alpha << 24


@helper
def _straight(pixel: int) -> int:
    alpha = pixel >> 24
    if not 0 < alpha < 255:
        return pixel
    straight = alpha << 24
    for shift in range(0, 24, 8):
        straight |= min(((pixel >> shift & 255) * 255 + alpha // 2) // alpha, 255) << shift
    return straight


@kernel
def _unpremultiply(source: Words, top_row: int, stride: int, width: int, height: int, result: Words) -> None:
    for y in range(height):
        line, out = top_row + y * stride, y * width
        common = np.uint32(0xFFFFFFFF)
        for x in range(width):  # this loop has no branch, and for an opaque line it is all
            pixel = source[np.uint64(line + x)]
            result[np.uint64(out + x)] = swap_red_and_blue(pixel)
            common = np.uint32(common & pixel)
        for x in range(width if common >> 24 != 255 else 0):
            result[np.uint64(out + x)] = _straight(np.int64(result[np.uint64(out + x)]))


@kernel
def drop_alpha(source: Bytes, result: Bytes) -> None:
    for at in range(len(result) // 3):
        pixel, out = np.uint64(4 * at), np.uint64(3 * at)
        result[out] = source[pixel]
        result[out + np.uint64(1)] = source[pixel + np.uint64(1)]
        result[out + np.uint64(2)] = source[pixel + np.uint64(2)]


def inward(pixels: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """(height, width, 4) bytes as (height, width) words."""
    height, width, _ = pixels.shape
    result = np.empty((height, width), np.uint32)
    _premultiply(pixels.reshape(-1).view(np.uint32), width, height, result.reshape(-1))
    return result


def outward(words: Words, top_row: int, stride: int, size: tuple[int, int], result: Bytes) -> None:
    """Fill `result` from the picture whose top row starts at `top_row`, and each lower one `stride` words on."""
    _unpremultiply(words, top_row, stride, *size, result.view(np.uint32))
