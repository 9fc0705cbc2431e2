"""Shapes against their true coverage, found by testing 64 points in each pixel; and the textured meshes."""

import copy
import itertools

import numpy as np
import pytest

import tandem2d as t2d
from tandem2d import Circle, Line, Mesh, NineSlice, Polygon, Polyline, Rectangle, Sprite, Texture, TiledSprite
from tests.support.compositor import drawn, placed

pytestmark = pytest.mark.pictures

ANGLES = np.arange(10) * np.pi / 5
STAR = np.column_stack([np.sin(ANGLES), np.cos(ANGLES)]) * np.tile([18, 8], 5)[:, None]
ZIGZAG = np.array([(-16, -10), (-6, 12), (0, -10), (0, -10), (14, -10), (14, 11)])
WAVE = np.column_stack([np.linspace(-17, 17, 60), 7 * np.sin(np.linspace(-3, 3, 60))])
COMB = np.array([(-15, -12), (0, -12), (15, -12), (15, 12), (7, 12), (7, -4), (-7, -4), (-7, 12), (-15, 12)])


def in_box(x, y, width, height, corner=0):
    past_x, past_y = np.abs(x) - width / 2 + corner, np.abs(y) - height / 2 + corner
    return np.hypot(past_x.clip(0), past_y.clip(0)) <= corner


def near_path(x, y, points, width):
    at, points = x + 1j * y, np.array(points) @ [1, 1j]
    distances = [
        np.abs(at - start - (end - start) * ((at - start) / (end - start or 1)).real.clip(0, 1))
        for start, end in itertools.pairwise(points)
    ]
    return np.min(distances, axis=0) <= width / 2


def in_polygon(x, y, points):
    crossings = sum(
        ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
        for (x0, y0), (x1, y1) in zip(points, np.roll(points, 1, axis=0), strict=True)
        if y0 != y1
    )
    return crossings % 2 == 1


SHAPES = {
    "disc": (lambda: Circle(13.3), lambda x, y: np.hypot(x, y) <= 13.3),
    "ring": (lambda: Circle(12, stroke=3), lambda x, y: np.abs(np.hypot(x, y) - 12) <= 1.5),
    "thin ring": (lambda: Circle(12, stroke=0.4), lambda x, y: np.abs(np.hypot(x, y) - 12) <= 0.2),
    "ring of no radius": (lambda: Circle(0, stroke=16), lambda x, y: np.hypot(x, y) <= 8),
    "anchored": (lambda: Rectangle((15, 9), anchor=(0, 1)), lambda x, y: in_box(x - 7.5, y + 4.5, 15, 9)),
    "frame": (lambda: Rectangle((24, 16), stroke=4), lambda x, y: in_box(x, y, 28, 20) & ~in_box(x, y, 20, 12)),
    "rounded": (lambda: Rectangle((30, 18), corner_radius=6), lambda x, y: in_box(x, y, 30, 18, 6)),
    "pill": (lambda: Rectangle((30, 12), corner_radius=99), lambda x, y: in_box(x, y, 30, 12, 6)),
    "rounded frame": (
        lambda: Rectangle((26, 18), corner_radius=6, stroke=2),
        lambda x, y: in_box(x, y, 28, 20, 7) & ~in_box(x, y, 24, 16, 5),
    ),
    "line": (
        lambda: Line((-12, -9), (12, 9), 5),
        lambda x, y: in_box(0.8 * x + 0.6 * y, 0.8 * y - 0.6 * x, 30, 5),
    ),
    "hairline": (lambda: Line((-15, 3), (15, 3), 0.3), lambda x, y: in_box(x, y - 3, 30, 0.3)),
    "capped": (lambda: Line((-9, 5), (11, -3), 8, cap="round"), lambda x, y: near_path(x, y, [(-9, 5), (11, -3)], 8)),
    "dot": (lambda: Polyline([(2, 3)], 12), lambda x, y: np.hypot(x - 2, y - 3) <= 6),
    "polyline": (lambda: Polyline(ZIGZAG, 4), lambda x, y: near_path(x, y, ZIGZAG, 4)),
    "curve": (lambda: Polyline(WAVE, 5), lambda x, y: near_path(x, y, WAVE, 5)),
    "outline": (lambda: Polygon(COMB, stroke=2), lambda x, y: near_path(x, y, [*COMB, COMB[0]], 2)),
    "star": (lambda: Polygon(STAR), lambda x, y: in_polygon(x, y, STAR)),
    "comb": (lambda: Polygon([*COMB, COMB[0]]), lambda x, y: in_polygon(x, y, COMB)),
}
PLACEMENTS = [(0, (1, 1), (0, 0)), (33, (1.1, 1.1), (0, 0)), (-70, (-1.15, 0.7), (12, 0))]


