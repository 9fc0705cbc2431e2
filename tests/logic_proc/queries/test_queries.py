"""Queries, against outlines that are placed with `to_world` and compared as plain polygons."""

import itertools
import math

import numpy as np
import pytest

from logic_proc.queries import box_tree
from tandem2d import (
    Circle,
    CircleBatch,
    Line,
    LineBatch,
    NineSlice,
    Node,
    Polygon,
    Rectangle,
    RenderTexture,
    Scene,
    Sprite,
    SpriteBatch,
    Texture,
    TiledSprite,
    nodes_at,
    nodes_in_rect,
    nodes_within,
    overlapping_pairs,
    rows_at,
    rows_in_rect,
    rows_within,
)

ANGLES = np.linspace(0, 2 * math.pi, 90, endpoint=False)
DISC = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
UNSURE = 0.05  # how far the polygon of a circle may be from the circle


def picture(width, height):
    return Texture.from_array(np.full((height, width), 255))


def outline(node):
    if isinstance(node, Circle):
        local = DISC * node.radius + (0.5 - np.array(node.anchor)) * 2 * node.radius
    elif isinstance(node, Line):
        along = (node.end - node.start).normalized() * node.width / 2
        side = (along.y, -along.x)
        local = [node.start + side, node.end + side, node.end - side, node.start - side]
    else:
        local = (np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) - node.anchor) * node.size
    return np.array([node.to_world(point) for point in local])


def gap(one, other):
    """Above zero if some side of the two convex polygons parts them."""
    edges = np.vstack([np.roll(each, 1, axis=0) - each for each in (one, other)])
    normals = edges[:, ::-1] * (1, -1) / np.hypot(*edges.T)[:, None]
    a, b = one @ normals.T, other @ normals.T
    return np.maximum(a.min(0) - b.max(0), b.min(0) - a.max(0)).max()


def random_nodes(seed, count=70):
    """Sprites, boxes, circles and lines, each under a chain of turned, stretched, mirrored and skewed parents."""
    rng = np.random.default_rng(seed)
    scene = Scene()
    scene.camera.position, scene.camera.zoom = (500, 70), 3

    def pose(reach):
        scale = rng.uniform(0.6, 1.5, 2) * rng.choice([-1, 1], 2) if rng.random() < 0.6 else 1
        skew = rng.uniform(-20, 20, 2) * (rng.random() < 0.3)
        return {
            "position": rng.uniform(-reach, reach, 2),
            "rotation": rng.uniform(0, 360),
            "scale": scale,
            "skew": skew,
        }

    parents = [scene]
    for _ in range(6):
        parents.append(parents[rng.integers(len(parents))].add(Node(**pose(10))))
    makers = [
        lambda: Sprite(picture(*rng.integers(2, 30, 2)), anchor=rng.random(2), **pose(40)),
        lambda: Rectangle(rng.uniform(1, 30, 2), anchor=rng.random(2), **pose(40)),
        lambda: Circle(rng.uniform(1, 12), anchor=rng.random(2), **pose(40)),
        lambda: Circle(rng.uniform(1, 12), **pose(40)),
        lambda: Line(rng.uniform(-20, 20, 2), rng.uniform(-20, 20, 2), 3, **pose(40)),
    ]
    return scene, [parents[rng.integers(len(parents))].add(makers[index % 5]()) for index in range(count)]


def assert_found(found, gaps):
    assert {key for key, gap in gaps.items() if gap < -UNSURE} <= set(found)
    assert set(found) <= {key for key, gap in gaps.items() if gap < UNSURE}
    assert found == [key for key in gaps if key in set(found)]
    assert 0 < len(found) < len(gaps)


@pytest.mark.parametrize("seed", range(3))
def test_pairs_of_nodes_match_their_outlines(monkeypatch, seed):
    if seed:
        monkeypatch.setattr(box_tree, "_WORTH_A_TREE", 0)
    _, nodes = random_nodes(seed)
    outlines = {node: outline(node) for node in nodes}
    gaps = {(a, b): gap(outlines[a], outlines[b]) for a, b in itertools.combinations(nodes, 2)}
    assert_found(overlapping_pairs(nodes), gaps)
    assert overlapping_pairs(nodes, nodes) == overlapping_pairs(nodes)
    for split in (20, 50):
        across = {pair: gaps[pair] for pair in itertools.product(nodes[:split], nodes[split:])}
        assert_found(overlapping_pairs(nodes[:split], iter(nodes[split:])), across)


@pytest.mark.parametrize("seed", range(3))
def test_regions_match_outlines(seed):
    scene, nodes = random_nodes(seed, 150)
    corners = np.array([(-10, -5), (20, -5), (20, 10), (-10, 10)])
    assert_found(nodes_in_rect(nodes, (-10, -5, 30, 15)), {node: gap(outline(node), corners) for node in nodes})
    assert_found(nodes_within(nodes, (5, 8), 17), {node: gap(outline(node), DISC * 17 + (5, 8)) for node in nodes})
    assert nodes_in_rect(nodes, (20, 10, -30, -15)) == nodes_in_rect(nodes, (-10, -5, 30, 15))
    assert set(nodes_within(scene, (5, 8), 17)) == set(nodes_within(nodes, (5, 8), 17))


