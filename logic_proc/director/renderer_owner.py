"""The Director's connection to its renderer: opening it, screenshots and statistics, and closing it."""
# ruff: noqa: SLF001  # Directors that step or capture together use each other's parts

import contextlib
import os
import weakref
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from logic_proc.base import arguments
from logic_proc.connection.sender import Sender
from logic_proc.connection.stats import Stats
from logic_proc.connection.stream import Stream
from logic_proc.director.lifetime import Lifetime, close_lost, uses_link
from logic_proc.director.run_options import imposed, save_picture
from logic_proc.director.window import WindowSettings
from logic_proc.resources.texture import Texture
from logic_proc.store import changes
from logic_proc.store.interfaces import DirectorState, ResourceInterface
from logic_proc.store.process import process
from shm.assets import image_files
from shm.protocol.errors import RendererError

if TYPE_CHECKING:
    from logic_proc.connection.traces.recorder import Recorder

Result = TypeVar("Result")
Owner = TypeVar("Owner", bound="RendererOwner")

_STAGES = "wait", "update", "collect", "send"


class RendererOwner(WindowSettings):
    t2d_state: DirectorState

    @uses_link
    def _t2d_open(
        self, settings: dict[str, Any], headless: bool, name: str | None, recorder: "Recorder | None"
    ) -> None:
        self._t2d_pid, self._t2d_running = os.getpid(), True
        self._t2d_why_closed: str | None = None
        self._t2d_seconds: tuple[float, ...] = ()  # of its last step, by stage
        if process.has_had_director and not process.director_states:
            Texture.purge_unused()  # or the last Director's scene and files would be sent to this one
        process.has_had_director = True
        for other in process.directors if len(process.director_states) == 1 else ():
            if isinstance(other, RendererOwner):
                other._t2d_make_room()
        name = name or _usual_renderer(settings, headless)
        self._t2d_stream = Stream(self.t2d_state, settings, headless, name, recorder, not process.director_states)
        self._t2d_lifetime = Lifetime(self, self.t2d_state, self._t2d_stream)
        process.director_states[self.t2d_state] = weakref.ref(self)  # type: ignore[arg-type]
        if imposed.screenshot:
            imposed.kept.append(self)

    def _t2d_make_room(self) -> None:
        if self._t2d_stream.is_alone:
            try:
                self._t2d_stream.talk(Sender.flush)
            except RendererError as error:
                self._t2d_release(str(error))
            else:
                self._t2d_stream.make_room()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def t2d_is_closed(self) -> bool:
        return self._t2d_why_closed is not None

    @property
    def render_pid(self) -> int:
        return self._t2d_stream.remote.pid

    @property
    def stats(self) -> Stats:
        """A snapshot. The renderer's figures are as last heard; after `sync` they are the last step's."""
        return self._t2d_stream.stats(
            {name: 1e3 * each for name, each in zip(_STAGES, self._t2d_seconds, strict=False)}
        )

    def sync(self) -> None:
        """Wait until the last stepped frame is drawn, with all its textures."""
        self.t2d_talk(Sender.sync)

    def screenshot(self, scale: float = 1) -> NDArray[np.uint8]:
        """The last stepped frame, drawn at `scale` times `size`: (height, width, 4), top row first, straight alpha."""
        if scale == 1:
            return self.t2d_capture(None)
        if not arguments.length(scale, "scale"):
            raise ValueError("scale must be above zero")
        width, height = (max(1, round(side * scale)) for side in self.t2d_state.size)
        image_files.check_size(width, height, "the screenshot")
        self._t2d_prepare_capture()

        def capture(sender: Sender) -> NDArray[np.uint8]:
            sender.flush()
            changes.leave_ring()
            from logic_proc.director.lettering import lettering_for  # on first use: text is slow to import

            return self._t2d_stream.remote.capture_scaled((width, height), lettering_for(self.t2d_state, float(scale)))

        return self.t2d_talk(capture)

    def _repr_png_(self) -> bytes | None:
        """A notebook shows the last stepped frame."""
        if self._t2d_why_closed is not None or not self._t2d_stream.frame_collected:
            return None
        from PIL import Image as Pillow

        return Pillow.fromarray(self.screenshot())._repr_png_()

    def t2d_holds(self, resource: ResourceInterface) -> bool:
        return self._t2d_stream.is_alone or self._t2d_stream.holds(resource)

    def _t2d_prepare_capture(self, target: ResourceInterface | None = None) -> None:
        if self._t2d_why_closed is not None or not self._t2d_stream.is_quiet:
            self.t2d_talk(Sender.flush)
        if not self._t2d_stream.frame_collected or (target and not self._t2d_stream.holds(target)):
            raise RuntimeError("nothing has been drawn there yet: call step() first")
        if self._t2d_stream.is_alone:
            changes.leave_ring()

    def t2d_capture(self, target: ResourceInterface | None) -> NDArray[np.uint8]:
        self._t2d_prepare_capture(target)
        return self.t2d_talk(lambda sender: sender.capture(target.t2d_id if target else 0))

    @staticmethod
    def t2d_capture_all(directors: "list[RendererOwner]", out: NDArray[np.uint8]) -> None:
        done = 0
        while done < len(directors):
            done += directors[done]._t2d_capture_run(directors[done:], out[done:])
        for director in directors:
            director._t2d_raise_report()

    def _t2d_capture_run(self, directors: "list[RendererOwner]", out: NDArray[np.uint8]) -> int:
        """Of itself, and of as many of those after it as share its renderer and fit the ring. Returns how many."""

        def capture(_: Sender) -> int:
            remote, clients = self._t2d_stream.remote, []
            for director in directors[: remote.host.ring.size // out[0].size]:
                director._t2d_prepare_capture()
                if director._t2d_stream.remote.host is not remote.host:
                    break
                clients.append(director._t2d_stream.remote.number)
            if clients:
                remote.capture_screens(clients, out[: len(clients)])
            return len(clients)

        if not (count := self.t2d_talk(capture)):
            out[0] = self.t2d_capture(None)[..., : out.shape[3]]
        return count or 1

    def t2d_talk(self, action: Callable[[Sender], Result]) -> Result:
        """Around all use of the link: losing the renderer closes this Director, and its reports are raised."""
        if self._t2d_why_closed is not None:
            raise RendererError(f"the Director is closed: {self._t2d_why_closed}")
        if self._t2d_pid != os.getpid():
            raise RendererError(
                f"this Director came through a fork from process {self._t2d_pid}, which still has its renderer; "
                "open another in this process"
            )
        try:
            result = _talk(self._t2d_stream, action)
        except RendererError as error:
            self._t2d_release(str(error))
            raise
        close_lost()
        self._t2d_raise_report()
        return result

    def _t2d_raise_report(self) -> None:
        if self._t2d_stream.remote.errors:
            raise self._t2d_stream.remote.errors.popleft()

    def close(self) -> None:
        """End the render process, or leave one that listens or that others use. Safe to call twice."""
        self._t2d_close("close() was called")

    def _t2d_close(self, why: str, ends_renderer: bool = False) -> None:
        if self._t2d_why_closed is None and self._t2d_pid == os.getpid():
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
            self._t2d_lifetime.end()


@uses_link
def _talk(stream: Stream, action: Callable[[Sender], Result]) -> Result:
    return stream.talk(action)


def _usual_renderer(settings: dict[str, Any], headless: bool) -> str | None:
    """The one that TANDEM2D_CONNECT names, unless this program has it already and cannot share it."""
    name = os.environ.get("TANDEM2D_CONNECT") or None
    users = [each._t2d_stream for each in process.directors if isinstance(each, RendererOwner)]
    return name if all(stream.leaves_room(name, settings, headless) for stream in users) else None


def listed(directors: Iterable[Owner], kind: type[Owner], caller: str) -> list[Owner]:
    found = list(directors) if isinstance(directors, Iterable) else None
    if found is None or not all(isinstance(each, kind) for each in found):
        raise TypeError(f"{caller} takes a list of Directors, not {directors!r:.200}")
    return found


def screenshots(
    directors: Iterable[RendererOwner], *, alpha: bool = False, out: NDArray[np.uint8] | None = None
) -> NDArray[np.uint8]:
    """Their last stepped frames as one (n, height, width, 3) array, or 4 with `alpha`. `out` is filled if given."""
    found = listed(directors, RendererOwner, "screenshots")
    if len(sizes := {each.t2d_state.size for each in found}) != 1:
        raise ValueError(f"screenshots takes one or more Directors of one size, not of {sorted(sizes)}")
    shape = len(found), *sizes.pop()[::-1], 4 if alpha else 3
    if out is None:
        out = np.empty(shape, np.uint8)
    elif not (isinstance(out, np.ndarray) and out.shape == shape and out.dtype == np.uint8 and out.flags.writeable):
        given = f"{out.dtype} {out.shape}" if isinstance(out, np.ndarray) else type(out).__name__
        raise ValueError(f"out must be a writeable uint8 array of shape {shape}, not {given}")
    RendererOwner.t2d_capture_all(found, out)
    return out
