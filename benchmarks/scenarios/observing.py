"""Every frame is read back as an array, as in a reinforcement-learning environment."""

from dataclasses import dataclass

import numpy as np

from benchmarks.scenarios.base import HEIGHT, SIZE, SPRITE, WIDTH, Scenario, Stamps, scatter, sprite_image


@dataclass(frozen=True)
class Observe(Scenario):
    """Each sprite is placed anew on a screen of `size`, and then the picture is read."""

    size: tuple[int, int] = SIZE

    def places(self) -> list[list[list[float]]]:
        """The positions of frames, which take turns."""
        high = np.subtract(self.size, SPRITE)
        return [scatter(self.count, SPRITE, high, seed).tolist() for seed in range(self.check_frames)]

    def stamps(self) -> Stamps:
        return Stamps(np.array(self.places()[-1]), [sprite_image()])


def on_full_screen(observation: np.ndarray) -> np.ndarray:
    """At the bottom left of the screen that pictures are judged on."""
    height, width, _ = observation.shape
    return np.pad(observation, ((HEIGHT - height, 0), (0, WIDTH - width), (0, 0)))
