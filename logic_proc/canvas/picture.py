"""The nodes that show a canvas's calls. They are used again from step to step.

They hang from the canvas in the node table alone, where the renderer sees them and users do not. Their `z` gives
the order of the calls: quad `i` has `i + 1` for good, and a whole node fits between two of those.
"""

import weakref
from collections import defaultdict
from typing import Any

import numpy as np

from logic_proc.canvas.calls import QUAD_CALL, Calls, NodeCall
from logic_proc.canvas.quads import CALLS_A_PASS, erase_quads, size_in_pixels, write_quads
from logic_proc.nodes.drawable import Drawable
from logic_proc.nodes.fields import fields, store
from logic_proc.nodes.node import Node
from logic_proc.nodes.shapes import Line
from logic_proc.resources.material import Material
from logic_proc.resources.texture import Texture
from logic_proc.store.process import table
from shm.protocol.rows import BLEND_MASK, SCREEN_SIZED

_PASSED_ON = "blend", "material", "global_z"  # what children do not inherit
_Z_A_NODE = 2.0**-24
_SPARE_QUADS = 256


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray):
        return bool(one.tobytes() == other.tobytes())
    return bool(one == other)


class Picture:
    def __init__(self, canvas: Node, in_pixels: bool) -> None:
        self._canvas, self._in_pixels = weakref.ref(canvas), in_pixels
        self.origin = Node()
        self.origin.t2d_hang_from(canvas.t2d_slot)
        self._quads: list[Node] = []
        self._slots = np.zeros(0, np.intp)
        self._nodes: defaultdict[Any, list[tuple[Node, dict[str, Any]]]] = defaultdict(list)  # by class
        self._nodes_used: defaultdict[Any, int] = defaultdict(int)
        self._quads_shown = self._node_calls_shown = 0
        self._passed_on: list[Any] = [0, 0, 0.0]
        # The rows name these until the next step, whatever the canvas lets go of meanwhile.
        self._textures: dict[int, Texture] = {}
        self._material: Material | None = None

    @property
    def is_empty(self) -> bool:
        return not (self._quads_shown or self._node_calls_shown)

    def replace(self, calls: Calls, y_down: bool) -> None:
        shown_before = self._quads_shown
        self._quads_shown = self._node_calls_shown = 0
        self._nodes_used.clear()
        self._textures = {}
        self.extend(calls, y_down)
        if self._quads_shown < shown_before:
            erase_quads(self._slots[self._quads_shown : shown_before])
        if len(self._quads) > 4 * self._quads_shown + _SPARE_QUADS:
            self._slots = self._slots[: 2 * self._quads_shown].copy()
            del self._quads[len(self._slots) :]
        for kind, nodes in self._nodes.items():
            del nodes[self._nodes_used[kind] :]

    def extend(self, calls: Calls, y_down: bool) -> None:
        """Add those of the calls that are past the ones it shows."""
        end = len(calls.quads)
        if self._quads_shown < end:
            self._textures |= calls.textures
            self._reserve(end)
        for first in range(self._quads_shown, end, CALLS_A_PASS):
            quads = np.frombuffer(b"".join(calls.quads[first : first + CALLS_A_PASS]), QUAD_CALL)
            slots = self._slots[first : first + len(quads)]
            if self._in_pixels:
                size_in_pixels(slots, quads)
            for at in write_quads(slots, quads, y_down).tolist():
                self._show(_long_line(first + at, quads[at], y_down), 0)
        self._quads_shown = end
        for number in range(self._node_calls_shown, len(calls.nodes)):
            self._show(calls.nodes[number], number + 1)
        self._node_calls_shown = len(calls.nodes)

    def take_settings(self, canvas: Drawable) -> None:
        passed_on = [fields[name][canvas.t2d_slot] for name in _PASSED_ON]
        if passed_on != self._passed_on:
            self._passed_on, self._material = passed_on, canvas.material
            self._pass_on([*self._slots, *(node.t2d_slot for nodes in self._nodes.values() for node, _ in nodes)])

    def _pass_on(self, slots: Any) -> None:
        sizing = table.rows["blend"][slots] & SCREEN_SIZED  # which is each node's own
        for name, value in zip(_PASSED_ON, self._passed_on, strict=True):
            table.rows[name][slots] = value & BLEND_MASK | sizing if name == "blend" else value
        table.dirty_slots[slots] = True

    def _reserve(self, count: int) -> None:
        if count > (held := len(self._quads)):
            added = [Node() for _ in range(max(count - held, held // 8))]
            slots = np.array([node.t2d_slot for node in added], np.intp)
            table.rows["parent"][slots], table.rows["z"][slots] = self.origin.t2d_slot, np.arange(len(added)) + held + 1
            table.tree_version += 1
            self._pass_on(slots)
            self._quads += added
            self._slots = np.concatenate([self._slots, slots])

    def _show(self, call: NodeCall, rank: int) -> None:
        nodes, at, attributes = self._nodes[call.kind], self._nodes_used[call.kind], call.attributes
        if at < len(nodes):
            node, before = nodes[at]
            for name, value in attributes.items():
                if not _is_same(value, before[name]):
                    setattr(node, name, value)
                    table.jumped[node.t2d_slot] = True
            nodes[at] = node, attributes
        else:
            node = call.kind(**attributes)
            if self._in_pixels:
                vars(node)["t2d_canvas"] = self._canvas
                setattr(node, "in_pixels" if hasattr(node, "in_pixels") else "keep_size", True)
            node.t2d_hang_from(self.origin.t2d_slot)
            self._pass_on(node.t2d_slot)
            nodes.append((node, attributes))
        self._nodes_used[call.kind] = at + 1
        store(node, "z", call.quads_before + rank * _Z_A_NODE)


def _long_line(index: int, call: Any, y_down: bool) -> NodeCall:
    """It takes the place of its own quad."""
    _, color, x, y, u, v, corner, width, *_ = call.item()
    up = -1 if y_down else 1
    attributes = {"start": (x, y * up), "end": (u, v * up), "width": width, "cap": "round" if corner else "butt"}
    return NodeCall(index + 1, Line, attributes | {"color": tuple(color.to_bytes(4, "little"))})
