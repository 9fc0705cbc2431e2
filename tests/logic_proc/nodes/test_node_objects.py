"""Nodes are ordinary Python objects, and need no Director."""

import abc
import copy
import dataclasses
import gc
import pickle
import random
import subprocess
import sys
import weakref
from typing import Generic, Protocol, TypeVar, runtime_checkable

import numpy as np
import pytest

from logic_proc.store.process import table
from tandem2d import Circle, Node, Sprite, Texture


@pytest.fixture
def texture():
    return Texture.from_array(np.full((2, 2), 255))


def pose_of(node):
    """What the renderer would be sent."""
    return table.poses[["x", "y", "rotation"]][node.t2d_slot].item()


def test_what_is_written_reads_back_exactly():
    values = {"x": 0.1, "y": 1e15 + 0.5, "rotation": 725.3, "scale_x": 0.3, "opacity": 300.7, "z": -0.1}
    node = Node(**values, skew=(0.1, 0.2), color=(1, 2, 3), name="n")
    assert {name: getattr(node, name) for name in values} == values
    assert (node.skew, node.color, node.name, node.position) == ((0.1, 0.2), (1, 2, 3), "n", (0.1, 1e15 + 0.5))
    node.x, node.y = np.float32(0.5), np.int64(3)
    assert pose_of(node) == (0.5, 3, 725.3)


@pytest.mark.parametrize("keywords", [{"x": "1"}, {"x": None}, {"position": 1}, {"opacity": "1"}, {"colour": 1}])
def test_wrong_types_and_names_are_refused(keywords):
    with pytest.raises(TypeError):
        Node(**keywords)


def test_class_attributes_are_starting_values(texture):
    class Enemy(Sprite):
        x = 3.0
        opacity = 100
        flip_x = True

    class Boss(Enemy):
        position = 7, 8

    boss, enemy, placed = Boss(texture), Enemy(texture), Enemy(texture, x=5, flip_x=False)
    enemy.x += 1
    assert [pose_of(each)[:2] for each in (boss, enemy, placed)] == [(7, 8), (4, 0), (5, 0)]
    assert [each.flip_x for each in (boss, enemy, placed)] == [True, True, False]
    assert table.rows["opacity"][boss.t2d_slot] == 100

    class DefinedLater(Enemy):
        y = 2

    assert pose_of(DefinedLater(texture)) == (3, 2, 0)


def test_a_class_attribute_stands_in_for_an_argument_and_yields_to_one(texture):
    class Ball(Circle):
        radius = 5

    class BigBall(Ball):
        def __init__(self):
            super().__init__(2 * self.radius)

    class Hero(Sprite):
        pass

    Hero.texture, other = texture, texture.region(0, 0, 1, 1)
    assert [ball.radius for ball in (Ball(), Ball(7), Ball(radius=8), BigBall(), Circle(9), Ball)] == [
        5,
        7,
        8,
        10,
        9,
        5,
    ]
    assert (Hero().texture, Hero(other).texture) == (texture, other)


def test_a_class_attribute_can_be_set_after_the_first_instance():
    class Enemy(Node):
        opacity = 10

    class Boss(Enemy):
        pass

    first, _ = Enemy(), Boss()
    Enemy.x = 5
    Enemy.opacity += 1
    first.x = 3
    assert [(pose_of(each)[0], each.opacity) for each in (first, Enemy(), Boss())] == [(3, 10), (5, 11), (5, 11)]


def test_a_class_attribute_does_not_undo_an_earlier_write():
    class Enemy(Node):
        x = 0.0
        opacity = 10

        def __init__(self):
            self.x = self.opacity = 9
            super().__init__()

    assert (pose_of(Enemy()), Enemy().opacity) == ((9, 0, 0), 9)


