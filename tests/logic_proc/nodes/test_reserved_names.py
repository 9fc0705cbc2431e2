"""A subclass owns every name that is not documented and does not start with the reserved prefix."""

import copy
import dataclasses

import numpy as np
import pytest

import tandem2d as t
from logic_proc.store.process import table

WHITE = np.full((8, 8), 255)
TRIANGLE = [(0, 0), (20, 0), (0, 20)]
KINDS = {
    t.Node: lambda: (),
    t.Sprite: lambda: (t.Texture.from_array(WHITE),),
    t.SpriteBatch: lambda: (t.Texture.from_array(WHITE), 2),
    t.NineSlice: lambda: (t.Texture.from_array(WHITE), (20, 20), 2),
    t.TiledSprite: lambda: (t.Texture.from_array(WHITE), (20, 20)),
    t.Circle: lambda: (5,),
    t.Rectangle: lambda: ((5, 5),),
    t.Line: lambda: ((0, 0), (9, 9)),
    t.Polygon: lambda: (TRIANGLE,),
    t.Polyline: lambda: (TRIANGLE,),
    t.CircleBatch: lambda: (2,),
    t.LineBatch: lambda: (2,),
    t.Label: lambda: ("text",),
    t.RadialGradient: lambda: (t.Circle(9), ["red", "blue"]),
    t.Canvas: lambda: (),
    t.Particles: lambda: (),
    t.Group: lambda: (),
    t.Clip: lambda: ((0, 0, 9, 9),),
    t.RenderTexture: lambda: ((8, 8),),
    t.Light: lambda: (9,),
    t.Lighting: lambda: (),
    t.Parallax: lambda: (0.5,),
}
CTYPES_NAMES = ["_b_base_", "_b_needsfree_", "_objects", "_type_", "_fields_", "_length_", "value"]
ORDINARY = "slot parent texture size text kind form tasks listeners defaults changed flush count id settings layout"
NAMES = [f"_{name}" for name in ORDINARY.split()] + CTYPES_NAMES


def unreserved(thing):
    private = (name for name in dir(thing) if name.startswith("_") and not name.endswith("__"))
    # `_abc_impl` is Python's own, in any class that can mix with an ABC.
    return [name for name in private if not name.startswith(("_t2d_", "_abc_impl")) and hasattr(thing, name)]


def test_the_library_keeps_no_other_private_name(director):
    nodes = [director.scene.add(kind(*arguments())) for kind, arguments in KINDS.items()]
    nodes += [director.scene, director.scene.overlay, director.scene.add(t.StatsOverlay())]
    for node in nodes:
        node.run(t.actions.Delay(9))
        node.on("click", print)
    director.step()
    classes = [each for name in t.__all__ if isinstance(each := getattr(t, name), type) and issubclass(each, t.Node)]
    for thing in [*nodes, *classes, t.Blur(), t.Texture.from_array(WHITE)]:
        assert unreserved(thing) == [], thing
    assert unreserved(director) == ["_repr_png_"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_subclass_with_ordinary_private_names_draws_as_its_base(director, kind):
    def picture_of(node):
        director.scene.add(node).position = 32, 32
        director.step(0)
        node.detach()
        return director.screenshot()

    subclass = type(kind)("Child", (type(kind)("Mine", (kind,), dict.fromkeys(NAMES, "class")),), {})
    node = subclass(*KINDS[kind]())
    assert {getattr(node, name) for name in NAMES} == {"class"}
    for name in NAMES:
        setattr(node, name, 3)
    assert np.array_equal(picture_of(node), picture_of(kind(*KINDS[kind]())))
    assert {getattr(each, name) for name in NAMES for each in (node, copy.copy(node))} == {3}


def test_ctypes_names_can_be_instance_attributes():
    node = t.Node()
    for name in CTYPES_NAMES:
        setattr(node, name, 7)
    assert [getattr(node, name) for name in CTYPES_NAMES] == [7] * len(CTYPES_NAMES)
    assert table.poses["guard"][node.t2d_slot] == 0


@pytest.mark.parametrize("kind", [t.Sprite, t.Circle, t.Label, t.Polygon, t.SpriteBatch, t.Particles, t.CustomDraw])
def test_a_drawing_node_that_forgets_its_base_constructor_is_told(director, kind):
    class Forgetful(kind):
        def __init__(self):
            self.health = 3

    director.scene.add(Forgetful())
    with pytest.raises(TypeError, match=r"Forgetful.__init__ must call super\(\).__init__\(\)"):
        director.step()
    director.step()


def test_the_base_constructor_may_come_late_and_a_plain_node_needs_none(director):
    class Late(t.Circle):
        def __init__(self, parent):
            parent.add(self)
            super().__init__(20)

    @dataclasses.dataclass(eq=False)
    class Holder(t.Node):
        health: int = 3

    Late(director.scene.add(Holder()))
    director.step()
    assert director.screenshot()[-1, 0, 0] == 255
