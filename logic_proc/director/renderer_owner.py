"""The Director's connection to its renderer: opening it, screenshots and statistics, and closing it."""

import atexit
import contextlib
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from logic_proc.connection.sender import Sender
from logic_proc.connection.stats import Stats
from logic_proc.connection.stream import Stream
from logic_proc.director.run_options import imposed, save_picture
from logic_proc.director.window import WindowSettings
from logic_proc.resources.texture import Texture
from logic_proc.store import changes
from logic_proc.store.interfaces import ResourceInterface
from logic_proc.store.process import process, registry
from shm.protocol.errors import RendererError

if TYPE_CHECKING:
    from logic_proc.connection.traces.recorder import Recorder

Result = TypeVar("Result")


class RendererOwner(WindowSettings):
    t2d_pid: int  # a forked child inherits this object, but not the renderer

    def _t2d_open(
        self, settings: dict[str, Any], headless: bool, name: str | None, recorder: "Recorder | None"
    ) -> None:
        if process.has_had_director:
            Texture.purge_unused()  # or the last Director's scene and files would be sent to this one
        process.has_had_director = True
        self.t2d_pid, self._t2d_running = os.getpid(), True
        self._t2d_why_closed: str | None = None
        self._t2d_logic_ms: dict[str, float] = {}
        self._t2d_stream = Stream(settings, headless, name, recorder)
        atexit.register(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def render_pid(self) -> int:
        return self._t2d_stream.remote.pid

    @property
    def stats(self) -> Stats:
        """A snapshot. The renderer's figures are as last heard; after `sync` they are the last step's."""
        return self._t2d_stream.stats(self._t2d_logic_ms)

    def sync(self) -> None:
        """Wait until the last stepped frame is drawn, with all its textures."""
        self.t2d_talk(Sender.sync)

    def screenshot(self) -> NDArray[np.uint8]:
        """The last stepped frame at `size`: (height, width, 4), top row first, straight alpha."""
        return self.t2d_capture(None)

    def _repr_png_(self) -> bytes | None:
        """A notebook shows the last stepped frame."""
        if self._t2d_why_closed is not None or not self._t2d_stream.frame_collected:
            return None
        from PIL import Image as Pillow

        return Pillow.fromarray(self.screenshot())._repr_png_()

    def t2d_capture(self, target: ResourceInterface | None) -> NDArray[np.uint8]:
        self.t2d_talk(Sender.flush)
        if not self._t2d_stream.frame_collected or (target and not registry.is_defined(target)):
            raise RuntimeError("nothing has been drawn there yet: call step() first")
        changes.leave_ring()
        return self.t2d_talk(lambda sender: sender.capture(target.t2d_id if target else 0))

    def t2d_talk(self, action: Callable[[Sender], Result]) -> Result:
        """Around all use of the link: losing the renderer closes this Director, and its reports are raised."""
        if self._t2d_why_closed is not None:
            raise RendererError(f"the Director is closed: {self._t2d_why_closed}")
        try:
            result = self._t2d_stream.talk(action)
        except RendererError as error:
            self._t2d_release(str(error))
            raise
        if self._t2d_stream.remote.errors:
            raise self._t2d_stream.remote.errors.popleft()
        return result

    def close(self) -> None:
        """End the render process, or leave a listening one. Safe to call twice."""
        self._t2d_close("close() was called")

    def _t2d_close(self, why: str, ends_renderer: bool = False) -> None:
        if self._t2d_why_closed is None and self.t2d_pid == os.getpid():
            try:
                if imposed.screenshot and self._t2d_stream.frame_collected:
                    save_picture(self.screenshot(), imposed.screenshot)
                if ends_renderer:  # even one that listens
                    with contextlib.suppress(RendererError):
                        self._t2d_stream.remote.send("quit")
            finally:
                self._t2d_release(why)

    def _t2d_release(self, why: str) -> None:
        if self._t2d_why_closed is None:
            self._t2d_why_closed, self._t2d_running = why, False
            process.director = None
            atexit.unregister(self.close)
            self._t2d_stream.close()
