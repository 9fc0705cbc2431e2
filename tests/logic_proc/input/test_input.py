import functools
import gc
import random
import weakref
from pathlib import Path

import numpy as np
import pytest

from render_proc.display.devices import Gamepad
from render_proc.serving.steering import Steering
from tandem2d import (
    Circle,
    CircleBatch,
    Clip,
    Group,
    LineBatch,
    Mesh,
    Node,
    Polygon,
    Polyline,
    Rectangle,
    RenderTexture,
    Scene,
    SpriteBatch,
    Texture,
    nodes_at,
)
from tests.support.processes import eventually


def click(director, point, key="mouse_left"):
    director.input.inject("mouse_down", key=key, position=point)
    director.input.inject("mouse_up", key=key)
    director.step()


def recording(log, node, *events):
    for event in events:
        node.on(event, lambda event: log.append((node.name, event.type)))
    return node


def test_a_key_is_pressed_for_one_step_and_held_until_released(director):
    keys = director.input
    keys.inject("key_down", key="space")
    assert not keys.held("space")
    states = []
    for event in (None, None, "key_up", None):
        if event:
            keys.inject(event, key="space")
        director.step()
        states.append((keys.pressed("space"), keys.held("space"), keys.released("space")))
    assert states == [(True, True, False), (False, True, False), (False, False, True), (False, False, False)]


def test_a_press_and_release_within_one_frame_both_arrive_in_order(director):
    seen = []
    for event in ("key_down", "key_up"):
        director.input.on(event, lambda event: seen.append(event.type), key="a")
        director.input.inject(event, key="a")
        director.input.inject(event, key="b")
    director.step()
    assert seen == ["key_down", "key_up"]
    assert (director.input.pressed("a"), director.input.held("a"), director.input.released("a")) == (True, False, True)


def test_losing_focus_releases_what_is_held_and_is_no_click(director):
    log = []
    director.scene.add(recording(log, Rectangle((64, 64), name="button"), "click", "mouse_up"))
    director.input.inject("key_down", key="left_shift")
    director.input.inject("mouse_down", position=(5, 5))
    director.step()
    assert director.input.held("shift")
    director.input.inject("blur")
    director.step()
    assert [(event.type, event.key) for event in director.input.events] == [
        ("key_up", "left_shift"),
        ("mouse_up", "mouse_left"),
        ("blur", ""),
    ]
    assert not director.input.held("shift") and not director.input.focused
    assert log == [("button", "mouse_up")]


@pytest.mark.parametrize(("wrong", "right"), [("spcae", "space"), ("SPACE", "space"), ("return", "enter"), ("A", "a")])
def test_a_misspelt_key_suggests_the_nearest(director, wrong, right):
    for ask in (director.input.held, director.input.pressed, lambda key: director.input.on("key_up", print, key=key)):
        with pytest.raises(ValueError, match=f"did you mean '{right}'"):
            ask(wrong)


def test_a_misspelt_event_or_field_raises(director):
    with pytest.raises(ValueError, match="did you mean 'mouse_down'"):
        Node().on("mousedown", print)
    with pytest.raises(TypeError, match="takes the fields"):
        director.input.inject("key_down")


def test_text_wheel_and_dropped_files(director):
    for letter in "größe":
        director.input.inject("text", text=letter)
    director.input.inject("wheel", delta=(0, 1))
    director.input.inject("wheel", delta=(1, 2))
    director.input.inject("drop", paths=["/a b/图.png"])
    director.step()
    assert (director.input.text, director.input.wheel) == ("größe", (1, 3))
    assert director.input.events[-1].paths == (Path("/a b/图.png"),)


