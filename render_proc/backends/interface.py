"""What a back end does. Everything above this is written once, for all of them.

Colours are premultiplied unless they are called a tint. Pixels count from a surface's bottom left.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from render_proc.pipeline.batch import Draw
from render_proc.pipeline.planner import Plan
from render_proc.pipeline.steady import SteadyScene
from render_proc.pipeline.viewport import Matrix, Pixels, Tint
from shm.protocol.errors import Tandem2dError
from shm.protocol.rows import BLENDS

# A blend beside those of `rows.BLENDS`: the source takes the place of what was there.
REPLACE = len(BLENDS)
CLEAR = (0.0, 0.0, 0.0, 0.0)

# By resource index, or 0. A fault is reported once a node uses its resource, and not before.
Failures: TypeAlias = dict[int, Tandem2dError]
# Some of a group's draws, all of which are of quads.
Stretch: TypeAlias = tuple[Plan, list[Draw]]


class Window(Protocol):
    """Where a surface is presented. Its GL context is current."""

    framebuffer: tuple[int, int]

    def show_pixels(self, words: NDArray[np.uint32], width: int) -> None:
        """The first `width` words of each row, top row first."""


class Surface(Protocol):
    """Pixels to draw on. One that `create_surface` made outlives its back end, until it is closed."""

    size: tuple[int, int]
    backend_name: str

    def read(self, result: NDArray[np.uint8]) -> None:
        """Fill a flat array with straight RGBA, or RGB if that is its length, top row first."""

    def present(self, window: Window) -> None:
        """Copy to the middle of the window's back buffer, with black around it."""

    def close(self) -> None: ...


class Cut(NamedTuple):
    """How far each pixel goes toward another picture: by `share`, times how far it is inside, or else outside."""

    share: float
    mask: Any  # a surface whose alpha says how far, or None
    to_unit_square: Matrix | None  # from pixels to a rectangle, whose inside is 0 to 1
    inverted: bool


class Shading(NamedTuple):
    """One pass of a material over a whole picture."""

    material: int
    pass_index: int
    pixel_ratio: float


class Redrawing(Protocol):
    """Draws a steady scene as its mirror now has it. It holds until its back end draws anything else."""

    size: tuple[int, int]  # of its screen

    def run(self, cores: int) -> list[int] | None:
        """Returns the frame's `joint.COUNTS`; or None, having drawn nothing, if the scene needs the planner."""

    @staticmethod
    def run_all(redrawings: Sequence[Any], cores: int, pictures: NDArray[np.uint8] | None) -> list[list[int] | None]:
        """`run` for many of this kind, side by side. Each is then `read` into its row of `pictures`, if given."""


class Backend(Protocol):
    """Rasterises for one client, reading quads from its mirror. Drawing may be put off until `end_drawing`."""

    name: str
    programs_for_gl: set[int]  # the materials and custom commands that it has been given, and cannot run

    # Images, by their index in the catalog

    def add_image(self, index: int, size: tuple[int, int], mipmaps: bool, is_target: bool) -> int:
        """Returns its page, above 0: quads on one page can share a draw. Raises AssetError if it is too large."""

    def write_image(self, index: int, first_row: int, words: NDArray[np.uint32]) -> None:
        """Whole rows, as `pixels.inward` gives them."""

    def finish_image(self, index: int) -> None:
        """It has been written or drawn, and will now be sampled. Other targets may have been drawn since."""

    def target_surface(self, index: int) -> Any: ...

    def release_image(self, index: int) -> None: ...

    # Materials and custom commands, whose faults go to the client's Failures

    def define_program(self, index: int) -> None: ...

    def release_program(self, index: int) -> None: ...

    # Surfaces

    def create_surface(self, size: tuple[int, int]) -> Surface: ...

    def borrow_surface(self, like: Any, box: Pixels) -> Any:
        """A surface with the coordinates of `like`, of which only `box` will be used. It holds anything."""

    def return_surface(self, surface: Any) -> None: ...

    # Drawing. Those that return a number give their draw calls.

    def begin_drawing(self, cores: int) -> None:
        """The mirror is up to date, and stays as it is until `end_drawing`. It may keep this many cores busy."""

    def clear(self, surface: Any, box: Pixels, color: Sequence[float] = CLEAR) -> None: ...

    def copy(self, surface: Any, box: Pixels, source: Any) -> None: ...

    def draw_quads(self, surface: Any, stretches: Sequence[Stretch]) -> int: ...

    def draw_custom(self, surface: Any, box: Pixels, index: int, matrix: Matrix, color: Sequence[float]) -> None: ...

    def mix(self, surface: Any, box: Pixels, picture: Any, cut: Cut) -> None: ...

    def cover(self, surface: Any, box: Pixels, picture: Any, tint: Tint, blend: int, shading: Shading | None) -> None:
        """Blend one surface onto another. `picture` may be spoilt."""

    def end_drawing(self) -> None: ...

    def prepare_redrawing(self, screen: Any, scene: SteadyScene) -> Redrawing | None:
        """For a scene that has just been drawn on `screen`. None if this back end needs its calls made from Python."""

    # Frames

    def resume(self) -> None:
        """Another client's back end has been at work since this one was last used."""

    def end_frame(self, plans: set[Plan]) -> None:
        """Free what belonged to plans other than these."""

    def wait(self, frames_left: int) -> None:
        """Until at most this many frames, 0 or 1, are still being drawn."""

    @property
    def gl_objects(self) -> int: ...

    def close(self) -> None: ...
