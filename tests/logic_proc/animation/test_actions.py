"""Actions: their values over time, how they combine, and what they draw."""

import copy
import gc
import math
import pickle
import sys
import types
import weakref

import numpy as np
import pytest

from tandem2d import Circle, Material, Node, Rectangle, Sprite, Texture
from tandem2d.actions import (
    EASINGS,
    Animate,
    BezierBy,
    BezierTo,
    Call,
    Delay,
    FadeBy,
    FadeIn,
    FadeOut,
    FadeTo,
    MoveBy,
    MoveTo,
    Parallel,
    RotateBy,
    RotateTo,
    ScaleBy,
    ScaleTo,
    Sequence,
    TintBy,
    TintTo,
    Tween,
)
from tests.support.stepping import World

START = {"position": (0.1, 20), "rotation": 30, "scale": 2, "opacity": 100, "color": (100, 100, 100, 200)}
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


@pytest.fixture
def world():
    return World()


@pytest.fixture
def node(world):
    return world.add(Node(**START))


def flat(color, size=64):
    return Texture.from_array(np.full((size, size, 3), color))


def state(node):
    return [*node.position, node.rotation, node.scale_x, node.scale_y, node.opacity, *node.color]


@pytest.mark.parametrize(
    ("action", "attribute", "half_way", "end"),
    [
        (MoveTo((0.7, 0.3), 1), "position", (0.4, 10.15), (0.7, 0.3)),
        (MoveTo((8, 8), 1, start=(0, 4)), "position", (4, 6), (8, 8)),
        (MoveBy((0.7, -20), 1), "position", (0.45, 10), (0.1 + 0.7, 0)),
        (RotateTo(350, 1), "rotation", 190, 350),
        (RotateTo(350, 1, shortest=True), "rotation", 370, 350),
        (RotateBy(360, 1), "rotation", 210, 390),
        (ScaleTo(0.3, 1), "scale", 1.15, 0.3),
        (ScaleTo((1, 4), 1), "scale", (1.5, 3), (1, 4)),
        (ScaleBy(3, 1), "scale", 4, 6),
        (ScaleBy((-1, 0), 1), "scale", (0, 1), (-2, 0)),
        (FadeTo(7.7, 1), "opacity", 53.85, 7.7),
        (FadeBy(-30, 1), "opacity", 85, 70),
        (FadeIn(1), "opacity", 127.5, 255),
        (FadeOut(1), "opacity", 50, 0),
        (TintTo((200, 0, 50), 1), "color", (150, 50, 75, 200), (200, 0, 50, 200)),
        (TintTo((0, 0, 0, 0), 1), "color", (50, 50, 50, 100), (0, 0, 0, 0)),
        (TintBy((4, -300, 200), 1), "color", (102, 0, 200, 200), (104, 0, 255, 200)),
        (BezierTo((0, 80), (80, 80), (80, 0), 1), "position", (40.0125, 62.5), (80, 0)),
        (BezierBy((0, 80), (80, 80), (80, 0), 1), "position", (40.1, 80), (80.1, 20)),
        (Tween("y", 0.3, 1), "y", 10.15, 0.3),
        (Tween("skew", (10, 0.3), 1), "skew", (5, 0.15), (10, 0.3)),
        (Tween("z", 5, 1, start=1), "z", 3, 5),
        (Tween("color", (0, 200, 0), 1), "color", (50, 150, 50), (0, 200, 0)),
    ],
)
def test_each_action_passes_its_middle_and_ends_exactly(world, node, action, attribute, half_way, end):
    handle = node.run(action)
    world.step(1 / 60, 30)
    assert getattr(node, attribute) == pytest.approx(half_way, abs=1e-9)
    world.step(1 / 60, 29)
    assert not handle.done
    world.step(1 / 60)
    assert handle.done and getattr(node, attribute) == end


def test_a_tint_reads_back_in_the_form_that_it_was_given(world):
    rgb, rgba = world.add(Node()), world.add(Node(color=BLUE))
    rgb.run(TintTo(RED, 0.1))
    rgba.run(TintTo((*RED, 9), 0.1))
    world.step()
    assert (rgb.color, rgba.color) == (RED, (*RED, 9))


def test_relative_actions_add_up_with_each_other_and_with_writes(world, node):
    for _ in range(2):
        node.run(MoveBy((10, 0), 1) | RotateBy(5, 0.5) | ScaleBy(2, 1) | FadeBy(10, 1) | TintBy((7, 0, -7), 1))
    node.run(BezierBy((5, 5), (9, 9), (0, 100), 0.7, ease="out_back"))
    world.step(0.1, 3)
    node.x += 1000
    node.scale_y *= 10
    world.step(0.1, 7)
    assert state(node) == pytest.approx([1020.1, 120, 40, 8, 80, 120, 114, 100, 86, 200])


