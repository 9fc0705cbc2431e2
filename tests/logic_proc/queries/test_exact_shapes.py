"""Outlines, opaque pixels and rays."""

import numpy as np
import pytest

from tandem2d import (
    Circle,
    CircleBatch,
    Mesh,
    Node,
    Polygon,
    Polyline,
    Rectangle,
    Sprite,
    SpriteBatch,
    Texture,
    Tile,
    TileMap,
    nodes_at,
    nodes_in_rect,
    nodes_within,
    overlapping_pairs,
    raycast,
    raycast_many,
    rows_at,
    rows_in_rect,
)

CUP = [(0, 0), (30, 0), (30, 30), (20, 30), (20, 10), (10, 10), (10, 30), (0, 30)]
WEDGE = [(0, 0), (10, 0), (0, 10)]


def stencil(mask):
    return Texture.from_array(np.dstack([np.full((*np.shape(mask), 3), 255), np.multiply(mask, 255)]), filter="nearest")


def test_polygons_meet_by_their_outlines():
    cup, wedge = Polygon(CUP), Polygon(WEDGE)
    inside = [Circle(5, position=(15, 20)), Rectangle((10, 20), position=(15, 20)), Polygon(WEDGE, position=(10, 10))]
    assert overlapping_pairs([cup], inside) == []
    for each in inside:
        each.x += 0.01
    assert len(overlapping_pairs([cup], inside)) == 3
    assert overlapping_pairs([wedge, Polygon(WEDGE, position=(10, 10), rotation=180)]) == []
    assert len(overlapping_pairs([wedge, Polygon(WEDGE), Polygon(WEDGE, scale=0.1, position=(1, 1))])) == 3
    assert not nodes_within([wedge], (10, 10), 7) and nodes_within([wedge], (10, 10), 7.1)
    ring = Polygon([(-9, -9), (40, -9), (40, 40), (-9, 40)], holes=[CUP])
    assert not nodes_in_rect([ring], (1, 1, 28, 8)) and nodes_in_rect([ring], (1, 1, 28, 10))


def shapes(rng):
    texture = stencil(np.kron(rng.random((4, 5)) < 0.4, np.ones((5, 5))))
    yield Polygon(rng.uniform(-15, 15, (7, 2)))
    yield Polygon(rng.uniform(-15, 15, (3, 2)), stroke=3)
    yield Polyline(rng.uniform(-15, 15, (4, 2)), 3)
    yield Mesh(texture, rng.uniform(-15, 15, (6, 2)), np.zeros((6, 2)))
    yield Sprite(texture, hit_pixels=True, flip_x=True, anchor=(0.3, 0.6))
    yield Circle(9)


def test_rays_and_small_probes_agree_with_point_queries():
    rng = np.random.default_rng(0)
    for shape in shapes(rng):
        Node(rotation=25, scale=(1.2, -0.8)).add(shape).position = 2, 1
        points = rng.uniform(-14, 14, (60, 2))
        covered = [at for at, point in enumerate(points) if nodes_at([shape], point)]
        assert (
            covered and overlapping_pairs(CircleBatch(60, positions=points, radius=1e-3), shape)[0].tolist() == covered
        )
        starts = np.c_[np.cos(angles := rng.uniform(0, 7, 60)), np.sin(angles)] * 60
        hits = raycast_many([shape], starts, points)
        assert (hits.targets[covered] == 0).all()
        for at in (hits.targets == 0).nonzero()[0]:
            point, normal = hits.points[at], hits.normals[at]
            assert nodes_at([shape], point - normal * 1e-5) and not nodes_at([shape], point + normal * 1e-5)
            assert normal @ (points[at] - starts[at]) < 0 and np.hypot(*normal) == pytest.approx(1)


@pytest.mark.parametrize("in_batch", [False, True])
def test_opaque_pixels_are_those_that_are_drawn_and_picked(open_director, in_batch):
    director, rng = open_director((48, 48)), np.random.default_rng(1)
    texture = stencil(rng.random((9, 9)) < 0.5).region(1, 2, 6, 5)
    if in_batch:
        node = SpriteBatch(texture, 1, positions=(24.2, 24.1), rotations=90, scales=(-6, 5), hit_pixels=True)
    else:
        node = Sprite(texture, position=(24.2, 24.1), rotation=90, scale=(6, 5), flip_y=True, hit_pixels=True)
    pressed = []
    director.scene.add(node).on("mouse_down", lambda event: pressed.append(tuple(event.position)))
    director.step(0)
    lit, points = director.screenshot()[::-1, :, 0] > 128, [tuple(each) for each in rng.integers(6, 42, (60, 2)) + 0.5]
    expected = [point for point in points if lit[int(point[1]), int(point[0])]]
    assert [each for each in points if len(rows_at(node, each) if in_batch else nodes_at(node, each))] == expected
    for point in points:
        director.input.inject("mouse_down", position=point)
        director.input.inject("mouse_up", position=point)
    director.step(0)
    assert pressed == expected != []


