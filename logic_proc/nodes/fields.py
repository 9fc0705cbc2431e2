"""Properties that live in a node's row."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from logic_proc.store.process import table

Read = TypeVar("Read")
Written = TypeVar("Written")

if TYPE_CHECKING:

    class Field(Generic[Read, Written]):
        def __init__(self, read: Callable[[Any], Read], write: Callable[[Any, Written], None], doc: str) -> None: ...
        def __get__(self, node: object, owner: type | None = None) -> Read: ...
        def __set__(self, node: object, value: Written) -> None: ...
else:

    class Field(Generic[Read, Written]):
        """A plain property. Annotate one that holds numbers, or pyright refuses `self.size += ...` in a subclass."""

        def __new__(cls, read, write, doc):
            return property(read, write, doc=doc)


fields, columns = table.fields, table.columns


def store(node: Any, name: str, value: Any) -> None:
    """Write one field of the node's row, to be sent with the next frame if that changes it."""
    column, slot = fields[name], node.t2d_slot
    if column[slot] != value:
        table.dirty[slot] = True
        try:
            column[slot] = value
        except TypeError:
            raise not_a_number(name, value) from None


def raise_flag(node: Any, bit: int) -> None:
    store(node, "flags", columns.flags[node.t2d_slot] | bit)


def not_a_number(name: str, value: object) -> TypeError:
    return TypeError(f"{name} takes a number, not {value!r}")


def number(name: str, doc: str) -> Any:
    def read(node: Any) -> float:
        return fields[name][node.t2d_slot]  # type: ignore[no-any-return]

    def write(node: Any, value: float) -> None:
        column, slot = fields[name], node.t2d_slot  # `store` written out, as the call would add a third
        if column[slot] != value:
            table.dirty[slot] = True
            try:
                column[slot] = value
            except TypeError:
                raise not_a_number(name, value) from None

    return Field(read, write, doc)


def flag(bit: int, doc: str, *, inverted: bool = False) -> Any:
    when_true, when_false = (0, bit) if inverted else (bit, 0)

    def read(node: Any) -> bool:
        return columns.flags[node.t2d_slot] & bit == when_true  # type: ignore[no-any-return]

    def write(node: Any, value: bool) -> None:
        slot = node.t2d_slot
        flags = columns.flags[slot]
        if flags & bit != (when_true if value else when_false):
            table.dirty[slot] = True
            columns.flags[slot] = flags ^ bit

    return Field(read, write, doc)


def setting(name: str, check: Callable[[Written, str], Read], doc: str) -> "Field[Read, Written]":
    """A checked value kept as `_t2d_name`. Writing it calls the node's `t2d_changed`."""
    private = f"_t2d_{name}"

    def read(node: Any) -> Read:
        return getattr(node, private)  # type: ignore[no-any-return]

    def write(node: Any, value: Written) -> None:
        checked = check(value, name)
        try:
            setattr(node, private, checked)
            node.t2d_changed()
        except KeyboardInterrupt:
            if hasattr(node, private):  # else its constructor was cut short
                node.t2d_changed()
            raise

    return Field(read, write, doc)
