import asyncio
import gc
import itertools
import math
import traceback
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

from logic_proc.director import clock
from tandem2d import Fade, Node, Parallax, Rectangle, RenderTexture, Scene, Slide

pytestmark = pytest.mark.pictures

RED, BLUE = [255, 0, 0], [0, 0, 255]


class Painted(Scene):
    def __init__(self, color, log=None):
        super().__init__(name=str(color))
        self.add(Rectangle((1000, 1000), color=color))
        self.log, self.time = [] if log is None else log, 0
        self.schedule(lambda dt: setattr(self, "time", self.time + dt))

    def on_enter(self):
        self.log.append(("enter", self))

    def on_exit(self):
        self.log.append(("exit", self))


def row(director, dt=0.0):
    director.step(dt)
    return director.screenshot()[32, :, :3].tolist()


def test_push_pop_and_replace_run_one_scene_and_call_its_hooks(director):
    log = []
    game, menu = Painted(RED, log), Painted(BLUE, log)
    director.scene = game
    director.step(1)
    director.push_scene(menu)
    assert row(director, 2)[0] == BLUE
    assert director.pop_scene() is menu
    assert row(director, 4)[0] == RED
    assert (game.time, menu.time) == (5, 2)
    assert log == [("enter", game), ("exit", game), ("enter", menu), ("exit", menu), ("enter", game)]
    with pytest.raises(IndexError, match="no scene beneath"):
        director.pop_scene()
    with pytest.raises(ValueError, match="already on the stack"):
        director.push_scene(game)


def test_a_scene_that_skips_its_constructor_is_refused_and_the_present_one_goes_on(director):
    class Hasty(Scene):
        def __init__(self):
            pass

    before = director.scene
    with pytest.raises(TypeError, match=r"Hasty.__init__ must call super"):
        director.push_scene(Hasty())
    director.step()
    assert director.scene is before


@pytest.mark.parametrize(("name", "value"), [("zoom", "2"), ("bounds", 5), ("bounds", ("a", 0, 1, 1))])
def test_a_camera_setting_of_the_wrong_type_is_named(name, value):
    with pytest.raises(TypeError, match=f"{name} takes"):
        setattr(Scene().camera, name, value)


def test_a_fade_passes_through_its_colour_even_while_time_is_stopped(director):
    director.scene, director.time_scale = Painted(RED), 0
    director.replace_scene(Painted(BLUE), Fade(1, color=(0, 255, 0)))
    seen = [row(director, 0.25)[0] for _ in range(4)]
    assert np.allclose(seen, [[128, 128, 0], [0, 255, 0], [0, 128, 128], BLUE], atol=1)


def test_a_slide_keeps_each_scene_to_its_part_and_freezes_the_old_one(director):
    old = director.scene = Painted(RED)
    director.replace_scene(Painted(BLUE), Slide(1, "left"))
    assert row(director, 0.5) == [RED] * 32 + [BLUE] * 32
    assert (old.time, director.scene.time) == (0, 0.5)
    assert row(director, 0.5) == [BLUE] * 64
    left = weakref.ref(old)
    del old
    gc.collect()
    assert left() is None


def test_a_change_of_scene_during_a_transition(director):
    director.scene = Painted(RED)
    director.push_scene(Painted(BLUE), Slide(1, "up"))
    director.step(0.3)
    director.pop_scene(Slide(1, "right"))
    assert row(director, 0.5) == [RED] * 32 + [BLUE] * 32
    assert row(director, 0.5) == [RED] * 64


def test_the_camera_follows_in_the_same_frame_and_smoothing_ignores_the_frame_rate(director):
    camera, hero = director.scene.camera, director.scene.add(Node(position=(100, 0))).add(Node())
    hero.schedule(lambda dt: setattr(hero, "y", 50))
    camera.follow(hero, offset=(1, 0))
    director.step(0.1)
    assert camera.position == (101, 50)
    for steps in (1, 10):
        camera.position = 0, 50
        camera.follow(hero, smoothing=0.5)
        for _ in range(steps):
            director.step(0.5 / steps)
        assert camera.x == pytest.approx(100 * (1 - 1 / math.e))


