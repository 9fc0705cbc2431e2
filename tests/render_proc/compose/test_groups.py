"""Targets, clips and groups. Random trees of them are in test_random_scenes.py."""

import copy
import gc
import itertools
import os
import signal

import numpy as np
import pytest
from PIL import Image

import tandem2d as t2d
from tandem2d import Circle, Clip, DrawError, Group, Rectangle, RenderTexture, Sprite, Texture
from tests.support.compositor import assert_agrees, composite, drawn, texture_of
from tests.support.processes import stopped

pytestmark = pytest.mark.pictures

RED, GREEN = (255, 0, 0), (0, 255, 0)


def block(x, y, width, height, **attributes):
    return Rectangle((width, height), anchor=(0, 0), position=(x, y), **attributes)


def shown(target, **attributes):
    return Sprite(target.texture, anchor=(0, 0), **attributes)


def test_nested_targets_show_a_change_in_the_same_frame(director):
    targets = [RenderTexture((16, 16)) for _ in range(4)]
    for outer, inner in itertools.pairwise(targets):
        outer.add(shown(inner, x=1))
        outer.add(inner)
    director.scene.add(shown(targets[0]))
    dot = targets[-1].add(block(0, 0, 1, 1))
    for y in range(3):
        dot.y = y
        assert np.argwhere(drawn(director)[..., 0]).tolist() == [[y, 3]]


@pytest.mark.gl
def test_a_target_is_drawn_again_only_when_its_content_changes(director):
    def draws():
        drawn(director)
        return director.stats.draw_calls - 1

    target, texture = director.scene.add(RenderTexture((16, 16))), Texture.from_array([[9]])
    material = t2d.Material("uniform float k; vec4 effect(vec2 uv) { return vec4(k); }", uniforms={"k": 1})
    clip = target.add(Clip((0, 0, 9, 9)))
    sprite, screen = clip.add(Sprite(texture, material=material)), director.scene.add(shown(target))
    assert [draws(), draws()] == [1, 0]
    screen.x, director.scene.camera.zoom, target.x = 5, 1.1, 9
    assert draws() == 0
    changes = [
        lambda: setattr(sprite, "x", 1),
        lambda: texture.update([[200]]),
        lambda: material.uniforms.update(k=0.5),
        lambda: setattr(clip, "rect", (0, 0, 5, 5)),
        target.redraw,
    ]
    for change in changes:
        change()
        assert [draws(), draws()] == [1, 0]


@pytest.mark.gl
def test_read_gives_straight_alpha_with_the_top_row_first(director, tmp_path):
    target = RenderTexture((3, 2), background=(0, 0, 255, 51))
    with pytest.raises(RuntimeError, match="step"):
        target.read()
    Image.new("RGB", (1, 1), RED).save(tmp_path / "red.png")
    target.add(Sprite(tmp_path / "red.png", position=(0.5, 1.5)))
    director.step()
    assert target.read().tolist() == [[[*RED, 255]] + [[0, 0, 255, 51]] * 2, [[0, 0, 255, 51]] * 3]
    target.children[0].detach()
    director.step()
    assert (target.read() == (0, 0, 255, 51)).all()


def test_a_target_keeps_its_mipmaps_fresh_and_can_be_hidden(director):
    target = RenderTexture((16, 16), mipmaps=True)
    bar = target.add(block(0, 0, 4, 16))
    director.scene.add(shown(target, scale=1 / 16))
    for width in (4, 12):
        bar.size = width, 16
        assert drawn(director)[0, 0, 0] == pytest.approx(255 * width / 16, abs=1)
    target.visible = False
    assert drawn(director)[0, 0, 0] == 0


