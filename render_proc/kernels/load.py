"""Readies every kernel before the first frame: from numba's cache, or on the first start by compiling it.

numba compiles on one core. So on a first start, this module also runs as a second process, which fills the same
cache from the other end of the list.
"""

import contextlib
import logging
import os
import subprocess
import sys
import threading
import time

from numba.core import event
from numba.core.registry import cpu_target

from render_proc.backends import pixels  # noqa: F401
from render_proc.kernels.declare import IS_FROZEN, declared
from render_proc.pipeline import planner  # noqa: F401


class _CacheMiss(event.Listener):  # type: ignore[misc]
    """numba announces only the compiling of what its cache lacks."""

    def __init__(self, cleanup: contextlib.ExitStack) -> None:
        self._cleanup, self._is_first = cleanup, True

    def on_start(self, _: object) -> None:
        if not self._is_first:
            return
        self._is_first = False
        _allow_compiling()
        logging.getLogger("tandem2d").warning(
            "tandem2d: compiling the renderer's loops takes some seconds; later starts read them from a cache"
        )
        if IS_FROZEN or not declared[0][0].stats.cache_path:
            return
        command, quiet = [sys.executable, "-P", "-m", __name__, str(os.getpid())], subprocess.DEVNULL
        with contextlib.suppress(OSError):  # it only saves time
            second = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
            self._cleanup.callback(second.wait)
            self._cleanup.callback(second.kill)

    def on_end(self, _: object) -> None:
        pass


def _allow_compiling() -> None:
    vars(cpu_target.target_context).pop("refresh", None)


def load_kernels() -> None:
    with contextlib.ExitStack() as cleanup:
        # Reading the cache would also import all that compiling needs, which is a fifth of the start.
        # This shadows a private method; if numba renames it, the start is only slower.
        cpu_target.target_context.refresh = lambda: None
        cleanup.callback(_allow_compiling)
        cleanup.enter_context(event.install_listener("numba:compile", _CacheMiss(cleanup)))
        while declared:
            kernel, signature = declared[0]
            kernel.compile(signature)
            kernel.disable_compile()
            del declared[0]


def _compile_from_the_end() -> None:
    for kernel, signature in reversed(declared):
        kernel.compile(signature)


if __name__ == "__main__":
    worker = threading.Thread(target=_compile_from_the_end, daemon=True)
    worker.start()
    # Windows goes on naming a parent that has died, and in a venv it names the launcher.
    while worker.is_alive() and (sys.platform == "win32" or os.getppid() == int(sys.argv[1])):
        time.sleep(0.05)
    os._exit(0)
