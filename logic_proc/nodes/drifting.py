"""Parallax in views. A layer is placed for the scene's camera, and each view shifts it by what its own camera adds."""

import weakref
from typing import Any

from logic_proc.base.geometry import Affine, Vec2
from logic_proc.nodes.fields import columns, store
from logic_proc.nodes.node import Node
from logic_proc.nodes.scene import camera_over, world_root
from logic_proc.store.process import process
from shm.protocol import rows

_layers: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()  # by slot
_ZERO = Vec2(0.0, 0.0)


def views_over(node: Node) -> list[Any]:
    """Those whose world is in the same tree as the node."""
    if not process.views:
        return []
    root = world_root(node)
    return [view for view in process.views.values() if world_root(view.world) is root]


def set_drift(layer: Any, lag: Affine, start: Vec2, from_corner: bool) -> None:
    """As the "drift" of a group in `shm.protocol.wire`."""
    layer.t2d_configure(drift=(*map(float, (*lag[:4], *start)), from_corner))
    _layers[layer.t2d_slot] = layer


def mark_drifting(layer: Node, along_x: bool, along_y: bool) -> None:
    """For pixel snapping: the axes on which a group moves against the camera."""
    drifts = rows.DRIFTS_X * along_x | rows.DRIFTS_Y * along_y
    store(layer, "flags", columns.flags[layer.t2d_slot] & ~(rows.DRIFTS_X | rows.DRIFTS_Y) | drifts)


def drift_in(view: Any, node: Node) -> Vec2:
    """From where the node is in the world, to where the view shows it."""
    total = _ZERO
    for layer in node.t2d_lineage():
        if layer.t2d_slot in _layers and (drift := _layers[layer.t2d_slot].t2d_setting("drift")) is not None:
            *lag, x, y, from_corner = drift
            camera = camera_over(layer)
            ahead = view.camera.position - (_ZERO if camera is None else camera.position)
            total += Affine(*lag).apply(*ahead - (x, y) - view.camera.t2d_centre * int(from_corner))
    return total


def drifts_in(view: Any) -> set[Vec2]:
    """Every answer that `drift_in` can give."""
    return {_ZERO, *(drift_in(view, layer) for layer in list(_layers.values()))}
