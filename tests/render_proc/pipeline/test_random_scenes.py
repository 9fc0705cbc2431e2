"""Random, changing trees: against the compositor, and against the same tree drawn another way."""

import os
import random
import signal

import numpy as np
import pytest

from shm.transport import ring
from tandem2d import Clip, Group, Node, Rectangle, RenderTexture, Sprite, Texture
from tests.support.compositor import assert_agrees, composite, drawn
from tests.support.random_scenes import SIZE, RandomScene

pytestmark = pytest.mark.pictures

BACKGROUND = (40, 70, 110)
WHITE = np.full((2, 2, 4), 255, np.uint8)
# For a longer hunt: TANDEM2D_SEEDS=100.
SEEDS = range(int(os.environ.get("TANDEM2D_SEEDS", 2)))


def random_scene(director, seed, **options):
    return RandomScene(director.scene, seed, camera=director.scene.camera, **options)


@pytest.mark.parametrize("groups", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_pictures_agree_with_the_compositor(open_director, seed, groups):
    director = open_director(SIZE, background=BACKGROUND)
    scene, pictures = random_scene(director, seed, groups=groups), set()
    for frame in range(40):
        director.step()
        if frame % 4 == 0:
            pictures.add(director.screenshot().tobytes())
            assert_agrees(director.screenshot(), composite(director), f"frame {frame}:")
        scene.change()
    assert len(pictures) > 5


@pytest.mark.parametrize("seed", SEEDS)
def test_culling_batching_and_reordering_change_no_pixel(open_director, seed):
    def history(**switches):
        director = open_director(SIZE, background=BACKGROUND, **switches)
        scene, pictures, draws, culled = random_scene(director, seed, groups=True, shapes=True, count=50), [], 0, 0
        for _ in range(8):
            pictures.append(drawn(director))
            draws, culled = draws + director.stats.draw_calls, culled + director.stats.quads_culled
            scene.change(20)
        return np.array(pictures), draws, culled

    plain, most_draws, none_culled = history(culling=False, batching=False)
    for switches in ({"batching": False}, {"culling": False}, {"reorder": False}, {}):
        pictures, draws, culled = history(**switches)
        assert np.argwhere(pictures != plain)[:1].tolist() == [], switches
    assert draws < most_draws
    assert culled > none_culled == 0


@pytest.mark.parametrize("seed", SEEDS)
def test_culling_forgets_what_a_pan_or_a_change_outdates(open_director, seed):
    director, chance = open_director((64, 64)), random.Random(seed)
    camera, layer, white = director.scene.camera, director.scene.add(Node()), Texture.from_array(WHITE)

    def somewhere():  # well clear of the few pixels by which culling may err on the safe side
        return [16 * chance.choice([chance.randint(0, 3), chance.randint(-9, 12)]) + 8 for _ in "xy"]

    sprites = [layer.add(Sprite(white, position=somewhere())) for _ in range(40)]
    sprites += [layer.add(Sprite(white, position=(24, 24))) for _ in range(150)]  # one long run
    for frame in range(250):
        sprite, what = chance.choice(sprites[: chance.choice([40, None])]), chance.random()
        if what < 0.15:
            sprite.position = somewhere()
        elif what < 0.2:
            layer.add(sprite).blend = chance.choice(["normal", "add"])
        elif what < 0.22:
            layer.visible = not layer.visible or chance.random() < 0.5
        elif what < 0.25:
            camera.position = 32, 32
        if chance.random() < 0.5:
            camera.position += chance.choice([(16, 0), (-16, 0), (0, 16), (0, -16)])
        corners = np.array([each.position - camera.position + (31, 31) for each in sprites], int)[: 999 * layer.visible]
        shown = corners[((corners >= 0) & (corners < 64)).all(axis=1)]
        expected = np.zeros((64, 64), bool)
        for x, y in shown:
            expected[y : y + 2, x : x + 2] = True
        assert np.array_equal(drawn(director)[..., 0] > 0, expected), frame
        assert (director.stats.quads_drawn, director.stats.quads_culled) == (len(shown), len(corners) - len(shown))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_changed_tree_equals_the_same_tree_sent_afresh(open_director, seed):
    director = open_director(SIZE, background=BACKGROUND)
    scene = random_scene(director, 100 + seed, groups=True, shapes=True)
    for _ in range(40):
        director.step()
        scene.change()
    changed = drawn(director)
    director = open_director(SIZE, background=BACKGROUND)
    director.scene = scene.root
    assert np.array_equal(drawn(director), changed)


@pytest.mark.parametrize("ring_size", [ring.MIN_SIZE, 1 << 20])
def test_skipped_frames_lose_no_change(open_director, ring_size):
    director = open_director(SIZE, background=BACKGROUND, skip_frames=True, ring_size=ring_size)
    scene = random_scene(director, ring_size, groups=True)
    for _ in range(5):
        os.kill(director.render_pid, signal.SIGSTOP)
        try:
            for _ in range(12):
                scene.change()
                director.step()
        finally:
            os.kill(director.render_pid, signal.SIGCONT)
        assert_agrees(director.screenshot(), composite(director))
    assert director.stats.frames_skipped >= 30


@pytest.mark.parametrize("seed", SEEDS)
def test_drawing_through_a_target_equals_drawing_directly(open_director, seed):
    director = open_director(SIZE, background=BACKGROUND)
    content, target = Node(), RenderTexture(SIZE)
    scene = RandomScene(content, seed, groups=True, shapes=True, blends=["normal"])
    shown = director.scene.add(Sprite(target.texture, anchor=(0, 0)))
    for _ in range(6):
        scene.change(20)
        shown.visible = False
        director.scene.add(content)
        direct = drawn(director)
        shown.visible = True
        target.add(content)
        difference = np.abs(drawn(director) - direct)
        assert direct.std(axis=(0, 1)).max() > 5
        assert difference.max() <= 4  # each translucent layer rounds on its own
        assert difference.mean() < 0.3


@pytest.mark.parametrize("seed", SEEDS)
def test_global_z_never_escapes_a_group(open_director, seed):
    director = open_director(SIZE, background=BACKGROUND)
    content, target = Node(), RenderTexture(SIZE)
    scene = RandomScene(content, seed, groups=True, shapes=True)
    content.add(Rectangle((500, 500), color=(0, 255, 0), global_z=1e9))
    holders = [director.scene.add(holder) for holder in (Group(), Clip((0, 0, 50, 40)), target)]
    director.scene.add(Sprite(target.texture, anchor=(0, 0)))
    director.scene.add(Rectangle((30, 500), anchor=(0, 0), color=(255, 0, 0)))
    for holder in holders:
        scene.change()
        holder.add(content)
        expected = np.tile((0, 255, 0), (*SIZE[::-1], 1))
        if isinstance(holder, Clip):
            expected[40:] = expected[:, 50:] = BACKGROUND
        expected[:, :30] = 255, 0, 0
        assert np.array_equal(drawn(director)[..., :3], expected)
