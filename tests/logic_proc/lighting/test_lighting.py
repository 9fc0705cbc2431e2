"""Lit pictures are compared with rays that are traced pixel by pixel."""

import copy
import gc
import weakref

import numpy as np
import pytest

from logic_proc.lighting import lamps
from tandem2d import (
    Circle,
    Label,
    Light,
    Lighting,
    Node,
    Parallax,
    Polygon,
    Polyline,
    Rectangle,
    RenderTexture,
    Sprite,
    Texture,
    TileMap,
    Vec2,
    View,
)
from tests.render_proc.pipeline.test_smooth_motion import Pipeline
from tests.support.processes import eventually

SIZE = 96, 72
GROUND, AMBIENT = (250, 200, 150), (30, 40, 50)
NOTHING = Texture.from_array(np.zeros((8, 8, 4), np.uint8))
DART = [(0, 0), (14, 3), (5, 5), (3, 14)]


def through(mapping, x, y):
    origin, across, up = (mapping(point) for point in ((0, 0), (1, 0), (0, 1)))
    return [origin[axis] + (across[axis] - origin[axis]) * x + (up[axis] - origin[axis]) * y for axis in (0, 1)]


def loop_of(node, points=None):
    points = node.points if points is None else points
    return [node.to_world(point) for point in points]


def box_of(node):
    return loop_of(node, np.multiply([(1, -1), (1, 1), (-1, 1), (-1, -1)], node.size) / 2)


def is_shadowed(origin, x, y, solids, lit_casters):
    """Each solid is an anticlockwise loop."""
    entries, exits = [np.full(x.shape, np.inf)], [np.full(x.shape, np.inf)]
    x, y = x - origin.x, y - origin.y
    for loop in solids:
        for start, end in zip(loop, [*loop[1:], loop[0]], strict=True):
            side, away = Vec2(*end) - start, Vec2(*start) - origin
            with np.errstate(all="ignore"):
                facing = x * side.y - y * side.x
                share, along = away.cross(side) / facing, (away.x * y - away.y * x) / facing
            met = np.where((share > 0) & (along >= 0) & (along <= 1), share, np.inf)
            (entries if away.cross(side) < 0 else exits).append(met)
    stop = np.min(entries, axis=0)
    return (np.where(exits >= stop - 1e-9, exits, np.inf).min(axis=0) if lit_casters else stop) < 1


def light_at(x, y, lights, solids, lit_casters):
    total = np.zeros((*x.shape, 3)) + AMBIENT
    for light in lights:
        across, up = np.divide(through(light.to_local, x, y), light.radius)
        if light.texture is None:
            level = (1 - np.hypot(across, up)).clip(0) ** light.falloff
        else:  # the tests' texture is white in its top half
            level = 1.0 * ((abs(across) < 1) & (up > 0) & (up < 1))
        level *= np.degrees(abs(np.arctan2(up, across))) <= light.cone / 2
        if light.shadows:
            level *= ~is_shadowed(light.to_world((0, 0)), x, y, solids, lit_casters)
        total += level[..., None] * light.color[:3] * light.opacity / 255
    return total.clip(0, 255) * GROUND / 255


def assert_lit(picture, camera, lights, solids=(), lit_casters=True):
    """A pixel may go either way only if an edge passes within a tenth of a pixel of its centre."""
    down, across = np.indices(picture.shape[:2]) + 0.5
    x = across + np.reshape([0, -0.1, 0.1, -0.1, 0.1], (5, 1, 1))
    y = len(picture) - down + np.reshape([0, -0.1, -0.1, 0.1, 0.1], (5, 1, 1))
    levels = light_at(*through(camera.screen_to_world, x, y), lights, solids, lit_casters)
    wrong = ((picture[..., :3] < levels.min(axis=0) - 5) | (picture[..., :3] > levels.max(axis=0) + 5)).any(axis=2)
    assert np.argwhere(wrong).tolist() == []


def shot(director):
    director.step(0)
    return director.screenshot()


@pytest.fixture
def director(open_director):
    return open_director(SIZE, background=GROUND)


@pytest.fixture
def shone(monkeypatch):
    """How many lights each pass has worked on."""
    counts, shine = [], lamps.shine
    monkeypatch.setattr(lamps, "shine", lambda frames, *rest: counts.append(frames.shape[1]) or shine(frames, *rest))
    return counts


