"""Reading eight points of a region, each clamped to it or wrapped round it. Coordinates are in its texels."""

from typing import Any, NamedTuple

from render_proc.backends.cpu.blending import FULL_WEIGHT, WEIGHT_BITS, between, in_every_channel
from render_proc.backends.cpu.layout import (
    IMAGE_COLUMNS,
    IMAGE_HEIGHT,
    IMAGE_LEVELS,
    IMAGE_ROW_ANDS,
    IMAGE_WIDTH,
    Pixmap,
    memory_of,
)
from render_proc.backends.cpu.surfaces import MARGIN
from render_proc.kernels.declare import helper
from render_proc.kernels.simd import (
    F64,
    I32,
    I64,
    LANES,
    U8,
    U16,
    Value,
    branch,
    clamp,
    each_lane,
    floor,
    formula,
    maximum,
    minimum,
    narrowed,
    nearest_whole,
    where,
)
from render_proc.pipeline import catalog

# Keeps rounding error from deciding for a pixel centre that lies on the border of two texels, or two repeats.
BORDER_BIAS = 1 / 1024


class Axis(NamedTuple):
    """`count` texels are stored, from `first` in their image. The untrimmed picture spans `size` from `start`."""

    first: Any
    count: Any
    start: Any
    size: Any


class Level(NamedTuple):
    """A whole image, or one of its mipmaps."""

    pixmap: Pixmap
    width: Any
    height: Any


class Region(NamedTuple):
    pixmap: Pixmap  # from the region's own corner
    across: Axis
    up: Axis
    is_nearest: Any
    is_turned: Any
    repeats: Any
    image: Level
    levels: Any
    row_ands: Any


def region_column(regions: Any, index: Value, column: int) -> Value:
    return regions.item(index * 12 + column).to(F64)


@formula
def is_drawable(regions: Any, index: Any) -> Any:
    is_loaded = region_column(regions, index, catalog.FLAGS).to(I64) & catalog.LOADED != 0
    width, height = (region_column(regions, index, side) for side in (catalog.WIDTH, catalog.HEIGHT))
    return is_loaded & (width > 0.0) & (height > 0.0)


@formula
def region_at(regions: Any, images: Any, index: Any, shows_trimmed: Any, repeats: Any) -> Any:
    """Unless it `shows_trimmed` parts too, the picture is taken to be what is stored of it."""
    left, bottom, width, height, image, flags = (region_column(regions, index, each).to(I64) for each in range(6))
    x, y, wide, high = (region_column(regions, index, catalog.OFFSET_X + each) for each in range(4))
    row = [images.item(image * IMAGE_COLUMNS + column) for column in range(IMAGE_COLUMNS)]
    whole, is_turned = Pixmap(*row[:4]), flags & catalog.TURNED != 0

    def axis(first: Value, count: Value, start: Value, size: Value) -> Axis:
        return Axis(first, count, where(shows_trimmed, start, 0.0), where(shows_trimmed, size, count))

    return Region(
        whole._replace(origin=whole.origin + bottom * whole.stride + left),
        axis(left, width, -where(is_turned, y, x), where(is_turned, high, wide)),
        axis(bottom, height, where(is_turned, height - wide + x, -y), where(is_turned, wide, high)),
        flags & catalog.NEAREST != 0,
        is_turned,
        repeats,
        Level(whole, row[IMAGE_WIDTH], row[IMAGE_HEIGHT]),
        row[IMAGE_LEVELS],
        row[IMAGE_ROW_ANDS],
    )


def texel_at(region: Region, u: Value, v: Value) -> tuple[Value, Value]:
    """Where a point of the picture is stored, with (1, 1) as its top right. A turned one lies on its right side."""
    along, above = where(region.is_turned, v, u), where(region.is_turned, 1.0 - u, v)
    return region.across.start + along * region.across.size, region.up.start + above * region.up.size


def is_trimmed(region: Region) -> Value:
    across, up = region.across, region.up
    return ~((across.size == across.count) & (up.size == up.count) & (across.start == 0.0) & (up.start == 0.0))


def folded(coordinate: Value, axis: Axis, repeats: Value) -> Value:
    """Brought into the untrimmed picture."""

    def wrapped() -> Value:
        return coordinate - floor((coordinate - axis.start + BORDER_BIAS) * (1.0 / axis.size)) * axis.size

    return branch(repeats, wrapped, lambda: clamp(coordinate, axis.start, axis.start + axis.size))


def _in_weights(coordinate: Value, low: Any, high: Any) -> tuple[Value, Value]:
    """The texel whose centre is at or before it, and how far it is toward the next."""
    steps = nearest_whole(clamp(coordinate, low + 0.5, high + 0.5) * FULL_WEIGHT) - FULL_WEIGHT // 2
    return steps >> WEIGHT_BITS, steps & FULL_WEIGHT - 1


