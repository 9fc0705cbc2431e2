"""Several Directors at once: what each has for itself, and what they share."""

import contextlib
import gc
import mmap
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from logic_proc.connection.traces.player import Player
from logic_proc.connection.traces.reader import Trace
from tandem2d import (
    Canvas,
    CircleBatch,
    Director,
    Label,
    Material,
    Node,
    Rectangle,
    RenderTexture,
    Scene,
    ShaderError,
    Sprite,
    Texture,
    View,
    screenshots,
    step_all,
)
from tandem2d.actions import MoveBy
from tests.support import processes
from tests.support.programs import output_of, run

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def square(color, size=16, **attributes):
    return Rectangle((size, size), anchor=(0, 0), color=color, **attributes)


def colors(directors):
    return [tuple(picture[-1, 0]) for picture in screenshots(directors)]


@pytest.mark.pictures
def test_each_draws_its_own_scene_with_shared_textures(open_many):
    directors, white = open_many(3), Texture.from_array(np.full((32, 32), 255))
    for director, color in zip(directors, (RED, GREEN, BLUE), strict=True):
        director.scene.add(Sprite(white, color=color))
    step_all(directors)
    assert colors(directors) == [RED, GREEN, BLUE]
    white.update(np.zeros((32, 32)))
    white.region(0, 0, 32, 32).update(np.full((32, 32), 255))
    white.region(16, 15, 1, 1).update([[0]])
    directors[1].step()
    assert colors(directors) == [RED, (0, 0, 0), BLUE]
    assert [director.stats.frames_drawn for director in directors] == [1, 2, 1]
    assert np.array_equal(screenshots(directors, alpha=True), [each.screenshot() for each in directors])


def test_a_step_runs_and_shows_only_its_own_changes(open_many):
    first, second = open_many(2)
    nodes, calls = [each.scene.add(square(RED)) for each in (first, second)], []

    def script(node):
        while True:
            calls.append(node)
            yield

    for node in nodes:
        node.run(MoveBy((-10, 0), 1))
        node.run(script(node))
        node.schedule(lambda dt, node=node: calls.append(node))
    step_all([first, second], 0.1)
    calls.clear()
    nodes[1].color = GREEN
    for _ in range(3):
        first.step(0.1)
    assert calls == [nodes[0]] * 6
    assert [node.x for node in nodes] == pytest.approx([-4, -1])
    assert colors([first, second]) == [RED, RED]
    second.step(0.1)
    assert colors([first, second]) == [RED, GREEN]


@pytest.mark.pictures
def test_nodes_move_between_them_and_look_as_they_would_alone(open_many):
    (first,) = open_many(1, (48, 48))
    dots = first.scene.add(CircleBatch(40, radius=2))
    dots.positions[:] = np.random.default_rng(0).uniform(0, 48, (40, 2))
    label = first.scene.add(Label("Hi", position=(24, 24)))
    first.step()
    alone = first.screenshot()
    (second,) = open_many(1, (48, 48))
    for home, other in [(second, first), (first, second)] * 2:
        home.scene.add(dots)
        home.scene.add(label)
        other.step()
        home.step()
        assert np.array_equal(home.screenshot(), alone)
        assert not other.screenshot()[..., :3].any()


def test_a_canvas_keeps_its_calls_until_its_own_director_steps(open_many):
    directors = open_many(2)
    for director, color in zip(directors, (RED, GREEN), strict=True):
        director.scene.add(Canvas()).rect((0, 0, 16, 16), color)
    step_all(directors)
    assert colors(directors) == [RED, GREEN]


def test_a_covered_scene_is_not_sent_again(open_many):
    director, _ = open_many(2)
    director.scene.add(CircleBatch(5000))
    director.step()
    director.push_scene(Scene())
    director.step()
    director.pop_scene()
    director.step()
    director.sync()
    assert director.stats.bytes_sent < 5000


def test_faults_and_the_move_to_gl_belong_to_each(open_many):
    plain, shaded, broken = directors = open_many(3)
    plain.scene.add(square(RED))
    shaded.scene.add(square("white", material=Material("vec4 effect(vec2 uv) { return vec4(0, 1, 0, 1); }")))
    broken.scene.add(square(RED, material=Material("nonsense")))
    plain.step()
    plain.sync()
    before = plain.stats.backend
    step_all(directors)
    assert colors([plain, shaded]) == [RED, GREEN]
    with pytest.raises(ShaderError):
        broken.sync()
    assert (plain.stats.backend, shaded.stats.backend) == (before, "gl")


def test_a_target_outside_any_scene_paints_once_for_each_step_of_its_own_director(open_many):
    (first,) = open_many(1)
    trail = RenderTexture((4, 4), clear=False)
    trail.add(square((10, 0, 0), blend="add"))
    first.step()
    (second,) = open_many(1)
    for _ in range(3):
        trail.redraw()
        second.step()
        step_all([first, second])
        second.step()
    assert trail.read()[0, 0, 0] == 40