def test_sprites_that_interlock_do_not_overlap_until_a_pixel_changes():
    board = np.indices((4, 4)).sum(axis=0) % 2
    black, white = (Sprite(stencil(mask), hit_pixels=True) for mask in (board, 1 - board))
    assert overlapping_pairs([black, white]) == []
    white.texture.region(1, 0, 1, 1).update([[255]])
    assert overlapping_pairs([black, white]) == [(black, white)]
    empty = SpriteBatch(stencil(np.zeros((2, 2))), 900, hit_pixels=True)
    assert len(rows_in_rect(empty, (-50, -50, 100, 100))) == 0


def test_a_ray_stops_at_the_nearest_of_many():
    rng = np.random.default_rng(2)
    batch = CircleBatch(600, positions=rng.uniform(0, 500, (600, 2)), radius=3)
    starts, ends = rng.uniform(0, 500, (2, 100, 2))
    hits = raycast_many(batch, starts, ends)
    for at, (start, end) in enumerate(zip(starts, ends, strict=True)):
        length, away = np.hypot(*(end - start)), batch.positions - start
        along = away @ (end - start) / length
        with np.errstate(invalid="ignore"):
            half = np.sqrt(9 - (away**2).sum(axis=1) + along**2)
        entries = np.where(along + half > 0, (along - half).clip(0), np.inf)
        assert hits.distances[at] == pytest.approx(min(entries.min(), length))
        assert hits.targets[at] == (entries.argmin() if entries.min() < length else -1)


def test_a_ray_from_inside_from_the_surface_and_of_no_length():
    world = Node()
    box = world.add(Rectangle((10, 10)))
    assert raycast(world, (1, 1), (30, 1)) == raycast(world, (1, 1), (1, 1)) == (box, (1, 1), (0, 0), 0)
    assert raycast(world, (5, 0), (0, 0)) == (box, (5, 0), (1, 0), 0)
    assert raycast(world, (5, 0), (9, 0)) is raycast(world, (9, 0), (9, 0)) is raycast([], (0, 0), (1, 1)) is None
    assert len(raycast_many([box], (0, 0), []).targets) == 0
    with pytest.raises(ValueError, match="end must be finite"):
        raycast(world, (0, 0), (np.inf, 0))
    with pytest.raises(ValueError, match="3 starts and 2 ends"):
        raycast_many(world, np.zeros((3, 2)), np.zeros((2, 2)))


@pytest.mark.parametrize(("rotation", "scale"), [(0, 1), (20, 1.5)])
def test_rays_meet_tiles_where_they_meet_polygons_of_the_same_shape(rotation, scale):
    rng = np.random.default_rng(3)
    ids = rng.choice([0, 1, 2, 2 | Tile.FLIP_X, 3], (9, 12), p=(0.75, 0.1, 0.05, 0.05, 0.05))
    level = TileMap.from_array(ids, [stencil(np.ones((10, 10)))] * 3, solid=[1], shapes={2: WEDGE}, one_way=[3])
    layer = level.layers["tiles"]
    layer.position, layer.rotation, layer.scale = (3, 4), rotation, scale
    tiles = level.solid_tiles((-999, -999, 2000, 2000))
    cell_outlines = [[layer.to_world(level.cell_rect(tile.cell).corners[at]) for at in (0, 1, 3, 2)] for tile in tiles]
    polygons = [Polygon((tile.outlines or [cell])[0]) for tile, cell in zip(tiles, cell_outlines, strict=True)]
    starts, ends = rng.uniform(-40, 160, (2, 200, 2))
    hits, expected = level.raycast_many(starts, ends), raycast_many(polygons, starts, ends)
    assert hits.targets.tolist() == [tiles[at].id if at >= 0 else -1 for at in expected.targets]
    np.testing.assert_allclose(np.c_[hits[1:]], np.c_[expected[1:]], atol=1e-6)
    at = expected.targets.argmax()
    assert level.raycast(starts[at], ends[at]).target == tiles[expected.targets[at]]


def test_a_ray_does_not_slip_between_tiles_however_long_it_is():
    level = TileMap.from_array([[0, 0, 1], [0, 0, 1]], [stencil(np.ones((10, 10)))], solid=[1])
    assert level.raycast((5, 10), (1e12, 10))[1:] == ((20, 10), (-1, 0), pytest.approx(15))
    assert level.raycast((5, 50), (90, 50)) is level.raycast((5, 5), (5, 5)) is None
