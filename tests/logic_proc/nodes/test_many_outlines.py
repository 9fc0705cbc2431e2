"""Shapes that change in the same step are built together, and look as they do when each is built alone."""

import numpy as np
import pytest

from tandem2d import Mesh, NineSlice, Polygon, Polyline, Texture, TiledSprite

KINDS = {
    "fill": Polygon,
    "even-odd": lambda points, **more: Polygon(points, fill_rule="evenodd", **more),
    "stroke": lambda points, **more: Polygon(points, stroke=2, **more),
    "dashes": lambda points, **more: Polyline(points, 2, dashes=(4, 3), **more),
    "line": lambda points, **more: Polyline(points, 2, **more),
}


def outlines(count):
    rng, turn = np.random.default_rng(count), np.linspace(0, 2 * np.pi, count, endpoint=False)
    for laps in 1, -1, 2, -2:
        yield np.c_[np.cos(laps * turn), np.sin(laps * turn)] * rng.uniform(5, 11, (count, 1))
    yield np.zeros((count, 2))
    yield np.array([(-9, -9), (9, -9), (9, -5), (-5, -4), (-4, 9), (-8, 9), (-9, 3)][:count]) + 1e7
    yield np.array([(-9, -2), (0, -2), (0, -8), (9, 0), (0, 8), (0, 2), (-9, 2)][:count])
    yield from rng.uniform(-11, 11, (8, count, 2))
    yield from rng.integers(-2, 3, (9, count, 2)) * 5


@pytest.mark.parametrize("kind", KINDS)
def test_together_they_look_as_they_do_alone(open_director, kind):
    director = open_director((144, 96))
    places = [(12 + at % 6 * 24, 12 + at // 6 * 24) for at in range(24)]
    shapes = [director.scene.add(KINDS[kind](np.eye(3, 2) + 1e7 + 0.3, opacity=200)) for _ in places]
    director.step(0)
    for count in 3, 5, 7:
        pictures = []
        for is_alone in False, True:
            for shape, place, points in zip(shapes, places, outlines(count), strict=True):
                shape.points, shape.position = points, np.subtract(place, 1e7 * (points.max() > 99))
                if is_alone:
                    director.step(0)
            director.step(0)
            pictures.append(director.screenshot().astype(int))
        assert pictures[0][..., 0].mean() > 10 and abs(pictures[0] - pictures[1]).max() <= 1


def test_meshes_together_look_as_they_do_alone(open_director):
    director, rng = open_director((120, 60)), np.random.default_rng(0)
    textures = [Texture.from_array(rng.integers(60, 256, (8, 8, 3))) for _ in range(2)]
    makers = [
        lambda at: NineSlice(textures[at % 2], (10 + at, 18), 2),
        lambda at: TiledSprite(textures[at % 2], (18, 10 + at), offset=(at, 1)),
        lambda at: Mesh(textures[0], np.eye(3, 2) * (6 + at), np.eye(3, 2), colors=np.eye(3) * 255 if at % 2 else None),
    ]
    pictures = []
    for is_alone in False, True:
        for row, at in np.ndindex(3, 6):
            director.scene.add(makers[row](at)).position = 10 + 20 * at, 10 + 20 * row
            if is_alone:
                director.step(0)
        director.step(0)
        pictures.append(director.screenshot())
        for node in director.scene.children:
            node.detach()
    assert pictures[0][..., 0].mean() > 30
    np.testing.assert_array_equal(*pictures)
