"""Animated tiles. Each is one texture whose rectangle moves over its image, so no batch of tiles is rebuilt."""

import bisect
import itertools
import math
from collections.abc import Sequence

import numpy as np

from logic_proc.resources.texture import Texture
from shm.assets import image_files


class AnimatedTile(Texture):
    def __init__(self, frames: Sequence[Texture], durations: Sequence[float], size: tuple[int, int]) -> None:
        # The renderer remembers each batch's page and reach, so neither may change with the frame.
        if any(frame.t2d_image is not frames[0].t2d_image or frame.size != size for frame in frames):
            frames = _on_one_image(frames, size)
        self._t2d_rects = [frame.t2d_rect for frame in frames]
        # As in Tiled, a frame with no duration stays for good.
        self._t2d_ends = list(itertools.accumulate(duration if duration > 0 else math.inf for duration in durations))
        super().__init__(frames[0].t2d_image, frames[0].filter, self._t2d_rects[0])

    def show(self, time: float) -> float:
        """Show the frame of this moment, and return the moment of the next."""
        within = time % self._t2d_ends[-1]
        frame = bisect.bisect_right(self._t2d_ends, within)
        if self.t2d_rect != self._t2d_rects[frame]:
            self.t2d_rect = self._t2d_rects[frame]
            self.t2d_changed()
        return time - within + self._t2d_ends[frame]


def _on_one_image(frames: Sequence[Texture], size: tuple[int, int]) -> list[Texture]:
    """Copies of the frames, stretched to `size`."""
    from PIL import Image

    distinct, (width, height) = list(dict.fromkeys(frames)), size
    columns = math.ceil(math.sqrt(len(distinct)))
    sheet_size = columns * width, math.ceil(len(distinct) / columns) * height
    image_files.check_size(*sheet_size, "the frames of an animated tile")
    corners = {frame: (at % columns * width, at // columns * height) for at, frame in enumerate(distinct)}
    sheet = Image.new("RGBA", sheet_size)
    for frame, corner in corners.items():
        image, (x, y, across, down) = frame.t2d_image, frame.t2d_rect
        pixels = image.decoded()
        resample = Image.Resampling.NEAREST if frame.filter == "nearest" else Image.Resampling.BILINEAR
        sheet.paste(Image.fromarray(pixels[y : y + down, x : x + across]).resize(size, resample), corner)
    texture = Texture.from_array(np.asarray(sheet), filter=frames[0].filter)
    return [texture.region(*corners[frame], width, height) for frame in frames]
