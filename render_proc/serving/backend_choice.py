"""Which back end draws for a client."""

from render_proc.backends.interface import Backend, Failures
from render_proc.display.base import Display
from render_proc.kernels.load import load_kernels
from render_proc.pipeline.memory_limit import MemoryLimit
from render_proc.pipeline.mirror import Mirror


class BackendChoice:
    def __init__(self, display: Display) -> None:
        self._display = display
        display.open_gl()

    def open(self, mirror: Mirror, failures: Failures, memory: MemoryLimit) -> Backend:
        from render_proc.backends.gl.backend import GlBackend

        load_kernels(self._display.stay_responsive)
        return GlBackend(mirror, failures, memory)