def test_an_uncleared_target_loses_no_stroke_to_skipped_frames(open_director):
    director = open_director(skip_frames=True, ring_size=4096)
    canvas = RenderTexture((64, 2), clear=False)
    brush = canvas.add(block(0, 0, 1, 1, color=(50, 0, 0), blend="add"))
    director.scene.add(shown(canvas))
    drawn(director)
    os.kill(director.render_pid, signal.SIGSTOP)
    try:
        for brush.x in range(1, 60):
            director.step()
            director.step()  # no change, and so no second stroke
    finally:
        os.kill(director.render_pid, signal.SIGCONT)
    assert drawn(director)[0, :, 0].tolist() == [50] * 60 + [0] * 4
    assert director.stats.frames_skipped > 0
    canvas.redraw()
    assert drawn(director)[0, 58:60, 0].tolist() == [50, 100]
    canvas.clear()
    assert drawn(director)[0, :, 0].tolist() == [0] * 59 + [50] + [0] * 4


def test_a_cycle_of_targets_is_an_error_that_can_be_mended(director):
    one, other = RenderTexture((8, 8)), RenderTexture((9, 9))
    one.add(shown(other))
    other.add(block(0, 0, 4, 4))
    director.scene.add(shown(one))
    for culprit in (shown(one), shown(other)):
        other.add(culprit)
        with pytest.raises(DrawError, match="cycle"):
            drawn(director)
        culprit.detach()
        assert np.count_nonzero(drawn(director)[..., 0]) == 16


def test_a_target_may_be_collected_while_a_frame_is_put_together(director):
    class Collects(t2d.Blur):
        def t2d_fields(self):
            targets.clear()
            gc.collect()
            return super().t2d_fields()

    targets = [RenderTexture((4, 4))]
    drawn(director)
    before = director.stats.textures
    director.scene.material = Collects()
    drawn(director)
    drawn(director)
    assert director.stats.textures < before


@pytest.mark.gl
def test_groups_that_go_free_their_gl_objects(director):
    def held():
        for _ in range(12):  # spare surfaces are kept for a few frames
            director.step()
        director.sync()
        return director.stats.gl_objects

    def fill():
        target = RenderTexture((20, 20))
        target.add(Clip(mask=Circle(9))).add(Circle(20))
        director.scene.add(Group(material=t2d.Blur(1), opacity=99)).add(shown(target))
        count = held()
        director.scene.children[0].detach()
        return count

    counts = []
    for _ in range(2):
        full = fill()
        gc.collect()
        counts.append(held())
    assert counts[0] == counts[1] <= full - 8


def test_nested_rotated_inverted_and_masked_clips(open_director):
    director, rng = open_director(background=(90, 120, 30)), np.random.default_rng(8)
    noise = texture_of(rng.integers(0, 256, (8, 8, 4), np.uint8))
    outer = director.scene.add(Clip((-25, -20.3, 50.6, 41), position=(32, 32)))
    hole = outer.add(Clip((-6, -6, 12, 12), inverted=True))
    masked = hole.add(Clip(mask=Sprite(noise, scale=7)))
    for number, blend in enumerate(["normal", "add", "multiply", "screen"]):
        masked.add(Sprite(noise, scale=8, rotation=20 * number, blend=blend, global_z=-number))
    for outer.rotation in (0, 90, 30):
        for masked.inverted in (False, True):
            director.step()
            assert_agrees(director.screenshot(), composite(director))


def test_a_mask_can_move_change_and_go(director):
    clip = director.scene.add(Clip(mask=block(0, 0, 2, 2, color=RED)))
    content = clip.add(block(0, 0, 64, 64, color=GREEN))
    assert drawn(director)[..., :3].sum(axis=(0, 1)).tolist() == [0, 4 * 255, 0]
    clip.mask.add(block(10, 10, 1, 1)).parent.x = 5
    assert np.argwhere(drawn(director)[..., 1]).tolist() == [[0, 5], [0, 6], [1, 5], [1, 6], [10, 15]]
    clip.mask = block(7, 7, 1, 1)
    assert np.argwhere(drawn(director)[..., 1]).tolist() == [[7, 7]]
    clip.mask = None
    assert drawn(director)[..., 1].all()
    assert clip.children == (content,)


