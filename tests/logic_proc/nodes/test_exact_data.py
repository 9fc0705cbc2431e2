"""Data at Unix times, or within a millionth, draws and is picked as the same data is in plain pixels."""

import copy

import numpy as np
import pytest

import tandem2d as t2d

SIDE = 64
PLAIN = (0, 0), (1, 1)
# Where the data starts, and how much of it a pixel shows.
UNIX_TIME, TINY = ((1.8e9 + 77.7, -1.7e9), (0.01, 0.01)), ((2e-7, 9e-7), (1e-11, 1e-11))
FAR = 3e8  # pixels to another row, and to the ends of a long line, so that no one origin could serve all the data


def kinds_of_node(origin, pixel):
    """Each draws in a place of its own, around the point that it is listed under."""

    def at(*points):
        return np.add(origin, np.multiply(points, pixel))

    unit, texture = pixel[0], t2d.Texture.from_array(np.full((6, 6), 255), filter="nearest")
    canvas = t2d.Canvas(keep=True)
    canvas.circle(*at((10, 50)), 3 * unit)
    canvas.rect((*at((15, 47))[0], 4 * unit, 6 * unit))
    canvas.line(*at((22, 47), (26, 53)), width=2 * unit)
    canvas.polyline(at((29, 47), (31, 53), (33, 47)), width=2 * unit)
    canvas.polygon(at((36, 47), (38, 53), (40, 47)))
    canvas.image(texture, *at((46, 50)), scale=unit)
    far_left, far_right = at((-FAR, 20 - FAR / 64), (FAR, 20 + FAR / 64))
    exact = {"dtype": np.float64}
    return {
        (10, 10): t2d.CircleBatch(2, 3 * unit, positions=at((10, 10), (FAR, -FAR)), **exact),
        (20, 10): t2d.CircleBatch(2, 3, positions=at((20, 10), (-FAR, 0)), in_pixels=True, **exact),
        (30, 10): t2d.SpriteBatch(texture, 2, positions=at((30, 10), (FAR, 0)), scales=unit, **exact),
        (40, 10): t2d.LineBatch(1, 3 * unit, starts=at((37, 7)), ends=at((43, 13)), **exact),
        (30, 20): t2d.LineBatch(1, 3, starts=far_left, ends=far_right, in_pixels=True, **exact),
        (10, 35): t2d.Polyline(at((6, 31), (10, 35), (14, 31)), 3 * unit),
        (20, 35): t2d.Polygon(at((16, 31), (20, 39), (24, 31))),
        (32, 35): t2d.Heatmap([[1, 2], [3, 4]], range=(0, 4), size=(8 * unit, 8 * unit), position=at((32, 35))[0]),
        (44, 35): t2d.Line(*at((41, 32), (47, 38)), 3 * unit, cap="round"),
        None: canvas,
    }


def tour(director, origin, pixel):
    """The pictures from a few places and zooms, checking at each what the pointer and queries find."""
    director.scene = scene = t2d.Scene()
    nodes, clicked, pictures = kinds_of_node(origin, pixel), [], []
    for node in nodes.values():
        scene.add(node).on("mouse_down", lambda event: clicked.append(event.node))
    del nodes[None]
    for x, y, zoom in (32, 32, 1e-7), (32, 32, 1), (FAR, -FAR, 1), (30, 28, 1), (30, 15, 3), (25, 30, 0.5):
        scene.camera.position, scene.camera.zoom = np.add(origin, np.multiply((x, y), pixel)), zoom / pixel[0]
        director.step()
        pictures.append(director.screenshot().astype(int))
        for point, node in nodes.items() if (x, zoom) == (30, 1) else ():
            place, beside = (np.add(origin, np.multiply(np.add(point, (0, up)), pixel)) for up in (0, 5))
            assert (t2d.nodes_at(scene, place), t2d.nodes_at(scene, beside)) == ([node], [])
            if hasattr(node, "share"):
                assert [t2d.rows_within(node, beside, reach * pixel[0]).tolist() for reach in (1, 4.5)] == [[], [0]]
            for where in place, beside:
                director.input.inject("mouse_down", position=scene.camera.world_to_screen(where))
                director.input.inject("mouse_up")
            director.step()
            assert clicked == [node], point
            clicked.clear()
    return pictures[1:]


@pytest.mark.pictures
def test_every_kind_of_node_is_exact_as_the_camera_pans_and_zooms(director):
    expected = tour(director, *PLAIN)
    assert all(each[..., :3].any() for each in expected)
    assert expected[0][SIDE - 21, [0, 63], 0].tolist() == [255, 255]  # the long line
    for place in UNIX_TIME, TINY:
        for picture, wanted in zip(tour(director, *place), expected, strict=True):
            assert np.abs(picture - wanted).max() <= 3


@pytest.mark.pictures
def test_float64_columns_behave_as_float32_ones_do(director):
    def stepped():
        director.step()
        return director.screenshot().astype(int)

    def pictures(dtype):
        director.scene = scene = t2d.Scene()
        batch = scene.add(t2d.CircleBatch(2, 9, positions=[(20, 20), (30, 14)], colors="red", dtype=dtype))
        assert batch.positions.dtype == batch.radii.dtype == dtype
        batch.add(t2d.Circle(5, position=(20, 20)))
        batch.add(t2d.Circle(5, position=(30, 8), z=-1))
        world = t2d.Node()
        world.add(t2d.LineBatch(1, 4, starts=(-9, 0), ends=(9, 9), cap="round", dtype=dtype))
        scene.add(t2d.View(world, (24, 24), position=(50, 50))).camera.position = 0, 0
        for name, value in {"count": 40, "stroke": 3, "rotation": -20, "blend": "add", "opacity": 99}.items():
            setattr(batch, name, value)
            yield stepped()
        with batch.share(0, 1) as rows:
            rows.positions += 9
        scene.add(copy.deepcopy(batch)).x = 9
        batch.visible = False
        yield stepped()

    for picture, expected in zip(list(pictures(np.float64)), pictures(np.float32), strict=True):
        assert np.abs(picture - expected).max() <= 1
    with pytest.raises(ValueError, match="float32 or float64"):
        t2d.CircleBatch(1, dtype=int)
