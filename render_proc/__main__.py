"""The render process that a Director starts: `python -m render_proc LINK_HANDLE [--headless]`."""

import contextlib
import os
import sys
import threading
import time
from typing import Any, NoReturn

from render_proc.compose.decoded_files import DecodedFiles
from render_proc.display.base import Display
from render_proc.display.opening import open_display
from render_proc.serving.session import serve
from shm.transport import link, ring

_GRACE = 1.0


def _wait_for_end_of_stdin() -> None:
    if sys.platform == "win32":
        import _winapi

        # A read that is pending on stdin would block the loading of libraries that look at it, as numpy's do.
        with contextlib.suppress(OSError):
            while True:
                _winapi.PeekNamedPipe(_winapi.GetStdHandle(_winapi.STD_INPUT_HANDLE))
                time.sleep(0.25)
    else:
        os.read(0, 1)


def main(arguments: list[str]) -> NoReturn:
    if arguments == ["--compile"]:
        from render_proc.kernels.workers import work

        work()
    handle, headless = int(arguments[0]), "--headless" in arguments
    opened: list[tuple[Display, str]] = []

    def get_display(settings: dict[str, Any]) -> Display:
        size = tuple(settings["size"])
        display = open_display(headless, tuple(settings["window"]["window_size"]), settings["window"]["title"])
        opened.append((display, settings["ring_name"]))
        display.start(size, settings["vsync"], settings["window"], settings["place"])
        return display

    def outlive_nobody() -> None:
        # Logic holds the other end of stdin. This ends us even in a swap or a user's code that never returns.
        _wait_for_end_of_stdin()
        time.sleep(_GRACE)
        for _, ring_name in opened:
            ring.discard(ring_name)
        os._exit(0)

    threading.Thread(target=outlive_nobody, daemon=True).start()
    serve(link.inherited(handle), get_display, DecodedFiles())
    for display, _ in opened:
        display.close()
    if sys.stdout is not None:
        sys.stdout.flush()
    os._exit(0)  # tearing down the driver would only delay `close`


if __name__ == "__main__":
    main(sys.argv[1:])
