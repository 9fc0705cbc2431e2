"""A View shows what a scene's camera would from the same place, so the scene is the reference."""

import contextlib
import copy
import gc
import os
import signal
import weakref

import numpy as np
import pytest

from logic_proc.connection.traces.player import Player
from logic_proc.connection.traces.reader import Trace
from tandem2d import (
    Circle,
    Director,
    Group,
    ImageLayer,
    Label,
    Node,
    Parallax,
    Rect,
    Rectangle,
    RenderTexture,
    Sprite,
    Texture,
    TileMap,
    Vec2,
    View,
    actions,
)

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
DT = 1 / 60


def picture(director):
    director.step(DT)
    return director.screenshot()[..., :3].astype(int)


def color_at(director, x, y):
    return tuple(picture(director)[director.size[1] - 1 - y, x])


def aim(camera, position, zoom=1, rotation=0):
    camera.position, camera.zoom, camera.rotation = position, zoom, rotation


def landscape():
    world, rng = Node(position=(3, 1)), np.random.default_rng(1)
    far = world.add(Parallax((0.5, 0.25), offset=(4, 2)))
    tiles = Texture.from_array(rng.integers(90, 256, (8, 8, 4), np.uint8))
    tile_map = world.add(TileMap.from_array(rng.integers(0, 2, (9, 9)), [tiles]))
    sky = tile_map.add(ImageLayer(tiles, Vec2(0, 40), (True, False), Rect(0, 0, 72, 72)))
    tile_map.children[0].parallax, sky.parallax, tile_map.scale = (0.75, 0.5), (0.5, 1), (2, 1)
    for layer in (far, far.add(Parallax(0.5)), world.add(Node(y_sort=True)), world.add(Group(opacity=200))):
        for x, y in rng.integers(-20, 140, (25, 2)).tolist():
            layer.add(Circle(7, position=(x, y), color=tuple(rng.integers(60, 256, 3).tolist())))
    return world


@pytest.mark.pictures
@pytest.mark.parametrize("place", ["in no scene", "in the scene", "in a group", "the scene itself"])
def test_two_views_each_show_what_the_scenes_camera_would(open_director, place):
    shots = [[((40, 40), 1, 0), ((88, 64), 2, 0)], [((200, 48), 0.5, 180), ((88, 64), 2, 0)]]
    director = open_director((64, 64))
    director.scene.add(landscape())
    expected = []
    for pair in shots:
        expected.append(np.hstack([aim(director.scene.camera, *each) or picture(director) for each in pair]))

    director = open_director((128, 64))
    scene, world = director.scene, landscape()
    if place != "in no scene":
        (scene.add(Group()) if place == "in a group" else scene).add(world)
    if place in ("in the scene", "in a group"):
        scene.add(Rectangle((900, 900), color=RED))  # beside the world, and so no part of it
    shown = scene if place == "the scene itself" else world
    views = [scene.overlay.add(View(shown, (64, 64), anchor=(0, 0), x=x, background="black")) for x in (0, 64)]
    for pair, wanted in zip(shots, expected, strict=True):
        for view, each in zip(views, pair, strict=True):
            aim(view.camera, *each)
        for _ in range(2):
            assert np.abs(picture(director) - wanted).max() <= 2
            scene.camera.position += (16, 8)


def test_a_layers_position_follows_the_scenes_camera_alone(director):
    layer = director.scene.add(Parallax(0.5))
    director.scene.overlay.add(View(director.scene, (20, 20))).camera.position = 500, 500
    director.scene.camera.position = 42, 52
    director.step(DT)
    assert layer.position == (5, 10)


