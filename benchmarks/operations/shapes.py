"""Operations on nodes whose pictures logic builds."""

import numpy as np

from benchmarks.operations.base import Fixture, OneKind
from tandem2d import Circle, Director, Label, Mesh, NineSlice, Polygon, Polyline, TiledSprite, TileMap

_SIZES = (1, 100, 10_000)
_ARROW = np.array([(0, 0), (6, 0), (6, -3), (12, 2), (6, 7), (6, 4), (0, 4)])


class Shapes(OneKind):
    def radius(self, frame: int) -> None:
        """set a circle's `radius`"""
        for circle in self._all(lambda: Circle(3)):
            circle.radius = 4 + frame % 2

    def polygon(self, frame: int) -> None:
        """set a polygon's `points`"""
        points = _ARROW * (2 + frame % 2)
        for polygon in self._all(lambda: Polygon(_ARROW)):
            polygon.points = points

    def polyline(self, frame: int) -> None:
        """set a polyline's `points`"""
        points = _ARROW * (2 + frame % 2)
        for polyline in self._all(lambda: Polyline(_ARROW)):
            polyline.points = points

    def mesh(self, frame: int) -> None:
        """set a mesh's `vertices`"""
        points = _ARROW[:3] * (2 + frame % 2)
        for mesh in self._all(lambda: Mesh(self.textures[0], _ARROW[:3], np.eye(3, 2))):
            mesh.vertices = points

    def nine_slice(self, frame: int) -> None:
        """set a nine-slice's `size`"""
        for panel in self._all(lambda: NineSlice(self.textures[0], (12, 12), 2)):
            panel.size = 14 + frame % 2, 12

    def tiled_offset(self, frame: int) -> None:
        """set a tiled sprite's `offset`"""
        for pattern in self._all(lambda: TiledSprite(self.textures[0], (12, 12))):
            pattern.offset = frame % 7 + 1, 0

    def text(self, frame: int) -> None:
        """set a label's `text`"""
        for label in self._all(lambda: Label("")):
            label.text = str(frame)


class Cells(Fixture):
    sizes = _SIZES

    def __init__(self, director: Director, count: int) -> None:
        super().__init__(director, count)
        level = self.root.add(TileMap.from_array(dict.fromkeys("ab", np.ones((128, 128), int)), self.textures))
        self.plain, self.sorted = level.layers.values()
        self.sorted.depth_sort = True
        self.cells = [divmod(at, 128) for at in np.random.default_rng(0).permutation(128 * 128)[:count].tolist()]

    def cell(self, frame: int) -> None:
        """set a cell of a tile layer"""
        for cell in self.cells:
            self.plain[cell] = 1 + frame % 2

    def sorted_cell(self, frame: int) -> None:
        """set a cell under `depth_sort`"""
        for cell in self.cells:
            self.sorted[cell] = 1 + frame % 2
