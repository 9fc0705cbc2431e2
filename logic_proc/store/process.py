"""The state that belongs to the whole process. Nodes and textures live here, with or without a Director."""

import os
import weakref
from collections import defaultdict
from typing import Any

from logic_proc.base.geometry import Affine
from logic_proc.store.element_pool import ElementPool
from logic_proc.store.interfaces import DirectorInterface, DirectorState, Flushable, Presentable, TargetInterface
from logic_proc.store.node_table import NodeTable
from logic_proc.store.registry import Registry
from logic_proc.store.texture_cache import FileCache
from shm.protocol.errors import RendererError


class ProcessState:
    def __init__(self) -> None:
        self.table = NodeTable()
        self.pool = ElementPool(self.table)
        self.registry = Registry()
        self.texture_cache: FileCache[Any, Any] = FileCache()
        self.pending_flushes: weakref.WeakValueDictionary[int, Flushable] = weakref.WeakValueDictionary()
        self.presentables: weakref.WeakValueDictionary[int, Presentable] = weakref.WeakValueDictionary()
        # Targets that accumulate what is drawn into them. While there are any, frames do not coalesce.
        self.uncleared_targets: weakref.WeakValueDictionary[int, object] = weakref.WeakValueDictionary()
        # The nodes with handlers: by event type, then by id, in the order that they began to listen.
        self.listening: defaultdict[str, weakref.WeakValueDictionary[int, Any]] = defaultdict(
            weakref.WeakValueDictionary
        )
        self.views: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()  # every View, by slot
        self.listening_version = 0  # counts changes to `listening`
        # By slot: the nodes that have left a tree since the last sweep for dropped ones.
        self.loose_nodes: dict[int, weakref.ref[Any]] = {}
        self.targets: weakref.WeakValueDictionary[int, TargetInterface] = weakref.WeakValueDictionary()  # by slot
        # The open Directors, ending with the one that was last opened or stepped.
        self.director_states: dict[DirectorState, weakref.ref[DirectorInterface]] = {}
        self.has_had_director = False
        self.has_screen_sizes = False  # whether any node was ever sized in the screen's pixels
        self.picked_pixel: Affine | None = None  # a pixel's axes in the world that the pointer is being sought in
        self.collecting = DirectorState()  # of the Director whose frame is being collected

    @property
    def directors(self) -> list[DirectorInterface]:
        return [director for each in list(self.director_states.values()) if (director := each()) is not None]

    @property
    def director(self) -> DirectorInterface | None:
        """The one that is stepping, or else was last opened or stepped."""
        living = (each() for each in reversed(list(self.director_states.values())))
        return next((director for director in living if director is not None), None)

    def make_current(self, state: DirectorState) -> None:
        states = self.director_states
        if len(states) > 1 and (director := states.pop(state, None)) is not None:
            states[state] = director

    def open_director(self, purpose: str) -> DirectorInterface:
        if (director := self.director) is None:
            raise RendererError(f"{purpose} needs an open Director")
        return director

    def painter_of(self, target: TargetInterface) -> DirectorInterface:
        """Its owner, unless only another has drawn it."""
        holders = [each for each in self.directors if each.t2d_holds(target.t2d_image)]
        owners = [each for each in holders if each.t2d_state is target.t2d_owner]
        return (owners or holders or [self.open_director("reading a RenderTexture")])[-1]


process = ProcessState()
if hasattr(os, "register_at_fork"):  # a forked child inherits the objects, but not their renderers
    os.register_at_fork(after_in_child=process.director_states.clear)
# These are never replaced, so setters reach them by name and save an attribute look-up.
table, pool, registry = process.table, process.pool, process.registry
