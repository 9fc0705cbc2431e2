"""Where the renderer's time goes."""

from time import perf_counter

STAGES = ("wait", "apply", "order", "transform", "cull", "batch", "upload", "draw", "present")


class Stopwatch:
    def __init__(self) -> None:
        self._milliseconds = dict.fromkeys(STAGES, 0.0)
        self._last = perf_counter()

    def lap(self, stage: str) -> None:
        """Charge the time since the last lap to `stage`."""
        now = perf_counter()
        self._milliseconds[stage] += (now - self._last) * 1e3
        self._last = now

    def take(self) -> dict[str, float]:
        taken, self._milliseconds = self._milliseconds, dict.fromkeys(STAGES, 0.0)
        return taken
