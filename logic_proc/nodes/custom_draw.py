"""The custom command: a user's GL code, run in the render process."""

import importlib.util
import os
import re
import sys
from collections.abc import Mapping
from typing import Any, Unpack

from logic_proc.nodes.fields import store
from logic_proc.nodes.node import Node, NodeKeywords
from logic_proc.store import changes
from logic_proc.store.resource import Resource
from shm.protocol import packing, rows


class _Call(Resource):
    t2d_command = "custom"

    def __init__(self, name: str, search_path: list[bytes], params: bytes) -> None:
        self.name, self.search_path, self.params = name, search_path, params
        super().__init__()

    def t2d_fields(self) -> dict[str, Any]:
        return {"name": self.name, "search_path": self.search_path, "params": self.params}


class CustomDraw(Node):
    """Makes one instance of `"module:Class"` in the renderer, and calls its `draw(frame)` in this node's place.

    `params` is a dict of plain data and numpy arrays. Changes to it, also in place, go out with each step.
    """

    _t2d_needs_init = True

    def __init__(
        self, target: str, params: Mapping[str, Any] | None = None, **attributes: Unpack[NodeKeywords]
    ) -> None:
        if not isinstance(target, str) or not re.fullmatch(r"[\w.]+:[\w.]+", target):
            raise ValueError(f'CustomDraw takes "module:Class", not {target!r}')
        if target.startswith("__main__:"):
            raise ValueError("the renderer does not run your script: put the class in a module beside it")
        if re.match(r"render_proc[.:]", target) and (spec := importlib.util.find_spec("render_proc")):
            raise ValueError(f"the renderer's own package is called render_proc; rename {spec.origin or target}")
        self.params = dict(params or {})
        self._t2d_own_call(target, [os.fsencode(os.path.abspath(folder)) for folder in sys.path])
        super().__init__(**attributes)

    def _t2d_own_call(self, name: str, search_path: list[bytes]) -> None:
        self._t2d_call = _Call(name, search_path, packing.pack(self.params))
        store(self, "content", self._t2d_call.t2d_id)
        store(self, "kind", rows.CUSTOM)
        changes.flush_at_next_step(self)

    def _t2d_stop_sharing(self) -> None:
        self.params = dict(self.params)
        self._t2d_own_call(self._t2d_call.name, self._t2d_call.search_path)

    def t2d_flush(self) -> bool:
        if not changes.can_show(self.t2d_slot):
            return True
        packed = packing.pack(self.params)
        if packed != self._t2d_call.params:
            self._t2d_call.params = packed
            self._t2d_call.t2d_changed()
        return True
