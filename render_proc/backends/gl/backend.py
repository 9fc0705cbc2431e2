"""The GL back end."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from render_proc.backends.gl import resets
from render_proc.backends.gl.api import GL, live_objects
from render_proc.backends.gl.covers import Covers
from render_proc.backends.gl.custom import Customs, reset_state
from render_proc.backends.gl.materials import Materials
from render_proc.backends.gl.pages import Pages
from render_proc.backends.gl.postponed import Postponed
from render_proc.backends.gl.quads import BLEND_FACTORS, Quads
from render_proc.backends.gl.surface import Surface, screen_storage
from render_proc.backends.gl.surface_pool import SurfacePool
from render_proc.backends.gl.tables import Tables
from render_proc.backends.interface import CLEAR, Cut, Failures, Shading, Stretch
from render_proc.pipeline.catalog import MATERIAL
from render_proc.pipeline.memory_limit import MemoryLimit
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.planner import Plan
from render_proc.pipeline.viewport import NOWHERE, Matrix, Pixels, Tint, overlap

_FOREVER = 1 << 62  # nanoseconds


class GlBackend:
    name = "gl"

    def __init__(self, mirror: Mirror, failures: Failures, memory: MemoryLimit) -> None:
        self._catalog, self._memory = mirror.catalog, memory
        self._pages, self._surfaces = Pages(self._catalog, memory), SurfacePool(memory)
        self._materials = Materials(self._catalog, self._pages, failures)
        self._customs = Customs(self._catalog, failures)
        self._tables, self._quads = Tables(mirror, self._pages), Quads(mirror, self._pages, self._materials)
        self._covers = Covers(self._materials, self._surfaces)
        self._postponed = Postponed(self._surfaces)
        self._fence: object = None
        self.programs_for_gl: set[int] = set()
        reset_state()

    def add_image(self, index: int, size: tuple[int, int], mipmaps: bool, is_target: bool) -> int:
        return self._pages.add(index, size, mipmaps, is_target)

    def write_image(self, index: int, first_row: int, words: NDArray[np.uint32]) -> None:
        self._pages.write(index, first_row, words)

    def finish_image(self, index: int) -> None:
        self._postponed.run()
        self._pages.page_of(index).refresh_mipmaps()

    def target_surface(self, index: int) -> Surface:
        return self._pages.page_of(index)

    def release_image(self, index: int) -> None:
        self._pages.release(index)

    def define_program(self, index: int) -> None:
        owner = self._materials if self._catalog.kinds[index] == MATERIAL else self._customs
        owner.define(index, self._catalog.fields[index])

    def release_program(self, index: int) -> None:
        if self._catalog.kinds[index] == MATERIAL:
            self._materials.release(index)
        else:
            self._customs.release(index)
            self._rebind()

    def create_surface(self, size: tuple[int, int]) -> Surface:
        return Surface(size, self._memory, storage=screen_storage())

    def borrow_surface(self, like: Surface, box: Pixels) -> Surface:
        if self._surfaces.is_sheet_full:
            self._postponed.run()
        return self._surfaces.borrow(like, box)

    def return_surface(self, surface: Surface) -> None:
        if surface not in self._postponed.pictures:
            self._surfaces.give_back(surface)

    def begin_drawing(self, cores: int) -> None:
        self._tables.upload()

    def clear(self, surface: Surface, box: Pixels, color: Sequence[float] = CLEAR) -> None:
        self._postponed.settle(surface)
        surface.clear(color, box)

    def copy(self, surface: Surface, box: Pixels, source: Surface) -> None:
        self._postponed.settle(source)
        surface.copy_from(source, box)

    def draw_quads(self, surface: Surface, stretches: Sequence[Stretch]) -> int:
        self._postponed.settle(surface)
        return self._quads.draw(stretches, surface)

    def draw_custom(self, surface: Surface, box: Pixels, index: int, matrix: Matrix, color: Sequence[float]) -> None:
        self._postponed.settle(surface)
        if surface.part:  # a user's code may set its own viewport, from the size that it is told
            if (part := overlap(box, surface.part)) is not NOWHERE:
                whole = self._surfaces.borrow(surface, (0, 0, *surface.size))
                whole.copy_from(surface, part)
                self.draw_custom(whole, part, index, matrix, color)
                surface.copy_from(whole, part)
                self._surfaces.give_back(whole)
            return
        surface.aim_at(box)
        GL.glBlendFunc(*BLEND_FACTORS[0])
        self._customs.draw(index, matrix, tuple(color), surface.size)
        surface.reset_buffers()
        self._rebind()

    def resume(self) -> None:
        reset_state()
        self._rebind()

    def _rebind(self) -> None:
        """After a user's code has run."""
        self._tables.bind()
        self._quads.bind()

    def mix(self, surface: Surface, box: Pixels, picture: Surface, cut: Cut) -> None:
        self._postponed.settle(surface)
        self._covers.mix(surface, box, picture, cut)

    def cover(
        self, surface: Surface, box: Pixels, picture: Surface, tint: Tint, blend: int, shading: Shading | None
    ) -> None:
        if self._postponed.admit(surface, picture):
            self._postponed.add(self._covers.cover, surface, box, picture, tint, blend, shading)
        else:
            self._postponed.settle(surface)
            self._covers.cover(surface, box, picture, tint, blend, shading)

    def end_drawing(self) -> None:
        self._postponed.run()

    def prepare_redrawing(self, screen: object, scene: object) -> None:
        """Its calls go through PyOpenGL."""

    def end_frame(self, plans: set[Plan]) -> None:
        resets.exit_if_lost()
        self._quads.keep_only(plans)
        self._surfaces.age()

    def wait(self, frames_left: int) -> None:
        earlier, self._fence = self._fence, None
        if frames_left:
            self._fence = GL.glFenceSync(GL.GL_SYNC_GPU_COMMANDS_COMPLETE, 0)
            GL.glFlush()
        else:
            GL.glFinish()
        if earlier is not None:
            GL.glClientWaitSync(earlier, 0, _FOREVER)
            GL.glDeleteSync(earlier)

    @property
    def gl_objects(self) -> int:
        return live_objects.total()

    def close(self) -> None:
        if self._fence is not None:
            GL.glDeleteSync(self._fence)
        for part in (self._customs, self._tables, self._quads, self._surfaces, self._materials, self._pages):
            part.close()
