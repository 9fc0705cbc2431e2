"""A GPU reset ends no process: its context just draws nothing from then on. So the renderer exits, to be restarted.

This imports no PyOpenGL, as a window that shows the CPU's pixels has a context to lose too.
"""

import ctypes
import logging
import os
from collections.abc import Callable

_status: Callable[[], int] | None = None  # of the process's one context


def watch(address_of: Callable[[str], int | None]) -> None:
    """The current context was made to be lost on a reset."""
    global _status
    if address := address_of("glGetGraphicsResetStatusARB"):
        _status = ctypes.CFUNCTYPE(ctypes.c_uint)(address)


def exit_if_lost() -> None:
    if _status is not None and _status():
        logging.getLogger("tandem2d").warning("tandem2d: the GPU was reset")
        os._exit(1)  # an exception would reach logic as an error, which ends the game
