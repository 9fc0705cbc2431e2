"""Collects jobs for surfaces of one size, and has them painted when their pixels are needed or the lists are full."""

import ctypes
import importlib
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from render_proc.backends.cpu import layout
from render_proc.backends.cpu.bands import empty_bands, paint_bands
from render_proc.backends.cpu.binning import bin_box, bin_quads
from render_proc.backends.cpu.layout import BAND_ROWS, JOB, NO_PIXMAP, OCCLUDERS, Raster, Scratch
from render_proc.backends.cpu.surfaces import CpuSurface
from render_proc.backends.cpu.threads import PIXELS_A_THREAD, threads
from render_proc.kernels.load import load_kernels
from render_proc.pipeline.batch import Draw
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.planner import Plan
from render_proc.pipeline.viewport import IDENTITY, WHITE, Matrix, Pixels, shifted
from shm.protocol.rows import MESH
from shm.protocol.tables import blank_like, grown

# Each is compiled or loaded when something first needs it.
PAINTERS = {
    layout.SPRITES: ("sprites", "paint_sprites"),
    layout.MESHES: ("meshes", "paint_meshes"),
    layout.SHAPES: ("shapes", "paint_shapes"),
    layout.PATHS: ("paths", "paint_paths"),
    layout.MIX: ("covers", "paint_cover"),
    layout.COVER: ("covers", "paint_cover"),
    layout.ENLARGE: ("blur", "paint_enlarged"),
}
_MOST_JOBS = 1024
_ENTRIES_A_BAND = (1 << 14) + 40  # not a power of two, or every band's end would compete for the same cache lines
_JOB = struct.Struct("".join("q" if JOB[name] == np.int64 else "d" for name in JOB.names or ()))


