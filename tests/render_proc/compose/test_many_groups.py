"""Clips and targets whose nodes change while they stay where they are, which the planner renews in one call."""

import numpy as np
import pytest

import tandem2d as t

pytestmark = pytest.mark.pictures

RED, GREEN, BLUE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)


def plain(color):
    return t.Texture.from_array(np.full((16, 16, 3), color, np.uint8))


def test_each_shows_every_change(director):
    def shown():
        director.step(0)
        return [tuple(each) for each in director.screenshot()[-8, 8::16, :3].tolist()]

    add, green = director.scene.add, plain(GREEN)
    first, second = t.RenderTexture((16, 16)), t.RenderTexture((16, 16))
    holders = [add(first), add(second), add(t.Clip((0, 0, 16, 16), x=32)), add(t.Clip((0, 0, 16, 16), x=48))]
    add(t.Sprite(first.texture, position=(8, 8)))
    add(t.Sprite(second.texture, position=(24, 8)))
    sprites = [holder.add(t.Sprite(plain(RED), position=(8, 8), scale=2)) for holder in holders]
    inner = [holder.add(t.Clip((0, 0, 16, 16), visible=False)) for holder in holders]
    for clip in inner:
        clip.add(t.Sprite(plain(BLUE), position=(8, 8)))
    for x, color in (8, RED), (9, RED), (7, RED), (90, BLACK), (91, BLACK), (8, RED), (9, RED):
        for sprite in sprites:
            sprite.x = x
        assert shown() == [color] * 4
        assert director.stats.quads_drawn == (6 if color == RED else 2)
    sprites[0].texture, sprites[2].blend = second.texture, "multiply"
    assert shown() == [RED, RED, BLACK, RED]
    sprites[1].texture = green  # the first target now has to follow the second
    assert shown() == [GREEN, GREEN, BLACK, RED]
    for clip in inner:
        clip.visible = True
    assert shown() == [BLUE] * 4
