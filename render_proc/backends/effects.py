"""The materials that come by name, as every back end must understand them.

A blur has three steps, each on premultiplied pixels, and each reading the nearest pixel for one past an edge:

1. The picture is halved `halvings` times. Along each axis, pixel `i` of the half is pixels `2i - 1` to `2i + 2`
   weighted by HALVING. Unlike a plain mean this keeps a feature's centre where it was, so nothing shimmers as it
   moves. Indices count from the surface's corner, and the half spans `halved(box)`.
2. It is convolved with `weights`, along x and then along y.
3. It is enlarged by `2 ** halvings` with a bilinear filter.

To blur a box of a surface, a back end may read that box widened by the kernel's `reach`, as far as the surface goes.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render_proc.pipeline.viewport import Pixels
from shm.protocol.errors import ProtocolError, ShaderError

HALVING = 1 / 8, 3 / 8, 3 / 8, 1 / 8
MOST_WEIGHTS = 9

# By effect: how many numbers each of its uniforms takes.
_UNIFORMS = {"blur": {"radius": 1}, "color_matrix": {"weights": 16, "offset": 4}}
# The standard deviation spans at least this many reduced pixels. With fewer, their grid would show.
_LEAST_REDUCED_SIGMA = 1.2
_LARGEST_SIGMA = 1e4
_LARGEST_NUMBER = 1e30  # sums of these stay finite in float32


class BlurKernel(NamedTuple):
    halvings: int
    weights: tuple[float, ...]  # from the centre outward; with both sides they add up to 1
    reach: int  # no pixel of the picture affects one that is further away


class Blur(NamedTuple):
    radius: float

    def kernel(self, pixel_ratio: float) -> BlurKernel:
        return _kernel(min(max(self.radius * pixel_ratio, 1e-3), _LARGEST_SIGMA))


class ColorMatrix(NamedTuple):
    """Straight RGBA, 0-1, becomes `weights @ color + offset`, clamped to 0-1."""

    weights: NDArray[np.float32]
    offset: NDArray[np.float32]


def effect_of(material: dict[str, Any]) -> Blur | ColorMatrix | None:
    """None for a user's GLSL. Raises ShaderError for a uniform that does not fit; one that is not given is zero."""
    name = material["effect"]
    if not name:
        return None
    if name not in _UNIFORMS or material["passes"] != 1:
        raise ProtocolError(f"malformed frame: there is no effect {name!r:.50} of {material['passes']} passes")
    counts = _UNIFORMS[name]
    values = {uniform: [0.0] * count for uniform, count in counts.items()}
    for uniform, numbers in material["uniforms"]:
        if uniform not in counts:
            raise ShaderError(f"the effect {name!r} was given the uniform {uniform!r}, which it does not declare")
        if len(numbers) != counts[uniform]:
            raise ShaderError(f"the uniform {uniform!r} takes {counts[uniform]} numbers, not {len(numbers)}")
        values[uniform] = [min(max(number, -_LARGEST_NUMBER), _LARGEST_NUMBER) for number in numbers]
    if name == "blur":
        return Blur(values["radius"][0])
    return ColorMatrix(np.array(values["weights"], np.float32).reshape(4, 4), np.array(values["offset"], np.float32))


def halved(box: Pixels) -> Pixels:
    """Where the half of a picture lies. Its rim holds only the picture's edge, so that clamping to it stays true."""
    left, bottom, right, top = box
    return left // 2 - 1, bottom // 2 - 1, (right + 1) // 2 + 1, (top + 1) // 2 + 1


@functools.lru_cache(256)
def _kernel(sigma: float) -> BlurKernel:
    halvings = max(0, math.floor(math.log2(sigma / _LEAST_REDUCED_SIGMA)))
    factor = 1 << halvings
    # Halving and enlarging blur too, and variances add up.
    spent = (factor**2 - 1) / 4 + (2 * factor**2 + 1) / 12 if halvings else 0.0
    rest = math.sqrt(sigma**2 - spent) / factor
    bell = [math.exp(-0.5 * (step / rest) ** 2) for step in range(math.floor(3 * rest + 0.8) + 1)]
    total = 2 * sum(bell) - bell[0]
    reach = (len(bell) - 1) * factor + (5 * factor // 2 if halvings else 0)
    return BlurKernel(halvings, tuple(weight / total for weight in bell), reach)
