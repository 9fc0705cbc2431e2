"""The state that belongs to the whole process. Nodes and textures live here, with or without a Director."""

import weakref
from collections import defaultdict
from typing import Any

from logic_proc.store.element_pool import ElementPool
from logic_proc.store.interfaces import DirectorInterface, DirectorState, Flushable, Presentable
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
        self.listening_version = 0  # counts changes to `listening`
        # By slot: the nodes that have left a tree since the last sweep for dropped ones.
        self.loose_nodes: dict[int, weakref.ref[Any]] = {}
        self.director: DirectorInterface | None = None  # the open one
        self.has_had_director = False
        self.collecting = DirectorState()  # of the Director whose frame is being collected

    def open_director(self, purpose: str) -> DirectorInterface:
        if self.director is None:
            raise RendererError(f"{purpose} needs an open Director")
        return self.director


process = ProcessState()
# These are never replaced, so setters reach them by name and save an attribute look-up.
table, pool, registry = process.table, process.pool, process.registry
