"""Callbacks, timers and generators: when they run, in which order, and what they keep alive."""

import copy
import gc
import math
import traceback
import weakref

import numpy as np
import pytest

from logic_proc.animation.running import RunningNodes
from logic_proc.animation.tracks import segments
from logic_proc.animation.tweener import tweener
from tandem2d import Node, Scene
from tandem2d.actions import Call, Delay, MoveBy, RotateBy, Tween
from tests.support.stepping import World


@pytest.fixture
def world():
    return World()


@pytest.fixture
def node(world):
    return world.add(Node())


def repeating(function, wait):
    while True:
        yield wait
        function()


# Every way to have `function` called at each step of 0.1 s.
WAYS = {
    "each step": lambda node, function: node.schedule(lambda dt: function()),
    "interval": lambda node, function: node.schedule(lambda dt: function(), 0.1),
    "fixed": lambda node, function: node.schedule(lambda dt: function(), 0.1, fixed=True),
    "generator": lambda node, function: node.run(repeating(function, 0.1)),
    "action": lambda node, function: node.run((MoveBy((1, 0), 0.1) + Call(function)).forever()),
    "branch": lambda node, function: node.run(Delay(99) | (Delay(0.1) + Call(function)).forever()),
}
every_way = pytest.mark.parametrize("start", WAYS.values(), ids=WAYS)


def test_an_interval_keeps_its_beat_and_reports_all_the_time(world, node):
    calls = []
    node.schedule(calls.append, 0.25)
    world.step(1 / 60, 600)
    assert calls == pytest.approx([0.25] * 40)
    calls.clear()
    for dt in (0.2, 0.2, 5, 0.05, 0.05):
        world.step(dt)
    assert calls == pytest.approx([0.4, 5, 0.1])


def test_a_fixed_step_makes_as_many_calls_as_fit(world, node):
    calls, total = [], 0
    node.schedule(calls.append, 1 / 120, fixed=True)
    for dt in np.random.default_rng(0).uniform(0, 0.05, 200):
        world.step(dt)
        total += dt
        assert calls == [1 / 120] * math.floor(total * 120)


def test_once(world, node):
    calls = []
    handle = node.schedule_once(calls.append, 1)
    world.step(0.1, 9)
    assert not calls and not handle.done
    world.step(0.1)
    assert handle.done
    world.step(1, 3)
    assert calls == pytest.approx([1])


def test_a_generator_waits_for_seconds_actions_and_steps(world, node):
    log = []

    def script():
        yield 0.25
        log.append(("slept", node.x))
        yield MoveBy((10, 0), 0.1)
        log.append(("moved", node.x))
        log.append(("dt", (yield)))

    handle, seen = node.run(script()), []
    for _ in range(5):
        world.step()
        seen.append((len(log), round(node.x, 9), handle.done))
    assert seen == [(0, 0, False), (0, 0, False), (1, 5, False), (2, 10, False), (3, 10, True)]
    assert log == [("slept", 0), ("moved", 10), ("dt", 0.1)]


def test_the_order_within_a_step(world, node):
    log = []

    def each_step():
        while True:
            yield
            log.append("yielded None")

    node.schedule(lambda dt: log.append(("first callback", node.x)))
    node.schedule(lambda dt: log.append("second callback"))
    node.run(each_step())
    world.step()
    log.clear()
    node.schedule_once(lambda dt: log.append("late timer"), 0.08)
    node.run(Delay(0.01) + Call(log.append, "early") + Delay(0.02) + Call(log.append, "older tie"))
    node.schedule_once(lambda dt: log.append("newer tie"), 0.03)
    node.run(MoveBy((10, 0), 1))
    world.step()
    assert log == [
        "early",
        "older tie",
        "newer tie",
        "late timer",
        "yielded None",
        ("first callback", 1),
        "second callback",
    ]


def test_what_a_step_starts_shows_its_first_state_and_no_time_passes_for_it(world, node):
    calls = []

    def start(dt):
        node.run(Tween("x", 20, 1, start=10))
        node.schedule(calls.append)

    node.schedule_once(start, 0.05)
    world.step()
    assert (node.x, calls) == (10, [])
    world.step()
    assert (node.x, calls) == (11, [0.1])


