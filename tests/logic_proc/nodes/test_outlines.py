"""Fills of any outline, even strokes, gaps, and points that stay exact far from the origin."""

import numpy as np
import pytest

from tandem2d import Line, Mesh, Node, Polygon, Polyline, Texture, nodes_at
from tests.support.compositor import drawn

pytestmark = pytest.mark.pictures

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
FINE = (np.mgrid[:512, :512][::-1] + 0.5) / 8


def winding(points):
    """At 64 points in each pixel."""
    x, y = FINE
    return sum(
        np.sign(y1 - y0) * (((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)))
        for (x0, y0), (x1, y1) in zip(points, np.roll(points, 1, axis=0), strict=True)
        if y0 != y1
    )


@pytest.mark.parametrize("rule", ["nonzero", "evenodd"])
def test_tangled_outlines_and_holes_are_filled_by_their_rule(director, rule):
    def encloses(points):
        return winding(points) % 2 == 1 if rule == "evenodd" else winding(points) != 0

    rng, polygon = np.random.default_rng(1), director.scene.add(Polygon(SQUARE, fill_rule=rule, opacity=127.5))
    for hole_count in (0, 0, 1, 2, 3):
        polygon.points, polygon.holes = rng.uniform(-10, 74, (11, 2)), rng.uniform(10, 54, (hole_count, 4, 2))
        inside = encloses(polygon.points)
        for hole in polygon.holes:
            inside &= ~encloses(hole)
        assert np.abs(drawn(director)[..., 0] / 128 - inside.reshape(64, 8, 64, 8).mean(axis=(1, 3))).max() < 0.1
        for row, column in rng.integers(0, 512, (20, 2)):
            assert bool(nodes_at([polygon], FINE[:, row, column])) == inside[row, column]


@pytest.mark.parametrize("axes", [(0, 1), (1, 0)])
def test_the_area_under_a_long_plot_is_filled_along_either_axis(director, axes):
    heights = np.random.default_rng(4).uniform(30, 60, 641)
    outline = np.array([*zip(np.arange(641) / 10, heights, strict=True), (64, 0), (0, 0)])
    director.scene.add(Polygon(outline[:, axes], holes=[(SQUARE * 10 + (8, 2))[:, axes]]))
    expected = ((heights[:-1] + heights[1:]) / 2).reshape(64, 10).mean(axis=1)
    expected[8:18] -= 10
    assert drawn(director)[..., 0].sum(axis=axes[0]) / 255 == pytest.approx(expected, abs=0.1)


def test_an_outlined_polygon_strokes_its_holes_too(director):
    director.scene.add(Polygon(SQUARE * 40 + 10, holes=[SQUARE * 10 + 25], stroke=2))
    picture = drawn(director)[..., 0]
    assert picture[30].nonzero()[0].tolist() == [9, 10, 24, 25, 34, 35, 49, 50]
    assert not picture[13:22, 13:22].any()


def test_bad_holes_and_rules_are_refused():
    for name, value in ("holes", SQUARE), ("holes", [SQUARE * np.nan]), ("holes", 3), ("fill_rule", "odd"):
        with pytest.raises((TypeError, ValueError), match=name):
            Polygon(SQUARE, **{name: value})


@pytest.mark.parametrize("thickness", [0.05, 0.3, 0.8])
def test_a_thin_part_of_a_polygon_fades(director, thickness):
    director.scene.add(Polygon([(4, 10), (60, 31), (60, 31 + thickness), (4, 10 + thickness)]))
    assert drawn(director)[:, 4:60, 0].sum(axis=0) == pytest.approx(255 * thickness, abs=1.5)


def test_a_translucent_path_is_even_over_short_steps_and_crossings(director):
    steps = np.random.default_rng(2).normal(size=(400, 2))
    director.scene.add(Polyline(32 + steps.cumsum(axis=0), 9, opacity=100))
    picture = drawn(director)[..., 0]
    assert picture.max() == 100
    assert (picture == 100).sum() > 0.8 * (picture > 0).sum()


@pytest.mark.parametrize("gap", [(np.nan, 9), (np.nan, np.nan), (30, np.inf)])
def test_a_point_that_is_not_finite_leaves_a_gap(director, gap):
    before, after = [(5, 10), (20, 30)], [(40, 30), (50, 10), (60, 40)]
    whole = director.scene.add(Polyline([gap, *before, gap, gap, *after, gap], 3))
    found, bounds = drawn(director), whole.world_bounds
    assert bounds == (3.5, 8.5, 58, 33)
    assert [bool(nodes_at([whole], point)) for point in ((20, 30), (30, 30))] == [True, False]
    whole.points = before
    director.scene.add(Polyline(after, 3))
    assert np.array_equal(found, drawn(director))


def test_huge_tiny_and_flat_outlines_leave_nothing_behind(director):
    rng, sizes = np.random.default_rng(5), [0, 1e-30, 1e-7, 0.3, 1, 7, 50, 1e5, 1e12, 1e30, 3e38, 1e200]

    def pick(*shape):
        return rng.choice(sizes, shape) * rng.choice([-1, 1], shape)

    director.scene.add(Polygon(SQUARE * 30.5 + 9))
    before = drawn(director)
    for _ in range(40):
        holder, width = director.scene.add(Node(position=(32, 32), rotation=rng.choice([0, 33]))), rng.choice(sizes)
        for shape in Polygon(pick(6, 2), holes=[pick(4, 2)]), Polyline(pick(6, 2), width), Line(*pick(2, 2), width):
            holder.add(shape).scale = tuple(pick(2)) if rng.random() < 0.5 else 1
        drawn(director)
        holder.detach()
        assert np.array_equal(drawn(director), before)


FAR_SHAPES = {
    "polygon": Polygon,
    "outline": lambda points: Polygon(points, stroke=0.2),
    "polyline": lambda points: Polyline(points, 0.3),
    "line": lambda points: Line(*points[:2], 0.3),
    "capped line": lambda points: Line(*points[:2], 0.3, cap="round"),
    "mesh": lambda points: Mesh(Texture.from_array([[255]]), points, SQUARE[:3]),
}


@pytest.mark.parametrize("name", FAR_SHAPES)
def test_points_are_exact_far_from_the_origin(director, name):
    points, pictures = np.array([(-2.31, -1.77), (2.13, -0.61), (0.42, 2.59)]), []
    for far in (0, 1.7e9):
        director.scene.camera.position, director.scene.camera.zoom = (far, -far), 10
        shape = director.scene.add(FAR_SHAPES[name](points + np.array([far, -far])))
        pictures.append(drawn(director)[..., 0])
        shape.detach()
    assert pictures[0].sum() > 255 * 100
    # A far line is measured by area and a near one by distance, which differ a little on a slope.
    assert np.abs(pictures[0] - pictures[1]).max() <= (40 if name == "line" else 1)
