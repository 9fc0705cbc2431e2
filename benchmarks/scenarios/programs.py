"""Scenarios that time a whole program, or its answer to the user."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from benchmarks.scenarios.base import CENTRE, Scenario, Stamps, sprite_image


@dataclass(frozen=True)
class Launch(Scenario):
    """A "frame" starts a program that shows one image from a file, `count` pixels wide, in mid-screen."""

    #: With nothing in numba's cache or Mesa's.
    first_ever: bool = False

    check_frames: ClassVar[int] = 1

    def image(self) -> np.ndarray:
        return sprite_image(size=self.count)

    def stamps(self) -> Stamps:
        return Stamps(np.array([CENTRE]), [self.image()])
