"""The render process that a Director starts: `python -m render_proc LINK_HANDLE [--headless]`."""

import os
import sys
import threading
import time
from multiprocessing import connection
from typing import Any

from render_proc.display import Display, open_display
from render_proc.session import serve
from shm import ring

_GRACE = 1.0


def main(handle: int, headless: bool) -> None:
    opened: list[tuple[Display, str]] = []

    def get_display(settings: dict[str, Any]) -> Display:
        size = tuple(settings["size"])
        display = open_display(headless, size, settings["window"]["title"])
        opened.append((display, settings["ring_name"]))
        display.start(size, settings["vsync"], settings["window"])
        return display

    def outlive_nobody() -> None:
        # Logic holds the other end of stdin. This ends us even in a swap or a user's code that never returns.
        os.read(0, 1)
        time.sleep(_GRACE)
        for _, ring_name in opened:
            ring.discard(ring_name)
        os._exit(0)

    threading.Thread(target=outlive_nobody, daemon=True).start()
    if sys.platform == "win32":
        serve(connection.PipeConnection(handle), get_display)
    else:
        os.set_inheritable(handle, False)
        serve(connection.Connection(handle), get_display)
    for display, _ in opened:
        display.close()
    if sys.stdout is not None:
        sys.stdout.flush()
    os._exit(0)  # tearing down numba and the driver would only delay `close`


if __name__ == "__main__":
    main(int(sys.argv[1]), "--headless" in sys.argv)
