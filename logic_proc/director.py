"""Director: the game loop, and the owner of the render process."""

import atexit
import contextlib
import gc
import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Self

import numpy as np
from numpy.typing import NDArray

from logic_proc import arguments, scheduler, stage
from logic_proc.arguments import Color
from logic_proc.clock import Clock
from logic_proc.geometry import Point
from logic_proc.nodes.groups import Layer
from logic_proc.nodes.scene import Scene
from logic_proc.run_options import imposed
from logic_proc.sending.remote import RemoteRenderer
from logic_proc.sending.resources import registry
from logic_proc.sending.sender import Sender
from logic_proc.stats import Stats
from logic_proc.texture import Image
from shm import image_files, ring
from shm.errors import RendererError


class Director:
    """Starts the render process, or with `connect` joins one, and sends it the scene's changes each step.

    One is open at a time. Use it in a `with` block, or call `close`.
    """

    _any_before = False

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
        max_dt: float = 0.1,
        fixed_dt: float | None = None,
        ring_size: int = 32 << 20,
        connect: str | None = None,
    ) -> None:
        if stage.director is not None:
            raise RendererError("a Director is already open; close it before opening another")
        self._size = arguments.pixel_size(size, "size")
        image_files.check_size(*self._size, "size")
        if not ring.MIN_SIZE <= ring_size <= ring.MAX_SIZE:
            raise ValueError(f"ring_size must be from {ring.MIN_SIZE:,} to {ring.MAX_SIZE:,}, not {ring_size}")
        self._clock = Clock(fps, max_dt, fixed_dt)
        self._title, self._background = str(title), tuple(arguments.color_bytes(background))
        self._calls: deque[Callable[[], object]] = deque()
        self._logic_ms: dict[str, float] = {}
        self._running, self._stepping = True, False
        self._why_closed: str | None = None
        self._owner = os.getpid()
        if Director._any_before:
            gc.collect()  # or the last Director's scene, which is all cycles, would be sent to this one
        Director._any_before = True
        settings = {
            "size": self._size,
            "ring_size": int(ring_size) & ~15,
            "vsync": bool(vsync),
            "skip_frames": bool(skip_frames),
            "culling": bool(culling),
            "batching": bool(batching),
            "reorder": bool(reorder),
            "window": self._window_settings(),
        }
        name = connect or os.environ.get("TANDEM2D_CONNECT") or None
        self._remote = RemoteRenderer(settings, headless or imposed.headless, name)
        self._sender = Sender(self._remote, skip_frames)
        stage.director = self
        atexit.register(self.close)
        self._root = Layer()
        self._scene = Scene()
        self._root.add(self._scene._screen)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def size(self) -> tuple[int, int]:
        """The screen, in logical pixels."""
        return self._size

    @property
    def scene(self) -> Scene:
        return self._scene

    @scene.setter
    def scene(self, scene: Scene) -> None:
        if not isinstance(scene, Scene):
            raise TypeError(f"scene takes a Scene, not {scene!r}")
        self._scene._screen.detach()
        self._scene = scene
        self._root.add(scene._screen)
        scene.camera._fit(self._size)

    @property
    def title(self) -> str:
        return self._title

    @title.setter
    def title(self, value: str) -> None:
        self._title = str(value)

    @property
    def background(self) -> tuple[int, ...]:
        return self._background

    @background.setter
    def background(self, value: Color) -> None:
        self._background = tuple(arguments.color_bytes(value))

    def _window_settings(self) -> dict[str, object]:
        return {
            "title": self._title,
            "fit": "letterbox",
            "fullscreen": False,
            "cursor": "arrow",
            "icon": b"",
            "snap": False,
        }

    @property
    def running(self) -> bool:
        """False once the window is closed, or `stop` or `close` has been called."""
        return self._running

    @property
    def render_pid(self) -> int:
        return self._remote.pid

    @property
    def stats(self) -> Stats:
        """A snapshot. The renderer's figures are as last heard; after `sync` they are the last step's."""
        sender = self._sender
        return Stats(
            frames_sent=sender.frame_sent,
            bytes_sent=sender.bytes_sent,
            ring_use=sender.bytes_sent / self._remote.ring.size,
            logic_ms=self._logic_ms,
            **self._remote.stats,
        )

    def call_soon(self, function: Callable[[], object]) -> None:
        """Have the next step call `function()`. This is the one call that other threads may make."""
        if not callable(function):
            raise TypeError(f"call_soon takes a function, not {function!r}")
        self._calls.append(function)

    def run(self) -> None:
        """Step until the window closes or `stop` is called. An exception closes the renderer on its way out."""
        self._running = self._why_closed is None
        try:
            while self._running:
                self.step()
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
        if imposed.frames is not None and self._sender.frame_collected >= imposed.frames:
            raise SystemExit  # a loop that does not look at `running`
        start = time.perf_counter()
        with self._talking():
            measured = self._clock.tick(self._sender.sleep_until)
            self._sender.wait_for_turn()
        dt = measured if dt is None else dt
        waited = time.perf_counter()
        self._stepping = True
        try:
            self._update(dt)
        finally:
            self._stepping = False
        if self._why_closed is None:
            self._send_frame(start, waited)
        return dt

    def _update(self, dt: float) -> None:
        while self._remote.events:
            if self._remote.events.popleft()[0] == "close":
                self._remote.send("quit")
                self._close("its window was closed")
                return
        for _ in range(len(self._calls)):
            self._calls.popleft()()
        scheduler.tick(self._root._slot, dt)

    def _send_frame(self, start: float, waited: float) -> None:
        updated = time.perf_counter()
        self._root._configure(background=arguments.premultiplied(self._background))
        self._sender.collect(self._root._slot, self._window_settings())
        collected = time.perf_counter()
        with self._talking():
            self._sender.send()
        self._logic_ms = {
            "wait": (waited - start) * 1e3,
            "update": (updated - waited) * 1e3,
            "collect": (collected - updated) * 1e3,
            "send": (time.perf_counter() - collected) * 1e3,
        }
        if self._sender.frame_collected == imposed.frames:
            self._running = False
            self.sync()

    def sync(self) -> None:
        """Wait until the last stepped frame is drawn, with all its textures."""
        with self._talking():
            self._sender.sync()

    def screenshot(self) -> NDArray[np.uint8]:
        """The last stepped frame at `size`: (height, width, 4), top row first, straight alpha."""
        return self._capture(None)

    def _capture(self, target: Image | None) -> NDArray[np.uint8]:
        self.sync()
        if not (registry.is_defined(target) if target else self._sender.frame_sent):
            raise RuntimeError("nothing has been drawn there yet: call step() first")
        with self._talking():
            return self._remote.capture(target._id if target else 0)

    @contextlib.contextmanager
    def _talking(self) -> Iterator[None]:
        """Around all use of the link: a dead renderer closes this Director, and its reports are raised."""
        if self._why_closed is not None:
            raise RendererError(f"the Director is closed: {self._why_closed}")
        try:
            yield
        except RendererError as error:
            self._release(str(error))
            raise
        if self._remote.errors:
            raise self._remote.errors.popleft()

    def close(self) -> None:
        """End the render process, or leave a listening one. Safe to call twice."""
        self._close("close() was called")

    def _close(self, why: str) -> None:
        if self._why_closed is None and self._owner == os.getpid():
            try:
                if imposed.screenshot and self._sender.frame_collected:
                    from PIL import Image as Pillow

                    picture = Pillow.fromarray(self.screenshot())
                    picture.convert("RGB" if len(self._background) == 3 else "RGBA").save(imposed.screenshot)
            finally:
                self._release(why)

    def _release(self, why: str) -> None:
        if self._why_closed is None:
            self._why_closed, self._running = why, False
            stage.director = None
            atexit.unregister(self.close)
            self._remote.close()
