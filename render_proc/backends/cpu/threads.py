"""Threads that run one kernel together. They sleep between calls, and start only when first wanted."""

import threading
from collections.abc import Callable

# Waking a thread takes as long as painting some tens of thousands of pixels. It gets at least this many.
PIXELS_A_THREAD = 250_000


class _Worker:
    def __init__(self, number: int) -> None:
        self.work: Callable[[int], object] | None = None
        self.error: Exception | None = None
        # Each lock is released by the other thread, as a signal. They are the cheapest that Python has.
        self.go, self.done = threading.Lock(), threading.Lock()
        self.go.acquire()
        self.done.acquire()
        threading.Thread(target=self._run, args=[number], name="rasteriser", daemon=True).start()

    def _run(self, number: int) -> None:
        while self.go.acquire() and self.work is not None:
            try:
                self.work(number)
            except Exception as error:
                self.error = error
            self.done.release()


class Threads:
    def __init__(self) -> None:
        self._workers: list[_Worker] = []

    def run(self, work: Callable[[int], object], count: int) -> None:
        """Calls `work` with each number below `count`, all at once. The caller's own thread takes 0."""
        if count == 1:
            work(0)
            return
        while len(self._workers) < count - 1:
            self._workers.append(_Worker(len(self._workers) + 1))
        woken = self._workers[: count - 1]
        for worker in woken:
            worker.work = work
            worker.go.release()
        try:
            work(0)
        finally:
            for worker in woken:
                worker.done.acquire()
                worker.work = None
        for worker in woken:
            if worker.error is not None:
                raise worker.error


threads = Threads()  # all clients draw from one thread, and so can share these
