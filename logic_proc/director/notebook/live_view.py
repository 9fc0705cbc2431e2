"""Steps a Director between the kernel's other work, for as long as its widget is on a page."""

import asyncio
import contextlib
import gc
import time
import traceback
import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from logic_proc.director.notebook.browser_input import BrowserInput
from logic_proc.director.notebook.pictures import PictureFeed
from logic_proc.director.notebook.widget import Widget
from logic_proc.director.run_options import USUAL_FPS

if TYPE_CHECKING:
    from logic_proc.director.director import Director

_KERNELS_SHARE = 0.002  # left to the kernel after each step, however slow the scene
_IDLE_TURN = 0.1
_GIVE_WAY = 0.25  # after a step by other code, which is taken to be a loop of its own
# Idle turns for which a widget that is on no page keeps its Director open. They do not pass while a cell runs.
_TURNS_TO_APPEAR = 300
_TURNS_TO_RETURN = 10  # moving a cell removes its output and shows it again

_CSS_CURSORS = {
    **{"hand": "pointer", "ibeam": "text", "crosshair": "crosshair", "hresize": "ew-resize", "vresize": "ns-resize"},
    **dict.fromkeys(("hidden", "captured"), "none"),
}


def _copies(director: "Director") -> object:
    return (director.input.t2d_typing or {}).get("copies", 0)


class LiveView:
    def __init__(self, director: "Director", has_frame: bool) -> None:
        self.widget = Widget()
        self._feed, self._input = PictureFeed(self.widget.send), BrowserInput()
        self._director = weakref.ref(director)  # ipywidgets and the notebook's history keep a widget for good
        self._kept_open: Director | None = None
        self._turns_left = _TURNS_TO_APPEAR
        self._has_frame, self._is_shown, self._is_stepping = has_frame, False, False
        self._others_step_until, self._copies = 0.0, _copies(director)
        self._loop: asyncio.AbstractEventLoop | None = None
        with contextlib.suppress(RuntimeError):  # with no event loop, it shows the steps that the program takes
            self._loop, self._kept_open = asyncio.get_running_loop(), director
            self._loop.call_soon(self._take_turn, self._loop)
        self.widget.on_msg(self._receive)

    def after_step(self, director: "Director") -> None:
        """Whoever took it."""
        self._has_frame = self._feed.has_news = True
        if not self._is_stepping:
            self._others_step_until = time.perf_counter() + _GIVE_WAY + 1 / (director.fps or USUAL_FPS)
        if self._copies != _copies(director):
            self._copies = _copies(director)
            self.widget.send({"copied": director.input.clipboard})
        self.widget.error = ""
        self._show(director)

    def _open_director(self) -> "Director | None":
        director = self._director()
        return None if director is None or director.t2d_is_closed or self.widget.comm is None else director

    def _receive(self, _: Widget, content: dict[str, Any], __: object) -> None:
        """JupyterLab may have this called on another thread, so it only leaves word for the next turn or step."""
        if (director := self._open_director()) is None:
            return
        message = content["message"]
        self._is_shown = message != ["removed"]
        match message:
            case ["shown"]:
                self._feed.start_over()
            case ["painted", number]:
                self._feed.note_painted(number)
                if self._loop is not None:
                    self._loop.call_soon_threadsafe(self._show_next)
            case _:
                self._input.inject(message, director.input, director.size)

    def _show_next(self) -> None:
        if (director := self._open_director()) is not None:
            with self._showing_errors(director):
                self._show(director)

    def _show(self, director: "Director") -> None:
        if self._is_shown and self._has_frame and self._open_director():
            self.widget.title, self.widget.cursor = director.title, _CSS_CURSORS.get(director.cursor, "default")
            self._feed.offer(director.screenshot)

    def _take_turn(self, loop: asyncio.AbstractEventLoop) -> None:
        if self._open_director() is None:
            self._kept_open = None
            self.widget.close()
        else:
            loop.call_later(self._run() if self._is_shown else self._idle(), self._take_turn, loop)

    def _run(self) -> float:
        """Returns the seconds until the next turn."""
        self._kept_open, self._turns_left = self._director(), _TURNS_TO_RETURN
        if (director := self._kept_open) is None:
            return 0.0
        start = time.perf_counter()
        is_its_turn = director.running and start >= self._others_step_until
        with self._showing_errors(director):
            if is_its_turn and director.t2d_seconds_to_spare <= _KERNELS_SHARE:
                self._is_stepping = True
                director.step()
            else:
                self._show(director)
        self._is_stepping = False
        if not is_its_turn:
            return _IDLE_TURN
        wait = director.t2d_seconds_to_spare if director.fps else start + 1 / USUAL_FPS - time.perf_counter()
        return min(max(wait, _KERNELS_SHARE), _IDLE_TURN)

    def _idle(self) -> float:
        self._turns_left -= 1
        if self._turns_left <= 0 and self._kept_open is not None:
            self._kept_open = None
            if self._director() is not None:
                gc.collect()  # its own callbacks may refer to it, and an idle kernel never collects
        return _IDLE_TURN

    @contextlib.contextmanager
    def _showing_errors(self, director: "Director") -> Iterator[None]:
        """No cell is there to raise them, and a game's `sys.exit` would end the kernel."""
        try:
            yield
        except BaseException:
            director.stop()
            self.widget.error = traceback.format_exc()
