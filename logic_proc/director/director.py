"""Director: the game loop, and the scenes that it runs."""

import contextlib
import os
import time
from collections import deque
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from logic_proc import stage
from logic_proc.animation import scheduler
from logic_proc.animation.running import running
from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.base.geometry import Point
from logic_proc.connection.sender import Sender
from logic_proc.connection.stream import WindowClosedError
from logic_proc.director.clock import Clock, clock_setting
from logic_proc.director.renderer_owner import RendererOwner
from logic_proc.director.run_options import USUAL_FPS, imposed
from logic_proc.director.scene_stack import SceneStack
from logic_proc.director.transitions import Transition
from logic_proc.director.window import FitPolicy, Picture
from logic_proc.input.dispatch import Dispatcher
from logic_proc.input.state import Input
from logic_proc.nodes.scene import Scene
from logic_proc.store import changes
from shm.assets import image_files
from shm.protocol.errors import RendererError
from shm.transport import ring

# Timers of an event loop fire up to this late, so the last of a wait is left to `step`.
_ASYNCIO_LATENESS = 0.0015


class Director(RendererOwner):
    """Starts the render process, or with `connect` joins one, and sends it the scene's changes each step.

    One is open at a time. Use it in a `with` block, or call `close`.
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
        if stage.director is not None and stage.director._owner == os.getpid():
            raise RendererError("a Director is already open; close it before opening another")
        self._size = arguments.pixel_size(size, "size")
        image_files.check_size(*self._size, "size")
        if not ring.MIN_SIZE <= ring_size <= ring.MAX_SIZE:
            raise ValueError(f"ring_size must be from {ring.MIN_SIZE:,} to {ring.MAX_SIZE:,}, not {ring_size}")
        self._clock, self._fps = Clock(fps, max_dt, fixed_dt), min(float(fps or USUAL_FPS), 1000.0)
        if imposed.film is not None:  # as fast as it can be drawn, with the time that the video will show
            self._clock.film_dt = 1 / self._fps
            skip_frames = vsync = False
        self.title, self.background, self.icon, self.cursor = title, background, icon, cursor
        self.fit, self.fullscreen, self.pixel_snap = fit, fullscreen, pixel_snap
        window = self._size if window_size is None else arguments.pixel_size(window_size, "window_size")
        image_files.check_size(*window, "window_size")
        self._set(window_size=window, resizable=bool(resizable))
        self._time_scale = 1.0
        self._calls: deque[Callable[[], object]] = deque()
        self._stepping = False
        settings = {
            "size": self._size,
            "ring_size": int(ring_size) & ~15,
            "vsync": bool(vsync),
            "skip_frames": bool(skip_frames),
            "culling": bool(culling),
            "batching": bool(batching),
            "reorder": bool(reorder),
            "interpolate": bool(interpolate),
            "window": self._window,
        }
        name = connect or os.environ.get("TANDEM2D_CONNECT") or None
        recorder = None
        if (trace := imposed.next_trace() or trace) is not None:
            from logic_proc.connection.traces.recorder import Recorder

            recorder = Recorder(trace, settings | {"fps": self._fps, "window_size": window}, lambda: self._size)
        self._open(settings, headless or imposed.headless, name, recorder)
        stage.director, stage.interpolates = self, bool(interpolate)
        self._scenes, self._input = SceneStack(self._size), Input()
        self._dispatcher = Dispatcher(self._input, lambda: self._scenes.top)

    @property
    def size(self) -> tuple[int, int]:
        """The screen, in logical pixels."""
        return self._size

    @property
    def scene(self) -> Scene:
        return self._scenes.top

    @scene.setter
    def scene(self, scene: Scene) -> None:
        self.replace_scene(scene)

    def replace_scene(self, scene: Scene, transition: Transition | None = None) -> None:
        self._scenes.replace(scene, transition)

    def push_scene(self, scene: Scene, transition: Transition | None = None) -> None:
        """Run `scene`. The present one stops and waits for `pop_scene`."""
        self._scenes.push(scene, transition)

    def pop_scene(self, transition: Transition | None = None) -> Scene:
        """Return to the scene beneath. Returns the one that was left."""
        return self._scenes.pop(transition)

    @property
    def input(self) -> Input:
        return self._input

    fps: float | None = clock_setting("fps", "Steps are held to this rate. None is uncapped.")
    max_dt: float = clock_setting("max_dt", "The most that a measured `dt` can be.")
    fixed_dt: float | None = clock_setting("fixed_dt", "Every `dt`, in place of a measured one.")

    @property
    def time_scale(self) -> float:
        """Multiplies every `dt`; 0 stops time. Input and scene transitions go on as usual."""
        return self._time_scale

    @time_scale.setter
    def time_scale(self, value: float) -> None:
        self._time_scale = arguments.length(value, "time_scale")

    @property
    def running(self) -> bool:
        """False once the window is closed, or `stop` or `close` has been called."""
        return self._running

    def call_soon(self, fn: Callable[[], object]) -> None:
        """Have the next step call `fn()`. This is the one call that other threads may make."""
        arguments.function(fn, "call_soon")
        self._calls.append(fn)

    def run(self) -> None:
        """Step until the window closes or `stop` is called. An exception closes the renderer on its way out."""
        with self._looping():
            while self._running:
                self.step()

    async def run_async(self) -> None:
        """As `run`, in an asyncio task."""
        with self._looping():
            while self._running:
                await self._sleep_async()
                if self._running:
                    self.step()

    async def step_async(self, dt: float | None = None) -> float:
        """As `step`, but other tasks run while it waits for the frame to be due."""
        await self._sleep_async()
        return self.step(dt)

    async def _sleep_async(self) -> None:
        import asyncio

        await asyncio.sleep(self._clock.seconds_until_due - _ASYNCIO_LATENESS)

    @contextlib.contextmanager
    def _looping(self) -> Iterator[None]:
        self._running = self._why_closed is None
        try:
            yield
        except BaseException:
            self.close()
            raise

    def stop(self) -> None:
        """End `run` after this step, and leave the renderer open."""
        self._running = False

    def step(self, dt: float | None = None) -> float:
        """Run one logic frame and send it. Sleeps only to hold `fps`. Returns the `dt` that it used."""
        if dt is not None:
            arguments.length(dt, "dt")
        if self._stepping:
            raise RuntimeError("step() was called from inside a step")
        if imposed.frames is not None and imposed.steps_taken >= imposed.frames:
            raise SystemExit  # a loop that does not look at `running`
        with contextlib.suppress(WindowClosedError):
            return self._step(dt)
        return 0.0

    def _step(self, dt: float | None) -> float:
        start = time.perf_counter()
        measured = self._talk(self._clock.tick)
        self._talk(Sender.wait_for_turn)
        dt = measured if dt is None else dt
        scaled = dt * self._time_scale
        waited = time.perf_counter()
        self._stepping = True
        try:
            self._update(dt, scaled)
        finally:
            self._stepping = False
        if self._why_closed is None:
            self._send_frame(dt, start, waited)
        return scaled

    def _update(self, dt: float, scaled: float) -> None:
        self._input._begin_step(self._stream.take_events())
        for event in self._input.events:
            if event.type == "resize":
                self._size, stage.pixel_ratio = event.size, event.value
                self._scenes.fit(event.size)
        self._scenes.call_hooks()
        self._scenes.advance(dt)
        running.set_root(self._scenes.root._slot)  # handlers, too, are for running nodes
        self._dispatcher.dispatch()
        if self._dispatcher.close_accepted:
            self._close("its window was closed", ends_renderer=True)
            return
        for _ in range(len(self._calls)):
            self._calls.popleft()()
        scheduler.tick(self._scenes.root._slot, scaled)
        self.scene.camera._update(0.0 if self.scene.paused else scaled)

    def _send_frame(self, dt: float, start: float, waited: float) -> None:
        updated = time.perf_counter()
        self._scenes.root._configure(background=arguments.premultiplied(self._background))
        settings = {"window": self._window, "steering": self.scene.camera._steering()}
        interval = self._clock.interval if imposed.film is None else 1 / self._fps
        self._stream.collect(self._scenes.root._slot, settings, dt, interval)
        collected = time.perf_counter()
        if imposed.film is None:
            self._talk(Sender.send)
        else:
            self._film(imposed.film)
        self._logic_ms = {
            "wait": (waited - start) * 1e3,
            "update": (updated - waited) * 1e3,
            "collect": (collected - updated) * 1e3,
            "send": (time.perf_counter() - collected) * 1e3,
        }
        imposed.steps_taken += 1
        if imposed.steps_taken == imposed.frames:
            self._running = False
            self.sync()

    def _film(self, film: Callable[[NDArray[np.uint8], float], None]) -> None:
        def capture(sender: Sender) -> None:
            sender.sync()
            changes.leave_ring()
            film(sender.capture(0), self._fps)

        self._talk(capture)  # which raises the frame's faults only once it is filmed