@pytest.mark.parametrize("name", SHAPES)
def test_coverage(open_director, name):
    director, (make, is_inside) = open_director((48, 48)), SHAPES[name]
    shape = director.scene.add(make())
    shape.position, shape.opacity = (24.3, 23.6), 127.5  # translucent, so that drawing a pixel twice would show
    fine = (np.mgrid[:384, :384][::-1].reshape(2, -1) + 0.5) / 8
    for placement in PLACEMENTS:
        shape.rotation, shape.scale, shape.skew = placement
        x, y, _ = np.linalg.inv(placed(shape.position, *placement)) @ [*fine, np.ones(384 * 384)]
        expected = is_inside(x, y).reshape(48, 8, 48, 8).mean(axis=(1, 3))
        found = drawn(director)[..., 0] / 128
        if name == "anchored" and not shape.rotation:  # upright, it covers by pixel centres
            assert np.array_equal(found, np.pad(np.ones((9, 15)), ((15, 24), (24, 9))))
            continue
        error = np.abs(found - expected)
        assert found.max() <= 1
        assert error.max() < 0.4  # sharp corners are the worst
        assert error[(expected > 0) & (expected < 1)].mean() < 0.06
        assert found.sum() == pytest.approx(expected.sum(), rel=0.02, abs=2)


def test_shapes_on_whole_pixels_are_sharp(director):
    director.scene.add(Rectangle((10, 6), anchor=(0, 0), position=(3, 4)))
    director.scene.add(Line((20, 10.5), (30, 10.5)))
    director.scene.add(Polygon([(40, 40), (50, 40), (50, 45), (40, 45)]))
    expected = np.zeros((64, 64))
    expected[4:10, 3:13] = expected[10, 20:30] = expected[40:45, 40:50] = 255
    assert np.array_equal(drawn(director)[..., 0], expected)


@pytest.mark.parametrize("scale", [1, 0.7, 1.3])
def test_joins_through_pixel_centres_have_no_hole_and_no_overlap(director, scale):
    square = np.array([(-17, -17), (17, -17), (17, 17), (-17, 17)])
    director.scene.add(Polygon(square, stroke=14, position=(32, 32), scale=scale, opacity=100))
    reach = np.abs(np.mgrid[:64, :64] - 31.5).max(axis=0) / scale
    assert (drawn(director)[(reach > 11) & (reach < 21), 0] == 100).all()


def test_shapes_of_no_size_draw_nothing(director):
    flat = [(0, 0), (5, 5), (9, 9)]
    for shape in (Circle(0), Rectangle((0, 9)), Line((1, 1), (1, 1), 5), Line((0, 0), (9, 9), 0), Polyline([])):
        director.scene.add(shape).position = 20.3, 20.3
    for shape in (Polyline(flat, 0), Polygon(flat), Polygon([(1, 1)] * 3), Polygon(STAR, scale=0), Circle(9, scale=0)):
        director.scene.add(shape).position = 20.3, 20.3
    assert not drawn(director)[..., :3].any()


def test_shapes_and_sprites_share_a_draw_call(director):
    texture = Texture.from_array(np.full((4, 4), 255))
    for make, _ in SHAPES.values():
        director.scene.add(make())
        director.scene.add(Sprite(texture))
    drawn(director)
    assert director.stats.draw_calls == 1


@pytest.mark.parametrize("count", [30, 2100])
def test_bulk_circles_and_lines_equal_single_ones(director, count):
    rng = np.random.default_rng(6)
    starts, ends = (rng.integers(0, 64 * 4, (2, count, 2)) / 4).tolist()
    sizes, colors = (rng.integers(1, 16, count) / 4).tolist(), rng.integers(0, 256, (count, 4)).tolist()
    rows = list(zip(starts, ends, sizes, colors, strict=True))
    pairs = [
        (
            t2d.CircleBatch(count, stroke=1, positions=starts, radii=sizes, colors=colors),
            [Circle(size, stroke=1, position=start, color=color) for start, _, size, color in rows],
        ),
        (
            t2d.LineBatch(count, cap="round", starts=starts, ends=ends, widths=sizes, colors=colors),
            [Line(start, end, size, cap="round", color=color) for start, end, size, color in rows],
        ),
    ]
    for batch, singles in pairs:
        director.scene = t2d.Scene()
        director.scene.add(batch)
        in_bulk = drawn(director)
        batch.detach()
        for single in singles:
            director.scene.add(single)
        assert in_bulk[..., :3].any()
        assert np.abs(drawn(director) - in_bulk).max() <= 1


@pytest.fixture
def pixels():
    return np.random.default_rng(7).integers(1, 256, (7, 8, 3), np.uint8)


