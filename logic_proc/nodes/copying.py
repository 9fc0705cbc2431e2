"""How nodes are copied."""

import copy
import functools
from collections.abc import Callable
from types import MemberDescriptorType
from typing import Any, Self

from logic_proc.nodes.fields import fields, store
from logic_proc.nodes.row_object import RowObject
from logic_proc.store.process import table

_FIELDS_LEFT_OUT = ("parent", "arrival", "generation", "first", "count")
_ATTRIBUTES_LEFT_OUT = ("t2d_first_child", "t2d_tasks", "t2d_listeners", "t2d_views", "t2d_stand")


@functools.lru_cache(256)
def _slots_of(cls: type) -> set[str]:
    members = (item for each in cls.__mro__ for item in vars(each).items())
    return {name for name, kind in members if isinstance(kind, MemberDescriptorType)} - set(RowObject.__slots__)


class Copyable(RowObject):
    __slots__ = ()

    def __copy__(self) -> Self:
        """A detached node like this one, without its children, its listeners and what is scheduled on it."""
        clone = self._t2d_blank_clone()
        self._t2d_fill_clone(clone, lambda value: value)
        return clone

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """As `copy`, with the subtree and the attributes copied too. Textures and materials are shared."""
        subtree: list[Any] = [self]
        for node in subtree:
            memo[id(node)] = node._t2d_blank_clone()
            subtree += [child for child in node.children if id(child) not in memo]
        for node in subtree:
            node._t2d_fill_clone(memo[id(node)], lambda value: copy.deepcopy(value, memo))
        for node in reversed(subtree):
            for child in sorted(node.children, key=lambda each: fields["arrival"][each.t2d_slot]):
                memo[id(node)].add(memo[id(child)])
        return memo[id(self)]  # type: ignore[no-any-return]

    def _t2d_blank_clone(self) -> Self:
        return RowObject.__new__(type(self))

    def _t2d_fill_clone(self, clone: Self, duplicate: Callable[[Any], Any]) -> None:
        table.poses[clone.t2d_slot] = table.poses[self.t2d_slot]
        for name, column in fields.items():
            if name not in _FIELDS_LEFT_OUT and column[clone.t2d_slot] != column[self.t2d_slot]:
                store(clone, name, column[self.t2d_slot])
        for name in filter(lambda name: hasattr(self, name), _slots_of(type(self))):
            setattr(clone, name, duplicate(getattr(self, name)))
        kept = {name: value for name, value in vars(self).items() if name not in _ATTRIBUTES_LEFT_OUT}
        clone.__dict__.update({name: duplicate(value) for name, value in kept.items()})
        clone._t2d_stop_sharing()

    def _t2d_stop_sharing(self) -> None:
        """On a fresh copy: replace whatever only one node may own."""
