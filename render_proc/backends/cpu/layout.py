"""What Python and the kernels of this back end pass to each other."""

import ctypes
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from render_proc.kernels.declare import ArrayOf, FloatRows, Floats, Ints, LongRows, Longs, struct
from render_proc.kernels.simd import LANES, Memory, formula, maximum, minimum

BAND_BITS = 5
BAND_ROWS = 1 << BAND_BITS

# What draws an entry of a band. SWITCH only names the job of the entries that follow it.
SWITCH, CLEAR, COPY, MIX, COVER, ENLARGE, SPRITES, MESHES, SHAPES, PATHS = range(10)

# Pixels of a slanted picture are worked on about this many at a time, which stay in the nearest cache.
QUEUED_PIXELS = 512

# The last few entries of a band that are wide enough to hide all before them.
OCCLUDERS = 4


class Pixmap(NamedTuple):
    """Words in memory, of which pixel (x, y) is number `origin + y * stride + x`."""

    address: Any
    length: Any
    origin: Any
    stride: Any


class Box(NamedTuple):
    left: Any
    bottom: Any
    right: Any
    top: Any


NO_PIXMAP = Pixmap(0, 0, 0, 0)

# One call of the back end's interface. The matrix goes to the target's pixels from a group's space, or for MIX and
# COVER from those pixels to the source or the clip.
JOB = np.dtype(
    [(f"{pixmap}_{part}", "i8") for pixmap in ("target", "source", "mask") for part in Pixmap._fields]
    + [(name, "i8") for name in Box._fields]
    + [(name, "f8") for name in ("a", "b", "c", "d", "x", "y", "red", "green", "blue", "alpha", "snap")]
    + [(name, "f8") for name in ("origin_x", "origin_y", "pixel_ratio")]
    + [(name, "i8") for name in ("mode", "material", "source_width", "source_height")]
)
Jobs: TypeAlias = Annotated[NDArray[Any], ArrayOf(JOB)]

# A row of `Raster.images`: a Pixmap, then these. Each image has a word for each row, the AND of its pixels.
IMAGE_WIDTH, IMAGE_HEIGHT, IMAGE_LEVELS, IMAGE_ROW_ANDS, IMAGE_COLUMNS = range(4, 9)

# A row of `Raster.materials`: whether it can be drawn, then a colour matrix of four rows of five.
MATERIAL_COLUMNS = 21


@struct
class Raster(ctypes.Structure):
    jobs: Jobs
    entries: Longs  # `capacity` for each band
    capacity: int
    band_count: int
    counts: Longs  # by band
    latest_jobs: Longs  # by band
    occluders: LongRows  # by band: how many there have been, then a ring of jobs and places
    totals: Longs  # the next band to paint; about how many pixels there are to paint; a bit for each painter
    images: LongRows  # by index in the catalog
    materials: FloatRows  # the same
    painters: Longs  # their addresses
    # Painters get these structs by address.
    own_address: int
    mirror_address: int
    catalog_address: int


NEXT_BAND, WORK, PAINTERS_USED = range(3)


@struct
class Scratch(ctypes.Structure):
    """One thread's working space, in rows of `pitch` items."""

    pitch: int
    taps: Ints  # for each column of a picture: its two texels, and the second one's weight
    rows: Ints  # two rows of a picture, and for each the AND and the OR of its runs
    spans: Ints  # for each row of an outline its first column; then for each its end
    points: Floats  # where queued pixels lie in their picture
    queue: Ints  # and what else is known of them
    coverage: Floats  # a band of a path; all zero between paths
    extents: Longs  # for each row of that, the first and the last column that were touched

    @staticmethod
    def pitch_for(width: int) -> int:
        return width + 2 * LANES

    @classmethod
    def for_width(cls, width: int) -> "Scratch":
        pitch = cls.pitch_for(width)
        taps, rows = np.empty(3 * pitch, np.int32), np.empty(4 * pitch, np.int32)
        points, queue = np.zeros(3 * QUEUED_PIXELS, np.float32), np.zeros(7 * QUEUED_PIXELS, np.int32)
        coverage, extents = np.zeros(BAND_ROWS * pitch, np.float32), np.empty(2 * BAND_ROWS, np.int64)
        return cls(pitch, taps, rows, np.zeros(2 * BAND_ROWS, np.int32), points, queue, coverage, extents)


@formula
def entry_of(painter: Any, slot: Any, element: Any) -> Any:
    return element << 32 | painter << 24 | slot


@formula
def parts_of(entry: Any) -> Any:
    """Its painter, slot and element."""
    return entry >> 24 & 255, entry & 0xFFFFFF, entry >> 32


def memory_of(pixmap: Pixmap) -> Memory:
    return Memory(pixmap.address, pixmap.length)


def pixmap_in(job: Any, name: str) -> Pixmap:
    return Pixmap(*(getattr(job, f"{name}_{part}") for part in Pixmap._fields))


@formula
def target_and_clip(job: Any, band: Any) -> Any:
    bottom = band << BAND_BITS
    clip = Box(job.left, maximum(job.bottom, bottom), job.right, minimum(job.top, bottom + BAND_ROWS))
    return pixmap_in(job, "target"), clip
