"""Pixels at the renderer's edges.

Outside they are RGBA with straight alpha, top row first. Inside they are premultiplied words with blue in the low
byte, bottom row first. That is the byte order of nearly every display, so showing them is a plain copy.
"""

import ctypes
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from render_proc.kernels.declare import ArrayOf, Bytes, Longs, Words, helper, kernel, struct
from render_proc.kernels.simd import take_ticket
from shm.protocol.wire import PALETTE_BYTES

_Indices: TypeAlias = Annotated[NDArray[np.uint16], ArrayOf(np.uint16)]


@helper
def _take_opaque_rows(source: Words, width: int, height: int, result: Words) -> int:
    """Video and most arrays are opaque, and need no multiplying. Returns the first row that is not."""
    for y in range(height):
        line, out, common = y * width, (height - 1 - y) * width, np.uint32(0xFF000000)
        for x in range(width):
            pixel = source[np.uint64(line + x)]
            result[np.uint64(out + x)] = pixel & 0xFF00FF00 | (pixel & 255) << 16 | pixel >> 16 & 255
            common = np.uint32(common & pixel)
        if common != 0xFF000000:
            return y
    return height


@kernel
def _premultiply(source: Words, width: int, height: int, result: Words) -> None:
    pair_mask, half = np.uint32(0x00FF00FF), np.uint32(0x00800080)
    for y in range(_take_opaque_rows(source, width, height, result), height):
        line, out = y * width, (height - 1 - y) * width
        for x in range(width):
            # Two channels at once, each rounded exactly: t / 255 is (t + t / 256) / 256.
            pixel = source[np.uint64(line + x)]
            alpha = np.uint32(pixel >> 24)
            pair = np.uint32(np.uint32(pixel & pair_mask) * alpha + half)
            green = np.uint32(np.uint32(pixel >> 8 & 255) * alpha + 128)
            pair = np.uint32(pair + np.uint32(pair >> 8 & pair_mask)) >> 8 & pair_mask
            pair = np.uint32(np.uint32(pair << 16) | np.uint32(pair) >> 16)  # blue goes first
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


@struct
class Picture(ctypes.Structure):
    """Its top row starts at word `top_row`, and each lower one `stride` words on."""

    words: Words
    top_row: int
    stride: int
    width: int
    height: int


@helper
def _put(result: Bytes, at: int, channels: int, pixel: int) -> None:
    result[np.uint64(at)], result[np.uint64(at + 1)], result[np.uint64(at + 2)] = pixel >> 16, pixel >> 8, pixel
    if channels == 4:
        result[np.uint64(at + 3)] = pixel >> 24


@helper
def _unpremultiply(picture: Picture, channels: int, result: Bytes) -> None:
    width, source = picture.width, picture.words.view(np.uint8)
    for y in range(picture.height):
        line, out, least_alpha = picture.top_row + y * picture.stride, y * width * channels, np.uint8(255)
        for x in range(width):  # this loop has no branch, and for an opaque line it is all
            pixel, at = 4 * (line + x), out + channels * x
            blue, green = source[np.uint64(pixel)], source[np.uint64(pixel + 1)]
            red, alpha = source[np.uint64(pixel + 2)], source[np.uint64(pixel + 3)]
            result[np.uint64(at)], result[np.uint64(at + 1)], result[np.uint64(at + 2)] = red, green, blue
            if channels == 4:
                result[np.uint64(at + 3)] = alpha
            least_alpha = min(least_alpha, alpha)
        for x in range(width if least_alpha != 255 else 0):
            _put(result, out + channels * x, channels, _straight(np.int64(picture.words[np.uint64(line + x)])))


@kernel
def outward(picture: Picture, result: Bytes) -> None:
    """`result` has three bytes for each pixel, or four."""
    if len(result) == 3 * picture.width * picture.height:
        _unpremultiply(picture, 3, result)
    else:
        _unpremultiply(picture, 4, result)


@kernel
def outward_in_turn(addresses: Longs, ticket: Longs, result: Bytes) -> None:
    """Pictures of one size, one after another. Several threads may run this at once, with one `ticket`."""
    size, at = len(result) // len(addresses), take_ticket(ticket)
    while at < len(addresses):
        outward(addresses[at], result[at * size : (at + 1) * size])
        at = take_ticket(ticket)


def inward(pixels: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """(height, width, 4) bytes as (height, width) words."""
    height, width, _ = pixels.shape
    result = np.empty((height, width), np.uint32)
    _premultiply(pixels.reshape(-1).view(np.uint32), width, height, result.reshape(-1))
    return result


@kernel
def _look_up(indices: _Indices, palette: Words, width: int, height: int, result: Words) -> None:
    last = np.uint64(len(palette) - 1)
    for y in range(height):
        line, out = y * width, (height - 1 - y) * width
        for x in range(width):
            result[np.uint64(out + x)] = palette[min(np.uint64(indices[np.uint64(line + x)]), last)]


def from_palette(blob: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint32]:
    """A palette and then indices, as the wire holds them, as (height, width) words."""
    palette, result = inward(blob[:PALETTE_BYTES].reshape(1, -1, 4)), np.empty(size[::-1], np.uint32)
    _look_up(blob[PALETTE_BYTES:].view(np.uint16), palette.reshape(-1), *size, result.reshape(-1))
    return result