def cut_from_a_sheet(pixels, filter=None):
    return Texture.from_array(np.pad(pixels, ((2, 2), (2, 2), (0, 0))), filter=filter).region(2, 2, 8, 7)


def top_left(director, width, height):
    return drawn(director)[::-1, :, :3][:height, :width]


def test_nine_slice_stretches_only_between_its_borders(director, pixels):
    texture = cut_from_a_sheet(pixels, "nearest")
    panel = director.scene.add(NineSlice(texture, (4 + 4 * 5, 5 + 2 * 3), (1, 2, 3, 3), anchor=(0, 1), y=64))
    expected = pixels.repeat([1, 1, 3, 3, 1, 1, 1], axis=0).repeat([1, 5, 5, 5, 5, 1, 1, 1], axis=1)
    assert np.array_equal(top_left(director, 25, 12), np.pad(expected, ((0, 1), (0, 1), (0, 0))))
    panel.size = 4, 5
    assert np.array_equal(top_left(director, 4, 5), pixels[[0, 1, 4, 5, 6]][:, [0, 5, 6, 7]])
    with pytest.raises(ValueError, match="leaves no middle"):
        NineSlice(texture, (20, 20), 4)


@pytest.mark.parametrize("filter", ["linear", "nearest"])
def test_a_tiled_sprite_repeats_its_region(director, pixels, filter):
    tiled = director.scene.add(TiledSprite(cut_from_a_sheet(pixels, filter), (61, 50), anchor=(0, 0)))
    for x, y in ((0, 0), (3, -2), (8_000_003, 5)):
        tiled.offset = x, y
        expected = np.zeros((64, 64, 3))
        expected[:50, :61] = np.tile(np.roll(pixels[::-1], (y, x), (0, 1)), (8, 8, 1))[:50, :61]
        assert np.abs(drawn(director)[..., :3] - expected).max() <= 1


def test_a_mesh_maps_its_texture_and_blends_its_colours(director, pixels):
    corners = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
    texture = cut_from_a_sheet(pixels, "nearest")
    mesh = director.scene.add(Mesh(texture, corners * (32, 21), corners, [(0, 1, 2), (2, 1, 3)], y=43))
    assert np.array_equal(top_left(director, 32, 21), pixels.repeat(3, axis=0).repeat(4, axis=1))
    mesh.texture, mesh.colors = Texture.from_array([[255]]), [(255 * x, 255 * y, 0) for x, y in corners]
    up, across = (np.mgrid[:21, :32] + 0.5) * 255
    assert np.abs(drawn(director)[43:, :32, :2] - np.dstack([across / 32, up / 21])).max() <= 1
    mesh.uvs = corners[:3]
    with pytest.raises(ValueError, match="4 vertices"):
        director.step()
    mesh.uvs, mesh.triangles = corners, []
    assert not drawn(director)[..., :3].any()


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_draws_the_same_and_changes_alone(director, pixels, duplicate):
    texture = Texture.from_array(pixels)
    changes = {
        Circle(9): {"radius": 4},
        Line((0, 0), (9, 9), 3): {"end": (0, 9)},
        Polygon(STAR): {"stroke": 2},
        Polyline(ZIGZAG, 2): {"points": WAVE},
        t2d.CircleBatch(2, 5): {"radii": 9},
        t2d.LineBatch(2, ends=(9, 9)): {"widths": 4},
        NineSlice(texture, (20, 20), 2): {"border": 3},
        TiledSprite(texture, (20, 20)): {"offset": (1, 1)},
        Mesh(texture, STAR[:9], STAR[:9] / 9): {"vertices": STAR[1:]},
    }
    for original, change in changes.items():
        director.scene.add(original).position = 32, 32
        expected, clone = drawn(director), duplicate(original)
        original.detach()
        director.scene.add(clone)
        assert np.array_equal(drawn(director), expected), original
        for name, value in change.items():
            setattr(clone, name, value)
        assert not np.array_equal(drawn(director), expected), original
        clone.detach()
        director.scene.add(original)
        assert np.array_equal(drawn(director), expected), original
        original.detach()
    with pytest.raises(ValueError, match="read-only"):
        duplicate(Polygon(STAR)).points[0] = 0


@pytest.mark.parametrize(
    ("kind", "one", "many"), [(t2d.CircleBatch, "radius", "radii"), (t2d.LineBatch, "width", "widths")]
)
def test_one_size_for_a_whole_batch(kind, one, many):
    batch = kind(2, 3)
    setattr(batch, one, 5)
    batch.count = 3
    assert (getattr(batch, one), getattr(batch, many).tolist()) == (5, [5, 5, 5])
    assert getattr(type("Wide", (kind,), {one: 7})(1), many).tolist() == [7]