def test_a_target_goes_to_the_director_that_shows_it(open_many):
    first, second = open_many(2)
    trail = RenderTexture((4, 4), clear=False)
    trail.add(square((10, 0, 0), blend="add"))
    first.scene.add(Sprite(trail.texture))
    for director in (second, second, first, second, first):
        trail.redraw()
        director.step()
    assert trail.read()[0, 0, 0] == 20


@pytest.mark.pictures
def test_an_uncleared_target_takes_its_paint_to_another(open_many):
    first, second = open_many(2)
    trail = RenderTexture((4, 4), clear=False)
    trail.add(square((10, 0, 0), blend="add"))
    for number, home in enumerate((first, first, second, second, first), 1):
        home.scene.add(trail).redraw()
        home.step()
        assert trail.read()[0, 0, 0] == 10 * number
    second.scene.add(trail).clear()
    second.step()
    assert trail.read()[0, 0, 0] == 10


@pytest.mark.linux
def test_an_image_is_held_once_and_a_loaded_file_is_decoded_ahead(open_many, tmp_path):
    def megabytes():
        return int(Path(f"/proc/{directors[0].render_pid}/statm").read_text().split()[1]) * mmap.PAGESIZE >> 20

    directors = open_many(12, own_process=True, backend="cpu", ring_size=8 << 20)
    Image.new("RGB", (1024, 1024), GREEN).save(tmp_path / "green.png")
    textures = Texture.from_array(np.full((1024, 1024, 3), RED)), Texture.load(tmp_path / "green.png")
    step_all(directors)
    screenshots(directors)
    directors[0].sync()
    assert directors[0].stats.textures - directors[1].stats.textures >= 1
    before = megabytes()
    for director in directors:
        for texture in textures:
            director.scene.add(Sprite(texture, blend="add"))
        director.step()
        assert colors([director]) == [(255, 255, 0)]
    assert megabytes() - before < 70  # a copy for each would be 144
    textures[0].region(512, 511, 1, 1).update([[BLUE]])
    directors[3].step()
    assert directors[3].screenshot(scale=2)[-1, 0, 2] > 100
    assert not directors[4].screenshot(scale=2)[..., 2].any()


def test_the_first_to_step_after_a_file_is_loaded_preloads_it(open_many, tmp_path):
    def textures_after_a_step(director):
        director.step()
        director.sync()
        return director.stats.textures

    directors = open_many(3)
    before = list(map(textures_after_a_step, directors))
    Image.new("RGB", (4, 4), GREEN).save(tmp_path / "green.png")
    texture = Texture.load(tmp_path / "green.png")
    assert list(map(textures_after_a_step, directors[::-1])) == [before[2] + 1, before[1], before[0]]
    del texture


def test_a_views_world_goes_with_the_view(open_many):
    directors = open_many(2)
    for director, color in zip(directors, (RED, GREEN), strict=True):
        world = Node()
        world.add(Canvas()).rect((-99, -99, 200, 200), color)
        director.scene.add(View(world, (16, 16), anchor=(0, 0)))
    step_all(directors)
    assert colors(directors) == [RED, GREEN]


@pytest.mark.posix
def test_they_share_a_renderer_whose_death_restores_them_all(open_many, caplog):
    directors = open_many(40, own_process=True)
    for number, director in enumerate(directors):
        director.scene.add(square((number, 0, 0)))
    trail = directors[3].scene.add(RenderTexture((4, 4), clear=False))
    trail.add(square((10, 0, 0), blend="add"))
    step_all(directors)
    assert len({director.render_pid for director in directors}) == 1
    directors.pop(0).close()
    trail.redraw()
    step_all(directors)
    expected = [(number, 0, 0) for number in range(1, 40)]
    assert colors(directors) == expected
    os.kill(directors[0].render_pid, signal.SIGKILL)
    trail.redraw()
    step_all(directors)
    assert colors(directors) == expected
    assert trail.read()[0, 0, 0] == 30
    assert len(caplog.records) == 1
    assert {(each.render_pid, each.stats.restarts) for each in directors} == {(directors[0].render_pid, 1)}


def test_screenshots_fill_any_array_in_as_many_turns_as_the_ring_needs(open_many):
    for size in (8, 32):
        directors = open_many(9, (size, size), ring_size=1024)
        for number, director in enumerate(directors):
            director.background = (0, number, 0)
        step_all(directors)
        out = np.zeros((9, 3, size, size), np.uint8).transpose(0, 2, 3, 1)
        assert screenshots(directors, out=out) is out
        assert (out == [[[(0, number, 0)]] for number in range(9)]).all()
        for director in directors:
            director.close()


def test_bad_arguments_are_named(open_many):
    (small,), (large,) = open_many(1), open_many(1, (20, 20))
    with pytest.raises(RuntimeError, match="call step"):
        screenshots([small])
    with pytest.raises(ValueError, match="one size"):
        screenshots([small, large])
    with pytest.raises(ValueError, match=r"shape \(1, 16, 16, 3\)"):
        screenshots([small], out=np.zeros((1, 16, 16, 3)))
    with pytest.raises(ValueError, match="twice"):
        step_all([small, small])
    with pytest.raises(TypeError, match="list of Directors"):
        step_all(small)
    with pytest.raises(ValueError, match="scale"):
        small.screenshot(scale=0)


