"""Ctrl-C at any bytecode leaves the tables whole, and still stops the user's own code at once."""

import itertools
import signal
import time

import pytest

from tandem2d import Circle, CircleBatch, Node, Rectangle, Scene, actions
from tests.support.interrupting import CtrlC, assert_tables_are_whole, assert_tree_is_whole


@pytest.mark.parametrize("which", range(3))
@pytest.mark.parametrize("children_there", [0, 2])
def test_a_node_that_was_being_moved_has_one_parent_or_none(which, children_there):
    for number in itertools.count(1):
        here, there = Node(), Node()
        children = [here.add(Node()) for _ in range(3)]
        others = [there.add(Node()) for _ in range(children_there)]
        moved = children.pop(which)
        with CtrlC(number) as ctrl_c:
            there.add(moved)
        for parent, kept in ((here, children), (there, others)):
            assert_tree_is_whole(parent)
            assert [child for child in parent.children if child is not moved] == kept
            assert (moved in parent.children) == (moved.parent is parent)
        if not ctrl_c.was_sent:
            break
    assert number > 50


def test_no_action_or_timer_is_lost_to_ctrl_c_in_a_step(director):
    lap = (actions.MoveBy((1, 0), 0.02) | actions.Delay(0.01)) + actions.MoveBy((1, 0), 0.01)
    patrols, beats = [director.scene.add(Node()) for _ in range(3)], []
    for patrol in patrols:
        patrol.run(lap.forever())
    director.scene.schedule(beats.append, 0.01)
    for number in itertools.count(1, 37):
        with CtrlC(number) as ctrl_c:
            director.step(1 / 60)
        assert ctrl_c.was_raised == ctrl_c.was_sent
        director.step(1 / 60)
        places, count = [patrol.x for patrol in patrols], len(beats)
        director.step(1 / 60)
        assert all(patrol.x > x for patrol, x in zip(patrols, places, strict=True))
        assert len(beats) == count + 1
        if not ctrl_c.was_sent:
            break
    assert number > 2000
    assert_tables_are_whole()
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_change_of_scene_happens_whole_or_not_at_all(director):
    for number in itertools.count(1, 13):
        old, new, ticks = director.scene, Scene(), []
        handles = [scene.schedule(lambda dt, scene=scene, ticks=ticks: ticks.append(scene)) for scene in (old, new)]
        with CtrlC(number) as ctrl_c:
            director.scene = new
        director.step(0)
        assert ticks == [director.scene]
        for handle in handles:
            handle.cancel()
        if not ctrl_c.was_sent:
            break


@pytest.mark.parametrize("make", [lambda: Circle(2), lambda: Rectangle((2, 2)), lambda: CircleBatch(2, 1)])
def test_ctrl_c_in_a_constructor_is_raised_as_itself(make):
    for number in itertools.count(1):
        with CtrlC(number) as ctrl_c:
            node = make()
        assert ctrl_c.was_raised == ctrl_c.was_sent
        if not ctrl_c.was_sent:
            break
    assert node.parent is None
    assert_tables_are_whole()


def test_ctrl_c_is_not_lost_while_a_dropped_script_is_finalised(director):
    def script():
        try:
            yield 9
        finally:
            signal.raise_signal(signal.SIGINT)

    nodes = [director.scene.add(Node())]
    nodes[0].run(script())
    director.step(0)
    director.call_soon(lambda: nodes.pop().detach())
    with pytest.raises(KeyboardInterrupt):
        [director.step(0) for _ in range(20)]


def script_of(function):
    yield
    function()


def as_hook(director, function):
    scene = Scene()
    scene.on_enter = function
    director.call_soon(lambda: director.push_scene(scene))


def as_handler(director, function):
    director.scene.on("key_down", function)
    director.input.inject("key_down", key="a")


CALLERS = {
    "step callback": lambda director, function: director.scene.schedule(function),
    "timer": lambda director, function: director.scene.schedule_once(function, 0.01),
    "call": lambda director, function: director.scene.run(actions.Call(function)),
    "script": lambda director, function: director.scene.run(script_of(function)),
    "easing": lambda director, function: director.scene.run(actions.MoveBy((1, 0), 1, ease=function)),
    "call_soon": lambda director, function: director.call_soon(function),
    "hook": as_hook,
    "handler": as_handler,
}


@pytest.mark.parametrize("caller", CALLERS)
@pytest.mark.parametrize("in_library", [False, True])
def test_a_long_callback_is_interrupted_at_once(director, caller, in_library):
    reached = []

    def callback(*_):
        reached.append("start")
        if in_library:
            with CtrlC(5) as ctrl_c:
                Node().add(Node())
            if ctrl_c.was_raised:
                raise KeyboardInterrupt
        else:
            signal.raise_signal(signal.SIGINT)
        time.sleep(0)
        reached.append("end")
        return 0.0

    CALLERS[caller](director, callback)
    with pytest.raises(KeyboardInterrupt):
        [director.step(0.1) for _ in range(3)]
    assert reached == ["start"]


def test_a_handler_that_a_callback_sets_stays(director):
    director.call_soon(lambda: signal.signal(signal.SIGINT, signal.SIG_IGN))
    director.step()
    assert signal.getsignal(signal.SIGINT) is signal.SIG_IGN
