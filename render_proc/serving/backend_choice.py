"""Which back end draws for a client, and why."""

import glob
import os
import re
import sys

from render_proc.backends.interface import Backend, Failures
from render_proc.display.base import Display
from render_proc.kernels.load import load_kernels
from render_proc.kernels.machine import usable_cores
from render_proc.pipeline.memory_limit import MemoryLimit
from render_proc.pipeline.mirror import Mirror
from shm.protocol.errors import ProtocolError, RendererError
from shm.transport.link import BACKENDS

_SOFTWARE_DRIVERS = re.compile(
    "llvmpipe|softpipe|swrast|SwiftShader|Software Rasterizer|Software Renderer|GDI Generic|Microsoft Basic Render"
)
# Through which Linux reaches a GPU: Mesa's drivers, NVIDIA's, WSL's, Arm's and Jetson's.
_GPU_DEVICES = "/dev/dri/*", "/dev/nvidiactl", "/dev/dxg", "/dev/mali*", "/dev/nvhost-gpu"
_CORES, _THREADS = usable_cores(), int(os.environ.get("TANDEM2D_THREADS") or 0)


def cores_to_use(logic_waits: bool) -> int:
    """One is left to logic, unless it is waiting for the renderer anyway."""
    return _THREADS or (_CORES if logic_waits else max(1, _CORES - 1))


class BackendChoice:
    def __init__(self, wanted: str, display: Display) -> None:
        if wanted not in BACKENDS:
            raise ProtocolError(f"malformed hello: there is no back end {wanted!r}")
        self._display = display
        self._why_no_gl = 'backend="cpu" was asked for' if wanted == "cpu" else None
        if wanted == "gl":
            display.open_gl()
        self.name, self.reason = self._best() if wanted == "auto" else (wanted, "it was asked for")

    def _best(self) -> tuple[str, str]:
        # Loading a software driver only to hear its name would take a third of the start.
        if self._display.is_headless and sys.platform == "linux" and not any(map(glob.glob, _GPU_DEVICES)):
            return "cpu", "there is no GPU"
        try:
            driver = self._display.open_gl()
        except RendererError as error:
            if os.environ.get("TANDEM2D_GPU"):
                raise
            self._why_no_gl = str(error)
            return "cpu", "there is no OpenGL 3.3"
        if software := _SOFTWARE_DRIVERS.search(driver):
            return "cpu", f"the GL driver, {software[0]}, draws in software"
        return "gl", "there is a GPU"

    def open(self, mirror: Mirror, failures: Failures, memory: MemoryLimit) -> Backend:
        if self.name == "gl":
            from render_proc.backends.gl.backend import GlBackend

            load_kernels()
            return GlBackend(mirror, failures, memory)
        from render_proc.backends.cpu.backend import CpuBackend

        load_kernels()
        return CpuBackend(mirror, failures, memory)

    def move_to_gl(self) -> str | None:
        if self._why_no_gl is None:
            try:
                self._display.open_gl()
                self.name, self.reason = "gl", "the scene uses GLSL or a CustomDraw"
            except RendererError as error:
                self._why_no_gl = str(error)
        return self._why_no_gl
