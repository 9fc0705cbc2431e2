"""The CPU back end against GL, against itself on more threads, and on scenes meant to break it."""

import os
import random

import numpy as np
import pytest

import tandem2d as t2d
from tests.support.compositor import drawn, region_of, texture_of
from tests.support.random_scenes import SIZE, RandomScene

SEEDS = range(int(os.environ.get("TANDEM2D_SEEDS", 4)))
EXTREMES = 0, 1e-30, 1e-7, 0.01, 0.5, 1, 3, 500, 1e5, 1e9, 1e19, 3e38, np.inf, np.nan


def history(director, seed, zoom=1):
    holder = director.scene.add(t2d.Node(scale=zoom))
    scene, pictures = RandomScene(holder, seed, groups=True, shapes=True, count=50), []
    for _ in range(6):
        pictures.append(drawn(director))
        scene.change(20)
    return np.array(pictures)


@pytest.mark.parametrize("seed", sorted({*SEEDS, 11, 19, 22}))
def test_random_scenes_agree_with_gl(open_director, seed):
    size, pictures = (3 * SIZE[0], 3 * SIZE[1]), {}
    for backend in ("cpu", "gl"):
        director = open_director(size, background=(40, 70, 110), backend=backend)
        pictures[backend] = history(director, seed, zoom=3)
        assert director.stats.backend == backend
    assert pictures["gl"].std(axis=(1, 2)).max() > 10
    shares = (np.abs(pictures["cpu"] - pictures["gl"]).max(axis=-1) > 6).mean(axis=(1, 2))
    assert shares.max() <= 0.005


def test_the_bytes_are_the_same_on_any_number_of_threads(open_director, monkeypatch):
    pictures = []
    for threads in (1, 2, 5):
        monkeypatch.setenv("TANDEM2D_THREADS", str(threads))
        director = open_director((1000, 800), backend="cpu", own_process=True)
        director.scene.add(t2d.Group(material=t2d.Blur(3))).add(t2d.Circle(450, position=(500, 400)))
        pictures.append(history(director, 1, zoom=14))
    assert np.array_equal(pictures[0], pictures[1])
    assert np.array_equal(pictures[0], pictures[2])


@pytest.mark.linux
def test_a_small_frame_wakes_no_thread(open_director, monkeypatch):
    monkeypatch.setenv("TANDEM2D_THREADS", "4")
    director = open_director((900, 900), backend="cpu", own_process=True)

    def threads():
        drawn(director)
        return set(os.listdir(f"/proc/{director.render_pid}/task"))

    director.scene.add(t2d.Circle(20))
    threads(), threads()  # the second frame starts a short-lived one, which looks for kernels to compile
    at_first = threads()
    for _ in range(4):
        director.scene.add(t2d.Circle(900, opacity=99))
    assert len(threads() - at_first) == 3


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("size", [(1, 1), (9, 33), (70, 65)])
def test_hostile_scenes_stay_in_bounds(open_director, seed, size):
    """Every index is checked in tests, and one out of bounds would end the renderer."""
    director, chance = open_director(size, backend="cpu", pixel_snap=seed % 2), random.Random(seed)
    scene = RandomScene(director.scene, seed, groups=True, shapes=True, count=60)
    dot, sheet = t2d.RenderTexture((1, 1)), texture_of(np.full((5, 5, 4), 200, np.uint8), mipmaps=True)
    for texture in (dot.texture, region_of(sheet, 4, 0, 1, 1), region_of(sheet, 0, 4, 5, 1)):
        for node in (t2d.Sprite(texture), t2d.TiledSprite(texture, (30, 30))):
            scene.nodes.append(director.scene.add(node))
    scene.nodes.append(dot.add(t2d.Circle(3)))

    def extreme():
        return chance.choice(EXTREMES) * chance.choice([1, -1])

    for _ in range(40):
        for node in chance.sample(scene.nodes, 12):
            columns = [name for name in ("positions", "scales", "radii", "ends", "widths") if hasattr(node, name)]
            if columns and chance.random() < 0.5:
                column = getattr(node, chance.choice(columns))[:10]
                column[...] = np.reshape([extreme() for _ in range(column.size)], column.shape)
                continue
            name = chance.choice(["x", "y", "scale_x", "scale_y", "scale", "rotation"])
            value = extreme() if chance.random() < 0.5 else chance.uniform(0, 5)
            setattr(node, name, value if np.isfinite(value) else 1e30)
        director.step()
    director.sync()
    assert (director.stats.backend, director.stats.restarts, director.stats.frames_drawn) == ("cpu", 0, 40)


def test_only_what_an_opaque_layer_covers_is_left_out(open_director):
    director = open_director((64, 96), backend="cpu")
    director.scene.add(t2d.Rectangle((64, 96), anchor=(0, 0), color=(255, 0, 0)))
    pixels = np.full((48, 32, 4), (0, 0, 255, 255), np.uint8)
    pixels[20, 7] = 0
    director.scene.add(t2d.Sprite(texture_of(pixels, filter="nearest"), anchor=(0, 0), scale=2))
    expected = np.where(pixels[..., 3:], pixels, (255, 0, 0, 255))[::-1].repeat(2, 0).repeat(2, 1)
    assert np.array_equal(drawn(director), expected)
