"""Tiled's custom properties as Python values."""

import copy
from typing import Any

from logic_proc.base import files
from logic_proc.maps.tiled.elements import Element

_CONVERTERS: dict[str, Any] = {"int": int, "object": int, "float": float, "bool": files.truth}


def properties_of(owner: Element) -> dict[str, Any]:
    return {each.text("name"): _value(each) for each in owner.find_all("property")}


def _value(element: Element) -> Any:
    kind = element.text("type", "string")
    value = element.attributes.get("value", element.content)  # a string of several lines is the element's content
    if kind == "list":
        return [_value(item) for item in element.find_all("item")]
    if kind == "class":
        # JSON gives the members no types. They are copied, as a template's property serves many objects.
        return copy.deepcopy(value) if isinstance(value, dict) else properties_of(element)
    if kind == "file":
        return files.beside(element.file, value) if value else None
    if kind == "color":
        return element.color("value")
    if kind in ("int", "float", "object") and value == "":
        value = 0
    try:
        return _CONVERTERS[kind](value) if kind in _CONVERTERS else value
    except (TypeError, ValueError):
        raise ValueError(f"the {kind} property {element.text('name', '')!r} cannot be {value!r}") from None


def is_set(properties: dict[str, object], name: str) -> bool:
    return properties.get(name) in (True, "true")


def is_solid(properties: dict[str, object], default: bool) -> bool:
    # Tiled's properties were all strings once.
    return properties.get("solid", default) in (True, "true")
