"""Scenarios whose sprite can be of any size and picture, so that inputs nobody tuned for can be tried."""

from dataclasses import dataclass

import numpy as np

from benchmarks.scenarios.base import LOOSE_LIKENESS, SPRITE, Scenario, sprite_image

#: "cutout" has four clear corner pixels, "disc" a smooth round edge, and "soft" is translucent all over.
PICTURES = ("cutout", "opaque", "disc", "soft")


@dataclass(frozen=True, kw_only=True)
class Pictured(Scenario):
    sprite_size: int = SPRITE
    #: One of `PICTURES`, or the absolute path of an image file.
    picture: str = "cutout"

    @property
    def least_likeness(self) -> float | None:
        has_flat_areas = self.picture in ("cutout", "opaque") and self.sprite_size >= SPRITE
        return None if has_flat_areas else LOOSE_LIKENESS

    def sprite(self) -> np.ndarray:
        size = self.sprite_size
        if self.picture not in PICTURES:
            from PIL import Image

            with Image.open(self.picture) as file:
                return np.array(file.convert("RGBA").resize((size, size)))
        image = sprite_image(size=size)
        inside = size / 2 - np.hypot(*(np.indices((size, size)) + 0.5 - size / 2))
        alphas = {"opaque": 1.0, "disc": inside + 0.5, "soft": 0.35 + inside / size}
        if self.picture in alphas:
            image[..., 3] = 255 * np.clip(alphas[self.picture], 0, 1)
        return image