def test_bounds_hold_the_view_inside_at_any_zoom_and_rotation(director):
    camera = director.scene.camera
    camera.bounds = 0, 0, 200, 100
    for camera.zoom, camera.rotation, camera.position in itertools.product((1, 3), (0, 30), ((-99, -99), (999, 999))):
        left, bottom, width, height = camera.visible_rect
        assert min(left, 200 - left - width) == pytest.approx(0, abs=1e-9)
        assert min(bottom, 100 - bottom - height) == pytest.approx(0, abs=1e-9)
    camera.zoom = 0.1
    assert camera.position == (100, 50)


def test_a_shake_stays_within_its_strength_and_ends_exactly(director):
    camera = director.scene.camera
    camera.shake(5, 0.5)
    jolts = [(director.step(0.02), camera.world_to_screen((0, 0)))[1] for _ in range(26)]
    assert 1 < np.abs(jolts).max() <= 5
    assert jolts[-1] == (0, 0) and camera.position == (32, 32)


def test_parallax_layers_scroll_by_their_factors(director):
    for factor, color in (0, RED), (0.5, BLUE), (1, [0, 255, 0]):
        director.scene.add(Parallax(factor)).add(Rectangle((1, 64), position=(40, 0), anchor=(0, 0), color=color))
    director.scene.camera.x += 20
    line = row(director)
    assert (line.index(RED), line.index(BLUE), line.index([0, 255, 0])) == (40, 30, 20)


def test_nested_parallax_multiplies_and_a_target_has_no_camera(director):
    inner = director.scene.add(Parallax(0.5)).add(Parallax(0.5))
    inner.add(Rectangle((1, 64), position=(40, 0), anchor=(0, 0), color=RED))
    in_target = director.scene.add(RenderTexture((8, 8))).add(Parallax(0.5))
    director.scene.camera.x += 20
    assert row(director).index(RED) == 35
    assert in_target.position == (0, 0)


def test_pan_and_zoom_keep_the_point_under_the_pointer_unless_a_node_takes_the_event(director):
    camera, inject = director.scene.camera, director.input.inject
    camera.rotation = 30
    held = camera.screen_to_world((10, 10))

    def drag_and_turn(start):
        inject("mouse_down", position=start)
        inject("mouse_move", position=(40, 20))
        inject("mouse_up")
        inject("wheel", delta=(0, 3))
        director.step()

    drag_and_turn((10, 10))
    assert camera.position == (32, 32)
    camera.pan_and_zoom()
    drag_and_turn((10, 10))
    assert camera.zoom > 1.2 and camera.world_to_screen(held) == pytest.approx((40, 20))
    director.scene.overlay.add(Rectangle((10, 10))).on("click", print)
    drag_and_turn((2, 2))
    assert camera.world_to_screen(held) == pytest.approx((40, 20))


def test_time_scale_and_a_fixed_step(open_director):
    director, seen = open_director(fixed_dt=0.25), []
    director.scene.schedule(seen.append)
    director.step()
    director.time_scale = 0.5
    assert director.step() == 0.125
    assert seen == [0.25, 0.125]


def test_an_asyncio_loop_drives_the_steps_and_other_tasks_run_between(open_director):
    director, log = open_director(fps=200), []
    director.scene.schedule(lambda dt: log.append("step"))

    async def other():
        while log.count("step") < 4:
            log.append("other")
            await asyncio.sleep(0)
        director.stop()

    async def main():
        await director.step_async()
        await asyncio.gather(director.run_async(), other())

    asyncio.run(main())
    assert [name for name, _ in itertools.groupby(log)] == ["step", "other"] * 3 + ["step"]


def test_a_callbacks_exception_leaves_run_with_its_traceback_and_closes_the_renderer(director):
    def explode(dt):
        raise KeyError("mine")

    director.scene.schedule(explode)
    with pytest.raises(KeyError, match="mine") as raised:
        director.run()
    assert traceback.extract_tb(raised.tb)[-1].name == "explode"
    assert not director.running