@pytest.mark.pictures
def test_lights_follow_their_parents_and_cameras_and_spare_the_overlay(director):
    scene = director.scene
    arm = scene.add(Node(position=(40, 30), rotation=25, scale=(1.3, -0.8), skew=(10, 0)))
    half = Texture.from_array([[255], [0]], filter="nearest")
    lights = [
        arm.add(Light(40, (200, 90, 20), position=(5, 5), falloff=2)),
        arm.add(Light(45, (0, 80, 160), cone=100, rotation=170, opacity=200)),
        scene.add(Light(12, (0, 120, 0), position=(75, 50), rotation=30, texture=half)),
    ]
    lighting = scene.add(Lighting(AMBIENT, position=(7, 9), rotation=40, scale=2))
    lights.append(lighting.add(Light(9, "gray", position=(0, 20))))
    scene.add(Node(visible=False)).add(Light(90))
    scene.overlay.add(Light(90))
    assert_lit(shot(director), scene.camera, lights)
    assert lighting.children == (lights[-1],)

    arm.rotation, lights[0].falloff, lights[1].cone, lights[2].color = -70, 1, 300, (90, 0, 90)
    lights.pop().detach()
    scene.camera.zoom, scene.camera.rotation = (1.5, 0.9), 33
    assert_lit(shot(director), scene.camera, lights)

    for place, zoom in ((3e9, -2e9), 40), ((0, 0), 1e-4):  # the dark has no end
        scene.camera.position, scene.camera.zoom = place, zoom
        assert_lit(shot(director)[:30], scene.camera, [])
    scene.overlay.add(Rectangle((10, 10), position=(5, 5)))
    scene.add(Rectangle((1e5, 1e5), color="red"))
    picture = shot(director)
    assert picture[-1, 0, :3].tolist() == [255] * 3 and picture[36, 48, :3].tolist() == [255, 0, 0]


@pytest.mark.pictures
@pytest.mark.parametrize("lit_casters", [True, False])
def test_shapes_cast_shadows_as_they_change(director, lit_casters):
    scene = director.scene
    crates = scene.add(Node(opacity=0))
    dart = crates.add(Polygon(DART, position=(52, 42)))
    bar = crates.add(Rectangle((24, 4), position=(56, 44), rotation=50))  # across the dart
    disc = crates.add(Circle(5, position=(25, 50)))
    fence = scene.add(Polyline([(20, 10), (35, 18), (50, 9)], opacity=0))
    lights = [
        scene.add(Light(70, (220, 200, 0), position=(38.3, 33.1))),
        scene.add(Light(60, (0, 0, 200), position=(25.2, 51), cone=250)),  # inside the disc
        scene.add(Light(20, (0, 50, 0), position=(70, 40), shadows=False)),
    ]
    scene.add(Lighting(AMBIENT, casters=[crates, fence], lit_casters=lit_casters))
    rim = [Vec2(5, 0).rotated(-15 * side) for side in range(24)]

    def check(*solids):
        solids = [*solids, loop_of(disc, rim), loop_of(fence)[:2], loop_of(fence)[1:]]
        assert_lit(shot(director), scene.camera, lights, solids, lit_casters)

    check(loop_of(dart), box_of(bar))
    dart.points, bar.size, crates.rotation = DART[:2] + DART[3:], (9, 6), 8
    check(loop_of(dart), box_of(bar))
    dart.scale_x, bar.visible = -1, False
    post = crates.add(Sprite(NOTHING, position=(60, 25)))
    check(loop_of(dart)[::-1], box_of(post))
    scene.add(post)
    fence.points = [(20, 20), (35, 14), (50, 19)]
    check(loop_of(dart)[::-1])