def test_a_subclass_can_override_a_field_that_has_a_starting_value():
    class Base(Node):
        opacity = 200

    class Halved(Base):
        @property
        def opacity(self):
            return Node.opacity.fget(self)

        @opacity.setter
        def opacity(self, value):
            Node.opacity.fset(self, value / 2)

    assert (Base().opacity, Halved().opacity, Halved(opacity=50).opacity) == (200, 100, 25)


def test_slots_do_not_hide_fields():
    class Slim(Node):
        __slots__ = ("speed", "x")

    node = Slim(x=4, speed=2)
    assert (pose_of(node), copy.copy(node).speed) == ((4, 0, 0), 2)


@pytest.mark.parametrize("comes_first", [True, False])
def test_mixins(comes_first):
    ended = []

    class Mixin:
        value = 5

        def __bool__(self):
            return False

        def __eq__(self, other):
            return True

        def __hash__(self):
            return 42

        def __del__(self):
            ended.append(self.x)

    class Both(*((Mixin, Node) if comes_first else (Node, Mixin))):
        pass

    node = Both(x=2)
    assert (node.value, bool(node), hash(node), node == 1, isinstance(node, Mixin)) == (5, False, 42, True, True)
    slot = node.t2d_slot
    del node
    assert ended == [2]
    assert slot in table.released


@pytest.mark.parametrize("comes_first", [True, False])
def test_abstract_base_classes(comes_first):
    class Actor(abc.ABC):
        @abc.abstractmethod
        def act(self): ...

    class Unfinished(*((Actor, Node) if comes_first else (Node, Actor))):
        pass

    class Finished(Unfinished):
        def act(self):
            return self.x

    with pytest.raises(TypeError, match=r"abstract.*act"):
        Unfinished()
    assert Finished(x=2).act() == 2
    assert isinstance(Finished(), Actor)
    assert not isinstance(Node(), Actor)


def test_protocols_and_generics():
    item = TypeVar("item")

    @runtime_checkable
    class Placed(Protocol):
        x: float

    class Chest(Node, Placed, Generic[item]):
        pass

    class Crate(Placed, Node):
        pass

    assert isinstance(Node(), Placed)
    assert (pose_of(Chest[int](x=2)), pose_of(Crate(x=3))) == ((2, 0, 0), (3, 0, 0))


@pytest.mark.parametrize("slots", [False, True])
def test_dataclasses(slots, texture):
    @dataclasses.dataclass(slots=slots)
    class Enemy(Sprite):
        y: float
        health: int
        x: float = 1.5
        opacity: float = dataclasses.field(default=99)
        rotation = 30

        def __post_init__(self):
            Sprite.__init__(self, texture)

    @dataclasses.dataclass
    class Boss(Enemy):
        x: float = 2.5

    assert (pose_of(Enemy(2, 10)), pose_of(Enemy(2, 10, x=7))) == ((1.5, 2, 30), (7, 2, 30))
    assert dataclasses.asdict(Boss(3, 4)) == {"y": 3, "health": 4, "x": 2.5, "opacity": 99}
    parent = Node()
    first, second = parent.add(Boss(1, 1)), parent.add(Boss(1, 1))
    assert first == second
    parent.remove(second)
    assert [child is first for child in parent.children] == [True]


def test_value_is_the_users_name():
    coin = Node(x=1)
    assert not hasattr(coin, "value")
    coin.value = 50
    assert (coin.value, copy.deepcopy(coin).value, table.poses["guard"][coin.t2d_slot]) == (50, 50, 0)


def test_an_empty_container_node_is_falsy_and_still_a_parent():
    class Bag(Node):
        def __len__(self):
            return len(self.children)

    class Forwarding(Node):
        def __getattr__(self, name):
            return getattr([], name)

    outer = Bag()
    assert (bool(outer), bool(Node()), bool(Forwarding())) == (False, True, True)
    inner = outer.add(Bag(x=2))
    assert (bool(outer), inner.parent is outer, inner.to_world((1, 0))) == (True, True, (3, 0))