class Recorder:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self.raster = raster = Raster(jobs=np.zeros(_MOST_JOBS, JOB), capacity=_ENTRIES_A_BAND)
        raster.totals, raster.painters = np.zeros(3, np.int64), np.zeros(max(PAINTERS) + 1, np.int64)
        raster.images, raster.materials = (
            np.zeros((1, layout.IMAGE_COLUMNS), np.int64),
            np.ones((1, layout.MATERIAL_COLUMNS), np.float32),
        )
        raster.own_address, raster.mirror_address = ctypes.addressof(raster), ctypes.addressof(mirror)
        raster.catalog_address = ctypes.addressof(mirror.catalog)
        self._job_bytes = raster.jobs.view(np.uint8).data
        self._job_count = 0
        self._size = 0, 0
        self.painters_ready = (1 << min(PAINTERS)) - 1
        self._scratches: list[Scratch] = []
        self._reserve(1)
        self.most_threads = 1

    def _reserve(self, bands: int) -> None:
        raster = self.raster
        raster.entries = blank_like(raster.totals, bands * _ENTRIES_A_BAND)
        raster.counts, raster.latest_jobs = np.zeros(bands, np.int64), np.full(bands, -1, np.int64)
        raster.occluders = np.zeros((bands, 1 + OCCLUDERS), np.int64)

    def _add_job(self, surface: CpuSurface, *fields: Any) -> int:
        if surface.size != self._size or self._job_count == _MOST_JOBS:
            self.flush()
            self._size, self.raster.band_count = surface.size, -(-surface.size[1] // BAND_ROWS)
            if self.raster.band_count > len(self.raster.counts):
                self._reserve(self.raster.band_count)
        _JOB.pack_into(self._job_bytes, self._job_count * _JOB.size, *surface.pixmap, *fields)
        self._job_count += 1
        return self._job_count - 1

    def add_box(
        self,
        painter: int,
        surface: CpuSurface,
        box: Pixels,
        color: Sequence[float] = WHITE,
        source: CpuSurface | None = None,
        mask: CpuSurface | None = None,
        matrix: Matrix = IDENTITY,
        mode: int = 0,
        material: int = 0,
    ) -> None:
        if box[0] < box[2] and box[1] < box[3]:
            job = self._add_job(surface, *_box_fields(box, color, source, mask, matrix, mode, material))
            if bin_box(self.raster, job, painter):
                self.flush()

    def add_quads(self, surface: CpuSurface, plan: Plan, draws: list[Draw], may_hide: bool) -> None:
        """With `may_hide`, nothing recorded earlier matters where these quads are opaque."""
        fields, job = _quad_fields(surface, plan, may_hide), -1
        for first, count, slot in _joined(draws):
            while count:
                job = self._add_job(surface, *fields) if job < 0 else job
                done, is_full = bin_quads(
                    self.raster, self._mirror, self._mirror.catalog, job, plan.entries, first, count, slot
                )
                first, count = first + done * self._elements_a_quad(slot), count - done
                if is_full:
                    self.flush()
                    job = -1

    def write_jobs(self, surface: CpuSurface, background: Sequence[float], plans: list[Plan]) -> None:
        """A job that clears, then one for each plan's quads, for a kernel to list. They last until another is added."""
        self.flush()
        self._add_job(surface, *_box_fields((0, 0, *surface.size), background))
        for plan in plans:
            self._add_job(surface, *_quad_fields(surface, plan, True))
        self._job_count = 0

    def _elements_a_quad(self, slot: int) -> int:
        return 3 if slot and self._mirror.nodes["form"][slot] == MESH else 1

    def _threads_for(self, pixels: int) -> int:
        return max(1, min(self.most_threads, pixels // PIXELS_A_THREAD))

    def share_out(self, work: Callable[[int, int], None], pixels: int) -> None:
        """Runs part `i` of `n` on each of as many threads as this many pixels are worth."""
        parts = self._threads_for(pixels)
        threads.run(lambda part: work(part, parts), parts)

    def flush(self) -> None:
        if self._job_count:
            self.paint_listed()

    def paint_listed(self) -> None:
        raster = self.raster
        _, work, painters_used = raster.totals.tolist()
        if painters_used & ~self.painters_ready:
            self._load_painters(painters_used)
        count = min(self._threads_for(work), raster.band_count)
        self._reserve_scratches(count)
        threads.run(self._paint, count)
        self._job_count = 0
        empty_bands(raster)

    def _reserve_scratches(self, count: int) -> None:
        if len(self._scratches) < count or self._scratches[0].pitch < Scratch.pitch_for(self._size[0]):
            self._scratches = [Scratch.for_width(self._size[0]) for _ in range(count)]

    def scratch_address(self) -> int:
        """For a kernel that paints what it has listed. It holds until this recorder paints."""
        self._reserve_scratches(1)
        return ctypes.addressof(self._scratches[0])

    def cover_catalog(self) -> None:
        """Rows may name any index in the catalog, so each needs a place in the tables."""
        raster, count = self.raster, len(self._mirror.catalog.ids)
        raster.images, raster.materials = grown(raster.images, count), grown(raster.materials, count)

    def _paint(self, thread: int) -> None:
        if paint_bands(self.raster, ctypes.addressof(self._scratches[thread])):
            raise IndexError("a painter went out of bounds")

    def _load_painters(self, wanted: int) -> None:
        found = {
            painter: getattr(importlib.import_module(f"{__package__}.{module}"), name)
            for painter, (module, name) in PAINTERS.items()
            if wanted >> painter & 1
        }
        load_kernels()
        for painter, function in found.items():
            self.raster.painters[painter] = function.address
        self.painters_ready |= wanted


def _box_fields(
    box: Pixels,
    color: Sequence[float],
    source: CpuSurface | None = None,
    mask: CpuSurface | None = None,
    matrix: Matrix = IDENTITY,
    mode: int = 0,
    material: int = 0,
) -> tuple[float, ...]:
    pixmaps = *(source.pixmap if source else NO_PIXMAP), *(mask.pixmap if mask else NO_PIXMAP)
    return *pixmaps, *box, *matrix, *color, 0.0, 0.0, 0.0, 0.0, mode, material, *(source.size if source else (0, 0))


def _quad_fields(surface: CpuSurface, plan: Plan, may_hide: bool) -> tuple[float, ...]:
    assert plan.view is not None
    viewport, origin = plan.viewport, plan.view.origin
    may_hide &= viewport.scissor == (0, 0, *surface.size)
    return (
        *NO_PIXMAP, *NO_PIXMAP, *viewport.scissor, *shifted(viewport.matrix, origin), *viewport.tint,
        viewport.pixel_ratio * viewport.snap, *origin, viewport.pixel_ratio, may_hide, 0, 0, 0,
    )  # fmt: skip


def _joined(draws: list[Draw]) -> list[list[int]]:
    """Each is a first quad, a count and a slot. Painters read a quad's own key, so draws of listed quads are joined."""
    ranges: list[list[int]] = []
    for draw in draws:
        if ranges and not draw.slot and not ranges[-1][2]:
            ranges[-1][1] += draw.count
        else:
            ranges.append([draw.first, draw.count, draw.slot])
    return ranges
