"""What `tandem2d run` and `tandem2d demo` impose on the Director that the program opens."""

import os
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# Of a trace or a video of a Director that has no `fps`.
USUAL_FPS = 60


@dataclass
class RunOptions:
    headless: bool = False
    frames: int | None = None
    screenshot: str | None = None
    trace: str | None = None
    film: Callable[[NDArray[np.uint8], float], None] | None = None  # takes every frame, and the frame rate
    _traces: int = 0

    def next_trace(self) -> str | None:
        """A program's second Director records to "name-2.ext", and so on."""
        if self.trace is None:
            return None
        self._traces += 1
        stem, extension = os.path.splitext(self.trace)
        return self.trace if self._traces == 1 else f"{stem}-{self._traces}{extension}"


def save_picture(pixels: NDArray[np.uint8], path: str, has_alpha: bool) -> None:
    from PIL import Image

    Image.fromarray(pixels).convert("RGBA" if has_alpha else "RGB").save(path)


imposed = RunOptions()
