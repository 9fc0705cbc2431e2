"""Takes the walk's steps, brings the mishaps, and checks. A seed fixes all but the renderer's timing."""

import contextlib
import os
import random
import signal

import numpy as np

import tandem2d as t2d
from tandem2d import actions
from tests.support import processes
from tests.support.interrupting import CtrlC, assert_tables_are_whole, assert_tree_is_whole
from tests.support.walk.moves import MOVES, drop_node

SIZE = (72, 56)
DT = 1 / 60
_MOST_NODES = 40


class Walk:
    def __init__(self, director, seed, folder, backend):
        self.director, self.folder, self.backend = director, folder, backend
        self.random, self.arrays = random.Random(seed), np.random.default_rng(seed)
        self.nodes, self.textures = [], [t2d.Texture.from_array(self.pixels()) for _ in range(3)]
        self.interruptions = 0
        # These run none of the user's code, so no Ctrl-C may end them. No move touches them.
        self._patrols = t2d.Node()
        for number in range(6):
            lap = (actions.MoveBy((1, 0), 0.02 + number / 100) | actions.Delay(0.01)) + actions.MoveBy((1, 0), 0.01)
            self._patrols.add(t2d.Node()).run(lap.forever())

    # Values for moves

    def pick(self, choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def number(self, low, high):
        return self.random.uniform(low, high)

    def pair(self, low, high):
        return self.number(low, high), self.number(low, high)

    def points(self, count):
        return self.arrays.uniform(-20, 20, (count, 2))

    def color(self):
        return tuple(self.random.randint(90, 255) for _ in range(3))

    def pixels(self):
        return self.arrays.integers(60, 256, (8, 8, 4), np.uint8)

    def words(self):
        return "".join(self.random.choices("Wave to é12\n", k=self.random.randint(0, 9)))

    def texture(self):
        texture = self.pick(self.textures)
        return texture if self.chance(0.6) else texture.region(1, 2, 5, 4)

    def node(self):
        return self.pick(self.nodes) if self.nodes else t2d.Node()

    def some(self, *kinds):
        """One node of these kinds, or none."""
        found = [node for node in self.nodes if isinstance(node, kinds)]
        return self.random.sample(found, min(1, len(found)))

    def parent(self):
        return self.pick([self.director.scene, self.director.scene, self.director.scene.overlay, self.node()])

    # Walking

    def stretch(self, steps):
        """Some steps, with one stop or kill of the renderer among them."""
        self.director.scene.add(self._patrols)
        before = self.random.randint(1, steps - 1)
        self._steps(before)
        self.director.sync()
        if self.chance(0.3):
            os.kill(self.director.render_pid, signal.SIGKILL)
            self._steps(steps - before)
        else:
            with processes.stopped(self.director.render_pid):
                self._steps(min(4, steps - before))
            self._steps(steps - before - 4)

    def _steps(self, count):
        for _ in range(count):
            for _ in range(4):
                move = drop_node if len(self.nodes) > _MOST_NODES else self.pick(MOVES)
                if self.chance(0.3):
                    self.director.call_soon(lambda move=move: move(self))
                else:
                    with self._perhaps_ctrl_c(0.25, 1500):
                        move(self)
            with self._perhaps_ctrl_c(0.4, 20_000):
                self.director.step(DT)

    @contextlib.contextmanager
    def _perhaps_ctrl_c(self, probability, bytecodes):
        if not self.chance(probability):
            yield
            return
        with CtrlC(round(bytecodes ** self.number(0.3, 1))) as ctrl_c:
            yield
        assert ctrl_c.was_raised == ctrl_c.was_sent, "a Ctrl-C was lost"
        self.interruptions += ctrl_c.was_raised

    # Checking

    def check(self):
        """Returns the picture, which a new renderer draws just as the one that has followed every change."""
        director = self.director
        director.step(DT)
        director.scene.add(self._patrols)
        director.step(DT)
        places = [patrol.x for patrol in self._patrols.children]
        for _ in range(2):
            director.step(DT)
        assert all(patrol.x > x for patrol, x in zip(self._patrols.children, places, strict=True)), "an action froze"
        for _ in range(2):  # a label whose size is changing gets its exact glyphs once it rests, as at a restart
            director.step(0)
        for root in (director.scene, director.scene.overlay, *(node for node in self.nodes if node.parent is None)):
            assert_tree_is_whole(root)
        assert_tables_are_whole()
        director.sync()
        followed, restarts = director.screenshot(), director.stats.restarts
        os.kill(director.render_pid, signal.SIGKILL)
        assert processes.eventually(lambda: not processes.is_alive(director.render_pid))
        director.sync()
        afresh = director.screenshot()
        assert director.stats.restarts == restarts + 1
        # Images lie elsewhere in a new renderer's pages, which can round a filtered sample the other way.
        assert np.abs(followed.astype(int) - afresh).max() <= 2
        return afresh

    def drop_everything(self):
        self.nodes, self.textures, self._patrols = [], [], None
        with contextlib.suppress(IndexError):
            while True:
                self.director.pop_scene()
        self.director.scene = t2d.Scene()