@pytest.mark.pictures
def test_solid_tiles_cast_as_one_wall_in_every_view(director):
    ids = np.zeros((20, 24), int)
    ids[8:10, 12:20], ids[3, 14], ids[14, 13], ids[14, 18] = 1, 2, 3, 4  # the wall lies across two traced squares
    ramp = [(0, 0), (8, 0), (8, 8)]
    world = Node()
    level = world.add(TileMap.from_array(ids, [NOTHING] * 4, solid=[1], one_way=[4], shapes={3: ramp}, x=-30))
    level.layers["tiles"].visible = False
    level.layers["tiles"].add(Rectangle((9, 9), position=(128, 60)))
    lights = [world.add(Light(70, position=(97.3, 66.4))), world.add(Light(50, "red", position=(80.6, 110.2)))]
    world.add(Lighting(AMBIENT, casters=[level]))
    left, right = (
        director.scene.add(View(world, (48, 72), anchor=(0, 0), x=x, background=GROUND)).camera for x in (0, 48)
    )
    left.position, left.zoom = (100, 70), 0.5
    right.position, right.rotation = (90, 85), 20
    slope = loop_of(level, np.add(ramp, (104, 40)))

    def check(*boxes):
        picture = shot(director)
        solids = [slope, *(loop_of(level, [(a, b), (c, b), (c, d), (a, d)]) for a, b, c, d in boxes)]
        assert_lit(picture[:, :48], left, lights, solids)
        assert_lit(picture[:, 48:], right, lights, solids)

    check((96, 80, 160, 96))
    level.layers["tiles"][16, 8] = level.layers["tiles"][16, 9] = 0
    check((96, 80, 128, 96), (136, 80, 160, 96))
    level.tiles[2].solid, level.tiles[1].solid = True, False
    check((112, 128, 120, 136))


def test_a_caster_may_cross_the_one_that_holds_the_light(director):
    cloak = director.scene.add(Rectangle((30, 30), position=(48, 30), opacity=0))
    plank = director.scene.add(Rectangle((60, 12), position=(48, 50), rotation=20, opacity=0))
    director.scene.add(Lighting(AMBIENT, casters=[cloak, plank]))
    light = director.scene.add(Light(90, position=(48.3, 25.2)))
    assert_lit(shot(director), director.scene.camera, [light], [box_of(cloak), box_of(plank)])


def test_the_dark_covers_a_screen_that_has_grown(open_director, xvfb, monkeypatch):
    monkeypatch.setenv("DISPLAY", xvfb)
    window = {"own_process": True, "headless": False, "backend": "cpu", "window_size": SIZE, "fit": "expand"}
    director = open_director((8, 8), background=GROUND, **window)
    director.scene.add(Lighting(AMBIENT))
    light = director.scene.add(Light(30, position=(70, 50)))
    assert eventually(lambda: shot(director) is not None and director.size == SIZE)
    assert_lit(shot(director), director.scene.camera, [light])


def test_a_light_on_the_face_of_a_wall_stays_on_its_side(director):
    wall = director.scene.add(Rectangle((200, 10), position=(48, 30), opacity=0))
    director.scene.add(Lighting(casters=[wall]))
    director.scene.add(Light(60, position=(48, 35)))
    column = shot(director)[::-1, 40, 0]
    assert not column[:25].any() and column[25:].all()


def test_only_what_changed_and_can_be_seen_is_worked_out(director, shone):
    scene, world = director.scene, director.scene.add(Node())
    level = world.add(TileMap.from_array(np.eye(9, 300, dtype=int), [NOTHING], solid=[1]))
    crate = world.add(Rectangle((4, 4), position=(10, 10)))
    world.add(Lighting(AMBIENT, casters=[level, crate]))
    near, other, far = (world.add(Light(20, position=(x, 20))) for x in (15, 70, 2000))

    def passes():
        shone.clear()
        director.step(0)
        return shone[:]

    def bytes_of_a_step():
        director.step(0)
        director.sync()
        return director.stats.bytes_sent

    assert passes() == [2]
    near.x += 1
    other.x += 1
    far.x += 1
    assert passes() == [2]
    crate.x += 1
    assert passes() == [1]
    level.layers["tiles"][200, 0] = 1
    near.rotation, near.color, other.opacity, crate.color, world.x, scene.camera.x = 9, "red", 99, "red", 0.1, 50
    scene.add(Node())
    assert passes() == []
    still = bytes_of_a_step()
    assert shone == []
    scene.camera.x = 2000
    assert passes() == [1]
    assert_lit(director.screenshot(), scene.camera, [far])
    world.detach()
    passes()
    assert still == bytes_of_a_step()


