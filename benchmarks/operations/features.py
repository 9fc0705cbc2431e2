"""Operations that take one call for each item: making nodes, drawing by calls, and the rarer kinds of node."""

import copy
from collections.abc import Callable

import numpy as np

from benchmarks.operations.base import Fixture, OneKind, Undo
from benchmarks.scenarios.base import scatter
from tandem2d import (
    Canvas,
    Circle,
    Director,
    Heatmap,
    Label,
    Line,
    Node,
    Particles,
    Polygon,
    Polyline,
    Rectangle,
    Sprite,
    Texture,
    actions,
)

_SIZES = (1, 100, 10_000)
_TRIANGLE = np.array([(0.0, 0), (8, 0), (0, 8)])


class Making(Fixture):
    sizes = _SIZES

    def __init__(self, director: Director, count: int) -> None:
        super().__init__(director, count)
        self.places = scatter(count).tolist()
        self.model = Sprite(self.textures[0])

    def _make(self, make: Callable[[], Node]) -> Undo:
        for place in self.places:
            self.root.add(make()).position = place
        return self._empty

    def _empty(self) -> None:
        for child in self.root.children:
            child.detach()

    def new_circle(self, frame: int) -> Undo:
        """create a `Circle`"""
        return self._make(lambda: Circle(4, color="red"))

    def new_line(self, frame: int) -> Undo:
        """create a `Line`"""
        return self._make(lambda: Line((0, 0), (8, 4)))

    def new_polygon(self, frame: int) -> Undo:
        """create a `Polygon`"""
        return self._make(lambda: Polygon(_TRIANGLE))

    def new_label(self, frame: int) -> Undo:
        """create a `Label`"""
        return self._make(lambda: Label(str(frame)))

    def new_emitter(self, frame: int) -> Undo:
        """create a burst of 8 `Particles`"""
        return self._make(lambda: Particles(burst=8, rate=0))

    def new_texture(self, frame: int) -> Undo:
        """create an 8x8 texture from an array, and show it"""
        pixels = np.full((8, 8, 4), frame % 256, np.uint8)
        return self._make(lambda: Sprite(Texture.from_array(pixels)))

    def new_region(self, frame: int) -> Undo:
        """cut a `region`, and show it"""
        return self._make(lambda: Sprite(self.textures[0].region(0, 0, 4, 4)))

    def copy(self, frame: int) -> Undo:
        """`copy.copy` a sprite"""
        return self._make(lambda: copy.copy(self.model))


class Calls(Fixture):
    sizes = _SIZES

    def __init__(self, director: Director, count: int) -> None:
        super().__init__(director, count)
        self.canvas, self.places = self.root.add(Canvas()), scatter(count).tolist()
        self.outlines = [_TRIANGLE + place for place in self.places]

    def call_circle(self, frame: int) -> None:
        """canvas: `circle`"""
        for place in self.places:
            self.canvas.circle(place, 3 + frame % 2, "red")

    def call_image(self, frame: int) -> None:
        """canvas: `image`"""
        for place in self.places:
            self.canvas.image(self.textures[frame % 2], place)

    def call_arrow(self, frame: int) -> None:
        """canvas: `arrow`"""
        for x, y in self.places:
            self.canvas.arrow((x, y), (x + 9, y + frame % 2))

    def call_arc(self, frame: int) -> None:
        """canvas: `arc`"""
        for place in self.places:
            self.canvas.arc(place, 5 + frame % 2, 0, 90)

    def call_polygon(self, frame: int) -> None:
        """canvas: `polygon`"""
        for outline in self.outlines:
            self.canvas.polygon(outline + frame % 2)

    def call_text(self, frame: int) -> None:
        """canvas: `text`"""
        for place in self.places:
            self.canvas.text(str(frame), place)


class Styles(OneKind):
    def line_end(self, frame: int) -> None:
        """set a line's `end`"""
        for line in self._all(lambda: Line((0, 0), (8, 4))):
            line.end = 8, 5 + frame % 2

    def box_size(self, frame: int) -> None:
        """set a rectangle's `size`"""
        for box in self._all(lambda: Rectangle((8, 8))):
            box.size = 9 + frame % 2, 8

    def round_dashes(self, frame: int) -> None:
        """set a polyline's `dash_offset`"""
        for line in self._all(lambda: Polyline(_TRIANGLE * 3, dashes=(4, 4))):
            line.dash_offset = frame

    def square_dashes(self, frame: int) -> None:
        """set a rectangle's `dash_offset`"""
        for box in self._all(lambda: Rectangle((16, 16), stroke=1, dashes=(4, 4))):
            box.dash_offset = frame

    def text_color(self, frame: int) -> None:
        """set a label's `text_color`"""
        for label in self._all(lambda: Label("Score")):
            label.text_color = 255, frame % 2, 0

    def pixels(self, frame: int) -> None:
        """`update` an 8x8 texture"""
        pixels = np.full((8, 8, 4), frame % 256, np.uint8)
        for patch in self._all(lambda: Sprite(Texture.from_array(np.zeros((8, 8), np.uint8)))):
            patch.texture.update(pixels)

    def tween(self, frame: int) -> Undo:
        """start a `Tween` of a line's `width`"""
        for line in (lines := self._all(lambda: Line((0, 0), (8, 4)))):
            line.run(actions.Tween("width", 2 + frame % 2, duration=1))
        return lambda: [line.stop_actions() for line in lines]

    def markup(self, frame: int) -> None:
        """set a label's `text`, with markup"""
        for label in self._all(lambda: Label(markup=True)):
            label.text = f"[b]Score[/b] {frame}"

    def revealed(self, frame: int) -> None:
        """set a label's `revealed`"""
        for label in self._all(lambda: Label("Once upon a time")):
            label.revealed = 5 + frame % 8

    def heatmap(self, frame: int) -> None:
        """set an 8x8 heatmap's `values`"""
        values = np.eye(8, k=frame % 2)
        for heatmap in self._all(lambda: Heatmap(np.zeros((8, 8)))):
            heatmap.values = values
