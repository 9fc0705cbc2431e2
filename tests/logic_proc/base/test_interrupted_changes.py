"""A change that Ctrl-C cuts short between steps is shown whole or not at all, and can be made again."""

import itertools

import numpy as np
import pytest

import tandem2d as t2d
from tandem2d import actions
from tests.support.interrupting import CtrlC


def pixels(which):
    return np.full((8, 8, 3), [(250, 90, 20), (20, 90, 250)][which], np.uint8)


def texture(which):
    return t2d.Texture.from_array(pixels(which))


def material(which):
    return t2d.ColorMatrix.saturation(which)


def setting(node, name, value_of):
    return node, value_of, lambda value: setattr(node, name, value)


def around_a_sprite(group):
    group.add(t2d.Sprite(texture(0)))
    return group


def blur_radius():
    group = around_a_sprite(t2d.Group(material=t2d.Blur(1)))
    return group, lambda which: 1 + 2 * which, lambda radius: setattr(group.material, "radius", radius)


def tile():
    tile_map = t2d.TileMap.from_array([[1]], [texture(0)])
    return tile_map, int, lambda number: tile_map.children[0].__setitem__((0, 0), number)


# Each gives a node, what makes either of two values, and what sets one.
CHANGES = {
    "uniform": blur_radius,
    "tile": tile,
    "texture": lambda: setting(t2d.Sprite(texture(0)), "texture", texture),
    "batch's textures": lambda: setting(t2d.SpriteBatch(texture(0), 1), "textures", texture),
    "material": lambda: setting(t2d.Sprite(texture(0)), "material", material),
    "group's material": lambda: setting(around_a_sprite(t2d.Group()), "material", material),
    "mask": lambda: setting(around_a_sprite(t2d.Clip((-9, -9, 18, 18))), "mask", lambda which: t2d.Circle(2 + which)),
    "inverted": lambda: setting(around_a_sprite(t2d.Clip((0, 0, 9, 9))), "inverted", bool),
    "anchor": lambda: setting(t2d.Label("ab"), "anchor", lambda which: (which, which)),
    "radius": lambda: setting(t2d.Circle(1), "radius", lambda which: 3 + which),
}


@pytest.mark.parametrize("name", CHANGES)
def test_the_picture_is_that_of_before_or_after(director, name):
    node, value_of, change = CHANGES[name]()
    director.scene.add(node).position = 32, 32

    def picture():
        director.step(0)
        return director.screenshot().tobytes()

    def picture_with(which):
        change(value_of(which))
        return picture()

    before, after = picture_with(0), picture_with(1)
    assert before != after
    number = 0
    while True:
        assert picture_with(0) == before
        number += 3 + number // 20
        values = [value_of(1)]
        with CtrlC(number) as ctrl_c:
            change(values.pop())
        assert picture() in (before, after)
        assert picture_with(1) == after
        if not ctrl_c.was_sent:
            break


def test_the_renderer_has_the_pixels_that_a_new_one_would_be_sent(director):
    sprite = director.scene.add(t2d.Sprite(texture(0), position=(32, 32)))
    for number in itertools.count(1, 3):
        sprite.texture.update(pixels(0))
        director.step(0)
        with CtrlC(number) as ctrl_c:
            sprite.texture.update(pixels(1))
        director.step(0)
        assert director.screenshot()[32, 32].tolist() == sprite.texture.t2d_image.decoded()[0, 0].tolist()
        if not ctrl_c.was_sent:
            break


def test_an_action_that_was_being_stopped_stops_with_all_its_branches_or_none(director):
    for number in itertools.count(1, 3):
        node = director.scene.add(t2d.Node())
        node.run(actions.MoveBy((4, 0), 1) | actions.RotateBy(4, 1, ease=lambda time: time) | actions.Call(int))
        director.step(0.25)
        running = list(node.t2d_tasks.values())  # as a traceback would hold it
        with CtrlC(number) as ctrl_c:
            node.stop_actions()
        director.step(1)
        assert (node.x, node.rotation, running[0].done) in ((1, 1, True), (4, 4, True))
        node.detach()
        if not ctrl_c.was_sent:
            break
