"""`x = 0.0` in a user's subclass would hide the node's field. It becomes the field's starting value instead."""

from collections.abc import Iterable
from types import MemberDescriptorType
from typing import Any, NamedTuple


class Field(NamedTuple):
    descriptor: Any
    owner: type


def _is_settable(attribute: object) -> bool:
    return attribute.fset is not None if isinstance(attribute, property) else hasattr(attribute, "__set__")


class Absent:
    """Hides an inherited attribute, and leaves its name to the user."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> None:
        raise AttributeError(f"{owner.__name__!r} object has no attribute {self._name!r}")


def _survey(bases: Iterable[type]) -> tuple[dict[str, Field], dict[str, Any]]:
    """The public fields of these classes, most basic first, and the plain values that were laid over them."""
    fields: dict[str, Field] = {}
    defaults: dict[str, Any] = {}
    for base in bases:
        for name, value in (vars(base) | vars(base).get("_covering", {})).items():
            if name not in fields:
                if _is_settable(value) and not name.startswith("_"):
                    fields[name] = Field(value, base)
            elif not hasattr(value, "__get__"):
                defaults[name] = value
            elif not isinstance(value, Absent | MemberDescriptorType) and value is not fields[name].descriptor:
                fields[name] = Field(value, base)
                if not _is_settable(value):
                    del fields[name]
                    defaults.pop(name, None)
    return fields, defaults


def hide_bare_annotations(cls: type, bases: Iterable[type]) -> None:
    """A dataclass would take the inherited field for the default of `x: float`."""
    for name in _survey(bases)[0].keys() & vars(cls).get("__annotations__", {}).keys() - vars(cls).keys():
        setattr(cls, name, Absent(name))


def uncover_fields(cls: Any, bases: Iterable[type]) -> tuple[dict[str, Field], dict[str, Any]]:
    """Make every field reachable. Returns them, and the starting values that no dataclass sets itself."""
    fields, defaults = _survey(bases)
    cls._covering = {name: value for name, value in vars(cls).items() if name in fields}
    for name, field in fields.items():
        # Also where a base covers it, as that base may have no instance yet.
        if next(vars(base)[name] for base in cls.__mro__ if name in vars(base)) is not field.descriptor:
            setattr(cls, name, field.descriptor)
    set_by_dataclass = getattr(cls, "__dataclass_fields__", {})
    return fields, {name: value for name, value in defaults.items() if name not in set_by_dataclass}
