"""The Director: its clock, what step, sync and screenshot mean, and scheduling."""

import gc
import io
import threading
import types
import weakref

import numpy as np
import pytest

from logic_proc.director import clock
from tandem2d import Director, Node, RendererError, Sprite, Texture
from tests.support.programs import picture


class FakeTime:
    refresh_rate = 0

    def __init__(self, oversleep=0.0):
        self.now, self.oversleep, self.sleeps = 100.0, oversleep, 0

    def sleep_until(self, deadline):
        self.now, self.sleeps = deadline + self.oversleep, self.sleeps + 1


@pytest.fixture
def fake(monkeypatch):
    fake = FakeTime()
    monkeypatch.setattr(clock, "time", types.SimpleNamespace(perf_counter=lambda: fake.now))
    return fake


def test_the_rate_holds_although_every_sleep_runs_over(fake):
    fake.oversleep, pace = 0.003, clock.Clock(50, 0.1, None)
    for _ in range(101):
        fake.now += 0.005
        pace.tick(fake)
    assert fake.now == pytest.approx(100.005 + 2 + 0.003)


def test_a_late_frame_is_capped_and_neither_waits_nor_is_made_up_for(fake):
    pace = clock.Clock(50, 0.1, None)
    pace.tick(fake)
    fake.now += 5
    assert (pace.tick(fake), fake.sleeps) == (0.1, 0)
    assert [pace.tick(fake) for _ in range(3)] == pytest.approx([0.02] * 3)


def test_an_uncapped_director_measures_dt_and_never_sleeps(fake, open_director):
    director = open_director(max_dt=0.5)
    director.step()
    measured = []
    for gap in (0.25, 5):
        fake.now += gap
        measured.append(director.step())
    assert [*measured, director.step(7)] == [0.25, 0.5, 7]
    assert open_director(fixed_dt=0.125).step() == 0.125


@pytest.mark.parametrize(
    "options",
    [{"size": (0, 5)}, {"size": (1.5, 5)}, {"size": (1 << 20, 5)}, {"fps": 0}, {"max_dt": -1}, {"ring_size": 1}],
    ids=str,
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Director(headless=True, **options)


def add_dot(director, **attributes):
    return director.scene.add(Sprite(Texture.from_array([[255]]), anchor=(0, 0), **attributes))


def test_a_screenshot_is_the_last_stepped_frame_top_row_first(open_director):
    director = open_director((3, 2), background=(0, 0, 0, 0))
    with pytest.raises(RuntimeError, match=r"call step\(\) first"):
        director.screenshot()
    dot = add_dot(director, x=2, color=(255, 0, 255, 51))
    director.step()
    dot.x, dot.color = 0, (1, 2, 3)
    expected = np.zeros((2, 3, 4), np.uint8)
    expected[1, 2] = 255, 0, 255, 51
    for _ in range(2):
        picture = director.screenshot()
        assert (picture.dtype, picture.tolist()) == (np.uint8, expected.tolist())
        picture[:] = 7
    assert (director.stats.frames_sent, director.stats.frames_drawn) == (1, 1)


def test_only_changes_are_sent(director):
    dots = [add_dot(director) for _ in range(500)]
    director.step()
    dots[3].position, dots[4].opacity = dots[3].position, dots[4].opacity
    director.step()
    director.sync()
    idle = director.stats
    dots[3].x = 1
    director.step()
    director.sync()
    assert (idle.nodes_transformed, director.stats.nodes_transformed) == (0, 1)
    assert idle.bytes_sent < director.stats.bytes_sent <= idle.bytes_sent + 64 < 200


def test_one_director_follows_another_with_the_same_nodes(open_director):
    first = open_director()
    dot = add_dot(first, x=5)
    first.step()
    before = first.screenshot()
    second = open_director()
    first.close()
    second.scene.add(dot)
    second.step()
    assert before[-1, 5, 0] == 255
    assert np.array_equal(second.screenshot(), before)
    for call in (first.step, first.sync, first.screenshot):
        with pytest.raises(RendererError, match="closed"):
            call()


def test_dropped_nodes_and_textures_are_released_in_the_renderer(director):
    Texture.purge_unused()
    director.step()
    director.sync()
    before = director.stats
    dots = [add_dot(director) for _ in range(9)]
    director.step()
    director.sync()
    assert director.stats.textures == before.textures + 9
    while dots:
        dots.pop().detach()
    director.step()
    director.sync()
    assert (director.stats.textures, director.stats.quads_drawn) == (before.textures, 0)


def test_run_ends_on_stop_and_closes_on_an_exception(director):
    handle = director.scene.schedule(lambda dt: director.stop(), interval=0)
    director.run()
    director.sync()
    assert (director.running, director.stats.frames_drawn) == (False, 1)
    handle.cancel()
    director.scene.schedule(lambda dt: director.step())
    with pytest.raises(RuntimeError, match="inside a step"):
        director.run()
    with pytest.raises(RendererError, match="closed"):
        director.step()


def test_a_callback_can_close_the_director(director):
    director.scene.schedule(lambda dt: director.close())
    director.run()
    assert (director.running, director.stats.frames_sent) == (False, 0)


def test_call_soon_runs_on_the_stepping_thread(director):
    threads = []
    other = threading.Thread(target=director.call_soon, args=[lambda: threads.append(threading.current_thread())])
    other.start()
    other.join()
    assert threads == []
    director.step()
    director.step()
    assert threads == [threading.current_thread()]


def test_a_callback_ticks_only_while_its_node_runs(director):
    parent, ticks = Node(), []
    handle = parent.add(Node()).schedule(ticks.append)
    director.step(1)
    director.scene.add(parent)
    director.step(2)
    parent.paused = True
    director.step(3)
    parent.paused = False
    director.step(4)
    handle.cancel()
    director.step(5)
    assert ticks == [2, 4]


def test_an_interval_is_kept(director):
    ticks = []
    director.scene.schedule(ticks.append, interval=1)
    for _ in range(30):
        director.step(0.1)
    assert ticks == pytest.approx([1, 1, 1])


def test_a_callback_keeps_no_detached_node_alive(director):
    node = director.scene.add(Node())
    node.schedule(lambda dt, node=node: node.detach())
    reference = weakref.ref(node)
    del node
    director.step()
    gc.collect()
    assert reference() is None


def test_a_notebook_is_shown_the_last_frame_while_there_is_one(director):
    assert director._repr_png_() is None
    director.background = 10, 20, 30
    director.step()
    assert np.array_equal(picture(io.BytesIO(director._repr_png_())), director.screenshot())
    director.close()
    assert director._repr_png_() is None


def test_the_clocks_settings_can_change(director):
    director.fixed_dt = 0.5
    assert director.step() == 0.5
    director.fixed_dt, director.fps, director.max_dt = None, 200, 0.001
    assert (director.step(), director.fps) == (0.001, 200)
    with pytest.raises(ValueError, match="fps must be above zero"):
        director.fps = "60"
