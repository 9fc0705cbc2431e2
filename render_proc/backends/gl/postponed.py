"""Draws on one surface that wait while small groups are drawn on the pool's sheet.

Leaving a framebuffer and coming back makes a tiled GPU store and load all of it, and a software driver start and
join its threads. So the groups are drawn first, and then everything that goes on the surface, in its order.
"""

from collections.abc import Callable
from typing import Any

from render_proc.backends.gl.surface import Surface
from render_proc.backends.gl.surface_pool import SurfacePool


class Postponed:
    def __init__(self, surfaces: SurfacePool) -> None:
        self._surfaces = surfaces
        self.surface: Surface | None = None
        self.pictures: set[Surface] = set()  # borrowed ones that the draws will read; they go back afterwards
        self._draws: list[tuple[Callable[..., object], tuple[Any, ...]]] = []

    def admit(self, surface: Surface, picture: Surface) -> bool:
        """Whether covering `surface` with `picture` can wait. If so, the caller must `add` that."""
        if surface.is_borrowed or not self._surfaces.is_on_sheet(picture):
            return False
        if surface is not self.surface:
            self.run()
        self.surface = surface
        self.pictures.add(picture)
        self._surfaces.close_cell()
        return True

    def add(self, draw: Callable[..., object], *arguments: Any) -> None:
        self._draws.append((draw, arguments))

    def settle(self, surface: Surface) -> None:
        """Call before anything else reads or writes `surface`."""
        if surface is self.surface:
            self.run()

    def run(self) -> None:
        draws, self._draws, self.surface = self._draws, [], None
        for draw, arguments in draws:
            draw(*arguments)
        while self.pictures:
            self._surfaces.give_back(self.pictures.pop())
