"""A canvas draws what the nodes of each kind draw, in the order of its calls."""

import contextlib
import copy
import gc
import os
import signal

import numpy as np
import pytest

import tandem2d as t
from logic_proc.connection.traces.player import Player
from logic_proc.connection.traces.reader import Trace
from logic_proc.store.process import table

pytestmark = pytest.mark.pictures

INK = 250, 120, 40, 200
ZIGZAG = np.array([(8, 10), (30, 50.5), (41, 12), (55, 40)])
PIXELS = np.random.default_rng(0).integers(60, 256, (6, 10, 4))


def shot(director):
    director.step(0)
    return director.screenshot()[..., :3].astype(int)


def picture_of(director, *nodes):
    director.scene = t.Scene()
    for node in nodes:
        director.scene.add(node)
    return shot(director)


def at(picture, x, y):
    return tuple(picture[-1 - y, x].tolist())


# A call, given how to write a point and an anchor; and the node that it must look like.
ALIKE = {
    "disc": (lambda c, p, a: c.circle(p(30.3, 20), 9, INK), lambda: t.Circle(9, position=(30.3, 20))),
    "ring": (lambda c, p, a: c.circle(p(30, 20), 9, INK, stroke=3), lambda: t.Circle(9, stroke=3, position=(30, 20))),
    "rect": (
        lambda c, p, a: c.rect((*p(5.5, 27 if c.y_down else 7), 30, 20), INK),
        lambda: t.Rectangle((30, 20), position=(20.5, 17)),
    ),
    "frame": (
        lambda c, p, a: c.rect(np.array([*p(5, 27 if c.y_down else 7), 30, 20]), list(INK), stroke=2, corner_radius=5),
        lambda: t.Rectangle((30, 20), stroke=2, corner_radius=5, position=(20, 17)),
    ),
    "line": (lambda c, p, a: c.line(p(4, 9), p(50, 30), INK, width=3), lambda: t.Line((4, 9), (50, 30), 3)),
    "capped": (
        lambda c, p, a: c.line(p(9, 9), p(50, 30), INK, width=7, cap="round"),
        lambda: t.Line((9, 9), (50, 30), 7, cap="round"),
    ),
    "long line": (
        lambda c, p, a: c.line(p(-1e9, -1e9), p(1e9, 1e9 + 8), INK),
        lambda: t.Line((-1e9, -1e9), (1e9, 1e9 + 8)),
    ),
    "ellipse": (
        lambda c, p, a: c.ellipse(p(30, 20), (40, 20), INK),
        lambda: t.Circle(10, scale=(2, 1), position=(30, 20)),
    ),
    "polyline": (
        lambda c, p, a: c.polyline([p(*each) for each in ZIGZAG], INK, width=4, closed=True),
        lambda: t.Polyline(ZIGZAG, 4, closed=True),
    ),
    "polygon": (lambda c, p, a: c.polygon([p(*each) for each in ZIGZAG], INK), lambda: t.Polygon(ZIGZAG)),
    "image": (
        lambda c, p, a: c.image(
            t.Texture.from_array(PIXELS), p(20, 40), anchor=a(0, 1), rotation=20, scale=(3, 2), color=INK
        ),
        lambda: t.Sprite(t.Texture.from_array(PIXELS), position=(20, 40), anchor=(0, 1), rotation=20, scale=(3, 2)),
    ),
    "text": (
        lambda c, p, a: c.text("Fig", p(4, 50), INK, font_size=24, anchor=a(0, 1)),
        lambda: t.Label("Fig", font_size=24, position=(4, 50), anchor=(0, 1)),
    ),
}


@pytest.mark.parametrize("y_down", [False, True])
def test_each_call_looks_as_its_node_does_and_lasts_one_step(director, y_down):
    canvas = t.Canvas(y_down=y_down)
    for name, (draw, make) in ALIKE.items():
        node = make()
        node.color = INK
        wanted = picture_of(director, node)
        draw(canvas, lambda x, y: (x, 64 - y if y_down else y), lambda x, y: (x, 1 - y if y_down else y))
        assert wanted.any() and abs(picture_of(director, canvas) - wanted).max() <= 2, name
    assert not shot(director).any()


