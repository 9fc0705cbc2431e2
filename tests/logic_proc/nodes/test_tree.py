"""The node tree against a plain model."""

import gc
import random
import sys

import numpy as np
import pytest

from logic_proc.store.process import table
from tandem2d import Node, Scene, Sprite, Texture, Vec2


def lineage(parents, key):
    while key is not None:
        yield key
        key = parents[key]


@pytest.mark.parametrize("seed", range(5))
def test_random_edits_match_a_model(seed):
    rng = random.Random(seed)
    nodes = [Node(x=key) for key in range(25)]
    parents = dict.fromkeys(range(25))  # in order of arrival
    for _ in range(600):
        one, other, edit = rng.randrange(25), rng.randrange(25), rng.random()
        if edit < 0.6 and one in lineage(parents, other):
            with pytest.raises(ValueError, match="cycle"):
                nodes[other].add(nodes[one])
        elif edit < 0.6:
            assert nodes[other].add(nodes[one]) is nodes[one]
            del parents[one]
            parents[one] = other
        elif edit < 0.8:
            nodes[other].remove(nodes[one])
            parents[one] = None if parents[one] == other else parents[one]
        else:
            nodes[one].detach()
            parents[one] = None
            if edit > 0.9 and one not in parents.values():
                nodes[one] = Node(x=one)
                table.recycle()
        for key, node in enumerate(nodes):
            parent = None if parents[key] is None else nodes[parents[key]]
            assert node.parent is parent
            assert table.fields["parent"][node.t2d_slot] == (parent.t2d_slot if parent else 0)
            assert node.children == tuple(nodes[child] for child in parents if parents[child] == key)
        assert nodes[one].to_world((0, 0)).x == sum(lineage(parents, one))


def test_children_can_leave_during_a_loop_and_twice():
    parent = Node()
    children = [parent.add(Node()) for _ in range(10)]
    visited = []
    for child in parent.children:
        visited.append(child)
        parent.remove(child)
        parent.remove(child)
        child.detach()
    assert (visited, parent.children) == (children, ())


class Sibling(Node):
    """Counts the comparisons and hashes that a search through a list or dict would make."""

    looked_at = 0

    def __eq__(self, other):
        Sibling.looked_at += 1
        return self is other

    def __hash__(self):
        Sibling.looked_at += 1
        return id(self)


def instructions_of(function, *arguments):
    events, before = [], sys.gettrace()

    def trace(frame, event, _):
        frame.f_trace_opcodes = True
        events.append(event)
        return trace

    gc.disable()  # or another test's finalisers would be counted
    sys.settrace(trace)
    try:
        function(*arguments)
    finally:
        sys.settrace(before)
        gc.enable()
    return len(events)


def test_removal_takes_the_same_work_among_any_number_of_siblings():
    def work(count):
        parent = Node()
        children = [parent.add(Sibling()) for _ in range(count)]
        Sibling.looked_at = 0
        steps = [instructions_of(parent.remove, children[at]) for at in (count // 2, 0, -1)]
        assert len(parent.children) == count - 3 and min(steps) > 0
        return steps, Sibling.looked_at

    work(10)  # an interpreter may begin to trace instructions only at the second call
    assert work(10) == work(10_000)


@pytest.mark.parametrize("child", [None, "hero.png", Scene()], ids=repr)
def test_only_nodes_can_be_children(child):
    with pytest.raises(TypeError, match="cannot be a child"):
        Node().add(child)


def test_a_tree_ten_thousand_deep_is_drawn_and_freed(director):
    top = tip = director.scene.add(Node())
    for _ in range(10_000):
        tip = tip.add(Node(x=0.001))
    tip.add(Sprite(Texture.from_array([[255]]), anchor=(0, 0)))
    director.step()
    assert np.argwhere(director.screenshot()[..., 0] > 128).tolist() == [[63, 10]]
    slot = tip.t2d_slot
    top.detach()
    del top, tip
    gc.collect()
    assert slot in table.released
    director.step()
    assert not director.screenshot()[..., :3].any()


@pytest.mark.parametrize("degrees", [0, 30, 90, 179, -135])
def test_a_vector_turns_as_a_node_does(degrees):
    node = Node(rotation=degrees)
    assert Vec2(3, -2).rotated(degrees) == pytest.approx(node.to_world((3, -2)))
    assert node.to_world((5, 0)).rotation == pytest.approx(degrees)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_vector_adds_to_every_row_of_an_array(count):
    points = np.arange(2.0 * count).reshape(count, 2)
    assert (Vec2(10, 20) + points).tolist() == [[10 + x, 20 + y] for x, y in points]
    assert (Vec2(10, 20) - points).tolist() == [[10 - x, 20 - y] for x, y in points]
