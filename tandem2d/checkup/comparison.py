"""Whether the two back ends' pictures agree, panel by panel."""

from pathlib import Path

import numpy as np
from PIL import Image

from tandem2d.checkup.trial import BOXES

# Drivers round differently: by a few levels anywhere, and by a whole colour at a pixel that lies on a hard edge.
_LEVELS, _STRAY_PIXELS, _MEAN_LEVELS = 12, 8, 2
_AMPLIFICATION = 8


class Comparison:
    def __init__(self, on_gl: Path, on_cpu: Path) -> None:
        with Image.open(on_gl) as first, Image.open(on_cpu) as second:
            self._pictures = [np.asarray(first), np.asarray(second)]
        self._levels = np.abs(np.subtract(*self._pictures, dtype=np.int16)).max(axis=2)
        self.disagreements = [
            name
            for name, (left, top, right, bottom) in BOXES.items()
            for levels in [self._levels[top:bottom, left:right]]
            if np.count_nonzero(levels > _LEVELS) > _STRAY_PIXELS or levels.mean() > _MEAN_LEVELS
        ]

    @property
    def verdict(self) -> str:
        if self.disagreements:
            count = f"{len(self.disagreements)} of {len(BOXES)}"
            return f"FAILED: the two disagree on {count} features: {', '.join(self.disagreements)}"
        return f"the two agree on all {len(BOXES)} features; no pixel differs by over {self._levels.max()} of 255"

    def picture(self) -> Image.Image:
        difference = np.minimum(self._levels * _AMPLIFICATION, 255).astype(np.uint8)
        return Image.fromarray(np.vstack([*(each[..., :3] for each in self._pictures), np.dstack([difference] * 3)]))