def test_arcs_outlined_ellipses_and_arrows(director):
    canvas = director.scene.add(t.Canvas())
    canvas.arc((32, 32), 20, 0, 90, width=4)
    picture = shot(director)
    assert [at(picture, x, y)[0] for x, y in [(46, 17), (46, 46), (17, 17), (32, 32)]] == [255, 0, 0, 0]
    canvas.ellipse((32, 32), (50, 20), stroke=4)
    picture = shot(director)
    assert [picture[32, 32:, 0].sum() / 255, picture[32:, 32, 0].sum() / 255] == pytest.approx([4, 4], abs=0.1)
    for alpha in (255, 128):
        canvas.arrow((4, 32), (60, 32), (255, 255, 255, alpha), width=4, head=20)
        picture = shot(director)
        assert [at(picture, *point)[0] for point in [(10, 32), (46, 39), (46, 24), (10, 39)]] == [alpha] * 3 + [0]
        assert picture.max() == alpha


def test_calls_draw_in_order_as_they_change_from_step_to_step(director):
    random, canvas = np.random.default_rng(1), t.Canvas()
    for count in (12, 400, 5, 0, 30):
        nodes = []
        for kind in random.choice(4, count, p=[0.4, 0.4, 0.1, 0.1]):
            points, color = random.integers(0, 64, (3, 2)), tuple(random.integers(0, 256, 3).tolist())
            if kind == 0:
                canvas.circle(points[0], 9, color)
                nodes.append(t.Circle(9, position=points[0], color=color))
            elif kind == 1:
                canvas.line(*points[:2], color, width=5)
                nodes.append(t.Line(*points[:2], 5, color=color))
            elif kind == 2:
                canvas.polygon(points, color)
                nodes.append(t.Polygon(points, color=color))
            else:
                canvas.text("MW", points[0], color)
                nodes.append(t.Label("MW", position=points[0], color=color))
            points[:] = 0  # a call has copied its numbers
        assert abs(picture_of(director, canvas) - picture_of(director, *nodes)).max() <= 2


def test_thousands_of_calls(director):
    canvas, levels = director.scene.add(t.Canvas(y_down=True)), np.random.default_rng(2).integers(0, 256, (3, 64, 64))
    for (_, y, x), level in np.ndenumerate(levels):
        canvas.rect((x, y, 1, 1), (level, 0, 0))
    assert np.array_equal(shot(director)[..., 0], levels[-1])


def test_keep_holds_the_calls_until_clear_and_a_copy_has_its_own(director):
    canvas = director.scene.add(t.Canvas(keep=True))
    canvas.image(t.Texture.from_array(np.full((8, 8), 255)), (8, 8), color="red")
    shot(director)
    canvas.polygon([(8, 0), (64, 0), (8, 64)], "blue")
    shot(director)
    canvas.circle((30, 8), 4, "lime")
    whole = shot(director)
    assert [at(whole, x, 8) for x in (5, 10, 30)] == [(255, 0, 0), (0, 0, 255), (0, 255, 0)]
    clones = copy.copy(canvas), copy.deepcopy(canvas)
    canvas.clear()
    canvas.circle((60, 60), 3)
    assert [at(shot(director), *point) for point in [(5, 8), (10, 8), (60, 60)]] == [(0, 0, 0)] * 2 + [(255,) * 3]
    for clone in clones:
        assert np.array_equal(picture_of(director, clone), whole)


def test_it_is_a_node_with_children_a_blend_and_an_order(director):
    canvas = director.scene.add(t.Canvas(keep=True, x=32, blend="add", global_z=1))
    director.scene.add(t.Rectangle((128, 128), color=(0, 50, 0)))
    canvas.rect((0, 0, 8, 8), (100, 0, 0))
    canvas.polygon([(10, 0), (30, 0), (10, 20)], (0, 0, 100))
    assert [at(shot(director), x, 2) for x in (2, 34, 44)] == [(0, 50, 0), (100, 50, 0), (0, 50, 100)]
    canvas.blend = "normal"
    child = canvas.add(t.Rectangle((4, 64), global_z=1))
    assert [at(shot(director), x, 2) for x in (33, 36, 44)] == [(255,) * 3, (100, 0, 0), (0, 0, 100)]
    assert canvas.children == (child,)


def test_y_down_starts_at_the_top_left_of_a_target_and_when_scaled(director):
    target = director.scene.add(t.RenderTexture((16, 16)))
    for canvas in (director.scene.add(t.Canvas(y_down=True, scale=4)), target.add(t.Canvas(y_down=True, scale=4))):
        canvas.rect((0, 0, 1, 2))
    for picture in (shot(director), target.read()):
        assert picture[:8, :4, 0].all() and np.count_nonzero(picture[..., 0]) == 32


