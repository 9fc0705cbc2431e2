"""Logic's CPU time for each item of everyday work, beside what it is measured against. Needs Mesa."""

import os
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from benchmarks.scenarios.base import DT, SIZE, scatter, sprite_image
from tandem2d import (
    CircleBatch,
    Director,
    Label,
    Particles,
    Polygon,
    Polyline,
    Rectangle,
    Scene,
    Sprite,
    Texture,
    TileMap,
    rows_within,
)

CELL, BOX, STRIDE = 64, (28, 14), (0.5, 0.5)
WALLS = np.random.default_rng(0).random((48, 48)) < 0.1
RING = np.array([(np.cos(angle), np.sin(angle)) for angle in np.linspace(0, 6, 8)])


class Comparison(NamedTuple):
    """In microseconds an item. Ours may take `at_most` times the peer's time."""

    title: str
    ours: float
    peer: str
    theirs: float | None
    at_most: float

    def __str__(self) -> str:
        def ratio(value: float) -> str:
            return f"{1 / value:.3g}x as fast" if self.at_most < 1 else f"{value:.3g}x the time"

        def figure(value: float) -> str:
            return f"{value:.3g}" if value < 999 else f"{round(value, -1):,.0f}"

        start = f"| {self.title} | {figure(self.ours)} | {self.peer}"
        if self.theirs is None:
            return f"{start} is missing | | {ratio(self.at_most)} | |"
        share = self.ours / self.theirs
        verdict = "yes" if share <= self.at_most else "no"
        return f"{start}, {figure(self.theirs)} | {ratio(share)} | {ratio(self.at_most)} | {verdict} |"


def timed(work: Callable[[], object], items: int = 1, calls: int = 1) -> float:
    """The median of five rounds, after one to warm up."""
    rounds = []
    for _ in range(6):
        start = time.thread_time()
        for _ in range(calls):
            work()
        rounds.append(time.thread_time() - start)
    return float(np.median(rounds[1:])) * 1e6 / items / calls


def arcade_slide(corners: list[list[float]]) -> float | None:
    if find_spec("arcade") is None:
        return None
    os.environ["ARCADE_HEADLESS"] = "1"
    import arcade

    walls: Any = arcade.SpriteList(use_spatial_hash=True, lazy=True)
    for row, column in np.argwhere(WALLS[::-1]).tolist():
        walls.append(arcade.SpriteSolidColor(CELL, CELL, (column + 0.5) * CELL, (row + 0.5) * CELL))
    walkers = [arcade.SpriteSolidColor(*BOX, x + BOX[0] / 2, y + BOX[1] / 2) for x, y in corners]
    for walker in walkers:
        walker.velocity = STRIDE
    engines = [arcade.PhysicsEngineSimple(walker, walls) for walker in walkers]
    return timed(lambda: [engine.update() for engine in engines], len(engines))


def slides() -> Iterator[Comparison]:
    pictures = [Texture.from_array(sprite_image(size=CELL))] * 2
    decorations = {name: np.ones(WALLS.shape, int) for name in "abc"}
    one, four = (TileMap.from_array({**more, "walls": 2 * WALLS}, pictures, solid=[2]) for more in ({}, decorations))
    free = [corner for corner in scatter(7000, 100, 2900).tolist() if not one.solid_tiles((*corner, *BOX))][:5000]
    boxes = [(*corner, *BOX) for corner in free]
    array, theirs = np.array(boxes), arcade_slide(free[:500])
    assert np.array_equal(four.slide_many(array, STRIDE).rects, [one.slide(box, STRIDE).rect for box in boxes])
    for title, slide in ("`slide`, one layer", one.slide), ("`slide`, four layers", four.slide):
        ours = timed(lambda slide=slide: [slide(box, STRIDE).rect for box in boxes[:500]], 500)  # type: ignore[misc]
        yield Comparison(title, ours, "arcade", theirs, 1 / 2.5)
    ours = timed(lambda: four.slide_many(array, STRIDE), len(array))
    yield Comparison("`slide_many`, 5,000 boxes", ours, "arcade", theirs, 1 / 20)


