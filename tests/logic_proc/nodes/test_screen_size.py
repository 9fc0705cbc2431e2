"""Each picture under a stretched camera is compared with the same one drawn plainly, at the places worked out here."""

import numpy as np
import pytest

import tandem2d as t2d

SIZE = (96, 64)
DATA = (1000, -0.002, 480, 0.004)
POINTS = np.array([(1060, -0.0012), (1200, 0.0011), (1330, -0.0007), (1420, 0.0013)])
PIXELS = (POINTS - DATA[:2]) / DATA[2:] * SIZE

STROKED = {
    "line": lambda at, **more: t2d.Line(at[0], at[3], 5, **more),
    "round line": lambda at, **more: t2d.Line(at[0], at[3], 5, cap="round", **more),
    "polyline": lambda at, **more: t2d.Polyline(at, 4, **more),
    "dashes": lambda at, **more: t2d.Polyline(at, 3, dashes=(7, 6), **more),
    "mitres": lambda at, **more: t2d.Polyline(at, 5, join="miter", **more),
    "outline": lambda at, **more: t2d.Polygon(at[:3], stroke=3, **more),
    "dots": lambda at, **more: t2d.CircleBatch(4, positions=at, radii=[1, 3, 6, 20], **more),
    "rings": lambda at, **more: t2d.CircleBatch(4, 6, stroke=2, positions=at, **more),
    "lines": lambda at, **more: t2d.LineBatch(2, starts=at[:2], ends=at[2:], widths=[1, 7], **more),
    "circle": lambda at, **more: t2d.Circle(9, stroke=3, position=at[1], anchor=(0, 1), **more),
    "dashed circle": lambda at, **more: t2d.Circle(12, stroke=3, dashes=(7, 6), position=at[1], **more),
    "box": lambda at, **more: box(at, corner_radius=7, **more),
    "dashed box": lambda at, **more: box(at, dashes=(7, 6), **more),
}


def box(at, **more):
    return t2d.Rectangle(at[1] - at[0], stroke=3, position=at[0], anchor=(0, 0), **more)


def canvas(at, **more):
    node = t2d.Canvas(keep=True, blend="add", **more)
    node.circle(at[0], 5, "red")
    node.rect((*at[0], *at[1] - at[0]), "green", stroke=2)
    node.ellipse(at[2], (at[1] - at[0]) / 2, "blue")
    node.line(at[1], at[2], width=3)
    node.arc(at[3], 7, 30, 300, "gold", width=2)
    node.arrow(at[0], at[2], (255, 0, 255, 200), width=2)
    node.polyline(at[1:], "teal", width=2, dashes=(7, 6))
    node.text("Peak", at[1])
    return node


def marker(position, **more):
    top = t2d.Rectangle((10, 6), position=position, rotation=30, **more)
    top.add(t2d.Circle(4, position=(9, 0), color="red"))
    return top


def clipped(position, **more):
    clip = t2d.Clip((-6, -4, 12, 8), position=position, **more)
    clip.add(t2d.Circle(7))
    return clip


KEPT = {
    "marker": marker,
    "label": lambda at, **more: t2d.Label("Peak", position=at, **more),
    "clip": clipped,
    "path": lambda at, **more: t2d.Polyline([(0, 0), (9, 5), (15, -4)], 6, position=at, **more),
}


def picture(director, *nodes, scale=1):
    for child in director.scene.children:
        child.detach()
    for node in nodes:
        director.scene.add(node)
    director.step()
    return np.asarray(director.screenshot(scale), int)[..., :3]


def assert_alike(found, expected):
    assert expected.std() > 5
    assert np.abs(found - expected).max() <= 4


@pytest.mark.pictures
def test_widths_and_radii_in_pixels_ignore_the_zoom(open_director):
    director = open_director(SIZE)
    expected = [picture(director, make(PIXELS)) for make in STROKED.values()]
    for make, plain in zip(STROKED.values(), expected, strict=True):
        director.scene.camera.fit(DATA)
        picture(director, node := make(POINTS, in_pixels=True))
        director.scene.camera.fit(DATA, stretch=True)
        assert_alike(picture(director, node), plain)


