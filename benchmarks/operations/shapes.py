"""Operations on nodes whose pictures logic builds."""

import numpy as np

from benchmarks.operations.base import Fixture
from benchmarks.scenarios.base import scatter
from tandem2d import Circle, Director, Label, Mesh, NineSlice, Polygon, Polyline, TiledSprite, TileMap

_SIZES = (1, 100, 10_000)
_ARROW = np.array([(0, 0), (6, 0), (6, -3), (12, 2), (6, 7), (6, 4), (0, 4)])


class Shapes(Fixture):
    sizes = _SIZES

    def __init__(self, director: Director, count: int) -> None:
        super().__init__(director, count)
        texture, places = self.textures[0], scatter(count).tolist()
        self.circles = [self.root.add(Circle(3, position=place)) for place in places]
        self.polygons = [self.root.add(Polygon(_ARROW, position=place)) for place in places]
        self.polylines = [self.root.add(Polyline(_ARROW, position=place)) for place in places]
        self.meshes = [self.root.add(Mesh(texture, _ARROW[:3], np.eye(3, 2), position=place)) for place in places]
        self.panels = [self.root.add(NineSlice(texture, (12, 12), 2, position=place)) for place in places]
        self.patterns = [self.root.add(TiledSprite(texture, (12, 12), position=place)) for place in places]
        self.labels = [self.root.add(Label("0", position=place)) for place in places]

    def radius(self, frame: int) -> None:
        """set a circle's `radius`"""
        for circle in self.circles:
            circle.radius = 4 + frame % 2

    def polygon(self, frame: int) -> None:
        """set a polygon's `points`"""
        points = _ARROW * (2 + frame % 2)
        for polygon in self.polygons:
            polygon.points = points

    def polyline(self, frame: int) -> None:
        """set a polyline's `points`"""
        points = _ARROW * (2 + frame % 2)
        for polyline in self.polylines:
            polyline.points = points

    def mesh(self, frame: int) -> None:
        """set a mesh's `vertices`"""
        points = _ARROW[:3] * (2 + frame % 2)
        for mesh in self.meshes:
            mesh.vertices = points

    def nine_slice(self, frame: int) -> None:
        """set a nine-slice's `size`"""
        for panel in self.panels:
            panel.size = 14 + frame % 2, 12

    def tiled_offset(self, frame: int) -> None:
        """set a tiled sprite's `offset`"""
        for pattern in self.patterns:
            pattern.offset = frame % 7 + 1, 0

    def text(self, frame: int) -> None:
        """set a label's `text`"""
        for label in self.labels:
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
