"""Decides when a scene is drawn as a steady one, which leaves out the planner and the painter."""

from render_proc.backends.interface import Backend, Redrawing, Surface
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.planner import Plan
from render_proc.pipeline.steady import SteadyScene, can_be_steady

_LONGEST_PAUSE = 64  # frames


class Shortcut:
    def __init__(self, mirror: Mirror, merges: bool, reorders: bool) -> None:
        self._mirror, self._merges, self._reorders = mirror, merges, reorders
        self._scene: SteadyScene | None = None
        self.redrawing: Redrawing | None = None
        self._look: object = None  # all that the picture depends on, beside the scene
        self._frames_left = self._pause = 0

    def look_with(self, look: object) -> None:
        if look != self._look:
            self.end()
            self._look, self._frames_left = look, max(1, self._frames_left)

    def offer(self, backend: Backend, screen: Surface, plan: Plan) -> None:
        """The scene has just been drawn the long way. Preparing takes time, so tries that gain nothing get rarer."""
        if self._frames_left:
            self._frames_left -= 1
            return
        self._frames_left, self._pause = self._pause, min(2 * self._pause + 1, _LONGEST_PAUSE)
        if can_be_steady(plan):
            scene = SteadyScene(self._mirror, plan, self._merges, self._reorders)
            self._scene, self.redrawing = scene, backend.prepare_redrawing(screen, scene)
            if self.redrawing is None:
                self._scene = None

    def note_use(self) -> None:
        self._frames_left = self._pause = 0

    def end(self) -> None:
        if self._scene is not None:
            self._scene.end()
            self._scene = self.redrawing = None
