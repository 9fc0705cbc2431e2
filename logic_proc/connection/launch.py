"""Getting a connection to a renderer: by starting one, or by joining one that listens."""

import logging
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any, cast

from shm.protocol.errors import RendererError
from shm.transport import link

CONNECT_TIMEOUT = 120.0

# Options of Popen for a process group of its own, which keeps Ctrl-C from the process.
OWN_GROUP: dict[str, Any] = {"process_group": 0}
if sys.platform == "win32":
    OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


def start_renderer(headless: bool) -> tuple[Connection, "subprocess.Popen[bytes]"]:
    """A fresh interpreter: a fork would share our state, and `multiprocessing` would rerun the user's script."""
    ours, process = start_linked(_program(), ["--headless"] * headless, True, stdin=subprocess.PIPE)
    link.close_in_forks(process.stdin)  # the renderer takes its end as the sign that we are gone
    return ours, process


def start_linked(
    program: Sequence[str], words: Sequence[str], is_renderer: bool, stdin: int | None = None
) -> tuple[Connection, "subprocess.Popen[bytes]"]:
    """Run `program HANDLE words`. It inherits its end of the link, so nobody else can connect."""
    ours: Any  # of another class on Windows, with the same methods
    ours, theirs = multiprocessing.Pipe()
    options: dict[str, Any]
    if sys.platform == "win32":
        os.set_handle_inheritable(theirs.fileno(), True)
        options = {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [theirs.fileno()]})}
    else:
        options = {"pass_fds": [theirs.fileno()]}
    options |= OWN_GROUP if is_renderer else {}
    command = [*program, str(theirs.fileno()), *words]
    with theirs:
        return ours, subprocess.Popen(command, stdin=stdin, bufsize=0, env=child_environment(is_renderer), **options)


def _program() -> list[str]:
    if not getattr(sys, "frozen", False):
        return [sys.executable, "-P", "-m", "render_proc"]
    # `sys.executable` is the game. Without our start-up hook, which sets this, it would start itself without end.
    if flag := getattr(sys, "tandem2d_renderer_flag", None):
        return [sys.executable, flag]
    raise RendererError(
        "this frozen program cannot start a renderer: freeze it with PyInstaller, in an environment where "
        "tandem2d is installed, or join a renderer with Director(connect=NAME)"
    )


def fate(exit_code: int) -> str:
    return f"was killed by {signal.Signals(-exit_code).name}" if exit_code < 0 else f"exited with code {exit_code}"


def child_environment(is_renderer: bool) -> dict[str, str]:
    # The renderer does no linear algebra, and starts sooner without a pool of threads for it.
    environment = os.environ | ({"OPENBLAS_NUM_THREADS": "1"} if is_renderer else {})
    home = Path(__file__).parents[2]
    if (home / "setup.cfg").exists():  # a checkout, which need not be installed
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(home), os.environ.get("PYTHONPATH")]))
    return environment


def join_renderer(name: str) -> Connection:
    address = link.address_of(name)
    deadline = time.monotonic() + CONNECT_TIMEOUT
    hint_at = time.monotonic() + 3
    while (now := time.monotonic()) < deadline:
        try:
            connection: Any = Client(address)
        except (FileNotFoundError, ConnectionRefusedError):
            if now > hint_at:
                logging.getLogger("tandem2d").warning("Waiting for: tandem2d render --listen %s", name)
                hint_at = deadline
            time.sleep(0.05)
        except OSError as error:
            raise RendererError(f"cannot connect to {address}: {error}") from None
        else:
            return cast(Connection, connection)
    raise RendererError(f"no renderer called {name!r} appeared; start it with: tandem2d render --listen {name}")
