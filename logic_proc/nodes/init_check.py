"""Reports a subclass of a drawing node that never called `super().__init__()`, and so would draw nothing."""

import weakref

from logic_proc.store import changes
from logic_proc.store.interfaces import NodeInterface
from logic_proc.store.process import table


class InitCheck:
    """The check waits for the next step, as a constructor may add its node to a parent before it calls `super()`."""

    def __init__(self) -> None:
        self._suspects: weakref.WeakValueDictionary[int, NodeInterface] = weakref.WeakValueDictionary()

    def watch(self, node: NodeInterface) -> None:
        self._suspects[id(node)] = node
        changes.flush_at_next_step(self)

    def t2d_flush(self) -> bool:
        suspects = list(self._suspects.values())
        self._suspects.clear()
        for node in suspects:
            if node.t2d_parent is not None and not table.columns.kind[node.t2d_slot]:
                raise TypeError(
                    f"{type(node).__name__}.__init__ must call super().__init__(), or the node has nothing to draw; "
                    "a dataclass calls it in __post_init__"
                )
        return False


init_check = InitCheck()
