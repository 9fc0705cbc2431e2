"""Paints bands until none is left. Each thread runs this."""

from typing import Any

from render_proc.backends.cpu import layout
from render_proc.backends.cpu.blending import as_word, load_pixels, put_pixels, repeated
from render_proc.backends.cpu.layout import OCCLUDERS, Raster, parts_of, pixmap_in, target_and_clip
from render_proc.backends.interface import REPLACE
from render_proc.kernels.declare import helper, kernel
from render_proc.kernels.simd import F32, LANES, as_value, branch, call_kernel, formula, pack, take_ticket


@formula
def _background_and_source(job: Any) -> Any:
    return as_word(pack([job.red, job.green, job.blue, job.alpha], F32)), pixmap_in(job, "source")


@formula
def _replace(target: Any, x: Any, y: Any, count: Any, is_copy: Any, color: Any, source: Any) -> None:
    pixels = branch(is_copy, lambda: load_pixels(source, x, y), lambda: repeated(color))
    put_pixels(target, x, y, pixels, as_value(REPLACE), count)


@helper
def _clear_or_copy(job: Any, band: int, is_copy: bool) -> None:
    (target, clip), (color, source) = target_and_clip(job, band), _background_and_source(job)
    for y in range(clip.bottom, clip.top):
        for x in range(clip.left, clip.right, LANES):
            _replace(target, x, y, clip.right - x, is_copy, color, source)


@kernel
def paint_bands(raster: Raster, scratch_address: int) -> bool:
    """Returns whether a painter failed its bounds check.

    A painter draws the entries from `at` that are its own, and returns where it stopped. Given an `end` of 0, it
    draws nothing, and returns whether that one entry would hide all that is beneath it in its clip.
    """
    structs = raster.own_address, raster.mirror_address, raster.catalog_address, scratch_address
    while True:
        band = take_ticket(raster.totals)
        if band >= raster.band_count:
            return False
        first = band * raster.capacity
        at, end, job, occluders = first, first + raster.counts[band], 0, raster.occluders[band, 0]
        for number in range(occluders - 1, max(occluders - OCCLUDERS, 0) - 1, -1):
            occluder = raster.occluders[band, 1 + number % OCCLUDERS]
            place = first + (occluder & 0xFFFFFFFF)
            address = raster.painters[parts_of(raster.entries[place])[0]]
            if call_kernel(address, (*structs, occluder >> 32, band, place, 0)) > 0:
                at, job = place, occluder >> 32
                break
        while at < end:
            painter, _, element = parts_of(raster.entries[at])
            if painter > layout.COPY:
                at = call_kernel(raster.painters[painter], (*structs, job, band, at, end))
                if at < 0:
                    return True
                continue
            if painter == layout.SWITCH:
                job = element
            else:
                _clear_or_copy(raster.jobs[job], band, painter == layout.COPY)
            at += 1


@kernel
def empty_bands(raster: Raster) -> None:
    for at in range(len(raster.totals)):
        raster.totals[at] = 0
    for band in range(len(raster.counts)):
        raster.counts[band], raster.latest_jobs[band], raster.occluders[band, 0] = 0, -1, 0