@pytest.mark.pictures
def test_a_canvas_in_pixels_ignores_the_zoom(open_director):
    director = open_director(SIZE)
    expected = picture(director, canvas(PIXELS))
    picture(director, canvas(POINTS, in_pixels=True))
    director.scene.camera.fit(DATA, stretch=True)
    director.step()
    assert_alike(np.asarray(director.screenshot(), int)[..., :3], expected)


def test_boxes_in_pixels_are_found_where_they_are_drawn(open_director):
    scene = open_director(SIZE).scene
    scene.camera.fit(DATA, stretch=True)
    dot, frame = scene.add(t2d.Circle(9, position=POINTS[2], in_pixels=True)), scene.add(box(POINTS, in_pixels=True))
    for node, corner, inside, outside in (dot, 2, (6, 6), (7, 7)), (frame, 0, (-1, -1), (-2, 0)):
        points = (PIXELS[corner] + (inside, outside)) / SIZE * DATA[2:] + DATA[:2]
        assert [t2d.nodes_at(scene, point) for point in points] == [[node], []]
    assert dot.world_bounds.size == pytest.approx(np.divide(DATA[2:], SIZE) * 18)


@pytest.mark.pictures
def test_nodes_keep_their_size_as_the_camera_zooms_and_turns(open_director):
    director = open_director(SIZE)
    camera = director.scene.camera
    for make in KEPT.values():
        camera.zoom, camera.rotation, camera.position = 1, 0, (48, 32)
        expected = picture(director, make((48, 32)))
        holder = t2d.Node(position=POINTS[1], scale=(3, 0.5), rotation=40)
        holder.add(make((0, 0), keep_size=True))
        picture(director, holder)
        for camera.zoom, camera.rotation in [((0.2, 16000), 0), (7, 25), (0.01, 0)]:
            camera.position = POINTS[1]
            director.step()
            assert_alike(np.asarray(director.screenshot(), int)[..., :3], expected)


@pytest.mark.pictures
@pytest.mark.parametrize("in_target", [False, True])
def test_a_pixel_is_a_logical_one_or_a_targets(open_director, in_target):
    director = open_director(SIZE)

    def shown(at, holder, keep_size):
        for make in (STROKED["dots"], STROKED["lines"], STROKED["polyline"]):
            holder.add(make(at, in_pixels=keep_size, color="teal"))
        holder.add(KEPT["label"](at[2], keep_size=keep_size))
        if not in_target:
            return picture(director, holder, scale=2)
        target = t2d.RenderTexture(SIZE)
        target.add(holder)
        return picture(director, target, t2d.Sprite(target.texture, anchor=(0, 0)), scale=2)

    assert_alike(shown(PIXELS / (8, 0.25), t2d.Node(scale=(8, 0.25)), True), shown(PIXELS, t2d.Node(), False))


@pytest.mark.pictures
def test_what_reaches_in_from_outside_is_not_culled(open_director):
    director = open_director(SIZE)
    at = np.array([(-10, 20), (105, 40), (-900, 0)])
    expected = picture(director, t2d.CircleBatch(3, 18, positions=at), t2d.Circle(18, position=(48, 75)))
    director.scene.camera.fit((0, 0, 0.96, 0.064), stretch=True)
    dots = t2d.CircleBatch(3, 18, positions=at / (100, 1000), in_pixels=True)
    assert_alike(picture(director, dots, t2d.Circle(18, position=(0.48, 0.075), keep_size=True)), expected)


@pytest.mark.pictures
def test_a_polyline_at_unix_time_is_exact(open_director):
    director = open_director(SIZE)
    expected = picture(director, t2d.Polyline(PIXELS, 2))
    director.scene.camera.fit((1.8e9, 0, 9.6, 1e-6), stretch=True)
    points = PIXELS / SIZE * (9.6, 1e-6) + (1.8e9, 0)
    assert_alike(picture(director, t2d.Polyline(points, 2, in_pixels=True)), expected)


@pytest.mark.pictures
def test_each_view_of_one_world_has_its_own_pixels(open_director):
    director, world = open_director(SIZE), t2d.Node()
    plain = [make((x, y)) for x in (24, 72) for make, y in ((marker, 32), (clipped, 32), (KEPT["label"], 32))]
    expected = picture(director, *plain)
    for make in (marker, clipped, KEPT["label"]):
        world.add(make((5, 5), keep_size=True))
    views = [t2d.View(world, (48, 64), position=(x, 32)) for x in (24, 72)]
    for view, zoom in zip(views, (0.1, (30, 4)), strict=True):
        view.camera.zoom, view.camera.position = zoom, (5, 5)
    for _ in range(2):
        assert_alike(picture(director, *views), expected)


