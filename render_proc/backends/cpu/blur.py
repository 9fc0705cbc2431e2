"""A blur at reduced size, in the three steps that `backends.effects` lays down."""

import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from render_proc.backends.cpu.blending import Brush, as_word, premultiplied
from render_proc.backends.cpu.layout import Pixmap, Raster, Scratch, pixmap_in, target_and_clip
from render_proc.backends.cpu.placing import through
from render_proc.backends.cpu.sampling import Axis, Level, Region
from render_proc.backends.cpu.surfaces import CpuSurface
from render_proc.backends.cpu.upright import paint_stretched
from render_proc.backends.effects import HALVING, BlurKernel, halved
from render_proc.kernels.declare import Ints, kernel, struct
from render_proc.kernels.simd import F32, F64, I32, LANES, U8, U16, Memory, branch, clamp, formula, pack, splat
from render_proc.pipeline.catalog import Catalog
from render_proc.pipeline.memory_limit import MemoryLimit
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.viewport import Pixels

_WEIGHT_BITS = 8
# Pixels at each end of a row that repeat its edge: more than the widest filter and two vectors.
_RIM = 32


@struct
class _Filter(ctypes.Structure):
    """Along each axis, pixel `i` of the target is the source's from `i * step + start` on, by `weights`."""

    weights: Ints
    step: int
    start_x: int
    start_y: int
    source_address: int
    source_length: int
    source_origin: int
    source_stride: int
    source_width: int
    source_height: int
    target_address: int
    target_length: int
    target_origin: int
    target_stride: int
    target_width: int


@formula
def _half_a_level() -> Any:
    return splat(1 << _WEIGHT_BITS - 1, U16, 4 * LANES)


@formula
def _add_row(total: Any, how: Any, x: Any, y: Any, weight: Any) -> Any:
    at = how.source_origin + clamp(y, 0, how.source_height - 1) * how.source_stride + x
    return total + Memory(how.source_address, how.source_length).load(at).view(U8).to(U16) * weight


@formula
def _add_columns(total: Any, row: Any, at: Any, step: Any, weight: Any) -> Any:
    pixels = branch(step == 1, lambda: row.load(at), lambda: row.load(at, 2 * LANES).shuffled(range(0, 2 * LANES, 2)))
    return total + pixels.view(U8).to(U16) * weight


def _as_pixels(total: Any) -> Any:
    return (total >> _WEIGHT_BITS).to(U8).view(I32)


@formula
def _keep(row: Any, at: Any, total: Any) -> None:
    row.store(at, _as_pixels(total))


@formula
def _write(how: Any, x: Any, y: Any, total: Any) -> None:
    at = how.target_origin + y * how.target_stride + x
    Memory(how.target_address, how.target_length).store(at, _as_pixels(total))


@kernel
def _filter_rows(how: _Filter, bottom: int, top: int, row: Ints) -> None:
    weights, step, width = how.weights, how.step, how.source_width
    for y in range(bottom, top):
        for x in range(0, width, LANES):
            total = _half_a_level()
            for tap in range(len(weights)):
                total = _add_row(total, how, x, y * step + how.start_y + tap, weights[tap])
            _keep(row, _RIM + x, total)
        for x in range(_RIM):
            row[x], row[_RIM + width + x] = row[_RIM], row[_RIM + width - 1]
        for x in range(0, how.target_width, LANES):
            total = _half_a_level()
            for tap in range(len(weights)):
                total = _add_columns(total, row, _RIM + x * step + how.start_x + tap, step, weights[tap])
            _write(how, x, y, total)


@functools.lru_cache(256)
def _whole_weights(weights: Sequence[float]) -> Ints:
    """They add up exactly, so that a flat colour stays as it is."""
    whole = np.round(np.array(weights) * (1 << _WEIGHT_BITS)).astype(np.int32)
    whole[len(whole) // 2] += (1 << _WEIGHT_BITS) - whole.sum()
    return whole


def blurred(
    picture: CpuSurface,
    blur: BlurKernel,
    memory: MemoryLimit,
    share_out: Callable[[Callable[[int, int], None], int], None],
) -> tuple[CpuSurface, Pixels]:
    """The picture's box at reduced size, and where that lies there. `share_out` runs part `i` of `n` on each thread."""
    box, bell = picture.box, (*blur.weights[:0:-1], *blur.weights)
    source = picture.pixmap._replace(origin=picture.pixmap.origin + box[1] * picture.pixmap.stride + box[0])
    for step, weights, first in [*[(2, HALVING, -1)] * blur.halvings, (1, bell, -(len(bell) // 2))]:
        reduced = halved(box) if step == 2 else box
        size, (width, height) = (box[2] - box[0], box[3] - box[1]), (reduced[2] - reduced[0], reduced[3] - reduced[1])
        result = CpuSurface((width, height), memory)
        starts = (reduced[axis] * step + first - box[axis] for axis in (0, 1))
        how = _Filter(_whole_weights(weights), step, *starts, *source, *size, *result.pixmap, width)
        share_out(functools.partial(_filter_part, how, height), width * height * len(weights) * step // 2)
        picture, box, source = result, reduced, result.pixmap
    return picture, box


def _filter_part(how: _Filter, height: int, part: int, parts: int) -> None:
    row = np.empty(how.source_width + 2 * _RIM, np.int32)
    _filter_rows(how, height * part // parts, height * (part + 1) // parts, row)


@formula
def _enlargement(job: Any, target: Pixmap, left: Any, bottom: Any) -> Any:
    source, width, height, no = pixmap_in(job, "source"), job.source_width, job.source_height, job.mode < 0
    axes = (Axis(0, count, 0.0, count.to(F64)) for count in (width, height))
    tint = as_word(premultiplied(pack([job.red, job.green, job.blue, job.alpha], F32)))
    u, v = through(job, left + 0.5, bottom + 0.5)
    region = Region(source, *axes, no, no, no, Level(source, width, height), 1, 0)
    return Brush(target, job.mode, tint), region, (u, job.a, v, job.d)


@kernel
def paint_enlarged(
    raster: Raster, mirror: Mirror, catalog: Catalog, scratch: Scratch, job_index: int, band: int, at: int, end: int
) -> int:
    target, clip = target_and_clip(raster.jobs[job_index], band)
    brush, region, mapping = _enlargement(raster.jobs[job_index], target, clip.left, clip.bottom)
    paint_stretched(brush, clip, region, mapping, scratch)
    return at + 1
