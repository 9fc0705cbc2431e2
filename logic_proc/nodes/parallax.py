"""Parallax: a layer that the camera moves past more slowly, or more quickly, than the rest."""

from typing import Any, Unpack

from logic_proc.base import arguments
from logic_proc.base.geometry import Point, Vec2
from logic_proc.nodes.fields import columns, store
from logic_proc.nodes.groups import Layer
from logic_proc.nodes.node import NodeKeywords
from logic_proc.nodes.scene import camera_over
from logic_proc.store import changes
from shm.protocol import rows


class Parallax(Layer):
    """Scrolls `factor` times as far as the world: 0 stays on the screen, 1 moves with the world.

    The factors of nested layers multiply. The camera drives its `position`. To shift the layer, set `offset`.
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
        drifts = rows.DRIFTS_X * (self._t2d_factor.x != 1) | rows.DRIFTS_Y * (self._t2d_factor.y != 1)
        store(self, "flags", columns.flags[self.t2d_slot] & ~(rows.DRIFTS_X | rows.DRIFTS_Y) | drifts)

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
        if self.t2d_parent is not None and (camera := camera_over(self)) is not None:
            x, y = camera.position - camera.t2d_centre
            for outer in self.t2d_parent.t2d_lineage():
                if isinstance(outer, Parallax):
                    x, y = x * outer.factor.x, y * outer.factor.y
            above = self.t2d_parent.t2d_world_transform()._replace(tx=0.0, ty=0.0)
            if above.a * above.d != above.b * above.c:
                self.position = self._t2d_offset + above.unapply(
                    x * (1 - self._t2d_factor.x), y * (1 - self._t2d_factor.y)
                )
        return True