def test_finalisers_see_the_node_and_release_it_once():
    seen = []

    class Base(Node):
        def __del__(self):
            seen.append(self.x)

    class Derived(Base):
        def __del__(self):
            super().__del__()
            table.recycle()  # as making a node may
            seen.append(self.x)

    slot = Derived(x=4).t2d_slot
    assert seen == [4, 4]
    assert slot in table.released


def test_hashes_and_weak_references():
    nodes = [Node(), Node()]
    assert len({*nodes, *nodes}) == 2
    living = weakref.WeakSet(nodes)
    nodes.pop()
    assert list(living) == nodes


def test_a_copy_is_detached_and_independent(texture):
    original = Node().add(Sprite(texture, x=1, opacity=9, flip_y=True))
    original.items = [1]
    original.add(Node())
    clone = copy.copy(original)
    clone.x += 1
    assert (clone.x, original.x, clone.opacity, clone.flip_y, clone.parent, clone.children) == (2, 1, 9, True, None, ())
    assert clone.items is original.items
    assert clone.texture is texture


def test_a_deep_copy_keeps_the_references_within_its_subtree(texture):
    hero = Node()
    hero.sword = hero.add(Sprite(texture, x=3))
    hero.sword.owner = hero
    clone = copy.deepcopy(hero)
    assert clone.children == (clone.sword,) != hero.children
    assert (clone.sword.owner, clone.sword.x, clone.sword.texture) == (clone, 3, texture)


def test_pickling_says_why_not():
    with pytest.raises(TypeError, match="cannot pickle <Node 'hero'"):
        pickle.dumps(Node(name="hero"))


def test_numpy_and_random_take_nodes_for_objects(texture):
    sprites, rng = [Sprite(texture) for _ in range(5)], np.random.default_rng(0)
    assert rng.choice(sprites) in sprites
    assert random.Random(0).choice(sprites) in sprites
    assert np.array(sprites).tolist() == sprites
    assert set(rng.permutation(sprites)) == set(sprites)


def test_slots_are_reused_blank_and_with_a_new_generation():
    gc.collect()
    table.recycle()
    node = Node(x=5, opacity=3, visible=False)
    slot, generation = node.t2d_slot, int(table.rows["generation"][node.t2d_slot])
    del node
    table.recycle()
    reborn = Node()
    assert (reborn.t2d_slot, reborn.x, reborn.opacity, reborn.visible) == (slot, 0, 255, True)
    assert table.rows["generation"][slot] == generation + 1


def test_churn_does_not_grow_the_table():
    before = table.top
    for _ in range(20_000):
        Node()
    assert table.top <= before + 512


def test_nodes_import_no_gl_window_or_compiler():
    code = """
import sys, tandem2d
tandem2d.Scene().add(tandem2d.SpriteBatch(tandem2d.Texture.from_array([[1]]), 3))
print(sorted({"OpenGL", "glfw", "numba", "render_proc", "PIL"} & sys.modules.keys()))
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert (result.stdout, result.stderr) == ("[]\n", "")


def test_features_load_on_first_use_and_every_public_name_is_there():
    code = """
import sys, tandem2d
print([name for name in ("maps", "text", "particles", "queries") if f"logic_proc.{name}" in sys.modules])
print(set(tandem2d.__all__) - set(dir(tandem2d)), hasattr(tandem2d, "Lable"))
from tandem2d import *
print(Label.__name__)
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert result.stdout == "[]\nset() False\nLabel\n"


def test_children_keep_their_order_through_any_adding_and_removing():
    rng, parents, nodes = random.Random(0), {Node(): [], Node(): []}, [Node() for _ in range(5)]
    for _ in range(500):
        node, parent = rng.choice(nodes), rng.choice([*parents, None])
        if node.parent is not None:
            parents[node.parent].remove(node)
        if parent is None:
            node.detach()
        else:
            parents[parent].append(parent.add(node))
        assert {each: list(each.children) for each in parents} == parents