def test_the_newer_of_two_absolute_actions_wins(world, node):
    node.run(FadeTo(0, 1, ease="out_quad"))
    node.run(FadeTo(200, 1))
    world.step(0.5)
    assert node.opacity == 150


def random_action(rng, depth, log):
    """An action, and the x that it has added by a given time."""
    kind = rng.integers(3, 6) if depth > 2 else rng.integers(6 if depth else 3)
    duration, amount = rng.choice([0, 0.1, rng.uniform(0.01, 0.4)]), rng.uniform(-9, 9)
    if kind == 0:
        action = MoveBy((amount, 0), duration, ease="in_quad")
        return action, lambda t: amount * (1 if t >= duration else (t / duration) ** 2 if t > 0 else 0)
    if kind < 3:
        return Delay(duration) if kind == 1 else Call(log.append, 1), lambda t: 0
    parts = [random_action(rng, depth - 1, log) for _ in range(rng.integers(1, 4))]
    actions = [action for action, _ in parts]
    if kind == 3:
        return Parallel(*actions), lambda t: sum(curve(t) for _, curve in parts)
    if kind == 4:
        whole = Sequence(*actions)
    else:
        whole, parts = actions[0].repeat(len(parts)), parts[:1] * len(parts)
    starts = np.cumsum([0, *(action.duration for action, _ in parts)])
    return whole, lambda t: sum(curve(t - start) for (_, curve), start in zip(parts, starts, strict=False))


def test_nested_actions_follow_their_timeline_whatever_the_steps(world):
    rng, time = np.random.default_rng(0), 0
    cases = [(world.add(Node()), world.add(Node()), *random_action(rng, 4, [])) for _ in range(80)]
    handles = [(node.run(action), back.run(action.reversed())) for node, back, action, _ in cases]
    for dt in rng.exponential(0.15, 40):
        world.step(dt)
        time += dt
        for (node, back, action, curve), (forwards, backwards) in zip(cases, handles, strict=True):
            assert node.x == pytest.approx(curve(time), abs=1e-6)
            assert back.x == pytest.approx(curve(action.duration - time) - curve(math.inf), abs=1e-6)
            assert forwards.done == backwards.done == (time >= action.duration)


@pytest.mark.parametrize("between", [Sequence(), Call(int)])
def test_loops_do_not_drift(world, between):
    there_and_back, spin = world.add(Node()), world.add(Node())
    there_and_back.run((MoveTo((70, 0), 0.07) + between + MoveTo((0, 0), 0.03)).forever())
    spin.run((RotateBy(36, 0.1) | between | MoveBy((1, 0), 0.01)).forever())
    world.step(1 / 60, 600)
    world.step(3.035)
    assert (there_and_back.x, spin.rotation, spin.x) == pytest.approx((35, 13.035 * 360, 131))


def test_a_call_sees_the_exact_end_of_what_came_before(world, node):
    seen = []
    node.run(MoveTo((5, 5), 0.03) + Call(lambda *, to: to.append(node.position), to=seen) + MoveBy((100, 0), 1))
    world.step()
    assert seen == [(5, 5)] and node.x == pytest.approx(12)


def test_loops_of_no_length_do_not_hang(world):
    calls, nodes = [], [world.add(Node()) for _ in range(4)]
    world.run(Call(calls.append, 1).forever())
    for action in (Sequence(), Parallel(), Delay(0), Delay(1e-9), Delay(0).forever(), Parallel(Delay(0))):
        world.run(action.forever())
    for node, action in zip(nodes, [0, 3, 10**12], strict=False):
        node.run(MoveBy((1, 0), 0).repeat(action))
    nodes[3].run(MoveBy((1, 0), 0).forever())
    world.step(0.1, 2)
    assert len(calls) == 2 and [node.x for node in nodes] == [0, 3, 2000, 2]


@pytest.mark.parametrize(
    "action",
    [
        MoveBy((5, 9), 1, ease="in_cubic"),
        RotateBy(50, 1, ease=lambda t: math.sin(t * math.pi / 2)),
        ScaleBy((2, 0.5), 1, ease="linear").reversed().reversed(),
        FadeBy(40, 1, ease="out_bounce") | TintBy((40, 0, -80), 0.5),
        BezierBy((1, 50), (70, 9), (30, 30), 1, ease="in_out_back"),
        BezierTo((1, 50), (70, 9), (30, 30), 1, start=(0.1, 20)),
        MoveTo((3, 3), 0.5, start=(0.1, 20)) + Tween("opacity", 3, 0.5, start=100, ease="in_sine"),
    ],
)
def test_a_reversed_action_retraces_the_way(world, node, action):
    node.run(action + action.reversed())
    path = [state(node)]
    for _ in range(16):
        world.step(1 / 8)
        path.append(state(node))
    assert np.array(path) == pytest.approx(np.array(path[::-1])) and path[4] != path[0]


