"""What a game drops is freed within some steps, with Python's collector off."""

import gc
import weakref

import numpy as np
import pytest

from tandem2d import Fade, Node, Particles, RenderTexture, Scene, Sprite, Texture, actions


@pytest.fixture(autouse=True)
def collector_is_off():
    gc.disable()
    yield
    gc.enable()


def steps(director, count=20):
    for _ in range(count):
        director.step(0.1)


class Enemy(Node):
    def __init__(self):
        super().__init__()
        self.schedule(self.think)
        self.on("key_down", lambda event: self.think(0))
        self.run(self.script())

    def think(self, dt):
        self.x += dt

    def script(self):
        while True:
            yield actions.MoveBy((1, 0), 1) + actions.Call(self.think, 0)


def family():
    parent = Node()
    for _ in range(3):
        parent.add(Enemy()).add(Node())
    return parent


def scheduled():
    node = Node()
    node.schedule(lambda dt: node.x)
    return node


def listening():
    node = Node()
    node.on("click", lambda event: node.x)
    return node


@pytest.mark.parametrize("make", [Enemy, family, scheduled, listening, Particles, lambda: RenderTexture((4, 4))])
@pytest.mark.parametrize("held_for", [0, 100])
def test_a_detached_node_is_freed_soon_after_the_game_lets_go(director, make, held_for):
    node = director.scene.add(make())
    steps(director, 2)
    gc.collect(1)  # it is now among the oldest objects
    node.detach()
    children = node.children
    steps(director, held_for)
    assert node.children == children
    gone = weakref.ref(node)
    del node, children
    steps(director, 80 if held_for else 10)
    assert gone() is None
    assert not gc.isenabled()


@pytest.mark.parametrize("transition", [None, Fade(0.3)])
@pytest.mark.parametrize("pops", [False, True])
def test_a_scene_that_is_left_gives_up_its_textures(director, transition, pops):
    steps(director, 1)
    director.sync()
    before = director.stats.textures
    director.push_scene(Scene())
    director.scene.add(family()).add(Sprite(Texture.from_array(np.zeros((4, 4)))))
    director.scene.overlay.add(family())
    director.scene.map = [[{"scene": director.scene}] for _ in range(2000)]
    steps(director, 2)
    gc.collect(1)
    director.sync()
    assert director.stats.textures == before + 1
    if pops:
        director.pop_scene(transition)
    else:
        director.replace_scene(Scene(), transition)
    steps(director, 12)
    director.sync()
    assert director.stats.textures <= before


def test_no_full_collection_is_run(director):
    director.scene.add(family()).detach()
    full_collections = gc.get_stats()[2]["collections"]
    director.scene = Scene()
    steps(director)
    assert gc.get_stats()[2]["collections"] == full_collections


@pytest.mark.parametrize("is_held", [False, True])
def test_a_full_collection_need_not_wait_for_the_search_of_a_large_scene(director, is_held):
    for _ in range(5000):
        director.scene.add(Node())
    director.step()
    old, held = weakref.ref(director.scene), [director.scene] * is_held
    director.scene = Scene()
    director.step()
    gc.collect()
    assert (old() is not None) == is_held
    held.clear()
    for _ in range(100):
        director.step(0)
    assert old() is None
