"""Draws steady scenes again, from their mirrors to their pixels, in one call. Each thread takes whole scenes."""

import ctypes
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from render_proc.backends.cpu import layout
from render_proc.backends.cpu.bands import empty_bands, paint_bands
from render_proc.backends.cpu.binning import bin_box, bin_quads
from render_proc.backends.cpu.recorder import Recorder
from render_proc.backends.cpu.surfaces import CpuSurface
from render_proc.backends.cpu.threads import PIXELS_A_THREAD, threads
from render_proc.backends.pixels import outward
from render_proc.kernels.declare import Bytes, Ints, LongRows, Longs, kernel, struct
from render_proc.kernels.simd import take_ticket
from render_proc.pipeline.steady import SteadyGroup, SteadyScene, update_entries
from shm.protocol.joint import COUNTS

# What became of a scene. One that is only LISTED needs a painter to be loaded, or is worth several threads.
_REFUSED, _LISTED, _DRAWN, _OUT_OF_BOUNDS = range(4)
_OUTCOME = len(COUNTS)
_SCENES_A_THREAD = 8
_ANY_WORK = 1 << 62
_NO_PICTURES = np.zeros(0, np.uint8)


@struct
class CpuRedrawing(ctypes.Structure):
    """Its jobs are the recorder's first: one that clears, then one for each group. Other drawing overwrites them."""

    raster_address: int
    scratch_address: int
    picture_address: int
    painters_ready: int
    totals: Longs
    stale: Bytes
    still: Ints
    still_counts: Longs
    group_addresses: Longs

    def __init__(self, recorder: Recorder, screen: CpuSurface, scene: SteadyScene) -> None:
        self._recorder, self.address = recorder, ctypes.addressof(self)
        self._screen, self._scene = screen, scene  # kernels hold only their addresses
        self.size, self.picture_address = screen.size, ctypes.addressof(screen.picture)
        recorder.write_jobs(screen, scene.screen.settings["background"], [group.plan for group in scene.groups])
        self.raster_address, self.totals = recorder.raster.own_address, recorder.raster.totals
        self.stale, self.still, self.still_counts = scene.mirror.stale, scene.still, scene.counts
        self.group_addresses = np.array([ctypes.addressof(group) for group in scene.groups], np.int64)
        self._follow_recorder()

    def _follow_recorder(self) -> None:
        self.scratch_address, self.painters_ready = self._recorder.scratch_address(), self._recorder.painters_ready

    def run(self, cores: int) -> list[int] | None:
        result = np.empty(_OUTCOME + 1, np.int64)
        _redraw(self, 2 * PIXELS_A_THREAD if cores > 1 else _ANY_WORK, result)
        return self._finish(result.tolist(), cores)

    @staticmethod
    def run_all(
        redrawings: "Sequence[CpuRedrawing]", cores: int, pictures: NDArray[np.uint8] | None
    ) -> list[list[int] | None]:
        addresses, ticket = np.array([each.address for each in redrawings], np.int64), np.zeros(1, np.int64)
        results = np.empty((len(redrawings), _OUTCOME + 1), np.int64)
        count = max(1, min(cores, len(redrawings) // _SCENES_A_THREAD))
        most_work = 2 * PIXELS_A_THREAD if count < cores else _ANY_WORK
        flat = _NO_PICTURES if pictures is None else pictures.reshape(-1)
        threads.run(lambda _: _redraw_all(addresses, ticket, most_work, results, flat), count)
        if set(results[:, _OUTCOME].tolist()) == {_DRAWN}:
            return results[:, :_OUTCOME].tolist()
        unfinished = zip(redrawings, results.tolist(), np.split(flat, len(redrawings)), strict=True)
        return [each._finish(row, cores, picture) for each, row, picture in unfinished]  # noqa: SLF001

    def _finish(self, result: list[int], cores: int, picture: NDArray[np.uint8] = _NO_PICTURES) -> list[int] | None:
        outcome = result.pop()
        if outcome == _OUT_OF_BOUNDS:
            raise IndexError("a painter went out of bounds")
        if outcome == _LISTED:
            self._recorder.most_threads = cores
            self._recorder.paint_listed()
            self._follow_recorder()
            if len(picture):
                self._screen.read(picture)
        return None if outcome == _REFUSED else result


@kernel
def _list_group(group: SteadyGroup, address: int, raster: int, job: int, counts: Longs) -> bool:
    """Returns whether it could."""
    count = update_entries(address, counts)
    return (
        count >= 0
        and not (bin_quads(raster, group.mirror_address, group.catalog_address, job, group.entries, 0, count, 0)[1])
    )


@kernel
def _redraw(scene: CpuRedrawing, most_work: int, result: Longs) -> None:
    raster, result[_OUTCOME] = scene.raster_address, _REFUSED
    for at in range(_OUTCOME):
        result[at] = scene.still_counts[at]
    for slot in scene.still:
        if scene.stale[slot]:
            return
    bin_box(raster, 0, layout.CLEAR)
    for at in range(len(scene.group_addresses)):
        if not _list_group(scene.group_addresses[at], scene.group_addresses[at], raster, at + 1, result):
            empty_bands(raster)
            return
    if scene.totals[layout.WORK] >= most_work or scene.totals[layout.PAINTERS_USED] & ~scene.painters_ready:
        result[_OUTCOME] = _LISTED
        return
    result[_OUTCOME] = _OUT_OF_BOUNDS if paint_bands(raster, scene.scratch_address) else _DRAWN
    empty_bands(raster)


@kernel
def _read(scene: CpuRedrawing, picture: Bytes) -> None:
    outward(scene.picture_address, picture)


@kernel
def _redraw_all(addresses: Longs, ticket: Longs, most_work: int, results: LongRows, pictures: Bytes) -> None:
    size, at = len(pictures) // len(addresses), take_ticket(ticket)
    while at < len(addresses):
        _redraw(addresses[at], most_work, results[at])
        if size and results[at, _OUTCOME] == _DRAWN:
            _read(addresses[at], pictures[at * size : (at + 1) * size])
        at = take_ticket(ticket)
