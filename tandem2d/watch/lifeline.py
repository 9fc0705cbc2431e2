"""A child's connection to the supervisor. The child ends when it closes, so none can be left behind.

| From       | Message                 | Meaning                                                        |
| ---------- | ----------------------- | -------------------------------------------------------------- |
| either     | source, path, stamp     | it has imported this file, or looked for it                    |
| script     | image, path, stamp      | it has loaded this image, or tried to                          |
| script     | restart                 | a changed image cannot be reloaded in place                    |
| script     | video                   | it is writing a video, and so gets VIDEO_GRACE                 |
| either     | failed, text            | it has ended in this error                                     |
| renderer   | free, size, settings    | the answer to `ask`: it has no client, and this is its window  |
| renderer   | close                   | the user wants the window closed                               |
| supervisor | reload, paths...        | to the script: these images have changed                       |
| supervisor | ask                     | to the renderer: answer once no client is connected            |
"""

import contextlib
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from shm.transport import link
from shm.transport.signals import signal_this_process

GRACE = 1.0  # seconds that a child has to tidy up
VIDEO_GRACE = 120.0  # nearly all the work of a GIF is done at its end
_NUDGE_AFTER = 0.2


class Lifeline:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._sending = connection, threading.Lock()
        self.is_cut, self.grace = False, GRACE
        link.close_in_forks(connection)

    def send(self, *message: object) -> None:
        if not self._connection.closed:  # in a fork, where the lock may be held for good
            with self._sending, contextlib.suppress(OSError):
                self._connection.send_bytes(json.dumps(message).encode())

    def receive(self, timeout: float) -> list[list[Any]]:
        """All that has arrived, waiting `timeout` seconds for the first."""
        messages: list[list[Any]] = []
        try:
            while not self.is_cut and self._connection.poll(0 if messages else timeout):
                messages.append(json.loads(self._connection.recv_bytes()))
        except (EOFError, OSError):
            self.is_cut = True
        return messages

    def cut(self) -> None:
        self.is_cut = True
        self._connection.close()

    def serve(self, handle: Callable[[list[list[Any]]], None]) -> None:
        """In a child: a thread hands over what has arrived, ten times a second, and at last acts as Ctrl-C would."""

        def work() -> None:
            while not self.is_cut:
                handle(self.receive(0.1))
            signal_this_process(signal.SIGINT)
            if sys.platform != "win32":
                # Python overlooks a signal that comes just before a blocking call, until another interrupts that.
                time.sleep(_NUDGE_AFTER)
                signal.pthread_kill(main_thread, signal.SIGURG)
            time.sleep(self.grace)
            os._exit(0)

        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell has background jobs ignore it
        main_thread = threading.get_ident()
        if sys.platform != "win32":
            signal.signal(signal.SIGURG, lambda *_: None)
        threading.Thread(target=work, name="lifeline", daemon=True).start()
