"""Parallax: a layer that the camera moves past more slowly, or more quickly, than the rest."""

from typing import Any, Unpack

from logic_proc.base import arguments
from logic_proc.base.geometry import Affine, Point, Vec2
from logic_proc.nodes.drifting import mark_drifting, set_drift, views_over
from logic_proc.nodes.groups import Layer
from logic_proc.nodes.node import NodeKeywords
from logic_proc.nodes.scene import camera_over
from logic_proc.store import changes
from logic_proc.store.process import process

_ZERO = Vec2(0.0, 0.0)


class Parallax(Layer):
    """Scrolls `factor` times as far as the world: 0 stays on the screen, 1 moves with the world.

    The factors of nested layers multiply. The scene's camera drives its `position`, and each View moves it on for its
    own. To shift the layer, set `offset`.
    """

    def __init__(self, factor: float | Point, *, offset: Point = (0, 0), **attributes: Unpack[NodeKeywords]) -> None:
        self.factor = factor
        super().__init__(**attributes)
        self.offset = self.position + offset
        changes.flush_at_next_step(self)

    @property
    def factor(self) -> Vec2:
        return self._t2d_factor

    @factor.setter
    def factor(self, value: Any) -> None:
        self._t2d_factor = arguments.pair(value if hasattr(value, "__len__") else (value, value), "factor")
        mark_drifting(self, self._t2d_factor.x != 1, self._t2d_factor.y != 1)

    @property
    def offset(self) -> Vec2:
        """Its position while the camera is at its starting place."""
        return self._t2d_offset

    @offset.setter
    def offset(self, value: Point) -> None:
        self._t2d_offset = arguments.pair(value, "offset")

    def _t2d_stop_sharing(self) -> None:
        super()._t2d_stop_sharing()
        changes.flush_at_next_step(self)

    def t2d_flush(self) -> bool:
        camera = None if self.t2d_parent is None else camera_over(self)
        if camera is None and not views_over(self):
            return True
        lag, above = Vec2(1.0, 1.0) - self._t2d_factor, Affine()
        if self.t2d_parent is not None:
            above = self.t2d_parent.t2d_world_transform()._replace(tx=0.0, ty=0.0)
            for outer in self.t2d_parent.t2d_lineage():
                if isinstance(outer, Parallax):
                    lag *= outer.factor
        if above.a * above.d != above.b * above.c:
            pan = _ZERO if camera is None else camera.position - camera.t2d_centre
            self.position = self._t2d_offset + above.unapply(*pan * lag)
            if camera is not None and camera.t2d_has_jumped:
                self.teleport(self.position)
        if process.views:
            set_drift(self, Affine(lag.x, 0.0, 0.0, lag.y), _ZERO if camera is None else -camera.t2d_centre, True)
        return True
