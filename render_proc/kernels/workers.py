"""Compiling in worker processes: numba uses one core, and would stay in the renderer's memory for good.

A worker reads module names from its stdin, a line each, and answers each with a length and an object file.
"""

import contextlib
import gc
import os
import queue
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NoReturn

from render_proc.kernels import cache
from render_proc.kernels.machine import usable_cores
from shm.protocol.errors import RendererError

_MOST_WORKERS = 4  # each takes half a second to import numba
_TICK_SECONDS = 0.02


def compile_modules(modules: list[str], tick: Callable[[], object], in_background: bool = False) -> dict[str, bytes]:
    """Their object files, which are also cached. `tick` is called all the while.

    In the background, one worker gets only the time that the game leaves over.
    """
    waiting, compiled = deque(modules), dict[str, bytes]()
    count = min(len(modules), usable_cores(), 1 if in_background else _MOST_WORKERS)
    with ThreadPoolExecutor(count) as threads:
        jobs = [threads.submit(_feed_worker, waiting, compiled, in_background) for _ in range(count)]
        try:
            while wait(jobs, _TICK_SECONDS).not_done:
                tick()
        finally:
            waiting.clear()
    for job in jobs:
        job.result()
    return compiled


def _feed_worker(waiting: deque[str], compiled: dict[str, bytes], in_background: bool) -> None:
    # A frozen game is its own interpreter, and this flag makes it the render process.
    frozen_flag = getattr(sys, "tandem2d_renderer_flag", None)
    command = [sys.executable, *([frozen_flag] if frozen_flag else ["-P", "-m", "render_proc"]), "--compile"]
    search_path = os.pathsep.join([str(cache.PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])])
    environment = os.environ | ({} if frozen_flag or not cache.IS_CHECKOUT else {"PYTHONPATH": search_path})
    pipes, priority = subprocess.PIPE, getattr(subprocess, "IDLE_PRIORITY_CLASS", 0) * in_background
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            command, stdin=pipes, stdout=pipes, stderr=log, env=environment, creationflags=priority
        ) as worker,
    ):
        assert worker.stdin is not None and worker.stdout is not None
        if in_background:
            _give_way(worker.pid)
        while module := _take(waiting):
            worker.stdin.write(f"{module}\n".encode())
            worker.stdin.flush()
            size = int.from_bytes(worker.stdout.read(8), "little")
            if not size or len(code := worker.stdout.read(size)) < size:
                log.seek(0)
                raise RendererError(f"cannot compile the renderer's loops:\n{log.read().decode(errors='replace')}")
            compiled[module] = code
            cache.write(module, code)


def _give_way(pid: int) -> None:
    with contextlib.suppress(OSError):  # a sandbox may forbid it
        if sys.platform == "linux":
            # A merely nice process makes its core count as busy, and the game's threads then crowd onto the others.
            os.sched_setscheduler(pid, os.SCHED_IDLE, os.sched_param(0))
        elif sys.platform != "win32":
            os.setpriority(os.PRIO_PROCESS, pid, 19)


def _take(waiting: deque[str]) -> str | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def work() -> NoReturn:
    """A worker's life. It ends with its stdin, even in the middle of a module, so it never outlives its renderer."""
    gc.disable()  # searching numba's objects for cycles takes a fifth of the time
    from render_proc.kernels.compiler import object_file

    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # numba's debugging switches print
    # On Windows, a read that is pending on stdin blocks the loading of libraries that look at it, as SciPy's do.
    questions = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def listen() -> None:
        while line := os.read(questions, 4096):
            requests.put(line.decode().strip())
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        code = object_file(requests.get())
        answers.write(len(code).to_bytes(8, "little") + code)
        answers.flush()
