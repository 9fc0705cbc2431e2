"""A SpriteBatch's columns: what they take, and that every way of writing them reaches the screen."""

import copy

import numpy as np
import pytest

from tandem2d import SpriteBatch, Texture

PLACES = np.array([[1, 2], [10, 20], [30, 5]])


def dots(count=3, **keywords):
    return SpriteBatch(Texture.from_array([[255]]), count, anchor=(0, 0), **keywords)


def lit(director):
    director.step()
    return sorted(np.argwhere(director.screenshot()[::-1, :, 0].T > 128).tolist())


@pytest.mark.parametrize(
    "given",
    [
        PLACES.astype(np.float64),
        PLACES.tolist(),
        np.ascontiguousarray(PLACES.T).T,
        np.repeat(PLACES, 2, axis=0)[::2],
        np.column_stack([PLACES, PLACES])[:, :2],
        PLACES.astype(">f4"),
    ],
    ids=["float64", "list", "transposed", "strided", "sliced", "big-endian"],
)
def test_any_layout_of_the_right_shape_works(director, given):
    director.scene.add(dots()).positions = given
    assert lit(director) == PLACES.tolist()


@pytest.mark.parametrize(
    ("name", "shape"),
    [("positions", (2, 3)), ("positions", (4, 2)), ("rotations", (3, 2)), ("scales", (4,)), ("colors", (3, 2))],
)
def test_a_wrong_shape_is_named_and_changes_nothing(name, shape):
    batch = dots()
    before = getattr(batch, name).copy()
    with pytest.raises(ValueError, match=rf"{name} has shape \(3,"):
        setattr(batch, name, np.full(shape, 7))
    assert np.array_equal(getattr(batch, name), before)


@pytest.mark.parametrize("value", [None, "12", 1j])
@pytest.mark.parametrize("name", ["positions", "colors", "frames"])
def test_what_is_not_a_real_number_is_refused(name, value):
    with pytest.raises(TypeError, match=name):
        setattr(dots(), name, value)


def test_assignments_broadcast():
    batch = dots()
    batch.positions, batch.scales, batch.colors = (4, 5), [1, 2, 3], (0, 0, 0, 9)
    batch.colors = (300.0, 254.9, -4)
    assert batch.positions.tolist() == [[4, 5]] * 3
    assert batch.scales.tolist() == [[1, 1], [2, 2], [3, 3]]
    assert batch.colors.tolist() == [[255, 255, 0, 9]] * 3
    batch.colors = np.nan, 1e300, -np.inf, 0.6
    assert batch.colors[0].tolist() == [0, 255, 0, 1]
    batch.colors = 7
    assert (batch.colors == 7).all()


@pytest.mark.parametrize("count", range(4))
def test_scales_mean_the_same_at_every_count(count):
    batch = dots(count)
    batch.scales = np.arange(count)
    assert batch.scales.tolist() == [[index, index] for index in range(count)]
    batch.scales, batch.positions = (2, 3), [(index, 1) for index in range(count)]
    assert batch.scales.tolist() == [[2, 3]] * count


@pytest.mark.parametrize(
    "keep", [lambda column: column[:, 0], lambda column: column.T[0], lambda column: column.reshape(-1)[::2]]
)
def test_writes_through_a_kept_view_are_seen_frames_later(director, keep):
    batch = director.scene.add(dots())
    batch.positions = PLACES
    xs = keep(batch.positions)
    for _ in range(3):
        director.step()
    xs += 2
    assert lit(director) == np.add(PLACES, (2, 0)).tolist()


def test_a_held_but_unchanged_column_is_not_sent(director):
    batch = director.scene.add(dots(5000))
    positions = batch.positions
    positions[7] = np.nan
    director.step()
    batch.positions += 0
    director.step()
    assert director.stats.bytes_sent < 100
    positions[9] = 1
    director.step()
    assert 100 < director.stats.bytes_sent < 400


def test_count_keeps_old_sprites_and_adds_default_ones(director):
    batch = director.scene.add(dots())
    batch.positions = PLACES
    kept = batch.positions
    batch.count = 1
    assert lit(director) == [[1, 2]]
    kept[2] = 40
    batch.count = 3
    assert lit(director) == [[0, 0], [1, 2]]
    batch.count = 1000
    batch.positions[999] = 50
    assert lit(director) == [[0, 0], [1, 2], [50, 50]]
    batch.count = 0
    assert lit(director) == []


def test_a_column_kept_past_a_reallocation_turns_read_only(director):
    batch = director.scene.add(dots(1, capacity=4))
    kept = batch.positions
    batch.count = 4
    kept[0] = 9
    assert lit(director) == [[0, 0], [9, 9]]
    batch.count = 5
    with pytest.raises(ValueError, match="read-only"):
        kept[0] = 1


@pytest.mark.parametrize(
    ("keywords", "error"),
    [
        ({"count": -1}, ValueError),
        ({"count": 1 << 40}, ValueError),
        ({"count": 2.5}, TypeError),
        ({"capacity": 2}, ValueError),
    ],
)
def test_bad_counts(keywords, error):
    with pytest.raises(error):
        dots(**keywords)


@pytest.mark.parametrize("frame", [2, -1])
def test_a_frame_out_of_range_is_an_error_that_loses_nothing(director, frame):
    batch = director.scene.add(SpriteBatch([Texture.from_array([[grey]]) for grey in (255, 0)], 3, anchor=(0, 0)))
    batch.positions, batch.frames = PLACES, [0, frame, 0]
    with pytest.raises(IndexError, match=rf"frames\[1\].* is {frame}, with 2 textures"):
        director.step()
    batch.frames[1] = 1
    assert lit(director) == PLACES[::2].tolist()


def test_a_copy_has_columns_of_its_own(director):
    batch = director.scene.add(dots(1))
    batch.positions = 3
    director.scene.add(copy.copy(batch)).positions += 2
    assert lit(director) == [[3, 3], [5, 5]]


def test_a_large_batch_takes_rgb_rows_and_views_of_itself():
    batch = SpriteBatch(Texture.from_array([[1]]), 1000)
    rgb = np.random.default_rng(0).integers(256, size=(1000, 3), dtype=np.uint8)
    batch.colors = 1, 2, 3, 4
    batch.colors = rgb
    batch.colors = batch.colors[:, 2::-1]
    batch.positions = 5, 6
    batch.positions = batch.positions[0, ::-1]
    assert batch.colors.tolist() == [[blue, green, red, 4] for red, green, blue in rgb.tolist()]
    assert batch.positions.tolist() == [[6, 5]] * 1000


def test_a_bad_frame_is_an_error_only_while_its_batch_can_show(open_director):
    director = open_director()
    batch = director.scene.add(dots(positions=PLACES))
    director.step()
    frames = batch.frames
    frames[1], batch.textures = 7, Texture.from_array([[200]])
    with pytest.raises(IndexError, match=r"frames\[1\]"):
        director.step()
    director = open_director()
    assert lit(director) == []
    frames[1] = 0
    director.scene.add(batch)
    assert lit(director) == PLACES.tolist()
