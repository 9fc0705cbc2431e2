"""Director: the game loop, and the scenes that it runs."""

import contextlib
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from logic_proc.animation import scheduler
from logic_proc.animation.running import RunningNodes
from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.base.geometry import Point
from logic_proc.base.interrupts import LibraryUninterrupted, call_interruptibly
from logic_proc.connection.sender import Sender
from logic_proc.connection.stream import WindowClosedError
from logic_proc.director.clock import Clock
from logic_proc.director.lifetime import close_lost, uses_link
from logic_proc.director.moving_targets import fetch_paint
from logic_proc.director.renderer_owner import RendererOwner
from logic_proc.director.run_options import USUAL_FPS, imposed
from logic_proc.director.scene_stack import SceneStack
from logic_proc.director.transitions import Transition
from logic_proc.director.window import FitPolicy, Picture
from logic_proc.input.dispatch import Dispatcher
from logic_proc.input.state import Input
from logic_proc.nodes.scene import Scene
from logic_proc.nodes.sweeper import sweeper
from logic_proc.nodes.view import update_cameras
from logic_proc.store import changes
from logic_proc.store.interfaces import DirectorState
from logic_proc.store.process import process
from shm.assets import image_files
from shm.transport import ring

if TYPE_CHECKING:
    from logic_proc.director.notebook.live_view import LiveView
    from logic_proc.director.notebook.widget import Widget

# Timers of an event loop fire up to this late, so the last of a wait is left to `step`.
_ASYNCIO_LATENESS = 0.0015

_stepping: list[DirectorState] = []  # innermost last


def _clock_setting(name: str, doc: str) -> Any:
    def clock_of(director: "Director") -> Clock:
        return director._t2d_clock  # noqa: SLF001

    return property(
        lambda self: getattr(clock_of(self), name), lambda self, new: clock_of(self).set(name, new), doc=doc
    )


