"""Dashes, mitre joins, Bézier paths and gradients, against what their formulas give."""

import copy

import numpy as np
import pytest

import tandem2d as t

pytestmark = pytest.mark.pictures

Y, X = np.indices((64, 64)) + 0.5
SQUARE = [(10, 10), (50, 10), (50, 50), (10, 50)]


def drawn(director, *nodes):
    """RGB, indexed by y from the bottom, then x."""
    director.scene = t.Scene()
    for node in nodes:
        director.scene.add(node)
    director.step(0)
    return director.screenshot()[::-1, :, :3].astype(int)


def box(left, bottom, right, top):
    return (left < X) & (right > X) & (bottom < Y) & (top > Y)


def assert_covers(picture, wanted):
    assert abs(picture[..., 0] - 255 * wanted).max() <= 1


def test_mitres_are_pointed_and_ends_square(director):
    frame = box(7, 7, 53, 53) & ~box(13, 13, 47, 47)
    for node in (t.Polyline(SQUARE, 6, closed=True, join="miter"), t.Polygon(SQUARE, stroke=6, join="miter")):
        assert_covers(drawn(director, node), frame)
    bend = t.Polyline(SQUARE[:3], 6, color=(255, 255, 255, 128))
    assert drawn(director, bend)[7, 52, 0] == 0
    bend.join = "miter"
    assert_covers(drawn(director, bend), (box(10, 7, 53, 13) | box(47, 7, 53, 50)) * 128 / 255)
    assert bend.world_bounds == pytest.approx((10, 7, 43, 43))
    assert t.Polyline([(0, 0), (50, 1), (0, 2)], 6, join="miter").world_bounds.right < 54


def test_dashes_go_round_corners_and_start_again_after_a_gap(director):
    points = [(4, 10), (30, 10), (30, 40), (np.nan, 0), (40, 50), (60, 50)]
    line = t.Polyline(points, 2, join="miter", dashes=(12, 8))
    wanted = box(4, 9, 16, 11) | box(24, 9, 31, 11) | box(29, 9, 31, 16) | box(29, 24, 31, 36) | box(40, 49, 52, 51)
    assert_covers(drawn(director, line), wanted)
    line.points, line.dash_offset = points[:2], -16
    assert_covers(drawn(director, line), box(4, 9, 12, 11) | box(20, 9, 30, 11))
    line.dashes = None
    assert_covers(drawn(director, line), box(4, 9, 30, 11))
    canvas = t.Canvas()
    canvas.polyline(points, width=2, join="miter", dashes=(12, 8))
    assert_covers(drawn(director, canvas), wanted)


def test_lines_rectangles_and_circles_take_dashes_and_give_them_up(director):
    line = t.Line((4, 10), (50, 10), 2, dashes=(12, 8), dash_offset=2)
    assert_covers(drawn(director, copy.copy(line)), box(4, 9, 14, 11) | box(22, 9, 34, 11) | box(42, 9, 50, 11))
    frame = t.Rectangle((40, 20), stroke=2, dashes=(50, 70), anchor=(0, 0), position=(10, 10))
    assert_covers(drawn(director, frame), box(10, 29, 51, 31) | box(49, 20, 51, 31))
    frame.stroke = 0
    assert_covers(drawn(director, frame), box(10, 10, 50, 30))
    ring = t.Circle(20, stroke=4, position=(32, 32))
    solid, ring.dashes = drawn(director, ring), (10 * np.pi, 10 * np.pi)
    assert abs(drawn(director, ring) - solid * ((X > 32) == (Y > 32))[..., None]).max() <= 32
    assert [len(t.nodes_at([ring], point)) for point in [(32, 32), (51, 51)]] == [1, 0]
    assert not t.overlapping_pairs([ring], [t.Rectangle((2, 2), position=(52, 52))])
    ring.dashes = None
    assert np.array_equal(drawn(director, ring), solid)
    with pytest.raises(ValueError, match="a gap's length after each dash's"):
        t.Circle(9, dashes=[3])


def test_a_subclass_keeps_dashes_of_its_own(director):
    class Player(t.Rectangle):
        dashes = 2

        def __init__(self):
            self.dash_offset = 5
            super().__init__((20, 20), stroke=2, position=(30, 30))

    player = Player()
    player.dashes -= 1
    assert_covers(drawn(director, player), box(19, 19, 41, 41) & ~box(21, 21, 39, 39))
    assert (player.dashes, player.dash_offset) == (1, 5)


def test_dashes_of_no_length_are_dots(director):
    dots = drawn(director, t.Polyline([(10, 30), (50, 30)], 8, dashes=(0, 20)))
    assert abs(dots - drawn(director, *(t.Circle(4, position=(x, 30)) for x in (10, 30, 50)))).max() <= 4


@pytest.mark.parametrize("join", ["round", "miter"])
def test_strokes_with_nothing_to_draw_or_too_many_dashes(director, join):
    empty = [[], [(np.nan, 0)] * 3, [(-9, -9)], [(-9, -9)] * 4]
    assert not drawn(director, *(t.Polyline(points, 2, join=join, dashes=(3, 3)) for points in empty)).any()
    assert drawn(director, t.Polyline([(0, 9), (64, 9)], 2, join=join, dashes=(1e-9, 1e-9)))[9].min() == 255


