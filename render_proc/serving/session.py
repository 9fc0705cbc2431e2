"""Serves one logic process: the handshake, and whatever ends the frame loop."""

import contextlib
import os
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from render_proc.compose.decoded_files import DecodedFiles
from render_proc.display.base import Display
from render_proc.serving.client import Channel
from render_proc.serving.frame_loop import FrameLoop
from render_proc.serving.outbox import Outbox
from shm.assets import image_files
from shm.protocol import wire
from shm.protocol.errors import ProtocolError, RendererError, Tandem2dError
from shm.transport import ring
from shm.transport.link import TO_RENDERER, Link, LinkClosedError

_HELLO_PATIENCE = 10.0


def serve(
    connection: Connection,
    get_display: Callable[[dict[str, Any]], Display],
    files: DecodedFiles,
    tick: Callable[[], None] | None = None,
) -> bool:
    """Returns when the client is gone: True if that is because the user closed the window.

    `get_display` takes the client's settings. A renderer that listens, and so outlives its client, gives a `tick`,
    which is called a few times a second at least.
    """
    link = Link(connection, TO_RENDERER)
    outbox = Outbox(link)
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(link.close)
        cleanup.callback(outbox.close)
        try:
            settings = _await_hello(link)
            display = get_display(settings)
            memory = ring.Ring.create(settings["ring_name"], settings["ring_size"])
            cleanup.callback(memory.close)
            cleanup.callback(ring.discard, settings["ring_name"])
            loop = FrameLoop(Channel(link, outbox, memory, files), display, settings)
            cleanup.callback(loop.close)
            # Only now, or a game would run unseen for as long as the kernels take to load or compile.
            outbox.post(0, "welcome", wire.VERSION, os.getpid())
            try:
                loop.run(tick)
                return True
            except LinkClosedError:
                if tick is not None:
                    loop.draw_last_frame()
        except LinkClosedError:
            pass
        except Tandem2dError as error:
            outbox.post_error(0, error if isinstance(error, RendererError) else RendererError(str(error)))
        except Exception as error:
            import traceback

            outbox.post_error(
                0, RendererError("the render process failed:\n" + "".join(traceback.format_exception(error)))
            )
    return False


def _await_hello(link: Link) -> dict[str, Any]:
    message: list[Any] = link.receive() if link.poll(_HELLO_PATIENCE) else ["nothing"]
    if message[0] != "hello":
        raise ProtocolError(f"expected hello, and got {message[0]}")
    settings: dict[str, Any] = message[2]
    image_files.check_size(*settings["size"], "the screen")  # type: ignore[call-arg]
    return settings
