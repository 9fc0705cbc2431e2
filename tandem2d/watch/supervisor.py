"""Keeps a renderer up, and runs the script again whenever one of its files is saved."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import Any

from logic_proc.base.interrupts import Uninterrupted
from logic_proc.connection import launch
from shm.assets.file_stamps import stamp_of
from shm.protocol.errors import RendererError
from shm.transport import link
from shm.transport.signals import exit_cleanly_on_signals
from tandem2d.terminal import say
from tandem2d.watch.error_screen import ErrorScreen
from tandem2d.watch.lifeline import GRACE, VIDEO_GRACE, Lifeline
from tandem2d.watch.saves import Saves

_POLL = 0.1
# A renderer that is still busy this long after its client has gone is stuck, as in a custom draw's loop.
_STUCK_AFTER = 20.0


class _WindowClosedError(Exception):
    pass


class _Child:
    def __init__(self, module: str, *words: str) -> None:
        program = sys.executable, "-P", "-m", f"tandem2d.watch.{module}"
        connection, self.process = launch.start_linked(program, words, module == "renderer")
        self.lifeline = Lifeline(connection)
        self.failure: str | None = None

    def wait(self, seconds: float) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(seconds)

    def end(self) -> None:
        self.lifeline.cut()
        try:
            self.wait(self.lifeline.grace + 0.5)
        finally:
            self.process.kill()
            self.process.wait()


class Supervisor:
    def __init__(self, script: str, command: Sequence[str], headless: bool) -> None:
        """`command` is the command line, which the script's process carries out as if it had no `--watch`."""
        self._path, self._command, self._headless = os.path.abspath(script), command, headless
        self._name = f"watch-{os.getpid()}"
        self._renderer: _Child | None = None
        self._script: _Child | None = None
        self._error: ErrorScreen | None = None
        self._sources, self._images = Saves(), Saves()
        self._window: list[Any] | None = None
        self._must_restart = True

    def run(self) -> None:
        """Returns when the window is closed."""
        exit_cleanly_on_signals()
        try:
            while True:
                self._attend()
                self._pause()
        except (_WindowClosedError, KeyboardInterrupt) as ending:
            if self._script is not None:
                self._script.wait(GRACE)  # it has had the same news
            if isinstance(ending, KeyboardInterrupt):
                raise
        finally:
            with Uninterrupted():
                self._end_script()
                self._end_renderer()

    def _attend(self) -> None:
        if self._must_restart:
            self._restart()
        assert self._renderer is not None
        has_ended = self._script is not None and self._script.process.poll() is not None
        self._hear(self._renderer)
        if self._script is not None:
            self._hear(self._script)
        if self._renderer.lifeline.is_cut:
            self._renderer.end()
            self._show(f"The render process {launch.fate(self._renderer.process.returncode)}.")
        elif self._script is not None and (has_ended or self._script.failure):
            code = self._script.process.returncode
            self._show(self._script.failure or (f"The script {launch.fate(code)}." if code else None))
        if self._error is not None:
            with contextlib.suppress(RendererError):  # the renderer's own end is noticed next time
                self._error.step()
        self._look_for_saves()

    def _pause(self) -> None:
        """A script that loads many files would stall on a full connection, if nobody read it meanwhile."""
        deadline = time.monotonic() + _POLL
        while (left := deadline - time.monotonic()) > 0:
            if self._script is None or self._script.lifeline.is_cut:
                time.sleep(left)
            else:
                self._hear(self._script, left)

    def _hear(self, child: _Child, timeout: float = 0) -> None:
        for message in child.lifeline.receive(timeout):
            match message:
                case ["source" | "image" as kind, path, stamp]:
                    (self._sources if kind == "source" else self._images).add(path, stamp)
                case ["restart"]:
                    self._must_restart = True
                case ["video"]:
                    child.lifeline.grace = VIDEO_GRACE
                case ["failed", text]:
                    child.failure = text
                case ["free", *window]:
                    self._window = window
                case ["close"]:
                    raise _WindowClosedError

    def _look_for_saves(self) -> None:
        saved, images = self._sources.take(), self._images.take()
        if self._script is None:
            saved += images
        elif images:
            self._script.lifeline.send("reload", *images)
        if saved:
            say(f"{', '.join(map(os.path.basename, saved))} changed; restarting")
            self._must_restart = True

    def _restart(self) -> None:
        self._end_script()
        self._free_renderer()
        self._sources, self._images, self._must_restart = Saves(), Saves(), False
        self._sources.add(self._path, stamp_of(self._path))
        with Uninterrupted():  # the script stays in our process group, so that a debugger can read the terminal
            self._script = _Child("script", self._name, self._path, *self._command)

    def _show(self, error: str | None) -> None:
        self._end_script()
        if error is not None:
            print(error, file=sys.stderr)
        say("waiting for a save; Ctrl-C ends")
        if error is not None:
            size, settings = self._free_renderer()
            with contextlib.suppress(RendererError):
                self._error = ErrorScreen(self._name, size, settings, error)

    def _free_renderer(self) -> list[Any]:
        """Wait until it can take a client, starting one if need be. Returns its window's size and settings."""
        if self._error is not None:
            self._error.close()
            self._error = None
        if self._renderer is None or not self._ask(self._renderer, _STUCK_AFTER):
            self._end_renderer()
            with Uninterrupted():
                self._renderer = _Child("renderer", self._name, *["--headless"] * self._headless)
            if not self._ask(self._renderer, launch.CONNECT_TIMEOUT):
                raise RendererError(self._renderer.failure or "the render process did not start")
        assert self._window is not None
        return self._window

    def _ask(self, renderer: _Child, patience: float) -> bool:
        self._window, deadline = None, time.monotonic() + patience
        renderer.lifeline.send("ask")
        while self._window is None and not renderer.lifeline.is_cut and time.monotonic() < deadline:
            self._hear(renderer, _POLL)
        return self._window is not None

    def _end_script(self) -> None:
        if self._script is not None:
            self._hear(self._script)  # it may just have begun a video
            self._script.end()
            self._script = None

    def _end_renderer(self) -> None:
        if self._renderer is not None:
            self._renderer.end()
            with contextlib.suppress(OSError):  # one that was killed has not given up its name
                os.unlink(link.address_of(self._name))


def watch(script: str, command: Sequence[str], headless: bool) -> int:
    """Returns the exit code."""
    try:
        Supervisor(script, command, headless).run()
    except RendererError as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
