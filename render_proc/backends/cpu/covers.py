"""The painter that puts one surface over another: the last step of a clip, a fade, a blend or an effect."""

from typing import Any

from render_proc.backends.cpu.blending import (
    as_bytes,
    as_word,
    divided_by_255,
    lane_numbers,
    load_pixels,
    premultiplied,
    put_pixels,
    recolored,
    store_pixels,
    tinted,
)
from render_proc.backends.cpu.layout import MATERIAL_COLUMNS, MIX, Raster, Scratch, parts_of, pixmap_in, target_and_clip
from render_proc.backends.cpu.placing import through
from render_proc.kernels.declare import kernel
from render_proc.kernels.simd import F32, I32, LANES, U16, branch, formula, pack, splat, where
from render_proc.pipeline.catalog import Catalog
from render_proc.pipeline.mirror import Mirror


@formula
def _settings(job: Any) -> Any:
    tint = as_word(premultiplied(pack([job.red, job.green, job.blue, job.alpha], F32)))
    return pixmap_in(job, "source"), pixmap_in(job, "mask"), tint, job.alpha, job.mode, job.material


@formula
def _mix(job: Any, target: Any, settings: Any, x: Any, y: Any, count: Any) -> None:
    source, mask, _, share, is_inverted, _ = settings
    starts = through(job, x + 0.5, y + 0.5)
    u, v = lane_numbers(F32) * job.a + starts[0], lane_numbers(F32) * job.b + starts[1]
    inside = branch(
        mask.address != 0,
        lambda: (load_pixels(mask, x, y).view(I32) >> 24 & 255).to(F32) * (1 / 255),
        lambda: splat(1.0, F32),
    )
    inside = where((u >= 0.0) & (u < 1.0) & (v >= 0.0) & (v < 1.0), inside, 0.0)
    shares = as_bytes(where(lane_numbers() < count, where(is_inverted != 0, 1.0 - inside, inside) * share, 0.0))
    total = load_pixels(source, x, y).to(U16) * shares.to(U16) + load_pixels(target, x, y).to(U16) * (~shares).to(U16)
    store_pixels(target, x, y, divided_by_255(total))


@formula
def _cover(target: Any, settings: Any, materials: Any, x: Any, y: Any, count: Any) -> None:
    source, _, tint, _, blend, material = settings
    found = load_pixels(source, x, y)
    pixels = branch(material != 0, lambda: recolored(found, materials, material * MATERIAL_COLUMNS + 1), lambda: found)
    put_pixels(target, x, y, tinted(pixels, tint), blend, count)


@kernel
def paint_cover(
    raster: Raster, mirror: Mirror, catalog: Catalog, scratch: Scratch, job_index: int, band: int, at: int, end: int
) -> int:
    job, is_mix = raster.jobs[job_index], parts_of(raster.entries[at])[0] == MIX
    (target, clip), settings = target_and_clip(job, band), _settings(job)
    for y in range(clip.bottom, clip.top):
        for x in range(clip.left, clip.right, LANES):
            if is_mix:
                _mix(job, target, settings, x, y, clip.right - x)
            else:
                _cover(target, settings, raster.materials, x, y, clip.right - x)
    return at + 1