@every_way
def test_only_running_nodes_tick(world, start):
    parent, calls = Node(), []
    node = parent.add(Node())
    handle = start(node, lambda: calls.append(1))
    for change, runs in [
        (lambda: None, False),
        (lambda: world.add(parent), True),
        (lambda: setattr(parent, "paused", True), False),
        (lambda: world.add(node), True),
        (lambda: setattr(node, "paused", True), False),
        (lambda: setattr(node, "paused", False), True),
        (lambda: setattr(node, "visible", False), True),
        (node.detach, False),
        (lambda: world.add(node), True),
        (handle.cancel, False),
    ]:
        assert not handle.done
        change()
        calls.clear()
        world.step(0.1, 3)
        assert len(calls) == 3 * runs
    handle.cancel()
    assert handle.done


def test_many_nodes_in_a_changing_tree(world):
    rng, nodes, calls = np.random.default_rng(0), [world], set()
    for index in range(1, 600):
        nodes.append(nodes[rng.integers(min(index, 40 if index % 3 else 600))].add(Node()))
        nodes[-1].run(MoveBy((1000, 0), 100))
        nodes[-1].schedule(lambda dt, index=index: calls.add(index))
    expected = np.zeros(600)
    for _ in range(20):
        for index in rng.integers(1, 600, 30):
            nodes[index].paused = rng.random() < 0.3
            nodes[index].detach() if rng.random() < 0.2 else nodes[rng.integers(index)].add(nodes[index])
        lineages = {index: list(nodes[index].t2d_lineage()) for index in range(1, 600)}
        running = {key for key, line in lineages.items() if line[-1] is world and not any(n.paused for n in line)}
        calls.clear()
        world.step()
        expected[list(running)] += 1
        assert calls == running
        assert [node.x for node in nodes] == pytest.approx(expected)


def test_idle_leaves_come_and_go_without_a_search_for_what_runs(world, node, monkeypatch):
    calls = []
    node.run(MoveBy((10, 0), 1))
    node.schedule(calls.append)
    world.step(0.1)
    monkeypatch.setattr(RunningNodes, "among", None)
    leaf = world.add(Node())
    world.step(0.1)
    leaf.detach()
    world.step(0.1)
    assert (node.x, len(calls)) == (pytest.approx(3), 3)


def test_only_the_directors_scene_runs(director):
    first, second = director.scene, Scene()
    nodes = [first.add(Node()), first.overlay.add(Node()), second.add(Node())]
    for node in nodes:
        node.run(RotateBy(100, 1))
    director.step(0.1)
    director.scene = second
    director.step(0.05)
    assert [node.rotation for node in nodes] == pytest.approx([10, 10, 5])


@every_way
@pytest.mark.parametrize("is_closure", [False, True])
def test_nothing_keeps_a_detached_node_alive(world, start, is_closure):
    calls, node = [], world.add(Node())
    handle = start(node, lambda held=node if is_closure else None: calls.append(1))
    world.step()
    node.detach()
    reference = weakref.ref(node)
    del node
    if is_closure:
        gc.collect()
    assert reference() is None and handle.done
    heirs = [world.add(Node()) for _ in range(600)]  # one of them has its slot
    world.step(0.1, 2)
    assert calls == [1] and not any(heir.x for heir in heirs)


@every_way
@pytest.mark.parametrize("stop", ["cancel", "detach", "pause"])
def test_one_callback_stops_a_later_one_within_the_step(world, start, stop):
    calls, victim = [], Node()
    stops = {"cancel": lambda: handle.cancel(), "detach": victim.detach, "pause": lambda: setattr(victim, "paused", 1)}
    stopper = start(world, stops[stop])
    handle = start(world.add(victim), lambda: calls.append(1))
    world.step(0.1, 2)
    assert not calls
    stopper.cancel()
    world.add(victim).paused = False
    world.step(0.1, 2)
    assert bool(calls) == (stop != "cancel")


@every_way
def test_a_callback_cancels_itself(world, node, start):
    calls = []
    handle = start(node, lambda: (calls.append(1), handle.cancel()))
    world.step(0.5, 3)
    assert calls == [1]


def test_an_action_drops_its_own_node(world):
    calls = []
    world.add(Node()).run(Call(lambda: world.children[0].detach()) + (Call(calls.append, 1) | MoveBy((5, 0), 1)))
    world.step(0.1, 2)
    assert calls == [1]


@every_way
def test_an_exception_keeps_its_traceback_and_the_rest_go_on(world, node, start):
    calls, failures = [], [KeyError("mine")]

    def users_function():
        if failures:
            raise failures.pop()

    handle = start(node, users_function)
    other = world.add(Node())
    other.run(MoveBy((30, 0), 0.1) + Call(calls.append, "after") + MoveBy((5, 0), 0.1))
    with pytest.raises(KeyError, match="mine") as caught:
        world.step()
    assert traceback.extract_tb(caught.tb)[-1].name == "users_function"
    world.step(0.1, 3)
    assert (calls, other.x) == (["after"], 35)
    assert handle.done == (start in (WAYS["generator"], WAYS["action"], WAYS["branch"]))


