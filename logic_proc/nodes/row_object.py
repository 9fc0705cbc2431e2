"""The base of Node: an object that lies over its row of the pose table, yet acts like any other object.

`x`, `y` and `rotation` are ctypes fields, which read and write the table at twice the speed of a property.
The rest of this module hides that ctypes is there. The base is `py_object`, over the row's empty first
word, because numpy then takes a list of nodes for objects rather than for records (`rng.choice(sprites)`).
"""

import abc
import ctypes
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Protocol, Self

from logic_proc.nodes.class_defaults import Absent, hide_bare_annotations, pass_as_arguments, uncover_fields
from logic_proc.store.process import table
from shm.protocol.rows import POSE


class _Pose(ctypes.Structure):
    _fields_ = [(name, ctypes.c_double) for name in POSE.names or ()]


_FIRST_ROW, _ROW_BYTES = table.poses.ctypes.data, POSE.itemsize
_CTYPES_BASES = ctypes.py_object.__mro__[:-1]
_CTYPES_NAMES = ("value", "_objects", "_type_", "_b_base_", "_b_needsfree_")

if TYPE_CHECKING:
    _MetaBases = (abc.ABCMeta,)

    class _Base:
        """Type checkers see a plain class."""

else:
    _Base, _MetaBases = ctypes.py_object, (type(ctypes.py_object), type(Protocol))


class _Meta(*_MetaBases):  # type: ignore[misc]
    """Lets nodes mix with ABCs and protocols, and keeps `isinstance` as quick as for a plain class."""

    __instancecheck__ = type.__instancecheck__
    __subclasscheck__ = type.__subclasscheck__

    def __new__(mcs, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **keywords: Any) -> Any:
        # ctypes reads `_type_` only while it builds a class. `__init__` then hands the name back to the user.
        return super().__new__(mcs, name, bases, {**namespace, "_type_": "O"}, **keywords)

    def __init__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **keywords: Any) -> None:
        super().__init__(name, bases, namespace, **keywords)
        if "_type_" in namespace:
            cls._type_ = namespace["_type_"]
        else:
            del cls._type_
        cls.__abstractmethods__: frozenset[str] = frozenset()
        abc.update_abstractmethods(cls)
        _unhide_later_mixins(cls)
        cls._t2d_is_users = not cls.__module__.startswith("logic_proc.")
        cls._t2d_starting_values: Any = None
        if not cls._t2d_is_users:
            _settle(cls)
            return
        hide_bare_annotations(cls, _own_bases(cls))
        if cls.__del__ is not RowObject.__del__:
            cls.__del__: Any = _then_release(cls.__del__)

    def __setattr__(cls, name: str, value: Any) -> None:
        """`Enemy.opacity = 99`, later on, is a new starting value too."""
        if (
            vars(cls).get("_t2d_starting_values") is None
            or name not in cls._t2d_keywords - {"name"}
            or hasattr(value, "__get__")
        ):
            super().__setattr__(name, value)
            return
        cls._t2d_covering[name] = value
        settled = [cls]
        for each in settled:
            _settle(each)
            settled += each.__subclasses__()


def _own_bases(cls: Any) -> list[type]:
    return [base for base in reversed(cls.__mro__) if base not in _CTYPES_BASES]


def _settle(cls: Any) -> None:
    """For a user's class this waits for the first instance, so that decorators see the class as it was written."""
    fields, defaults = uncover_fields(cls, _own_bases(cls))
    cls._t2d_defaults, cls._t2d_keywords, cls._t2d_presets = defaults, frozenset([*fields, "name"]), {}
    if not cls._t2d_is_users:
        return
    built_in = next(
        base for base in cls.__mro__ if not vars(base).get("_t2d_is_users", True) and "__init__" in vars(base)
    )
    cls._t2d_presets = pass_as_arguments(built_in, defaults)
    # Node's own fields work on a blank row, so they start out set, whenever `__init__` is called, if ever.
    early = [name for name in defaults if "_t2d_fields_need_no_init" in vars(fields[name].owner)]
    cls._t2d_starting_values = [(name, defaults.pop(name)) for name in early]


def _unhide_later_mixins(cls: Any) -> None:
    """A mixin listed after the node's class comes after ctypes, whose names would win over its own."""
    order = cls.__mro__
    earlier, later = order[: order.index(_Base) - 1], order[order.index(_CTYPES_BASES[-1]) + 1 : -1]
    for name in (*_CTYPES_NAMES, "__bool__", "__hash__", "__del__"):
        owners = [base for base in earlier + later if name in vars(base)]
        if owners and owners[0] in later:
            setattr(cls, name, vars(owners[0])[name])


def _then_release(finalise: Callable[[Any], None]) -> Callable[[Any], None]:
    @functools.wraps(finalise)
    def __del__(self: "RowObject") -> None:
        try:
            finalise(self)
        finally:
            if type(self).__del__ is __del__:  # else a subclass called this, and is still using the node
                RowObject.__del__(self)

    return __del__


if TYPE_CHECKING:
    _RowMeta = abc.ABCMeta  # pyright cannot follow the real one, and would let any misspelt attribute through
else:
    _RowMeta = _Meta


class RowObject(_Base, metaclass=_RowMeta):
    __slots__ = ("_t2d_next_sibling", "_t2d_previous_sibling", "t2d_parent", "t2d_slot")
    t2d_slot: int
    t2d_parent: Any
    _t2d_previous_sibling: Any
    _t2d_next_sibling: Any
    _t2d_defaults: ClassVar[dict[str, Any]]
    _t2d_keywords: ClassVar[frozenset[str]]
    _t2d_is_users: ClassVar[bool]
    _t2d_fields_need_no_init = True
    _t2d_starting_values: ClassVar[Any]

    if TYPE_CHECKING:
        x: float
        y: float
        rotation: float
    else:
        x, y, rotation = _Pose.x, _Pose.y, _Pose.rotation
        value, _objects, _type_, _b_base_, _b_needsfree_ = map(Absent, _CTYPES_NAMES)
        __hash__ = object.__hash__

    def __new__(cls, /, *args: Any, **keywords: Any) -> Self:
        is_users = cls._t2d_is_users
        if is_users and cls.__abstractmethods__:
            missing = ", ".join(sorted(cls.__abstractmethods__))
            raise TypeError(f"Can't instantiate abstract class {cls.__name__} with abstract methods {missing}")
        slot = table.free.pop() if table.free else table.allocate()
        self: Self = _at_address(cls, _FIRST_ROW + slot * _ROW_BYTES)
        self.t2d_slot = slot
        self.t2d_parent = self._t2d_next_sibling = None
        if is_users:
            self.__dict__ = {}  # the interpreter's quick attribute lookup works on this, not on a lazy dict
            if cls._t2d_starting_values is None:
                _settle(cls)
            for name, value in cls._t2d_starting_values:
                setattr(self, name, value)
        return self

    def __bool__(self) -> bool:
        return not hasattr(type(self), "__len__") or len(self) > 0  # type: ignore[arg-type]

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle {self!r}: a node belongs to its process; save or send the state it shows")

    def __del__(self, queue_release: Callable[[int], None] = table.released.append) -> None:
        try:
            queue_release(self.t2d_slot)
        except AttributeError:  # Ctrl-C came before it had a slot
            return


_at_address: Any = _Meta.from_address