def test_easings(world):
    nodes = {name: world.add(Node()) for name in EASINGS}
    for name, node in nodes.items():
        node.run(MoveTo((1, 0), 1, ease=name))
    paths = {name: [] for name in nodes}
    for dt in [0] + [1 / 400] * 400:
        world.step(dt)
        for name, node in nodes.items():
            paths[name].append(node.x)
    for path in paths.values():
        assert (path[0], path[-1]) == (pytest.approx(0, abs=1e-12), 1) and abs(np.diff(path)).max() < 0.08
    quarter = {"in_quad": 1 / 16, "out_cubic": 37 / 64, "in_out_quart": 1 / 32, "in_quint": 4**-5, "in_expo": 2**-7.5}
    quarter |= {"out_sine": math.sin(math.pi / 8), "out_circ": 7**0.5 / 4, "out_bounce": 7.5625 / 16}
    assert {name: paths[name][100] for name in quarter} == pytest.approx(quarter)
    assert max(paths["out_back"]) == pytest.approx(1.1, abs=1e-3) and max(paths["out_elastic"]) > 1.3
    assert min(paths["out_bounce"][150:]) == pytest.approx(0.75, abs=1e-3)


def test_a_tween_of_other_objects_and_of_a_subclasss_own_property(world):
    class Shadowed(Node):
        opacity = property(lambda self: self.kept, lambda self, value: setattr(self, "kept", value))

    thing, node = types.SimpleNamespace(volume=1, mix=[0, 0, 0]), world.add(Shadowed(opacity=10))
    world.run(Tween("volume", 0, 1, target=thing) | Tween("mix", (2, 4, 6), 1, target=thing))
    node.run(Tween("opacity", 20, 1, ease="in_quad"))
    world.step(0.5)
    assert (thing.volume, thing.mix, node.kept) == (0.5, (1, 2, 3), 12.5)


@pytest.mark.parametrize(
    ("action", "error"),
    [
        (MoveBy((1, 0), 1, ease=lambda t: 1 / 0), ZeroDivisionError),
        (MoveBy((1, 0), 1, ease=lambda t: math.nan), ValueError),
        (Tween("radius", -50, 1), ValueError),
    ],
)
def test_a_failing_easing_or_setter_ends_only_its_own_action(world, node, action, error):
    circle = world.add(Circle(1))
    handle = circle.run(action | RotateBy(9, 9))
    node.run(MoveBy((0, 10), 0.1) + Call(int) + MoveBy((0, 10), 0.2))
    with pytest.raises(error):
        world.step()
    world.step(0.1, 3)
    assert handle.done and (node.y, circle.x) == (40, 0)


def test_an_action_is_a_reusable_value(world):
    action = (MoveTo((10, 0), 0.2) + RotateBy(5, 0.1)).repeat(2)
    nodes = [world.add(Node(x=x)) for x in (0, 20, 30, 40)]
    nodes[0].run(action)
    world.step()
    for node, same in zip(nodes[1:], (action, copy.deepcopy(action), pickle.loads(pickle.dumps(action))), strict=True):
        node.run(same)
    world.step()
    assert [node.x for node in nodes] == [10, 15, 20, 25]
    with pytest.raises(AttributeError):
        action.duration = 3


def test_python_does_no_work_for_each_tween_or_lap():
    textures = [flat(RED, 1), flat(GREEN, 1)]
    animation = Animate(textures, fps=30).forever()
    loop = ((MoveBy((5, 0), 0.03, ease="out_quad") + MoveTo((0, 0), 0.04)) | FadeOut(0.05)).forever()

    def calls_in_steps(count):
        scene, calls = World(), []
        for _ in range(count):
            scene.add(Sprite(textures[0])).run(animation | loop)
        scene.step(0.02, 3)
        sys.setprofile(lambda *_: calls.append(1))
        try:
            scene.step(0.02, 10)
        finally:
            sys.setprofile(None)
        return len(calls)

    assert calls_in_steps(1000) < calls_in_steps(50) + 500


