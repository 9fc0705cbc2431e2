"""The camera: which part of the world is on the screen."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from logic_proc.base import arguments
from logic_proc.base.geometry import Affine, Point, Rect, Vec2, rect_around, seen_through
from logic_proc.events.event import Event
from logic_proc.nodes.fields import store
from logic_proc.nodes.node import Node
from logic_proc.store.process import process, table
from shm.protocol.events import zoom_by
from shm.protocol.snapping import phase_against

_ZERO = Vec2(0.0, 0.0)
_WHEEL_REACH = 100.0
_NO_STEERING = {"group": 0, "button": "", "zoom": 1, "zoom_range": (1, 1), "bounds": None, "screen": (1, 1)}


def _first_corner(node: Node) -> Vec2 | None:
    """From the node to a corner of its picture, or else of the first one below it, in the world."""
    waiting = [node]
    while waiting:
        each = waiting.pop()
        if (bounds := each.t2d_local_bounds()) is not None:
            return each.to_world((bounds.x, bounds.y)) - node.to_world(_ZERO)
        waiting += reversed(each.children)
    return None


class Camera:
    """Two nodes above the scene do its work, so the renderer knows nothing of cameras."""

    def __init__(self, lens: Node, view: Node) -> None:
        self._lens, self._view = lens, view  # `lens` turns, zooms and shakes about the screen's centre; `view` pans
        self.t2d_centre = _ZERO
        self._position: Vec2 | None = None
        self._bounds: Rect | None = None
        self._followed: tuple[Node, float, Vec2] | None = None
        self._corner: Vec2 | None = None  # of what is followed; found once, or its animation would shake the view
        self._shake_strength = self._shake_duration = self._shake_left = 0.0
        self._pan_button: str | None = None
        self._zoom_range: Vec2 | None = None
        self._assigned_zoom = 1.0  # by the program, as opposed to the wheel

    @property
    def position(self) -> Vec2:
        """The world point at the screen's centre. Until it is set, world and screen coincide."""
        return self._within_bounds(self._position or self.t2d_centre)

    @position.setter
    def position(self, value: Point) -> None:
        self._position = self._within_bounds(arguments.pair(value, "position"))
        self._aim()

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
    def zoom(self) -> Any:
        """Screen pixels to a world unit. One number while the world's x and y agree, else a Vec2. Takes either."""
        return self._lens.scale

    @zoom.setter
    def zoom(self, value: float | Point) -> None:
        both = arguments.pair(value, "zoom") if np.ndim(value) else (value, value)
        self._lens.scale = [arguments.positive(each, "zoom") for each in both]  # type: ignore[arg-type]
        self._assigned_zoom = self._lens.scale_x
        self._aim()

    @property
    def zoom_x(self) -> float:
        return self._lens.scale_x

    @zoom_x.setter
    def zoom_x(self, value: float) -> None:
        self.zoom = value, self.zoom_y

    @property
    def zoom_y(self) -> float:
        return self._lens.scale_y

    @zoom_y.setter
    def zoom_y(self, value: float) -> None:
        self.zoom = self.zoom_x, value

    @property
    def rotation(self) -> float:
        """Clockwise degrees. The world appears to turn the other way."""
        return 0.0 - self._lens.rotation

    @rotation.setter
    def rotation(self, value: float) -> None:
        self._lens.rotation = -value
        self._aim()

    @property
    def bounds(self) -> Rect | None:
        """The part of the world that the view stays inside. A view that is larger is centred on it."""
        return self._bounds

    @bounds.setter
    def bounds(self, value: Sequence[float] | None) -> None:
        self._bounds = None if value is None else arguments.rect(value, "bounds")
        self._aim()

    def world_to_screen(self, point: Point) -> Vec2:
        return Vec2(*self.t2d_transform().apply(*arguments.pair(point, "point")))

    def screen_to_world(self, point: Point) -> Vec2:
        return Vec2(*self.t2d_transform().unapply(*arguments.pair(point, "point")))

    @property
    def visible_rect(self) -> Rect:
        """The upright box of the world that the screen shows."""
        screen = Rect(0, 0, *self.t2d_centre * 2)
        return seen_through(self.t2d_transform(), screen) or screen

    def fit(self, rect: Sequence[float], margin: float = 0, *, stretch: bool = False) -> None:
        """Centre on `rect`, and zoom so that all of it shows, with `margin` screen pixels to spare on each side.

        With `stretch`, x and y are zoomed separately, so that it fills the screen.
        """
        box, room = arguments.rect(rect, "rect"), self.t2d_centre * 2 - (2 * arguments.length(margin, "margin"),) * 2
        if self.t2d_centre == _ZERO:
            raise ValueError("this camera has no screen to fit to; make its scene after the Director, or show it first")
        if min(room) <= 0:
            raise ValueError(f"a margin of {margin!r} leaves no room on a screen of {tuple(self.t2d_centre * 2)}")
        cos, sin = (abs(part(math.radians(self.rotation))) for part in (math.cos, math.sin))
        x, y = 1.0, 1.0
        if stretch:  # an axis on which it has no size keeps its zoom
            x = (cos * room.x + sin * room.y) / box.width if box.width else self.zoom_x
            y = (sin * room.x + cos * room.y) / box.height if box.height else self.zoom_y
        wide, high = x * box.width, y * box.height
        spread = max((cos * wide + sin * high) / room.x, (sin * wide + cos * high) / room.y)
        if spread:  # a point fits at any zoom
            self.zoom = x / spread, y / spread
        self.position = box.center

    def follow(self, node: Node | None, *, smoothing: float = 0, offset: Point = (0, 0)) -> None:
        """Keep `node` at the centre, or with None stop. It closes 63% of the gap in `smoothing` seconds."""
        if not isinstance(node, Node | None):
            raise TypeError(f"follow takes a Node or None, not {node!r}")
        settings = arguments.length(smoothing, "smoothing"), arguments.pair(offset, "offset")
        self._followed = None if node is None else (node, *settings)
        self._corner = None

    def shake(self, strength: float = 8, duration: float = 0.4) -> None:
        """Tremble by up to `strength` screen pixels, dying away. `position` is not affected."""
        if arguments.length(strength, "strength") >= self._shake_now():
            self._shake_duration = self._shake_left = arguments.length(duration, "duration")
            self._shake_strength = strength

    def pan_and_zoom(
        self, enabled: bool = True, *, button: str = "mouse_left", zoom_range: Point | None = None
    ) -> None:
        """Let a drag pan, and the wheel zoom about the pointer, wherever no node takes those events.

        Without a `zoom_range` the wheel goes from 0.01 to 100, and 100 times past a `zoom` that is set beyond those.
        """
        arguments.choice(button, "button", ("mouse_left", "mouse_right", "mouse_middle"))
        limits = None if zoom_range is None else arguments.pair(zoom_range, "zoom_range")
        if limits is not None and not 0 < limits.x <= limits.y < math.inf:
            raise ValueError(f"zoom_range is a least and a greatest zoom, not {zoom_range!r}")
        self._pan_button, self._zoom_range = (button, limits) if enabled else (None, None)

    def _wheel_range(self) -> tuple[float, float]:
        if self._zoom_range is not None:
            return self._zoom_range
        zoom, least, greatest = self._assigned_zoom, 1 / _WHEEL_REACH, _WHEEL_REACH
        return least * (zoom if zoom < least else 1), greatest * (zoom if zoom > greatest else 1)

    def teleport(self, position: Point) -> None:
        """Set `position` as a cut, which `interpolate=True` does not smooth."""
        self.position = position
        self._view.teleport(self._view.position)

    @property
    def t2d_has_jumped(self) -> bool:
        """Since the last frame."""
        return bool(table.jumped[self._view.t2d_slot])

    def t2d_look_as(self, other: "Camera") -> None:
        self.zoom, self.rotation, self.bounds = other.zoom, other.rotation, other.bounds
        self.position = other.position

    def t2d_steering(self) -> dict[str, Any]:
        """What the renderer needs in order to pan and zoom while logic is busy."""
        if self._pan_button is None:
            return _NO_STEERING
        bounds = None
        if self._bounds is not None:
            bounds = rect_around([self.world_to_screen(corner) for corner in self._bounds.corners])
        return {
            "group": self._view.t2d_slot,
            "button": self._pan_button,
            "zoom": self.zoom_x,
            "zoom_range": self._wheel_range(),
            "bounds": bounds,
            "screen": self.t2d_centre * 2,
        }

    def t2d_fit(self, screen_size: Point) -> None:
        self._lens.position = self.t2d_centre = Vec2(*screen_size) / 2
        self._aim()

    def _aim(self) -> None:
        self._view.position = -self.position

    def t2d_transform(self) -> Affine:
        return self._lens.t2d_local_transform() @ self._view.t2d_local_transform()

    def _within_bounds(self, point: Vec2) -> Vec2:
        if self._bounds is None:
            return point
        turn, (wide, high), middle = math.radians(self.rotation), self.t2d_centre, self._bounds.center
        cos, sin = abs(math.cos(turn)), abs(math.sin(turn))
        play_x = max(0.0, self._bounds.width / 2 - (cos * wide + sin * high) / self.zoom_x)
        play_y = max(0.0, self._bounds.height / 2 - (sin * wide + cos * high) / self.zoom_y)
        return Vec2(
            min(max(point.x, middle.x - play_x), middle.x + play_x),
            min(max(point.y, middle.y - play_y), middle.y + play_y),
        )

    def _shake_now(self) -> float:
        return self._shake_left and self._shake_strength * self._shake_left / self._shake_duration

    def t2d_update(self, dt: float) -> None:
        """Runs after all of a step's callbacks, so that it never trails what it follows by a frame."""
        if self._followed is not None and (self._followed[0].parent is not None or self._followed[0].t2d_views):
            node, smoothing, offset = self._followed
            goal = self._within_bounds(node.to_world(_ZERO) + offset)
            if math.isfinite(goal.x + goal.y):
                glides = smoothing and self._position is not None  # a new scene opens on what it follows
                self.position = goal + (self.position - goal) * (math.exp(-dt / smoothing) if glides else 0.0)
                if process.director is not None and process.director.pixel_snap:
                    self._snap_in_step_with(node, offset)
        if self._shake_left:
            time = self._shake_left = max(0.0, self._shake_left - dt)
            # Sines of unrelated periods look random, and still give the same picture for the same dts.
            jolt = Vec2(math.sin(97 * time) + math.sin(151 * time + 1), math.sin(83 * time + 2) + math.sin(167 * time))
            self._lens.position = self.t2d_centre + jolt * (self._shake_now() / 2)

    def _snap_in_step_with(self, node: Node, offset: Vec2) -> None:
        """The view and the node are each rounded to whole pixels. Out of step, the node would tremble by one."""
        if self._corner is None:
            self._corner = _first_corner(node)
        x, y = self.t2d_centre + ((self._corner or _ZERO) - offset) * self.zoom
        if math.isfinite(x + y):
            store(self._view, "extent_x", phase_against(x))
            store(self._view, "extent_y", phase_against(y))

    def t2d_steer(self, event: Event) -> bool:
        """Moves so that the world point which was under the pointer still is. Says whether the event was for it."""
        if event.type == "drag" and event.key == self._pan_button:
            held = self.screen_to_world(event.position - event.delta)
        elif event.type == "wheel" and self._pan_button is not None:
            held = self.screen_to_world(event.position)
            zoom = zoom_by(self.zoom_x, event.delta.y, *self._wheel_range())
            self._lens.scale = zoom, zoom * (self.zoom_y / self.zoom_x)
            self._aim()
        else:
            return False
        self.position += held - self.screen_to_world(event.position)
        return True