def test_a_subclass_may_use_the_names_for_itself(director):
    class Runner(t.Polyline):
        def __init__(self):
            self.dashes = 3
            super().__init__(SQUARE, 4)
            self.join = ["a", "team"]

    runner = Runner()
    assert (runner.dashes, runner.join) == (3, ["a", "team"])
    assert np.array_equal(drawn(director, runner), drawn(director, t.Polyline(SQUARE, 4)))


def test_bezier_paths_follow_their_curves():
    x, y = t.bezier([(-100, 100), (0, -100), (100, 100)], degree=2).T
    assert y == pytest.approx(x * x / 100)
    assert (np.diff(x) ** 2 / 400).max() <= 0.02  # how far a chord is from this parabola
    path = t.bezier([(0, 0), (1, 0), (2, 0), (3, 27), (4, 27), (5, 27), (6, 27)])
    assert path[[0, -1]].tolist() == [[0, 0], [6, 27]]
    assert path[:, 1] == pytest.approx(np.minimum(path[:, 0], 3) ** 3)


def test_a_linear_gradient_has_its_shapes_edges(director):
    def shape():
        return t.Rectangle((50, 40), corner_radius=12)

    coverage = drawn(director, t.Node(position=(32, 32)).add(shape()).parent)[..., :1] / 255
    gradient = t.LinearGradient(shape(), ["red", "blue"], position=(32, 32))
    share = ((52 - Y) / 40).clip(0, 1)[..., None]
    assert abs(drawn(director, gradient) - coverage * ((255, 0, 0) + share * (-255, 0, 255))).max() <= 3
    gradient.start, gradient.end, gradient.colors = (-10, -10), (10, 10), {0.5: "black", 1: "lime"}
    share = ((X + Y - 64) / 20).clip(0, 1)[..., None]
    wanted = coverage * share * (0, 255, 0)
    for each in (gradient, copy.copy(gradient), copy.deepcopy(gradient)):
        assert abs(drawn(director, each) - wanted).max() <= 3


def test_a_radial_gradient_fades_blends_and_follows_its_shape(director):
    ground = t.Rectangle((128, 128), color=(0, 0, 100))
    glow = t.RadialGradient(t.Circle(4), ["yellow", "transparent"], position=(32, 32))
    drawn(director, glow)
    glow.shape.radius = 30
    share = (1 - np.hypot(X - 32, Y - 32) / 30).clip(0, 1)[..., None]
    assert abs(drawn(director, ground, glow) - ((0, 0, 100) + share * (255, 255, -100))).max() <= 3
    glow.blend, glow.opacity, glow.global_z = "add", 127.5, 1
    assert abs(drawn(director, glow, ground) - ((0, 0, 100) + share * (127.5, 127.5, 0))).max() <= 3


def test_a_gradient_is_found_and_clicked_where_its_shape_is(director):
    gradient, clicks = t.RadialGradient(t.Circle(10, x=10), ["red", "blue"], position=(22, 32)), []
    gradient.on("mouse_down", lambda event: clicks.append(event.position))
    drawn(director, gradient)
    assert gradient.world_bounds == (22, 22, 20, 20) and gradient.children == ()
    for point in [(33, 33), (23, 23), (5, 5)]:
        director.input.inject("mouse_down", position=point)
        director.input.inject("mouse_up")
        director.step(0)
        assert t.nodes_at(director.scene, point) == [gradient] * (point == (33, 33))
    assert clicks == [(33, 33)]


def test_rays_and_points_meet_a_gradients_shape_and_a_mitres_tip():
    gradient = t.LinearGradient(t.Circle(10, x=10), ["red", "blue"], position=(22, 32))
    assert t.raycast([gradient], (0, 38), (64, 38)).point == pytest.approx((24, 38))
    for frame in (t.Polyline(SQUARE, 6, closed=True, join="miter"), t.Polygon(SQUARE, stroke=6, join="miter")):
        assert t.raycast([frame], (0, 0), (20, 20)).point == pytest.approx((7, 7))
        assert [t.nodes_at([frame], point) for point in [(7.2, 7.2), (6.8, 9)]] == [[frame], []]


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: t.Polyline(SQUARE, join="bevel"), ValueError, "join"),
        (lambda: t.Polyline(SQUARE, dashes=4), TypeError, "dashes"),
        (lambda: t.Polyline(SQUARE, dashes=(0, 0)), ValueError, "dashes"),
        (lambda: t.Polygon(SQUARE, dashes=(1, -1)), ValueError, "dashes"),
        (lambda: setattr(t.Polyline(SQUARE), "dash_offset", np.nan), ValueError, "dash_offset"),
        (lambda: t.bezier(SQUARE[:3]), ValueError, "3 points a curve"),
        (lambda: t.LinearGradient(t.Circle(1), "red"), ValueError, "two or more"),
        (lambda: t.LinearGradient(t.Circle(1), {0: "red", 100: "blue"}), ValueError, "0 to 1"),
        (lambda: t.RadialGradient(5, ["red", "blue"]), TypeError, "shape"),
    ],
)
def test_bad_arguments(make, error, words):
    with pytest.raises(error, match=words):
        make()