def test_a_paused_canvas_holds_its_picture(director):
    canvas = director.scene.add(t.Canvas())
    drawing = canvas.schedule(lambda dt: canvas.circle((9, 9), 5))
    before = shot(director)
    director.scene.paused = True
    assert before.any() and np.array_equal(shot(director), before)
    drawing.cancel()
    director.scene.paused = False
    assert not shot(director).any()


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda c: c.circle((1, 2, 3), 1), TypeError, "center"),
        (lambda c: c.circle((1, 2), -1), ValueError, "radius"),
        (lambda c: c.circle((1, 2), 1, "rde"), ValueError, "did you mean 'red'"),
        (lambda c: c.rect((0, 0, -1, 1)), ValueError, "rect"),
        (lambda c: c.rect((0, 0, 1, 1), stroke=np.inf), ValueError, "stroke"),
        (lambda c: c.rect((0, 0, 1, 1), (300, 0, 0)), ValueError, "colour"),
        (lambda c: c.line((0, 0), "ab"), TypeError, "end"),
        (lambda c: c.line((0, 0), (1, 1), cap="square"), ValueError, "cap"),
        (lambda c: c.ellipse((0, 0), (1, -1)), ValueError, "size"),
        (lambda c: c.arc((0, 0), 1, 0, np.nan), ValueError, "finite"),
        (lambda c: c.arrow((0, 0), (1, 1), head=-1), ValueError, "head"),
        (lambda c: c.polyline([1, 2, 3]), ValueError, "points"),
        (lambda c: c.polygon([(0, 0), (1, 1)]), ValueError, "3 points"),
        (lambda c: c.image(None, (0, 0)), TypeError, "Texture"),
        (lambda c: c.image(t.Texture.from_array(PIXELS), (0, 0), rotation="1"), TypeError, "rotation"),
        (lambda c: c.text(5, (0, 0)), TypeError, "text"),
        (lambda c: c.text("a", (0, 0), font_size=-1), ValueError, "font_size"),
        (lambda c: c.text("a", (0, 0), font="missing.ttf"), t.AssetError, "missing.ttf"),
    ],
)
def test_a_bad_argument_raises_at_the_call(call, error, words):
    with pytest.raises(error, match=words):
        call(t.Canvas())


def test_points_that_are_not_finite_draw_nothing(director):
    canvas = director.scene.add(t.Canvas())
    for bad in (np.nan, np.inf):
        canvas.circle((bad, 9), 5)
        canvas.line((9, 9), (bad, 9))
        canvas.arrow((9, 9), (bad, 9))
    assert not shot(director).any()


def test_a_new_renderer_draws_the_last_steps_calls(open_director):
    director = open_director(own_process=True)
    canvas = director.scene.add(t.Canvas())
    for draw, _ in ALIKE.values():
        draw(canvas, t.Vec2, t.Vec2)
    before = shot(director)
    canvas.clear()
    canvas.rect((0, 0, 64, 64))  # for the next step
    os.kill(director.render_pid, signal.SIGKILL)
    director.sync()
    assert abs(director.screenshot()[..., :3] - before).max() <= 2
    assert director.stats.restarts == 1 and shot(director).min() == 255


def test_a_trace_replays_each_steps_calls(open_director, shared_renderer, monkeypatch, tmp_path):
    director, pictures = open_director(trace=tmp_path / "calls.trace"), []
    canvas = director.scene.add(t.Canvas())
    for draw, _ in ALIKE.values():
        draw(canvas, t.Vec2, t.Vec2)
        pictures.append(shot(director))
    director.close()
    monkeypatch.setenv("TANDEM2D_CONNECT", shared_renderer.start())
    with (
        contextlib.closing(Trace(tmp_path / "calls.trace")) as trace,
        contextlib.closing(Player(trace, True)) as player,
    ):
        for number, picture in enumerate(pictures, 1):
            player.seek(number)
            assert abs(player.screenshot()[..., :3] - picture).max() <= 8  # the player may take the other back end


def test_rows_are_given_back(director):
    def rows_in_use():
        gc.collect()
        director.step(0)
        return table.top - len(table.free)

    canvas = director.scene.add(t.Canvas())
    before = rows_in_use()
    for x in range(1000):
        canvas.circle((x, 9), 2)
    canvas.polygon(ZIGZAG)
    assert rows_in_use() > before + 1000
    assert rows_in_use() <= before
