"""The child that keeps the window: `python -m tandem2d.watch.renderer HANDLE NAME [--headless]`."""

import contextlib
import os
import sys
import threading
from typing import Any

from render_proc.display.base import Display
from render_proc.serving.listener import listen
from shm.protocol.errors import Tandem2dError
from shm.transport import link
from tandem2d.watch.lifeline import Lifeline
from tandem2d.watch.sources import SourceReporter


def main(handle: int, name: str, headless: bool) -> None:
    lifeline, asked = Lifeline(link.inherited(handle)), threading.Event()
    opened: list[Display] = []

    def hear(messages: list[list[Any]]) -> None:
        if messages:
            asked.set()
        if opened and opened[0].close_requested:  # a script that is stuck would never act on it
            lifeline.send("close")

    def on_idle(display: Display) -> None:
        opened[:] = [display]
        if asked.is_set():
            asked.clear()
            lifeline.send("free", display.size, display.settings | {"icon": None, "cursor": None})

    sys.meta_path.insert(0, SourceReporter(lifeline))  # the modules of custom draws are imported here
    with contextlib.suppress(KeyboardInterrupt):
        lifeline.serve(hear)
        try:
            listen(name, headless, on_idle)
        except Tandem2dError as error:
            lifeline.send("failed", str(error))
        else:
            lifeline.send("close")
    sys.stdout.flush()
    os._exit(0)  # tearing down numba and the driver would only keep the user waiting


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2], "--headless" in sys.argv)
