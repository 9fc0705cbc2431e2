"""Editors and type checkers know of every keyword that a node takes."""

import inspect
import typing

import pytest

import tandem2d
from tandem2d import MapLayer, Node, TileMap

EXPORTED = [getattr(module, name) for module in (tandem2d, tandem2d.ui) for name in module.__all__]
# Maps and their layers are made by `load` and `from_array`.
NODES = [
    cls
    for cls in EXPORTED
    if inspect.isclass(cls) and issubclass(cls, Node) and not issubclass(cls, MapLayer | TileMap)
]


@pytest.mark.parametrize("cls", NODES)
def test_the_annotations_name_every_keyword(cls):
    *named, rest = inspect.signature(cls.__init__).parameters.values()
    (keywords,) = typing.get_args(rest.annotation)
    assert cls._t2d_keywords - {parameter.name for parameter in named} - keywords.__annotations__.keys() == set()
