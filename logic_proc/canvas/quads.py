"""Writes a canvas's circles, rectangles, lines and images, all at once, as the rows that such nodes have."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.canvas.calls import CIRCLE, ELLIPSE, IMAGE, LINE, RECT
from logic_proc.nodes.shapes import FULLY_ROUND, QUAD_RANGE
from logic_proc.store.process import table
from shm.protocol import rows
from shm.protocol.tables import opaque

_FORMS = np.array([rows.BOX, rows.BOX, rows.BOX, rows.LINE, rows.PICTURE], np.uint8)

CALLS_A_PASS = 4096
# Used again, as fresh memory of this size costs more to touch than all the arithmetic.
_NODES, _POSES = np.zeros(CALLS_A_PASS, rows.NODE), np.zeros(CALLS_A_PASS, rows.POSE)


def write_quads(slots: NDArray[np.intp], calls: NDArray[Any], y_down: bool) -> NDArray[np.intp]:
    """At most CALLS_A_PASS. Returns which calls are lines too long for a quad. Those are left undrawn."""
    nodes, poses = _NODES[: len(slots)], _POSES[: len(slots)]
    opaque(table.rows).take(slots, out=opaque(nodes), mode="clip")
    kind, x, y, u, v = (calls[name].copy() for name in ("kind", "x", "y", "u", "v"))
    is_circle, is_line, is_rect, up = kind == CIRCLE, kind == LINE, kind == RECT, -1.0 if y_down else 1.0
    poses["x"], poses["y"], poses["rotation"] = x, y * up, calls["rotation"]
    nodes["kind"], nodes["form"], nodes["color"] = rows.QUAD, _FORMS.take(kind), calls["color"]
    nodes["content"], nodes["scale_x"], nodes["scale_y"] = calls["texture"], 1, 1
    with np.errstate(over="ignore", invalid="ignore"):
        # A line is measured from its start, which is then as exact as any position.
        wide = np.where(is_line, u - x, u * (1.0 + is_circle))
        high = np.where(is_line, (v - y) * up, np.where(is_circle, wide, v))
        nodes["extent_x"], nodes["extent_y"], nodes["stroke"] = wide, high, calls["stroke"]
        nodes["corner"] = calls["corner"] + is_circle * FULLY_ROUND
        nodes["anchor_x"] = centred = 0.5 * (kind <= ELLIPSE)
        nodes["anchor_y"] = centred + is_rect if y_down else centred
        if len(at := (kind == ELLIPSE).nonzero()[0]):  # a scaled circle
            _set(nodes, at, extent_x=2, extent_y=2, corner=FULLY_ROUND, scale_x=u[at], scale_y=v[at])
        if len(at := (kind == IMAGE).nonzero()[0]):
            _set(nodes, at, extent_x=0, extent_y=0, corner=0, stroke=0)
            _set(nodes, at, anchor_x=u[at], anchor_y=1 - v[at] if y_down else v[at])
            _set(nodes, at, scale_x=calls["corner"][at], scale_y=calls["stroke"][at])
        length = abs(wide) + abs(high)
        too_long = (is_line & (length > QUAD_RANGE * np.minimum(calls["stroke"], 1))).nonzero()[0]
        too_long = too_long[np.isfinite(length[too_long]) & (calls["stroke"][too_long] > 0)]
    nodes["kind"][too_long] = rows.PLAIN
    opaque(table.rows).put(slots, opaque(nodes))
    opaque(table.poses).put(slots, opaque(poses))
    table.jumped_slots[slots] = True  # the row may have drawn something else, which must not glide here
    return np.asarray(too_long)


def size_in_pixels(slots: NDArray[np.intp], calls: NDArray[Any]) -> None:
    """Before `write_quads`. An ellipse is a scaled circle, and keeps to the canvas's units."""
    blends = table.rows["blend"]
    blends[slots] = blends[slots] & rows.BLEND_MASK | rows.IN_PIXELS * (calls["kind"] != ELLIPSE)


def erase_quads(slots: NDArray[np.intp]) -> None:
    _set(table.rows, slots, kind=rows.PLAIN, content=0)
    table.dirty_slots[slots] = True


def _set(nodes: NDArray[Any], at: NDArray[np.intp], **values: Any) -> None:
    for name, value in values.items():
        nodes[name][at] = value