class Director(RendererOwner):
    """Starts the render process, or with `connect` joins one, and sends it the scene's changes each step.

    Any number can be open. Use it in a `with` block, or call `close`; one that nothing refers to closes itself.
    """

    def __init__(
        self,
        size: Point = (1280, 720),
        *,
        title: str = "tandem2d",
        background: Color = (0, 0, 0),
        fps: float | None = 60,
        vsync: bool = True,
        headless: bool = False,
        backend: Literal["auto", "gl", "cpu"] = "auto",
        skip_frames: bool = True,
        culling: bool = True,
        batching: bool = True,
        reorder: bool = True,
        interpolate: bool = False,
        max_dt: float = 0.1,
        fixed_dt: float | None = None,
        ring_size: int = 32 << 20,
        connect: str | None = None,
        trace: str | os.PathLike[str] | None = None,
        window_size: Point | None = None,
        fit: FitPolicy = "letterbox",
        resizable: bool = True,
        fullscreen: bool = False,
        pixel_snap: bool = False,
        icon: Picture | None = None,
        cursor: str = "arrow",
    ) -> None:
        self._t2d_size = arguments.pixel_size(size, "size")
        image_files.check_size(*self._t2d_size, "size")
        if not ring.MIN_SIZE <= ring_size <= ring.MAX_SIZE:
            raise ValueError(f"ring_size must be from {ring.MIN_SIZE:,} to {ring.MAX_SIZE:,}, not {ring_size}")
        self._t2d_clock, self._t2d_fps = Clock(fps, max_dt, fixed_dt), min(float(fps or USUAL_FPS), 1000.0)
        if imposed.film is not None:  # as fast as it can be drawn, with the time that the video will show
            self._t2d_clock.film_dt = 1 / self._t2d_fps
            skip_frames = vsync = False
        self.title, self.background, self.icon, self.cursor = title, background, icon, cursor
        self.fit, self.fullscreen, self.pixel_snap = fit, fullscreen, pixel_snap
        window = self._t2d_size if window_size is None else arguments.pixel_size(window_size, "window_size")
        image_files.check_size(*window, "window_size")
        self._t2d_set(window_size=window, resizable=bool(resizable))
        self._t2d_time_scale = 1.0
        self._t2d_background_shown: object = None
        self._t2d_calls: deque[Callable[[], object]] = deque()
        self._t2d_live_view: LiveView | None = None
        settings = {
            "size": self._t2d_size,
            "ring_size": int(ring_size) & ~15,
            "backend": backend,
            "vsync": bool(vsync),
            "skip_frames": bool(skip_frames),
            "culling": bool(culling),
            "batching": bool(batching),
            "reorder": bool(reorder),
            "interpolate": bool(interpolate),
            "window": self._t2d_window,
        }
        self._t2d_scenes = scenes = SceneStack(self._t2d_size)
        self.t2d_state = state = scenes.state
        state.interpolates = bool(interpolate)
        self._t2d_input, self._t2d_running_nodes = Input(), RunningNodes(state.root)
        self._t2d_dispatcher = Dispatcher(self._t2d_input, lambda: scenes.top, self._t2d_running_nodes)
        name = connect or None
        recorder = None
        if (trace := imposed.next_trace() or trace) is not None:
            from logic_proc.connection.traces.recorder import Recorder

            recorder = Recorder(trace, settings | {"fps": self._t2d_fps, "window_size": window}, lambda: state.size)
        close_lost()
        self._t2d_open(settings, headless or imposed.headless, name, recorder)

    @property
    def size(self) -> tuple[int, int]:
        """The screen, in logical pixels."""
        return self._t2d_size

    @property
    def scene(self) -> Scene:
        return self._t2d_scenes.top

    @scene.setter
    def scene(self, scene: Scene) -> None:
        self.replace_scene(scene)

    def replace_scene(self, scene: Scene, transition: Transition | None = None) -> None:
        self._t2d_scenes.replace(scene, transition)

    def push_scene(self, scene: Scene, transition: Transition | None = None) -> None:
        """Run `scene`. The present one stops and waits for `pop_scene`."""
        self._t2d_scenes.push(scene, transition)

    def pop_scene(self, transition: Transition | None = None) -> Scene:
        """Return to the scene beneath. Returns the one that was left."""
        return self._t2d_scenes.pop(transition)

    @property
    def input(self) -> Input:
        return self._t2d_input

    fps: float | None = _clock_setting("fps", "Steps are held to this rate. None is uncapped.")
    max_dt: float = _clock_setting("max_dt", "The most that a measured `dt` can be.")
    fixed_dt: float | None = _clock_setting("fixed_dt", "Every `dt`, in place of a measured one.")

    @property
    def time_scale(self) -> float:
        """Multiplies every `dt`; 0 stops time. Input and scene transitions go on as usual."""
        return self._t2d_time_scale

    @time_scale.setter
    def time_scale(self, value: float) -> None:
        self._t2d_time_scale = arguments.length(value, "time_scale")

    @property
    def running(self) -> bool:
        """False once the window is closed, or `stop` or `close` has been called."""
        return self._t2d_running

    def call_soon(self, fn: Callable[[], object]) -> None:
        """Have the next step call `fn()`. This is the one call that other threads may make."""
        arguments.function(fn, "call_soon")
        self._t2d_calls.append(fn)

    def run(self) -> None:
        """Step until the window closes or `stop` is called. An exception closes the renderer on its way out."""
        with self._t2d_looping():
            while self._t2d_running:
                self.step()

    async def run_async(self) -> None:
        """As `run`, in an asyncio task."""
        with self._t2d_looping():
            while self._t2d_running:
                await self._t2d_sleep_async()
                if self._t2d_running:
                    self.step()

    async def step_async(self, dt: float | None = None) -> float:
        """As `step`, but other tasks run while it waits for the frame to be due."""
        await self._t2d_sleep_async()
        return self.step(dt)

    async def _t2d_sleep_async(self) -> None:
        import asyncio

        await asyncio.sleep(self.t2d_seconds_to_spare)

    @property
    def t2d_seconds_to_spare(self) -> float:
        return self._t2d_clock.seconds_until_due - _ASYNCIO_LATENESS

    def widget(self) -> "Widget":
        """A live view for a notebook, in place of any earlier one. While it is on a page, it steps this Director."""
        from logic_proc.director.notebook.live_view import LiveView

        self.t2d_talk(Sender.send)  # raises if it is closed
        if self._t2d_live_view is not None:
            self._t2d_live_view.widget.close()
        self._t2d_running, self._t2d_live_view = True, LiveView(self, bool(self._t2d_stream.frame_collected))
        return self._t2d_live_view.widget

    @contextlib.contextmanager
    def _t2d_looping(self) -> Iterator[None]:
        self._t2d_running = self._t2d_why_closed is None
        try:
            yield
        except BaseException:
            self.close()
            raise

    def stop(self) -> None:
        """End `run` after this step, and leave the renderer open."""
        self._t2d_running = False

    def step(self, dt: float | None = None) -> float:
        """Run one logic frame and send it. Sleeps only to hold `fps`. Returns the `dt` that it used."""
        check_step([self], dt)
        try:
            self.t2d_talk(self._t2d_await_turn)
            with LibraryUninterrupted():
                scaled = self._t2d_advance(dt)
                sweeper.step(self._t2d_running_nodes)
            if self._t2d_why_closed is None:
                self._t2d_send_alone()
                self._t2d_count_step()
        except WindowClosedError:
            return 0.0
        return scaled

    def _t2d_await_turn(self, sender: Sender) -> None:
        start = time.perf_counter()
        self._t2d_measured_dt = self._t2d_clock.tick(sender)
        sender.wait_for_turn()
        self._t2d_waited = time.perf_counter() - start

    @uses_link
    def _t2d_send_alone(self) -> None:
        start = time.perf_counter()
        self._t2d_finish_scene()
        self._t2d_stream.take_in_changes()
        self._t2d_collect()
        collected = time.perf_counter()
        self._t2d_send()
        self._t2d_seconds = self._t2d_waited, self._t2d_updated, collected - start, time.perf_counter() - collected

    def _t2d_advance(self, dt: float | None) -> float:
        """Run the game, once it is its turn. Returns the scaled `dt`."""
        start, state = time.perf_counter(), self.t2d_state
        self._t2d_dt = dt = self._t2d_measured_dt if dt is None else dt
        scaled = dt * self._t2d_time_scale
        _stepping.append(state)
        process.make_current(state)
        try:
            self._t2d_update(dt, scaled)
        finally:
            _stepping.pop()
            if _stepping:  # it was stepped by another's callback
                process.make_current(_stepping[-1])
        self._t2d_updated = time.perf_counter() - start
        return scaled

    def _t2d_update(self, dt: float, scaled: float) -> None:
        scenes, running = self._t2d_scenes, self._t2d_running_nodes
        self._t2d_input.t2d_begin_step(self._t2d_stream.take_events())
        for event in self._t2d_input.t2d_events:
            if event.type == "resize":
                self._t2d_size, self.t2d_state.pixel_ratio = event.size, event.value
                scenes.fit(event.size)
        scenes.call_hooks()
        scenes.advance(dt)
        self._t2d_dispatcher.dispatch(dt)
        if self._t2d_dispatcher.close_accepted:
            self._t2d_close("its window was closed", ends_renderer=True)
            return
        for _ in range(len(self._t2d_calls)) if self._t2d_calls else ():
            call_interruptibly(self._t2d_calls.popleft())
        scheduler.tick(running, scaled)
        scene = scenes.top
        scene.camera.t2d_update(0.0 if scene.paused else scaled)
        if process.views:
            update_cameras(running.has, scaled)
        scheduler.tick_late(running, scaled)
        self._t2d_dispatcher.finish_step()
        changes.present(self.t2d_state, running.has)

    def _t2d_finish_scene(self) -> None:
        if process.uncleared_targets:
            fetch_paint(self._t2d_stream)
        if self._t2d_background is not self._t2d_background_shown:
            self._t2d_scenes.root.t2d_configure(background=arguments.premultiplied(self._t2d_background))
            self._t2d_background_shown = self._t2d_background
        self._t2d_stream.settings = {"window": self._t2d_window, "steering": self._t2d_scenes.top.camera.t2d_steering()}
        if sys.platform == "win32":  # whose input methods keep the letter keys from a game
            self._t2d_input.t2d_ask_for_text(self._t2d_dispatcher.wants_text)
        if self._t2d_input.t2d_typing is not None:
            self._t2d_stream.settings["typing"] = self._t2d_input.t2d_typing

    def _t2d_collect(self) -> None:
        interval = self._t2d_clock.interval if imposed.film is None else 1 / self._t2d_fps
        self._t2d_stream.collect(self._t2d_dt, interval)

    def _t2d_send(self) -> None:
        if imposed.film is None:
            self.t2d_talk(Sender.send)
        else:
            self._t2d_film(imposed.film)

    def _t2d_count_step(self) -> None:
        if self._t2d_live_view is not None:
            self._t2d_live_view.after_step(self)
        imposed.steps_taken += 1
        if imposed.steps_taken == imposed.frames:
            self._t2d_running = False
            self.sync()

    def _t2d_film(self, film: Callable[[NDArray[np.uint8], float], None]) -> None:
        def capture(sender: Sender) -> None:
            sender.sync()
            changes.leave_ring()
            film(sender.capture(0), self._t2d_fps)

        self.t2d_talk(capture)  # which raises the frame's faults only once it is filmed


def check_step(directors: list[Director], dt: float | None) -> None:
    if dt is not None:
        arguments.length(dt, "dt")
    if _stepping and any(each.t2d_state in _stepping for each in directors):
        raise RuntimeError("step() was called from inside a step")
    if directors and imposed.frames is not None and imposed.steps_taken >= imposed.frames:
        raise SystemExit  # a loop that does not look at `running`
