"""The camera: which part of the world is on the screen."""

import math

from logic_proc import arguments
from logic_proc.geometry import Affine, Point, Rect, Vec2, rect_around
from logic_proc.nodes.node import Node


class Camera:
    """Two nodes above the scene do its work, so the renderer knows nothing of cameras."""

    def __init__(self, lens: Node, view: Node) -> None:
        self._lens, self._view = lens, view  # the lens turns and zooms about the centre; the view pans
        self._position: Vec2 | None = None

    def _fit(self, screen_size: Point) -> None:
        self._lens.position = Vec2(*screen_size) / 2
        self._view.position = -self.position

    @property
    def position(self) -> Vec2:
        """The world point at the screen's centre. Until it is set, world and screen coincide."""
        return self._lens.position if self._position is None else self._position

    @position.setter
    def position(self, value: Point) -> None:
        self._position = arguments.pair(value, "position")
        self._view.position = -self._position

    @property
    def x(self) -> float:
        return self.position.x

    @x.setter
    def x(self, value: float) -> None:
        self.position = value, self.y

    @property
    def y(self) -> float:
        return self.position.y

    @y.setter
    def y(self, value: float) -> None:
        self.position = self.x, value

    @property
    def zoom(self) -> float:
        """Screen pixels to a world unit."""
        return self._lens.scale_x

    @zoom.setter
    def zoom(self, value: float) -> None:
        if not 0 < value < math.inf:
            raise ValueError(f"zoom must be above zero and finite, not {value!r}")
        self._lens.scale = value

    @property
    def rotation(self) -> float:
        """Clockwise degrees. The world appears to turn the other way."""
        return 0.0 - self._lens.rotation

    @rotation.setter
    def rotation(self, value: float) -> None:
        self._lens.rotation = -value

    def _transform(self) -> Affine:
        return self._lens._local_transform() @ self._view._local_transform()

    def world_to_screen(self, point: Point) -> Vec2:
        return Vec2(*self._transform().apply(*arguments.pair(point, "point")))

    def screen_to_world(self, point: Point) -> Vec2:
        return Vec2(*self._transform().unapply(*arguments.pair(point, "point")))

    @property
    def visible_rect(self) -> Rect:
        """The upright box of the world that the screen shows."""
        screen = Rect(0, 0, *self._lens.position * 2)
        return rect_around([self.screen_to_world(corner) for corner in screen.corners]) or screen