def test_a_zoom_transforms_only_what_is_sized_in_pixels_and_a_pan_nothing(director):
    scene = director.scene
    for _ in range(20):
        scene.add(t2d.Circle(3))
    scene.add(marker((5, 5), keep_size=True))
    counts = []
    for scene.camera.zoom, scene.camera.x in [(1, 0), (2, 0), (2, 9)]:
        director.step()
        director.sync()
        counts.append(director.stats.nodes_transformed)
    assert counts[1] - counts[2] in (2, 3)  # with the camera's lens
    assert counts[2] <= 1


@pytest.mark.parametrize("name", [*STROKED, *KEPT])
def test_queries_and_bounds_follow_the_picture(open_director, name):
    director = open_director(SIZE)
    camera = director.scene.camera
    camera.fit(DATA, stretch=True)
    if name in STROKED:
        plain, sized = STROKED[name](PIXELS), STROKED[name](POINTS, in_pixels=True)
    else:
        plain, sized = KEPT[name](PIXELS[1]), KEPT[name](POINTS[1], keep_size=True)
    director.scene.add(sized)
    box = sized.world_bounds
    corners = [camera.world_to_screen(corner) for corner in box.corners]
    assert np.allclose(corners, plain.world_bounds.corners, atol=0.01)
    spots = np.random.default_rng(1).uniform(-9, 9, (60, 2)) + PIXELS[np.arange(60) % 4]
    expected = [len(t2d.nodes_at(plain, spot)) for spot in spots]
    assert 0 < np.count_nonzero(expected) < len(spots)
    assert [len(t2d.nodes_at(sized, camera.screen_to_world(spot))) for spot in spots] == expected


@pytest.mark.parametrize("others", [0, 40])
def test_the_pointer_meets_a_marker_at_its_size_in_each_view(open_director, others):
    director, world, clicks = open_director(SIZE), t2d.Node(), []
    for index in range(others + 1):
        world.add(t2d.Circle(6, position=(1000 * index, 0), keep_size=True)).on("mouse_down", clicks.append)
    for x, zoom in ((24, 0.1), (72, (30, 4))):
        view = director.scene.add(t2d.View(world, (48, 64), position=(x, 32)))
        view.camera.zoom, view.camera.position = zoom, (0, 0)
    director.step()
    for x in (24 + 5, 24 + 7, 72 - 5, 72 - 7):
        director.input.inject("mouse_down", key="mouse_left", position=(x, 32))
        director.input.inject("mouse_up", key="mouse_left", position=(x, 32))
    director.step()
    assert [event.position.x for event in clicks] == [29, 67]


def test_a_label_still_changes_after_a_scaled_screenshot(director):
    label = t2d.Label("I", position=(32, 32))
    before = picture(director, label, scale=2)
    label.text = "WW"
    assert picture(director, label, scale=2).sum() > 2 * before.sum()


def test_the_camera_zooms_each_axis(open_director):
    director = open_director(SIZE)
    camera = director.scene.camera
    camera.fit(DATA, margin=2, stretch=True)
    assert camera.zoom == pytest.approx((92 / 480, 60 / 0.004))
    assert camera.world_to_screen(DATA[:2]) == pytest.approx((2, 2))
    camera.zoom_x, camera.zoom_y, camera.bounds = 2, 8, (0, 0, 100, 100)
    camera.position = -50, 500
    assert camera.visible_rect == pytest.approx((0, 92, 48, 8))
    camera.pan_and_zoom()
    director.input.inject("wheel", position=(48, 32), delta=(0, 1))
    director.step()
    assert camera.zoom_x > 2
    assert camera.zoom_y == pytest.approx(4 * camera.zoom_x)
    with pytest.raises(ValueError, match="zoom"):
        camera.zoom = 1, 0


def test_blend_and_sizing_are_independent():
    line = t2d.Line((0, 0), (1, 1), in_pixels=True, blend="add", keep_size=True)
    line.keep_size = False
    assert (line.blend, line.in_pixels, line.keep_size) == ("add", True, False)