class SimulatedDisplay:
    """Time, and a renderer whose frames appear at the first free refresh after they are ready."""

    def __init__(self, hertz, reported):
        self.refresh_rate, self._hertz, self.now = reported, hertz, 0.0
        self.shown_at = []  # for each frame, the number of its refresh
        self._chance = np.random.default_rng(0)

    def sleep_until(self, deadline):
        self.now = max(self.now, deadline + self._chance.uniform(0, 3e-4))

    def wait_for_present(self, deadline, period):
        self.sleep_until(min(deadline, self.shown_at[-1] / self._hertz))

    def run_frame(self):
        self.now += self._chance.uniform(0.002, 0.005)
        self.shown_at.append(math.ceil(self.now * self._hertz))


@pytest.mark.parametrize(
    ("hertz", "reported", "gaps"), [(59.94, 59, {1}), (60.05, 60, {1}), (144, 144, {2, 3}), (59.94, 0, {0, 1, 2})]
)
def test_sixty_hertz_logic_drops_and_doubles_no_frame_on_a_display_of_known_rate(monkeypatch, hertz, reported, gaps):
    display, pace = SimulatedDisplay(hertz, reported), clock.Clock(60, 0.1, None)
    monkeypatch.setattr(clock, "time", SimpleNamespace(perf_counter=lambda: display.now))
    dts = [(pace.tick(display), display.run_frame())[0] for _ in range(4000)]
    assert set(np.diff(display.shown_at[100:])) == gaps
    assert np.allclose(dts, 1 / 60, rtol=0.021)


class QueueingDisplay(SimulatedDisplay):
    """Its driver reports each frame as soon as it has queued it, and shows one at each refresh."""

    def wait_for_present(self, deadline, period):
        pass

    def run_frame(self):
        super().run_frame()
        self.shown_at[-1] = max([self.shown_at[-1], *(before + 1 for before in self.shown_at[-2:-1])])
        return self.shown_at[-1] / self._hertz - self.now


@pytest.mark.parametrize("hertz", [59.94, 60])
def test_logic_fills_no_queue_of_a_driver_that_never_waits(monkeypatch, hertz):
    display, pace = QueueingDisplay(hertz, 60), clock.Clock(60, 0.1, None)
    monkeypatch.setattr(clock, "time", SimpleNamespace(perf_counter=lambda: display.now))
    delays = [(pace.tick(display), display.run_frame())[1] for _ in range(4000)]
    assert max(delays[100:]) < 1 / hertz + 0.004
    assert display.now == pytest.approx(4000 / 60, rel=0.002)


def test_a_new_camera_opens_on_what_it_follows_and_stands_still_while_its_scene_is_paused(director):
    scene, camera = director.scene, director.scene.camera
    hero = scene.add(Node(position=(900, 0)))
    camera.follow(hero, smoothing=0.5)
    director.step(0.01)
    assert camera.position == (900, 0)
    hero.x, scene.paused = 1000, True
    director.step(0.5)
    assert camera.position == (900, 0)
    scene.paused = False
    director.step(0.5)
    assert camera.x == pytest.approx(1000 - 100 / math.e)


@pytest.mark.parametrize(
    ("pans", "stops", "clicks"), [(True, [12], 1), (True, [30], 0), (True, [30, 10], 0), (False, [30], 1)]
)
def test_a_press_that_pans_the_camera_is_not_a_click(director, pans, stops, clicks):
    heard = []
    director.scene.on("click", heard.append)
    director.scene.camera.pan_and_zoom(pans)
    director.input.inject("mouse_down", position=(10, 10))
    for x in stops:
        director.input.inject("mouse_move", position=(x, 10))
    director.input.inject("mouse_up", position=(stops[-1], 10))
    director.step()
    assert len(heard) == clicks
    assert director.scene.camera.x == 32 - pans * (stops[-1] - 10)


def test_hooks_keep_their_order_when_one_changes_the_scene_or_raises(director):
    log = []
    first, second, third = (Painted(RED, log) for _ in range(3))
    director.scene = first
    first.on("exit", lambda event: director.push_scene(third))
    second.on("exit", lambda event: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        director.scene = second
    director.step()
    assert log[1:] == [("exit", first), ("enter", second), ("exit", second), ("enter", third)]
