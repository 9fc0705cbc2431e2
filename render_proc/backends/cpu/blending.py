"""Arithmetic on eight premultiplied pixels, held as 32 bytes."""

from typing import Any, NamedTuple

from render_proc.backends.cpu.layout import Pixmap, memory_of
from render_proc.backends.interface import REPLACE
from render_proc.kernels.simd import (
    F32,
    I32,
    LANES,
    U8,
    U16,
    Value,
    branch,
    clamp,
    formula,
    maximum,
    narrowed,
    nearest_whole,
    pack,
    saturating_add,
    splat,
    vector,
    where,
)
from shm.protocol.rows import BLENDS

NORMAL, ADD, MULTIPLY = (BLENDS.index(name) for name in ("normal", "add", "multiply"))
WHITE_WORD = -1
# Weights of filters go up to this, so that they multiply as bytes.
WEIGHT_BITS = 7
FULL_WEIGHT = 1 << WEIGHT_BITS


class Brush(NamedTuple):
    target: Pixmap
    blend: Any
    color: Any  # a premultiplied word


def lane_numbers(element: Any = I32) -> Value:
    return vector(range(LANES), element)


def in_every_channel(words: Value, byte: int = 0) -> Value:
    """One byte of each of eight words, as all four bytes of its pixel."""
    return words.view(U8).shuffled(at & ~3 | byte for at in range(4 * LANES))


def repeated(word: Any) -> Value:
    return splat(word, I32).view(U8)


def alphas(pixels: Value) -> Value:
    return in_every_channel(pixels, 3)


def divided_by_255(products: Value) -> Value:
    """Rounded exactly: t / 255 is (t + t / 256) / 256."""
    return (products + (products + 128 >> 8) + 128 >> 8).to(U8)


def scaled(pixels: Value, factors: Value) -> Value:
    """Times factors from 0 to 255."""
    return divided_by_255(pixels.to(U16) * factors.to(U16))


def weighted(first: Value, first_weights: Value, second: Value, second_weights: Value) -> Value:
    total = first.to(U16) * first_weights.to(U16) + second.to(U16) * second_weights.to(U16)
    return narrowed(total, WEIGHT_BITS)


def between(first: Value, second: Value, weights: Value) -> Value:
    weights = weights if weights.is_vector else splat(weights, U8, 4 * LANES)
    return weighted(first, FULL_WEIGHT - weights, second, weights)


def first_few(pixels: Value, count: Value) -> Value:
    return where(lane_numbers() < count, pixels.view(I32), 0).view(U8)


def tinted(pixels: Value, word: Value) -> Value:
    return branch(word == WHITE_WORD, lambda: pixels, lambda: scaled(pixels, repeated(word)))


def as_bytes(shares: Value) -> Value:
    """Eight numbers from 0 to 1, as factors for `scaled`."""
    return in_every_channel(nearest_whole(shares * 255.0))


def blended(source: Value, beneath: Value, blend: Value) -> Value:
    def over(kept: Value) -> Value:
        return saturating_add(source, scaled(beneath, kept))

    def multiplied() -> Value:
        return saturating_add(scaled(source, beneath), scaled(beneath, ~alphas(source)))

    def rarer() -> Value:
        return branch(
            blend == ADD,
            lambda: saturating_add(source, beneath),
            lambda: branch(blend == MULTIPLY, multiplied, lambda: over(~source)),
        )

    return branch(blend == NORMAL, lambda: over(~alphas(source)), rarer)


@formula
def load_pixels(pixmap: Pixmap, x: Any, y: Any) -> Value:
    return memory_of(pixmap).load(pixmap.origin + y * pixmap.stride + x).view(U8)


@formula
def store_pixels(pixmap: Pixmap, x: Any, y: Any, pixels: Value) -> None:
    memory_of(pixmap).store(pixmap.origin + y * pixmap.stride + x, pixels.view(I32))


@formula
def blend_pixels(target: Pixmap, x: Any, y: Any, source: Value, blend: Value) -> None:
    store_pixels(target, x, y, blended(source, load_pixels(target, x, y), blend))


@formula
def put_pixels(target: Pixmap, x: Any, y: Any, source: Value, blend: Value, count: Value) -> None:
    """As `blend_pixels` for the first `count`, where the blend may also be REPLACE."""

    def replaced() -> Value:
        beneath = load_pixels(target, x, y).view(I32)
        return where(lane_numbers() < count, source.view(I32), beneath).view(U8)

    result = branch(
        blend == REPLACE,
        lambda: branch(count >= LANES, lambda: source, replaced),
        lambda: blended(first_few(source, count), load_pixels(target, x, y), blend),
    )
    store_pixels(target, x, y, result)


@formula
def put_color(brush: Brush, x: Any, y: Any, count: Any) -> None:
    is_opaque = (brush.blend == NORMAL) & (brush.color >> 24 == -1)
    put_pixels(brush.target, x, y, repeated(brush.color), where(is_opaque, REPLACE, brush.blend), count)


@formula
def put_coverage(brush: Brush, x: Any, y: Any, coverage: Value, count: Any) -> None:
    shares = where(lane_numbers() < count, coverage, 0.0)
    blend_pixels(brush.target, x, y, scaled(repeated(brush.color), as_bytes(shares)), brush.blend)


# One colour, as four floats from 0 to 1 in the order red, green, blue, alpha


def unpacked(rgba_word: Value) -> Value:
    return pack([rgba_word], I32).view(U8).to(F32) * (1 / 255)


def premultiplied(color: Value) -> Value:
    return color * color.shuffled([3, 3, 3, 4], splat(1.0, F32, 4))


def as_word(color: Value) -> Value:
    return (color * 255.0 + 0.5).to(I32).to(U8).shuffled([2, 1, 0, 3]).view(I32)[0]


def recolored(pixels: Value, materials: Any, row: Value) -> Value:
    """Through the colour matrix that starts at `row` of a flat table."""
    words = pixels.view(I32)
    red, green, blue, alpha = ((words >> shift & 255).to(F32) for shift in (16, 8, 0, 24))
    straighten = 1.0 / maximum(alpha, 1e-3)
    color = red * straighten, green * straighten, blue * straighten, alpha * (1 / 255), 1.0
    red, green, blue, alpha = (
        clamp(sum(color[column] * materials.item(row + 5 * line + column) for column in range(5)), 0.0, 1.0)
        for line in range(4)
    )
    channels = zip((blue * alpha, green * alpha, red * alpha, alpha), (0, 8, 16, 24), strict=True)
    return sum((channel * 255.0 + 0.5).to(I32) << shift for channel, shift in channels).view(U8)