def test_a_point_query_agrees_with_pointer_picking():
    scene, nodes = random_nodes(7, 40)
    others = [
        Polygon([(0, 0), (30, 0), (0, 20)]),
        NineSlice(picture(9, 9), size=(30, 20), border=3),
        TiledSprite(picture(4, 4), (30, 10), rotation=30),
        Circle(10, stroke=8),
        Rectangle((20, 20), corner_radius=10, stroke=2),
        CircleBatch(2, 9),
    ]
    nodes += map(scene.add, others)
    hit = set()
    for point in np.random.default_rng(0).uniform(-25, 25, (120, 2)):
        expected = [node for node in nodes if node.t2d_contains(node.to_local(point))]
        assert nodes_at(nodes, point) == expected
        hit.update(expected)
    assert hit >= set(others)


def test_a_point_query_agrees_with_the_picture(director):
    parent = director.scene.add(Node(position=(32, 32), rotation=25, scale=(1.4, 0.8)))
    for node in (Sprite(picture(20, 9), anchor=(0, 0.2), rotation=40), Circle(12), Line((-15, -9), (12, 14), 7)):
        parent.add(node)
        director.step()
        brightness = director.screenshot()[::-1, :, 0]
        for y, x in itertools.product(range(12, 52, 3), repeat=2):
            if brightness[y, x] in (0, 255):
                assert bool(nodes_at(director.scene, (x + 0.5, y + 0.5))) == bool(brightness[y, x])
        assert brightness.any()
        node.detach()


def test_rows_of_batches_behave_as_single_nodes():
    rng, count = np.random.default_rng(1), 60
    textures = [picture(12, 4), picture(5, 9)]
    parent = Node(position=(3, 4), rotation=30, scale=(1.5, 0.7))
    sprites = parent.add(SpriteBatch(textures, count, anchor=(0.25, 1)))
    circles, lines = parent.add(CircleBatch(count, stroke=1)), parent.add(LineBatch(count, 2))
    sprites.positions, circles.positions, lines.starts = rng.uniform(-40, 40, (3, count, 2))
    sprites.rotations, sprites.scales = rng.uniform(0, 360, count), rng.uniform(-2, 2, (count, 2))
    sprites.frames, circles.radii = rng.integers(2, size=count), rng.uniform(1, 8, count)
    lines.ends = lines.starts + rng.uniform(-15, 15, (count, 2))
    singles = {
        sprites: [
            Sprite(textures[frame], anchor=(0.25, 1), position=at, rotation=turn, scale=scale)
            for frame, at, turn, scale in zip(
                sprites.frames, sprites.positions, sprites.rotations, sprites.scales, strict=True
            )
        ],
        circles: [
            Circle(float(r), stroke=1, position=at) for r, at in zip(circles.radii, circles.positions, strict=True)
        ],
        lines: [Line(*ends, 2) for ends in zip(lines.starts, lines.ends, strict=True)],
    }
    for batch, nodes in singles.items():
        for node in nodes:
            parent.add(node)
        left, bottom, width, height = nodes[5].world_bounds
        for of_rows, of_nodes, where in (
            (rows_at, nodes_at, [(left + width / 2, bottom + height / 2)]),
            (rows_in_rect, nodes_in_rect, [(0, 0, 30, 20)]),
            (rows_within, nodes_within, [(0, 0), 20]),
        ):
            assert [nodes[row] for row in of_rows(batch, *where)] == of_nodes(nodes, *where) != []
    for a, b in itertools.product(singles, repeat=2):
        expected = overlapping_pairs(singles[a], singles[b])
        for sets in [(a, b)] if a is b else [(a, b), (a, singles[b]), (singles[a], b)]:
            found = zip(*overlapping_pairs(*sets), strict=True)
            assert [(singles[a][i], singles[b][j]) for i, j in found] == expected != []


def test_touching_is_not_overlapping_but_an_edge_is_on_the_picture():
    tiles = [Rectangle((10, 6), position=(10 * x, 6 * y)) for x in range(5) for y in range(5)]
    balls = [Circle(5, position=(100, 0)), Circle(5, position=(110, 0)), Rectangle((10, 10), position=(120, 0))]
    assert overlapping_pairs(tiles + balls) == []
    assert len(nodes_at(tiles, (5, 3))) == 4
    assert nodes_in_rect(tiles, (-20, 0, 200, 0)) == tiles[::5]
    assert nodes_within(tiles, (1, 1), 0) == tiles[:1]


