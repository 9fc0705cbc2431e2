"""The CPU back end."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from render_proc.backends import effects
from render_proc.backends.cpu import layout
from render_proc.backends.cpu.recorder import Recorder
from render_proc.backends.cpu.redrawing import CpuRedrawing
from render_proc.backends.cpu.surfaces import CpuImage, CpuSurface
from render_proc.backends.interface import CLEAR, REPLACE, Cut, Failures, Shading, Stretch
from render_proc.backends.twins import held_once, writable
from render_proc.kernels.load import compile_ahead, load_kernels
from render_proc.pipeline.catalog import MATERIAL
from render_proc.pipeline.memory_limit import MemoryLimit
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.planner import Plan
from render_proc.pipeline.steady import SteadyScene
from render_proc.pipeline.viewport import Matrix, Pixels, Tint
from shm.protocol.errors import ShaderError

_ALL_INSIDE = 0.0, 0.0, 0.0, 0.0, 0.5, 0.5
_FRAMES_KEPT_IDLE = 8
_LOADED_WHEN_NEEDED = "sprites", "shapes", "meshes", "covers", "paths", "blur", "mipmaps"


class CpuBackend:
    name, gl_objects = "cpu", 0

    def __init__(self, mirror: Mirror, failures: Failures, memory: MemoryLimit) -> None:
        self._catalog, self._failures, self._memory = mirror.catalog, failures, memory
        self._recorder = Recorder(mirror)
        self._raster = self._recorder.raster
        self._images: dict[int, CpuImage] = {}
        self._blurs: dict[int, effects.Blur] = {}
        self._spare: dict[tuple[int, int], list[CpuSurface]] = {}
        self._last_borrowed: dict[tuple[int, int], int] = {}
        self._borrowed = self._frame = self._unfinished_targets = 0
        self._in_use: list[CpuSurface] = []  # jobs hold only their addresses
        self.programs_for_gl: set[int] = set()

    def add_image(self, index: int, size: tuple[int, int], mipmaps: bool, is_target: bool) -> int:
        image = self._images[index] = CpuImage(size, mipmaps, is_target, self._memory)
        self._recorder.cover_catalog()
        self._place_image(index, image.words)
        return 1  # any image can follow any other at no cost

    def _place_image(self, index: int, words: NDArray[np.uint32]) -> None:
        image = self._images[index]
        image.move_to(words)
        self._raster.images[index] = *image.pixmap, *image.size, image.levels, image.row_ands

    def write_image(self, index: int, first_row: int, words: NDArray[np.uint32]) -> None:
        if not self._images[index].words.flags.writeable:
            self._place_image(index, writable(self._images[index].words))
        self._images[index].write(first_row, words)

    def finish_image(self, index: int) -> None:
        self._recorder.flush()
        self._unfinished_targets = 0
        if self._images[index].levels > 1:
            from render_proc.backends.cpu.mipmaps import build_mipmaps

            load_kernels()
            build_mipmaps(self._raster.images[index])
        if not (image := self._images[index]).is_target:
            self._place_image(index, held_once(("levels", index), image.words))

    def target_surface(self, index: int) -> CpuImage:
        self._unfinished_targets += 1
        return self._images[index]

    def release_image(self, index: int) -> None:
        del self._images[index]

    def define_program(self, index: int) -> None:
        self.release_program(index)
        fields = self._catalog.fields[index]
        if self._catalog.kinds[index] != MATERIAL:
            self.programs_for_gl.update([index] * bool(fields["name"]))
            return
        try:
            effect = effects.effect_of(fields)
        except ShaderError as error:
            self._failures[index] = error
            return
        if effect is None:
            self.programs_for_gl.add(index)
            return
        self._failures.pop(index, None)
        if isinstance(effect, effects.Blur):
            self._blurs[index] = effect
        else:
            self._raster.materials[index] = 1, *np.column_stack([effect.weights, effect.offset]).ravel()

    def release_program(self, index: int) -> None:
        self._recorder.cover_catalog()
        self._raster.materials[index] = 0
        self._blurs.pop(index, None)
        self.programs_for_gl.discard(index)

    def create_surface(self, size: tuple[int, int]) -> CpuSurface:
        return CpuSurface(size, self._memory)

    def borrow_surface(self, like: CpuSurface, box: Pixels) -> CpuSurface:
        """As large as `like`, so that a band is the same rows of both. Only pages that are touched take memory."""
        spare = self._spare.setdefault(like.size, [])
        surface = spare.pop() if spare else CpuSurface(like.size, self._memory)
        surface.box, self._last_borrowed[like.size] = box, self._frame
        self._borrowed += 1
        return surface

    def return_surface(self, surface: CpuSurface) -> None:
        self._spare[surface.size].append(surface)
        self._borrowed -= 1

    def begin_drawing(self, cores: int) -> None:
        self._recorder.most_threads, self._unfinished_targets = cores, 0
        self._recorder.cover_catalog()

    def clear(self, surface: CpuSurface, box: Pixels, color: Sequence[float] = CLEAR) -> None:
        self._recorder.add_box(layout.CLEAR, surface, box, color)

    def copy(self, surface: CpuSurface, box: Pixels, source: CpuSurface) -> None:
        self._recorder.add_box(layout.COPY, surface, box, source=source)

    def draw_quads(self, surface: CpuSurface, stretches: Sequence[Stretch]) -> int:
        may_hide, calls = not self._borrowed and self._unfinished_targets <= 1, 0
        for plan, draws in stretches:
            self._recorder.add_quads(surface, plan, draws, may_hide)
            calls += len(draws)
        return calls

    def draw_custom(self, surface: CpuSurface, box: Pixels, index: int, matrix: Matrix, color: Sequence[float]) -> None:
        """It needs GL, which has been reported."""

    def mix(self, surface: CpuSurface, box: Pixels, picture: CpuSurface, cut: Cut) -> None:
        share, matrix = (1.0, 1.0, 1.0, cut.share), cut.to_unit_square or _ALL_INSIDE
        self._recorder.add_box(layout.MIX, surface, box, share, picture, cut.mask, matrix, cut.inverted)

    def cover(
        self, surface: CpuSurface, box: Pixels, picture: CpuSurface, tint: Tint, blend: int, shading: Shading | None
    ) -> None:
        material = shading.material if shading else 0
        if shading and material in self._blurs:
            self._cover_blurred(surface, box, picture, tint, blend, self._blurs[material].kernel(shading.pixel_ratio))
        else:
            material *= bool(self._raster.materials[material, 0])
            self._recorder.add_box(layout.COVER, surface, box, tint, picture, mode=blend, material=material)

    def _cover_blurred(
        self, surface: CpuSurface, box: Pixels, picture: CpuSurface, tint: Tint, blend: int, blur: effects.BlurKernel
    ) -> None:
        from render_proc.backends.cpu.blur import blurred

        load_kernels()
        self._recorder.flush()
        reduced, (left, bottom, _, _) = blurred(picture, blur, self._memory, self._recorder.share_out)
        self._in_use, scale = [reduced], 0.5**blur.halvings
        if blend == REPLACE:
            self.clear(surface, box)
        matrix = scale, 0.0, 0.0, scale, -left, -bottom
        self._recorder.add_box(layout.ENLARGE, surface, box, tint, reduced, matrix=matrix, mode=blend % REPLACE)

    def end_drawing(self) -> None:
        self._recorder.flush()
        self._in_use = []

    def prepare_redrawing(self, screen: CpuSurface, scene: SteadyScene) -> CpuRedrawing:
        return CpuRedrawing(self._recorder, screen, scene)

    def end_frame(self, plans: set[Plan]) -> None:
        self._frame += 1
        if self._frame == 2:  # and not sooner, which would delay the first
            compile_ahead(*(f"{__package__}.{module}" for module in _LOADED_WHEN_NEEDED))
        for size in [size for size, frame in self._last_borrowed.items() if self._frame - frame > _FRAMES_KEPT_IDLE]:
            del self._spare[size], self._last_borrowed[size]

    def resume(self) -> None:
        """Back ends share nothing."""

    def wait(self, frames_left: int) -> None:
        """All is drawn by the end of `end_drawing`."""

    def close(self) -> None:
        """Its memory goes with it."""
