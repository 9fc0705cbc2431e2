"""Scenarios that time a whole program, or its answer to the user."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from benchmarks.scenarios.base import CENTRE, Scenario, Stamps, sprite_image


@dataclass(frozen=True)
class Launch(Scenario):
    """A "frame" starts a program that shows one image from a file, `count` pixels wide, in mid-screen."""

    #: With nothing in the kernels' cache or Mesa's.
    first_ever: bool = False

    check_frames: ClassVar[int] = 1

    def image(self) -> np.ndarray:
        return sprite_image(size=self.count)

    def stamps(self) -> Stamps:
        return Stamps(np.array([CENTRE]), [self.image()])


@dataclass(frozen=True)
class Crypt(Scenario):
    """The hero of examples/crypt.py paces its hall, with `count` braziers burning."""

    has_expected_picture: ClassVar[bool] = False


@dataclass(frozen=True)
class Example(Scenario):
    """A "frame" runs one of the examples, as it was at `revision`. It is timed after `count` steps."""

    name: str
    revision: str
    #: For a scene whose cost changes as it goes: every version is timed on just this many frames.
    frames: int = 0

    check_frames: ClassVar[int] = 1
    has_expected_picture: ClassVar[bool] = False
