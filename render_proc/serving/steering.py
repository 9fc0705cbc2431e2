"""Pans and zooms the picture while logic is too busy to. Logic gets the same events later and ends up there too."""

import math
import time
from collections import deque
from typing import Any

from render_proc.pipeline.viewport import IDENTITY, Matrix, compose
from shm.protocol.errors import ProtocolError
from shm.protocol.events import zoom_by

# Logic may give an event to a node and not to the camera, so it gets this long to answer first.
_PATIENCE = 0.1


class Steering:
    def __init__(self) -> None:
        self._settings: dict[str, Any] = {"group": 0}
        self._moves: deque[tuple[int, float, Matrix]] = deque()  # the event's number, its time, and its effect
        self._total = IDENTITY
        self._pointer: tuple[float, float] | None = None
        self._is_dragging = self._has_taken_over = False

    def configure(self, settings: dict[str, Any]) -> None:
        if not all(0 < zoom < math.inf for zoom in (settings["zoom"], *settings["zoom_range"])):
            raise ProtocolError(f"malformed frame: a zoom is not above zero: {settings}")
        self._settings = settings

    def watch(self, events: list[list[Any]], first_number: int) -> None:
        for number, event in enumerate(events, first_number) if self._settings["group"] else ():
            match event:
                case ["mouse_down" | "mouse_up" as kind, button, point, _]:
                    self._pointer = point
                    self._is_dragging = (
                        kind == "mouse_down" if button == self._settings["button"] else self._is_dragging
                    )
                case ["mouse_move", (x, y)]:
                    if self._is_dragging and self._pointer is not None:
                        self._add(number, (1.0, 0.0, 0.0, 1.0, x - self._pointer[0], y - self._pointer[1]))
                    self._pointer = x, y
                case ["wheel", (_, notches)] if self._pointer is not None:
                    zoom, (x, y) = self._settings["zoom"] * self._total[0], self._pointer
                    factor = zoom_by(zoom, notches, *self._settings["zoom_range"]) / zoom
                    self._add(number, (factor, 0.0, 0.0, factor, x - factor * x, y - factor * y))

    def _add(self, number: int, move: Matrix) -> None:
        move = compose(self._back_in_bounds(compose(move, self._total)), move)
        self._total = compose(move, self._total)
        if len(self._moves) >= 4096:  # a stall of minutes: the oldest two need not be told apart
            (_, since, first), (later, _, second) = self._moves.popleft(), self._moves.popleft()
            self._moves.appendleft((later, since, compose(second, first)))
        self._moves.append((number, time.monotonic(), move))

    def _back_in_bounds(self, total: Matrix) -> Matrix:
        """The shift that makes the camera's bounds cover the screen again, or centres them if they are too small."""
        if self._settings["bounds"] is None:
            return IDENTITY
        bounds, zoom, shifts = self._settings["bounds"], total[0], []
        for axis, screen in enumerate(self._settings["screen"]):
            off_centre = zoom * (bounds[axis] + bounds[axis + 2] / 2) + total[4 + axis] - screen / 2
            play = max(0.0, zoom * bounds[axis + 2] - screen) / 2
            shifts.append(min(max(off_centre, -play), play) - off_centre)
        return 1.0, 0.0, 0.0, 1.0, shifts[0], shifts[1]

    def forget(self, events_seen: int) -> None:
        """A frame has come that already shows what logic made of this many events."""
        if self._moves and self._moves[0][0] < events_seen:
            self._moves, self._total = deque(move for move in self._moves if move[0] >= events_seen), IDENTITY
            for _, _, move in self._moves:
                self._total = compose(move, self._total)

    def correction(self) -> tuple[int, Matrix] | None:
        """The group to move, and by what, in logical pixels of the screen."""
        is_overdue = bool(self._moves) and time.monotonic() - self._moves[0][1] > _PATIENCE
        self._has_taken_over = is_overdue or (self._has_taken_over and bool(self._moves))
        return (self._settings["group"], self._total) if self._has_taken_over and self._settings["group"] else None
