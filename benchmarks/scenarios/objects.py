"""Scenarios in which Python touches each object."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle
from typing import Any, ClassVar

import numpy as np

from benchmarks.scenarios.art import Pictured
from benchmarks.scenarios.base import SIZE, SPRITE, Scenario, Stamps, scatter, sprite_image


@dataclass(frozen=True)
class Drift(Pictured):
    """Each object adds its `vx` and `vy` to its position."""

    y_sort: bool = False

    #: All turn back together, so they stay on screen with no test in the loop that is measured.
    period: ClassVar[int] = 64

    def state(self) -> tuple[np.ndarray, np.ndarray]:
        velocities = scatter(self.count, -2, 2, seed=1)
        travel = velocities * self.period
        low, high = SPRITE - travel.clip(max=0), np.subtract(SIZE, SPRITE) - travel.clip(min=0)
        return scatter(self.count, low, high), velocities

    def populate(self, make: Callable[[float, float], Any]) -> list[Any]:
        movers = []
        for x, y, vx, vy in np.hstack(self.state()).tolist():
            mover = make(x, y)
            mover.vx, mover.vy = vx, vy
            movers.append(mover)
        return movers

    def steer(self, movers: Iterable[Any], frame: int) -> None:
        if frame and frame % self.period == 0:
            for mover in movers:
                mover.vx, mover.vy = -mover.vx, -mover.vy

    def checked_positions(self) -> np.ndarray:
        positions, velocities = self.state()
        return positions + velocities * self.check_frames

    def stamps(self) -> Stamps:
        centres = self.checked_positions()
        if self.y_sort:
            centres = centres[np.argsort(-centres[:, 1], kind="stable")]
        return Stamps(centres, [self.sprite()])


@dataclass(frozen=True)
class Shapes(Drift):
    """Circles and level lines take turns."""

    radius: ClassVar[int] = 4
    half_length: ClassVar[int] = 8
    thickness: ClassVar[int] = 4
    circle_color: ClassVar[tuple[int, int, int]] = (230, 60, 60)
    line_color: ClassVar[tuple[int, int, int]] = (60, 120, 230)

    def stamps(self) -> Stamps:
        y, x = np.indices((2 * self.radius, 2 * self.radius)) + 0.5 - self.radius
        circle = (np.hypot(x, y) <= self.radius)[..., None] * np.uint8((*self.circle_color, 255))
        line = np.full((self.thickness, 2 * self.half_length, 4), (*self.line_color, 255), np.uint8)
        return Stamps(self.checked_positions(), [circle, line])


@dataclass(frozen=True)
class Collisions(Drift):
    """Bullets drift over enemies that stand still, and every overlapping pair is found."""

    enemies: int = 200

    enemy_size: ClassVar[int] = 32

    def enemy_image(self) -> np.ndarray:
        return sprite_image(1, self.enemy_size)

    def enemy_positions(self) -> np.ndarray:
        # Off the bullets' lattice: libraries differ on whether touching is overlapping.
        return scatter(self.enemies, seed=2) + 1 / 32

    def stamps(self) -> Stamps:
        centres = np.vstack([self.enemy_positions(), self.checked_positions()])
        which = np.repeat([0, 1], [self.enemies, self.count])
        return Stamps(centres, [self.enemy_image(), sprite_image()], which)

    def answers(self) -> dict[str, float]:
        gaps = np.abs(self.checked_positions()[:, None] - self.enemy_positions())
        return {"pairs": int((gaps < (SPRITE + self.enemy_size) / 2).all(axis=2).sum())}


@dataclass(frozen=True)
class Churn(Scenario):
    """The `turnover` oldest sprites are removed, and as many new ones are created."""

    turnover: int = 0
    #: The width and height of the world, whose bottom left corner is in view.
    screens: int = 1

    def _points(self) -> np.ndarray:
        return scatter(self.count + self.turnover * self.check_frames, high=np.multiply(SIZE, self.screens) - SPRITE)

    def birthplaces(self) -> Iterator[list[float]]:
        return cycle(self._points().tolist())

    def stamps(self) -> Stamps:
        return Stamps(self._points()[-self.count :], [sprite_image()])


@dataclass(frozen=True)
class Tree(Scenario):
    """Each of `count` parents turns, and carries ten sprites round."""

    degrees_a_frame: ClassVar[float] = 2.0
    reach: ClassVar[int] = 40

    def hubs(self) -> np.ndarray:
        margin = self.reach + SPRITE
        return scatter(self.count, margin, np.subtract(SIZE, margin))

    def arms(self) -> np.ndarray:
        angles = np.linspace(0, 2 * np.pi, 10, endpoint=False)
        return np.round(self.reach * np.column_stack([np.cos(angles), np.sin(angles)]))

    def turn(self, parents: Iterable[Any], frame: int) -> None:
        angle = (frame + 1) * self.degrees_a_frame % 360
        for parent in parents:
            parent.rotation = angle

    def stamps(self) -> Stamps:
        # The sprites' own tilt is under a pixel by now, which the check allows.
        angle = np.radians(self.check_frames * self.degrees_a_frame)
        clockwise = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        centres = self.hubs()[:, None] + self.arms() @ clockwise
        return Stamps(centres.reshape(-1, 2), [sprite_image()])
