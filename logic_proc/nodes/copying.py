"""How nodes are copied."""

import copy
import copyreg
from collections.abc import Callable
from typing import Any, Self

from logic_proc.nodes.fields import fields, store
from logic_proc.nodes.row_object import RowObject
from logic_proc.store.node_table import table

_FIELDS_LEFT_OUT = ("parent", "arrival", "generation", "first", "count")
_ATTRIBUTES_LEFT_OUT = ("_first_child", "_tasks", "_listeners")


class Copyable(RowObject):
    __slots__ = ()

    def __copy__(self) -> Self:
        """A detached node like this one, without its children, its listeners and what is scheduled on it."""
        twin = self._blank_twin()
        self._fill_twin(twin, lambda value: value)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """As `copy`, with the subtree and the attributes copied too. Textures and materials are shared."""
        subtree: list[Any] = [self]
        for node in subtree:
            memo[id(node)] = node._blank_twin()
            subtree += [child for child in node.children if id(child) not in memo]
        for node in subtree:
            node._fill_twin(memo[id(node)], lambda value: copy.deepcopy(value, memo))
        for node in reversed(subtree):
            for child in sorted(node.children, key=lambda each: fields["arrival"][each._slot]):
                memo[id(node)].add(memo[id(child)])
        return memo[id(self)]  # type: ignore[no-any-return]

    def _blank_twin(self) -> Self:
        return RowObject.__new__(type(self))

    def _fill_twin(self, twin: Self, duplicate: Callable[[Any], Any]) -> None:
        table.poses[twin._slot] = table.poses[self._slot]
        for name, column in fields.items():
            if name not in _FIELDS_LEFT_OUT:
                store(twin, name, column[self._slot])
        slots = set(copyreg._slotnames(type(self))) - set(RowObject.__slots__)  # type: ignore[attr-defined]
        for name in filter(lambda name: hasattr(self, name), slots):
            setattr(twin, name, duplicate(getattr(self, name)))
        kept = {name: value for name, value in vars(self).items() if name not in _ATTRIBUTES_LEFT_OUT}
        twin.__dict__.update({name: duplicate(value) for name, value in kept.items()})
        twin._stop_sharing()

    def _stop_sharing(self) -> None:
        """On a fresh copy: replace whatever only one node may own."""