def test_tweens_reach_the_screen(director):
    box = director.scene.add(Rectangle((8, 8), position=(8, 8)))
    director.step(0)
    for action, color in (
        (MoveTo((40, 40), 0.1), 255),
        (ScaleBy(2, 0.1), 255),
        (TintTo(RED, 0.1), RED),
        (FadeOut(0.2), (128, 0, 0)),
    ):
        box.run(action)
        director.step(0.1)
        expected, reach = np.zeros((64, 64, 3)), int(4 * box.scale)
        expected[24 - reach : 24 + reach, 40 - reach : 40 + reach] = color
        assert abs(director.screenshot()[..., :3] - expected).max() <= 1


def test_a_tween_of_the_camera_and_of_a_uniform(director):
    material = Material(
        "uniform vec3 ink; vec4 effect(vec2 uv) { return vec4(ink, 1.0); }", uniforms={"ink": (0, 0, 0)}
    )
    scene = director.scene
    scene.add(Sprite(flat(RED, 8), position=(32, 32), material=material))
    scene.run(Tween("ink", (0, 1, 0), 0.1, target=material.uniforms) | Tween("zoom", 8, 0.1, target=scene.camera))
    director.step(0.1)
    assert (director.screenshot()[..., :3] == GREEN).all()


def test_animation_frames_are_drawn_and_read_back(director):
    colors = [RED, GREEN, BLUE]
    textures = [flat(color) for color in colors]
    sprite = director.scene.add(Sprite(flat((9, 9, 9)), position=(32, 32)))
    forwards = Animate(textures, durations=[0.1, 0.2, 0.1])
    handle = sprite.run(forwards + forwards.reversed() + Animate(textures, fps=10))
    for dt, frame in zip([0] + [0.1] * 12, [0, 1, 1, 2, 2, 1, 1, 0, 0, 1, 2, 2, 2], strict=True):
        director.step(dt)
        assert sprite.texture is textures[frame]
        assert tuple(director.screenshot()[32, 32, :3]) == colors[frame]
    assert handle.done


@pytest.mark.parametrize("ending", ["finish", "cancel", "copy"])
def test_the_shown_frame_outlives_its_animation(director, ending):
    textures = [flat(RED), flat(GREEN)]
    unused = weakref.ref(textures[0])
    sprite = director.scene.add(Sprite(flat(BLUE), position=(32, 32)))
    handle = sprite.run(Animate(textures, fps=20) + Delay(0 if ending == "finish" else 9))
    del textures
    director.step(0.1)
    if ending == "cancel":
        handle.cancel()
    elif ending == "copy":
        sprite.detach()
        sprite = director.scene.add(copy.copy(sprite))
    gc.collect()
    assert unused() is None
    director.step(0.1)
    assert tuple(director.screenshot()[32, 32, :3]) == GREEN and sprite.size == (64, 64)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: MoveBy((1, 2), 1, ease="outquad"), ValueError, "did you mean 'out_quad'"),
        (lambda: MoveBy((1, 2), 1, ease=3), TypeError, "ease"),
        (lambda: MoveBy(5, 1), TypeError, "MoveBy takes 2 numbers"),
        (lambda: MoveTo((0, math.nan), 1), ValueError, "finite"),
        (lambda: RotateBy("9", 1), TypeError, "a number"),
        (lambda: FadeOut(-1), ValueError, "duration"),
        (lambda: TintTo((300, 0, 0), 1), ValueError, "colour"),
        (lambda: MoveTo((0, 0), 1).reversed(), ValueError, "start="),
        (lambda: ScaleBy(0, 1).reversed(), ValueError, "0"),
        (lambda: Delay(1).repeat(-1), ValueError, "times"),
        (lambda: Sequence(Delay(1), print), TypeError, "Call"),
        (lambda: Call(None), TypeError, "function"),
        (lambda: Animate([]), ValueError, "at least one"),
        (lambda: Animate("walk.png"), TypeError, "list"),
        (lambda: Animate([flat(RED)], fps=0), ValueError, "fps"),
        (lambda: Animate([flat(RED)], durations=[1, 2]), ValueError, "1 textures and 2 durations"),
        (lambda: Node().run(Delay(1) + Animate([flat(RED)]).forever()), TypeError, "Sprite"),
        (lambda: Node().run(Tween("opactiy", 1, 1, start=0)), AttributeError, "opactiy"),
        (lambda: Node().run(Tween("x", (1, 2), 1)), TypeError, "Tween takes a number"),
        (lambda: Node().run(Tween("glow", 1, 1, target={})), ValueError, "glow"),
        (lambda: Tween("name", "Ann", 1), TypeError, "number"),
    ],
)
def test_bad_actions_say_why(make, error, message):
    with pytest.raises(error, match=message):
        make()