def taps(coordinate: Value, axis: Axis, region: Region) -> Any:
    """The two texels that a folded coordinate reads, and the second one's weight."""
    last = (axis.count - 1).to(I32)

    def nearest() -> Any:
        texel = clamp(coordinate, 0.0, last).to(I32)
        return texel, texel, (texel * 0).to(I32)

    def clamped() -> Any:
        texel, weight = _in_weights(coordinate, 0.0, last)
        return texel.to(I32), minimum(texel + 1, last).to(I32), weight.to(I32)

    def across_joins() -> Any:
        texel, weight = _in_weights(coordinate, -1.0, last + 0.99)
        return tuple(
            each.to(I32) for each in (where(texel < 0, last, texel), where(texel < last, texel + 1, 0), weight)
        )

    joins = region.repeats & (axis.size == axis.count)
    return branch(region.is_nearest, nearest, lambda: branch(joins, across_joins, clamped))


def corner_taps(pixmap: Pixmap, width: Value, height: Value, u: Value, v: Value) -> tuple[Value, Value]:
    """Clamped to this size: where the first of each point's four texels is, and their weights as a word's bytes."""
    (x, across), (y, up) = _in_weights(u, 0.0, width - 1), _in_weights(v, 0.0, height - 1)
    both = across * up + FULL_WEIGHT // 2 >> WEIGHT_BITS
    columns, upper = FULL_WEIGHT - across + (across << 8), up - both + (both << 8)
    return y * pixmap.stride + x, columns - upper + (upper << 16)


def mixed_corners(pixmap: Pixmap, places: list[Value], weights: Value) -> Value:
    """Neighbours are read in pairs, and one that lies past an edge has no weight."""
    total = 0
    for row in (0, 1):
        pairs = memory_of(pixmap).gather(pixmap.origin + row * pixmap.stride, places, F64)
        for side in (0, 1):
            texels = pairs.shuffled(range(side, 2 * LANES, 2)).view(U8)
            total += texels.to(U16) * in_every_channel(weights, 2 * row + side).to(U16)
    return narrowed(total, WEIGHT_BITS)


def bilinear(level: Level, u: Value, v: Value) -> Value:
    places, weights = corner_taps(*level, u, v)
    return mixed_corners(level.pixmap, each_lane(places), weights)


def texels_at(pixmap: Pixmap, places: list[Value]) -> Value:
    return memory_of(pixmap).gather(pixmap.origin, places).view(U8)


def _texels(region: Region, x: Value, y: Value) -> Value:
    return texels_at(region.pixmap, each_lane(y * region.pixmap.stride + x))


def nearest_places(region: Region, u: Value, v: Value) -> Value:
    x, y = clamp(u, 0.0, region.across.count - 1).to(I32), clamp(v, 0.0, region.up.count - 1).to(I32)
    return y * region.pixmap.stride + x


def sample(region: Region, u: Value, v: Value, mipmaps: Any) -> Value:
    """`mipmaps` holds whether they are used, two levels, and the second one's weight."""
    axes = region.across, region.up
    u, v = (folded(coordinate, axis, region.repeats) for coordinate, axis in zip((u, v), axes, strict=True))

    def full_size() -> Value:
        (x0, x1, across), (y0, y1, up) = taps(u, region.across, region), taps(v, region.up, region)
        rows = (between(_texels(region, x0, y), _texels(region, x1, y), in_every_channel(across)) for y in (y0, y1))
        return between(*rows, in_every_channel(up))

    def reduced() -> Value:
        x, y = (
            axis.first + clamp(where(region.is_nearest, floor(coordinate) + 0.5, coordinate), 0.5, axis.count - 0.5)
            for coordinate, axis in zip((u, v), axes, strict=True)
        )
        width, height = region.image.width.to(F64), region.image.height.to(F64)
        found = (bilinear(each, x * (each.width / width), y * (each.height / height)) for each in mipmaps[1:3])
        return between(*found, mipmaps[3])

    is_stored = (u > -0.01) & (u < region.across.count + 0.01) & (v > -0.01) & (v < region.up.count + 0.01)
    return where(is_stored, branch(mipmaps[0], reduced, full_size).view(I32), 0).view(U8)


@formula
def next_level(level: Level) -> Any:
    """As CpuImage lays them out."""
    pixmap, width, height = level.pixmap, maximum(level.width >> 1, 1), maximum(level.height >> 1, 1)
    origin = pixmap.origin + pixmap.stride * (level.height + 1) + MARGIN
    return Level(pixmap._replace(origin=origin, stride=pixmap.stride - level.width + width), width, height)


@helper
def mipmaps_for(region: Region, texels_a_pixel: float) -> Any:
    """What `sample` takes. Between two powers of two, the weight follows a parabola that is close to the logarithm."""
    level, rest, left = region.image, texels_a_pixel, region.levels - 1
    while rest >= 2.0 and left:
        level, rest, left = next_level(level), rest / 2, left - 1
    if left and rest > 1.0:
        weight = (rest - 1.0) * (1.3466 - 0.3466 * (rest - 1.0))
        return True, level, next_level(level), int(weight * FULL_WEIGHT + 0.5)
    return left < region.levels - 1, level, level, 0