def test_a_second_view_of_a_still_world_adds_no_transform_and_no_bytes_that_grow_with_it(open_director):
    def cost(count):
        director, texture = open_director(ring_size=32 << 20), Texture.from_array(np.full((2, 2, 4), 255, np.uint8))
        world = director.scene.add(Node())
        for index in range(count):
            world.add(Sprite(texture, position=(index % 400 * 8, index // 400 * 8)))
        view, costs = None, []
        for change in ("none", "none", "add a view", "pan it"):
            if change == "add a view":
                view = director.scene.overlay.add(View(world, (32, 32), position=(40, 40)))
            elif change == "pan it":
                view.camera.x += 9
            director.step(DT)
            director.sync()
            costs.append((director.stats.nodes_transformed, director.stats.bytes_sent))
        assert director.stats.quads_drawn > 20
        return costs[2:]

    (added, added_bytes), (panned, panned_bytes) = cost(100_000)
    assert added <= 5 and panned == 1  # the view's own nodes
    assert added_bytes < 2000 and panned_bytes < 400


def test_a_moving_world_is_transformed_once_for_all_its_views(director):
    world = Node()
    for index in range(50):
        world.add(Circle(2, x=index))
    for _ in range(3):
        director.scene.add(View(world, (64, 64), anchor=(0, 0)))
    director.step(DT)
    world.x += 1
    director.step(DT)
    director.sync()
    assert director.stats.nodes_transformed == 51


@pytest.mark.pictures
def test_a_view_follows_its_world_through_changes_of_place(director):
    scene, box = director.scene, Rectangle((8, 8), position=(100, 100), color=RED)
    view = scene.add(View(box, (20, 20), position=(32, 32), background=BLUE))
    view.camera.position = 100, 100
    assert [color_at(director, x, 32) for x in (32, 40, 44)] == [RED, BLUE, (0, 0, 0)]
    holder = scene.add(Group())
    holder.add(box)
    assert color_at(director, 32, 32) == RED
    holder.x = 8
    assert [color_at(director, x, 32) for x in (32, 40, 43)] == [BLUE, RED, (0, 0, 0)]
    holder.visible = False
    assert color_at(director, 40, 32) == BLUE
    box.detach()
    assert color_at(director, 32, 32) == RED
    view.add(Rectangle((2, 2), color=GREEN))
    assert color_at(director, 32, 32) == GREEN
    view.world, view.size = Node(), (40, 20)
    assert [color_at(director, x, 32) for x in (35, 50)] == [BLUE, BLUE]


def test_a_view_in_a_render_texture_is_painted_again_when_its_world_changes(director):
    box, target = Rectangle((8, 8), position=(8, 8), color=RED), RenderTexture((16, 16))
    target.add(View(box, (16, 16), anchor=(0, 0)))
    director.scene.add(Sprite(target.texture, position=(32, 32)))
    assert color_at(director, 32, 32) == RED
    box.color = GREEN
    assert color_at(director, 32, 32) == GREEN


def test_a_world_runs_once_a_step_while_a_view_of_it_does(director):
    world, calls = Node(), []
    movers = [world.add(Node()) for _ in range(40)]
    for mover in movers:
        mover.run(actions.MoveBy((60, 0), 1))
    world.schedule(calls.append)
    views = [director.scene.overlay.add(View(world, (9, 9))) for _ in range(2)]
    for change, count in [
        (lambda: None, 1),
        (views[0].detach, 2),
        (lambda: setattr(views[1], "paused", True), 2),
        (lambda: setattr(views[1], "paused", False), 3),
        (lambda: director.scene.add(world), 4),
        (lambda: setattr(director.scene, "paused", True), 4),
    ]:
        change()
        director.step(DT)
        assert len(calls) == count
        assert [mover.x for mover in movers] == pytest.approx([count] * 40)


def test_a_view_that_would_show_itself_raises(director):
    one, other = Node(), Node()
    view, holder = View(one, (9, 9)), Node()
    holder.add(view)
    back = other.add(View(holder, (9, 9)))
    for wrong in (
        lambda: one.add(holder),
        lambda: one.add(Node()).add(back),
        lambda: setattr(view, "world", view),
        lambda: setattr(view, "world", other),
        lambda: director.scene.add(View(director.scene, (9, 9))),
    ):
        with pytest.raises(ValueError, match="show itself"):
            wrong()
    assert view.world is one and back.parent is other
    with pytest.raises(TypeError, match="shows a Node"):
        View(None, (9, 9))


def test_each_camera_follows_keeps_to_its_bounds_and_shakes_before_late_callbacks(director):
    world, seen = Node(), []
    hero = world.add(Circle(3, position=(100, 100)))
    free, bounded = (director.scene.add(View(world, (20, 40))) for _ in range(2))
    bounded.camera.bounds = 0, 0, 90, 90
    for view in (free, bounded):
        view.camera.follow(hero)
    hero.schedule(lambda dt: seen.append(free.camera.world_to_screen(hero.position)), late=True)
    hero.schedule(lambda dt: setattr(hero, "x", hero.x + 5))
    director.step(DT)
    assert (free.camera.position, bounded.camera.position, seen) == ((105, 100), (80, 70), [(10, 20)])
    free.camera.shake(8)
    director.step(DT)
    assert 0 < seen[1].distance_to((10, 20)) < 12


def test_late_timers_keep_their_beat_and_see_where_the_camera_went(director):
    hero, camera, seen = director.scene.add(Node()), director.scene.camera, []
    camera.follow(hero)
    hero.schedule(lambda dt: setattr(hero, "x", hero.x + 1))
    hero.schedule(lambda dt: seen.append(("timer", round(dt, 6), camera.x)), 0.25, late=True)
    fixed = hero.schedule(lambda dt: seen.append(("fixed", dt, camera.x)), 0.05, fixed=True, late=True)
    director.step(0.1)
    hero.schedule(lambda dt: fixed.cancel())  # after its time has come, and before its call
    for _ in range(4):
        director.step(0.1)
    assert seen == [("fixed", 0.05, 1), ("fixed", 0.05, 1), ("timer", 0.3, 3), ("timer", 0.2, 5)]


@pytest.mark.pictures
def test_pixel_snap_rounds_in_a_view_as_in_the_scene(open_director):
    texture = Texture.from_array(np.random.default_rng(0).integers(0, 256, (8, 8, 3)))

    def pictures(through_view):
        director, world = open_director((64, 64), pixel_snap=True), Node()
        for layer in (world.add(Parallax(0.5)), world):
            for place in np.random.default_rng(len(layer.children)).uniform(10, 70, (9, 2)):
                layer.add(Sprite(texture, position=place))
        if through_view:
            camera = director.scene.overlay.add(View(world, (64, 64), anchor=(0, 0))).camera
        else:
            camera = director.scene.add(world).parent.camera
        shots = [((40.3, 40.6), 1), ((40.8, 41.2), 1), ((30.37, 52.45), 2)]
        found = [aim(camera, *shot) or picture(director) for shot in shots]
        camera.follow(hero := world.add(Sprite(texture, position=(30, 30), color=RED)))
        for _ in range(5):
            hero.x += 0.37
            found.append(picture(director))
        return np.array(found)

    in_scene, in_view = pictures(False), pictures(True)
    assert np.abs(in_view - in_scene).max() <= 1
    assert (in_view[3:, 26:38, 26:38] == in_view[3, 26:38, 26:38]).all()  # what is followed does not tremble


def test_fit_shows_all_of_a_rectangle(open_director):
    camera = open_director((100, 60)).scene.camera
    camera.fit((10, 20, 400, 40), margin=10)
    assert camera.visible_rect == pytest.approx((-40, -110, 500, 300))
    camera.rotation = 90
    camera.fit((10, 20, 400, 40))
    assert camera.zoom == pytest.approx(0.15)
    camera.fit((5, 5, 0, 0))
    assert (camera.position, camera.zoom) == ((5, 5), pytest.approx(0.15))
    with pytest.raises(ValueError, match="no room"):
        camera.fit((0, 0, 9, 9), margin=30)


def click(director, position):
    director.input.inject("mouse_down", position=position)
    director.input.inject("mouse_up")
    director.step(DT)


@pytest.mark.parametrize("crowd", [0, 40])
def test_the_pointer_reaches_the_world_through_the_view_that_it_is_in(director, crowd):
    scene, world, heard = director.scene, Node(), []
    near = world.add(Circle(3, position=(200, 100)))
    far = world.add(Parallax(0)).add(Circle(3, position=(5, 5)))
    beneath = scene.add(Rectangle((200, 200)))
    left, right = (scene.overlay.add(View(world, (32, 48), anchor=(0, 0), x=x)) for x in (0, 32))
    aim(left.camera, (200, 100), zoom=2)
    aim(right.camera, (190, 100))
    for node in (near, far, beneath, right, scene, *(world.add(Circle(1, x=-99)) for _ in range(crowd))):
        node.on("click", lambda event: heard.append((event.node, event.view, event.world_position)))
    director.step(DT)
    for position in [(18, 24), (58, 24), (37, 5), (48, 40), (16, 40), (16, 60)]:
        click(director, position)
    assert heard == [
        (near, left, (201, 100)),
        (near, right, (200, 100)),
        (far, right, (179, 81)),
        (right, right, (190, 116)),
        (scene, left, (200, 108)),
        (beneath, None, (16, 60)),
    ]


def test_the_pointer_reaches_through_a_view_within_a_view(director):
    dot, room, heard = Circle(2, position=(500, 500)), Node(), []
    inner = room.add(View(dot, (10, 10), position=(100, 100)))
    inner.camera.position = 500, 500
    aim(director.scene.add(View(room, (40, 40), position=(32, 32))).camera, (100, 100), zoom=2)
    dot.on("click", lambda event: heard.append((event.view, event.world_position)))
    assert color_at(director, 32, 32) == (255, 255, 255)
    click(director, (34, 32))
    assert heard == [(inner, (501, 500))]


def test_pan_and_zoom_steers_the_view_in_which_the_drag_began(director):
    world, inject = Node(), director.input.inject
    left, right = (director.scene.add(View(world, (16, 32), anchor=(0, 0), x=x, scale=2)) for x in (0, 32))
    for camera in (left.camera, right.camera, director.scene.camera):
        camera.pan_and_zoom()
    inject("mouse_down", position=(20, 20))
    inject("mouse_move", position=(40, 30))
    inject("mouse_up")
    inject("wheel", delta=(0, 3))
    director.step(DT)
    assert (left.camera.position, left.camera.zoom) == ((-2, 11), 1)
    assert right.camera.zoom > 1 and right.camera.screen_to_world((4, 15)) == pytest.approx((4, 15))
    assert (director.scene.camera.position, director.scene.camera.zoom) == ((32, 32), 1)


@pytest.mark.parametrize("zoom", [4, 0.5])
def test_text_is_rasterised_for_its_largest_view(open_director, zoom):
    director = open_director()
    director.scene.add(Label("Ag", font_size=40 / zoom, position=(32, 32)))
    director.scene.camera.zoom = zoom
    expected = picture(director)
    director = open_director()
    label = Label("Ag", font_size=40 / zoom, position=(32, 32))
    director.scene.add(View(label, (64, 64), position=(-99, 0))).camera.zoom = zoom / 4
    director.step(DT)
    director.scene.add(View(label, (64, 64), anchor=(0, 0))).camera.zoom = zoom
    assert np.abs(picture(director) - expected).max() <= 2


def test_a_copy_shows_the_same_world_through_a_camera_of_its_own(director):
    view = View(Rectangle((8, 8), color=RED), (20, 20), position=(32, 32))
    view.camera.position = 0, 0
    for clone in (copy.copy(view), copy.deepcopy(view)):
        assert clone.world is view.world and clone.camera is not view.camera and clone.children == ()
        director.scene.add(clone)
        assert color_at(director, 32, 32) == RED
        clone.detach()


def test_a_dropped_view_frees_its_world(director):
    view = director.scene.add(View(Node(), (9, 9)))
    world = weakref.ref(view.world)
    director.step(DT)
    view.detach()
    del view
    gc.collect()
    assert world() is None
    director.step(DT)


@pytest.mark.linux
def test_views_come_back_after_the_renderer_dies(open_director):
    director = open_director(own_process=True)
    aim(director.scene.add(View(landscape(), (64, 64), anchor=(0, 0))).camera, (88, 64))
    before = picture(director)
    os.kill(director.render_pid, signal.SIGKILL)
    assert before.any() and np.abs(picture(director) - before).max() <= 2
    assert director.stats.restarts == 1


def test_a_world_in_no_scene_reaches_a_trace_and_a_second_director(open_director, shared_renderer, tmp_path):
    director, world = open_director(trace=tmp_path / "views.trace"), landscape()
    with Director((64, 64), headless=True, fps=None, ring_size=4 << 20, connect=shared_renderer.start()) as other:
        for each in (director, other):
            aim(each.scene.add(View(world, (64, 64), anchor=(0, 0))).camera, (88, 64))
        for _ in range(2):
            world.x += 8
            shown = picture(director)
            assert shown.any() and np.abs(picture(other) - shown).max() <= 2
    director.close()
    with (
        contextlib.closing(Trace(tmp_path / "views.trace")) as trace,
        contextlib.closing(Player(trace, True)) as player,
    ):
        player.seek(len(trace))
        assert np.abs(player.screenshot()[..., :3] - shown).max() <= 2