def test_a_callback_may_step_another(open_many):
    outer, inner = open_many(2)
    nodes = [each.scene.add(square(RED)) for each in (outer, inner)]
    for node in nodes:
        node.run(MoveBy((10, 0), 1))
    outer.scene.schedule(lambda dt: inner.step(0.2))
    for _ in range(2):
        outer.step(0.1)
    assert [node.x for node in nodes] == pytest.approx([2, 4])


@pytest.mark.linux
def test_one_that_nothing_refers_to_is_closed(open_many):
    kept, lost = open_many(2, own_process=True)
    lost.scene.owner = lost
    pid = lost.render_pid
    del lost
    gc.collect()
    kept.step()
    kept.sync()
    del kept
    assert not processes.is_alive(pid)


@pytest.mark.linux
def test_a_forked_worker_is_told_of_the_fork_and_can_open_its_own():
    program = """
import os
from tandem2d import Director, RendererError
with Director((8, 8), headless=True) as director:
    director.step()
    if not os.fork():
        try:
            director.step()
        except RendererError as error:
            print("fork" in str(error))
        with Director((8, 8), headless=True, background=(9, 0, 0)) as own:
            own.step()
            print(own.screenshot()[0, 0, 0], flush=True)
        os._exit(0)
    os.wait()
    director.step()
    director.sync()
    print(director.stats.restarts)
"""
    assert output_of(run("-c", program)).split() == ["True", "9", "0"]


@pytest.mark.parametrize("others", [0, 1])
def test_a_trace_holds_only_what_its_director_drew(open_many, tmp_path, others):
    noise = np.random.default_rng(0).integers(0, 256, (256, 256, 4))
    unshown = Sprite(Texture.from_array(noise))
    directors = open_many(others) + open_many(1, trace=tmp_path / "game.trace")
    if others:
        directors[0].scene.add(unshown)
    scene = directors[-1].scene
    scene.add(Sprite(unshown.texture, visible=False))
    scene.add(Node(visible=False)).add(Node()).add(Sprite(unshown.texture))
    step_all(directors)
    directors[-1].close()
    assert (tmp_path / "game.trace").stat().st_size < 10_000


def test_a_hidden_node_reaches_a_trace_once_it_is_shown(open_many, shared_renderer, tmp_path, monkeypatch):
    (director,), expected = open_many(1, trace=tmp_path / "game.trace"), []
    holder = director.scene.add(Node(visible=False))
    dots = holder.add(CircleBatch(3, radius=3))
    holder.add(Sprite(Texture.from_array(np.full((8, 8, 3), GREEN))))
    for step in range(5):
        holder.visible, dots.positions = bool(step % 2), (step * 3, 9)
        director.step()
        expected.append(director.screenshot())
    director.close()
    monkeypatch.setenv("TANDEM2D_CONNECT", shared_renderer.start())
    with contextlib.closing(Trace(tmp_path / "game.trace")) as trace, contextlib.closing(Player(trace, True)) as player:
        for number, picture in enumerate(expected, 1):
            player.seek(number)
            assert np.array_equal(player.screenshot(), picture)


@pytest.mark.pictures
@pytest.mark.parametrize("count", [1, 2])
def test_a_scaled_screenshot_is_the_last_frame_with_sharp_text(open_many, count):
    director = open_many(count, (48, 32))[0]
    label = director.scene.add(Label("Sharp", position=(24, 16)))
    box = director.scene.add(square(RED, 4))
    director.step()
    plain = director.screenshot()
    box.x, label.color = 30, GREEN
    poster = director.screenshot(scale=4)
    assert np.array_equal(director.screenshot(scale=4), poster)
    box.x, label.color = 0, "white"
    director.step()
    assert np.array_equal(director.screenshot(), plain)
    director.close()
    (large,) = open_many(1, (192, 128))
    large.scene.scale = 4
    large.scene.add(label)
    large.scene.add(box)
    for _ in range(2):
        large.step()
    assert np.abs(large.screenshot().astype(int) - poster).max() <= 1


def test_two_windows_and_a_headless_one(xvfb, monkeypatch):
    monkeypatch.setenv("DISPLAY", xvfb)
    directors = [Director((64, 64), fps=None, headless=headless) for headless in (False, False, True)]
    for director, color in zip(directors, (RED, GREEN, BLUE), strict=True):
        director.scene.add(square(color))
    step_all(directors)
    assert colors(directors) == [RED, GREEN, BLUE]
    assert len({director.render_pid for director in directors}) == 3


def test_one_that_cannot_share_the_usual_renderer_starts_its_own(shared_renderer, monkeypatch):
    monkeypatch.setenv("TANDEM2D_CONNECT", shared_renderer.start())
    directors = [Director((8, 8), headless=True, ring_size=size) for size in (1 << 20, 1 << 20, 1 << 16)]
    assert [director.render_pid == shared_renderer.pid for director in directors] == [True, True, False]