def hovering(director: Director) -> Iterator[Comparison]:
    def sweep(moves: int) -> None:
        for move in range(moves):
            director.input.inject("mouse_move", position=(5 + 200 * (move + 1) / moves + next(jitter) % 2 * 10,) * 2)
        director.step(DT)

    jitter = count()
    cells = [Rectangle((9, 9), position=(at % 50 * 10 + 5, at // 50 * 10 + 5)) for at in range(2500)]
    for title, nodes in (
        ("2,500 nodes", cells),
        ("200,000 rows", [CircleBatch(200_000, positions=scatter(200_000), radius=1)]),
    ):
        director.scene = Scene()
        for node in nodes:
            director.scene.add(node).on("mouse_enter", lambda event: None)
        yield Comparison(
            f"a step with 16 moves over {title}", timed(lambda: sweep(16)), "one move", timed(lambda: sweep(1)), 3
        )


def regions() -> Iterator[Comparison]:
    batch = CircleBatch(200_000, positions=scatter(200_000), radius=1)
    x, y = batch.positions.T
    theirs = timed(lambda: np.flatnonzero((x - 500) ** 2 + (y - 400) ** 2 < 101**2))
    yield Comparison(
        "`rows_within`, 200,000 rows", timed(lambda: rows_within(batch, (500, 400), 100)), "numpy", theirs, 2
    )


def changes(director: Director) -> Iterator[Comparison]:
    def cost(make: Callable[[int], Any], change: Callable[[list[Any], int], object], items: int = 500) -> float:
        def frame() -> None:
            change(nodes, next(frames))
            director.step(DT)
            director.sync()

        director.scene = Scene()
        nodes, frames = [director.scene.add(make(at)) for at in range(items)], count()
        return timed(frame, items, calls=12)

    def move(sprites: list[Sprite], frame: int) -> None:
        for sprite in sprites:
            sprite.x += 1
            sprite.y += 1

    def reshape(shapes: list[Polygon], frame: int) -> None:
        for shape in shapes:
            shape.points = rings[frame % 2]

    def write(labels: list[Label], frame: int) -> None:
        for label in labels:
            label.text = f"Score {frame}"

    def write_and_measure(labels: list[Label], frame: int) -> None:
        for label in labels:
            label.text = f"Score {frame}"
            assert label.size.x

    texture, rings = Texture.from_array(sprite_image()), (RING * 5, RING * 6)
    moved = cost(lambda at: Sprite(texture), move, 20_000)
    for title, ours, at_most in (
        ("an emitter of 20 particles a second", cost(lambda at: Particles(rate=20, start_size=1), lambda *_: None), 50),
        ("a changed polygon of 8 points", cost(lambda at: Polygon(RING), reshape), 50),
        ("a changed polyline of 8 points", cost(lambda at: Polyline(RING), reshape), 50),
        ("a changed label with a style of its own", cost(lambda at: Label("", max_width=200 + at), write), 150),
        ("a changed label whose `size` is read", cost(lambda at: Label(""), write_and_measure), 150),
    ):
        yield Comparison(title, ours, "a moved `Sprite`", moved, at_most)


def table_lines() -> Iterator[str]:
    os.environ.update(GALLIUM_NOOP="true", TANDEM2D_BACKEND="gl")
    yield "| Work | Microseconds | Against | Ratio | Target | Met |\n| --- | ---: | --- | --- | --- | --- |"
    with Director(SIZE, headless=True, fps=None, vsync=False) as director:
        for comparisons in slides(), hovering(director), regions(), changes(director):
            yield from map(str, comparisons)


if __name__ == "__main__":
    for line in table_lines():
        print(line, flush=True)
