"""`x = 0.0` in a user's subclass would hide the node's field. It becomes the field's starting value instead."""

import functools
import inspect
import sys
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


class _Preset(property):
    """A property with a starting value, which is what the class shows, and an instance until it is built."""

    def __init__(self, field: property, value: Any) -> None:
        super().__init__(field.fget, field.fset)
        self.value = value

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        try:
            return self.value if instance is None else super().__get__(instance, owner)
        except AttributeError:
            return self.value


def _survey(bases: Iterable[type]) -> tuple[dict[str, Field], dict[str, Any]]:
    """The public fields of these classes, most basic first, and the plain values that were laid over them."""
    fields: dict[str, Field] = {}
    defaults: dict[str, Any] = {}
    for base in bases:
        for name, value in (vars(base) | vars(base).get("_t2d_covering", {})).items():
            if name not in fields:
                if _is_settable(value) and not name.startswith(("_", "t2d_")):
                    fields[name] = Field(value, base)
            elif not hasattr(value, "__get__"):
                defaults[name] = value
            elif (
                not isinstance(value, Absent | _Preset | MemberDescriptorType) and value is not fields[name].descriptor
            ):
                fields[name] = Field(value, base)
                if not _is_settable(value):
                    del fields[name]
                    defaults.pop(name, None)
    return fields, defaults


def _own_annotations(cls: type) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        # As text: they may name what is not defined yet, such as the class itself.
        return annotationlib.get_annotations(cls, format=annotationlib.Format.STRING)
    return inspect.get_annotations(cls)


def hide_bare_annotations(cls: type, bases: Iterable[type]) -> None:
    """A dataclass would take the inherited field for the default of `x: float`."""
    for name in _survey(bases)[0].keys() & _own_annotations(cls).keys() - vars(cls).keys():
        setattr(cls, name, Absent(name))


def uncover_fields(cls: Any, bases: Iterable[type]) -> tuple[dict[str, Field], dict[str, Any]]:
    """Make every field reachable. Returns them, and the starting values that no dataclass sets itself."""
    fields, defaults = _survey(bases)
    cls._t2d_covering = {name: value for name, value in vars(cls).items() if name in fields} | vars(cls).get(
        "_t2d_covering", {}
    )
    for name, field in fields.items():
        if name in defaults and isinstance(field.descriptor, property):
            setattr(cls, name, _Preset(field.descriptor, defaults[name]))
        elif next(vars(base)[name] for base in cls.__mro__ if name in vars(base)) is not field.descriptor:
            setattr(cls, name, field.descriptor)
    set_by_dataclass = getattr(cls, "__dataclass_fields__", {})
    return fields, {name: value for name, value in defaults.items() if name not in set_by_dataclass}


def pass_as_arguments(base: Any, defaults: dict[str, Any]) -> dict[str, Any]:
    """Take out the starting values that `base.__init__` has parameters for. It gets them unless a caller has others."""
    constructor = base.__init__
    parameters = list(inspect.signature(constructor).parameters)[1:]
    taken = {name: defaults.pop(name) for name in parameters if name in defaults}
    if taken and not hasattr(constructor, "takes_presets"):  # only now, as it slows the making of every such node

        @functools.wraps(constructor)
        def __init__(self: Any, *args: Any, **keywords: Any) -> None:
            presets = {name: self._t2d_presets[name] for name in parameters[len(args) :] if name in self._t2d_presets}
            constructor(self, *args, **presets | keywords)

        __init__.takes_presets = True  # type: ignore[attr-defined]
        base.__init__ = __init__
    return taken
