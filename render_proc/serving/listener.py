"""`tandem2d render --listen NAME`: a renderer that serves one client after another."""

import contextlib
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from multiprocessing.connection import Client, Connection, Listener
from typing import Any

from render_proc.compose.decoded_files import DecodedFiles
from render_proc.display.base import Display
from render_proc.display.opening import open_display
from render_proc.serving.session import serve
from shm.protocol.errors import RendererError
from shm.transport import link, ring
from shm.transport.signals import exit_cleanly_on_signals

# How long a newcomer waits for the last client to finish leaving, before it is turned away.
_PATIENCE = 2.0
_MOST_UNREAD = ring.CREDIT + 8  # messages that a client can leave behind; a tick reads at least one
_KEPT_IMAGE_BYTES = 256 << 20
_IDLE_POLL = 0.02
_HEADLESS_POLL = 0.25  # Windows delivers Ctrl-C only between waits


def _bind(name: str) -> Listener:
    address = link.address_of(name)
    try:
        Client(address).close()
    except ConnectionRefusedError:
        os.unlink(address)  # left by a renderer that was killed
    except FileNotFoundError:
        pass
    except OSError as error:
        raise RendererError(f"cannot listen at {address}: {error}") from None
    else:
        raise RendererError(f"a renderer called {name!r} is already listening")
    return Listener(address)


def _has_unread(client: Connection) -> bool:
    try:
        return client.poll()
    except OSError:  # how Windows reports end-of-file
        return True


def listen(name: str, headless: bool, on_idle: Callable[[Display], None] | None = None) -> None:
    """Returns when the user closes the window. Between clients the last picture stays up, and `on_idle` runs."""
    arrivals: deque[tuple[Any, float]] = deque()  # each connection, and when it came
    has_arrivals = threading.Event()
    client: Connection
    ticks_overdue = 0
    exit_cleanly_on_signals()  # so that the name is given up
    files = DecodedFiles(_KEPT_IMAGE_BYTES)

    def accept(listener: Listener) -> None:
        with contextlib.suppress(OSError):
            while True:
                arrivals.append((listener.accept(), time.monotonic()))
                has_arrivals.set()

    def turn_away() -> None:
        nonlocal ticks_overdue
        while arrivals and time.monotonic() - arrivals[0][1] > _PATIENCE:
            # A client that has left shows as end-of-file only after its last messages, however slow they are.
            ticks_overdue += 1
            if ticks_overdue <= _MOST_UNREAD and _has_unread(client):
                return
            ticks_overdue = 0
            with arrivals.popleft()[0] as connection, contextlib.suppress(RendererError):
                link.Link(connection, {}).send("error", "RendererError", f"the renderer {name!r} has another client", 0)

    def get_display(settings: dict[str, Any]) -> Display:
        display.start(tuple(settings["size"]), settings["vsync"], settings["window"])
        return display

    with (
        _bind(name) as listener,
        contextlib.closing(open_display(headless, (1280, 720), f"tandem2d: waiting as {name}")) as display,
    ):
        threading.Thread(target=accept, args=[listener], daemon=True).start()
        if on_idle is None:
            print(f"Listening. Connect with: TANDEM2D_CONNECT={name} python game.py", flush=True)
        while ["close"] not in display.poll():
            display.refresh()
            if not arrivals:
                if on_idle is not None:
                    on_idle(display)
                has_arrivals.wait(_IDLE_POLL if display.poll_interval else _HEADLESS_POLL)
                has_arrivals.clear()
                continue
            client, ticks_overdue = arrivals.popleft()[0], 0
            if serve(client, get_display, files, turn_away):
                return