@pytest.mark.pictures
def test_a_gliding_light_looks_the_same(open_director):
    director = open_director(SIZE, background=GROUND, interpolate=True)
    dart = director.scene.add(Polygon(DART, position=(52, 42), opacity=0))
    director.scene.add(Lighting(AMBIENT, casters=[dart]))
    light = director.scene.add(Light(50, position=(30.2, 30.7), cone=200))
    for change in (light, 0), (light, 5), (light, 3), (dart, 2):
        change[0].x += change[1]
        assert_lit(shot(director), director.scene.camera, [light], [loop_of(dart)])


def test_between_frames_a_light_glides_with_its_parent_and_its_shadows_keep_to_their_walls():
    pipeline = Pipeline()
    pipeline.source.director.interpolates = True
    target = pipeline.root.add(RenderTexture((99, 99)))
    hero, wall = target.add(Node(position=(10, 10))), target.add(Rectangle((4, 4), position=(30, 10)))
    hero.add(Light(40, x=1))
    lighting = target.add(Lighting(casters=[wall]))
    pipeline.step(1)
    (glow,) = lighting._t2d_rig.lamps._glows
    hero.x = 20
    pipeline.step(0.5)
    assert [pipeline.pose(each)[0] for each in (hero, glow.picture, glow.mask)] == [15, 16, 21]
    hero.teleport((50, 10))
    pipeline.step(0.5)
    assert pipeline.pose(glow.picture)[0] == 51


def test_it_follows_a_parallax_layer_and_a_resized_view_at_once(director):
    scene = director.scene
    scene.add(Lighting(AMBIENT))
    director.step(0)
    light = scene.add(Parallax(0.5)).add(Light(30, position=(40, 40)))
    director.step(0)
    scene.camera.x += 20
    assert_lit(shot(director), scene.camera, [light])
    view = scene.overlay.add(View(scene, (1, 1), anchor=(0, 0), background=GROUND))
    view.camera.position, view.camera.zoom = (9000, 0), 0.1
    director.step(0)
    view.size = SIZE
    assert_lit(shot(director), view.camera, [])


def test_a_copy_has_its_own_lights_and_casters_and_all_can_be_freed(director):
    room = Node()
    room.add(Lighting(AMBIENT, casters=[room.add(Polygon(DART, position=(52, 42), opacity=0))]))
    room.add(Light(60, position=(30.2, 30.7)))
    director.scene.add(room)
    director.step(0)
    clone = director.scene.add(copy.deepcopy(room))
    room.detach()
    dart, lighting, light = clone.children
    dart.x += 5
    assert_lit(shot(director), director.scene.camera, [light], [loop_of(dart)])
    assert copy.copy(lighting).casters == (dart,)
    gone = weakref.ref(light), weakref.ref(room)
    light.detach()
    del light, room
    director.step(0)
    gc.collect()
    assert [each() for each in gone] == [None, None]


def test_bad_input_is_refused_by_name(director):
    for make, error, words in [
        (lambda: Light(-1), ValueError, "radius"),
        (lambda: Light(1, cone=400), ValueError, "cone"),
        (lambda: Light(1, falloff="soft"), TypeError, "falloff"),
        (lambda: Lighting(0.5), ValueError, "colour"),
        (lambda: Lighting(casters=Node()), TypeError, "a list"),
        (lambda: Lighting(casters=[Label("wall")]), TypeError, "Label"),
    ]:
        with pytest.raises(error, match=words):
            make()
    comb = director.scene.add(Polyline([(30 + tooth / 100, 50 + tooth % 2) for tooth in range(2100)], opacity=0))
    plain = director.scene.add(TileMap.from_array(np.eye(1, 600, dtype=int), [NOTHING], solid=[1]))
    light, lighting = director.scene.add(Light(3000, position=(2400, 30))), director.scene.add(Lighting(AMBIENT))
    director.scene.add(Light(9, x=np.nan)), director.scene.add(Light(0)), director.scene.add(Light(9, scale=0))
    for caster in comb, plain:
        lighting.casters = [caster]
        with pytest.raises(ValueError, match=r"<Light at \(2400, 30\)> casts no shadows"):
            director.step(0)
        assert_lit(shot(director), director.scene.camera, [light])
