"""What `tandem2d run` and `tandem2d demo` impose on the Director that the program opens."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

# Of a trace or a video of a Director that has no `fps`.
USUAL_FPS = 60


@dataclass
class RunOptions:
    headless: bool = False
    frames: int | None = None
    steps_taken: int = 0  # by all its Directors
    screenshot: str | None = None
    trace: str | None = None
    film: Callable[[NDArray[np.uint8], float], None] | None = None  # takes every frame, and the frame rate
    kept: list[object] = field(default_factory=list)  # Directors that must last until `screenshot` is saved
    _traces: int = 0

    def next_trace(self) -> str | None:
        """A program's second Director records to "name-2.ext", and so on."""
        if self.trace is None:
            return None
        self._traces += 1
        stem, extension = os.path.splitext(self.trace)
        return self.trace if self._traces == 1 else f"{stem}-{self._traces}{extension}"


def save_picture(pixels: NDArray[np.uint8], path: str) -> None:
    """With alpha only if it has any and the format can keep it; else on black."""
    from PIL import Image

    picture = Image.fromarray(pixels)
    if pixels[..., 3].min() < 255:
        with contextlib.suppress(OSError):  # any other cause is raised again below
            return picture.save(path)
    Image.alpha_composite(Image.new("RGBA", picture.size, "black"), picture).convert("RGB").save(path)


imposed = RunOptions()