def test_cancelling_closes_a_generator(world, node):
    log = []

    def script():
        try:
            yield 5
        finally:
            log.append("closed")

    generator, ticking = script(), node.schedule(lambda dt: None)
    handles = [node.run(generator), node.run(Delay(1))]
    world.step()
    node.stop_actions()
    assert log == ["closed"] and all(handle.done for handle in handles) and not ticking.done


@pytest.mark.parametrize("wait", [None, 0, 1e-12, Call(int), MoveBy((1, 0), 0)])
def test_a_generator_that_never_waits_runs_once_a_step(world, node, wait):
    calls = []
    node.run(repeating(lambda: calls.append(1), wait))
    world.step(0.1, 4)
    assert len(calls) == 3


def test_a_task_that_restarts_itself_does_not_hang(world, node):
    calls = []

    def again(dt):
        calls.append(dt)
        node.schedule_once(again, 0)

    again(0)
    world.step(0.1, 3)
    assert len(calls) == 7


@pytest.mark.parametrize(("wait", "error"), [("soon", TypeError), (-1, ValueError), (math.nan, ValueError)])
def test_a_bad_yield_is_reported_at_the_yield(world, node, wait, error):
    node.run(repeating(int, wait))
    with pytest.raises(error) as caught:
        world.step()
    assert "repeating" in [frame.name for frame in traceback.extract_tb(caught.tb)]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda node: node.schedule(3), TypeError, "function"),
        (lambda node: node.schedule(repeating), TypeError, "run"),
        (lambda node: node.schedule(print, -1), ValueError, "interval"),
        (lambda node: node.schedule(print, fixed=True), ValueError, "fixed"),
        (lambda node: node.schedule_once(print, math.nan), ValueError, "delay"),
        (lambda node: node.run(repeating), TypeError, "call it"),
        (lambda node: node.run([Delay(1)]), TypeError, "action or a generator"),
    ],
)
def test_bad_arguments_say_why(node, call, error, message):
    with pytest.raises(error, match=message):
        call(node)


def test_a_copy_has_no_tasks_and_cannot_cancel_the_originals(world, node):
    node.move = node.run(MoveBy((10, 0), 1))
    clone = world.add(copy.deepcopy(node))
    clone.move.cancel()
    world.step()
    assert (node.x, clone.x) == (1, 0)


def test_churn_leaves_nothing_behind(world):
    def churn():
        for index in range(200):
            node = world.add(Node())
            node.run(MoveBy((1, 0), 0.2) + Call(node.detach) if index % 2 else MoveBy((1, 0), 9) | Delay(9))
            world.step()
        for node in world.children:
            node.detach()
        del node
        gc.collect()
        world.step(0.1, 2)
        return tweener._cursors.count, len(tweener._owners), len(segments.rows) - len(segments.free)

    assert churn() == churn()


def test_an_exception_costs_other_tasks_no_time(world, node):
    node.schedule_once(lambda dt: 1 / 0, 0.01)
    node.run(Delay(0.05) + Call(int) + MoveBy((100, 0), 1))
    with pytest.raises(ZeroDivisionError):
        world.step(0.1)
    world.step(0.1)
    assert node.x == pytest.approx(15)


def test_a_timer_sees_a_new_action_moved(world, node):
    seen = []
    node.run(MoveBy((100, 0), 1))
    node.schedule(lambda dt: seen.append(node.x), 0.1)
    world.step(0.1, 2)
    assert seen == pytest.approx([10, 20])


def test_an_exception_from_a_cancelled_generator_reaches_the_caller(world, node):
    def script():
        try:
            yield 5
        finally:
            raise KeyError("mine")

    handles = [node.run(script()), node.run(Delay(1))]
    world.step()
    with pytest.raises(KeyError, match="mine"):
        node.stop_actions()
    assert all(handle.done for handle in handles)


async def awaiting():
    pass


@pytest.mark.parametrize("function", [repeating, awaiting])
def test_a_function_whose_call_would_do_nothing_is_refused(director, node, function):
    for give in (Call, director.call_soon, node.schedule, lambda function: node.on("click", function)):
        with pytest.raises(TypeError, match="would not run the body"):
            give(function)
