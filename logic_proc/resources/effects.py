"""Ready-made materials. They go to the renderer by name, so that it can draw them without GL."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.resources.material import Material

_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])  # Rec. 709


class Blur(Material):
    """A Gaussian blur for a group or a scene. `radius` is its standard deviation, in logical pixels."""

    t2d_effect = "blur"

    def __init__(self, radius: float = 4) -> None:
        super().__init__("")
        self.radius = radius

    @property
    def radius(self) -> float:
        return float(self.uniforms["radius"])

    @radius.setter
    def radius(self, value: float) -> None:
        self.uniforms["radius"] = arguments.length(value, "radius")


class ColorMatrix(Material):
    """Maps straight RGBA, 0-1, through a 3x3, 4x4 or 4x5 matrix. A fifth column is added to the result."""

    t2d_effect = "color_matrix"

    def __init__(self, matrix: ArrayLike) -> None:
        super().__init__("")
        self.matrix = matrix

    @classmethod
    def saturation(cls, amount: float) -> Self:
        """0 is grey, 1 changes nothing, and more is more vivid."""
        return cls(amount * np.eye(3) + (1 - amount) * _LUMINANCE)

    @classmethod
    def fill(cls, color: Color, amount: float = 1) -> Self:
        """Mixes every pixel toward `color` and keeps its alpha. Unlike a node's `color`, this can brighten."""
        matrix = np.eye(4, 5)
        matrix[:3] *= 1 - amount
        matrix[:3, 4] = np.array(list(arguments.color_bytes(color))[:3]) * amount / 255
        return cls(matrix)

    @property
    def matrix(self) -> NDArray[np.float64]:
        matrix = np.column_stack([self.uniforms["weights"], self.uniforms["offset"]])
        matrix.flags.writeable = False  # a write in place would never reach the renderer
        return matrix

    @matrix.setter
    def matrix(self, value: ArrayLike) -> None:
        given, full = np.asarray(value, float), np.eye(4, 5)
        if given.shape not in ((3, 3), (4, 4), (4, 5)):
            raise ValueError(f"a colour matrix has shape (3, 3), (4, 4) or (4, 5), not {given.shape}")
        full[: given.shape[0], : given.shape[1]] = given
        self.uniforms.update(weights=full[:, :4], offset=full[:, 4])