def test_gamepads_are_told_apart_and_let_go_when_unplugged(director):
    pads = director.input
    pads.inject("gamepad_added", gamepad=1, text="Pad")
    pads.inject("gamepad_down", gamepad=1, key="pad_a")
    pads.inject("gamepad_axis", gamepad=1, axis="left_x", value=-1)
    pads.inject("gamepad_axis", gamepad=1, axis="left_y", value=0.1)
    director.step()
    assert (pads.held("pad_a"), pads.held("pad_a", 1), pads.held("pad_a", 0)) == (True, True, False)
    assert (pads.axis("left_x"), pads.axis("left_y"), pads.axis("left_x", 0)) == (-1, 0, 0)
    assert pads.gamepads == {1: "Pad"}
    pads.inject("gamepad_removed", gamepad=1)
    director.step()
    assert (pads.released("pad_a"), pads.axis("left_x"), pads.gamepads) == (True, 0, {})


def test_a_gamepad_that_a_new_renderer_announces_starts_at_rest(director):
    pads = director.input
    pads.inject("gamepad_added", text="Pad")
    pads.inject("gamepad_down", key="pad_a")
    pads.inject("gamepad_axis", axis="left_x", value=1)
    director.step()
    pads.inject("gamepad_added", text="Pad")
    director.step()
    assert (pads.held("pad_a"), pads.released("pad_a"), pads.axis("left_x")) == (False, True, 0)


def test_a_gamepads_states_become_events():
    pad, resting = Gamepad(2), [0, 0, 0, 0, -1, -1]
    assert pad.events([0] * 15, resting) == []
    assert pad.events([1] + [0] * 14, [0, -1, 0, 0, -1, 1]) == [
        ["gamepad_down", 2, "pad_a"],
        ["gamepad_axis", 2, "left_y", 1.0],
        ["gamepad_axis", 2, "right_trigger", 1.0],
    ]


def test_a_close_request_can_be_refused(director):
    refusal = director.input.on("close", lambda event: event.stop())
    director.input.inject("close")
    director.step()
    assert director.running
    refusal.cancel()


def test_a_close_request_ends_run(open_director):
    director = open_director(own_process=True)
    director.input.inject("close")
    director.run()
    assert not director.running


def test_a_handlers_exception_loses_no_later_event(director):
    seen = []
    director.input.on("key_down", lambda event: seen.append(event.key) or 1 / (event.key != "a"))
    director.input.inject("key_down", key="a")
    director.input.inject("key_down", key="b")
    with pytest.raises(ZeroDivisionError):
        director.step()
    director.step()
    assert seen == ["a", "b"]


def test_keys_reach_only_running_nodes_and_keep_none_alive(director):
    log = []
    director.scene.add(recording(log, Node(name="running"), "key_down"))
    director.scene.add(Node(paused=True)).add(recording(log, Node(name="paused"), "key_down"))
    director.scene.overlay.add(recording(log, Node(name="overlay"), "key_down"))
    other = Scene()
    other.add(recording(log, Node(name="elsewhere"), "key_down"))
    detached = weakref.ref(recording(log, Node(name="detached"), "key_down"))
    director.input.inject("key_down", key="a")
    director.step()
    gc.collect()
    assert [name for name, _ in log] == ["overlay", "running"]
    assert detached() is None