def test_a_group_fades_as_one_picture(director):
    group = director.scene.add(Group(opacity=102))
    group.add(block(0, 0, 2, 1, color=RED))
    group.add(block(1, 0, 2, 1, color=GREEN))
    assert drawn(director)[0, :4, :2].tolist() == [[102, 0], [0, 102], [0, 102], [0, 0]]
    group.opacity, group.blend, director.background = 255, "add", (50, 50, 50)
    assert drawn(director)[0, :4, :2].tolist() == [[255, 50], [50, 255], [50, 255], [50, 50]]


def test_groups_nested_past_the_limit_are_an_error(director):
    node = director.scene
    for _ in range(98):
        node = node.add(Group(opacity=254.9))
    node.add(block(0, 0, 1, 1))
    assert drawn(director)[0, 0, 0] > 200
    node.add(Group()).add(Group()).add(Group()).add(block(0, 0, 1, 1))
    with pytest.raises(DrawError, match="nested more than 100"):
        drawn(director)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_copies_have_settings_masks_and_textures_of_their_own(director, duplicate):
    clip, target = Clip((0, 0, 3, 9), mask=block(0, 0, 9, 2)), RenderTexture((4, 4), background=RED)
    clip.stencil, twin_target = clip.mask, duplicate(target)
    twin = duplicate(clip)
    assert twin.stencil is (clip.mask if duplicate is copy.copy else twin.mask)
    twin.rect, twin.mask.y = (0, 0, 5, 9), 5
    for each in (clip, twin):
        director.scene.add(each).add(block(0, 0, 64, 64))
    twin_target.add(block(0, 0, 4, 4, color=GREEN))
    assert np.count_nonzero(drawn(director)[:7, :, 0], axis=1).tolist() == [3, 3, 0, 0, 0, 5, 5]
    assert (target.read() == (*RED, 255)).all()
    assert (twin_target.read() == (*GREEN, 255)).all()


def test_rows_that_once_showed_a_target_make_no_cycle_in_it(director):
    target = RenderTexture((8, 8))
    director.scene.add(t2d.SpriteBatch(target.texture, 700))
    drawn(director)
    director.scene.children[0].detach()
    drawn(director)
    target.add(t2d.CircleBatch(700, 20))
    director.step()
    assert (target.read() == 255).all()


def test_a_group_that_visits_a_canvas_in_a_skipped_frame_comes_back_whole(open_director):
    director, canvas = open_director((200, 200), skip_frames=True), RenderTexture((32, 32), clear=False)
    group = director.scene.add(Group())
    near, _ = group.add(block(0, 0, 9, 9)), group.add(block(150, 150, 9, 9, color=RED))
    drawn(director)
    with stopped(director.render_pid):
        for holder in (canvas, director.scene):
            holder.add(group)
            director.step()
    for _ in range(2):
        assert tuple(drawn(director)[155, 155, :3]) == RED
        near.x += 1


@pytest.mark.parametrize("take", [lambda mask: Clip(mask=mask), lambda mask: Group().add(mask), Rectangle.detach])
def test_a_clip_whose_mask_is_taken_away_has_none(director, take):
    mask = block(0, 0, 9, 9)
    clip = director.scene.add(Clip((0, 0, 30, 30), mask=mask))
    clip.add(block(0, 0, 64, 64))
    assert (drawn(director)[..., 0] > 0).sum() == 9 * 9
    take(mask)
    assert (drawn(director)[..., 0] > 0).sum() == 30 * 30 and clip.mask is None


def test_a_targets_background_can_change(director):
    target = RenderTexture((4, 4), background=(255, 0, 0))
    director.step()
    target.background = 0, 0, 255
    director.step()
    assert target.read()[0, 0].tolist() == [0, 0, 255, 255]