def test_a_polygon_has_its_edge_and_an_outlined_one_counts_as_filled():
    filled, outlined = (Polygon([(0, 0), (30, 0), (0, 30)], stroke=stroke) for stroke in (0, 4))
    found = [nodes_at([filled, outlined], (at, at)) for at in (0, 8, 15, 16, 17)]
    assert found == [[filled, outlined]] * 3 + [[outlined], []]


def test_what_is_flat_or_not_finite_is_nowhere():
    good = [Circle(5), Rectangle((4, 4))]
    bad = [Circle(5, x=math.nan), Circle(5, y=math.inf), Circle(5, rotation=math.inf), Circle(5, scale=0), Circle(0)]
    bad.append(Node(x=math.nan).add(Circle(5)))
    assert overlapping_pairs(bad + good) == [tuple(good)]
    assert nodes_at(bad + good, (0, 0)) == nodes_within(bad + good, (0, 0), 9) == good
    assert nodes_at(good, (math.nan, 0)) == nodes_within(good, (math.nan, 0), 9) == []
    batch = CircleBatch(4)
    batch.positions[1], batch.radii[2] = math.nan, math.inf
    assert np.array_equal(overlapping_pairs(batch), [[0], [3]])
    assert overlapping_pairs([], good) == overlapping_pairs(bad) == nodes_at([], (0, 0)) == []
    assert rows_in_rect(SpriteBatch(picture(2, 2), 0), (0, 0, 5, 5)).tolist() == []


def test_subtrees_and_nodes_without_a_picture():
    ship, rock = Node(position=(50, 0)), Circle(3, position=(50, 0))
    hull, wing = ship.add(Circle(4)), ship.add(Node()).add(Rectangle((30, 2)))
    hidden = ship.add(Circle(40, visible=False))
    ship.add(RenderTexture((8, 8))).add(Circle(90))
    assert nodes_at(ship, (50, 0)) == [hull, wing]
    assert nodes_at([ship, hidden], (50, 20)) == [hidden]
    assert overlapping_pairs([ship], [rock]) == [(ship, rock)]
    assert overlapping_pairs(rock, ship) == [(rock, hull), (rock, wing)]
    assert overlapping_pairs([ship]) == overlapping_pairs([rock], [rock]) == []
    assert np.array_equal(overlapping_pairs(CircleBatch(1, position=(62, 0)), ship), [[0], [0]])


def layouts(count):
    rng, steps = np.random.default_rng(0), np.arange(count) * 3.0
    scattered = rng.uniform(0, 9 * count**0.5, (count, 2))
    yield "row", np.column_stack([steps, 0 * steps]), np.ones((count, 2))
    yield "shaky column", np.column_stack([rng.normal(0, 0.01, count), steps]), np.ones((count, 2))
    yield "diagonal", np.column_stack([steps, steps]), np.ones((count, 2))
    yield "outlier", np.vstack([scattered[1:], (1e30, -1e30)]), np.ones((count, 2))
    yield "mixed sizes", scattered, rng.pareto(2, (count, 1)).repeat(2, axis=1) + 0.01
    yield "one giant", scattered, np.vstack([np.ones((count - 1, 2)), (1e9, 1e9)])
    yield "stacked bars", np.column_stack([scattered[:, 0], steps]), np.tile((1e5, 1), (count, 1))


@pytest.mark.parametrize(
    ("name", "centres", "halves"), list(layouts(20_000)), ids=lambda value: str(value)[:14] * (type(value) is str)
)
def test_work_is_not_quadratic(monkeypatch, name, centres, halves):
    comparisons, overlap = [], box_tree.overlap
    monkeypatch.setattr(box_tree, "overlap", lambda a, b: comparisons.append(b[0].size) or overlap(a, b))
    batch = SpriteBatch(picture(2, 2), len(centres))
    order = np.random.default_rng(1).permutation(len(centres))
    batch.positions, batch.scales = centres[order], halves[order]
    left, right = overlapping_pairs(batch)
    assert sum(comparisons) < 200 * len(centres)
    centres, halves = batch.positions.astype(float), batch.scales.astype(float)
    for row in range(0, len(centres), 997):
        near = (abs(centres - centres[row]) < halves + halves[row]).all(axis=1)
        assert sorted([*left[right == row], row, *right[left == row]]) == near.nonzero()[0].tolist()


@pytest.mark.parametrize(
    ("query", "error", "message"),
    [
        (lambda: nodes_at([Node(), "hero"], (0, 0)), TypeError, "'hero'"),
        (lambda: nodes_at([], 3), TypeError, "point"),
        (lambda: nodes_within([], (0, 0), -1), ValueError, "radius"),
        (lambda: nodes_in_rect([], (0, 0, 1)), ValueError, "rect"),
        (lambda: rows_at(Circle(2), (0, 0)), TypeError, "SpriteBatch"),
    ],
)
def test_bad_queries_say_why(query, error, message):
    with pytest.raises(error, match=message):
        query()