@pytest.mark.parametrize("seed", range(6))
def test_a_click_reaches_the_node_whose_colour_is_under_the_pointer(director, seed):
    chance, clicked = random.Random(seed), []
    scene = director.scene
    scene.camera.position, scene.camera.zoom, scene.camera.rotation = (5, -3), 1.3, chance.uniform(0, 360)
    parents = [scene, scene, scene.overlay.add(Node(position=(10, 10), scale=0.5))]
    for number in range(1, 40):
        place = {
            "position": (chance.uniform(-14, 14), chance.uniform(-14, 14)),
            "rotation": chance.choice([0, chance.uniform(0, 360)]),
            "z": chance.choice([-1, 0, 0, 1]),
            "global_z": chance.choice([0, 0, 0, 1, -1]),
            "visible": chance.random() > 0.05,
            "y_sort": chance.random() < 0.3,
        }
        holder = chance.choice(
            [Node, Node, Group, functools.partial(Clip, (-12, -9, 24, 18), inverted=number % 3 == 0)]
        )
        parents.append(chance.choice(parents).add(holder(**place)))
        look = {
            "color": (6 * number, 255 - 6 * number, 255),
            "z": chance.choice([-1, 0, 1]),
            "global_z": chance.choice([0, 0, 1]),
        }
        shape = Circle(7, **look) if number % 2 else Rectangle((16, 9), skew=(10, 0), **look)
        parents[-1].add(shape).on("click", lambda event, number=number: clicked.append(number))
    director.step()
    picture, checked = director.screenshot(), 0
    for y in range(2, 62, 3):
        for x in range(2, 62, 3):
            if (picture[y - 1 : y + 2, x - 1 : x + 2] == picture[y, x]).all():
                clicked.clear()
                click(director, (x + 0.5, 63.5 - y))
                assert clicked == ([picture[y, x, 0] // 6] if picture[y, x, 2] else []), (x, y)
                checked += len(clicked)
    assert checked > 20


def test_a_node_is_hit_through_its_children_and_not_through_a_mask_or_target(director):
    log = []
    button = director.scene.add(recording(log, Node(name="button", position=(32, 32)), "click"))
    button.add(Clip(mask=Circle(10))).add(Rectangle((60, 60)))
    director.scene.add(RenderTexture((64, 64))).add(recording(log, Rectangle((200, 200), name="hidden"), "click"))
    recording(log, director.scene, "click")
    click(director, (35, 35))
    click(director, (41, 41))
    assert [name for name, _ in log] == ["button", None]


def test_a_drag_stays_with_its_node_and_is_no_click_if_it_ends_elsewhere(director):
    log = []
    box = director.scene.add(recording(log, Rectangle((10, 10), position=(10, 10)), "click", "mouse_up"))
    moves = []
    box.on("drag", lambda event: moves.append(event.delta))
    director.input.inject("mouse_down", position=(10, 10))
    director.input.inject("mouse_move", position=(40, 12))
    director.input.inject("mouse_move", position=(50, 10))
    director.input.inject("mouse_up")
    director.step()
    assert moves == [(30, 2), (10, -2)]
    assert log == [(None, "mouse_up")]


def test_hover_follows_the_pointer_and_the_node(director):
    log = []
    box = director.scene.add(recording(log, Rectangle((10, 10), position=(10, 10)), "mouse_enter", "mouse_leave"))
    director.input.inject("mouse_move", position=(12, 12))
    director.step()
    box.x = 50
    director.step()
    box.x = 10
    director.step()
    director.input.inject("mouse_away")
    director.step()
    assert [event for _, event in log] == ["mouse_enter", "mouse_leave"] * 2


def test_an_event_shows_in_the_frame_of_the_step_that_takes_it(director):
    box = director.scene.add(Rectangle((200, 200), visible=False))
    director.input.on("key_down", lambda event: setattr(box, "visible", True))
    director.input.inject("key_down", key="a")
    director.step()
    assert director.screenshot()[0, 0].tolist() == [255] * 4


NOTCHED = [(-25, -25), (25, -20), (0, 0), (20, 25), (-20, 20)]


@pytest.mark.parametrize(
    "make",
    [
        lambda white: Polygon(NOTCHED),
        lambda white: Polyline(NOTCHED, 9),
        lambda white: Polyline(NOTCHED, 9, closed=True),
        lambda white: Mesh(white, NOTCHED, np.zeros((5, 2)), [(0, 1, 2), (2, 4, 3)]),
        lambda white: SpriteBatch(white, 5, positions=NOTCHED, rotations=30, anchor=(0.2, 0.5)),
        lambda white: CircleBatch(5, 9, positions=NOTCHED),
        lambda white: LineBatch(2, 9, starts=NOTCHED[:2], ends=NOTCHED[2:4]),
    ],
    ids=["polygon", "polyline", "closed polyline", "mesh", "sprites", "circles", "lines"],
)
def test_a_picture_of_many_parts_is_hit_only_where_it_is_drawn(director, make):
    holder, clicks = director.scene.add(Node(position=(32, 32), rotation=20, scale=(1, -0.9))), []
    shape = holder.add(make(Texture.from_array(np.full((16, 16), 255))))
    holder.on("click", clicks.append)
    director.step()
    picture, seen = director.screenshot()[::-1, :, 0], set()
    for y in range(2, 62, 4):
        for x in range(2, 62, 4):
            if (picture[y - 1 : y + 2, x - 1 : x + 2] == picture[y, x]).all():
                point, is_drawn = (x + 0.5, y + 0.5), bool(picture[y, x])
                clicks.clear()
                click(director, point)
                assert bool(clicks) == is_drawn, point
                assert nodes_at([holder, shape], point) == [holder, shape] * is_drawn
                seen.add((is_drawn, shape.world_bounds.contains(point)))
    assert seen >= {(True, True), (False, True)}


def test_the_key_that_resumes_a_node_or_scene_does_not_reach_it(director):
    game, log = director.scene, []
    recording(log, game, "key_down")
    game.paused = True
    game.overlay.on("key_down", lambda event: setattr(game, "paused", False))
    director.input.inject("key_down", key="escape")
    director.step()
    assert not game.paused and log == []

    menu = Scene()
    for _ in range(2):
        menu.add(Node()).on("key_down", lambda event: director.pop_scene())
    director.push_scene(menu)
    director.input.inject("key_down", key="escape")
    director.step()
    assert director.scene is game and log == []


def test_an_overlays_world_is_the_screen(director):
    seen, scene = [], director.scene
    scene.camera.position = 1032, 1032
    for node in (scene.overlay.add(Rectangle((20, 20), position=(10, 10))), scene):
        for kind in ("mouse_enter", "click"):
            node.on(kind, lambda event: seen.append((event.type, event.world_position)))
    for point in ((5, 5), (50, 50)):
        director.input.inject("mouse_move", position=point)
        click(director, point)
    assert seen == [(kind, point) for point in ((5, 5), (1050, 1050)) for kind in ("mouse_enter", "click")]


@pytest.mark.parametrize(
    ("event", "key", "hint"),
    [
        ("key_down", "mouse_left", "mouse_down"),
        ("click", "a", "key_down"),
        ("text", "pad_a", "gamepad_down"),
        ("enter", None, "mouse_enter"),
    ],
)
def test_a_listener_that_could_never_hear_is_refused(event, key, hint):
    with pytest.raises(ValueError, match=hint):
        Node().on(event, print, key=key)


def test_a_wheel_is_injected_at_a_position(director):
    seen = []
    director.scene.add(Circle(5, position=(40, 40))).on("wheel", lambda event: seen.append(event.delta))
    for position in ((10, 10), (40, 40)):
        director.input.inject("wheel", delta=(0, position[0]), position=position)
    director.step()
    assert seen == [(0, 40)]


def test_events_carry_the_modifiers_of_their_own_moment(director):
    seen, inject = [], director.input.inject
    for kind in "key_down", "mouse_enter", "drag", "click", "wheel":
        director.scene.on(kind, lambda event: seen.append((event.type, *sorted(event.modifiers))))
    director.scene.on("key_down", lambda event: seen.append("save"), printed="S", modifiers="control")
    for key in "right_control", "s", "left_shift", "s":
        inject("key_down", key=key)
    inject("key_up", key="right_control")
    inject("mouse_down", position=(5, 5))
    inject("mouse_move", position=(6, 5))
    inject("mouse_up", modifiers=["alt"])
    inject("key_up", key="left_shift")
    inject("wheel", delta=(0, 1))
    director.step()
    keys = [*[("key_down", "control")] * 2, "save", *[("key_down", "control", "shift")] * 2]
    assert seen == [*keys, ("mouse_enter", "shift"), ("drag", "shift"), ("click", "alt"), ("wheel",)]
    for filters, hint in ({"modifiers": "ctrl"}, "mean 'control'"), ({"printed": "enter"}, "key="):
        with pytest.raises(ValueError, match=hint):
            director.input.on("key_down", print, **filters)


@pytest.mark.parametrize("mover", ["handler", "polling"])
@pytest.mark.parametrize(("stops", "clicks"), [([11], 1), ([50], 0), ([50, 50, 10], 0)])
def test_a_node_that_was_dragged_gets_no_click(director, mover, stops, clicks):
    item, heard = director.scene.add(Rectangle((20, 20), position=(10, 10))), []
    item.on("click", heard.append)
    if mover == "handler":
        item.on("drag", lambda event: setattr(item, "position", event.world_position))
    else:
        item.schedule(lambda dt: setattr(item, "position", director.input.mouse))
    for kind, x in ("mouse_down", 10), *(("mouse_move", x) for x in stops), ("mouse_up", stops[-1]):
        director.input.inject(kind, position=(x, 10))
        director.step()
    assert (len(heard), item.x) == (clicks, stops[-1])


def test_a_deaf_picture_leaves_a_press_to_the_topmost_listener(director):
    log = []
    panel = director.scene.add(recording(log, Rectangle((60, 60), position=(32, 32), name="panel"), "click"))
    slot = panel.add(recording(log, Node(name="slot"), "click"))
    slot.add(Rectangle((10, 10)))
    panel.add(Circle(20))
    click(director, (32, 32))
    click(director, (45, 32))
    slot.z = -1
    click(director, (32, 32))
    assert [name for name, _ in log] == ["slot", "panel", "panel"]


@pytest.mark.parametrize(
    ("zoom_range", "zoom", "notches", "expected"),
    [
        ((1, 9), 720, 1, 720),
        ((1, 9), 720, -1, 720 / 1.15),
        ((1, 9), 1e-3, -1, 1e-3),
        (None, 720, 1, 720 * 1.15),
        (None, 720, 99, 72_000),
        (None, 1e-3, -99, 1e-5),
        (None, 2, 99, 100),
    ],
)
def test_the_wheel_never_snaps_the_zoom_into_range(director, zoom_range, zoom, notches, expected):
    camera, steering = director.scene.camera, Steering()
    camera.pan_and_zoom(zoom_range=zoom_range)
    camera.zoom = zoom
    steering.configure(camera.t2d_steering())
    steering.watch([["mouse_move", (32, 32)], ["wheel", (0, notches)]], 0)
    director.input.inject("wheel", delta=(0, notches), position=(32, 32))
    director.step()
    assert eventually(steering.correction)
    assert (camera.zoom, zoom * steering.correction()[1][0]) == pytest.approx((expected, expected))


def test_the_wheel_finds_its_way_back_to_a_high_zoom(director):
    camera = director.scene.camera
    camera.zoom = 720
    camera.pan_and_zoom()
    for notches in -30, 30:
        director.input.inject("wheel", delta=(0, notches), position=(32, 32))
        director.step()
    assert camera.zoom == pytest.approx(720)


def test_many_moves_in_a_step_hover_over_what_is_there_at_each(director):
    holder, seen = director.scene.add(Node()), []
    director.scene.camera.rotation = 10
    cells = [holder.add(Rectangle((5, 5), position=(at % 8 * 8, at // 8 * 8))) for at in range(64)]
    dots = holder.add(CircleBatch(900, 0.7, positions=np.random.default_rng(0).uniform(0, 64, (900, 2)), x=3))
    for node in *cells, dots:
        node.on("mouse_enter", lambda event: None)

    def check_and_shuffle(event):
        seen.append(event.node)
        assert event.node is [None, *nodes_at([*cells, dots], event.world_position)][-1]
        (holder if len(seen) % 20 == 0 else cells[len(seen) % 64]).x += 3

    director.input.on("mouse_move", check_and_shuffle)
    for point in np.random.default_rng(1).uniform(0, 64, (100, 2)):
        director.input.inject("mouse_move", position=point)
    director.step()
    assert {type(node) for node in seen} == {Rectangle, CircleBatch, type(None)}
